//! Cuts hunks down to one member, and writes them with their old and new line numbers.

use std::ops::RangeInclusive;

use similar::{Algorithm, DiffTag};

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

    /// Whether the line lies between the member's first line of code and the next method.
    fn may_hold(&self, number: u32) -> bool {
        let Some(span) = &self.span else { return false };
        let is_between =
            |other: &RangeInclusive<u32>| (span.start()..=&number).contains(&other.start());
        number >= *span.start() && !self.other_methods.iter().any(is_between)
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

/// The diff of one member, whose old and new extent are given. If no edit lies there, as for a field,
/// it is the edits that name the member, or else those that follow its code, as the lines of a long
/// literal have none. If there are none of those either, the hunks stay whole.
pub fn cut_to_member(hunks: Vec<Hunk>, name: &str, [old, new]: &[Extent; 2]) -> Vec<Hunk> {
    let mut parts = diff_of_member(&hunks, name, old, new);
    if parts.is_empty() {
        parts = keep(&hunks, |line| has_word(&line.text, name));
    }
    if parts.is_empty() {
        parts = keep(&hunks, |line| old.may_hold(line.old) && new.may_hold(line.new));
    }
    if parts.is_empty() { hunks } else { parts }
}

/// Compares the member's old lines with its new ones anew. Git compared whole files, and may have
/// paired a line of the member with one of its neighbour. An empty hunk at the end stands for lines of
/// the member that the patch lacks.
fn diff_of_member(hunks: &[Hunk], name: &str, old: &Extent, new: &Extent) -> Vec<Hunk> {
    let all = || hunks.iter().flat_map(|hunk| &hunk.lines);
    let version_without = |kind: LineKind, number: fn(&Line) -> u32| -> Vec<(u32, &str)> {
        let lines = all().filter(|line| line.kind != kind);
        lines.map(|line| (number(line), line.text.as_str())).collect()
    };
    let old_span = old.widened(name, &version_without(LineKind::Added, |line| line.old));
    let new_span = new.widened(name, &version_without(LineKind::Removed, |line| line.new));
    let holds = |span: &Option<RangeInclusive<u32>>, extent: &Extent, number: u32| {
        span.as_ref().is_some_and(|span| span.contains(&number))
            && !extent.is_in_other_method(number)
    };

    let (mut old_lines, mut new_lines): (Vec<&Line>, Vec<&Line>) = Default::default();
    for line in all() {
        let mut was_in = line.kind != LineKind::Added && holds(&old_span, old, line.old);
        let mut is_in = line.kind != LineKind::Removed && holds(&new_span, new, line.new);
        // A span's ends are not exact. An unedited line that one span holds belongs to the other
        // version too, unless it lies in another method there, or apart from the member's lines.
        if line.kind == LineKind::Context && was_in {
            is_in |= !new.is_in_other_method(line.new)
                && new_lines.last().is_none_or(|last| line.new.saturating_sub(last.new) == 1);
        } else if line.kind == LineKind::Context && is_in {
            was_in = !old.is_in_other_method(line.old)
                && old_lines.last().is_none_or(|last| line.old.saturating_sub(last.old) == 1);
        }
        old_lines.extend(was_in.then_some(line));
        new_lines.extend(is_in.then_some(line));
    }

    let lines = compare(&old_lines, &new_lines);
    let lacks_old_end = lines.iter().any(|line| {
        line.kind == LineKind::Removed
            && old_lines.last().is_some_and(|last| last.old == line.old)
            && old_span.as_ref().is_some_and(|span| *span.end() > line.old)
    });
    let mut parts = stretches(lines);
    if lacks_old_end {
        parts.push(Hunk { lines: Vec::new() });
    }
    parts
}

/// Makes a diff of two lists of lines, which keep their numbers.
fn compare(old: &[&Line], new: &[&Line]) -> Vec<Line> {
    let [old_texts, new_texts] =
        [old, new].map(|lines| lines.iter().map(|line| &line.text).collect::<Vec<_>>());
    let mut lines = Vec::new();
    for step in similar::capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts) {
        let (tag, old_range, new_range) = step.as_tag_tuple();
        if tag == DiffTag::Equal {
            for (&before, &after) in old[old_range].iter().zip(&new[new_range]) {
                lines.push(Line { kind: LineKind::Context, old: before.old, ..after.clone() });
            }
            continue;
        }
        for (side, kind) in
            [(&old[old_range], LineKind::Removed), (&new[new_range], LineKind::Added)]
        {
            lines.extend(side.iter().map(|&line| Line { kind, ..line.clone() }));
        }
    }
    lines
}

