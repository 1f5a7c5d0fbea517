//! Tests with equal dependencies, at the last commit.

use super::dependencies::{
    NO_RECORDS, USERS, USES, linked_location_cell, linked_test_cell, total_of,
};
use crate::measure::{CodeLocation, cluster_dependencies, percent, spared_pct};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::prose::Tone;
use crate::report::query::{Detail, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::study::{Dependency, Name};
use crate::text;

pub static CLUSTERS: PageSpec = PageSpec::new(
    "clusters",
    "the sizes of the clusters of equal dependencies",
    PageAxes::SUITE,
    clusters,
)
.charted()
.depending_on(DependsOn::Neither)
.shown_as(Screen::Clusters, 2, "Clusters");
pub static MEMBERS: PageSpec =
    PageSpec::new("cluster-members", "the tests of each cluster", PageAxes::SUITE, members)
        .depending_on(DependsOn::Neither);
pub static SHARED: PageSpec = PageSpec::new(
    "cluster-dependencies",
    "what the tests of each cluster share",
    PageAxes::SUITE,
    shared,
)
.depending_on(DependsOn::Neither);

fn number() -> Column {
    Column::count("cluster", "The cluster's rank by size.").headed("#")
}

fn dependencies(query: &Query<'_>, tests: &[Name]) -> Option<Vec<Dependency>> {
    cluster_dependencies(query.project(), query.suite(), query.last()?, &tests[0])
}

fn clusters(query: &Query<'_>) -> Page {
    let mut table = Table::of([
        number(),
        Column::count("tests", "Tests with exactly these dependencies, their own classes aside.")
            .with_bars(),
        Column::percent("tests_pct", "The cluster's tests / the suite's.").headed("share"),
        Column::count(
            "dependencies",
            "The classes, resources, libraries and settings that they share.",
        )
        .headed("shared"),
        Column::time("time_ms", "The latest durations of its tests, summed."),
    ]);
    let clusters = query.suite_analysis().clusters();
    let all: usize = clusters.iter().map(Vec::len).sum();
    let mut chart = Chart::new(Shape::Columns, "cluster, by size", "tests", UnitOfMeasure::Count);
    for (index, tests) in clusters.iter().enumerate() {
        let link = |spec: &'static PageSpec| spec.link().about(Detail::Cluster(index));
        let row = push_row!(
            table,
            Cell::from(index + 1).to(link(&MEMBERS)),
            tests.len(),
            percent(tests.len() as f64, all as f64),
            Cell::from(dependencies(query, tests).map(|all| all.len())).to(link(&SHARED)),
            total_of(query, tests).time_ms,
        );
        row.suite = Some(query.suite_analysis().name.clone());
        chart.add(
            &table,
            index,
            table.column_index("tests"),
            &MarkLabels { category: &(index + 1).to_string(), ..MarkLabels::default() },
        );
    }
    let previews = vec![table.column_index("cluster"), table.column_index("dependencies")];
    let mut page =
        Page { chart: Some(chart), previews, if_empty: NO_RECORDS, ..Page::new("Clusters", table) };
    if let Some(spared) = spared_pct(all, clusters.len()) {
        let tests = text::count(all, "test");
        let classes = text::count(clusters.len(), query.wording().nouns().unit);
        let fewer = text::percent(Some(spared), 0);
        page.lead.say(
            Tone::Plain,
            format!("Grouped, its {tests} would be {classes}: {fewer} fewer to select among."),
        );
    }
    page
}

/// The cluster that is asked about, or all of them, which then need their number in each row.
fn chosen(
    query: &Query<'_>,
    title: &str,
    columns: Vec<Column>,
    rows: impl Fn(&[Name]) -> Vec<Vec<Cell>>,
) -> Page {
    let clusters = query.suite_analysis().clusters();
    if let Detail::Cluster(index) = query.detail {
        let mut table = Table::of(columns);
        for cells in clusters.get(index).map(|tests| rows(tests)).unwrap_or_default() {
            table.push(cells);
        }
        return Page::new(format!("{title} cluster {}", index + 1), table);
    }
    let mut table = Table::of([number()].into_iter().chain(columns));
    for (index, tests) in clusters.iter().enumerate() {
        for cells in rows(tests) {
            table.push([Cell::from(index + 1)].into_iter().chain(cells));
        }
    }
    Page { if_empty: NO_RECORDS, ..Page::new(format!("{title} each cluster"), table) }
}

fn members(query: &Query<'_>) -> Page {
    let columns = vec![
        Column::text("test"),
        Column::time("duration_ms", "How long the test last ran.").headed("time"),
    ];
    chosen(query, "Tests of", columns, |tests| {
        let duration = |test: &Name| query.last_run(test).and_then(|run| run.duration_ms).into();
        tests
            .iter()
            .map(|test| vec![linked_test_cell(query, test, &USES), duration(test)])
            .collect()
    })
}

fn shared(query: &Query<'_>) -> Page {
    chosen(query, "Shared by", vec![Column::text("dependency"), Column::text("kind")], |tests| {
        let locations =
            dependencies(query, tests).into_iter().flatten().map(|it| CodeLocation::whole(&it));
        locations
            .map(|location| {
                vec![
                    linked_location_cell(query, &location, &USERS),
                    query.wording().kind_of(&location).into(),
                ]
            })
            .collect()
    })
}
