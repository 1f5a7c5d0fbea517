//! Turns what the recorder wrote into a run and its trace. The record has one event a line, with
//! tabs between its fields.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::jvm::RawRun;
use super::probes::InstrumentedClass;
use crate::collect::languages::descriptions::started_process;
use crate::collect::languages::java::built::JavaRevision;
use crate::collect::languages::java::module::Module;
use crate::collect::languages::java::suite_runtime::{self, SuiteRuntime};
use crate::collect::system::paths::{normalised, relative};
use crate::study::{
    Cases, Cause, Dependency, DependencyKind as Kind, Observation, Outcome, Run, Trace,
};

const MAX_MESSAGE_WIDTH: usize = 500;
/// The JDK looks for resources in these folders once in a JVM, so they would count for whichever
/// test came first.
const PLATFORM_RESOURCES: &[&str] = &[
    "java/io/",
    "java/lang/",
    "java/net/",
    "java/nio/",
    "java/text/",
    "java/time/",
    "java/util/",
    "sun/",
    "com/sun/org/",
    "jdk/internal/",
];

/// Reads a record. Its last event says how the test ended. The run has a trace if the classes were
/// instrumented and the test began.
pub fn run_of(
    attempt: &RawRun,
    runtime: &SuiteRuntime<'_>,
    module: &Module,
    instrumented: Option<&[InstrumentedClass<'_>]>,
) -> Run {
    let built = runtime.built;
    let events = events(attempt);
    let mut trace = None;
    if attempt.record.is_some()
        && let Some(instrumented) = instrumented
    {
        let tracer = TraceBuilder::new(runtime, module, instrumented);
        trace = Some(Arc::new(tracer.trace(&events)));
    }
    let duration_ms = u32::try_from(attempt.elapsed.as_millis()).ok();
    let mut run = Run { outcome: Outcome::Crashed, duration_ms, cases: None, message: None, trace };
    match events.last().map(Vec::as_slice) {
        Some(["finished", millis, total, failed, skipped, message]) => {
            let [total, failed, skipped] =
                [total, failed, skipped].map(|count| count.parse().unwrap_or(0));
            run.cases = Some(Cases { total, failed, skipped });
            run.duration_ms = millis.parse().ok();
            run.outcome = match failed {
                0 if skipped == total => Outcome::Skipped,
                0 => Outcome::Passed,
                _ => Outcome::Failed,
            };
            let message =
                crate::secrets::mask(message).replace(&*built.tree.to_string_lossy(), ".");
            run.message =
                (failed > 0).then(|| crate::text::cut_end(&message, MAX_MESSAGE_WIDTH).into());
        }
        _ if attempt.timed_out => run.outcome = Outcome::TimedOut,
        Some(["halted"]) => run.outcome = Outcome::Exited,
        _ => {}
    }
    run
}

/// The fields of each line of a record. A last line without its end was cut short.
pub fn events(attempt: &RawRun) -> Vec<Vec<&str>> {
    let lines = attempt.record.iter().flat_map(|record| record.split_inclusive('\n'));
    lines.filter_map(|line| Some(line.strip_suffix('\n')?.split('\t').collect())).collect()
}

/// The things outside the program on which one event, taken alone, makes a test depend.
pub fn dependencies_of(
    event: &[&str],
    runtime: &SuiteRuntime<'_>,
    module: &Module,
) -> Vec<Dependency> {
    let mut tracer = TraceBuilder::new(runtime, module, &[]);
    tracer.event(event);
    tracer.observations.into_keys().collect()
}

/// Whether the file's name looks drawn at random. The JDK names temporary files with a 64-bit
/// number.
fn is_temporary(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.split(|byte| !byte.is_ascii_digit()).any(|digits| digits.len() >= 12)
}

/// Turns the events of one run into its observations.
struct TraceBuilder<'a> {
    runtime: &'a SuiteRuntime<'a>,
    built: &'a JavaRevision,
    module: &'a Module,
    instrumented: &'a [InstrumentedClass<'a>],
    /// Each dependency so far, with its cause and, for a class, the edges that were crossed.
    observations: BTreeMap<Dependency, (Cause, Vec<u32>)>,
    /// The internal names of the project's classes that were loaded.
    loaded: HashSet<&'a str>,
    /// What the test made itself, and so does not depend on.
    created: Vec<PathBuf>,
}

