//! `rtscope collect` and `rtscope generate`

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use crate::cli::args::options::{DEFAULT_STUDY, Options};
use crate::cli::args::revision_list;
use crate::cli::args::run_args::RunArgs;
use crate::cli::args::suite_args::SuiteArgs;
use crate::cli::messages::{note, usage};
use crate::collect::{
    self, Artifacts, Audits, CollectionSettings, Commits, MutantRequest, Releases, Request,
    Revisions, SavedSettings,
};
use crate::history::Window;
use crate::study::{Shard, Study};
use crate::{report, store, text};

#[derive(clap::Args)]
#[command(
    after_help = "This runs the project's build and tests, and so its code. The checkout itself is never touched."
)]
/// The options of `rtscope collect` and `rtscope generate`.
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
    /// A library that every release needs: a jar, or GROUP:ARTIFACT:VERSION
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
    /// Split these commits into N parts and collect only part I, such as 2/8; `rtscope merge` joins the parts
    #[arg(long, value_name = "I/N", conflicts_with_all = ["tags", "versions"])]
    shard: Option<Shard>,
    /// Also run the tests that are not selected, to find out whether a technique misses any
    #[arg(long)]
    verify: bool,
    /// Do that only at a seeded sample of N commits
    #[arg(long, value_name = "N", conflicts_with = "verify")]
    verify_sample: Option<NonZeroUsize>,
    /// Also record the project's JUnit tests with one test for each method, as the suite mwt-methods
    #[arg(long)]
    test_methods: bool,
    /// Try a seeded sample of N of PIT's mutants with every suite, to see which finds most faults (for Java)
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    mutants: Option<u32>,
    /// The commit to mutate [default: the last that builds]
    #[arg(long, value_name = "REV", requires = "mutants")]
    mutants_at: Option<String>,
    /// The seed with which mutants are drawn [default: 2016]
    #[arg(long, value_name = "N", requires = "mutants")]
    mutants_seed: Option<u32>,
    /// Go on with a project although the JDK or the settings have changed
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    running: RunArgs,
    #[command(flatten)]
    suites: SuiteArgs,
}

/// Works out which commits, variants or releases the options ask for.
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
        || args.verify_sample.is_some()
        || args.test_methods
        || args.shard.is_some()
        || args.mutants.is_some()
    {
        return Err(usage(
            "--last, --since, --until, --revisions, --no-merges, --shard, --test-methods, --mutants and --verify are for commits, not releases",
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
        audits: match args.verify_sample {
            Some(size) => Audits::Sample(size.get()),
            None if args.verify => Audits::All,
            None => Audits::None,
        },
        mutants: args.mutants.map(|count| MutantRequest {
            count,
            commit: args.mutants_at,
            seed: args.mutants_seed,
        }),
        forces: args.force,
        shard: args.shard,
        ..args.running.request(options, project)?
    };
    if args.shard.is_some() && args.running.generated.is_none() {
        request.generated_root =
            collect::generated_root_of(&request.study.with_file_name(DEFAULT_STUDY));
    }
    request.settings.tests.methods |= args.test_methods;
    if request.mutants.is_some() {
        ask_for_stored_suites(&mut request)?;
    }
    request.settings.releases.libraries.extend(args.library);
    request.suite_specs = args
        .suites
        .suite_specs(&mut request.settings, matches!(revisions, Revisions::Releases(_)))?;
    Ok((request, revisions))
}

/// Mutants compare suites, so they are tried with all that the study has of the project. The
/// settings that were saved beside it say where their tests are.
fn ask_for_stored_suites(request: &mut Request) -> Result<()> {
    if !request.study.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    let study = store::open(&request.study)?;
    let saved = SavedSettings::read(&request.generated_root, &request.project)?
        .unwrap_or_default()
        .settings;
    let settings = &mut request.settings;
    let project = study.projects.iter().filter(|project| project.name == request.project);
    for suite in project.flat_map(|project| &project.suites) {
        settings.tests.methods |= suite.is_of_methods();
        if let Some(suite_settings) = saved.suites.get(&suite.name) {
            settings.suites.entry(suite.name.clone()).or_insert_with(|| suite_settings.clone());
        }
    }
    settings.generators.fill_in_from(saved.generators);
    Ok(())
}

pub fn run(args: Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let (request, revisions) = request(args, options)?;
    let project = collect::collect(&request, &revisions)?;
    let opener = options
        .study
        .as_ref()
        .map_or("rtscope".into(), |path| format!("rtscope {}", path.display()));
    let commits = text::count(project.size(), project.revision_noun());
    if let Some(shard) = request.shard {
        note(&format!(
            "Shard {shard} holds {commits} of {}; `rtscope merge` joins it.",
            project.name
        ));
        return Ok(());
    }
    note(&format!("The study holds {commits} of {}. Explore it with: {opener}", project.name));
    summarise(Study { projects: vec![project] }, request.audits != Audits::None, options, out)
}

/// Whether the collection would run a generator, mutants, or tests that are no part of the project.
pub fn needs_sandbox(args: &Args, config: &CollectionSettings) -> bool {
    let is_of_releases = matches!(revisions(args), Ok(Revisions::Releases(_)));
    is_of_releases || args.mutants.is_some() || args.suites.names_any() || !config.suites.is_empty()
}

/// Collects one project of a batch file, with the settings that the file gives it.
pub fn with_config(mut args: Args, config: CollectionSettings, options: &Options) -> Result<()> {
    args.running.settings = Some(config);
    let (request, revisions) = request(args, options)?;
    collect::collect(&request, &revisions).map(drop)
}

/// Prints the table with which a collection ends.
pub fn summarise(
    mut study: Study,
    is_audited: bool,
    options: &Options,
    out: &mut dyn Write,
) -> Result<()> {
    let is_of_releases = study.projects.iter().all(|project| project.is_of_releases());
    study.projects.retain(|project| project.is_of_releases() == is_of_releases);
    let overview = if is_of_releases {
        &report::pages::generation::OVERVIEW
    } else if is_audited {
        &report::pages::safety::SAFETY
    } else {
        &report::pages::summary::OVERVIEW
    };
    for suite in study.projects.iter_mut().flat_map(|project| &mut project.suites) {
        suite.keep(options.keep);
    }
    let analysis = options.analysis(&study)?;
    Ok(overview.table(&overview.queries(&options.query(&analysis))).write(options.format, out)?)
}

pub fn generate(args: Args, options: &Options) -> Result<()> {
    let (mut request, Revisions::Commits(commits)) = request(args, options)? else {
        return Err(usage(
            "generate is for commits; `rtscope collect` generates for releases, and can be resumed",
        ));
    };
    request.suite_specs.retain(|spec| spec.generation().is_some());
    if request.suite_specs.is_empty() {
        return Err(usage("name the suites to generate, with --generate or in the settings"));
    }
    request.ensure_confinable()?;
    collect::generate(&request, &commits)?;
    note("The same options with `rtscope collect` record these tests.");
    Ok(())
}
