//! What the generator gave for each release, and the summary of Paydar and Azamnouri (2019).

use super::flakiness::BY_CLASS;
use crate::measure::{Census, Sample, fragility_free_length, percent};
use crate::report::chart::{Chart, Place, Shape};
use crate::report::measures::{
    Measure, {self as m},
};
use crate::report::page::{Covers, Grain, Page, Topic};
use crate::report::prose::Tone;
use crate::report::published::releases as published;
use crate::report::query::{Detail, Link, Query};
use crate::report::release_filter::Slice;
use crate::report::screen::Screen;
use crate::report::table::column::{Column, Unit};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::study::Position;

pub static OVERVIEW: Topic = Topic {
    paper: Some("Table 7"),
    ..Topic::new(
        "releases",
        "generation, flakiness and fragility of each project of releases",
        Grain::STUDY,
        overview,
    )
    .covering(Covers::Cohorts)
}
.depending_on(DependsOn::Neither)
.shown_as(Screen::Fragility, 8, "Projects");
pub static GENERATION: Topic =
    Topic::of_cohorts("generation", "the classes of each release that got a test", generation)
        .in_paper("Table 2")
        .shown_as(Screen::Fragility, 6, "Generation");
pub static UNTESTED: Topic = Topic {
    paper: Some("Table 3"),
    ..Topic::of_cohorts("untested-classes", "the public classes that got no test", untested)
};

pub static MEASURES: &[&Measure] = &[
    &m::VERSIONS,
    &m::GENERATION_SUCCESS,
    &m::ERROR_REVEALING,
    &m::FLAKY_CLASSES,
    &m::FLAKINESS_OF_THOSE,
    &m::FRAGILITY_FREE,
];

const NO_RELEASES: &str =
    "This needs a project of releases. `rtscope collect REPO --tags` makes one.";

pub fn generated_column() -> Column {
    Column::count("generated", "Regression tests that the generator wrote.")
}

pub fn error_revealing_column() -> Column {
    let meaning = "Sequences that Randoop found to break a contract. They are not tried.";
    Column::count("error_revealing", meaning).headed("errors")
}

pub fn version_column() -> Column {
    Column::text("version")
}

pub fn version(query: &Query<'_>, position: Position) -> Cell {
    (&query.project().revisions[position]).into()
}

/// For an axis or a title. A commit goes by its place, as its id is long and says nothing.
pub fn label(query: &Query<'_>, position: Position) -> String {
    match query.project().is_of_releases() {
        true => query.project().revisions.get(position).map(|it| it.id.clone()).unwrap_or_default(),
        false => format!("#{}", position + 1),
    }
}

