//! Every table and chart. The explorer, `report`, `plot` and `bundle` all show these.

pub mod clusters;
pub mod compare;
pub mod costs;
pub mod coverage;
#[cfg(test)]
mod default_tests;
pub mod dependencies;
pub mod faults;
pub mod flakiness;
pub mod fragility;
pub mod headline;
pub mod history;
pub mod hot_spots;
pub mod paper;
pub mod precision;
pub mod releases;
pub mod safety;
pub mod soundness;
pub mod suites;
pub mod summary;
pub mod surplus;
#[cfg(test)]
mod tests;

use super::table::{Table, push_row};
use super::topic::{Needs, Topic};

/// Those that can be asked for by name.
pub static TOPICS: &[&Topic] = &[
    &headline::HEADLINE,
    &paper::PROJECTS,
    &paper::GENERATED,
    &paper::SUITE_COVERAGE,
    &paper::RATIOS,
    &paper::CORRELATIONS,
    &paper::DEPENDENCIES,
    &paper::NO_SELECTION,
    &paper::EXCLUSIVE,
    &paper::VARIANT_COVERAGE,
    &paper::VARIANTS,
    &paper::UNION_COVERAGE,
    &paper::UNIONS,
    &paper::CLUSTER_RATIOS,
    &paper::ARGUMENTS,
    &summary::OVERVIEW,
    &summary::MEASURES,
    &summary::INTERVALS,
    &summary::FINDINGS,
    &summary::PUBLISHED,
    &history::COMMITS,
    &history::HISTORY,
    &history::RATIO_PARTS,
    &history::TEST_HISTORY,
    &compare::SUITES,
    &compare::TECHNIQUES,
    &compare::ONLY_ONE,
    &surplus::SURPLUS,
    &compare::SAVINGS,
    &compare::PAIRS,
    &precision::PRECISION,
    &precision::ADEQUATE,
    &precision::RANDOM,
    &precision::HYPOTHESES,
    &precision::DRAWN,
    &costs::COSTS,
    &dependencies::DISTRIBUTION,
    &dependencies::BY_TEST,
    &dependencies::FILES,
    &dependencies::METHODS,
    &dependencies::LIBRARIES,
    &dependencies::USES,
    &dependencies::USERS,
    &hot_spots::HOT_FILES,
    &hot_spots::HOT_METHODS,
    &hot_spots::CHANGES_TO,
    &clusters::CLUSTERS,
    &clusters::MEMBERS,
    &clusters::SHARED,
    &coverage::COVERAGE,
    &coverage::BY_CLASS,
    &coverage::BLIND_SPOTS,
    &coverage::EMPTY_CASES,
    &coverage::EMPTY_COMMITS,
    &safety::SAFETY,
    &safety::MISSES,
    &safety::AUDIT,
    &safety::AFFECTED,
    &soundness::SOUNDNESS,
    &soundness::PROBLEMS,
    &suites::SUITES,
    &suites::PROVENANCE,
    &suites::TESTS,
    &suites::BROKEN,
    &suites::SIZE,
    &releases::OVERVIEW,
    &releases::GENERATION,
    &releases::UNTESTED,
    &flakiness::FLAKINESS,
    &flakiness::BY_CLASS,
    &flakiness::FLAKY_TESTS,
    &fragility::FRAGILITY,
    &fragility::BEHAVIOUR,
    &fragility::REPAIRS,
    &fragility::SURVIVAL,
    &faults::ERRORS,
    &faults::UNREPAIRED,
    &faults::CAUSES,
    &faults::CLASSES,
    &faults::FRAGILE_TESTS,
    &faults::FAILING_TESTS,
];

pub fn find(name: &str) -> Option<&'static Topic> {
    TOPICS.iter().copied().find(|topic| topic.name == name)
}

/// The names of the tables, or of the charts.
pub fn contents(only_charts: bool) -> Table {
    let mut table = Table::new(&["name", "shows", "paper", "needs"]);
    for topic in TOPICS.iter().filter(|topic| topic.has_chart || !only_charts) {
        let needs = match topic.needs {
            Needs::Test => Some("--test"),
            Needs::Spot => Some("--dependency"),
            Needs::Nothing | Needs::AnySpan => None,
        };
        let year = topic.credit.rfind(" (").filter(|_| topic.credit != super::published::CREDIT);
        let year = year.map_or("", |start| &topic.credit[start..]);
        push_row!(
            table,
            topic.name,
            topic.about,
            topic.paper.map(|it| format!("{it}{year}")),
            needs
        );
    }
    table
}
