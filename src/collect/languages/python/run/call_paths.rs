//! Tells the plugin where to take stacks, and turns those into call paths.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::record::{Journals, STARTED, dependency_of};
use crate::collect::languages::stacks::{StackEntry, steps_of};
use crate::collect::system::paths::file_name;
use crate::study::{CallPath, CallPaths, DependencyKind, Destination, Frame, Name, Named};

/// The kind that the plugin gives to a destination that is a function.
const MEMBER: &str = "member";

/// A stack as the plugin's `stacks.py` writes it.
#[derive(Deserialize)]
pub struct ReportedStack {
    /// A kind, a scope and a name.
    destination: (String, Name, Name),
    /// Whether it was taken while the test function ran, and not in an import or a fixture.
    is_in_case: bool,
    /// `None` for the test's own thread.
    thread: Option<String>,
    calls: Vec<ReportedCall>,
}

/// One call of a reported stack.
#[derive(Deserialize)]
#[serde(untagged)]
enum ReportedCall {
    /// The file, the function and the line.
    Project(Name, Name, u32),
    Library(Name),
}

/// The destinations as the plugin takes them, each as a kind, a scope and a name.
pub fn requested(destinations: &BTreeSet<Destination>) -> Vec<[&str; 3]> {
    let mut all = Vec::new();
    for destination in destinations {
        match destination {
            Destination::Member { unit, name, .. } => all.push([MEMBER, unit, name]),
            Destination::Outside(dependency) => {
                all.push([dependency.kind.name(), &dependency.scope, &dependency.name]);
                // The plugin knows a process by its command line, and not by the dependency's name.
                if dependency.kind == DependencyKind::Untracked {
                    all.push([STARTED, "", ""]);
                }
            }
        }
    }
    all
}

/// The paths of each test in the journals.
pub fn of_all(journals: &Journals<'_>, destinations: &BTreeSet<Destination>) -> CallPaths {
    let paths = |test: &Name| {
        Some((test.clone(), of_test(test, &journals.last_stage_of(test)?.stacks, destinations)))
    };
    journals.tests().filter_map(paths).collect()
}

/// The paths of the test with this node id to those of the destinations that it reached.
fn of_test(
    test: &str,
    stacks: &[ReportedStack],
    destinations: &BTreeSet<Destination>,
) -> BTreeMap<Destination, CallPath> {
    let without_parameters = test.split('[').next().unwrap_or(test);
    let function = without_parameters.rsplit("::").next().unwrap_or(test);
    let mut paths = BTreeMap::new();
    for stack in stacks {
        let destination = match &stack.destination {
            (kind, unit, name) if kind == MEMBER => {
                let (unit, name) = (unit.clone(), name.clone());
                Destination::Member { unit, name, signature: Name::default() }
            }
            outside => Destination::Outside(dependency_of(outside)),
        };
        let entries = stack.calls.iter().map(entry_of).collect();
        if destinations.contains(&destination)
            && let Some(steps) = steps_of(entries, stack.thread.as_deref())
        {
            let cases = stack.is_in_case.then(|| function.into()).into_iter().collect();
            // Several command lines can start one program.
            if paths
                .get(&destination)
                .is_none_or(|earlier: &CallPath| earlier.cases.is_empty() && stack.is_in_case)
            {
                paths.insert(destination, CallPath { cases, steps });
            }
        }
    }
    paths
}

fn entry_of(call: &ReportedCall) -> StackEntry {
    match call {
        ReportedCall::Library(name) => StackEntry::Library(name.clone()),
        ReportedCall::Project(unit, member, line) => StackEntry::Project(Frame {
            unit: unit.clone(),
            member: member.clone(),
            file: Some(file_name(unit).into()),
            line: Some(*line),
        }),
    }
}
