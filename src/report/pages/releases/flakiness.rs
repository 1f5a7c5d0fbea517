//! The tests that fail when they run alone, where they were written.

use super::generation::{
    error_revealing_column, filtered_link, generated_column, label, library, noun, titled, version,
    version_column,
};
use crate::measure::{Flakiness, GenerationStats};
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageSpec};
use crate::report::query::Query;
use crate::report::release_filter::ReleaseFilter;
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::study::{ReleaseTest, ReleaseTests, Reruns, TestedClass};
use crate::text;

pub static FLAKINESS: PageSpec =
    PageSpec::of_tests_by_release("flakiness", "the flaky tests of each release", flakiness)
        .asking("How many tests are flaky?")
        .opening_on(flaky_tests_of)
        .in_paper("Table 4")
        .shown_as(Screen::Fragility, 4, "Flaky");
pub static BY_CLASS: PageSpec = PageSpec {
    paper: Some("Table 5"),
    ..PageSpec::of_tests_by_release("classes", "generated and flaky tests of each class", by_class)
}
.asking("Which classes have flaky tests?")
.opening_on(flaky_tests_of);
pub static FLAKY_TESTS: PageSpec = PageSpec::of_tests_by_release(
    "flaky-tests",
    "each flaky test, and how often it fails",
    flaky_tests,
)
.asking("Which tests are flaky?");

const NO_RERUNS: &str =
    "These tests have run once only. `rtscope collect --reruns` runs each ten times.";

/// How much the suite in focus has to show of flaky tests: one more than their number if its tests
/// were rerun at all.
fn flaky_tests_of(query: &Query<'_>) -> usize {
    if query.suite_analysis().is_union() {
        return 0;
    }
    let suite = query.suite();
    let of_releases = suite.tests_by_release.values().flat_map(ReleaseTests::tests);
    let mut all: Vec<Reruns> = of_releases.filter_map(|test| test.reruns).collect();
    all.extend(suite.reruns.values().flat_map(|tests| tests.values()));
    all.extend(suite.retries.values().flat_map(|cases| cases.values()));
    all.iter().filter(|reruns| reruns.failures > 0).count() + usize::from(!all.is_empty())
}

/// Counts the flaky tests among those that pass the filter. `None` if they ran only once.
fn describe_flakiness(query: &Query<'_>, filter: &ReleaseFilter) -> Option<String> {
    let releases = filter.tests_by_release(query.suite_analysis().tests_by_release());
    let mut classes: Vec<&TestedClass> = releases.flat_map(|(_, tests)| &tests.classes).collect();
    classes.retain(|class| filter.class.as_ref().is_none_or(|name| *name == class.name));
    let flakiness = GenerationStats::of(classes.into_iter()).flakiness?;
    let tests = text::count(flakiness.tests, "test");
    if flakiness.flaky() == 0 {
        return Some(format!("None of {tests} failed when it ran alone, again and again."));
    }
    let how_often = match (flakiness.always, flakiness.sometimes) {
        (_, 0) => "in every run".into(),
        (0, _) => "in some runs".into(),
        (always, _) => format!("{always} of them in every run"),
    };
    Some(format!(
        "In {}, {} of {tests} ({}) fail when run alone on the code that they were written for, {how_often}.",
        library(query),
        flakiness.flaky(),
        text::percent(flakiness.flaky_pct(), 1)
    ))
}

fn columns() -> [Column; 6] {
    [
        Column::count(
            "tests",
            "Tests that compile where they were written, each run alone several times.",
        ),
        Column::percent("flakiness_pct", "Tests that fail in any of their runs / tests.")
            .headed("flaky")
            .with_bars(),
        Column::count(
            "always_fail",
            "Tests that fail in every run. They relied on state that others left, or on chance.",
        )
        .headed("always"),
        Column::count("sometimes_fail", "Tests that pass in some runs and fail in others.")
            .headed("sometimes"),
        Column::count(
            "commented_out",
            "Tests in which Randoop 4 has made a comment of what it found flaky.",
        )
        .headed("comments"),
        Column::count("uncompilable", "Tests that do not compile where they were written.")
            .headed("invalid"),
    ]
}

/// The cells under [`columns`]. The share leads to the flaky tests that pass the filter.
fn cells(stats: &GenerationStats, filter: ReleaseFilter) -> [Cell; 6] {
    let flakiness = stats.flakiness.as_ref();
    [
        (stats.kept - stats.uncompilable).into(),
        Cell::from(flakiness.and_then(Flakiness::flaky_pct))
            .to(filtered_link(&FLAKY_TESTS, filter)),
        flakiness.map(|it| it.always).into(),
        flakiness.map(|it| it.sometimes).into(),
        stats.commented_out.into(),
        stats.uncompilable.into(),
    ]
}

