//! Lists and runs the tests of one suite, through the plugin.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::built::PythonRevision;
use super::call_paths;
use super::environment::{Checkout, Environment};
use super::record::{self, TestReport};
use crate::collect::languages::build_outcome::{BuildOutcome, BuildResult};
use crate::collect::languages::descriptions::OptionParts;
use crate::collect::languages::front_end::{Job, Runner};
use crate::collect::system::parallel;
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::wildcards::Wildcards;
use crate::secrets::Syntax;
use crate::study::{CallPaths, Dependency, DependencyState, Destination, Digest, Name, Run};

/// What a test costs beyond its own time, and what a worker costs to start.
const FORK_MS: u64 = 10;
const START_MS: u64 = 500;
const CASE_MARK: &str = "::";
const IMPORT_LIMIT: Duration = Duration::from_secs(300);
/// Pynguin's tests fail in deep recursion, on whose report pytest would spend minutes.
const FOR_GENERATED: [&str; 2] = ["--tb=no", "--assert=plain"];
/// The settings of pytest that hold names of tests, files or warnings, and so no secret.
const HARMLESS_SETTINGS: &[&str] = &[
    "doctest_optionflags",
    "filterwarnings",
    "markers",
    "minversion",
    "norecursedirs",
    "python_classes",
    "python_files",
    "python_functions",
    "pythonpath",
    "required_plugins",
    "testpaths",
    "usefixtures",
];

/// The tests that pytest collects, as the plugin's `discovery.py` lists them.
#[derive(Default, Clone, Deserialize)]
pub struct DiscoveredTests {
    pub tests: BTreeSet<Name>,
    /// Pytest's own settings, as a text that changes when they do.
    options: String,
    /// The same settings for people, each with its value.
    settings: BTreeMap<String, String>,
}

impl DiscoveredTests {
    pub fn of(tests: BTreeSet<Name>) -> Self {
        Self { tests, ..Self::default() }
    }
}

