//! Which release broke how many tests, and why.
//!
//! A test counts for the release that newly broke it: it compiled at the release before, and does
//! not at this one. Counting all broken tests would nearly always blame the last release.

use std::collections::BTreeMap;

use super::breakages::{CAUSES, brief, grouped, page, revision, shorten_names};
use super::fragility::{broken_tests_of, pair_columns};
use super::generation::{filtered_link, label, library, noun};
use crate::measure::{BreakageByClass, percent};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageSpec};
use crate::report::query::Query;
use crate::report::release_filter::{BrokenTest, ReleaseFilter, cause};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::wording::breakages::{follows_from, named_change, reason};
use crate::study::Position;
use crate::text;

pub static BY_RELEASE: PageSpec = PageSpec::of_tests_by_release(
    "breaking-releases",
    "the tests that each release newly broke, and the main reason",
    by_release,
)
.asking("Which releases broke tests?");
pub static REASONS: PageSpec = PageSpec::of_tests_by_release(
    "breakage-reasons",
    "the kinds of change that broke tests, ranked",
    reasons,
)
.asking("Why do old tests stop compiling?")
.charted()
.opening_on(broken_tests_of)
.shown_as(Screen::Fragility, 2, "Causes");

pub const NEWLY_BROKEN: &str =
    "Tests that do not compile at this revision, and did at the one before.";

/// A reason group holds the tests that one kind of change broke.
struct ReasonGroup<'c> {
    reason: &'c str,
    tests: usize,
    /// The changes of that kind whose names are known, from the one that broke most tests.
    changes: Vec<String>,
}

/// The tests of the filter, each at the revisions that newly broke it.
pub fn newly_broken<'a>(query: &Query<'a>, filter: &ReleaseFilter) -> Vec<BrokenTest<'a>> {
    let filter = ReleaseFilter { is_about_new: true, ..filter.clone() };
    filter.broken_tests(query.suite_analysis().tests_by_release())
}

/// Groups the tests by the revision that broke them, from the one that broke most.
fn by_target<'g, 'c>(tests: &'g [BrokenTest<'c>]) -> Vec<(Position, Vec<&'g BrokenTest<'c>>)> {
    let mut groups: BTreeMap<Position, Vec<&BrokenTest<'_>>> = BTreeMap::new();
    for test in tests {
        groups.entry(test.target).or_default().push(test);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, tests)| std::cmp::Reverse(tests.len()));
    groups
}

/// Groups the tests by their reason, from the most frequent.
fn by_reason<'c>(tests: &[&BrokenTest<'c>]) -> Vec<ReasonGroup<'c>> {
    let groups = grouped(tests.iter().copied(), |test| reason(test.fault));
    let summed_up = |(reason, tests): (&'c str, Vec<&BrokenTest<'c>>)| ReasonGroup {
        reason,
        tests: tests.len(),
        changes: named_changes(&tests),
    };
    groups.into_iter().map(summed_up).collect()
}

/// The distinct changes that broke the tests, from the most frequent. A renamed package stands for
/// those inside it.
fn named_changes(tests: &[&BrokenTest<'_>]) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for (_, alike) in grouped(tests.iter().copied(), |test| cause(test.fault)) {
        if let Some(change) = named_change(alike[0].fault) {
            *counts.entry(change).or_default() += alike.len();
        }
    }
    let mut changes: Vec<&String> = counts.keys().collect();
    changes.retain(|change| !counts.keys().any(|outer| follows_from(change, outer)));
    changes.sort_by_key(|change| std::cmp::Reverse(counts[*change]));
    changes.into_iter().cloned().collect()
}

impl ReasonGroup<'_> {
    /// The one change, or else the kind of change with an example.
    fn describe(&self) -> String {
        match &self.changes[..] {
            [] => self.reason.into(),
            [only] => shorten_names(only),
            [first, ..] => format!("{}, as when {}", self.reason, shorten_names(first)),
        }
    }

    /// Says how many of `all` tests the group explains, and why: "62% of them because …".
    fn blame(&self, all: usize) -> String {
        if self.tests == all {
            return format!("because {}", self.describe());
        }
        let share = text::percent(percent(self.tests as f64, all as f64), 0);
        format!("{share} of them because {}", self.describe())
    }
}

