//! Runs tests under the recorder.

mod hooks;
mod jvm;
mod launch;
mod probes;
mod record;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::built::{Built, Candidate};
use super::jdk::Jdk;
use crate::collect::progress::Progress;
use crate::collect::workspace::Workspace;
use crate::study::{Name, Outcome, Run};
use jvm::{Isolation, Jvm};
use launch::{Launch, Recorder};
use probes::Image;

pub struct Job {
    pub test: Name,
    pub expected_ms: Option<u32>,
    pub limit: Duration,
}

/// The runs of one revision.
pub struct Session<'a> {
    built: &'a Built,
    workspace: &'a Workspace,
    images: Vec<Image<'a>>,
    /// By module, for those that have a job.
    launches: HashMap<usize, Launch<'a>>,
}

impl<'a> Session<'a> {
    pub fn new(
        built: &'a Built,
        jobs: &[Job],
        jdk: &'a Jdk,
        workspace: &'a Workspace,
    ) -> Result<Self> {
        let images = probes::images(&built.classes)?;
        let recorder = Recorder::new(
            jdk,
            workspace,
            &probes::pack(&images, &hooks::hooked_classes(jdk, workspace)?),
        )?;
        let mut launches = HashMap::new();
        for candidate in jobs.iter().map(|job| &built.candidates[&job.test]) {
            if let std::collections::hash_map::Entry::Vacant(launch) =
                launches.entry(candidate.module)
            {
                launch.insert(
                    recorder.launch(&built.modules[candidate.module], candidate.framework)?,
                );
            }
        }
        Ok(Self { built, workspace, images, launches })
    }

    /// Tests share JVMs, several at a time. One that does not pass there is run again, alone in a
    /// JVM of its own with nothing else running, and that run counts: no failure is of our making.
    pub fn run(&self, jobs: &[Job], workers: usize, progress: &Progress) -> Result<Vec<Run>> {
        let mut runs = self.run_shared(jobs, workers, progress)?;
        let folder = tempfile::tempdir_in(&self.workspace.scratch)?;
        for (job, run) in jobs.iter().zip(&mut runs) {
            if run.outcome.is_failure() && run.outcome != Outcome::TimedOut {
                progress.doing(&format!("running {} alone", job.test));
                *run = self.attempt(job, &mut None, Isolation::Process, folder.path())?;
            }
        }
        Ok(runs)
    }

    fn run_shared(&self, jobs: &[Job], workers: usize, progress: &Progress) -> Result<Vec<Run>> {
        // The longest go first, so that no worker is left with one at the end.
        let mut order: Vec<usize> = (0..jobs.len()).collect();
        order.sort_by_key(|&index| {
            (self.candidate(&jobs[index]).module, Reverse(jobs[index].expected_ms))
        });
        let next = AtomicUsize::new(0);
        let work = || -> Result<Vec<(usize, Run)>> {
            let folder = tempfile::tempdir_in(&self.workspace.scratch)?;
            let mut jvm = None;
            let mut runs = Vec::new();
            loop {
                let taken = next.fetch_add(1, Ordering::Relaxed);
                let Some(&index) = order.get(taken) else { return Ok(runs) };
                progress.doing(&format!(
                    "test {} of {}: {}",
                    taken + 1,
                    jobs.len(),
                    jobs[index].test
                ));
                runs.push((
                    index,
                    self.attempt(&jobs[index], &mut jvm, Isolation::Loader, folder.path())?,
                ));
            }
        };
        let shares: Vec<_> = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..workers.min(jobs.len())).map(|_| scope.spawn(work)).collect();
            workers.into_iter().map(|worker| worker.join().expect("a worker panicked")).collect()
        });
        let mut runs = shares.into_iter().collect::<Result<Vec<_>>>()?.concat();
        runs.sort_by_key(|(index, _)| *index);
        Ok(runs.into_iter().map(|(_, run)| run).collect())
    }

    fn candidate(&self, job: &Job) -> &Candidate {
        &self.built.candidates[&job.test]
    }

    /// `kept` is the worker's JVM from its last job, with the module that it was started for.
    fn attempt(
        &self,
        job: &Job,
        kept: &mut Option<(usize, Jvm)>,
        isolation: Isolation,
        folder: &Path,
    ) -> Result<Run> {
        let Candidate { class, module, .. } = self.candidate(job);
        let reusable =
            kept.take().filter(|(started_for, jvm)| started_for == module && jvm.is_usable());
        let jvm = match reusable {
            Some((_, jvm)) => Ok(jvm),
            None => Jvm::start(self.launches[module].command(), isolation, folder)?,
        };
        let mut jvm = match jvm {
            Ok(jvm) => jvm,
            Err(problem) => {
                let message = Some(super::log::tidy(&problem, &self.built.tree));
                return Ok(Run {
                    outcome: Outcome::Crashed,
                    duration_ms: None,
                    cases: None,
                    message,
                    trace: None,
                });
            }
        };
        let attempt = jvm.run(class, job.limit)?;
        *kept = Some((*module, jvm));
        Ok(record::run_of(&attempt, self.built, &self.built.modules[*module], &self.images))
    }
}
