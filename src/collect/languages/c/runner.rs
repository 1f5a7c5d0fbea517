//! Runs the lines of the list, each as a process of its own.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};

use super::built::{COMPILER, CRevision, LINE, OPTIONS};
use super::call_paths::{Stacks, Symbols, Targets};
use super::launch::{ProcessResult, launch};
use super::record::{self, Note, Record, WantedStacks};
use super::settings::CSettings;
use super::work_folder::WorkFolder;
use crate::collect::languages::front_end::{Job, Runner};
use crate::collect::request::Request;
use crate::collect::system::interruption::check_interrupt;
use crate::collect::system::paths::{normalised, relative};
use crate::collect::system::process::Group;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::Workspace;
use crate::collect::system::{build_log, parallel};
use crate::study::{
    CallPaths, Cases, Cause, Dependency, DependencyKind, DependencyState, Destination, Digest,
    Name, Observation, Outcome, Run, Trace,
};

/// The scope of the files in a folder of inputs that is no part of the project.
pub const INPUTS: &str = "inputs";

/// A C runner runs the program of one build, once for each test.
pub struct CRunner<'r> {
    pub request: &'r Request,
    pub workspace: &'r Workspace,
    pub progress: &'r Progress,
    pub settings: &'r CSettings,
    pub executable: &'r Path,
    /// Whether the revisions are variants, whose tests are compared with the base's.
    pub is_pool: bool,
    pub cache: &'r RunCache,
    pub built: &'r CRevision,
}

/// The cache holds what lasts from one batch of tests to the next.
#[derive(Default)]
pub struct RunCache {
    /// By the number of the worker.
    pub work_folders: Mutex<HashMap<usize, Arc<WorkFolder>>>,
    /// For a pool, what each test did when it first ran, which is at the base.
    at_base: Mutex<HashMap<Name, BaseBehaviour>>,
}

/// What a test did at the base, and so must do at every variant to pass.
struct BaseBehaviour {
    output: Digest,
    /// How it ended, in words.
    ending: String,
}

/// A worker is the state of one thread that runs tests.
struct Worker {
    folder: Arc<WorkFolder>,
    /// The file in which each of its tests leaves a record.
    record: PathBuf,
    group: Group,
    /// The fraction of a millisecond that its last test took beyond the stored duration. It is
    /// added to the next test, so that sums of durations are right.
    leftover_time: Duration,
}

impl Runner for CRunner<'_> {
    fn candidates(&self) -> BTreeSet<Name> {
        self.built.list.keys().cloned().collect()
    }

    fn state(&self, dependency: &Dependency) -> DependencyState {
        self.built.state(dependency)
    }

    fn limit(&self, last_ms: Option<u32>) -> Duration {
        self.request.settings.tests.timeout_of_process(last_ms)
    }

    fn run(&self, jobs: &[Job]) -> Result<Vec<Run>> {
        Ok(self.run_all(jobs, &BTreeSet::new())?.into_iter().map(|(run, _)| run).collect())
    }

    fn run_with_call_paths(
        &self,
        jobs: &[Job],
        destinations: &BTreeSet<Destination>,
    ) -> Result<(Vec<Run>, Option<CallPaths>)> {
        if !self.built.program.takes_stacks {
            return Ok((self.run(jobs)?, None));
        }
        let (runs, stacks): (Vec<Run>, Vec<Stacks>) =
            self.run_all(jobs, destinations)?.into_iter().unzip();
        let all = stacks.iter().flat_map(Stacks::values);
        let symbols = match Symbols::read(self.built, self.executable, all, &self.workspace.log()) {
            Ok(symbols) => symbols,
            Err(error) => {
                // An interruption must not store the revision without its paths.
                check_interrupt()?;
                self.progress.warn(&format!(
                    "call paths are not recorded, as they need addr2line from binutils: {error:#}"
                ));
                return Ok((runs, None));
            }
        };
        let mut paths = CallPaths::new();
        for (job, stacks) in jobs.iter().zip(stacks) {
            for (destination, stack) in stacks {
                if let Some(path) = symbols.path(&destination, &stack) {
                    paths.entry(job.test.clone()).or_default().insert(destination, path);
                }
            }
        }
        Ok((runs, Some(paths)))
    }

    fn repeat(&self, jobs: &[Job], times: u32, _wants_traces: bool) -> Result<Vec<Vec<Run>>> {
        let mut runs_by_test = vec![Vec::new(); jobs.len()];
        for _ in 0..times {
            for (runs, run) in runs_by_test.iter_mut().zip(self.run(jobs)?) {
                runs.push(run);
            }
        }
        Ok(runs_by_test)
    }
}

