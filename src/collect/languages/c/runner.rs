//! Runs the lines of the list, each as a process of its own.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};

use super::FrontEnd;
use super::built::{Built, COMPILER, LINE, OPTIONS};
use super::launch::{Ending, launch};
use super::record::{self, Note, Record};
use super::work_folder::Stage;
use crate::collect::languages::front_end::{Job, Runner};
use crate::collect::languages::snapshot::{normalised, relative};
use crate::collect::system::process::Group;
use crate::collect::system::{build_log, parallel};
use crate::study::{
    Cases, Cause, Dependency, DependencyKind, DependencyState, Digest, Name, Observation, Outcome,
    Run, Trace,
};

/// The scope of the files in a folder of inputs that is no part of the project.
pub const INPUTS: &str = "inputs";

pub struct Processes<'r> {
    pub front_end: &'r FrontEnd<'r>,
    pub built: &'r Built,
}

/// What lasts from one batch of tests to the next.
#[derive(Default)]
pub struct Memory {
    /// By worker.
    pub stages: Mutex<HashMap<usize, Arc<Stage>>>,
    /// For a pool, what each test printed and how it ended when it first ran, which is at the base.
    expected: Mutex<HashMap<Name, (Digest, String)>>,
}

struct Worker {
    stage: Arc<Stage>,
    record: PathBuf,
    group: Group,
    /// Less than a millisecond. It goes to the next test, so that sums of durations are right.
    unbilled: Duration,
}

impl Runner for Processes<'_> {
    fn candidates(&self) -> BTreeSet<Name> {
        self.built.list.keys().cloned().collect()
    }

    fn state(&self, dependency: &Dependency) -> DependencyState {
        self.built.state(dependency)
    }

    fn limit(&self, last_ms: Option<u32>) -> Duration {
        self.front_end.request.config.tests.timeout_of_process(last_ms)
    }

    fn run(&self, jobs: &[Job]) -> Result<Vec<Run>> {
        let (workers, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let start = || self.worker(workers.fetch_add(1, Ordering::Relaxed));
        parallel::map(jobs, self.front_end.request.jobs, start, |worker, job| {
            let done = done.fetch_add(1, Ordering::Relaxed);
            if done < 100 || done.is_multiple_of(100) {
                self.front_end.progress.doing(&format!("test {} of {}", done + 1, jobs.len()));
            }
            self.run_one(worker, job).with_context(|| format!("the test in line {}", job.test))
        })
    }

    fn repeat(&self, jobs: &[Job], times: u32, _: bool) -> Result<Vec<Vec<Run>>> {
        let mut each = vec![Vec::new(); jobs.len()];
        for _ in 0..times {
            each.iter_mut().zip(self.run(jobs)?).for_each(|(runs, run)| runs.push(run));
        }
        Ok(each)
    }
}

