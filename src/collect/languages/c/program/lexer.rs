//! The tokens of a preprocessed file, each with the place that it came from.

use std::ops::Range;
use std::path::Path;

use crate::collect::system::paths::{normalised, relative};
use crate::study::{Digest, Name};

/// The operators of several characters. The longest come first, so that the first match is the
/// right one.
const OPERATORS: &[&str] = &[
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "*=",
    "/=", "%=", "+=", "-=", "&=", "^=", "|=", "<%", "%>", "<:", ":>",
];

/// A range of indexes of tokens.
pub type Span = Range<usize>;

/// A word, a literal or an operator. A whole `#pragma` is one token.
pub struct Token<'a> {
    pub text: &'a [u8],
    /// The offset just past it.
    pub end: usize,
    /// Its file in the project. `None` is a header of the system or of a library.
    pub file: Option<Name>,
    pub line: u32,
}

/// One preprocessed source file and its tokens. Its methods name tokens by their indexes.
pub struct LexedSource<'a> {
    pub text: &'a [u8],
    pub tokens: Vec<Token<'a>>,
    /// For each token, the last one of the brackets that it opens, or else itself.
    closers: Vec<usize>,
    /// A digest of the files that its assembly code includes, if it has any such code.
    pub embedded: Option<Digest>,
}

impl<'a> LexedSource<'a> {
    /// The content of all its string literals, in one piece, as the compiler joins neighbouring ones.
    pub fn strings(&self) -> Vec<u8> {
        let literals =
            self.tokens.iter().filter_map(|it| it.text.strip_prefix(b"\"")?.strip_suffix(b"\""));
        literals.flatten().copied().collect()
    }

    /// Splits the preprocessor's output into tokens, or returns `None` if its brackets do not
    /// match. `tree` is the project's root, and `folder` is where the preprocessor ran.
    pub fn new(text: &'a [u8], tree: &Path, folder: &Path) -> Option<Self> {
        let mut tokens = Vec::new();
        let (mut file, mut line) = (None, 1u32);
        let mut include_depth = 0usize;
        let mut offset = 0;
        for row in text.split_inclusive(|byte| *byte == b'\n') {
            let row_end = offset + row.len();
            if let Some(marker) = LineMarker::parse(row) {
                include_depth = include_depth.saturating_add_signed(marker.nesting);
                let inside = relative(&normalised(&folder.join(&marker.path)), tree);
                // Only an included file can be a library's: `#line` can name any path.
                if inside.is_some() || include_depth > 0 {
                    file = inside.map(Name::from);
                }
                line = marker.line;
            } else {
                let mut push =
                    |text, end| tokens.push(Token { text, end, file: file.clone(), line });
                if !row.starts_with(b"#") {
                    split(row, |text, end| push(text, offset + end));
                } else if !row.windows(12).any(|word| word == b" diagnostic ") {
                    // A pragma about warnings changes nothing in the program, but any other may.
                    push(row.trim_ascii(), row_end);
                }
                line = line.saturating_add(1);
            }
            offset = row_end;
        }
        Some(Self { embedded: None, text, closers: closers(&tokens)?, tokens })
    }

    /// The text of a token. It is empty past the end.
    pub fn at(&self, index: usize) -> &'a [u8] {
        self.tokens.get(index).map_or(b"", |token| token.text)
    }

    /// The text of the token before this one.
    pub fn before(&self, index: usize) -> &'a [u8] {
        self.at(index.wrapping_sub(1))
    }

    /// The next token, skipping all that this one encloses if it opens a bracket.
    pub fn after(&self, index: usize) -> usize {
        self.closers.get(index).unwrap_or(&index) + 1
    }

    /// The tokens between a bracket and its partner.
    pub fn inside(&self, opener: usize) -> Span {
        opener + 1..self.after(opener) - 1
    }

    /// Whether the token is a name or a keyword. `L"text"` starts like one, but does not end so.
    pub fn is_word(&self, index: usize) -> bool {
        let text = self.at(index);
        let (Some(first), Some(last)) = (text.first(), text.last()) else { return false };
        !first.is_ascii_digit() && is_letter(*first) && is_letter(*last)
    }

    /// The tokens that no bracket within the span encloses.
    pub fn outermost(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |index| Some(self.after(*index)))
            .take_while(move |index| *index < span.end)
    }

    /// The first token with this text that no bracket within the span encloses.
    pub fn find(&self, span: Span, wanted: &[u8]) -> Option<usize> {
        self.outermost(span).find(|index| self.at(*index) == wanted)
    }

    /// Splits the span at each separator that no bracket within it encloses.
    pub fn split(&self, span: Span, separator: &[u8]) -> Vec<Span> {
        let mut parts = Vec::new();
        let mut start = span.start;
        for index in self.outermost(span.clone()) {
            if self.at(index) == separator {
                parts.push(start..index);
                start = index + 1;
            }
        }
        parts.push(start..span.end);
        parts
    }

    /// Whether the token is the line number in `__assert_fail("a > 0", "file.c", 12, ...)`. That
    /// shows only in the message of a failure, and hashing it would make layout count.
    pub fn is_line_of_assertion(&self, index: usize) -> bool {
        self.texts(index.saturating_sub(6)..index).take(2).eq([&b"__assert_fail"[..], b"("])
    }

    pub fn texts(&self, span: Span) -> impl Iterator<Item = &'a [u8]> {
        span.map(|index| self.at(index))
    }

    pub fn has_any(&self, span: Span, words: &[&str]) -> bool {
        self.texts(span).any(|text| is_among(text, words))
    }
}

