//! What the tests of a suite observed and how they ended, each under a number.

use indexmap::IndexSet;

use crate::study::{Cases, Cause, Dependency, Name, Observation, Outcome, Run};

/// The number of a dependency within its suite.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DependencyId(u32);

impl DependencyId {
    /// The id of the dependency at that index of [`super::RunLog::dependencies`].
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The number of an observation within its suite. A log also has entries that take a dependency out
/// of a trace, and those are numbered alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObservationId(u32);

impl ObservationId {
    /// The id of no observation at all.
    pub const NONE: Self = Self(u32::MAX);

    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A run without its trace. Thousands of generated tests share one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunSummary {
    pub outcome: Outcome,
    pub duration_ms: Option<u32>,
    pub cases: Option<Cases>,
    pub message: Option<Name>,
    pub is_traced: bool,
    pub is_carried: bool,
}

impl RunSummary {
    /// A carried run is stored so, as it is no run. It ends as the test's run before it did.
    pub const CARRIED: Self = Self {
        outcome: Outcome::Unknown,
        duration_ms: None,
        cases: None,
        message: None,
        is_traced: true,
        is_carried: true,
    };

    pub fn of(run: &Run) -> Self {
        let Run { outcome, duration_ms, cases, .. } = *run;
        let message = run.message.as_deref().map(Name::from);
        let is_carried = run.trace.as_ref().is_some_and(|trace| trace.is_carried);
        Self { outcome, duration_ms, cases, message, is_traced: run.trace.is_some(), is_carried }
    }
}

/// An [`Observation`] as it is stored, borrowed without copying its edges.
#[derive(Clone, Copy)]
pub struct ObservationRef<'a> {
    pub observation_id: ObservationId,
    pub key: DependencyId,
    pub cause: Cause,
    pub edges: &'a [u8],
}

impl ObservationRef<'_> {
    pub fn crossed(&self, edge: u32) -> bool {
        Observation::holds(self.edges, edge)
    }
}

/// A stored observation. Its edges end at `edges_end` in the dictionary's shared bytes.
#[derive(Debug, Clone, Copy)]
struct Entry {
    key: DependencyId,
    /// `None` takes the dependency out of a trace.
    cause: Option<Cause>,
    edges_end: u32,
}

/// Every dependency, observation and summary of a run in one suite, each stored once under a
/// number.
#[derive(Debug, Clone, Default)]
pub(super) struct Dictionary {
    pub dependencies: IndexSet<Dependency, foldhash::fast::RandomState>,
    pub endings: Vec<RunSummary>,
    entries: Vec<Entry>,
    edges: Vec<u8>,
}

impl Dictionary {
    pub fn add_dependency(&mut self, dependency: Dependency) -> DependencyId {
        DependencyId::new(self.dependencies.insert_full(dependency).0)
    }

    #[inline]
    pub fn add_observation(
        &mut self,
        key: DependencyId,
        cause: Option<Cause>,
        edges: &[u8],
    ) -> ObservationId {
        self.edges.extend_from_slice(edges);
        self.entries.push(Entry { key, cause, edges_end: self.edges_end() });
        ObservationId::new(self.entries.len() - 1)
    }

    fn edges_end(&self) -> u32 {
        u32::try_from(self.edges.len()).expect("a suite's distinct paths take under 4 GiB")
    }

    pub fn add_ending(&mut self, ending: RunSummary) -> u32 {
        if self.endings.last() != Some(&ending) {
            self.endings.push(ending);
        }
        self.endings.len() as u32 - 1
    }

    /// Returns what to add to the numbers of the other's summaries, and of its observations.
    pub fn absorb(&mut self, other: &Self) -> (u32, u32) {
        let shifts = (self.endings.len() as u32, self.entries.len() as u32);
        let keys: Vec<DependencyId> =
            other.dependencies.iter().map(|it| self.add_dependency(it.clone())).collect();
        self.edges.extend_from_slice(&other.edges);
        let shift = self.edges_end() - other.edges_end();
        self.entries.extend(other.entries.iter().map(|entry| Entry {
            key: keys[entry.key.index()],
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

    pub fn observation_count(&self) -> usize {
        self.entries.len()
    }

    pub fn key(&self, dependency: &Dependency) -> Option<DependencyId> {
        self.dependencies.get_index_of(dependency).map(DependencyId::new)
    }

    #[inline]
    pub fn key_of(&self, observation_id: ObservationId) -> DependencyId {
        self.entries[observation_id.index()].key
    }

    #[inline]
    pub fn seen(&self, observation_id: ObservationId) -> Option<ObservationRef<'_>> {
        let index = observation_id.index();
        let Entry { key, cause, edges_end } = *self.entries.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.entries[before].edges_end);
        Some(ObservationRef {
            observation_id,
            key,
            cause: cause?,
            edges: &self.edges[start as usize..edges_end as usize],
        })
    }

    /// The trace that a log of observations adds up to, by dependency: each replaces the earlier
    /// ones of its dependency.
    pub fn replay(&self, observation_ids: &[ObservationId]) -> Vec<ObservationRef<'_>> {
        let mut latest: Vec<(DependencyId, ObservationId)> =
            observation_ids.iter().rev().map(|it| (self.key_of(*it), *it)).collect();
        latest.sort_by_key(|(key, _)| *key);
        latest.dedup_by_key(|(key, _)| *key);
        latest.into_iter().filter_map(|(_, observation_id)| self.seen(observation_id)).collect()
    }
}
