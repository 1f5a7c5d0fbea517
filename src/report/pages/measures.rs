//! Every figure that sums up a suite or a pair of suites, under the name that published tables use.

use std::collections::BTreeSet;

use super::{
    clusters, compare, coverage, dependencies, flakiness, fragility, generation, history, suites,
};
use crate::measure::statistics::{kendall_tau_b, r_squared, sample_standard_deviation, spearman};
use crate::measure::{self, Ratio, RatioEstimate};
use crate::report::measure::Measure;
use crate::report::query::Query;
use crate::report::table::Cell;
use crate::report::table::column::UnitOfMeasure;
use crate::study::{Position, RunRef};

/// The measure whose value is that ratio.
pub fn of_ratio(ratio: Ratio) -> &'static Measure {
    match ratio {
        Ratio::Paper => &SELECTION_RATIO,
        Ratio::Pooled => &POOLED_RATIO,
        Ratio::Time => &TIME_SHARE,
    }
}

/// Declares each measure from its name, heading, unit, the page behind it, its meaning, and the
/// function that works it out. Further fields of [`Measure`] may follow in braces.
macro_rules! measures {
    ($($id:ident: $name:literal, $heading:literal, $unit:ident, $behind:path, $meaning:literal, $value:expr $(, { $field:ident: $setting:expr })?;)+) => {
        $(pub static $id: Measure = Measure {
            $($field: $setting,)?
            ..Measure::new($name, $heading, UnitOfMeasure::$unit, $meaning, &$behind, $value)
        };)+
        #[cfg(test)]
        static MEASURES: &[&Measure] = &[$(&$id),+];
    };
}

