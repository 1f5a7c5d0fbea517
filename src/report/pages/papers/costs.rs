//! Whether selecting is quicker than running a whole drawn suite.

use super::precision::{NOTHING_DRAWN, add_row, drawn_techniques, key_columns, pools};
use crate::measure::{Adequacy, Point, statistics};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::published::precision as paper;
use crate::report::query::Query;
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::select::Technique;

pub static COSTS: PageSpec = PageSpec::new(
    "costs",
    "the time to analyse and to test, against running everything",
    PageAxes::STUDY,
    costs,
)
.in_paper("Table 2")
.credited_to(paper::CREDIT)
.shown_as(Screen::Compare, 12, "Costs");

/// Those that the paper compares. They are shown unless the user names others.
const PAPERS_TECHNIQUES: [Technique; 2] = [Technique::EDGE, Technique::BLOCK];
const COLUMNS_FOR_EACH: usize = 3;
const ANALYSIS: &str = "The time to read a revision's program and compare it with the baseline's, without compiling; the mean over versions or commits. One analysis serves every technique.";
const TESTS: &str = "The time of the tests selected from a branch-adequate suite; the mean over suites, and over versions or commits.";
const TOTAL: &str = "The time of the analysis and of the selected tests.";
const ALL: &str = "The mean time of a whole branch-adequate suite.";

/// `parts` gives a technique's times for analysis and for tests.
fn cells(
    techniques: &[Technique],
    all: Option<f64>,
    parts: impl Fn(Technique) -> [Option<f64>; 2],
) -> Vec<Cell> {
    let with_total = |[analysis, tests]: [Option<f64>; 2]| {
        [analysis, tests, analysis.zip(tests).map(|(a, b)| a + b)]
    };
    techniques
        .iter()
        .copied()
        .map(parts)
        .flat_map(with_total)
        .chain([all])
        .map(Cell::from)
        .collect()
}

fn costs(query: &Query<'_>) -> Page {
    let mut table = Table::of(key_columns(query, "project"));
    let first = table.columns.len();
    let techniques = if query.has_named_techniques {
        drawn_techniques(query)
    } else {
        PAPERS_TECHNIQUES.to_vec()
    };
    for technique in &techniques {
        let each = [("analysis_ms", ANALYSIS), ("tests_ms", TESTS), ("total_ms", TOTAL)];
        table.columns.extend(
            each.map(|(name, meaning)| Column::time(name, meaning).under(technique.name())),
        );
    }
    table.columns.push(Column::time("all_tests_ms", ALL));
    let mut chart =
        Chart::new(Shape::Bars, "project", "time", UnitOfMeasure::Milliseconds).shaded();
    let adequacy = Adequacy::Branches;
    for pool in pools(query) {
        let project = pool.query.project();
        let mean = |of: &dyn Fn(&Point) -> Option<f64>| {
            statistics::mean(&pool.sampled.points.iter().map(of).collect::<Option<Vec<f64>>>()?)
        };
        let analysis =
            mean(&|point| Some(project.revisions[point.position].analysis?.as_secs_f64() * 1000.0));
        let times = cells(&techniques, mean(&|point| point.of(adequacy).all_ms), |technique| {
            [analysis, mean(&|point| point.of(adequacy).selected_ms(technique))]
        });
        add_row(
            &mut table,
            query,
            (Cell::from(&*project.name).to(pool.link(adequacy)), false),
            times,
        );
        let category = &project.name;
        let all_tests = table.columns.len() - 1;
        chart.add_last(&table, all_tests, &MarkLabels { panel: "", category, series: "all tests" });
        for (nth, technique) in techniques.iter().enumerate().rev() {
            let total = first + (nth + 1) * COLUMNS_FOR_EACH - 1;
            let series = &format!("{}, with analysis", technique.name());
            chart.add_last(&table, total, &MarkLabels { panel: "", category, series });
        }
        if let Some(published_name) = pool.published_name().filter(|_| query.shows_published) {
            let value = |technique: &str, measure: &str| {
                paper::value(published_name, adequacy.name(), technique, measure)
            };
            let times = cells(&techniques, value("", "tests_ms"), |it| {
                ["analysis_ms", "tests_ms"].map(|measure| value(it.name(), measure))
            });
            add_row(&mut table, query, (published_name.into(), true), times);
        }
    }
    let mut page = Page {
        chart: Some(chart),
        if_empty: NOTHING_DRAWN,
        ..Page::new("The cost of selecting from a drawn suite", table)
    };
    if page.table.rows.iter().any(|row| row.is_published) {
        page.explain(format!(
            "Published: {}, with other tools on a machine of that time.",
            paper::CREDIT
        ));
    }
    page
}
