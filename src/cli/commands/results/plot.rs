//! `rtscope plot`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::cli::args::options::Options;
use crate::cli::args::query_args::{MeasureArgs, QueryArgs, page_named};
use crate::cli::messages::{note, usage};
use crate::output;
use crate::report::{Picture, pages};

/// The options of `rtscope plot`.
#[derive(clap::Args)]
pub struct Args {
    /// The chart [default: list them]
    #[arg(requires = "output")]
    name: Option<String>,
    /// The file to write, ending in .svg or .png
    #[arg(short, long, value_name = "FILE", requires = "name")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    measure: MeasureArgs,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let Some((name, path)) = args.name.as_ref().zip(args.output.as_ref()) else {
        return Ok(pages::contents(true).write(options.format, out)?);
    };
    let page = page_named(name, true)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let kind: Picture =
        extension.parse().map_err(|_| usage("the file's name must end in .svg or .png"))?;
    output::ensure_is_no_input(path, options.study_to_read())?;
    output::ensure_free(path, args.force)?;

    let study = options.load()?;
    let analysis = options.analysis(&study)?;
    let queries = QueryArgs::default().queries(
        page,
        &args.measure.query(&analysis, options)?,
        &study,
        options,
    )?;
    let mut pages = queries.iter().map(|query| page.page(query));
    let Some(chart) = pages.find_map(|page| page.chart.filter(|chart| !chart.panels.is_empty()))
    else {
        bail!("there is nothing to draw. {}", page.page(&queries[0]).if_empty);
    };
    output::write_file(path, &chart.picture(kind)?)?;
    note(&format!("Wrote {}: {}.", path.display(), chart.title));
    if queries.len() > 1 {
        note(&format!(
            "It is one of {}; --project, --suite and --technique choose another.",
            queries.len()
        ));
    }
    Ok(())
}
