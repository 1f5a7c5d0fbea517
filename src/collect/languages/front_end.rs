//! What a replay asks of the front end for a language.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::study::{
    CompileError, Dependency, DependencyState, LinesOfCode, Name, Outcome, Position, Project, Run,
    RunRef, Suite,
};

/// Works in one scratch checkout. All but the first three methods speak of the latest build.
pub trait Language {
    fn is_build_file(&self, path: &str) -> bool;

    /// Whether a file that git does not track is likely what a build in the user's checkout left.
    fn is_output(&self, root: &Path, path: &Path) -> bool;

    /// The inner error is the log of a revision that does not build.
    fn build(&mut self, tracked: &[String]) -> Result<Result<(), String>>;

    fn store_program(&mut self, project: &mut Project, position: Position) -> Result<ProgramStats>;

    /// The name of a unit whose edges are numbered otherwise than in the study, if there is one.
    fn differs_from(&self, project: &Project, position: Position) -> Result<Option<Name>>;

    /// Generates or reads a further suite, unless that is done. `id` is the revision's.
    fn open_suite(&mut self, _suite: &mut Suite, _id: &str) -> Result<()> {
        Ok(())
    }

    /// The tests of a further suite that did not compile for its latest runner.
    fn errors(&self, _suite: &str) -> BTreeMap<Name, CompileError> {
        BTreeMap::new()
    }

    fn runner(&mut self, suite: &str) -> Result<Box<dyn Runner + '_>>;
}

pub struct ProgramStats {
    pub lines_of_code: LinesOfCode,
    /// To get from the revision's files to its program, without compiling.
    pub took: Duration,
}

/// One suite at a revision that has built.
pub trait Runner {
    /// What may be tests.
    fn candidates(&self) -> BTreeSet<Name>;

    /// How something stands that a test observed outside the program.
    fn state(&self, dependency: &Dependency) -> DependencyState;

    /// `last_ms` is how long the test took when it last passed.
    fn limit(&self, last_ms: Option<u32>) -> Duration;

    /// One run for each job, in order. A run of no cases means that the candidate is no test.
    fn run(&self, jobs: &[Job]) -> Result<Vec<Run>>;

    /// Each test alone, several times. Traces cost time, and may be left out unless asked for.
    fn repeat(&self, jobs: &[Job], times: u32, wants_traces: bool) -> Result<Vec<Vec<Run>>>;

    /// `record` is the test's latest run.
    fn job(&self, test: &Name, record: Option<RunRef<'_>>) -> Job {
        Job::new(test, record, |last_ms| self.limit(last_ms))
    }

    /// For those of the tests that are candidates, as if they had never run.
    fn jobs(&self, tests: &mut dyn Iterator<Item = &Name>) -> Vec<Job> {
        let known = self.candidates();
        tests.filter(|test| known.contains(*test)).map(|test| self.job(test, None)).collect()
    }
}

pub struct Job {
    pub test: Name,
    pub expected_ms: Option<u32>,
    pub limit: Duration,
    pub failed_before: bool,
}

impl Job {
    pub fn new(
        test: &Name,
        record: Option<RunRef<'_>>,
        limit: impl Fn(Option<u32>) -> Duration,
    ) -> Self {
        let passed = record.filter(|run| run.outcome == Outcome::Passed);
        let expected_ms = passed.and_then(|run| run.duration_ms);
        Self {
            test: test.clone(),
            expected_ms,
            limit: limit(expected_ms),
            failed_before: record.is_some_and(|run| run.outcome.is_failure()),
        }
    }
}