/// Where the tests of an external suite lie, and what confines them.
#[derive(Clone, Copy)]
pub struct ExternalTests<'a> {
    pub root: &'a Path,
    pub sandbox: &'a Sandbox,
    pub is_generated: bool,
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

    /// The arguments for pytest. `own` is a scratch folder for this one process.
    fn arguments(&self, own: &Path) -> Vec<String> {
        let mut all = vec![
            format!("--rootdir={}", self.root().display()),
            format!("--basetemp={}", own.join("temporary").display()),
            format!("-ocache_dir={}", own.join("cache").display()),
        ];
        match self.external {
            None => all.extend(self.checkout.settings.pytest_args.clone()),
            Some(external) if external.is_generated => all.extend(FOR_GENERATED.map(String::from)),
            Some(_) => {}
        }
        all
    }

    /// The command for Python, which is in the sandbox for an external suite. `seed` is for hashes.
    fn python(&self, own: &Path, seed: u32) -> Command {
        let Checkout { folder, tree, request, .. } = *self.checkout;
        let mut python = self.environment.python(if self.is_generated() { own } else { folder });
        python.env("PYTHONHASHSEED", seed.to_string()).envs(&request.settings.tests.environment);
        let Some(external) = self.external else { return python };
        let mut writable = vec![own, external.root];
        if !external.is_generated {
            writable.push(tree);
        }
        external.sandbox.confine(
            python,
            &writable,
            &external.sandbox.installation_of(&self.environment.interpreter.home),
        )
    }

    fn scratch(&self) -> Result<tempfile::TempDir> {
        Ok(tempfile::tempdir_in(&self.checkout.workspace.scratch)?)
    }

    /// Lists the tests. This fails with what pytest printed if it does not start.
    pub fn discover(&self) -> BuildResult<DiscoveredTests> {
        let own = self.scratch()?;
        let mut arguments = self.arguments(own.path());
        arguments.extend(self.external.map(|external| external.root.display().to_string()));
        let request =
            json!({ "arguments": arguments, "folder": self.root(), "scratch": own.path() });
        let settings = &self.checkout.request.settings;
        let (python, limit) = (self.python(own.path(), 0), settings.build.timeout());
        let mut discovered: DiscoveredTests =
            self.environment.ask(python, "discover", &request, own.path(), limit)?;
        if self.external.is_none() {
            let included = TestPatterns::new(&settings.tests.include)?;
            let excluded = TestPatterns::new(&settings.tests.exclude)?;
            let includes_all = settings.tests.include.is_empty();
            discovered
                .tests
                .retain(|test| (includes_all || included.name(test)) && !excluded.name(test));
        }
        Ok(discovered)
    }

    /// The state of pytest's settings, and of the arguments and variables that the user gave.
    fn options_state(&self) -> DependencyState {
        let Checkout { settings, request, .. } = self.checkout;
        let environment = &request.settings.tests.environment;
        let mut described = OptionParts::new(&self.built.tree);
        for (key, value) in &self.discovered.settings {
            if let Some(arguments) = shlex::split(value).filter(|_| key == "addopts") {
                described.add_arguments(&arguments, Syntax::Pytest);
            } else if HARMLESS_SETTINGS.contains(&key.as_str()) {
                described.add_harmless(&format!("the setting {key}"), value);
            } else {
                described.add_table("the setting", [(key, value)]);
            }
        }
        described.add_arguments(&settings.pytest_args, Syntax::Pytest);
        described.add_table("the variable", environment);

        let given = format!("{:?}", (&settings.pytest_args, environment));
        let digest = Digest::of_all([&self.discovered.options, &given]);
        DependencyState::of_parts(digest, "", &described.parts)
    }

    /// Runs each job once, in several processes.
    fn round(&self, jobs: &[Job], round: Round<'_>) -> Result<(Vec<Run>, CallPaths)> {
        let shares = shares(jobs, self.checkout.request.jobs);
        let work = |(): &mut (), share: &&[Job]| self.run_share(share, round);
        let (mut runs, mut paths) = (Vec::new(), CallPaths::new());
        for (more_runs, more_paths) in parallel::map(&shares, shares.len(), || Ok(()), work)? {
            runs.extend(more_runs);
            paths.extend(more_paths);
        }
        Ok((runs, paths))
    }

    /// Runs the jobs in one process of the plugin, which forks for each test.
    fn run_share(&self, jobs: &[Job], round: Round<'_>) -> Result<(Vec<Run>, CallPaths)> {
        let Round { seed, wants_traces, destinations } = round;
        let own = self.scratch()?;
        let mut files: BTreeMap<&str, BTreeMap<&str, f64>> = BTreeMap::new();
        for Job { test, limit, .. } in jobs {
            let file = test.split(CASE_MARK).next().unwrap_or(test);
            files.entry(file).or_default().insert(test, limit.as_secs_f64());
        }
        let outlines: BTreeMap<&Name, &PathBuf> =
            self.built.program.iter().map(|(name, it)| (name, &it.outline)).collect();
        let work = self.is_generated().then(|| own.path().join("work"));
        if let Some(work) = &work {
            fs::create_dir(work)?;
        }
        let request = json!({
            "tree": self.built.tree,
            "outlines": outlines,
            "records": wants_traces,
            "destinations": call_paths::requested(destinations),
            "arguments": self.arguments(own.path()),
            "folder": self.root(),
            "work": work,
            "files": files,
            "import_seconds": IMPORT_LIMIT.as_secs(),
        });
        let limit = jobs
            .iter()
            .map(|job| job.limit)
            .fold(IMPORT_LIMIT * (files.len() as u32 + 1), Duration::saturating_add);
        let python = self.python(own.path(), seed);
        let answer: BuildOutcome<BTreeMap<Name, TestReport>> =
            BuildOutcome::of(self.environment.ask(python, "run", &request, own.path(), limit))?;
        let run = |job: &Job| match &answer {
            BuildOutcome::Built(reports) => record::run(reports.get(&job.test), &self.built.tree),
            BuildOutcome::Failed(log) => record::crash(log, &self.built.tree),
        };
        let mut paths = CallPaths::new();
        if let BuildOutcome::Built(reports) = &answer {
            for (test, report) in reports {
                paths
                    .insert(test.clone(), call_paths::of_test(test, report.stacks(), destinations));
            }
        }
        Ok((jobs.iter().map(run).collect(), paths))
    }
}

