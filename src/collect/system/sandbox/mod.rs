//! Confines generators and the tests that are no part of the project, which call arbitrary code.
//!
//! In the sandbox there is no network, and only the folders that a command is given are writable.
//! The user's home folder and environment variables are hidden too, because a generator copies
//! whatever a call returns into an assertion, and generated tests get published.

mod exposure;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Once;
use std::{env, fs};

use anyhow::{Result, bail};
use exposure::Exposure;

use super::progress::Progress;
use super::workspace::Workspace;

/// Replaced by empty folders: programs expect to write to the one, and the other holds sockets.
const EMPTIED: [&str; 2] = ["/tmp", "/run"];
/// The variables that confined code inherits, beside the locale's `LC_*`.
const INHERITED: [&str; 8] =
    ["HOME", "LANG", "LANGUAGE", "LD_LIBRARY_PATH", "LOGNAME", "PATH", "TZ", "USER"];
/// Folders in a home that many programs share, each in a folder of its own.
const SHARED_BY_PROGRAMS: [&str; 5] = [".cache", ".config", ".local", "lib", "share"];

/// The means to confine a command. Under `--no-sandbox` it leaves commands as they are.
pub struct Sandbox {
    is_off: bool,
    workspace_cache: PathBuf,
    /// The file in which the scratch checkout names the folder of git objects that it borrows.
    git_alternates: PathBuf,
    /// Canonical. `None` if the user has no home folder of their own.
    home: Option<PathBuf>,
}

/// Fails, naming the cure, unless bubblewrap can confine a command on this machine.
pub fn ensure_sandbox_works() -> Result<()> {
    let mut trial = bubblewrap();
    let problem = match trial.args(["--", "true"]).stdin(Stdio::null()).output() {
        Ok(trial) if trial.status.success() => return Ok(()),
        Ok(trial) => format!(
            "it fails here ({}). Allow unprivileged user namespaces on this machine or container",
            String::from_utf8_lossy(&trial.stderr).trim()
        ),
        Err(error) => format!(
            "`bwrap` cannot be started ({error}). Install it on Linux, as with `apt install bubblewrap`"
        ),
    };
    bail!(
        "generators and their tests, folders of tests and mutants run only in a sandbox. That needs \
         bubblewrap, and {problem}. Or give --no-sandbox, which lets that code reach the network \
         and read and change your files"
    )
}

/// The bubblewrap command, with the options that are the same for all that it confines.
fn bubblewrap() -> Command {
    let mut command = Command::new("bwrap");
    command.args(["--unshare-net", "--unshare-pid", "--unshare-ipc"]);
    command.args(["--new-session", "--die-with-parent", "--cap-drop", "ALL"]);
    command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
    command
}

impl Sandbox {
    /// With `is_off` it confines nothing, and the user is warned of that.
    pub fn new(is_off: bool, workspace: &Workspace, progress: &Progress) -> Self {
        if is_off {
            // Each project of a batch comes here.
            static WARNING: Once = Once::new();
            WARNING.call_once(|| {
                progress.warn(
                    "with --no-sandbox, generators and their tests, folders of tests and mutants can \
                     reach the network, read your environment, and read and change your files",
                );
            });
        }
        let home = dirs::home_dir().and_then(|home| home.canonicalize().ok());
        Self {
            is_off,
            workspace_cache: workspace.cache.clone(),
            git_alternates: workspace.scratch.join("tree/.git/objects/info/alternates"),
            home: home.filter(|home| home.is_dir() && home.parent().is_some()),
        }
    }

    /// What must be readable for a language's runtime that is installed in `folder` to work.
    ///
    /// One in the home folder may load libraries from beside it, as those of conda and Spack do. So
    /// this is the whole folder of the program that installed it, such as `~/.sdkman`.
    pub fn installation_of(&self, folder: &Path) -> Vec<PathBuf> {
        let mut all = vec![folder.to_owned()];
        let real = folder.canonicalize().unwrap_or_else(|_| folder.into());
        if let Some(home) = &self.home
            && let Ok(within_home) = real.strip_prefix(home)
        {
            let mut installer = home.clone();
            for name in within_home {
                installer.push(name);
                if !SHARED_BY_PROGRAMS.iter().any(|shared| name == *shared) {
                    break;
                }
            }
            all.push(installer);
        }
        all
    }

    /// `readable` is what the command needs that may lie in a hidden folder.
    pub fn confine(&self, command: Command, writable: &[&Path], readable: &[PathBuf]) -> Command {
        let in_place: Vec<[&Path; 2]> = writable.iter().map(|folder| [*folder; 2]).collect();
        self.confine_with_stand_ins(command, &in_place, readable)
    }

    pub fn is_off(&self) -> bool {
        self.is_off
    }

    /// Like [`Self::confine`]. Each writable folder comes with the path at which the command sees it.
    pub fn confine_with_stand_ins(
        &self,
        command: Command,
        writable: &[[&Path; 2]],
        readable: &[PathBuf],
    ) -> Command {
        if self.is_off {
            return command;
        }
        let mut confined = bubblewrap();
        let mut hidden: Vec<PathBuf> = EMPTIED.map(PathBuf::from).into();
        hidden.retain(|folder| folder.is_dir());
        hidden.extend(self.home.clone());
        for folder in &hidden {
            confined.arg("--tmpfs").arg(folder);
        }

        let mut exposure = Exposure::within(&hidden);
        exposure.add(&self.workspace_cache);
        exposure.add(Path::new(command.get_program()));
        let libraries = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        for path in readable.iter().cloned().chain(env::split_paths(&libraries)) {
            exposure.add(&path);
        }
        exposure.mount(&mut confined);
        // These hold the whole histories of other projects.
        let clones = self.workspace_cache.join("clones");
        if clones.is_dir() {
            confined.arg("--tmpfs").arg(&clones);
        }
        // Code may ask git for the project's version.
        if let Ok(objects) = fs::read_to_string(&self.git_alternates) {
            confined.args(["--ro-bind-try", &objects, &objects]);
        }
        for folder_and_place in writable {
            confined.arg("--bind").args(folder_and_place);
        }
        // Otherwise a test could leave a file there for the next test in its process to find.
        if let Some(home) = &self.home
            && !EMPTIED.iter().any(|folder| home == Path::new(folder))
        {
            confined.arg("--remount-ro").arg(home);
        }

        if let Some(folder) = command.get_current_dir() {
            confined.arg("--chdir").arg(folder);
        }
        confined.env_clear().envs(env::vars_os().filter(|(name, _)| is_inherited(name)));
        confined.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        confined.arg("--").arg(command.get_program()).args(command.get_args());
        confined
    }
}

fn is_inherited(variable: &OsStr) -> bool {
    INHERITED.iter().any(|name| variable == *name)
        || variable.as_encoded_bytes().starts_with(b"LC_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_installation_in_the_home_folder_brings_the_folder_of_its_installer() {
        let sandbox = Sandbox {
            is_off: false,
            workspace_cache: PathBuf::new(),
            git_alternates: PathBuf::new(),
            home: Some("/no/me".into()),
        };
        for (installation, widest) in [
            ("/no/me/.sdkman/candidates/java/17", "/no/me/.sdkman"),
            ("/no/me/.local/share/uv/python/3.12", "/no/me/.local/share/uv"),
            ("/no/jvm/17", "/no/jvm/17"),
        ] {
            assert_eq!(sandbox.installation_of(Path::new(installation)).pop(), Some(widest.into()));
        }
    }
}
