//! How each thing stands at a revision that a test has observed outside the program.

use std::collections::HashSet;
use std::path::Path;

use crate::collect::languages::java::built::JavaRevision;
use crate::collect::languages::java::class_path::ClassPathEntry;
use crate::collect::languages::java::jar::Jar;
use crate::collect::languages::java::module::Module;
use crate::collect::languages::java::program::ProjectClass;
use crate::collect::languages::java::suite_runtime::{CLASS_PATH, FRAMEWORK, JDK, SuiteRuntime};
use crate::collect::languages::snapshot::UntrackedState;
use crate::collect::system::paths::normalised;
use crate::study::{
    Dependency, DependencyKind as Kind, DependencyState, Digest, Digester, PartValue, StatePart,
};

/// A multi-release jar keeps the variants of its classes beneath this folder.
const VARIANTS: &str = "META-INF/versions/";

impl SuiteRuntime<'_> {
    pub fn state(&self, dependency: &Dependency) -> DependencyState {
        let name = &*dependency.name;
        let digest = match dependency.kind {
            Kind::File | Kind::Presence | Kind::Listing => {
                self.built.snapshot.state_of(dependency.kind, &self.built.tree.join(name))
            }
            Kind::TestCode => self.external.as_ref().and_then(|it| it.digests.get(name).copied()),
            Kind::Untracked => Some(self.untracked_state()),
            Kind::DebugData => {
                self.class_of_unit(name).and_then(|it| it.debug_data(&dependency.scope).ok())
            }
            Kind::Setting if name == JDK => return self.jdk.state(),
            kind => match self.modules.iter().position(|module| module.scope == dependency.scope) {
                Some(index) => return self.state_in_module(kind, name, index),
                None => None,
            },
        };
        DependencyState { digest, label: None }
    }

    /// The state of something whose name has its meaning within the module with that index.
    fn state_in_module(&self, kind: Kind, name: &str, index: usize) -> DependencyState {
        let module = &self.modules[index];
        let entries = &module.class_path.entries;
        let entry = entries.iter().position(|entry| *entry.name == *name);
        let digest = match (kind, entry) {
            (Kind::Setting, _) if name == FRAMEWORK => return module.framework_state(),
            (Kind::Setting, _) if name == CLASS_PATH => return module.class_path.state(),
            (Kind::Setting, _) => return module.options.common.clone(),
            (Kind::Property, _) => return module.options.property(name),
            (Kind::Variable, _) => return module.options.variable(name),
            (Kind::SetUp, _) => (self.class_of_unit(name))
                .map(|class| self.test_methods.set_up_state(name, &class.unit, module)),
            (Kind::Declarations, Some(entry)) => Some(self.declarations_in_jar(&entries[entry])),
            (Kind::Resource | Kind::Declarations, _) => {
                joined(entries.iter().filter_map(|entry| self.own_resource(entry, name, kind)))
            }
            (Kind::LibraryResource, _) => return library_resource(module, name),
            (Kind::CodeFolder, Some(entry)) if entries[entry].jar.is_some() => {
                return self.layout_of_jar(module, entry);
            }
            (Kind::Library | Kind::CodeFolder, Some(entry)) => {
                return self.entry_states()[index][entry].clone();
            }
            _ => None,
        };
        DependencyState { digest, label: None }
    }

    fn class_of_unit(&self, unit: &str) -> Option<&ProjectClass> {
        self.built.classes.all.iter().find(|class| *class.unit_name == *unit)
    }

    fn entry_states(&self) -> &[Vec<DependencyState>] {
        let files_of =
            |folder: &Path| self.built.snapshot.files(folder).map(|(name, _)| name).collect();
        let each =
            || self.modules.iter().map(|module| module.class_path.states(files_of)).collect();
        self.entry_states.get_or_init(each)
    }

    /// What one of the project's own folders or jars has under that name.
    fn own_resource(&self, entry: &ClassPathEntry, name: &str, kind: Kind) -> Option<Digest> {
        let in_jar = entry.jar.as_deref().map(|jar| jar.resource(name));
        if !entry.is_own() || in_jar == Some(None) {
            return None;
        }
        if kind == Kind::Declarations
            && let Some(declarations) = self.declarations(entry, name)
        {
            return Some(declarations);
        }
        in_jar.unwrap_or_else(|| self.built.snapshot.content(&normalised(&entry.path.join(name))))
    }

    /// What the project's class in that file declares, in all its variants.
    fn declarations(&self, entry: &ClassPathEntry, file: &str) -> Option<Digest> {
        let classes = self.built.classes.named(without_variant(file).strip_suffix(".class")?);
        let own = classes.filter(|class| entry.has_code_of(&class.folder.path));
        joined(own.map(|class| class.analysed.declarations))
    }

    /// All that a scan of one of the project's jars can find.
    fn declarations_in_jar(&self, entry: &ClassPathEntry) -> Digest {
        let mut digester = Digester::default();
        for name in entry.jar.iter().flat_map(|jar| jar.names()) {
            digester.add(name);
            if let Some(content) = self.own_resource(entry, name, Kind::Declarations) {
                digester.add(content);
            }
        }
        digester.finish()
    }

    /// What decides which of the project's classes a test gets from one of its jars: those that the
    /// jar lacks or has altered, those that earlier entries hide, and the variants.
    fn layout_of_jar(&self, module: &Module, index: usize) -> DependencyState {
        let (earlier, entry) =
            (&module.class_path.entries[..index], &module.class_path.entries[index]);
        let jar: &Jar = entry.jar.as_deref().expect("it is a jar");
        let mut names: Vec<String> = Vec::new();
        if jar.manifest("Multi-Release").is_some_and(|value| value == "true") {
            names.extend(jar.names().filter(|name| name.starts_with(VARIANTS)).map(String::from));
        }
        let packed: HashSet<(&str, u32)> =
            jar.checksums().map(|(name, checksum)| (without_variant(name), checksum)).collect();
        for class in self.built.classes.all.iter().filter(|it| entry.has_code_of(&it.folder.path)) {
            let file = format!("{}.class", class.internal_name);
            let is_as_compiled = packed.contains(&(&*file, crc32fast::hash(&class.bytes)));
            if !is_as_compiled || earlier.iter().any(|other| other.has(&file)) {
                names.push(file);
            }
        }
        let parts: Vec<_> = names
            .iter()
            .map(|name| StatePart { name: name.clone(), value: PartValue::Present })
            .collect();
        DependencyState::of_parts(Digest::of_all(names), "", &parts)
    }

    /// All that another process might use: the code, the libraries, every other tracked file, and
    /// the options.
    pub fn untracked_state(&self) -> Digest {
        let JavaRevision { classes, sources, tracked, snapshot, tree, .. } = self.built;
        let compiled: HashSet<&str> = sources.iter().flatten().map(|source| &**source).collect();
        let other_files = tracked.iter().filter(|path| !compiled.contains(path.as_str()));
        let options = self.modules.iter().flat_map(|module| {
            [
                module.options.property(Dependency::EVERY),
                module.options.variable(super::options::VARIABLE_NAMES),
            ]
        });
        let states = self.entry_states().iter().flatten().cloned().chain(options);
        UntrackedState::default()
            .with_units(classes.all.iter().map(|class| (&*class.unit_name, &*class.unit)))
            .with_libraries(states.filter_map(|state| state.digest))
            .with_files(snapshot.contents(tree, other_files))
            .digest()
    }
}

/// What the libraries have under a name, which may be that of a folder.
fn library_resource(module: &Module, name: &str) -> DependencyState {
    let (mut jars, mut contents) = (Vec::new(), Vec::new());
    for (entry, jar) in module.class_path.jars() {
        if !jar.is_framework
            && !entry.is_own()
            && let Some(content) = jar.resource(name)
        {
            jars.push(entry.file_name());
            contents.push(content);
        }
    }
    let label = (!jars.is_empty()).then(|| jars.join(", ").into());
    DependencyState { digest: joined(contents.into_iter()), label }
}

/// The name of a jar's file, without the folder that makes it a variant for some version of Java.
fn without_variant(name: &str) -> &str {
    name.strip_prefix(VARIANTS).and_then(|rest| rest.split_once('/')).map_or(name, |(_, name)| name)
}

/// One digest for all the providers of a name, if it has any.
fn joined(contents: impl Iterator<Item = Digest>) -> Option<Digest> {
    let mut contents = contents.peekable();
    contents.peek().is_some().then(|| Digest::of_all(contents))
}
