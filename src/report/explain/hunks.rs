//! Cuts hunks down to one member, and writes them with their old and new line numbers.

use std::ops::RangeInclusive;

use super::outline::{Outline, SourcePlace};
use crate::report::prose::Tone;
use crate::study::{Hunk, Line, LineKind};
use crate::text;

/// A member's name is looked for at most so many lines above its first line of code.
const MAX_DECLARATION_LINES: u32 = 6;
/// Of a longer diff, the rest is folded away.
const MAX_LINES: usize = 16;
/// A rest that is no longer than this is not worth a fold.
const MIN_FOLDED_LINES: usize = 4;

/// An extent says where a member's code lies in one version of its file.
#[derive(Default)]
pub struct Extent {
    /// From its first line of code to its last. `None` if it has no code in that version.
    pub span: Option<RangeInclusive<u32>>,
    /// The spans of the unit's other methods. They may lie within the span of an initialiser or a
    /// constructor, whose code is strewn between them.
    pub other_methods: Vec<RangeInclusive<u32>>,
}

impl Extent {
    fn is_in_other_method(&self, number: u32) -> bool {
        self.other_methods.iter().any(|span| span.contains(&number))
    }

    /// Widens the span to the member's declaration and its closing lines. Compiled code does not
    /// say where those are, so they are found in `lines`, which have their numbers in this version.
    fn widened(&self, name: &str, lines: &[(u32, &str)]) -> Option<RangeInclusive<u32>> {
        let (mut first, mut last) = self.span.clone()?.into_inner();
        let text_at = |number: u32| {
            let index = lines.binary_search_by_key(&number, |(number, _)| *number).ok()?;
            Some(lines[index].1)
        };
        let is_declaration = |number: &u32| {
            text_at(*number).is_some_and(|text| has_word(text, name) && !text.ends_with(';'))
        };
        let mut above = (first.saturating_sub(MAX_DECLARATION_LINES)..=first).rev();
        let declaration = above.find(is_declaration);
        first = declaration.unwrap_or(first);
        while first > 1 && text_at(first - 1).is_some_and(|it| it.trim_start().starts_with('@')) {
            first -= 1;
        }

        let is_closing = |text: &str| text.trim_start().starts_with(['}', ')', ']']);
        let Some(mut current) = text_at(last) else { return Some(first..=last) };
        let declared_at = declaration.and_then(text_at).map(indentation);
        let base = declared_at.unwrap_or(indentation(current));
        while let Some(next) = last.checked_add(1).and_then(text_at) {
            let is_closed = current.trim_end().ends_with('}')
                && declared_at.is_some_and(|declared_at| indentation(current) <= declared_at);
            if is_closed
                || next.trim().is_empty()
                || (indentation(next) <= base && !is_closing(next))
            {
                break;
            }
            (current, last) = (next, last + 1);
        }
        Some(first..=last)
    }
}

fn indentation(text: &str) -> usize {
    text.len() - text.trim_start().len()
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|found| found == word)
}

/// The parts of the hunks that lie in a member, whose old and new extent are given. If no edit lies
/// there, as for a field, they are the edits that name it. If none does, the hunks stay whole.
pub fn cut_to_member(hunks: Vec<Hunk>, name: &str, [old, new]: &[Extent; 2]) -> Vec<Hunk> {
    let version_without = |kind: LineKind, number: fn(&Line) -> u32| -> Vec<(u32, &str)> {
        let lines = hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind != kind);
        lines.map(|line| (number(line), line.text.as_str())).collect()
    };
    let old_span = old.widened(name, &version_without(LineKind::Added, |line| line.old));
    let new_span = new.widened(name, &version_without(LineKind::Removed, |line| line.new));
    let holds = |span: &Option<RangeInclusive<u32>>, extent: &Extent, number: u32| {
        span.as_ref().is_some_and(|span| span.contains(&number))
            && !extent.is_in_other_method(number)
    };
    let in_member = |line: &Line| {
        let was_in = line.kind != LineKind::Added && holds(&old_span, old, line.old);
        let is_in = line.kind != LineKind::Removed && holds(&new_span, new, line.new);
        // Git sees no edit in a line that has passed from one method to its neighbour.
        let has_passed = line.kind == LineKind::Context && was_in != is_in;
        match line.kind {
            _ if has_passed && was_in && new.is_in_other_method(line.new) => {
                Some(LineKind::Removed)
            }
            _ if has_passed && is_in && old.is_in_other_method(line.old) => Some(LineKind::Added),
            kind => (was_in || is_in).then_some(kind),
        }
    };
    let naming_it = |line: &Line| has_word(&line.text, name).then_some(line.kind);
    let rules: [KeepingRule<'_>; _] = [&in_member, &naming_it];
    for rule in rules {
        let parts = keep(&hunks, rule);
        if !parts.is_empty() {
            return parts;
        }
    }
    hunks
}

/// A keeping rule gives the kind as which a line is kept, if it is kept.
type KeepingRule<'r> = &'r dyn Fn(&Line) -> Option<LineKind>;

