//! Opens all that a replay works with, and says early what is missing.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::java::{self, FrontEnd, Jdk, Tools};
use super::plan::{Origin, Plan};
use super::progress::Progress;
use super::replay::Replay;
use super::sandbox::Sandbox;
use super::workspace::Workspace;
use super::{Request, process};
use crate::history::{self, History, WorkTree};
use crate::study::Digest;

pub struct Site<'a> {
    request: &'a Request,
    workspace: Workspace,
    pub history: History,
    /// The commits asked for, oldest first.
    pub window: Vec<String>,
}

impl<'a> Site<'a> {
    /// `purpose` tells apart the runs that may work for one study at the same time.
    pub fn open(request: &'a Request, purpose: &str) -> Result<Self> {
        let study = std::path::absolute(&request.study)?;
        let key = [
            study.as_os_str().as_encoded_bytes(),
            request.project_name().as_bytes(),
            purpose.as_bytes(),
        ]
        .map(Digest::of);
        let workspace = Workspace::open(Digest::of_all(key))?;
        let history = match &request.repository {
            url if history::is_url(url) => {
                History::open(&history::mirror(url, &workspace.cache.join("clones"))?)?
            }
            folder => History::open(Path::new(folder))?,
        };
        let window = history.commits(&request.window)?;
        ensure!(!window.is_empty(), "the window holds no commits");
        Ok(Self { request, workspace, history, window })
    }

    /// `commits` is the whole project, whether or not `work` replays all of it.
    pub fn replay(
        &self,
        commits: &[String],
        progress: &Progress,
        work: impl FnOnce(&mut Replay<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { request, workspace, history, window } = self;
        if history.descends_from(&window[0], &window[window.len() - 1])? {
            progress.warn("the list runs from new to old, so the history is replayed backwards");
        }
        if request.config.build.command.is_none() {
            let mut has_pom = window.iter().rev().map(|id| history.has_file(id, java::POM));
            ensure!(
                has_pom.find(|found| !matches!(found, Ok(false))).transpose()?.is_some(),
                "{} has no pom.xml in these commits; for any other build, name its command, class \
                 folders and class path under [build] in a file given with --config",
                request.repository
            );
        }
        process::catch_interrupts()?;

        let jdk = Jdk::find(request.config.java.home.as_deref(), workspace)?;
        let generator_home =
            request.config.generators.java_home.as_deref().filter(|_| !request.plans.is_empty());
        let generator_jdk =
            generator_home.map(|home| Jdk::find(Some(home), workspace)).transpose()?;
        let sandbox = (!request.plans.is_empty()).then(|| Sandbox::find(workspace, progress));
        let project = request.project_name();
        let tools = sandbox.as_ref().map(|sandbox| Tools {
            request,
            workspace,
            sandbox,
            project: &project,
            project_jdk: &jdk,
            generator_jdk: generator_jdk.as_ref().unwrap_or(&jdk),
            progress,
        });
        let mut plans = request.plans.clone();
        for (plan, tools) in plans.iter_mut().zip(std::iter::repeat(tools).map_while(|tools| tools))
        {
            let checked = self.resolve(plan, commits).and_then(|()| java::check(plan, tools));
            checked.with_context(|| format!("the suite {}", plan.name))?;
        }

        let tree = WorkTree::create(history, &workspace.scratch.join("tree"))?;
        let front_end = FrontEnd::new(request, workspace, &jdk, tree.root(), history.subfolder());
        let extras =
            tools.into_iter().flat_map(|tools| plans.iter().map(move |plan| (plan, tools)));
        work(&mut Replay::new(
            &request.config,
            history,
            &tree,
            front_end,
            extras.collect(),
            progress,
        ))
    }

    fn resolve(&self, plan: &mut Plan, commits: &[String]) -> Result<()> {
        if let Origin::Folder { written_at: Some(name), .. } = &mut plan.origin {
            match self.history.resolve(name)? {
                id if commits.contains(&id) => *name = id,
                _ => bail!("it was written at {name}, which is not among the commits"),
            }
        }
        Ok(())
    }
}
