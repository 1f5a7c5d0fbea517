//! The technique `static`, after STARTS (Legunsen et al., 2017). It looks at no trace.
//!
//! A change to a class selects each test from which a chain of references leads to that class at the
//! baseline. A change to a library, the test framework or the JDK selects all tests that run with
//! it. So it misses what no class file names: a class that is reached by reflection, and every file.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Basis, ChangedRevision, ChangesSelecting, Definition, Rule};
use crate::study::{
    Dependency, DependencyKind, Granularity, Name, Position, References, Technique, TestReferences,
};

pub const STATIC: Definition = Definition {
    technique: Technique::STATIC,
    selects_when: "a chain of class references leads from it to a changed class",
    needs: Granularity::Files,
    basis: Basis::References,
    rule: Rule::Independent(changes_selecting),
};

/// Follows the references backwards from each changed class, which gives every class the changes
/// that it leads to. A test then gets those of the classes that it names.
fn changes_selecting(revision: &ChangedRevision<'_>) -> Option<ChangesSelecting> {
    let (references, baseline) = (revision.suite.references.as_ref()?, revision.baseline?);
    let mut changes_of_unit: HashMap<&Name, Vec<usize>> = HashMap::default();
    let mut outside: Vec<(usize, &Dependency)> = Vec::new();
    for (index, change) in revision.changes.iter().enumerate() {
        match change.subject.kind {
            DependencyKind::Unit => {
                changes_of_unit.entry(&change.subject.name).or_default().push(index);
            }
            DependencyKind::Library | DependencyKind::Setting | DependencyKind::TestCode => {
                outside.push((index, &change.subject));
            }
            _ => {}
        }
    }
    if changes_of_unit.is_empty() && outside.is_empty() {
        return None;
    }

    let mut referrers: HashMap<&Name, Vec<&Name>> = HashMap::default();
    for (unit, names) in references.of_units.at(baseline) {
        for name in names.iter() {
            referrers.entry(name).or_default().push(unit);
        }
    }
    // For each class, the indexes in `groups` of the changed classes that it leads to.
    let groups: Vec<(&Name, Vec<usize>)> = changes_of_unit.into_iter().collect();
    let mut leads_to: HashMap<&Name, Vec<usize>> = HashMap::default();
    for (group, (changed, _)) in groups.iter().enumerate() {
        let mut pending = vec![*changed];
        while let Some(unit) = pending.pop() {
            let known = leads_to.entry(unit).or_default();
            if known.last() != Some(&group) {
                known.push(group);
                pending.extend(referrers.get(unit).into_iter().flatten());
            }
        }
    }

    let mut by_test: HashMap<Name, Vec<usize>> = HashMap::default();
    for (test, start) in references.of_tests.at(baseline) {
        let mut reached: Vec<usize> =
            start.names.iter().filter_map(|name| leads_to.get(name)).flatten().copied().collect();
        reached.sort_unstable();
        reached.dedup();
        let mut changes: Vec<usize> =
            reached.into_iter().flat_map(|group| groups[group].1.iter().copied()).collect();
        changes.extend(outside.iter().filter(|(_, it)| concerns(it, start)).map(|it| it.0));
        if !changes.is_empty() {
            by_test.insert(test.clone(), changes);
        }
    }
    if by_test.is_empty() {
        return None;
    }
    Some(Box::new(move |test| by_test.get(test).cloned().unwrap_or_default()))
}

/// Whether the test runs with that library or setting, or is made of that source file.
fn concerns(changed: &Dependency, test: &TestReferences) -> bool {
    match changed.kind {
        DependencyKind::TestCode => {
            changed.scope == test.scope && test.names.contains(&changed.name)
        }
        _ => {
            changed.scope == test.scope
                || changed.scope.is_empty() && changed.kind == DependencyKind::Setting
        }
    }
}

/// A shortest chain of references from a test to a unit. It begins with the test's own class, or for
/// a test outside the project with a unit that it names.
pub fn reference_chain(
    references: &References,
    position: Position,
    test: &str,
    unit: &Name,
) -> Option<Vec<Name>> {
    let start = &references.of_tests.get(position, test)?.names;
    let mut referrer: HashMap<&Name, Option<&Name>> = start.iter().map(|it| (it, None)).collect();
    let mut pending: VecDeque<&Name> = start.iter().collect();
    while !referrer.contains_key(unit) {
        let next = pending.pop_front()?;
        for name in references.of_units.get(position, next).into_iter().flat_map(|it| it.iter()) {
            referrer.entry(name).or_insert_with(|| {
                pending.push_back(name);
                Some(next)
            });
        }
    }
    let backwards = std::iter::successors(Some(unit), |name| referrer[name]);
    let mut chain: Vec<Name> = backwards.cloned().collect();
    chain.reverse();
    Some(chain)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::select::Selection;
    use crate::study::{Cause, toy};

    proptest! {
        #![proptest_config(toy::seeded(60))]

        #[test]
        fn it_selects_the_tests_whose_references_lead_to_a_changed_class(history in toy::histories()) {
            let project = toy::with_references(toy::project("toy", &history));
            let suite = &project.suites[0];
            for position in project.positions() {
                let Some(baseline) = project.revisions[position].baseline else { continue };
                // No change here is ignored for `static`, which knows nothing of how a class was used.
                let Some(selection) = Selection::of(&project, suite, position, &[Cause::Resource].into()) else { continue };
                let has_changed = |class: usize| selection.changes.iter().any(|it| it.subject.name == toy::class_name(class));
                for (test, closure) in [0..3, 1..3, 2..3, 3..5, 4..5].into_iter().enumerate() {
                    let name = toy::test_name(test);
                    let Some(found) = selection.test_selections.iter().find(|it| it.test == name) else { continue };
                    let has_record = suite.tests.get(baseline, &name).and_then(|it| it.trace()).is_some_and(|it| !it.observations().is_empty());
                    let expected = !has_record || closure.clone().any(has_changed);
                    prop_assert_eq!(found.is_selected(Technique::STATIC), expected);
                    if has_record {
                        let chain = reference_chain(suite.references.as_ref().unwrap(), baseline, &name, &toy::class_name(closure.end - 1));
                        prop_assert_eq!(chain, Some(closure.map(toy::class_name).collect()));
                    }
                }
            }
        }
    }
}
