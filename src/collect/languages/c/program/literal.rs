//! The constants whose value is plain without knowing any type.

use super::lexer::{LexedSource, Span};

/// The value of a number or a character, which may stand in parentheses. Only values that fit an
/// `i32` count: two of those that differ stay different under any conversion that a `switch`
/// applies.
pub fn value(source: &LexedSource<'_>, mut span: Span) -> Option<i32> {
    while source.at(span.start) == b"(" && source.after(span.start) == span.end {
        span = source.inside(span.start);
    }
    match source.texts(span).collect::<Vec<_>>()[..] {
        [[b'\'', quoted @ .., b'\'']] => character(quoted),
        [b"-", digits] => number(digits).map(|it| -it),
        [digits] => number(digits),
        _ => None,
    }
}

fn number(text: &[u8]) -> Option<i32> {
    let (digits, radix) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    i32::from_str_radix(std::str::from_utf8(digits).ok()?, radix).ok()
}

fn character(quoted: &[u8]) -> Option<i32> {
    let byte = match quoted {
        [plain @ ..0x80] | [b'\\', plain @ (b'\\' | b'\'' | b'"')] => *plain,
        b"\\0" => 0,
        b"\\n" => b'\n',
        b"\\r" => b'\r',
        b"\\t" => b'\t',
        _ => return None,
    };
    Some(byte.into())
}
