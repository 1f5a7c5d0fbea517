//! Runs a generator on the first commit, unless its tests are saved already.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{Tools, evosuite, libraries, randoop, sources};
use crate::collect::external_suites::generated_tests::GeneratedTestsDir;
use crate::collect::external_suites::generation::{self, PerTargetGeneration, SuiteInit};
use crate::collect::languages::java::build::patterns::Patterns;
use crate::collect::languages::java::built::JavaRevision;
use crate::collect::languages::java::program::ProjectClass;
use crate::collect::settings::suite_spec::{Generation, Origin, SuiteSpec};
use crate::collect::system::workspace::copy_file;
use crate::study::{GeneratorKind, Provenance};

/// Java 8's class files have version 52.
const CLASS_VERSION_OFFSET: u16 = 44;
/// How many classes share a line of progress when the generator is quick.
const QUICK_CLASSES_A_LINE: usize = 50;

/// All that one run of a generator needs.
pub struct GenerationTask<'a> {
    pub tools: Tools<'a>,
    pub spec: &'a SuiteSpec,
    pub generation: &'a Generation,
    /// The classes to write tests for.
    pub classes: Vec<&'a ProjectClass>,
    pub all_classes: &'a [ProjectClass],
    pub class_path: Vec<PathBuf>,
    /// Where the generator's tests go. What lies there from an interrupted run may be kept.
    pub output: PathBuf,
}

impl GenerationTask<'_> {
    /// A command that starts the generators' JVM in the sandbox. It may write only in `folder`, and
    /// may read the files in `needs`, the class path and the JDK.
    pub fn java(
        &self,
        folder: &Path,
        needs: &[PathBuf],
        arguments: impl FnOnce(&mut Command) -> Result<()>,
    ) -> Result<Command> {
        let mut java = self.tools.generator_jdk.java();
        java.current_dir(folder).args(["-ea", "-Dfile.encoding=UTF-8", "-Djava.awt.headless=true"]);
        arguments(&mut java)?;
        let jdk = self.tools.sandbox.installation_of(&self.tools.generator_jdk.home);
        let needs = [needs, &self.class_path, &jdk].concat();
        Ok(self.tools.sandbox.confine(java, &[folder], &needs))
    }

    /// Has `generate` fill a folder of the output for each class that lacks one, and returns the
    /// classes without tests. `generate` returns what the generator printed if it wrote no test.
    pub fn for_each_class<'c>(
        &self,
        classes: &'c [String],
        generate: impl Fn(&str) -> Result<Option<String>> + Sync,
    ) -> Result<Vec<&'c String>> {
        let tool = self.generation.tool;
        let rounds = PerTargetGeneration {
            suite: &self.spec.name,
            generator: tool.name(),
            output: &self.output,
            jobs: self.tools.request.jobs,
            targets_a_line: if tool == GeneratorKind::SearchBased {
                1
            } else {
                QUICK_CLASSES_A_LINE
            },
            progress: self.tools.progress,
        };
        rounds.run(classes, generate)
    }

    /// Fails if the classes are too new for the generator or for its JDK. `newest` is the newest
    /// Java whose classes the generator can read.
    pub fn check_class_versions(&self, generator: &str, newest: u16) -> Result<()> {
        let java = |class: &&ProjectClass| {
            u16::from_be_bytes([class.bytes[6], class.bytes[7]])
                .saturating_sub(CLASS_VERSION_OFFSET)
        };
        let jdk = self.tools.generator_jdk.version;
        let Some(needed) = self.classes.iter().map(java).max() else { return Ok(()) };
        ensure!(
            needed <= newest,
            "the classes are compiled for Java {needed}, and {generator} reads none after Java {newest}; have the \
             build compile for Java {newest} (as with maven.args = [\"-Dmaven.compiler.release={newest}\"]), or take an earlier window"
        );
        ensure!(
            needed <= jdk,
            "the classes are compiled for Java {needed}, and generators run on JDK {jdk}; name a newer one as generators.java_home"
        );
        Ok(())
    }
}

