//! One step of a replay: build a commit, and record each suite that lacks it.

mod audit;
mod recheck;
mod suite_recorder;
mod working_tree;

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, Result, bail};
pub use audit::lacks_audit;
use suite_recorder::SuiteRecorder;

use super::Request;
use super::languages::front_end::Language;
use super::system::progress::Progress;
use crate::history::{History, WorkTree};
use crate::select;
use crate::study::{Position, Project, Reruns, Revision, Suite};

pub struct Replay<'a> {
    request: &'a Request,
    history: &'a History,
    tree: &'a WorkTree,
    language: Box<dyn Language + 'a>,
    progress: &'a Progress,
    recordings: HashMap<String, SuiteRecorder>,
}

impl<'a> Replay<'a> {
    pub fn new(
        request: &'a Request,
        history: &'a History,
        tree: &'a WorkTree,
        language: Box<dyn Language + 'a>,
        progress: &'a Progress,
    ) -> Self {
        Self { request, history, tree, language, progress, recordings: HashMap::new() }
    }

    /// The inner error is the log of a commit that does not build.
    fn build(&mut self, id: &str) -> Result<Result<(), String>> {
        // A download that failed, or a compiler that was killed, says nothing about the commit.
        let began = Instant::now();
        match self.build_once(id)? {
            Err(_) if began.elapsed() < self.request.config.build.timeout() => self.build_once(id),
            built => Ok(built),
        }
    }

    fn build_once(&mut self, id: &str) -> Result<Result<(), String>> {
        self.progress.doing(&format!("building {id:.8}"));
        self.tree.check_out(self.history.commit_id(id))?;
        self.language.build(&self.tree.tracked_files()?)
    }

    pub fn builds(&mut self, id: &str) -> Result<bool> {
        Ok(self.build(id)?.is_ok())
    }

    pub fn generate(&mut self, id: &str) -> Result<Result<(), String>> {
        let built = self.build(id)?;
        for spec in self.request.suite_specs.iter().filter(|_| built.is_ok()) {
            self.open_suite(&mut Suite::new(&spec.name, spec.suite_origin()), id)?;
        }
        Ok(built)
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
            .filter(|index| project.suites[*index].end() == position)
            .collect();
        let is_unaudited = |project: &Project, index: &usize| {
            self.request.verifies && lacks_audit(project, &project.suites[*index], position)
        };
        match project.revisions.get(position.index()) {
            None => {
                let log = self.build(id)?.err();
                self.add_revision(project, self.history, id, log)?;
            }
            Some(stored) if !stored.built => {}
            Some(_) if due.is_empty() && !wanted.iter().any(|it| is_unaudited(project, it)) => {
                return Ok("stored already".into());
            }
            Some(_) => self.build_again(project, position)?,
        }
        due.iter().for_each(|&index| project.suites[index].recorded += 1);
        if !project.revisions[position].built {
            return Ok("does not build".into());
        }

        // All generating comes first, so that a fault in it is not found only after other long work.
        for &index in &due {
            self.open_suite(&mut project.suites[index], id)?;
        }
        let mut summaries = Vec::new();
        for index in due {
            let name = project.suites[index].name.clone();
            let recording = self.recordings.entry(name.clone()).or_default();
            recording.record(
                project,
                (index, position),
                &*self.language.runner(&name)?,
                self.progress,
            )?;
            suite_recorder::store_errors(
                &mut project.suites[index],
                position,
                self.language.errors(&name),
            );

            let suite = &project.suites[index];
            if project.written_at(suite) == Some(position) {
                suite_recorder::faults_where_written(suite, position)
                    .iter()
                    .for_each(|fault| self.progress.warn(fault));
            }
            summaries.push(suite_recorder::summary(
                project,
                suite,
                position,
                self.request.suite_specs.is_empty(),
            ));
        }
        // After all recording, so that an audit changes no record.
        if self.request.verifies {
            summaries.extend(self.audit(project, &wanted, position)?);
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
        self.build_for(project, index, position)?;
        let suite = &mut project.suites[index];
        let runner = self.language.runner(&suite.name)?;
        let jobs = runner.jobs(&mut suite.tests.at(position).map(|(test, _)| test));
        let each = runner.repeat(&jobs, times, false)?;
        let reruns: Vec<Reruns> = each.iter().map(|runs| Reruns::of(runs)).collect();
        let flaky = reruns.iter().filter(|reruns| reruns.failures > 0).count();
        let tests = crate::text::count(jobs.len(), "test");
        self.progress
            .say(&format!("{}: {flaky} of {tests} failed in {times} runs each", suite.name));
        suite.reruns.insert(position, jobs.into_iter().map(|job| job.test).zip(reruns).collect());
        Ok(())
    }

    /// A version's test passes if it does what it did at the base, and a study keeps no output.
    pub fn run_base_again(&mut self, project: &Project) -> Result<()> {
        self.build_again(project, Position::FIRST)?;
        let runner = self.language.runner(Suite::POOL)?;
        runner.run(&runner.jobs(&mut project.suites[0].tests.names())).map(drop)
    }

    fn build_for(&mut self, project: &mut Project, index: usize, position: Position) -> Result<()> {
        self.build_again(project, position)?;
        self.open_suite(&mut project.suites[index], &project.revisions[position].id)
    }

    fn open_suite(&mut self, suite: &mut Suite, id: &str) -> Result<()> {
        self.language.open_suite(suite, id).with_context(|| format!("the suite {}", suite.name))
    }

    /// `log` says why it did not build.
    fn add_revision(
        &mut self,
        project: &mut Project,
        history: &History,
        id: &str,
        log: Option<String>,
    ) -> Result<()> {
        let position = project.end();
        let baseline = project
            .last_built()
            .map(|last| if project.is_of_variants() { Position::FIRST } else { last });
        let changed = baseline.map(|at| history.changed_files(&project.revisions[at].id, id));
        let mut files = changed.transpose()?.unwrap_or_default();
        for file in &mut files {
            file.is_build_file = self.language.is_build_file(&file.path);
        }
        let built = log.is_none();
        let reading = built.then(|| self.language.store_program(project, position)).transpose()?;
        project.revisions.push(Revision {
            is_working_tree: false,
            id: id.into(),
            time: history.time(id)?,
            subject: Some(history.subject(id)?),
            built,
            baseline,
            log,
            files,
            lines_of_code: reading.as_ref().map(|it| it.lines_of_code),
            analysis: None,
        });
        // Selections are derived anew on reading. This one is made only to be timed.
        if let Some(reading) = reading {
            let began = Instant::now();
            std::hint::black_box(select::changes(project, &project.suites[0], position));
            project.revisions[position].analysis = Some(reading.took + began.elapsed());
        }
        Ok(())
    }

    /// For what is added to a revision later. Its traces must fit the program that the study holds.
    fn build_again(&mut self, project: &Project, position: Position) -> Result<()> {
        let revision = &project.revisions[position];
        let (id, advice) = (
            revision.short_id(),
            "use the JDK or compiler and the settings that the study was made with",
        );
        if let Err(log) = self.build(&revision.id)? {
            bail!("{id} built before, and does not now; {advice}. Its log:\n{log}");
        }
        match self.language.differs_from(project, position)? {
            Some(unit) => bail!("at {id}, {unit} compiles to other code than before; {advice}"),
            None => Ok(()),
        }
    }
}
