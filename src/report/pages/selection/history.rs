//! A row for each commit.

use std::collections::BTreeMap;

use crate::measure::{CodeLocation, Counts, MainChange, Ratio, Series, percent};
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::explain::commit::CommitReport;
use crate::report::page::{Page, PageArgument, PageAxes, PageSpec};
use crate::report::pages::measures::of_ratio;
use crate::report::pages::opening;
use crate::report::pages::phrases::{by, extremes, share};
use crate::report::query::{Detail, Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::report::wording;
use crate::select::Technique;
use crate::study::Position;
use crate::text;

pub static COMMITS: PageSpec = PageSpec::new(
    "commits",
    "tests available and selected at each commit",
    PageAxes::PROJECT,
    commits,
)
.charted()
.taking_commit()
.asking("What does each commit select of each suite?")
.opening_on(opening::most_selected_project);
pub static HISTORY: PageSpec = PageSpec::new(
    "history",
    "each commit's selection, and the main change behind it",
    PageAxes::SERIES,
    history,
)
.charted()
.shown_as(Screen::Commits, 2, "List")
.asking("Which commits select many tests?")
.opening_on(opening::most_selected);
pub static RATIO_PARTS: PageSpec = PageSpec::new(
    "ratio-parts",
    "the commits that a ratio is made of, the largest first",
    PageAxes::SERIES,
    ratio_parts,
)
.depending_on(DependsOn::RatioAndCauses)
.asking("Which commits make up this share?")
.opening_on(opening::most_selected);
pub static TEST_HISTORY: PageSpec = PageSpec::new(
    "test-history",
    "when a test was selected, why, and how it ended",
    PageAxes::SUITE,
    test_history,
)
.taking_argument(PageArgument::Test)
.asking("When was this test selected, and why?");

const AVAILABLE: &str = "The suite's tests at this commit.";
const SELECTED: &str = "The tests that the technique selects at this commit.";
pub const SHARE: &str = "Selected / available tests at this commit.";
const SELECTED_TIME: &str = "The latest durations of the selected tests, summed.";

/// The commit's number and id, which lead to it.
pub fn commit_cells(query: &Query<'_>, position: Position) -> [Cell; 2] {
    [
        Cell::from(position.number()).to(Link::commit(position)),
        (&query.project().revisions[position]).into(),
    ]
}

pub fn commit_columns() -> [Column; 2] {
    [Column::position(), Column::text("commit")]
}

pub fn commit_subject(query: &Query<'_>, position: Position) -> Cell {
    query.project().revisions[position].subject.as_deref().into()
}

/// The revisions that a table covers.
pub fn positions(query: &Query<'_>) -> impl DoubleEndedIterator<Item = Position> + use<> {
    let positions: Vec<Position> = match query.detail {
        Detail::Commit(position) => vec![position],
        _ => query.project().positions().filter(|at| query.counts_commit(*at)).collect(),
    };
    positions.into_iter()
}

/// What selects most at the commit, or why nothing is selected. Changes that tie share the blame.
pub fn main_change(
    query: &Query<'_>,
    series: &Series,
    position: Position,
    technique: Technique,
) -> Option<String> {
    let counts = series.at(position, technique)?;
    if let Some(reason) = counts.empty_reason {
        return Some(format!("({})", wording::empty_reason(reason)));
    }
    if counts.is_first {
        return Some("(the first: all tests are new)".into());
    }
    Some(match series.main_changes.get(&(position, technique))? {
        MainChange::One(change) => match CodeLocation::method_of(change) {
            Some(method) => query.wording().location(&method),
            None => query.wording().changed_thing(change),
        },
        MainChange::TiedWithin { file, changes } => {
            format!("{changes} changes to {}", query.wording().dependency(file))
        }
        MainChange::Tied { changes } => format!("{changes} tied changes"),
        MainChange::NewTests => "new tests".into(),
        MainChange::FailedTests => "failing tests".into(),
    })
}

fn commits(query: &Query<'_>) -> Page {
    let mut table = Table::of(commit_columns().into_iter().chain([
        Column::text("suite"),
        Column::text("technique"),
        Column::text("built"),
        Column::count("available", AVAILABLE),
        Column::count("selected", SELECTED),
        Column::time("available_ms", "The latest durations of all tests, summed."),
        Column::time("selected_ms", SELECTED_TIME),
        Column::text("date"),
        Column::text("subject"),
        Column::percent("selected_pct", SHARE),
        Column::time("tool_ms", "All that an imported tool took, its analysis included."),
    ]));
    let mut chart = Chart::new(Shape::Columns, "commit", "tests selected", UnitOfMeasure::Percent)
        .with_direction(LOWER_IS_BETTER)
        .shaded();
    let mut selects_a_test: BTreeMap<Position, bool> = BTreeMap::new();
    for suite in query.own_suites() {
        let (series, name) = (query.series_of(suite), query.suite_name(suite));
        let panel = &query.tests_of(suite);
        for position in positions(query) {
            let (revision, available) =
                (&query.project().revisions[position], series.available[position]);
            for &technique in query.own_techniques() {
                let counts = series.at(position, technique);
                let selected = counts.map(|counts| counts.selected);
                if let Some(selected) = selected {
                    *selects_a_test.entry(position).or_default() |= selected.tests > 0;
                }
                let reported =
                    query.project_analysis().suite(suite).suite().reported.get(&technique);
                let link = Link::commit(position).suite(suite).technique(technique);
                let row = push_row!(
                    table,
                    Cell::from(position.number()).to(link),
                    revision,
                    name,
                    technique.name(),
                    revision.built,
                    available.map(|amount| amount.tests),
                    selected.map(|amount| amount.tests),
                    available.and_then(|amount| amount.time_ms),
                    selected.and_then(|amount| amount.time_ms),
                    wording::date(revision),
                    revision.subject.as_deref(),
                    counts.and_then(|counts| counts.ratio_pct()),
                    reported.and_then(|all| all.get(&position)?.tool_ms),
                );
                row.suite = Some(name.into());
                let labels = MarkLabels {
                    panel,
                    category: &position.number().to_string(),
                    series: technique.name(),
                };
                chart.add_last(&table, table.column_index("selected_pct"), &labels);
            }
        }
    }
    let selecting = selects_a_test.values().filter(|selects| **selects).count();
    let answer = (!selects_a_test.is_empty()).then(|| {
        let commits = text::count(selects_a_test.len(), "commit");
        format!("A test of some suite is selected at {selecting} of {commits}.")
    });
    let page = Page::new("Tests selected by each commit", table).answering(answer);
    Page { chart: Some(chart), ..page }
}

/// A row for each commit whose counts are `wanted`, under the suite and technique in focus.
fn selections(query: &Query<'_>, wanted: impl Fn(Option<&Counts>) -> bool) -> Table {
    let (series, technique) = (query.series(), query.focus.technique);
    let mut table = Table::of(commit_columns().into_iter().chain([
        Column::count("selected", SELECTED),
        Column::count("available", AVAILABLE).headed("of"),
        Column::percent("selected_pct", SHARE).headed("share").with_bars(),
        match query.ratio() {
            Ratio::Time => Column::time("selected_ms", SELECTED_TIME).headed("time"),
            _ => Column::percent(
                "time_pct",
                "Time of the selected tests / time of all, at this commit.",
            ),
        },
        Column::text("main_change"),
        Column::text("subject"),
    ]));
    let all = Position::range(0..series.available.len())
        .filter(|position| query.counts_commit(*position))
        .map(|position| (position, series.at(position, technique)));
    for (position, counts) in all.filter(|(_, it)| wanted(it.as_ref())) {
        let selected = counts.map(|counts| counts.selected);
        let time = selected.and_then(|amount| amount.time_ms);
        let all_time = counts.and_then(|counts| counts.available.time_ms);
        let explanation = match main_change(query, &series, position, technique) {
            None if !query.project().revisions[position].built => Some("(does not build)".into()),
            None if counts.is_none() => Some("(not recorded)".into()),
            change => change,
        };
        let figures = [
            selected.map(|amount| amount.tests).into(),
            series.available[position].map(|all| all.tests).into(),
            counts.and_then(|counts| counts.ratio_pct()).into(),
            match query.ratio() {
                Ratio::Time => time.into(),
                _ => time
                    .zip(all_time)
                    .and_then(|(some, all)| percent(some as f64, all as f64))
                    .into(),
            },
            explanation.into(),
            commit_subject(query, position),
        ];
        let row = table.push(commit_cells(query, position).into_iter().chain(figures));
        row.suite = Some(query.suite_analysis().name.clone());
    }
    table
}

fn history(query: &Query<'_>) -> Page {
    let table = selections(query, |_| true);
    let mut chart = Chart::new(Shape::Columns, "commit", "tests selected", UnitOfMeasure::Percent)
        .with_direction(LOWER_IS_BETTER);
    for row in 0..table.rows.len() {
        let position = table.rows[row].cells[0].value.show(UnitOfMeasure::None);
        let labels = MarkLabels { category: &position, ..MarkLabels::default() };
        chart.add(&table, row, table.column_index("selected_pct"), &labels);
    }
    Page { chart: Some(chart), ..Page::new("Commits", table).answering(describe_history(query)) }
}

/// Names the commit after the first that selects the largest share, and counts those that select nothing.
fn describe_history(query: &Query<'_>) -> Option<String> {
    let (series, tests) = (query.series(), query.tests_of(query.focus.suite));
    let compared = series.compared(query.focus.technique);
    let shares: Vec<(Position, f64)> =
        compared.filter_map(|(at, counts)| Some((at, counts.ratio_pct()?))).collect();
    let (_, &(position, most)) = extremes(&shares, |(_, share)| *share)?;
    let commits = text::count(shares.len(), "commit");
    if most == 0.0 {
        return Some(format!("No commit after the first selects any of the {tests}."));
    }
    let count = |wanted: f64| shares.iter().filter(|(_, share)| *share == wanted).count();
    let largest = match count(most) - 1 {
        0 => format!("Commit {} selects", position.number()),
        others => format!("Commit {} and {others} more select", position.number()),
    };
    Some(format!(
        "{largest} the most, {} of the {tests}. Nothing is selected at {} of the {commits} after the first.",
        share(most),
        count(0.0)
    ))
}

fn ratio_parts(query: &Query<'_>) -> Page {
    let (ratio, technique) = (query.ratio(), query.focus.technique);
    let mut table = selections(query, |counts| counts.is_some_and(|it| it.part(ratio).is_some()));
    let ranked = if ratio == Ratio::Time { "selected_ms" } else { "selected_pct" };
    table.rank_by(table.column_index(ranked));
    let (measure, sample) =
        (of_ratio(ratio), query.comparable_series(query.focus.suite).ratio_pct(ratio, technique));
    let page = Page::new(text::capitalised(measure.heading), table);
    if !query.series().knows(technique) {
        return Page { if_empty: wording::NO_SELECTIONS, ..page.answering(None) };
    }
    let commits = text::count(sample.size(), "commit");
    let tests = query.tests_of(query.focus.suite);
    let of_what = match ratio {
        Ratio::Paper => {
            format!("of the {tests} must run on average, at the {commits} with a selection")
        }
        Ratio::Pooled => format!("of the {tests} must run, over the {commits} after the first"),
        Ratio::Time => {
            format!("of the time of the {tests} is spent, over the {commits} after the first")
        }
    };
    let answer = sample
        .value()
        .map(|value| format!("Selecting {}, {} {of_what}.", by(technique), share(value)));
    Page { if_empty: "No commit counts towards this ratio.", ..page.answering(answer) }
}

/// A row for each commit that selects the test, with the reason of the finest technique that does.
fn test_history(query: &Query<'_>) -> Page {
    let Detail::Test(test) = &query.detail else { return Page::default() };
    let flags = query.techniques.iter().map(Column::flag);
    let rest = [
        Column::text("outcome"),
        Column::time("duration_ms", "How long the test ran.").headed("time"),
        Column::text("reason"),
    ];
    let mut table = Table::of(commit_columns().into_iter().chain(flags).chain(rest));
    let (series, suite) = (query.series(), query.suite());
    let (mut commits_with_test, mut times_selected) = (0, vec![0; query.techniques.len()]);
    for position in Position::range(0..suite.recorded).filter(|at| series.available[*at].is_some())
    {
        let Some(run) = suite.tests.get(position, test) else { continue };
        commits_with_test += 1;
        // A run from an earlier commit says nothing of how the test ended at this one.
        let run = if run.was_made_at(position) { Some(run) } else { None };
        let selects = |technique: Technique| {
            series.at(position, technique).is_some_and(|it| it.selected.tests > 0)
        };
        // An import may bring a run that no technique explains.
        let has_run = suite.imported_from().is_some()
            && run.is_some_and(|it| it.outcome.known_name().is_some());
        if !has_run && !suite.techniques().any(selects) {
            continue;
        }
        let report = CommitReport::of_test(query.project(), suite, position, test, &query.ignored);
        let Some(test_selection) =
            report.test_selections().first().filter(|it| has_run || it.selecting_count() > 0)
        else {
            continue;
        };
        let flags: Vec<Option<bool>> = query
            .techniques
            .iter()
            .map(|each| report.knows(*each).then(|| test_selection.is_selected(*each)))
            .collect();
        for (times_selected, flag) in times_selected.iter_mut().zip(&flags) {
            if *flag == Some(true) {
                *times_selected += 1;
            }
        }
        let explains = |each: &Technique| test_selection.is_selected(*each) && suite.derives(*each);
        let finest =
            query.techniques.iter().copied().rfind(explains).or(suite.techniques().find(explains));
        let rest = [
            run.and_then(|run| run.outcome.known_name()).into(),
            run.and_then(|run| run.duration_ms).into(),
            finest.and_then(|finest| report.first_reason(test_selection, finest)).into(),
        ];
        let [number, commit] = commit_cells(query, position);
        let number = number.to(Link::commit(position).about(query.detail.clone()));
        table.push(
            [number, commit].into_iter().chain(flags.into_iter().map(Cell::from)).chain(rest),
        );
    }
    let page = Page::new(format!("History of {}", query.wording().test(test)), table);
    let mut each = Vec::new();
    for (&technique, times) in query.techniques.iter().zip(times_selected) {
        if series.knows(technique) {
            each.push(format!("{} at {times}", technique.name()));
        }
    }
    let answer = (!each.is_empty()).then(|| {
        let commits = text::count(commits_with_test, "commit");
        format!("Of its {commits}, it is selected by {}.", text::enumerate(&each))
    });
    Page { if_empty: "No commit selects this test in this suite.", ..page.answering(answer) }
}
