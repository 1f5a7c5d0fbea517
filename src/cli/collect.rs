//! `rtscope collect` and `rtscope generate`

use std::io::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anyhow::Result;

use super::options::{DEFAULT_STUDY, Options};
use super::{note, revision_list, usage};
use crate::collect::{self, Config, Paths, Plan, Request};
use crate::history::Window;
use crate::report;
use crate::study::{Study, Suite};
use crate::text;

/// More test JVMs than this compete for memory sooner than they save time.
const DEFAULT_MAX_JOBS: usize = 4;

#[derive(clap::Args)]
#[command(
    after_help = "This runs the project's build and tests, and so its code. The checkout itself is never touched."
)]
pub struct Args {
    /// A git repository: a folder or a URL
    #[arg(value_name = "REPO")]
    repository: String,
    /// The newest N commits [default: the whole history]
    #[arg(long, value_name = "N", group = "start")]
    last: Option<NonZeroUsize>,
    /// Start at this commit
    #[arg(long, value_name = "REV", group = "start")]
    since: Option<String>,
    /// Exactly the commits in this file, one a line, oldest first
    #[arg(long, value_name = "FILE", group = "start")]
    revisions: Option<PathBuf>,
    /// End at this commit [default: HEAD]
    #[arg(long, value_name = "REV")]
    until: Option<String>,
    /// Leave out merge commits
    #[arg(long)]
    no_merges: bool,
    /// Settings in TOML: the JDK, another build, time limits
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Test JVMs at a time [default: one a core, at most 4]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    suites: SuiteArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Further suites")]
struct SuiteArgs {
    /// Generate these on the first commit: rgt, rgt-b, rgt-c, rgt-d (Randoop), sgt (EvoSuite)
    #[arg(long, value_name = "SUITES", value_delimiter = ',')]
    generate: Vec<String>,
    /// Seconds to generate for: Randoop in all, EvoSuite for each class [default: 100 and 120]
    #[arg(long, value_name = "SECONDS")]
    budget: Option<NonZeroU64>,
    /// Randoop's jar, or its class path [default: $RANDOOP_JAR]
    #[arg(long, value_name = "PATH")]
    randoop: Option<String>,
    /// EvoSuite's jar [default: 1.0.6, through Maven]
    #[arg(long, value_name = "JAR")]
    evosuite: Option<PathBuf>,
    /// The JDK for generators [default: the project's]
    #[arg(long, value_name = "DIR")]
    generator_jdk: Option<PathBuf>,
    /// Record a folder of JUnit sources as a suite
    #[arg(long, value_name = "NAME=DIR")]
    folder: Vec<String>,
    /// Split those folders into one class for each test method
    #[arg(long, requires = "folder")]
    split: bool,
}

impl SuiteArgs {
    /// The command line goes over the settings.
    fn plans(self, config: &mut Config) -> Result<Vec<Plan>> {
        let generators = &mut config.generators;
        generators.randoop = self.randoop.map(Paths::from).or(generators.randoop.take());
        generators.evosuite = self.evosuite.or(generators.evosuite.take());
        generators.java_home = self.generator_jdk.or(generators.java_home.take());
        let mut suites = config.suites.clone();
        for name in
            self.generate.iter().map(|name| name.trim()).filter(|name| *name != Suite::MANUAL)
        {
            suites.entry(name.into()).or_default();
        }
        for folder in &self.folder {
            let Some((name, path)) = folder.split_once('=') else {
                return Err(usage("--folder takes a name and a folder, as in llm=tests/written"));
            };
            let settings = suites.entry(name.into()).or_default();
            (settings.folder, settings.split) = (Some(path.into()), settings.split || self.split);
        }
        // Where only some suites fit on a screen, they should be the main ones and not their variants.
        let mut suites = Vec::from_iter(suites);
        suites.sort_by_key(|(name, _)| name.contains('-'));
        let plans = suites.into_iter().map(|(name, mut settings)| {
            if settings.folder.is_none() {
                settings.budget_seconds = self.budget.or(settings.budget_seconds);
            }
            Plan::new(&name, settings).map_err(|error| usage(&format!("{error:#}")))
        });
        plans.collect()
    }
}

fn request(args: Args, options: &Options) -> Result<Request> {
    if options.sample || !options.repo.is_empty() || !options.suite.is_empty() {
        return Err(usage("--sample, --repo and --suite are for commands that read a study"));
    }
    if options.project.len() > 1 || options.project.iter().any(|name| name.trim().is_empty()) {
        return Err(usage("collect takes one --project, with a name"));
    }
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let mut config = args.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
    Ok(Request {
        repository: args.repository,
        study: options.study.clone().unwrap_or(DEFAULT_STUDY.into()),
        project: options.project.first().cloned(),
        window: Window {
            last: args.last.map(NonZeroUsize::get),
            since: args.since,
            until: args.until,
            listed: args.revisions.as_deref().map(revision_list::read).transpose()?,
            no_merges: args.no_merges,
        },
        plans: args.suites.plans(&mut config)?,
        config,
        jobs: args.jobs.map_or(cores.min(DEFAULT_MAX_JOBS), NonZeroUsize::get),
    })
}

pub fn run(args: Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let mut project = collect::collect(&request(args, options)?)?;
    project.suites.iter_mut().for_each(|suite| suite.keep(options.keep));
    let opener = options
        .study
        .as_ref()
        .map_or("rtscope".into(), |path| format!("rtscope {}", path.display()));
    let commits = text::count(project.revisions.len(), "commit");
    note(&format!("The study holds {commits} of {}. Explore it with: {opener}", project.name));
    let study = Study { projects: vec![project] };
    let (analysis, overview) = (options.analysis(&study)?, &report::pages::summary::OVERVIEW);
    Ok(overview.table(&overview.queries(&options.query(&analysis))).write(options.format, out)?)
}

pub fn generate(args: Args, options: &Options) -> Result<()> {
    let mut request = request(args, options)?;
    request.plans.retain(|plan| plan.generation().is_some());
    if request.plans.is_empty() {
        return Err(usage("name the suites to generate, with --generate or in the settings"));
    }
    collect::generate(&request)?;
    note("The same options with `rtscope collect` record these tests.");
    Ok(())
}
