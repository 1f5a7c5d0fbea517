//! `rtscope report`

use std::io::Write;

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use super::options::Options;
use super::{lookup, usage};
use crate::report::{self, LISTINGS, Scope, Span};

#[derive(clap::Args)]
pub struct Args {
    /// The table
    #[arg(value_parser = PossibleValuesParser::new(LISTINGS.iter().map(|listing| listing.name)))]
    name: Option<String>,
    /// Only this commit, for the tables `commits`, `tests` and `broken`
    #[arg(long, value_name = "REV", requires = "name")]
    commit: Option<String>,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let wanted = LISTINGS.iter().find(|listing| Some(listing.name) == args.name.as_deref());
    let Some(listing) = wanted else {
        return Ok(report::contents().write(options.format, out)?);
    };
    if args.commit.is_some() && listing.span != Span::Commits {
        return Err(usage(&format!("{} covers a whole history, not one commit", listing.name)));
    }
    let mut study = options.load()?;
    if listing.span == Span::HistoryWithUnions && options.suite.is_empty() {
        for project in &mut study.projects {
            project.usual_unions().iter().for_each(|name| project.add_union(name));
        }
    }
    let commit =
        args.commit.as_ref().map(|name| lookup::commit(&study, options, name)).transpose()?;
    Ok((listing.build)(&Scope { commit, ..options.scope(&study) }).write(options.format, out)?)
}
