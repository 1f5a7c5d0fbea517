//! Runs tests under the recorder.

mod evosuite;
mod hooks;
mod jvm;
mod launch;
mod probes;
mod record;
mod rerun;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};
use jvm::{Attempt, Isolation, Jvm};
use launch::{Launch, Recorder};
use probes::InstrumentedClass;
use tempfile::TempDir;

use super::suite_runtime::{Candidate, Style, SuiteRuntime};
use crate::collect::languages::front_end::Job;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::{self, Workspace};
use crate::collect::system::{build_log, parallel};
use crate::study::{Outcome, Run};

/// The runs of one suite at one revision.
pub struct Session<'a> {
    runtime: &'a SuiteRuntime<'a>,
    workspace: &'a Workspace,
    /// `None` where only outcomes are wanted.
    images: Option<Vec<InstrumentedClass<'a>>>,
    /// By module, for those that have a job.
    launches: HashMap<usize, Launch<'a>>,
}

struct Worker {
    /// From its last job, with the module that it was started for.
    jvm: Option<(usize, Jvm)>,
    folder: TempDir,
}

impl<'a> Session<'a> {
    pub fn new(
        runtime: &'a SuiteRuntime<'a>,
        jobs: &[Job],
        workspace: &'a Workspace,
    ) -> Result<Self> {
        let images =
            probes::images(&runtime.built.classes, runtime.style() == Some(Style::Generated))?;
        Self::with(Some(images), runtime, jobs, workspace)
    }

    /// Its runs have no traces.
    pub fn unrecorded(
        runtime: &'a SuiteRuntime<'a>,
        jobs: &[Job],
        workspace: &'a Workspace,
    ) -> Result<Self> {
        Self::with(None, runtime, jobs, workspace)
    }

    fn with(
        images: Option<Vec<InstrumentedClass<'a>>>,
        runtime: &'a SuiteRuntime<'a>,
        jobs: &[Job],
        workspace: &'a Workspace,
    ) -> Result<Self> {
        let recorder = Recorder::new(runtime, workspace, images.as_deref())?;
        let mut launches = HashMap::new();
        for candidate in jobs.iter().map(|job| &runtime.candidates[&job.test]) {
            if let Entry::Vacant(launch) = launches.entry(candidate.module) {
                launch.insert(
                    recorder.launch(&runtime.modules[candidate.module], candidate.framework)?,
                );
            }
        }
        Ok(Self { runtime, workspace, images, launches })
    }

    /// Tests share JVMs, several at a time. One that does not pass there is run again, alone in a
    /// JVM of its own, and that run counts: no failure is of our making.
    pub fn run(&self, jobs: &[Job], workers: usize, progress: &Progress) -> Result<Vec<Run>> {
        // The longest go first, so that no worker is left with one at the end.
        let mut order: Vec<usize> = (0..jobs.len()).collect();
        order.sort_by_key(|&index| {
            (self.candidate(&jobs[index]).module, Reverse(jobs[index].expected_ms))
        });
        let taken = AtomicUsize::new(0);
        let run_all = |indexes: &[usize], workers: usize, isolation: Isolation| {
            parallel::map(
                indexes,
                workers,
                || self.worker(),
                |worker, &index| {
                    let test = &jobs[index].test;
                    progress.doing(&match isolation {
                        Isolation::Loader => format!(
                            "test {} of {}: {test}",
                            taken.fetch_add(1, Ordering::Relaxed) + 1,
                            jobs.len()
                        ),
                        Isolation::Process => format!("running {test} alone"),
                    });
                    Ok((index, self.run_one(&jobs[index], worker, isolation)?))
                },
            )
        };
        let mut runs = run_all(&order, workers, Isolation::Loader)?;
        runs.sort_by_key(|(index, _)| *index);

        let doubtful = runs.iter().filter(|(index, run)| self.is_doubtful(&jobs[*index], run));
        let doubtful: Vec<usize> = doubtful.map(|(index, _)| *index).collect();
        // Generated tests share no port or file, so they need not wait for each other.
        let workers = if self.runtime.is_generated() { workers } else { 1 };
        for (index, run) in run_all(&doubtful, workers, Isolation::Process)? {
            runs[index].1 = run;
        }
        Ok(runs.into_iter().map(|(_, run)| run).collect())
    }

