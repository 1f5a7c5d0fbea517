//! Small things that every kind of output needs to say well.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const TAB_WIDTH: usize = 4;

/// Text from a subject, made safe for one line of a terminal: tabs become spaces, and what would
/// steer the terminal or reorder the line is shown instead.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        match c {
            '\t' => shown += &" ".repeat(TAB_WIDTH - shown.width() % TAB_WIDTH),
            _ if steers(c) => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown.into()
}

/// [`printable`], keeping line breaks.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// As many leading `graphemes` as fit into `width` columns.
fn fitting<'a>(graphemes: impl Iterator<Item = &'a str>, width: usize) -> Vec<&'a str> {
    let mut used = 0;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used <= width
    };
    graphemes.take_while(fits).collect()
}

pub fn cut_end(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let ellipsis = if width == 0 { "" } else { "…" };
    (fitting(text.graphemes(true), width.saturating_sub(1)).concat() + ellipsis).into()
}

/// For names, whose end tells as much as their start.
pub fn cut_middle(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width || width < 5 {
        return cut_end(text, width);
    }
    let head = fitting(text.graphemes(true), (width - 1) / 2).concat();
    let mut tail = fitting(text.graphemes(true).rev(), width - 1 - head.width());
    tail.reverse();
    format!("{head}…{}", tail.concat()).into()
}

/// For a name such as `Class.method(int)`, of which the method tells most. Its class is cut first.
pub fn cut_member(name: &str, width: usize) -> Cow<'_, str> {
    let dot = name.split_once('(').and_then(|(before, _)| before.rfind('.'));
    let Some(dot) = dot.filter(|_| name.width() > width) else { return cut_middle(name, width) };
    let (class, member) = name.split_at(dot);
    match width.saturating_sub(member.width()) {
        0 | 1 => cut_end(&member[1..], width),
        room => (cut_end(class, room).into_owned() + member).into(),
    }
}

/// Breaks a sentence between its words into the fewest lines that each `fit`.
pub fn wrap(sentence: &str, fit: impl Fn(&str) -> bool) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in sentence.split_whitespace() {
        match lines.last_mut() {
            Some(line) if fit(&format!("{line} {word}")) => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// "1 test", "2 tests", "2 classes", "2 libraries".
pub fn count(number: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ies"),
        None if noun.ends_with(['s', 'h']) => format!("{number} {noun}es"),
        None => format!("{number} {noun}s"),
    }
}

/// The first few, and how many more there are.
pub fn enumerate_some(names: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = names.len().saturating_sub(most);
    enumerate(&Vec::from_iter(names.take(most).chain((more > 0).then(|| format!("{more} more")))))
}

pub fn capitalised(text: &str) -> String {
    let mut rest = text.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

/// "a", "a and b", "a, b and c".
pub fn enumerate(items: &[String]) -> String {
    match items {
        [front @ .., last] if !front.is_empty() => format!("{} and {last}", front.join(", ")),
        _ => items.concat(),
    }
}

/// Unknown is not zero, and a share that is not quite none or all does not round to them.
pub fn percent(value: Option<f64>, decimals: usize) -> String {
    let least = 0.1f64.powi(decimals as i32);
    match value {
        None => "-".into(),
        Some(value) if value > 0.0 && value < least => format!("<{least:.decimals$}%"),
        Some(value) if value < 100.0 => format!("{:.decimals$}%", value.min(100.0 - least)),
        Some(value) => format!("{value:.decimals$}%"),
    }
}

pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1_000 => format!("{milliseconds} ms"),
        1_000..100_000 => format!("{:.1} s", milliseconds as f64 / 1e3),
        100_000..6_000_000 => format!("{:.0} min", milliseconds as f64 / 60e3),
        _ => format!("{:.1} h", milliseconds as f64 / 3600e3),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_shown_and_not_obeyed() {
        assert_eq!(printable("a\tb\x1b[2J\r\u{202E}é"), "a   b\\u{1b}[2J\\r\\u{202e}é");
    }

    #[test]
    fn text_is_cut_by_display_width() {
        assert_eq!(cut_end("日本語です", 6), "日本…");
        assert_eq!(cut_middle("LongInvoiceFormatterTest", 11), "LongI…rTest");
        assert_eq!(cut_middle("abc", 0), "");
        assert_eq!(cut_member("DigestUtils.md2Hex(byte[])", 20), "Dige….md2Hex(byte[])");
        assert_eq!(cut_member("DigestUtils.md2Hex(byte[])", 10), "md2Hex(by…");
    }

    #[test]
    fn nouns_agree_with_their_number() {
        let counted = [(1, "class"), (2, "class"), (0, "library"), (3, "test")];
        let expected = ["1 class", "2 classes", "0 libraries", "3 tests"];
        assert_eq!(counted.map(|(number, noun)| count(number, noun)), expected);
    }
}
