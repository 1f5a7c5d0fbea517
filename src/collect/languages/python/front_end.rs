//! Python as a replay sees it: a front end and its builds.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::Result;
use fancy_regex::Regex;

use super::built::{PythonRevision, now_ns};
use super::bytecode::Bytecode;
use super::external_suite::ExternalSuite;
use super::install::{Checkout, Environment, Interpreter};
use super::layout;
use super::program::ProgramReader;
use super::run::{DiscoveredTests, KnownFailures, Pytest};
use super::settings::PythonSettings;
use crate::collect::external_suites::generation::SuiteInit;
use crate::collect::languages::build_outcome::{
    BuildError, BuildOutcome, BuildResult, ensure_project_folder,
};
use crate::collect::languages::definition::FrontEndContext;
use crate::collect::languages::front_end::{
    AnyBuild, Build, FrontEnd, ProgramStats, RevisionToBuild, Runner,
};
use crate::collect::languages::snapshot::{Snapshot, file_digest};
use crate::collect::system::build_log;
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::wildcards::Wildcards;
use crate::study::{
    Bodies, Cases, Digest, Granularity, LinesOfCode, Name, Suite, Technique, UnitVersion,
};

/// The front end holds what lasts from one build of a Python project to the next.
pub struct PythonFrontEnd<'a> {
    context: FrontEndContext<'a>,
    checkout: Checkout<'a>,
    environment: Environment<'a>,
    reader: ProgramReader,
    bytecode: Bytecode,
    began_at_ns: u64,
    /// The tests of the last revision that built, with a digest of all that this list rests on.
    last_tests: DiscoveredTests,
    basis_of_last_tests: Option<Digest>,
    known_failures: KnownFailures,
    /// `None` if no external suite is asked for.
    sandbox: Option<Sandbox>,
    /// The external suites that have been opened, by name.
    external_suites: HashMap<String, ExternalSuite>,
}

impl<'a> PythonFrontEnd<'a> {
    pub fn new(context: FrontEndContext<'a>, settings: &'a PythonSettings) -> Result<Self> {
        let FrontEndContext { request, workspace, progress, tree, folder, .. } = context;
        let interpreter = Interpreter::find(settings, workspace)?;
        Ok(Self {
            context,
            checkout: Checkout { request, settings, workspace, progress, tree, folder },
            environment: Environment::new(
                interpreter,
                workspace,
                request.settings.build.timeout(),
            )?,
            reader: ProgramReader::default(),
            bytecode: Bytecode::default(),
            began_at_ns: now_ns(),
            last_tests: DiscoveredTests::default(),
            basis_of_last_tests: None,
            known_failures: KnownFailures::default(),
            sandbox: request.sandbox(workspace, progress)?,
            external_suites: HashMap::new(),
        })
    }

    /// A revision counts as built if it can be installed and pytest can list its tests.
    fn install(
        &mut self,
        revision: &RevisionToBuild<'_>,
    ) -> Result<BuildOutcome<(PythonRevision, DiscoveredTests)>> {
        let tree = self.checkout.tree;
        self.bytecode.put_aside(&self.checkout.workspace.scratch)?;
        revision.build_with(|tracked| {
            let mut result = self.install_checkout(revision, tracked);
            if let Err(BuildError::Failed(log)) = &result
                && self.environment.add_missed_plugins(log)
            {
                revision.tree.check_out(revision.commit)?;
                result = self.install_checkout(revision, tracked);
            }
            result.map_err(|error| error.map_log(|log| build_log::tidy(&without_frames(log), tree)))
        })
    }

    fn install_checkout(
        &mut self,
        revision: &RevisionToBuild<'_>,
        tracked: &[String],
    ) -> BuildResult<(PythonRevision, DiscoveredTests)> {
        let Self { checkout, environment, reader, .. } = self;
        ensure_project_folder(checkout.folder)?;
        environment.prepare(checkout, revision, tracked)?;

        let began = Instant::now();
        let mut snapshot = Snapshot::default();
        snapshot.add(checkout.tree, file_digest)?;
        let program = reader.read(checkout, environment, tracked, &snapshot)?;
        let analysis_time = began.elapsed();
        self.bytecode.put_back(checkout.tree, &snapshot)?;
        let built = PythonRevision {
            tree: checkout.tree.to_owned(),
            tracked: tracked.to_vec(),
            program,
            snapshot,
            analysis_time,
            ignored_variables: Wildcards::new(&checkout.request.settings.tests.ignore_variables)?,
            began_at_ns: self.began_at_ns,
            built_at_ns: now_ns(),
        };
        let pytest = self.pytest(&built, DiscoveredTests::default());
        if self.basis_of_last_tests != Some(pytest.basis_of(&self.last_tests)) {
            self.checkout.progress.doing("listing the tests");
            let tests = pytest.discover(&(&self.last_tests.tests | &self.last_tests.left_out))?;
            self.basis_of_last_tests = Some(pytest.basis_of(&tests));
            self.last_tests = tests;
        }
        Ok((built, self.last_tests.clone()))
    }

