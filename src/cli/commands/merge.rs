//! `rtscope merge`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::cli::args::options::{DEFAULT_STUDY, Options};
use crate::cli::messages::{note, usage, warn};
use crate::merge::{Merged, merge};
use crate::store::{self, Additions};
use crate::text;

/// The options of `rtscope merge`.
#[derive(clap::Args)]
pub struct Args {
    /// The studies, in any order: shards of a project, or whole projects
    #[arg(value_name = "STUDY", required = true)]
    studies: Vec<PathBuf>,
    /// The file to write [default: --study, or rtscope.db]
    #[arg(short, long, value_name = "PATH", conflicts_with = "study")]
    output: Option<PathBuf>,
    /// Merge even if, at a commit that two studies share, a test has different outcomes or the build writes a different file
    #[arg(long)]
    allow_flaky: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, options: &Options) -> Result<()> {
    if options.sample || !options.repo.is_empty() || !options.suite.is_empty() {
        return Err(usage("merge takes whole projects; `rtscope export` narrows or restores them"));
    }
    let output = args.output.or(options.study.clone()).unwrap_or(DEFAULT_STUDY.into());
    crate::output::ensure_is_no_input(&output, &args.studies)?;
    crate::output::ensure_free(&output, args.force)?;
    let mut studies = Vec::new();
    let mut additions = Additions::default();
    for path in &args.studies {
        let mut study = store::open(path)?;
        additions
            .merge(Additions::read(path)?)
            .with_context(|| format!("cannot merge {}", path.display()))?;
        study
            .projects
            .retain(|it| options.project.is_empty() || options.project.contains(&it.name));
        studies.push((path.display().to_string(), study));
    }
    let Merged { study, tolerated } = merge(studies, args.allow_flaky)?;
    options.check_names(&study)?;
    ensure!(!study.projects.is_empty(), "these studies hold no commits");
    for difference in &tolerated {
        warn(difference);
    }
    store::export_with_additions(&study, &additions, &output)?;
    super::export::note_copied(&additions);
    let projects = study.projects.iter().map(|project| {
        format!("{} of {}", text::count(project.size(), project.revision_noun()), project.name)
    });
    note(&format!("Wrote {} to {}.", text::enumerate(&Vec::from_iter(projects)), output.display()));
    Ok(())
}
