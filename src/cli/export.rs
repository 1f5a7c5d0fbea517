//! `rtscope export`

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::options::Options;
use super::{note, usage};
use crate::report::{self, Format};
use crate::store;
use crate::study::{Project, Study};

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, or the folder for CSV and for a package
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Keep only names, hashes and numbers: no subjects, diffs, logs or messages
    #[arg(long)]
    no_source: bool,
    /// Write a replication package: the study, its generated tests, settings, commits and tools
    #[arg(long, conflicts_with = "force")]
    package: bool,
    /// With --package: where the generated tests are [default: NAME-tests for NAME.db]
    #[arg(long, value_name = "DIR", requires = "package")]
    generated: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<()> {
    let output = args.output.display();
    let mut study = match options.format {
        Format::Text if args.package => {
            let generated = args.generated.as_deref();
            return super::package::write(&args.output, generated, !args.no_source, options);
        }
        _ if args.package => return Err(usage("--package takes no --format")),
        Format::Text => {
            super::ensure_free(&args.output, args.force).and_then(|()| options.load_as_stored())?
        }
        Format::Csv if args.force => options.load_commits()?,
        Format::Csv => super::ensure_empty(&args.output).and_then(|()| options.load_commits())?,
        _ => {
            return Err(usage(
                "export writes a study, or CSV; for other tables, use `rtscope report`",
            ));
        }
    };
    if args.no_source {
        study.projects.iter_mut().for_each(Project::remove_source);
    }
    if options.format == Format::Csv {
        write_tables(&study, options, &args.output)
            .with_context(|| format!("cannot write {output}"))?;
    } else {
        store::export(&study, &args.output)?;
    }
    note(&format!("Wrote {output}."));
    Ok(())
}

fn write_tables(study: &Study, options: &Options, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut files: BTreeMap<String, File> = BTreeMap::new();
    report::tidy(study, &options.ignore.iter().copied().collect(), &mut |name, text| {
        let file = match files.entry(name.into()) {
            Entry::Occupied(file) => file.into_mut(),
            Entry::Vacant(place) => place.insert(File::create(folder.join(name))?),
        };
        Ok(file.write_all(text.as_bytes())?)
    })
}