    /// The runner for the project's own suite.
    fn pytest<'p>(&'p self, built: &'p PythonRevision, discovered: DiscoveredTests) -> Pytest<'p> {
        let Self { checkout, environment, known_failures, .. } = self;
        Pytest { checkout, environment, built, external: None, known_failures, discovered }
    }
}

impl FrontEnd for PythonFrontEnd<'_> {
    fn is_build_file(&self, path: &str) -> bool {
        layout::is_build_file(path)
    }

    fn is_output(&self, root: &Path, path: &Path) -> bool {
        layout::is_output(root, path)
    }

    fn build(&mut self, revision: &RevisionToBuild<'_>) -> Result<BuildOutcome<AnyBuild<'_>>> {
        Ok(self.install(revision)?.map(|(built, own_tests)| {
            Box::new(PythonBuild { front_end: self, built, own_tests }) as AnyBuild<'_>
        }))
    }

    fn forget(&mut self) -> Result<()> {
        self.environment.forget();
        self.bytecode = Bytecode::default();
        self.basis_of_last_tests = None;
        Ok(())
    }

    fn run_own_tests(
        &mut self,
        revision: &RevisionToBuild<'_>,
    ) -> Result<BuildOutcome<BTreeMap<Name, Cases>>> {
        match self.install(revision)? {
            BuildOutcome::Built((built, tests)) => {
                let tidy = |log: &str| build_log::tidy(&without_frames(log), &built.tree);
                BuildOutcome::of(
                    self.pytest(&built, tests).run_plainly().map_err(|it| it.map_log(tidy)),
                )
            }
            BuildOutcome::Failed(log) => Ok(BuildOutcome::Failed(log)),
        }
    }
}

/// A Python build is an installed revision together with the front end that installed it.
struct PythonBuild<'b, 'a> {
    front_end: &'b mut PythonFrontEnd<'a>,
    built: PythonRevision,
    own_tests: DiscoveredTests,
}

impl PythonBuild<'_, '_> {
    fn own_suite(&self) -> Pytest<'_> {
        self.front_end.pytest(&self.built, self.own_tests.clone())
    }
}

impl Build for PythonBuild<'_, '_> {
    fn units(&self) -> Vec<(Name, UnitVersion)> {
        self.built.program.iter().map(|(name, file)| (name.clone(), file.version.clone())).collect()
    }

    fn store_bodies(&self, bodies: &mut Bodies) {
        for (digest, body) in self.built.program.values().flat_map(|file| &file.bodies) {
            bodies.insert(*digest, body);
        }
    }

    fn program_stats(&mut self) -> Result<ProgramStats> {
        let mut lines_of_code = LinesOfCode::default();
        for file in self.built.program.values() {
            if file.version.source_location.is_test {
                lines_of_code.tests += file.lines_of_code;
            } else {
                lines_of_code.main += file.lines_of_code;
            }
        }
        Ok(ProgramStats { lines_of_code, analysis_time: self.built.analysis_time })
    }

    fn open_suite(&mut self, suite: &mut Suite, commit: &str) -> Result<()> {
        let context = self.front_end.context;
        if let Some(spec) = context.suite_spec(&suite.name)
            && let Some(sandbox) = &self.front_end.sandbox
            && !self.front_end.external_suites.contains_key(&spec.name)
        {
            let init =
                SuiteInit { spec, commit, stored: &suite.generation, progress: context.progress };
            let (opened, provenance) = ExternalSuite::open(&init, &self.own_suite(), sandbox)?;
            suite.describe(provenance);
            self.front_end.external_suites.insert(spec.name.clone(), opened);
        }
        // The program's control-flow graphs are too coarse for a finer technique.
        suite.granularity = Some(Granularity::Methods);
        suite.limited_to = Some(vec![Technique::FILE, Technique::METHOD]);
        Ok(())
    }

    fn runner(&mut self, suite: &str) -> Result<Box<dyn Runner + '_>> {
        let own_suite = self.own_suite();
        if let Some(external_suite) = self.front_end.external_suites.get(suite)
            && let Some(sandbox) = &self.front_end.sandbox
        {
            return Ok(Box::new(external_suite.pytest(&own_suite, sandbox)?));
        }
        Ok(Box::new(own_suite))
    }
}

/// Removes the frames of tracebacks, because Python names the cause after them and only the start
/// of a log is shown. A log that is too much for the regular expression stays whole.
fn without_frames(output: &str) -> String {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^((?:INTERNALERROR>)? +)File ".*", line \d+.*\n(?:\1 +.*\n){0,9}"#)
            .expect("it is valid")
    });
    FRAME.try_replacen(output, 0, "").map_or(output.into(), String::from)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_traceback_keeps_its_cause() {
        let log = "Traceback:\n  File \"a.py\", line 3, in f\n    g()\n    ^^^\n  File \"b.py\", line 1\nValueError: no\n";
        assert_eq!(super::without_frames(log), "Traceback:\nValueError: no\n");
    }
}
