//! One step of a replay: build a commit, run what `file` selects, carry the rest forward.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::config::Config;
use super::java::{Built, FrontEnd, Job};
use super::progress::Progress;
use crate::history::{History, WorkTree};
use crate::select::{self, Technique};
use crate::study::{Dependency, Name, Outcome, Position, Project, Revision, Run, Suite};
use crate::text;

pub struct Replay<'a> {
    config: &'a Config,
    history: &'a History,
    tree: &'a WorkTree,
    front_end: FrontEnd<'a>,
    /// Classes that are named like tests and hold none. Only running one can tell, so like a test
    /// it is run again when something that it observed changes.
    not_tests: BTreeMap<Name, Run>,
}

impl<'a> Replay<'a> {
    pub fn new(
        config: &'a Config,
        history: &'a History,
        tree: &'a WorkTree,
        front_end: FrontEnd<'a>,
    ) -> Self {
        Self { config, history, tree, front_end, not_tests: BTreeMap::new() }
    }

    /// Appends the commit to the project, and returns a few words on how it went.
    pub fn add(&mut self, project: &mut Project, id: &str, progress: &Progress) -> Result<String> {
        let mut revision = self.describe(project, id)?;
        progress.doing(&format!("building {}", revision.short_id()));
        self.tree.check_out(id)?;
        let built = self.front_end.build(&self.tree.tracked_files()?, progress)?;
        revision.built = built.is_ok();
        revision.log = built.as_ref().err().cloned();
        project.revisions.push(revision);
        let Ok(built) = built else {
            return Ok("does not build".into());
        };

        let position = project.revisions.len() - 1;
        built.store_program(project, position);
        let suite = &mut project.suites[0];
        let carried = suite.tests.at(position).map(|(_, run)| run);
        let carried = observed(carried.chain(self.not_tests.values()));
        suite.states.retain(position, |dependency| carried.contains(dependency));
        update_states(suite, position, carried, &built);

        let jobs = self.jobs(project, position, &built);
        let runs = self.front_end.run(&built, &jobs, progress)?;
        let suite = &mut project.suites[0];
        if !runs.is_empty() && runs.iter().all(|run| run.trace.is_none()) {
            let problem = runs[0].message.as_deref().unwrap_or_default();
            // With no earlier success to compare with, the fault is likely in the settings.
            ensure!(suite.tests.keys().next().is_some(), "no test could be run: {problem}");
            progress.warn(problem);
        }
        update_states(suite, position, observed(runs.iter()), &built);
        self.store_runs(suite, position, &built, jobs.iter().map(|job| job.test.clone()).zip(runs));
        Ok(summary(suite, position))
    }

    fn describe(&self, project: &Project, id: &str) -> Result<Revision> {
        let baseline = project.last_built();
        let changed = baseline.map(|at| self.history.changed_files(&project.revisions[at].id, id));
        let mut files = changed.transpose()?.unwrap_or_default();
        for file in &mut files {
            file.is_build_file = self.front_end.is_build_file(&file.path);
        }
        Ok(Revision {
            id: id.into(),
            time: Some(self.history.time(id)?),
            subject: Some(self.history.subject(id)?),
            baseline,
            files,
            ..Revision::default()
        })
    }

    fn jobs(&self, project: &Project, position: Position, built: &Built) -> Vec<Job> {
        let suite = &project.suites[0];
        let changes = select::changes(project, suite, position);
        let mut jobs = Vec::new();
        for test in built.candidates.keys() {
            let record = suite.tests.get(position, test).or(self.not_tests.get(test));
            if !select::reasons(Technique::File, record, &changes).is_empty() {
                let ended = record.filter(|run| matches!(run.outcome, Outcome::Passed));
                let expected_ms = ended.and_then(|run| run.duration_ms);
                let limit = self.config.tests.timeout(expected_ms);
                jobs.push(Job { test: test.clone(), expected_ms, limit });
            }
        }
        jobs
    }

    fn store_runs(
        &mut self,
        suite: &mut Suite,
        position: Position,
        built: &Built,
        runs: impl Iterator<Item = (Name, Run)>,
    ) {
        for (test, run) in runs {
            if run.cases.is_some_and(|cases| cases.total == 0) {
                self.not_tests.insert(test, run);
            } else {
                self.not_tests.remove(&test);
                suite.tests.set(position, test, Some(run));
            }
        }
        self.not_tests.retain(|test, _| built.candidates.contains_key(test));
        let is_test =
            |test: &Name| built.candidates.contains_key(test) && !self.not_tests.contains_key(test);
        suite.tests.retain(position, is_test);
    }
}

/// What these runs observed outside the program.
fn observed<'r>(runs: impl Iterator<Item = &'r Run>) -> BTreeSet<Dependency> {
    let observations = runs.flat_map(|run| &run.trace).flat_map(|trace| trace.observations());
    let outside = observations.map(|seen| &seen.dependency).filter(|seen| !seen.kind.is_program());
    outside.collect::<BTreeSet<_>>().into_iter().cloned().collect()
}

fn update_states(suite: &mut Suite, at: Position, observed: BTreeSet<Dependency>, built: &Built) {
    for dependency in observed {
        let state = built.state(&dependency);
        suite.states.update(at, dependency, Some(state));
    }
}

fn summary(suite: &Suite, position: Position) -> String {
    let runs: Vec<&Run> = suite.tests.events_at(position).filter_map(|(_, run)| run).collect();
    let available = text::count(suite.tests.at(position).count(), "test");
    match runs.iter().filter(|run| run.outcome.is_failure()).count() {
        0 => format!("ran {} of {available}", runs.len()),
        failing => format!("ran {} of {available}, {failing} failing", runs.len()),
    }
}
