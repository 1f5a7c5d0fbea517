//! `rtscope collect`

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use super::options::{DEFAULT_STUDY, Options};
use super::{note, revision_list, usage};
use crate::collect::{self, Config, Request};
use crate::history::Window;
use crate::report;
use crate::study::Study;
use crate::text;

/// More test JVMs than this compete for memory sooner than they save time.
const DEFAULT_MAX_JOBS: usize = 4;

#[derive(clap::Args)]
#[command(
    after_help = "This runs the project's build and tests, and so its code. The checkout itself is never touched."
)]
pub struct Args {
    /// A git repository: a folder or a URL
    #[arg(value_name = "REPO")]
    repository: String,
    /// The newest N commits [default: the whole history]
    #[arg(long, value_name = "N", group = "start")]
    last: Option<NonZeroUsize>,
    /// Start at this commit
    #[arg(long, value_name = "REV", group = "start")]
    since: Option<String>,
    /// Exactly the commits in this file, one a line, oldest first
    #[arg(long, value_name = "FILE", group = "start")]
    revisions: Option<PathBuf>,
    /// End at this commit [default: HEAD]
    #[arg(long, value_name = "REV")]
    until: Option<String>,
    /// Leave out merge commits
    #[arg(long)]
    no_merges: bool,
    /// Settings in TOML: the JDK, another build, time limits
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Test JVMs at a time [default: one a core, at most 4]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(args: Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    if options.sample || !options.repo.is_empty() || !options.suite.is_empty() {
        return Err(usage("--sample, --repo and --suite are for commands that read a study"));
    }
    if options.project.len() > 1 || options.project.iter().any(|name| name.trim().is_empty()) {
        return Err(usage("collect takes one --project, with a name"));
    }
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let request = Request {
        repository: args.repository,
        study: options.study.clone().unwrap_or(DEFAULT_STUDY.into()),
        project: options.project.first().cloned(),
        window: Window {
            last: args.last.map(NonZeroUsize::get),
            since: args.since,
            until: args.until,
            listed: args.revisions.as_deref().map(revision_list::read).transpose()?,
            no_merges: args.no_merges,
        },
        config: args.config.as_deref().map(Config::read).transpose()?.unwrap_or_default(),
        jobs: args.jobs.map_or(cores.min(DEFAULT_MAX_JOBS), NonZeroUsize::get),
    };
    let project = collect::collect(&request)?;
    let opener = options
        .study
        .as_ref()
        .map_or("rtscope".into(), |path| format!("rtscope {}", path.display()));
    let commits = text::count(project.revisions.len(), "commit");
    note(&format!("The study holds {commits} of {}. Explore it with: {opener}", project.name));
    let study = Study { projects: vec![project] };
    Ok(report::summary(&options.scope(&study)).write(options.format, out)?)
}
