//! Whether selecting is quicker than running a whole drawn suite.

use super::pools::pools;
use super::precision::{
    NOTHING_DRAWN, add_measured_row, add_published_row, drawn_techniques, key_columns,
};
use crate::measure::Adequacy;
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::published::precision as paper;
use crate::report::query::Query;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::select::Technique;
use crate::study::Named;
use crate::text;

pub static COSTS: PageSpec = PageSpec::new(
    "costs",
    "the time to analyse and to test, against running everything",
    PageAxes::STUDY,
    costs,
)
.asking("Does selecting save time?")
.in_paper("Table 2")
.credited_to(paper::CREDIT);

/// The techniques that the paper compares. They are shown unless the user names others.
const PAPERS_TECHNIQUES: [Technique; 2] = [Technique::EDGE, Technique::BLOCK];

const ANALYSIS: &str = "The time to read a revision's program and compare it with the baseline's, without compiling; the mean over versions or commits. One analysis serves every technique.";
const TESTS: &str = "The time of the tests selected from a branch-adequate suite; the mean over suites, and over versions or commits.";
const TOTAL: &str = "The time of the analysis and of the selected tests.";
const ALL: &str = "The mean time of a whole branch-adequate suite.";

/// The cells of one technique: the time of the analysis, that of the tests, and their sum.
fn time_cells(analysis_ms: Option<f64>, tests_ms: Option<f64>) -> [Cell; 3] {
    let total_ms = analysis_ms.zip(tests_ms).map(|(analysis, tests)| analysis + tests);
    [analysis_ms, tests_ms, total_ms].map(Cell::from)
}

fn costs(query: &Query<'_>) -> Page {
    let mut table = Table::of(key_columns(query, "project"));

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
    // For each project whose times are known, whether any technique beats running everything.
    let mut saves_time: Vec<bool> = Vec::new();
    for pool in pools(query) {
        let project = pool.query.project();
        let (analysis_ms, all_ms) = (pool.analysis_ms(), pool.all_tests_ms());
        let mut cells = Vec::new();
        let mut quickest_ms = None;
        for &technique in &techniques {
            let times = time_cells(analysis_ms, pool.selected_ms(technique));
            quickest_ms = times[2].value.number().into_iter().chain(quickest_ms).reduce(f64::min);
            cells.extend(times);
        }
        cells.push(all_ms.into());
        saves_time.extend(quickest_ms.zip(all_ms).map(|(quickest, all)| quickest < all));
        let name = Cell::from(&*project.name).to(pool.link(adequacy));
        add_measured_row(&mut table, query, name, cells);

        let category = &project.name;
        let labels = MarkLabels { panel: "", category, series: "all tests" };
        chart.add_last(&table, table.column_index("all_tests_ms"), &labels);
        for technique in techniques.iter().rev() {
            let total = table.column_index(&format!("{}_total_ms", technique.name()));
            let series = &format!("{}, with analysis", technique.name());
            chart.add_last(&table, total, &MarkLabels { panel: "", category, series });
        }

        if query.shows_published
            && let Some(name) = pool.published_name()
        {
            let value = |technique: &str, measure: &str| {
                paper::value(name, adequacy.name(), technique, measure)
            };
            let mut cells = Vec::new();
            for technique in &techniques {
                let technique = technique.name();
                cells.extend(time_cells(
                    value(technique, "analysis_ms"),
                    value(technique, "tests_ms"),
                ));
            }
            cells.push(value("", "tests_ms").into());
            add_published_row(&mut table, name, cells);
        }
    }
    let answer = (!saves_time.is_empty()).then(|| {
        format!(
            "With its analysis, selecting is quicker than running a whole drawn suite in {} of {}.",
            saves_time.iter().filter(|saves| **saves).count(),
            text::count(saves_time.len(), "project")
        )
    });
    let mut page = Page {
        chart: Some(chart.with_direction(LOWER_IS_BETTER)),
        if_empty: NOTHING_DRAWN,
        ..Page::new("The cost of selecting from a drawn suite", table)
    }
    .answering(answer);
    if page.table.rows.iter().any(|row| row.is_published) {
        page.explain(format!(
            "Published: {}, with other tools on a machine of that time.",
            paper::CREDIT
        ));
    }
    page
}
