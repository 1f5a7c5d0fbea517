//! The tests of one release: making them, rerunning them, and trying them at later releases.

mod api;
mod api_changes;
pub mod artifacts;
mod cache;
pub mod collection;
mod moves;
mod repair;
pub mod repair_pairs;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use api::Api;
use api_changes::ApiChangeFinder;
pub use by_class::settings;
pub use cache::{Artifact, Release, ReleaseCache};
use moves::Moves;

use super::external_suite::sources::Sources;
use super::external_suite::{ExternalSuite, Tools, by_class};
use super::jar::Jars;
use super::run::Session;
use crate::collect::external_suites::generated_tests::GeneratedTestsDir;
use crate::collect::languages::front_end::Job;
use crate::collect::settings::suite_spec::SuiteSpec;
use crate::study::{CrossReleaseRun, Name, Provenance, ReleaseTests, Reruns};

/// Makes and runs the tests that one suite has for one release.
pub struct ReleaseTestRun<'a> {
    spec: &'a SuiteSpec,
    tools: Tools<'a>,
    tests_dir: GeneratedTestsDir,
}

/// Some of a release's tests by name, each with its index among all of them.
type TestIndexes = BTreeMap<Name, usize>;

impl Release {
    pub fn into_api(self) -> Api {
        self.api
    }
}

impl<'a> ReleaseTestRun<'a> {
    pub fn of(spec: &'a SuiteSpec, tools: Tools<'a>, release: &str) -> Self {
        let tests_dir =
            GeneratedTestsDir::new(&tools.request.generated_root, tools.project, &spec.name)
                .within(release);
        Self { spec, tools, tests_dir }
    }

    /// Generates the tests, and runs each of them `times` times on the release itself to find the
    /// flaky ones.
    pub fn release_tests(
        &self,
        release: &Release,
        times: u32,
    ) -> Result<(ReleaseTests, Provenance)> {
        let Self { spec, tools, tests_dir } = self;
        let (classes, provenance) = by_class::ensure_sources(
            spec,
            *tools,
            tests_dir,
            &release.built,
            release.api.public_classes(),
        )?;
        let mut release_tests = ReleaseTests { classes, ..ReleaseTests::default() };
        let wanted = release_tests
            .tests()
            .enumerate()
            .map(|(index, test)| (test.name.clone(), index))
            .collect();
        let mut suite = self.suite(&tests_dir.sources(), &wanted)?;
        let runtime = suite.runtime(&release.built, &mut Jars::default())?;
        let jobs = runtime.jobs(wanted.keys(), &tools.request.settings.tests);
        let session = Session::unrecorded(&runtime, &jobs, tools.workspace)?;
        let reruns = session.rerun(&jobs, times, tools.request.jobs, tools.progress)?;
        let reruns: BTreeMap<_, _> = jobs.iter().map(|job| &job.test).zip(reruns).collect();
        for test in release_tests.classes.iter_mut().flat_map(|class| &mut class.tests) {
            test.reruns = reruns.get(&test.name).map(|runs| Reruns::of(runs));
        }
        let errors = suite.errors();
        if let Some((test, error)) = errors.first_key_value() {
            let (count, message) =
                (crate::text::count(errors.len(), "test"), error.message.as_deref());
            let problem = format!(
                "{count} cannot be compiled at the release itself, such as {test}: {}",
                message.unwrap_or_default()
            );
            ensure!(!jobs.is_empty(), "{problem}");
            tools.progress.warn(&format!("{}: {problem}", spec.name));
        }
        Ok((release_tests, provenance))
    }

    /// Compiles and runs the steady tests at the later release `target`. `own` is the API that they
    /// were made for.
    pub fn cross_run(
        &self,
        release_tests: &ReleaseTests,
        own: &Api,
        target: &Release,
    ) -> Result<CrossReleaseRun> {
        let steady = release_tests.tests().enumerate().filter(|(_, test)| test.is_steady());
        let wanted = steady.map(|(index, test)| (test.name.clone(), index)).collect();
        let mut suite = self.suite(&self.tests_dir.sources(), &wanted)?;
        let (moves, mut cross_run) =
            (Moves::between(own, &target.api), CrossReleaseRun::of(release_tests));
        let change_finder = ApiChangeFinder::new(own, &target.api, &moves);
        self.attempt(&mut suite, &wanted, target, change_finder, &BTreeMap::new(), &mut cross_run)?;
        Ok(cross_run)
    }

    fn sources(&self, root: &Path, wanted: &TestIndexes) -> Result<Sources> {
        let gone = || format!("its generated tests are no longer all in {}", root.display());
        let mut sources = Sources::read(&std::path::absolute(root)?).with_context(gone)?;
        sources.tests.retain(|test, _| wanted.contains_key(test));
        ensure!(sources.tests.len() == wanted.len(), gone());
        Ok(sources)
    }

    fn suite(&self, root: &Path, wanted: &TestIndexes) -> Result<ExternalSuite<'a>> {
        ExternalSuite::of(self.spec, self.tools, self.sources(root, wanted)?)
    }

    /// Compiles and runs the tests at `target`, and writes the result of each into `cross_run`.
    /// `originals` holds the earlier source of the tests that a repair has rewritten.
    fn attempt(
        &self,
        suite: &mut ExternalSuite<'_>,
        wanted: &TestIndexes,
        target: &Release,
        mut change_finder: ApiChangeFinder<'_>,
        originals: &BTreeMap<Name, String>,
        cross_run: &mut CrossReleaseRun,
    ) -> Result<()> {
        let Tools { request, workspace, progress, .. } = self.tools;
        let runtime = suite.runtime(&target.built, &mut Jars::default())?;
        let mut jobs: Vec<Job> = runtime.jobs(wanted.keys(), &request.settings.tests);
        let session = Session::unrecorded(&runtime, &jobs, workspace)?;
        // A failure counts only if it repeats: ten runs do not find every flaky test.
        for _ in 0..2 {
            let runs = session.run(&jobs, request.jobs, progress)?;
            let mut failed = Vec::new();
            for (job, run) in jobs.into_iter().zip(&runs) {
                cross_run.note_run(wanted[&job.test], run);
                if run.outcome.is_failure() {
                    failed.push(job);
                }
            }
            jobs = failed;
        }
        for (test, error) in suite.errors() {
            let mut change = None;
            if let Some((file, number)) = suite.place_of_error(&test) {
                let text = fs::read_to_string(file)?;
                let line = text.lines().nth(number.saturating_sub(1)).unwrap_or_default();
                change = change_finder.behind(&error, originals.get(&test).unwrap_or(&text), line);
            }
            cross_run.note_error(wanted[&test], &error, change);
        }
        cross_run.forget_unused_faults();
        Ok(())
    }
}
