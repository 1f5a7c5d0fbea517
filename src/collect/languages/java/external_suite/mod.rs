//! External suites: tests that are no part of the project, but generated or taken from a folder.

pub(super) mod by_class;
mod compile;
mod evosuite;
mod generate;
pub(super) mod libraries;
mod randoop;
pub(super) mod sources;
mod task;
mod tools;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use tools::modules;
pub use tools::{Tools, project_path};

use anyhow::{Context, Result, ensure};
use compile::CompiledSuite;
pub use generate::check;
pub use libraries::is_coordinates;
use sources::Sources;

use super::build::test_task::{PathEntry, TestTask};
use super::built::JavaRevision;
use super::class_path::ClassPath;
use super::jar::Jars;
use super::module::Module;
use super::suite_runtime::{Candidate, ExternalSuiteParts, RunMode, SuiteRuntime};
use crate::collect::external_suites::generated_tests::GeneratedTestsDir;
use crate::collect::external_suites::generation::SuiteInit;
use crate::collect::settings::suite_spec::{Origin, SuiteSpec};
use crate::study::{CompileError, Digest, GenerationFacts, Name, Provenance};

/// The sources of an external suite, which it compiles against each revision in turn.
pub struct ExternalSuite<'a> {
    spec: &'a SuiteSpec,
    tools: Tools<'a>,
    sources: Sources,
    run_mode: RunMode,
    /// The libraries that the user named for the suite.
    libraries: Vec<PathBuf>,
    /// JUnit, and EvoSuite's runtime if the tests need it.
    harness: Vec<PathBuf>,
    /// The latest compilation, with a digest of all that the compiler saw of the project. It is
    /// reused while that digest stays the same.
    compiled: Option<(Digest, CompiledSuite)>,
    pub provenance: Provenance,
}

impl<'a> ExternalSuite<'a> {
    /// Generates or copies the suite's sources, and draws the sample of its tests if one is asked
    /// for.
    pub fn open(
        spec: &'a SuiteSpec,
        init: &SuiteInit<'_>,
        tools: Tools<'a>,
        built: &JavaRevision,
    ) -> Result<Self> {
        let scratch = tools.workspace.scratch.join("suites").join(&spec.name);
        let (root, mut provenance) = match &spec.origin {
            Origin::Generator(_) => {
                let tests_dir = GeneratedTestsDir::new(
                    &tools.request.generated_root,
                    tools.project,
                    &spec.name,
                );
                (tests_dir.sources(), generate::ensure_sources(init, tools, &tests_dir, built)?)
            }
            Origin::Folder { path, split, written_at } => {
                let root = scratch.join("src");
                sources::import(path, &root, *split, tools.progress)
                    .with_context(|| format!("cannot use {}", path.display()))?;
                let written_at = written_at.as_deref().unwrap_or(init.written_at());
                let provenance = Provenance::from([
                    (GenerationFacts::WRITTEN_AT.into(), written_at.into()),
                    ("split".into(), split.to_string()),
                ]);
                (root, provenance)
            }
        };
        let mut sources = Sources::read(&std::path::absolute(&root)?)?;
        ensure!(!sources.tests.is_empty(), "it holds no JUnit tests");
        let drawn = init.draw(sources.tests.keys().cloned().collect(), &mut provenance);
        sources.tests.retain(|test, _| drawn.contains(test));
        let provenance = init.seal(provenance, sources.digest())?;
        Ok(Self { provenance, ..Self::of(spec, tools, sources)? })
    }

    pub(super) fn of(spec: &'a SuiteSpec, tools: Tools<'a>, sources: Sources) -> Result<Self> {
        let run_mode = if sources.uses_evosuite {
            RunMode::EvoSuite
        } else if spec.generation().is_some() {
            RunMode::Generated
        } else {
            RunMode::Folder
        };
        let mut harness = libraries::junit(tools, sources.uses_jupiter)?;
        if run_mode == RunMode::EvoSuite {
            harness.push(evosuite::runtime(tools)?);
        }
        let libraries = libraries::resolve(tools, &spec.libraries)?;
        let provenance = Provenance::new();
        Ok(Self { spec, tools, sources, run_mode, libraries, harness, compiled: None, provenance })
    }

    /// The tests that did not compile in the latest compilation, each with its first error.
    pub fn errors(&self) -> BTreeMap<Name, CompileError> {
        let mut errors = BTreeMap::new();
        if let Some((_, compiled)) = &self.compiled {
            for (test, path) in &self.sources.tests {
                if let Some(error) = compiled.errors.get(path) {
                    errors.insert(test.clone(), error.clone());
                }
            }
        }
        errors
    }

