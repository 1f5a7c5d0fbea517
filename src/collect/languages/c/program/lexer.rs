//! The tokens of a preprocessed file, each with the place that it came from.

use std::ops::Range;
use std::path::Path;

use crate::collect::languages::snapshot::{normalised, relative};
use crate::study::Name;

/// Longest first.
const OPERATORS: &[&str] = &[
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "*=",
    "/=", "%=", "+=", "-=", "&=", "^=", "|=", "<%", "%>", "<:", ":>",
];

/// Indexes of tokens.
pub type Span = Range<usize>;

pub struct Token<'a> {
    /// A `#pragma` is one token.
    pub text: &'a [u8],
    /// The offset just past it.
    pub end: usize,
    /// Its file in the project. `None` is a header of the system or of a library.
    pub file: Option<Name>,
    pub line: u32,
}

pub struct Source<'a> {
    pub text: &'a [u8],
    pub tokens: Vec<Token<'a>>,
    /// For each token, the last one of the brackets that it opens, or else itself.
    closers: Vec<usize>,
}

impl<'a> Source<'a> {
    /// `folder` is where the preprocessor ran. `None` if the brackets do not match.
    pub fn new(text: &'a [u8], tree: &Path, folder: &Path) -> Option<Self> {
        let mut tokens = Vec::new();
        let (mut file, mut line, mut depth, mut offset) = (None, 1u32, 0usize, 0);
        for row in text.split_inclusive(|byte| *byte == b'\n') {
            let row_end = offset + row.len();
            if let Some(marker) = Marker::parse(row) {
                depth = depth.saturating_add_signed(marker.nesting);
                let inside = relative(&normalised(&folder.join(&marker.path)), tree);
                // Only an included file is another's: `#line` can name any path.
                file = inside.map(Name::from).or(file.filter(|_| depth == 0));
                line = marker.line;
            } else {
                let mut push =
                    |text, end| tokens.push(Token { text, end, file: file.clone(), line });
                if !row.starts_with(b"#") {
                    split(row, |text, end| push(text, offset + end));
                } else if !row.windows(12).any(|word| word == b" diagnostic ") {
                    push(row.trim_ascii(), row_end);
                }
                line = line.saturating_add(1);
            }
            offset = row_end;
        }
        Some(Self { text, closers: closers(&tokens)?, tokens })
    }

    /// Empty past the end.
    pub fn at(&self, index: usize) -> &'a [u8] {
        self.tokens.get(index).map_or(b"", |token| token.text)
    }

    pub fn before(&self, index: usize) -> &'a [u8] {
        self.at(index.wrapping_sub(1))
    }

    /// Past the token, and past all that it opens.
    pub fn after(&self, index: usize) -> usize {
        self.closers.get(index).unwrap_or(&index) + 1
    }

    pub fn inside(&self, opener: usize) -> Span {
        opener + 1..self.after(opener) - 1
    }

    pub fn is_word(&self, index: usize) -> bool {
        matches!(self.at(index), [first, .., last] | [first @ last] if !first.is_ascii_digit() && is_letter(*first) && is_letter(*last))
    }

    /// The tokens that no bracket within the span encloses.
    pub fn outermost(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |index| Some(self.after(*index)))
            .take_while(move |index| *index < span.end)
    }

    pub fn find(&self, span: Span, wanted: &[u8]) -> Option<usize> {
        self.outermost(span).find(|index| self.at(*index) == wanted)
    }

    pub fn split(&self, span: Span, separator: &[u8]) -> Vec<Span> {
        let ends = self.outermost(span.clone()).filter(|index| self.at(*index) == separator);
        let part = |start: &mut usize, end| Some(std::mem::replace(start, end + 1)..end);
        ends.chain([span.end]).scan(span.start, part).collect()
    }

    /// As in `__assert_fail("a > 0", "file.c", 12, …)`. It shows only in the message of a failure,
    /// and would make layout count.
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

/// `# 12 "file.c" 1`
struct Marker {
    line: u32,
    path: String,
    nesting: isize,
}

impl Marker {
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

/// Of the first token.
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

fn closers(tokens: &[Token<'_>]) -> Option<Vec<usize>> {
    let mut closers: Vec<usize> = (0..tokens.len()).collect();
    let mut open: Vec<(usize, &[u8])> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            b"(" => open.push((index, b")")),
            b"[" => open.push((index, b"]")),
            b"{" => open.push((index, b"}")),
            b")" | b"]" | b"}" => closers[open.pop().filter(|it| it.1 == token.text)?.0] = index,
            _ => {}
        }
    }
    open.is_empty().then_some(closers)
}
