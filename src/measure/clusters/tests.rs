use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::prelude::*;

use super::clusters;
use crate::measure::{Hierarchy, Likeness, ProjectChanges, SelectionsByTest};
use crate::select::{Ignored, Selection};
use crate::study::{
    Cause, Dependency, DependencyKind, Language, Observation, Outcome, Position, Project, Run,
    Suite, SuiteOrigin, Trace, toy,
};

/// The hierarchy of tests that use those classes. A name that ends in `.txt` is a resource, and `?`
/// stands for a missing record.
fn hierarchy_of(tests: &[(&str, &str)]) -> Hierarchy {
    let mut suite = Suite::new(Suite::OWN, SuiteOrigin::Own);
    for &(test, used) in tests {
        let observation = |name: &str| {
            let is_class = !name.ends_with(".txt");
            let kind = if is_class { DependencyKind::Unit } else { DependencyKind::Resource };
            Arc::new(Observation::new(Dependency::global(kind, name), kind.usual_cause(), []))
        };
        let trace = Trace::new(used.split_whitespace().map(observation).collect());
        let trace = (used != "?").then(|| Arc::new(trace));
        let run =
            Run { outcome: Outcome::Passed, duration_ms: None, cases: None, message: None, trace };
        suite.tests.set(Position::FIRST, &test.into(), Some(&run));
    }
    Hierarchy::of(
        &Project { language: Language::JAVA, ..Project::default() },
        &suite,
        Position::FIRST,
    )
}

/// The groups in the order of the map, each as its name and its tests.
fn described(hierarchy: &Hierarchy, percent: &str) -> Vec<String> {
    let likeness = percent.parse().unwrap();
    let groups = hierarchy.groups(likeness);
    let describe = |index: usize| {
        let tests: Vec<&str> =
            groups[index].members.iter().map(|it| &*hierarchy.tests[*it]).collect();
        format!("{}: {}", groups[index].name, tests.join(" "))
    };
    hierarchy.order(likeness).into_iter().map(describe).collect()
}

#[test]
fn groups_grow_as_the_likeness_falls_and_are_named_for_what_sets_them_apart() {
    let hierarchy = hierarchy_of(&[
        ("T1", "a.Cart a.Money a.Text a.Log"),
        ("T2", "a.Cart a.Cart$add(a.Money)#1 a.Money a.Text a.Log rates.txt"),
        ("T3", "a.Cart a.Money a.Text a.Tax"),
        ("T4", "a.Mail a.Log"),
        ("T5", "?"),
        ("T6", "?"),
        ("T7", "rates.txt"),
    ]);
    let alone = ["T5 (no record): T5", "T6 (no record): T6", "no code under test: T7"];
    let at = |percent| {
        let groups = described(&hierarchy, percent);
        assert_eq!(groups[groups.len() - 3..], alone);
        groups[..groups.len() - 3].to_vec()
    };
    assert_eq!(at("100"), ["Cart: T1", "Cart (2): T2", "Tax: T3", "Mail: T4"]);
    assert_eq!(at("76"), ["Cart: T1 T2", "Tax: T3", "Mail: T4"]);
    assert_eq!(at("75"), ["Cart: T1 T2 T3", "Mail: T4"]);
    assert_eq!(at("1"), at("75"));
    assert_eq!(described(&hierarchy, "0"), ["Cart: T1 T2 T3 T4 T7", alone[0], alone[1]]);
}

#[test]
fn groups_with_one_main_class_are_told_apart_by_a_second() {
    let hierarchy = hierarchy_of(&[
        ("ZipTest1", "Zip Buffer"),
        ("ZipTest2", "Zip Buffer"),
        ("ZipTest3", "Zip Buffer Text"),
        ("ZipTest4", "Zip"),
        ("TextTest1", "Text"),
        ("TextTest2", "Text"),
    ]);
    let mut names: Vec<String> =
        hierarchy.groups(Likeness::EQUAL).into_iter().map(|it| it.name).collect();
    names.sort();
    assert_eq!(names, ["Text", "Zip", "Zip + Text", "Zip, no Buffer"]);
}

#[test]
fn a_group_is_named_after_the_classes_under_test_and_not_their_helper() {
    let hierarchy = hierarchy_of(&[
        ("ZipTest1", "Zip Buffer"),
        ("ZipTest2", "Zip Buffer"),
        ("TarTest", "Tar Buffer"),
        ("RegressionTest12", "Mail"),
    ]);
    assert_eq!(
        described(&hierarchy, "50"),
        ["Zip, Tar: TarTest ZipTest1 ZipTest2", "Mail: RegressionTest12"]
    );
}

