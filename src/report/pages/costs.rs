//! Whether selecting is quicker than running a whole drawn suite.

use super::precision::{NOTHING_DRAWN, add_row, key_columns, pools};
use crate::measure::{Adequacy, Point, statistics};
use crate::report::chart::{Chart, Place, Shape};
use crate::report::column::{Column, Unit};
use crate::report::prose::Tone;
use crate::report::published::precision as paper;
use crate::report::query::Query;
use crate::report::table::{Cell, Table};
use crate::report::topic::{Grain, Page, Topic};
use crate::select::Technique::{self, Block, Edge};

pub static COSTS: Topic = Topic::new(
    "costs",
    "the time to analyse and to test, against running everything",
    Grain::STUDY,
    costs,
)
.in_paper("Table 2")
.after(paper::CREDIT);

const TECHNIQUES: [Technique; 2] = [Edge, Block];
const ANALYSIS: &str = "The time to read a revision's program and compare it with the baseline's, without compiling; the mean over versions or commits. One analysis serves every technique.";
const TESTS: &str = "The time of the tests selected from a branch-adequate suite; the mean over suites, and over versions or commits.";
const TOTAL: &str = "The time of the analysis and of the selected tests.";
const ALL: &str = "The mean time of a whole branch-adequate suite.";

/// `parts` gives a technique's times for analysis and for tests.
fn cells(all: Option<f64>, parts: impl Fn(Technique) -> [Option<f64>; 2]) -> Vec<Cell> {
    let with_total = |[analysis, tests]: [Option<f64>; 2]| {
        [analysis, tests, analysis.zip(tests).map(|(a, b)| a + b)]
    };
    TECHNIQUES.into_iter().map(parts).flat_map(with_total).chain([all]).map(Cell::from).collect()
}

fn costs(query: &Query<'_>) -> Page {
    let mut table = Table::of(key_columns(query, "project"));
    let first = table.columns.len();
    for technique in TECHNIQUES {
        let each = [("analysis_ms", ANALYSIS), ("tests_ms", TESTS), ("total_ms", TOTAL)];
        table.columns.extend(
            each.map(|(name, meaning)| Column::time(name, meaning).under(technique.name())),
        );
    }
    table.columns.push(Column::time("all_tests_ms", ALL));
    let mut chart = Chart::new(Shape::Bars, "project", "time", Unit::Milliseconds).shaded();
    let adequacy = Adequacy::Branches;
    for pool in pools(query) {
        let project = pool.query.project();
        let mean = |of: &dyn Fn(&Point) -> Option<f64>| {
            statistics::mean(&pool.drawn.points.iter().map(of).collect::<Option<Vec<f64>>>()?)
        };
        let analysis =
            mean(&|point| Some(project.revisions[point.position].analysis?.as_secs_f64() * 1000.0));
        let times = cells(mean(&|point| point.of(adequacy).all_ms), |technique| {
            [analysis, mean(&|point| point.of(adequacy).selected_ms(technique))]
        });
        add_row(
            &mut table,
            query,
            (Cell::from(&*project.name).to(pool.link(adequacy)), false),
            times,
        );
        for (nth, series) in
            [(6, "all tests"), (5, "block, with analysis"), (2, "edge, with analysis")]
        {
            chart.add_last(
                &table,
                first + nth,
                &Place { panel: "", category: &project.name, series },
            );
        }
        if let Some(twin) = pool.twin().filter(|_| query.shows_published) {
            let value = |technique: &str, measure: &str| {
                paper::value(twin, adequacy.name(), technique, measure)
            };
            let times = cells(value("", "tests_ms"), |it| {
                ["analysis_ms", "tests_ms"].map(|measure| value(it.name(), measure))
            });
            add_row(&mut table, query, (twin.into(), true), times);
        }
    }
    let mut page = Page {
        chart: Some(chart),
        if_empty: NOTHING_DRAWN,
        ..Page::new("The cost of selecting from a drawn suite", table)
    };
    if page.table.rows.iter().any(|row| row.is_published) {
        page.lead.say(
            Tone::Quiet,
            format!("Published: {}, with other tools on a machine of that time.", paper::CREDIT),
        );
    }
    page
}
