//! What a replay asks of a language: a [`FrontEnd`] builds a revision, the [`Build`] gives its
//! program, and a [`Runner`] runs the tests of one suite.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::build_outcome::{BuildOutcome, BuildResult};
use super::mutants::{DrawnMutants, Workshop};
use crate::history::WorkTree;
use crate::study::{
    Bodies, CallPaths, Cases, CompileError, Dependency, DependencyState, Destination,
    FoundReferences, LinesOfCode, Name, Outcome, Run, RunRef, Suite, Unit, UnitVersion,
};

pub const NO_MUTANTS: &str = "--mutants is for Java projects";

/// A front end builds one revision after another in one scratch checkout, and keeps whatever
/// makes the next build quicker.
pub trait FrontEnd {
    /// Whether the file, named from the root of the repository, says how the project is built.
    fn is_build_file(&self, path: &str) -> bool;

    /// Whether a file that git does not track is likely what a build in the user's checkout left.
    /// `path` is relative to `root`, the top of that checkout.
    fn is_output(&self, root: &Path, path: &Path) -> bool;

    /// Learns which commits are to be recorded next, in order, so that it may build them ahead.
    fn expect(&mut self, _commits: &[String]) -> Result<()> {
        Ok(())
    }

    /// Builds the revision, through [`RevisionToBuild::build_with`]. The build borrows the front
    /// end, because the next build replaces its files.
    fn build(&mut self, revision: &RevisionToBuild<'_>) -> Result<BuildOutcome<AnyBuild<'_>>>;

    /// Drops whatever it keeps from earlier builds, so that the next one starts from nothing.
    fn forget(&mut self) -> Result<()> {
        Ok(())
    }

    /// Has the project's own build run its tests, and returns the cases of each. It is called only
    /// if the language's definition says that there is such a command.
    fn run_own_tests(
        &mut self,
        _revision: &RevisionToBuild<'_>,
    ) -> Result<BuildOutcome<BTreeMap<Name, Cases>>> {
        bail!("the project has no test command that rtscope can run")
    }
}

/// A revision that is still to be checked out and built.
pub struct RevisionToBuild<'a> {
    pub tree: &'a WorkTree,
    /// The id of the commit.
    pub commit: &'a str,
    /// A build that fails within this time is tried once more, because a failed download or a
    /// killed compiler says nothing about the commit.
    pub retry_within: Duration,
}

impl RevisionToBuild<'_> {
    /// Makes a clean checkout and calls `build`, which gets the paths of the files that git tracks.
    pub fn build_with<T>(
        &self,
        mut build: impl FnMut(&[String]) -> BuildResult<T>,
    ) -> Result<BuildOutcome<T>> {
        let mut attempt = || {
            self.tree.check_out(self.commit)?;
            BuildOutcome::of(build(&self.tree.tracked_files()?))
        };
        let began = Instant::now();
        match attempt()? {
            BuildOutcome::Failed(_) if began.elapsed() < self.retry_within => attempt(),
            outcome => Ok(outcome),
        }
    }
}

/// A build in any language.
pub type AnyBuild<'f> = Box<dyn Build + 'f>;

/// A build is a revision that has built, and that lies in the scratch checkout now.
pub trait Build {
    /// The time that the build took, where that may differ from the time that was waited for it.
    fn own_time(&self) -> Option<Duration> {
        None
    }

    /// Every unit of the program, with its name.
    fn units(&self) -> Vec<(Name, UnitVersion)>;

    /// Adds the control-flow graphs of those units' members.
    fn store_bodies(&self, bodies: &mut Bodies);

    fn program_stats(&mut self) -> Result<ProgramStats>;

    /// Whether traces of the `built` unit can be read against the one that the study holds, because
    /// their edges have the same numbers. This is asked when a revision is built a second time.
    fn fits_stored_unit(&self, built: &Unit, stored: Option<&Unit>) -> bool {
        stored == Some(built)
    }

    /// Prepares a suite before its runner is asked for. An external suite is generated or read at
    /// the first call. `commit` is the id of this revision.
    fn open_suite(&mut self, _suite: &mut Suite, _commit: &str) -> Result<()> {
        Ok(())
    }