#[test]
fn a_group_about_many_classes_does_not_pass_for_one_about_the_first() {
    let tests = ["ATest", "BTest", "CTest", "DTest", "ETest"].map(|test| (test, "A B C D E"));
    assert_eq!(hierarchy_of(&tests).groups(Likeness::USUAL)[0].name, "A and 4 more");
}

#[test]
fn all_tests_of_a_group_share_that_much_and_no_two_groups_could_be_joined() {
    let mut random = fastrand::Rng::with_seed(2016);
    let mut used = |_| (0..12).filter(|_| random.u8(..3) == 0).map(|it| format!("C{it}")).collect();
    let sets: Vec<BTreeSet<String>> = (0..60).map(&mut used).collect();
    let texts: Vec<_> = (10..)
        .zip(&sets)
        .map(|(nth, set)| (format!("T{nth}"), Vec::from_iter(set.clone()).join(" ")))
        .collect();
    let hierarchy =
        hierarchy_of(&Vec::from_iter(texts.iter().map(|(test, set)| (&**test, &**set))));
    for likeness in Likeness::steps() {
        let are_alike = |members: &[usize]| {
            let is_shared = |class: &&String| members.iter().all(|it| sets[*it].contains(*class));
            let shared = sets[members[0]].iter().filter(is_shared).count();
            members
                .iter()
                .all(|it| 100 * shared >= usize::from(likeness.percent()) * sets[*it].len())
        };
        let groups = hierarchy.groups(likeness);
        for (index, group) in groups.iter().enumerate() {
            assert!(are_alike(&group.members), "{likeness:?}");
            for other in &groups[..index] {
                assert!(!are_alike(&[&group.members[..], &other.members].concat()), "{likeness:?}");
                assert!(other.name != group.name && other.members.len() >= group.members.len());
            }
        }
        let mut members = hierarchy.partition(likeness).concat();
        members.sort_unstable();
        assert!(members.into_iter().eq(0..sets.len()));
        let mut order = hierarchy.order(likeness);
        assert_eq!(order[0], 0);
        order.sort_unstable();
        assert!(order.into_iter().eq(0..groups.len()));
    }
}

proptest! {
    #![proptest_config(toy::seeded(20))]

    #[test]
    fn the_groups_at_100_are_the_clusters(history in toy::histories()) {
        let project = toy::project("toy", &history);
        let suite = &project.suites[0];
        let last = project.last_of(suite).unwrap_or(Position::FIRST);
        let hierarchy = Hierarchy::of(&project, suite, last);
        let names = |members: Vec<usize>| Vec::from_iter(members.into_iter().map(|it| &hierarchy.tests[it]));
        let groups = hierarchy.groups(Likeness::EQUAL).into_iter().map(|group| names(group.members));
        prop_assert_eq!(Vec::from_iter(groups), clusters(&project, suite, last));
    }

    #[test]
    fn the_cost_is_that_of_running_whole_groups_commit_by_commit(history in toy::histories(), ignores: bool) {
        let mut project = toy::project("toy", &history);
        let Some(last) = project.last_built() else { return Ok(()) };
        // A test that is gone by the last commit is in no group, but its selections count.
        project.suites[0].tests.set(last, &toy::test_name(0), None);
        let suite = &project.suites[0];
        let ignored: Ignored = ignores.then_some(Cause::Resource).into_iter().collect();
        let hierarchy = Hierarchy::of(&project, suite, last);
        let commits: Vec<Position> = project.positions().filter(|at| at.index() != 3).collect();
        let changes = ProjectChanges::of(&project);
        let by_test = SelectionsByTest::of(&changes, &project, suite, &ignored, &hierarchy.tests, commits.clone());

        let later = commits.into_iter().filter(|at| project.revisions[*at].baseline.is_some());
        let selections: Vec<Selection> = later.filter_map(|at| Selection::of(&project, suite, at, &ignored)).collect();
        let if_known = |count: usize| (!selections.is_empty()).then_some(count);
        for &technique in toy::TECHNIQUES {
            let total = selections.iter().map(|selection| selection.selected(technique).count()).sum();
            prop_assert_eq!(by_test.total(technique), if_known(total));
            for members in Likeness::steps().flat_map(|likeness| hierarchy.partition(likeness)) {
                let mut extra = 0;
                for selection in &selections {
                    let mut there = Vec::from_iter(&selection.test_selections);
                    there.retain(|it| members.iter().any(|member| hierarchy.tests[*member] == it.test));
                    let selected = there.iter().filter(|it| it.is_selected(technique)).count();
                    extra += if selected > 0 { there.len() - selected } else { 0 };
                }
                prop_assert_eq!(by_test.extra(technique, &members), if_known(extra));
            }
        }
    }
}
