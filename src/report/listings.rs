//! The tables that `select` and `report` print.

use super::measures;
use super::table::{Cell, Table, push_row};
use super::wording;
use crate::measure::Series;
use crate::select::{Ignored, Selection, Technique};
use crate::study::{Name, Position, Project, Suite};

/// What a listing covers.
pub struct Scope<'a> {
    pub suites: Vec<(&'a Project, &'a Suite)>,
    pub techniques: Vec<Technique>,
    pub ignored: Ignored,
    /// The revision to keep to, in each project that has it.
    pub commit: Option<Vec<(&'a Project, Position)>>,
}

impl<'a> Scope<'a> {
    /// Every suite and revision of the projects.
    pub fn new(
        projects: impl Iterator<Item = &'a Project>,
        techniques: Vec<Technique>,
        ignored: Ignored,
    ) -> Self {
        let suites =
            projects.flat_map(|project| project.suites.iter().map(move |suite| (project, suite)));
        Self { suites: suites.collect(), techniques, ignored, commit: None }
    }

    pub(super) fn positions(&self, project: &Project) -> Vec<Position> {
        match &self.commit {
            Some(found) => {
                found.iter().filter(|(of, _)| of.name == project.name).map(|(_, at)| *at).collect()
            }
            None => (0..project.revisions.len()).collect(),
        }
    }
}

pub struct Listing {
    pub name: &'static str,
    pub about: &'static str,
    pub span: Span,
    pub build: fn(&Scope<'_>) -> Table,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Span {
    /// It can be kept to one commit.
    Commits,
    History,
    /// Unless suites are named, it has their usual unions too.
    HistoryWithUnions,
}

#[rustfmt::skip]
pub const LISTINGS: &[Listing] = &[
    Listing { name: "overview", about: "the selection ratios, side by side", span: Span::History, build: summary },
    Listing { name: "commits", about: "tests available and selected at each commit", span: Span::Commits, build: commits },
    Listing { name: "measures", about: "every figure, one a row", span: Span::HistoryWithUnions, build: measures::measures },
    Listing { name: "coverage", about: "branch and class coverage", span: Span::HistoryWithUnions, build: measures::coverage },
    Listing { name: "suites", about: "tests generated and kept, and how each suite was made", span: Span::History, build: measures::suites },
    Listing { name: "tests", about: "each test at one commit, by default the last, and how it last ended", span: Span::Commits, build: tests },
    Listing { name: "broken", about: "where and why generated tests stopped compiling", span: Span::Commits, build: measures::broken },
];

pub struct Ratio {
    pub name: &'static str,
    pub heading: &'static str,
    pub meaning: &'static str,
    pub value: fn(&Series, Technique) -> Option<f64>,
}

pub const RATIOS: &[Ratio] = &[
    Ratio {
        name: "selection_ratio_pct",
        heading: "ratio",
        meaning: "mean share selected by commits that select any, the first included",
        value: Series::selection_ratio_pct,
    },
    Ratio {
        name: "pooled_ratio_pct",
        heading: "pooled",
        meaning: "all selected / all available tests, after the first commit",
        value: Series::pooled_ratio_pct,
    },
    Ratio {
        name: "time_share_pct",
        heading: "time",
        meaning: "time of the selected tests / time of all, after the first commit",
        value: Series::time_share_pct,
    },
    Ratio {
        name: "no_selection_pct",
        heading: "none",
        meaning: "commits that select nothing / commits that build",
        value: Series::no_selection_pct,
    },
];

pub fn contents() -> Table {
    let mut table = Table::new(&["name", "shows"]);
    LISTINGS.iter().for_each(|listing| push_row!(table, listing.name, listing.about));
    table
}

/// Where grouping has put each test.
pub fn groups(classes: &[(Name, String)]) -> Table {
    let mut table = Table::new(&["test", "class", "method"]);
    classes
        .iter()
        .for_each(|(test, class)| push_row!(table, &**test, &**class, wording::short_name(test)));
    table
}

pub fn summary(scope: &Scope<'_>) -> Table {
    const COLUMNS: &[&str] = &[
        "project",
        "suite",
        "technique",
        RATIOS[0].name,
        RATIOS[1].name,
        RATIOS[2].name,
        RATIOS[3].name,
    ];
    let mut table = Table::new(COLUMNS);
    for &(project, suite) in &scope.suites {
        let series = Series::of(project, suite, &scope.ignored);
        for &technique in &scope.techniques {
            let names = [&*project.name, &*suite.name, technique.name()].map(Cell::from);
            let ratios = RATIOS.iter().map(|ratio| (ratio.value)(&series, technique).into());
            table.rows.push(names.into_iter().chain(ratios).collect());
        }
    }
    table
}

pub fn selections(scope: &Scope<'_>) -> Table {
    let mut table = Table::new(&["project", "commit", "suite", "technique", "test"]);
    for &(project, suite) in &scope.suites {
        for position in scope.positions(project) {
            let Some(selection) = Selection::of(project, suite, position, &scope.ignored) else {
                continue;
            };
            let revision = &project.revisions[position];
            for &technique in &scope.techniques {
                for verdict in selection.selected(technique) {
                    push_row!(
                        table,
                        &*project.name,
                        revision,
                        &*suite.name,
                        technique.name(),
                        &*verdict.test
                    );
                }
            }
        }
    }
    table
}

fn commits(scope: &Scope<'_>) -> Table {
    let mut table = Table::new(&[
        "project",
        "position",
        "commit",
        "suite",
        "technique",
        "built",
        "available",
        "selected",
        "available_ms",
        "selected_ms",
        "date",
        "subject",
    ]);
    for &(project, suite) in &scope.suites {
        let series = Series::of(project, suite, &scope.ignored);
        for position in scope.positions(project) {
            let (revision, counts) = (&project.revisions[position], series.counts[position]);
            for &technique in &scope.techniques {
                let available = counts.map(|counts| counts.available);
                let selected = counts.map(|counts| counts.selected(technique));
                push_row!(
                    table,
                    &*project.name,
                    position + 1,
                    revision,
                    &*suite.name,
                    technique.name(),
                    revision.built,
                    available.map(|amount| amount.tests),
                    selected.map(|amount| amount.tests),
                    available.and_then(|amount| amount.time_ms),
                    selected.and_then(|amount| amount.time_ms),
                    wording::date(revision),
                    revision.subject.as_deref(),
                );
            }
        }
    }
    table
}

fn tests(scope: &Scope<'_>) -> Table {
    let mut table = Table::new(&[
        "project",
        "suite",
        "test",
        "outcome",
        "cases",
        "cases_failed",
        "cases_skipped",
        "duration_ms",
    ]);
    for &(project, suite) in &scope.suites {
        let last = scope
            .positions(project)
            .into_iter()
            .rfind(|&at| project.revisions[at].built && at < suite.recorded);
        for (test, run) in last.into_iter().flat_map(|last| suite.tests.at(last)) {
            push_row!(
                table,
                &*project.name,
                &*suite.name,
                &**test,
                run.outcome.name(),
                run.cases.map(|cases| u64::from(cases.total)),
                run.cases.map(|cases| u64::from(cases.failed)),
                run.cases.map(|cases| u64::from(cases.skipped)),
                run.duration_ms.map(u64::from),
            );
        }
    }
    table
}
