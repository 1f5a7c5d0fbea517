//! One step of a replay: build a commit, and record each suite that lacks it.

mod audit;
mod inquest;
mod working_tree;

use std::collections::HashMap;

use anyhow::{Context, Result, bail};

pub use audit::lacks_audit;

use super::Request;
use super::java::{Built, ExtraSuite, FrontEnd, Tools};
use super::plan::Plan;
use super::progress::Progress;
use super::recording::{self, Recording};
use crate::history::{History, WorkTree};
use crate::study::{Position, Project, Revision, Suite};

pub struct Replay<'a> {
    request: &'a Request,
    history: &'a History,
    tree: &'a WorkTree,
    front_end: FrontEnd<'a>,
    progress: &'a Progress,
    plans: Vec<(&'a Plan, Tools<'a>)>,
    /// By name, from the first commit that builds on.
    extras: HashMap<String, ExtraSuite<'a>>,
    recordings: HashMap<String, Recording>,
}

impl<'a> Replay<'a> {
    pub fn new(
        request: &'a Request,
        history: &'a History,
        tree: &'a WorkTree,
        front_end: FrontEnd<'a>,
        plans: Vec<(&'a Plan, Tools<'a>)>,
        progress: &'a Progress,
    ) -> Self {
        let (extras, recordings) = Default::default();
        Self { request, history, tree, front_end, progress, plans, extras, recordings }
    }

    /// The inner error is the log of a commit that does not build.
    fn build(&mut self, id: &str) -> Result<Result<Built, String>> {
        // A download that failed, or a compiler that was killed, says nothing about the commit.
        let began = std::time::Instant::now();
        match self.build_once(id)? {
            Err(_) if began.elapsed() < self.request.config.build.timeout() => self.build_once(id),
            built => Ok(built),
        }
    }

    fn build_once(&mut self, id: &str) -> Result<Result<Built, String>> {
        self.progress.doing(&format!("building {id:.8}"));
        self.tree.check_out(id)?;
        self.front_end.build(&self.tree.tracked_files()?, self.progress)
    }

    pub fn generate(&mut self, id: &str) -> Result<Result<(), String>> {
        let built = self.build(id)?;
        if let Ok(built) = &built {
            for &(plan, tools) in &self.plans {
                ExtraSuite::open(plan, tools, built, id, &Default::default())
                    .with_context(|| format!("the suite {}", plan.name))?;
            }
        }
        Ok(built.map(drop))
    }

    /// Returns a few words on how it went.
    pub fn record(
        &mut self,
        project: &mut Project,
        position: Position,
        id: &str,
    ) -> Result<String> {
        let wanted = self.request.wanted_suites(project);
        let due: Vec<usize> = wanted
            .iter()
            .copied()
            .filter(|index| project.suites[*index].recorded == position)
            .collect();
        let is_unaudited = |project: &Project, index: &usize| {
            self.request.verifies && lacks_audit(project, &project.suites[*index], position)
        };
        let built = match project.revisions.get(position) {
            None => {
                let built = self.build(id)?;
                self.add_revision(project, self.history, id, built)?
            }
            Some(stored) if !stored.built => None,
            Some(_) if due.is_empty() && !wanted.iter().any(|it| is_unaudited(project, it)) => {
                return Ok("stored already".into());
            }
            Some(_) => Some(self.build_again(project, position)?),
        };
        due.iter().for_each(|&index| project.suites[index].recorded += 1);
        let Some(built) = built else { return Ok("does not build".into()) };

        // All generating comes first, so that a fault in it is not found only after other long work.
        for &index in &due {
            let suite = &mut project.suites[index];
            self.open_extra(suite, &built, id)
                .with_context(|| format!("the suite {}", suite.name))?;
        }
        let mut summaries = Vec::new();
        for index in due {
            let name = project.suites[index].name.clone();
            let bench = self.front_end.bench(&built, self.extras.get_mut(&name), self.progress)?;
            let recording = self.recordings.entry(name.clone()).or_default();
            let run = |jobs: &[_]| self.front_end.run(&bench, jobs, self.progress);
            recording.record(
                project,
                (index, position),
                &bench,
                &self.request.config.tests,
                run,
                self.progress,
            )?;

            let is_written_here = project.written_at(&project.suites[index]) == Some(position);
            let suite = &mut project.suites[index];
            if let Some(extra) = self.extras.get(&name) {
                recording::store_errors(suite, position, extra.errors());
            }
            if is_written_here {
                recording::faults_where_written(suite, position)
                    .iter()
                    .for_each(|fault| self.progress.warn(fault));
            }
            summaries.push(recording::summary(suite, position, self.plans.is_empty()));
        }
        // After all recording, so that an audit changes no record.
        if self.request.verifies {
            summaries.extend(self.audit(project, &wanted, position, built)?);
        }
        Ok(summaries.join(", "))
    }

