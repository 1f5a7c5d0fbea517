//! The loop through which every selection goes: all tests of a suite against many revisions at once.

use std::ops::Range;

use super::Reason;
use super::indexed::{IndexedChanges, TestAtRevision};
use crate::study::{DependencyId, Position, Suite, TestHistory};

/// Calls `visit` for each test at each of the `revisions` that might select it.
///
/// Trying every test at every revision would take tests × revisions steps, although most revisions
/// change nothing that a given test uses. So the sweep goes through each test's runs once, oldest
/// first, and keeps two things up to date: the test's trace, and the set of revisions that change
/// something that the test has ever used. A run is the test's record for every revision whose
/// baseline lies between that run and the next. Of those revisions, only the ones in the set are
/// visited. Where the test has no trace, all of them are, since it is then always selected.
pub fn sweep<'a>(
    suite: &'a Suite,
    tests: impl Iterator<Item = TestHistory<'a>>,
    revisions: &[IndexedChanges],
    mut visit: impl FnMut(&TestAtRevision<'_, 'a>),
) {
    let revisions = RevisionsByBaseline::new(revisions);
    let by_dependency = RevisionsByDependency::new(&revisions, suite.tests.dependencies().len());
    let mut trace = suite.tests.cursor();
    let mut candidates = by_dependency.for_every_test().to_vec();

    for (test_index, history) in tests.enumerate() {
        candidates.copy_from_slice(by_dependency.for_every_test());
        let mut dependencies_seen = 0;
        let mut revisions_done = 0;
        let first_event = history.events_until(revisions.first_baseline);
        for next_event in first_event..=history.events_until(revisions.end_of_baselines) {
            // These revisions have their baselines after the previous event, and before this one.
            let mut pending = revisions_done..revisions.count_before(history.position(next_event));
            revisions_done = pending.end;
            if pending.is_empty() {
                continue;
            }
            let record = next_event.checked_sub(1).and_then(|previous| history.nth(previous));
            let has_trace = record.is_some_and(|run| trace.go_to(run) && !trace.is_empty());
            if has_trace {
                for dependency in &trace.keys()[dependencies_seen..] {
                    by_dependency.add_to(&mut candidates, *dependency);
                }
                dependencies_seen = trace.keys().len();
            }

            while !pending.is_empty() {
                let can_skip = has_trace && pending.start >= revisions.without_baseline();
                if can_skip {
                    let Some(next) = first_set_bit(&candidates, pending.clone()) else { break };
                    pending.start = next;
                }
                let (revision_index, indexed) = revisions.sorted[pending.start];
                pending.start += 1;

                // Most often the test ran at this very revision, which spares a search.
                let latest = if history.position(next_event) == indexed.position {
                    history.nth(next_event)
                } else {
                    history.at(indexed.position)
                };
                // A test that is not there at the revision cannot be selected.
                let Some(latest) = &latest else { continue };
                let trace = if indexed.baseline.is_none() || record.is_none() {
                    Err(Reason::New)
                } else if has_trace {
                    Ok(&trace)
                } else {
                    Err(Reason::Unrecorded)
                };
                visit(&TestAtRevision {
                    test_index,
                    revision_index,
                    history,
                    indexed,
                    latest,
                    trace,
                    suite,
                });
            }
        }
    }
}

/// The revisions of a sweep in the order of their baselines. Those without one come first.
struct RevisionsByBaseline<'p> {
    /// Each with its index in the caller's list.
    sorted: Vec<(usize, &'p IndexedChanges)>,
    first_baseline: Position,
    /// The position after the last baseline.
    end_of_baselines: Position,
    /// For each position up to that end, how many revisions have no baseline or an earlier one.
    counts_before: Vec<usize>,
}

impl<'p> RevisionsByBaseline<'p> {
    fn new(revisions: &'p [IndexedChanges]) -> Self {
        let mut sorted: Vec<(usize, &IndexedChanges)> = revisions.iter().enumerate().collect();
        sorted.sort_by_key(|(_, revision)| revision.baseline);
        let baselines = || revisions.iter().filter_map(|revision| revision.baseline);
        let first_baseline = baselines().min().unwrap_or(Position::FIRST);
        let end_of_baselines = baselines().max().map_or(Position::FIRST, |last| last + 1);
        let counts_before = Position::between(Position::FIRST..end_of_baselines + 1)
            .map(|position| sorted.partition_point(|(_, it)| it.baseline < Some(position)))
            .collect();
        Self { sorted, first_baseline, end_of_baselines, counts_before }
    }

    #[inline]
    fn count_before(&self, position: Position) -> usize {
        self.counts_before[position.min(self.end_of_baselines)]
    }

    /// How many have no baseline. Every test is new at those.
    #[inline]
    fn without_baseline(&self) -> usize {
        self.counts_before[0]
    }
}

/// For each dependency, the revisions that change it: a row of bits, one for each sorted revision.
struct RevisionsByDependency {
    words_in_row: usize,
    /// Row 0 has the revisions that must visit every test. It also serves every dependency that no
    /// revision changes, as those are the great majority.
    rows: Vec<u64>,
    row_of_dependency: Vec<u32>,
}

impl RevisionsByDependency {
    fn new(revisions: &RevisionsByBaseline<'_>, dependencies: usize) -> Self {
        let words_in_row = revisions.sorted.len().div_ceil(64);
        let mut rows = vec![0; words_in_row];
        let mut row_of_dependency = vec![0; dependencies];
        for (nth, (_, revision)) in revisions.sorted.iter().enumerate() {
            let (word, bit) = (nth / 64, 1 << (nth % 64));
            if revision.visits_every_test {
                rows[word] |= bit;
            }
            for (dependency, _) in &revision.subjects {
                let row = &mut row_of_dependency[dependency.index()];
                if *row == 0 {
                    *row = (rows.len() / words_in_row) as u32;
                    rows.resize(rows.len() + words_in_row, 0);
                }
                rows[*row as usize * words_in_row + word] |= bit;
            }
        }
        Self { words_in_row, rows, row_of_dependency }
    }

    fn for_every_test(&self) -> &[u64] {
        &self.rows[..self.words_in_row]
    }

    /// Adds the revisions that change the dependency to a row of bits.
    #[inline]
    fn add_to(&self, revisions: &mut [u64], dependency: DependencyId) {
        let start = self.row_of_dependency[dependency.index()] as usize * self.words_in_row;
        for (word, more) in revisions.iter_mut().zip(&self.rows[start..]) {
            *word |= more;
        }
    }
}

/// The first index in `range` whose bit is set.
#[inline]
fn first_set_bit(bits: &[u64], range: Range<usize>) -> Option<usize> {
    let mut index = range.start;
    while index < range.end {
        let rest_of_word = bits[index / 64] >> (index % 64);
        if rest_of_word != 0 {
            let found = index + rest_of_word.trailing_zeros() as usize;
            return (found < range.end).then_some(found);
        }
        index = (index / 64 + 1) * 64;
    }
    None
}
