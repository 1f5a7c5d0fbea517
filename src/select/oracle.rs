//! Selection, checked against naive answers that look only at the toy programs themselves.

use proptest::prelude::*;

use super::techniques::{ChangedRevision, ChangesSelecting, Definition};
use super::{Ignored, IndexedChanges, Reason, Rule, Selection, TECHNIQUES, Technique};
use crate::study::toy::{self, Execution, World};
use crate::study::{Cause, DependencyKind, Position};

fn reads_a_change(old: &World, new: &World, run: &Execution) -> bool {
    run.read.iter().any(|&resource| old.resources[resource] != new.resources[resource])
}

fn naive_file(old: &World, new: &World, run: &Execution) -> bool {
    run.loaded.iter().any(|&class| old.classes[class] != new.classes[class])
}

fn naive_method(old: &World, new: &World, run: &Execution) -> bool {
    run.loaded.iter().any(|&class| {
        let (before, after) = (&old.classes[class], &new.classes[class]);
        let ran_name = |name| run.ran.iter().any(|(owner, key)| (*owner, key.0) == (class, name));
        let is_edited = |key: &toy::Key| before.method(*key) != after.method(*key);
        let ran_inherited =
            |key: &toy::Key| run.ran.contains(&(old.resolve(class, *key).unwrap(), *key));
        let listed = |class: &toy::Class| Vec::from_iter(class.methods.iter().map(|(key, _)| *key));
        before.parent != after.parent
            || before.keys().iter().any(|key| is_edited(key) && ran_name(key.0))
            || after.keys().difference(&before.keys()).any(ran_inherited)
            || (run.reflected.contains(&class) && listed(before) != listed(after))
    })
}

/// A rule that is blind to traces: each change to a class selects the suite's first test.
fn first_test_for_any_class(revision: &ChangedRevision<'_>) -> Option<ChangesSelecting> {
    assert!(revision.project.is_known(revision.suite, revision.position));
    let is_to_class = |at: &usize| revision.changes[*at].subject.kind == DependencyKind::Unit;
    let changes: Vec<usize> = (0..revision.changes.len()).filter(is_to_class).collect();
    Some(Box::new(
        move |test| if test == &*toy::test_name(0) { changes.clone() } else { Vec::new() },
    ))
}

#[test]
fn an_independent_technique_selects_tests_that_file_does_not() {
    let mut old = World { builds: true, ..World::default() };
    old.classes[0].methods.push(((0, 0), Vec::new()));
    old.tests = vec![vec![toy::Step::Call(0, (0, 0))]; 2];
    let mut new = old.clone();
    new.classes[1].methods.push(((1, 0), Vec::new()));
    let project = toy::project("toy", &[old, new]);
    let suite = &project.suites[0];

    let edge = Technique::EDGE.index();
    let mut definitions = TECHNIQUES[..=edge].to_vec();
    definitions[edge] =
        Definition { rule: Rule::Independent(first_test_for_any_class), ..definitions[edge] };
    let changes = super::changes(&project, suite, Position::new(1));
    let changes: Vec<_> = changes.iter().collect();
    let revision = ChangedRevision {
        project: &project,
        suite,
        position: Position::new(1),
        baseline: Some(Position::FIRST),
        changes: &changes,
    };
    let indexed = IndexedChanges::for_techniques(&definitions, &revision, &[].into());
    let (mut reasons, mut found) = (Vec::new(), Vec::new());
    super::sweep(suite, suite.tests.histories(), &[indexed], |visited| {
        visited.find_reasons(&mut reasons);
        for found_reason in &reasons {
            let by = [Technique::FILE, Technique::EDGE].map(|it| found_reason.selecting().has(it));
            found.push((visited.history.name().clone(), found_reason.reason, by));
        }
    });
    let reason = Reason::Reached { change: 0, cause: Cause::Code };
    assert_eq!(found, [(toy::test_name(0), reason, [false, true])]);
}

proptest! {
    #![proptest_config(toy::seeded(400))]

    #[test]
    fn techniques_agree_with_the_oracle_and_miss_no_change_of_behaviour(history in toy::histories()) {
        let project = toy::project("toy", &history);
        let mut baseline: Option<&World> = None;
        for (position, new) in Position::enumerate(&history) {
            let select = |ignored: &Ignored| Selection::of(&project, &project.suites[0], position, ignored);
            let (Some(all), Some(code)) = (select(&[].into()), select(&[Cause::Resource, Cause::New].into())) else {
                prop_assert!(!new.builds);
                continue;
            };
            prop_assert_eq!(all.test_selections.len(), new.tests.len());
            for (test, (test_selection, by_code)) in all.test_selections.iter().zip(&code.test_selections).enumerate() {
                let decide = |test_selection: &super::TestSelection| [Technique::FILE, Technique::METHOD].map(|each| test_selection.is_selected(each));
                let Some(old) = baseline.filter(|old| test < old.tests.len()) else {
                    prop_assert_eq!((decide(test_selection), decide(by_code)), ([true; 2], [false; 2]));
                    continue;
                };
                let run = old.execute(test);
                let naive = [naive_file(old, new, &run), naive_method(old, new, &run)];
                prop_assert_eq!(decide(by_code), naive, "test {} at {:?}", test, position);
                let [file, method] = decide(test_selection);
                prop_assert_eq!([file, method], naive.map(|code| code || reads_a_change(old, new, &run)));
                prop_assert!(file || !method);
                let finer = [Technique::BLOCK, Technique::EDGE].map(|each| test_selection.is_selected(each));
                prop_assert!(finer == [false; 2] || method);
                prop_assert!(finer == [true; 2] || run.behaviour == new.execute(test).behaviour, "a missed test");
            }
            baseline = Some(new);
        }
    }
}
