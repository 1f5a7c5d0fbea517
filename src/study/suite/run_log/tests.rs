//! Records, checked against a timeline of whole runs.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::*;
use crate::study::{Cause, DependencyKind, Observation, Outcome, Timeline, Trace, toy};

const POSITIONS: usize = 8;

fn dependency(nth: u8) -> Dependency {
    Dependency::global(DependencyKind::Unit, format!("C{nth}"))
}

fn run(duration: u32, trace: Option<BTreeMap<u8, (bool, u32)>>) -> Run {
    let seen = |(nth, (is_code, edge)): (u8, (bool, u32))| {
        let cause = if is_code { Cause::Code } else { Cause::Scaffolding };
        Arc::new(Observation::new(dependency(nth), cause, 0..edge))
    };
    let trace = trace.map(|all| Arc::new(Trace::new(all.into_iter().map(seen).collect())));
    Run { outcome: Outcome::Passed, duration_ms: Some(duration), cases: None, message: None, trace }
}

/// Set in any order, some of them twice.
fn both() -> impl Strategy<Value = (RunLog, Timeline<Name, Run>)> {
    let trace = prop::collection::btree_map(0..5u8, (any::<bool>(), 0..3u32), 0..5);
    let runs = (0..3u32, prop::option::weighted(0.8, trace)).prop_map(|(ms, it)| run(ms, it));
    let event = (0..POSITIONS, 0..4usize, prop::option::weighted(0.8, runs));
    prop::collection::vec(event, 0..30).prop_map(|events| {
        let (mut records, mut plain) = (RunLog::default(), Timeline::default());
        for (position, test, run) in events {
            records.set(Position::new(position), &toy::test_name(test), run.as_ref());
            plain.set(Position::new(position), toy::test_name(test), run);
        }
        (records, plain)
    })
}

fn assert_alike(records: &RunLog, plain: &Timeline<Name, Run>) {
    for position in Position::range(0..2 * POSITIONS) {
        let mut found = Vec::new();
        records.each_trace(position, |test, record, cursor| {
            let run = record.run();
            assert_eq!(
                cursor.map(|it| it.all().count()),
                run.trace.as_ref().map(|it| it.observations().len())
            );
            for dependency in (0..5).map(dependency) {
                let edges =
                    run.trace.as_ref().and_then(|it| it.find(&dependency)).map(|it| &*it.edges);
                assert_eq!(record.edges(&dependency), edges);
                let seen = cursor.zip(records.key(&dependency)).and_then(|(it, key)| it.get(key));
                assert_eq!(seen.map(|it| it.edges), edges);
            }
            found.push((test.clone(), run));
        });
        let expected = plain.at(position).map(|(test, run)| (test.clone(), run.clone()));
        assert_eq!(found, expected.collect::<Vec<_>>(), "at {position:?}");
    }
}

proptest! {
    #![proptest_config(toy::seeded(200))]

    #[test]
    fn every_run_comes_back_as_it_was_set((records, plain) in both()) {
        assert_alike(&records, &plain);
    }

    #[test]
    fn a_later_part_continues_whatever_traces_came_before(
        (mut records, mut plain) in both(),
        (later, plain_later) in both(),
        from in 0..POSITIONS,
    ) {
        records.append(&later, Position::new(from)..Position::new(POSITIONS), POSITIONS - from, Name::clone);
        plain.append(&plain_later, Position::new(from), POSITIONS - from);
        assert_alike(&records, &plain);
    }

    #[test]
    fn a_cursor_goes_back_and_forth_in_a_history((records, _) in both()) {
        let mut cursor = records.cursor();
        for record in records.histories().flat_map(|it| it.runs().chain(it.runs().rev())) {
            let mut seen = cursor.go_to(record).then(|| cursor.all().map(|it| (records.dependency(it.key).clone(), it.cause)).collect::<Vec<_>>());
            if let Some(all) = &mut seen { all.sort(); }
            let whole = record.trace().map(|it| it.observations().iter().map(|it| (it.dependency.clone(), it.cause)).collect());
            prop_assert_eq!(seen, whole);
        }
    }
}
