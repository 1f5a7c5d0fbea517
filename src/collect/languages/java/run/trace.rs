//! Turns the events of a test's record into what the test depends on.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::probes::InstrumentedClass;
use crate::collect::languages::descriptions::started_process;
use crate::collect::languages::java::built::JavaRevision;
use crate::collect::languages::java::bytecode::ClassFile;
use crate::collect::languages::java::module::{Module, NEEDED_BY_JUNIT};
use crate::collect::languages::java::observed::options::{
    VARIABLE_NAMES, is_platform_property, is_platform_variable,
};
use crate::collect::languages::java::suite_runtime::{self, SuiteRuntime};
use crate::collect::system::paths::{relative, resolved};
use crate::study::{Cause, Dependency, DependencyKind as Kind, Name, Observation, Trace};

const MAX_OPTION_NAME: usize = 200;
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
pub struct TraceBuilder<'a> {
    runtime: &'a SuiteRuntime<'a>,
    built: &'a JavaRevision,
    module: &'a Module,
    instrumented: &'a [InstrumentedClass<'a>],
    /// Each dependency so far, with its cause and, for a class, the edges that were crossed.
    observations: BTreeMap<Dependency, (Cause, Vec<u32>)>,
    /// The internal names of the project's classes that were loaded.
    loaded: HashSet<&'a str>,
    /// The internal names of the classes that were more than loaded. Their supertypes are missing.
    used: HashSet<Name>,
    /// What the test made itself, and so does not depend on.
    created: Vec<PathBuf>,
}