    /// Each suite gets a fresh build, in which no other's tests have run.
    pub fn rerun(
        &mut self,
        project: &mut Project,
        (index, position): (usize, Position),
        times: u32,
    ) -> Result<()> {
        let built = self.build_for(project, index, position)?;
        let suite = &mut project.suites[index];
        let bench =
            self.front_end.bench(&built, self.extras.get_mut(&suite.name), self.progress)?;
        let jobs =
            bench.jobs(suite.tests.at(position).map(|(test, _)| test), &self.request.config.tests);
        let reruns = self.front_end.rerun(&bench, &jobs, times, self.progress)?;
        let flaky = reruns.iter().filter(|reruns| reruns.failures > 0).count();
        let tests = crate::text::count(jobs.len(), "test");
        self.progress
            .say(&format!("{}: {flaky} of {tests} failed in {times} runs each", suite.name));
        suite.reruns.insert(position, jobs.into_iter().map(|job| job.test).zip(reruns).collect());
        Ok(())
    }

    fn build_for(
        &mut self,
        project: &mut Project,
        index: usize,
        position: Position,
    ) -> Result<Built> {
        let built = self.build_again(project, position)?;
        self.open_extra(&mut project.suites[index], &built, &project.revisions[position].id)?;
        Ok(built)
    }

    fn open_extra(&mut self, suite: &mut Suite, built: &Built, id: &str) -> Result<()> {
        let unopened = self
            .plans
            .iter()
            .find(|(plan, _)| plan.name == suite.name && !self.extras.contains_key(&plan.name));
        if let Some(&(plan, tools)) = unopened {
            let extra = ExtraSuite::open(plan, tools, built, id, &suite.provenance)?;
            suite.provenance.clone_from(&extra.provenance);
            self.extras.insert(plan.name.clone(), extra);
        }
        Ok(())
    }

    fn add_revision(
        &mut self,
        project: &mut Project,
        history: &History,
        id: &str,
        built: Result<Built, String>,
    ) -> Result<Option<Built>> {
        let baseline = project.last_built();
        let changed = baseline.map(|at| history.changed_files(&project.revisions[at].id, id));
        let mut files = changed.transpose()?.unwrap_or_default();
        for file in &mut files {
            file.is_build_file = self.front_end.is_build_file(&file.path);
        }
        project.revisions.push(Revision {
            id: id.into(),
            time: Some(history.time(id)?),
            subject: Some(history.subject(id)?),
            built: built.is_ok(),
            baseline,
            log: built.as_ref().err().cloned(),
            files,
            lines_of_code: built
                .as_ref()
                .ok()
                .map(|built| self.front_end.lines_of_code(built))
                .transpose()?,
        });
        Ok(built.ok().inspect(|built| built.store_program(project, project.revisions.len() - 1)))
    }

    /// For what is added to a revision later. Its traces must fit the program that the study holds.
    fn build_again(&mut self, project: &Project, position: Position) -> Result<Built> {
        let revision = &project.revisions[position];
        let (id, advice) =
            (revision.short_id(), "use the JDK and settings that the study was made with");
        match self.build(&revision.id)? {
            Err(log) => bail!("{id} built before, and does not now; {advice}. Its log:\n{log}"),
            Ok(built) => match built.differs_from(project, position) {
                Some(class) => {
                    bail!("at {id}, {class} compiles to other code than before; {advice}")
                }
                None => Ok(built),
            },
        }
    }
}
