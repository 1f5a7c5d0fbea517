//! Opens all that a replay works with, and says early what is missing.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::java::{self, FrontEnd, Replayed};
use super::kit::Kit;
use super::plan::{Origin, Plan};
use super::progress::Progress;
use super::replay::Replay;
use super::settings::Fingerprint;
use super::shelf::Shelf;
use super::workspace::{Workspace, emptied};
use super::{Commits, Request, c, process};
use crate::history::{History, WorkTree};
use crate::study::{Digest, Project};

pub struct Site<'a> {
    request: &'a Request,
    repository: &'a str,
    /// The folder of which the revisions are versions, if they are.
    base: Option<&'a Path>,
    workspace: Workspace,
    pub history: History,
    /// The commits asked for, oldest first.
    pub window: Vec<String>,
}

impl<'a> Site<'a> {
    pub fn open(request: &'a Request, commits: &'a Commits, purpose: &str) -> Result<Self> {
        let workspace = request.workspace(purpose)?;
        let (repository, is_c) = (&*commits.repository, request.config.c.is_some());
        ensure!(
            !is_c || request.plans.is_empty(),
            "further suites are for Java; the tests of a C program are its list"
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
        Ok(Self { request, repository, base, workspace, history, window })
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

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.request.config, self.history.subfolder())
    }

    /// How the settings differ from those that the project was collected with, if they do.
    pub fn other_settings(&self, project: &Project) -> Result<Option<String>> {
        if project.revisions.is_empty() {
            return Ok(None);
        }
        let config = &self.request.config;
        let (platform, description) = match &config.c {
            Some(settings) => (
                c::COMPILER,
                c::identify(settings, &self.workspace)?.label.unwrap_or_default().to_string(),
            ),
            None => (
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
        let Self { request, repository, base, workspace, history, window } = self;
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

        ensure_buildable(request, repository, history, window)?;
        let kit = Kit::find(request, workspace, progress)?;
        let tools = kit.tools();
        let mut plans = request.plans.clone();
        for (plan, tools) in plans.iter_mut().zip(std::iter::repeat(tools).map_while(|tools| tools))
        {
            let shelf = Shelf::new(&request.shelves, &request.project, &plan.name);
            let checked =
                self.resolve(plan, commits).and_then(|()| java::check(plan, tools, &shelf));
            checked.with_context(|| format!("the suite {}", plan.name))?;
        }

        let front_end =
            FrontEnd::new(request, workspace, &kit.jdk, tree.root(), history.subfolder());
        let extras =
            tools.into_iter().flat_map(|tools| plans.iter().map(move |plan| (plan, tools)));
        let language = Replayed::new(front_end, extras.collect(), progress);
        work(&mut Replay::new(request, history, &tree, Box::new(language), progress))
    }

    fn resolve(&self, plan: &mut Plan, commits: &[String]) -> Result<()> {
        if let Origin::Folder { written_at: Some(name), .. } = &mut plan.origin {
            match self.history.resolve(name)? {
                id if commits.contains(&id) || self.window.contains(&id) => *name = id,
                _ => bail!("it was written at {name}, which is not among the commits"),
            }
        }
        Ok(())
    }
}

pub fn ensure_buildable(
    request: &Request,
    repository: &str,
    history: &History,
    commits: &[String],
) -> Result<()> {
    let mut has_pom = commits.iter().rev().map(|id| history.has_file(id, java::POM));
    ensure!(
        request.config.build.command.is_some()
            || has_pom.find(|found| !matches!(found, Ok(false))).transpose()?.is_some(),
        "{repository} has no pom.xml in these commits; for any other build, name its command, class \
         folders and class path under [build] in a file given with --config, or for a C \
         program its list of tests under [c]"
    );
    Ok(())
}
