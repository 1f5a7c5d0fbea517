use crate::study::SettingsHashes;
use std::ops::Range;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;
use crate::study::toy::{self, World};
use crate::study::{
    Dependency, DependencyKind, DependencyState, Digest, Outcome, Position, Run, Shard, ShardLabel,
    Suite,
};

/// What a collection of only these commits would store.
fn collected(history: &[World], commits: Range<usize>) -> Project {
    let whole = toy::project("toy", history);
    let mut part = toy::with_call_paths(
        toy::audited("toy", &history[commits.clone()]),
        &history[commits.clone()],
    );
    for (revision, like) in part.revisions.iter_mut().zip(&whole.revisions[commits]) {
        *revision = crate::study::Revision { baseline: revision.baseline, ..like.clone() };
    }
    part
}

fn shards(history: &[World], of: usize) -> Vec<Project> {
    let ids: Vec<String> =
        toy::project("toy", history).revisions.into_iter().map(|it| it.id).collect();
    let shard = |number| {
        let shard = Shard { number, of };
        let own = shard.part(history.len());
        let start = history[..own.start].iter().rposition(|world| world.builds).unwrap_or(0);
        let mut project = collected(history, start..own.end);
        project.shard = Some(ShardLabel::new(shard, &ids));
        project
    };
    (1..=of).map(shard).collect()
}

fn merged(parts: Vec<Project>, allows_flaky: bool) -> Result<Merged> {
    let file = |(at, project)| (format!("{at}.db"), Study { projects: vec![project] });
    merge((1..).zip(parts).map(file).collect(), allows_flaky)
}

#[track_caller]
fn assert_refused(parts: Vec<Project>, expected: &str) {
    let refusal = format!("{:#}", merged(parts, true).err().expect("a refusal"));
    assert!(refusal.contains(expected), "{refusal}");
}

/// Nine commits, which all build.
fn history() -> Vec<World> {
    let mut history =
        toy::histories().new_tree(&mut TestRunner::deterministic()).unwrap().current();
    for world in &mut history {
        world.builds = true;
    }
    history
}

proptest! {
    #![proptest_config(toy::seeded(64))]

    #[test]
    fn shards_in_any_order_merge_into_what_one_run_stores(history in toy::histories(), of in 1..12usize, seed: u64) {
        let mut parts = shards(&history, of);
        fastrand::Rng::with_seed(seed).shuffle(&mut parts);
        prop_assert_eq!(merged(parts, false).unwrap().study.projects, [toy::with_call_paths(toy::audited("toy", &history), &history)]);
    }
}

#[test]
fn windows_may_overlap_widely_and_other_projects_and_suites_come_along() {
    let history = history();
    let other = toy::project("other", &history);
    let mut whole = toy::with_call_paths(toy::audited("toy", &history), &history);
    let mut with_suite = collected(&history, 0..3);
    with_suite.suites.push(Suite { name: "more".into(), ..with_suite.suites[0].clone() });
    whole.suites.push(with_suite.suites[1].clone());
    let windows = [2..9, 0..6, 3..4].map(|commits| collected(&history, commits));
    let parts = [&windows[..], &[other.clone(), with_suite, other.clone()]].concat();
    assert_eq!(merged(parts, false).unwrap().study.projects, [whole, other]);
}

#[test]
fn a_range_stands_in_for_a_shard_only_if_the_whole_window_is_there() {
    let history = history();
    let second = shards(&history, 2).remove(1);
    let whole = merged(vec![second.clone(), collected(&history, 0..6)], false).unwrap();
    assert_eq!(whole.study.projects[0].revisions.len(), 9);
    assert_refused(vec![second, collected(&history, 1..6)], "shard 1/2 is missing");
}

#[test]
fn every_gap_is_named() {
    let history = history();
    let all = shards(&history, 4);
    assert_refused(vec![all[1].clone(), all[2].clone()], "shards 1/4 and 4/4 are missing");

    let mut unfinished = all.clone();
    unfinished[1] = collected(&history, 2..4);
    unfinished[1].shard = all[1].shard.clone();
    assert_refused(unfinished, "shard 2/4 in 2.db stops at 3aaaaaaa, before 4aaaaaaa");

    let mut with_suite = all.clone();
    with_suite[0].suites.push(Suite { name: "more".into(), ..all[0].suites[0].clone() });
    assert_refused(with_suite, "shard 4/4 in 4.db lacks commits of the suite more");

    assert_refused(vec![all[0].clone(), shards(&history, 2).remove(1)], "another division");
    assert_refused(
        vec![collected(&history, 5..9), collected(&history, 0..3)],
        "2.db ends at 2aaaaaaa, and 1.db starts at 5aaaaaaa",
    );

    let mut broken = history;
    broken[4].builds = false;
    assert_refused(
        vec![collected(&broken, 0..5), collected(&broken, 4..9)],
        "share no commit that builds",
    );
}

#[test]
fn overlaps_that_disagree_are_refused() {
    let with = |spoil: &dyn Fn(&mut Project)| {
        let mut parts = shards(&history(), 2);
        spoil(&mut parts[1]);
        parts
    };
    assert_refused(
        with(&|it| it.units.set(Position::FIRST, "toy.C2".into(), None)),
        "toy.C2 is other code",
    );
    assert_refused(with(&|it| it.revisions[0].built = false), "builds in only one");
    assert_refused(
        with(&|it| it.suites[0].tests.set(Position::FIRST, &toy::test_name(1), None)),
        "test toy.T01",
    );

    let mut parts = shards(&history(), 2);
    for (part, label) in parts.iter_mut().zip(["8", "17"]) {
        let state = DependencyState { digest: Some(Digest::of(label)), label: Some(label.into()) };
        part.suites[0].states.set(
            Position::FIRST,
            Dependency::global(DependencyKind::Setting, "JDK"),
            Some(state),
        );
    }
    assert_refused(parts, "the setting JDK differs (8 against 17)");

    let mut parts = shards(&history(), 2);
    for (part, settings) in parts.iter_mut().zip(["defaults", "maven.args:1"]) {
        let hashes = vec![("key".into(), settings.into())];
        part.settings = Some(SettingsHashes { hashes, covers_secrets: false });
    }
    assert_refused(parts, "has settings");
}

#[test]
fn a_flaky_test_stops_a_merge_unless_allowed_and_then_the_later_run_holds() {
    let mut parts = shards(&history(), 2);
    let (test, tests) = (toy::test_name(1), &mut parts[1].suites[0].tests);
    let run = Run { outcome: Outcome::Crashed, ..tests.get(Position::FIRST, &test).unwrap().run() };
    tests.set(Position::FIRST, &test, Some(&run));

    let refusal = format!("{:#}", merged(parts.clone(), false).err().unwrap());
    assert!(refusal.contains("crashed in the other") && refusal.contains("--allow-flaky"));
    let Merged { study, tolerated } = merged(parts, true).unwrap();
    assert_eq!(study.projects[0].suites[0].tests.get(Position::new(4), &test).unwrap().run(), run);
    assert_eq!(tolerated.len(), 1);
}
