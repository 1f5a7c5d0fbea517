//! The command line.

mod args;
mod commands;
mod examples;
mod lookup;
mod messages;
mod test_filter;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use args::options::Options;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use commands::results::{bundle, plot, report, share};
use commands::{
    batch, check, collect, completions, explore, export, group, import, merge, repair, select, why,
};
use messages::{note, usage};

/// Replay a project's history and explore regression test selection
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    explore: explore::Args,
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Option<Command>,
}

/// What rtscope is asked to do. Each variant's comment is its line in the help.
#[derive(Subcommand)]
enum Command {
    /// Record what each test uses at each commit, or run generated tests across releases
    Collect(collect::Args),
    /// Collect every project that a file lists
    Batch(batch::Args),
    /// Generate the tests that `collect` would with the same options, and record nothing
    Generate(collect::Args),
    /// List the tests that a commit, or your uncommitted edits, select
    Select(select::Args),
    /// Say why a commit selected a test, or rank the commit's changes
    Why(why::Args),
    /// Give a talk: step through live screens, each with a caption
    Present(explore::PresentArgs),
    /// Print a table; without a name, list the tables
    Report(report::Args),
    /// Draw a chart as PDF, SVG or PNG; without a name, list the charts
    Plot(plot::Args),
    /// Write the tables and charts into a folder, with an index page
    Bundle(bundle::Args),
    /// Write the study as one web page, for someone who installs nothing
    Share(share::Args),
    /// Merge the generated tests that use the same code into one class each
    Group(group::Args),
    /// Rewrite the tests that a later release breaks by renaming or moving classes
    Repair(repair::Args),
    /// Check a study for damage, missed tests and doubtful data
    Check(check::Args),
    /// Add another tool's data to a study, or make one of it
    Import(import::Args),
    /// Write a copy of the study, a replication package, or its tables for `rtscope import csv`
    Export(export::Args),
    /// Join shards of a history, or studies of several projects, into one study
    Merge(merge::Args),
    /// Print the script with which a shell completes rtscope's commands
    Completions(completions::Completions),
    /// Print the manual page, for `man`
    Manual(completions::Manual),
    #[cfg(feature = "bench")]
    #[command(subcommand, hide = true)]
    Bench(crate::bench::Command),
}

fn command() -> clap::Command {
    examples::add(Cli::command())
}

pub fn main() -> ExitCode {
    let parsed = Cli::from_arg_matches(&command().get_matches());
    match parsed.map_err(Into::into).and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => match error.downcast::<clap::Error>() {
            Ok(usage) => usage.exit(),
            Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
            Err(error) => {
                note(&format!("error: {error:#}"));
                if error.is::<messages::Incomplete>() {
                    messages::Incomplete::EXIT_STATUS.into()
                } else {
                    ExitCode::FAILURE
                }
            }
        },
    }
}

fn run(Cli { explore, options, command }: Cli) -> Result<()> {
    let Some(command) = command else {
        return explore::run(explore, options, &self::command());
    };
    if explore.file.is_some() {
        return Err(usage("a command takes its study as --study FILE"));
    }
    if explore.asks_other_than(&Cli::parse_from(["rtscope"]).explore) {
        return Err(usage("a command's own options go after its name"));
    }
    let out = &mut BufWriter::new(io::stdout().lock());
    match command {
        Command::Collect(args) => collect::run(args, &options, out),
        Command::Batch(args) => batch::run(&args, &options, out),
        Command::Generate(args) => collect::generate(args, &options),
        Command::Group(args) => group::run(&args, &options, out),
        Command::Repair(args) => repair::run(&args, &options, out),
        Command::Select(args) => select::run(&args, &options, out),
        Command::Why(args) => why::run(&args, &options, out),
        Command::Present(args) => explore::present(&args, options, out),
        Command::Report(args) => report::run(&args, &options, out),
        Command::Plot(args) => plot::run(&args, &options, out),
        Command::Bundle(args) => bundle::run(&args, &options),
        Command::Share(args) => share::run(&args, &options),
        Command::Check(args) => check::run(&args, &options, out),
        Command::Import(args) => import::run(args, &options, out),
        Command::Export(args) => export::run(&args, &options),
        Command::Merge(args) => merge::run(args, &options),
        Command::Completions(args) => completions::completions(&args, self::command(), out),
        Command::Manual(args) => completions::manual(&args, self::command(), out),
        #[cfg(feature = "bench")]
        Command::Bench(command) => crate::bench::run(command),
    }?;
    Ok(out.flush()?)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