/// Checks that the suite's libraries, folder and generator are there, before any time goes into a
/// build.
pub fn check(spec: &SuiteSpec, tools: Tools<'_>, tests_dir: &GeneratedTestsDir) -> Result<()> {
    libraries::resolve(tools, &spec.libraries)?;
    match &spec.origin {
        Origin::Folder { path, .. } => ensure!(path.is_dir(), "{} is no folder", path.display()),
        Origin::Generator(_) if tests_dir.provenance()?.is_some() => {}
        Origin::Generator(Generation { tool: GeneratorKind::Random, .. }) => {
            randoop::Randoop::find(tools)?;
        }
        Origin::Generator(Generation { tool: GeneratorKind::SearchBased, .. }) => {
            evosuite::EvoSuite::find(tools)?;
        }
    }
    Ok(())
}

/// Generates the suite unless it is saved already, and returns the record of how it was made.
pub fn ensure_sources(
    init: &SuiteInit<'_>,
    tools: Tools<'_>,
    tests_dir: &GeneratedTestsDir,
    built: &JavaRevision,
) -> Result<Provenance> {
    let spec = init.spec;
    let generation = spec.generation().context("it has no generator")?;
    let wanted = generation::settings(spec, generation, generation.tool.name());
    init.ensure_saved(tests_dir, wanted, |output| {
        let task = task(spec, generation, tools, built, output)?;
        let mut facts = match generation.tool {
            GeneratorKind::Random => randoop::Randoop::find(tools)?.generate(&task)?,
            GeneratorKind::SearchBased => evosuite::EvoSuite::find(tools)?.generate(&task)?,
        };
        facts.insert("jdk".into(), tools.generator_jdk.description.clone());
        let draft = tests_dir.draft()?;
        sources::import(output, &draft, true, tools.progress)?;
        Ok((facts, sources::Sources::read(&draft)?.tests.len()))
    })
}

/// Chooses the classes to generate tests for, and the class path that the generator sees.
fn task<'a>(
    spec: &'a SuiteSpec,
    generation: &'a Generation,
    tools: Tools<'a>,
    built: &'a JavaRevision,
    output: &Path,
) -> Result<GenerationTask<'a>> {
    let modules = super::modules(spec, built)?;
    let mut class_path = libraries::resolve(tools, &spec.libraries)?;
    class_path.extend(super::project_path(&modules, false).into_iter().map(|entry| entry.path));
    let patterns = Patterns::new(&generation.classes, &[])?;
    let is_own = |class: &ProjectClass| {
        spec.module.is_none() || class.folder.path.starts_with(&modules[0].test_task.module)
    };
    let is_wanted = |class: &&ProjectClass| {
        class_path.contains(&class.folder.path)
            && is_own(class)
            && class.is_named()
            && patterns.accept(&class.internal_name)
    };
    let mut classes: Vec<&ProjectClass> = built.classes.all.iter().filter(is_wanted).collect();
    if let Some(size) = generation.sample_classes {
        let top_level = classes
            .iter()
            .filter(|class| class.top_level() == class.internal_name && class.has_code());
        let drawn = spec.draw(size, top_level.map(|class| class.top_level()));
        classes.retain(|class| drawn.contains(&class.top_level()));
    }
    ensure!(!classes.is_empty(), "there is no class to generate tests for");
    let all_classes = &built.classes.all;
    Ok(GenerationTask {
        tools,
        spec,
        generation,
        classes,
        all_classes,
        class_path,
        output: output.into(),
    })
}

/// Copies a generator's Java files out of its scratch folder. They arrive all at once, so that an
/// interrupted run leaves no half-filled folder.
pub fn keep(from: &Path, to: &Path) -> Result<()> {
    let draft =
        tempfile::tempdir_in(to.parent().and_then(Path::parent).context("it has no folder")?)?;
    for entry in walkdir::WalkDir::new(from).into_iter().flatten() {
        if entry.file_type().is_file()
            && entry.path().extension().is_some_and(|ending| ending == "java")
        {
            copy_file(entry.path(), &draft.path().join(entry.path().strip_prefix(from)?))?;
        }
    }
    Ok(fs::rename(draft.keep(), to)?)
}
