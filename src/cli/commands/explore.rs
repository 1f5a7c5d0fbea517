//! `rtscope` without a command: the explorer.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use crate::cli::args::options::Options;
use crate::cli::args::query_args::{MeasureArgs, QueryArgs};
use crate::cli::lookup;
use crate::cli::messages::usage;
use crate::report::{
    Analysis, Detail, Link, NO_COMMITS, Narrowed, ProjectKinds, Query, Route, Screen, pages,
};
use crate::study::{BrokenTestPolicy, Named, Study};
use crate::tui::{self, LaunchOptions, Settings, StudyWatcher};

/// The options of the explorer.
#[derive(clap::Args)]
pub struct Args {
    /// The study to explore
    #[arg(conflicts_with_all = ["study", "sample"])]
    pub file: Option<PathBuf>,
    /// Open at this screen, such as compare, or at any table that `rtscope report` lists
    #[arg(long, value_name = "NAME")]
    screen: Option<String>,
    #[command(flatten)]
    asked: QueryArgs,
    #[command(flatten)]
    measure: MeasureArgs,
    /// Keys and colours [default: rtscope/explorer.toml in your configuration folder]
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Draw with ASCII characters only
    #[arg(long)]
    ascii: bool,
    /// Leave the mouse to the terminal, for selecting text
    #[arg(long)]
    no_mouse: bool,
}

impl Args {
    pub fn asks_other_than(&self, other: &Self) -> bool {
        (&self.screen, &self.asked, &self.measure) != (&other.screen, &other.asked, &other.measure)
    }
}

pub fn run(args: Args, mut options: Options, program: &clap::Command) -> Result<()> {
    reject_mistyped_command(&args, program)?;
    options.study = args.file.clone().or(options.study);
    let route = route(&args)?;
    let settings = settings(&args)?;
    let watch = watch(&options);
    let load = || {
        let study = options.load_all()?;
        options.check_names(&study)?;
        let link = opening_link(&args, &options, &study, route)?;
        Ok((study, link))
    };
    if !std::io::stdout().is_terminal() || !std::io::stdin().is_terminal() {
        load()?;
        bail!(
            "the explorer needs a terminal; `rtscope report` prints tables for scripts and pipes"
        );
    }
    let launch_options = LaunchOptions {
        origin: options
            .study_to_read()
            .map_or("built-in sample".into(), |path| path.display().to_string()),
        command: command(&options),
        link: Link::default(),
        settings,
        mouse: !args.no_mouse,
        ascii: args.ascii,
        colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
    };
    tui::run(load, |analysis| opening_query(&args, &options, analysis), launch_options, watch)
}

/// Fails if the study's name is a bare word that names no file, which is likely meant as a command.
fn reject_mistyped_command(args: &Args, program: &clap::Command) -> Result<()> {
    if let Some(file) = &args.file
        && !file.exists()
        && let Some(word) = file.to_str()
        && !word.contains(['.', '/', '\\'])
    {
        let commands: Vec<String> =
            program.get_subcommands().map(|command| command.get_name().into()).collect();
        return Err(usage(&format!(
            "{word:?} is neither a file nor a command ({})",
            commands.join(", ")
        )));
    }
    Ok(())
}

/// Returns the link at which the explorer opens. Without commits to show, the default is Fragility.
fn opening_link(args: &Args, options: &Options, study: &Study, route: Route) -> Result<Link> {
    let analysis = Analysis::new(study, Narrowed::default())?;
    let query = opening_query(args, options, &analysis);
    let is_wanted = |name: &String| options.project.first().is_none_or(|first| first == name);
    let has_commits =
        analysis.projects_of_commits().any(|(_, analysed)| is_wanted(&analysed.project.name));
    let is_default_view = args.screen.is_none() && args.asked == QueryArgs::default();
    let route = if is_default_view && !has_commits {
        Route::Page(&pages::fragility::FRAGILITY)
    } else {
        route
    };
    ensure!(has_commits || !route.needs_commits(), NO_COMMITS);
    Ok(Link { route, ..link_to_first_match(&args.asked, options, &query, route)? })
}

fn opening_query<'a>(args: &Args, options: &Options, analysis: &'a Analysis<'a>) -> Query<'a> {
    Query {
        techniques: analysis.techniques.clone(),
        has_named_techniques: false,
        ..args.measure.query(analysis, options)
    }
}

/// Returns a watcher that rereads the study when its file's size or time has changed. It is made
/// before the study is first read, so that no change goes unseen.
fn watch(options: &Options) -> Option<StudyWatcher> {
    let (path, options) = (options.study_to_read()?.to_owned(), options.clone());
    let stamp = move || path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    let mut last = stamp();
    Some(Box::new(move || {
        let now = Some(stamp()?);
        if now == last {
            return None;
        }
        last = now;
        let study = options.load_all().ok()?;
        let is_usable = Analysis::new(&study, Narrowed::default()).is_ok();
        is_usable.then_some(study)
    }))
}

