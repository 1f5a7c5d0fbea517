//! The calls by which tests reach what a revision changed. This file tells `CallPaths.java` what to
//! watch, and reads what that saw.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Mutex;

use anyhow::Result;

use super::jvm::RawRun;
use super::probes::{self, InstrumentedClass};
use super::stack::StackReader;
use super::{record, trace};
use crate::collect::languages::java::module::Module;
use crate::collect::languages::java::program::ProjectClass;
use crate::collect::languages::java::suite_runtime::{Candidate, OPTIONS, SuiteRuntime};
use crate::study::{
    CallPath, CallPaths, Dependency, DependencyKind, Destination, Member, Name, PathStep, Run,
};

/// How the parts of the test options are named that set a system property. Its key follows.
const PROPERTY_PREFIXES: [&str; 2] = ["the property ", "-D"];

/// A watcher knows the changes of one revision, and gathers the paths that lead to them.
#[derive(Default)]
pub struct PathWatcher {
    /// The changed methods. The JVM knows each by its index.
    methods: Vec<Destination>,
    outside: BTreeSet<Dependency>,
    found: Mutex<CallPaths>,
}

impl PathWatcher {
    pub fn new(destinations: &BTreeSet<Destination>) -> Self {
        let mut watcher = Self::default();
        for destination in destinations {
            match destination {
                Destination::Member { .. } => watcher.methods.push(destination.clone()),
                Destination::Outside(dependency) => {
                    watcher.outside.insert(dependency.clone());
                }
            }
        }
        watcher
    }

