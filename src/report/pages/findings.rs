//! What stands out in a project: small checks that each yield a sentence.

use super::{compare, coverage, history, hot_spots};
use crate::measure::percent;
use crate::report::query::{Detail, Link, Query};
use crate::study::{Position, Suite, TestHistory};
use crate::text::{self, count};

/// A finding is a sentence about a project, with a link to the page that bears it out.
pub struct Finding {
    pub sentence: String,
    pub evidence: Link,
}

/// Runs every check. The findings about the whole project come before those about one suite.
pub fn findings(query: &Query<'_>) -> Vec<Finding> {
    let checks = [
        least_selected,
        most_helped,
        largest_commit,
        hottest_location,
        least_added,
        first_failure,
        broken_builds,
    ];
    checks.into_iter().filter_map(|check| check(query)).collect()
}

/// For each technique, the suite of which it selects least. Only suites that are recorded at the
/// same commits can be ranked.
fn least_selected(query: &Query<'_>) -> Option<Finding> {
    let suites = &query.project().suites;
    if suites.len() < 2 || suites.iter().any(|suite| suite.recorded != suites[0].recorded) {
        return None;
    }
    // Neighbouring techniques with the same least selected suites share one entry.
    let mut entries: Vec<(String, Vec<String>)> = Vec::new();
    for &technique in query.own_techniques() {
        let ratio =
            |suite| query.comparable_series(suite).ratio_pct(query.ratio(), technique).value();
        let Some(ratios) = query.own_suites().map(ratio).collect::<Option<Vec<f64>>>() else {
            continue;
        };
        let least = ratios.iter().copied().reduce(f64::min)?;
        let tied = query.own_suites().zip(&ratios).filter(|(_, ratio)| **ratio == least);
        let names: Vec<String> = tied.map(|(suite, _)| query.suite_name(suite).into()).collect();
        let figure = format!("{} {}", technique.name(), text::percent(Some(least), 1));
        let suites = text::enumerate(&names);
        match entries.last_mut() {
            Some((last_suites, figures)) if *last_suites == suites => figures.push(figure),
            _ => entries.push((suites, vec![figure])),
        }
    }
    if entries.is_empty() {
        return None;
    }
    let parts: Vec<String> = entries
        .iter()
        .map(|(suites, figures)| format!("{suites} ({})", figures.join(", ")))
        .collect();
    let sentence = format!("Least selected: {}.", parts.join("; "));
    Some(Finding { sentence, evidence: compare::SAVINGS.link() })
}

pub(super) fn most_helped(query: &Query<'_>) -> Option<Finding> {
    let compare::Saving { suite, technique: fine, spared_pct: spared } =
        compare::largest_saving(query)?;
    let (coarse, fine) = (query.own_techniques()[0].name(), fine.name());
    let most = if query.own_suites().len() > 1 { " most" } else { "" };
    let (name, spared) = (query.suite_name(suite), text::percent(Some(spared), 0));
    let sentence =
        format!("{fine} helps {name}{most}: it selects {spared} fewer of its tests than {coarse}.");
    Some(Finding { sentence, evidence: compare::SAVINGS.link().suite(suite) })
}

/// The suite that adds the fewest branches to the project's own tests.
fn least_added(query: &Query<'_>) -> Option<Finding> {
    let technique = query.focus.technique;
    let added = |suite| {
        Some((
            coverage::added_branches(&query.with(suite, technique))?.iter().sum::<usize>(),
            suite,
        ))
    };
    let (branches, suite) = query.own_suites().filter_map(added).min()?;
    let pair = Link {
        compared_with_suite: query.project_analysis().find(Suite::OWN),
        ..Link::default().suite(suite)
    };
    let commits = compare::of_suites(&query.led_by(&pair)).count_only(0);
    let name = query.suite_name(suite);
    let sentence = match (branches, commits) {
        (0, 0) => {
            format!("{name} adds nothing to mwt: no branch, and no commit where it alone selects.")
        }
        (_, 0) => format!(
            "{name} adds least to mwt: {}, no commit where it alone selects.",
            count(branches, "branch")
        ),
        _ => format!(
            "{name} adds least to mwt: {}, {} where it alone selects.",
            count(branches, "branch"),
            count(commits, "commit")
        ),
    };
    Some(Finding { sentence, evidence: coverage::COVERAGE.link().suite(suite) })
}