impl CRunner<'_> {
    /// Runs each job, and takes its stacks at the destinations.
    fn run_all(
        &self,
        jobs: &[Job],
        destinations: &BTreeSet<Destination>,
    ) -> Result<Vec<(Run, Stacks)>> {
        let targets = Targets::new(&self.built.program, destinations);
        let (workers, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let start = || self.worker(workers.fetch_add(1, Ordering::Relaxed));
        parallel::map(jobs, self.request.jobs, start, |worker, job| {
            let done = done.fetch_add(1, Ordering::Relaxed);
            if done < 100 || done.is_multiple_of(100) {
                self.progress.doing(&format!("test {} of {}", done + 1, jobs.len()));
            }
            self.run_with_stacks(worker, job, &targets)
                .with_context(|| format!("the test in line {}", job.test))
        })
    }

    /// Runs one test. If it ended while a stack was being taken, a second run without any counts.
    fn run_with_stacks(
        &self,
        worker: &mut Worker,
        job: &Job,
        targets: &Targets<'_>,
    ) -> Result<(Run, Stacks)> {
        let (mut run, record) = self.run_one(worker, job, &targets.wanted)?;
        let mut stacks = Stacks::new();
        let Some(record) = record.filter(|_| !targets.destinations.is_empty()) else {
            return Ok((run, stacks));
        };
        let notes: HashMap<usize, Note> = record.notes(&self.built.program).into_iter().collect();
        for stack in record.stacks() {
            let function = targets.functions.get(&stack.place).map(|it| (*it).clone());
            let outside = || self.dependency_of(notes.get(&stack.place)?, &worker.folder);
            if let Some(destination) = function.or_else(|| outside().map(Destination::Outside))
                && targets.destinations.contains(&destination)
            {
                stacks.entry(destination).or_insert(stack);
            }
        }
        if record.has_unfinished_stack() {
            (run, _) = self.run_one(worker, job, &WantedStacks::default())?;
        }
        Ok((run, stacks))
    }

    fn worker(&self, number: usize) -> Result<Worker> {
        let scratch = &self.workspace.scratch;
        let work_folders = || self.cache.work_folders.lock().expect("no holder panics");
        let known = work_folders().get(&number).cloned();
        let folder = match known {
            Some(folder) => folder,
            None => {
                let root = scratch.join(format!("stage-{number}"));
                let keeps_name = self.built.has_outside_inputs();
                Arc::new(WorkFolder::new(&self.built.test_files_root, root, keeps_name)?)
            }
        };
        work_folders().insert(number, folder.clone());
        let record = scratch.join(format!("record-{number}"));
        Ok(Worker { folder, record, group: Group::new()?, leftover_time: Duration::ZERO })
    }

    /// Runs one test, and then restores whatever it may have changed in the worker's folder.
    fn run_one(
        &self,
        worker: &mut Worker,
        job: &Job,
        wanted: &WantedStacks,
    ) -> Result<(Run, Option<Record>)> {
        let (built, line) = (self.built, &self.built.list[&job.test]);
        let folder = normalised(&worker.folder.copy.join(&built.start_folder));
        // A library may open a file that an argument names, and would leave no note of that.
        let arguments = line.arguments.iter().map(|argument| normalised(&folder.join(argument)));
        let mut named_files: Vec<PathBuf> = arguments.filter(|path| path.is_file()).collect();
        let mut stdin = Stdio::null();
        if let Some(input) = &line.input {
            let path = normalised(&folder.join(input));
            match File::open(&path) {
                Ok(file) => stdin = file.into(),
                Err(error) => return Ok((self.run_without_input(input, &error), None)),
            }
            named_files.push(path);
        }

        Record::clear(&worker.record, &built.program, wanted)?;
        let mut command = Command::new(self.executable);
        command.args(&line.arguments).current_dir(&folder).stdin(stdin);
        command
            .envs(&self.request.settings.tests.environment)
            .env(record::VARIABLE, &worker.record);
        let result = launch(&mut command, &worker.group, job.limit)?;

        let mut notes: Vec<Note> =
            named_files.into_iter().map(|path| Note::Path(DependencyKind::File, path)).collect();
        let mut trace = None;
        let record = Record::read(&worker.record, &built.program);
        if let Some(record) = &record {
            notes.extend(record.notes(&built.program).into_iter().map(|(_, note)| note));
            trace = Some(Arc::new(self.trace(&job.test, record, &notes, &worker.folder)));
        }
        if result.status.is_none() || notes.iter().any(|note| matches!(note, Note::Untracked(_))) {
            // The old group ends here, with all that the test left running.
            worker.group = Group::new()?;
            worker.folder.restore_all()?;
        }
        for note in &notes {
            if let Note::Path(_, path) = note {
                worker.folder.restore(path)?;
            }
        }
        worker.leftover_time += result.took;
        let milliseconds = worker.leftover_time.as_millis() as u32;
        worker.leftover_time -= Duration::from_millis(milliseconds.into());
        let run = self.judge(job, &result, &worker.folder.root);
        Ok((Run { duration_ms: Some(milliseconds), trace, ..run }, record))
    }

    /// The failed run of a test whose standard input cannot be opened.
    fn run_without_input(&self, input: &Path, error: &std::io::Error) -> Run {
        self.progress.warn("some tests lack their input; `rtscope check` lists them");
        let message = Some(format!(
            "cannot open its input, {}: {error}; c.inputs names the folder in which tests run",
            input.display()
        ));
        Run { outcome: Outcome::Failed, duration_ms: None, cases: None, message, trace: None }
    }

    fn trace(&self, test: &Name, record: &Record, notes: &[Note], folder: &WorkFolder) -> Trace {
        let mut observations = Vec::new();
        // A file can be created only in a folder that is there.
        let mut parents = Vec::new();
        for note in notes {
            if let Note::Path(DependencyKind::File | DependencyKind::Presence, path) = note
                && let Some(parent) = path.parent().filter(|it| **it != folder.root)
            {
                parents.push(Note::Path(DependencyKind::Presence, parent.into()));
            }
        }
        let notes = notes.iter().chain(&parents);
        for dependency in notes.filter_map(|note| self.dependency_of(note, folder)) {
            let is_variable = dependency.kind == DependencyKind::Variable;
            observations.push(Observation::new(
                dependency,
                if is_variable { Cause::Harness } else { Cause::Resource },
                [],
            ));
        }
        // The lines of a pool are the same for every variant.
        if !self.is_pool {
            let line = Dependency::global(DependencyKind::File, format!("{LINE}{test}"));
            observations.push(Observation::new(line, Cause::Resource, []));
        }
        for name in [COMPILER, OPTIONS] {
            let setting = Dependency::global(DependencyKind::Setting, name);
            observations.push(Observation::new(setting, Cause::Harness, []));
        }
        observations.extend(record.units(&self.built.program));
        Trace::new(observations.into_iter().map(Arc::new).collect())
    }

    /// `None` for a file that no revision can change.
    fn dependency_of(&self, note: &Note, folder: &WorkFolder) -> Option<Dependency> {
        let (kind, path) = match note {
            Note::Untracked(call) => {
                return Some(Dependency::global(DependencyKind::Untracked, &**call));
            }
            Note::Variable(name) => {
                return Some(Dependency::global(DependencyKind::Variable, &**name));
            }
            Note::Path(kind, path) => (*kind, path),
        };
        let Some(name) = relative(path, &folder.root) else {
            return Some(Dependency::global(kind, relative(path, &self.built.tree)?));
        };
        if !self.built.has_outside_inputs() {
            Some(Dependency::global(kind, name))
        } else if self.is_pool {
            // Inputs outside the project are the same for every variant.
            None
        } else {
            Some(Dependency::new(kind, INPUTS, name))
        }
    }

    /// Decides the outcome of a run. The test of a commit checks itself, and says so by its exit
    /// status. The test of a variant fails if it does something else than it did at the base.
    fn judge(&self, job: &Job, result: &ProcessResult, folder: &Path) -> Run {
        let counts_status = !self.settings.ignore_exit_status;
        // The words say how it ended, and begin the message of a failure.
        let (mut outcome, mut words) = match result.status.map(|status| (status.code(), status)) {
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
        if !self.is_pool {
            let has_failing_status = result.status.is_some_and(|status| !status.success());
            if outcome == Outcome::Passed && counts_status && has_failing_status {
                outcome = Outcome::Failed;
            }
        } else if let Some(difference) = self.difference_from_base(&job.test, result, &words) {
            words = difference;
            if outcome == Outcome::Passed {
                outcome = Outcome::Failed;
            } else {
                // The failed case tells this crash or timeout from one that the base has too.
                cases = Some(Cases { total: 1, failed: 1, skipped: 0 });
            }
        }
        let mut message = None;
        if outcome.is_failure() {
            message = Some(build_log::tidy(&format!("{words}\n{}", result.last_errors), folder));
        }
        Run { outcome, duration_ms: None, cases, message, trace: None }
    }

    /// Words how this run differs from the test's first, which was at the base, if it does.
    fn difference_from_base(
        &self,
        test: &Name,
        result: &ProcessResult,
        ending: &str,
    ) -> Option<String> {
        let mut at_base = self.cache.at_base.lock().expect("no holder panics");
        let base = at_base
            .entry(test.clone())
            .or_insert_with(|| BaseBehaviour { output: result.output, ending: ending.into() });
        // How much a test prints before its time is up is chance.
        let has_timed_out = result.status.is_none();
        if base.ending != ending {
            Some(format!("{ending}; at the base, {}", base.ending))
        } else if !has_timed_out && base.output != result.output {
            Some("its output differs from the base's".into())
        } else {
            None
        }
    }
}
