//! The virtual environment of one revision: cached libraries, and the repository's packages in place.

mod interpreter;
mod libraries;
mod manifests;
mod needs;
mod packages;
mod resolution;
mod tools;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::interpreter::{Interpreter, TOOL_LIMIT};
use self::manifests::Manifests;
use self::packages::BuiltPackage;
use self::resolution::Resolution;
use self::tools::Tools;
use super::layout;
use super::plugin::{self, Server};
use super::settings::PythonSettings;
use crate::collect::external_suites::generation::last_words;
use crate::collect::languages::build_outcome::{BuildError, BuildResult};
use crate::collect::languages::front_end::RevisionToBuild;
use crate::collect::request::Request;
use crate::collect::system::build_log;
use crate::collect::system::paths::relative;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::{Workspace, emptied};
use crate::study::Digest;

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

    /// The path as seen from the root, or the whole of it if it lies outside the tree.
    fn within_tree(&self, path: &Path) -> String {
        relative(path, self.tree).unwrap_or_else(|| path.display().to_string())
    }
}

/// An installer does the work of installing one revision. The other files here have its methods.
struct Installer<'a> {
    checkout: &'a Checkout<'a>,
    revision: &'a RevisionToBuild<'a>,
    tracked: &'a [String],
    manifests: Manifests,
    interpreter: &'a Interpreter,
    tools: &'a Tools<'a>,
    /// The folders of the tests' environment and of the plugin.
    environment: &'a Path,
    plugin: &'a Path,
    /// Whether the packages of the repository are to be built without the cache.
    is_from_nothing: bool,
}

impl Installer<'_> {
    /// Removes what a tool has left in the tree.
    fn restore_tree(&self) -> Result<()> {
        self.revision.tree.check_out(self.revision.commit)
    }

    fn warn(&self, message: &str, log: &str) {
        let log = build_log::tidy(log, self.checkout.tree);
        self.checkout.progress.warn(&format!("{message}:\n{}", last_words(&log)));
    }
}

/// Like [`Workspace::cached`], for work that can fail the build. That leaves nothing in the cache.
fn cached(
    workspace: &Workspace,
    kind: &str,
    key: Digest,
    fill: impl FnOnce(&Path) -> BuildResult<()>,
) -> BuildResult<PathBuf> {
    let mut failure = None;
    let folder = workspace.cached(kind, key, |folder| {
        failure = fill(folder).err();
        if failure.is_some() { Err(anyhow!("it could not be filled")) } else { Ok(()) }
    });
    failure.map_or_else(|| Ok(folder?), Err)
}

/// The installed libraries, as the plugin's `packages.py` lists them with their versions.
#[derive(Default, Serialize, Deserialize)]
pub struct Libraries {
    /// The distributions that provide each name that can be imported.
    pub providers: BTreeMap<String, String>,
    /// Pytest and its plugins.
    pub framework: Vec<String>,
    pub all: Vec<String>,
}

/// An environment is the virtual environment in which one revision after another is installed.
pub struct Environment<'a> {
    /// The Python of the settings, or else the first on the `PATH`.
    default_interpreter: Interpreter,
    /// The Python that was chosen for each list of versions that a revision has asked for.
    chosen: HashMap<Vec<String>, Interpreter>,
    pub interpreter: Interpreter,
    workspace: &'a Workspace,
    tools: Tools<'a>,
    folder: PathBuf,
    plugin: PathBuf,
    /// The plugins that pytest has missed, by a digest of the files that say what is required.
    missed_plugins: HashMap<Digest, BTreeSet<String>>,
    requirements_key: Digest,
    is_from_nothing: bool,
    /// The layout with which the project last turned out to be no package, so that this is tried once.
    refused_layout: Option<Digest>,
    packages: Vec<BuiltPackage>,
    resolution: Option<Resolution>,
    /// The folders that hold the libraries, and pip.
    pub library_folders: Vec<PathBuf>,
    pub libraries: Libraries,
    /// What the project's environment for tests sets, and then the settings.
    pub variables: BTreeMap<String, String>,
    /// The servers that wait for a question, and a digest of all that they read as they started.
    servers: Mutex<Vec<Server>>,
    start_up: Option<Digest>,
}

impl<'a> Environment<'a> {
    pub fn new(
        interpreter: Interpreter,
        workspace: &'a Workspace,
        limit: Duration,
    ) -> Result<Self> {
        let folder = workspace.scratch.join("environment");
        interpreter.make_environment(&folder, &["--without-pip"], &workspace.log())?;
        Ok(Self {
            tools: Tools::new(&interpreter, workspace, limit)?,
            plugin: plugin::folder(workspace)?,
            default_interpreter: interpreter.clone(),
            chosen: HashMap::new(),
            interpreter,
            workspace,
            folder,
            missed_plugins: HashMap::new(),
            requirements_key: Digest::of(""),
            is_from_nothing: false,
            refused_layout: None,
            packages: Vec::new(),
            resolution: None,
            library_folders: Vec::new(),
            libraries: Libraries::default(),
            variables: BTreeMap::new(),
            servers: Mutex::default(),
            start_up: None,
        })
    }