/// The stretches of the wanted lines that hold an edit.
fn keep(hunks: &[Hunk], is_wanted: impl Fn(&Line) -> bool) -> Vec<Hunk> {
    let all = hunks.iter().flat_map(|hunk| &hunk.lines);
    stretches(all.filter(|line| is_wanted(line)).cloned().collect())
}

/// Parts the lines wherever the old or the new numbers jump, and keeps the parts that hold an edit.
fn stretches(lines: Vec<Line>) -> Vec<Hunk> {
    let mut parts: Vec<Hunk> = Vec::new();
    let (mut last_old, mut last_new) = (None, None);
    let jumps = |last: Option<u32>, next: Option<u32>| {
        last.zip(next).is_some_and(|(last, next)| next.saturating_sub(last) > 1)
    };
    for line in lines {
        let old = (line.kind != LineKind::Added).then_some(line.old);
        let new = (line.kind != LineKind::Removed).then_some(line.new);
        match parts.last_mut() {
            Some(part) if !jumps(last_old, old) && !jumps(last_new, new) => {
                part.lines.push(line);
                (last_old, last_new) = (old.or(last_old), new.or(last_new));
            }
            _ => {
                parts.push(Hunk { lines: vec![line] });
                (last_old, last_new) = (old, new);
            }
        }
    }
    parts.retain(|part| part.edits().next().is_some());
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
    let texts = all().map(|line| text::printable(&line.text));
    let filled = texts.filter(|text| !text.trim_start_matches(' ').is_empty());
    let indent = filled.map(|text| text.len() - text.trim_start_matches(' ').len()).min();
    let mut body = Outline::default();
    for (nth, hunk) in hunks.iter().enumerate() {
        if nth > 0 {
            body.line().paragraph.lead(Tone::Quiet, format!("{:>width$} {:>width$}", "⋮", "⋮"));
        }
        for line in &hunk.lines {
            let text = text::printable(&line.text);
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
        assert_eq!(edits, [(LineKind::Removed, "return 1;"), (LineKind::Added, "return b();")]);
    }

    /// The lines of the member's diff, each with its mark. A gap is "⋮".
    fn marked(patch: &str, name: &str, extents: [Extent; 2]) -> String {
        let mark = |line: &Line| match line.kind {
            LineKind::Context => line.text.trim().to_string(),
            LineKind::Removed => format!("-{}", line.text.trim()),
            LineKind::Added => format!("+{}", line.text.trim()),
        };
        let parts = cut_to_member(study::hunks(patch), name, &extents);
        let parts =
            parts.iter().map(|part| part.lines.iter().map(mark).collect::<Vec<_>>().join(" "));
        parts.collect::<Vec<_>>().join(" ⋮ ")
    }

    fn alone(span: RangeInclusive<u32>) -> Extent {
        Extent { span: Some(span), other_methods: Vec::new() }
    }

    #[test]
    fn a_brace_that_git_gives_to_a_new_neighbour_is_shown_once() {
        let patch = "@@ -1,3 +1,7 @@\n A() {\n-  this(1);\n+  this(2);\n+}\n+\n+A(long n) {\n+  this(3);\n }\n";
        assert_eq!(marked(patch, "A", [alone(2..=3), alone(2..=3)]), "A() { -this(1); +this(2); }");
    }

    #[test]
    fn removed_lines_that_the_patch_lacks_leave_a_gap() {
        let patch = "@@ -1,2 +1,5 @@\n int a() {\n+  return b();\n+}\n+int b() {\n   one();\n";
        let new = Extent { span: Some(2..=2), other_methods: vec![5..=9] };
        assert_eq!(marked(patch, "a", [alone(2..=6), new]), "int a() { -one(); +return b(); +} ⋮ ");
    }

    #[test]
    fn an_edit_of_a_long_literal_belongs_to_the_member_above_it() {
        let patch =
            "@@ -1 +1 @@\n-import a;\n+import b;\n@@ -20 +20 @@\n-1,\n+2,\n@@ -40 +40 @@\n-x\n+y\n";
        let extent = || Extent { span: Some(10..=10), other_methods: vec![30..=50] };
        assert_eq!(marked(patch, "data", [extent(), extent()]), "-1, +2,");
    }

    #[test]
    fn a_hunk_stays_whole_if_no_edit_is_known_to_be_the_members() {
        assert_eq!(shown("other", [Some(90..=95), Some(96..=99)]).lines().count(), 15);
    }
}
