//! A Maven that keeps running after a build, so that the next build finds a warm JVM.
//! `Resident.java` is its other half.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::caches;
use super::test_task::TestTask;
use crate::collect::system::process::{self, Process, Started};

const REQUEST: &str = "build";
const ANSWER: &str = "built";
const EXECUTIONS: &str = "executions.jsonl";

/// A temporary folder with the files through which rtscope and one Maven talk. rtscope creates
/// `build` to ask for a build; Maven writes the test tasks, and then creates `built`.
pub struct DaemonFiles(TempDir);

impl DaemonFiles {
    pub fn new(scratch: &Path) -> Result<Self> {
        Ok(Self(tempfile::tempdir_in(scratch)?))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Starts Maven on its first build. With `may_stay`, it may keep running if that build
    /// succeeds.
    pub fn start(&self, maven: &mut Command, may_stay: bool, limit: Duration) -> Result<Started> {
        maven.env("RTSCOPE_EXECUTIONS", self.path(EXECUTIONS)).env_remove("RTSCOPE_RESIDENT");
        if may_stay {
            maven.env("RTSCOPE_RESIDENT", self.0.path());
        }
        process::run_until(maven, &self.path("log"), limit, || self.path(ANSWER).exists())
    }

    /// Asks the running Maven for another build, and returns whether that succeeded. If it did not,
    /// only a new Maven can tell whether the commit is to blame.
    pub fn build_again(&self, maven: &mut Process, limit: Duration) -> Result<bool> {
        fs::remove_file(self.path(ANSWER))?;
        fs::write(self.path(EXECUTIONS), "")?;
        fs::write(self.path(REQUEST), "")?;
        maven.wait_until(limit, || self.path(ANSWER).exists())?;
        Ok(self.path(ANSWER).exists())
    }

    /// The test tasks of the latest build.
    pub fn test_tasks(&self) -> Result<Vec<TestTask>> {
        self.test_tasks_with(str::to_owned)
    }

    /// The same, after `rewrite` has changed the text that describes them.
    pub fn test_tasks_with(&self, rewrite: impl Fn(&str) -> String) -> Result<Vec<TestTask>> {
        let lines = fs::read_to_string(self.path(EXECUTIONS))
            .context("Maven did not load rtscope's extension, which needs Maven 3.2 or later")?;
        let mut test_tasks: Vec<TestTask> =
            rewrite(&lines).lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        for test_task in &mut test_tasks {
            let properties = &mut test_task.system_properties;
            properties.retain(|name, value| !caches::is_our_maven_property(name, value));
        }
        // A parallel build reports its modules in any order.
        test_tasks.sort_by(|a, b| a.module.cmp(&b.module));
        Ok(test_tasks)
    }
}

/// A running Maven that waits to be asked for the next build.
pub struct MavenDaemon {
    pub maven: Process,
    pub files: DaemonFiles,
    /// The content of the files that Maven reads only as it starts.
    pub started_with: Vec<Vec<u8>>,
}
