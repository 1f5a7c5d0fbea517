//! Keeps generators and generated tests, which call arbitrary code, off the network and the disk.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::process;
use super::progress::Progress;
use super::workspace::Workspace;

/// Replaced by empty folders: programs expect to write to the one, and the other holds sockets.
const HIDDEN: [&str; 2] = ["/tmp", "/run"];

pub struct Sandbox {
    is_available: bool,
    cache: PathBuf,
}

impl Sandbox {
    pub fn find(workspace: &Workspace, progress: &Progress) -> Self {
        let mut sandbox = Self { is_available: true, cache: workspace.cache.clone() };
        let mut trial = sandbox.confine(Command::new("true"), &[], &[]);
        let trial = process::run(&mut trial, &workspace.log(), Duration::from_secs(30));
        sandbox.is_available = trial.as_ref().is_ok_and(|trial| trial.succeeded);
        if !sandbox.is_available {
            let why = trial.map_or("is not installed".into(), |trial| {
                format!("fails here ({})", trial.output.trim())
            });
            progress.warn(&format!(
                "bubblewrap {why}, so generators and their tests run in a scratch folder but can \
                 reach the network and write to your files"
            ));
        }
        sandbox
    }

    /// `readable` is what the command needs that may lie in a hidden folder.
    pub fn confine(&self, command: Command, writable: &[&Path], readable: &[PathBuf]) -> Command {
        if !self.is_available {
            return command;
        }
        let mut confined = Command::new("bwrap");
        confined.args([
            "--unshare-net",
            "--unshare-pid",
            "--unshare-ipc",
            "--new-session",
            "--die-with-parent",
        ]);
        confined.args([
            "--cap-drop",
            "ALL",
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--proc",
            "/proc",
        ]);
        for folder in HIDDEN.iter().filter(|folder| Path::new(folder).is_dir()) {
            confined.args(["--tmpfs", folder]);
        }
        let is_hidden = |path: &&PathBuf| HIDDEN.iter().any(|folder| path.starts_with(folder));
        let outside_cache = readable.iter().filter(|path| !path.starts_with(&self.cache));
        for path in outside_cache.chain([&self.cache]).filter(is_hidden) {
            confined.arg("--ro-bind-try").args([path, path]);
        }
        for path in writable {
            confined.arg("--bind").args([path, path]);
        }
        if let Some(folder) = command.get_current_dir() {
            confined.arg("--chdir").arg(folder);
        }
        confined.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        confined.arg("--").arg(command.get_program()).args(command.get_args());
        confined
    }
}
