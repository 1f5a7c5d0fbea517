//! How many dependencies the tests of each suite have, as box plots and as histograms.

use super::dependencies::{BY_TEST, NO_RECORDS};
use crate::measure::{Spread, percent};
use crate::report::analysis::SuiteIndex;
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape, ticks};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::pages::phrases::extremes;
use crate::report::prose::Tone;
use crate::report::query::{Detail, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::text;

pub static DEPENDENCY_SPREAD: PageSpec = PageSpec::new(
    "dependency-spread",
    "the median and quartiles of the dependencies of a test",
    PageAxes::TECHNIQUE,
    dependency_spread,
)
.asking("How much code does one test use?")
.opening_on(opening::most_dependencies)
.charted()
.shown_as(Screen::Dependencies, 1, "Spread");
pub static DISTRIBUTION: PageSpec = PageSpec::new(
    "distribution",
    "how many tests have how many dependencies",
    PageAxes::TECHNIQUE,
    distribution,
)
.asking("How many tests use little code, and how many much?")
.opening_on(opening::most_dependencies)
.charted();

const MAX_BINS: usize = 30;

/// Each test's number of dependencies, as the technique in focus counts them.
fn counts_of(query: &Query<'_>, suite: SuiteIndex) -> Vec<usize> {
    let all = query.project_analysis().suite(suite).dependency_counts(&query.ignored);
    all.iter().filter_map(|counts| counts.of(query.focus.technique)).collect()
}

fn spread_of(counts: &[usize]) -> Option<Spread> {
    Spread::of(counts.iter().map(|count| *count as f64))
}

/// What the technique in focus counts, in the singular and in the plural.
fn counted_nouns(query: &Query<'_>) -> (&'static str, &'static str) {
    let nouns = query.wording().nouns();
    if query.focus.technique.counts_methods() {
        (nouns.member, nouns.members)
    } else {
        (nouns.unit, nouns.units)
    }
}

/// Sets the suite whose median test uses least against the one whose median test uses most.
fn describe_medians(query: &Query<'_>) -> Option<String> {
    let median = |suite| Some((suite, spread_of(&counts_of(query, suite))?.median));
    let medians: Vec<(SuiteIndex, f64)> = query.own_suites().filter_map(median).collect();
    let (&(lowest, least), &(highest, most)) = extremes(&medians, |(_, median)| *median)?;
    let (singular, plural) = counted_nouns(query);
    let noun = if least == 1.0 { singular } else { plural };
    let [least, most] = [least, most].map(|median| UnitOfMeasure::Count.show(median));
    let [lowest, highest] = [lowest, highest].map(|suite| query.suite_label(suite));
    Some(if least != most {
        format!(
            "The {lowest} tests use the fewest {plural} (a median of {least}), and the {highest} tests the most ({most})."
        )
    } else if medians.len() > 1 {
        format!("In every suite, the median test uses {least} {noun}.")
    } else {
        format!("The median {lowest} test uses {least} {noun}.")
    })
}

fn dependency_spread(query: &Query<'_>) -> Page {
    let (_, noun) = counted_nouns(query);
    let mut table = Table::new(&["suite"]);
    table.columns.extend(Column::of_spread(UnitOfMeasure::Count));
    table.columns.push(Column::count("tests", "The tests that have a record at the last commit."));
    let y_label = format!("{noun} that one test uses");
    let mut chart = Chart::new(Shape::Boxes, "suite", &y_label, UnitOfMeasure::Count)
        .with_direction(LOWER_IS_BETTER);
    for suite in query.own_suites() {
        let (name, counts) = (query.suite_name(suite), counts_of(query, suite));
        let Some(spread) = spread_of(&counts) else { continue };
        let mut cells = vec![Cell::from(name).to(BY_TEST.link().suite(suite))];
        cells.extend(Cell::of_spread(&spread));
        cells.push(counts.len().into());
        for quartile in ["lower_quartile", "upper_quartile"] {
            cells[table.column_index(quartile)].link =
                Some(DISTRIBUTION.link().suite(suite).into());
        }
        table.push(cells).suite = Some(name.into());
        let labels = MarkLabels { category: &query.suite_label(suite), ..MarkLabels::default() };
        chart.add_last(&table, table.column_index("median"), &labels).spread = Some(spread);
    }
    let title = format!("{} that a test uses", text::capitalised(noun));
    let mut page = Page::new(title, table).answering(describe_medians(query));
    if !page.table.rows.is_empty() {
        page.lead.say(Tone::Quiet, "A test that uses less code tends to be selected less often.");
        page.explain_grain(query);
    }
    Page { chart: Some(chart), is_chart_first: true, if_empty: NO_RECORDS, ..page }
}

/// A histogram for each suite. All have the same bins, which are of a round width.
fn distribution(query: &Query<'_>) -> Page {
    let all: Vec<Vec<usize>> = query.own_suites().map(|suite| counts_of(query, suite)).collect();
    let most = all.iter().flatten().copied().max().unwrap_or(0);
    let width = ticks([most as f64].into_iter(), UnitOfMeasure::Count, MAX_BINS)[1] as usize;
    let (_, noun) = counted_nouns(query);
    let mut table = Table::of([
        Column::text("suite"),
        Column::count("from", "The fewest dependencies of a test in this row."),
        Column::count("to", "The most dependencies of a test in this row."),
        Column::count("tests", "Tests with so many dependencies at the last commit."),
        Column::percent("tests_pct", "Those tests / the suite's tests that have a record.")
            .headed("share")
            .with_bars(),
    ]);
    let x_label = format!("{noun} that one test uses");
    let mut chart = Chart::new(Shape::Columns, &x_label, "tests", UnitOfMeasure::Percent);
    for (suite, counts) in query.own_suites().zip(&all).filter(|(_, counts)| !counts.is_empty()) {
        let (name, panel) = (query.suite_name(suite), &query.tests_of(suite));
        for from in (0..=most).step_by(width) {
            let bin = from..=from + width - 1;
            let tests = counts.iter().filter(|count| bin.contains(count)).count();
            let link = BY_TEST.link().suite(suite).about(Detail::Between(bin.clone()));
            let share = percent(tests as f64, counts.len() as f64);
            push_row!(table, Cell::from(name).to(link), from, *bin.end(), tests, share).suite =
                Some(name.into());
            chart.add_last(
                &table,
                table.column_index("tests_pct"),
                &MarkLabels { panel, category: &from.to_string(), series: "" },
            );
        }
    }
    let title = format!("Tests by their number of {noun}");
    let page = Page::new(title, table).answering(describe_medians(query));
    Page { chart: Some(chart), is_chart_first: true, if_empty: NO_RECORDS, ..page }
}
