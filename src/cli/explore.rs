//! `rtscope` without a command: the explorer.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::CommandFactory;

use super::options::Options;
use super::question::{Question, Style};
use super::{Cli, lookup, usage};
use crate::report::{
    Analysis, Covers, Detail, Link, NO_COMMITS, Narrowed, Query, Route, Screen, pages,
};
use crate::study::{Keep, Study};
use crate::tui::{self, Settings, Start, Watch};

#[derive(clap::Args)]
pub struct Args {
    /// The study to explore
    #[arg(conflicts_with_all = ["study", "sample"])]
    pub file: Option<PathBuf>,
    /// Open at this screen, such as compare, or at any table that `rtscope report` lists
    #[arg(long, value_name = "NAME")]
    screen: Option<String>,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    style: Style,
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
        (&self.screen, &self.question, &self.style)
            != (&other.screen, &other.question, &other.style)
    }
}

pub fn run(args: Args, mut options: Options) -> Result<()> {
    if let Some(word) =
        args.file.as_ref().filter(|file| !file.exists()).and_then(|file| file.to_str())
        && !word.contains(['.', '/', '\\'])
    {
        let commands: Vec<String> =
            Cli::command().get_subcommands().map(|command| command.get_name().into()).collect();
        return Err(usage(&format!(
            "{word:?} is neither a file nor a command ({})",
            commands.join(", ")
        )));
    }
    options.study = args.file.clone().or(options.study);
    let route = route(&args)?;
    let settings = settings(&args)?;
    let watch = watch(&options);
    let load = || {
        let study = options.load_all()?;
        options.check_names(&study)?;
        let link = opening(&args, &options, &study, route)?;
        Ok((study, link))
    };
    if !std::io::stdout().is_terminal() || !std::io::stdin().is_terminal() {
        load()?;
        bail!(
            "the explorer needs a terminal; `rtscope report` prints tables for scripts and pipes"
        );
    }
    let start = Start {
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
    tui::run(load, |analysis| ask(&args, &options, analysis), start, watch)
}

fn opening(args: &Args, options: &Options, study: &Study, route: Route) -> Result<Link> {
    let analysis = Analysis::new(study, Narrowed::default())?;
    let query = ask(args, options, &analysis);
    let is_wanted = |name: &String| options.project.first().is_none_or(|first| first == name);
    let has_commits = analysis.histories().any(|(_, subject)| is_wanted(&subject.project.name));
    let is_free = args.screen.is_none() && args.question == Question::default();
    let route =
        if is_free && !has_commits { Route::Page(&pages::fragility::FRAGILITY) } else { route };
    ensure!(has_commits || !route.needs_commits(), NO_COMMITS);
    Ok(Link { route, ..place(&args.question, options, &query, route)? })
}

fn ask<'a>(args: &Args, options: &Options, analysis: &'a Analysis<'a>) -> Query<'a> {
    Query {
        techniques: analysis.techniques.clone(),
        has_named_techniques: false,
        ..args.style.query(analysis, options)
    }
}

/// Set up before the study is first read, so that no change goes unseen.
fn watch(options: &Options) -> Option<Watch> {
    let (path, options) = (options.study_to_read()?.to_owned(), options.clone());
    let stamp = move || path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    let mut last = stamp();
    Some(Box::new(move || {
        let now = Some(stamp()?);
        let has_changed = std::mem::replace(&mut last, now) != now;
        let study = has_changed.then(|| options.load_all())?.ok()?;
        let is_usable = Analysis::new(&study, Narrowed::default()).is_ok();
        is_usable.then_some(study)
    }))
}

/// Where the explorer opens: at the screen that is named, or else where the options point.
fn route(Args { screen, question, .. }: &Args) -> Result<Route> {
    let route = match screen {
        Some(name) => route_named(&name.to_lowercase())?,
        None if question.dependency.is_some() => Route::Page(&pages::dependencies::USERS),
        None if question.span.is_given() => Route::Page(&pages::faults::CLASSES),
        None if question.commit.is_some() => Route::Commit,
        None if question.test.is_some() => Route::Page(&pages::history::TEST_HISTORY),
        None => Screen::Overview.views()[0].route,
    };
    if let Route::Page(topic) = route {
        question.check_subject(topic)?;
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
        let nearest = lookup::nearest(name, screens.chain(pages::TOPICS.iter().map(|it| it.name)));
        usage(&format!("there is no screen {name:?}{nearest}"))
    })
}

/// The first project and suite that have all that the options name.
fn place(question: &Question, options: &Options, query: &Query<'_>, route: Route) -> Result<Link> {
    let is_wanted =
        |wanted: &[String], name: &str| wanted.first().is_none_or(|first| first == name);
    let (topic, is_for_commits) = (route.topic(), route.needs_commits());
    let mut all = if is_for_commits { &pages::suites::TESTS } else { &pages::fragility::FRAGILITY }
        .queries(query);
    if topic.is_some_and(|topic| topic.covers == Covers::Cohorts) {
        all.sort_by_key(|it| it.measured().cohorts().is_empty());
    }
    all.retain(|it| {
        is_wanted(&options.project, &it.project().name)
            && is_wanted(&options.suite, &it.measured().name)
    });
    let mut position = None;
    if let Some(name) = &question.commit {
        let mut projects: Vec<_> = all.iter().map(Query::project).collect();
        projects.dedup_by_key(|project| &project.name);
        // A position is that of the project which the explorer would open at.
        projects.truncate(if name.len() < 4 { 1 } else { usize::MAX });
        let (project, at) = lookup::commit_among(&projects, options, name)?[0];
        all.retain(|it| it.project().name == project.name);
        position = Some(at);
        if topic.is_some_and(|topic| topic.takes_commit) {
            for query in &mut all {
                query.detail = Detail::Commit(at);
            }
        }
    }
    let all = question.about_subject(all)?;
    let first = all.first().context("the study has no such suite in that project")?;
    Ok(Link {
        project: Some(first.focus.project),
        suite: Some(first.focus.suite),
        rival_suite: options.suite.get(1).and_then(|name| first.subject().find(name)).or(Some(0)),
        technique: options.technique.first().copied(),
        rival_technique: options.technique.get(1).copied(),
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

/// The words that open the same study in the same way.
fn command(options: &Options) -> Vec<String> {
    let mut words = vec!["rtscope".to_owned()];
    match options.study_to_read() {
        Some(path) => words.extend(["--study".into(), path.display().to_string()]),
        None => words.push("--sample".into()),
    }
    if options.keep != Keep::Throughout {
        words.extend(["--keep".into(), options.keep.name().into()]);
    }
    for folder in &options.repo {
        words.extend(["--repo".into(), folder.display().to_string()]);
    }
    words
}
