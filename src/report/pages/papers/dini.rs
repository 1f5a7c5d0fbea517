//! The tables and figures of Dini et al. (2016), for the projects of a study.

use crate::report::across_projects::measure_key::MeasureKey;
use crate::report::across_projects::pivot::{Layout, Pivot, Summary};
use crate::report::measures::{
    Measure, of_ratio, {self as m},
};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::prose::Tone;
use crate::report::query::{Detail, Query};
use crate::report::screen::Screen;
use crate::report::table::column::Column;
use crate::report::table::{Table, push_row};
use crate::report::terms::DependsOn::{Neither, RatioAndCauses};
use crate::select::Technique;
use crate::study::Suite;
use crate::text;

const fn table(name: &'static str, about: &'static str, build: fn(&Query<'_>) -> Page) -> PageSpec {
    PageSpec {
        is_compared_with_paper: |query| query.shows_published,
        ..PageSpec::new(name, about, PageAxes::STUDY, build)
    }
}

pub static PROJECTS: PageSpec =
    table("projects", "lines of code and manually written tests", projects)
        .in_paper("Table I")
        .depending_on(Neither)
        .shown_as(Screen::Overview, 6, "Projects");
pub static GENERATED: PageSpec = table("generated", "tests generated and kept", generated)
    .in_paper("Table II")
    .depending_on(Neither)
    .shown_as(Screen::Overview, 7, "Generated");
pub static SUITE_COVERAGE: PageSpec =
    table("suite-coverage", "coverage of each type of suite", |query| coverage(query, Kind::Main))
        .in_paper("Table III")
        .depending_on(Neither)
        .shown_as(Screen::Coverage, 4, "Projects");
pub static RATIOS: PageSpec =
    table("ratios", "the share of tests selected", |query| ratios(query, Kind::Main))
        .in_paper("Table IV")
        .depending_on(RatioAndCauses)
        .shown_as(Screen::Overview, 1, "Ratios");
pub static CORRELATIONS: PageSpec =
    table("correlations", "how the other suites' shares follow the first's", correlations)
        .in_paper("Table V")
        .shown_as(Screen::Compare, 6, "Correlation");
pub static DEPENDENCIES: PageSpec = table("dependencies", "dependencies a test", dependencies)
    .in_paper("Table VI")
    .shown_as(Screen::Dependencies, 1, "Summary");
pub static NO_SELECTION: PageSpec =
    table("no-selection", "commits that select nothing", no_selection)
        .in_paper("Table VII")
        .shown_as(Screen::Overview, 3, "Empty");
pub static EXCLUSIVE: PageSpec =
    table("exclusive", "commits at which only one of two suites selects", exclusive)
        .in_paper("Table VIII")
        .shown_as(Screen::Compare, 7, "Exclusive");
pub static VARIANT_COVERAGE: PageSpec =
    table("variant-coverage", "coverage of a generator's configurations", |query| {
        coverage(query, Kind::Variant)
    })
    .in_paper("Table IX")
    .depending_on(Neither)
    .shown_as(Screen::Coverage, 5, "Variants");
pub static VARIANTS: PageSpec =
    table("variants", "the share selected of a generator's configurations", |query| {
        ratios(query, Kind::Variant)
    })
    .in_paper("Table X")
    .depending_on(RatioAndCauses)
    .shown_as(Screen::Overview, 4, "Variants");
pub static UNION_COVERAGE: PageSpec =
    table("union-coverage", "coverage of suites and their unions", |query| {
        coverage(query, Kind::Union)
    })
    .in_paper("Table XI")
    .depending_on(Neither)
    .shown_as(Screen::Coverage, 6, "Unions");
pub static UNIONS: PageSpec =
    table("unions", "the share selected of suites and their unions", |query| {
        ratios(query, Kind::Union)
    })
    .in_paper("Table XII")
    .depending_on(RatioAndCauses)
    .shown_as(Screen::Overview, 5, "Unions");
pub static CLUSTER_RATIOS: PageSpec =
    table("cluster-ratios", "clusters of equal dependencies a test", cluster_ratios)
        .in_paper("Fig. 2")
        .depending_on(Neither)
        .shown_as(Screen::Clusters, 1, "Ratios");
pub static ARGUMENTS: PageSpec =
    table("arguments", "methods for which Randoop found no arguments", arguments)
        .in_paper("Fig. 3")
        .depending_on(Neither)
        .shown_as(Screen::Coverage, 7, "Arguments");
pub static BY_PROJECT: PageSpec = PageSpec::new(
    "by-project",
    "the values that an average or a total is made of",
    PageAxes::STUDY,
    by_project,
);

const PUBLISHED_SUITES: [&str; 10] = [
    "mwt",
    "rgt",
    "sgt",
    "rgt-b",
    "rgt-c",
    "rgt-d",
    "mwt+rgt",
    "mwt+sgt",
    "rgt-all",
    "mwt+rgt-all",
];
const NO_FIGURES: &str = "Not recorded. `rtscope collect` and `rtscope import` add to a study.";
pub const NO_RATIO: &str = "A ratio needs selections at a commit after the first. `rtscope collect` and `rtscope import` add commits.";
const NO_GENERATED: &str =
    "This needs a second suite. `rtscope collect --generate rgt,sgt` adds two.";
const NO_VARIANTS: &str = "This needs a generator's configurations. `rtscope collect --generate rgt,rgt-b,rgt-c,rgt-d` adds Randoop's.";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Main,
    Variant,
    Union,
}

