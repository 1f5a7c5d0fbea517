//! Runs tests under the recorder.
//!
//! `probes` and `hooks` instrument the project's classes and the JDK's. `launch` prepares the
//! command of a test JVM, and `jvm` talks to it. `record` and `trace` turn what it wrote into a run with
//! a trace, and `call_paths` and `stack` into the paths that lead to the changes.

mod call_paths;
mod evosuite;
mod hooks;
mod jvm;
mod launch;
mod methods;
mod mutants;
mod probes;
mod record;
mod rerun;
mod stack;
mod trace;

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};
use call_paths::PathWatcher;
use jvm::{Isolation, Jvm, RawRun};
use launch::{JvmCommand, JvmSetup};
pub use methods::ListedMethod;
pub use mutants::JavaWorkshop;
use probes::InstrumentedClass;
use tempfile::TempDir;

use super::suite_runtime::{Candidate, RunMode, SuiteRuntime};
use crate::collect::languages::front_end::Job;
use crate::collect::system::interruption;
use crate::collect::system::progress::Progress;
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::workspace::Workspace;
use crate::collect::system::{build_log, parallel};
use crate::study::{CallPaths, Destination, Outcome, Run};

/// The runs of one suite at one revision.
pub struct Session<'a> {
    runtime: &'a SuiteRuntime<'a>,
    workspace: &'a Workspace,
    /// The project's classes with their probes, or `None` if only outcomes are wanted.
    instrumented: Option<Vec<InstrumentedClass<'a>>>,
    /// The command for each module that has a job and whose tests can be run, by the module's index.
    launches: HashMap<usize, JvmCommand<'a>>,
    watcher: PathWatcher,
}

/// What one thread keeps from job to job.
struct Worker<'a> {
    /// The JVM of its last job, with the module that it was started for.
    jvm: Option<(usize, Jvm)>,
    folder: TempDir,
    /// A copy of the checkout, and the sandbox that shows it to the tests in the checkout's place.
    own_tree: Option<(&'a Sandbox, PathBuf)>,
}

impl<'a> Session<'a> {
    pub fn new(
        runtime: &'a SuiteRuntime<'a>,
        jobs: &[Job],
        workspace: &'a Workspace,
    ) -> Result<Self> {
        Self::watching(runtime, jobs, workspace, &BTreeSet::new())
    }

    /// A session that also takes the paths by which the tests reach the `destinations`.
    pub fn watching(
        runtime: &'a SuiteRuntime<'a>,
        jobs: &[Job],
        workspace: &'a Workspace,
        destinations: &BTreeSet<Destination>,
    ) -> Result<Self> {
        let mut instrumented = probes::instrument(
            &runtime.built.classes,
            runtime.run_mode() == Some(RunMode::Generated),
        )?;
        let watcher = PathWatcher::new(destinations);
        watcher.instrument(&mut instrumented)?;
        Self::with(Some(instrumented), watcher, runtime, jobs, workspace)
    }

    /// The paths of the tests that have run.
    pub fn into_call_paths(self) -> CallPaths {
        self.watcher.into_paths()
    }

    /// A session whose runs have no traces.
    pub fn unrecorded(
        runtime: &'a SuiteRuntime<'a>,
        jobs: &[Job],
        workspace: &'a Workspace,
    ) -> Result<Self> {
        Self::with(None, PathWatcher::default(), runtime, jobs, workspace)
    }

