//! Runs the tests of one suite, through the plugin.

mod call_paths;
mod discovery;
mod options;
mod record;
mod retries;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::discovery::DiscoveredTests;
use self::record::{Journals, run_ending};
pub use self::retries::KnownFailures;
use super::built::{CONFTESTS, OPTIONS, PythonRevision};
use super::install::{Checkout, Environment};
use super::plugin::{self, Server};
use crate::collect::external_suites::generation::last_words;
use crate::collect::languages::build_outcome::BuildResult;
use crate::collect::languages::front_end::{Job, Runner};
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::{build_log, parallel};
use crate::study::{
    CallPaths, Cases, Dependency, DependencyKind, DependencyState, Destination, Name, Outcome, Run,
};
use crate::text;

/// What a test costs beyond its own time, and what a worker costs to start.
const FORK_MS: u64 = 10;
const START_MS: u64 = 500;
const IMPORT_LIMIT: Duration = Duration::from_secs(300);
/// Rewriting the assertions of thousands of generated tests would take longer than running them.
const FOR_GENERATED: &str = "--assert=plain";

/// Where the tests of an external suite lie, and what confines them.
#[derive(Clone, Copy)]
pub struct ExternalTests<'a> {
    pub root: &'a Path,
    pub sandbox: &'a Sandbox,
    pub is_generated: bool,
    pub copied_at_ns: u64,
}

/// A round says how each of some tests is run once.
#[derive(Clone, Copy)]
struct Round<'a> {
    /// The seed for hashes.
    seed: u32,
    wants_traces: bool,
    /// The changes to which call paths are taken.
    destinations: &'a BTreeSet<Destination>,
}

/// Pytest is the runner of one suite at one revision.
pub struct Pytest<'a> {
    pub checkout: &'a Checkout<'a>,
    pub environment: &'a Environment<'a>,
    pub built: &'a PythonRevision,
    /// `None` for the project's own suite.
    pub external: Option<ExternalTests<'a>>,
    pub known_failures: &'a KnownFailures,
    pub discovered: DiscoveredTests,
}