pub fn noun(query: &Query<'_>) -> &'static str {
    if query.project().is_of_releases() { "release" } else { "commit" }
}

pub fn opening(topic: &'static Topic, slice: Slice) -> Link {
    topic.link().about(Detail::Slice(Slice { is_opened: true, ..slice }))
}

/// Over all releases.
pub fn census(query: &Query<'_>) -> Census {
    Census::of(query.measured().cohorts().values().flat_map(|cohort| &cohort.classes))
}

pub fn mean_success(query: &Query<'_>) -> Cell {
    let each = query.measured().cohorts().values().map(|cohort| Census::of(cohort.classes.iter()));
    Sample::for_mean(each.filter_map(|census| census.success_pct())).value().into()
}

pub fn error_revealing(query: &Query<'_>) -> Cell {
    let all = census(query);
    all.error_revealing.and_then(|(_, classes)| percent(classes as f64, all.classes as f64)).into()
}

fn overview(query: &Query<'_>) -> Page {
    let keys = ["project", "suite"].into_iter().chain(query.shows_published.then_some("source"));
    let mut table = Table::of(keys.map(Column::text).chain(MEASURES.iter().map(|it| it.column())));
    let mut add = |project: &str, suite: &str, is_published: bool, cells: Vec<Cell>| {
        let source = if is_published { "published" } else { "measured" };
        let keys = [project, suite].into_iter().chain(query.shows_published.then_some(source));
        table.push(keys.map(Cell::from).chain(cells)).is_published = is_published;
    };
    let figures =
        |name: &str| MEASURES.iter().map(|it| published::value(name, it.name).into()).collect();
    let mut unpaired: Vec<&str> = published::projects().filter(|_| query.shows_published).collect();
    for query in GENERATION.queries(query).iter().filter(|it| it.project().is_of_releases()) {
        let place = |it: &Measure| Link {
            project: Some(query.focus.project),
            ..it.link().suite(query.focus.suite)
        };
        let cells = MEASURES.iter().map(|it| it.cell(query).to(place(it))).collect();
        add(&query.project().name, &query.measured().name, false, cells);
        for name in unpaired.extract_if(.., |name| Some(*name) == published::twin(query.suite())) {
            add(name, "rgt", true, figures(name));
        }
    }
    for name in unpaired.into_iter().filter(|_| !query.analysis.narrowed.projects) {
        add(name, "rgt", true, figures(name));
    }
    let mut page = Page { if_empty: NO_RELEASES, ..Page::new("Projects of releases", table) };
    if query.shows_published {
        page.lead.say(Tone::Quiet, format!("Published: {}.", published::CREDIT));
    }
    page
}

fn generation(query: &Query<'_>) -> Page {
    let mut table = Table::of([
        version_column(),
        Column::count("classes", "Public classes, nested ones included and interfaces left out."),
        Column::count(
            "untested",
            "Public classes for which the generator wrote no regression test.",
        ),
        Column::percent(
            "generation_success_pct",
            "Public classes with at least one generated test / public classes.",
        )
        .headed("tested")
        .with_bars(),
        generated_column(),
        Column::count(
            "kept",
            "The generated tests that were tried: all, or a seeded sample for each class.",
        ),
        error_revealing_column(),
        Column::count(
            "fragility_free_length",
            "The releases in a row, from the next on, at which all of its tests compile.",
        )
        .headed("free"),
    ]);
    let mut chart = Chart::new(Shape::Columns, "release", "classes with a test", Unit::Percent);
    let (slice, cohorts) = (query.slice(), query.measured().cohorts());
    for (source, cohort) in slice.cohorts(cohorts).filter(|_| query.project().is_of_releases()) {
        let census = Census::of(cohort.classes.iter());
        let link = |topic| opening(topic, Slice { source: Some(source), ..Slice::default() });
        let row = push_row!(
            table,
            version(query, source).to(link(&BY_CLASS)),
            census.classes,
            Cell::from(census.classes - census.classes_with_tests).to(link(&UNTESTED)),
            census.success_pct(),
            census.generated,
            census.kept,
            census.error_revealing.map(|(tests, _)| tests),
            fragility_free_length(cohort),
        );
        row.suite = Some(query.measured().name.clone());
        chart.add_last(&table, 3, &Place { category: &label(query, source), ..Place::default() });
    }
    Page {
        chart: Some(chart),
        previews: vec![2],
        if_empty: NO_RELEASES,
        ..Page::new("Generation", table)
    }
}

fn untested(query: &Query<'_>) -> Page {
    let slice = query.slice();
    let mut table = Table::of([version_column(), Column::text("class")]);
    for (source, cohort) in slice.cohorts(query.measured().cohorts()) {
        for class in cohort.classes.iter().filter(|class| class.generated == 0) {
            push_row!(table, version(query, source), Cell::name(&class.name));
        }
    }
    let page = Page {
        if_empty: "Every public class has a test.",
        ..Page::new("Classes without a test", table)
    };
    titled(query, &slice, page)
}

/// Moves what all rows have in common from the columns to the title.
pub fn titled(query: &Query<'_>, slice: &Slice, mut page: Page) -> Page {
    if !slice.is_opened {
        return page;
    }
    let span = match [slice.source, slice.target].map(|end| end.map(|at| label(query, at))) {
        [Some(source), Some(target)] => Some(format!("{source} → {target}")),
        [source, target] => source.or(target),
    };
    let class = slice.class.as_deref().map(crate::report::short_name);
    let parts = [span, class, slice.is_repaired.then(|| "repaired".into())];
    parts.into_iter().flatten().for_each(|part| page.title += &format!(", {part}"));
    let is_for_commits = !query.project().is_of_releases();
    let known = [
        ("version", slice.source.is_some()),
        ("source_version", slice.source.is_some() || is_for_commits),
        ("target_version", slice.target.is_some()),
        ("since", slice.target.is_none()),
        ("class", slice.class.is_some() || is_for_commits),
    ];
    known.into_iter().filter(|it| it.1).for_each(|(name, _)| page.remove_column(name));
    page
}
