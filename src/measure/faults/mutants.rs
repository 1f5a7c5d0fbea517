//! The mutants of one commit as a set of faults.

use rayon::prelude::*;

use super::{FaultKind, FaultResult, FaultSet, SuiteResults};
use crate::measure::TestTotal;
use crate::select::{self, Ignored};
use crate::study::{
    Mutant, MutantSample, MutantTrials, Name, Position, Project, Suite, SuiteOrigin,
};

pub fn fault_set(
    project: &Project,
    suites: &[&Suite],
    base: Position,
    sample: &MutantSample,
    ignored: &Ignored,
) -> FaultSet {
    let mut tried: Vec<(&Suite, &MutantTrials)> = Vec::new();
    for suite in suites.iter().filter(|suite| project.is_known(suite, base)) {
        let trials = suite.mutant_trials.get(&project.revisions[base].id);
        tried.extend(trials.filter(|it| !it.trials.is_empty()).map(|trials| (*suite, trials)));
    }
    let is_tried_by_all = |number: &u32| tried.iter().all(|(_, it)| it.trials.contains_key(number));
    let numbers: Vec<u32> = sample.mutants.keys().copied().filter(is_tried_by_all).collect();
    let mutants: Vec<(u32, &Mutant)> =
        numbers.iter().map(|it| (*it, &sample.mutants[it])).collect();
    let suites = tried.par_iter().map(|(suite, trials)| SuiteResults {
        name: suite.name.clone(),
        is_union: suite.origin == SuiteOrigin::Union,
        left_out: trials
            .left_out
            .iter()
            .filter(|test| suite.tests.get(base, test).is_some())
            .count(),
        techniques: suite.derived(),
        results: results(project, suite, base, trials, &mutants, ignored),
    });
    FaultSet { kind: FaultKind::Mutants(base), suites: suites.collect(), numbers }
}

/// A test that was left out, or that `--keep` has dropped, neither kills nor costs anything.
fn results(
    project: &Project,
    suite: &Suite,
    base: Position,
    tried: &MutantTrials,
    mutants: &[(u32, &Mutant)],
    ignored: &Ignored,
) -> Vec<FaultResult> {
    let takes_part = |test: &Name| !tried.left_out.contains(test);
    let runs = suite.tests.at(base).filter(|(test, _)| takes_part(test));
    let available =
        runs.map(|(_, run)| TestTotal::one(run.duration_ms)).fold(TestTotal::NONE, TestTotal::plus);
    let (techniques, variants): (_, Vec<&Mutant>) =
        (suite.derived(), mutants.iter().map(|it| it.1).collect());
    let selections = select::select_for_mutants(project, suite, base, &variants, ignored);

    let mut results = Vec::new();
    for ((number, _), selected) in mutants.iter().zip(selections) {
        let trial = &tried.trials[number];
        let mut result =
            FaultResult { is_audited: trial.is_audited, available, ..FaultResult::default() };
        for test in selected.iter().filter(|it| takes_part(it.test)) {
            for &technique in techniques.iter().filter(|it| test.techniques.has(**it)) {
                result.add_selected(technique, test.duration_ms);
            }
        }
        for test in trial.killing_tests() {
            if takes_part(test) && suite.tests.get(base, test).is_some() {
                // A sweep gives the tests in the order of their names.
                let found = selected
                    .binary_search_by_key(&test, |it| it.test)
                    .map(|at| selected[at].techniques);
                let selecting =
                    techniques.iter().copied().filter(|it| found.is_ok_and(|set| set.has(*it)));
                result.revealing.push((test.clone(), selecting.collect()));
            }
        }
        results.push(result);
    }
    results
}