impl Pytest<'_> {
    /// The folder to which the names of the tests are relative.
    fn root(&self) -> &Path {
        self.external.map_or(self.checkout.folder, |external| external.root)
    }

    fn is_generated(&self) -> bool {
        self.external.is_some_and(|external| external.is_generated)
    }

    /// The arguments for pytest. `temporary` is a folder for this one process.
    fn arguments(&self, temporary: &Path) -> Vec<String> {
        let mut all = vec![
            format!("--rootdir={}", self.root().display()),
            format!("--basetemp={}", temporary.join("pytest").display()),
            format!("-ocache_dir={}", temporary.join("pytest-cache").display()),
        ];
        let Some(external) = self.external else {
            return [all, self.checkout.settings.pytest_args.clone()].concat();
        };
        if external.is_generated {
            all.push(FOR_GENERATED.into());
        }
        all.push(external.root.display().to_string());
        all
    }

    /// Has the plugin start pytest for the request, which for an external suite happens in the sandbox.
    /// `seed` is for hashes. Returns the folder that holds the answer, and what pytest printed.
    fn work(&self, mut request: Value, seed: u32, limit: Duration) -> Result<(TempDir, String)> {
        let Checkout { folder, tree, workspace, .. } = *self.checkout;
        let own = tempfile::tempdir_in(&workspace.scratch)?;
        // What one test leaves among the temporary files must not last to the next commit.
        let temporary = tempfile::Builder::new().prefix("rts").tempdir()?;
        let temporary_folder = temporary.path().canonicalize()?;
        let work = self.is_generated().then(|| own.path().join("work"));
        work.iter().try_for_each(fs::create_dir)?;
        // These may show in the parameters of a test. An inner folder comes before an outer one.
        let own_folders =
            [tree, self.root(), &workspace.scratch, &workspace.cache, &temporary_folder];
        request["own_folders"] = json!(own_folders);
        request["folder"] = json!(self.root());
        request["current_folder"] = json!(if work.is_some() { own.path() } else { folder });
        request["work"] = json!(work);
        request["arguments"] = json!(self.arguments(&temporary_folder));
        request["variables"] = json!({ "TMPDIR": temporary_folder });

        if self.external.is_none() && seed == 0 {
            let printed = self.environment.work(tree, &request, own.path(), limit)?;
            return Ok((own, printed));
        }
        let mut python = self.environment.server_command(tree);
        if !self.environment.variables.contains_key("PYTHONHASHSEED") {
            python.env("PYTHONHASHSEED", seed.to_string());
        }
        if let Some(ExternalTests { root, sandbox, is_generated, .. }) = self.external {
            let mut writable = vec![own.path(), &temporary_folder, root];
            if !is_generated {
                writable.push(tree);
            }
            let readable = sandbox.installation_of(&self.environment.interpreter.home);
            python = sandbox.confine(python, &writable, &readable);
        }
        let (printed, _) = Server::start(python, workspace)?.work(&request, own.path(), limit)?;
        Ok((own, printed))
    }

    /// The request to run the jobs "alone" or "together", or to "discover" the tests.
    fn request(&self, question: &str, jobs: &[&Job], round: Round<'_>) -> Value {
        let limits: BTreeMap<&Name, f64> =
            jobs.iter().map(|it| (&it.test, it.limit.as_secs_f64())).collect();
        let program = self.built.program.iter().filter(|_| round.wants_traces);
        let functions: BTreeMap<&Name, &Value> =
            program.map(|(name, it)| (name, &it.functions)).collect();
        let mut ready_at_ns = vec![(&*self.built.tree, self.built.built_at_ns)];
        ready_at_ns.extend(self.external.map(|it| (it.root, it.copied_at_ns)));
        json!({
            "question": question,
            "tests": limits,
            "import_seconds": IMPORT_LIMIT.as_secs(),
            "records": round.wants_traces,
            "tree": self.built.tree,
            "cache": self.checkout.workspace.cache,
            "functions": functions,
            "library_folders": self.environment.library_folders,
            "ready_at_ns": ready_at_ns,
            "began_at_ns": self.built.began_at_ns,
            "destinations": call_paths::requested(round.destinations),
        })
    }

    /// Runs each job once and alone, in several processes.
    fn run_alone(&self, jobs: &[&Job], round: Round<'_>) -> Result<(Vec<Run>, CallPaths)> {
        let shares = shares(jobs, self.checkout.request.jobs);
        let run_share = |(): &mut (), share: &&[&Job]| {
            // Each test may have to import its file anew.
            let limits = share.iter().map(|job| job.limit.saturating_add(IMPORT_LIMIT));
            let limit = limits.fold(IMPORT_LIMIT, Duration::saturating_add);
            let request = self.request("alone", share, round);
            let (folder, printed) = self.work(request, round.seed, limit)?;
            Ok((journal_in(folder.path()), printed))
        };
        let (journals, printed): (Vec<String>, String) =
            parallel::map(&shares, shares.len(), || Ok(()), run_share)?.into_iter().unzip();
        let journals = Journals::read(&journals, self.built);
        let last_words = last_words(&build_log::tidy(&printed, &self.built.tree));
        if journals.tests().next().is_none() && !jobs.is_empty() {
            self.checkout
                .progress
                .warn(&format!("pytest gets to no test when it runs them alone:\n{last_words}"));
        }
        let message = format!("pytest does not get to it when it runs alone:\n{last_words}");
        let missing = || run_ending(Outcome::Failed, Some(&message), &self.built.tree);
        let runs = jobs.iter().map(|job| journals.run(&job.test).unwrap_or_else(missing)).collect();
        Ok((runs, call_paths::of_all(&journals, round.destinations)))
    }

    /// Runs the suite in one process, up to the last of the jobs, or to its end if there are none.
    fn run_together(
        &self,
        jobs: &[&Job],
        left_out: &[&Name],
        round: Round<'_>,
    ) -> Result<(Journals<'_>, BuildResult<bool>)> {
        let mut request = self.request("together", jobs, round);
        request["known"] =
            json!(self.discovered.tests.union(&self.discovered.left_out).collect::<Vec<_>>());
        request["left_out"] = json!(
            self.discovered.left_out.iter().chain(left_out.iter().copied()).collect::<Vec<_>>()
        );
        self.built.restore(self.environment)?;
        let (folder, printed) =
            self.work(request, 0, self.checkout.request.settings.build.timeout())?;
        let journals = Journals::read(&[journal_in(folder.path())], self.built);
        Ok((journals, plugin::answer_in(folder.path(), printed)))
    }

    /// The cases of each test in a plain run of pytest, without the recorder.
    pub fn run_plainly(&self) -> BuildResult<BTreeMap<Name, Cases>> {
        let round = Round { seed: 0, wants_traces: false, destinations: &BTreeSet::new() };
        let (journals, ending) = self.run_together(&[], &[], round)?;
        ending?;
        let wanted = journals.tests().filter(|test| !self.discovered.left_out.contains(*test));
        Ok(wanted.filter_map(|test| Some((test.clone(), journals.run(test)?.cases?))).collect())
    }
}