/// The names of the suites of those kinds, in any project, kind by kind.
fn suites(query: &Query<'_>, kinds: &[Kind]) -> Vec<String> {
    let measured = query.analysis.histories().flat_map(|(_, subject)| &subject.suites);
    let mut all: Vec<(&str, bool)> = measured.map(|each| (&*each.name, each.is_union())).collect();
    if query.shows_published && !query.analysis.narrowed.suites {
        all.extend(
            PUBLISHED_SUITES.map(|name| (name, name.contains('+') || name.ends_with("-all"))),
        );
    }
    let kind_of = |&(name, is_union): &(&str, bool)| match is_union {
        true => Kind::Union,
        false if all.iter().any(|(family, _)| Suite::is_variant(name, family)) => Kind::Variant,
        false => Kind::Main,
    };
    // What the user has named is shown, of whatever kind it is.
    let is_of = |kind: &Kind, suite| query.analysis.narrowed.suites || kind_of(suite) == *kind;
    let mut names: Vec<String> = Vec::new();
    for (name, _) in
        kinds.iter().flat_map(|kind| all.iter().filter(move |suite| is_of(kind, *suite)))
    {
        if !names.iter().any(|known| known == name) {
            names.push((*name).into());
        }
    }
    names
}

/// The suites that are neither unions nor further configurations of a generator.
pub fn main_suites(query: &Query<'_>) -> Vec<String> {
    suites(query, &[Kind::Main])
}

/// The cells of the table `ratios`, whose average is the study's main one.
pub fn ratio_slots(query: &Query<'_>) -> Vec<MeasureKey> {
    by_technique(query, &main_suites(query), of_ratio(query.ratio()))
}

/// Unions stand beside the main suites, as in the paper, and configurations beside their family.
fn compared(query: &Query<'_>, kind: Kind) -> Vec<String> {
    let (own, mut names) = (suites(query, &[kind]), suites(query, &[Kind::Main, kind]));
    names.retain(|name| match kind {
        Kind::Variant => own.iter().any(|each| each == name || Suite::is_variant(each, name)),
        Kind::Main | Kind::Union => !own.is_empty(),
    });
    names
}

fn pivot(title: &str, layout: Layout, slots: Vec<MeasureKey>, charted: &'static Measure) -> Pivot {
    Pivot {
        title: title.into(),
        slots,
        layout,
        is_by_technique: false,
        summary: Summary::Average,
        charted: vec![charted],
        y_label: charted.heading,
        if_empty: NO_GENERATED,
    }
}

fn by_technique(
    query: &Query<'_>,
    suites: &[String],
    measure: &'static Measure,
) -> Vec<MeasureKey> {
    let of = |technique: &Technique| {
        suites
            .iter()
            .map(|suite| MeasureKey::new(measure, suite, Some(*technique)))
            .collect::<Vec<_>>()
    };
    query.techniques.iter().flat_map(of).collect()
}

