//! The Java front end: builds a revision, fills in its program, and runs its tests.

mod assets;
mod built;
mod bytecode;
mod class_path;
mod custom;
mod execution;
mod jar;
mod jdk;
mod log;
mod maven;
mod module;
mod patterns;
mod program;
mod run;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use built::Built;
pub use log::advice;
pub use maven::POM;
pub use run::Job;

use super::progress::Progress;
use super::snapshot::{self, Snapshot};
use super::workspace::Workspace;
use super::{Config, Request};
use crate::study::Run;
use class_path::ClassPath;
use execution::Execution;
use jar::Jars;
use jdk::Jdk;
use maven::Maven;
use module::Module;
use program::Analyser;

pub struct FrontEnd<'a> {
    config: &'a Config,
    workspace: &'a Workspace,
    jobs: usize,
    /// The root of the scratch checkout, and the project's folder in it.
    tree: PathBuf,
    folder: PathBuf,
    jdk: Jdk,
    maven: Maven,
    jars: Jars,
    analyser: Analyser,
}

impl<'a> FrontEnd<'a> {
    pub fn new(
        request: &'a Request,
        workspace: &'a Workspace,
        tree: &Path,
        subfolder: &Path,
    ) -> Result<Self> {
        Ok(Self {
            config: &request.config,
            workspace,
            jobs: request.jobs,
            tree: tree.to_owned(),
            folder: snapshot::normalised(&tree.join(subfolder)),
            jdk: Jdk::find(request.config.java.home.as_deref(), workspace)?,
            maven: Maven::default(),
            jars: Jars::default(),
            analyser: Analyser::default(),
        })
    }

    pub fn is_build_file(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        match &self.config.build.command {
            Some(command) => command.split_whitespace().any(|word| word.ends_with(name)),
            None => name == POM || path.contains(".mvn/"),
        }
    }

    /// The inner error is the log of a commit that does not build.
    pub fn build(
        &mut self,
        tracked: &[String],
        progress: &Progress,
    ) -> Result<Result<Built, String>> {
        let site = BuildSite {
            config: self.config,
            workspace: self.workspace,
            jdk: &self.jdk,
            folder: &self.folder,
        };
        let executions = match &self.config.build.command {
            _ if !self.folder.is_dir() => Err("The project's folder is not in this commit.".into()),
            Some(command) => custom::build(command, &site)?,
            None => self.maven.build(&site, progress)?,
        };
        match executions {
            Ok(executions) => self.examine(executions, tracked, progress).map(Ok),
            Err(output) => Ok(Err(log::tidy(&output, &self.tree))),
        }
    }

    fn examine(
        &mut self,
        executions: Vec<Execution>,
        tracked: &[String],
        progress: &Progress,
    ) -> Result<Built> {
        let mut modules: Vec<Module> = Vec::new();
        for mut execution in executions {
            execution.apply(&self.config.tests);
            let class_path = ClassPath::new(&execution.class_path, &self.tree, &mut self.jars)?;
            modules.push(Module::new(execution, class_path, &modules, &self.tree));
        }

        let mut snapshot = Snapshot::default();
        snapshot.add(&self.tree, jar::content_digest)?;
        let folders = module::class_folders(&modules);
        for folder in folders.iter().filter(|folder| !folder.path.starts_with(&self.tree)) {
            snapshot.add(&folder.path, jar::content_digest)?;
        }
        let classes = self.analyser.classes(&folders, &snapshot)?;
        let outside = self.analyser.outside(&classes, &modules, &self.jdk, self.workspace)?;
        let mut built = Built {
            tree: self.tree.clone(),
            platform: self.jdk.state(),
            sources: program::sources(&classes, tracked),
            tracked: tracked.to_vec(),
            candidates: Default::default(),
            entry_states: Default::default(),
            snapshot,
            modules,
            classes,
            outside,
        };
        built.find_candidates(progress)?;
        Ok(built)
    }

    /// One run for each job, in order. A run of no cases means that the class holds no tests.
    pub fn run(&self, built: &Built, jobs: &[Job], progress: &Progress) -> Result<Vec<Run>> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        run::Session::new(built, jobs, &self.jdk, self.workspace)?.run(jobs, self.jobs, progress)
    }
}

/// What a build needs to know.
struct BuildSite<'a> {
    config: &'a Config,
    workspace: &'a Workspace,
    jdk: &'a Jdk,
    folder: &'a Path,
}
