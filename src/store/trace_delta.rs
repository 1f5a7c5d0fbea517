//! What one revision changes in the traces and states of one suite.
//! Each such delta can be unpacked by itself.
//!
//! [`TraceDelta`] is stored as it is declared. Changing it needs a new format version.

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::study::{
    Cause, Dependency, DependencyId, DependencyKind, DependencyState, Digest, Loader, Name, Named,
    ObservationId, Position, Suite,
};

const COMPRESSION_LEVEL: i32 = 7;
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
    observations: Vec<(Option<u8>, u32)>,
    edges: &'a [u8],
    /// For each test, the difference between its id and that of the test before, and how many of `entries` are that test's.
    tests: Vec<(i64, u32)>,
    /// Indexes of observations, each as its distance from the one before of the same test.
    entries: Vec<u32>,
    /// A dependency's index, and its digest and label unless no trace observes it any more.
    states: Vec<(u32, Option<StoredState<'a>>)>,
}

/// The digest and the label of a dependency's state.
type StoredState<'a> = (Option<Digest>, Option<&'a str>);

/// Packs what a revision changes in a suite. `differences` has the id of each test whose trace changed,
/// with the observations that changed it. Returns `None` if there is nothing to store.
///
/// Dependencies and observations are sorted by their content and numbered anew, so the bytes do not
/// depend on the order in which tests ran.
pub fn pack(
    suite: &Suite,
    position: Position,
    differences: Vec<(i64, &[ObservationId])>,
) -> Result<Option<Vec<u8>>> {
    let mut used: Vec<ObservationId> =
        differences.iter().flat_map(|(_, observations)| *observations).copied().collect();
    used.sort_unstable();
    used.dedup();

    let mut dependencies: Vec<&Dependency> = Vec::new();
    for id in &used {
        let (dependency, _) = suite.tests.observation(*id);
        dependencies.push(suite.tests.dependency(dependency));
    }
    dependencies.extend(suite.states.events_at(position).map(|(dependency, _)| dependency));
    dependencies.sort();
    dependencies.dedup();
    if dependencies.is_empty() {
        return Ok(None);
    }

    let mut delta = TraceDelta::default();
    let (numbers, edges) = delta.add_observations(suite, &used, &dependencies);
    delta.edges = &edges;
    delta.add_tests(differences, &numbers);
    for group in dependencies.chunk_by(|a, b| (a.kind, &a.scope) == (b.kind, &b.scope)) {
        let names = group.iter().map(|dependency| &*dependency.name).collect();
        delta.dependencies.push((group[0].kind.name(), &group[0].scope, names));
    }
    for (dependency, state) in suite.states.events_at(position) {
        let state = state.map(|state| (state.digest, state.label.as_deref()));
        delta.states.push((index_in(&dependencies, dependency) as u32, state));
    }

    let bytes = postcard::to_stdvec(&delta)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "the traces of {} at one commit take over 1 GiB",
        suite.name
    );
    compress(&bytes).map(Some)
}

fn index_in(sorted: &[&Dependency], wanted: &Dependency) -> usize {
    sorted.partition_point(|dependency| *dependency < wanted)
}

impl TraceDelta<'_> {
    /// Adds each distinct observation once. Returns the number that each id has in the delta, and the
    /// edges of all the observations, one after another.
    fn add_observations(
        &mut self,
        suite: &Suite,
        ids: &[ObservationId],
        dependencies: &[&Dependency],
    ) -> (HashMap<ObservationId, u32>, Vec<u8>) {
        let mut contents = Vec::with_capacity(ids.len());
        for &id in ids {
            let (dependency, observation) = suite.tests.observation(id);
            let dependency = index_in(dependencies, suite.tests.dependency(dependency));
            let cause = observation.map(|observation| observation.cause as u8);
            let edges = observation.map_or(&[][..], |observation| observation.edges);
            contents.push(((dependency, cause, edges), id));
        }
        contents.sort_unstable();

        self.causes = Cause::ALL.iter().map(|cause| cause.name()).collect();
        self.counts = vec![0; dependencies.len()];
        let (mut numbers, mut all_edges) = (HashMap::default(), Vec::new());
        for (number, equal) in (0..).zip(contents.chunk_by(|a, b| a.0 == b.0)) {
            let ((dependency, cause, edges), _) = equal[0];
            numbers.extend(equal.iter().map(|(_, id)| (*id, number)));
            self.counts[dependency] += 1;
            self.observations.push((cause, edges.len() as u32));
            all_edges.extend_from_slice(edges);
        }
        (numbers, all_edges)
    }

    /// Adds each test with its observations. Both are sorted, and each number is stored as its
    /// distance from the one before, which is small and compresses well.
    fn add_tests(
        &mut self,
        mut differences: Vec<(i64, &[ObservationId])>,
        numbers: &HashMap<ObservationId, u32>,
    ) {
        differences.sort_unstable();
        let mut previous_test = 0;
        for (test, ids) in differences {
            self.tests.push((test - previous_test, ids.len() as u32));
            previous_test = test;

            let mut own: Vec<u32> = ids.iter().map(|id| numbers[id]).collect();
            own.sort_unstable();
            let mut previous = 0;
            for number in own {
                self.entries.push(number - previous);
                previous = number;
            }
        }
    }
}

pub(super) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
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
            && sum(&mut self.counts.iter().copied()) == self.observations.len()
            && sum(&mut self.observations.iter().map(|it| it.1)) == self.edges.len()
            && sum(&mut self.tests.iter().map(|it| it.1)) == self.entries.len();
        ensure!(is_sound, "the counts of a batch are wrong");
        Ok(())
    }

    /// Applies the delta to the loader, and returns the states that it sets. Its counts must have
    /// been checked.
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
        for (key, &(cause, length)) in owners.zip(&self.observations) {
            let cause = cause.map(|it| causes.get(usize::from(it)).context("a cause is missing"));
            let own = edges.split_off(..length as usize).unwrap_or_default();
            first.get_or_insert(loader.add_observation(key, cause.transpose()?.copied(), own));
        }

        let mut entries = &self.entries[..];
        for (id, count) in self.tests() {
            let own = entries.split_off(..count).unwrap_or_default();
            let last: u64 = own.iter().copied().map(u64::from).sum();
            ensure!(
                last < self.observations.len() as u64,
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
