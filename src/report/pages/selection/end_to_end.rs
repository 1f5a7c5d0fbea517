//! The time from a commit to its test results, with selection and without.

use std::time::Duration;

use super::history::HISTORY;
use crate::measure::{self, Counts};
use crate::report::Cell;
use crate::report::analysis::SuiteIndex;
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::pages::phrases::{by, extremes, share};
use crate::report::query::Query;
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Table, push_row};
use crate::select::Technique;
use crate::study::{Position, Revision};
use crate::text;

pub static END_TO_END: PageSpec = PageSpec::new(
    "end-to-end",
    "the time to build, analyse and test, against running everything",
    PageAxes::PROJECT,
    end_to_end,
)
.charted()
.shown_as(Screen::Commits, 4, "Time")
.asking("How much time does selection save in all?")
.opening_on(opening::most_timed);

/// The times of one suite under one technique, summed over the commits after the first. A sum is
/// unknown if any of its parts is.
struct Times {
    commits: usize,
    build_ms: Option<f64>,
    analysis_ms: Option<f64>,
    tests_ms: Option<f64>,
    all_tests_ms: Option<f64>,
}

impl Times {
    fn of(query: &Query<'_>, suite: SuiteIndex, technique: Technique) -> Self {
        let series = query.comparable_series(suite);
        let commits: Vec<(Position, &Counts)> = series.compared(technique).collect();
        let of_revisions = |time: fn(&Revision) -> Option<Duration>| -> Option<f64> {
            let each = commits.iter().map(|(at, _)| time(&query.project().revisions[*at]));
            Some(each.sum::<Option<Duration>>()?.as_secs_f64() * 1000.0)
        };
        let of_tests = |time: fn(&Counts) -> Option<u64>| -> Option<f64> {
            Some(commits.iter().map(|(_, counts)| time(counts)).sum::<Option<u64>>()? as f64)
        };
        // rtscope's own analysis says nothing about that of an imported tool.
        let is_derived = query.project_analysis().suite(suite).suite().derives(technique);
        Self {
            commits: commits.len(),
            build_ms: of_revisions(|revision| revision.build_time),
            analysis_ms: of_revisions(|revision| revision.analysis).filter(|_| is_derived),
            tests_ms: of_tests(|counts| counts.selected.time_ms),
            all_tests_ms: of_tests(|counts| counts.available.time_ms),
        }
    }

    fn total_ms(&self) -> Option<f64> {
        Some(self.build_ms? + self.analysis_ms? + self.tests_ms?)
    }

    fn everything_ms(&self) -> Option<f64> {
        Some(self.build_ms? + self.all_tests_ms?)
    }

    fn total_pct(&self) -> Option<f64> {
        measure::percent(self.total_ms()?, self.everything_ms()?)
    }

    fn without_build_pct(&self) -> Option<f64> {
        measure::percent(self.analysis_ms? + self.tests_ms?, self.all_tests_ms?)
    }
}

fn columns() -> [Column; 11] {
    [
        Column::text("suite"),
        Column::text("technique"),
        Column::time("build_ms", "The project's builds, as rtscope ran them."),
        Column::time(
            "analysis_ms",
            "Reading each program and comparing it with the one before. One analysis serves every technique.",
        ),
        Column::time("tests_ms", "The selected tests, with their recording."),
        Column::time("total_ms", "The builds, the analysis and the selected tests."),
        Column::time("everything_ms", "The builds and all tests, without analysis."),
        Column::percent("total_pct", "Total / everything.").headed("share").with_bars(),
        Column::percent("without_build_pct", "The analysis and the selected tests / all tests.")
            .headed("w/o build"),
        Column::time("all_tests_ms", "All tests at each commit."),
        Column::count("commits", "The commits after the first, over which the times are summed."),
    ]
}