    /// Has the next revision build the packages of the repository without the cache.
    pub fn forget(&mut self) {
        self.is_from_nothing = true;
    }

    /// Makes the environment fit the revision that is checked out.
    pub fn prepare(
        &mut self,
        checkout: &Checkout<'_>,
        revision: &RevisionToBuild<'_>,
        tracked: &[String],
    ) -> BuildResult<()> {
        let manifests = Manifests::read(checkout.folder);
        self.choose_interpreter(checkout, manifests.python_requests())?;
        let installer = Installer {
            checkout,
            revision,
            tracked,
            manifests,
            interpreter: &self.interpreter,
            tools: &self.tools,
            environment: &self.folder,
            plugin: &self.plugin,
            is_from_nothing: std::mem::take(&mut self.is_from_nothing),
        };
        let mut packages = Vec::new();
        let layout = Some(installer.layout_key(checkout.folder));
        if installer.manifests.may_be_package() && self.refused_layout != layout {
            match installer.package(checkout.folder) {
                Err(BuildError::Failed(_)) if !installer.manifests.is_package() => {
                    self.refused_layout = layout;
                }
                built => packages.push(built?),
            }
        }
        let metadata = packages.first().map(|it| it.metadata("METADATA")).unwrap_or_default();
        self.requirements_key = installer.requirements_key();
        let plugins = self.missed_plugins.entry(self.requirements_key).or_default();
        let resolution = installer.resolution(self.requirements_key, &metadata, plugins)?;
        for folder in &resolution.packages {
            packages.push(installer.package(folder)?);
        }
        self.packages = packages;
        self.copy_made_files(checkout.tree)?;
        self.assemble(checkout, resolution, !metadata.is_empty())
    }

    /// Puts into the tree what the builds of its packages have made there, such as compiled extensions.
    pub fn copy_made_files(&self, tree: &Path) -> Result<()> {
        self.packages.iter().try_for_each(|it| it.copy("tree", tree, &self.workspace.scratch))
    }

    /// Notes the plugins that pytest lacked when it printed this. Returns whether any is new.
    pub fn add_missed_plugins(&mut self, output: &str) -> bool {
        let known = self.missed_plugins.entry(self.requirements_key).or_default();
        let count = known.len();
        known.extend(needs::plugins_missing_in(output));
        known.len() > count
    }

    /// The Python of the settings always wins. Otherwise it is the first that the project accepts.
    fn choose_interpreter(&mut self, checkout: &Checkout<'_>, requests: Vec<String>) -> Result<()> {
        if checkout.settings.command.is_some() {
            return Ok(());
        }
        if !self.chosen.contains_key(&requests) {
            let chosen = self.default_interpreter.fitting(&requests, &self.tools, checkout)?;
            self.chosen.insert(requests.clone(), chosen);
        }
        let chosen = &self.chosen[&requests];
        if chosen.key() != self.interpreter.key() {
            chosen.make_environment(
                &emptied(self.folder.clone())?,
                &["--without-pip"],
                &self.workspace.log(),
            )?;
            self.interpreter = chosen.clone();
        }
        Ok(())
    }

    /// Puts the packages and the libraries in the environment, and lists the libraries.
    fn assemble(
        &mut self,
        checkout: &Checkout<'_>,
        resolution: Resolution,
        is_installed: bool,
    ) -> BuildResult<()> {
        let site_packages = emptied(self.interpreter.packages_of(&self.folder))?;
        for script in fs::read_dir(self.folder.join("bin"))?.flatten().map(|it| it.path()) {
            if !script.is_symlink() {
                fs::remove_file(script)?;
            }
        }
        for package in &self.packages {
            package.copy("environment", &self.folder, &self.workspace.scratch)?;
        }
        let pip = self.interpreter.pip(self.workspace)?;
        self.library_folders =
            [&resolution.libraries, &pip].map(|it| self.interpreter.packages_of(it)).into();
        let mut search_path = vec![checkout.folder.to_owned()];
        if !is_installed {
            search_path.push(checkout.folder.join("src"));
        }
        search_path.extend(self.library_folders.iter().chain([&self.plugin]).cloned());
        // The files of the project's own entries sort before this one.
        fs::write(
            site_packages.join("zz-rtscope.pth"),
            search_path.iter().map(|it| adding(it)).collect::<String>(),
        )?;

        self.variables = resolution.variables.clone();
        self.variables.extend(checkout.request.settings.tests.environment.clone());
        let mut start_up: Vec<Vec<u8>> =
            fs::read_dir(&site_packages)?.flatten().flat_map(|it| fs::read(it.path())).collect();
        start_up.sort();
        start_up.push(format!("{:?}", self.variables).into());
        let start_up = Some(Digest::of_all(start_up));
        self.resolution = Some(resolution);
        if self.start_up != start_up {
            self.servers = Mutex::default();
            let key = Digest::of(format!("{:?}", (&self.library_folders, &self.plugin)));
            let listed = cached(self.workspace, "python-listing", key, |folder| {
                let request = json!({ "question": "packages", "folders": self.library_folders });
                let libraries: Libraries = self.ask(checkout, request)?;
                Ok(fs::write(folder.join("libraries.json"), serde_json::to_vec(&libraries)?)?)
            })?;
            self.libraries = serde_json::from_slice(&fs::read(listed.join("libraries.json"))?)?;
            self.start_up = start_up;
        }
        self.library_folders.push(site_packages);
        Ok(())
    }

