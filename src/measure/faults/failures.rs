//! The real faults of a project: the commits at which a test starts to fail, or the versions of a base.

use std::collections::BTreeSet;

use super::{FaultKind, FaultResult, FaultSet, SuiteResults};
use crate::measure::TestTotal;
use crate::select::{Ignored, Selection};
use crate::study::{MissKind, Name, Outcome, Position, Project, Suite, SuiteOrigin};

pub fn fault_set(
    project: &Project,
    suites: &[&Suite],
    ignored: &Ignored,
    counts: impl Fn(Position) -> bool,
) -> FaultSet {
    let mut suites = suites.to_vec();
    suites.retain(|suite| suite.origin != SuiteOrigin::Union && knows_outcomes(suite));
    let mut positions = BTreeSet::from_iter(project.failures_elsewhere.iter().copied());
    for suite in &suites {
        if project.is_of_variants() {
            positions.extend(suite.audits.keys());
        } else {
            positions.extend(commits_with_new_failures(project, suite));
        }
    }
    positions.retain(|at| counts(*at) && suites.iter().all(|suite| project.is_known(suite, *at)));

    let mut all = Vec::new();
    for suite in suites {
        let (mut techniques, mut results) = (Vec::from_iter(suite.techniques()), Vec::new());
        for &position in &positions {
            let selection =
                Selection::of(project, suite, position, ignored).expect("it is known there");
            techniques.retain(|technique| selection.techniques.contains(technique));
            results.push(result(project, suite, position, &selection));
        }
        all.push(SuiteResults {
            name: suite.name.clone(),
            is_union: false,
            left_out: 0,
            techniques,
            results,
        });
    }
    FaultSet {
        kind: if project.is_of_variants() { FaultKind::Versions } else { FaultKind::Failures },
        numbers: positions.iter().map(|position| position.number() as u32).collect(),
        suites: all,
    }
}

/// Keeps the wanted suites. The project's faults stay the same, whichever suites are looked at.
pub fn keep_suites(project: &mut Project, is_wanted: impl Fn(&Suite) -> bool) {
    for suite in project.suites.extract_if(.., |suite| !is_wanted(suite)).collect::<Vec<_>>() {
        if !project.is_of_variants() {
            let failures = commits_with_new_failures(project, &suite);
            project.failures_elsewhere.extend(failures);
        }
    }
}

/// An import may bring only selections. That no test fails is then unknown.
fn knows_outcomes(suite: &Suite) -> bool {
    suite
        .tests
        .histories()
        .flat_map(|history| history.runs())
        .any(|run| run.outcome != Outcome::Unknown)
}

fn commits_with_new_failures(project: &Project, suite: &Suite) -> BTreeSet<Position> {
    let mut failures: Vec<(Position, &Name)> = Vec::new();
    for history in suite.tests.histories() {
        let failed = history.runs().filter(|run| run.outcome.is_failure());
        failures.extend(failed.map(|run| (run.since, history.name())));
    }
    for (position, audit) in &suite.audits {
        failures.extend(audit.runs.keys().map(|test| (*position, test)));
    }
    failures.retain(|(position, test)| reveals(project, suite, *position, test));
    failures.into_iter().map(|(position, _)| position).collect()
}

/// Whether the test fails at the revision after it has passed at the baseline, and not by chance. A
/// variant's test reveals its fault by any other ending than the base's.
fn reveals(project: &Project, suite: &Suite, position: Position, test: &Name) -> bool {
    let before = project.revisions[position].baseline.and_then(|at| suite.latest_run(at, test));
    let Some((before, after)) = before.zip(suite.latest_run(position, test)) else { return false };
    let has_changed = if project.is_of_variants() {
        before.outcome != after.outcome
    } else {
        before.outcome == Outcome::Passed && after.outcome.is_failure()
    };
    let recheck = || suite.audits.get(&position)?.rechecks.get(test);
    has_changed
        && !suite.is_flaky(test)
        && recheck().is_none_or(|it| it.miss_kind == MissKind::Real)
}

fn result(
    project: &Project,
    suite: &Suite,
    position: Position,
    selection: &Selection,
) -> FaultResult {
    let mut result =
        FaultResult { is_audited: suite.audits.contains_key(&position), ..FaultResult::default() };
    for test in &selection.test_selections {
        result.available = result.available.plus(TestTotal::one(test.duration_ms));
        let selecting = selection.techniques.iter().copied().filter(|it| test.is_selected(*it));
        for technique in selecting.clone() {
            result.add_selected(technique, test.duration_ms);
        }
        if reveals(project, suite, position, &test.test) {
            result.revealing.push((test.test.clone(), selecting.collect()));
        }
    }
    result
}
