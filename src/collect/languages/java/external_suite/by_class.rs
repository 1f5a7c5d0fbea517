//! Tests for one release, generated class by class and kept on its shelf.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::generate::GenerationTask;
use super::sources::{self, Sources};
use super::{Tools, evosuite, libraries, randoop};
use crate::collect::external_suites::generated_tests::GeneratedTestsDir;
use crate::collect::languages::java::build::patterns::Patterns;
use crate::collect::languages::java::built::Built;
use crate::collect::languages::java::source::{self, Outline, SourceFile};
use crate::collect::settings::suite_spec::{Generation, Origin, SuiteSpec};
use crate::collect::system::workspace::{copy_file, emptied};
use crate::study::{GeneratorKind, Name, Provenance, ReleaseTest, TestedClass};

const CLASSES: &str = "classes.json";
const ERROR_REVEALING: &str = "error-revealing";

/// What decides which tests a release gets.
pub fn settings(spec: &SuiteSpec) -> Provenance {
    let mut all = match &spec.origin {
        Origin::Generator(generation) => crate::collect::external_suites::generation::settings(
            spec,
            generation,
            generation.tool.name(),
        ),
        Origin::Folder { split, .. } => [("split".into(), split.to_string())].into(),
    };
    all.insert("sample".into(), spec.sample.map(|size| size.to_string()).unwrap_or_default());
    all
}

/// The classes with their tests, which have not run yet, and how those were made.
pub fn ensure_sources(
    spec: &SuiteSpec,
    tools: Tools<'_>,
    tests_dir: &GeneratedTestsDir,
    built: &Built,
    public_classes: Vec<String>,
) -> Result<(Vec<TestedClass>, Provenance)> {
    let (mut provenance, list) = (settings(spec), tests_dir.folder.join(CLASSES));
    // A folder may have been edited since an earlier study copied it.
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
            let all = writer.shelve(TestedClass::ALL, path, *split);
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
            let each = classes.iter().map(|name| {
                let mut class = writer.shelve(name, &task.output.join(name), true)?;
                class.error_revealing =
                    class.error_revealing.map(|it| it + randoop::unwritten(&task.output, name));
                Ok(class)
            });
            each.collect::<Result<_>>()?
        }
    };
    ensure!(classes.iter().any(|class| !class.tests.is_empty()), "it has no JUnit tests");
    fs::write(list, serde_json::to_vec(&classes)?)?;
    tests_dir.finish(&provenance)?;
    Ok((classes, provenance))
}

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

struct GeneratedTestWriter<'a> {
    spec: &'a SuiteSpec,
    tools: Tools<'a>,
    tests_dir: &'a GeneratedTestsDir,
    draft: &'a Path,
    /// In lower case, as some file systems ignore it.
    taken: HashSet<String>,
}

impl GeneratedTestWriter<'_> {
    /// Takes what was written for one class into the draft.
    fn shelve(&mut self, class: &str, written: &Path, split: bool) -> Result<TestedClass> {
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
            let renamed = prefix.as_ref().and_then(|prefix| prefixed(&file, prefix));
            renamed.map_or((test.clone(), file), |it| (source::class_of(&it.path).into(), it))
        };

        let mut regression: Vec<&Name> = Vec::new();
        for test in sources.tests.keys() {
            let file = read(test)?;
            match is_randoop && randoop::is_error_revealing(test, &file.text) {
                true => renamed(test, file)
                    .1
                    .write_into(&self.tests_dir.folder.join(ERROR_REVEALING))?,
                false => regression.push(test),
            }
        }
        let generated = regression.len() as u32;
        let mut drawn = self.spec.draw(self.spec.sample.unwrap_or(usize::MAX), regression);
        drawn.sort_by_key(|test| (test.len(), *test));
        let mut tests = Vec::new();
        for test in drawn {
            let (name, file) = renamed(test, read(test)?);
            file.write_into(self.draft)?;
            let is_commented_out = randoop::is_commented_out(&file.text);
            tests.push(ReleaseTest { name, reruns: None, is_commented_out });
        }
        for other in sources.helpers.iter().chain(&sources.resources).filter(|_| !is_randoop) {
            copy_file(&folder.join(other), &self.draft.join(other))?;
        }
        let error_revealing = is_randoop.then_some(sources.tests.len() as u32 - generated);
        Ok(TestedClass { name: class.into(), generated, error_revealing, tests })
    }

    /// Randoop gives the tests of every class the same names.
    fn prefix(&mut self, class: &str) -> String {
        let mut prefix = class.rsplit('.').next().unwrap_or(class).replace('$', "_") + "_";
        while !self.taken.insert(prefix.to_lowercase()) {
            prefix.push('_');
        }
        prefix
    }
}

fn prefixed(file: &SourceFile, prefix: &str) -> Option<SourceFile> {
    let outline = Outline::of(&file.text);
    let old = outline.main_type()?.name;
    let new = format!("{prefix}{old}");
    let text = outline.render(outline.all_tokens(), &[(old, &new)]) + "\n";
    Some(SourceFile { path: source::path_of(&outline.qualified(&new)), text })
}
