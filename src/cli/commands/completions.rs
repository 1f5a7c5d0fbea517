//! `rtscope completions` and `rtscope manual`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Command;

use crate::cli::messages::note;
use crate::output;

/// The options of `rtscope completions`.
#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

/// The options of `rtscope manual`.
#[derive(clap::Args)]
pub struct Manual {
    /// Write a page for each command into this folder, which must be new or empty
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn completions(args: &Completions, mut command: Command, out: &mut dyn Write) -> Result<()> {
    // Into memory, as the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, env!("CARGO_PKG_NAME"), &mut script);
    Ok(out.write_all(&script)?)
}

pub fn manual(args: &Manual, command: Command, out: &mut dyn Write) -> Result<()> {
    let Some(folder) = &args.output else {
        return Ok(clap_mangen::Man::new(command).render(out)?);
    };
    output::ensure_empty(folder)?;
    output::write_folder(folder, |draft| {
        clap_mangen::generate_to(command, draft)
            .with_context(|| format!("cannot write {}", folder.display()))
    })?;
    note(&format!("Wrote the manual's pages to {}.", folder.display()));
    Ok(())
}
