//! `rtscope import`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::cli::args::options::{DEFAULT_STUDY, Options, one_of};
use crate::cli::args::revision_list;
use crate::cli::messages::{note, usage, warn};
use crate::history::History;
use crate::import::{self, GivenOrder, Request};
use crate::report::pages::summary::OVERVIEW;
use crate::store::Writer;
use crate::study::ImportSource;
use crate::study::Study;
use crate::text;

/// The options of `rtscope import`.
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "FORMAT", value_parser = one_of::<ImportSource>())]
    source: ImportSource,
    /// A folder for each revision, named after it; for finerts and csv, files or their folder
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The one revision that all the paths are of
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// The paths, or the rows of a table, are oldest first
    #[arg(long, conflicts_with = "revisions")]
    in_order: bool,
    /// A file that lists the revisions oldest first, as `git rev-list --reverse HEAD` does
    #[arg(long, value_name = "FILE")]
    revisions: Option<PathBuf>,
    /// Overwrite the outcomes, durations and selections that the study has for these commits
    #[arg(long)]
    replace: bool,
}

fn only<T: Clone>(flag: &str, all: &[T]) -> Result<Option<T>> {
    if all.len() > 1 {
        Err(usage(&format!("import takes one {flag}")))
    } else {
        Ok(all.first().cloned())
    }
}

/// What is wrong with the flags, if anything.
fn misuse(args: &Args, options: &Options) -> Option<&'static str> {
    let mut names = options.project.iter().chain(&options.suite).chain(&args.commit);
    let has_checksums = !matches!(args.source, ImportSource::Junit | ImportSource::Csv);
    let names_or_orders =
        !options.technique.is_empty() || args.commit.is_some() || args.revisions.is_some();
    if options.sample {
        Some("import adds to --study, and the built-in sample stays as it is")
    } else if names.any(|name| name.trim().is_empty()) {
        Some("a name must not be empty")
    } else if options.suite.iter().any(|it| it.contains('+') || it.ends_with("-all")) {
        Some("that --suite would be read as a union of suites")
    } else if args.source == ImportSource::FineRts && names_or_orders {
        Some("these files name their techniques and commits themselves")
    } else if has_checksums && options.technique.iter().any(|it| it.counts_methods()) {
        Some("this format's selections are by file; give them another name")
    } else {
        None
    }
}

fn request(args: Args, options: &Options) -> Result<Request> {
    let technique = only("--technique", &options.technique)?;
    if let Some(problem) = misuse(&args, options) {
        return Err(usage(problem));
    }
    let order = match &args.revisions {
        Some(path) => {
            let names = revision_list::read(path)?.into_iter().map(|(_, name)| name);
            Some(GivenOrder::Listed(names.collect()))
        }
        None if args.in_order => Some(GivenOrder::AsTheyCome),
        None => None,
    };
    Ok(Request {
        source: args.source,
        paths: args.paths,
        commit: args.commit,
        project: only("--project", &options.project)?,
        suite: only("--suite", &options.suite)?,
        technique,
        history: only("--repo", &options.repo)?.map(|it| History::open(&it)).transpose()?,
        order,
        replaces: args.replace,
    })
}

pub fn run(args: Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let request = request(args, options)?;
    let path = options.study.clone().unwrap_or(DEFAULT_STUDY.into());
    let writer = Writer::open(&path)?;
    let (mut study, mut notes) = (writer.load()?, Vec::new());
    let imported = import::import(&request, &mut study, &mut notes)?;
    writer.replace(&study)?;

    for message in &notes {
        warn(message);
    }
    let projects =
        study.projects.into_iter().enumerate().filter(|(index, _)| imported.contains(index));
    let mut study = Study { projects: projects.map(|(_, project)| project).collect() };
    for suite in study.projects.iter_mut().flat_map(|project| &mut project.suites) {
        suite.keep(options.keep);
    }
    let held = match &study.projects[..] {
        [only] => {
            format!("{} of {}", text::count(only.revisions.len(), only.revision_noun()), only.name)
        }
        all => format!("these {} projects", all.len()),
    };
    note(&format!("The study holds {held}. Explore it with: rtscope {}", path.display()));
    let analysis = options.analysis(&study)?;
    let query = crate::report::Query {
        techniques: analysis.techniques.clone(),
        ..options.query(&analysis)
    };
    Ok(OVERVIEW.table(&OVERVIEW.queries(&query)).write(options.format, out)?)
}
