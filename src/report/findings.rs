//! What stands out in a project: small checks that each yield a sentence.

use super::pages::{compare, coverage, history, hot_spots};
use super::query::{Detail, Link, Query};
use super::wording;
use crate::measure::percent;
use crate::study::{History, Suite};
use crate::text::{self, count};

pub struct Finding {
    pub sentence: String,
    pub evidence: Link,
}

/// Those about the whole project come first, then those about the suite in focus.
pub fn findings(query: &Query<'_>) -> Vec<Finding> {
    let checks = [
        best_served,
        most_helped,
        largest_commit,
        hottest_spot,
        least_added,
        first_failure,
        broken_builds,
    ];
    checks.into_iter().filter_map(|check| check(query)).collect()
}

/// For each technique, the suite of which it selects least. Only suites that are recorded at the
/// same commits can be ranked.
fn best_served(query: &Query<'_>) -> Option<Finding> {
    let suites = &query.project().suites;
    if suites.len() < 2 || suites.iter().any(|suite| suite.recorded != suites[0].recorded) {
        return None;
    }
    let mut best: Vec<(String, String)> = Vec::new();
    for &technique in query.own_techniques() {
        let ratio =
            |suite| query.comparable_series(suite).ratio_pct(query.ratio(), technique).value();
        let Some(ratios) = query.own_suites().map(ratio).collect::<Option<Vec<f64>>>() else {
            continue;
        };
        let least = ratios.iter().copied().reduce(f64::min)?;
        let tied = query.own_suites().filter(|suite| ratios[*suite] == least);
        let names: Vec<String> = tied.map(|suite| query.suite_name(suite).into()).collect();
        let figure = format!("{} {}", technique.name(), text::percent(Some(least), 1));
        best.push((text::enumerate(&names), figure));
    }
    let mut parts = Vec::new();
    for alike in best.chunk_by(|a, b| a.0 == b.0) {
        let figures: Vec<&str> = alike.iter().map(|(_, figure)| figure.as_str()).collect();
        parts.push(format!("{} ({})", alike[0].0, figures.join(", ")));
    }
    let sentence = format!("Least selected: {}.", parts.join("; "));
    (!parts.is_empty()).then(|| Finding { sentence, evidence: compare::SAVINGS.link() })
}

pub(super) fn most_helped(query: &Query<'_>) -> Option<Finding> {
    let (suite, fine, spared) = compare::most_helped(query)?;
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
    let pair =
        Link { rival_suite: query.subject().find(Suite::MANUAL), ..Link::default().suite(suite) };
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

fn hottest_spot(query: &Query<'_>) -> Option<Finding> {
    let technique = query.focus.technique;
    query.suite().derives(technique).then_some(())?;
    let ranked = hot_spots::ranked(query, false, technique);
    let (spot, _, impact) = ranked.first()?.clone();
    let (own, all) = (impact.of(technique).tests, query.series().selections(technique)?);
    let share = text::percent(Some(percent(own as f64, all as f64).filter(|it| *it > 0.0)?), 0);
    let tied = ranked.iter().filter(|(.., other)| other.of(technique).tests == own).count();
    let (suite, technique) = (&query.measured().name, technique.name());
    if tied > 1 {
        let sentence = format!(
            "{tied} files each account for {share} of {suite}'s selections under {technique}."
        );
        return Some(Finding { sentence, evidence: hot_spots::HOT_FILES.link() });
    }
    let name = wording::spot(&spot);
    let sentence =
        format!("{name} accounts for {share} of {suite}'s selections under {technique}.");
    Some(Finding { sentence, evidence: hot_spots::CHANGES_TO.link().about(Detail::Spot(spot)) })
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
        query.measured().name,
        position + 1,
        count(tests, "test"),
        history::main_change(&series, position, technique)
            .map(|it| format!(", led by {it}"))
            .unwrap_or_default(),
    );
    Some(Finding { sentence, evidence: Link::commit(position) })
}

fn first_failure(query: &Query<'_>) -> Option<Finding> {
    let starts = |history: History<'_>| {
        let mut passed_before = false;
        history.events(0..query.suite().recorded).find_map(|(position, run)| {
            if run.is_some_and(|run| run.outcome.known_name().is_none()) {
                return None;
            }
            let fails = run.map(|run| run.outcome.is_failure());
            let has_passed = std::mem::replace(&mut passed_before, fails == Some(false));
            (has_passed && fails == Some(true)).then_some(position)
        })
    };
    let histories = query.suite().tests.histories();
    let all: Vec<_> = histories.filter_map(|it| Some((starts(it)?, it.name()))).collect();
    let &(position, test) = all.iter().min()?;
    let (first, place) = (wording::short_name(test), position + 1);
    let sentence = match all.iter().filter(|it| it.0 == position).count() - 1 {
        0 => format!("{first} starts to fail at commit {place}."),
        more => format!("{first} and {more} more start to fail at commit {place}."),
    };
    Some(Finding { sentence, evidence: Link::commit(position).about(Detail::Test(test.clone())) })
}

fn broken_builds(query: &Query<'_>) -> Option<Finding> {
    let revisions = &query.project().revisions;
    let position = revisions.iter().position(|revision| !revision.built)?;
    let sentence = match revisions.iter().filter(|revision| !revision.built).count() {
        1 => format!("Commit {} does not build.", position + 1),
        broken => {
            format!("{broken} commits do not build, the first being commit {}.", position + 1)
        }
    };
    Some(Finding { sentence, evidence: Link::commit(position) })
}
