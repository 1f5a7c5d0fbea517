//! `rtscope report`

use std::io::Write;
use std::mem::ManuallyDrop;

use anyhow::Result;

use crate::cli::args::label_args::LabelArgs;
use crate::cli::args::options::Options;
use crate::cli::args::query_args::{MeasureArgs, QueryArgs, page_named};
use crate::cli::messages::{note, usage};
use crate::report::{Contest, Format, Query, pages};

/// The options of `rtscope report`.
#[derive(clap::Args)]
pub struct Args {
    /// The table [default: list them]
    name: Option<String>,
    /// With --format latex, set the best values in bold
    #[arg(long, requires = "name")]
    mark_best: bool,
    #[command(flatten)]
    labels: LabelArgs,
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
    if args.labels.is_given() && !matches!(options.format, Format::Latex | Format::Markdown) {
        return Err(usage("--label needs --format latex or md; the other formats keep the names"));
    }
    if args.mark_best && options.format != Format::Latex {
        return Err(usage("--mark-best needs --format latex"));
    }
    let contest = args.mark_best.then(|| Contest::of(page.name)).transpose();
    let contest = contest.map_err(|error| usage(&error.to_string()))?;
    // Freeing them piece by piece would only put the exit off.
    let study = ManuallyDrop::new(options.load()?);
    let analysis = ManuallyDrop::new(options.analysis(&study)?);
    let suite_labels = args.labels.suite_labels(&analysis)?;
    let query = Query { suite_labels, ..args.measure.query(&analysis, options)? };
    let queries = args.asked.queries(page, &query, &study, options)?;
    let mut table = page.table(&queries);
    if args.labels.is_given() {
        table = table.with_suites_in_words(&query.suite_labels);
    }
    if table.rows.is_empty() {
        note(page.page(&queries[0]).if_empty);
    } else if let Some(contest) = contest {
        return Ok(out.write_all(contest.marked_latex(table)?.as_bytes())?);
    }
    Ok(table.write(options.format, out)?)
}