    /// The source of a test that does not compile, and the number of the line with its error.
    pub(super) fn place_of_error(&self, test: &str) -> Option<(PathBuf, usize)> {
        let file = self.sources.tests.get(test)?;
        let (_, compiled) = self.compiled.as_ref()?;
        Some((self.sources.root.join(file), *compiled.lines.get(file)?))
    }

    /// The source files that compiled: tests, and the helpers that they need.
    pub(super) fn compiled_files(&self) -> impl Iterator<Item = String> {
        let classes = self.compiled.iter().flat_map(|(_, compiled)| compiled.digests.keys());
        classes.map(|class| super::source::path_of(class))
    }

    /// Has the next runtime compile the suite anew.
    pub fn forget_classes(&mut self) {
        self.compiled = None;
    }

    /// Compiles the suite against a build if its interface has changed, and returns what runs the
    /// tests that compile.
    pub fn runtime<'b>(
        &'b mut self,
        built: &'b JavaRevision,
        jars: &mut Jars,
    ) -> Result<SuiteRuntime<'b>> {
        // EvoSuite's runtime reads the JDK's own classes, and so needs the JDK that EvoSuite does.
        let jdk = if self.run_mode == RunMode::EvoSuite {
            self.tools.generator_jdk
        } else {
            self.tools.project_jdk
        };
        let classes =
            self.tools.workspace.scratch.join("suites").join(&self.spec.name).join("classes");
        std::fs::create_dir_all(&classes)?;
        let test_task = self.test_task(built, &classes)?;
        let class_path = ClassPath::new(&test_task, &built.tree, jars)?;

        let seen = built.interface(&class_path);
        if self.compiled.as_ref().is_none_or(|(then, _)| *then != seen) {
            self.tools.progress.doing(&format!("compiling {}", self.spec.name));
            let earlier = self.compiled.take().map(|(_, earlier)| earlier);
            let is_generated = self.run_mode != RunMode::Folder;
            let compiled = compile::compile(
                self.tools,
                jdk,
                &self.sources,
                &class_path,
                &classes,
                earlier.as_ref(),
                is_generated,
            )?;
            self.compiled = Some((seen, compiled));
        }
        let (_, compiled) = self.compiled.as_ref().context("it was just compiled")?;

        let module = Module {
            scope: self.spec.name.as_str().into(),
            ..Module::new(test_task, class_path, jdk, None, &[], &built.tree)?
        };
        ensure!(!module.frameworks()?.is_empty(), "JUnit is not on the class path");
        let compiling =
            self.sources.tests.iter().filter(|(_, path)| !compiled.errors.contains_key(*path));
        let candidate = |(test, _): (&Name, _)| {
            (test.clone(), Candidate { class: test.to_string(), method: None, module: 0 })
        };
        let external = ExternalSuiteParts {
            run_mode: self.run_mode,
            sandbox: self.tools.sandbox,
            harness: &self.harness,
            source_of: &compiled.source_of,
            mentioned_classes: &compiled.mentioned_classes,
            digests: &compiled.digests,
        };
        Ok(SuiteRuntime::new(
            built,
            jdk,
            vec![module],
            compiling.map(candidate).collect(),
            Some(external),
        ))
    }

    /// How the suite's tests are run. `classes` is the folder that they are compiled into.
    fn test_task(&self, built: &JavaRevision, classes: &Path) -> Result<TestTask> {
        let modules = modules(self.spec, built)?;
        let is_folder = self.run_mode == RunMode::Folder;
        let mut test_task = match modules.first() {
            // Tests that people or models wrote may read the project's files, as its own tests do.
            Some(module) if is_folder => TestTask {
                runner_settings: BTreeMap::new(),
                test_folders: Vec::new(),
                providers: Vec::new(),
                module_rules: None,
                includes: Vec::new(),
                excludes: Vec::new(),
                ..module.test_task.clone()
            },
            _ => {
                let mut plain = TestTask {
                    module: built.tree.clone(),
                    assertions: true,
                    ..TestTask::default()
                };
                plain.apply(&self.tools.request.settings.tests);
                TestTask { working_folder: classes.with_file_name("nowhere"), ..plain }
            }
        };
        let plain = |paths: &[PathBuf]| -> Vec<PathEntry> {
            paths.iter().cloned().map(PathEntry::unnamed).collect()
        };
        let (own, project) = (plain(&[classes.into()]), project_path(&modules, is_folder));
        // A harness that all tests share must not resolve to the project's libraries.
        test_task.class_path = if is_folder {
            [own, plain(&self.libraries), project, plain(&self.harness)].concat()
        } else {
            [own, plain(&self.harness), plain(&self.libraries), project].concat()
        };
        test_task.knows_platform = self.sources.uses_jupiter;
        Ok(test_task)
    }
}
