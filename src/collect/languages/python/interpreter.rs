//! The Python that the project's tests run on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::settings::PythonSettings;
use crate::collect::system::process;
use crate::collect::system::workspace::Workspace;
use crate::study::Digest;

/// The time limit for our own short commands, on a machine that may be very busy.
pub const TOOL_LIMIT: Duration = Duration::from_secs(300);
const MISSING: &str =
    "install Python 3.10 or later as `python3`, or name it as python.command in the settings";
const DESCRIBE_YOURSELF: &str = "import json, platform, sys; print(json.dumps([sys.executable, sys.base_prefix, \
    platform.python_implementation() + ' ' + platform.python_version(), sys.version_info[:2]]))";

/// An interpreter is an installed Python that is new enough for the plugin.
pub struct Interpreter {
    program: PathBuf,
    /// Where it is installed.
    pub home: PathBuf,
    /// Its implementation and exact version.
    pub description: String,
    version: (u32, u32),
}

impl Interpreter {
    pub fn find(settings: &PythonSettings, workspace: &Workspace) -> Result<Self> {
        ensure!(cfg!(unix), "a Python project is collected on Linux, on macOS or in WSL");
        let name = settings.command.as_deref().unwrap_or(Path::new("python3"));
        let said = process::run(
            Command::new(name).args(["-Ic", DESCRIBE_YOURSELF]),
            &workspace.log(),
            TOOL_LIMIT,
        )
        .with_context(|| format!("no Python was found ({MISSING})"))?
        .output;
        let (program, home, description, version) =
            serde_json::from_str(said.lines().last().unwrap_or_default()).ok().with_context(
                || format!("{} does not work: {}; {MISSING}", name.display(), said.trim()),
            )?;
        ensure!(version >= (3, 10), "{description} is too old; {MISSING}");
        Ok(Self { program, home, description, version })
    }

    /// A key for the cache, which tells it from any other interpreter on the machine.
    pub fn key(&self) -> Digest {
        Digest::of_all([self.home.as_os_str().as_encoded_bytes(), self.description.as_bytes()])
    }

    /// Makes a virtual environment in `folder`, and returns the folder for its packages.
    pub fn make_environment(&self, folder: &Path, options: &[&str], log: &Path) -> Result<PathBuf> {
        let mut venv = Command::new(&self.program);
        let venv =
            process::run(venv.args(["-Im", "venv"]).args(options).arg(folder), log, TOOL_LIMIT)?;
        ensure!(
            venv.succeeded,
            "{} cannot make a virtual environment:\n{}",
            self.description,
            venv.output.trim()
        );
        Ok(self.packages_of(folder))
    }

    pub fn packages_of(&self, environment: &Path) -> PathBuf {
        let name = if self.description.starts_with("PyPy") { "pypy" } else { "python" };
        let (major, minor) = self.version;
        environment.join(format!("lib/{name}{major}.{minor}/site-packages"))
    }

    /// A cached environment that holds pip.
    pub fn pip(&self, workspace: &Workspace) -> Result<PathBuf> {
        workspace.cached("pip", self.key(), |folder| {
            self.make_environment(folder, &[], &workspace.log()).map(drop)
        })
    }
}