impl<'a> TraceBuilder<'a> {
    pub fn new(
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
            used: HashSet::new(),
            created: Vec::new(),
        }
    }

    pub fn trace(mut self, events: &[Vec<&str>]) -> Trace {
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
        self.mark_only_loaded();
        self.add(self.of_suite(Kind::Setting, suite_runtime::JDK), Cause::Harness);
        self.scoped(Kind::Setting, suite_runtime::FRAMEWORK, Cause::Harness);
        self.scoped(Kind::Setting, suite_runtime::OPTIONS, Cause::Harness);
        let observe =
            |(dependency, (cause, edges))| Arc::new(Observation::new(dependency, cause, edges));
        Trace::new(self.observations.into_iter().map(observe).collect())
    }

    /// Gives the cause `loaded` to each class that the JVM has loaded and the test has not used.
    ///
    /// A class is used if its code ran, if a block that ran names it, if the test initialised it or
    /// reflected on it, or if it is a supertype of a used class.
    fn mark_only_loaded(&mut self) {
        let classes = &self.built.classes;
        let mut pending: Vec<Name> = self.used.iter().cloned().collect();
        while let Some(name) = pending.pop() {
            let supertypes = classes.named(&name).flat_map(|class| &class.analysed.supertypes);
            pending.extend(supertypes.filter(|it| self.used.insert(Name::clone(it))).cloned());
        }
        for name in self.loaded.iter().filter(|name| !self.used.contains(**name)) {
            for class in classes.named(name) {
                let unit = Dependency::global(Kind::Unit, class.unit_name.clone());
                self.observations.entry(unit).and_modify(|(cause, _)| *cause = Cause::Loaded);
            }
        }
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
            // Such a class has no probes, so every class that it names counts as used.
            let file = format!("{name}.class");
            let bytes =
                self.module.class_path.provider(&file).map(|it| std::fs::read(it.path.join(&file)));
            match bytes.and_then(|bytes| ClassFile::parse(&bytes.ok()?).ok()) {
                Some(class) => self.used.extend(class.pool.class_names().map(Name::from)),
                None => self
                    .used
                    .extend(self.built.classes.all.iter().map(|it| Name::from(&*it.internal_name))),
            }
        } else if let Some(entry) = self.module.class_path.provider(&format!("{name}.class")) {
            self.library(&entry.path);
        }
    }

    fn class(&mut self, class_file: &InstrumentedClass<'a>, edges: Vec<u32>) {
        self.loaded.insert(class_file.internal_name);
        if class_file.classes.is_empty() {
            self.resource(Kind::Resource, &format!("{}.class", class_file.internal_name));
        }
        if !edges.is_empty() {
            self.used.insert(class_file.internal_name.into());
        }
        for class in &class_file.classes {
            self.add(Dependency::global(Kind::Unit, class.unit_name.clone()), Cause::Code)
                .extend(&edges);
            for edge in &edges {
                self.used.extend(class.analysed.named_classes[*edge as usize].iter().cloned());
            }
            let entries = self.module.class_path.entries.iter();
            for entry in entries.filter(|entry| entry.has_code_of(&class.folder.path)) {
                self.scoped(Kind::CodeFolder, &entry.name, Cause::Library);
            }
        }
    }

    fn event(&mut self, event: &[&str]) {
        match *event {
            ["members", class] => self.reflection(class, None),
            ["member", class, member] => self.reflection(class, Some(member)),
            ["used", class] => {
                self.used.insert(class.replace('.', "/").into());
            }
            ["debug", class, method] => {
                for class in self.built.classes.named(&class.replace('.', "/")) {
                    let member = class.stable_name_of(method);
                    self.add(
                        Dependency::new(Kind::DebugData, member, class.unit_name.clone()),
                        Cause::Code,
                    );
                }
            }
            ["set-up", class] => {
                self.used.insert(class.replace('.', "/").into());
                for class in self.built.classes.named(&class.replace('.', "/")) {
                    if class.is_named() {
                        self.scoped(Kind::SetUp, &class.unit_name, Cause::Code);
                    } else {
                        self.reflection(&class.internal_name, None);
                    }
                }
            }
            ["resource", name] => self.resource(Kind::Declarations, name),
            ["class-file", name, reader] => self.resource_for(reader, name),
            ["entry", jar, name, reader] => {
                let jar = self.absolute(jar);
                match self.module.class_path.at(&jar) {
                    Some(_) => self.resource_for(reader, name),
                    None => self.path(Kind::File, &jar, reader),
                }
            }
            ["manifest"] => self.scoped(Kind::Resource, "META-INF/MANIFEST.MF", Cause::Resource),
            ["class-path"] => self.scoped(Kind::Setting, suite_runtime::CLASS_PATH, Cause::Library),
            ["property", key] if !is_platform_property(key) => self.option(Kind::Property, key),
            ["variable", name] if !is_platform_variable(name) => self.option(Kind::Variable, name),
            ["properties"] => {
                self.option(Kind::Property, Dependency::EVERY);
                self.event(&["class-path"]);
            }
            ["arguments"] => self.option(Kind::Property, Dependency::EVERY),
            ["variable-names"] => self.scoped(Kind::Variable, VARIABLE_NAMES, Cause::Harness),
            ["variables"] => self.option(Kind::Variable, Dependency::EVERY),
            ["missing", class] => {
                // Every loader that hands a request on to the next says that it missed.
                let file = format!("{}.class", class.replace('.', "/"));
                if !class.contains(char::is_whitespace)
                    && self.module.class_path.provider(&file).is_none()
                {
                    self.resource(Kind::Resource, &file);
                }
            }
            ["library", _, NEEDED_BY_JUNIT] => {}
            [
                action @ ("library" | "read" | "probe" | "list" | "expose" | "create"),
                path,
                reader,
            ] => {
                let path = self.absolute(path);
                match action {
                    "library" => self.library(&path),
                    "read" => self.path(Kind::File, &path, reader),
                    "probe" => self.path(Kind::Presence, &path, reader),
                    "list" => self.path(Kind::Listing, &path, "test"),
                    "expose" => self.all_beneath(&path),
                    _ => self.create(path),
                }
            }
            ["within-listed"] => {
                let listed = self.observations.keys().filter(|it| it.kind == Kind::Listing);
                for folder in listed.map(|it| self.built.tree.join(&*it.name)).collect::<Vec<_>>() {
                    self.all_beneath(&folder);
                }
            }
            ["process", ref command @ ..] => {
                self.add(self.of_suite(Kind::Untracked, &started_process(command)), Cause::Code);
            }
            ["out-of-time"] => {
                self.add(self.of_suite(Kind::Untracked, Dependency::TIME_LIMIT), Cause::Code);
            }
            _ => {}
        }
    }

    /// The file that a path means. The test also depends on the links that decide that.
    fn absolute(&mut self, path: &str) -> PathBuf {
        let (path, links) = resolved(&self.module.test_task.working_folder.join(path));
        for link in links {
            self.path(Kind::Presence, &link, "test");
        }
        path
    }

    /// Notes the reading of a property or a variable. A name that may hold a path or a secret counts
    /// as the reading of all.
    fn option(&mut self, kind: Kind, name: &str) {
        let is_plain = name.len() < MAX_OPTION_NAME
            && !name.contains(['/', '\\', '=', '\0'])
            && !name.is_empty();
        let all = if kind == Kind::Variable && name != Dependency::EVERY {
            VARIABLE_NAMES
        } else {
            Dependency::EVERY
        };
        self.scoped(
            kind,
            if is_plain && name != Dependency::EVERY { name } else { all },
            Cause::Harness,
        );
    }

    /// Notes that the test may have read a file, or anything in a folder.
    fn all_beneath(&mut self, path: &Path) {
        self.path(Kind::File, path, "test");
        for (entry, is_file) in self.built.snapshot.all_from(path) {
            self.path(if is_file { Kind::File } else { Kind::Listing }, entry, "test");
        }
    }

    /// Notes that the test looked up one member of a loaded class of the project, or listed them
    /// all.
    fn reflection(&mut self, class: &str, member: Option<&str>) {
        self.used.insert(class.replace('.', "/").into());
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

    /// Notes that the content of a resource was read, by the `test`, a `scanner` or a class `loader`.
    fn resource_for(&mut self, reader: &str, name: &str) {
        let is_loaded =
            name.strip_suffix(".class").is_some_and(|class| self.loaded.contains(class));
        match reader {
            "loader" if is_loaded => {}
            "scanner" => self.resource(Kind::Declarations, name),
            _ => self.resource(Kind::Resource, name),
        }
    }

    /// Notes a resource. If it is a class file, `kind_of_class` says how much of that the test saw.
    fn resource(&mut self, kind_of_class: Kind, name: &str) {
        let (kind, cause) = if name.ends_with(".class") {
            (kind_of_class, Cause::Code)
        } else {
            (Kind::Resource, Cause::Resource)
        };
        let is_the_jdks = PLATFORM_RESOURCES.iter().any(|folder| name.starts_with(folder))
            && self.module.class_path.provider(name).is_none();
        // No loader finds a name that starts with a slash, and it must not be taken for a path.
        if !name.starts_with('/') && !is_the_jdks {
            self.scoped(kind, name, cause);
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
            self.path(Kind::Presence, folder, "test");
            if !is_temporary(&path) {
                self.path(Kind::Presence, &path, "test");
            }
            if !self.built.snapshot.contains(&path) {
                self.created.push(path);
            }
        }
    }

    /// Notes the use of a path: as a library if it is a jar on the class path, as a resource if it
    /// lies in a folder of classes, and otherwise as a file of the project. `reader` is as for
    /// [`Self::resource_for`].
    fn path(&mut self, kind: Kind, path: &Path, reader: &str) {
        let class_path = &self.module.class_path;
        if self.created.iter().any(|created| path.starts_with(created)) {
            return;
        }
        if let Some(entry) = class_path.at(path)
            && kind != Kind::Listing
        {
            // A loader opens each jar in turn, but a test that opens one may look at all of it.
            match (kind, reader) {
                (Kind::Presence, _) | (_, "loader") => {}
                (_, "scanner") if !entry.packed_from.is_empty() => {
                    self.scoped(Kind::Declarations, &entry.name, Cause::Code)
                }
                _ => self.library(path),
            }
            return;
        }
        let in_folder = match kind {
            Kind::Listing => None,
            _ => class_path.folders().find_map(|folder| relative(path, &folder.path)),
        };
        match in_folder {
            // Loading a class tries each folder in turn, and then reads the file.
            Some(_) if kind == Kind::Presence && reader == "loader" => {}
            Some(name) if kind == Kind::Presence => self.resource(Kind::Declarations, &name),
            Some(name) => self.resource_for(reader, &name),
            None => {
                if let Some(name) = relative(path, &self.built.tree) {
                    self.add(Dependency::global(kind, name), Cause::Resource);
                }
            }
        }
    }
}
