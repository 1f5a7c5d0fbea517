//! Tests that use the same code, at the last commit: in clusters of equal dependencies, and in the
//! larger groups of a lower likeness.

mod contents;
mod lists;
mod map;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use contents::{CODE, MEMBERS, SHARED};
pub use lists::{CLUSTERS, GROUPS, THRESHOLDS};
pub use map::MAP;

use crate::measure::{Group, Hierarchy, Likeness, SelectionsByTest, percent};
use crate::report::page::PageSpec;
use crate::report::query::{Detail, Link, Query};
use crate::report::table::column::Column;
use crate::select::Technique;
use crate::text;

/// A longer name is cut in a sentence, so that the sentence stays short.
const MAX_NAME_WIDTH: usize = 32;
const NOT_RECORDED: &str = "This is not known, as it is not recorded what this suite's tests use.";

/// A grouping is the groups of the suite in focus, at the likeness that a page shows.
struct Grouping<'a> {
    likeness: Likeness,
    hierarchy: &'a Hierarchy,
    /// The largest first.
    groups: Arc<Vec<Group>>,
}

impl<'a> Grouping<'a> {
    /// Groups the tests at the likeness that the user chose, or else at the page's own.
    fn of(query: &Query<'a>, spec: &PageSpec) -> Self {
        let likeness = query.likeness.or(spec.usual_likeness).unwrap_or(Likeness::EQUAL);
        let suite = query.suite_analysis();
        Self { likeness, hierarchy: suite.hierarchy(), groups: suite.groups(likeness) }
    }

    /// Whether any test has a record. Without one, the groups would say nothing.
    fn is_known(&self) -> bool {
        self.groups.iter().any(Group::has_record)
    }

    /// A link to a page about the group, which keeps to this likeness.
    fn link(&self, spec: &'static PageSpec, group: &Group) -> Link {
        let first_test = self.hierarchy.tests[group.members[0]].clone();
        Link { likeness: Some(self.likeness), ..spec.link().about(Detail::GroupOf(first_test)) }
    }

    /// The group that holds the test.
    fn group_of(&self, test: &str) -> Option<&Group> {
        let member = self.hierarchy.tests.iter().position(|name| **name == *test)?;
        self.groups.iter().find(|group| group.members.binary_search(&member).is_ok())
    }

    /// The short name of one of the hierarchy's classes.
    fn class(&self, query: &Query<'_>, class: u32) -> String {
        query.wording().unit(&self.hierarchy.classes[class as usize])
    }

    /// Says how many groups there are and what the largest is about.
    fn summary(&self) -> String {
        let Some(largest) = self.groups.first().filter(|_| self.is_known()) else {
            return NOT_RECORDED.into();
        };
        let percent = self.likeness.percent();
        if largest.members.len() == 1 {
            return format!("At {percent}% alike, no two of the suite's tests form a group.");
        }
        let is_tied =
            self.groups.get(1).is_some_and(|it| it.members.len() == largest.members.len());
        format!(
            "At {percent}% alike there {} {}. {} ({} tests) is about {}.",
            if self.groups.len() == 1 { "is" } else { "are" },
            text::count(self.groups.len(), "group"),
            if is_tied { "One of the largest" } else { "The largest" },
            largest.members.len(),
            text::cut_end(&largest.name, MAX_NAME_WIDTH),
        )
    }
}

/// When each test was selected, at the commits that count.
fn selections(query: &Query<'_>) -> Arc<SelectionsByTest> {
    let commits = query.project().positions().filter(|at| query.counts_commit(*at)).collect();
    query.suite_analysis().selections_by_test(&query.ignored, commits)
}

/// The technique by which a page with one figure for it prices running groups whole: the suite's
/// coarsest, which is usually `file`.
fn priced_technique(query: &Query<'_>) -> Technique {
    query.suite().derived().first().copied().unwrap_or(Technique::FILE)
}

/// Says what running each group whole would have cost, if the history tells.
fn describe_cost(total: Option<usize>, extra: usize) -> Option<String> {
    let more = how_many_more(percent(extra as f64, total? as f64)?);
    Some(format!("Running groups whole would select {more} more tests."))
}

/// A share as it stands before "more": "7%", or "no".
fn how_many_more(percent: f64) -> String {
    if percent == 0.0 { "no".into() } else { text::percent(Some(percent), 0) }
}

fn number_column() -> Column {
    Column::count("cluster", "The group's rank by size.").headed("#")
}
