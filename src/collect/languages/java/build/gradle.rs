//! Builds with Gradle, and learns from each test task how it would run its tests.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::caches;
use super::test_task::TestTask;
use crate::collect::external_suites::generation::last_words;
use crate::collect::languages::java::BuildSite;
use crate::collect::system::process;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::emptied;

pub const SCRIPTS: [&str; 4] =
    ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

const WRAPPER: &str = if cfg!(windows) { "gradlew.bat" } else { "gradlew" };
const INSTALLED: &str = if cfg!(windows) { "gradle.bat" } else { "gradle" };
const WRAPPER_SETTINGS: &str = "gradle/wrapper/gradle-wrapper.properties";
const INIT_SCRIPT: &str = include_str!("../../../../../assets/gradle/describe.gradle");
/// The init script's own.
const ALL_TESTS: &str = "rtscopeTests";
const OPTIONS: [&str; 8] = [
    "--quiet",
    "--console=plain",
    "--daemon",
    // The init script reads the projects while their tasks run.
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.configuration-cache=false",
    "-Dorg.gradle.configureondemand=false",
    // News of a checkout could reach the daemon after the build has begun.
    "-Dorg.gradle.vfs.watch=false",
    // For when rtscope is killed. Otherwise the daemon ends as its registry is removed.
    "-Dorg.gradle.daemon.idletimeout=900000",
];

pub fn is_build_file(path: &str) -> bool {
    [".gradle", ".gradle.kts", "gradle.properties", ".lockfile"].iter().any(|it| path.ends_with(it))
        || path.starts_with("gradle/")
        || path.starts_with("buildSrc/")
}

pub fn builds(folder: &Path) -> bool {
    SCRIPTS.iter().any(|name| folder.join(name).is_file())
}

#[derive(Default)]
pub struct Gradle {
    /// Whether the wrapper works, by the content of its settings.
    wrappers: HashMap<Vec<u8>, bool>,
}

impl Gradle {
    pub fn build(
        &mut self,
        site: &BuildSite<'_>,
        progress: &Progress,
    ) -> Result<Result<Vec<TestTask>, String>> {
        if !builds(site.folder) {
            return Ok(Err("This commit has no Gradle build.".into()));
        }
        let (settings, scratch) =
            (site.config.gradle.clone().unwrap_or_default(), &site.workspace.scratch);
        let uses_wrapper = settings.command.is_none() && self.has_wrapper(site, progress)?;
        let mut gradle = match uses_wrapper {
            true => wrapper(site),
            false => command(settings.command.as_deref().unwrap_or(Path::new(INSTALLED)), site),
        };
        let (script, answers) =
            (scratch.join("describe.gradle"), emptied(scratch.join("answers"))?);
        fs::write(&script, INIT_SCRIPT)?;
        let without_caches = scratch.join("no-caches.gradle");
        fs::write(&without_caches, caches::GRADLE_INIT_SCRIPT)?;
        gradle.arg("--init-script").arg(without_caches);
        let with =
            |option: &str, path: &Path| OsString::from_iter([option.as_ref(), path.as_os_str()]);
        gradle.args(OPTIONS).arg("--init-script").arg(script).args([
            with("-Prtscope.answers=", &answers),
            with("--project-cache-dir=", &scratch.join("gradle")),
            with("-Dorg.gradle.daemon.registry.base=", &scratch.join("daemons")),
        ]);
        gradle
            .args(&settings.args)
            .args(["--no-build-cache", "--no-scan"])
            .args(&settings.tasks)
            .args(settings.tasks.is_empty().then_some(ALL_TESTS));
        let finished = process::run(&mut gradle, &site.workspace.log(), site.config.build.timeout()).map_err(|error| {
            match error.root_cause().is::<std::io::Error>() {
                true => error.context("Gradle is needed (put `gradle` on the PATH, or name it as gradle.command in the settings)"),
                false => error,
            }
        })?;
        if !finished.succeeded {
            return Ok(Err(finished.output.split("\n* Try:").next().unwrap_or_default().into()));
        }
        let test_tasks = read(&answers)?;
        for version in
            test_tasks.iter().filter_map(|it| it.java_version).filter(|it| *it != site.jdk.version)
        {
            progress.warn(&format!(
                "Gradle would run tests on Java {version}, and rtscope runs them on {}; set java.version = {version} in the settings",
                site.jdk.version
            ));
        }
        Ok(Ok(test_tasks))
    }

    fn has_wrapper(&mut self, site: &BuildSite<'_>, progress: &Progress) -> Result<bool> {
        let settings = fs::read(site.folder.join(WRAPPER_SETTINGS)).ok();
        let Some(key) = settings.filter(|_| site.folder.join(WRAPPER).is_file()) else {
            return Ok(false);
        };
        if !self.wrappers.contains_key(&key) {
            let cross_run = process::run(
                wrapper(site).arg("--version"),
                &site.workspace.log(),
                site.config.build.timeout(),
            )?;
            if !cross_run.succeeded {
                let why = last_words(&cross_run.output);
                progress.warn(&format!(
                    "the project's wrapper does not work, so the installed Gradle builds:\n{}",
                    why.trim_end()
                ));
            }
            self.wrappers.insert(key.clone(), cross_run.succeeded);
        }
        Ok(self.wrappers[&key])
    }
}

/// Each project's `test` first, so that its tests go by their plain names.
fn read(answers: &Path) -> Result<Vec<TestTask>> {
    let mut all: Vec<TestTask> = Vec::new();
    for file in fs::read_dir(answers)? {
        all.push(
            serde_json::from_slice(&fs::read(file?.path())?)
                .context("Gradle's answer cannot be read")?,
        );
    }
    all.sort_by_key(|it| (it.module.clone(), it.id != "test", it.id.clone()));
    Ok(all)
}

/// It is often committed without its executable bit.
fn wrapper(site: &BuildSite<'_>) -> Command {
    let script = site.folder.join(WRAPPER);
    if !cfg!(unix) {
        return command(&script, site);
    }
    let needs_bash = fs::read_to_string(&script)
        .is_ok_and(|it| it.lines().next().is_some_and(|it| it.ends_with("bash")));
    let mut shell = command(Path::new(if needs_bash { "bash" } else { "sh" }), site);
    shell.arg(script);
    shell
}

fn command(program: &Path, site: &BuildSite<'_>) -> Command {
    let mut command = Command::new(program);
    site.jdk.export_to(command.current_dir(site.folder));
    command
}
