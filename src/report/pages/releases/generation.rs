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
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::study::Position;
use crate::text;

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
.asking("How do the libraries compare?")
.depending_on(DependsOn::Neither);
pub static GENERATION: PageSpec = PageSpec::of_tests_by_release(
    "generation",
    "the classes of each release that got a test",
    generation,
)
.asking("How many classes get a generated test?")
.opening_on(classes_of)
.in_paper("Table 2");
pub static UNTESTED: PageSpec = PageSpec {
    paper: Some("Table 3"),
    ..PageSpec::of_tests_by_release(
        "untested-classes",
        "the public classes that got no test",
        untested,
    )
}
.asking("Which classes got no test?")
.opening_on(classes_of);

/// The measures that sum up a project of releases.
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

/// The classes that tests were generated for, summed over the releases of the suite in focus.
fn classes_of(query: &Query<'_>) -> usize {
    if !query.project().is_of_releases() {
        return 0;
    }
    query.suite().tests_by_release.values().map(|tests| tests.classes.len()).sum()
}

/// Says how many classes got a test in the releases that pass the filter.
fn describe_success(query: &Query<'_>, filter: &ReleaseFilter) -> Option<String> {
    if !query.project().is_of_releases() {
        return None;
    }
    let releases = filter.tests_by_release(query.suite_analysis().tests_by_release());
    let releases: Vec<_> = releases.map(|(_, tests)| tests).collect();
    let stats = GenerationStats::of(releases.iter().flat_map(|tests| &tests.classes));
    (stats.classes > 0).then(|| {
        format!(
            "Summed over {}, {} of {} got a test, and {} got none.",
            text::count(releases.len(), "release"),
            stats.classes_with_tests,
            text::count(stats.classes, "public class"),
            stats.classes - stats.classes_with_tests
        )
    })
}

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

/// Names a revision on an axis or in a title. A commit goes by its number, as its id says nothing.
pub fn label(query: &Query<'_>, position: Position) -> String {
    if !query.project().is_of_releases() {
        return format!("#{}", position.number());
    }
    let release = query.project().revisions.get(position.index());
    release.map(|release| release.id.clone()).unwrap_or_default()
}

/// The project as a sentence names it. A project of releases often has that word in its name.
pub fn library<'a>(query: &Query<'a>) -> &'a str {
    let name = &query.project().name;
    name.strip_suffix("-releases").unwrap_or(name)
}

