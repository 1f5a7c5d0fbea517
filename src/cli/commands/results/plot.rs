//! `rtscope plot`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::cli::args::label_args::LabelArgs;
use crate::cli::args::options::Options;
use crate::cli::args::query_args::{MeasureArgs, QueryArgs, page_named};
use crate::cli::messages::{note, usage, warn};
use crate::output;
use crate::report::{FigureOptions, FigureSize, Length, Picture, Query, pages};

/// The height of the text on a page of A4 or letter paper.
const PAGE_HEIGHT_CENTIMETRES: f64 = 24.0;

/// The options of `rtscope plot`.
#[derive(clap::Args)]
pub struct Args {
    /// The chart [default: list them]
    #[arg(requires = "output")]
    name: Option<String>,
    /// The file to write, ending in .pdf, .svg or .png
    #[arg(short, long, value_name = "FILE", requires = "name")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// The figure's width on paper, such as 8.5cm, 85mm, 3.3in or 240pt [default: 600pt]
    #[arg(long, value_name = "LENGTH", requires = "name", allow_hyphen_values = true)]
    width: Option<Length>,
    /// The size of its text at that width, in points [default: 9]
    #[arg(long, value_name = "POINTS", requires = "name", allow_hyphen_values = true, value_parser = points)]
    font_size: Option<f64>,
    /// Leave out the title
    #[arg(long, requires = "name")]
    no_title: bool,
    /// Leave out the notes under the chart, and print them for your caption
    #[arg(long, requires = "name")]
    no_notes: bool,
    #[command(flatten)]
    labels: LabelArgs,
    #[command(flatten)]
    measure: MeasureArgs,
}

/// Reads a font size, with or without its unit.
fn points(text: &str) -> Result<f64> {
    let number = text.trim().to_lowercase().trim_end_matches("pt").trim_end().parse();
    number.ok().context("give a number of points, such as 8 or 8.5pt")
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let Some((name, path)) = args.name.as_ref().zip(args.output.as_ref()) else {
        return Ok(pages::contents(true).write(options.format, out)?);
    };
    let page = page_named(name, true)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let kind: Picture =
        extension.parse().map_err(|_| usage("the file's name must end in .pdf, .svg or .png"))?;
    let size =
        FigureSize::new(args.width, args.font_size).map_err(|error| usage(&error.to_string()))?;
    output::ensure_is_no_input(path, options.study_to_read())?;
    output::ensure_free(path, args.force)?;

    let study = options.load()?;
    let analysis = options.analysis(&study)?;
    let suite_labels = args.labels.suite_labels(&analysis)?;
    let query = Query { suite_labels, ..args.measure.query(&analysis, options)? };
    let queries = QueryArgs::default().queries(page, &query, &study, options)?;
    let mut pages = queries.iter().map(|query| page.page(query));
    let Some(chart) = pages.find_map(|page| page.chart.filter(|chart| !chart.panels.is_empty()))
    else {
        bail!("there is nothing to draw. {}", page.page(&queries[0]).if_empty);
    };
    let figure =
        chart.figure(&FigureOptions { size, has_title: !args.no_title, has_notes: !args.no_notes });
    output::write_file(path, &figure.picture(kind)?)?;
    note(&format!("Wrote {}: {}.", path.display(), chart.title));
    if queries.len() > 1 {
        note(&format!(
            "It is one of {}; --project, --suite and --technique choose another.",
            queries.len()
        ));
    }
    if args.width.is_some() {
        let (width, height) = figure.extent();
        note(&format!("It is {width} wide and {height} high."));
        if height.in_centimetres() > PAGE_HEIGHT_CENTIMETRES.max(1.5 * width.in_centimetres()) {
            note("That is more than a page holds; --project, --suite and --technique show less.");
        }
    }
    if args.no_notes && !figure.notes.is_empty() {
        note(&format!("For the caption: {}", figure.notes.join(" ")));
    }
    let missing = String::from_iter(figure.missing_characters());
    if kind != Picture::Svg && !missing.is_empty() {
        warn(&format!(
            "the built-in font lacks the characters {missing}, so they are empty boxes; in SVG, the \
             viewer's fonts can supply them"
        ));
    }
    Ok(())
}
