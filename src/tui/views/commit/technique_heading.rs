//! Names techniques in columns that may be narrow.

use unicode_width::UnicodeWidthStr;

use crate::select::Technique;
use crate::text;

pub fn initial(technique: Technique) -> String {
    text::printable(technique.name()).chars().take(1).flat_map(char::to_uppercase).collect()
}

/// Returns a heading of at least `width` columns for each technique: their names if all of those
/// fit in `room`, and else their initials.
pub fn headings(techniques: &[Technique], room: usize, width: usize) -> Vec<String> {
    let full_name = |technique: &Technique| format!("{:>width$}", format!(" {}", technique.name()));
    let names: Vec<String> = techniques.iter().map(full_name).collect();
    if names.iter().map(|name| name.width()).sum::<usize>() <= room {
        names
    } else {
        techniques.iter().map(|technique| format!("{:>width$}", initial(*technique))).collect()
    }
}
