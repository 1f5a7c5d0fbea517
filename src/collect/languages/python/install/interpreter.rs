//! The Python that the project's tests run on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Checkout;
use super::tools::Tools;
use crate::collect::languages::python::settings::PythonSettings;
use crate::collect::system::process;
use crate::collect::system::workspace::Workspace;
use crate::study::Digest;
use crate::text;

/// The time limit for our own short commands, on a machine that may be very busy.
pub const TOOL_LIMIT: Duration = Duration::from_secs(300);
const MISSING: &str =
    "install Python 3.10 or later as `python3`, or name it as python.command in the settings";
const DESCRIBE_YOURSELF: &str = "import json, platform, sys; print(json.dumps([sys.executable, sys.base_prefix, \
    platform.python_implementation() + ' ' + platform.python_version(), sys.version_info[:2]]))";

/// An interpreter is an installed Python that is new enough for the plugin.
#[derive(Clone)]
pub struct Interpreter {
    pub program: PathBuf,
    /// Where it is installed.
    pub home: PathBuf,
    /// Its implementation and exact version.
    pub description: String,
    pub version: (u32, u32),
}

impl Interpreter {
    pub fn find(settings: &PythonSettings, workspace: &Workspace) -> Result<Self> {
        ensure!(cfg!(unix), "a Python project is collected on Linux, on macOS or in WSL");
        Self::named(settings.command.as_deref().unwrap_or(Path::new("python3")), workspace)
    }

    /// The first installed Python that meets one of the requests, which come in the order of preference.
    /// This one is tried before the others, and is the answer if none will do.
    pub(super) fn fitting(
        &self,
        requests: &[String],
        tools: &Tools<'_>,
        checkout: &Checkout<'_>,
    ) -> Result<Self> {
        let workspace = checkout.workspace;
        // The shims of pyenv fail for each version that is not active, so uv gets the versions themselves.
        let of_pyenv = std::env::var_os("PYENV_ROOT")
            .map(PathBuf::from)
            .or(dirs::home_dir().map(|it| it.join(".pyenv")));
        let mut of_pyenv: Vec<PathBuf> =
            (of_pyenv.iter().flat_map(|it| it.join("versions").read_dir()))
                .flatten()
                .flat_map(|version| Some(version.ok()?.path().join("bin")))
                .collect();
        of_pyenv.sort();
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = [self.home.join("bin")].into_iter().chain(std::env::split_paths(&inherited));
        let path =
            std::env::join_paths(folders.filter(|it| !it.ends_with("shims")).chain(of_pyenv))?;
        for request in requests {
            if *request == format!("{}.{}", self.version.0, self.version.1)
                || self.is_at_least(request)
            {
                return Ok(self.clone());
            }
            let mut uv = tools.uv(&workspace.scratch)?;
            uv.args(["python", "find", "--no-project", "--no-config", "--system"]);
            uv.args(["--python-preference=system", "--", request]).env("PATH", &path);
            let found = process::run(&mut uv, &workspace.log(), TOOL_LIMIT)?;
            match Self::named(Path::new(found.output.lines().last().unwrap_or_default()), workspace) {
                Ok(interpreter) if found.succeeded => return Ok(interpreter),
                _ => checkout.progress.warn(&format!(
                    "the project asks for Python {}, and none is installed that is also 3.10 or later",
                    text::printable(request)
                )),
            }
        }
        Ok(self.clone())
    }

    /// Whether the request is of the usual form, such as `>=3.9`, and this Python meets it.
    fn is_at_least(&self, request: &str) -> bool {
        let minor = request.strip_prefix(">=3.").and_then(|minor| minor.parse::<u32>().ok());
        minor.is_some_and(|minor| self.version >= (3, minor))
    }

    fn named(name: &Path, workspace: &Workspace) -> Result<Self> {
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
