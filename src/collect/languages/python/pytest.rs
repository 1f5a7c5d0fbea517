//! Lists and runs the tests of one suite, through the plugin.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::Checkout;
use super::built::Built;
use super::environment::Environment;
use super::record::{self, Ending};
use crate::collect::languages::front_end::{Job, Runner};
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::{parallel, wildcards};
use crate::study::{Dependency, DependencyState, Digest, Name, Run};

/// What a test costs beyond its own time, and what a worker costs to start.
const FORK_MS: u64 = 10;
const START_MS: u64 = 500;
const IMPORT_LIMIT: Duration = Duration::from_secs(300);
/// Pynguin's tests fail in deep recursion, on whose report pytest would spend minutes.
const FOR_GENERATED: [&str; 2] = ["--tb=no", "--assert=plain"];

/// What `discovery.py` says.
#[derive(Default, Clone, Deserialize)]
pub struct Listing {
    pub tests: BTreeSet<Name>,
    options: String,
}

impl Listing {
    pub fn of(tests: BTreeSet<Name>) -> Self {
        Self { tests, options: String::new() }
    }
}

/// Where a suite that is no part of the project lies.
#[derive(Clone, Copy)]
pub struct Guest<'a> {
    pub root: &'a Path,
    pub sandbox: &'a Sandbox,
    pub is_generated: bool,
}

pub struct Pytest<'a> {
    pub checkout: &'a Checkout<'a>,
    pub environment: &'a Environment<'a>,
    pub built: &'a Built,
    pub guest: Option<Guest<'a>>,
    pub listing: Listing,
}

impl Pytest<'_> {
    fn root(&self) -> &Path {
        self.guest.map_or(&self.checkout.folder, |guest| guest.root)
    }

    fn is_generated(&self) -> bool {
        self.guest.is_some_and(|guest| guest.is_generated)
    }

    /// `own` is a scratch folder.
    fn arguments(&self, own: &Path) -> Vec<String> {
        let mut all = vec![
            format!("--rootdir={}", self.root().display()),
            format!("--basetemp={}", own.join("temporary").display()),
            format!("-ocache_dir={}", own.join("cache").display()),
        ];
        match self.guest {
            None => all.extend(self.checkout.settings.pytest_args.clone()),
            Some(guest) if guest.is_generated => all.extend(FOR_GENERATED.map(String::from)),
            Some(_) => {}
        }
        all
    }

    fn python(&self, own: &Path, seed: u32) -> Command {
        let Checkout { folder, tree, request, .. } = self.checkout;
        let mut python = self.environment.python(if self.is_generated() { own } else { folder });
        python.env("PYTHONHASHSEED", seed.to_string()).envs(&request.config.tests.environment);
        let Some(guest) = self.guest else { return python };
        let writable = [own, guest.root, tree];
        let writable = &writable[..if guest.is_generated { 2 } else { 3 }];
        guest.sandbox.confine(
            python,
            writable,
            &guest.sandbox.installation_of(&self.environment.interpreter.home),
        )
    }

    fn scratch(&self) -> Result<tempfile::TempDir> {
        Ok(tempfile::tempdir_in(&self.checkout.workspace.scratch)?)
    }

    /// The inner error is why pytest does not start.
    pub fn discover(&self) -> Result<Result<Listing, String>> {
        let own = self.scratch()?;
        let mut arguments = self.arguments(own.path());
        arguments.extend(self.guest.map(|guest| guest.root.display().to_string()));
        let request =
            json!({ "arguments": arguments, "folder": self.root(), "scratch": own.path() });
        let config = &self.checkout.request.config;
        let python = self.python(own.path(), 0);
        let mut found: Result<Listing, String> = self.environment.ask(
            python,
            "discover",
            &request,
            own.path(),
            config.build.timeout(),
        )?;
        if let (Ok(listing), None) = (&mut found, self.guest) {
            let [included, excluded] =
                [&config.tests.include, &config.tests.exclude].map(|it| any_of(it));
            let (included, excluded) = (included?, excluded?);
            listing.tests.retain(|test| {
                (config.tests.include.is_empty() || included(test)) && !excluded(test)
            });
        }
        Ok(found)
    }

    /// One run for each job. Without `records` they have no traces.
    fn round(&self, jobs: &[Job], seed: u32, records: bool) -> Result<Vec<Run>> {
        let shares = shares(jobs, self.checkout.request.jobs);
        let work = |(): &mut (), share: &&[Job]| self.run_share(share, seed, records);
        Ok(parallel::map(&shares, shares.len(), || Ok(()), work)?.concat())
    }

    fn run_share(&self, jobs: &[Job], seed: u32, records: bool) -> Result<Vec<Run>> {
        let own = self.scratch()?;
        let mut files: BTreeMap<&str, BTreeMap<&str, f64>> = BTreeMap::new();
        for Job { test, limit, .. } in jobs {
            let file = test.split("::").next().unwrap_or(test);
            files.entry(file).or_default().insert(test, limit.as_secs_f64());
        }
        let outlines: BTreeMap<&Name, &PathBuf> =
            self.built.program.iter().map(|(name, it)| (name, &it.outline)).collect();
        let work = self.is_generated().then(|| own.path().join("work"));
        work.iter().try_for_each(fs::create_dir)?;
        let request = json!({
            "tree": self.built.tree,
            "outlines": outlines,
            "records": records,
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
        let answer: Result<BTreeMap<Name, Ending>, String> = self.environment.ask(
            self.python(own.path(), seed),
            "run",
            &request,
            own.path(),
            limit,
        )?;
        let run = |job: &Job| match &answer {
            Ok(endings) => record::run(endings.get(&job.test), &self.built.tree),
            Err(log) => record::crash(log, &self.built.tree),
        };
        Ok(jobs.iter().map(run).collect())
    }
}

impl Runner for Pytest<'_> {
    fn candidates(&self) -> BTreeSet<Name> {
        self.listing.tests.clone()
    }

    fn state(&self, dependency: &Dependency) -> DependencyState {
        let Checkout { settings, request, .. } = self.checkout;
        let given = format!("{:?}", (&settings.pytest_args, &request.config.tests.environment));
        self.built.state(
            dependency,
            self.environment,
            Digest::of_all([&self.listing.options, &given]),
        )
    }

    fn limit(&self, last_ms: Option<u32>) -> Duration {
        self.checkout.request.config.tests.timeout(last_ms, self.is_generated())
    }

    fn run(&self, jobs: &[Job]) -> Result<Vec<Run>> {
        self.checkout
            .progress
            .doing(&format!("running {}", crate::text::count(jobs.len(), "test")));
        self.round(jobs, 0, true)
    }

    /// A test that depends on the order of a set is flaky for its users, so reruns vary the hashes.
    fn repeat(&self, jobs: &[Job], times: u32, wants_traces: bool) -> Result<Vec<Vec<Run>>> {
        let mut all = vec![Vec::new(); jobs.len()];
        for round in 0..times {
            self.checkout.progress.doing(&format!("run {} of {times}", round + 1));
            let runs = self.round(jobs, if wants_traces { 0 } else { round }, wants_traces)?;
            all.iter_mut().zip(runs).for_each(|(all, run)| all.push(run));
        }
        Ok(all)
    }
}