pub fn noun(query: &Query<'_>) -> &'static str {
    if query.project().is_of_releases() { "release" } else { "commit" }
}

/// A link to the page, kept to what passes the filter.
pub fn filtered_link(spec: &'static PageSpec, filter: ReleaseFilter) -> Link {
    spec.link().about(Detail::ReleaseFilter(ReleaseFilter { is_opened: true, ..filter }))
}

/// What the generator gave, over all releases.
pub fn generation_stats(query: &Query<'_>) -> GenerationStats {
    GenerationStats::of(
        query
            .suite_analysis()
            .tests_by_release()
            .values()
            .flat_map(|release_tests| &release_tests.classes),
    )
}

/// The share of classes that got a test, as a mean over releases.
pub fn mean_success(query: &Query<'_>) -> Cell {
    let releases = query.suite_analysis().tests_by_release().values();
    let shares =
        releases.filter_map(|tests| GenerationStats::of(tests.classes.iter()).success_pct());
    RatioEstimate::for_mean(shares).value().into()
}

pub fn error_revealing(query: &Query<'_>) -> Cell {
    let all = generation_stats(query);
    all.error_revealing.and_then(|(_, classes)| percent(classes as f64, all.classes as f64)).into()
}

fn add_published_row(table: &mut Table, project: &str) {
    let keys = [project, "rgt", "published"].map(Cell::from);
    let figures = MEASURES.iter().map(|measure| published::value(project, measure.name).into());
    table.push(keys.into_iter().chain(figures)).is_published = true;
}

fn overview(query: &Query<'_>) -> Page {
    let mut table = Table::new(&["project", "suite"]);
    if query.shows_published {
        table.columns.push(Column::text("source"));
    }
    table.columns.extend(MEASURES.iter().map(|measure| measure.column()));

    // The published projects that no measured one has been set beside so far.
    let mut unpaired: Vec<&str> = Vec::new();
    if query.shows_published {
        unpaired.extend(published::projects());
    }
    let mut lasting: Vec<String> = Vec::new();
    for query in GENERATION.queries(query) {
        if !query.project().is_of_releases() {
            continue;
        }
        let mut cells =
            vec![Cell::from(&*query.project().name), Cell::from(&*query.suite_analysis().name)];
        if query.shows_published {
            cells.push("measured".into());
        }
        for measure in MEASURES {
            let link = Link {
                project: Some(query.focus.project),
                ..measure.link().suite(query.focus.suite)
            };
            cells.push(measure.cell(&query).to(link));
        }
        table.push(cells);
        if let Some(releases) = measures::FRAGILITY_FREE.cell(&query).value.number() {
            let releases = text::count(releases as usize, "release");
            lasting.push(format!("{releases} in {}", library(&query)));
        }
        let published_name = published::published_name(query.suite());
        if let Some(index) = unpaired.iter().position(|name| Some(*name) == published_name) {
            add_published_row(&mut table, unpaired.remove(index));
        }
    }
    if !query.analysis.narrowed.projects {
        for name in unpaired {
            add_published_row(&mut table, name);
        }
    }
    let answer = (!lasting.is_empty()).then(|| {
        let lasting = text::enumerate_some(lasting.into_iter(), 2);
        format!("At best, all tests of a release keep compiling for {lasting}.")
    });
    let mut page = Page { if_empty: NO_RELEASES, ..Page::new("Projects of releases", table) }
        .answering(answer);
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
    let mut releases = Vec::new();
    if query.project().is_of_releases() {
        releases.extend(
            query.release_filter().tests_by_release(query.suite_analysis().tests_by_release()),
        );
    }
    for (source, release_tests) in releases {
        let stats = GenerationStats::of(release_tests.classes.iter());
        let link = |spec| {
            filtered_link(spec, ReleaseFilter { source: Some(source), ..ReleaseFilter::default() })
        };
        let row = push_row!(
            table,
            version(query, source).to(link(&BY_CLASS)),
            stats.classes,
            Cell::from(stats.classes - stats.classes_with_tests).to(link(&UNTESTED)),
            stats.success_pct(),
            stats.generated,
            stats.kept,
            stats.error_revealing.map(|(tests, _)| tests),
            fragility_free_length(release_tests),
        );
        row.suite = Some(query.suite_analysis().name.clone());
        chart.add_last(
            &table,
            table.column_index("generation_success_pct"),
            &MarkLabels { category: &label(query, source), ..MarkLabels::default() },
        );
    }
    let previews = vec![table.column_index("untested")];
    Page { chart: Some(chart), previews, if_empty: NO_RELEASES, ..Page::new("Generation", table) }
        .answering(describe_success(query, &query.release_filter()))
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
    titled(query, &filter, page.answering(describe_success(query, &filter)))
}

/// Moves what all rows of a filtered page have in common from its columns to its title.
pub fn titled(query: &Query<'_>, filter: &ReleaseFilter, mut page: Page) -> Page {
    if !filter.is_opened {
        return page;
    }
    let ends: Vec<String> =
        [filter.source, filter.target].into_iter().flatten().map(|end| label(query, end)).collect();
    if !ends.is_empty() {
        page.title += &format!(", {}", ends.join(" → "));
    }
    if let Some(class) = &filter.class {
        page.title += &format!(", {}", query.wording().unit(class));
    }
    if let Some(reason) = &filter.reason {
        page.title += &format!(", where {reason}");
    }
    if filter.is_repaired {
        page.title += ", repaired";
    }
    // The tests of a project of commits were all written for one commit, and count as one class.
    let is_of_commits = !query.project().is_of_releases();
    for (column, is_redundant) in [
        ("version", filter.source.is_some()),
        ("source_version", filter.source.is_some() || is_of_commits),
        ("target_version", filter.target.is_some()),
        ("since", filter.target.is_none()),
        ("class", filter.class.is_some() || is_of_commits),
    ] {
        if is_redundant {
            page.remove_column(column);
        }
    }
    page
}
