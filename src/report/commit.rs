//! One commit: its changes, ranked by what they select.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::evidence::{Diff, Shown};
use super::prose::{Prose, Tone};
use super::table::{Table, push_row};
use super::wording;
use crate::measure::{self, Amount, Impact};
use crate::select::{Change, ChangeKind, Ignored, Reason, Selection, Technique, Verdict};
use crate::study::{Cause, FileStatus, Name, Position, Project, Revision, Suite};
use crate::text;

pub struct CommitReport<'a> {
    pub project: &'a Project,
    pub suite: &'a Suite,
    pub position: Position,
    /// `None` if the commit did not build.
    pub selection: Option<Selection>,
    pub rows: Vec<ChangeRow>,
}

pub struct ChangeRow {
    source: Source,
    pub status: FileStatus,
    pub subject: String,
    pub what: String,
    /// `None` where nothing that a test could depend on changed.
    pub impact: Option<Impact>,
    cause: Option<Cause>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Change(usize),
    NewTests,
    FailedTests,
    /// A changed file that explains no change.
    File(usize),
}

impl ChangeRow {
    fn is_behind(&self, reason: &Reason) -> bool {
        self.source
            == match reason {
                Reason::Reached { change, .. } => Source::Change(*change as usize),
                Reason::New | Reason::Unrecorded => Source::NewTests,
                Reason::Failed => Source::FailedTests,
            }
    }

    pub fn selects(&self, verdict: &Verdict, technique: Technique) -> bool {
        verdict.is_selected(technique)
            && verdict.reasons(technique).any(|reason| self.is_behind(&reason))
    }
}

impl<'a> CommitReport<'a> {
    /// `technique` decides the ranking; the others break its ties.
    pub fn new(
        project: &'a Project,
        suite: &'a Suite,
        position: Position,
        technique: Technique,
        ignored: &Ignored,
    ) -> Self {
        let selection = Selection::of(project, suite, position, ignored);
        let mut report = Self { project, suite, position, selection, rows: Vec::new() };
        report.rows = report.change_rows();
        report.rows.sort_by_cached_key(|row| Reverse(row.impact.map(|it| it.weight(technique))));
        report.rows.extend(report.idle_file_rows());
        report
    }

    /// With one verdict at most, and no ranking.
    pub(super) fn of_test(
        project: &'a Project,
        suite: &'a Suite,
        position: Position,
        test: &Name,
        ignored: &Ignored,
    ) -> Self {
        let history = suite.tests.history(test).into_iter();
        let selection = Selection::among(history, project, suite, position, ignored);
        Self { project, suite, position, selection, rows: Vec::new() }
    }

