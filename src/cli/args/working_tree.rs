//! `--working-tree`, for `select` and `why`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::options::Options;
use super::run_args::RunArgs;
use crate::cli::lookup;
use crate::cli::messages::usage;
use crate::collect;
use crate::history::History;
use crate::report::Wording;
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
        self.load_for_test(options, None)
    }

    /// Like [`Self::load`], but fails before the build if no test can have that name.
    pub fn load_for_test(&self, options: &Options, test: Option<&str>) -> Result<Study> {
        if !self.working_tree {
            return options.load_commits();
        }
        let suite = match &options.suite[..] {
            [] => Suite::OWN,
            [only] if only == Suite::OWN || only == Suite::OWN_METHODS => only,
            _ => {
                return Err(usage(
                    "--working-tree answers for the project's own suite, mwt, or else for mwt-methods",
                ));
            }
        };
        let (folder, mut project) = checkout(options.load_commits()?, options)?;
        if let Some(test) = test {
            reject_mistyped_test(&folder, &project, test)?;
        }
        let request =
            RunArgs::with_config(self.config.clone()).request(options, project.name.clone())?;
        collect::add_working_tree(&request, &folder.to_string_lossy(), &mut project, suite)?;
        Ok(Study { projects: vec![project] })
    }
}

/// A name that the study does not know may be that of a new test. Then each of its words is in a
/// known test's name, or in the path or the text of an edited file. An edit of the build may also
/// bring in a file that was there before, so with edits the paths of all files count.
fn reject_mistyped_test(folder: &Path, project: &Project, name: &str) -> Result<()> {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
    }
    let tests = project.suites.iter().flat_map(|suite| suite.tests.names());
    let known = tests.map(|test| (&**test, Wording::of(&project.language))).collect();
    let (Err(error), Some(last)) = (lookup::test(&known, name), project.last_built()) else {
        return Ok(());
    };
    let (history, id) = (History::open(folder)?, &project.revisions[last].id);
    let edited = history.edited_since(id)?;
    if edited.is_empty() {
        return Err(error);
    }
    // The parameters of a case may be computed, and a line of a list is known by its number.
    let without_parameters = name.split('[').next().unwrap_or(name);
    let mut unseen: BTreeSet<&str> = words(without_parameters).collect();
    unseen.retain(|word| word.parse::<u32>().is_err());
    let mut see = |text: &str| {
        for word in words(text) {
            unseen.remove(word);
        }
    };
    for test in known.keys() {
        see(test);
    }
    for path in history.contents(id)?.keys() {
        see(path);
    }
    for file in edited.iter().filter(|file| file.is_file()) {
        see(&file.to_string_lossy());
        see(&String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()));
    }
    if unseen.is_empty() { Ok(()) } else { Err(error) }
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
