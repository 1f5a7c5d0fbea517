//! `rtscope bundle`

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::cli::args::options::Options;
use crate::cli::args::query_args::MeasureArgs;
use crate::cli::messages::note;
use crate::output;
use crate::report::{self, Picture};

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
    let progress = indicatif::ProgressBar::new_spinner();
    let query = args.measure.query(&analysis, options)?;
    output::write_folder(folder, |draft| {
        report::bundle(&query, pictures, &mut |name, content| {
            progress.set_message(name.to_owned());
            progress.inc(1);
            let destination = folder.join(name);
            output::ensure_is_no_input(&destination, options.study_to_read())?;
            let path = draft.join(name);
            let written = fs::create_dir_all(path.parent().unwrap_or(draft))
                .and_then(|()| fs::write(&path, content));
            written.with_context(|| format!("cannot write {}", destination.display()))
        })
    })?;
    progress.finish_and_clear();
    note(&format!(
        "Wrote {} files. Open {}.",
        progress.position(),
        folder.join("index.html").display()
    ));
    Ok(())
}
