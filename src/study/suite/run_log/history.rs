//! The runs of one test, each trace as its difference from the one before.

use std::ops::Range;

use super::dictionary::{DependencyId, Dictionary, ObservationId, ObservationRef, RunSummary};
use super::run_ref::RunRef;
use crate::study::{Name, Position, Run, Trace};

/// In the place of a summary: the test is no longer there.
pub(super) const GONE: u32 = u32::MAX;

/// One entry in a test's history: it ran at that position, or ceased to be there.
#[derive(Debug, Clone, Copy)]
pub(super) struct Event {
    pub position: u32,
    pub ending: u32,
    /// How many of the log's observations make up its trace.
    pub end: u32,
}

/// The stored history of one test. The trace of a run is all observations up to that run's `end`,
/// where later ones replace earlier ones of the same dependency.
#[derive(Debug, Clone)]
pub(super) struct EncodedHistory {
    pub name: Name,
    /// In order of position.
    pub events: Vec<Event>,
    pub observation_ids: Vec<ObservationId>,
}

impl EncodedHistory {
    pub fn new(name: Name) -> Self {
        Self { name, events: Vec::new(), observation_ids: Vec::new() }
    }

    /// How many events lie before that position.
    #[inline]
    pub fn before(&self, position: Position) -> usize {
        self.events.partition_point(|event| event.position() < position)
    }

    pub fn truncate(&mut self, events: usize) {
        self.events.truncate(events);
        self.observation_ids.truncate(self.events.last().map_or(0, |event| event.end as usize));
    }

    #[inline]
    pub fn close(&mut self, position: Position, ending: u32) {
        let end = self.observation_ids.len() as u32;
        self.events.push(Event { position: position.index() as u32, ending, end });
    }

    /// Sets the event at one position. The later events are logged anew, as each is stored as a
    /// difference from the one before.
    pub fn set(&mut self, dictionary: &mut Dictionary, position: Position, run: Option<&Run>) {
        let history = TestHistory { dictionary, log: self };
        let later = history.events(position + 1..Position::MAX);
        let later: Vec<_> = later.map(|(at, record)| (at, record.map(RunRef::run))).collect();
        self.truncate(self.before(position));
        self.push(dictionary, position, run);
        for (at, run) in later {
            self.push(dictionary, at, run.as_ref());
        }
    }

    fn push(&mut self, dictionary: &mut Dictionary, position: Position, run: Option<&Run>) {
        if let Some(trace) = run.and_then(|run| run.trace.as_deref()) {
            self.push_differences(dictionary, trace);
        }
        self.close(position, run.map_or(GONE, |run| dictionary.add_ending(RunSummary::of(run))));
    }

    /// Logs how a trace differs from the test's last one: what is gone, new, or observed in another
    /// way.
    fn push_differences(&mut self, dictionary: &mut Dictionary, trace: &Trace) {
        let mut new: Vec<_> = (trace.observations().iter())
            .map(|seen| (dictionary.add_dependency(seen.dependency.clone()), seen))
            .collect();
        new.sort_by_key(|(key, _)| *key);
        let old = dictionary.replay(&self.observation_ids);
        let is_left = |key: &DependencyId| new.binary_search_by_key(key, |it| it.0).is_ok();
        let gone: Vec<DependencyId> =
            old.iter().map(|it| it.key).filter(|key| !is_left(key)).collect();
        new.retain(|(key, seen)| {
            let before = old.binary_search_by_key(key, |it| it.key).map(|index| old[index]);
            !before.is_ok_and(|it| it.cause == seen.cause && *it.edges == *seen.edges)
        });
        let gone = gone.into_iter().map(|key| (key, None, &[][..]));
        let new = new.into_iter().map(|(key, seen)| (key, Some(seen.cause), &*seen.edges));
        let all = gone
            .chain(new)
            .map(|(key, cause, edges)| dictionary.add_observation(key, cause, edges));
        self.observation_ids.extend(all);
    }
}

/// The runs of one test over a project's revisions.
#[derive(Clone, Copy)]
pub struct TestHistory<'a> {
    pub(super) dictionary: &'a Dictionary,
    pub(super) log: &'a EncodedHistory,
}

