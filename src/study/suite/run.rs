//! One execution of a test, and how it ended.

use std::sync::Arc;

use super::super::{Trace, named_enum};

/// One execution of a test: how it ended, and what it used.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub outcome: Outcome,
    pub duration_ms: Option<u32>,
    pub cases: Option<Cases>,
    /// What went wrong, in the test's own words.
    pub message: Option<String>,
    pub trace: Option<Arc<Trace>>,
}

impl Run {
    /// The run's outcome, and how many of its cases failed.
    pub fn ending(&self) -> (Outcome, u32) {
        (self.outcome, self.cases.map_or(0, |cases| cases.failed))
    }
}

/// The test methods, or their parameterised instances, within one test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cases {
    pub total: u32,
    pub failed: u32,
    pub skipped: u32,
}

named_enum! {
    /// How a run of a test ended.
    pub enum Outcome {
        Passed = "passed",
        Failed = "failed",
        Skipped = "skipped",
        TimedOut = "timed_out",
        /// It ended its own process.
        Exited = "exited",
        /// Its process died under it.
        Crashed = "crashed",
        /// An import names the test, and no more.
        Unknown = "unknown",
    }
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::Skipped | Self::Unknown)
    }

    pub fn known_name(self) -> Option<&'static str> {
        (self != Self::Unknown).then_some(self.name())
    }
}
