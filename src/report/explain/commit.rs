//! One commit: its changes, ranked by what they select.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::entries::ChangeFacts;
use super::evidence::Diff;
use super::outline::Outline;
use crate::measure::{self, Impact, TestTotal};
use crate::report::prose::{Prose, Tone};
use crate::report::table::{Table, push_row};
use crate::report::wording::{self, Wording};
use crate::select::{Change, ChangeKind, Ignored, Reason, Selection, Technique, TestSelection};
use crate::study::{Cause, FileStatus, Name, Named, Position, Project, Revision, Suite};
use crate::text;

/// A commit report is what one commit selects of one suite, with the commit's changes ranked by how
/// many tests each selects.
pub struct CommitReport<'a> {
    pub project: &'a Project,
    pub suite: &'a Suite,
    pub position: Position,
    /// `None` if the commit did not build.
    pub selection: Option<Arc<Selection>>,
    pub rows: Vec<ChangeRow>,
    /// These two are worked out when they are first needed.
    pub(super) facts: OnceLock<Vec<ChangeFacts>>,
    pub(super) changed_dependencies: OnceLock<Vec<String>>,
}

/// A change row is one line of that ranking: something that changed, and what it selects.
pub struct ChangeRow {
    source: RowSource,
    pub status: FileStatus,
    pub subject: String,
    pub what: String,
    /// `None` where nothing that a test could depend on changed.
    pub impact: Option<Impact>,
    cause: Option<Cause>,
}

/// A row's source is what it stands for. The numbers are indexes into the selection's changes and
/// the revision's files.
#[derive(Clone, Copy, PartialEq)]
enum RowSource {
    Change(usize),
    NewTests,
    FailedTests,
    /// A changed file that explains no change.
    File(usize),
}

impl ChangeRow {
    /// The index of the change that it stands for, if it stands for one.
    pub fn change(&self) -> Option<usize> {
        match self.source {
            RowSource::Change(index) => Some(index),
            _ => None,
        }
    }

    fn is_behind(&self, reason: &Reason) -> bool {
        let source = match reason {
            Reason::Reached { change, .. } => RowSource::Change(*change as usize),
            Reason::New | Reason::Unrecorded => RowSource::NewTests,
            Reason::Failed => RowSource::FailedTests,
        };
        self.source == source
    }

    pub fn selects(&self, test_selection: &TestSelection, technique: Technique) -> bool {
        test_selection.is_selected(technique)
            && test_selection.reasons(technique).any(|reason| self.is_behind(&reason))
    }
}

impl<'a> CommitReport<'a> {
    /// Ranks the changes by what they select under `technique`. The other techniques break ties.
    pub fn new(
        project: &'a Project,
        suite: &'a Suite,
        position: Position,
        technique: Technique,
        ignored: &Ignored,
    ) -> Self {
        let selection = Selection::of(project, suite, position, ignored).map(Arc::new);
        Self::of_selection(project, suite, position, technique, selection)
    }

    /// Like [`Self::new`], with the selection at that commit made already.
    pub fn of_selection(
        project: &'a Project,
        suite: &'a Suite,
        position: Position,
        technique: Technique,
        selection: Option<Arc<Selection>>,
    ) -> Self {
        let mut report = Self::without_rows(project, suite, position, selection);
        report.rows = report.change_rows();
        report.rows.sort_by_cached_key(|row| Reverse(row.impact.map(|it| it.weight(technique))));
        report.rows.extend(report.idle_file_rows());
        report
    }

    /// A cheaper report that covers one test only, and has no ranking.
    pub fn of_test(
        project: &'a Project,
        suite: &'a Suite,
        position: Position,
        test: &Name,
        ignored: &Ignored,
    ) -> Self {
        let history = suite.tests.history(test).into_iter();
        let selection = Selection::among(history, project, suite, position, ignored).map(Arc::new);
        Self::without_rows(project, suite, position, selection)
    }

    fn without_rows(
        project: &'a Project,
        suite: &'a Suite,
        position: Position,
        selection: Option<Arc<Selection>>,
    ) -> Self {
        let (facts, changed_dependencies) = Default::default();
        Self { project, suite, position, selection, rows: Vec::new(), facts, changed_dependencies }
    }