fn end_to_end(query: &Query<'_>) -> Page {
    let mut rows: Vec<(SuiteIndex, Technique, Times)> = Vec::new();
    for suite in query.own_suites() {
        rows.extend(
            query.own_techniques().iter().map(|it| (suite, *it, Times::of(query, suite, *it))),
        );
    }
    rows.retain(|(.., times)| times.commits > 0);
    let knows_builds = rows.iter().any(|(.., times)| times.build_ms.is_some());
    let (column, y_label) = if knows_builds {
        ("total_pct", "time, against building and running everything")
    } else {
        ("without_build_pct", "time without the build, against running everything")
    };

    let mut table = Table::of(columns());
    let mut chart = Chart::new(Shape::Bars, "suite", y_label, UnitOfMeasure::Percent)
        .with_direction(LOWER_IS_BETTER)
        .shaded();
    for (suite, technique, times) in &rows {
        let name = query.suite_name(*suite);
        let row = push_row!(
            table,
            Cell::from(name).to(HISTORY.link().suite(*suite).technique(*technique)),
            technique.name(),
            times.build_ms,
            times.analysis_ms,
            times.tests_ms,
            times.total_ms(),
            times.everything_ms(),
            times.total_pct(),
            times.without_build_pct(),
            times.all_tests_ms,
            times.commits,
        );
        row.suite = Some(name.into());
        let labels = MarkLabels {
            panel: "",
            category: &query.suite_label(*suite),
            series: technique.name(),
        };
        if times.without_build_pct().is_some() {
            chart.add_last(&table, table.column_index(column), &labels);
        }
    }
    let mut page = Page::new("Time from end to end", table).answering(describe(query, &rows));
    if !knows_builds && !rows.is_empty() {
        page.explain(
            "The study does not say how long the builds took. A new collection does.".into(),
        );
    }
    Page {
        chart: Some(chart),
        is_chart_first: true,
        if_empty: "This needs a commit after the first.",
        ..page
    }
}

/// Gives the time of the first suite under its quickest safe technique.
fn describe(query: &Query<'_>, rows: &[(SuiteIndex, Technique, Times)]) -> Option<String> {
    let (suite, ..) = rows.first()?;
    let own = || rows.iter().filter(|(other, ..)| other == suite);
    let has_safe = own().any(|(_, technique, _)| technique.is_meant_to_be_safe());
    let timed = own()
        .filter(|(_, it, _)| it.is_meant_to_be_safe() == has_safe)
        .filter_map(|row| Some((row, row.2.without_build_pct()?)));
    let (((_, technique, times), without_build), _) = extremes(timed, |(_, pct)| pct)?;
    let (tests, by) = (query.tests_of(*suite), by(*technique));
    let Some(total) = times.total_ms() else {
        return Some(format!(
            "Without the builds, selecting {by} takes {} of the time of all {tests}.",
            share(without_build)
        ));
    };
    let [total_time, everything] =
        [total, times.everything_ms()?].map(|ms| text::duration(ms as u64));
    Some(format!(
        "Selecting the {tests} {by} takes {total_time}, against {everything} for all ({}). Building is {} of what is left.",
        share(times.total_pct()?),
        share(measure::percent(times.build_ms?, total)?)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Value;
    use crate::report::pages::default_tests::figure;
    use crate::report::pages::tests::{column, on, sample_demo};

    #[test]
    fn the_parts_add_up_and_a_build_that_was_not_timed_leaves_the_total_unknown() {
        let mut study = sample_demo();
        let later = study.projects[0].revisions.iter().skip(1);
        let builds: Duration = later.filter_map(|revision| revision.build_time).sum();
        on(&study, |query| {
            let table = END_TO_END.page(&query).table;
            let of = |name| figure(&table, &[("suite", "rgt"), ("technique", "method")], name);
            assert!((of("build_ms") - builds.as_millis() as f64).abs() < 1e-6);
            assert_eq!(of("total_ms"), of("build_ms") + of("analysis_ms") + of("tests_ms"));
            assert_eq!(of("everything_ms"), of("build_ms") + of("all_tests_ms"));
        });
        study.projects[0].revisions[5].build_time = None;
        on(&study, |query| {
            let table = END_TO_END.page(&query).table;
            assert!(column(&table, "total_pct").iter().all(|it| *it == Value::Unknown));
            assert!(column(&table, "without_build_pct").iter().all(Value::is_known));
        });
    }
}
