//! What the plugin says of one test, as a run.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::built::{FRAMEWORK, OPTIONS, PYTHON};
use crate::collect::system::build_log;
use crate::study::{
    Cases, Cause, Dependency, DependencyKind, Name, Observation, Outcome, Run, Trace,
};

const MAX_MESSAGE_LINES: usize = 8;

/// `running.py` writes it.
#[derive(Deserialize)]
pub struct Ending {
    outcome: String,
    duration_ms: Option<u32>,
    message: Option<String>,
    trace: Option<Seen>,
}

#[derive(Deserialize)]
struct Seen {
    units: BTreeMap<Name, Vec<u32>>,
    /// Each is a kind, a scope and a name.
    seen: Vec<(String, Name, Name)>,
    /// The libraries that pytest or a plugin imported or tried. The test may use them too.
    harness_libraries: Vec<Name>,
}

pub fn run(ending: Option<&Ending>, tree: &Path) -> Run {
    let Some(ending) = ending else { return crash("pytest said nothing of it", tree) };
    let outcome = ending.outcome.parse().unwrap_or(Outcome::Crashed);
    let (failed, skipped) = (outcome.is_failure().into(), (outcome == Outcome::Skipped).into());
    Run {
        outcome,
        duration_ms: ending.duration_ms,
        cases: Some(Cases { total: 1, failed, skipped }),
        message: ending.message.as_deref().filter(|it| !it.trim().is_empty()).map(|it| {
            build_log::tidy(it, tree).lines().take(MAX_MESSAGE_LINES).collect::<Vec<_>>().join("\n")
        }),
        trace: ending.trace.as_ref().map(|seen| Arc::new(trace(seen))),
    }
}

pub fn crash(log: &str, tree: &Path) -> Run {
    let message = Some(format!("Python ended early: {}", build_log::tidy(log, tree)));
    Run { outcome: Outcome::Crashed, duration_ms: None, cases: None, message, trace: None }
}

fn trace(Seen { units, seen, harness_libraries }: &Seen) -> Trace {
    let units = units.iter().map(|(name, edges)| {
        Observation::new(
            Dependency::global(DependencyKind::Unit, name.clone()),
            Cause::Code,
            edges.iter().copied(),
        )
    });
    let named = seen.iter().map(|(kind, scope, name)| {
        Dependency::new(
            kind.parse().unwrap_or(DependencyKind::Untracked),
            scope.clone(),
            name.clone(),
        )
    });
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
