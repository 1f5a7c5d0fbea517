//! Records a revision in a suite, and works out from its checksums what has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{ImportedRevision, ImportedTest, UsedDependencies, unknown_run};
use crate::study::{
    Dependency, DependencyState, Digest, Name, Observation, Position, Run, Suite, Trace,
};

/// The checksum of each dependency, or `None` for one that does not exist.
type Checksums<'d> = BTreeMap<&'d Dependency, Option<Digest>>;

/// One test of the revision that is being recorded.
struct TestUpdate<'s> {
    name: &'s Name,
    imported: &'s ImportedTest,
    run: Run,
    /// Its last run in the suite, even if it has been deleted since.
    last_run: Option<Run>,
    /// Whether the tool wrote its record anew, which it does whenever the test runs.
    is_renewed: bool,
}

impl<'s> TestUpdate<'s> {
    fn new(suite: &Suite, name: &'s Name, imported: &'s ImportedTest) -> Self {
        let last_run = suite.tests.history(name).and_then(|it| Some(it.runs().next_back()?.run()));
        let last_trace = last_run.as_ref().and_then(|run| run.trace.clone());
        let mut run = imported.run.as_deref().cloned().unwrap_or_else(unknown_run);
        run.trace = imported.uses.as_ref().map(trace).or(last_trace.clone());
        let is_renewed = last_run.is_none() || run.trace != last_trace;
        Self { name, imported, run, last_run, is_renewed }
    }

    /// A measured run is stored even if it equals the last, so that a later import can tell that
    /// it was measured at this revision.
    fn has_new_run(&self) -> bool {
        let Some(imported) = self.imported.run.as_deref() else { return false };
        *imported != unknown_run() || Some(&self.run) != self.last_run.as_ref()
    }
}

/// A checksum stands where a collection has edges, so that a record which was not renewed is known.
fn trace(uses: &UsedDependencies) -> Arc<Trace> {
    let observations = uses.iter().map(|(dependency, (cause, checksum))| {
        let edges = checksum.iter().flat_map(|digest| digest.0).collect();
        Arc::new(Observation { dependency: dependency.clone(), cause: *cause, edges })
    });
    Arc::new(Trace::new(observations.collect()))
}

/// Records the revision after the suite's last. Returns the tests that it takes for deleted: what
/// they use has changed, and yet their records are as before.
pub fn record(suite: &mut Suite, step: &ImportedRevision) -> Vec<Name> {
    let position = suite.end();
    let tests: Vec<TestUpdate<'_>> =
        step.tests.iter().map(|(name, test)| TestUpdate::new(suite, name, test)).collect();
    let now = current_checksums(suite, step, &tests);

    let mut deleted = Vec::new();
    for test in &tests {
        let was_there = suite.tests.get(position, test.name).is_some();
        let is_outdated = |(dependency, (_, recorded)): (&Dependency, &(_, Option<Digest>))| {
            let before = suite.states.get(position, dependency).map(|state| state.digest);
            let current = now.get(dependency).copied().or(before);
            current.is_some_and(|current| current != *recorded)
                && (!was_there || has_changed(suite, dependency, &now))
        };
        if !test.is_renewed && test.imported.uses.iter().flatten().any(is_outdated) {
            if was_there {
                deleted.push(test.name.clone());
            }
        } else if !was_there || test.is_renewed || test.has_new_run() {
            suite.tests.set(position, test.name, Some(&test.run));
        }
    }
    if !suite.derived().is_empty() {
        for (dependency, digest) in now {
            suite.states.update(
                position,
                dependency.clone(),
                Some(DependencyState { digest, label: None }),
            );
        }
    }
    suite.tests.retain(position, |test| {
        let is_unlisted = step.lists_every_test && !step.tests.contains_key(test);
        !is_unlisted && deleted.binary_search(test).is_err()
    });
    suite.recorded += 1;
    deleted
}

/// How the dependencies stand at the new revision. Only renewed records tell that.
fn current_checksums<'s>(
    suite: &Suite,
    step: &'s ImportedRevision,
    tests: &'s [TestUpdate<'s>],
) -> Checksums<'s> {
    let renewed = || tests.iter().filter(|test| test.is_renewed);
    let mut now = most_common(renewed().filter_map(|test| test.imported.uses.as_ref()));
    now.extend(step.states.iter().map(|(dependency, checksum)| (dependency, *checksum)));

    // If a test ran again although none of its checksums differs, something that it used is gone.
    let in_use: BTreeSet<&Dependency> = tests.iter().flat_map(|it| observed(&it.run)).collect();
    let mut gone = Vec::new();
    for last_run in renewed().filter_map(|test| test.last_run.as_ref()) {
        if !observed(last_run).any(|dependency| has_changed(suite, dependency, &now)) {
            gone.extend(observed(last_run).filter(|dependency| !in_use.contains(dependency)));
        }
    }
    for dependency in gone {
        now.entry(dependency).or_insert(None);
    }
    now
}

fn has_changed(suite: &Suite, dependency: &Dependency, now: &Checksums<'_>) -> bool {
    let (old, new) = (suite.states.get(suite.end(), dependency), now.get(dependency));
    old.zip(new).is_some_and(|(old, new)| old.digest != *new)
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
        all.into_iter().max_by_key(|(_, count)| *count).and_then(|(checksum, _)| checksum)
    };
    votes.into_iter().map(|(dependency, all)| (dependency, winner(all))).collect()
}

/// Whether the suite could have got its records at that position from this very revision: they
/// have a test in common, and no test has two checksums for one dependency.
pub fn agrees(suite: &Suite, position: Position, step: &ImportedRevision) -> bool {
    let mut shares_a_test = false;
    for (name, test) in &step.tests {
        let Some(record) = suite.tests.get(position, name) else { continue };
        shares_a_test = true;
        let Some(recorded) = record.trace() else { continue };
        for (dependency, (_, checksum)) in test.uses.iter().flatten() {
            if let Some((seen, checksum)) = recorded.find(dependency).zip(*checksum)
                && !seen.edges.is_empty()
                && *seen.edges != checksum.0
            {
                return false;
            }
        }
    }
    shares_a_test
}
