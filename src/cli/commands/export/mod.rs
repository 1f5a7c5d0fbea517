//! `rtscope export`

pub mod package;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::cli::args::options::Options;
use crate::cli::messages::{note, usage, warn};
use crate::report::{self, Format};
use crate::store::{self, Additions};
use crate::study::Study;
use crate::{output, text};

/// The options of `rtscope export`.
#[derive(clap::Args)]
pub struct Args {
    /// The file to write, or the folder for CSV and for a package
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// Keep only names, hashes and numbers: no subjects, diffs, logs or messages, and no tables of your own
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
    match options.format {
        Format::Text if args.package => {
            let additions = additions_of(options)?;
            let generated = args.generated.as_deref();
            package::write(&args.output, generated, !args.no_source, options)?;
            note_left_out(&additions, "A package holds only what a rerun needs");
            Ok(())
        }
        _ if args.package => Err(usage("--package takes no --format")),
        Format::Text => export_study(args, options),
        Format::Csv => export_tables(args, options),
        _ => Err(usage("export writes a study, or CSV; for other tables, use `rtscope report`")),
    }
}

fn export_study(args: &Args, options: &Options) -> Result<()> {
    output::ensure_is_no_input(&args.output, options.study_to_read())?;
    output::ensure_free(&args.output, args.force)?;
    let mut study = options.load_as_stored()?;
    let additions = additions_of(options)?;
    if args.no_source {
        study.remove_source();
        store::export(&study, &args.output)?;
        note_left_out(&additions, "--no-source cannot tell whether your own data is private");
    } else {
        store::export_with_additions(&study, &additions, &args.output)?;
        note_copied(&additions);
    }
    note(&format!("Wrote {}.", args.output.display()));
    Ok(())
}

fn export_tables(args: &Args, options: &Options) -> Result<()> {
    if !args.force {
        output::ensure_empty(&args.output)?;
    }
    let mut study = options.load_commits()?;
    let additions = additions_of(options)?;
    if args.no_source {
        study.remove_source();
    }
    output::write_folder(&args.output, |draft| {
        write_tables(&study, options, draft, &args.output)
            .with_context(|| format!("cannot write {}", args.output.display()))
    })?;
    note_left_out(&additions, "The CSV files hold only rtscope's own tables");
    note(&format!("Wrote {}.", args.output.display()));
    Ok(())
}

/// Writes the tables that are meant for `folder` into `draft`. They get their names only when all are
/// complete, so that what a kill leaves behind is no CSV file.
fn write_tables(study: &Study, options: &Options, draft: &Path, folder: &Path) -> Result<()> {
    let unfinished = |name: &str| draft.join(name).with_extension("unfinished");
    let mut files: BTreeMap<String, File> = BTreeMap::new();
    report::export_csv(study, &options.ignore.iter().copied().collect(), &mut |name, text| {
        let file = match files.entry(name.into()) {
            Entry::Occupied(file) => file.into_mut(),
            Entry::Vacant(place) => {
                output::ensure_is_no_input(&folder.join(name), options.study_to_read())?;
                place.insert(File::create(unfinished(name))?)
            }
        };
        Ok(file.write_all(text.as_bytes())?)
    })?;
    for name in files.into_keys() {
        fs::rename(unfinished(&name), draft.join(&name))?;
    }
    Ok(())
}

fn additions_of(options: &Options) -> Result<Additions> {
    match options.study_to_read() {
        Some(path) => Additions::read(path),
        None => Ok(Additions::default()),
    }
}

/// Says that the user's own tables are in the output, as `--project` and `--suite` do not narrow them.
pub fn note_copied(additions: &Additions) {
    let copied = additions.descriptions();
    if !copied.is_empty() {
        note(&format!("Copied what you added, whole: {}.", text::enumerate(&copied)));
    }
}

fn note_left_out(additions: &Additions, reason: &str) {
    let left_out = additions.descriptions();
    if !left_out.is_empty() {
        warn(&format!("{reason}, so this leaves out {}.", text::enumerate(&left_out)));
    }
}
