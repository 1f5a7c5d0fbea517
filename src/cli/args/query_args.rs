//! The options that say what a table, a chart or a screen is about.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::options::{Options, one_of};
use super::scope_args::ScopeArgs;
use crate::cli::lookup;
use crate::cli::messages::usage;
use crate::measure::{CodeLocation, FaultKind, Likeness, Ratio, SamplingParams};
use crate::report::{
    self, Analysis, Detail, Link, PageArgument, PageSpec, Query, ReleaseFilter, WhichFaults, pages,
};
use crate::study::{Name, Position, Project, Study};

/// The options that say how figures are worked out.
#[derive(clap::Args, PartialEq)]
pub struct MeasureArgs {
    /// How to sum a history up: as Dini et al. (2016) did, as all selected / all available tests, or as
    /// the share of test time [default: pooled; beside published figures, paper]
    #[arg(long, value_parser = one_of::<Ratio>())]
    ratio: Option<Ratio>,
    /// Set the published figures beside the measured ones, which are then measured as in the paper
    #[arg(long)]
    published: bool,
    /// Group tests that share this much of the code that they use [default: depends on the table]
    #[arg(long, value_name = "PERCENT")]
    alike: Option<Likeness>,
    #[command(flatten)]
    scope: ScopeArgs,
    /// How many suites of each kind to draw from a pool
    #[arg(long, value_name = "N", default_value_t = SamplingParams::USUAL.suites, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    draws: u32,
    /// The seed for drawing them
    #[arg(long, value_name = "N", default_value_t = SamplingParams::USUAL.seed)]
    seed: u64,
}

/// The options that say which commit, test or dependency a page is about.
#[derive(clap::Args, Default, PartialEq)]
pub struct QueryArgs {
    /// This commit: its id, the start of that, or its position
    #[arg(long, value_name = "REV")]
    pub commit: Option<String>,
    /// This test, with or without its package
    #[arg(long, value_name = "NAME")]
    pub test: Option<String>,
    /// This class, method, resource or library, such as Money or Money.round
    #[arg(long, value_name = "NAME", conflicts_with = "test")]
    pub dependency: Option<String>,
    /// The mutant with this number, of the latest sample or of the one at --commit
    #[arg(long, value_name = "N", conflicts_with_all = ["test", "dependency"])]
    pub mutant: Option<u32>,
    #[command(flatten)]
    pub versions: VersionRangeArgs,
}

/// The options that choose a pair of releases.
#[derive(clap::Args, Default, PartialEq)]
pub struct VersionRangeArgs {
    /// Only the tests that were generated for this release
    #[arg(long, value_name = "VERSION")]
    from: Option<String>,
    /// Only at this later release or commit
    #[arg(long, value_name = "VERSION")]
    to: Option<String>,
}

impl VersionRangeArgs {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn release_filter(&self, project: &Project) -> Result<ReleaseFilter> {
        let ids = || project.revisions.iter().map(|revision| revision.short_id());
        let find = |name: &String| {
            let found = if project.is_of_releases() {
                // A version such as 2 must not be read as a position.
                ids().position(|id| id == name.trim()).map(Position::new)
            } else {
                project.find(name).first().copied()
            };
            found.ok_or_else(|| lookup::not_found("version", name, ids()))
        };
        let [source, target] =
            [&self.from, &self.to].map(|name| name.as_ref().map(find).transpose());
        let release_filter =
            ReleaseFilter { source: source?, target: target?, ..ReleaseFilter::default() };
        if release_filter
            .source
            .zip(release_filter.target)
            .is_some_and(|(source, target)| source >= target)
        {
            return Err(usage("--to must name a later version than --from"));
        }
        Ok(release_filter)
    }
}

impl MeasureArgs {
    pub fn sampling(&self) -> SamplingParams {
        SamplingParams { suites: self.draws, seed: self.seed }
    }

    pub fn query<'a>(&self, analysis: &'a Analysis<'a>, options: &Options) -> Result<Query<'a>> {
        Ok(Query {
            scope: self.scope.scope(analysis, options)?,
            chosen_ratio: self.ratio,
            sampling: self.sampling(),
            shows_published: self.published,
            likeness: self.alike,
            ..options.query(analysis)
        })
    }
}

pub fn page_named(name: &str, needs_chart: bool) -> Result<&'static PageSpec> {
    let (noun, command) = if needs_chart { ("chart", "plot") } else { ("table", "report") };
    let fits = |page: &&PageSpec| page.has_chart || !needs_chart;
    pages::find(name).filter(fits).ok_or_else(|| {
        let nearest =
            lookup::nearest(name, pages::PAGES.iter().copied().filter(fits).map(|it| it.name));
        usage(&format!("there is no {noun} {name:?}{nearest}. `rtscope {command}` lists them"))
    })
}

impl QueryArgs {
    /// Refuses an option that the page would ignore, and the lack of one that it needs.
    pub fn check(&self, page: &PageSpec) -> Result<()> {
        if self.commit.is_some() && !page.takes_commit && page.argument != PageArgument::Mutant {
            return Err(usage(&format!("{} covers a whole history, not one commit", page.name)));
        }
        self.check_subject(page)
    }