    fn with(
        instrumented: Option<Vec<InstrumentedClass<'a>>>,
        watcher: PathWatcher,
        runtime: &'a SuiteRuntime<'a>,
        jobs: &[Job],
        workspace: &'a Workspace,
    ) -> Result<Self> {
        let mut setups: HashMap<&str, JvmSetup<'a>> = HashMap::new();
        let mut launches = HashMap::new();
        let modules: BTreeSet<usize> =
            jobs.iter().map(|job| runtime.candidates[&job.test].module).collect();
        for index in modules {
            let module = &runtime.modules[index];
            let Ok(frameworks) = module.frameworks() else { continue };
            let jdk = module.jdk.as_deref().unwrap_or(runtime.jdk);
            let setup = match setups.entry(&jdk.description) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(JvmSetup::new(runtime, jdk, workspace, instrumented.as_deref())?)
                }
            };
            launches.insert(index, setup.launch(index, &frameworks, &watcher)?);
        }
        Ok(Self { runtime, workspace, instrumented, launches, watcher })
    }

    /// Runs each job, and returns the runs in the same order. Tests share JVMs, of which `workers`
    /// run at a time. A test that does not pass there is run again, alone in a JVM of its own, and
    /// that run counts. So no failure is caused by the sharing.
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

    /// Whether the run should be repeated in a JVM of its own. Most failures of generated tests are
    /// not, because hundreds of them may fail for good, and a JVM for each would cost more than all
    /// else.
    fn is_doubtful(&self, job: &Job, run: &Run) -> bool {
        match (run.outcome, self.runtime.run_mode()) {
            (Outcome::Passed | Outcome::Skipped | Outcome::TimedOut | Outcome::Unknown, _) => false,
            (Outcome::Failed, Some(RunMode::Generated)) => false,
            (Outcome::Failed, Some(RunMode::EvoSuite)) => !job.failed_before,
            _ => true,
        }
    }

    fn worker(&self) -> Result<Worker<'a>> {
        Ok(Worker {
            jvm: None,
            folder: tempfile::tempdir_in(&self.workspace.scratch)?,
            own_tree: None,
        })
    }

    fn candidate(&self, job: &Job) -> &Candidate {
        &self.runtime.candidates[&job.test]
    }

    /// Runs a test. One of EvoSuite's runs a second time without its scaffolding's work, which
    /// shows what only the scaffolding uses.
    fn run_one(&self, job: &Job, worker: &mut Worker<'_>, isolation: Isolation) -> Result<Run> {
        let mut run = self.attempt(job, "", worker, isolation)?;
        if self.runtime.run_mode() == Some(RunMode::EvoSuite)
            && run.cases.is_some()
            && run.trace.is_some()
        {
            let bare = self.attempt(job, " bare", worker, isolation)?;
            // If its outcome is different then, the test needs what the scaffolding does.
            if bare.outcome == run.outcome
                && let (Some(whole), Some(own)) = (&run.trace, bare.trace)
            {
                run.trace = Some(Arc::new(evosuite::attribute(whole, &own)));
            }
        }
        Ok(run)
    }

    /// Runs a test once, or twice if its JVM is killed or does not start: what happens twice in a
    /// row is the test's doing. `mode` follows the class's name in the request to `Runner.java`.
    fn attempt(
        &self,
        job: &Job,
        mode: &str,
        worker: &mut Worker<'_>,
        isolation: Isolation,
    ) -> Result<Run> {
        let index = self.candidate(job).module;
        let module = &self.runtime.modules[index];
        if !self.launches.contains_key(&index) {
            let message = module.frameworks().err().map(|why| why.to_string());
            return Ok(Run {
                outcome: Outcome::Unknown,
                duration_ms: None,
                cases: None,
                message,
                trace: None,
            });
        }
        // A class loader of ours could not stand in for the JVM's own modules.
        let isolation = if module.module_path.is_some() { Isolation::Process } else { isolation };
        let attempt = match self.attempt_once(job, mode, worker, isolation)? {
            Ok(attempt) if !attempt.was_killed => Ok(attempt),
            _ => self.attempt_once(job, mode, worker, isolation)?,
        };
        let run = match attempt {
            Ok(attempt) => {
                let run =
                    record::run_of(&attempt, self.runtime, module, self.instrumented.as_deref());
                // The paths of a test are those of its run as it is written.
                if mode != " bare" {
                    self.watcher.read(&job.test, &attempt, &run, self.runtime);
                }
                run
            }
            // A recorded run shows the problem by its missing trace. An unrecorded one would pass
            // for a failure of the test itself.
            Err(problem) if self.instrumented.is_none() => bail!(problem),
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
            interruption::ensure_room(&self.workspace.scratch)?;
        }
        Ok(run)
    }

    /// Runs a test in the worker's JVM, or in a new one if that cannot be used. The inner error
    /// says why the JVM did not start.
    fn attempt_once(
        &self,
        job: &Job,
        mode: &str,
        worker: &mut Worker<'_>,
        isolation: Isolation,
    ) -> Result<Result<RawRun, String>> {
        let Candidate { class, method, module, .. } = self.candidate(job);
        let (launch, folder) = (&self.launches[module], worker.folder.path());
        let reusable =
            worker.jvm.take().filter(|(started_for, jvm)| started_for == module && jvm.is_usable());
        let is_clean = launch.clean(folder).is_ok();
        let jvm = match reusable {
            Some((_, jvm)) if is_clean => Ok(jvm),
            unusable => {
                // The old JVM must end before the new one takes over its files.
                drop(unusable);
                Jvm::start(launch.command(folder, worker.own_tree.as_ref())?, isolation, folder)?
            }
        };
        let mut jvm = match jvm {
            Ok(jvm) => jvm,
            Err(problem) => return Ok(Err(problem)),
        };
        let method = method.as_deref().unwrap_or_default();
        let attempt = jvm.run(&format!("{class}{mode}\t{method}"), job.limit)?;
        worker.jvm = Some((*module, jvm));
        Ok(Ok(attempt))
    }
}
