//! What is wrong with a project's data, or is to be read with care.

use std::borrow::Cow;

use super::selection::history::{commit_cells, commit_columns};
use crate::measure::{self, Problem, ProblemKind};
use crate::report::analysis::SuiteIndex;
use crate::report::page::{Page, PageAxes, PageSpec, ProjectKinds};
use crate::report::pages::opening;
use crate::report::prose::{Prose, Tone};
use crate::report::query::{Detail, Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::Column;
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::study::Named;
use crate::text;

pub static SOUNDNESS: PageSpec = PageSpec::new(
    "soundness",
    "each check of the data, and how often it fails",
    PageAxes::PROJECT,
    soundness,
)
.depending_on(DependsOn::Neither)
.shown_as(Screen::Safety, 4, "Data")
.asking("Can the recorded data be trusted?")
.opening_on(opening::most_audited);
pub static PROBLEMS: PageSpec =
    PageSpec::new("problems", "all that `rtscope check` finds", PageAxes::PROJECT, problems)
        .for_projects(ProjectKinds::All)
        .depending_on(DependsOn::Neither)
        .asking("What did the checks of the data find?");

/// How many examples of each kind of problem in each suite people are shown.
const EXAMPLES: usize = 5;

fn meaning(kind: ProblemKind) -> &'static str {
    match kind {
        ProblemKind::Miss => "an affected test was not selected",
        ProblemKind::DiffersFromBuild => "the build's own run of a test differs",
        ProblemKind::NotCompared => "the build's own test command fails",
        ProblemKind::NotNested => "a finer technique selects more",
        ProblemKind::StaleRecord => "a selected test was not run again",
        ProblemKind::EmptyRecord => "a record names no code under test",
        ProblemKind::AlwaysFails => "a test has never passed",
        ProblemKind::BrokenBuilds => "one or more commits do not build",
    }
}

fn severity(kind: ProblemKind) -> &'static str {
    if kind.is_error() { "error" } else { "warning" }
}

/// The project's problems, the gravest first. Each comes with its suite, unless it is the whole
/// project's.
fn all_problems<'a>(query: &Query<'a>) -> Vec<(Option<SuiteIndex>, Cow<'a, Problem>)> {
    let builds =
        measure::broken_builds(query.project()).into_iter().map(|it| (None, Cow::Owned(it)));
    let of_suites = query.own_suites().flat_map(|suite| {
        let found = query.project_analysis().suite(suite).problems().iter();
        found.map(move |problem| (Some(suite), Cow::Borrowed(problem)))
    });
    let mut all: Vec<_> = of_suites.chain(builds).collect();
    all.sort_by_key(|(_, problem)| problem.flaw);
    all
}

pub fn errors_and_warnings(query: &Query<'_>) -> (usize, usize) {
    let all = all_problems(query);
    let errors = all.iter().filter(|(_, problem)| problem.flaw.is_error()).count();
    (errors, all.len() - errors)
}

pub(super) fn summary(query: &Query<'_>) -> Prose {
    let mut prose = Prose::default();
    match errors_and_warnings(query) {
        (0, 0) => prose.say(Tone::Plain, "The data passes every check."),
        (errors, warnings) => prose.say(
            if errors > 0 { Tone::Problem } else { Tone::Plain },
            format!(
                "The checks of the data give {} and {}.",
                text::count(errors, "error"),
                text::count(warnings, "warning")
            ),
        ),
    }
    prose
}

/// The problems for people to read: a summary, and a few examples of each kind.
pub fn digest(query: &Query<'_>) -> Prose {
    let mut prose = summary(query);
    for group in all_problems(query).chunk_by(|a, b| (a.0, a.1.flaw) == (b.0, b.1.flaw)) {
        let (suite, kind) = (group[0].0, group[0].1.flaw);
        let suite =
            suite.map(|suite| format!(" in {}", query.suite_name(suite))).unwrap_or_default();
        prose.say(
            Tone::Plain,
            format!("{}: {}{suite}: {}", severity(kind), kind.name(), meaning(kind)),
        );
        for (_, problem) in group.iter().take(EXAMPLES) {
            let id = query.project().revisions[problem.position].short_id();
            let test = problem
                .test
                .as_ref()
                .map(|test| query.wording().test(test) + ": ")
                .unwrap_or_default();
            prose.say(
                Tone::Plain,
                format!("{:>7} {id}  {test}{}", problem.position.number(), problem.detail),
            );
        }
        if let Some(more @ 1..) = group.len().checked_sub(EXAMPLES) {
            prose.say(
                Tone::Quiet,
                format!("        and {more} more; `rtscope report problems` lists all"),
            );
        }
    }
    prose
}