impl Runner for Pytest<'_> {
    fn candidates(&self) -> BTreeSet<Name> {
        self.discovered.tests.clone()
    }

    fn state(&self, dependency: &Dependency) -> DependencyState {
        match (dependency.kind, &*dependency.name) {
            (DependencyKind::Setting, OPTIONS) => self.options_state(),
            (DependencyKind::Setting, CONFTESTS) => self.conftests_state(),
            _ => self.built.state(dependency, self.environment),
        }
    }

    fn trusts_method(&self) -> bool {
        true
    }

    fn limit(&self, last_ms: Option<u32>) -> Duration {
        self.checkout.request.settings.tests.timeout(last_ms, self.is_generated())
    }

    fn run(&self, jobs: &[Job]) -> Result<Vec<Run>> {
        Ok(self.run_with_call_paths(jobs, &BTreeSet::new())?.0)
    }

    fn run_with_call_paths(
        &self,
        jobs: &[Job],
        destinations: &BTreeSet<Destination>,
    ) -> Result<(Vec<Run>, Option<CallPaths>)> {
        self.checkout.progress.doing(&format!("running {}", text::count(jobs.len(), "test")));
        let round = Round { seed: 0, wants_traces: true, destinations };
        let (mut runs, mut paths) = self.run_alone(&Vec::from_iter(jobs), round)?;
        if !self.is_generated() {
            self.retry_failures(jobs, &mut runs, &mut paths, round)?;
        }
        Ok((runs, Some(paths)))
    }

    /// A test that depends on the order of a set is flaky for its users, so reruns vary the hashes.
    fn repeat(&self, jobs: &[Job], times: u32, wants_traces: bool) -> Result<Vec<Vec<Run>>> {
        let mut all = vec![Vec::new(); jobs.len()];
        for round in 0..times {
            self.checkout.progress.doing(&format!("run {} of {times}", round + 1));
            let seed = if wants_traces { 0 } else { round };
            let (runs, _) = self.run_alone(
                &Vec::from_iter(jobs),
                Round { seed, wants_traces, destinations: &BTreeSet::new() },
            )?;
            for (runs_of_test, run) in all.iter_mut().zip(runs) {
                runs_of_test.push(run);
            }
        }
        Ok(all)
    }
}

fn journal_in(folder: &Path) -> String {
    fs::read_to_string(folder.join("journal")).unwrap_or_default()
}

/// Divides the jobs among the workers, in shares of about equal time. A share is a stretch of
/// neighbours, because those import the same modules. None is shorter than a worker takes to start.
fn shares<'j>(jobs: &'j [&'j Job], workers: usize) -> Vec<&'j [&'j Job]> {
    let cost = |job: &&Job| job.expected_ms.map_or(START_MS / 10, u64::from) + FORK_MS;
    let ms_per_share = jobs.iter().map(cost).sum::<u64>().div_ceil(workers as u64).max(START_MS);
    let mut shares = Vec::new();
    let (mut first, mut spent_ms) = (0, 0);
    for (index, job) in jobs.iter().enumerate() {
        spent_ms += cost(job);
        if spent_ms >= ms_per_share || index + 1 == jobs.len() {
            shares.push(&jobs[first..=index]);
            (first, spent_ms) = (index + 1, 0);
        }
    }
    shares
}
