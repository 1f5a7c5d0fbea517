//! How much a view has to say about a project and a suite, so that it opens on something worth seeing.
//!
//! These functions run between two frames. They read only what the study stores, and derive no selection.

use crate::report::analysis::SuiteIndex;
use crate::report::query::Query;
use crate::study::{MissKind, Suite};

/// What a real project is ahead by of one that was made for teaching, whatever the two have to say.
const HEAD_START: usize = usize::MAX / 2;

/// The interest of the suite in focus. A union has none, as building one copies all its records.
fn of_suite(query: &Query<'_>, amount: impl Fn(&Suite) -> usize) -> usize {
    if query.project().is_of_releases() || query.suite_analysis().is_union() {
        return 0;
    }
    match amount(query.suite()) {
        0 => 0,
        amount if query.project().is_for_teaching => amount,
        amount => HEAD_START + amount,
    }
}

/// The interest of the project in focus. Of its suites the first, which is the project's own, leads.
fn of_project(query: &Query<'_>, amount: usize) -> usize {
    let is_first = query.focus.suite == SuiteIndex::FIRST;
    of_suite(query, |_| if amount > 0 { 2 * amount + usize::from(is_first) } else { 0 })
}

/// How often a hundred of the suite's tests ran. A test runs again when it is selected, so this
/// grows with the share that commits select.
fn runs_of_a_hundred_tests(suite: &Suite) -> usize {
    let tests = suite.tests.histories();
    let runs: usize = tests.clone().map(|history| history.events_until(suite.end())).sum();
    // Imported selections come without runs.
    100 * runs / tests.len().max(1) + suite.reported.len()
}

/// Favours the suite of which commits select most.
pub fn most_selected(query: &Query<'_>) -> usize {
    of_suite(query, runs_of_a_hundred_tests)
}

/// Favours the project that has two suites of which commits select much.
pub fn two_selected_suites(query: &Query<'_>) -> usize {
    let first_two = query.project().suites.first_chunk::<2>();
    let least = first_two.and_then(|suites| suites.iter().map(runs_of_a_hundred_tests).min());
    of_project(query, least.unwrap_or(0))
}

/// Favours the project of whose suites commits select most.
pub fn most_selected_project(query: &Query<'_>) -> usize {
    of_project(query, query.project().suites.iter().map(runs_of_a_hundred_tests).sum())
}

/// Favours the project whose first suite uses most classes, files and libraries. A generated suite
/// would win by the mere number of its own classes.
pub fn most_dependencies(query: &Query<'_>) -> usize {
    let first = query.project().suites.first();
    of_project(query, first.map_or(0, |suite| suite.tests.dependencies().len()))
}

/// The same among the projects that have coverage, which an import does not bring.
pub fn most_covered_code(query: &Query<'_>) -> usize {
    if query.project().is_imported() { 0 } else { most_dependencies(query) }
}

/// Favours the project whose commits change most files, if it is known which methods its tests ran.
pub fn most_changes(query: &Query<'_>) -> usize {
    let project = query.project();
    if !project.suites.iter().any(Suite::knows_methods) {
        return 0;
    }
    of_project(query, project.revisions.iter().skip(1).map(|revision| revision.files.len()).sum())
}

/// Favours the project with most commits, counted once for each suite that is recorded at them.
pub fn most_commits(query: &Query<'_>) -> usize {
    of_project(query, query.project().suites.iter().map(|suite| suite.recorded).sum())
}

/// Favours the suite in which audits found most real misses, and then the one with most audited commits.
pub fn most_audited(query: &Query<'_>) -> usize {
    misses_and_audits(query, |kind| kind == MissKind::Real)
}

/// Like [`most_audited`], but flaky and order-dependent misses count too.
pub fn most_missed(query: &Query<'_>) -> usize {
    misses_and_audits(query, |_| true)
}

fn misses_and_audits(query: &Query<'_>, counts: fn(MissKind) -> bool) -> usize {
    const WEIGHT_OF_A_MISS: usize = 100_000;
    of_suite(query, |suite| {
        let rechecks = suite.audits.values().flat_map(|audit| audit.rechecks.values());
        WEIGHT_OF_A_MISS * rechecks.filter(|it| counts(it.miss_kind)).count() + suite.audits.len()
    })
}

/// Favours the project whose suites have tried most mutants, and then one with audited versions.
pub fn most_faults(query: &Query<'_>) -> usize {
    let project = query.project();
    let tried = project.suites.iter().flat_map(|suite| suite.mutant_trials.values());
    let versions = project.suites.iter().filter(|_| project.is_of_variants());
    let trials: usize = tried.map(|tried| tried.trials.len()).sum();
    of_project(query, 100 * trials + versions.map(|suite| suite.audits.len()).sum::<usize>())
}

/// Favours the project with most commits whose build was timed.
pub fn most_timed(query: &Query<'_>) -> usize {
    let revisions = &query.project().revisions;
    let timed = revisions.iter().filter(|revision| revision.build_time.is_some()).count();
    of_project(query, 1 + timed)
}
