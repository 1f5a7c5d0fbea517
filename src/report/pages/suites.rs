//! How suites were made, and what they hold.

use super::selection::dependencies::linked_test_cell;
use super::selection::history::{TEST_HISTORY, commit_cells, commit_columns, positions};
use crate::report::page::{Page, PageAxes, PageSpec, ProjectKinds};
use crate::report::pages::measures::{
    LINES_OF_CODE, MAIN_LINES_OF_CODE, TEST_CLASSES, TESTS_COMPILED, TESTS_FAILING, TESTS_GENERATED,
};
use crate::report::pages::phrases::first_row;
use crate::report::query::Query;
use crate::report::table::column::Column;
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::report::wording;
use crate::study::Position;
use crate::text;

pub static SUITES: PageSpec = PageSpec::new(
    "suites",
    "tests generated and kept, and how each suite was made",
    PageAxes::SUITE,
    suites,
)
.depending_on(DependsOn::Neither)
.asking("What is this suite?");
pub static PROVENANCE: PageSpec = PageSpec::new(
    "provenance",
    "how a suite was made, one fact a row",
    PageAxes::SUITE,
    provenance,
)
.for_projects(ProjectKinds::All)
.depending_on(DependsOn::Neither)
.asking("How was this suite made?");
pub static TESTS: PageSpec = PageSpec::new(
    "tests",
    "each test at one commit, by default the last, and how it last ended",
    PageAxes::SUITE,
    tests,
)
.taking_commit()
.depending_on(DependsOn::Neither)
.asking("Which tests are there, and do they pass?");
pub static BROKEN: PageSpec = PageSpec::new(
    "broken",
    "where and why generated tests stopped compiling",
    PageAxes::PROJECT,
    broken,
)
.taking_commit()
.depending_on(DependsOn::Neither)
.asking("Which tests stopped compiling, and why?");
pub static SIZE: PageSpec =
    PageSpec::new("size", "lines of code at each commit", PageAxes::PROJECT, size)
        .depending_on(DependsOn::Neither)
        .asking("How large is the project?");

/// Says what the suite in focus is.
fn introduce(query: &Query<'_>) -> String {
    let suite = query.suite();
    let name = query.suite_labels.with_name(&suite.name);
    format!("The suite {name} holds {}.", wording::how_made(&[suite]))
}

fn suites(query: &Query<'_>) -> Page {
    let measures = [
        ("tests", &TEST_CLASSES),
        ("generated", &TESTS_GENERATED),
        ("kept", &TESTS_COMPILED),
        ("failing", &TESTS_FAILING),
    ];
    let mut columns = vec![
        Column::text("kind"),
        Column::count("commits", "The commits at which the suite is recorded."),
    ];
    columns.extend(measures.map(|(name, measure)| Column::count(name, measure.meaning)));
    let mut table = Table::of(columns.into_iter().chain([Column::text("provenance")]));
    let suite = query.suite();
    let facts: Vec<String> = query
        .project()
        .provenance(suite)
        .iter()
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    let figures = measures.map(|(_, measure)| measure.cell(query).to(measure.link()));
    table.push(
        [Cell::from(suite.origin.kind()), suite.recorded.into()]
            .into_iter()
            .chain(figures)
            .chain([facts.join("; ").into()]),
    );
    Page::new("Suite", table).answering(introduce(query))
}

fn provenance(query: &Query<'_>) -> Page {
    let mut table = Table::new(&["key", "value"]);
    for (key, value) in &query.project().provenance(query.suite()) {
        push_row!(table, &**key, &**value);
    }
    Page::new("How the suite was made", table).answering(introduce(query))
}

