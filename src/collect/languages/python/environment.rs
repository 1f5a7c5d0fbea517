//! A virtual environment for one revision: cached libraries, and the project installed in place.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::interpreter::{Interpreter, TOOL_LIMIT};
use super::requirements::Manifests;
use super::{Checkout, layout};
use crate::collect::system::process;
use crate::collect::system::workspace::{Workspace, copy_files, emptied};
use crate::study::{Digest, Digester};

const PIP_INSTALL: [&str; 5] =
    ["install", "--quiet", "--no-input", "--disable-pip-version-check", "--no-warn-conflicts"];
const NATIVE_ENDINGS: [&str; 9] = ["c", "h", "cc", "cpp", "hpp", "pyx", "pxd", "rs", "build"];

/// What `packages.py` says.
#[derive(Default, Deserialize)]
pub struct Packages {
    /// By the name under which they are imported.
    pub providers: BTreeMap<String, String>,
    pub framework: Vec<String>,
    pub all: Vec<String>,
}

pub struct Environment<'a> {
    pub interpreter: Interpreter,
    workspace: &'a Workspace,
    limit: Duration,
    folder: PathBuf,
    /// An environment that holds pip.
    pip: PathBuf,
    plugin: PathBuf,
    /// Of all that went into installing the project.
    installed: Option<Digest>,
    site_packages: PathBuf,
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

    /// The inner error is pip's log.
    pub fn prepare(
        &mut self,
        checkout: &Checkout<'_>,
        tracked: &[String],
    ) -> Result<Result<(), String>> {
        let manifests = Manifests::read(&checkout.folder);
        let (key, made) =
            (installation_key(checkout, tracked), self.workspace.scratch.join("made"));
        if self.installed == Some(key) {
            copy_files(&made, &checkout.tree, |_| true)?;
        } else {
            checkout.progress.doing("installing the project");
            (self.installed, self.libraries) = (None, None);
            let folder = emptied(self.folder.clone())?;
            self.site_packages = self.interpreter.make_environment(
                &folder,
                &["--without-pip"],
                &self.workspace.log(),
            )?;
            if manifests.may_be_package() {
                // By its path: whatever is on the search path would get into the project's build.
                let mut pip = self.python(&checkout.folder);
                pip.arg("-I")
                    .arg(self.interpreter.packages_of(&self.pip).join("pip"))
                    .args(PIP_INSTALL);
                // A version that names the commit would need a new installation for each.
                pip.args(["--no-deps", "--use-pep517", "--editable", "."])
                    .env("SETUPTOOLS_SCM_PRETEND_VERSION", "9999");
                forget_users_destination(&mut pip);
                let pip = process::run(&mut pip, &self.workspace.log(), self.limit)?;
                if !pip.succeeded && manifests.is_package() {
                    return Ok(Err(pip.output));
                }
            }
            // The next checkout removes what the installation made, such as compiled extensions.
            let tracked: HashSet<&str> = tracked.iter().map(|it| &**it).collect();
            copy_files(&checkout.tree, &emptied(made)?, |name| {
                !tracked.contains(name) && !name.contains("__pycache__")
            })?;
            self.installed = Some(key);
        }

        checkout.progress.doing("installing libraries");
        let metadata = self.metadata()?;
        let requirements = manifests.requirements(checkout.settings, &metadata);
        let libraries = match self.install(&requirements, &checkout.folder)? {
            Ok(libraries) => libraries,
            Err(log) => return Ok(Err(log)),
        };
        if self.libraries.as_ref() != Some(&libraries) {
            let mut folders = vec![checkout.folder.clone()];
            folders.extend(metadata.is_empty().then(|| checkout.folder.join("src")));
            folders.push(libraries.clone());
            self.set_search_path(&folders)?;
            let command = self.python(&self.workspace.scratch);
            match self.ask(command, "packages", &json!({}), &self.workspace.scratch, TOOL_LIMIT)? {
                Ok(packages) => (self.packages, self.libraries) = (packages, Some(libraries)),
                Err(log) => return Ok(Err(log)),
            }
        }
        Ok(Ok(()))
    }

    fn metadata(&self) -> Result<String> {
        let files =
            fs::read_dir(&self.site_packages)?.flatten().map(|it| it.path().join("METADATA"));
        Ok(files.flat_map(fs::read_to_string).collect())
    }

    /// After the project's own entries, whose files sort before this one.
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

    /// The cached folder that holds these packages. The inner error is pip's log.
    pub fn install(
        &self,
        requirements: &BTreeSet<String>,
        from: &Path,
    ) -> Result<Result<PathBuf, String>> {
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
            failure = (!pip.succeeded).then_some(pip.output);
            ensure!(failure.is_none(), "pip failed");
            detach_scripts(&folder.join("bin"))
        });
        failure.map_or_else(|| folder.map(Ok), |log| Ok(Err(log)))
    }

    /// As in a shell in which the environment is activated.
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

    /// Has the plugin answer, through files in `folder`. The inner error is what it printed instead.
    pub fn ask<T: DeserializeOwned>(
        &self,
        mut python: Command,
        question: &str,
        request: &serde_json::Value,
        folder: &Path,
        limit: Duration,
    ) -> Result<Result<T, String>> {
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
            return Ok(Err(finished.output));
        }
        serde_json::from_slice(&answer)
            .map(Ok)
            .context("the plugin's answer is cut short; is the disk full?")
    }
}

/// These variables would have pip install an old commit among the user's own packages.
fn forget_users_destination(pip: &mut Command) {
    for variable in ["PIP_PREFIX", "PIP_ROOT", "PIP_TARGET"] {
        pip.env_remove(variable);
    }
    pip.env("PIP_USER", "false");
}

/// Covers what an installation reads, beyond the Python files that stay in their place.
fn installation_key(checkout: &Checkout<'_>, tracked: &[String]) -> Digest {
    let mut digester = Digester::default();
    let mut tops = BTreeSet::new();
    for (file, path) in
        tracked.iter().filter_map(|it| Some((checkout.tree.join(it), checkout.within_folder(it)?)))
    {
        let (name, ending) = path.rsplit_once('.').unwrap_or((&path, ""));
        let content = || fs::read(&file).unwrap_or_default();
        if layout::MANIFESTS.contains(&&*path)
            || NATIVE_ENDINGS.contains(&ending)
            || name.to_lowercase().ends_with("version")
            || path.contains("requirements")
        {
            digester.add(&path).add(content());
        } else if ending == "py" && !layout::is_test(&path) && !layout::is_aside(&path) {
            let text = String::from_utf8_lossy(&content()).into_owned();
            let is_version = |line: &&str| {
                line.trim_start_matches('_')
                    .get(..7)
                    .is_some_and(|it| it.eq_ignore_ascii_case("version"))
            };
            text.lines().filter(is_version).for_each(|line| _ = digester.add(line));
            tops.extend(path.trim_start_matches("src/").split('/').next().map(String::from));
        }
    }
    digester.add(Digest::of_all(tops)).finish()
}

/// Pip has each script name the environment that installed it, and the cache outlasts that.
fn detach_scripts(folder: &Path) -> Result<()> {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let text = fs::read_to_string(&path).unwrap_or_default();
        if let Some((_, rest)) =
            text.split_once('\n').filter(|_| text.starts_with("#!") && text.contains("/bin/python"))
        {
            fs::write(path, format!("#!/usr/bin/env python\n{rest}"))?;
        }
    }
    Ok(())
}