fn hottest_location(query: &Query<'_>) -> Option<Finding> {
    let technique = query.focus.technique;
    if !query.suite().derives(technique) {
        return None;
    }
    let ranked = hot_spots::ranked(query, false, technique);
    let hottest = ranked.first()?;
    let selections = hottest.impact.of(technique).tests;
    let all_selections = query.series().selections(technique)?;
    if selections == 0 {
        return None;
    }
    let share = text::percent(Some(percent(selections as f64, all_selections as f64)?), 0);
    let tied = ranked.iter().filter(|other| other.impact.of(technique).tests == selections).count();
    let (suite, technique) = (&query.suite_analysis().name, technique.name());
    if tied > 1 {
        let sentence = format!(
            "{tied} files each account for {share} of {suite}'s selections under {technique}."
        );
        return Some(Finding { sentence, evidence: hot_spots::HOT_FILES.link() });
    }
    let location = hottest.location.clone();
    let name = query.wording().location(&location);
    let sentence =
        format!("{name} accounts for {share} of {suite}'s selections under {technique}.");
    Some(Finding {
        sentence,
        evidence: hot_spots::CHANGES_TO.link().about(Detail::CodeLocation(location)),
    })
}

fn largest_commit(query: &Query<'_>) -> Option<Finding> {
    let (series, technique) = (query.series(), query.focus.technique);
    let selected = series
        .compared(technique)
        .map(|(at, counts)| (counts.selected.tests, std::cmp::Reverse(at)));
    let (tests, std::cmp::Reverse(position)) = selected.max().filter(|(tests, _)| *tests > 0)?;
    let sentence = format!(
        "{} selects most of {} at commit {}: {}{}.",
        technique.name(),
        query.suite_analysis().name,
        position.number(),
        count(tests, "test"),
        history::main_change(query, &series, position, technique)
            .map(|it| format!(", led by {it}"))
            .unwrap_or_default(),
    );
    Some(Finding { sentence, evidence: Link::commit(position) })
}

fn first_failure(query: &Query<'_>) -> Option<Finding> {
    let mut failures = Vec::new();
    for history in query.suite().tests.histories() {
        if let Some(position) = first_regression(history, query.suite().end()) {
            failures.push((position, history.name()));
        }
    }
    let &(position, test) = failures.iter().min()?;
    let (first, place) = (query.wording().test(test), position.number());
    let sentence = match failures.iter().filter(|(other, _)| *other == position).count() - 1 {
        0 => format!("{first} starts to fail at commit {place}."),
        more => format!("{first} and {more} more start to fail at commit {place}."),
    };
    Some(Finding { sentence, evidence: Link::commit(position).about(Detail::Test(test.clone())) })
}

/// The first revision before `end` at which the test fails right after it has passed. A run with an
/// unknown outcome is skipped, and a test that was removed starts anew.
fn first_regression(history: TestHistory<'_>, end: Position) -> Option<Position> {
    let mut passed_before = false;
    for (position, run) in history.events(Position::FIRST..end) {
        match run {
            None => passed_before = false,
            Some(run) if run.outcome.known_name().is_none() => {}
            Some(run) if !run.outcome.is_failure() => passed_before = true,
            Some(_) if passed_before => return Some(position),
            Some(_) => {}
        }
    }
    None
}

fn broken_builds(query: &Query<'_>) -> Option<Finding> {
    let revisions = &query.project().revisions;
    let position = query.project().positions().find(|position| !revisions[*position].built)?;
    let sentence = match revisions.iter().filter(|revision| !revision.built).count() {
        1 => format!("Commit {} does not build.", position.number()),
        broken => {
            format!("{broken} commits do not build, the first being commit {}.", position.number())
        }
    };
    Some(Finding { sentence, evidence: Link::commit(position) })
}
