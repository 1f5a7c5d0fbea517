//! What the generator gave for each release, and the summary of Paydar and Azamnouri (2019).

use super::flakiness::BY_CLASS;
use crate::measure::{GenerationStats, RatioEstimate, fragility_free_length, percent};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::measure::Measure;
use crate::report::page::{Page, PageAxes, PageSpec, ProjectKinds};
use crate::report::pages::measures;
use crate::report::prose::Tone;
use crate::report::published::releases as published;
use crate::report::query::{Detail, Link, Query};
use crate::report::release_filter::ReleaseFilter;
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::study::Position;

pub static OVERVIEW: PageSpec = PageSpec {
    paper: Some("Table 7"),
    ..PageSpec::new(
        "releases",
        "generation, flakiness and fragility of each project of releases",
        PageAxes::STUDY,
        overview,
    )
    .for_projects(ProjectKinds::TestsByRelease)
}
.depending_on(DependsOn::Neither)
.shown_as(Screen::Fragility, 8, "Projects");
pub static GENERATION: PageSpec = PageSpec::of_tests_by_release(
    "generation",
    "the classes of each release that got a test",
    generation,
)
.in_paper("Table 2")
.shown_as(Screen::Fragility, 6, "Generation");
pub static UNTESTED: PageSpec = PageSpec {
    paper: Some("Table 3"),
    ..PageSpec::of_tests_by_release(
        "untested-classes",
        "the public classes that got no test",
        untested,
    )
};

pub static MEASURES: &[&Measure] = &[
    &measures::VERSIONS,
    &measures::GENERATION_SUCCESS,
    &measures::ERROR_REVEALING,
    &measures::FLAKY_CLASSES,
    &measures::FLAKINESS_OF_THOSE,
    &measures::FRAGILITY_FREE,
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
        true => query
            .project()
            .revisions
            .get(position.index())
            .map(|it| it.id.clone())
            .unwrap_or_default(),
        false => format!("#{}", position.number()),
    }
}

pub fn noun(query: &Query<'_>) -> &'static str {
    if query.project().is_of_releases() { "release" } else { "commit" }
}

pub fn filtered_link(spec: &'static PageSpec, filter: ReleaseFilter) -> Link {
    spec.link().about(Detail::ReleaseFilter(ReleaseFilter { is_opened: true, ..filter }))
}

/// Over all releases.
pub fn generation_stats(query: &Query<'_>) -> GenerationStats {
    GenerationStats::of(
        query
            .suite_analysis()
            .tests_by_release()
            .values()
            .flat_map(|release_tests| &release_tests.classes),
    )
}

pub fn mean_success(query: &Query<'_>) -> Cell {
    let each = query
        .suite_analysis()
        .tests_by_release()
        .values()
        .map(|release_tests| GenerationStats::of(release_tests.classes.iter()));
    RatioEstimate::for_mean(each.filter_map(|generation_stats| generation_stats.success_pct()))
        .value()
        .into()
}

pub fn error_revealing(query: &Query<'_>) -> Cell {
    let all = generation_stats(query);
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
        add(&query.project().name, &query.suite_analysis().name, false, cells);
        for name in
            unpaired.extract_if(.., |name| Some(*name) == published::published_name(query.suite()))
        {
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
    let mut chart =
        Chart::new(Shape::Columns, "release", "classes with a test", UnitOfMeasure::Percent);
    let (filter, tests_by_release) =
        (query.release_filter(), query.suite_analysis().tests_by_release());
    for (source, release_tests) in
        filter.tests_by_release(tests_by_release).filter(|_| query.project().is_of_releases())
    {
        let generation_stats = GenerationStats::of(release_tests.classes.iter());
        let link = |spec| {
            filtered_link(spec, ReleaseFilter { source: Some(source), ..ReleaseFilter::default() })
        };
        let row = push_row!(
            table,
            version(query, source).to(link(&BY_CLASS)),
            generation_stats.classes,
            Cell::from(generation_stats.classes - generation_stats.classes_with_tests)
                .to(link(&UNTESTED)),
            generation_stats.success_pct(),
            generation_stats.generated,
            generation_stats.kept,
            generation_stats.error_revealing.map(|(tests, _)| tests),
            fragility_free_length(release_tests),
        );
        row.suite = Some(query.suite_analysis().name.clone());
        chart.add_last(
            &table,
            3,
            &MarkLabels { category: &label(query, source), ..MarkLabels::default() },
        );
    }
    Page {
        chart: Some(chart),
        previews: vec![2],
        if_empty: NO_RELEASES,
        ..Page::new("Generation", table)
    }
}

fn untested(query: &Query<'_>) -> Page {
    let filter = query.release_filter();
    let mut table = Table::of([version_column(), Column::text("class")]);
    for (source, release_tests) in
        filter.tests_by_release(query.suite_analysis().tests_by_release())
    {
        for class in release_tests.classes.iter().filter(|class| class.generated == 0) {
            push_row!(table, version(query, source), query.unit_cell(&class.name));
        }
    }
    let page = Page {
        if_empty: "Every public class has a test.",
        ..Page::new("Classes without a test", table)
    };
    titled(query, &filter, page)
}

/// Moves what all rows have in common from the columns to the title.
pub fn titled(query: &Query<'_>, filter: &ReleaseFilter, mut page: Page) -> Page {
    if !filter.is_opened {
        return page;
    }
    let span = match [filter.source, filter.target].map(|end| end.map(|at| label(query, at))) {
        [Some(source), Some(target)] => Some(format!("{source} → {target}")),
        [source, target] => source.or(target),
    };
    let class = filter.class.as_deref().map(|class| query.wording().unit(class));
    let parts = [span, class, filter.is_repaired.then(|| "repaired".into())];
    parts.into_iter().flatten().for_each(|part| page.title += &format!(", {part}"));
    let is_for_commits = !query.project().is_of_releases();
    let known = [
        ("version", filter.source.is_some()),
        ("source_version", filter.source.is_some() || is_for_commits),
        ("target_version", filter.target.is_some()),
        ("since", filter.target.is_none()),
        ("class", filter.class.is_some() || is_for_commits),
    ];
    known.into_iter().filter(|it| it.1).for_each(|(name, _)| page.remove_column(name));
    page
}
