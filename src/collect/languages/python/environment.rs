//! A virtual environment for one revision: cached libraries, and the project installed in place.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::interpreter::{Interpreter, TOOL_LIMIT};
use super::layout;
use super::requirements::Manifests;
use super::settings::PythonSettings;
use crate::collect::languages::build_outcome::{BuildError, BuildResult};
use crate::collect::request::Request;
use crate::collect::system::paths::relative;
use crate::collect::system::process;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::{Workspace, copy_files, emptied};
use crate::study::{Digest, Digester};

const PIP_INSTALL: [&str; 5] =
    ["install", "--quiet", "--no-input", "--disable-pip-version-check", "--no-warn-conflicts"];
const NATIVE_ENDINGS: [&str; 9] = ["c", "h", "cc", "cpp", "hpp", "pyx", "pxd", "rs", "build"];

/// A checkout is the scratch copy of the project, with the settings and folders for working on it.
pub struct Checkout<'a> {
    pub request: &'a Request,
    pub settings: &'a PythonSettings,
    pub workspace: &'a Workspace,
    pub progress: &'a Progress,
    /// The root of the scratch checkout.
    pub tree: &'a Path,
    /// The project's folder in it.
    pub folder: &'a Path,
}

impl Checkout<'_> {
    /// The path of a tracked file as seen from the project's folder, if it lies within that.
    pub fn within_folder(&self, path: &str) -> Option<String> {
        relative(&self.tree.join(path), self.folder)
    }
}

/// The installed libraries, as the plugin's `packages.py` lists them with their versions.
#[derive(Default, Deserialize)]
pub struct Packages {
    /// The distributions that provide each name that can be imported.
    pub providers: BTreeMap<String, String>,
    /// Pytest and its plugins.
    pub framework: Vec<String>,
    pub all: Vec<String>,
}

/// An environment is the virtual environment in which one revision after another is installed.
pub struct Environment<'a> {
    pub interpreter: Interpreter,
    workspace: &'a Workspace,
    /// The time limit of one call of pip.
    limit: Duration,
    folder: PathBuf,
    /// An environment that holds pip.
    pip: PathBuf,
    plugin: PathBuf,
    /// A digest of all that went into installing the project, if it is installed.
    installed: Option<Digest>,
    site_packages: PathBuf,
    /// The cached folder of libraries that is on the search path.
    libraries: Option<PathBuf>,
    pub packages: Packages,
}

impl<'a> Environment<'a> {
    pub fn new(
        interpreter: Interpreter,
        workspace: &'a Workspace,
        limit: Duration,
    ) -> Result<Self> {
        Ok(Self {
            pip: interpreter.pip(workspace)?,
            plugin: super::plugin::folder(workspace)?,
            interpreter,
            workspace,
            limit,
            folder: workspace.scratch.join("environment"),
            installed: None,
            site_packages: PathBuf::new(),
            libraries: None,
            packages: Packages::default(),
        })
    }

    /// Makes the environment fit the revision that is checked out. The project is installed anew
    /// only if something has changed that an installation reads.
    pub fn prepare(&mut self, checkout: &Checkout<'_>, tracked: &[String]) -> BuildResult<()> {
        let manifests = Manifests::read(checkout.folder);
        let key = installation_key(checkout, tracked);
        // Each checkout removes what the installation made in the tree, such as compiled
        // extensions. So those files are kept here.
        let made = self.workspace.scratch.join("made");
        if self.installed == Some(key) {
            copy_files(&made, checkout.tree, |_| true)?;
        } else {
            checkout.progress.doing("installing the project");
            self.install_project(checkout, &manifests)?;
            let tracked: HashSet<&str> = tracked.iter().map(String::as_str).collect();
            copy_files(checkout.tree, &emptied(made)?, |name| {
                !tracked.contains(name) && !name.contains("__pycache__")
            })?;
            self.installed = Some(key);
        }
        checkout.progress.doing("installing libraries");
        self.install_libraries(checkout, &manifests)
    }

