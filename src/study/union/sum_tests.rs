//! A union is the sum of its parts, however their tests and their states differ.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use crate::measure::{self, ProjectChanges, Series};
use crate::select::{Ignored, Selection};
use crate::study::{Cause, DependencyState, Digest, Position, Project, Suite, Technique, toy};

const NAMES: [&str; 3] = ["mwt", "rgt", "sgt"];

/// How one part departs from the suite that the toy project has recorded.
#[derive(Debug, Clone)]
struct Departure {
    /// A bit for each test that the part lacks.
    missing_tests: u32,
    /// A revision, the number of a dependency, and its content there. `None` forgets the state.
    states: Vec<(usize, usize, Option<u8>)>,
}

fn departures() -> impl Strategy<Value = Departure> {
    let state = (0..100usize, 0..100usize, prop::option::weighted(0.9, 0..3u8));
    (any::<u32>(), prop::collection::vec(state, 0..40))
        .prop_map(|(missing_tests, states)| Departure { missing_tests, states })
}

/// States go to dependencies of every kind, as an import gives them to units too.
fn part(name: &str, recorded: &Suite, departure: &Departure) -> Suite {
    let mut part = Suite { name: name.into(), ..recorded.clone() };
    let is_missing = |test: &usize| departure.missing_tests & (1 << test) != 0;
    let missing: BTreeSet<_> = (0..32).filter(is_missing).map(toy::test_name).collect();
    part.tests.cut(|test| missing.contains(test).then_some(Position::FIRST));
    for audit in part.audits.values_mut() {
        audit.runs.retain(|test, _| !missing.contains(test));
    }
    let dependencies: Vec<_> = recorded.tests.dependencies().collect();
    for &(position, nth, content) in &departure.states {
        let Some(dependency) = dependencies.get(nth % dependencies.len().max(1)) else { break };
        let state =
            content.map(|byte| DependencyState { digest: Some(Digest::of([byte])), label: None });
        part.states.set(Position::new(position % recorded.recorded), (*dependency).clone(), state);
    }
    part
}

/// For each test and technique that selects it, the reasons in words that name no number or scope.
type Explanations = BTreeMap<(String, Technique), Vec<String>>;

/// `rename` gives the name under which a test is listed.
fn explanations(selection: &Selection, rename: impl Fn(&str) -> String) -> Explanations {
    let mut all = Explanations::new();
    for &technique in &selection.techniques {
        for test_selection in selection.selected(technique) {
            let mut reasons = Vec::new();
            for reason in test_selection.reasons(technique) {
                let change = reason.change().map(|index| &selection.changes[index]);
                let what =
                    change.map(|it| (it.subject.kind, &it.subject.name, &it.member, &it.kind));
                reasons.push(format!("{:?} {what:?}", reason.cause()));
            }
            reasons.sort();
            all.insert((rename(&test_selection.test), technique), reasons);
        }
    }
    all
}

fn name_in_union(union: &Suite, part: &Suite, test: &str) -> String {
    if union.tests.history(test).is_some() { test.into() } else { format!("{test}@{}", part.name) }
}

/// The numbers of affected and of missed tests, over all audits.
fn audit_totals(project: &Project, suite: &Suite, ignored: &Ignored) -> [usize; 2] {
    let all = measure::audit_results(project, suite, ignored);
    let missed = all.iter().map(|it| it.missed(Technique::METHOD).count());
    [all.iter().map(|it| it.affected.len()).sum(), missed.sum()]
}

proptest! {
    #![proptest_config(toy::seeded(60))]

    #[test]
    fn a_union_is_the_sum_of_its_parts(
        history in toy::histories(),
        departures in prop::array::uniform3(departures()),
        ignores_resources: bool,
    ) {
        let mut project = toy::with_misses("toy", &history);
        let recorded = project.suites.remove(0);
        project.suites = NAMES.iter().zip(&departures).map(|(name, it)| part(name, &recorded, it)).collect();
        let ignored = if ignores_resources { Ignored::from([Cause::Resource]) } else { Ignored::new() };
        let parts = project.parts("mwt+rgt+sgt").unwrap();
        let union = project.union("mwt+rgt+sgt").unwrap();
        let of_parts = Series::along(&ProjectChanges::of(&project), &project, &parts, &ignored);
        prop_assert_eq!(&of_parts.counts, &Series::of(&project, &union, &ignored).counts);

        for position in Position::range(0..history.len()) {
            let Some(whole) = Selection::of(&project, &union, position, &ignored) else { continue };
            let mut expected = Explanations::new();
            for part in &parts {
                let selection = Selection::of(&project, part, position, &ignored).unwrap();
                expected.extend(explanations(&selection, |test| name_in_union(&union, part, test)));
            }
            for &technique in toy::TECHNIQUES {
                let sum = expected.keys().filter(|(_, by)| *by == technique).count();
                prop_assert_eq!(of_parts.at(position, technique).unwrap().selected.tests, sum);
            }
            prop_assert_eq!(explanations(&whole, str::to_owned), expected);
        }

        let each: Vec<_> = parts.iter().map(|part| audit_totals(&project, part, &ignored)).collect();
        let sums = [0, 1].map(|nth| each.iter().map(|totals| totals[nth]).sum::<usize>());
        prop_assert_eq!(audit_totals(&project, &union, &ignored), sums);

        let classes = |suite: &Suite| -> usize {
            measure::dependency_counts(&project, suite, &ignored).iter().map(|tally| tally.classes).sum()
        };
        prop_assert_eq!(classes(&union), parts.iter().map(|part| classes(part)).sum::<usize>());
    }

    #[test]
    fn parts_that_agree_share_their_dependencies(history in toy::histories()) {
        let mut project = toy::project("toy", &history);
        project.suites.push(Suite { name: "rgt".into(), ..project.suites[0].clone() });
        let union = project.union("mwt+rgt").unwrap();
        prop_assert!(union.tests.dependencies().eq(project.suites[0].tests.dependencies()));
    }
}
