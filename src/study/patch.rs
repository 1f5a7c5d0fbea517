//! The hunks of a unified diff, with their line numbers.

/// One stretch of a diff: changed lines, with unchanged ones around them.
#[derive(Debug, Clone, PartialEq)]
pub struct Hunk {
    pub lines: Vec<Line>,
}

/// One line of a hunk.
#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub kind: LineKind,
    /// Its number in the old file, or that of the old line that it comes before.
    pub old: u32,
    /// The same for the new file.
    pub new: u32,
    pub text: String,
}

/// Whether a line of a diff is in both versions, only the old one, or only the new one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LineKind {
    Context,
    Removed,
    Added,
}

impl Hunk {
    pub fn edits(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.kind != LineKind::Context)
    }
}

pub fn hunks(patch: &str) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    let (mut old, mut new) = (0u32, 0u32);
    for line in patch.lines() {
        if let Some(starts) = first_lines(line) {
            (old, new) = starts;
            hunks.push(Hunk { lines: Vec::new() });
            continue;
        }
        let (kind, text) = match line.split_at_checked(1) {
            Some((" ", text)) => (LineKind::Context, text),
            Some(("-", text)) => (LineKind::Removed, text),
            Some(("+", text)) => (LineKind::Added, text),
            _ => continue,
        };
        if let Some(hunk) = hunks.last_mut() {
            hunk.lines.push(Line { kind, old, new, text: text.into() });
        }
        old = old.saturating_add((kind != LineKind::Added).into());
        new = new.saturating_add((kind != LineKind::Removed).into());
    }
    hunks
}

fn first_lines(header: &str) -> Option<(u32, u32)> {
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" +")?;
    let first = |range: &str| range.split([',', ' ']).next()?.parse().ok();
    Some((first(old)?, first(new)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_numbered_on_both_sides() {
        let parsed = hunks("@@ -7,2 +9,3 @@\n same\r\n-old\n+new\n+more\n@@ -20 +23 @@\n-é\n");
        let numbers: Vec<_> = parsed[0].lines.iter().map(|l| (l.old, l.new, &*l.text)).collect();
        assert_eq!(numbers, [(7, 9, "same"), (8, 10, "old"), (9, 10, "new"), (9, 11, "more")]);
        assert_eq!(parsed[1].lines[0].old, 20);
    }
}
