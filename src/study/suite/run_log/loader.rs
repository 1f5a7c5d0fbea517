//! Builds a suite's records from differences, in bulk.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Records;
use super::dictionary::{Dictionary, Ending, Key, Sighting};
use super::history::{GONE, Log};
use crate::study::{Cause, Dependency, Name, Position};

/// Builds a suite's runs as the store reads them. A test goes by its index among the names given to
/// [`Self::new`].
pub struct Loader {
    dictionary: Dictionary,
    logs: Vec<Log>,
}

impl Loader {
    /// Each test with the numbers of its events and of its sightings, for which room is made.
    pub fn new(tests: impl Iterator<Item = (Name, [usize; 2])>) -> Self {
        let log = |(name, [events, sightings]): (Name, [usize; 2])| Log {
            name,
            events: Vec::with_capacity(events),
            sightings: Vec::with_capacity(sightings),
        };
        Self { dictionary: Dictionary::default(), logs: tests.map(log).collect() }
    }

    pub fn dependency(&mut self, dependency: Dependency) -> Key {
        self.dictionary.add_dependency(dependency)
    }

    pub fn named(&self, key: Key) -> &Dependency {
        &self.dictionary.dependencies[key as usize]
    }

    /// Without a cause, it takes the dependency out of a trace.
    pub fn sighting(&mut self, key: Key, cause: Option<Cause>, edges: &[u8]) -> Sighting {
        self.dictionary.add_sighting(key, cause, edges)
    }

    /// Changes the test's trace, from its next run on.
    pub fn observe(&mut self, test: usize, sightings: impl Iterator<Item = Sighting>) {
        self.logs[test].sightings.extend(sightings);
    }

    /// Without an ending, the tests cease to be there.
    pub fn end(
        &mut self,
        position: Position,
        ending: Option<Ending>,
        tests: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let ending = ending.map_or(GONE, |ending| self.dictionary.add_ending(ending));
        for test in tests {
            let log = &mut self.logs[test];
            let is_later = log.events.last().is_none_or(|it| (it.position as Position) < position);
            ensure!(is_later, "a test has two runs at one revision");
            log.close(position, ending);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Records> {
        let Self { mut dictionary, mut logs } = self;
        let is_closed =
            |log: &Log| log.events.last().map_or(0, |it| it.end as usize) == log.sightings.len();
        ensure!(logs.iter().all(is_closed), "a trace belongs to no run");
        logs.retain(|log| !log.events.is_empty());
        if !logs.is_sorted_by(|a, b| a.name < b.name) {
            logs.sort_by(|a, b| a.name.cmp(&b.name));
            ensure!(logs.is_sorted_by(|a, b| a.name < b.name), "two tests have one name");
        }
        dictionary.shrink();
        Ok(Records { dictionary: Arc::new(dictionary), logs })
    }
}
