//! Turns the plugin's report on one test into a run.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::built::{FRAMEWORK, OPTIONS, PYTHON};
use super::call_paths::ReportedStack;
use crate::collect::languages::descriptions::started_process;
use crate::collect::system::build_log;
use crate::study::{
    Cases, Cause, Dependency, DependencyKind, Name, Observation, Outcome, Run, Trace,
};

const MAX_MESSAGE_LINES: usize = 8;
/// The plugin gives a process this kind, and its command line for a name. A zero stands between
/// the words.
pub const STARTED: &str = "started";

/// A report says how one test ended. The plugin's `running.py` writes it.
#[derive(Deserialize)]
pub struct TestReport {
    outcome: String,
    duration_ms: Option<u32>,
    message: Option<String>,
    trace: Option<ReportedTrace>,
}

/// What a test used, as the plugin writes it.
#[derive(Deserialize)]
struct ReportedTrace {
    /// The edges that it crossed in each file.
    units: BTreeMap<Name, Vec<u32>>,
    /// Its other dependencies. Each is a kind, a scope and a name.
    seen: Vec<(String, Name, Name)>,
    /// The libraries that pytest or a plugin imported or tried. The test may use them too.
    harness_libraries: Vec<Name>,
    /// Where it reached what the revision changed.
    stacks: Vec<ReportedStack>,
}

impl TestReport {
    pub fn stacks(&self) -> &[ReportedStack] {
        self.trace.as_ref().map_or(&[], |trace| &trace.stacks)
    }
}

pub fn run(report: Option<&TestReport>, tree: &Path) -> Run {
    let Some(report) = report else { return crash("pytest gave no result for this test", tree) };
    let outcome = report.outcome.parse().unwrap_or(Outcome::Crashed);
    let (failed, skipped) = (outcome.is_failure().into(), (outcome == Outcome::Skipped).into());
    let message = report.message.as_deref().filter(|message| !message.trim().is_empty());
    Run {
        outcome,
        duration_ms: report.duration_ms,
        cases: Some(Cases { total: 1, failed, skipped }),
        message: message.map(|message| {
            let tidy = build_log::tidy(message, tree);
            tidy.lines().take(MAX_MESSAGE_LINES).collect::<Vec<_>>().join("\n")
        }),
        trace: report.trace.as_ref().map(|seen| Arc::new(trace(seen))),
    }
}

/// The run of a test whose process ended without a report.
pub fn crash(log: &str, tree: &Path) -> Run {
    let message = Some(format!("Python ended early: {}", build_log::tidy(log, tree)));
    Run { outcome: Outcome::Crashed, duration_ms: None, cases: None, message, trace: None }
}

fn trace(reported: &ReportedTrace) -> Trace {
    let ReportedTrace { units, seen, harness_libraries, .. } = reported;
    let units = units.iter().map(|(name, edges)| {
        Observation::new(
            Dependency::global(DependencyKind::Unit, name.clone()),
            Cause::Code,
            edges.iter().copied(),
        )
    });
    let named = seen.iter().map(dependency_of);
    let harness =
        [PYTHON, FRAMEWORK, OPTIONS].map(|name| Dependency::global(DependencyKind::Setting, name));
    let others = named.chain(harness).map(|dependency| {
        let cause = cause_of(&dependency);
        Observation::new(dependency, cause, [])
    });
    let of_harness = harness_libraries.iter().map(|name| {
        let library = Dependency::global(DependencyKind::Library, name.clone());
        Observation::new(library, Cause::Harness, [])
    });
    // Of two observations of one library, a trace keeps the first, which is the test's own.
    Trace::new(units.chain(others).chain(of_harness).map(Arc::new).collect())
}

/// The dependency that the plugin gives as a kind, a scope and a name.
pub fn dependency_of((kind, scope, name): &(String, Name, Name)) -> Dependency {
    if kind == STARTED {
        let command: Vec<&str> = name.split('\0').collect();
        return Dependency::global(DependencyKind::Untracked, started_process(&command));
    }
    Dependency::new(kind.parse().unwrap_or(DependencyKind::Untracked), scope.clone(), name.clone())
}

fn cause_of(dependency: &Dependency) -> Cause {
    match dependency.kind {
        DependencyKind::Presence if dependency.name.ends_with(".py") => Cause::Code,
        DependencyKind::File | DependencyKind::Presence | DependencyKind::Listing => {
            Cause::Resource
        }
        DependencyKind::Library => Cause::Library,
        DependencyKind::Setting => Cause::Harness,
        _ => Cause::Code,
    }
}
