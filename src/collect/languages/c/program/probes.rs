//! The text that is added to a source, so that it records the edges that it crosses.

use super::graph::ENTRY;
use super::lexer::LexedSource;

/// The declarations of the recorder's array and functions, which go before each source.
const PRELUDE: &str = "extern volatile char rtscope_hits[] __attribute__((visibility(\"hidden\")));\n\
                       extern const char *rtscope_note(int, const char *);\n\
                       extern void rtscope_enter(long);\n";

/// The byte of a function's entry holds this until the function is entered, if a stack is wanted.
pub const WANTS_STACK: u8 = 2;

/// The number of a probe within its function. It stands for an edge until the edges have their
/// numbers.
pub type Probe = usize;

/// The texts to insert into a source. Those that go before the same token keep their order.
#[derive(Default)]
pub struct Insertions(Vec<Insertion>);

/// A text that goes before the token with the index `token`.
struct Insertion {
    token: usize,
    text: String,
    /// The probe that is to take the place of `@` in the text.
    probe: Option<Probe>,
}

impl Insertions {
    pub fn put(&mut self, token: usize, text: impl Into<String>) {
        self.0.push(Insertion { token, text: text.into(), probe: None });
    }

    /// Inserts a text in which `@` stands for the probe, which is an expression.
    pub fn probe(&mut self, token: usize, text: impl Into<String>, probe: Probe) {
        self.0.push(Insertion { token, text: text.into(), probe: Some(probe) });
    }

    /// Takes over the insertions of one function, and writes out their probes. `byte` gives a
    /// probe's place in the record, or `None` if the finished graph does not have its edge.
    /// With `takes_stacks`, the probe of the entry first looks whether a stack is wanted.
    pub fn add_numbered(
        &mut self,
        other: Self,
        takes_stacks: bool,
        byte: impl Fn(Probe) -> Option<usize>,
    ) {
        for Insertion { token, text, probe } in other.0 {
            let store = probe.and_then(&byte).map(|byte| {
                let hit = format!("rtscope_hits[{byte}]");
                if takes_stacks && probe == Some(ENTRY) {
                    format!("if({hit}=={WANTS_STACK})rtscope_enter({byte});{hit}=1")
                } else {
                    format!("{hit}=1")
                }
            });
            self.put(token, text.replace('@', store.as_deref().unwrap_or("(void)0")));
        }
    }

    /// The source's text with the insertions. Each directly follows the token before its own, and
    /// holds no line break, so that the compiler's line numbers stay true.
    pub fn apply(mut self, source: &LexedSource<'_>) -> Vec<u8> {
        self.0.sort_by_key(|insertion| insertion.token);
        let (mut text, mut copied) = (PRELUDE.as_bytes().to_vec(), 0);
        for Insertion { token, text: insertion, .. } in self.0 {
            let end = source.tokens[token - 1].end;
            text.extend(&source.text[copied..end]);
            copied = end;
            text.extend(format!(" {insertion} ").bytes());
        }
        text.extend(&source.text[copied..]);
        text
    }
}
