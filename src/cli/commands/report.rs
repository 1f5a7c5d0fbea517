//! `rtscope report`

use std::io::Write;
use std::mem::ManuallyDrop;

use anyhow::Result;

use crate::cli::args::options::Options;
use crate::cli::args::query_args::{MeasureArgs, QueryArgs, page_spec_named};
use crate::report::pages;

#[derive(clap::Args)]
pub struct Args {
    /// The table [default: list them]
    name: Option<String>,
    #[command(flatten)]
    question: QueryArgs,
    #[command(flatten)]
    style: MeasureArgs,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let Some(name) = &args.name else {
        return Ok(pages::contents(false).write(options.format, out)?);
    };
    let page_spec = page_spec_named(name, false)?;
    args.question.check(page_spec)?;
    // Freeing them piece by piece would only put the exit off.
    let study = ManuallyDrop::new(options.load()?);
    let analysis = ManuallyDrop::new(options.analysis(&study)?);
    let queries =
        args.question.queries(page_spec, &args.style.query(&analysis, options), &study, options)?;
    let table = page_spec.table(&queries);
    if table.rows.is_empty() {
        crate::cli::note(page_spec.page(&queries[0]).if_empty);
    }
    Ok(table.write(options.format, out)?)
}
