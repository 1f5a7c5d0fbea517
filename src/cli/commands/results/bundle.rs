//! `rtscope bundle`

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::DecimalBytes;

use crate::cli::args::options::Options;
use crate::cli::args::query_args::MeasureArgs;
use crate::cli::messages::note;
use crate::collect::Progress;
use crate::output;
use crate::report::{self, BundleContents, Picture};

/// The options of `rtscope bundle`.
#[derive(clap::Args)]
pub struct Args {
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Write into a folder that is not empty, replacing files of the same names
    #[arg(long)]
    force: bool,
    /// Draw the charts as SVG only, which is much quicker
    #[arg(long)]
    no_png: bool,
    /// Also write the raw listings, such as every test and every method, which can be very large
    #[arg(long)]
    listings: bool,
    #[command(flatten)]
    measure: MeasureArgs,
}

pub fn run(args: &Args, options: &Options) -> Result<()> {
    let folder = &args.output;
    let is_empty = fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
    ensure!(args.force || is_empty, "{} is not empty; --force writes into it", folder.display());
    let study = options.load()?;
    let analysis = options.analysis(&study)?;
    let pictures = if args.no_png { &[Picture::Svg][..] } else { &[Picture::Svg, Picture::Png] };
    let wanted = BundleContents { pictures, has_listings: args.listings };
    let query = args.measure.query(&analysis, options)?;
    let progress = Progress::new(0, wanted.steps());
    let (mut files, mut bytes) = (0, 0);
    output::write_folder(folder, |draft| {
        report::bundle(&query, &wanted, &|step| progress.begin(step), &mut |name, content| {
            files += 1;
            bytes += content.len() as u64;
            let destination = folder.join(name);
            output::ensure_is_no_input(&destination, options.study_to_read())?;
            let path = draft.join(name);
            let written = fs::create_dir_all(path.parent().unwrap_or(draft))
                .and_then(|()| fs::write(&path, content));
            written.with_context(|| format!("cannot write {}", destination.display()))
        })
    })?;
    drop(progress);
    let (size, index) = (DecimalBytes(bytes), folder.join("index.html"));
    note(&format!("Wrote {files} files of {size} in all. Open {}.", index.display()));
    if !args.listings {
        note("The raw listings are left out; --listings adds them.");
    }
    Ok(())
}
