//! `rtscope import`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::options::{DEFAULT_STUDY, Options, one_of};
use super::{note, usage};
use crate::history::History;
use crate::import::{self, Request, Source};
use crate::report::pages::summary::OVERVIEW;
use crate::store::Writer;
use crate::study::{Study, Technique};
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "FORMAT", value_parser = one_of!(Source))]
    source: Source,
    /// A folder for each revision, oldest first, which its name names; for finerts and csv, files or their folder
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The one revision that all the paths are of
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
}

fn only<T: Clone>(flag: &str, all: &[T]) -> Result<Option<T>> {
    if all.len() > 1 {
        Err(usage(&format!("import takes one {flag}")))
    } else {
        Ok(all.first().cloned())
    }
}

fn request(args: Args, options: &Options) -> Result<Request> {
    let Args { source, paths, commit } = args;
    let technique = only("--technique", &options.technique)?;
    let has_checksums = !matches!(source, Source::Junit | Source::Csv);
    let mut names = options.project.iter().chain(&options.suite).chain(&commit);
    let problem = match () {
        () if options.sample => "import adds to --study, and the built-in sample stays as it is",
        () if names.any(|name| name.trim().is_empty()) => "a name must not be empty",
        () if options.suite.iter().any(|it| it.contains('+') || it.ends_with("-all")) => {
            "that --suite would be read as a union of suites"
        }
        () if source == Source::FineRts && (technique.is_some() || commit.is_some()) => {
            "these files name their techniques and commits themselves"
        }
        () if has_checksums && technique.is_some_and(Technique::counts_methods) => {
            "this format's selections are by file; give them another name"
        }
        () => "",
    };
    if !problem.is_empty() {
        return Err(usage(problem));
    }
    let history = only("--repo", &options.repo)?.map(|it| History::open(&it)).transpose()?;
    let (project, suite) = (only("--project", &options.project)?, only("--suite", &options.suite)?);
    Ok(Request { source, paths, commit, project, suite, technique, history })
}

pub fn run(args: Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let request = request(args, options)?;
    let path = options.study.clone().unwrap_or(DEFAULT_STUDY.into());
    let writer = Writer::open(&path)?;
    let (mut study, mut notes) = (writer.load()?, Vec::new());
    let imported = import::import(&request, &mut study, &mut notes)?;
    writer.replace(&study)?;

    notes.iter().for_each(|it| note(&format!("warning: {it}")));
    let projects =
        study.projects.into_iter().enumerate().filter(|(index, _)| imported.contains(index));
    let study = Study { projects: projects.map(|(_, project)| project).collect() };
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
