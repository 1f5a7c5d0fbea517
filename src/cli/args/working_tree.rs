//! `--working-tree`, for `select` and `why`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::options::Options;
use super::run_args::RunArgs;
use crate::cli::messages::usage;
use crate::collect;
use crate::history::History;
use crate::study::{Project, Study, Suite};

/// The options that ask about uncommitted edits.
#[derive(clap::Args)]
#[group(skip)]
pub struct WorkingTree {
    /// Answer for the uncommitted edits in this folder, or in --repo. This builds them, in a copy
    #[arg(long, conflicts_with = "commit")]
    pub working_tree: bool,
    /// With --working-tree: the settings that the study was collected with
    #[arg(long, value_name = "FILE", requires = "working_tree")]
    config: Option<PathBuf>,
}

impl WorkingTree {
    /// Reads the study. With `--working-tree`, it then has one project, whose last revision is the
    /// working tree.
    pub fn load(&self, options: &Options) -> Result<Study> {
        if !self.working_tree {
            return options.load_commits();
        }
        if options.suite.iter().any(|suite| suite != Suite::OWN) {
            return Err(usage("--working-tree answers for the project's own suite, mwt"));
        }
        let (folder, mut project) = checkout(options.load_commits()?, options)?;
        let request =
            RunArgs::with_config(self.config.clone()).request(options, project.name.clone())?;
        collect::add_working_tree(&request, &folder.to_string_lossy(), &mut project)?;
        Ok(Study { projects: vec![project] })
    }
}

/// Finds the one project whose last commit is in `--repo`, in this folder, or in a folder of the
/// project's name.
fn checkout(study: Study, options: &Options) -> Result<(PathBuf, Project)> {
    let mut found: Vec<(PathBuf, Project)> = Vec::new();
    for project in study.projects {
        let usual = [PathBuf::from("."), Path::new(".").join(&project.name)];
        let folders = if options.repo.is_empty() { &usual[..] } else { &options.repo };
        let last = project.last_built().map(|last| &project.revisions[last].id);
        let has_last = |folder: &&PathBuf| {
            last.is_some_and(|id| History::open(folder).is_ok_and(|it| it.resolve(id).is_ok()))
        };
        if let Some(folder) = folders.iter().find(has_last) {
            found.push((folder.clone(), project));
        }
    }
    let names: Vec<&str> = found.iter().map(|(_, project)| &*project.name).collect();
    match names[..] {
        [_] => Ok(found.remove(0)),
        [] => bail!(
            "this folder is no checkout that has the study's last commit; name one with --repo, or \
             record this one with `rtscope collect .`"
        ),
        _ => {
            bail!("the working tree could be that of {}; choose with --project", names.join(" or "))
        }
    }
}
