//! Suites, their tests, and how each run ended.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Dependency, Name, State, Timeline, Trace, named_enum};

#[derive(Debug, Clone, PartialEq)]
pub struct Suite {
    pub name: String,
    /// How its tests came to be: `manual`, or the sort of generator.
    pub kind: String,
    pub provenance: BTreeMap<String, String>,
    /// The tests available at each revision, each with its latest run.
    pub tests: Timeline<Name, Run>,
    /// How everything outside the program stands that a current trace observed.
    pub states: Timeline<Dependency, State>,
}

impl Suite {
    pub fn manually_written() -> Self {
        Self {
            name: "mwt".into(),
            kind: "manual".into(),
            provenance: [("recorder".into(), format!("rtscope {}", env!("CARGO_PKG_VERSION")))]
                .into(),
            tests: Timeline::default(),
            states: Timeline::default(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub outcome: Outcome,
    pub duration_ms: Option<u32>,
    pub cases: Option<Cases>,
    /// What went wrong, in the test's own words.
    pub message: Option<String>,
    pub trace: Option<Arc<Trace>>,
}

/// The test methods, or their parameterised instances, within one test.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cases {
    pub total: u32,
    pub failed: u32,
    pub skipped: u32,
}

named_enum! {
    pub enum Outcome {
        Passed = "passed",
        Failed = "failed",
        Skipped = "skipped",
        TimedOut = "timed_out",
        /// It ended its own process.
        Exited = "exited",
        /// Its process died under it.
        Crashed = "crashed",
    }
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::Skipped)
    }
}
