//! A run, read where it lies.

use std::sync::Arc;

use super::dictionary::{Dictionary, ObservationId, ObservationRef, RunSummary};
use crate::study::{Cases, Dependency, Observation, Outcome, Position, Run, Trace};

/// A run of a test, borrowed from where it is stored. Its trace is put together only on request.
#[derive(Clone, Copy)]
pub struct RunRef<'a> {
    /// Where the run was made.
    pub since: Position,
    pub outcome: Outcome,
    pub duration_ms: Option<u32>,
    pub cases: Option<Cases>,
    pub message: Option<&'a str>,
    /// Whether it is an earlier run, whose trace was only renumbered at `since`.
    pub is_carried: bool,
    source: Option<Source<'a>>,
}

/// Where a borrowed run has its trace: in one piece, or as a log of differences.
#[derive(Clone, Copy)]
enum Source<'a> {
    Whole(&'a Trace),
    Logged(&'a Dictionary, &'a [ObservationId]),
}

impl<'a> RunRef<'a> {
    pub fn of(since: Position, run: &'a Run) -> Self {
        let Run { outcome, duration_ms, cases, .. } = *run;
        let source = run.trace.as_deref().map(Source::Whole);
        let is_carried = run.trace.as_ref().is_some_and(|trace| trace.is_carried);
        Self {
            since,
            outcome,
            duration_ms,
            cases,
            message: run.message.as_deref(),
            is_carried,
            source,
        }
    }

    #[inline]
    pub(super) fn logged(
        since: Position,
        ending: &'a RunSummary,
        dictionary: &'a Dictionary,
        observation_ids: &'a [ObservationId],
    ) -> Self {
        let RunSummary { outcome, duration_ms, cases, is_traced, is_carried, .. } = *ending;
        let source = is_traced.then_some(Source::Logged(dictionary, observation_ids));
        Self {
            since,
            outcome,
            duration_ms,
            cases,
            message: ending.message.as_deref(),
            is_carried,
            source,
        }
    }

    pub(super) fn observation_ids(self) -> Option<&'a [ObservationId]> {
        match self.source? {
            Source::Logged(_, observation_ids) => Some(observation_ids),
            Source::Whole(_) => unreachable!("only a suite's own records have numbers"),
        }
    }

    /// The run's outcome, and how many of its cases failed.
    pub fn ending(self) -> (Outcome, u32) {
        (self.outcome, self.cases.map_or(0, |cases| cases.failed))
    }

    /// Whether the test really ran at that revision.
    pub fn was_made_at(self, position: Position) -> bool {
        self.since == position && !self.is_carried
    }

    pub fn is_traced(self) -> bool {
        self.source.is_some()
    }

    /// The edges that it crossed in the dependency, if it observed that.
    pub fn edges(self, dependency: &Dependency) -> Option<&'a [u8]> {
        match self.source? {
            Source::Whole(trace) => Some(&trace.find(dependency)?.edges),
            Source::Logged(dictionary, observation_ids) => {
                let key = dictionary.key(dependency)?;
                let latest = observation_ids.iter().rfind(|it| dictionary.key_of(**it) == key)?;
                Some(dictionary.seen(*latest)?.edges)
            }
        }
    }

    /// Puts the trace together. To go through many traces, a cursor is much faster.
    pub fn trace(self) -> Option<Trace> {
        Some(match self.source? {
            Source::Whole(trace) => trace.clone(),
            Source::Logged(dictionary, observation_ids) => {
                let observation = |ObservationRef { key, cause, edges, .. }| {
                    let dependency = dictionary.dependencies[key.index()].clone();
                    Arc::new(Observation { dependency, cause, edges: edges.into() })
                };
                let observations = dictionary.replay(observation_ids).into_iter().map(observation);
                let mut trace = Trace::new(observations.collect());
                trace.is_carried = self.is_carried;
                trace
            }
        })
    }

    pub fn run(self) -> Run {
        let Self { outcome, duration_ms, cases, .. } = self;
        let (message, trace) = (self.message.map(String::from), self.trace().map(Arc::new));
        Run { outcome, duration_ms, cases, message, trace }
    }
}