fn tests(query: &Query<'_>) -> Page {
    let mut table = Table::of([
        Column::text("test"),
        Column::text("outcome"),
        Column::count("cases", "Its test methods. Each instance of a parameterised one counts."),
        Column::count("cases_failed", "Cases that failed when it last ran.").headed("failed"),
        Column::count("cases_skipped", "Cases that were skipped when it last ran.")
            .headed("skipped"),
        Column::time("duration_ms", "How long the test last ran.").headed("time").with_bars(),
        Column::count(
            "cases_flaky",
            "Cases that failed and then passed on a retry, by an imported report.",
        )
        .headed("flaky"),
    ]);
    let suite = query.suite();
    let last =
        positions(query).rfind(|&at| query.project().revisions[at].built && at < suite.end());
    let mut runs = Vec::new();
    if let Some(last) = last {
        for (test, _) in suite.tests.at(last) {
            if let Some(run) = suite.latest_run(last, test) {
                runs.push((test, run));
            }
        }
    }
    crate::study::order_numbers(&mut runs, |(test, _)| test);
    let answer = last.map(|last| {
        let tests =
            text::count(runs.len(), &format!("{} test", query.suite_label(query.focus.suite)));
        let known = || runs.iter().filter(|(_, run)| run.outcome.known_name().is_some());
        let failed = known().filter(|(_, run)| run.outcome.is_failure()).count();
        let outcomes = match runs.len() - known().count() {
            0 => format!("{failed} failed when last run"),
            unknown if unknown == runs.len() => "their outcomes are not recorded".into(),
            unknown => {
                format!("{failed} failed when last run, and {unknown} have no known outcome")
            }
        };
        format!("Commit {} has {tests}; {outcomes}.", last.number())
    });
    for (test, run) in runs {
        let flaky_cases = suite.retries.get(&run.since).map(|retries| {
            let of_test = retries.iter().filter(|((retried, _), _)| retried == test);
            of_test.filter(|(_, reruns)| reruns.failures < reruns.runs).count()
        });
        push_row!(
            table,
            linked_test_cell(query, test, &TEST_HISTORY),
            run.outcome.known_name(),
            run.cases.map(|cases| cases.total),
            run.cases.map(|cases| cases.failed),
            run.cases.map(|cases| cases.skipped),
            run.duration_ms,
            flaky_cases,
        );
    }
    Page::new("Tests", table).answering(answer)
}

/// Each time that a test stopped compiling.
fn broken(query: &Query<'_>) -> Page {
    let mut table = Table::of(
        commit_columns().into_iter().chain(["suite", "test", "error", "message"].map(Column::text)),
    );
    for suite in &query.project().suites {
        for position in positions(query) {
            for (test, error) in suite.errors.events_at(position) {
                let Some(error) = error else { continue };
                let rest = [
                    (&*suite.name).into(),
                    query.test_cell(test),
                    (&*error.code).into(),
                    error.message.as_deref().into(),
                ];
                table.push(commit_cells(query, position).into_iter().chain(rest));
            }
        }
    }
    let answer = match table.rows.len() {
        0 if query.suite().imported_from().is_some() => None,
        0 => Some("No test stopped compiling.".into()),
        times => Some(format!("A test stopped compiling {}.", text::count(times, "time"))),
    };
    Page {
        if_empty: match query.suite().imported_from() {
            None => "Every recorded test compiles at every commit that builds.",
            Some(_) => "Not recorded.",
        },
        ..Page::new("Tests that stopped compiling", table).answering(answer)
    }
}

fn size(query: &Query<'_>) -> Page {
    let mut table = Table::of(
        commit_columns()
            .into_iter()
            .chain([LINES_OF_CODE.column().with_bars(), MAIN_LINES_OF_CODE.column()]),
    );
    for (position, revision) in Position::enumerate(&query.project().revisions).rev() {
        let Some(lines) = revision.lines_of_code else { continue };
        let figures =
            [u64::from(lines.main) + u64::from(lines.tests), lines.main.into()].map(Cell::from);
        table.push(commit_cells(query, position).into_iter().chain(figures));
    }
    let answer = first_row(&table, LINES_OF_CODE.name).map(|(commit, lines)| {
        format!("At commit {commit}, it has {lines} lines of code, its tests included.")
    });
    Page { if_empty: "Not recorded.", ..Page::new("Lines of code", table).answering(answer) }
}