fn soundness(query: &Query<'_>) -> Page {
    let found = Column::count("found", "How often the check fails, over all suites.").with_bars();
    let mut table = Table::of([
        Column::text("problem"),
        Column::text("severity"),
        found,
        Column::text("meaning"),
    ]);
    let all = all_problems(query);
    let is_audited = query.project().suites.iter().any(|suite| !suite.audits.is_empty());
    for &kind in ProblemKind::ALL {
        let count = all.iter().filter(|(_, problem)| problem.flaw == kind).count();
        let is_known = match kind {
            ProblemKind::Miss => is_audited,
            ProblemKind::DiffersFromBuild | ProblemKind::NotCompared => {
                query.project().suites.iter().any(|suite| !suite.own_runs.is_empty())
            }
            ProblemKind::NotNested | ProblemKind::StaleRecord | ProblemKind::EmptyRecord => {
                !query.project().is_imported()
            }
            ProblemKind::AlwaysFails => query
                .project()
                .suites
                .iter()
                .flat_map(|it| it.tests.histories())
                .flat_map(|it| it.runs())
                .any(|it| it.outcome.known_name().is_some()),
            ProblemKind::BrokenBuilds => true,
        };
        push_row!(
            table,
            Cell::from(kind.name()).to(PROBLEMS.link().about(Detail::ProblemKind(kind))),
            severity(kind),
            is_known.then_some(count),
            match kind {
                _ if is_known => meaning(kind),
                ProblemKind::Miss => "not audited",
                ProblemKind::DiffersFromBuild | ProblemKind::NotCompared => "not compared",
                _ => "not recorded",
            },
        );
    }
    let answer = match errors_and_warnings(query) {
        (0, 0) => "The data passes every check that can be made of it.".into(),
        (0, warnings) => {
            let kinds = all.chunk_by(|(_, a), (_, b)| a.flaw == b.flaw);
            let commonest = kinds.max_by_key(|kind| kind.len()).unwrap_or(&all);
            format!(
                "The checks find no error. They give {}, {} of them because {}.",
                text::count(warnings, "warning"),
                commonest.len(),
                meaning(commonest[0].1.flaw)
            )
        }
        (errors, warnings) => format!(
            "Not fully: the checks find {}, and give {}.",
            text::count(errors, "error"),
            text::count(warnings, "warning")
        ),
    };
    Page { previews: vec![0], ..Page::new("Checks of the data", table).answering(answer) }
}

fn problems(query: &Query<'_>) -> Page {
    let own = ["severity", "problem", "suite", "test", "detail"].map(Column::text);
    let mut table = Table::of(commit_columns().into_iter().chain(own));
    let wanted = if let Detail::ProblemKind(kind) = query.detail { Some(kind) } else { None };
    for (suite, problem) in
        all_problems(query).iter().filter(|(_, it)| wanted.is_none_or(|kind| kind == it.flaw))
    {
        let [mut place, commit] = commit_cells(query, problem.position);
        let link = Link { suite: *suite, ..Link::commit(problem.position) };
        let link = link.about(problem.test.clone().map_or(Detail::None, Detail::Test));
        if !query.project().is_of_releases() {
            place = place.to(link);
        }
        push_row!(
            table,
            place,
            commit,
            severity(problem.flaw),
            problem.flaw.name(),
            suite.map(|suite| query.suite_name(suite)),
            problem.test.as_deref().map(|test| query.test_cell(test)),
            &*problem.detail,
        );
    }
    let found = text::count(table.rows.len(), "problem");
    let answer = match wanted {
        Some(kind) => format!("The checks found {found} where {}.", meaning(kind)),
        None => format!("The checks found {found} in {}.", query.project().name),
    };
    let mut page =
        Page { if_empty: "None is found.", ..Page::new("Problems", table).answering(answer) };
    if let Some(kind) = wanted {
        page.title = format!("Problems: {}", kind.name());
        page.remove_column("severity");
        page.remove_column("problem");
    }
    page
}
