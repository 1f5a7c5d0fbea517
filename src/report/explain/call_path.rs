//! The way from a test to a change: the test methods that reach it, and the calls between.

use super::commit::CommitReport;
use super::entries::Entry;
use super::outline::{Outline, OutlineLine, SourcePlace};
use crate::report::prose::Tone;
use crate::select::{Change, ChangeKind};
use crate::study::{CallPath, DependencyKind, Frame, PathStep, TestNaming};
use crate::text;

/// So many test methods are named at once. The others are folded away.
const MAX_CASES: usize = 3;
/// A long path keeps so many steps at either end, and folds away those between.
const STEPS_AT_EACH_END: usize = 5;
/// Deeper calls are indented no further, as panes are narrow.
const MAX_INDENT: usize = 6;

impl CommitReport<'_> {
    /// Draws the entry's call path, or says why it has none.
    pub fn way_to(&self, entry: &Entry<'_>) -> Outline {
        let mut outline = Outline::default();
        let Some(path) = entry.call_path else {
            outline.say(Tone::Quiet, format!("No call path: {}.", self.why_no_path(entry)));
            return outline;
        };
        let change = &self.changes()[entry.change];
        self.write_cases(&mut outline, path, change);
        if !path.cases.is_empty() && calls(path, "<clinit>") {
            let words =
                "A static initialiser runs once, so later test methods may use its result too.";
            outline.say(Tone::Quiet, words);
        }
        let mut steps = self.step_lines(path, change);
        if steps.len() > 2 * STEPS_AT_EACH_END + 2 {
            let last = steps.split_off(steps.len() - STEPS_AT_EACH_END);
            let middle = steps.split_off(STEPS_AT_EACH_END);
            outline.lines.extend(steps);
            outline.fold_rest(format!("{} more steps", middle.len()), Outline { lines: middle });
            steps = last;
        }
        outline.lines.extend(steps);
        outline
    }

    /// The entry's call path on one line, for a table: "A.b (A.java:3) > C.d(int) (C.java:9)".
    pub(super) fn path_in_one_line(&self, entry: &Entry<'_>) -> Option<String> {
        let mut steps = Vec::new();
        for line in self.step_lines(entry.call_path?, &self.changes()[entry.change]) {
            let words: String = line.paragraph.text.into_iter().map(|(_, piece)| piece).collect();
            let place =
                if line.aside.is_empty() { "".into() } else { format!(" ({})", line.aside) };
            steps.push(words + &place);
        }
        Some(steps.join(" > "))
    }

    fn why_no_path(&self, entry: &Entry<'_>) -> String {
        let change = &self.changes()[entry.change];
        let (noun, revision) = (self.wording().nouns().member, self.project.revision_noun());
        if self.suite.imported_from().is_some() {
            return "imported data has none".into();
        }
        let is_in_program = change.subject.kind.is_program();
        if is_in_program && self.facts()[entry.change].new_entry.is_none() {
            return match change.kind {
                ChangeKind::Removed if entry.ran_old_version => format!("the {noun} was removed"),
                ChangeKind::Removed => "it was removed".into(),
                _ => format!("this is no {noun} with code to enter"),
            };
        }
        if is_in_program && entry.runs_new_version == Some(false) {
            let how = if entry.ran_old_version { "no longer enters" } else { "does not enter" };
            return format!("the test {how} it");
        }
        if change.subject.kind == DependencyKind::Setting {
            return "it holds for the whole run".into();
        }
        if self.suite.call_paths.contains_key(&self.position) {
            if is_in_program {
                "none was taken for this test".into()
            } else {
                "no code of the project was seen to read it".into()
            }
        } else if self.revision().is_working_tree {
            "no test was run on the uncommitted edits".into()
        } else {
            format!("the study has none at this {revision}")
        }
    }

    /// Names the test methods that reach the change, unless the test is a single one anyway.
    fn write_cases(&self, outline: &mut Outline, path: &CallPath, change: &Change) {
        let verb = if change.member.is_some() { "Reached" } else { "Read" };
        let mut cases: Vec<String> = path.cases.iter().map(|case| case.to_string()).collect();
        // The one whose path is drawn comes first.
        cases.sort_by_key(|case| !calls(path, case.rsplit(['.', '#', ':']).next().unwrap_or(case)));
        match self.project.language.tests {
            TestNaming::Lines => return,
            TestNaming::CasesInFiles if cases.len() == 1 => return,
            _ => {}
        }
        if cases.is_empty() {
            outline
                .say(Tone::Plain, format!("{verb} only by set-up code, outside any test method."));
            return;
        }
        let named = text::enumerate_some(cases.iter().cloned(), MAX_CASES);
        let mut line = OutlineLine::saying(Tone::Quiet, format!("{verb} by "));
        line.paragraph.text(Tone::Plain, named);
        if cases.len() <= MAX_CASES {
            outline.lines.push(line);
            return;
        }
        let mut rest = Outline::default();
        rest.say(Tone::Plain, cases[MAX_CASES..].join(", "));
        outline.nest(line, rest, false);
    }

    /// A line for each step, indented under its caller. A call that repeats itself takes one line.
    fn step_lines(&self, path: &CallPath, change: &Change) -> Vec<OutlineLine> {
        let (mut lines, mut depth) = (Vec::new(), 0);
        let mut runs = path.steps.chunk_by(|one, next| one == next).peekable();
        while let Some(run) = runs.next() {
            let mut line = match &run[0] {
                PathStep::Call(frame) => self.call_line(frame, change, runs.peek().is_none()),
                PathStep::Library { name, calls } => {
                    let calls = text::count(*calls as usize, "call");
                    OutlineLine::saying(Tone::Quiet, format!("{calls} in {name}"))
                }
                PathStep::NewThread(name) => {
                    depth = 0;
                    let words = format!("The path starts anew on the thread \"{name}\"");
                    OutlineLine::saying(Tone::Quiet, words)
                }
            };
            if run.len() > 1 {
                line.paragraph.text(Tone::Quiet, format!(", {} times", run.len()));
            }
            if depth > 0 {
                line.paragraph.lead(Tone::Quiet, " ".repeat(MAX_INDENT.min(depth - 1)) + "└ ");
            }
            depth += 1;
            lines.push(line);
        }
        lines
    }

    fn call_line(&self, frame: &Frame, change: &Change, is_last: bool) -> OutlineLine {
        // A frame has no parameters, but those of the changed member are known.
        let changed = change.member.as_ref().filter(|member| is_last && member.unit == frame.unit);
        let name = match changed.filter(|member| member.name == frame.member) {
            Some(member) => self.wording().member(member),
            None => self.wording().call(frame),
        };
        let mut line = OutlineLine::saying(if is_last { Tone::Strong } else { Tone::Plain }, name);
        match (&frame.file, frame.line) {
            (Some(file), Some(number)) => line.set_aside(&format!("{file}:{number}")),
            (Some(file), None) => line.set_aside(file),
            (None, Some(number)) => line.set_aside(&format!("line {number}")),
            (None, None) => {}
        }
        let version = self.project.program(self.position).version(&frame.unit);
        if let Some(source) = version.and_then(|it| it.source_location.source.as_ref()) {
            let (position, path) = (self.position, source.to_string());
            line.place = Some(SourcePlace { position, path, line: frame.line });
        }
        line
    }
}

/// Whether a step of the path lies in a member of that name.
fn calls(path: &CallPath, member: &str) -> bool {
    path.steps.iter().any(|step| matches!(step, PathStep::Call(frame) if &*frame.member == member))
}
