//! One suite at a revision that has built, with its candidates for tests.

mod references;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;

use super::build::patterns::Patterns;
use super::built::JavaRevision;
use super::bytecode::{ClassFile, access};
use super::class_path::ClassPathEntry;
use super::jdk::Jdk;
use super::module::{Framework, Module};
use super::program::ProjectClass;
use super::test_methods::TestMethodNames;
use crate::collect::languages::front_end::Job;
use crate::collect::settings::TestSettings;
use crate::collect::system::progress::Progress;
use crate::collect::system::sandbox::Sandbox;
use crate::study::{DependencyState, Digest, Name};

// The names of the settings that every test observes.
pub const JDK: &str = "JDK";
pub const FRAMEWORK: &str = "test framework";
pub const OPTIONS: &str = "test options";
/// The name of the setting that a test observes if it asks for the whole class path.
pub const CLASS_PATH: &str = "class path";

const ENCLOSED: &str = "org/junit/experimental/runners/Enclosed";

/// A runtime holds all that the tests of one suite run with at one revision.
pub struct SuiteRuntime<'b> {
    pub(super) built: &'b JavaRevision,
    pub(super) jdk: &'b Jdk,
    pub(super) modules: Vec<Module>,
    /// `None` for the project's own suite.
    pub(super) external: Option<ExternalSuiteParts<'b>>,
    /// The state of each entry of each module's class path. It is worked out when first asked for.
    pub(super) entry_states: OnceLock<Vec<Vec<DependencyState>>>,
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
}

/// The parts of a runtime that only an external suite has.
pub struct ExternalSuiteParts<'b> {
    pub run_mode: RunMode,
    pub sandbox: &'b Sandbox,
    /// The jars that the tests run on, such as JUnit.
    pub harness: &'b [PathBuf],
    /// For each class of the suite, the name of the source that it was compiled from.
    pub source_of: &'b HashMap<String, Name>,
    /// For each class of the suite, the classes that its file names.
    pub mentioned_classes: &'b HashMap<String, Vec<String>>,
    /// The digest of each source.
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
            let classes = test_classes(built, module)?;
            if classes.is_empty() {
                continue;
            }
            let place = if module.scope.is_empty() { "the project" } else { &module.scope };
            if let Err(why) = module.frameworks() {
                progress.warn(&format!(
                    "the tests of {place} cannot be recorded, and so are always selected: {why}"
                ));
            } else if let Some(why) = module.why_build_runs_no_tests() {
                progress.warn(&format!("the build does not run the tests of {place}: {why}"));
            }
            if module.frameworks().is_ok_and(|frameworks| frameworks.is_empty()) {
                continue;
            }
            for class in classes {
                let class = class.replace('/', ".");
                let is_further =
                    module.is_later_execution() && !module.test_task.is_for_integration;
                let is_ambiguous = is_further || candidates.contains_key(&*class);
                let test =
                    if is_ambiguous { format!("{class}@{}", module.scope) } else { class.clone() };
                candidates.insert(test.into(), Candidate { class, method: None, module: index });
            }
        }
        Ok(Self::new(built, jdk, built.modules.clone(), candidates, None))
    }
}

/// The classes that the build hands to the module's test framework, by the JVM's names for them.
fn test_classes(built: &JavaRevision, module: &Module) -> Result<Vec<String>> {
    let test_task = &module.test_task;
    let patterns = Patterns::new(&test_task.includes, &test_task.excludes)?;
    let scanned: Vec<&ClassPathEntry> = test_task
        .scanned
        .iter()
        .filter_map(|it| module.class_path.at(&it.canonicalize().ok()?))
        .collect();
    let is_searched = |folder: &Path| {
        module.is_test_folder(folder) || scanned.iter().any(|it| it.has_code_of(folder))
    };
    let named: Vec<&ProjectClass> = (built.classes.all.iter())
        .filter(|class| is_searched(&class.folder.path) && class.is_concrete)
        .filter(|class| {
            test_task.classes.as_ref().is_none_or(|it| it.contains(&class.internal_name))
        })
        .filter(|class| patterns.accept(&class.internal_name))
        .collect();

    let mut classes = Vec::new();
    for class in &named {
        // The platform runs an inner test with the class around it, and TestNG any nested one.
        // Gradle leaves to the runner `Enclosed` the classes that it runs.
        let outer_name = class.internal_name.rsplit_once('$').map(|(outer, _)| outer);
        let outer = named.iter().find(|other| Some(&*other.internal_name) == outer_name);
        let runs_with_outer = outer.is_some_and(|outer| {
            module.uses(Framework::Platform) && class.analysed.outer_instance.is_some()
                || module.uses(Framework::TestNg)
                || test_task.classes.is_some() && outer.mentions(ENCLOSED)
        });
        if !runs_with_outer {
            classes.push(class.internal_name.clone());
        }
    }
    for jar in scanned.iter().filter(|entry| !entry.is_own()).flat_map(|entry| &entry.jar) {
        for file in jar.classes() {
            let name = file.trim_end_matches(".class");
            if patterns.accept(name)
                && !ClassFile::parse(&jar.extract(file)?)?.has(access::ABSTRACT)
            {
                classes.push(name.into());
            }
        }
    }
    Ok(classes)
}