measures! {
    SELECTION_RATIO: "selection_ratio_pct", "paper's ratio", Percent, history::RATIO_PARTS,
        "Mean of selected / available tests, over the commits that select at least one. The first commit counts, at 100%. This is the ratio of Dini et al. (2016).",
        |query| ratio(query, Ratio::Paper), { ratio: Some(Ratio::Paper) };
    POOLED_RATIO: "pooled_ratio_pct", "pooled ratio", Percent, history::RATIO_PARTS,
        "All selected / all available tests, after the first commit.",
        |query| ratio(query, Ratio::Pooled), { ratio: Some(Ratio::Pooled) };
    TIME_SHARE: "time_share_pct", "share of test time", Percent, history::RATIO_PARTS,
        "Time of the selected tests / time of all, after the first commit. A test that was not run counts with its latest duration.",
        |query| ratio(query, Ratio::Time), { ratio: Some(Ratio::Time) };
    NO_SELECTION: "no_selection_pct", "commits that select nothing", Percent, coverage::EMPTY_COMMITS,
        "Commits that select nothing / commits that build.",
        |query| query.comparable_series(query.focus.suite).no_selection_pct(query.focus.technique).into();
    SELECTIONS: "selections", "selections", Count, history::HISTORY,
        "Selected tests, summed over the commits after the first.",
        |query| query.comparable_series(query.focus.suite).selections(query.focus.technique).into();
    R_SQUARED: "r_squared", "R²", Coefficient, compare::SUITES,
        "The square of Pearson's correlation between two sides' shares of tests selected, over all commits that build, zeros included. Undefined if a side is constant.",
        |query| correlation(query, r_squared);
    SPEARMAN: "spearman", "ρ", Coefficient, compare::SUITES,
        "Spearman's rank correlation between two sides' shares of tests selected, over all commits that build, zeros included. Undefined if a side is constant.",
        |query| correlation(query, spearman);
    KENDALL: "kendall", "τ", Coefficient, compare::SUITES,
        "Kendall's tau-b between two sides' shares of tests selected, over all commits that build, zeros included. Undefined if a side is constant.",
        |query| correlation(query, kendall_tau_b);
    EXCLUSIVE: "exclusive_commits_pct", "commits where only one selects", Percent, compare::ONLY_ONE,
        "Commits at which the first suite selects something and the second nothing / commits that build.",
        |query| compare::of_suites(query).exclusive_pct().into();
    DEPENDENCIES_MAX: "dependencies_max", "max", Count, dependencies::BY_TEST,
        "The most dependencies of any test at the last commit.",
        |query| dependency_counts(query).into_iter().reduce(f64::max).map(|max| max as u64).into();
    DEPENDENCIES_MEAN: "dependencies_mean", "mean", Count, dependencies::BY_TEST,
        "Per test at the last commit: the project's classes that it used (file), or the methods that it ran, overloads as one (method). Its own class counts, as one for a suite outside the project.",
        |query| RatioEstimate::for_mean(dependency_counts(query).into_iter()).into(), { has_fractions: true };
    DEPENDENCIES_SD: "dependencies_sd", "sd", Count, dependencies::BY_TEST,
        "The sample standard deviation of the tests' numbers of dependencies at the last commit.",
        |query| sample_standard_deviation(&dependency_counts(query)).into(), { has_fractions: true };
    LIBRARIES: "libraries", "libs", Count, dependencies::LIBRARIES,
        "Distinct jars that the tests used at the last commit, the test framework aside.",
        libraries;
    CLUSTER_RATIO: "cluster_ratio", "clusters / tests", Coefficient, clusters::CLUSTERS,
        "Distinct sets of file dependencies, a test's own class left out / tests, at the last commit.",
        cluster_ratio;
    TEST_CLASSES: "test_classes", "classes", Count, suites::TESTS,
        "Tests at the last commit. A Java test is a test class.",
        |query| sum(query, |_| Some(1));
    TEST_METHODS: "test_methods", "methods", Count, suites::TESTS,
        "The cases of the tests at the last commit. Each instance of a parameterised one counts.",
        |query| sum(query, |run| Some(run.cases?.total));
    RUN_TIME: "run_ms", "time", Milliseconds, suites::TESTS,
        "The latest durations of the tests at the last commit, summed.",
        |query| sum(query, |run| run.duration_ms);
    BRANCH_COVERAGE: "branch_coverage_pct", "branch", Percent, coverage::BY_CLASS,
        "Branches taken / branches in the code under test at the last commit, as JaCoCo counts them.",
        |query| query.suite_analysis().coverage().and_then(|all| all.branches().percent()).into();
    CLASS_COVERAGE: "class_coverage_pct", "class", Percent, coverage::BY_CLASS,
        "Classes of which any code ran / classes in the code under test at the last commit, as JaCoCo counts them.",
        |query| query.suite_analysis().coverage().and_then(|all| all.classes().percent()).into();
    TESTS_GENERATED: "tests_generated", "generated", Count, suites::PROVENANCE,
        "Tests that the generator wrote, or that the folder holds.",
        |query| query.suite().generation.tests.into();
    TESTS_SAMPLED: "tests_sampled", "sampled", Count, suites::PROVENANCE,
        "The generated tests that were recorded: all, or a seeded sample.",
        |query| query.suite().generation.sampled.or(query.suite().generation.tests).into();
    TESTS_COMPILED: "tests_compiled", "kept", Count, suites::BROKEN,
        "The recorded tests that compile at every commit that builds.",
        |query| query.suite().generation.tests.map(|_| query.suite().always_compiling()).into();
    TESTS_FAILING: "tests_failing_where_written", "failing", Count, suites::TESTS,
        "Tests that count and do not pass at the commit that they were written for.",
        failing_where_written;
    NO_ARGUMENTS: "no_arguments_pct", "methods without arguments", Percent, suites::PROVENANCE,
        "Randoop's choices of a method for which it found no arguments / all its choices.",
        no_arguments;
    LINES_OF_CODE: "lines_of_code", "lines", Count, suites::SIZE,
        "Lines that are neither blank nor comment, in the tracked files that were compiled at the last commit, the project's tests included.",
        |query| lines_of_code(query, true);
    MAIN_LINES_OF_CODE: "main_lines_of_code", "lines without tests", Count, suites::SIZE,
        "Lines of code without the project's tests.",
        |query| lines_of_code(query, false);
    VERSIONS: "versions", "releases", Count, generation::GENERATION,
        "Releases for which tests were generated.",
        |query| query.suite_analysis().tests_by_release().len().into();
    GENERATION_SUCCESS: "generation_success_mean_pct", "tested", Percent, generation::GENERATION,
        "Public classes with at least one generated test / public classes; the mean over releases.",
        generation::mean_success;
    ERROR_REVEALING: "classes_with_error_tests_pct", "errors", Percent, generation::GENERATION,
        "Classes for which Randoop wrote an error-revealing test / public classes, over all releases.",
        generation::error_revealing;
    FLAKY_CLASSES: "classes_with_flaky_tests_pct", "flaky", Percent, flakiness::BY_CLASS,
        "Classes with a test that fails in any of its runs alone / classes with a test that compiles, over all releases.",
        |query| generation::generation_stats(query).flakiness.and_then(|it| it.flaky_classes_pct()).into();
    FLAKINESS_OF_THOSE: "flakiness_of_those_classes_mean_pct", "of theirs", Percent, flakiness::BY_CLASS,
        "Flaky tests / tests of a class; the mean over the classes that have a flaky test.",
        |query| generation::generation_stats(query).flakiness.map(|it| Cell::defined(it.of_flaky_classes().value())).into();
    FRAGILITY_FREE: "fragility_free_length", "free", Count, fragility::FRAGILITY,
        "The most releases in a row, from the next on, at which all of one release's tests compile.",
        |query| query.suite_analysis().tests_by_release().values().filter_map(measure::fragility_free_length).max().into();
}