fn by_suite(suites: &[String], measures: &[&'static Measure]) -> Vec<MeasureKey> {
    let of = |suite: &String| {
        measures.iter().map(|it| MeasureKey::new(it, suite, None)).collect::<Vec<_>>()
    };
    suites.iter().flat_map(of).collect()
}

fn title(measure: &Measure, kind: Kind) -> (String, &'static str) {
    let (of, if_empty) = match kind {
        Kind::Main if measure.ratio().is_some() => ("", NO_RATIO),
        Kind::Main => ("", NO_FIGURES),
        Kind::Variant => (" of a generator's configurations", NO_VARIANTS),
        Kind::Union => (" of suites and their unions", NO_GENERATED),
    };
    let heading = if *measure == m::BRANCH_COVERAGE { "coverage" } else { measure.heading };
    (format!("{}{of}", text::capitalised(heading)), if_empty)
}

fn ratios(query: &Query<'_>, kind: Kind) -> Page {
    let (measure, suites) = (of_ratio(query.ratio()), compared(query, kind));
    let (title, if_empty) = title(measure, kind);
    let pivot = match kind {
        Kind::Union => Pivot {
            is_by_technique: true,
            ..pivot(&title, Layout::Suite, by_suite(&suites, &[measure]), measure)
        },
        _ => {
            pivot(&title, Layout::TechniqueAndSuite, by_technique(query, &suites, measure), measure)
        }
    };
    let mut page = Pivot { if_empty, ..pivot }.page(query);
    if let Some(sentence) = describe_lagging_suites(query, &suites) {
        page.explain(sentence);
    }
    let lacking = Technique::BUILT_IN.iter().filter(|it| !query.analysis.techniques.contains(it));
    let lacking: Vec<String> = lacking.map(|it| it.name().into()).collect();
    if !lacking.is_empty() && !page.table.rows.is_empty() {
        page.lead.say(Tone::Quiet, format!("Not recorded: {}.", text::enumerate(&lacking)));
    }
    page
}

/// A suite that was not collected to the end has its ratio over fewer commits than its neighbours.
fn describe_lagging_suites(query: &Query<'_>, shown: &[String]) -> Option<String> {
    let mut lagging = Vec::new();
    for (_, subject) in query.analysis.histories() {
        let (project, commits) = (&subject.project.name, subject.project.revisions.len());
        for suite in &subject.project.suites {
            if suite.recorded < commits && shown.contains(&suite.name) {
                lagging
                    .push(format!("{} of {project} ({} of {commits})", suite.name, suite.recorded));
            }
        }
    }
    (!lagging.is_empty()).then(|| format!("Over fewer commits: {}.", text::enumerate(&lagging)))
}

fn no_selection(query: &Query<'_>) -> Page {
    let slots = by_technique(query, &main_suites(query), &m::NO_SELECTION);
    let pivot =
        pivot("Commits that select nothing", Layout::TechniqueAndSuite, slots, &m::NO_SELECTION);
    Pivot { if_empty: NO_FIGURES, y_label: "commits", ..pivot }.page(query)
}

fn coverage(query: &Query<'_>, kind: Kind) -> Page {
    let charted = vec![&m::BRANCH_COVERAGE, &m::CLASS_COVERAGE];
    let (title, if_empty) = title(charted[0], kind);
    let pivot = pivot(
        &title,
        Layout::SuiteAndMeasure,
        by_suite(&compared(query, kind), &charted),
        charted[0],
    );
    Pivot { charted, y_label: "covered", if_empty, ..pivot }.page(query)
}

fn projects(query: &Query<'_>) -> Page {
    let mut slots = vec![MeasureKey::of_project(&m::LINES_OF_CODE)];
    slots.extend(by_suite(
        &[Suite::OWN.into()],
        &[&m::TEST_METHODS, &m::TEST_CLASSES, &m::RUN_TIME],
    ));
    let pivot =
        pivot("Projects and their own tests", Layout::SuiteAndMeasure, slots, &m::LINES_OF_CODE);
    Pivot { summary: Summary::Total, y_label: "lines of code", if_empty: NO_FIGURES, ..pivot }
        .page(query)
}

fn generated(query: &Query<'_>) -> Page {
    let measures = [&m::TESTS_GENERATED, &m::TESTS_SAMPLED, &m::TESTS_COMPILED];
    let mut slots = by_suite(&suites(query, &[Kind::Main, Kind::Variant]), &measures);
    let is_sampled = |slot: &MeasureKey| {
        let mut all = query.analysis.histories().flat_map(|(_, it)| &it.project.suites);
        all.any(|suite| {
            Some(&suite.name) == slot.suite.as_ref() && suite.generation.sampled.is_some()
        })
    };
    slots.retain(|slot| *slot.measure != m::TESTS_SAMPLED || is_sampled(slot));
    let pivot =
        pivot("Tests generated and kept", Layout::SuiteAndMeasure, slots, &m::TESTS_COMPILED);
    Pivot { summary: Summary::Total, y_label: "tests kept", ..pivot }.page(query)
}

fn correlations(query: &Query<'_>) -> Page {
    let suites = main_suites(query);
    let pairs = suites.iter().skip(1).flat_map(|compared_with| {
        let slots = by_suite(&suites[..1], &[&m::R_SQUARED, &m::SPEARMAN, &m::KENDALL]);
        slots.into_iter().map(move |slot| slot.against("vs", compared_with))
    });
    let pivot = pivot(
        "Correlation of the shares selected",
        Layout::SuiteAndMeasure,
        pairs.collect(),
        &m::KENDALL,
    );
    Pivot { is_by_technique: true, y_label: "Kendall's τ", ..pivot }.page(query)
}

fn exclusive(query: &Query<'_>) -> Page {
    let suites = main_suites(query);
    let mut slots = Vec::new();
    for (nth, a) in suites.iter().enumerate() {
        for b in &suites[nth + 1..] {
            slots.extend(
                [(b, a), (a, b)]
                    .map(|(a, b)| MeasureKey::new(&m::EXCLUSIVE, a, None).against("not", b)),
            );
        }
    }
    let pivot =
        pivot("Commits at which only one suite selects", Layout::Suite, slots, &m::EXCLUSIVE);
    Pivot { is_by_technique: true, y_label: "commits", ..pivot }.page(query)
}

fn dependencies(query: &Query<'_>) -> Page {
    let measures =
        [&m::DEPENDENCIES_MAX, &m::DEPENDENCIES_MEAN, &m::DEPENDENCIES_SD, &m::LIBRARIES];
    let slots = by_suite(&main_suites(query), &measures);
    let title = "Dependencies a test: classes or files under file, methods under method";
    let pivot = pivot(title, Layout::SuiteAndMeasure, slots, &m::DEPENDENCIES_MEAN);
    Pivot { is_by_technique: true, y_label: "dependencies, mean", if_empty: NO_FIGURES, ..pivot }
        .page(&query.with_whole_methods())
}

fn cluster_ratios(query: &Query<'_>) -> Page {
    let slots = by_suite(&suites(query, &[Kind::Main, Kind::Variant]), &[&m::CLUSTER_RATIO]);
    let pivot = pivot(
        "Clusters a test: the less, the more grouping saves",
        Layout::Suite,
        slots,
        &m::CLUSTER_RATIO,
    );
    Pivot { if_empty: NO_FIGURES, ..pivot }.page(query)
}

fn arguments(query: &Query<'_>) -> Page {
    let slots = by_suite(&suites(query, &[Kind::Main, Kind::Variant]), &[&m::NO_ARGUMENTS]);
    let pivot = pivot(
        "Methods for which Randoop found no arguments",
        Layout::Suite,
        slots,
        &m::NO_ARGUMENTS,
    );
    let if_empty = "This needs a suite from Randoop. `rtscope collect --generate rgt` adds one.";
    Pivot { y_label: "methods chosen", if_empty, ..pivot }.page(query)
}

fn by_project(query: &Query<'_>) -> Page {
    let Detail::Average(slot, projects) = &query.detail else { return Page::default() };
    let mut table = Table::of([
        Column::text("project"),
        Column { suite: slot.suite.clone(), ..slot.measure.column().with_bars() },
    ]);
    for &project in projects {
        let name = &*query.analysis.subjects[project].project.name;
        push_row!(table, name, slot.measured(query, project));
    }
    let names = [Some(slot.suites()), slot.technique.map(|technique| technique.name().into())];
    let names: Vec<String> = names.into_iter().flatten().filter(|name| !name.is_empty()).collect();
    Page::new(format!("By project: {} {}", slot.measure.heading, names.join(", ")), table)
}