    pub fn revision(&self) -> &'a Revision {
        &self.project.revisions[self.position]
    }

    pub fn title(&self) -> String {
        let revision = self.revision();
        let place = format!("{}/{}", self.position.number(), self.project.revisions.len());
        let known =
            [self.project.name.clone(), self.suite.name.clone(), place, revision.short_id().into()];
        let parts: Vec<String> = known
            .into_iter()
            .chain(wording::date(revision))
            .chain(revision.subject.clone())
            .collect();
        text::printable(&parts.join("  ")).into()
    }

    pub fn wording(&self) -> Wording<'a> {
        Wording::of(&self.project.language)
    }

    pub fn diff(&self) -> Diff<'a> {
        Diff { project: self.project, position: self.position }
    }

    pub fn changes(&self) -> &[Change] {
        self.selection.as_ref().map_or(&[], |selection| &selection.changes)
    }

    pub fn knows(&self, technique: Technique) -> bool {
        self.selection.as_ref().is_some_and(|selection| selection.techniques.contains(&technique))
    }

    /// What a row selects, if the technique has reasons.
    pub fn amount(&self, row: &ChangeRow, technique: Technique) -> Option<TestTotal> {
        let is_known = self.selection.is_some() && self.suite.derives(technique);
        is_known.then(|| row.impact.unwrap_or(Impact::NONE).of(technique))
    }

    pub fn test_selections(&self) -> &[TestSelection] {
        self.selection.as_ref().map_or(&[], |selection| &selection.test_selections)
    }

    /// A row for each change to the program, and for each other source of reasons that reached a test.
    fn change_rows(&self) -> Vec<ChangeRow> {
        let Some(selection) = &self.selection else { return Vec::new() };
        // `Reason::source` numbers the changes first, then the new tests, then the failed ones.
        let mut causes = vec![None; selection.changes.len() + 2];
        for found in selection.test_selections.iter().flat_map(|test| &test.reasons) {
            causes[found.reason.source(selection.changes.len())] = Some(found.reason.cause());
        }

        let mut rows = Vec::new();
        for (index, (impact, cause)) in
            measure::impacts(selection).into_iter().zip(causes).enumerate()
        {
            let new_row = |source, status, subject: &str, what: &str| {
                let is_ignored = cause.is_some() && impact == Impact::NONE;
                let what = if is_ignored { "ignored" } else { what };
                ChangeRow {
                    source,
                    status,
                    subject: subject.into(),
                    what: what.into(),
                    impact: Some(impact),
                    cause,
                }
            };
            if let Some(change) = selection.changes.get(index) {
                if change.subject.kind.is_program() || cause.is_some() {
                    let (subject, what) =
                        (&self.facts()[index].name, wording::kind_of_change(change));
                    rows.push(new_row(RowSource::Change(index), status_of(change), subject, &what));
                }
            } else if cause == Some(Cause::Failed) {
                rows.push(new_row(
                    RowSource::FailedTests,
                    FileStatus::Modified,
                    "failing tests",
                    "failed when last run",
                ));
            } else if cause.is_some() {
                rows.push(new_row(
                    RowSource::NewTests,
                    FileStatus::Added,
                    "new tests",
                    "no record yet",
                ));
            }
        }
        rows
    }

    /// A row for each changed file that is behind none of the changes, saying why it selects nothing.
    fn idle_file_rows(&self) -> Vec<ChangeRow> {
        let mut files_with_a_row: BTreeSet<&str> = BTreeSet::new();
        for row in &self.rows {
            if let RowSource::Change(index) = row.source {
                let files = self.diff().files(&self.changes()[index]);
                files_with_a_row.extend(files.into_iter().map(|file| &*file.path));
            }
        }
        let source_files = self.diff().source_files();
        let names = wording::distinct_file_names(&self.revision().files);
        let mut rows = Vec::new();
        for (index, file) in self.revision().files.iter().enumerate() {
            if files_with_a_row.contains(&*file.path) {
                continue;
            }
            let what = if self.selection.is_none() || self.suite.derived().is_empty() {
                ""
            } else if self.suite.imported_from().is_some() {
                "in no record"
            } else if source_files.contains(&*file.path) {
                "compiles the same"
            } else if file.is_build_file {
                "no effect on tests"
            } else {
                "no test reads it"
            };
            rows.push(ChangeRow {
                source: RowSource::File(index),
                status: file.status,
                subject: names[index].into(),
                what: what.into(),
                impact: None,
                cause: None,
            });
        }
        rows
    }

    /// What a row selects, and the diff behind it.
    pub fn explain_row(&self, row: &ChangeRow) -> Outline {
        let mut outline = Outline::default();
        let title = outline.say(Tone::Strong, &row.subject);
        title.paragraph.text(Tone::Plain, format!("  {}", row.what));
        for technique in self.suite.derived() {
            let Some(amount) = row.impact.map(|impact| impact.of(technique)) else { break };
            let mut selected = text::count(amount.tests, "test");
            if amount.tests > 0
                && let Some(time_ms) = amount.time_ms
            {
                selected += &format!(", {}", text::duration(time_ms));
            }
            let tone = if amount.tests > 0 { Tone::Selected } else { Tone::Quiet };
            let name = format!("{:<7} ", technique.name());
            outline.say(tone, selected).paragraph.lead(Tone::Plain, name);
        }
        outline.gap();
        outline.append(self.show_row(row));
        if matches!(row.source, RowSource::Change(_) | RowSource::File(_)) {
            self.diff().note_missing_source(&mut outline);
        }
        outline
    }

    /// The diff behind a row, or else what the row stands for.
    pub fn show_row(&self, row: &ChangeRow) -> Outline {
        let mut outline = Outline::default();
        match row.source {
            RowSource::Change(index) => {
                self.diff().show_change(&mut outline, &self.changes()[index], self.changes());
            }
            RowSource::File(index) => {
                self.diff().show_whole_file(&mut outline, &self.revision().files[index]);
            }
            RowSource::NewTests => {
                let rule = "A test is always selected until its dependencies are on record.";
                outline.say(Tone::Plain, rule);
            }
            RowSource::FailedTests => {
                outline.say(Tone::Plain, "An edit may have mended them.");
            }
        }
        outline
    }

    /// Why the selection is unknown.
    pub fn explain_failure(&self) -> Prose {
        let mut prose = Prose::default();
        if self.revision().built {
            let (name, commits) = (&self.suite.name, text::count(self.suite.recorded, "commit"));
            prose.say(Tone::Plain, format!("{name} is recorded for the first {commits} only. Run `rtscope collect` with that suite to go on."));
            return prose;
        }
        prose.say(Tone::Problem, "This commit does not build, so what it would select is unknown.");
        prose.gap();
        for line in self.revision().log.as_deref().unwrap_or("This study holds no logs.").lines() {
            prose.say(Tone::Plain, line);
        }
        prose
    }

    /// The first so many rows of the ranking, for people.
    pub fn ranking(&self, techniques: &[Technique], most_rows: usize) -> Prose {
        let mut prose = Prose::default();
        let rows = &self.rows[..self.rows.len().min(most_rows)];
        let techniques: Vec<Technique> =
            techniques.iter().copied().filter(|it| self.suite.derives(*it)).collect();
        let techniques = &techniques[..];
        let width = |part: fn(&ChangeRow) -> &String| {
            rows.iter().map(|row| part(row).chars().count()).max().unwrap_or(0)
        };
        let (subject_width, what_width) = (width(|row| &row.subject), width(|row| &row.what));
        let line = |mark: char, subject: &str, what: &str, counts: String| {
            format!("{mark} {subject:<subject_width$}  {what:<what_width$}{counts}")
        };
        if self.rows.iter().any(|row| row.impact.is_some()) {
            let names =
                techniques.iter().map(|technique| format!("{:>8}{:>9}", technique.name(), "time"));
            prose.say(Tone::Quiet, line(' ', "", "", names.collect()));
        }
        for row in rows {
            let mut counts = String::new();
            if let Some(impact) = row.impact {
                for &technique in techniques {
                    let TestTotal { tests, time_ms } = impact.of(technique);
                    let time = time_ms.map_or("-".into(), text::duration);
                    counts += &format!("{tests:>8}{time:>9}");
                }
            }
            prose.say(Tone::Plain, line(row.status.letter(), &row.subject, &row.what, counts));
        }
        prose
    }

    pub fn ranking_table() -> Table {
        Table::new(&[
            "project",
            "commit",
            "suite",
            "technique",
            "rank",
            "subject",
            "change",
            "cause",
            "selected",
            "selected_ms",
            "dependency",
            "file",
            "line",
        ])
    }

    pub fn add_ranking(&self, table: &mut Table, technique: Technique) {
        // Changes that select equally many tests, in equal time, share a rank.
        let (mut rank, mut previous) = (0, None);
        for (index, row) in self.rows.iter().enumerate() {
            let (mut dependency, mut file, mut line) = (None, None, None);
            match row.source {
                RowSource::Change(index) => {
                    let change = &self.changes()[index];
                    dependency = Some(&*change.subject.name);
                    (file, line) = self.diff().place(change);
                }
                RowSource::File(index) => file = Some(self.revision().files[index].path.clone()),
                RowSource::NewTests | RowSource::FailedTests => {}
            }
            let amount = self.amount(row, technique);
            if amount != previous || amount.is_none_or(|amount| amount.tests == 0) {
                rank = index + 1;
            }
            previous = amount;
            push_row!(
                table,
                &*self.project.name,
                self.revision(),
                &*self.suite.name,
                technique.name(),
                rank,
                &*row.subject,
                &*row.what,
                row.cause.map(Cause::name),
                amount.map(|amount| amount.tests),
                amount.and_then(|amount| amount.time_ms),
                dependency,
                file,
                line.map(u64::from),
            );
        }
    }
}

fn status_of(change: &Change) -> FileStatus {
    match change.kind {
        ChangeKind::Added => FileStatus::Added,
        ChangeKind::Removed => FileStatus::Deleted,
        _ => FileStatus::Modified,
    }
}
