//! `rtscope batch`

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;

use super::collect;
use crate::batch::Batch;
use crate::cli::args::options::{DEFAULT_STUDY, Options};
use crate::cli::messages::note;
use crate::{store, text};

#[derive(clap::Args)]
#[command(
    after_help = "This runs each project's build and tests. A project that fails is passed over, and the exit status is then 1."
)]
/// The options of `rtscope batch`.
pub struct Args {
    /// The projects, in TOML; --project takes only some of them
    file: PathBuf,
    /// How many tests to run at a time [default: one for each core, at most 4]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Go on with a project although the JDK or the settings have changed
    #[arg(long)]
    force: bool,
    /// Run generators and their tests, folders of tests and mutants without bubblewrap: they can then reach the network and read and change your files
    #[arg(long)]
    no_sandbox: bool,
}

/// The command line of `rtscope collect` that one project of the file amounts to.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct CollectCommand {
    #[command(flatten)]
    args: collect::Args,
}

/// One project of the file, with the options to collect it by.
struct PlannedProject {
    name: String,
    /// Its place among the file's projects.
    index: usize,
    args: collect::Args,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let refusal = || format!("cannot use {}", args.file.display());
    let batch = Batch::read(&args.file).with_context(refusal)?;
    let mut projects = plan(args, &batch).with_context(refusal)?;
    for name in &options.project {
        ensure!(
            projects.iter().any(|project| project.name == *name),
            "{} has no project {name}",
            args.file.display()
        );
    }
    projects.retain(|it| options.project.is_empty() || options.project.contains(&it.name));
    // Reading the settings may print warnings, so it is done once.
    let configs: Vec<_> = projects.iter().map(|it| batch.projects[it.index].config()).collect();
    // The last project may be the first to need the sandbox, and hours away.
    let needs_sandbox = projects.iter().zip(&configs).any(|(project, config)| {
        config.as_ref().is_ok_and(|config| collect::needs_sandbox(&project.args, config))
    });
    if needs_sandbox && !args.no_sandbox {
        crate::collect::ensure_sandbox_works()?;
    }
    let study = options.study.clone().or(batch.study.clone()).unwrap_or(DEFAULT_STUDY.into());

    let (total, mut done, mut failed) = (projects.len(), Vec::new(), Vec::new());
    for (nth, (PlannedProject { name, args, .. }, config)) in
        (1..).zip(projects.into_iter().zip(configs))
    {
        note(&format!("Project {nth} of {total}: {name}"));
        let options =
            Options { study: Some(study.clone()), project: vec![name.clone()], ..options.clone() };
        match config.and_then(|config| collect::with_config(args, config, &options)) {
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

/// Parses every project's options, so that a mistake shows before hours of work.
fn plan(args: &Args, batch: &Batch) -> Result<Vec<PlannedProject>> {
    let mut common = Vec::new();
    if let Some(jobs) = args.jobs {
        common.push(format!("--jobs={jobs}"));
    }
    if let Some(folder) = &batch.generated {
        common.push(format!("--generated={}", folder.display()));
    }
    if args.force {
        common.push("--force".into());
    }
    if args.no_sandbox {
        common.push("--no-sandbox".into());
    }
    let mut projects: Vec<PlannedProject> = Vec::new();
    for (number, entry) in (1..).zip(&batch.projects) {
        let in_project = |error: anyhow::Error| anyhow!("project {number}: {}", plain(&error));
        let parsed = CollectCommand::try_parse_from([common.clone(), entry.arguments()].concat());
        let CollectCommand { args } = parsed.map_err(|error| in_project(error.into()))?;
        let usual_name = collect::revisions(&args).map_err(in_project)?.name();
        let name = entry.name.clone().unwrap_or(usual_name);
        ensure!(
            projects.iter().all(|other| other.name != name),
            "two projects are called {name}; give one another name"
        );
        projects.push(PlannedProject { name, index: number - 1, args });
    }
    Ok(projects)
}

/// The message of an error, without the advice that clap adds to a wrong command line.
fn plain(error: &anyhow::Error) -> String {
    let text = format!("{error:#}");
    let end = error.is::<clap::Error>().then(|| text.find("\n\n")).flatten();
    text[..end.unwrap_or(text.len())].trim_start_matches("error: ").trim_end().into()
}