    /// Makes each changed method announce that it is entered. All other code stays as it is.
    pub fn instrument(&self, classes: &mut [InstrumentedClass<'_>]) -> Result<()> {
        let mut numbers: HashMap<&str, HashMap<(&str, &str), u32>> = HashMap::new();
        for (number, method) in (0..).zip(&self.methods) {
            if let Destination::Member { unit, name, signature } = method {
                numbers.entry(unit).or_default().insert((name, signature), number);
            }
        }
        let number_of = |class: &ProjectClass, member: &Member| {
            numbers.get(&*class.unit_name)?.get(&(&*member.name, &*member.signature)).copied()
        };
        for target in classes {
            if target.classes.iter().any(|class| numbers.contains_key(&*class.unit_name)) {
                probes::announce_entries(target, number_of)?;
            }
        }
        Ok(())
    }

    /// The settings that `CallPaths.watch` reads. The JVM takes a stack at each event that holds one
    /// of the names. Whether the event was a use of the changed thing is decided on reading.
    pub fn settings(&self, module: &Module) -> Vec<(String, String)> {
        let names: BTreeSet<String> =
            self.outside.iter().filter_map(|changed| name_in_events(changed, module)).collect();
        let mut settings = vec![("watched.methods".into(), self.methods.len().to_string())];
        if !names.is_empty() {
            settings.push(("watched.names".into(), Vec::from_iter(names).join("\n")));
        }
        settings
    }

    /// Reads the paths in the record of a test. They replace those of an earlier attempt at it.
    pub fn read(&self, test: &Name, attempt: &RawRun, run: &Run, runtime: &SuiteRuntime<'_>) {
        if self.methods.is_empty() && self.outside.is_empty() {
            return;
        }
        let candidate = &runtime.candidates[test];
        let module = &runtime.modules[candidate.module];
        let mut events = record::events(attempt);
        events.retain(|event| event[0].starts_with("path-"));
        let mut paths: BTreeMap<Destination, CallPath> = BTreeMap::new();
        for arrival in events.chunk_by(|_, next| next[0] != "path-to") {
            let Some(path) = path_of(arrival, candidate, &StackReader { runtime, module }) else {
                continue;
            };
            for destination in self.destinations_of(&arrival[0][1..], run, runtime, module) {
                // Several events can be uses of one thing, such as finding a resource and reading it.
                let known = paths.entry(destination).or_insert_with(|| path.clone());
                if !starts_in_test_method(known) && starts_in_test_method(&path) {
                    known.steps.clone_from(&path.steps);
                }
                known.cases.extend(path.cases.iter().cloned());
            }
        }
        self.found.lock().expect("no thread has panicked").insert(test.clone(), paths);
    }

    /// The changes that were reached when the JVM noted this event.
    fn destinations_of(
        &self,
        event: &[&str],
        run: &Run,
        runtime: &SuiteRuntime<'_>,
        module: &Module,
    ) -> Vec<Destination> {
        let mut used = match *event {
            ["method", number] => {
                let method = number.parse().ok().and_then(|index: usize| self.methods.get(index));
                return method.into_iter().cloned().collect();
            }
            ["property", key]
                if self.outside.iter().any(|it| property_key(it, module) == Some(key)) =>
            {
                vec![Dependency::new(DependencyKind::Setting, module.scope.clone(), OPTIONS)]
            }
            _ => trace::dependencies_of(event, runtime, module),
        };
        let is_in_trace = |it: &Dependency| run.trace.iter().any(|trace| trace.find(it).is_some());
        used.retain(|it| self.outside.contains(it) && is_in_trace(it));
        used.into_iter().map(Destination::Outside).collect()
    }

    pub fn into_paths(self) -> CallPaths {
        self.found.into_inner().expect("no thread has panicked")
    }
}

/// A piece of text that each event holds by which a test of the module uses the thing.
fn name_in_events(changed: &Dependency, module: &Module) -> Option<String> {
    match changed.kind {
        DependencyKind::Resource
        | DependencyKind::Declarations
        | DependencyKind::LibraryResource
        | DependencyKind::File
        | DependencyKind::Presence
        | DependencyKind::Listing => changed.name.rsplit('/').next().map(String::from),
        DependencyKind::Property | DependencyKind::Variable => Some(changed.name.to_string()),
        DependencyKind::Library => {
            let mut entries = module.class_path.entries.iter();
            entries.find(|entry| *entry.name == *changed.name).map(|entry| entry.file_name())
        }
        // The name of a started process ends in that of its program.
        DependencyKind::Untracked => changed.name.rsplit(' ').next().map(String::from),
        _ => property_key(changed, module).map(String::from),
    }
}

/// The key of the module's system property that the dependency stands for, if it stands for one.
fn property_key<'d>(changed: &'d Dependency, module: &Module) -> Option<&'d str> {
    if changed.kind != DependencyKind::Setting || changed.scope != module.scope {
        return None;
    }
    PROPERTY_PREFIXES.iter().find_map(|prefix| changed.name.strip_prefix(prefix))
}

/// Reads the events of one arrival. `None` if no code of the project or its tests was on the stack.
fn path_of(
    arrival: &[Vec<&str>],
    candidate: &Candidate,
    reader: &StackReader<'_>,
) -> Option<CallPath> {
    let mut cases = BTreeSet::new();
    for event in arrival {
        if let ["path-case", class, method] = event[..] {
            cases.insert(case_name(&candidate.class, class, method));
        }
    }
    Some(CallPath { cases, steps: reader.steps(arrival)? })
}

/// A test method's name. One of a nested class, or of a member of a suite, comes with its class.
fn case_name(test_class: &str, class: &str, method: &str) -> Name {
    let is_class_name = class.chars().all(|it| it.is_alphanumeric() || "._$".contains(it));
    if class == test_class || !is_class_name {
        return method.into();
    }
    let nested = class.strip_prefix(test_class).and_then(|rest| rest.strip_prefix('$'));
    let simple_name = nested.or(class.rsplit('.').next()).unwrap_or(class);
    format!("{}.{method}", simple_name.replace('$', ".")).into()
}

fn starts_in_test_method(path: &CallPath) -> bool {
    let Some(PathStep::Call(first)) = path.steps.first() else { return false };
    path.cases.iter().any(|case| case.rsplit('.').next() == Some(&*first.member))
}
