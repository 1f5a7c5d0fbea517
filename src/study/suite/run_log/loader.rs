//! Builds a suite's records from differences, in bulk.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::RunLog;
use super::dictionary::{DependencyId, Dictionary, ObservationId, RunSummary};
use super::history::{EncodedHistory, GONE};
use crate::study::{Cause, Dependency, Name, Position};

/// Builds a suite's runs as the store reads them. A test goes by its index among the names given to
/// [`Self::new`].
pub struct Loader {
    dictionary: Dictionary,
    logs: Vec<EncodedHistory>,
}

impl Loader {
    /// Each test with the numbers of its events and of its observations, for which room is made.
    pub fn new(tests: impl Iterator<Item = (Name, [usize; 2])>) -> Self {
        let log = |(name, [events, observation_ids]): (Name, [usize; 2])| EncodedHistory {
            name,
            events: Vec::with_capacity(events),
            observation_ids: Vec::with_capacity(observation_ids),
        };
        Self { dictionary: Dictionary::default(), logs: tests.map(log).collect() }
    }

    pub fn dependency(&mut self, dependency: Dependency) -> DependencyId {
        self.dictionary.add_dependency(dependency)
    }

    pub fn named(&self, key: DependencyId) -> &Dependency {
        &self.dictionary.dependencies[key.index()]
    }

    /// Numbers a new observation. One without a cause takes the dependency out of a trace.
    #[inline]
    pub fn add_observation(
        &mut self,
        key: DependencyId,
        cause: Option<Cause>,
        edges: &[u8],
    ) -> ObservationId {
        self.dictionary.add_observation(key, cause, edges)
    }

    /// Changes the test's trace, from its next run on.
    pub fn observe(&mut self, test: usize, observation_ids: impl Iterator<Item = ObservationId>) {
        self.logs[test].observation_ids.extend(observation_ids);
    }

    /// Ends a run of each of the tests. Without a summary, the tests cease to be there.
    pub fn end(
        &mut self,
        position: Position,
        ending: Option<RunSummary>,
        tests: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let is_carried = ending.as_ref().is_some_and(|it| it.is_carried);
        let ending = ending.map_or(GONE, |ending| self.dictionary.add_ending(ending));
        for test in tests {
            let log = &mut self.logs[test];
            let is_later = log.events.last().is_none_or(|it| it.position() < position);
            ensure!(is_later, "a test has two runs at one revision");
            let earlier = log.events.last().filter(|_| is_carried);
            match earlier.and_then(|it| self.dictionary.endings.get(it.ending as usize)) {
                Some(earlier) => {
                    let carried = RunSummary { is_carried, ..earlier.clone() };
                    log.close(position, self.dictionary.add_ending(carried));
                }
                None => log.close(position, ending),
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<RunLog> {
        let Self { mut dictionary, mut logs } = self;
        let is_closed = |log: &EncodedHistory| {
            log.events.last().map_or(0, |it| it.end as usize) == log.observation_ids.len()
        };
        ensure!(logs.iter().all(is_closed), "a trace belongs to no run");
        logs.retain(|log| !log.events.is_empty());
        if !logs.is_sorted_by(|a, b| a.name < b.name) {
            logs.sort_by(|a, b| a.name.cmp(&b.name));
            ensure!(logs.is_sorted_by(|a, b| a.name < b.name), "two tests have one name");
        }
        dictionary.shrink();
        Ok(RunLog { dictionary: Arc::new(dictionary), logs })
    }
}