    /// A digest of the libraries, the variables, and the version and entry points of each package.
    pub fn digest(&self) -> Digest {
        let metadata = self.metadata("METADATA");
        let versions = Vec::from_iter(metadata.lines().filter(|it| it.starts_with("Version: ")));
        Digest::of(format!("{:?}", (self.start_up, versions, self.metadata("entry_points.txt"))))
    }

    /// One file of the metadata of all the repository's packages, such as `entry_points.txt`.
    pub fn metadata(&self, name: &str) -> String {
        self.packages.iter().map(|it| it.metadata(name)).collect()
    }

    /// The name and version of the package, and its metadata if it is one of the repository's.
    pub fn metadata_of(&self, package: &str) -> Option<(String, String)> {
        let of_repository = self.packages.iter().map(|it| it.metadata("METADATA")).map(|text| {
            let field =
                |name: &str| text.lines().find_map(|it| it.strip_prefix(name)).unwrap_or("");
            (format!("{} {}", field("Name: "), field("Version: ")), text.clone())
        });
        let mut all =
            of_repository.chain(self.libraries.all.iter().map(|it| (it.clone(), it.clone())));
        all.find(|(label, _)| {
            label.split(' ').next().is_some_and(|it| manifests::plain(it) == package)
        })
    }

    /// The cached folder from which these libraries are imported. They are for a tool, and not for tests.
    pub fn install_apart(&self, requirements: &[&str]) -> BuildResult<PathBuf> {
        let key = Digest::of_all([self.interpreter.key(), Digest::of_all(requirements)]);
        cached(self.workspace, "python-tool", key, |folder| {
            let mut uv = self.tools.uv(&self.workspace.scratch)?;
            uv.args(["pip", "install", "--quiet", "--python"]).arg(&self.interpreter.program);
            self.tools.run(uv.arg("--target").arg(folder).args(requirements)).map(drop)
        })
    }

    /// The command for Python in `folder`, as in a shell in which the environment is activated.
    pub fn python(&self, folder: &Path) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let libraries = self.resolution.iter().map(|it| &it.libraries);
        let own = [&self.folder].into_iter().chain(libraries).map(|it| it.join("bin"));
        let path = std::env::join_paths(own.chain(std::env::split_paths(&inherited)));
        let mut python = Command::new(self.folder.join("bin/python"));
        python
            .current_dir(folder)
            .env("PATH", path.unwrap_or(inherited))
            .env("VIRTUAL_ENV", &self.folder);
        python.envs([("PYTHONHASHSEED", "0"), ("PYTHONPATH", ""), ("PYTEST_ADDOPTS", "")]);
        // Compiled files save most of the time that an import takes, and `Bytecode` must find them.
        python.env_remove("PYTHONDONTWRITEBYTECODE").env_remove("PYTHONPYCACHEPREFIX");
        python
    }

    /// The command that starts a server.
    pub fn server_command(&self, tree: &Path) -> Command {
        let mut python = self.python(&self.folder);
        python.envs(&self.variables).args(["-m", "_rtscope"]).arg(tree);
        python
    }

    /// Has a waiting server, or else a new one, work on the request in `folder`. Returns what it printed.
    pub fn work(
        &self,
        tree: &Path,
        request: &serde_json::Value,
        folder: &Path,
        limit: Duration,
    ) -> Result<String> {
        let waiting = self.servers.lock().expect("no thread panics with it").pop();
        let mut server = match waiting {
            Some(server) => server,
            None => Server::start(self.server_command(tree), self.workspace)?,
        };
        let (printed, is_ready) = server.work(request, folder, limit)?;
        if is_ready {
            self.servers.lock().expect("no thread panics with it").push(server);
        }
        Ok(printed)
    }

    /// Asks the plugin a question for which it runs no code of the project.
    pub fn ask<T: DeserializeOwned>(
        &self,
        checkout: &Checkout<'_>,
        mut request: serde_json::Value,
    ) -> BuildResult<T> {
        let folder = tempfile::tempdir_in(&self.workspace.scratch)?;
        request["current_folder"] = json!(folder.path());
        request["variables"] = json!({});
        plugin::answer_in(
            folder.path(),
            self.work(checkout.tree, &request, folder.path(), TOOL_LIMIT)?,
        )
    }
}

/// The line of a `.pth` file that adds the folder to the search path, whatever the locale is.
fn adding(folder: &Path) -> String {
    let bytes: String =
        folder.as_os_str().as_encoded_bytes().iter().map(|it| format!("\\x{it:02x}")).collect();
    format!("import os, site; site.addsitedir(os.fsdecode(b'{bytes}'))\n")
}