/// Whether a pattern names the test, its class, its file or a folder above that.
fn any_of(patterns: &[String]) -> Result<impl Fn(&str) -> bool + use<>> {
    let regex = |pattern: &String| {
        let glob = wildcards::glob_to_regex(pattern.trim_start_matches("./").trim_end_matches('/'));
        fancy_regex::Regex::new(&format!(r"(?:^|/|::){glob}(?:$|/|::|\[)"))
    };
    let all = patterns.iter().map(regex).collect::<Result<Vec<_>, _>>()?;
    Ok(move |test: &str| all.iter().any(|regex| regex.is_match(test).unwrap_or(false)))
}

/// Runs of neighbours, which share their imports, of about equal time.
fn shares(jobs: &[Job], workers: usize) -> Vec<&[Job]> {
    let cost = |job: &Job| job.expected_ms.map_or(START_MS / 10, u64::from) + FORK_MS;
    let each = jobs.iter().map(cost).sum::<u64>().div_ceil(workers as u64).max(START_MS);
    let mut spent = 0;
    let stays = |job: &Job, _: &Job| {
        spent += cost(job);
        let is_full = spent >= each;
        spent *= u64::from(!is_full);
        !is_full
    };
    jobs.chunk_by(stays).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_names_a_folder_a_file_a_class_or_a_test() {
        let names = |pattern: &str| {
            super::any_of(&[pattern.into()]).unwrap()("tests/net/test_a.py::Slow::test_b[1]")
        };
        assert!(
            ["tests/net/", "test_?.py", "Slow", "test_b", "tests/**/test_a.py::Slow"].map(names)
                == [true; 5]
        );
        assert!(["tests/ne", "test_a", "test_c*"].map(names) == [false; 3]);
    }
}
