//! What the tests of a suite observed and how they ended, each under a number.

use indexmap::IndexSet;

use crate::study::{Cases, Cause, Dependency, Name, Observation, Outcome, Run};

/// The number of a dependency within its suite.
pub type Key = u32;

/// The number of one way in which a dependency was observed, or of its being observed no more.
pub type Sighting = u32;

/// A run without its trace. Thousands of generated tests share one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ending {
    pub outcome: Outcome,
    pub duration_ms: Option<u32>,
    pub cases: Option<Cases>,
    pub message: Option<Name>,
    pub is_traced: bool,
}

impl Ending {
    pub fn of(run: &Run) -> Self {
        let Run { outcome, duration_ms, cases, .. } = *run;
        let message = run.message.as_deref().map(Name::from);
        Self { outcome, duration_ms, cases, message, is_traced: run.trace.is_some() }
    }
}

/// An [`Observation`] as it is stored, borrowed without copying its edges.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub sighting: Sighting,
    pub key: Key,
    pub cause: Cause,
    pub edges: &'a [u8],
}

impl Seen<'_> {
    pub fn crossed(&self, edge: u32) -> bool {
        Observation::holds(self.edges, edge)
    }
}

/// A stored observation. Its edges end at `edges_end` in the dictionary's shared bytes.
#[derive(Debug, Clone, Copy)]
struct Entry {
    key: Key,
    /// `None` takes the dependency out of a trace.
    cause: Option<Cause>,
    edges_end: u32,
}

/// Every dependency, observation and summary of a run in one suite, each stored once under a
/// number.
#[derive(Debug, Clone, Default)]
pub(super) struct Dictionary {
    pub dependencies: IndexSet<Dependency, foldhash::fast::RandomState>,
    pub endings: Vec<Ending>,
    entries: Vec<Entry>,
    edges: Vec<u8>,
}

impl Dictionary {
    pub fn add_dependency(&mut self, dependency: Dependency) -> Key {
        self.dependencies.insert_full(dependency).0 as Key
    }

    pub fn add_sighting(&mut self, key: Key, cause: Option<Cause>, edges: &[u8]) -> Sighting {
        self.edges.extend_from_slice(edges);
        self.entries.push(Entry { key, cause, edges_end: self.edges_end() });
        self.entries.len() as Sighting - 1
    }

    fn edges_end(&self) -> u32 {
        u32::try_from(self.edges.len()).expect("a suite's distinct paths take under 4 GiB")
    }

    pub fn add_ending(&mut self, ending: Ending) -> u32 {
        if self.endings.last() != Some(&ending) {
            self.endings.push(ending);
        }
        self.endings.len() as u32 - 1
    }

    /// Returns what to add to the numbers of the other's endings, and of its sightings.
    pub fn absorb(&mut self, other: &Self) -> (u32, u32) {
        let shifts = (self.endings.len() as u32, self.entries.len() as u32);
        let keys: Vec<Key> =
            other.dependencies.iter().map(|it| self.add_dependency(it.clone())).collect();
        self.edges.extend_from_slice(&other.edges);
        let shift = self.edges_end() - other.edges_end();
        self.entries.extend(other.entries.iter().map(|entry| Entry {
            key: keys[entry.key as usize],
            cause: entry.cause,
            edges_end: entry.edges_end + shift,
        }));
        self.endings.extend_from_slice(&other.endings);
        shifts
    }

    pub fn shrink(&mut self) {
        self.dependencies.shrink_to_fit();
        self.entries.shrink_to_fit();
        self.edges.shrink_to_fit();
    }

    pub fn sightings(&self) -> usize {
        self.entries.len()
    }

    pub fn key(&self, dependency: &Dependency) -> Option<Key> {
        self.dependencies.get_index_of(dependency).map(|index| index as Key)
    }

    #[inline]
    pub fn key_of(&self, sighting: Sighting) -> Key {
        self.entries[sighting as usize].key
    }

    #[inline]
    pub fn seen(&self, sighting: Sighting) -> Option<Seen<'_>> {
        let index = sighting as usize;
        let Entry { key, cause, edges_end } = *self.entries.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.entries[before].edges_end);
        Some(Seen {
            sighting,
            key,
            cause: cause?,
            edges: &self.edges[start as usize..edges_end as usize],
        })
    }

    /// The trace that a log of observations adds up to, by dependency: each replaces the earlier
    /// ones of its dependency.
    pub fn replay(&self, sightings: &[Sighting]) -> Vec<Seen<'_>> {
        let mut latest: Vec<(Key, Sighting)> =
            sightings.iter().rev().map(|it| (self.key_of(*it), *it)).collect();
        latest.sort_by_key(|(key, _)| *key);
        latest.dedup_by_key(|(key, _)| *key);
        latest.into_iter().filter_map(|(_, sighting)| self.seen(sighting)).collect()
    }
}
