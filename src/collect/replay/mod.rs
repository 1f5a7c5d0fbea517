//! One step of a replay: build a revision, and record each suite that lacks it.

mod audit;
mod builder;
mod carrying;
mod own_run;
mod recheck;
mod suite_recorder;
mod working_tree;

use std::collections::HashMap;

use anyhow::Result;
pub use audit::lacks_audit;
use builder::{RevisionBuilder, open_suite};
use suite_recorder::SuiteRecorder;

use super::languages::build_outcome::BuildOutcome;
use super::languages::definition::{FrontEndContext, LanguageDefinition};
use super::languages::front_end::{AnyBuild, FrontEnd};
use super::request::Request;
use super::system::progress::Progress;
use crate::history::WorkTree;
use crate::study::{Position, Project, Reruns, Suite};
use crate::text;

/// A replay builds revisions and runs their tests, and writes what it sees into a project.
pub struct Replay<'a> {
    request: &'a Request,
    language: &'a dyn LanguageDefinition,
    progress: &'a Progress,
    builder: RevisionBuilder<'a>,
    /// By the name of the suite.
    recorders: HashMap<String, SuiteRecorder>,
}

impl<'a> Replay<'a> {
    pub fn new(
        context: FrontEndContext<'a>,
        language: &'a dyn LanguageDefinition,
        tree: &'a WorkTree,
        front_end: &'a mut dyn FrontEnd,
    ) -> Self {
        let FrontEndContext { request, history, progress, .. } = context;
        let time_limit = request.settings.build.timeout();
        let builder = RevisionBuilder { history, tree, front_end, progress, time_limit };
        Self { request, language, progress, builder, recorders: HashMap::new() }
    }

    /// Tells the front end which of the project's `commits` are still to be built and recorded.
    pub fn expect(&mut self, project: &Project, commits: &[String]) -> Result<()> {
        let mut coming = Vec::new();
        for (index, id) in commits.iter().enumerate().skip(self.request.first_unrecorded(project)) {
            if project.revisions.get(index).is_none_or(|stored| stored.built) {
                coming.push(id.clone());
            }
        }
        self.builder.front_end.expect(&coming)
    }

    /// Whether the commit builds.
    pub fn builds(&mut self, id: &str) -> Result<bool> {
        Ok(matches!(self.builder.build(id)?, BuildOutcome::Built(_)))
    }

    /// Builds a stored revision again, and opens one suite in it.
    pub fn build_for_suite(
        &mut self,
        project: &mut Project,
        suite_index: usize,
        position: Position,
    ) -> Result<AnyBuild<'_>> {
        self.builder.build_for_suite(project, suite_index, position)
    }

    /// Builds the commit, and generates the tests of each external suite for it.
    pub fn generate(&mut self, id: &str) -> Result<BuildOutcome<()>> {
        let mut outcome = self.builder.build(id)?;
        if let BuildOutcome::Built(build) = &mut outcome {
            for spec in &self.request.suite_specs {
                open_suite(&mut **build, &mut Suite::new(&spec.name, spec.suite_origin()), id)?;
            }
        }
        Ok(outcome.map(drop))
    }

    /// Does all that the project lacks at this revision, which is either stored already or the
    /// next to add. Returns a few words on how it went.
    pub fn record(
        &mut self,
        project: &mut Project,
        position: Position,
        id: &str,
        is_audited: bool,
    ) -> Result<String> {
        let Self { request, progress, .. } = *self;
        let wanted = request.wanted_suites(project);
        let mut to_record = wanted.clone();
        to_record.retain(|index| project.suites[*index].end() == position);
        let count_as_recorded = |project: &mut Project| {
            for &index in &to_record {
                project.suites[index].recorded += 1;
            }
        };

        let is_recorded =
            position < project.end() && project.revisions[position].built && to_record.is_empty();
        if is_recorded {
            return Ok(self
                .audit(project, position, is_audited)?
                .unwrap_or("stored already".into()));
        }
        let Some(mut build) = self.builder.build_to_record(project, position, id)? else {
            count_as_recorded(project);
            return Ok("does not build".into());
        };
        count_as_recorded(project);

        // All generating comes first, so that a fault in it is not found only after other long work.
        for &index in &to_record {
            open_suite(&mut *build, &mut project.suites[index], id)?;
        }
        let mut summaries = Vec::new();
        for index in to_record {
            let name = project.suites[index].name.clone();
            let recorder = self.recorders.entry(name.clone()).or_default();
            recorder.record(project, index, position, &*build.runner(&name)?, progress)?;
            let errors = build.compile_errors(&name);
            suite_recorder::store_errors(&mut project.suites[index], position, errors);

            let suite = &project.suites[index];
            if project.written_at(suite) == Some(position) {
                suite_recorder::warn_of_faults_where_written(suite, position, progress);
            }
            let is_only_suite = wanted.len() == 1;
            summaries.push(suite_recorder::summary(project, suite, position, is_only_suite));
        }

        // The audit comes after all recording, so that it changes no record.
        drop(build);
        summaries.extend(self.audit(project, position, is_audited)?);
        Ok(summaries.join(", "))
    }

    /// Does the audits that are due at this revision, and returns a few words on them. They get a
    /// build of their own, from nothing, as a stale cache would deceive them as it did the records.
    fn audit(
        &mut self,
        project: &mut Project,
        position: Position,
        is_audited: bool,
    ) -> Result<Option<String>> {
        if !is_audited {
            return Ok(None);
        }
        let to_audit = audit::due(self.request, project, position);
        if to_audit.is_empty() {
            return Ok(None);
        }
        self.builder.forget()?;
        let mut build = self.builder.build_again(project, position)?;
        let tests_run = audit::run_unselected(&mut *build, project, &to_audit, position)?;
        // A recheck builds other revisions in the place of this one.
        drop(build);
        let misses = audit::recheck_suspects(&mut self.builder, project, &to_audit, position)?;
        Ok(Some(audit::summary(tests_run, &misses)))
    }

    /// Runs each test of a suite several times, to find the flaky ones. The suite gets a fresh
    /// build, in which no other suite's tests have run.
    pub fn rerun(
        &mut self,
        project: &mut Project,
        suite_index: usize,
        position: Position,
        times: u32,
    ) -> Result<()> {
        let mut build = self.builder.build_for_suite(project, suite_index, position)?;
        let suite = &mut project.suites[suite_index];
        let runner = build.runner(&suite.name)?;
        let jobs = runner.jobs(&mut suite.tests.at(position).map(|(test, _)| test));
        let runs_by_test = runner.repeat(&jobs, times, false)?;
        let reruns: Vec<Reruns> = runs_by_test.iter().map(|runs| Reruns::of(runs)).collect();
        let failing = reruns.iter().filter(|reruns| reruns.failures > 0).count();
        let tests = text::count(jobs.len(), "test");
        self.progress
            .say(&format!("{}: {failing} of {tests} failed in {times} runs each", suite.name));
        suite.reruns.insert(position, jobs.into_iter().map(|job| job.test).zip(reruns).collect());
        Ok(())
    }

    /// Lets the front end see again what each test does at the base. A test of a variant passes if
    /// it does the same, and a study keeps no output to compare with.
    pub fn run_base_again(&mut self, project: &Project) -> Result<()> {
        let mut build = self.builder.build_again(project, Position::FIRST)?;
        let runner = build.runner(Suite::POOL)?;
        runner.run(&runner.jobs(&mut project.suites[0].tests.names()))?;
        Ok(())
    }
}
