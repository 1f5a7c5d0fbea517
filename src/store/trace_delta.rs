//! What one revision changes in the traces and states of one suite. It needs no other to be read.
//!
//! [`TraceDelta`] is stored as it is declared. Changing it needs a new format version.

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::study::{
    Cause, Dependency, DependencyId, DependencyKind, DependencyState, Digest, Loader, Name,
    ObservationId, Position, Suite,
};

const LEVEL: i32 = 7;
/// The limit on an unpacked delta. A real one of 200,000 tests takes a tenth of it.
const MAX_BYTES: u64 = 1 << 30;

/// The content of a row of the table `batch`. It is laid out in columns, as like values compress best
/// side by side.
#[derive(Default, Serialize, Deserialize)]
pub struct TraceDelta<'a> {
    /// The dependencies, in order: a kind, a scope, and the names that have both.
    #[serde(borrow)]
    dependencies: Vec<(&'a str, &'a str, Vec<&'a str>)>,
    causes: Vec<&'a str>,
    /// For each dependency, how many of the observations are its own.
    counts: Vec<u32>,
    /// An index into `causes`, or none where the dependency leaves the trace; and its bytes of `edges`.
    observation_ids: Vec<(Option<u8>, u32)>,
    edges: &'a [u8],
    /// Each id less the one before, and how many of `entries` are that test's.
    tests: Vec<(i64, u32)>,
    /// Indexes of observations, each less the one before it of the same test.
    entries: Vec<u32>,
    /// A dependency's index, and its digest and label unless no trace observes it any more.
    states: Vec<(u32, Option<StoredState<'a>>)>,
}

/// The digest and the label of a dependency's state.
type StoredState<'a> = (Option<Digest>, Option<&'a str>);

/// `differences` has the id of each test whose trace changed. `None` if there is nothing to store.
pub fn pack(
    suite: &Suite,
    position: Position,
    mut differences: Vec<(i64, &[ObservationId])>,
) -> Result<Option<Vec<u8>>> {
    let records = &suite.tests;
    let mut used: Vec<ObservationId> = differences.iter().flat_map(|it| it.1).copied().collect();
    used.sort_unstable();
    used.dedup();
    let observed = used.iter().map(|it| records.dependency(records.observation_id(*it).0));
    let mut dependencies: Vec<&Dependency> =
        observed.chain(suite.states.events_at(position).map(|(it, _)| it)).collect();
    dependencies.sort();
    dependencies.dedup();
    if dependencies.is_empty() {
        return Ok(None);
    }
    let index_of = |wanted: &Dependency| dependencies.partition_point(|it| *it < wanted);

    let content = |observation_id: &ObservationId| {
        let (key, seen) = records.observation_id(*observation_id);
        let (cause, edges) = seen.map(|it| (it.cause as u8, it.edges)).unzip();
        ((index_of(records.dependency(key)), cause, edges.unwrap_or_default()), *observation_id)
    };
    let mut contents: Vec<_> = used.iter().map(content).collect();
    contents.sort_unstable();
    let mut delta = TraceDelta { counts: vec![0; dependencies.len()], ..TraceDelta::default() };
    let (mut numbers, mut all_edges) = (HashMap::default(), Vec::new());
    for (number, same) in (0..).zip(contents.chunk_by(|a, b| a.0 == b.0)) {
        let (dependency, cause, edges) = same[0].0;
        numbers.extend(same.iter().map(|(_, observation_id)| (*observation_id, number)));
        delta.counts[dependency] += 1;
        delta.observation_ids.push((cause, edges.len() as u32));
        all_edges.extend_from_slice(edges);
    }
    delta.edges = &all_edges;
    delta.causes = Cause::ALL.iter().map(|cause| cause.name()).collect();

    differences.sort_unstable();
    let mut last_test = 0;
    for (test, observation_ids) in differences {
        let mut own: Vec<u32> = observation_ids.iter().map(|it| numbers[it]).collect();
        own.sort_unstable();
        let mut last = 0;
        delta.tests.push((test - std::mem::replace(&mut last_test, test), own.len() as u32));
        delta.entries.extend(own.into_iter().map(|it| it - std::mem::replace(&mut last, it)));
    }
    for same in dependencies.chunk_by(|a, b| (a.kind, &a.scope) == (b.kind, &b.scope)) {
        let names = same.iter().map(|it| &*it.name).collect();
        delta.dependencies.push((same[0].kind.name(), &same[0].scope, names));
    }
    for (dependency, state) in suite.states.events_at(position) {
        let state = state.map(|it| (it.digest, it.label.as_deref()));
        delta.states.push((index_of(dependency) as u32, state));
    }

    let bytes = postcard::to_stdvec(&delta)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "the traces of {} at one commit take over 1 GiB",
        suite.name
    );
    compress(&bytes).map(Some)
}