fn flakiness(query: &Query<'_>) -> Page {
    let classes =
        Column::count("flaky_classes", "Classes with at least one flaky test.").headed("classes");
    let mut table = Table::of([version_column(), classes].into_iter().chain(columns()));
    let mut chart = Chart::new(Shape::Columns, noun(query), "flaky tests", UnitOfMeasure::Percent)
        .with_direction(LOWER_IS_BETTER);
    for (source, release_tests) in
        query.release_filter().tests_by_release(query.suite_analysis().tests_by_release())
    {
        let stats = GenerationStats::of(release_tests.classes.iter());
        let Some(flakiness) = &stats.flakiness else { continue };
        let filter = ReleaseFilter { source: Some(source), ..ReleaseFilter::default() };
        let classes = query.project().is_of_releases().then(|| flakiness.of_flaky_classes().size());
        let keys =
            [version(query, source).to(filtered_link(&BY_CLASS, filter.clone())), classes.into()];
        table.push(keys.into_iter().chain(cells(&stats, filter))).suite =
            Some(query.suite_analysis().name.clone());
        chart.add_last(
            &table,
            table.column_index("flakiness_pct"),
            &MarkLabels { category: &label(query, source), ..MarkLabels::default() },
        );
    }
    let previews = vec![table.column_index("flakiness_pct")];
    let is_chart_first = table.rows.len() > 1;
    Page {
        chart: Some(chart),
        is_chart_first,
        previews,
        if_empty: NO_RERUNS,
        ..Page::new("Flakiness", table)
    }
    .answering(describe_flakiness(query, &query.release_filter()))
}

fn by_class(query: &Query<'_>) -> Page {
    let generated = [generated_column(), error_revealing_column()];
    let mut table = Table::of(
        [version_column(), Column::text("class")].into_iter().chain(columns()).chain(generated),
    );
    let filter = query.release_filter();
    for (source, release_tests) in
        filter.tests_by_release(query.suite_analysis().tests_by_release())
    {
        for class in &release_tests.classes {
            let own = ReleaseFilter {
                source: Some(source),
                class: Some(class.name.clone()),
                ..ReleaseFilter::default()
            };
            let keys = [version(query, source), query.unit_cell(&class.name)];
            let rest = [class.generated.into(), class.error_revealing.into()];
            table.push(
                keys.into_iter()
                    .chain(cells(&GenerationStats::of([class].into_iter()), own))
                    .chain(rest),
            );
        }
    }
    table.rank_by(table.column_index("flakiness_pct"));
    let shares = table.rows.iter().map(|row| &row.cells[table.column_index("flakiness_pct")]);
    let shares: Vec<f64> = shares.filter_map(|cell| cell.value.number()).collect();
    let answer = (!shares.is_empty()).then(|| {
        let flaky = shares.iter().filter(|share| **share > 0.0).count();
        let classes = text::count(shares.len(), "class");
        format!("There are flaky tests in {flaky} of {classes} with tests. A class counts once in each {}.", noun(query))
    });
    let page = Page { if_empty: NO_RERUNS, ..Page::new("Classes", table) };
    titled(query, &filter, page.answering(answer))
}

/// Says what is wrong with the test where it was written, or `None` if nothing is.
fn verdict(test: &ReleaseTest) -> Option<&'static str> {
    let Some(reruns) = test.reruns else { return Some("does not compile") };
    match Flakiness::fails_always(reruns) {
        Some(true) if reruns.runs == 1 => Some("failed its one run"),
        Some(true) => Some("always fails"),
        Some(false) => Some("sometimes fails"),
        None => test.is_commented_out.then_some("commented out"),
    }
}

fn flaky_tests(query: &Query<'_>) -> Page {
    let mut table = Table::of([
        version_column(),
        Column::text("class"),
        Column::text("test"),
        Column::text("verdict"),
        Column::count("failures", "Runs alone in which it did not pass."),
        Column::count(
            "runs",
            "How often it ran. A test that runs out of time twice is run no more.",
        ),
    ]);
    let filter = query.release_filter();
    for (source, release_tests) in
        filter.tests_by_release(query.suite_analysis().tests_by_release())
    {
        let classes = release_tests
            .classes
            .iter()
            .filter(|it| filter.class.as_ref().is_none_or(|name| *name == it.name));
        for (class, test) in
            classes.flat_map(|class| class.tests.iter().map(move |test| (class, test)))
        {
            let Some(verdict) = verdict(test) else { continue };
            let (failures, runs) = test.reruns.map(|it| (it.failures, it.runs)).unzip();
            push_row!(
                table,
                version(query, source),
                query.unit_cell(&class.name),
                query.test_cell(&test.name),
                verdict,
                failures,
                runs
            );
        }
    }
    let is_rerun = super::generation::generation_stats(query).flakiness.is_some();
    let if_empty = if is_rerun { "Every test passes in every run." } else { NO_RERUNS };
    let page = Page { if_empty, ..Page::new("Flaky tests", table) };
    titled(query, &filter, page.answering(describe_flakiness(query, &filter)))
}
