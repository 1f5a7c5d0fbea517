//! A study's figures in long form, for scripts.

use super::papers::precision::{MEAN_SELECTED, mean_selected};
use crate::measure::{Adequacy, Ratio, RatioEstimate};
use crate::report::across_projects::average::AcrossProjects;
use crate::report::analysis::{SuiteAnalysis, SuiteIndex};
use crate::report::measure::{Measure, MeasureKey};
use crate::report::page::{Page, PageAxes, PageSpec, ProjectKinds};
use crate::report::pages::measures::{self, of_ratio};
use crate::report::pages::phrases::{by, share};
use crate::report::published::{self, CREDIT};
use crate::report::query::Query;
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::select::Technique;
use crate::study::Named;
use crate::text;

pub static OVERVIEW: PageSpec =
    PageSpec::new("overview", "the selection ratios, side by side", PageAxes::SERIES, overview)
        .asking("How much of this suite must run?");
pub static MEASURES: PageSpec =
    PageSpec::new("measures", "every figure, one a row", PageAxes::PROJECT, measures)
        .for_projects(ProjectKinds::All)
        .asking("What was measured in this project?");
pub static INTERVALS: PageSpec = PageSpec::new(
    "intervals",
    "every mean and ratio with its 95% interval",
    PageAxes::STUDY,
    intervals,
)
.asking("How certain are the figures?");
pub static PUBLISHED: PageSpec = PageSpec::new(
    "published",
    "the figures of Dini et al. (2016), one a row",
    PageAxes::STUDY,
    as_published,
)
.for_projects(ProjectKinds::All)
.depending_on(DependsOn::Neither)
.asking("What did Dini et al. (2016) publish?");

static OF_SERIES: &[&Measure] = &[
    &measures::SELECTION_RATIO,
    &measures::POOLED_RATIO,
    &measures::TIME_SHARE,
    &measures::NO_SELECTION,
    &measures::SELECTIONS,
];
static OF_DEPENDENCIES: &[&Measure] = &[
    &measures::DEPENDENCIES_MAX,
    &measures::DEPENDENCIES_MEAN,
    &measures::DEPENDENCIES_SD,
    &measures::LIBRARIES,
];
static OF_SUITE: &[&Measure] = &[
    &measures::TEST_CLASSES,
    &measures::TEST_METHODS,
    &measures::RUN_TIME,
    &measures::BRANCH_COVERAGE,
    &measures::CLASS_COVERAGE,
];
static OF_GENERATED: &[&Measure] = &[
    &measures::TESTS_GENERATED,
    &measures::TESTS_SAMPLED,
    &measures::TESTS_COMPILED,
    &measures::TESTS_FAILING,
];

/// For the tables that have every ratio, each under its own name.
const WHICH_RATIO: &str = "Compare techniques by pooled_ratio_pct: all selected / all available tests. \
    selection_ratio_pct is the paper's ratio, which leaves out the commits that select nothing.";

const POOLED_RATIO: &str = "The pooled ratio is all selected / all available tests, after the first commit. Lower is better.";

fn overview(query: &Query<'_>) -> Page {
    let shown = || Ratio::ALL.iter().copied().map(of_ratio).chain([&measures::NO_SELECTION]);
    let mut table = Table::of(shown().map(Measure::column));
    table.push(shown().map(|measure| measure.cell(query).to(measure.link())));
    // The paper's ratio can rank a finer technique below a coarser one, so people must ask for it.
    if query.ratio() == Ratio::Paper {
        table.notes.push(WHICH_RATIO.into());
    } else {
        let of_paper =
            table.columns.iter_mut().find(|it| it.name == measures::SELECTION_RATIO.name);
        of_paper.expect("every ratio has a column").is_for_scripts_only = true;
        table.notes.push(POOLED_RATIO.into());
    }
    table.notes.extend(query.describe_common_commits());
    let answer = of_ratio(query.ratio()).cell(query).value.number().map(|ratio| {
        let (by, tests) = (by(query.focus.technique), query.tests_of(query.focus.suite));
        query.naming_ratio(format!("Selecting {by}, {} of the {tests} must run.", share(ratio)))
    });
    Page::new("Selection ratios", table).answering(answer).noting_grain(query)
}

