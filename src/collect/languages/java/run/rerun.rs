//! Runs each test alone, several times, to find the flaky ones.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use walkdir::WalkDir;

use super::jvm::Isolation;
use super::{Job, Session, Worker};
use crate::collect::languages::java::suite_runtime::RunMode;
use crate::collect::system::parallel;
use crate::collect::system::progress::Progress;
use crate::study::{Outcome, Reruns, Run};

/// A test's reruns stop after so many timeouts. Each costs the whole time limit, and the test is
/// known to be flaky by then.
const MAX_TIMEOUTS: u32 = 2;

impl Session<'_> {
    /// Runs each job `times` times. No failure is given a second chance, as that is what hides
    /// flakiness.
    pub fn rerun(
        &self,
        jobs: &[Job],
        times: u32,
        workers: usize,
        progress: &Progress,
    ) -> Result<Vec<Vec<Run>>> {
        // Tests that people wrote may share ports and the project's files.
        let is_generated = self.runtime.is_generated();
        let files: Option<HashSet<PathBuf>> = (!is_generated).then(|| self.files().collect());
        let taken = AtomicUsize::new(0);
        let work = |worker: &mut Worker<'_>, job: &Job| {
            let nth = taken.fetch_add(1, Ordering::Relaxed) + 1;
            progress.doing(&format!("rerunning test {nth} of {}: {}", jobs.len(), job.test));
            if is_generated {
                let shared = self.repeat(job, times, worker, Isolation::Loader, None)?;
                // EvoSuite's runtime keeps some state of its own.
                if Reruns::of(&shared).failures == 0
                    || self.runtime.run_mode() == Some(RunMode::Generated)
                {
                    return Ok(shared);
                }
                worker.jvm = None;
            }
            self.repeat(job, times, worker, Isolation::Process, files.as_ref())
        };
        parallel::map(jobs, if is_generated { workers } else { 1 }, || self.worker(), work)
    }

    /// Runs one job `times` times. If `files` lists the project's files, any other that a run
    /// leaves there is removed after it.
    fn repeat(
        &self,
        job: &Job,
        times: u32,
        worker: &mut Worker<'_>,
        isolation: Isolation,
        files: Option<&HashSet<PathBuf>>,
    ) -> Result<Vec<Run>> {
        let (mut runs, mut timeouts) = (Vec::new(), 0);
        while runs.len() < times as usize && timeouts < MAX_TIMEOUTS {
            let run = runs.push_mut(self.attempt(job, " once", worker, isolation)?);
            if run.outcome == Outcome::TimedOut {
                timeouts += 1;
            }
            let Some(files) = files else { continue };
            for new in self.files().filter(|path| !files.contains(path)).collect::<Vec<_>>() {
                // What is within a folder has gone with it.
                let _ = fs::remove_dir_all(&new).or_else(|_| fs::remove_file(&new));
            }
        }
        Ok(runs)
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let all = WalkDir::new(&self.runtime.built.tree).into_iter();
        all.filter_entry(|it| it.file_name() != ".git").flatten().map(|it| it.into_path())
    }
}