    /// Makes the environment anew, and installs the project in place, without its libraries.
    fn install_project(
        &mut self,
        checkout: &Checkout<'_>,
        manifests: &Manifests<'_>,
    ) -> BuildResult<()> {
        (self.installed, self.libraries) = (None, None);
        let folder = emptied(self.folder.clone())?;
        self.site_packages = self.interpreter.make_environment(
            &folder,
            &["--without-pip"],
            &self.workspace.log(),
        )?;
        if !manifests.may_be_package() {
            return Ok(());
        }
        // Pip is run by its path: whatever is on the search path would get into the project's build.
        let mut pip = self.python(checkout.folder);
        pip.arg("-I").arg(self.interpreter.packages_of(&self.pip).join("pip")).args(PIP_INSTALL);
        pip.args(["--no-deps", "--use-pep517", "--editable", "."]);
        // A version that names the commit would need a new installation for each.
        pip.env("SETUPTOOLS_SCM_PRETEND_VERSION", "9999");
        forget_users_destination(&mut pip);
        let finished = process::run(&mut pip, &self.workspace.log(), self.limit)?;
        if !finished.succeeded && manifests.is_package() {
            return Err(BuildError::Failed(finished.output));
        }
        Ok(())
    }

    /// Puts the libraries that the revision requires on the search path, and lists them.
    fn install_libraries(
        &mut self,
        checkout: &Checkout<'_>,
        manifests: &Manifests<'_>,
    ) -> BuildResult<()> {
        let metadata = self.metadata()?;
        let requirements = manifests.requirements(checkout.settings, &metadata);
        let libraries = self.install(&requirements, checkout.folder)?;
        if self.libraries.as_ref() == Some(&libraries) {
            return Ok(());
        }
        let mut folders = vec![checkout.folder.to_owned()];
        let is_project_installed = !metadata.is_empty();
        if !is_project_installed {
            folders.push(checkout.folder.join("src"));
        }
        folders.push(libraries.clone());
        self.set_search_path(&folders)?;
        let scratch = &self.workspace.scratch;
        self.packages =
            self.ask(self.python(scratch), "packages", &json!({}), scratch, TOOL_LIMIT)?;
        self.libraries = Some(libraries);
        Ok(())
    }

    /// The `METADATA` file of the installed project. It is empty if the project is not installed.
    fn metadata(&self) -> Result<String> {
        let files =
            fs::read_dir(&self.site_packages)?.flatten().map(|it| it.path().join("METADATA"));
        Ok(files.flat_map(fs::read_to_string).collect())
    }

    /// Adds the folders, pip and the plugin to Python's search path. They come after the project's
    /// own entries, whose files sort before this one.
    fn set_search_path(&self, folders: &[PathBuf]) -> Result<()> {
        let line = |folder: &PathBuf| {
            let bytes: String = folder
                .as_os_str()
                .as_encoded_bytes()
                .iter()
                .map(|it| format!("\\x{it:02x}"))
                .collect();
            format!("import os, site; site.addsitedir(os.fsdecode(b'{bytes}'))\n")
        };
        let tools = [self.interpreter.packages_of(&self.pip), self.plugin.clone()];
        let lines: String = folders.iter().chain(&tools).map(line).collect();
        Ok(fs::write(self.site_packages.join("zz-rtscope.pth"), lines)?)
    }

    /// Returns the cached folder that holds these packages. If there is none, pip fills one, and
    /// works in the folder `from`.
    pub fn install(&self, requirements: &BTreeSet<String>, from: &Path) -> BuildResult<PathBuf> {
        let list: String = requirements.iter().map(|line| format!("{line}\n")).collect();
        let mut failure = None;
        let key = Digest::of_all([self.interpreter.key(), Digest::of(&list)]);
        let folder = self.workspace.cached("python", key, |folder| {
            let file = self.workspace.scratch.join("requirements.txt");
            fs::write(&file, &list)?;
            let mut pip = Command::new(self.pip.join("bin/python"));
            pip.current_dir(from)
                .args(["-Im", "pip"])
                .args(PIP_INSTALL)
                .arg("--target")
                .arg(folder)
                .arg("-r")
                .arg(file);
            forget_users_destination(&mut pip);
            let pip = process::run(&mut pip, &self.workspace.log(), self.limit)?;
            if !pip.succeeded {
                failure = Some(pip.output);
                // An error keeps the folder out of the cache.
                bail!("pip failed");
            }
            detach_scripts(&folder.join("bin"))
        });
        match failure {
            Some(log) => Err(BuildError::Failed(log)),
            None => Ok(folder?),
        }
    }

