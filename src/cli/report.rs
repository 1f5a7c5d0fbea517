//! `rtscope report`

use std::io::Write;

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use super::options::Options;
use crate::report::{self, LISTINGS};

#[derive(clap::Args)]
pub struct Args {
    /// The table
    #[arg(value_parser = PossibleValuesParser::new(LISTINGS.iter().map(|listing| listing.name)))]
    name: Option<String>,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let table = match LISTINGS.iter().find(|listing| Some(listing.name) == args.name.as_deref()) {
        Some(listing) => (listing.build)(&options.scope(&options.load()?)),
        None => report::contents(),
    };
    Ok(table.write(options.format, out)?)
}
