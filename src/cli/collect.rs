//! `rtscope collect` and `rtscope generate`

use std::io::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anyhow::Result;

use super::options::{DEFAULT_STUDY, Options};
use super::{note, revision_list, usage};
use crate::collect::{self, Artifacts, Commits, Config, Paths, Plan, Releases, Request, Revisions};
use crate::history::Window;
use crate::report;
use crate::study::{Shard, Study, Suite};
use crate::text;

/// More test JVMs than this compete for memory sooner than they save time.
const DEFAULT_MAX_JOBS: usize = 4;
/// Seconds for each class, as in Paydar and Azamnouri (2019).
const RELEASE_BUDGET: Option<NonZeroU64> = NonZeroU64::new(10);

#[derive(clap::Args)]
#[command(
    after_help = "This runs the project's build and tests, and so its code. The checkout itself is never touched."
)]
pub struct Args {
    /// A git repository, as a folder or a URL; or releases, as jars or as GROUP:ARTIFACT:VERSION,VERSION,…
    #[arg(value_name = "REPO|RELEASES", required = true)]
    sources: Vec<String>,
    /// Take the repository's tags as releases: all, or these names and patterns
    #[arg(long, value_name = "TAGS", num_args = 0..=1, default_missing_value = "*", value_delimiter = ',')]
    tags: Option<Vec<String>>,
    /// Compare each folder in DIR with a base, which is then the folder given first (for C)
    #[arg(long, value_name = "DIR", conflicts_with_all = ["tags", "start", "until", "no_merges"])]
    versions: Option<PathBuf>,
    /// A further library of every release: a jar, or GROUP:ARTIFACT:VERSION
    #[arg(long, value_name = "LIBRARY")]
    library: Vec<String>,
    /// Run each test alone N times, to find the flaky ones [default: 10 for releases, none for commits]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "10", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    reruns: Option<u32>,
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
    /// Only the Ith of N parts of these commits, I from 1, for `rtscope merge` to join
    #[arg(long, value_name = "I/N", conflicts_with_all = ["tags", "versions"])]
    shard: Option<Shard>,
    /// Also run the tests that are not selected, to find out whether a technique misses any
    #[arg(long)]
    verify: bool,
    /// Go on with a project although the JDK or the settings have changed
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    suites: SuiteArgs,
}

#[derive(clap::Args, Default)]
pub struct Machine {
    /// Settings in TOML: the JDK, another build, a C program, time limits
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Tests at a time [default: one a core, at most 4]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The JDK for generators [default: the project's]
    #[arg(long, value_name = "DIR")]
    generator_jdk: Option<PathBuf>,
    /// Where generated tests are kept [default: NAME-tests for NAME.db; for a shard, rtscope-tests beside it]
    #[arg(long, value_name = "DIR")]
    generated: Option<PathBuf>,
    /// In place of the file.
    #[arg(skip)]
    settings: Option<Config>,
}

impl Machine {
    pub fn with_config(config: Option<PathBuf>) -> Self {
        Self { config, ..Self::default() }
    }

