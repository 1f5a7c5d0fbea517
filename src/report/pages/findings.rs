//! What stands out in a project: small checks that each yield a sentence.

use super::phrases::{by, extremes, share};
use super::{compare, coverage, faults, history, hot_spots, opening, pairs, ranks, savings};
use crate::measure::RatioEstimate;
use crate::report::analysis::SuiteIndex;
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::query::{Detail, Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::Column;
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::select::Technique;
use crate::study::{Position, Suite, TestHistory};
use crate::text::{self, count};

pub static FINDINGS: PageSpec =
    PageSpec::new("findings", "what stands out, in sentences", PageAxes::PROJECT, page)
        .asking("What stands out in this project?")
        .opening_on(opening::most_selected_project)
        .depending_on(DependsOn::RatioAndCauses)
        .shown_as(Screen::Overview, 4, "Findings");

/// A finding is a sentence about a project, with a link to the page that bears it out.
struct Finding {
    sentence: String,
    evidence: Link,
}

/// A check looks for one kind of finding in the project, suite and technique in focus.
type Check = fn(&Query<'_>) -> Option<Finding>;

/// Each check with its topic, and whether it is made for each suite or once for the project.
const CHECKS: [(&str, Check, bool); 10] = [
    ("Best suite", least_selected, false),
    ("One commit", decisive_commit, false),
    ("Projects", across_projects, false),
    ("Faults", most_faults, false),
    ("Best gain", most_helped, false),
    ("Hot spot", hottest_location, true),
    ("Large commit", largest_commit, true),
    ("Coverage", least_added, false),
    ("Failure", first_failure, true),
    ("Build", broken_builds, false),
];

/// Lists the findings topic by topic. Those about one suite are made under the first technique.
fn page(query: &Query<'_>) -> Page {
    let topic = Column { is_for_screens_only: true, ..Column::text("topic") };
    let mut table = Table::of([topic, Column::text("finding")]);
    let technique = query.own_techniques()[0];
    for (topic, check, is_for_each_suite) in CHECKS {
        let suites = if is_for_each_suite { usize::MAX } else { 1 };
        for suite in distinct_suites(query).into_iter().take(suites) {
            let Some(Finding { sentence, mut evidence }) = check(&query.with(suite, technique))
            else {
                continue;
            };
            if is_for_each_suite {
                evidence = evidence.suite(suite).technique(technique);
            }
            let row = push_row!(table, topic, Cell::from(sentence).to(evidence));
            row.suite = is_for_each_suite.then(|| query.suite_name(suite).into());
        }
    }
    let answer = describe_project(query, technique);
    let page = Page::new("What stands out", table).answering(answer).noting_grain(query);
    Page { is_list: true, if_empty: "Nothing stands out.", ..page }
}

/// The suites to rank against each other. `mwt-methods` has no test that `mwt` lacks, so it is
/// left out beside that.
fn distinct_suites(query: &Query<'_>) -> Vec<SuiteIndex> {
    let has_classes = query.project_analysis().find(Suite::OWN).is_some();
    let is_repeat = |suite| has_classes && query.suite_name(suite) == Suite::OWN_METHODS;
    query.own_suites().filter(|suite| !is_repeat(*suite)).collect()
}

/// The ratio of each suite that has one.
fn ratios(query: &Query<'_>, technique: Technique) -> Vec<(SuiteIndex, f64)> {
    let ratio = |suite| query.comparable_series(suite).ratio_pct(query.ratio(), technique).value();
    distinct_suites(query).into_iter().filter_map(|suite| Some((suite, ratio(suite)?))).collect()
}

/// Says how much of its suites the project's commits select.
fn describe_project(query: &Query<'_>, technique: Technique) -> Option<String> {
    let ((_, least), (_, most)) = extremes(ratios(query, technique), |(_, ratio)| ratio)?;
    let (least, most) = (share(least), share(most));
    let part = if least == most {
        format!("{least} of the tests")
    } else {
        format!("between {least} and {most} of a suite")
    };
    let (project, by) = (&query.project().name, by(technique));
    Some(query.naming_ratio(format!("In {project}, {part} must run when selecting {by}.")))
}

/// The suites with their ratios under the technique, from the least selected on. Only suites that are
/// recorded at the same commits can be ranked.
fn ranking(query: &Query<'_>, technique: Technique) -> Option<Vec<(SuiteIndex, f64)>> {
    let suites = distinct_suites(query);
    let recorded = |suite: &SuiteIndex| query.project_analysis().suite(*suite).suite().recorded;
    let mut ratios = ratios(query, technique);
    ratios.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    let are_alike = suites.iter().all(|suite| recorded(suite) == recorded(&suites[0]));
    (suites.len() >= 2 && are_alike && ratios.len() == suites.len()).then_some(ratios)
}

/// The suite of which the technique selects least. It is called the best only if the commits show
/// that it differs from each other suite.
fn least_selected(query: &Query<'_>) -> Option<Finding> {
    let technique = query.focus.technique;
    let ratios = ranking(query, technique)?;
    let ((best, least), pairs) = (ratios[0], pairs::TestedPair::all(query));
    let is_beaten = |other| pairs.iter().any(|pair| pair.shows_less_of(best, other, technique));
    let (tests, figure) = (query.tests_of(best), share(least));
    let mut sentence = match ratios[1..].iter().find(|(other, _)| !is_beaten(*other)) {
        None => format!(
            "Selection works best on the {tests}: {}, {figure} of them must run, which differs from every other suite.",
            by(technique)
        ),
        Some((other, ratio)) => format!(
            "{}, {figure} of the {tests} must run, and {} of the {}. The commits do not show that to be more than chance.",
            text::capitalised(&by(technique)),
            share(*ratio),
            query.tests_of(*other)
        ),
    };
    for &other in query.own_techniques() {
        if let Some(ratios) = ranking(query, other)
            && ratios[0].0 != best
            && ratios[0].1 < ratios[1].1
        {
            let (tests, figure) = (query.tests_of(ratios[0].0), share(ratios[0].1));
            sentence += &format!(
                " {}, the {tests} have the least: {figure}.",
                text::capitalised(&by(other))
            );
            break;
        }
    }
    Some(Finding { sentence, evidence: pairs::PAIRS.link() })
}

/// The commit without which two suites change places. Of several, it is the one that moves them most,
/// and the first two suites come first.
fn decisive_commit(query: &Query<'_>) -> Option<Finding> {
    let technique = query.focus.technique;
    for neighbours in ranking(query, technique)?.windows(2) {
        let [(lower, least), (higher, next)] = [neighbours[0], neighbours[1]];
        let series = [lower, higher].map(|suite| query.comparable_series(suite));
        let without = |left_out: Position| {
            let [first, second] = series.each_ref().map(|series| {
                let others = series.known(technique).filter(|(position, _)| *position != left_out);
                others
                    .filter_map(|(_, counts)| counts.part(query.ratio()))
                    .collect::<RatioEstimate>()
                    .value()
            });
            Some((left_out, first?, second?))
        };
        let each = series[0].compared(technique).filter_map(|(position, _)| without(position));
        let (_, (position, first, second)) = extremes(each, |(_, first, second)| first - second)?;
        if least < next && first > second {
            let sentence = format!(
                "Commit {} decides a ranking {}: without it, fewer of the {} must run ({}) than of the {} ({}).",
                position.number(),
                by(technique),
                query.tests_of(higher),
                share(second),
                query.tests_of(lower),
                share(first)
            );
            return Some(Finding { sentence, evidence: Link::commit(position).suite(higher) });
        }
    }
    None
}

fn most_faults(query: &Query<'_>) -> Option<Finding> {
    let sentence = faults::describe_best(query, query.fault_sets().first()?);
    Some(Finding { sentence, evidence: faults::FAULTS.link() })
}

fn across_projects(query: &Query<'_>) -> Option<Finding> {
    Some(Finding { sentence: ranks::across_projects(query)?, evidence: ranks::RANKS.link() })
}

fn most_helped(query: &Query<'_>) -> Option<Finding> {
    let saving = savings::largest_saving(query).filter(|saving| saving.spared_pct > 0.0)?;
    let evidence = savings::SAVINGS.link().suite(saving.suite);
    Some(Finding { sentence: saving.describe(query), evidence })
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
    let (branches, suite) = distinct_suites(query).into_iter().filter_map(added).min()?;
    let pair = Link {
        compared_with_suite: query.project_analysis().find(Suite::OWN),
        ..Link::default().suite(suite)
    };
    let commits = compare::of_suites(&query.led_by(&pair)).count_only(0);
    let (tests, own) = (query.tests_of(suite), query.suite_labels.of(Suite::OWN));
    let least = if distinct_suites(query).len() > 2 { " the least" } else { "" };
    let counted =
        |number, noun: &str| if number == 0 { format!("no {noun}") } else { count(number, noun) };
    let amount = if branches + commits == 0 { " nothing" } else { least };
    let sentence = format!(
        "The {tests} add{amount} to the {own} ones: they cover {}, and are selected at {} where no {own} test is.",
        counted(branches, "further branch"),
        counted(commits, "commit")
    );
    Some(Finding { sentence, evidence: coverage::COVERAGE.link().suite(suite) })
}

fn hottest_location(query: &Query<'_>) -> Option<Finding> {
    let technique = query.focus.technique;
    let ranked = hot_spots::ranked(query, false, technique);
    let sentence = hot_spots::describe_hottest(query, &ranked, technique)?;
    let location = Detail::CodeLocation(ranked.first()?.location.clone());
    Some(Finding { sentence, evidence: hot_spots::CHANGES_TO.link().about(location) })
}

fn largest_commit(query: &Query<'_>) -> Option<Finding> {
    let (series, technique) = (query.series(), query.focus.technique);
    let selected = series
        .compared(technique)
        .map(|(at, counts)| (counts.selected.tests, std::cmp::Reverse(at)));
    let (tests, std::cmp::Reverse(position)) = selected.max().filter(|(tests, _)| *tests > 0)?;
    let cause = history::main_change(query, &series, position, technique);
    let sentence = format!(
        "Commit {} selects the most {} {}: {tests}{}.",
        position.number(),
        query.tests_of(query.focus.suite),
        by(technique),
        cause.map(|cause| format!(", mainly because of {cause}")).unwrap_or_default(),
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
    let suite = query.suite_label(query.focus.suite);
    let sentence = match failures.iter().filter(|(other, _)| *other == position).count() - 1 {
        0 => format!("The {suite} test {first} starts to fail at commit {place}."),
        more => {
            format!("The {suite} test {first} and {more} more start to fail at commit {place}.")
        }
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
