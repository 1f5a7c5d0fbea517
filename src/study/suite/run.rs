//! One execution of a test, and how it ended.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::super::Trace;
use crate::study::Named;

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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cases {
    pub total: u32,
    pub failed: u32,
    pub skipped: u32,
}

impl Cases {
    pub fn add(&mut self, more: Self) {
        self.total += more.total;
        self.failed += more.failed;
        self.skipped += more.skipped;
    }
}

/// How a run of a test ended.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "snake_case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = Outcome::unknown_name)]
pub enum Outcome {
    Passed,
    Failed,
    Skipped,
    TimedOut,
    /// It ended its own process.
    Exited,
    /// Its process died under it.
    Crashed,
    /// The test is known to exist, and no more. An import names it, or rtscope cannot run it.
    Unknown,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::Skipped | Self::Unknown)
    }

    pub fn known_name(self) -> Option<&'static str> {
        (self != Self::Unknown).then_some(self.name())
    }
}
