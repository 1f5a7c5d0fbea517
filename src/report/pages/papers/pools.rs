//! The pools of tests from which small suites are drawn.

use std::sync::Arc;

use super::precision::{ADEQUATE, RANDOM};
use crate::measure::{Adequacy, Point, SampledSuites, statistics};
use crate::report::analysis::SuiteIndex;
use crate::report::published::precision as paper;
use crate::report::query::{Link, Query};
use crate::select::Technique;

/// A pool is a project's first suite, with the smaller suites that were drawn from it.
pub struct Pool<'a> {
    pub query: Query<'a>,
    pub sampled: Arc<SampledSuites>,
}

impl Pool<'_> {
    pub fn published_name(&self) -> Option<&'static str> {
        paper::published_name(self.sampled.points.len(), self.sampled.pool.len())
    }

    /// The mean of a figure over the versions or commits. It is unknown if any of its values is.
    fn mean(&self, value_at: impl Fn(&Point) -> Option<f64>) -> Option<f64> {
        statistics::mean(&self.sampled.points.iter().map(value_at).collect::<Option<Vec<f64>>>()?)
    }

    /// The mean time to analyse a version or commit.
    pub fn analysis_ms(&self) -> Option<f64> {
        let revisions = &self.query.project().revisions;
        self.mean(|point| Some(revisions[point.position].analysis?.as_secs_f64() * 1000.0))
    }

    /// The mean time of the tests that are selected of a branch-adequate suite.
    pub fn selected_ms(&self, technique: Technique) -> Option<f64> {
        self.mean(|point| point.of(Adequacy::Branches).selected_ms(technique))
    }

    /// The mean time of a whole branch-adequate suite.
    pub fn all_tests_ms(&self) -> Option<f64> {
        self.mean(|point| point.of(Adequacy::Branches).all_ms)
    }

    pub fn link(&self, adequacy: Adequacy) -> Link {
        let spec = if adequacy == Adequacy::Branches { &ADEQUATE } else { &RANDOM };
        Link { project: Some(self.query.focus.project), ..spec.link().suite(SuiteIndex::FIRST) }
    }
}

/// The pool of each project from which suites can be drawn.
pub fn pools<'a>(query: &Query<'a>) -> Vec<Pool<'a>> {
    let has_pool = |project: &_| !query.analysis.project(*project).project.is_of_releases();
    let all = query.project_indexes().filter(has_pool).map(|project| {
        let query = query
            .led_by(&Link { project: Some(project), ..Link::default().suite(SuiteIndex::FIRST) });
        Pool { sampled: query.sampled_suites(), query }
    });
    all.filter(|pool| !pool.sampled.points.is_empty()).collect()
}

/// The pools that figures over all projects rest on: none of a project for teaching, and beside
/// the paper's figures only its own programs, if the study has any.
pub fn averaged<'p, 'a>(query: &Query<'_>, pools: &'p [Pool<'a>]) -> Vec<&'p Pool<'a>> {
    let mut all: Vec<&Pool<'_>> = pools.iter().collect();
    if pools.len() > 1 {
        all.retain(|pool| !pool.query.project().is_for_teaching);
    }
    if query.shows_published && all.iter().any(|pool| pool.published_name().is_some()) {
        all.retain(|pool| pool.published_name().is_some());
    }
    all
}