impl<'a> TraceBuilder<'a> {
    fn new(
        runtime: &'a SuiteRuntime<'a>,
        module: &'a Module,
        instrumented: &'a [InstrumentedClass<'a>],
    ) -> Self {
        Self {
            runtime,
            built: runtime.built,
            module,
            instrumented,
            observations: BTreeMap::new(),
            loaded: HashSet::new(),
            created: Vec::new(),
        }
    }

    fn trace(mut self, events: &[Vec<&str>]) -> Trace {
        let hits = events.iter().find_map(|event| event.strip_prefix(&["hits"]));
        let hits: Option<Vec<u32>> =
            hits.map(|hits| hits.iter().flat_map(|hit| hit.parse()).collect());
        // Classes come first: whether a class file was loaded decides what reading it means.
        for event in events {
            match event[..] {
                ["class", id] => {
                    if let Some(class_file) =
                        id.parse().ok().and_then(|id: usize| self.instrumented.get(id))
                    {
                        // A JVM that died took the edges with it, so any may have been crossed.
                        let all = || class_file.all_edges().collect();
                        self.class(
                            class_file,
                            hits.as_deref().map_or_else(all, |hits| class_file.edges(hits)),
                        );
                    }
                }
                ["defined", name] => self.defined(name),
                // Another tool changed the class before the agent saw it, so it has no probes.
                ["altered", name] => {
                    for class_file in self
                        .instrumented
                        .iter()
                        .filter(|class_file| class_file.internal_name == name.replace('.', "/"))
                    {
                        self.class(class_file, class_file.all_edges().collect());
                    }
                }
                _ => {}
            }
        }
        for event in events {
            self.event(event);
        }
        self.add(self.of_suite(Kind::Setting, suite_runtime::JDK), Cause::Harness);
        self.scoped(Kind::Setting, suite_runtime::FRAMEWORK, Cause::Harness);
        self.scoped(Kind::Setting, suite_runtime::OPTIONS, Cause::Harness);
        let observe =
            |(dependency, (cause, edges))| Arc::new(Observation::new(dependency, cause, edges));
        Trace::new(self.observations.into_iter().map(observe).collect())
    }

    /// Notes a dependency, and returns its edges. The first cause that is given for it stays.
    fn add(&mut self, dependency: Dependency, cause: Cause) -> &mut Vec<u32> {
        &mut self.observations.entry(dependency).or_insert((cause, Vec::new())).1
    }

    /// Notes a dependency whose name has its meaning within the test's module.
    fn scoped(&mut self, kind: Kind, name: &str, cause: Cause) {
        self.add(Dependency::new(kind, self.module.scope.clone(), name), cause);
    }

    /// A dependency that is the same for all modules of a suite, but may differ for another suite.
    fn of_suite(&self, kind: Kind, name: &str) -> Dependency {
        let scope = self.runtime.external.as_ref().map(|_| self.module.scope.clone());
        Dependency::new(kind, scope.unwrap_or_default(), name)
    }

    /// Notes a class that is not the project's, and did not come straight from a jar.
    fn defined(&mut self, name: &str) {
        if let Some((name, source)) = self
            .runtime
            .external
            .as_ref()
            .and_then(|external| external.source_of.get_key_value(name))
        {
            self.loaded.insert(name);
            self.scoped(Kind::TestCode, source, Cause::Code);
        } else if let Some(entry) = self.module.class_path.provider(&format!("{name}.class")) {
            self.library(&entry.path);
        }
    }

    fn class(&mut self, class_file: &InstrumentedClass<'a>, edges: Vec<u32>) {
        self.loaded.insert(class_file.internal_name);
        if class_file.classes.is_empty() {
            self.resource(&format!("{}.class", class_file.internal_name));
        }
        for class in &class_file.classes {
            self.add(Dependency::global(Kind::Unit, class.unit_name.clone()), Cause::Code)
                .extend(&edges);
            if self.module.class_path.at(&class.folder.path).is_some() {
                self.scoped(Kind::CodeFolder, &class.folder.name, Cause::Library);
            }
        }
    }

    fn event(&mut self, event: &[&str]) {
        match *event {
            ["members", class] => self.reflection(class, None),
            ["member", class, member] => self.reflection(class, Some(member)),
            ["set-up", class] => {
                for class in self.built.classes.named(&class.replace('.', "/")) {
                    if class.is_named() {
                        self.scoped(Kind::SetUp, &class.unit_name, Cause::Code);
                    } else {
                        self.reflection(&class.internal_name, None);
                    }
                }
            }
            ["resource", name] => self.resource(name),
            ["missing", class] => {
                // Every loader that hands a request on to the next says that it missed.
                let file = format!("{}.class", class.replace('.', "/"));
                if !class.contains(char::is_whitespace)
                    && self.module.class_path.provider(&file).is_none()
                {
                    self.resource(&file);
                }
            }
            ["library", path] => self.library(&self.absolute(path)),
            ["read", path, reader] => {
                self.path(Kind::File, &self.absolute(path), reader == "loader")
            }
            ["probe", path, reader] => {
                self.path(Kind::Presence, &self.absolute(path), reader == "loader")
            }
            ["list", path, _] => self.path(Kind::Listing, &self.absolute(path), false),
            ["create", path, _] => self.create(self.absolute(path)),
            ["process", ref command @ ..] => {
                self.add(self.of_suite(Kind::Untracked, &started_process(command)), Cause::Code);
            }
            _ => {}
        }
    }

    fn absolute(&self, path: &str) -> PathBuf {
        normalised(&self.module.test_task.working_folder.join(path))
    }

    /// Notes that the test looked up one member of a loaded class of the project, or listed them
    /// all.
    fn reflection(&mut self, class: &str, member: Option<&str>) {
        for class in self.built.classes.named(&class.replace('.', "/")) {
            let unit = class.unit_name.clone();
            if self.observations.contains_key(&Dependency::global(Kind::Unit, unit.clone())) {
                let dependency = match member {
                    Some(member) => Dependency::new(Kind::Lookup, unit, member),
                    None => Dependency::global(Kind::Reflection, unit),
                };
                self.add(dependency, Cause::Code);
            }
        }
    }

    fn resource(&mut self, name: &str) {
        let cause = if name.ends_with(".class") { Cause::Code } else { Cause::Resource };
        let is_the_jdks = PLATFORM_RESOURCES.iter().any(|folder| name.starts_with(folder))
            && self.module.class_path.provider(name).is_none();
        // No loader finds a name that starts with a slash, and it must not be taken for a path.
        if !name.starts_with('/') && !is_the_jdks {
            self.scoped(Kind::Resource, name, cause);
            self.scoped(Kind::LibraryResource, name, Cause::Library);
        }
    }

    fn library(&mut self, path: &Path) {
        // A jar that the test found by itself is not here, but has been seen as a file that it read.
        let entry = self.module.class_path.at(path);
        if let Some(entry) = entry.filter(|entry| entry.jar.is_some() && !entry.is_framework()) {
            self.scoped(Kind::Library, &entry.name, Cause::Library);
        }
    }

    /// Notes that the test created a file. It relied on the folder, and on what stood in the file's
    /// place unless it drew the name at random.
    fn create(&mut self, path: PathBuf) {
        if path.starts_with(&self.built.tree)
            && let Some(folder) = path.parent()
        {
            self.path(Kind::Presence, folder, false);
            if !is_temporary(&path) {
                self.path(Kind::Presence, &path, false);
            }
            if !self.built.snapshot.contains(&path) {
                self.created.push(path);
            }
        }
    }

    /// Notes the use of a path: as a library if it is a jar on the class path, as a resource if it
    /// lies in a folder of classes, and otherwise as a file of the project. `is_loading` says that
    /// a class loader used it.
    fn path(&mut self, kind: Kind, path: &Path, is_loading: bool) {
        let class_path = &self.module.class_path;
        if self.created.iter().any(|created| path.starts_with(created)) {
            return;
        }
        if class_path.at(path).is_some() && kind != Kind::Listing {
            // A loader opens each jar in turn, but a test that opens one may look at all of it.
            if kind == Kind::File && !is_loading {
                self.library(path);
            }
            return;
        }
        let in_folder = match kind {
            Kind::Listing => None,
            _ => class_path.folders().find_map(|folder| relative(path, &folder.path)),
        };
        let is_loaded = |name: &str| {
            name.strip_suffix(".class").is_some_and(|class| self.loaded.contains(class))
        };
        match in_folder {
            // Loading a class tries each folder in turn, and then reads the file.
            Some(name) if is_loading && (kind == Kind::Presence || is_loaded(&name)) => {}
            Some(name) => self.resource(&name),
            None => {
                if let Some(name) = relative(path, &self.built.tree) {
                    self.add(Dependency::global(kind, name), Cause::Resource);
                }
            }
        }
    }
}