/// The stretches of kept lines that hold an edit. Lines that are dropped from only one version do
/// not part a stretch.
fn keep(hunks: &[Hunk], rule: KeepingRule<'_>) -> Vec<Hunk> {
    let mut parts = Vec::new();
    for hunk in hunks {
        let as_kept = |line: &Line| Some(Line { kind: rule(line)?, ..line.clone() });
        let kept: Vec<Line> = hunk.lines.iter().filter_map(as_kept).collect();
        let follows = |one: &Line, next: &Line| {
            next.old.saturating_sub(one.old) <= 1 || next.new.saturating_sub(one.new) <= 1
        };
        for stretch in kept.chunk_by(follows) {
            let part = Hunk { lines: stretch.to_vec() };
            if part.edits().next().is_some() {
                parts.push(part);
            }
        }
    }
    parts
}

/// Writes the hunks of a file, under a line that labels the two columns of numbers. They lose the
/// indentation that all their lines share, as panes are narrow.
pub fn write_hunks(outline: &mut Outline, file: &SourcePlace, hunks: &[Hunk]) {
    let all = || hunks.iter().flat_map(|hunk| &hunk.lines);
    let largest = all().map(|line| line.old.max(line.new)).max().unwrap_or(0);
    let width = largest.to_string().len().max("old".len());
    let first_edit = hunks.iter().flat_map(Hunk::edits).next();
    let place_of = |line: &Line| SourcePlace { line: Some(line.new.max(1)), ..file.clone() };

    let heading = outline.say(Tone::Quiet, &file.path);
    heading.place = Some(first_edit.map_or(file.clone(), place_of));
    if !hunks.is_empty() {
        heading.paragraph.lead(Tone::Quiet, format!("{:>width$} {:>width$}   ", "old", "new"));
    }
    let mut body = Outline::default();
    for (nth, hunk) in hunks.iter().enumerate() {
        if nth > 0 {
            body.line().paragraph.lead(Tone::Quiet, format!("{:>width$} {:>width$}", "⋮", "⋮"));
        }
        let texts: Vec<_> = hunk.lines.iter().map(|line| text::printable(&line.text)).collect();
        let filled = texts.iter().filter(|text| !text.trim_start_matches(' ').is_empty());
        let indent = filled.map(|text| text.len() - text.trim_start_matches(' ').len()).min();
        for (line, text) in hunk.lines.iter().zip(&texts) {
            let (old, new) = (line.old.to_string(), line.new.to_string());
            let (tone, mark, old, new) = match line.kind {
                LineKind::Context => (Tone::Plain, "   ", &*old, &*new),
                LineKind::Removed => (Tone::Removed, " - ", &*old, ""),
                LineKind::Added => (Tone::Added, " + ", "", &*new),
            };
            let shown = body.line();
            shown.place = Some(place_of(line));
            let numbers = format!("{old:>width$} {new:>width$}");
            let paragraph = shown.paragraph.lead(Tone::Quiet, numbers).lead(tone, mark);
            paragraph.text(tone, text.get(indent.unwrap_or(0)..).unwrap_or_default()).is_code =
                true;
        }
    }
    if body.lines.len() > MAX_LINES + MIN_FOLDED_LINES {
        let rest = Outline { lines: body.lines.split_off(MAX_LINES) };
        body.fold_rest(format!("{} more lines", rest.lines.len()), rest);
    }
    outline.append(body);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::{self, Position};

    const PATCH: &str = "@@ -8,7 +8,13 @@
   int first() {
-    return 1;
+    return 2;
   }
+
+  @Deprecated
+  int second(
+      int step) {
+    return first() + step;
+  }
 
-  int limit = 3;
+  int limit = 4;
 }
";

    fn shown(name: &str, spans: [Option<RangeInclusive<u32>>; 2]) -> String {
        let extents = spans.map(|span| Extent { span, other_methods: Vec::new() });
        let file = SourcePlace { position: Position::FIRST, path: "A.java".into(), line: None };
        let mut outline = Outline::default();
        write_hunks(&mut outline, &file, &cut_to_member(study::hunks(PATCH), name, &extents));
        outline.to_string()
    }

    #[test]
    fn a_hunk_that_edits_three_members_is_cut_to_each() {
        let first = "\
old new   A.java
  8   8   int first() {
  9     -   return 1;
      9 +   return 2;
 10  10   }
";
        assert_eq!(shown("first", [Some(9..=9), Some(9..=9)]), first);
        let second = "\
old new   A.java
     12 + @Deprecated
     13 + int second(
     14 +     int step) {
     15 +   return first() + step;
     16 + }
";
        assert_eq!(shown("second", [None, Some(15..=15)]), second);
        let field = "old new   A.java\n 12     - int limit = 3;\n     18 + int limit = 4;\n";
        assert_eq!(shown("limit", [None, None]), field);
    }

    #[test]
    fn a_line_that_passes_to_a_new_neighbour_is_removed_from_the_method() {
        let patch =
            "@@ -1,3 +1,6 @@\n int a() {\n+  return b();\n+}\n+int b() {\n   return 1;\n }\n";
        let old = Extent { span: Some(2..=2), other_methods: Vec::new() };
        let new = Extent { span: Some(2..=2), other_methods: vec![5..=5] };
        let cut = cut_to_member(study::hunks(patch), "a", &[old, new]);
        let edits: Vec<_> = cut[0].edits().map(|line| (line.kind, line.text.trim())).collect();
        let (added, removed) = (LineKind::Added, LineKind::Removed);
        assert_eq!(edits, [(added, "return b();"), (added, "}"), (removed, "return 1;")]);
    }

    #[test]
    fn a_hunk_stays_whole_if_no_edit_is_known_to_be_the_members() {
        assert_eq!(shown("other", [Some(90..=95), Some(96..=99)]).lines().count(), 15);
    }
}
