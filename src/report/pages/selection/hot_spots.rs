//! The files and methods whose changes selected most.

use super::dependencies::linked_location_cell;
use super::history::{commit_cells, commit_columns, commit_subject};
use crate::measure::{CodeLocation, Impact, percent, spared_pct};
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageArgument, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::pages::phrases::{by, share};
use crate::report::query::{Detail, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::report::wording;
use crate::select::Technique;
use crate::study::DependencyKind;
use crate::text;

pub static HOT_FILES: PageSpec = PageSpec::new(
    "hot-files",
    "files by the selections that their changes caused",
    PageAxes::SUITE,
    |query| ranking(query, "Hot files", false),
)
.charted()
.shown_as(Screen::Dependencies, 4, "Hot spots")
.asking("Changes to which files selected the most tests?")
.opening_on(opening::most_selected);
pub static HOT_METHODS: PageSpec = PageSpec::new(
    "hot-methods",
    "methods by the selections that their changes caused",
    PageAxes::SUITE,
    |query| ranking(query, "Hot methods", true),
)
.charted()
.asking("Changes to which methods selected the most tests?")
.opening_on(opening::most_selected);
pub static CHANGES_TO: PageSpec = PageSpec::new(
    "changes-to",
    "the commits at which a file or method selected tests",
    PageAxes::SUITE,
    changes_to,
)
.taking_argument(PageArgument::CodeLocation)
.asking("What did the changes here select?");

/// How many of the first rows the chart shows.
const CHARTED: usize = 15;

fn impact_columns(query: &Query<'_>) -> Vec<Column> {
    let tests = "Selections that its changes caused. A test counts under every file or method that selects it.";
    let spared = Column::percent(
        "spared_pct",
        "Its selections under file that method does without / all of them.",
    );
    [
        Column::count("selections", tests).with_bars().for_each_technique(&query.techniques),
        Column::time("time_ms", "The time of the tests that its changes selected.")
            .headed("test time")
            .for_each_technique(&query.techniques),
        vec![spared],
    ]
    .concat()
}

/// The cells under [`impact_columns`]. A technique without reasons has no impact on record.
fn impact_cells(query: &Query<'_>, impact: &Impact) -> Vec<Cell> {
    let total =
        |technique: Technique| query.suite().derives(technique).then(|| impact.of(technique));
    let mut cells: Vec<Cell> = Vec::new();
    for &technique in &query.techniques {
        cells.push(total(technique).map(|total| total.tests).into());
    }
    for &technique in &query.techniques {
        cells.push(total(technique).and_then(|total| total.time_ms).into());
    }
    let both = total(Technique::FILE).zip(total(Technique::METHOD));
    cells.push(both.and_then(|(file, method)| spared_pct(file.tests, method.tests)).into());
    cells
}

/// A hot code location is a file or method with what its changes selected over the whole history.
pub struct HotSpot {
    pub location: CodeLocation,
    /// The number of commits at which a change to it selected a test.
    pub commits: usize,
    pub impact: Impact,
}

/// The methods or the files whose changes selected tests, from the one that selected most.
pub fn ranked(query: &Query<'_>, are_methods: bool, technique: Technique) -> Vec<HotSpot> {
    let series = query.series();
    let mut ranking = Vec::new();
    for (location, commits) in series.hot_spots.iter() {
        if location.member.is_some() == are_methods {
            let impact = commits.iter().map(|(_, impact)| impact).fold(Impact::NONE, Impact::plus);
            ranking.push(HotSpot { location: location.clone(), commits: commits.len(), impact });
        }
    }
    ranking.sort_by_cached_key(|hot_spot| std::cmp::Reverse(hot_spot.impact.weight(technique)));
    ranking
}

/// Names the first of the ranked hot spots, with its part in all that the technique selected. A test
/// counts under each change that selects it, so the parts of several may add up to more than all.
pub fn describe_hottest(
    query: &Query<'_>,
    ranked: &[HotSpot],
    technique: Technique,
) -> Option<String> {
    let hottest = ranked.first().filter(|_| query.suite().derives(technique))?;
    let selections = hottest.impact.of(technique).tests;
    let all = query.series().selections(technique).filter(|_| selections > 0)?;
    let part = share(percent(selections as f64, all as f64)?);
    let name = query.wording().location(&hottest.location);
    let (tests, by) = (query.tests_of(query.focus.suite), by(technique));
    let tied = ranked.iter().filter(|other| other.impact.of(technique).tests == selections);
    let changes = match tied.count() - 1 {
        0 => format!("Changes to {name}"),
        others => format!("Changes to {name} and {others} more each"),
    };
    Some(format!(
        "{changes} account for {part} of the {tests} that were selected {by} ({selections} of {all})."
    ))
}

/// Ranks all files or all methods, or the methods of the file that the detail names.
fn ranking(query: &Query<'_>, title: &str, are_methods: bool) -> Page {
    let noun = if are_methods { "method" } else { "file" };
    let name = Column::text("dependency").headed(noun);
    let commits =
        Column::count("commits", "The commits at which a change to it selected a test under file.");
    let mut table = Table::of([name, commits].into_iter().chain(impact_columns(query)));
    let mut chart =
        Chart::new(Shape::Ranking, noun, "tests selected over all commits", UnitOfMeasure::Count)
            .with_direction(LOWER_IS_BETTER)
            .shaded();
    // Under file, all changed methods of a class select the same.
    let technique = if are_methods { Technique::METHOD } else { Technique::FILE };
    let mut labels: Vec<String> = Vec::new();
    let mut hot_spots = ranked(query, are_methods, technique);
    let mut title = title.to_owned();
    if let Some(file) = query.detail.location().filter(|_| are_methods) {
        hot_spots.retain(|hot_spot| hot_spot.location.dependency == file.dependency);
        title += &format!(" of {}", query.wording().location(file));
    }
    // An imported tool's checksums give reasons under its own name.
    let explaining = if query.suite().derives(technique) {
        Some(technique)
    } else {
        query.suite().derived().first().copied()
    };
    let answer = explaining.and_then(|technique| describe_hottest(query, &hot_spots, technique));
    for (rank, HotSpot { location, commits, impact }) in hot_spots.into_iter().enumerate() {
        let mut cells = vec![linked_location_cell(query, &location, &CHANGES_TO), commits.into()];
        cells.extend(impact_cells(query, &impact));
        // What a finer technique selects for a file is made of the changes to its methods.
        if !are_methods && location.dependency.kind == DependencyKind::Unit {
            let methods = HOT_METHODS.link().about(Detail::CodeLocation(location.clone()));
            for technique in query.techniques.iter().filter(|it| it.counts_methods()) {
                let column = table.column_index(&format!("{}_selections", technique.name()));
                cells[column].link = Some(methods.clone().into());
            }
        }
        table.push(cells).suite = Some(query.suite_analysis().name.clone());
        if rank < CHARTED {
            let short = query.wording().location(&location);
            let label = labels.push_mut(if labels.contains(&short) {
                wording::full_location(&location)
            } else {
                short
            });
            for (nth, technique) in query.techniques.iter().enumerate() {
                chart.add(
                    &table,
                    rank,
                    table.column_index("commits") + 1 + nth,
                    &MarkLabels { panel: "", category: label, series: &by(*technique) },
                );
            }
        }
    }
    let is_known = query.suite().derived().iter().any(|it| it.counts_methods() || !are_methods);
    let if_empty = if is_known {
        "No change selected a test of this suite."
    } else {
        "Not recorded: the imported data does not tell of such changes."
    };
    let answer = answer.or(is_known.then(|| if_empty.into()));
    let page = Page::new(title, table).answering(answer);
    Page { chart: Some(chart), is_chart_first: true, previews: vec![0], if_empty, ..page }
}

fn changes_to(query: &Query<'_>) -> Page {
    let Detail::CodeLocation(location) = &query.detail else { return Page::default() };
    let mut table = Table::of(
        commit_columns().into_iter().chain(impact_columns(query)).chain([Column::text("subject")]),
    );
    let series = query.series();
    for (position, impact) in series.hot_spots.get(location).into_iter().flatten() {
        let cells = commit_cells(query, *position).into_iter().chain(impact_cells(query, impact));
        table.push(cells.chain([commit_subject(query, *position)]));
    }
    let impacts = series.hot_spots.get(location).into_iter().flatten();
    let total = impacts.map(|(_, impact)| impact).fold(Impact::NONE, Impact::plus);
    let mut each = Vec::new();
    for &technique in query.techniques.iter().filter(|it| query.suite().derives(**it)) {
        each.push(format!("{} {}", total.of(technique).tests, by(technique)));
    }
    let answer = (!each.is_empty()).then(|| {
        let (commits, tests) =
            (text::count(table.rows.len(), "commit"), query.tests_of(query.focus.suite));
        format!(
            "At {commits}, its changes selected these numbers of {tests}: {}.",
            text::enumerate(&each)
        )
    });
    let page = Page::new(format!("Changes to {}", query.wording().location(location)), table);
    Page { if_empty: "No change to it selected a test of this suite.", ..page.answering(answer) }
}
