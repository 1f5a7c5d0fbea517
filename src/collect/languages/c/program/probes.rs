//! The text that is added to a source, so that it records the edges that it crosses.

use super::lexer::Source;

const PRELUDE: &str = "extern volatile char rtscope_hits[] __attribute__((visibility(\"hidden\")));\n\
                       extern const char *rtscope_note(int, const char *);\n";

/// Stands for an edge until the edges have their numbers.
pub type Probe = usize;

/// Each goes before a token. Those before the same token keep their order.
#[derive(Default)]
pub struct Insertions(Vec<(usize, String, Option<Probe>)>);

impl Insertions {
    pub fn put(&mut self, token: usize, text: impl Into<String>) {
        self.0.push((token, text.into(), None));
    }

    /// The probe, an expression, takes the place of `@`.
    pub fn probe(&mut self, token: usize, text: impl Into<String>, probe: Probe) {
        self.0.push((token, text.into(), Some(probe)));
    }

    /// `byte` is a probe's place in the record, unless its edge has turned out to be none.
    pub fn add_numbered(&mut self, other: Self, byte: impl Fn(Probe) -> Option<usize>) {
        for (token, text, probe) in other.0 {
            let store = probe.and_then(&byte).map(|byte| format!("rtscope_hits[{byte}]=1"));
            self.put(token, text.replace('@', store.as_deref().unwrap_or("(void)0")));
        }
    }

    pub fn apply(mut self, source: &Source<'_>) -> Vec<u8> {
        self.0.sort_by_key(|(token, ..)| *token);
        let (mut text, mut copied) = (PRELUDE.as_bytes().to_vec(), 0);
        for (token, insertion, _) in self.0 {
            let end = source.tokens[token - 1].end;
            text.extend(&source.text[std::mem::replace(&mut copied, end)..end]);
            text.extend(format!(" {insertion} ").bytes());
        }
        text.extend(&source.text[copied..]);
        text
    }
}