    pub fn revision(&self) -> &'a Revision {
        &self.project.revisions[self.position]
    }

    pub fn title(&self) -> String {
        let revision = self.revision();
        let place = format!("{}/{}", self.position + 1, self.project.revisions.len());
        let known =
            [self.project.name.clone(), self.suite.name.clone(), place, revision.short_id().into()];
        let parts: Vec<String> = known
            .into_iter()
            .chain(wording::date(revision))
            .chain(revision.subject.clone())
            .collect();
        text::printable(&parts.join("  ")).into()
    }

    pub(super) fn diff(&self) -> Diff<'a> {
        Diff { project: self.project, position: self.position }
    }

    pub(super) fn changes(&self) -> &[Change] {
        self.selection.as_ref().map_or(&[], |selection| &selection.changes)
    }

    pub fn knows(&self, technique: Technique) -> bool {
        self.selection.as_ref().is_some_and(|selection| selection.techniques.contains(&technique))
    }

    /// What a row selects, if the technique has reasons.
    pub fn amount(&self, row: &ChangeRow, technique: Technique) -> Option<Amount> {
        let is_known = self.selection.is_some() && self.suite.derives(technique);
        is_known.then(|| row.impact.unwrap_or(Impact::NONE).of(technique))
    }

    pub fn verdicts(&self) -> &[Verdict] {
        self.selection.as_ref().map_or(&[], |selection| &selection.verdicts)
    }

    fn change_rows(&self) -> Vec<ChangeRow> {
        let Some(selection) = &self.selection else { return Vec::new() };
        let mut causes = vec![None; selection.changes.len() + 2];
        for verdict in &selection.verdicts {
            for reason in verdict.grounds.iter().map(|ground| ground.reason) {
                causes[reason.source(selection.changes.len())] = Some(reason.cause());
            }
        }
        let rows = measure::impacts(selection).into_iter().zip(causes).enumerate();
        let rows = rows.filter_map(|(index, (impact, cause))| {
            let (source, status, subject, mut what) = match selection.changes.get(index) {
                Some(change) if change.subject.kind.is_program() || cause.is_some() => (
                    Source::Change(index),
                    status_of(change),
                    wording::subject(change),
                    wording::what(change),
                ),
                None if cause == Some(Cause::Failed) => (
                    Source::FailedTests,
                    FileStatus::Modified,
                    "failing tests".into(),
                    "failed when last run".into(),
                ),
                None if cause.is_some() => (
                    Source::NewTests,
                    FileStatus::Added,
                    "new tests".into(),
                    "no record yet".into(),
                ),
                _ => return None,
            };
            if cause.is_some() && impact == Impact::NONE {
                what = "ignored".into();
            }
            Some(ChangeRow { source, status, subject, what, impact: Some(impact), cause })
        });
        rows.collect()
    }

    fn idle_file_rows(&self) -> Vec<ChangeRow> {
        let changes = self.rows.iter().filter_map(|row| match row.source {
            Source::Change(index) => Some(&self.changes()[index]),
            _ => None,
        });
        let explaining: BTreeSet<&str> =
            changes.flat_map(|change| self.diff().files(change)).map(|file| &*file.path).collect();
        let sources = self.diff().source_files();
        let files = self.revision().files.iter().enumerate();
        let idle = files.filter(|(_, file)| !explaining.contains(&*file.path));
        let rows = idle.map(|(index, file)| {
            let what = match () {
                () if self.selection.is_none() => "",
                () if self.suite.derived().is_empty() => "",
                () if self.suite.imported_from().is_some() => "in no record",
                () if sources.contains(&*file.path) => "compiles the same",
                () if file.is_build_file => "no effect on tests",
                () => "no test reads it",
            };
            let subject = wording::file_name(&file.path).into();
            ChangeRow {
                source: Source::File(index),
                status: file.status,
                subject,
                what: what.into(),
                impact: None,
                cause: None,
            }
        });
        rows.collect()
    }

    /// What a row selects, and the diff behind it.
    pub fn explain_row(&self, row: &ChangeRow) -> Prose {
        let mut prose = Prose::default();
        prose
            .paragraph()
            .text(Tone::Strong, &row.subject)
            .text(Tone::Plain, format!("  {}", row.what));
        for technique in self.suite.derived() {
            let Some(amount) = row.impact.map(|impact| impact.of(technique)) else { break };
            let time = amount
                .time_ms
                .filter(|_| amount.tests > 0)
                .map(|ms| format!(", {}", text::duration(ms)));
            let tone = if amount.tests > 0 { Tone::Selected } else { Tone::Quiet };
            let paragraph =
                prose.paragraph().lead(Tone::Plain, format!("{:<7} ", technique.name()));
            paragraph.text(
                tone,
                format!("{}{}", text::count(amount.tests, "test"), time.unwrap_or_default()),
            );
        }
        prose.gap();
        let shown = &mut Shown::new();
        match row.source {
            Source::Change(index) => {
                self.diff().show_change(&mut prose, &self.changes()[index], self.changes(), shown)
            }
            Source::File(index) => {
                self.diff().show_file(
                    &mut prose,
                    &self.revision().files[index],
                    None,
                    shown,
                    |hunks| (0..hunks.len()).collect(),
                );
            }
            Source::NewTests => prose.say(
                Tone::Plain,
                "A test is always selected until its dependencies are on record.",
            ),
            Source::FailedTests => prose.say(Tone::Plain, "An edit may have mended them."),
        }
        prose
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

    /// The ranking, for people.
    pub fn ranking(&self, techniques: &[Technique]) -> Prose {
        let mut prose = Prose::default();
        let techniques: Vec<Technique> =
            techniques.iter().copied().filter(|it| self.suite.derives(*it)).collect();
        let techniques = &techniques[..];
        let width = |part: fn(&ChangeRow) -> &String| {
            self.rows.iter().map(|row| part(row).chars().count()).max().unwrap_or(0)
        };
        let (subjects, whats) = (width(|row| &row.subject), width(|row| &row.what));
        let line = |mark: char, subject: &str, what: &str, counts: String| {
            format!("{mark} {subject:<subjects$}  {what:<whats$}{counts}")
        };
        if self.rows.iter().any(|row| row.impact.is_some()) {
            let names =
                techniques.iter().map(|technique| format!("{:>8}{:>9}", technique.name(), "time"));
            prose.say(Tone::Quiet, line(' ', "", "", names.collect()));
        }
        for row in &self.rows {
            let amounts = row
                .impact
                .into_iter()
                .flat_map(|impact| techniques.iter().map(move |technique| impact.of(*technique)));
            let counts = amounts.map(|amount| {
                format!(
                    "{:>8}{:>9}",
                    amount.tests,
                    amount.time_ms.map_or("-".into(), text::duration)
                )
            });
            prose.say(
                Tone::Plain,
                line(row.status.letter(), &row.subject, &row.what, counts.collect()),
            );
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
            let (dependency, (file, line)) = match row.source {
                Source::Change(index) => (
                    Some(&*self.changes()[index].subject.name),
                    self.diff().place(&self.changes()[index]),
                ),
                Source::File(index) => {
                    (None, (Some(self.revision().files[index].path.clone()), None))
                }
                Source::NewTests | Source::FailedTests => (None, (None, None)),
            };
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
