//! What the user asks of a collection.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

use super::external_suites::generated_tests::GeneratedTestsDir;
use super::settings::CollectionSettings;
use super::settings::suite_spec::SuiteSpec;
use super::system::progress::Progress;
use super::system::sandbox::{Sandbox, ensure_sandbox_works};
use super::system::workspace::Workspace;
use crate::history::Window;
use crate::study::{Digest, Project, Shard, Suite};

/// How often a test is rerun to see whether it is flaky, as in Paydar and Azamnouri (2019).
pub const DEFAULT_RERUNS: u32 = 10;
const AUDIT_SEED: u32 = 2016;

/// A request says where a collection is stored and how it works, whichever revisions it is of.
pub struct Request {
    /// The file of the study.
    pub study: PathBuf,
    /// The folder of the generated tests.
    pub generated_root: PathBuf,
    /// The name of the project in the study.
    pub project: String,
    pub settings: CollectionSettings,
    /// The external suites to record beside the project's own.
    pub suite_specs: Vec<SuiteSpec>,
    /// How many tests or compilers run at a time.
    pub jobs: usize,
    /// How often each test is rerun to see whether it is flaky, if that is asked for.
    pub reruns: Option<u32>,
    /// The revisions at which the tests that are not selected run too.
    pub audits: Audits,
    pub mutants: Option<MutantRequest>,
    /// Whether a project may go on with other settings than it was begun with.
    pub forces: bool,
    pub shard: Option<Shard>,
    /// Whether generators, external suites and mutants run outside the sandbox.
    pub is_sandbox_off: bool,
}

/// Which revisions are to be audited.
#[derive(Clone, Copy, PartialEq)]
pub enum Audits {
    None,
    /// A seeded sample of so many.
    Sample(usize),
    All,
}

impl Audits {
    /// The ones among these commits. The first has no baseline, and so needs no audit. A larger
    /// sample holds each smaller one.
    pub(super) fn among(self, commits: &[String]) -> HashSet<&str> {
        let mut later: Vec<&str> = commits.iter().skip(1).map(String::as_str).collect();
        match self {
            Self::None => later.clear(),
            Self::Sample(size) => {
                later.sort_by_cached_key(|id| Digest::of(format!("{AUDIT_SEED} {id}")));
                later.truncate(size);
            }
            Self::All => {}
        }
        later.into_iter().collect()
    }
}

/// The sample of mutants that is asked for.
pub struct MutantRequest {
    pub count: u32,
    /// The commit to mutate, as the user named it. `None` is the last that builds.
    pub commit: Option<String>,
    /// `None` is the seed of the mutants that the study has there, or else the usual one.
    pub seed: Option<u32>,
}

/// The commits to collect, or the variants of a program, which are replayed as commits are.
pub struct Commits {
    /// A folder or a URL.
    pub repository: String,
    pub window: Window,
    /// With this, `repository` is a plain folder, and each folder in here is a variant of it.
    pub versions: Option<PathBuf>,
}

impl Request {
    /// Whether it runs code that no developer of the project wrote: external suites, or mutants.
    pub(super) fn runs_foreign_code(&self) -> bool {
        !self.suite_specs.is_empty() || self.mutants.is_some()
    }

    /// Refuses if such code needs a sandbox that this machine cannot give.
    pub fn ensure_confinable(&self) -> Result<()> {
        if !self.runs_foreign_code() || self.is_sandbox_off {
            return Ok(());
        }
        ensure_sandbox_works()
    }

    /// `None` if only the project's own code runs, which needs no sandbox.
    pub(super) fn sandbox(
        &self,
        workspace: &Workspace,
        progress: &Progress,
    ) -> Result<Option<Sandbox>> {
        if !self.runs_foreign_code() {
            return Ok(None);
        }
        self.ensure_confinable()?;
        Ok(Some(Sandbox::new(self.is_sandbox_off, workspace, progress)))
    }

    /// The external suite of that name, if it is asked for.
    pub(super) fn suite_spec(&self, name: &str) -> Option<&SuiteSpec> {
        self.suite_specs.iter().find(|spec| spec.name == name)
    }

    /// Whether a suite other than the project's first is asked for.
    pub(super) fn asks_for(&self, suite: &Suite) -> bool {
        if suite.is_of_methods() {
            return self.settings.tests.methods;
        }
        self.suite_spec(&suite.name).is_some()
    }

    /// The indexes of the project's own suite and of the other suites that are asked for.
    pub(super) fn wanted_suites(&self, project: &Project) -> Vec<usize> {
        let mut wanted = Vec::new();
        for (index, suite) in project.suites.iter().enumerate() {
            if index == 0 || self.asks_for(suite) {
                wanted.push(index);
            }
        }
        wanted
    }

    /// The index of the first commit at which one of the wanted suites is not recorded.
    pub(super) fn first_unrecorded(&self, project: &Project) -> usize {
        let wanted = self.wanted_suites(project);
        wanted.iter().map(|index| project.suites[*index].recorded).min().unwrap_or(0)
    }

    /// Where the generated tests of that suite are kept.
    pub(super) fn generated_tests_dir(&self, suite: &str) -> GeneratedTestsDir {
        GeneratedTestsDir::new(&self.generated_root, &self.project, suite)
    }

    /// `purpose` tells apart the commands that may work for one study at the same time.
    pub(super) fn workspace(&self, purpose: &str) -> Result<Workspace> {
        Workspace::open(self.key(purpose))
    }

    /// Names the folders in the cache that belong to this study and project.
    pub(super) fn key(&self, purpose: &str) -> Digest {
        let study = std::path::absolute(&self.study).unwrap_or_else(|_| self.study.clone());
        let key =
            [study.as_os_str().as_encoded_bytes(), self.project.as_bytes(), purpose.as_bytes()];
        Digest::of_all(key.map(Digest::of))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_of_audits_leaves_out_the_first_commit_and_holds_each_smaller_one() {
        let commits: Vec<String> = (0..100).map(|number| number.to_string()).collect();
        let [ten, twenty, more] = [10, 20, 500].map(|size| Audits::Sample(size).among(&commits));
        assert_eq!([ten.len(), twenty.len(), more.len()], [10, 20, 99]);
        assert!(ten.is_subset(&twenty) && !more.contains("0"));
        assert_eq!(more, Audits::All.among(&commits));
        assert!(Audits::None.among(&commits).is_empty());
    }
}
