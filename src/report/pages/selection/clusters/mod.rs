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

use crate::measure::{Group, Hierarchy, Likeness, SelectionsByTest};
use crate::report::page::PageSpec;
use crate::report::query::{Detail, Link, Query};
use crate::report::table::column::Column;
use crate::select::Technique;
use crate::text;

/// A longer name is cut in a sentence, so that the sentence stays short.
const MAX_NAME_WIDTH: usize = 38;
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

    /// Says how many groups there are and what the largest is about. `extra_pct` is the cost of running
    /// them whole, if that is known and wanted.
    fn summary(&self, extra_pct: Option<f64>) -> String {
        let Some(largest) = self.groups.first().filter(|_| self.is_known()) else {
            return NOT_RECORDED.into();
        };
        let (percent, size) = (self.likeness.percent(), largest.members.len());
        if size == 1 {
            return format!("At {percent}% alike, no two of the suite's tests form a group.");
        }
        let (verb, pronoun) = if self.groups.len() == 1 { ("is", "it") } else { ("are", "them") };
        let groups = text::count(self.groups.len(), "group");
        let cost = extra_pct
            .map(|extra| {
                format!(
                    "; running {pronoun} whole would select {} more tests",
                    how_many_more(extra)
                )
            })
            .unwrap_or_default();
        let is_tied = self.groups.get(1).is_some_and(|second| second.members.len() == size);
        let subject = if is_tied { "One of the largest" } else { "The largest" };
        let name = text::cut_end(&largest.name, MAX_NAME_WIDTH);
        let about = if largest.uses.is_empty() {
            "uses"
        } else if largest.is_named_after_its_subject() {
            "is about"
        } else {
            "stands out by using"
        };
        format!(
            "At {percent}% alike there {verb} {groups}{cost}. {subject} ({size} tests) {about} {name}."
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

/// A share as it stands before "more": "7%", or "no".
fn how_many_more(percent: f64) -> String {
    if percent == 0.0 { "no".into() } else { text::percent(Some(percent), 0) }
}

fn number_column() -> Column {
    Column::count("cluster", "The group's rank by size.").headed("#")
}