/// Every figure that the project has.
fn measure_keys(query: &Query<'_>) -> Vec<MeasureKey> {
    // A user who names one technique is not shown the figures that belong to no technique.
    let shows_general_figures = query.has_every_technique()
        || [Technique::FILE, Technique::METHOD].iter().all(|it| query.techniques.contains(it));
    let suites = &query.project_analysis().suites;
    let mut keys = Vec::new();
    if query.project().is_of_releases() {
        if shows_general_figures {
            for suite in suites {
                keys.extend(keys_of(super::releases::generation::MEASURES, suite, None));
            }
        }
        return keys;
    }
    for suite in suites {
        keys.extend(keys_by_technique(query, suite));
        if shows_general_figures {
            keys.extend(general_keys(suite));
        }
    }
    keys.extend(keys_of_pairs(query));
    if shows_general_figures {
        keys.extend(
            [&measures::LINES_OF_CODE, &measures::MAIN_LINES_OF_CODE].map(MeasureKey::of_project),
        );
    }
    keys
}

fn keys_of(
    measures: &[&'static Measure],
    suite: &SuiteAnalysis<'_>,
    technique: Option<Technique>,
) -> Vec<MeasureKey> {
    measures.iter().map(|measure| MeasureKey::new(measure, &suite.name, technique)).collect()
}

/// The figures of a suite under each technique. Dependencies are counted for `file` and `method` only.
fn keys_by_technique(query: &Query<'_>, suite: &SuiteAnalysis<'_>) -> Vec<MeasureKey> {
    let asked = query.own_techniques();
    let mut with_dependencies = vec![Technique::FILE, Technique::METHOD];
    if !query.has_every_technique() {
        with_dependencies.retain(|technique| asked.contains(technique));
    }
    let mut keys = Vec::new();
    for technique in Technique::in_order(asked.iter().chain(&with_dependencies).copied()) {
        if asked.contains(&technique) {
            keys.extend(keys_of(OF_SERIES, suite, Some(technique)));
        }
        if with_dependencies.contains(&technique) {
            keys.extend(keys_of(OF_DEPENDENCIES, suite, Some(technique)));
        }
        if technique == Technique::FILE {
            keys.extend(keys_of(&[&measures::CLUSTER_RATIO], suite, Some(technique)));
        }
    }
    keys
}

/// The figures of a suite that belong to no technique.
fn general_keys(suite: &SuiteAnalysis<'_>) -> Vec<MeasureKey> {
    let generation = &suite.suite().generation;
    let mut keys = keys_of(OF_SUITE, suite, None);
    if generation.tests.is_some() {
        keys.extend(keys_of(OF_GENERATED, suite, None));
    }
    if generation.methods_chosen.is_some() {
        keys.extend(keys_of(&[&measures::NO_ARGUMENTS], suite, None));
    }
    keys
}

/// The figures that compare two of the project's suites.
fn keys_of_pairs(query: &Query<'_>) -> Vec<MeasureKey> {
    let mut keys = Vec::new();
    for pair in super::selection::compare::SUITES.queries(query) {
        if pair.focus.project != query.focus.project {
            continue;
        }
        let first = query.suite_name(pair.focus.suite);
        let second = query.suite_name(pair.focus.compared_with_suite);
        let technique = Some(pair.focus.technique);
        for measure in [&measures::R_SQUARED, &measures::SPEARMAN, &measures::KENDALL] {
            keys.push(MeasureKey::new(measure, first, technique).against("vs", second));
        }
        keys.push(MeasureKey::new(&measures::EXCLUSIVE, first, technique).against("not", second));
        keys.push(MeasureKey::new(&measures::EXCLUSIVE, second, technique).against("not", first));
    }
    keys
}

/// The cells that name a figure: its suites, its technique and its measure.
fn key_cells(measure_key: &MeasureKey) -> [Cell; 3] {
    let suites = measure_key.suite.is_some().then(|| measure_key.suites());
    [
        suites.into(),
        measure_key.technique.map(Technique::name).into(),
        measure_key.measure.name.into(),
    ]
}

fn measures(query: &Query<'_>) -> Page {
    let mut table = Table::new(&["suite", "technique", "measure", "value"]);
    for measure_key in measure_keys(query) {
        table.push(
            key_cells(&measure_key)
                .into_iter()
                .chain([measure_key.measured(query, query.focus.project).into()]),
        );
    }
    if query.project().is_of_variants() {
        add_precision(&mut table, &query.with(SuiteIndex::FIRST, query.focus.technique));
    }
    if !query.project().is_of_releases() {
        table.notes.push(WHICH_RATIO.into());
        table.notes.extend(query.describe_common_commits());
    }
    let value = table.column_index("value");
    let known = table.rows.iter().filter(|row| row.cells[value].value.is_known()).count();
    let figures = text::count(table.rows.len(), "figure");
    let answer = format!("The study gives a value for {known} of this project's {figures}.");
    Page::new("Measures", table).answering(answer)
}

fn add_precision(table: &mut Table, query: &Query<'_>) {
    let (sampled, none) = (query.sampled_suites(), None::<&str>);
    push_row!(table, none, none, "versions", query.project().revisions.len() - 1);
    push_row!(table, none, none, "pool_size", sampled.pool.len());
    push_row!(table, none, none, "adequate_suite_mean_size", sampled.mean_size());
    for &adequacy in Adequacy::ALL {
        for &technique in query.techniques.iter().filter(|it| Technique::BUILT_IN.contains(it)) {
            let share = mean_selected(sampled.points.iter(), adequacy, technique);
            push_row!(table, adequacy.name(), technique.name(), MEAN_SELECTED, share);
        }
    }
}

fn intervals(query: &Query<'_>) -> Page {
    let query = &Query { shows_published: false, ..query.clone() };
    let mut table = Table::new(&[
        "project",
        "suite",
        "technique",
        "measure",
        "value",
        "low",
        "high",
        "resampled",
    ]);
    // Adds a row if the figure is a mean or a ratio, and says whether it is.
    let mut add = |project: &str, measure_key: &MeasureKey, cell: Cell| {
        let Some(sample) = cell.sample.clone() else { return false };
        let (low, high) = sample.interval().unzip();
        let figures = [cell, Cell::defined(low), Cell::defined(high), sample.size().into()];
        table.push([project.into()].into_iter().chain(key_cells(measure_key)).chain(figures));
        true
    };
    let mut averaged: Vec<MeasureKey> = Vec::new();
    for query in MEASURES.queries(query) {
        for measure_key in measure_keys(&query) {
            let cell = measure_key.measured(&query, query.focus.project).into();
            if add(&query.project().name, &measure_key, cell) && !averaged.contains(&measure_key) {
                averaged.push(measure_key);
            }
        }
    }
    // The averages are those of the table `ratios`: over its projects, for what they all have.
    let ratios = AcrossProjects::measure(query, super::papers::dini::ratio_keys(query));
    let has_averages = ratios.rows.len() > 1 && ratios.counted().next().is_some();
    if has_averages {
        let figures = ratios.with_keys(query, averaged);
        for (index, measure_key) in figures.measure_keys.iter().enumerate() {
            add(published::AVERAGE, measure_key, figures.average(index));
        }
    }
    table.notes.push(WHICH_RATIO.into());
    let low = table.column_index("low");
    let bounded = table.rows.iter().filter(|row| row.cells[low].value.is_known()).count();
    let figures = text::count(table.rows.len(), "figure");
    let answer = format!("There is enough data for a 95% interval for {bounded} of {figures}.");
    let mut page = Page::new("Intervals", table).answering(answer);
    page.explain(format!(
        "An interval needs at least {} commits, tests or projects, which are not all equal.",
        RatioEstimate::MIN_SIZE_FOR_INTERVAL
    ));
    if has_averages {
        page.explain(ratios.describe(published::AVERAGE));
    }
    page
}

fn as_published(_: &Query<'_>) -> Page {
    let mut table = Table::new(&["table", "project", "suite", "technique", "measure", "published"]);
    let text = |text: &str| if text.is_empty() { Cell::default() } else { Cell::from(text) };
    for figure in published::FIGURES.iter() {
        let value = if figure.measure == "last_commit" {
            text(&figure.value)
        } else if let Ok(count) = figure.value.parse::<u64>() {
            Cell::from(count)
        } else {
            Cell::from(figure.value.parse::<f64>().ok())
        };
        let names =
            [&figure.table, &figure.project, &figure.suite, &figure.technique, &figure.measure];
        table.push(names.map(|name| text(name)).into_iter().chain([value])).is_published = true;
    }
    let figures = text::count(table.rows.len(), "figure");
    let projects = text::count(published::projects().count(), "project");
    let answer =
        format!("They published these {figures}, on {projects}. None was measured by rtscope.");
    Page::new(format!("Published by {CREDIT}"), table).answering(answer)
}
