//! Splits source text with the comments and quotes of C into words, literals and single marks.
//! Comments and layout are what lies between them. This is enough to count lines of code.

use std::ops::Range;

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// The range of each token in the text.
pub fn tokens(text: &str) -> Vec<Range<usize>> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (length, is_token) = match first {
            '/' if rest.starts_with("//") => (rest.find(['\n', '\r']).unwrap_or(rest.len()), false),
            '/' if rest.starts_with("/*") => {
                (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), false)
            }
            '"' if rest.starts_with("\"\"\"") => (literal(rest, 3), true),
            '"' | '\'' => (literal(rest, 1), true),
            _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        if is_token {
            tokens.push(at..at + length);
        }
        at += length;
    }
    tokens
}

/// The length of the literal that starts the text, with its quotes. A string that is never closed
/// ends with its line, as it does for the compiler.
fn literal(text: &str, quotes: usize) -> usize {
    let mut characters = text.char_indices().skip(quotes);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => {
                characters.next();
            }
            '\n' if quotes == 1 => return at,
            _ if text[at..].starts_with(&text[..quotes]) => return at + quotes,
            _ => {}
        }
    }
    text.len()
}

/// The number of lines that are neither blank nor only a comment.
pub fn lines_of_code(text: &str) -> u32 {
    let mut lines = 0;
    let mut last_end = None;
    for token in tokens(text) {
        let starts_line = last_end.is_none_or(|end| text[end..token.start].contains('\n'));
        lines += u32::from(starts_line) + text[token.clone()].matches('\n').count() as u32;
        last_end = Some(token.end);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_do_not_hide_in_literals_nor_literals_in_comments() {
        let text = "a/*\"*/'\"'\"//\\\"}\"// '\n\"\"\"\n\"{\"\"\"é1 '";
        let found: Vec<&str> = tokens(text).into_iter().map(|token| &text[token]).collect();
        assert_eq!(found, ["a", "'\"'", "\"//\\\"}\"", "\"\"\"\n\"{\"\"\"", "é1", "'"]);
    }

    #[test]
    fn only_lines_with_code_count() {
        assert_eq!(
            lines_of_code("/** a\r\n b */\r\nclass A { // c\r\n\r\n /* d\n */ int i;\n}"),
            3
        );
        assert_eq!(lines_of_code("/* open"), 0);
    }
}