    pub fn check_subject(&self, page: &PageSpec) -> Result<()> {
        if self.versions.is_given() && page.argument != PageArgument::ReleaseRange {
            return Err(usage(&format!("{} does not take --from or --to", page.name)));
        }
        for (flag, is_given) in [
            ("--mutant", self.mutant.is_some()),
            ("--test", self.test.is_some()),
            ("--dependency", self.dependency.is_some()),
        ] {
            match (page.argument.needed_option() == Some(flag), is_given) {
                (true, false) => return Err(usage(&format!("{} needs {flag}", page.name))),
                (false, true) => {
                    return Err(usage(&format!("{} does not take {flag}", page.name)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Returns a query for each page that the options ask for. There is at least one.
    pub fn queries<'a>(
        &self,
        page: &PageSpec,
        query: &Query<'a>,
        study: &Study,
        options: &Options,
    ) -> Result<Vec<Query<'a>>> {
        let mut all = page.queries(query);
        if let Some(name) = &self.commit {
            let found = lookup::commit(study, &options.repo, name)?;
            all.retain_mut(|query| {
                let here = found.iter().find(|(project, _)| project.name == query.project().name);
                let Some((_, position)) = here else { return false };
                query.detail = Detail::Commit(*position);
                true
            });
        }
        let mut all = self.about_subject(all)?;
        // The first that is named is the first side, whatever the study's order.
        if let Some(first_named) = options.suite.first()
            && page.axes.compared_with_suite
        {
            for query in &mut all {
                let second_side = query.focus.compared_with_suite;
                if query.suite_name(second_side) == first_named {
                    *query = query.led_by(&Link::default().suite(second_side));
                }
            }
        }
        if all.is_empty() {
            ensure!(query.analysis.projects_of_commits().next().is_some(), report::NO_COMMITS);
            let lacking = if page.axes.compared_with_technique {
                "techniques"
            } else {
                "suites of one project"
            };
            bail!("{} needs two {lacking}", page.name);
        }
        Ok(all)
    }

    /// Keeps the queries whose suite has the named test, dependency or versions, and makes each one
    /// about that.
    pub fn about_subject<'a>(&self, mut all: Vec<Query<'a>>) -> Result<Vec<Query<'a>>> {
        if let Some(name) = &self.test {
            let known = all.iter().flat_map(|query| {
                query.suite().tests.names().map(|test| (&**test, query.wording()))
            });
            let test: Name = lookup::test(&known.collect(), name)?.into();
            all.retain(|query| query.suite().tests.history(&test).is_some());
            turn_to(&mut all, &Detail::Test(test));
        } else if let Some(name) = &self.dependency {
            let known: Vec<BTreeSet<CodeLocation>> = all.iter().map(locations).collect();
            let worded = known
                .iter()
                .zip(&all)
                .flat_map(|(locations, query)| locations.iter().map(|it| (it, query.wording())));
            let location = lookup::location(worded.collect(), name)?;
            let mut has_it = known.iter().map(|locations| locations.contains(location));
            all.retain(|_| has_it.next() == Some(true));
            turn_to(&mut all, &Detail::CodeLocation(location.clone()));
        } else if let Some(number) = self.mutant {
            all.retain_mut(|query| {
                let is_named =
                    |at: Position| self.commit.is_none() || query.detail == Detail::Commit(at);
                let latest = query.project().mutated_commits().rfind(|(at, _)| is_named(*at));
                let Some((base, _)) = latest.filter(|(_, it)| it.mutants.contains_key(&number))
                else {
                    return false;
                };
                query.detail =
                    Detail::Faults(FaultKind::Mutants(base), WhichFaults::Number(number));
                true
            });
            ensure!(
                !all.is_empty(),
                "there is no mutant {number}; `rtscope report fault-list` lists them"
            );
        } else if self.versions.is_given() {
            let mut first_error = None;
            all.retain_mut(|query| match self.versions.release_filter(query.project()) {
                Ok(filter) => {
                    query.detail = Detail::ReleaseFilter(filter);
                    true
                }
                Err(error) => {
                    first_error.get_or_insert(error);
                    false
                }
            });
            // It is enough that one project has these versions.
            if let Some(error) = first_error
                && all.is_empty()
            {
                return Err(error);
            }
        }
        Ok(all)
    }
}

/// Makes each query one about a test or a place in the code, at the commit that it names, if any.
fn turn_to(queries: &mut [Query<'_>], subject: &Detail) {
    for query in queries {
        query.detail = match query.detail.position() {
            Some(position) => subject.at(position),
            None => subject.clone(),
        };
    }
}

fn locations(query: &report::Query<'_>) -> BTreeSet<CodeLocation> {
    let (users, series) = (query.users(), query.series());
    users.locations().chain(series.hot_spots.keys()).cloned().collect()
}
