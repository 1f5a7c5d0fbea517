//! How many broken tests compile again once they follow what was renamed or moved.

use super::breakages::{CAUSES, FAILING_TESTS, FRAGILE_TESTS};
use super::fragility::{
    MEAN_OVER_CLASSES, NO_REPAIRS, broken_column, fragility_column, link_to_classes, link_to_pair,
    pair_columns,
};
use super::generation::{label, version};
use crate::measure::{BreakageByClass, percent};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageSpec};
use crate::report::query::Query;
use crate::report::release_filter::{ReleaseFilter, RevisionPair};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::study::CrossReleaseResult;
use crate::text;

pub static REPAIRS: PageSpec =
    PageSpec::of_tests_by_release("repairs", "fragility before and after repair", repairs)
        .asking("Can broken tests be repaired automatically?")
        .charted()
        .opening_on(repairs_of)
        .shown_as(Screen::Fragility, 3, "Repair");

/// The chart shows no more pairs of releases than this.
const MAX_CHARTED: usize = 6;
/// The columns that the chart shows, each with the name of its series.
const CHARTED: [(&str, &str); 3] =
    [("broken", "broken"), ("repaired", "compile again"), ("passing", "pass again")];

/// An attempt is a pair of releases that has broken tests, and for which repair was tried.
struct Attempt<'c> {
    pair: RevisionPair<'c>,
    /// The index of its row in the table.
    row: usize,
    broken: usize,
    repaired: usize,
    passing: usize,
}

/// The number of broken tests of the suite in focus for which repair was tried.
fn repairs_of(query: &Query<'_>) -> usize {
    if !query.project().is_of_releases() {
        return 0;
    }
    let mut broken = 0;
    for pair in ReleaseFilter::default().pairs(query.suite_analysis().tests_by_release()) {
        broken += count_repaired(&pair, |_| true).unwrap_or(0);
    }
    broken
}

/// Counts the tests that were broken, and whose result after repair fits. `None` if tests are
/// broken and no repair was tried.
fn count_repaired(pair: &RevisionPair<'_>, fits: fn(CrossReleaseResult) -> bool) -> Option<usize> {
    let before = &pair.cross_run.run_results;
    let Some(repair) = pair.repair else {
        return before.iter().all(|was| !was.is_broken()).then_some(0);
    };
    let results = repair.run_results.iter().zip(before);
    Some(results.filter(|(now, was)| was.is_broken() && fits(**now)).count())
}

fn repairs(query: &Query<'_>) -> Page {
    let mut table = Table::of(pair_columns().into_iter().chain([
        Column { name: "fragility_after_pct".into(), ..fragility_column().headed("after") },
        Column { has_bars: false, ..fragility_column().headed("before") },
        broken_column(),
        Column::count("repaired", "Broken tests that compile once they are rewritten."),
        Column::percent("repaired_pct", "Repaired tests / broken tests.").headed("share"),
        Column::count("passing", "Repaired tests that pass."),
        Column::count("unrepaired", "Tests that are still broken.").headed("left"),
    ]));
    table.notes.push(MEAN_OVER_CLASSES.into());
    let tests_by_release = query.suite_analysis().tests_by_release();
    let mut attempts = Vec::new();
    if tests_by_release.values().any(|release_tests| !release_tests.repairs.is_empty()) {
        for pair in query.release_filter().pairs(tests_by_release) {
            attempts.extend(add_row(query, &mut table, pair));
        }
    }
    attempts.sort_by_key(|attempt| std::cmp::Reverse(attempt.broken));

    let mut chart = Chart::new(Shape::Bars, "releases", "tests", UnitOfMeasure::Count).shaded();
    for attempt in attempts.iter().take(MAX_CHARTED) {
        let category =
            &[attempt.pair.source, attempt.pair.target].map(|at| label(query, at)).join(" → ");
        for (column, series) in CHARTED {
            let labels = MarkLabels { panel: "", category, series };
            chart.add(&table, attempt.row, table.column_index(column), &labels);
        }
    }
    if attempts.len() > MAX_CHARTED {
        chart.x_label = format!(
            "releases (the {MAX_CHARTED} of {} pairs with most broken tests)",
            attempts.len()
        );
    }
    let answer = match attempts.first() {
        Some(attempt) => describe(query, attempt),
        None if table.rows.is_empty() => "No repair has been tried on these tests.".into(),
        None => "No test was broken where repair was tried.".into(),
    };
    Page {
        chart: Some(chart),
        is_chart_first: true,
        previews: vec![table.column_index("unrepaired")],
        if_empty: NO_REPAIRS,
        ..Page::new("Fragility and repair", table)
    }
    .answering(answer)
}

/// Appends the pair's row, and returns its attempt if there was one.
fn add_row<'c>(
    query: &Query<'_>,
    table: &mut Table,
    pair: RevisionPair<'c>,
) -> Option<Attempt<'c>> {
    let before = BreakageByClass::of(pair.release_tests, pair.cross_run);
    // Where nothing is broken, the results after repair are those before.
    let results = pair.repair.or((before.all.broken == 0).then_some(pair.cross_run));
    let after = results.and_then(|it| BreakageByClass::of(pair.release_tests, it).fragility_pct());
    let repaired = count_repaired(&pair, |result| !result.is_broken());
    let passing = count_repaired(&pair, |result| result == CrossReleaseResult::Passes);
    let left = count_repaired(&pair, CrossReleaseResult::is_broken);
    let (broken, as_written) = (before.all.broken as usize, ReleaseFilter::default);
    let as_repaired = || ReleaseFilter { is_repaired: true, ..ReleaseFilter::default() };
    let row = table.push([
        version(query, pair.source),
        version(query, pair.target),
        Cell::from(after).to(link_to_classes(&pair, as_repaired())),
        Cell::from(before.fragility_pct()).to(link_to_classes(&pair, as_written())),
        Cell::from(broken).to(link_to_pair(&pair, &FRAGILE_TESTS, as_written())),
        repaired.into(),
        repaired.map(|it| Cell::defined(percent(it as f64, broken as f64))).into(),
        Cell::from(passing).to(link_to_pair(&pair, &FAILING_TESTS, as_repaired())),
        Cell::from(left).to(link_to_pair(&pair, &CAUSES, as_repaired())),
    ]);
    row.suite = Some(query.suite_analysis().name.clone());
    let row = table.rows.len() - 1;
    (broken > 0).then_some(Attempt { pair, row, broken, repaired: repaired?, passing: passing? })
}

fn describe(query: &Query<'_>, attempt: &Attempt<'_>) -> String {
    let Attempt { pair, broken, repaired, passing, .. } = attempt;
    let [source, target] = [pair.source, pair.target].map(|at| label(query, at));
    format!(
        "Following renamed and moved code repairs {repaired} of the {} of {source} that {target} \
         breaks ({}), and {passing} of those pass.",
        text::count(*broken, "test"),
        text::percent(percent(*repaired as f64, *broken as f64), 0)
    )
}