fn ratio(query: &Query<'_>, ratio: Ratio) -> Cell {
    query.comparable_series(query.focus.suite).ratio_pct(ratio, query.focus.technique).into()
}

fn correlation(query: &Query<'_>, statistic: fn(&[f64], &[f64]) -> Option<f64>) -> Cell {
    let comparison = compare::of_suites(query);
    if comparison.positions.is_empty() {
        return Cell::default();
    }
    Cell::defined(comparison.correlation(statistic))
}

fn dependency_counts(query: &Query<'_>) -> Vec<f64> {
    let dependency_counts = query.suite_analysis().dependency_counts(&query.ignored);
    dependency_counts
        .iter()
        .filter_map(|counts| Some(counts.of(query.focus.technique)? as f64))
        .collect()
}

fn libraries(query: &Query<'_>) -> Cell {
    let dependency_counts = query.suite_analysis().dependency_counts(&query.ignored);
    let distinct: BTreeSet<_> =
        dependency_counts.iter().flat_map(|counts| &counts.libraries).collect();
    let is_known = !query.suite().is_of_line_coverage();
    (is_known && !dependency_counts.is_empty()).then_some(distinct.len()).into()
}

fn cluster_ratio(query: &Query<'_>) -> Cell {
    let clusters = query.suite_analysis().clusters();
    let tests: usize = clusters.iter().map(Vec::len).sum();
    (tests > 0).then(|| clusters.len() as f64 / tests as f64).into()
}

/// The sum over the tests at the last commit. It is unknown if any test's part is.
fn sum(query: &Query<'_>, part: fn(RunRef<'_>) -> Option<u32>) -> Cell {
    let runs = query.last().map(|last| query.suite().tests.at(last));
    runs.and_then(|runs| runs.map(|(_, run)| part(run).map(u64::from)).sum::<Option<u64>>()).into()
}

fn failing_where_written(query: &Query<'_>) -> Cell {
    let runs = query.project().written_at(query.suite()).map(|at| query.suite().tests.at(at));
    runs.map(|runs| runs.filter(|(_, run)| run.outcome.is_failure()).count()).into()
}

fn no_arguments(query: &Query<'_>) -> Cell {
    let [without, chosen] = [
        query.suite().generation.methods_without_arguments,
        query.suite().generation.methods_chosen,
    ];
    without.zip(chosen).and_then(|(part, all)| measure::percent(part as f64, all as f64)).into()
}

/// The size of the base of a project of variants, or else of the last revision that built.
fn lines_of_code(query: &Query<'_>, counts_tests: bool) -> Cell {
    let project = query.project();
    let position =
        if project.is_of_variants() { Some(Position::FIRST) } else { project.last_built() };
    let Some(lines) = position.and_then(|position| project.revisions[position].lines_of_code)
    else {
        return Cell::default();
    };
    let test_lines = if counts_tests { lines.tests } else { 0 };
    Cell::from(u64::from(lines.main) + u64::from(test_lines))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_defines_each_measure_as_the_explorer_does() {
        let row = |it: &&super::Measure| format!("| `{}` | {} |\n", it.name, it.meaning);
        let table: String = super::MEASURES.iter().map(row).collect();
        assert!(
            include_str!("../../../docs/measures.md").contains(&table),
            "it should hold:\n{table}"
        );
    }
}
