//! The tests of one release. They are generated class by class, and saved beside the study.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::sources::{self, Sources};
use super::task::GenerationTask;
use super::{Tools, evosuite, libraries, randoop};
use crate::collect::external_suites::generated_tests::GeneratedTestsDir;
use crate::collect::external_suites::generation;
use crate::collect::languages::java::build::patterns::Patterns;
use crate::collect::languages::java::built::JavaRevision;
use crate::collect::languages::java::source::{self, Outline, SourceFile};
use crate::collect::settings::suite_spec::{Generation, Origin, SuiteSpec};
use crate::collect::system::workspace::{copy_file, emptied};
use crate::study::{GeneratorKind, Name, Provenance, ReleaseTest, TestedClass};

/// The file that lists the tested classes with their tests.
const CLASSES: &str = "classes.json";
/// The folder for Randoop's tests that fail on purpose. They are kept for people to read.
const ERROR_REVEALING: &str = "error-revealing";

/// The settings that decide which tests a release gets.
pub fn settings(spec: &SuiteSpec) -> Provenance {
    let mut all = match &spec.origin {
        Origin::Generator(generation) => {
            generation::settings(spec, generation, generation.tool.name())
        }
        Origin::Folder { split, .. } => [("split".into(), split.to_string())].into(),
    };
    all.insert("sample".into(), spec.sample.map(|size| size.to_string()).unwrap_or_default());
    all
}

/// Generates or copies the release's tests, unless they are saved already. Returns the tested
/// classes with their tests, which have not run yet, and a record of how those were made.
pub fn ensure_sources(
    spec: &SuiteSpec,
    tools: Tools<'_>,
    tests_dir: &GeneratedTestsDir,
    built: &JavaRevision,
    public_classes: Vec<String>,
) -> Result<(Vec<TestedClass>, Provenance)> {
    let mut provenance = settings(spec);
    let list = tests_dir.folder.join(CLASSES);
    // Only generated tests are reused: a folder may have been edited since a study copied it.
    if spec.generation().is_some()
        && let Some(found) = tests_dir.made_with(&provenance)?
    {
        let read =
            || -> Result<Vec<TestedClass>> { Ok(serde_json::from_slice(&fs::read(&list)?)?) };
        return Ok((read().with_context(|| format!("cannot read {}", list.display()))?, found));
    }
    provenance.retain(|_, value| !value.is_empty());
    let mut writer = GeneratedTestWriter {
        spec,
        tools,
        tests_dir,
        draft: &tests_dir.draft()?,
        taken: HashSet::new(),
    };
    let classes = match &spec.origin {
        Origin::Folder { path, split, .. } => {
            let all = writer.add_class(TestedClass::ALL, path, *split);
            vec![all.with_context(|| format!("cannot use {}", path.display()))?]
        }
        Origin::Generator(generation) => {
            let classes = targets(spec, generation, public_classes)?;
            let mut class_path = libraries::resolve(tools, &spec.libraries)?;
            class_path.extend(built.modules.iter().flat_map(|module| module.class_path.paths()));
            let task = GenerationTask {
                tools,
                spec,
                generation,
                classes: built.classes.all.iter().collect(),
                all_classes: &built.classes.all,
                class_path,
                output: tests_dir.unfinished_with(&provenance)?,
            };
            provenance.extend(match generation.tool {
                GeneratorKind::Random => {
                    randoop::Randoop::find(tools)?.generate_for_each(&task, &classes)?
                }
                GeneratorKind::SearchBased => {
                    evosuite::EvoSuite::find(tools)?.generate_for_each(&task, &classes)?.0
                }
            });
            provenance.insert("jdk".into(), tools.generator_jdk.description.clone());
            let mut tested = Vec::new();
            for name in &classes {
                let mut class = writer.add_class(name, &task.output.join(name), true)?;
                if let Some(count) = &mut class.error_revealing {
                    *count += randoop::unwritten(&task.output, name);
                }
                tested.push(class);
            }
            tested
        }
    };
    ensure!(classes.iter().any(|class| !class.tests.is_empty()), "it has no JUnit tests");
    fs::write(list, serde_json::to_vec(&classes)?)?;
    tests_dir.finish(&provenance)?;
    Ok((classes, provenance))
}

