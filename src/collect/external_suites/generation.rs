//! What further suites have in common in every language: generating once, and their provenance.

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

/// What decides which tests a generator writes. Empty values are those that are not set.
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

/// A further suite as a collection comes to it.
pub struct SuiteInit<'a> {
    pub spec: &'a SuiteSpec,
    /// The first that builds, unless the study has the suite already.
    pub commit: &'a str,
    /// What the study knows of it, which is nothing until the suite is first recorded.
    pub stored: &'a GenerationFacts,
    pub progress: &'a Progress,
}

impl SuiteInit<'_> {
    pub fn written_at(&self) -> &str {
        self.stored.written_at.as_deref().unwrap_or(self.commit)
    }

    /// Returns the provenance of the sources that are then on the shelf. If none are, `generate`
    /// gets a folder to work in, fills the shelf's draft, and returns its facts and how many tests.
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
        provenance.extend(module.clone().map(|module| ("module".into(), module)));
        provenance.extend((!libraries.is_empty()).then(|| {
            let names = libraries.iter().filter_map(|library| library.rsplit(['/', '\\']).next());
            ("libraries".into(), names.collect::<Vec<_>>().join(" "))
        }));
        self.spec.with_own_provenance(provenance)
    }
}

/// A generator that is run once for each class or module.
pub struct PerTargetGeneration<'a> {
    pub suite: &'a str,
    pub generator: &'a str,
    /// It gets a folder for each target. Those of an interrupted run are kept.
    pub output: &'a Path,
    pub jobs: usize,
    pub targets_a_line: usize,
    pub progress: &'a Progress,
}

impl PerTargetGeneration<'_> {
    /// `generate` returns the generator's output if that wrote no test, and this the targets
    /// without any.
    pub fn run<'t>(
        &self,
        targets: &'t [String],
        generate: impl Fn(&str) -> Result<Option<String>> + Sync,
    ) -> Result<Vec<&'t String>> {
        let Self { suite, output, progress, .. } = self;
        let todo: Vec<&String> = targets.iter().filter(|it| !output.join(it).exists()).collect();
        let (start, done, complaint) =
            (Instant::now(), AtomicUsize::new(0), Mutex::new(String::new()));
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
        let barren: Vec<&String> = targets.iter().filter(is_empty).collect();
        if barren.len() == targets.len() {
            // The fault is likely in the settings, so the next run must try again.
            fs::remove_dir_all(output)?;
            let complaint = complaint.lock().expect("no holder panics");
            bail!("{} gave no tests. It ended with:\n{complaint}", self.generator);
        }
        Ok(barren)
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

pub fn facts(version: &str, options: &[String]) -> Provenance {
    [("version".into(), version.into()), ("command".into(), options.join(" "))].into()
}
