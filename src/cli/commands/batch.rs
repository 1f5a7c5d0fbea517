//! `rtscope batch`

use std::collections::HashSet;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;

use super::collect;
use crate::batch::{Batch, Entry};
use crate::cli::args::options::{DEFAULT_STUDY, Options};
use crate::cli::note;
use crate::{store, text};

#[derive(clap::Args)]
#[command(
    after_help = "This runs each project's build and tests. A project that fails is passed over, and the exit status is then 1."
)]
pub struct Args {
    /// The projects, in TOML; --project takes only some of them
    file: PathBuf,
    /// Tests at a time [default: one a core, at most 4]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Go on with a project although the JDK or the settings have changed
    #[arg(long)]
    force: bool,
    /// Run generators and their tests, and folders of tests, without bubblewrap: they can then reach the network and read and change your files
    #[arg(long)]
    no_sandbox: bool,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Line {
    #[command(flatten)]
    args: collect::Args,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let refusal = || format!("cannot use {}", args.file.display());
    let batch = Batch::read(&args.file).with_context(refusal)?;
    let mut projects = lines(args, &batch).with_context(refusal)?;
    for name in &options.project {
        ensure!(
            projects.iter().any(|it| it.0 == *name),
            "{} has no project {name}",
            args.file.display()
        );
    }
    projects.retain(|(name, ..)| options.project.is_empty() || options.project.contains(name));
    // Reading the settings may print warnings, so it is done once.
    let configs: Vec<_> = projects.iter().map(|(_, entry, _)| entry.config()).collect();
    // The last project may be the first to need the sandbox, and hours away.
    let needs_sandbox = projects.iter().zip(&configs).any(|((.., line), config)| {
        config.as_ref().is_ok_and(|config| collect::has_further_suites(line, config))
    });
    if needs_sandbox && !args.no_sandbox {
        crate::collect::ensure_sandbox_works()?;
    }
    let study = options.study.clone().or(batch.study.clone()).unwrap_or(DEFAULT_STUDY.into());

    let (total, mut done, mut failed) = (projects.len(), Vec::new(), Vec::new());
    for (nth, ((name, _, line), config)) in (1..).zip(projects.into_iter().zip(configs)) {
        note(&format!("Project {nth} of {total}: {name}"));
        let options =
            Options { study: Some(study.clone()), project: vec![name.clone()], ..options.clone() };
        match config.and_then(|config| collect::with_config(line, config, &options)) {
            Ok(()) => done.push(name),
            Err(error) => {
                crate::collect::check_interrupt()?;
                note(&format!("error: {}", plain(&error)));
                failed.push(name);
            }
        }
    }
    if !done.is_empty() {
        note(&format!("Explore the study with: rtscope {}", study.display()));
        let mut all = store::open(&study)?;
        all.projects.retain(|project| done.contains(&project.name));
        collect::summarise(all, false, options, out)?;
        out.flush()?;
    }
    ensure!(
        failed.is_empty(),
        "{} of {} failed: {}",
        failed.len(),
        text::count(total, "project"),
        text::enumerate(&failed)
    );
    Ok(())
}

/// Each project's name and command line, so that a mistake shows before hours of work.
fn lines<'b>(args: &Args, batch: &'b Batch) -> Result<Vec<(String, &'b Entry, collect::Args)>> {
    let mut common = Vec::from_iter(args.jobs.map(|jobs| format!("--jobs={jobs}")));
    common.extend(batch.generated.iter().map(|folder| format!("--generated={}", folder.display())));
    common.extend(args.force.then(|| "--force".into()));
    if args.no_sandbox {
        common.push("--no-sandbox".into());
    }
    let mut names = HashSet::new();
    let line = |(nth, entry): (usize, &'b Entry)| {
        let parsed =
            Line::try_parse_from([common.clone(), entry.arguments()].concat()).map_err(Into::into);
        let named = parsed.and_then(|Line { args }| Ok((collect::revisions(&args)?.name(), args)));
        let (usual, line) = named.map_err(|error| anyhow!("project {nth}: {}", plain(&error)))?;
        let name = entry.name.clone().unwrap_or(usual);
        ensure!(
            names.insert(name.clone()),
            "two projects are called {name}; give one another name"
        );
        Ok((name, entry, line))
    };
    (1..).zip(&batch.projects).map(line).collect()
}

/// Without the advice that follows a wrong command line.
fn plain(error: &anyhow::Error) -> String {
    let text = format!("{error:#}");
    let end = error.is::<clap::Error>().then(|| text.find("\n\n")).flatten();
    text[..end.unwrap_or(text.len())].trim_start_matches("error: ").trim_end().into()
}
