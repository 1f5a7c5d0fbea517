//! Faults are found where the toy's interpreter says so, and a miss is seen as one.

use proptest::prelude::*;

use super::*;
use crate::measure::{ProblemKind, problems};
use crate::study::toy;

proptest! {
    #![proptest_config(toy::seeded(60))]

    #[test]
    fn a_failing_commit_is_one_at_which_a_test_starts_to_fail(history in toy::histories()) {
        let project = toy::audited("toy", &history);
        let mut expected: Vec<(u32, Vec<Name>)> = Vec::new();
        for (position, revision) in Position::enumerate(&project.revisions).filter(|(_, it)| it.built) {
            let Some(baseline) = revision.baseline else { continue };
            let (old, new) = (&history[baseline], &history[position]);
            let starts_to_fail = |test: &usize| old.execute(*test).read.is_empty() && !new.execute(*test).read.is_empty();
            let tests: Vec<Name> = (0..old.tests.len().min(new.tests.len())).filter(starts_to_fail).map(toy::test_name).collect();
            if !tests.is_empty() {
                expected.push((position.number() as u32, tests));
            }
        }
        let sets = fault_sets(&project, &[&project.suites[0]], &[].into(), |_| true);
        let mut found = Vec::new();
        for set in &sets {
            for (number, result) in set.numbers.iter().zip(&set.suites[0].results) {
                found.push((*number, result.revealing.iter().map(|(test, _)| test.clone()).collect()));
                prop_assert_eq!(result.missed(Technique::METHOD).count(), 0);
            }
        }
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_kill_by_a_test_that_is_not_selected_fails_the_check_unless_the_test_is_left_out(history in toy::histories()) {
        let mut project = toy::with_mutants(toy::project("toy", &history));
        let Some((base, _)) = project.mutated_commits().next() else { return Ok(()) };
        let (killer, run) = project.suites[0].tests.at(base).next().unwrap();
        prop_assume!(run.trace().is_some_and(|trace| !trace.observations().is_empty()));
        let killer = killer.clone();
        let is_first_missed = |project: &Project| {
            let found = problems(project, &project.suites[0], &[]);
            found.iter().any(|it| it.flaw == ProblemKind::Miss && it.detail.starts_with("kills mutant 1;"))
        };
        let killed = |project: &Project| fault_sets(project, &[&project.suites[0]], &[].into(), |_| true)[0].suites[0].found(None);
        // The first mutant changes nothing that the program shows, so no technique selects a test.
        prop_assert_eq!((killed(&project), is_first_missed(&project)), (2, true));
        project.suites[0].mutant_trials.values_mut().for_each(|tried| tried.left_out = [killer.clone()].into());
        prop_assert_eq!((killed(&project), is_first_missed(&project)), (0, false));
    }
}
