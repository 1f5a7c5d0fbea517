//! `rtscope export`

use std::path::PathBuf;

use anyhow::Result;

use super::options::Options;
use super::{note, usage};
use crate::report::Format;
use crate::store;
use crate::study::Project;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Keep only names, hashes and numbers: no subjects, diffs, logs or messages
    #[arg(long)]
    no_source: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<()> {
    if options.format != Format::Text {
        return Err(usage("export writes a study; for tables, use `rtscope report` with --format"));
    }
    let output = args.output.display();
    super::ensure_free(&args.output, args.force)?;
    let mut study = options.load_as_stored()?;
    if args.no_source {
        study.projects.iter_mut().for_each(Project::remove_source);
    }
    store::export(&study, &args.output)?;
    note(&format!("Wrote {output}."));
    Ok(())
}
