//! `rtscope` without a command: the explorer.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::CommandFactory;

use super::options::Options;
use super::{Cli, usage};
use crate::select::Technique;
use crate::tui::{self, Start};

#[derive(clap::Args)]
pub struct Args {
    /// The study to explore
    #[arg(conflicts_with_all = ["study", "sample"])]
    pub file: Option<PathBuf>,
    /// Draw with ASCII characters only
    #[arg(long)]
    ascii: bool,
    /// Leave the mouse to the terminal, for selecting text
    #[arg(long)]
    no_mouse: bool,
}

pub fn run(args: Args, mut options: Options) -> Result<()> {
    if let Some(word) =
        args.file.as_ref().filter(|file| !file.exists()).and_then(|file| file.to_str())
        && !word.contains(['.', '/', '\\'])
    {
        let commands: Vec<String> =
            Cli::command().get_subcommands().map(|command| command.get_name().into()).collect();
        return Err(usage(&format!(
            "{word:?} is neither a file nor a command ({})",
            commands.join(", ")
        )));
    }
    options.study = args.file.or(options.study);
    let study = options.load_all()?;
    options.check_names(&study)?;
    ensure!(
        std::io::stdout().is_terminal() && std::io::stdin().is_terminal(),
        "the explorer needs a terminal; `rtscope report` prints tables for scripts and pipes"
    );
    let start = Start {
        origin: options
            .study_to_read()
            .map_or("built-in sample".into(), |path| path.display().to_string()),
        project: options.project.first().cloned(),
        suite: options.suite.first().cloned(),
        technique: options.technique.first().copied().unwrap_or(Technique::File),
        ignored: options.ignore.iter().copied().collect(),
        mouse: !args.no_mouse,
        ascii: args.ascii,
        colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
    };
    tui::run(&study, start)
}
