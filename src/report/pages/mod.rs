//! Every table and chart. The explorer, `report`, `plot` and `bundle` all show these.

#[cfg(test)]
mod answer_tests;
pub mod data_checks;
#[cfg(test)]
mod default_tests;
pub mod faults;
pub mod findings;
pub mod measures;
mod opening;
pub mod overview;
mod own_runs;
mod papers;
mod phrases;
pub mod ranks;
mod releases;
pub mod safety;
mod selection;
pub mod suites;
pub mod summary;
#[cfg(test)]
pub mod tests;

pub use papers::{claims, costs, dini, headline, precision, studies};
pub use releases::{breakages, causes, flakiness, fragility, generation, repairs};
pub use selection::{
    change_kinds, clusters, compare, coverage, dependencies, dependency_spread, end_to_end,
    extra_selections, history, hot_spots, inputs, pairs, savings,
};

use super::page::PageSpec;
use super::table::{Table, push_row};

/// Every page that can be asked for by name, in the order in which `rtscope report` lists them. A
/// line here also puts the page in the bundle and, if it is `shown_as` a view, in the explorer.
pub static PAGES: &[&PageSpec] = &[
    &overview::ANSWER,
    &overview::SPREAD,
    &headline::HEADLINE,
    &studies::DINI,
    &studies::PAYDAR,
    &studies::FRANKL,
    &dini::PROJECTS,
    &dini::GENERATED,
    &dini::SUITE_COVERAGE,
    &dini::RATIOS,
    &dini::CORRELATIONS,
    &dini::DEPENDENCIES,
    &dini::NO_SELECTION,
    &dini::EXCLUSIVE,
    &dini::VARIANT_COVERAGE,
    &dini::VARIANTS,
    &dini::UNION_COVERAGE,
    &dini::UNIONS,
    &dini::CLUSTER_RATIOS,
    &dini::ARGUMENTS,
    &summary::OVERVIEW,
    &summary::MEASURES,
    &summary::INTERVALS,
    &findings::FINDINGS,
    &summary::PUBLISHED,
    &history::COMMITS,
    &history::HISTORY,
    &history::RATIO_PARTS,
    &history::TEST_HISTORY,
    &compare::SUITES,
    &compare::TECHNIQUES,
    &compare::ONLY_ONE,
    &extra_selections::SURPLUS,
    &savings::SAVINGS,
    &pairs::PAIRS,
    &ranks::RANKS,
    &ranks::RANK_PAIRS,
    &change_kinds::CHANGE_KINDS,
    &end_to_end::END_TO_END,
    &inputs::CHANGES,
    &inputs::DEPENDENCIES_AT,
    &precision::PRECISION,
    &precision::ADEQUATE,
    &precision::RANDOM,
    &precision::HYPOTHESES,
    &precision::DRAWN,
    &costs::COSTS,
    &dependency_spread::DEPENDENCY_SPREAD,
    &dependency_spread::DISTRIBUTION,
    &dependencies::BY_TEST,
    &dependencies::FILES,
    &dependencies::METHODS,
    &dependencies::LIBRARIES,
    &dependencies::USES,
    &dependencies::USERS,
    &hot_spots::HOT_FILES,
    &hot_spots::HOT_METHODS,
    &hot_spots::CHANGES_TO,
    &clusters::MAP,
    &clusters::GROUPS,
    &clusters::THRESHOLDS,
    &clusters::CODE,
    &clusters::CLUSTERS,
    &clusters::MEMBERS,
    &clusters::SHARED,
    &coverage::COVERAGE,
    &coverage::BY_CLASS,
    &coverage::BLIND_SPOTS,
    &coverage::EMPTY_CASES,
    &coverage::EMPTY_COMMITS,
    &faults::FAULTS,
    &faults::MUTANTS,
    &faults::PAYOFF,
    &faults::PAYOFF_IN_TIME,
    &faults::FAULT_LIST,
    &faults::MUTANT,
    &faults::FAULT_SAFETY,
    &faults::MISSED_FAULTS,
    &safety::SAFETY,
    &safety::MISSES,
    &safety::AUDIT,
    &safety::AFFECTED,
    &data_checks::SOUNDNESS,
    &data_checks::PROBLEMS,
    &suites::SUITES,
    &suites::PROVENANCE,
    &suites::TESTS,
    &suites::BROKEN,
    &suites::SIZE,
    &generation::OVERVIEW,
    &generation::GENERATION,
    &generation::UNTESTED,
    &flakiness::FLAKINESS,
    &flakiness::BY_CLASS,
    &flakiness::FLAKY_TESTS,
    &fragility::FRAGILITY,
    &fragility::BEHAVIOUR,
    &repairs::REPAIRS,
    &fragility::SURVIVAL,
    &causes::BY_RELEASE,
    &causes::REASONS,
    &breakages::ERRORS,
    &breakages::UNREPAIRED,
    &breakages::CAUSES,
    &breakages::CLASSES,
    &breakages::FRAGILE_TESTS,
    &breakages::FAILING_TESTS,
];

pub fn find(name: &str) -> Option<&'static PageSpec> {
    PAGES.iter().copied().find(|spec| spec.name == name)
}

/// The names of the tables, or of the charts.
pub fn contents(only_charts: bool) -> Table {
    let mut table = Table::new(&["name", "shows", "paper", "needs"]);
    for spec in PAGES.iter().filter(|spec| spec.has_chart || !only_charts) {
        let needs = spec.argument.needed_option();
        push_row!(table, spec.name, spec.about, spec.short_citation(), needs);
    }
    table
}
