//! `rtscope select`

use std::io::Write;

use anyhow::Result;

use super::options::Options;
use super::{lookup, note};
use crate::report::{self, Format, Scope};

#[derive(clap::Args)]
pub struct Args {
    /// A commit's id, or the start of it, or its position [default: every commit]
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let study = options.load_commits()?;
    let chosen = args
        .commit
        .as_ref()
        .map(|name| lookup::recorded_commit(&study, options, name))
        .transpose()?;
    let table = report::selections(&Scope { commit: chosen, ..options.scope(&study) });
    if table.rows.is_empty() && options.format == Format::Text {
        note("No test is selected.");
        return Ok(());
    }
    Ok(table.write(options.format, out)?)
}