    /// Without suites, as yet.
    pub fn request(&self, options: &Options, project: String) -> Result<Request> {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let read = self.config.as_deref().map(Config::read).transpose()?;
        let mut config = read.or_else(|| self.settings.clone()).unwrap_or_default();
        config.generators.java_home = self.generator_jdk.clone().or(config.generators.java_home);
        config.find_jdks()?;
        let study = options.study.clone().unwrap_or(DEFAULT_STUDY.into());
        Ok(Request {
            shelves: self.generated.clone().unwrap_or_else(|| collect::shelves_of(&study)),
            study,
            project,
            config,
            plans: Vec::new(),
            jobs: self.jobs.map_or(cores.min(DEFAULT_MAX_JOBS), NonZeroUsize::get),
            reruns: None,
            verifies: false,
            forces: false,
            shard: None,
        })
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Further suites")]
struct SuiteArgs {
    /// Generate these on the first commit, or for each release: rgt, rgt-b, rgt-c, rgt-d (Randoop), sgt (EvoSuite); for Python rgt, rgt-b and sgt (Pynguin)
    #[arg(long, value_name = "SUITES", value_delimiter = ',')]
    generate: Vec<String>,
    /// Seconds to generate for: Randoop in all, EvoSuite for each class, Pynguin for each module [default: 100 and 120; for releases 10 for each class]
    #[arg(long, value_name = "SECONDS")]
    budget: Option<NonZeroU64>,
    /// Randoop's jar, or its class path [default: $RANDOOP_JAR]
    #[arg(long, value_name = "PATH")]
    randoop: Option<String>,
    /// EvoSuite's jar [default: 1.0.6, through Maven]
    #[arg(long, value_name = "JAR")]
    evosuite: Option<PathBuf>,
    /// Keep a seeded sample of so many generated tests: in all, or for releases for each class
    #[arg(long, value_name = "N")]
    tests: Option<NonZeroUsize>,
    /// Record a folder of JUnit or pytest sources as a suite
    #[arg(long, value_name = "NAME=DIR")]
    folder: Vec<String>,
    /// Split those folders into one class for each test method
    #[arg(long, requires = "folder")]
    split: bool,
}

impl SuiteArgs {
    /// The command line goes over the settings.
    fn plans(self, config: &mut Config, is_for_releases: bool) -> Result<Vec<Plan>> {
        let generators = &mut config.generators;
        generators.randoop = self.randoop.map(Paths::from).or(generators.randoop.take());
        generators.evosuite = self.evosuite.or(generators.evosuite.take());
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
        if is_for_releases && suites.is_empty() {
            suites.entry("rgt".into()).or_default();
        }
        // Where only some suites fit on a screen, they should be the main ones and not their variants.
        let mut suites = Vec::from_iter(suites);
        suites.sort_by_key(|(name, _)| name.contains('-'));
        let plans = suites.into_iter().map(|(name, mut settings)| {
            if settings.folder.is_none() {
                settings.budget_seconds = self
                    .budget
                    .or(settings.budget_seconds)
                    .or(RELEASE_BUDGET.filter(|_| is_for_releases));
                settings.sample = self.tests.or(settings.sample);
            }
            config.suites.insert(name.clone(), settings.clone());
            Plan::new(&name, settings).map_err(|error| usage(&format!("{error:#}")))
        });
        plans.collect()
    }
}

pub fn revisions(args: &Args) -> Result<Revisions> {
    let artifacts = Artifacts::parse(&args.sources).map_err(|error| usage(&error.to_string()))?;
    let repository = args.sources[0].clone();
    let releases = match (artifacts, args.tags.clone()) {
        (Some(_), Some(_)) => return Err(usage("--tags needs a repository")),
        (Some(_), _) if args.versions.is_some() => {
            return Err(usage("--versions needs one folder as its base"));
        }
        (Some(artifacts), None) => Releases::Artifacts(artifacts),
        (None, Some(patterns)) => Releases::Tags { repository, patterns },
        (None, None) if !args.library.is_empty() => {
            return Err(usage("--library is for releases; a build names its own"));
        }
        (None, None) => {
            let window = Window {
                last: args.last.map(NonZeroUsize::get),
                since: args.since.clone(),
                until: args.until.clone(),
                listed: args.revisions.as_deref().map(revision_list::read).transpose()?,
                no_merges: args.no_merges,
            };
            return Ok(Revisions::Commits(Commits {
                repository,
                window,
                versions: args.versions.clone(),
            }));
        }
    };
    if args.last.is_some()
        || args.since.is_some()
        || args.until.is_some()
        || args.revisions.is_some()
        || args.no_merges
        || args.verify
        || args.shard.is_some()
    {
        return Err(usage(
            "--last, --since, --until, --revisions, --no-merges, --shard and --verify are for commits, not releases",
        ));
    }
    Ok(Revisions::Releases(releases))
}

fn request(args: Args, options: &Options) -> Result<(Request, Revisions)> {
    if options.sample || !options.repo.is_empty() || !options.suite.is_empty() {
        return Err(usage("--sample, --repo and --suite are for commands that read a study"));
    }
    if options.project.len() > 1 || options.project.iter().any(|name| name.trim().is_empty()) {
        return Err(usage("collect takes one --project, with a name"));
    }
    let revisions = revisions(&args)?;
    let project = options.project.first().cloned().unwrap_or_else(|| revisions.name());
    let mut request = Request {
        reruns: args.reruns,
        verifies: args.verify,
        forces: args.force,
        shard: args.shard,
        ..args.machine.request(options, project)?
    };
    if args.shard.is_some() && args.machine.generated.is_none() {
        request.shelves = collect::shelves_of(&request.study.with_file_name(DEFAULT_STUDY));
    }
    request.config.releases.libraries.extend(args.library);
    request.plans =
        args.suites.plans(&mut request.config, matches!(revisions, Revisions::Releases(_)))?;
    Ok((request, revisions))
}

pub fn run(args: Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let (request, revisions) = request(args, options)?;
    let project = collect::collect(&request, &revisions)?;
    let opener = options
        .study
        .as_ref()
        .map_or("rtscope".into(), |path| format!("rtscope {}", path.display()));
    let commits = text::count(
        project.revisions.len() - usize::from(project.is_of_versions()),
        project.revision_noun(),
    );
    if let Some(shard) = request.shard {
        note(&format!(
            "Shard {shard} holds {commits} of {}; `rtscope merge` joins it.",
            project.name
        ));
        return Ok(());
    }
    note(&format!("The study holds {commits} of {}. Explore it with: {opener}", project.name));
    summarise(Study { projects: vec![project] }, request.verifies, options, out)
}

/// One project of a batch.
pub fn with_config(mut args: Args, config: Config, options: &Options) -> Result<()> {
    args.machine.settings = Some(config);
    let (request, revisions) = request(args, options)?;
    collect::collect(&request, &revisions).map(drop)
}

pub fn summarise(
    mut study: Study,
    is_audited: bool,
    options: &Options,
    out: &mut dyn Write,
) -> Result<()> {
    let is_of_releases = study.projects.iter().all(|project| project.is_of_releases());
    study.projects.retain(|project| project.is_of_releases() == is_of_releases);
    let overview = match is_of_releases {
        true => &report::pages::releases::OVERVIEW,
        false if is_audited => &report::pages::safety::SAFETY,
        false => &report::pages::summary::OVERVIEW,
    };
    study
        .projects
        .iter_mut()
        .flat_map(|it| &mut it.suites)
        .for_each(|suite| suite.keep(options.keep));
    let analysis = options.analysis(&study)?;
    Ok(overview.table(&overview.queries(&options.query(&analysis))).write(options.format, out)?)
}

pub fn generate(args: Args, options: &Options) -> Result<()> {
    let (mut request, Revisions::Commits(commits)) = request(args, options)? else {
        return Err(usage(
            "generate is for commits; `rtscope collect` generates for releases, and can be resumed",
        ));
    };
    request.plans.retain(|plan| plan.generation().is_some());
    if request.plans.is_empty() {
        return Err(usage("name the suites to generate, with --generate or in the settings"));
    }
    collect::generate(&request, &commits)?;
    note("The same options with `rtscope collect` record these tests.");
    Ok(())
}