/// Returns the view to open at: the one that `--screen` names, or else where the other options point.
fn route(args: &Args) -> Result<Route> {
    let Args { screen, asked, .. } = args;
    let route = match screen {
        Some(name) => route_named(&name.to_lowercase())?,
        None if asked.dependency.is_some() => Route::Page(&pages::dependencies::USERS),
        None if asked.versions.is_given() => Route::Page(&pages::breakages::CLASSES),
        None if asked.commit.is_some() => Route::Commit,
        None if asked.test.is_some() => Route::Page(&pages::history::TEST_HISTORY),
        None => Screen::Overview.views()[0].route,
    };
    if let Route::Page(page) = route {
        asked.check_subject(page)?;
    }
    Ok(route)
}

/// A name that is both a screen's and a table's means the screen, unless the table is a view of it.
fn route_named(name: &str) -> Result<Route> {
    let table = pages::find(name).map(Route::Page);
    if let Ok(screen) = name.parse::<Screen>() {
        let views = screen.views();
        return Ok(views.iter().find(|view| Some(view.route) == table).unwrap_or(&views[0]).route);
    }
    table.ok_or_else(|| {
        let screens = Screen::ALL.iter().map(|screen| screen.name());
        let nearest =
            lookup::nearest(name, screens.chain(pages::PAGES.iter().map(|page| page.name)));
        usage(&format!("there is no screen {name:?}{nearest}"))
    })
}

/// Returns a link to the first project and suite that have all that the options name.
fn link_to_first_match(
    asked: &QueryArgs,
    options: &Options,
    query: &Query<'_>,
    route: Route,
) -> Result<Link> {
    let is_wanted =
        |wanted: &[String], name: &str| wanted.first().is_none_or(|first| first == name);
    let page = route.page();
    let page_per_suite =
        if route.needs_commits() { &pages::suites::TESTS } else { &pages::fragility::FRAGILITY };
    let mut all = page_per_suite.queries(query);
    if page.is_some_and(|page| page.project_kinds == ProjectKinds::TestsByRelease) {
        all.sort_by_key(|query| query.suite_analysis().tests_by_release().is_empty());
    }
    all.retain(|query| {
        is_wanted(&options.project, &query.project().name)
            && is_wanted(&options.suite, &query.suite_analysis().name)
    });
    let mut position = None;
    if let Some(name) = &asked.commit {
        let mut projects: Vec<_> = all.iter().map(Query::project).collect();
        projects.dedup_by_key(|project| &project.name);
        // A position is that of the project which the explorer would open at.
        if name.len() < 4 {
            projects.truncate(1);
        }
        let (project, at) = lookup::commit_among(&projects, &options.repo, name)?[0];
        all.retain(|query| query.project().name == project.name);
        position = Some(at);
        if page.is_some_and(|page| page.takes_commit) {
            for query in &mut all {
                query.detail = Detail::Commit(at);
            }
        }
    }
    let all = asked.about_subject(all)?;
    let first = all.first().context("the study has no such suite in that project")?;
    Ok(Link {
        project: Some(first.focus.project),
        suite: Some(first.focus.suite),
        compared_with_suite: options
            .suite
            .get(1)
            .and_then(|name| first.project_analysis().find(name))
            .or(Some(crate::report::SuiteIndex::FIRST)),
        technique: options.technique.first().copied(),
        compared_with_technique: options.technique.get(1).copied(),
        position,
        detail: first.detail.clone(),
        ..Link::default()
    })
}

fn settings(args: &Args) -> Result<Settings> {
    let usual = dirs::config_dir().map(|folder| folder.join("rtscope/explorer.toml"));
    let Some(path) = args.settings.clone().or(usual.filter(|path| path.exists())) else {
        return Ok(Settings::default());
    };
    let read = || Settings::parse(&std::fs::read_to_string(&path)?);
    read().with_context(|| format!("cannot use {}", path.display()))
}

/// Returns the words of a command that opens the same study in the same way.
fn command(options: &Options) -> Vec<String> {
    let mut words = vec!["rtscope".to_owned()];
    match options.study_to_read() {
        Some(path) => words.extend(["--study".into(), path.display().to_string()]),
        None => words.push("--sample".into()),
    }
    if options.keep != BrokenTestPolicy::Throughout {
        words.extend(["--keep".into(), options.keep.name().into()]);
    }
    for folder in &options.repo {
        words.extend(["--repo".into(), folder.display().to_string()]);
    }
    words
}
