//! One suite at a revision that has built: its candidates for tests, and the state of all that they
//! may observe.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;

use super::build::patterns::Patterns;
use super::built::JavaRevision;
use super::jdk::Jdk;
use super::module::{Framework, Module};
use super::test_methods::TestMethodNames;
use crate::collect::languages::front_end::Job;
use crate::collect::languages::snapshot::UntrackedState;
use crate::collect::settings::TestSettings;
use crate::collect::system::paths::normalised;
use crate::collect::system::progress::Progress;
use crate::collect::system::sandbox::Sandbox;
use crate::study::{Dependency, DependencyKind, DependencyState, Digest, Name, UnitId};

// The names of the settings that every test observes.
pub const JDK: &str = "JDK";
pub const FRAMEWORK: &str = "test framework";
pub const OPTIONS: &str = "test options";

/// A runtime holds all that the tests of one suite run with at one revision.
pub struct SuiteRuntime<'b> {
    pub(super) built: &'b JavaRevision,
    pub(super) jdk: &'b Jdk,
    pub(super) modules: Vec<Module>,
    /// `None` for the project's own suite.
    pub(super) external: Option<ExternalSuiteParts<'b>>,
    /// The state of each entry of each module's class path. It is worked out when first asked for.
    entry_states: OnceLock<Vec<Vec<DependencyState>>>,
    /// The classes to hand to the test framework, by test name.
    pub candidates: BTreeMap<Name, Candidate>,
    /// It is empty unless the candidates are single methods.
    pub(super) test_methods: TestMethodNames,
}

/// A candidate is a class that is named like a test, or one of its methods, with what is needed to
/// run it.
#[derive(Clone)]
pub struct Candidate {
    pub(super) class: String,
    /// The one method to run, as `Class#method`. That class may be nested in `class`.
    pub(super) method: Option<String>,
    /// The index of its module in the runtime.
    pub(super) module: usize,
    pub(super) framework: Framework,
}

/// The parts of a runtime that only an external suite has.
pub struct ExternalSuiteParts<'b> {
    pub run_mode: RunMode,
    pub sandbox: &'b Sandbox,
    /// The jars that the tests run on, such as JUnit.
    pub harness: &'b [PathBuf],
    /// For each class of the suite, the name of the source that it was compiled from.
    pub source_of: &'b HashMap<String, Name>,
    /// The digest of each of those sources.
    pub digests: &'b HashMap<Name, Digest>,
}

/// A mode says how the tests of an external suite are run.
#[derive(Clone, Copy, PartialEq)]
pub enum RunMode {
    /// Run as the project's own tests are, but in the sandbox.
    Folder,
    /// Thousands of tiny tests, which share one copy of JUnit and work in an empty folder.
    Generated,
    /// The same, with a class loader and scaffolding of their own.
    EvoSuite,
}

impl<'b> SuiteRuntime<'b> {
    pub(super) fn new(
        built: &'b JavaRevision,
        jdk: &'b Jdk,
        modules: Vec<Module>,
        candidates: BTreeMap<Name, Candidate>,
        external: Option<ExternalSuiteParts<'b>>,
    ) -> Self {
        let (entry_states, test_methods) = Default::default();
        Self { built, jdk, modules, external, entry_states, candidates, test_methods }
    }