    /// Hundreds of generated tests may fail for good, and a JVM for each would outweigh all else.
    fn is_doubtful(&self, job: &Job, run: &Run) -> bool {
        match (run.outcome, self.runtime.style()) {
            (Outcome::Passed | Outcome::Skipped | Outcome::TimedOut, _) => false,
            (Outcome::Failed, Some(Style::Generated)) => false,
            (Outcome::Failed, Some(Style::EvoSuite)) => !job.failed_before,
            _ => true,
        }
    }

    fn worker(&self) -> Result<Worker> {
        Ok(Worker { jvm: None, folder: tempfile::tempdir_in(&self.workspace.scratch)? })
    }

    fn candidate(&self, job: &Job) -> &Candidate {
        &self.runtime.candidates[&job.test]
    }

    fn run_one(&self, job: &Job, worker: &mut Worker, isolation: Isolation) -> Result<Run> {
        let mut run = self.attempt(job, "", worker, isolation)?;
        if self.runtime.style() == Some(Style::EvoSuite)
            && run.cases.is_some()
            && run.trace.is_some()
        {
            let bare = self.attempt(job, " bare", worker, isolation)?;
            // Where it ends otherwise, the test needs what the scaffolding does.
            if let Some((whole, own)) =
                run.trace.as_ref().zip(bare.trace).filter(|_| bare.outcome == run.outcome)
            {
                run.trace = Some(Arc::new(evosuite::attribute(whole, &own)));
            }
        }
        Ok(run)
    }

    /// A JVM that is killed gets a second chance: twice in a row, it is the test's doing.
    fn attempt(
        &self,
        job: &Job,
        mode: &str,
        worker: &mut Worker,
        isolation: Isolation,
    ) -> Result<Run> {
        let attempt = match self.attempt_once(job, mode, worker, isolation)? {
            Ok(attempt) if !attempt.was_killed => Ok(attempt),
            _ => self.attempt_once(job, mode, worker, isolation)?,
        };
        let module = &self.runtime.modules[self.candidate(job).module];
        let run = match attempt {
            Ok(attempt) => record::run_of(&attempt, self.runtime, module, self.images.as_deref()),
            // With no missing trace to tell, it would pass for the test's own failure.
            Err(problem) if self.images.is_none() => bail!(problem),
            Err(problem) => {
                let message = Some(build_log::tidy(&problem, &self.runtime.built.tree));
                Run {
                    outcome: Outcome::Crashed,
                    duration_ms: None,
                    cases: None,
                    message,
                    trace: None,
                }
            }
        };
        if run.outcome.is_failure() {
            workspace::ensure_room(&self.workspace.scratch)?;
        }
        Ok(run)
    }

    /// The inner error is why the JVM did not start.
    fn attempt_once(
        &self,
        job: &Job,
        mode: &str,
        worker: &mut Worker,
        isolation: Isolation,
    ) -> Result<Result<Attempt, String>> {
        let Candidate { class, module, .. } = self.candidate(job);
        let (launch, folder) = (&self.launches[module], worker.folder.path());
        let reusable =
            worker.jvm.take().filter(|(started_for, jvm)| started_for == module && jvm.is_usable());
        let is_clean = launch.clean(folder).is_ok();
        let jvm = match reusable.filter(|_| is_clean) {
            Some((_, jvm)) => Ok(jvm),
            None => Jvm::start(launch.command(folder)?, isolation, folder)?,
        };
        let mut jvm = match jvm {
            Ok(jvm) => jvm,
            Err(problem) => return Ok(Err(problem)),
        };
        let attempt = jvm.run(&format!("{class}{mode}"), job.limit)?;
        worker.jvm = Some((*module, jvm));
        Ok(Ok(attempt))
    }
}
