//! `rtscope report`

use std::io::Write;
use std::mem::ManuallyDrop;

use anyhow::Result;

use crate::cli::args::options::Options;
use crate::cli::args::query_args::{MeasureArgs, QueryArgs, page_named};
use crate::report::pages;

/// The options of `rtscope report`.
#[derive(clap::Args)]
pub struct Args {
    /// The table [default: list them]
    name: Option<String>,
    #[command(flatten)]
    asked: QueryArgs,
    #[command(flatten)]
    measure: MeasureArgs,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let Some(name) = &args.name else {
        return Ok(pages::contents(false).write(options.format, out)?);
    };
    let page = page_named(name, false)?;
    args.asked.check(page)?;
    // Freeing them piece by piece would only put the exit off.
    let study = ManuallyDrop::new(options.load()?);
    let analysis = ManuallyDrop::new(options.analysis(&study)?);
    let queries =
        args.asked.queries(page, &args.measure.query(&analysis, options)?, &study, options)?;
    let table = page.table(&queries);
    if table.rows.is_empty() {
        crate::cli::messages::note(page.page(&queries[0]).if_empty);
    }
    Ok(table.write(options.format, out)?)
}
