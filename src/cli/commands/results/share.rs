//! `rtscope share`

use std::path::PathBuf;

use anyhow::Result;
use indicatif::DecimalBytes;

use crate::cli::args::label_args::LabelArgs;
use crate::cli::args::options::Options;
use crate::cli::args::query_args::MeasureArgs;
use crate::cli::messages::note;
use crate::collect::Progress;
use crate::report::Query;
use crate::{output, report, text};

/// The options of `rtscope share`.
#[derive(clap::Args)]
pub struct Args {
    /// The page to write, such as study.html
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Leave out the commits' subjects and diffs
    #[arg(long)]
    no_source: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    labels: LabelArgs,
    #[command(flatten)]
    measure: MeasureArgs,
}

pub fn run(args: &Args, options: &Options) -> Result<()> {
    let path = &args.output;
    output::ensure_is_no_input(path, options.study_to_read())?;
    output::ensure_free(path, args.force)?;

    // Like the explorer, the page checks the paper of 2003 on the sample's C programs.
    let is_whole_sample = options.sample && options.project.is_empty() && options.suite.is_empty();
    let mut study = if is_whole_sample { options.load_all()? } else { options.load()? };
    options.check_names(&study)?;
    for project in &mut study.projects {
        if args.no_source {
            project.remove_source();
        } else {
            project.remove_logs_and_secrets();
        }
    }
    let analysis = options.analysis(&study)?;
    let suite_labels = args.labels.suite_labels(&analysis)?;
    let query = Query {
        suite_labels,
        sets_variants_aside: is_whole_sample,
        ..args.measure.query(&analysis, options)?
    };
    let progress = Progress::new(0, report::share_steps(&query));
    let page = report::share(&query, &|step| progress.begin(step))?;
    output::write_file(path, page.as_bytes())?;
    drop(progress);

    note(&format!("Wrote {}, one file of {}.", path.display(), DecimalBytes(page.len() as u64)));
    let projects = query.projects_of_commits().map(|(_, analysed)| analysed.project);
    let with_source: Vec<String> =
        projects.filter(|it| it.has_source()).map(|it| it.name.clone()).collect();
    if !with_source.is_empty() {
        let names = text::enumerate(&with_source);
        note(&format!("It holds the subjects and diffs of {names}; --no-source leaves them out."));
    }
    Ok(())
}
