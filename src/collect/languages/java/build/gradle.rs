//! Builds with Gradle, and learns from each test task how it would run its tests.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::site::BuildSite;
use super::test_task::TestTask;
use super::{caches, own_run};
use crate::collect::external_suites::generation::last_words;
use crate::collect::languages::build_outcome::{BuildError, BuildResult};
use crate::collect::system::process;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::{Workspace, emptied};

/// A folder with any of these files holds a Gradle build.
pub const SCRIPTS: [&str; 4] =
    ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

const WRAPPER: &str = if cfg!(windows) { "gradlew.bat" } else { "gradlew" };
const INSTALLED: &str = if cfg!(windows) { "gradle.bat" } else { "gradle" };
const WRAPPER_SETTINGS: &str = "gradle/wrapper/gradle-wrapper.properties";
const INIT_SCRIPT: &str = include_str!("../../../../../assets/gradle/describe.gradle");
/// The folder, within the scratch folder, in which Gradle remembers what it has built.
const PROJECT_CACHE: &str = "gradle";
/// The task that the init script adds. It depends on every test task.
const ALL_TESTS: &str = "rtscopeTests";
const OPTIONS: [&str; 10] = [
    "--quiet",
    "--console=plain",
    "--daemon",
    // The init script reads the projects while their tasks run.
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.configuration-cache=false",
    "-Dorg.gradle.configureondemand=false",
    "-Dorg.gradle.isolated-projects=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    // News of a checkout could reach the daemon after the build has begun.
    "-Dorg.gradle.vfs.watch=false",
    // For when rtscope is killed. Otherwise the daemon ends as its registry is removed.
    "-Dorg.gradle.daemon.idletimeout=900000",
];

/// Whether the file at this path of the repository configures a Gradle build.
pub fn is_build_file(path: &str) -> bool {
    [".gradle", ".gradle.kts", "gradle.properties", ".lockfile"].iter().any(|it| path.ends_with(it))
        || path.starts_with("gradle/")
        || path.starts_with("buildSrc/")
}

/// Whether the folder holds a Gradle build.
pub fn builds(folder: &Path) -> bool {
    SCRIPTS.iter().any(|name| folder.join(name).is_file())
}

/// The builder for Gradle projects. It lives as long as a collection does.
#[derive(Default)]
pub struct Gradle {
    /// Whether the wrapper works, by the content of its settings.
    wrappers: HashMap<Vec<u8>, bool>,
}

impl Gradle {
    /// Builds the commit with an init script that stops each test task just before it would run
    /// its tests, and has it write a description of itself.
    pub fn build(
        &mut self,
        site: &BuildSite<'_>,
        progress: &Progress,
    ) -> BuildResult<Vec<TestTask>> {
        if !builds(site.folder) {
            return Err(BuildError::Failed("This commit has no Gradle build.".into()));
        }
        let scratch = &site.workspace.scratch;
        let settings = site.settings.gradle.clone().unwrap_or_default();
        let mut gradle = if settings.command.is_none() && self.has_wrapper(site, progress)? {
            wrapper(site)
        } else {
            command(settings.command.as_deref().unwrap_or(Path::new(INSTALLED)), site)
        };

        let answers = emptied(scratch.join("answers"))?;
        let describe = scratch.join("describe.gradle");
        fs::write(&describe, INIT_SCRIPT)?;
        let without_caches = scratch.join("no-caches.gradle");
        fs::write(&without_caches, caches::GRADLE_INIT_SCRIPT)?;
        gradle.arg("--init-script").arg(without_caches);
        gradle.args(OPTIONS).arg("--init-script").arg(describe).args([
            path_option("-Prtscope.answers=", &answers),
            path_option("--project-cache-dir=", &scratch.join(PROJECT_CACHE)),
            path_option("-Dorg.gradle.daemon.registry.base=", &scratch.join("daemons")),
        ]);
        if site.runs_tests {
            gradle
                .arg(path_option("-Prtscope.ownRun=", &own_run::write_settings(site)?))
                .arg("--continue");
        }
        gradle.args(&settings.args).args(["--no-build-cache", "--no-scan"]);
        if settings.tasks.is_empty() {
            gradle.arg(ALL_TESTS);
        } else {
            gradle.args(&settings.tasks);
        }

        let limit = site.settings.build.timeout();
        let finished = match process::run(&mut gradle, &site.workspace.log(), limit) {
            Ok(finished) => finished,
            Err(error) if error.root_cause().is::<std::io::Error>() => {
                return Err(error.context(
                    "Gradle is needed (put `gradle` on the PATH, or name it as gradle.command in \
                     the settings)",
                ).into());
            }
            Err(error) => return Err(error.into()),
        };
        let test_tasks = read_test_tasks(&answers)?;
        if !finished.succeeded && (!site.runs_tests || test_tasks.is_empty()) {
            // What follows "Try:" is advice on Gradle's own options.
            return Err(BuildError::Failed(
                finished.output.split("\n* Try:").next().unwrap_or_default().into(),
            ));
        }
        Ok(test_tasks)
    }

    /// Whether the commit has a Gradle wrapper that works. Each version of it is tried once.
    fn has_wrapper(&mut self, site: &BuildSite<'_>, progress: &Progress) -> Result<bool> {
        if !site.folder.join(WRAPPER).is_file() {
            return Ok(false);
        }
        let Ok(key) = fs::read(site.folder.join(WRAPPER_SETTINGS)) else { return Ok(false) };
        if !self.wrappers.contains_key(&key) {
            let finished = process::run(
                wrapper(site).arg("--version"),
                &site.workspace.log(),
                site.settings.build.timeout(),
            )?;
            if !finished.succeeded {
                let why = last_words(&finished.output);
                progress.warn(&format!(
                    "the project's wrapper does not work, so the installed Gradle builds:\n{}",
                    why.trim_end()
                ));
            }
            self.wrappers.insert(key.clone(), finished.succeeded);
        }
        Ok(self.wrappers[&key])
    }
}

/// Has the next build start from nothing.
pub fn forget(workspace: &Workspace) -> Result<()> {
    emptied(workspace.scratch.join(PROJECT_CACHE)).map(drop)
}

fn path_option(option: &str, path: &Path) -> OsString {
    OsString::from_iter([option.as_ref(), path.as_os_str()])
}

/// Reads the descriptions that the init script wrote. Each project's `test` task comes before its
/// other tasks, so that its tests go by their plain names.
fn read_test_tasks(answers: &Path) -> Result<Vec<TestTask>> {
    let mut all: Vec<TestTask> = Vec::new();
    for file in fs::read_dir(answers)? {
        all.push(
            serde_json::from_slice(&fs::read(file?.path())?)
                .context("Gradle's answer cannot be read")?,
        );
    }
    all.sort_by_key(|task| (task.module.clone(), task.id != "test", task.id.clone()));
    Ok(all)
}

/// The command that runs the project's wrapper. It goes through a shell, because the script is
/// often committed without its executable bit.
fn wrapper(site: &BuildSite<'_>) -> Command {
    let script = site.folder.join(WRAPPER);
    if !cfg!(unix) {
        return command(&script, site);
    }
    let needs_bash = fs::read_to_string(&script)
        .is_ok_and(|text| text.lines().next().is_some_and(|line| line.ends_with("bash")));
    let mut shell = command(Path::new(if needs_bash { "bash" } else { "sh" }), site);
    shell.arg(script);
    shell
}

fn command(program: &Path, site: &BuildSite<'_>) -> Command {
    let mut command = Command::new(program);
    site.jdk.export_to(command.current_dir(site.folder));
    command
}