    /// The command for Python in `folder`, as in a shell in which the environment is activated.
    pub fn python(&self, folder: &Path) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let own = [&self.folder].into_iter().chain(&self.libraries).map(|it| it.join("bin"));
        let path = std::env::join_paths(own.chain(std::env::split_paths(&inherited)));
        let mut python = Command::new(self.folder.join("bin/python"));
        python
            .current_dir(folder)
            .env("PATH", path.unwrap_or(inherited))
            .env("VIRTUAL_ENV", &self.folder);
        python.envs([("PYTHONHASHSEED", "0"), ("PYTHONPATH", ""), ("PYTEST_ADDOPTS", "")]);
        python
    }

    /// Has the plugin answer a question, through files in `folder`. If it gives no answer, this
    /// fails with what it printed.
    pub fn ask<T: DeserializeOwned>(
        &self,
        mut python: Command,
        question: &str,
        request: &serde_json::Value,
        folder: &Path,
        limit: Duration,
    ) -> BuildResult<T> {
        let [asked, answered, log] =
            ["request.json", "answer.json", "python.log"].map(|it| folder.join(it));
        fs::write(&asked, request.to_string())?;
        fs::write(&answered, "")?;
        let finished = process::run(
            python.args(["-m", "_rtscope", question]).args([&asked, &answered]),
            &log,
            limit,
        )?;
        let answer = fs::read(&answered)?;
        if answer.is_empty() {
            return Err(BuildError::Failed(finished.output));
        }
        let answer = serde_json::from_slice(&answer);
        Ok(answer.context("the plugin's answer is cut short; is the disk full?")?)
    }
}

/// These variables would have pip install an old commit among the user's own packages.
fn forget_users_destination(pip: &mut Command) {
    for variable in ["PIP_PREFIX", "PIP_ROOT", "PIP_TARGET"] {
        pip.env_remove(variable);
    }
    pip.env("PIP_USER", "false");
}

/// A digest of what an installation reads: the manifests, native sources, whatever may give the
/// version, and the names of the top-level packages. The other Python files stay in their place,
/// so a change to them needs no new installation.
fn installation_key(checkout: &Checkout<'_>, tracked: &[String]) -> Digest {
    let mut digester = Digester::default();
    let mut top_level_names = BTreeSet::new();
    for file in tracked {
        let Some(path) = checkout.within_folder(file) else { continue };
        let (name, ending) = path.rsplit_once('.').unwrap_or((&path, ""));
        let content = || fs::read(checkout.tree.join(file)).unwrap_or_default();
        if layout::MANIFESTS.contains(&&*path)
            || NATIVE_ENDINGS.contains(&ending)
            || name.to_lowercase().ends_with("version")
            || path.contains("requirements")
        {
            digester.add(&path).add(content());
        } else if ending == "py" && !layout::is_test(&path) && !layout::is_aside(&path) {
            for line in String::from_utf8_lossy(&content()).lines() {
                let start = line.trim_start_matches('_').get(.."version".len());
                if start.is_some_and(|start| start.eq_ignore_ascii_case("version")) {
                    digester.add(line);
                }
            }
            let top_level_name = path.trim_start_matches("src/").split('/').next();
            top_level_names.extend(top_level_name.map(String::from));
        }
    }
    digester.add(Digest::of_all(top_level_names)).finish()
}

/// Makes the scripts in the folder run on whichever Python is first on the `PATH`. Pip has each
/// name the environment that installed it, and the cache outlasts that.
fn detach_scripts(folder: &Path) -> Result<()> {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let text = fs::read_to_string(&path).unwrap_or_default();
        if text.starts_with("#!")
            && text.contains("/bin/python")
            && let Some((_, rest)) = text.split_once('\n')
        {
            fs::write(path, format!("#!/usr/bin/env python\n{rest}"))?;
        }
    }
    Ok(())
}