impl Processes<'_> {
    fn worker(&self, nth: usize) -> Result<Worker> {
        let FrontEnd { workspace, memory, .. } = self.front_end;
        let stages = || memory.stages.lock().expect("no holder panics");
        let known = stages().get(&nth).cloned();
        let stage = match known {
            Some(stage) => stage,
            None => {
                let root = workspace.scratch.join(format!("stage-{nth}"));
                Arc::new(Stage::new(&self.built.scenery, root, self.built.has_own_inputs())?)
            }
        };
        stages().insert(nth, stage.clone());
        let record = workspace.scratch.join(format!("record-{nth}"));
        Ok(Worker { stage, record, group: Group::new()?, unbilled: Duration::ZERO })
    }

    fn run_one(&self, worker: &mut Worker, job: &Job) -> Result<Run> {
        let (built, line) = (self.built, &self.built.list[&job.test]);
        let folder = normalised(&worker.stage.copy.join(&built.start));
        // A library may open an argument, where no note is left.
        let named =
            line.arguments.iter().map(|it| normalised(&folder.join(it))).filter(|it| it.is_file());
        let input = line.input.as_ref().map(|it| normalised(&folder.join(it)));
        let mut notes: Vec<Note> =
            named.chain(input.clone()).map(|it| Note::Path(DependencyKind::File, it)).collect();
        let stdin = match input.map(File::open).transpose() {
            Ok(file) => file.map_or_else(Stdio::null, Stdio::from),
            Err(error) => {
                let input = line.input.clone().unwrap_or_default();
                let message = format!(
                    "cannot open its input, {}: {error}; c.inputs names the folder in which tests run",
                    input.display()
                );
                self.front_end
                    .progress
                    .warn("some tests lack their input; `rtscope check` lists them");
                return Ok(Run {
                    outcome: Outcome::Failed,
                    duration_ms: None,
                    cases: None,
                    message: Some(message),
                    trace: None,
                });
            }
        };

        Record::clear(&worker.record, &built.program)?;
        let mut command = Command::new(&self.front_end.compiler.executable);
        command.args(&line.arguments).current_dir(&folder).stdin(stdin);
        command
            .envs(&self.front_end.request.config.tests.environment)
            .env(record::VARIABLE, &worker.record);
        let ending = launch(&mut command, &worker.group, job.limit)?;

        let record = Record::read(&worker.record, &built.program);
        notes.extend(record.iter().flat_map(|it| it.notes(&built.program)));
        let trace =
            record.map(|record| Arc::new(self.trace(&job.test, &record, &notes, &worker.stage)));
        if ending.status.is_none() || notes.iter().any(|note| matches!(note, Note::Untracked(_))) {
            // The old group ends here, with all that the test left running.
            worker.group = Group::new()?;
            worker.stage.restore_all()?;
        }
        for note in &notes {
            if let Note::Path(_, path) = note {
                worker.stage.restore(path)?;
            }
        }
        worker.unbilled += ending.took;
        let milliseconds = worker.unbilled.as_millis() as u32;
        worker.unbilled -= Duration::from_millis(milliseconds.into());
        let run = self.judge(job, &ending, &worker.stage.root);
        Ok(Run { duration_ms: Some(milliseconds), trace, ..run })
    }

    fn trace(&self, test: &Name, record: &Record, notes: &[Note], stage: &Stage) -> Trace {
        let is_pool = self.front_end.base.is_some();
        let noted = notes.iter().filter_map(|note| match note {
            Note::Untracked(call) => Some(Dependency::global(DependencyKind::Untracked, &**call)),
            Note::Path(kind, path) => match relative(path, &stage.root) {
                // Inputs outside the project are the same for every version.
                Some(_) if is_pool && self.built.has_own_inputs() => None,
                Some(name) if self.built.has_own_inputs() => {
                    Some(Dependency::new(*kind, INPUTS, name))
                }
                name => Some(Dependency::global(
                    *kind,
                    name.or_else(|| relative(path, &self.built.tree))?,
                )),
            },
        });
        let line =
            (!is_pool).then(|| Dependency::global(DependencyKind::File, format!("{LINE}{test}")));
        let harness =
            [COMPILER, OPTIONS].map(|name| Dependency::global(DependencyKind::Setting, name));
        let all = (noted.chain(line).map(|it| Observation::new(it, Cause::Resource, [])))
            .chain(harness.map(|it| Observation::new(it, Cause::Harness, [])))
            .chain(record.units(&self.built.program));
        Trace::new(all.map(Arc::new).collect())
    }

    /// A commit's test checks itself, and says so by its exit status. A version's is compared with the base.
    fn judge(&self, job: &Job, ending: &Ending, stage: &Path) -> Run {
        let counts_status = !self.front_end.settings.ignore_exit_status;
        let (mut outcome, mut words) = match ending.status.map(|status| (status.code(), status)) {
            None => (Outcome::TimedOut, "stopped at its time limit".into()),
            Some((None, status)) => {
                (Outcome::Crashed, format!("ended by {status}").replace(" (core dumped)", ""))
            }
            Some((Some(code), _)) if counts_status => {
                (Outcome::Passed, format!("exit status {code}"))
            }
            Some(_) => (Outcome::Passed, "an ordinary end".into()),
        };
        let mut cases = None;
        if self.front_end.base.is_some() {
            let mut all = self.front_end.memory.expected.lock().expect("no holder panics");
            let (output, end) =
                all.entry(job.test.clone()).or_insert_with(|| (ending.output, words.clone()));
            let difference = match outcome {
                _ if *end != words => Some(format!("{words}; at the base, {end}")),
                // How far a test gets in its time is chance.
                Outcome::TimedOut => None,
                _ => {
                    (*output != ending.output).then(|| "its output differs from the base's".into())
                }
            };
            if let Some(difference) = difference {
                words = difference;
                match outcome {
                    Outcome::Passed => outcome = Outcome::Failed,
                    _ => cases = Some(Cases { total: 1, failed: 1, skipped: 0 }),
                }
            }
        } else if outcome == Outcome::Passed
            && counts_status
            && ending.status.is_some_and(|it| !it.success())
        {
            outcome = Outcome::Failed;
        }
        let message = outcome
            .is_failure()
            .then(|| build_log::tidy(&format!("{words}\n{}", ending.complaint), stage));
        Run { outcome, duration_ms: None, cases, message, trace: None }
    }
}