pub(super) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(LEVEL)?;
    compressor.include_checksum(true)?;
    Ok(compressor.compress(bytes)?)
}

pub fn decompress(
    decompressor: &mut zstd::bulk::Decompressor<'_>,
    packed: &[u8],
) -> Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten();
    let size = size.filter(|size| *size <= MAX_BYTES).context("a batch has no sound size")?;
    Ok(decompressor.decompress(packed, size as usize)?)
}

impl TraceDelta<'_> {
    /// The id of each test, with the number of its observations.
    pub fn tests(&self) -> impl Iterator<Item = (i64, usize)> {
        self.tests.iter().scan(0i64, |id, &(step, count)| {
            *id = id.wrapping_add(step);
            Some((*id, count as usize))
        })
    }

    pub fn check_counts(&self) -> Result<()> {
        let names: usize = self.dependencies.iter().map(|(.., names)| names.len()).sum();
        let sum =
            |counts: &mut dyn Iterator<Item = u32>| counts.map(|it| it as usize).sum::<usize>();
        let is_sound = names == self.counts.len()
            && sum(&mut self.counts.iter().copied()) == self.observation_ids.len()
            && sum(&mut self.observation_ids.iter().map(|it| it.1)) == self.edges.len()
            && sum(&mut self.tests.iter().map(|it| it.1)) == self.entries.len();
        ensure!(is_sound, "the counts of a batch are wrong");
        Ok(())
    }

    /// Its counts must be checked. Returns the states that it sets.
    pub fn load(
        &self,
        loader: &mut Loader,
        index_of: impl Fn(i64) -> Result<usize>,
    ) -> Result<Vec<(Dependency, Option<DependencyState>)>> {
        let causes: Vec<Cause> = self.causes.iter().map(|it| it.parse()).collect::<Result<_>>()?;
        let mut keys: Vec<DependencyId> = Vec::with_capacity(self.counts.len());
        for (kind, scope, names) in &self.dependencies {
            let (kind, scope): (DependencyKind, Name) = (kind.parse()?, (*scope).into());
            keys.extend(
                names.iter().map(|it| loader.dependency(Dependency::new(kind, scope.clone(), *it))),
            );
        }

        let owners =
            keys.iter().zip(&self.counts).flat_map(|(key, count)| (0..*count).map(|_| *key));
        let (mut edges, mut first) = (self.edges, None);
        for (key, &(cause, length)) in owners.zip(&self.observation_ids) {
            let cause = cause.map(|it| causes.get(usize::from(it)).context("a cause is missing"));
            let own = edges.split_off(..length as usize).unwrap_or_default();
            first.get_or_insert(loader.observation_id(key, cause.transpose()?.copied(), own));
        }

        let mut entries = &self.entries[..];
        for (id, count) in self.tests() {
            let own = entries.split_off(..count).unwrap_or_default();
            let last: u64 = own.iter().copied().map(u64::from).sum();
            ensure!(
                last < self.observation_ids.len() as u64,
                "a trace has an observation that is missing"
            );
            let mut index = first.map_or(0, ObservationId::index);
            loader.observe(
                index_of(id)?,
                own.iter().map(|step| {
                    index += *step as usize;
                    ObservationId::new(index)
                }),
            );
        }

        let state = |&(index, state): &(u32, Option<StoredState<'_>>)| {
            let key = *keys.get(index as usize).context("a state is of nothing")?;
            let state = state
                .map(|(digest, label)| DependencyState { digest, label: label.map(Name::from) });
            Ok((loader.named(key).clone(), state))
        };
        self.states.iter().map(state).collect()
    }
}