/// Names the revision that newly broke most of the tests, and why. `None` if there are none.
pub fn describe_worst(query: &Query<'_>, newly_broken: &[BrokenTest<'_>]) -> Option<String> {
    let groups = by_target(newly_broken);
    let (target, tests) = groups.first()?;
    let (count, why) = (tests.len(), by_reason(tests)[0].blame(tests.len()));
    let broke = match groups.get(1) {
        None => text::count(count, "test"),
        Some((other, tied)) if tied.len() == count => {
            format!("the most tests ({count}, as did {})", label(query, *other))
        }
        Some(_) => format!("the most tests ({count})"),
    };
    Some(format!(
        "In {}, {} {} broke {broke}, {why}.",
        library(query),
        noun(query),
        label(query, *target)
    ))
}

fn by_release(query: &Query<'_>) -> Page {
    let filter = ReleaseFilter { is_about_new: true, ..query.release_filter() };
    let mut table = Table::of([
        pair_columns()[1].clone().headed(noun(query)),
        Column::count("newly_broken", NEWLY_BROKEN),
        Column::percent(
            "newly_broken_pct",
            "Newly broken tests / those and the tests that still compile.",
        )
        .headed("share"),
        Column::text("main_reason"),
    ]);
    let all = newly_broken(query, &filter);
    for (target, tests) in by_target(&all) {
        let own = ReleaseFilter { target: Some(target), ..filter.clone() };
        let mut compiling = 0;
        for pair in own.pairs(query.suite_analysis().tests_by_release()) {
            let counts = BreakageByClass::of(pair.release_tests, pair.cross_run).all;
            compiling += (counts.tests - counts.broken) as usize;
        }
        let link = filtered_link(&REASONS, own);
        let row = push_row!(
            table,
            revision(query, target),
            Cell::from(tests.len()).to(link.clone()),
            percent(tests.len() as f64, (tests.len() + compiling) as f64),
            Cell::from(by_reason(&tests)[0].describe()).to(link),
        );
        row.suite = Some(query.suite_analysis().name.clone());
    }
    page(query, &filter, Page::new("What broke the tests", table), describe_worst(query, &all))
}

fn reasons(query: &Query<'_>) -> Page {
    let filter = ReleaseFilter { is_about_new: true, ..query.release_filter() };
    let mut table = Table::of([
        Column::text("reason"),
        Column::count("tests", "The tests that such a change newly broke.").with_bars(),
        Column::percent("tests_pct", "Those tests / all that were newly broken.").headed("share"),
        Column::text("example"),
    ]);
    let mut chart = Chart::new(Shape::Ranking, "reason", "tests broken", UnitOfMeasure::Count);
    let all = newly_broken(query, &filter);
    let groups = by_reason(&Vec::from_iter(&all));
    for group in &groups {
        let own = ReleaseFilter { reason: Some(group.reason.into()), ..filter.clone() };
        let row = push_row!(
            table,
            group.reason,
            Cell::from(group.tests).to(filtered_link(&CAUSES, own)),
            percent(group.tests as f64, all.len() as f64),
            group.changes.first().map(|change| brief(change)),
        );
        row.suite = Some(query.suite_analysis().name.clone());
        let labels =
            MarkLabels { category: group.reason, series: "tests", ..MarkLabels::default() };
        chart.add_last(&table, table.column_index("tests"), &labels);
    }
    let answer = groups.first().map(|group| {
        let tests = text::count(all.len(), "test");
        format!("In {}, {tests} stopped compiling, {}.", library(query), group.blame(all.len()))
    });
    let own =
        Page { chart: Some(chart), is_chart_first: true, ..Page::new("Why tests broke", table) };
    page(query, &filter, own, answer)
}
