//! References and mutants for a toy project.

use std::collections::BTreeSet;

use super::{class_name, test_name};
use crate::study::{
    Digest, FoundReferences, Mutant, MutantSample, MutantTrial, MutantTrials, MutatedBody, Name,
    Project, TestReferences,
};

/// Gives the suite the technique `static`. Each class names the next, except that class 2 names
/// nothing, and each test names the class of its own number.
pub fn with_references(mut project: Project) -> Project {
    for position in
        project.positions().filter(|at| project.revisions[*at].built).collect::<Vec<_>>()
    {
        let (suite, mut found) = (&mut project.suites[0], FoundReferences::default());
        for class in [0, 1, 3] {
            found.of_units.insert(class_name(class), [class_name(class + 1)].into());
        }
        for test in (0..5).filter(|test| suite.tests.get(position, &test_name(*test)).is_some()) {
            let names = [class_name(test)].into();
            found
                .of_tests
                .insert(test_name(test), TestReferences { scope: Name::default(), names });
        }
        suite.references.get_or_insert_default().update(position, found);
        suite.limited_to = None;
    }
    project
}

/// Gives the last commit that builds three mutants. The first test kills the first of them, and
/// times out on the second.
pub fn with_mutants(mut project: Project) -> Project {
    let Some(base) = project.last_built() else { return project };
    let Some((test, _)) = project.suites[0].tests.at(base).next() else { return project };
    let (first, commit) = (BTreeSet::from([test.clone()]), project.revisions[base].id.clone());
    let mutant = |number: u32| Mutant {
        unit: class_name(0),
        method: "m".into(),
        signature: "()".into(),
        line: (number > 1).then_some(number),
        instruction: number,
        operator: "MATH".into(),
        description: "replaced '+' with -".into(),
        body: (number > 1).then(|| MutatedBody::new(Digest::of("mutated"), b"abc", b"axc")),
    };
    let mutants = (1..=3).map(|number| (number, mutant(number))).collect();
    project.mutant_samples.insert(
        commit.clone(),
        MutantSample { tool: "toy 1".into(), seed: 7, population: 9, mutants },
    );
    let trials = [
        MutantTrial { is_audited: true, failed: first.clone(), ..MutantTrial::default() },
        MutantTrial { timed_out: first.clone(), ..MutantTrial::default() },
        MutantTrial { not_run: first, ..MutantTrial::default() },
    ];
    let tried = MutantTrials { left_out: BTreeSet::new(), trials: (1..).zip(trials).collect() };
    project.suites[0].mutant_trials.insert(commit, tried);
    project
}
