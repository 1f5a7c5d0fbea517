//! What external suites have in common in every language: they are generated only once, and they
//! have a provenance, which says how they were made.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Result, bail, ensure};

use super::generated_tests::GeneratedTestsDir;
use crate::collect::settings::suite_spec::{Generation, SuiteSpec};
use crate::collect::system::parallel;
use crate::collect::system::progress::Progress;
use crate::study::{Digest, GenerationFacts, Name, Provenance};
use crate::text;

const SOURCES: &str = "sources";

/// The settings that decide which tests a generator writes. A value that is not set is empty.
pub fn settings(spec: &SuiteSpec, generation: &Generation, generator: &str) -> Provenance {
    let sample_classes = generation.sample_classes.map(|size| size.to_string());
    let all = [
        ("generator", generator.into()),
        ("seed", spec.seed.to_string()),
        ("budget_seconds", generation.budget_seconds.to_string()),
        ("options", generation.options.join(" ")),
        ("classes", generation.classes.join(" ")),
        ("sample_classes", sample_classes.unwrap_or_default()),
        ("module", spec.module.clone().unwrap_or_default()),
    ];
    all.map(|(key, value)| (key.to_owned(), value)).into()
}

/// An init holds what is needed to open an external suite, at the first build that needs it.
pub struct SuiteInit<'a> {
    pub spec: &'a SuiteSpec,
    /// The commit of that build. It is the first that builds, unless the study has the suite already.
    pub commit: &'a str,
    /// What the study knows of the suite, which is nothing until the suite is first recorded.
    pub stored: &'a GenerationFacts,
    pub progress: &'a Progress,
}

impl SuiteInit<'_> {
    /// The commit that the tests are for.
    pub fn written_at(&self) -> &str {
        self.stored.written_at.as_deref().unwrap_or(self.commit)
    }

    /// Makes sure that `tests_dir` holds tests that were generated with the `wanted` settings, and
    /// returns their provenance. If it holds none, `generate` is called with a folder to work in.
    /// It must fill the draft of `tests_dir`, and return facts for the provenance and the number of
    /// tests.
    pub fn ensure_saved(
        &self,
        tests_dir: &GeneratedTestsDir,
        mut wanted: Provenance,
        generate: impl FnOnce(&Path) -> Result<(Provenance, usize)>,
    ) -> Result<Provenance> {
        wanted.insert(GenerationFacts::WRITTEN_AT.into(), self.written_at().into());
        let (name, place) = (&self.spec.name, tests_dir.folder.display());
        if let Some(found) = tests_dir.made_with(&wanted)? {
            self.progress.say(&format!("{name}: using the tests in {place}"));
            return Ok(found);
        }
        ensure!(
            self.stored.written_at.is_none(),
            "its generated tests are no longer in {place}; bring them back, or use another name or --study"
        );
        wanted.retain(|_, value| !value.is_empty());
        let (facts, tests) = generate(&tests_dir.unfinished_with(&wanted)?)?;
        ensure!(tests > 0, "{} wrote no tests", wanted["generator"]);
        wanted.extend(facts);
        tests_dir.finish(&wanted)?;
        self.progress.say(&format!("{name}: {} in {place}", text::count(tests, "test")));
        Ok(wanted)
    }

    /// The tests that the suite takes of `all`.
    pub fn draw(&self, all: BTreeSet<Name>, provenance: &mut Provenance) -> BTreeSet<Name> {
        provenance.insert(GenerationFacts::TESTS.into(), all.len().to_string());
        let Some(size) = self.spec.sample else { return all };
        let drawn = BTreeSet::from_iter(self.spec.draw(size, all));
        provenance.insert(GenerationFacts::SAMPLED.into(), drawn.len().to_string());
        provenance.insert("seed".into(), self.spec.seed.to_string());
        drawn
    }

    /// Completes the provenance, and refuses other `sources` than the study has recorded.
    pub fn seal(&self, mut provenance: Provenance, sources: Digest) -> Result<Provenance> {
        provenance.insert(SOURCES.into(), sources.to_string());
        ensure!(
            self.stored.sources.as_ref().is_none_or(|digest| *digest == provenance[SOURCES]),
            "its tests are not those that the study has recorded; give the new ones another name, or use another --study"
        );
        let SuiteSpec { module, libraries, .. } = self.spec;
        if let Some(module) = module {
            provenance.insert("module".into(), module.clone());
        }
        if !libraries.is_empty() {
            let names = libraries.iter().filter_map(|library| library.rsplit(['/', '\\']).next());
            provenance.insert("libraries".into(), names.collect::<Vec<_>>().join(" "));
        }
        self.spec.with_own_provenance(provenance)
    }
}

/// This runs a generator once for each target, which is a class or a module.
pub struct PerTargetGeneration<'a> {
    pub suite: &'a str,
    pub generator: &'a str,
    /// It gets a folder for each target. Those of an interrupted run are kept.
    pub output: &'a Path,
    pub jobs: usize,
    /// A line of progress is printed each time that this many targets are done.
    pub targets_a_line: usize,
    pub progress: &'a Progress,
}

impl PerTargetGeneration<'_> {
    /// Calls `generate` for each target that has no folder yet, and returns the targets that got no
    /// test. `generate` returns what the generator printed if it wrote no test, and else `None`.
    pub fn run<'t>(
        &self,
        targets: &'t [String],
        generate: impl Fn(&str) -> Result<Option<String>> + Sync,
    ) -> Result<Vec<&'t String>> {
        let Self { suite, output, progress, .. } = self;
        let todo: Vec<&String> = targets.iter().filter(|it| !output.join(it).exists()).collect();
        let start = Instant::now();
        let done = AtomicUsize::new(0);
        let complaint = Mutex::new(String::new());
        let work = |(): &mut (), target: &&String| {
            progress.doing(&format!("generating {suite} for {target}"));
            if let Some(output) = generate(target)? {
                *complaint.lock().expect("no holder panics") = last_words(&output);
            }
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            let left =
                start.elapsed().as_millis() as u64 * (todo.len() - done) as u64 / done as u64;
            if done.is_multiple_of(self.targets_a_line) {
                let left = text::duration(left);
                progress
                    .say(&format!("{suite}: {done}/{} {target}, about {left} left", todo.len()));
            }
            Ok(())
        };
        parallel::map(&todo, self.jobs, || Ok(()), work)?;

        let is_empty = |target: &&String| {
            fs::read_dir(output.join(target)).is_ok_and(|mut files| files.next().is_none())
        };
        let without_tests: Vec<&String> = targets.iter().filter(is_empty).collect();
        if without_tests.len() == targets.len() {
            // The fault is likely in the settings, so the next run must try again.
            fs::remove_dir_all(output)?;
            let complaint = complaint.lock().expect("no holder panics");
            bail!("{} gave no tests. It ended with:\n{complaint}", self.generator);
        }
        Ok(without_tests)
    }
}

/// The end of a generator's output, which is where it says what went wrong.
pub fn last_words(output: &str) -> String {
    let output = crate::secrets::mask(output);
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("at "))
        .collect();
    lines[lines.len().saturating_sub(12)..]
        .iter()
        .map(|line| format!("    {}\n", text::cut_end(line, 300)))
        .collect()
}

/// The part of a provenance that says how the generator was called.
pub fn facts(version: &str, options: &[String]) -> Provenance {
    [("version".into(), version.into()), ("command".into(), options.join(" "))].into()
}
