//! The pages on faults agree with the stored trials, and with each other.

use std::collections::BTreeSet;

use super::*;
use crate::report::Value;
use crate::report::pages::default_tests::{figure, in_project, row};
use crate::report::pages::tests::{column, on, on_every_technique, opened, sample_demo, texts};
use crate::study::{MutantTrials, Name, Study, Suite};

fn trials(suite: &Suite) -> &MutantTrials {
    suite.mutant_trials.values().next().unwrap()
}

/// The numbers of the mutants that the suite kills, straight from the study.
fn killed(study: &Study, suite: &str) -> BTreeSet<u32> {
    let suite = study.projects[0].suites.iter().find(|it| it.name == suite).unwrap();
    let trials = trials(suite).trials.iter();
    trials.filter(|(_, trial)| trial.killing_tests().next().is_some()).map(|it| *it.0).collect()
}

#[test]
fn scores_count_the_stored_kills_and_a_union_kills_what_its_parts_do() {
    let study = sample_demo();
    let [manual, random, searched] = ["mwt", "rgt", "sgt"].map(|suite| killed(&study, suite));
    on(&study, |query| {
        let table = MUTANTS.page(&query).table;
        let of = |suite, name| figure(&table, &[("suite", suite)], name) as usize;
        assert_eq!(of("rgt", "killed"), random.len());
        assert_eq!(of("mwt+sgt", "killed"), manual.union(&searched).count());
        assert_eq!(of("sgt", "only"), (&(&searched - &manual) - &random).len());
        assert_eq!(of("mwt", "only"), of("mwt-methods", "only"));
        assert!(of("sgt", "only") > 0 && of("sgt", "reached") >= of("sgt", "killed"));

        let (only, list) = opened(&query, &table, row(&table, &[("suite", "sgt")]), "only");
        assert_eq!(list.table.rows.len(), only as usize);
    });
}

#[test]
fn a_finer_technique_finds_as_much_for_less() {
    on(&sample_demo(), |query| {
        let table = PAYOFF.page(&query).table;
        for suite in ["mwt", "rgt", "sgt", "mwt+rgt"] {
            let of = |technique, name| {
                figure(
                    &table,
                    &[("suite", suite), ("technique", technique), ("kind", "mutants")],
                    name,
                )
            };
            let techniques = ["all tests", "file", "method", "edge"];
            assert!(techniques.iter().all(|it| of(it, "found") == of("all tests", "found")));
            assert!(techniques.map(|it| of(it, "tests")).is_sorted_by(|a, b| a > b), "{suite}");
            let spent = of("edge", "tests_per_find") * of("edge", "found");
            assert!((spent - 126.0 * of("edge", "tests")).abs() < 1e-6);
        }
    });
}

#[test]
fn a_kill_by_a_test_that_nothing_selects_is_counted_and_listed_as_a_miss() {
    let mut study = sample_demo();
    on_every_technique(&study, |query| {
        assert!(FAULT_SAFETY.page(&query).answer.starts_with("No. "));
    });

    // The first mutant is in `Money`, which this test neither names nor runs.
    let stranger = Name::from("tally.CustomerTest");
    let tried = study.projects[0].suites[0].mutant_trials.values_mut().next().unwrap();
    tried.trials.get_mut(&1).unwrap().failed.insert(stranger);
    on_every_technique(&study, |query| {
        let page = FAULT_SAFETY.page(&query);
        assert!(page.answer.starts_with("Yes. ") && page.answer.contains("edge missed 1"));
        let keys = [("suite", "mwt"), ("technique", "edge"), ("kind", "mutants")];
        assert_eq!(figure(&page.table, &keys, "lost"), 0.0);
        let (missed, list) = opened(&query, &page.table, row(&page.table, &keys), "missed");
        assert_eq!((missed, texts(&list.table, "test")), (1.0, vec!["CustomerTest".into()]));
    });
}

#[test]
fn suites_are_compared_only_over_the_mutants_that_all_have_tried() {
    let mut study = sample_demo();
    let random = study.projects[0].suites.iter_mut().find(|it| it.name == "rgt").unwrap();
    random.mutant_trials.values_mut().for_each(|it| it.trials.retain(|number, _| *number <= 20));
    on(&study, |query| {
        let page = MUTANTS.page(&query);
        assert!(column(&page.table, "mutants").iter().all(|it| it.number() == Some(20.0)));
        assert!(page.lead.to_string().contains("Not every suite has tried 106 more mutants."));
    });
}

#[test]
fn a_project_without_faults_has_no_score_of_zero() {
    let page = MUTANTS.page(&in_project("vectorz"));
    assert_eq!(column(&page.table, "score_pct"), Vec::<Value>::new());
    assert!(page.if_empty.contains("--mutants"));
}

#[test]
fn the_faulty_versions_of_a_c_program_are_faults_too() {
    let mut study = crate::store::sample(&["tcas".into()]).unwrap();
    study.projects.retain(|project| project.name == "tcas");
    on(&study, |query| {
        let table = FAULT_SAFETY.page(&query).table;
        let of = |name| figure(&table, &[("technique", "edge"), ("kind", "faulty versions")], name);
        assert_eq!(["audited", "revealing", "missed"].map(of), [41.0, 1598.0, 0.0]);
    });
}

#[test]
fn a_suite_is_judged_by_the_same_failing_commits_when_the_others_are_left_out() {
    let mut study = crate::store::tests::frozen_demo();
    let manual = |query: Query<'_>| {
        ["faults", "found"]
            .map(|name| figure(&FAULTS.page(&query).table, &[("suite", "mwt")], name))
    };
    assert_eq!(on(&study, manual), [4.0, 1.0]);
    crate::measure::keep_suites(&mut study.projects[0], |suite| suite.name == "mwt");
    assert_eq!(on(&study, manual), [4.0, 1.0]);
}
