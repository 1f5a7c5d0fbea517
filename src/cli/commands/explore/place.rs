//! Works out where in the explorer a set of options leads.

use anyhow::{Context, Result, ensure};

use crate::cli::args::options::Options;
use crate::cli::args::query_args::{MeasureArgs, QueryArgs};
use crate::cli::lookup;
use crate::cli::messages::usage;
use crate::report::{
    Analysis, Detail, Link, NO_COMMITS, ProjectKinds, Query, Route, Screen, SuiteIndex, pages,
};
use crate::study::Named;
use crate::tui::{Choices, Pane, Place};

/// The options that say where the explorer opens, or where a step of a talk goes.
#[derive(clap::Args, PartialEq)]
pub struct PlaceArgs {
    /// Open at this screen, such as compare, or at any table that `rtscope report` lists
    #[arg(long, value_name = "NAME")]
    screen: Option<String>,
    /// Show the view's chart or its table [default: depends on the view]
    #[arg(long)]
    pane: Option<PaneName>,
    #[command(flatten)]
    asked: QueryArgs,
    #[command(flatten)]
    pub measure: MeasureArgs,
}

/// The two ways in which a view can show its figures.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum PaneName {
    Chart,
    Table,
}

impl PlaceArgs {
    /// Whether the options leave the first view to rtscope.
    pub fn is_default_view(&self) -> bool {
        self.screen.is_none() && self.asked == QueryArgs::default()
    }

    /// Returns the view to open at: the one that `--screen` names, or else where the other options point.
    pub fn route(&self) -> Result<Route> {
        let Self { screen, asked, .. } = self;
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

    /// Returns the place that the options name. Without commits to show, the default is Fragility.
    pub fn place<'a>(&self, options: &Options, analysis: &'a Analysis<'a>) -> Result<Place> {
        let query = Query {
            techniques: analysis.techniques.clone(),
            has_named_techniques: false,
            ..self.measure.query(analysis, options)?
        };
        let is_wanted = |name: &String| options.project.first().is_none_or(|first| first == name);
        let has_commits =
            analysis.projects_of_commits().any(|(_, analysed)| is_wanted(&analysed.project.name));
        let route = if self.is_default_view() && !has_commits {
            Screen::Fragility.views()[0].route
        } else {
            self.route()?
        };
        ensure!(has_commits || !route.needs_commits(), NO_COMMITS);
        let pane = self.pane.map(|pane| match pane {
            PaneName::Chart => Pane::Chart,
            PaneName::Table => Pane::Table,
        });
        let link = Link { route, ..link_to_first_match(&self.asked, options, &query, route)? };
        Ok(Place { link, choices: Choices::of(&query), pane })
    }
}

/// A name that is both a screen's and a table's means the screen, unless the table is a view of it.
/// After `table:` it always means the table.
fn route_named(name: &str) -> Result<Route> {
    let table = pages::find(name.strip_prefix("table:").unwrap_or(name)).map(Route::Page);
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
    // A usual union has no page of its own unless it is named.
    for query in &mut all {
        let named = options.suite.first().and_then(|name| query.project_analysis().find(name));
        *query = query.led_by(&Link { suite: named, ..Link::default() });
    }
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
    let is_about_one_thing = *asked != QueryArgs::default();
    let names_suite = is_about_one_thing || !options.suite.is_empty();
    // A view that can tell what is worth seeing chooses whatever the options leave open.
    let is_left_to_view = !names_suite
        && options.project.is_empty()
        && (first.focus.project == query.focus.project
            || page.is_some_and(|it| it.interest.is_some()));
    Ok(Link {
        project: (!is_left_to_view).then_some(first.focus.project),
        suite: names_suite.then_some(first.focus.suite),
        compared_with_suite: options
            .suite
            .get(1)
            .and_then(|name| first.project_analysis().find(name))
            .or(Some(SuiteIndex::FIRST)),
        technique: options.technique.first().copied(),
        compared_with_technique: options.technique.get(1).copied(),
        position,
        detail: first.detail.clone(),
        ..Link::default()
    })
}