    pub(super) fn run_mode(&self) -> Option<RunMode> {
        self.external.as_ref().map(|external| external.run_mode)
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.run_mode(), Some(RunMode::Generated | RunMode::EvoSuite))
    }

    /// Jobs for those of the tests that are candidates, as if they had never run.
    pub fn jobs<'t>(
        &self,
        tests: impl Iterator<Item = &'t Name>,
        settings: &TestSettings,
    ) -> Vec<Job> {
        let known = tests.filter(|test| self.candidates.contains_key(*test));
        known
            .map(|test| Job::new(test, None, |ms| settings.timeout(ms, self.is_generated())))
            .collect()
    }

    /// The project's own tests, as its build would run them.
    pub(super) fn of_project(
        built: &'b JavaRevision,
        jdk: &'b Jdk,
        progress: &Progress,
    ) -> Result<Self> {
        let mut candidates: BTreeMap<Name, Candidate> = BTreeMap::new();
        for (index, module) in built.modules.iter().enumerate() {
            let test_task = &module.test_task;
            let patterns = Patterns::new(&test_task.includes, &test_task.excludes)?;
            let named: Vec<_> = (built.classes.all.iter())
                .filter(|class| module.is_test_folder(&class.folder.path) && class.is_concrete)
                .filter(|class| {
                    test_task.classes.as_ref().is_none_or(|it| it.contains(&class.internal_name))
                })
                .filter(|class| patterns.accept(&class.internal_name))
                .collect();
            if named.is_empty() {
                continue;
            }
            let framework = match module.framework() {
                Ok(framework) => framework,
                Err(why) => {
                    let place = if module.scope.is_empty() { "the project" } else { &module.scope };
                    progress.warn(&format!("the tests of {place} cannot be run: {why}"));
                    continue;
                }
            };
            if module.is_named_module() {
                progress.warn(
                    "tests run on the class path, where module-info.java has no effect: \
                     its `provides` and `opens` may make them end otherwise in the project's build",
                );
            }
            for class in &named {
                // The platform runs a nested test with the class around it.
                let outer = class.analysed.outer_instance.as_deref();
                if framework == Framework::Platform
                    && named.iter().any(|other| Some(&*other.analysed.name) == outer)
                {
                    continue;
                }
                let class = class.internal_name.replace('/', ".");
                let is_ambiguous = module.is_later_execution() || candidates.contains_key(&*class);
                let test =
                    if is_ambiguous { format!("{class}@{}", module.scope) } else { class.clone() };
                candidates.insert(
                    test.into(),
                    Candidate { class, method: None, module: index, framework },
                );
            }
        }
        Ok(Self::new(built, jdk, built.modules.clone(), candidates, None))
    }

    /// The state at this revision of something that a test observed outside the program.
    pub fn state(&self, dependency: &Dependency) -> DependencyState {
        let name = &*dependency.name;
        let index = self.modules.iter().position(|module| module.scope == dependency.scope);
        let digest = match (dependency.kind, index.map(|index| &self.modules[index])) {
            (DependencyKind::File | DependencyKind::Presence | DependencyKind::Listing, _) => {
                self.built.snapshot.state_of(dependency.kind, &self.built.tree.join(name))
            }
            (DependencyKind::TestCode, _) => {
                self.external.as_ref().and_then(|external| external.digests.get(name).copied())
            }
            (DependencyKind::Untracked, _) => Some(self.untracked_state()),
            (DependencyKind::Setting, _) if name == JDK => return self.jdk.state(),
            (DependencyKind::Setting, Some(module)) if name == FRAMEWORK => {
                return module.framework_state();
            }
            (DependencyKind::Setting, Some(module)) => return module.options.clone(),
            (DependencyKind::SetUp, Some(module)) => {
                let internal_name = UnitId::of(name).name.replace('.', "/");
                let class =
                    self.built.classes.named(&internal_name).find(|it| *it.unit_name == *name);
                class.map(|class| self.test_methods.set_up_state(name, &class.unit, module))
            }
            (DependencyKind::Resource, Some(module)) => joined(
                module.class_path.folders().filter_map(|folder| self.resource(&folder.path, name)),
            ),
            (DependencyKind::LibraryResource, Some(module)) => {
                let libraries = module.class_path.jars().filter(|(_, jar)| !jar.is_framework);
                let (jars, contents): (Vec<String>, Vec<&[u8; 12]>) = libraries
                    .filter_map(|(entry, jar)| jar.entry(name).map(|it| (entry.file_name(), it)))
                    .unzip();
                let label = (!jars.is_empty()).then(|| jars.join(", ").into());
                return DependencyState { digest: joined(contents.into_iter()), label };
            }
            (DependencyKind::Library | DependencyKind::CodeFolder, Some(module)) => {
                let entry = module.class_path.entries.iter().position(|entry| *entry.name == *name);
                match index.zip(entry) {
                    Some((module, entry)) => return self.entry_states()[module][entry].clone(),
                    None => None,
                }
            }
            _ => None,
        };
        DependencyState { digest, label: None }
    }

    fn entry_states(&self) -> &[Vec<DependencyState>] {
        let files_of =
            |folder: &Path| self.built.snapshot.files(folder).map(|(name, _)| name).collect();
        let each =
            || self.modules.iter().map(|module| module.class_path.states(files_of)).collect();
        self.entry_states.get_or_init(each)
    }

    /// A class file that is read as data still changes only with its code, not with its comments.
    fn resource(&self, folder: &Path, name: &str) -> Option<Digest> {
        let classes = name
            .strip_suffix(".class")
            .into_iter()
            .flat_map(|class| self.built.classes.named(class));
        match classes.into_iter().find(|class| class.folder.path == folder) {
            Some(class) => Some(class.unit.digest),
            None => self.built.snapshot.content(&normalised(&folder.join(name))),
        }
    }

    /// All that another process might use: the code, the libraries, and every other tracked file.
    pub(super) fn untracked_state(&self) -> Digest {
        let JavaRevision { classes, sources, tracked, snapshot, tree, .. } = self.built;
        let compiled: HashSet<&str> = sources.iter().flatten().map(|source| &**source).collect();
        let other_files = tracked.iter().filter(|path| !compiled.contains(path.as_str()));
        UntrackedState::default()
            .with_units(classes.all.iter().map(|class| (&*class.unit_name, &*class.unit)))
            .with_libraries(self.entry_states().iter().flatten().filter_map(|state| state.digest))
            .with_files(snapshot.contents(tree, other_files))
            .digest()
    }
}

/// One digest for all the providers of a name, if it has any.
fn joined(contents: impl Iterator<Item = impl AsRef<[u8]>>) -> Option<Digest> {
    let mut contents = contents.peekable();
    contents.peek().is_some().then(|| Digest::of_all(contents))
}
