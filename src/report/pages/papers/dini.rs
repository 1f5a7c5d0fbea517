//! The tables and figures of Dini et al. (2016), for the projects of a study.

use super::dini_answers as answers;
use crate::measure::Ratio;
use crate::report::across_projects::pivot::{ColumnHeadings, Pivot, Summary};
use crate::report::analysis::STANDARD_TECHNIQUES;
use crate::report::chart::{HIGHER_IS_BETTER, LOWER_IS_BETTER};
use crate::report::measure::{Measure, MeasureKey};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::measures::{self, of_ratio};
use crate::report::prose::Tone;
use crate::report::query::Query;
use crate::report::screen::Screen;
use crate::report::terms::DependsOn::{Neither, RatioAndCauses};
use crate::study::Suite;
use crate::text;

/// Declares a table over all projects, which `--published` sets beside the paper's.
const fn table(name: &'static str, about: &'static str, build: fn(&Query<'_>) -> Page) -> PageSpec {
    PageSpec {
        is_compared_with_paper: |query| query.shows_published,
        ..PageSpec::new(name, about, PageAxes::STUDY, build)
    }
}

pub static PROJECTS: PageSpec =
    table("projects", "lines of code and manually written tests", projects)
        .in_paper("Table I")
        .asking("How large are the projects?")
        .depending_on(Neither);
pub static GENERATED: PageSpec = table("generated", "tests generated and kept", generated)
    .in_paper("Table II")
    .asking("How many tests were generated and kept?")
    .depending_on(Neither);
pub static SUITE_COVERAGE: PageSpec =
    table("suite-coverage", "coverage of each type of suite", |query| {
        coverage(query, SuiteRole::Main)
    })
    .in_paper("Table III")
    .asking("How much code does each suite cover?")
    .depending_on(Neither);
pub static RATIOS: PageSpec =
    table("ratios", "the share of tests selected", |query| ratios(query, SuiteRole::Main))
        .in_paper("Table IV")
        .asking("How many tests are selected in each project?")
        .depending_on(RatioAndCauses)
        .needing_only_counts()
        .shown_as(Screen::Overview, 3, "Projects");
pub static CORRELATIONS: PageSpec =
    table("correlations", "how the other suites' shares follow the first's", correlations)
        .in_paper("Table V")
        .asking("Do the suites rise and fall together?");
pub static DEPENDENCIES: PageSpec = table("dependencies", "dependencies a test", dependencies)
    .in_paper("Table VI")
    .asking("How many classes and methods does a test use?");
pub static NO_SELECTION: PageSpec =
    table("no-selection", "commits that select nothing", no_selection)
        .in_paper("Table VII")
        .asking("How often does a commit select no test?");
pub static EXCLUSIVE: PageSpec =
    table("exclusive", "commits at which only one of two suites selects", exclusive)
        .in_paper("Table VIII")
        .asking("How often is only one of two suites selected?");
pub static VARIANT_COVERAGE: PageSpec =
    table("variant-coverage", "coverage of a generator's configurations", |query| {
        coverage(query, SuiteRole::Variant)
    })
    .in_paper("Table IX")
    .asking("Do Randoop's settings change coverage?")
    .depending_on(Neither);
pub static VARIANTS: PageSpec =
    table("variants", "the share selected of a generator's configurations", |query| {
        ratios(query, SuiteRole::Variant)
    })
    .in_paper("Table X")
    .asking("Do Randoop's settings change the selection?")
    .depending_on(RatioAndCauses);
pub static UNION_COVERAGE: PageSpec =
    table("union-coverage", "coverage of suites and their unions", |query| {
        coverage(query, SuiteRole::Union)
    })
    .in_paper("Table XI")
    .asking("How much do suites cover together?")
    .depending_on(Neither);
pub static UNIONS: PageSpec =
    table("unions", "the share selected of suites and their unions", |query| {
        ratios(query, SuiteRole::Union)
    })
    .in_paper("Table XII")
    .asking("How much of a combined suite is selected?")
    .depending_on(RatioAndCauses);
pub static CLUSTER_RATIOS: PageSpec =
    table("cluster-ratios", "clusters of equal dependencies a test", cluster_ratios)
        .in_paper("Fig. 2")
        .asking("How many tests use the same classes?")
        .depending_on(Neither);
pub static ARGUMENTS: PageSpec =
    table("arguments", "methods for which Randoop found no arguments", arguments)
        .in_paper("Fig. 3")
        .asking("How often does Randoop lack arguments?")
        .depending_on(Neither);

/// The suites that the paper has figures for, in its order.
const PUBLISHED_SUITES: [&str; 6] = ["mwt", "rgt", "sgt", "rgt-b", "rgt-c", "rgt-d"];
const PUBLISHED_UNIONS: [&str; 4] = ["mwt+rgt", "mwt+sgt", "rgt-all", "mwt+rgt-all"];
const NO_FIGURES: &str = "Not recorded. `rtscope collect` and `rtscope import` add to a study.";
pub const NO_RATIO: &str = "A ratio needs selections by these techniques at a commit after the first. Python suites and imported ones lack some techniques. `rtscope collect` and `rtscope import` add commits.";
const NO_GENERATED: &str =
    "This needs a second suite. `rtscope collect --generate rgt,sgt` adds two.";
const NO_VARIANTS: &str = "This needs a generator's configurations. `rtscope collect --generate rgt,rgt-b,rgt-c,rgt-d` adds Randoop's.";

/// The role of a suite decides which of the paper's tables show it.
#[derive(Clone, Copy, PartialEq)]
enum SuiteRole {
    Main,
    /// A further configuration of a generator, such as `rgt-b`.
    Variant,
    Union,
    /// The project's own tests by method. The paper has no such suite.
    Methods,
}

/// The names of the suites that have those roles in any project, role by role.
fn suites(query: &Query<'_>, roles: &[SuiteRole]) -> Vec<String> {
    let are_named_by_user = query.analysis.narrowed.suites;
    let mut all: Vec<(&str, bool)> = Vec::new();
    for (_, analysed) in query.projects_of_commits() {
        all.extend(analysed.suites.iter().map(|suite| (&*suite.name, suite.is_union())));
    }
    if query.shows_published && !are_named_by_user {
        all.extend(PUBLISHED_SUITES.map(|name| (name, false)));
        all.extend(PUBLISHED_UNIONS.map(|name| (name, true)));
    }
    let mut names: Vec<String> = Vec::new();
    for &wanted in roles {
        for &(name, is_union) in &all {
            let role = if is_union {
                SuiteRole::Union
            } else if name == Suite::OWN_METHODS {
                SuiteRole::Methods
            } else if all.iter().any(|(family, _)| Suite::is_variant(name, family)) {
                SuiteRole::Variant
            } else {
                SuiteRole::Main
            };
            // What the user has named is shown, whatever its role.
            let is_shown = are_named_by_user || role == wanted;
            if is_shown && !names.iter().any(|known| known == name) {
                names.push(name.into());
            }
        }
    }
    names
}

/// The suites that are neither unions nor further configurations of a generator.
pub fn main_suites(query: &Query<'_>) -> Vec<String> {
    suites(query, &[SuiteRole::Main])
}

/// The cells of the table `ratios`, whose average is the study's main one.
pub fn ratio_keys(query: &Query<'_>) -> Vec<MeasureKey> {
    by_technique(query, &main_suites(query), of_ratio(query.ratio()))
}

/// The suites that a table about that role compares. Unions stand beside the main suites, as in the
/// paper, and configurations beside their family.
fn compared(query: &Query<'_>, role: SuiteRole) -> Vec<String> {
    let (own, mut names) = (suites(query, &[role]), suites(query, &[SuiteRole::Main, role]));
    names.retain(|name| match role {
        SuiteRole::Variant => own.iter().any(|each| each == name || Suite::is_variant(each, name)),
        SuiteRole::Main | SuiteRole::Union | SuiteRole::Methods => !own.is_empty(),
    });
    names
}

/// A table of averages that charts one measure. Its callers change what differs from that.
fn pivot(
    title: &str,
    headings: ColumnHeadings,
    measure_keys: Vec<MeasureKey>,
    charted: &'static Measure,
) -> Pivot {
    Pivot {
        title: title.into(),
        measure_keys,
        headings,
        is_by_technique: false,
        summary: Summary::Average,
        charted: vec![charted],
        y_label: charted.heading,
        if_empty: NO_GENERATED,
        answer: answers::average_shares,
    }
}

/// A key for the measure under each technique, and within that for each suite.
fn by_technique(
    query: &Query<'_>,
    suites: &[String],
    measure: &'static Measure,
) -> Vec<MeasureKey> {
    let mut keys = Vec::new();
    for &technique in &query.techniques {
        keys.extend(suites.iter().map(|suite| MeasureKey::new(measure, suite, Some(technique))));
    }
    keys
}

/// A key for each suite, and within that for each measure.
fn by_suite(suites: &[String], measures: &[&'static Measure]) -> Vec<MeasureKey> {
    let mut keys = Vec::new();
    for suite in suites {
        keys.extend(measures.iter().map(|measure| MeasureKey::new(measure, suite, None)));
    }
    keys
}

/// The title of a table, and what it says if it is empty.
fn title(measure: &Measure, role: SuiteRole) -> (String, &'static str) {
    let (of, if_empty) = match role {
        SuiteRole::Main if measure.ratio.is_some() => ("", NO_RATIO),
        SuiteRole::Main | SuiteRole::Methods => ("", NO_FIGURES),
        SuiteRole::Variant => (" of a generator's configurations", NO_VARIANTS),
        SuiteRole::Union => (" of suites and their unions", NO_GENERATED),
    };
    if measure.ratio.is_some() {
        (format!("Tests selected{of} ({})", measure.heading), if_empty)
    } else {
        (format!("Coverage{of}"), if_empty)
    }
}

/// Says on the page's chart which way is better.
fn directed(page: Page, direction: &'static str) -> Page {
    Page { chart: page.chart.map(|chart| chart.with_direction(direction)), ..page }
}

fn ratios(query: &Query<'_>, role: SuiteRole) -> Page {
    let (measure, suites) = (of_ratio(query.ratio()), compared(query, role));
    let (title, if_empty) = title(measure, role);
    let pivot = match role {
        SuiteRole::Union => Pivot {
            is_by_technique: true,
            ..pivot(&title, ColumnHeadings::Suite, by_suite(&suites, &[measure]), measure)
        },
        _ => pivot(
            &title,
            ColumnHeadings::TechniqueAndSuite,
            by_technique(query, &suites, measure),
            measure,
        ),
    };
    let mut pivot = Pivot { if_empty, ..pivot };
    if query.ratio() != Ratio::Time {
        pivot.y_label = "tests selected";
    }
    if role == SuiteRole::Main && !query.shows_published {
        pivot.answer = answers::range_of_projects;
    }
    let mut page = directed(pivot.page(query), LOWER_IS_BETTER);
    page.is_chart_first = !query.shows_published;
    if let Some(sentence) = describe_lagging_suites(query, &suites) {
        page.explain(sentence);
    }
    let lacking = STANDARD_TECHNIQUES.iter().filter(|it| !query.analysis.techniques.contains(it));
    let lacking: Vec<String> = lacking.map(|it| it.name().into()).collect();
    if !lacking.is_empty() && !page.table.rows.is_empty() {
        page.lead.say(Tone::Quiet, format!("Not recorded: {}.", text::enumerate(&lacking)));
    }
    page
}

/// Names the suites that were not collected to the end, whose ratios are over fewer commits than
/// their neighbours'.
pub fn describe_lagging_suites(query: &Query<'_>, shown: &[String]) -> Option<String> {
    let mut lagging = Vec::new();
    for (_, analysed) in query.projects_of_commits() {
        let (project, commits) = (&analysed.project.name, analysed.project.revisions.len());
        for suite in &analysed.project.suites {
            if suite.recorded < commits && shown.contains(&suite.name) {
                let label = query.suite_labels.of(&suite.name);
                lagging
                    .push(format!("{label} tests of {project} ({} of {commits})", suite.recorded));
            }
        }
    }
    (!lagging.is_empty()).then(|| format!("Over fewer commits: {}.", text::enumerate(&lagging)))
}

fn no_selection(query: &Query<'_>) -> Page {
    let measure_keys = by_technique(query, &main_suites(query), &measures::NO_SELECTION);
    let pivot = pivot(
        "Commits that select nothing",
        ColumnHeadings::TechniqueAndSuite,
        measure_keys,
        &measures::NO_SELECTION,
    );
    Pivot { if_empty: NO_FIGURES, y_label: "commits", answer: answers::no_selection, ..pivot }
        .page(query)
}

fn coverage(query: &Query<'_>, role: SuiteRole) -> Page {
    let charted = vec![&measures::BRANCH_COVERAGE, &measures::CLASS_COVERAGE];
    let (title, if_empty) = title(charted[0], role);
    let pivot = pivot(
        &title,
        ColumnHeadings::SuiteAndMeasure,
        by_suite(&compared(query, role), &charted),
        charted[0],
    );
    let pivot = Pivot { charted, y_label: "covered", if_empty, answer: answers::coverage, ..pivot };
    directed(pivot.page(query), HIGHER_IS_BETTER)
}

fn projects(query: &Query<'_>) -> Page {
    let mut measure_keys = vec![MeasureKey::of_project(&measures::LINES_OF_CODE)];
    measure_keys.extend(by_suite(
        &[Suite::OWN.into()],
        &[&measures::TEST_METHODS, &measures::TEST_CLASSES, &measures::RUN_TIME],
    ));
    let pivot = pivot(
        "Projects and their own tests",
        ColumnHeadings::SuiteAndMeasure,
        measure_keys,
        &measures::LINES_OF_CODE,
    );
    Pivot {
        summary: Summary::Total,
        y_label: "lines of code",
        answer: answers::sizes,
        if_empty: NO_FIGURES,
        ..pivot
    }
    .page(query)
}

fn generated(query: &Query<'_>) -> Page {
    let measures =
        [&measures::TESTS_GENERATED, &measures::TESTS_SAMPLED, &measures::TESTS_COMPILED];
    let mut measure_keys =
        by_suite(&suites(query, &[SuiteRole::Main, SuiteRole::Variant]), &measures);
    let is_sampled = |measure_key: &MeasureKey| {
        let mut all = query.projects_of_commits().flat_map(|(_, it)| &it.project.suites);
        all.any(|suite| {
            Some(&suite.name) == measure_key.suite.as_ref() && suite.generation.sampled.is_some()
        })
    };
    measure_keys.retain(|measure_key| {
        *measure_key.measure != measures::TESTS_SAMPLED || is_sampled(measure_key)
    });
    let pivot = pivot(
        "Tests generated and kept",
        ColumnHeadings::SuiteAndMeasure,
        measure_keys,
        &measures::TESTS_COMPILED,
    );
    Pivot { summary: Summary::Total, y_label: "tests kept", answer: answers::generated, ..pivot }
        .page(query)
}

fn correlations(query: &Query<'_>) -> Page {
    let suites = main_suites(query);
    let mut keys = Vec::new();
    for other in suites.iter().skip(1) {
        for measure in [&measures::R_SQUARED, &measures::SPEARMAN, &measures::KENDALL] {
            keys.push(MeasureKey::new(measure, &suites[0], None).against("vs", other));
        }
    }
    let pivot = pivot(
        "Correlation of the shares selected",
        ColumnHeadings::SuiteAndMeasure,
        keys,
        &measures::KENDALL,
    );
    Pivot { is_by_technique: true, y_label: "Kendall's τ", answer: answers::correlations, ..pivot }
        .page(query)
}

fn exclusive(query: &Query<'_>) -> Page {
    let suites = main_suites(query);
    let mut measure_keys = Vec::new();
    for (index, first) in suites.iter().enumerate() {
        for second in &suites[index + 1..] {
            measure_keys
                .push(MeasureKey::new(&measures::EXCLUSIVE, second, None).against("not", first));
            measure_keys
                .push(MeasureKey::new(&measures::EXCLUSIVE, first, None).against("not", second));
        }
    }
    let pivot = pivot(
        "Commits at which only one suite selects",
        ColumnHeadings::Suite,
        measure_keys,
        &measures::EXCLUSIVE,
    );
    Pivot { is_by_technique: true, y_label: "commits", answer: answers::exclusive, ..pivot }
        .page(query)
}

fn dependencies(query: &Query<'_>) -> Page {
    let measures = [
        &measures::DEPENDENCIES_MAX,
        &measures::DEPENDENCIES_MEAN,
        &measures::DEPENDENCIES_SD,
        &measures::LIBRARIES,
    ];
    let measure_keys = by_suite(&main_suites(query), &measures);
    let title = "Classes (file) and methods (method) per test";
    let pivot =
        pivot(title, ColumnHeadings::SuiteAndMeasure, measure_keys, &measures::DEPENDENCIES_MEAN);
    Pivot {
        is_by_technique: true,
        y_label: "dependencies, mean",
        answer: answers::dependencies,
        if_empty: NO_FIGURES,
        ..pivot
    }
    .page(&query.with_whole_methods())
}

fn cluster_ratios(query: &Query<'_>) -> Page {
    let measure_keys = by_suite(
        &suites(query, &[SuiteRole::Main, SuiteRole::Variant]),
        &[&measures::CLUSTER_RATIO],
    );
    let pivot = pivot(
        "Groups per test (lower is more alike)",
        ColumnHeadings::Suite,
        measure_keys,
        &measures::CLUSTER_RATIO,
    );
    let pivot = Pivot {
        if_empty: NO_FIGURES,
        y_label: "groups per test",
        answer: answers::clusters,
        ..pivot
    };
    Page { is_chart_first: true, ..pivot.page(query) }
}

fn arguments(query: &Query<'_>) -> Page {
    let measure_keys = by_suite(
        &suites(query, &[SuiteRole::Main, SuiteRole::Variant]),
        &[&measures::NO_ARGUMENTS],
    );
    let pivot = pivot(
        "Methods for which Randoop found no arguments",
        ColumnHeadings::Suite,
        measure_keys,
        &measures::NO_ARGUMENTS,
    );
    let if_empty = "This needs a suite from Randoop. `rtscope collect --generate rgt` adds one.";
    let pivot = Pivot { y_label: "methods chosen", if_empty, answer: answers::arguments, ..pivot };
    Page { is_chart_first: true, ..directed(pivot.page(query), LOWER_IS_BETTER) }
}
