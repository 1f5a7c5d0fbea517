//! `rtscope report`

use std::io::Write;
use std::mem::ManuallyDrop;

use anyhow::Result;

use crate::cli::args::options::Options;
use crate::cli::args::query_args::{Question, Style, topic_named};
use crate::report::pages;

#[derive(clap::Args)]
pub struct Args {
    /// The table [default: list them]
    name: Option<String>,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    style: Style,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let Some(name) = &args.name else {
        return Ok(pages::contents(false).write(options.format, out)?);
    };
    let topic = topic_named(name, false)?;
    args.question.check(topic)?;
    // Freeing them piece by piece would only put the exit off.
    let study = ManuallyDrop::new(options.load()?);
    let analysis = ManuallyDrop::new(options.analysis(&study)?);
    let queries =
        args.question.queries(topic, &args.style.query(&analysis, options), &study, options)?;
    let table = topic.table(&queries);
    if table.rows.is_empty() {
        crate::cli::note(topic.page(&queries[0]).if_empty);
    }
    Ok(table.write(options.format, out)?)
}
