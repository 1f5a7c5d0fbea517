//! The Python sources that run within the project's environment, and the process that runs them.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

use crate::collect::languages::build_outcome::{BuildError, BuildResult};
use crate::collect::system::interruption::{RESUMES, ensure_room};
use crate::collect::system::process::{Process, was_killed};
use crate::collect::system::workspace::Workspace;
use crate::study::Digest;

macro_rules! sources {
    ($($name:literal),+ $(,)?) => {
        &[$((concat!($name, ".py"), include_str!(concat!("../../../../assets/python/", $name, ".py")))),+]
    };
}

const SOURCES: &[(&str, &str)] = sources!(
    "build_watcher/sitecustomize",
    "_rtscope/__init__",
    "_rtscope/__main__",
    "_rtscope/packages",
    "_rtscope/record/__init__",
    "_rtscope/record/files",
    "_rtscope/record/foreign_code",
    "_rtscope/record/imports",
    "_rtscope/record/journal",
    "_rtscope/record/places",
    "_rtscope/record/recorder",
    "_rtscope/record/stacks",
    "_rtscope/record/tracer",
    "_rtscope/record/watched",
    "_rtscope/run/__init__",
    "_rtscope/run/alone",
    "_rtscope/run/discovery",
    "_rtscope/run/forking",
    "_rtscope/run/results",
    "_rtscope/run/starting",
    "_rtscope/run/together",
    "_rtscope/source/__init__",
    "_rtscope/source/members",
    "_rtscope/source/names",
    "_rtscope/source/outline",
    "_rtscope/source/scope",
    "_rtscope/source/top_level",
);

/// The cached folder from which the plugin is imported.
pub fn folder(workspace: &Workspace) -> Result<PathBuf> {
    workspace.cached("plugin", Digest::of_all(SOURCES.iter().map(|(_, text)| text)), |folder| {
        for (name, text) in SOURCES {
            let file = folder.join(name);
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            fs::write(file, text)?;
        }
        Ok(())
    })
}

/// A server is a Python that has imported pytest, and forks to answer each question. The plugin's
/// `__main__.py` is its other side.
pub struct Server {
    process: Process,
    questions: ChildStdin,
    /// What it prints outside of any answer, as when it cannot start.
    log: tempfile::NamedTempFile,
}

impl Server {
    /// `python` must have the arguments for the plugin.
    pub fn start(mut python: Command, workspace: &Workspace) -> Result<Self> {
        let log = tempfile::NamedTempFile::new_in(&workspace.scratch)?;
        let output = File::create(log.path())?;
        python.stdin(Stdio::piped()).stdout(output.try_clone()?).stderr(output);
        let mut process = Process::spawn(&mut python)?;
        let questions = process.input().context("it has no pipe")?;
        Ok(Self { process, questions, log })
    }

    /// Has it work on the request in an empty `folder`, and returns what it printed. The second value
    /// says whether it is ready for another request.
    pub fn work(
        &mut self,
        request: &serde_json::Value,
        folder: &Path,
        limit: Duration,
    ) -> Result<(String, bool)> {
        fs::write(folder.join("request.json"), request.to_string())?;
        // If it has died, its log says why.
        let _ = self.questions.write_all(&[folder.as_os_str().as_encoded_bytes(), b"\n"].concat());
        let done = folder.join("done");
        let status = self.process.wait_until(limit, || done.exists())?;
        // That says nothing about the commit, so it must not be stored as a broken build.
        ensure!(
            !status.is_some_and(was_killed),
            "Python was killed, perhaps for lack of memory; {RESUMES}"
        );
        let logs = [self.log.path(), &folder.join("python.log")].map(fs::read);
        let mut printed: String =
            logs.iter().flatten().map(|it| String::from_utf8_lossy(it)).collect();
        if status.is_none() && !done.exists() {
            printed += &format!("\nStopped after {} seconds.", limit.as_secs());
        }
        ensure_room(folder)?;
        Ok((printed, done.exists()))
    }
}

/// The answer that a server has left in the folder. If there is none, this fails with what it printed.
pub fn answer_in<T: DeserializeOwned>(folder: &Path, printed: String) -> BuildResult<T> {
    let Ok(answer) = fs::read(folder.join("answer.json")) else {
        return Err(BuildError::Failed(printed));
    };
    let answer = serde_json::from_slice(&answer);
    Ok(answer.context("the plugin's answer is cut short; is the disk full?")?)
}
