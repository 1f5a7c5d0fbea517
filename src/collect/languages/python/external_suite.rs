//! Suites that are no part of the project: generated, or taken from a folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::built::now_ns;
use super::pynguin::{self, PynguinTask};
use super::run::{DiscoveredTests, ExternalTests, Pytest};
use crate::collect::external_suites::generation::{self, SuiteInit};
use crate::collect::languages::build_outcome::BuildOutcome;
use crate::collect::languages::snapshot::{Snapshot, file_digest};
use crate::collect::settings::suite_spec::{Origin, SuiteSpec};
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::workspace::{copy_files, emptied};
use crate::study::{Digest, GenerationFacts, Name, Provenance};

/// An external suite is a folder of pytest files that is run against every revision.
pub struct ExternalSuite {
    /// A copy of its sources.
    root: PathBuf,
    is_generated: bool,
    copied_at_ns: u64,
    /// The tests of a generated suite. For a folder, pytest lists them at each revision.
    tests: Option<BTreeSet<Name>>,
}

/// Refuses the settings of a suite that have a meaning for Java only.
pub fn check(spec: &SuiteSpec) -> Result<()> {
    let is_randoops = spec.generation().is_some_and(|it| {
        it.small_tests || it.options.iter().any(|option| option.starts_with("--alias-ratio"))
    });
    ensure!(
        !is_randoops,
        "it is a configuration of Randoop; for Python there are rgt, rgt-b and sgt"
    );
    ensure!(
        spec.module.is_none() && spec.libraries.is_empty(),
        "module and libraries are for Java; python.requirements names libraries"
    );
    if let Origin::Folder { path, .. } = &spec.origin {
        ensure!(path.is_dir(), "{} is not a folder", path.display());
        ensure!(
            spec.sample.is_none(),
            "`sample` cannot be used, because a folder of Python tests is taken whole"
        );
    }
    Ok(())
}

/// Each file of generated tests, by name, with its text.
fn generated_files(root: &Path) -> Result<Vec<(String, String)>> {
    let names =
        fs::read_dir(root)?.flatten().map(|file| file.file_name().to_string_lossy().into_owned());
    names
        .filter(|name| name.ends_with(".py"))
        .map(|name| Ok((name.clone(), fs::read_to_string(root.join(name))?)))
        .collect()
}

fn tests_in<'t>(file: &'t str, text: &'t str) -> impl Iterator<Item = Name> {
    pynguin::test_functions(text).map(move |name| format!("{file}::{name}").into())
}

fn generated_tests(root: &Path) -> Result<BTreeSet<Name>> {
    Ok(generated_files(root)?.iter().flat_map(|(file, text)| tests_in(file, text)).collect())
}

/// Removes the other tests from the files. Pytest would otherwise collect thousands at each commit,
/// to run a sample of them.
fn keep_only(tests: &BTreeSet<Name>, root: &Path) -> Result<()> {
    const BETWEEN_DEFINITIONS: &str = "\n\n\n";
    for (file, text) in generated_files(root)? {
        let is_needed = |part: &&str| {
            !part.starts_with("def test_")
                || tests_in(&file, part).any(|test| tests.contains(&test))
        };
        let parts: Vec<&str> = text.split(BETWEEN_DEFINITIONS).filter(is_needed).collect();
        fs::write(root.join(&file), parts.join(BETWEEN_DEFINITIONS))?;
    }
    Ok(())
}

impl ExternalSuite {
    /// Generates the tests unless they are saved, and copies them to the scratch folder. `project`
    /// is the runner of the project's own suite.
    pub fn open(
        init: &SuiteInit<'_>,
        project: &Pytest<'_>,
        sandbox: &Sandbox,
    ) -> Result<(Self, Provenance)> {
        let (spec, request) = (init.spec, project.checkout.request);
        let tests_dir = request.generated_tests_dir(&spec.name);
        let (sources, mut provenance) = match &spec.origin {
            Origin::Generator(generation) => {
                let wanted = generation::settings(spec, generation, pynguin::NAME);
                let provenance = init.ensure_saved(&tests_dir, wanted, |output| {
                    let draft = tests_dir.draft()?;
                    let facts = PynguinTask { project, sandbox, spec, generation }
                        .generate(output, &draft)?;
                    Ok((facts, generated_tests(&draft)?.len()))
                })?;
                (tests_dir.sources(), provenance)
            }
            Origin::Folder { path, written_at, .. } => {
                let written_at = written_at.as_deref().unwrap_or(init.written_at());
                (path.clone(), [(GenerationFacts::WRITTEN_AT.into(), written_at.into())].into())
            }
        };
        let root = emptied(project.checkout.workspace.scratch.join("suites").join(&spec.name))?;
        copy_files(&sources, &root, |name| !name.starts_with('.') && !name.contains("__pycache__"))
            .with_context(|| format!("cannot use {}", sources.display()))?;
        let mut files = Snapshot::default();
        files.add(&root, file_digest)?;
        let digest = Digest::of_all(
            files.files(&root).flat_map(|(name, content)| [Digest::of(name), content]),
        );
        // Without this file, pytest would take the settings of whatever lies above the cache.
        fs::File::options().create(true).append(true).open(root.join("pytest.ini"))?;

        let mut suite =
            Self { root, is_generated: spec.generation().is_some(), copied_at_ns: 0, tests: None };
        if suite.is_generated {
            let tests = init.draw(generated_tests(&suite.root)?, &mut provenance);
            keep_only(&tests, &suite.root)?;
            suite.tests = Some(tests);
        } else {
            let tests = suite.pytest(project, sandbox)?.discovered.tests.len().to_string();
            ensure!(tests != "0" || init.stored.written_at.is_some(), "it holds no pytest tests");
            provenance.insert(
                GenerationFacts::TESTS.into(),
                init.stored.tests.map_or(tests, |stored| stored.to_string()),
            );
        }
        suite.copied_at_ns = now_ns();
        Ok((suite, init.seal(provenance, digest)?))
    }

    /// The runner of this suite, at the revision that `project` is the runner of.
    pub fn pytest<'a>(&'a self, project: &Pytest<'a>, sandbox: &'a Sandbox) -> Result<Pytest<'a>> {
        let external = Some(ExternalTests {
            root: &self.root,
            sandbox,
            is_generated: self.is_generated,
            copied_at_ns: self.copied_at_ns,
        });
        let mut pytest = Pytest { external, discovered: DiscoveredTests::default(), ..*project };
        pytest.discovered = match &self.tests {
            Some(tests) => DiscoveredTests::of(tests.clone()),
            None => BuildOutcome::of(pytest.discover(&BTreeSet::new()))?.or_error(|log| {
                anyhow!("pytest does not start:\n{}", generation::last_words(log))
            })?,
        };
        Ok(pytest)
    }
}
