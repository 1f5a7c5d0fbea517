//! Runs a generator on the first commit, unless its tests are saved already.

use super::task::GenerationTask;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Tools, evosuite, libraries, randoop, sources};
use crate::collect::external_suites::generated_tests::GeneratedTestsDir;
use crate::collect::external_suites::generation::{self, SuiteInit};
use crate::collect::languages::java::build::patterns::Patterns;
use crate::collect::languages::java::built::JavaRevision;
use crate::collect::languages::java::program::ProjectClass;
use crate::collect::settings::suite_spec::{Generation, Origin, SuiteSpec};
use crate::study::{GeneratorKind, Provenance};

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