/// The classes to generate tests for: those that the suite's patterns accept, or a sample of them.
fn targets(
    spec: &SuiteSpec,
    generation: &Generation,
    mut classes: Vec<String>,
) -> Result<Vec<String>> {
    let patterns = Patterns::new(&generation.classes, &[])?;
    classes.retain(|class| patterns.accept(&class.replace('.', "/")));
    let mut classes = spec.draw(generation.sample_classes.unwrap_or(usize::MAX), classes);
    classes.sort();
    ensure!(!classes.is_empty(), "there is no public class to generate tests for");
    Ok(classes)
}

/// Gathers the tests of all classes in one folder, under names that do not clash.
struct GeneratedTestWriter<'a> {
    spec: &'a SuiteSpec,
    tools: Tools<'a>,
    tests_dir: &'a GeneratedTestsDir,
    /// The folder that becomes the suite's sources once it is complete.
    draft: &'a Path,
    /// The prefixes given out so far. They are in lower case, as some file systems ignore case.
    taken: HashSet<String>,
}

impl GeneratedTestWriter<'_> {
    /// Copies the tests that were written for one class, or a sample of them, into the draft.
    /// Randoop's error-revealing tests are counted and set aside.
    fn add_class(&mut self, class: &str, written: &Path, split: bool) -> Result<TestedClass> {
        let folder = emptied(self.tools.workspace.scratch.join("class"))?;
        sources::import(written, &folder, split, self.tools.progress)?;
        let sources = Sources::read(&folder)?;
        let is_randoop = self.spec.generation().is_some_and(|it| it.tool == GeneratorKind::Random);
        let prefix = is_randoop.then(|| self.prefix(class));
        let read = |test: &Name| -> Result<SourceFile> {
            let path = sources.tests[test].clone();
            Ok(SourceFile { text: fs::read_to_string(folder.join(&path))?, path })
        };
        let renamed = |test: &Name, file: SourceFile| -> (Name, SourceFile) {
            match prefix.as_ref().and_then(|prefix| prefixed(&file, prefix)) {
                Some(renamed) => (source::class_of(&renamed.path).into(), renamed),
                None => (test.clone(), file),
            }
        };

        let mut regression: Vec<&Name> = Vec::new();
        for test in sources.tests.keys() {
            let file = read(test)?;
            if is_randoop && randoop::is_error_revealing(test, &file.text) {
                let (_, file) = renamed(test, file);
                file.write_into(&self.tests_dir.folder.join(ERROR_REVEALING))?;
            } else {
                regression.push(test);
            }
        }
        let generated = regression.len() as u32;
        let mut drawn = self.spec.draw(self.spec.sample.unwrap_or(usize::MAX), regression);
        // Shorter names come first, so that `Test9` precedes `Test10`.
        drawn.sort_by_key(|test| (test.len(), *test));
        let mut tests = Vec::new();
        for test in drawn {
            let (name, file) = renamed(test, read(test)?);
            file.write_into(self.draft)?;
            let is_commented_out = randoop::is_commented_out(&file.text);
            tests.push(ReleaseTest { name, reruns: None, is_commented_out });
        }
        if !is_randoop {
            for other in sources.helpers.iter().chain(&sources.resources) {
                copy_file(&folder.join(other), &self.draft.join(other))?;
            }
        }
        let error_revealing = is_randoop.then_some(sources.tests.len() as u32 - generated);
        Ok(TestedClass { name: class.into(), generated, error_revealing, tests })
    }

    /// A new prefix for the names of the class's tests. Randoop gives the tests of every class the
    /// same names.
    fn prefix(&mut self, class: &str) -> String {
        let mut prefix = class.rsplit('.').next().unwrap_or(class).replace('$', "_") + "_";
        while !self.taken.insert(prefix.to_lowercase()) {
            prefix.push('_');
        }
        prefix
    }
}

/// The file with `prefix` put before the name of its class, or `None` if it declares no class.
fn prefixed(file: &SourceFile, prefix: &str) -> Option<SourceFile> {
    let outline = Outline::of(&file.text);
    let old = outline.main_type()?.name;
    let new = format!("{prefix}{old}");
    let text = outline.render(outline.all_tokens(), &[(old, &new)]) + "\n";
    Some(SourceFile { path: source::path_of(&outline.qualified(&new)), text })
}
