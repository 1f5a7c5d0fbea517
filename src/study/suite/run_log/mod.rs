//! The runs of a suite's tests. A run costs a few bytes, and a trace only what changed in it.

mod dictionary;
mod history;
mod loader;
mod run_ref;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use dictionary::Dictionary;
pub use dictionary::{DependencyId, ObservationId, ObservationRef, RunSummary};
pub use history::{Cursor, TestHistory};
use history::{EncodedHistory, GONE};
pub use loader::Loader;
pub use run_ref::RunRef;

use crate::study::{Dependency, Name, Position, Run};

/// Every run of every test of one suite.
#[derive(Debug, Clone, Default)]
pub struct RunLog {
    dictionary: Arc<Dictionary>,
    /// By name. None is empty.
    logs: Vec<EncodedHistory>,
}

impl RunLog {
    fn index_of(&self, test: &str) -> Result<usize, usize> {
        self.logs.binary_search_by(|log| (*log.name).cmp(test))
    }

    /// The history of every test that ever ran, by name.
    pub fn histories(&self) -> impl ExactSizeIterator<Item = TestHistory<'_>> + Clone {
        self.logs.iter().map(|log| TestHistory { dictionary: &self.dictionary, log })
    }

    pub fn history(&self, test: &str) -> Option<TestHistory<'_>> {
        Some(TestHistory {
            dictionary: &self.dictionary,
            log: &self.logs[self.index_of(test).ok()?],
        })
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &Name> {
        self.logs.iter().map(|log| &log.name)
    }

    /// The test's latest run, if it is there at that position.
    pub fn get(&self, position: Position, test: &str) -> Option<RunRef<'_>> {
        self.history(test)?.at(position)
    }

    /// The tests that are there, by name.
    pub fn at(&self, position: Position) -> impl Iterator<Item = (&Name, RunRef<'_>)> {
        self.histories().filter_map(move |it| Some((it.name(), it.at(position)?)))
    }

    /// The runs that were made at exactly that position.
    pub fn runs_at(&self, position: Position) -> impl Iterator<Item = (&Name, RunRef<'_>)> {
        self.at(position).filter(move |(_, record)| record.was_made_at(position))
    }

    /// The last position at which any test ran or ceased to be there.
    pub fn last_position(&self) -> Option<Position> {
        self.logs.iter().filter_map(|log| Some(log.events.last()?.position())).max()
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::new(&self.dictionary)
    }

    /// Visits each test that is there, with its trace if it has one.
    pub fn each_trace<'a>(
        &'a self,
        position: Position,
        mut visit: impl FnMut(&'a Name, RunRef<'a>, Option<&Cursor<'a>>),
    ) {
        let mut cursor = self.cursor();
        for (test, record) in self.at(position) {
            let is_traced = cursor.go_to(record);
            visit(test, record, is_traced.then_some(&cursor));
        }
    }

    /// Every way in which a test that is there observed anything, once.
    pub fn seen_at(&self, position: Position) -> Vec<ObservationRef<'_>> {
        let (mut is_met, mut all) = (vec![false; self.observation_count()], Vec::new());
        self.each_trace(position, |_, _, trace| {
            let seen = trace.into_iter().flat_map(Cursor::all);
            all.extend(
                seen.filter(|it| !std::mem::replace(&mut is_met[it.observation_id.index()], true)),
            );
        });
        all
    }

    /// `None` if no test ever observed it.
    pub fn key(&self, dependency: &Dependency) -> Option<DependencyId> {
        self.dictionary.key(dependency)
    }

    #[inline]
    pub fn dependency(&self, key: DependencyId) -> &Dependency {
        &self.dictionary.dependencies[key.index()]
    }

    /// Every dependency that a test ever observed, in the order of their ids.
    pub fn dependencies(&self) -> impl ExactSizeIterator<Item = &Dependency> {
        self.dictionary.dependencies.iter()
    }

    /// How many observations the dictionary has numbered.
    pub fn observation_count(&self) -> usize {
        self.dictionary.observation_count()
    }

    /// Looks an observation up. The second value is `None` if it takes its dependency out of a
    /// trace.
    pub fn observation(
        &self,
        observation_id: ObservationId,
    ) -> (DependencyId, Option<ObservationRef<'_>>) {
        (self.dictionary.key_of(observation_id), self.dictionary.seen(observation_id))
    }

    /// Notes a run of the test at that position. Without a run, the test is no longer there.
    pub fn set(&mut self, position: Position, test: &Name, run: Option<&Run>) {
        let index = self.index_of(test).unwrap_or_else(|index| {
            self.logs.insert(index, EncodedHistory::new(test.clone()));
            index
        });
        self.logs[index].set(Arc::make_mut(&mut self.dictionary), position, run);
    }

    /// Removes every test that `keep` rejects, from `position` on.
    pub fn retain(&mut self, position: Position, keep: impl Fn(&Name) -> bool) {
        let present = self.at(position).map(|(test, _)| test);
        let gone: Vec<Name> = present.filter(|test| !keep(test)).cloned().collect();
        for test in gone {
            self.set(position, &test, None);
        }
    }

    /// Copies the events that `other` has at `positions`, and moves them `offset` further on. They
    /// must come after all that has happened here to the same tests. Stored differences can be
    /// copied as they are only once both logs hold the same trace; until then each run is put
    /// together and logged anew.
    pub fn append(
        &mut self,
        other: &Self,
        positions: std::ops::Range<Position>,
        offset: usize,
        rename: impl Fn(&Name) -> Name,
    ) {
        let (ending_shift, observation_id_shift) =
            Arc::make_mut(&mut self.dictionary).absorb(&other.dictionary);
        let mut added = Vec::new();
        for history in other.histories() {
            let first_event = history.log.before(positions.start);
            let name = rename(history.name());
            let (log, mut has_same_trace) = match self.index_of(&name) {
                Ok(index) => (&mut self.logs[index], false),
                Err(_) => (added.push_mut(EncodedHistory::new(name)), first_event == 0),
            };
            let events = (first_event..).zip(history.differences(positions.clone()));
            for (event, (position, _, differences)) in events {
                if has_same_trace {
                    let ending = match history.log.events[event].ending {
                        GONE => GONE,
                        ending => ending + ending_shift,
                    };
                    log.observation_ids.extend(
                        differences.iter().map(|id| {
                            ObservationId::new(id.index() + observation_id_shift as usize)
                        }),
                    );
                    log.close(position + offset, ending);
                } else {
                    let run = history.nth(event).map(RunRef::run);
                    log.set(Arc::make_mut(&mut self.dictionary), position + offset, run.as_ref());
                    has_same_trace = run.is_some_and(|run| run.trace.is_some());
                }
            }
        }
        self.logs.extend(added.into_iter().filter(|log| !log.events.is_empty()));
        self.logs.sort_by(|a, b| a.name.cmp(&b.name));
    }

    /// Undoes what happened to each test from the position that `from` gives for it. Returns the
    /// whole histories of the tests that it gives one for.
    pub fn cut(&mut self, from: impl Fn(&Name) -> Option<Position>) -> Self {
        let mut whole = Vec::new();
        for log in &mut self.logs {
            if let Some(position) = from(&log.name) {
                whole.push(log.clone());
                log.truncate(log.before(position));
            }
        }
        self.logs.retain(|log| !log.events.is_empty());
        Self { dictionary: self.dictionary.clone(), logs: whole }
    }

    pub fn forget_messages(&mut self) {
        for ending in &mut Arc::make_mut(&mut self.dictionary).endings {
            ending.message = None;
        }
    }

    #[cfg(test)]
    pub fn edit(&mut self, edit: impl Fn(&mut Run)) {
        let runs = self.histories().flat_map(|it| it.runs().map(move |run| (it.name(), run)));
        let runs: Vec<_> = runs.map(|(test, it)| (it.since, test.clone(), it.run())).collect();
        for (position, test, mut run) in runs {
            edit(&mut run);
            self.set(position, &test, Some(&run));
        }
    }
}

/// By content, as numbers depend on the order in which things were added.
impl PartialEq for RunLog {
    fn eq(&self, other: &Self) -> bool {
        let events = |history: TestHistory<'_>| -> Vec<(Position, Option<Run>)> {
            history
                .events(Position::FIRST..Position::MAX)
                .map(|(at, it)| (at, it.map(RunRef::run)))
                .collect()
        };
        self.names().eq(other.names())
            && self.histories().map(events).eq(other.histories().map(events))
    }
}