    fn runner(&mut self, suite: &str) -> Result<Box<dyn Runner + '_>>;

    /// Draws the first `count` mutants of a seeded order of all. It is called only if the language's
    /// definition says that it has mutants.
    fn draw_mutants(&mut self, _seed: u32, _count: u32) -> Result<DrawnMutants> {
        bail!(NO_MUTANTS)
    }

    /// The tests of an external suite that did not compile when its runner was last made.
    fn compile_errors(&self, _suite: &str) -> BTreeMap<Name, CompileError> {
        BTreeMap::new()
    }
}

/// The size of a revision's program, and what it cost to analyse.
pub struct ProgramStats {
    pub lines_of_code: LinesOfCode,
    /// The time to get from the revision's files to its program, without compiling.
    pub analysis_time: Duration,
}

/// A runner runs the tests of one suite in one build.
pub trait Runner {
    /// The names of what may be tests. Sometimes only running one shows that it holds none.
    fn candidates(&self) -> BTreeSet<Name>;

    /// The state in this build of something that a test observed outside the program, such as a
    /// file or a library. A test is selected when such a state changes.
    fn state(&self, dependency: &Dependency) -> DependencyState;

    /// Which units each unit and each candidate names in its compiled code, if the language can tell.
    fn references(&self) -> Option<FoundReferences> {
        None
    }

    /// Whether a test that `method` does not select keeps its record without a run. Otherwise every
    /// test runs that `file` selects.
    fn trusts_method(&self) -> bool {
        false
    }

    /// The time limit of a test that took `last_ms` when it last passed.
    fn limit(&self, last_ms: Option<u32>) -> Duration;

    /// Returns one run for each job, in order. A run of no cases means that it is no test.
    fn run(&self, jobs: &[Job]) -> Result<Vec<Run>>;

    /// Like [`Self::run`], and also takes the calls by which each test reaches each of the
    /// `destinations`, which are what this revision changed. There may be none. Taking paths must
    /// change no run. A runner that cannot take them returns `None`, and they stay unknown.
    ///
    /// Each changed part of a setting, such as one property, is among the destinations too. It says
    /// what to watch, and a path to the code that read it is filed under the whole setting.
    fn run_with_call_paths(
        &self,
        jobs: &[Job],
        _destinations: &BTreeSet<Destination>,
    ) -> Result<(Vec<Run>, Option<CallPaths>)> {
        Ok((self.run(jobs)?, None))
    }

    /// Runs each test alone, several times. Traces cost time, and may be left out unless asked for.
    fn repeat(&self, jobs: &[Job], times: u32, wants_traces: bool) -> Result<Vec<Vec<Run>>>;

    /// Prepares to run these jobs with mutants, and calls `work` with the means to do so.
    fn with_workshop(
        &self,
        _jobs: &[Job],
        _work: &mut dyn FnMut(&dyn Workshop) -> Result<()>,
    ) -> Result<()> {
        bail!(NO_MUTANTS)
    }

    fn job(&self, test: &Name, latest_run: Option<RunRef<'_>>) -> Job {
        Job::new(test, latest_run, |last_ms| self.limit(last_ms))
    }

    /// Jobs for those of the tests that are candidates, as if they had never run.
    fn jobs(&self, tests: &mut dyn Iterator<Item = &Name>) -> Vec<Job> {
        let candidates = self.candidates();
        tests.filter(|test| candidates.contains(*test)).map(|test| self.job(test, None)).collect()
    }
}

/// A job is a test to run, with what its latest run leads one to expect.
pub struct Job {
    pub test: Name,
    /// How long its latest run took, if that passed.
    pub expected_ms: Option<u32>,
    pub limit: Duration,
    pub failed_before: bool,
}

impl Job {
    pub fn new(
        test: &Name,
        latest_run: Option<RunRef<'_>>,
        limit: impl Fn(Option<u32>) -> Duration,
    ) -> Self {
        let passed = latest_run.filter(|run| run.outcome == Outcome::Passed);
        let expected_ms = passed.and_then(|run| run.duration_ms);
        Self {
            test: test.clone(),
            expected_ms,
            limit: limit(expected_ms),
            failed_before: latest_run.is_some_and(|run| run.outcome.is_failure()),
        }
    }
}
