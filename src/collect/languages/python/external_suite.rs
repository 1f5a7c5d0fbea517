//! Suites that are no part of the project: generated, or taken from a folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::pynguin::{self, Task};
use super::pytest::{Guest, Listing, Pytest};
use crate::collect::external_suites::generated_tests::GeneratedTestsDir;
use crate::collect::external_suites::generation::{self, SuiteInit};
use crate::collect::languages::snapshot::{Snapshot, file_digest};
use crate::collect::settings::suite_spec::{Origin, SuiteSpec};
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::workspace::{copy_files, emptied};
use crate::study::{Digest, GenerationFacts, Name, Provenance};

pub struct ExternalSuite {
    /// A copy of its sources.
    root: PathBuf,
    is_generated: bool,
    /// `None` where pytest is asked at each revision.
    tests: Option<BTreeSet<Name>>,
}

/// Refuses what has a meaning for Java only.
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
        ensure!(path.is_dir(), "{} is no folder", path.display());
        ensure!(spec.sample.is_none(), "a folder of Python tests is taken whole");
    }
    Ok(())
}

/// The names of the tests in a file that Pynguin wrote.
pub fn functions(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter_map(|line| line.strip_prefix("def ")?.split('(').next())
        .filter(|it| it.starts_with("test_"))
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
    functions(text).map(move |name| format!("{file}::{name}").into())
}

fn generated_tests(root: &Path) -> Result<BTreeSet<Name>> {
    Ok(generated_files(root)?.iter().flat_map(|(file, text)| tests_in(file, text)).collect())
}

/// Pytest would otherwise collect thousands at each commit, to run a sample of them.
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
    pub fn open(
        init: &SuiteInit<'_>,
        project: &Pytest<'_>,
        sandbox: &Sandbox,
    ) -> Result<(Self, Provenance)> {
        let (spec, request) = (init.spec, project.checkout.request);
        let tests_dir =
            GeneratedTestsDir::new(&request.generated_root, &request.project, &spec.name);
        let (sources, mut provenance) = match &spec.origin {
            Origin::Generator(generation) => {
                let wanted = generation::settings(spec, generation, pynguin::NAME);
                let provenance = init.ensure_saved(&tests_dir, wanted, |output| {
                    let draft = tests_dir.draft()?;
                    let facts =
                        Task { project, sandbox, spec, generation }.generate(output, &draft)?;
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
        // Or pytest would take the settings of whatever lies above the cache.
        fs::File::options().create(true).append(true).open(root.join("pytest.ini"))?;

        let mut suite = Self { root, is_generated: spec.generation().is_some(), tests: None };
        if suite.is_generated {
            let tests = init.draw(generated_tests(&suite.root)?, &mut provenance);
            keep_only(&tests, &suite.root)?;
            suite.tests = Some(tests);
        } else {
            let tests = suite.pytest(project, sandbox)?.listing.tests.len().to_string();
            ensure!(tests != "0" || init.stored.written_at.is_some(), "it holds no pytest tests");
            provenance.insert(
                GenerationFacts::TESTS.into(),
                init.stored.tests.map_or(tests, |stored| stored.to_string()),
            );
        }
        Ok((suite, init.seal(provenance, digest)?))
    }

    pub fn pytest<'a>(&'a self, project: &Pytest<'a>, sandbox: &'a Sandbox) -> Result<Pytest<'a>> {
        let guest = Some(Guest { root: &self.root, sandbox, is_generated: self.is_generated });
        let mut pytest = Pytest { guest, listing: Listing::default(), ..*project };
        pytest.listing = match &self.tests {
            Some(tests) => Listing::of(tests.clone()),
            None => pytest.discover()?.map_err(|log| {
                anyhow!("pytest does not start:\n{}", generation::last_words(&log))
            })?,
        };
        Ok(pytest)
    }
}