impl Runner for Pytest<'_> {
    fn candidates(&self) -> BTreeSet<Name> {
        self.discovered.tests.clone()
    }

    fn state(&self, dependency: &Dependency) -> DependencyState {
        self.built.state(dependency, self.environment, || self.options_state())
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
        self.checkout
            .progress
            .doing(&format!("running {}", crate::text::count(jobs.len(), "test")));
        let (runs, paths) =
            self.round(jobs, Round { seed: 0, wants_traces: true, destinations })?;
        Ok((runs, Some(paths)))
    }

    /// A test that depends on the order of a set is flaky for its users, so reruns vary the hashes.
    fn repeat(&self, jobs: &[Job], times: u32, wants_traces: bool) -> Result<Vec<Vec<Run>>> {
        let mut all = vec![Vec::new(); jobs.len()];
        for round in 0..times {
            self.checkout.progress.doing(&format!("run {} of {times}", round + 1));
            let seed = if wants_traces { 0 } else { round };
            let (runs, _) =
                self.round(jobs, Round { seed, wants_traces, destinations: &BTreeSet::new() })?;
            for (runs_of_test, run) in all.iter_mut().zip(runs) {
                runs_of_test.push(run);
            }
        }
        Ok(all)
    }
}

/// The patterns of `tests.include` or `tests.exclude`.
struct TestPatterns(Wildcards);

impl TestPatterns {
    fn new(patterns: &[String]) -> Result<Self> {
        let trimmed =
            patterns.iter().map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/'));
        Wildcards::new(trimmed).map(Self)
    }

    /// Whether a pattern names the test, its class, its file or a folder above that. It does if it
    /// matches a stretch of whole parts of the name, with or without the test's parameters.
    fn name(&self, test: &str) -> bool {
        let (mut starts, mut ends) = (vec![0], vec![test.len()]);
        for separator in ["/", CASE_MARK] {
            for (index, _) in test.match_indices(separator) {
                ends.push(index);
                starts.push(index + separator.len());
            }
        }
        ends.extend(test.match_indices('[').map(|(index, _)| index));
        starts
            .iter()
            .any(|&start| ends.iter().any(|&end| start <= end && self.0.matches(&test[start..end])))
    }
}

/// Divides the jobs among the workers, in shares of about equal time. A share is a stretch of
/// neighbours, because those import the same modules. None is shorter than a worker takes to start.
fn shares(jobs: &[Job], workers: usize) -> Vec<&[Job]> {
    let cost = |job: &Job| job.expected_ms.map_or(START_MS / 10, u64::from) + FORK_MS;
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_names_a_folder_a_file_a_class_or_a_test() {
        let names = |pattern: &str| {
            super::TestPatterns::new(&[pattern.into()])
                .unwrap()
                .name("tests/net/test_a.py::Slow::test_b[1]")
        };
        assert!(
            ["tests/net/", "test_?.py", "Slow", "test_b", "tests/**/test_a.py::Slow"].map(names)
                == [true; 5]
        );
        assert!(["test_b[1]", "./tests/**", "tests**Slow", "*.py::Slow"].map(names) == [true; 4]);
        assert!(["test_b[2]", "test_b[12]", "tests/*.py"].map(names) == [false; 3]);
        assert!(["tests/ne", "test_a", "test_c*"].map(names) == [false; 3]);
    }
}
