//! `rtscope check`

use std::io::Write;

use anyhow::{Result, ensure};

use crate::cli::args::options::Options;
use crate::report::Format;
use crate::report::pages::{data_checks, safety};
use crate::{store, text};

/// The options of `rtscope check`.
#[derive(clap::Args)]
pub struct Args {
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    options.refuse_unnamed_sample()?;
    if let Some(path) = options.study_to_read() {
        store::check_whole(path)?;
    }
    let study = options.load()?;
    let analysis = options.analysis(&study)?;
    let queries = data_checks::PROBLEMS.queries(&options.query(&analysis));
    if options.format == Format::Text {
        for (nth, query) in queries.iter().enumerate() {
            let gap = if nth > 0 { "\n" } else { "" };
            let name = text::printable(&query.project().name);
            write!(out, "{gap}{name}\n{}{}", safety::summary(query), data_checks::digest(query))?;
        }
    } else {
        data_checks::PROBLEMS.table(&queries).write(options.format, out)?;
    }
    out.flush()?;
    let counts = queries.iter().map(data_checks::errors_and_warnings);
    let (errors, warnings) = counts.fold((0, 0), |sum, each| (sum.0 + each.0, sum.1 + each.1));
    ensure!(
        errors == 0 && (warnings == 0 || !args.strict),
        "the study has {} and {}",
        text::count(errors, "error"),
        text::count(warnings, "warning")
    );
    Ok(())
}