pub fn is_among(text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| word.as_bytes() == text)
}

/// The preprocessor's note of where the following lines came from, such as `# 12 "file.c" 1`.
struct LineMarker {
    line: u32,
    path: String,
    /// 1 on entering an included file, -1 on returning from one, and otherwise 0.
    nesting: isize,
}

impl LineMarker {
    fn parse(row: &[u8]) -> Option<Self> {
        let row = row.strip_prefix(b"# ").or(row.strip_prefix(b"#line "))?;
        let row = String::from_utf8_lossy(row);
        let (line, rest) = row.split_once(" \"")?;
        let (path, flags) = rest.rsplit_once('"')?;
        let nesting = match flags.split_whitespace().next() {
            Some("1") => 1,
            Some("2") => -1,
            _ => 0,
        };
        let path = path.replace("\\\"", "\"").replace("\\\\", "\\");
        Some(Self { line: line.parse().ok()?, path, nesting })
    }
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | 0x80..)
}

/// Calls `push` with each token of a line and the offset of its end. Digraphs become plain brackets.
fn split<'a>(row: &'a [u8], mut push: impl FnMut(&'a [u8], usize)) {
    let mut rest = row.trim_ascii_start();
    while !rest.is_empty() {
        let (text, after) = rest.split_at(length(rest));
        let plain: &[u8] = match text {
            b"<%" => b"{",
            b"%>" => b"}",
            b"<:" => b"[",
            b":>" => b"]",
            _ => text,
        };
        push(plain, row.len() - after.len());
        rest = after.trim_ascii_start();
    }
}

/// The length of the first token of the text.
fn length(text: &[u8]) -> usize {
    let letters = text.iter().take_while(|byte| is_letter(**byte)).count();
    match (text, text.get(letters)) {
        ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..], _) => {
            let goes_on = |pair: &&[u8]| {
                is_letter(pair[1])
                    || matches!(pair, [_, b'.' | b'\''] | [b'e' | b'E' | b'p' | b'P', b'+' | b'-'])
            };
            1 + text.windows(2).take_while(goes_on).count()
        }
        (_, Some(quote @ (b'"' | b'\'')))
            if is_among(&text[..letters], &["", "L", "u", "U", "u8"]) =>
        {
            let mut end = letters + 1;
            while let Some(byte) = text.get(end).filter(|byte| *byte != quote) {
                end += if *byte == b'\\' { 2 } else { 1 };
            }
            text.len().min(end + 1)
        }
        _ if letters > 0 => letters,
        _ => OPERATORS.iter().find(|it| text.starts_with(it.as_bytes())).map_or(1, |it| it.len()),
    }
}

/// For each token, the bracket that closes it, or else the token itself. Returns `None` if the
/// brackets do not match.
fn closers(tokens: &[Token<'_>]) -> Option<Vec<usize>> {
    let mut closers: Vec<usize> = (0..tokens.len()).collect();
    let mut open: Vec<(usize, &[u8])> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            b"(" => open.push((index, b")")),
            b"[" => open.push((index, b"]")),
            b"{" => open.push((index, b"}")),
            b")" | b"]" | b"}" => {
                let (opener, expected) = open.pop()?;
                if token.text != expected {
                    return None;
                }
                closers[opener] = index;
            }
            _ => {}
        }
    }
    open.is_empty().then_some(closers)
}
