//! `rtscope group`

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::cli::args::options::Options;
use crate::cli::lookup;
use crate::cli::messages::{note, usage};
use crate::measure::Likeness;
use crate::report::{self, Format};
use crate::study::Suite;
use crate::{collect, output, text};

/// The options of `rtscope group`.
#[derive(clap::Args)]
pub struct Args {
    /// The folder to write, which must be new or empty
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Group by the dependencies at this commit [default: the last]
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// Group tests that share this much of the code that they use; 100 asks for equal dependencies
    #[arg(long, value_name = "PERCENT", default_value = "100")]
    alike: Likeness,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let study = options.load_commits()?;
    let is_generated = |suite: &Suite| suite.generator().is_some();
    let mut suites = options.scope(&study).suites;
    suites.retain(|(_, suite)| is_generated(suite));
    let [(project, suite)] = suites[..] else {
        return Err(usage(
            "group takes one generated suite; name it with --suite, and --project if need be",
        ));
    };
    let path = options.study_to_read().context(
        "the built-in sample holds no generated sources; `rtscope collect --generate` makes some",
    )?;
    let named = args
        .commit
        .as_ref()
        .map(|name| lookup::recorded_commit(&study, &options.repo, name))
        .transpose()?;
    let position = named
        .map(|found| found[0].1)
        .or(project.last_of(suite))
        .context("the suite is recorded at no commit")?;
    output::ensure_empty(&args.output)?;

    let grouped = output::write_folder(&args.output, |draft| {
        collect::group(path, project, suite, position, args.alike, draft)
    })?;
    let classes: BTreeSet<&String> = grouped.classes.iter().map(|(_, class)| class).collect();
    let (tests, classes) =
        (text::count(grouped.classes.len(), "test"), text::count(classes.len(), "class"));
    note(&format!("Wrote {tests} as {classes} to {}.", args.output.display()));
    if grouped.left_out > 0 {
        note(&format!("Left out {} that did not pass.", text::count(grouped.left_out, "test")));
    }
    if options.format != Format::Text {
        report::groups(project, &grouped.classes).write(options.format, out)?;
    }
    Ok(())
}
