//! Opens all that a replay works with, and says early what is missing.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::external_suites::generated_tests::GeneratedTestsDir;
use super::languages::detect::{ensure_buildable, is_python};
use super::languages::java::toolchain::JavaToolchain;
use super::languages::java::{self, JavaBuilder, JavaFrontEnd};
use super::languages::snapshot::normalised;
use super::languages::{c, python};
use super::replay::Replay;
use super::settings::fingerprint::Fingerprint;
use super::settings::suite_spec::{Origin, SuiteSpec};
use super::system::process;
use super::system::progress::Progress;
use super::system::workspace::{Workspace, emptied};
use super::{Commits, Request, SavedSettings};
use crate::history::{History, WorkTree, public_source, remove_clones_with_credentials};
use crate::study::{Digest, Language, Project};

pub struct CollectionSetup<'a> {
    request: &'a Request,
    /// As it is shown: a URL has no credentials.
    repository: String,
    /// The folder of which the revisions are versions, if they are.
    base: Option<&'a Path>,
    /// Of a Python project.
    python: Option<python::Settings>,
    workspace: Workspace,
    pub history: History,
    /// The commits asked for, oldest first.
    pub window: Vec<String>,
}

impl<'a> CollectionSetup<'a> {
    pub fn open(request: &'a Request, commits: &'a Commits, purpose: &str) -> Result<Self> {
        let workspace = request.workspace(purpose)?;
        remove_clones_with_credentials(&workspace.cache.join("clones"))?;
        SavedSettings::protect_all(&request.generated_root)?;
        let (repository, is_c) = (&*commits.repository, request.config.c.is_some());
        ensure!(
            !is_c || request.suite_specs.is_empty(),
            "further suites are for Java and Python; the tests of a C program are its list"
        );
        let base = commits.versions.as_ref().map(|_| Path::new(repository));
        let (history, window) = match &commits.versions {
            Some(versions) => {
                ensure!(
                    is_c,
                    "--versions is for C programs; name the list of tests under [c] in a file given with --config"
                );
                let history = History::of_folders(
                    Path::new(repository),
                    versions,
                    &workspace.scratch.join("folders"),
                )?;
                let names = history.folder_names();
                (history, names)
            }
            None => {
                let history = workspace.history(repository)?;
                let ids = history.commits(&commits.window)?;
                (history, ids)
            }
        };
        ensure!(!window.is_empty(), "the window holds no commits");
        let config = &request.config;
        let is_named = is_c || config.gradle.is_some() || config.build.command.is_some();
        let python = match &config.python {
            None if !is_named && is_python(&history, &window)? => Some(python::Settings::default()),
            given => given.clone(),
        };
        let repository = public_source(repository);
        Ok(Self { request, repository, base, python, workspace, history, window })
    }

    /// For versions: covers the pool, and the folders that the project holds so far.
    pub fn content(&self, project: &Project) -> Result<Option<String>> {
        let Some((base, settings)) = self.base.zip(self.request.config.c.as_ref()) else {
            return Ok(None);
        };
        let folders = self.history.content_of(project.revisions.iter().map(|it| &*it.id));
        let pool = c::digest_of_pool(settings, base)?;
        Ok(Some(Digest::of_all(folders.into_iter().chain([pool])).to_string()))
    }

    pub fn language(&self) -> Language {
        match (&self.request.config.c, &self.python) {
            (Some(_), _) => Language::C,
            (_, Some(_)) => Language::PYTHON,
            _ => Language::JAVA,
        }
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.request.config, self.history.subfolder())
    }

    /// How the settings differ from those that the project was collected with, if they do.
    pub fn other_settings(&self, project: &Project) -> Result<Option<String>> {
        if project.revisions.is_empty() {
            return Ok(None);
        }
        let config = &self.request.config;
        let (platform, description) = match (&config.c, &self.python) {
            (_, Some(settings)) => {
                (python::PYTHON, python::Interpreter::find(settings, &self.workspace)?.description)
            }
            (Some(settings), _) => (
                c::COMPILER,
                c::identify(settings, &self.workspace)?.label.unwrap_or_default().to_string(),
            ),
            _ => (
                java::JDK,
                java::Jdk::find(config.java.home.as_deref(), &self.workspace)?.description,
            ),
        };
        let differences = self.fingerprint().differences(project, (platform, &description));
        Ok((!differences.is_empty()).then(|| {
            format!(
                "{} was collected with other settings: {}",
                project.name,
                differences.join(", ")
            )
        }))
    }

    /// `commits` is the whole project, whether or not `work` replays all of it.
    pub fn replay(
        &self,
        commits: &[String],
        progress: &Progress,
        work: impl FnOnce(&mut Replay<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { request, repository, base, python, workspace, history, window } = self;
        if history.descends_from(&window[0], &window[window.len() - 1])? {
            progress.warn("the list runs from new to old, so the history is replayed backwards");
        }
        let tree = WorkTree::create(history, &emptied(workspace.scratch.join("tree"))?)?;
        if let Some(settings) = &request.config.c {
            process::catch_interrupts()?;
            let place = (tree.root(), history.subfolder());
            let language = c::FrontEnd::new(request, settings, workspace, place, *base, progress)?;
            return work(&mut Replay::new(request, history, &tree, Box::new(language), progress));
        }

        let mut suite_specs = request.suite_specs.clone();
        if let Some(settings) = python {
            process::catch_interrupts()?;
            self.check(&mut suite_specs, commits, python::check)?;
            let (root, folder) =
                (tree.root().to_owned(), normalised(&tree.root().join(history.subfolder())));
            let checkout =
                python::Checkout { request, settings, workspace, progress, tree: root, folder };
            let language = python::FrontEnd::new(checkout, &suite_specs)?;
            return work(&mut Replay::new(request, history, &tree, Box::new(language), progress));
        }

        ensure_buildable(request, repository, history, window)?;
        let toolchain = JavaToolchain::find(request, workspace, progress)?;
        let tools = toolchain.tools();
        if let Some(tools) = tools {
            let tests_dir = |spec: &SuiteSpec| {
                GeneratedTestsDir::new(&request.generated_root, &request.project, &spec.name)
            };
            self.check(&mut suite_specs, commits, |spec| {
                java::check(spec, tools, &tests_dir(spec))
            })?;
        }
        let front_end =
            JavaBuilder::new(request, workspace, &toolchain.jdk, tree.root(), history.subfolder());
        let extras =
            tools.into_iter().flat_map(|tools| suite_specs.iter().map(move |spec| (spec, tools)));
        let language = JavaFrontEnd::new(front_end, extras.collect(), progress);
        work(&mut Replay::new(request, history, &tree, Box::new(language), progress))
    }

    fn check(
        &self,
        suite_specs: &mut [SuiteSpec],
        commits: &[String],
        check: impl Fn(&SuiteSpec) -> Result<()>,
    ) -> Result<()> {
        suite_specs.iter_mut().try_for_each(|spec| {
            let checked = self.resolve(spec, commits).and_then(|()| check(spec));
            checked.with_context(|| format!("the suite {}", spec.name))
        })
    }

    fn resolve(&self, spec: &mut SuiteSpec, commits: &[String]) -> Result<()> {
        if let Origin::Folder { written_at: Some(name), .. } = &mut spec.origin {
            match self.history.resolve(name)? {
                id if commits.contains(&id) || self.window.contains(&id) => *name = id,
                _ => bail!("it was written at {name}, which is not among the commits"),
            }
        }
        Ok(())
    }
}