impl<'a> TestHistory<'a> {
    pub fn name(self) -> &'a Name {
        &self.log.name
    }

    /// How many events there are up to that position.
    #[inline]
    pub fn events_until(self, position: Position) -> usize {
        self.log.before(position + 1)
    }

    /// The position of the nth event, or one that is never reached if there is no such event.
    #[inline]
    pub fn position(self, nth: usize) -> Position {
        self.log.events.get(nth).map_or(Position::MAX, |event| event.position())
    }

    /// The run of the nth event. `None` if the test ceases to be there with that event.
    #[inline]
    pub fn nth(self, nth: usize) -> Option<RunRef<'a>> {
        let Event { position, end, .. } = self.log.events[nth];
        let observation_ids = &self.log.observation_ids[..end as usize];
        Some(RunRef::logged(
            Position::new(position as usize),
            self.ending(nth)?,
            self.dictionary,
            observation_ids,
        ))
    }

    #[inline]
    fn ending(self, nth: usize) -> Option<&'a RunSummary> {
        self.dictionary.endings.get(self.log.events[nth].ending as usize)
    }

    /// Its latest run, if it is there at that position.
    #[inline]
    pub fn at(self, position: Position) -> Option<RunRef<'a>> {
        // Most questions are about the end.
        let is_after_all = self.log.events.last().is_some_and(|it| it.position() <= position);
        let events = if is_after_all { self.log.events.len() } else { self.events_until(position) };
        self.nth(events.checked_sub(1)?)
    }

    fn indexes(self, positions: Range<Position>) -> Range<usize> {
        self.log.before(positions.start)..self.log.before(positions.end)
    }

    /// Each position in the range at which the test ran, or with `None` ceased to be there.
    pub fn events(
        self,
        positions: Range<Position>,
    ) -> impl Iterator<Item = (Position, Option<RunRef<'a>>)> {
        let event = move |nth: usize| (self.log.events[nth].position(), self.nth(nth));
        self.indexes(positions).map(event)
    }

    pub fn runs(self) -> impl DoubleEndedIterator<Item = RunRef<'a>> {
        (0..self.log.events.len()).filter_map(move |nth| self.nth(nth))
    }

    /// The test's events, each with what its trace changes in the one before.
    pub fn differences(
        self,
        positions: Range<Position>,
    ) -> impl Iterator<Item = (Position, Option<&'a RunSummary>, &'a [ObservationId])> {
        self.indexes(positions).map(move |nth| {
            let Event { position, end, .. } = self.log.events[nth];
            let start = nth.checked_sub(1).map_or(0, |before| self.log.events[before].end);
            let observation_ids = &self.log.observation_ids[start as usize..end as usize];
            (Position::new(position as usize), self.ending(nth), observation_ids)
        })
    }

    /// The runs that hold at `first` or later, each with the positions at which it is the latest.
    pub fn spans_from(
        self,
        first: Position,
    ) -> impl Iterator<Item = (Range<Position>, RunRef<'a>)> {
        (self.log.before(first + 1).saturating_sub(1)..self.log.events.len()).filter_map(
            move |nth| {
                let next = self.log.events.get(nth + 1);
                let end = next.map_or(Position::MAX, |event| event.position());
                self.nth(nth).map(|record| (record.since..end, record))
            },
        )
    }
}

/// A trace laid out by key, for going through many tests and many runs of each.
pub struct Cursor<'a> {
    dictionary: &'a Dictionary,
    applied: &'a [ObservationId],
    by_key: Vec<ObservationId>,
    keys: Vec<DependencyId>,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(dictionary: &'a Dictionary) -> Self {
        let by_key = vec![ObservationId::NONE; dictionary.dependencies.len()];
        Self { dictionary, applied: &[], by_key, keys: Vec::new() }
    }

    /// Moves to a run of the same suite, and returns whether that has a trace. Moving to a later
    /// run of the same test costs only what changed in between.
    #[inline]
    pub fn go_to(&mut self, record: RunRef<'a>) -> bool {
        let Some(observation_ids) = record.observation_ids() else { return false };
        if observation_ids.as_ptr() != self.applied.as_ptr()
            || observation_ids.len() < self.applied.len()
        {
            for key in self.keys.drain(..) {
                self.by_key[key.index()] = ObservationId::NONE;
            }
            self.applied = &[];
        }
        for &observation_id in &observation_ids[self.applied.len()..] {
            let key = self.dictionary.key_of(observation_id);
            if std::mem::replace(&mut self.by_key[key.index()], observation_id)
                == ObservationId::NONE
            {
                self.keys.push(key);
            }
        }
        self.applied = observation_ids;
        true
    }

    #[inline]
    pub fn get(&self, key: DependencyId) -> Option<ObservationRef<'a>> {
        self.dictionary.seen(self.by_key[key.index()])
    }

    /// All that the test has observed so far, in the order in which they came.
    #[inline]
    pub fn keys(&self) -> &[DependencyId] {
        &self.keys
    }

    /// Whether the trace holds no observation at all.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    /// Every observation of the present trace, in no particular order.
    #[inline]
    pub fn all(&self) -> impl Iterator<Item = ObservationRef<'a>> {
        let mut keys = self.keys.iter();
        std::iter::from_fn(move || {
            loop {
                if let Some(observation) = self.get(*keys.next()?) {
                    return Some(observation);
                }
            }
        })
    }
}

impl Event {
    #[inline]
    pub fn position(&self) -> Position {
        Position::new(self.position as usize)
    }
}
