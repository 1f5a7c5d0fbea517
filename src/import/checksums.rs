//! Records a step in a suite, and works out from its checksums what has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{ImportedRevision, UsedDependencies, unknown_run};
use crate::study::{Dependency, Digest, Name, Observation, Run, State, Suite, Trace};

type Checksums<'d> = BTreeMap<&'d Dependency, Option<Digest>>;

/// A checksum stands where a collection has edges, so that a record which was not renewed is known.
fn trace(uses: &UsedDependencies) -> Arc<Trace> {
    let seen = uses.iter().map(|(dependency, (cause, checksum))| {
        let edges = checksum.iter().flat_map(|digest| digest.0).collect();
        Arc::new(Observation { dependency: dependency.clone(), cause: *cause, edges })
    });
    Arc::new(Trace::new(seen.collect()))
}

/// The step must be of the revision after the suite's last. Returns the tests that it takes for
/// deleted: what they use has changed, and their records are as before.
pub fn record(suite: &mut Suite, step: &ImportedRevision) -> Vec<Name> {
    let position = suite.recorded;
    let last = |test: &Name| suite.tests.history(test)?.runs().next_back().map(|it| it.run());
    let runs = step.tests.iter().map(|(test, entry)| {
        let before = last(test);
        let kept = before.as_ref().and_then(|run| run.trace.clone());
        let trace = entry.uses.as_ref().map(trace).or(kept.clone());
        let run = Run { trace, ..entry.run.as_deref().cloned().unwrap_or_else(unknown_run) };
        (test, run.trace != kept || before.is_none(), run, before)
    });
    let runs: Vec<_> = runs.collect();

    let renewed = runs.iter().filter(|it| it.1).filter_map(|it| step.tests[it.0].uses.as_ref());
    let mut now = most_common(renewed);
    now.extend(step.states.iter().map(|(dependency, checksum)| (dependency, *checksum)));
    let is_changed = |dependency: &Dependency, now: &Checksums<'_>| {
        let (old, new) = (suite.states.get(position, dependency), now.get(dependency));
        old.zip(new).is_some_and(|(old, new)| old.digest != *new)
    };
    let is_reached = |run: &Run, now: &Checksums<'_>| observed(run).any(|it| is_changed(it, now));
    // Only its loss explains a new record whose checksums are all as they were.
    let in_use: BTreeSet<&Dependency> = runs.iter().flat_map(|it| observed(&it.2)).collect();
    let unexplained = runs
        .iter()
        .filter(|it| it.1)
        .filter_map(|it| it.3.as_ref())
        .filter(|run| !is_reached(run, &now));
    let lost: Vec<_> = unexplained
        .flat_map(observed)
        .filter(|it| !in_use.contains(it) && !now.contains_key(it))
        .collect();
    now.extend(lost.into_iter().map(|dependency| (dependency, None)));

    let (mut deleted, mut events) = (Vec::new(), Vec::new());
    for (test, is_renewed, run, before) in &runs {
        let (entry, is_there) = (&step.tests[*test], suite.tests.get(position, test).is_some());
        let is_outdated = |(dependency, (_, checksum)): (&Dependency, &(_, Option<Digest>))| {
            let state = now
                .get(dependency)
                .copied()
                .or(suite.states.get(position, dependency).map(|it| it.digest));
            state.is_some_and(|state| state != *checksum)
                && (!is_there || is_changed(dependency, &now))
        };
        if !is_renewed && entry.uses.iter().flatten().any(is_outdated) {
            deleted.extend(is_there.then(|| (*test).clone()));
        } else if !is_there || *is_renewed || entry.run.is_some() && Some(run) != before.as_ref() {
            events.push((*test, run));
        }
    }
    let states: Vec<_> = now.into_iter().filter(|_| !suite.derived().is_empty()).collect();
    for (dependency, digest) in states {
        suite.states.update(position, dependency.clone(), Some(State { digest, label: None }));
    }
    events.into_iter().for_each(|(test, run)| suite.tests.set(position, test, Some(run)));
    suite.tests.retain(position, |test| {
        deleted.binary_search(test).is_err()
            && (!step.lists_every_test || step.tests.contains_key(test))
    });
    suite.recorded += 1;
    deleted
}

fn observed(run: &Run) -> impl Iterator<Item = &Dependency> {
    run.trace.iter().flat_map(|trace| trace.observations()).map(|seen| &seen.dependency)
}

/// Records disagree where a first snapshot holds those of tests that were deleted before.
fn most_common<'u>(records: impl Iterator<Item = &'u UsedDependencies>) -> Checksums<'u> {
    let mut votes: BTreeMap<&Dependency, BTreeMap<Option<Digest>, usize>> = BTreeMap::new();
    for (dependency, (_, checksum)) in records.flatten() {
        *votes.entry(dependency).or_default().entry(*checksum).or_default() += 1;
    }
    let winner = |all: BTreeMap<Option<Digest>, usize>| {
        all.into_iter().max_by_key(|it| it.1).and_then(|it| it.0)
    };
    votes.into_iter().map(|(dependency, all)| (dependency, winner(all))).collect()
}
