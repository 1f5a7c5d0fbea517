//! The options that say what a table, a chart or a screen is about.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::options::{Options, one_of};
use crate::cli::{lookup, usage};
use crate::measure::{CodeLocation, Ratio, SamplingParams};
use crate::report::{
    self, Analysis, Detail, Link, PageArgument, PageSpec, Query, ReleaseFilter, pages,
};
use crate::study::{Name, Position, Project, Study};

#[derive(clap::Args, PartialEq)]
pub struct MeasureArgs {
    /// How to sum a history up: as Dini et al. (2016) did, as all selected / all available tests, or as
    /// the share of test time [default: pooled; beside published figures, paper]
    #[arg(long, value_parser = one_of!(Ratio))]
    ratio: Option<Ratio>,
    /// Set the published figures beside the measured ones, which are then measured as in the paper
    #[arg(long)]
    published: bool,
    /// How many suites of each kind to draw from a pool
    #[arg(long, value_name = "N", default_value_t = SamplingParams::USUAL.suites, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    draws: u32,
    /// The seed for drawing them
    #[arg(long, value_name = "N", default_value_t = SamplingParams::USUAL.seed)]
    seed: u64,
}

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
    #[command(flatten)]
    pub span: VersionRangeArgs,
}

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

    pub fn slice(&self, project: &Project) -> Result<ReleaseFilter> {
        let ids = || project.revisions.iter().map(|revision| revision.short_id());
        let find = |name: &String| {
            match project.is_of_releases() {
                // A version such as 2 must not be read as a position.
                true => ids().position(|id| id == name.trim()).map(Position::new),
                false => project.find(name).first().copied(),
            }
            .ok_or_else(|| lookup::not_found("version", name, ids()))
        };
        let [source, target] =
            [&self.from, &self.to].map(|name| name.as_ref().map(find).transpose());
        let slice = ReleaseFilter { source: source?, target: target?, ..ReleaseFilter::default() };
        if slice.source.zip(slice.target).is_some_and(|(source, target)| source >= target) {
            return Err(usage("--to must name a later version than --from"));
        }
        Ok(slice)
    }
}

impl MeasureArgs {
    pub fn query<'a>(&self, analysis: &'a Analysis<'a>, options: &Options) -> Query<'a> {
        let draws = SamplingParams { suites: self.draws, seed: self.seed };
        Query {
            chosen_ratio: self.ratio,
            draws,
            shows_published: self.published,
            ..options.query(analysis)
        }
    }
}

pub fn page_spec_named(name: &str, needs_chart: bool) -> Result<&'static PageSpec> {
    let (noun, command) = if needs_chart { ("chart", "plot") } else { ("table", "report") };
    let fits = |page_spec: &&PageSpec| page_spec.has_chart || !needs_chart;
    pages::find(name).filter(fits).ok_or_else(|| {
        let nearest =
            lookup::nearest(name, pages::PAGES.iter().copied().filter(fits).map(|it| it.name));
        usage(&format!("there is no {noun} {name:?}{nearest}. `rtscope {command}` lists them"))
    })
}

impl QueryArgs {
    /// Refuses an option that the topic would pass over, and the lack of one that it needs.
    pub fn check(&self, page_spec: &PageSpec) -> Result<()> {
        if self.commit.is_some() && !page_spec.takes_commit {
            return Err(usage(&format!(
                "{} covers a whole history, not one commit",
                page_spec.name
            )));
        }
        self.check_subject(page_spec)
    }

    pub fn check_subject(&self, page_spec: &PageSpec) -> Result<()> {
        if self.span.is_given() && page_spec.needs != PageArgument::AnySpan {
            return Err(usage(&format!("{} does not take --from or --to", page_spec.name)));
        }
        for (needs, flag, given) in [
            (PageArgument::Test, "--test", &self.test),
            (PageArgument::CodeLocation, "--dependency", &self.dependency),
        ] {
            match (page_spec.needs == needs, given) {
                (true, None) => return Err(usage(&format!("{} needs {flag}", page_spec.name))),
                (false, Some(_)) => {
                    return Err(usage(&format!("{} does not take {flag}", page_spec.name)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// One for each page that the options ask for: at least one.
    pub fn queries<'a>(
        &self,
        page_spec: &PageSpec,
        query: &Query<'a>,
        study: &Study,
        options: &Options,
    ) -> Result<Vec<Query<'a>>> {
        let mut all = page_spec.queries(query);
        if let Some(name) = &self.commit {
            let found = lookup::commit(study, options, name)?;
            all.retain_mut(|query| {
                let here = found.iter().find(|(project, _)| project.name == query.project().name);
                here.inspect(|(_, position)| query.detail = Detail::Commit(*position)).is_some()
            });
        }
        let mut all = self.about_subject(all)?;
        // The first that is named is the first side, whatever the study's order.
        for query in all.iter_mut().filter(|_| page_spec.grain.compared_with_suite) {
            if options
                .suite
                .first()
                .is_some_and(|first| first == query.suite_name(query.focus.compared_with_suite))
            {
                *query = query.led_by(&Link::default().suite(query.focus.compared_with_suite));
            }
        }
        if all.is_empty() {
            ensure!(query.analysis.histories().next().is_some(), report::NO_COMMITS);
            let lacking = if page_spec.grain.compared_with_technique {
                "techniques"
            } else {
                "suites of one project"
            };
            bail!("{} needs two {lacking}", page_spec.name);
        }
        Ok(all)
    }

    /// Those whose suite has the test, the dependency or the versions, each now about that.
    pub fn about_subject<'a>(&self, mut all: Vec<Query<'a>>) -> Result<Vec<Query<'a>>> {
        if let Some(name) = &self.test {
            let known =
                all.iter().flat_map(|query| query.suite().tests.names()).map(|test| &**test);
            let test: Name = lookup::test(&known.collect(), name)?.into();
            all.retain(|query| query.suite().tests.history(&test).is_some());
            turn_to(&mut all, &Detail::Test(test));
        } else if let Some(name) = &self.dependency {
            let known: Vec<BTreeSet<CodeLocation>> = all.iter().map(locations).collect();
            let location = lookup::location(known.iter().flatten().collect(), name)?;
            let mut has_it = known.iter().map(|locations| locations.contains(location));
            all.retain(|_| has_it.next() == Some(true));
            turn_to(&mut all, &Detail::CodeLocation(location.clone()));
        } else if self.span.is_given() {
            let sliced = |query: Query<'a>| {
                Ok(Query {
                    detail: Detail::ReleaseFilter(self.span.slice(query.project())?),
                    ..query
                })
            };
            let (found, faults): (Vec<Result<_>>, _) =
                all.into_iter().map(sliced).partition(Result::is_ok);
            all =
                if found.is_empty() { faults } else { found }.into_iter().collect::<Result<_>>()?;
        }
        Ok(all)
    }
}

/// Makes each query one about a test or a spot, at the commit that it is kept to, if any.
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
