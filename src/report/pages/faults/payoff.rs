//! The faults that each suite finds under each technique, against the tests that this costs.

use super::scores::{is_lead_clear, ranked};
use super::{
    FAULT_LIST, NO_FAULTS, explain_sets, kind_column, kind_name, link, noun, techniques_of,
};
use crate::measure::{FaultSet, SuiteResults};
use crate::report::chart::{Chart, HIGHER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::pages::phrases::{by, extremes, share};
use crate::report::query::{Link, Query, WhichFaults};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::select::Technique;
use crate::study::Suite;

pub static PAYOFF: PageSpec = PageSpec::new(
    "payoff",
    "faults found against tests run, for each suite and technique",
    PageAxes::PROJECT,
    |query| Page { beside: Some(PAYOFF_IN_TIME.link()), ..payoff(query, Cost::Tests) },
)
.charted()
.shown_as(Screen::Coverage, 4, "Payoff")
.asking("What does it cost to find those faults?")
.opening_on(opening::most_faults);
pub static PAYOFF_IN_TIME: PageSpec = PageSpec::new(
    "payoff-time",
    "faults found against test time, for each suite and technique",
    PageAxes::PROJECT,
    |query| payoff(query, Cost::Time),
)
.charted()
.asking("How much test time do those faults cost?")
.opening_on(opening::most_faults);

/// In the place of a technique: every test is run.
const ALL_TESTS: &str = "all tests";

/// What a chart sets the faults against.
#[derive(Clone, Copy, PartialEq)]
enum Cost {
    Tests,
    Time,
}

impl Cost {
    /// The mean for one fault.
    fn of(self, suite: &SuiteResults, technique: Option<Technique>) -> Option<f64> {
        let total = suite.cost(technique);
        let amount = if self == Self::Tests { total.tests as f64 } else { total.time_ms? as f64 };
        Some(amount / suite.results.len() as f64)
    }

    /// What is spent on all faults, for each one that is found.
    fn of_a_find(self, suite: &SuiteResults, technique: Option<Technique>) -> Option<f64> {
        let found = Some(suite.found(technique)).filter(|found| *found > 0)?;
        Some(self.of(suite, technique)? * suite.results.len() as f64 / found as f64)
    }
}

fn payoff(query: &Query<'_>, cost: Cost) -> Page {
    let sets = query.fault_sets();
    let mut table = Table::of([
        Column::text("suite"),
        Column::text("technique"),
        Column::percent("found_pct", "The faults that a selected test reveals / all faults.")
            .with_bars(),
        Column::count("tests", "The tests that run for one fault, on average.")
            .grouped("for each fault tried"),
        Column::time("time_ms", "Their time without the fault, on average.")
            .grouped("for each fault tried"),
        Column::count("tests_per_find", "The tests that run for all faults / the faults found.")
            .grouped("for each one found")
            .headed("tests"),
        Column::time("time_per_find_ms", "Their time / the faults found.")
            .grouped("for each one found")
            .headed("time"),
        Column::count("found", "The faults that a selected test reveals."),
        kind_column(),
    ]);
    let (x_label, x_unit) = match cost {
        Cost::Tests => ("tests run for each fault", UnitOfMeasure::Count),
        Cost::Time => ("test time for each fault", UnitOfMeasure::Milliseconds),
    };
    let y_label = format!("{}s found", sets.first().map_or("fault", |set| noun(set.kind)));
    let mut chart = Chart::new(Shape::TradeOff(x_unit), x_label, &y_label, UnitOfMeasure::Percent)
        .with_direction(HIGHER_IS_BETTER);
    for (index, set) in sets.iter().enumerate() {
        for suite in &set.suites {
            let techniques = techniques_of(query, suite).into_iter().map(Some);
            for technique in std::iter::once(None).chain(techniques) {
                table.push(cells(query, set, suite, technique)).suite = Some(suite.name.clone());
                // Unions and further configurations would crowd the chart, and stay in the table.
                let is_variant =
                    set.suites.iter().any(|it| Suite::is_variant(&suite.name, &it.name));
                let is_crowding = (suite.is_union || is_variant) && !query.analysis.narrowed.suites;
                if let Some(x) = cost.of(suite, technique).filter(|_| index == 0 && !is_crowding) {
                    let (category, series) = (
                        technique.map_or(ALL_TESTS, Technique::name),
                        &query.suite_labels.of_several(&suite.name),
                    );
                    chart
                        .add_last(
                            &table,
                            table.column_index("found_pct"),
                            &MarkLabels { panel: "", category, series },
                        )
                        .x = x;
                }
            }
        }
    }
    let title = if cost == Cost::Tests {
        "Faults found against tests run"
    } else {
        "Faults found against test time"
    };
    let mut page =
        Page::new(title, table).answering(sets.first().and_then(|set| describe(query, set, cost)));
    explain_sets(&mut page, query, &Vec::from_iter(sets.iter()));
    // The view before this one says what the faults are, and the chart needs the room.
    page.lead = Default::default();
    let counts_methods = sets.first().is_some_and(|set| set.suite(Suite::OWN_METHODS).is_some());
    match cost {
        Cost::Tests if counts_methods => page.note_grain(query),
        Cost::Tests => page.explain_grain(query),
        Cost::Time => {}
    }
    Page { chart: Some(chart), is_chart_first: true, if_empty: NO_FAULTS, ..page }
}

fn cells(
    query: &Query<'_>,
    set: &FaultSet,
    suite: &SuiteResults,
    technique: Option<Technique>,
) -> Vec<Cell> {
    let list = Link { technique, ..link(query, &FAULT_LIST, set, suite, WhichFaults::All) };
    let in_time = Link { suite: list.suite, ..PAYOFF_IN_TIME.link() };
    let of_a_find = |cost: Cost| match cost.of(suite, technique) {
        Some(_) => Cell::defined(cost.of_a_find(suite, technique)),
        None => Cell::default(),
    };
    vec![
        Cell::from(&*suite.name).to(list),
        technique.map_or(ALL_TESTS, Technique::name).into(),
        suite.found_pct(technique).into(),
        Cost::Tests.of(suite, technique).into(),
        Cell::from(Cost::Time.of(suite, technique)).to(in_time),
        of_a_find(Cost::Tests),
        of_a_find(Cost::Time),
        suite.found(technique).into(),
        kind_name(query, set.kind).into(),
    ]
}

/// Names the suite that finds most, and the one for which a find costs least under the finest
/// technique that all have. With one suite, it says what that technique saves.
fn describe(query: &Query<'_>, set: &FaultSet, cost: Cost) -> Option<String> {
    let mut suites = ranked(set);
    let mut techniques = techniques_of(query, suites[0]);
    techniques.retain(|it| suites.iter().all(|suite| suite.techniques.contains(it)));
    let is_safe = |it: &&Technique| it.is_meant_to_be_safe() && Technique::BUILT_IN.contains(it);
    let technique = techniques.iter().rfind(is_safe).or(techniques.last()).copied();
    let selecting =
        technique.map_or("Running all tests".into(), |it| format!("Selecting {}", by(it)));
    let words = |suite: &SuiteResults| query.suite_labels.of_several(&suite.name);
    // A manual test class cannot be set against a generated test method, but their times can.
    let names: Vec<&str> = suites.iter().map(|suite| &*suite.name).collect();
    let differs_in_grain =
        query.way_to_equal_grain(&names).is_some() && set.suite(Suite::OWN_METHODS).is_none();
    let cost = if differs_in_grain { Cost::Time } else { cost };
    let amount = |value: f64| match cost {
        Cost::Tests => format!("{} tests", UnitOfMeasure::Count.show(value)),
        Cost::Time => UnitOfMeasure::Milliseconds.show(value),
    };
    let score = |suite: &SuiteResults| suite.found_pct(technique).value().map(share);
    let best = suites[0];
    if suites.len() == 1 {
        let (some, all) = (amount(cost.of(best, technique)?), amount(cost.of(best, None)?));
        let kind = noun(set.kind);
        return Some(format!(
            "{selecting} finds {} of the {kind}s, and costs {some} for each, of {all} in all.",
            score(best)?
        ));
    }

    let most = if is_lead_clear(&suites) {
        format!("The {} tests find most ({}).", words(best), score(best)?)
    } else {
        "No suite clearly finds most.".into()
    };
    // Generated tests are single methods, so the manual ones are counted in methods if they can be.
    if let Some(methods) = set.suite(Suite::OWN_METHODS).filter(|_| cost == Cost::Tests) {
        for suite in suites.iter_mut().filter(|suite| suite.name == Suite::OWN) {
            *suite = methods;
        }
    }
    let prices =
        suites.iter().filter_map(|suite| Some((*suite, cost.of_a_find(suite, technique)?)));
    let Some(((cheapest, least), (_, highest))) = extremes(prices, |(_, price)| price) else {
        return Some(most);
    };
    Some(format!(
        "{most} {selecting}, a find costs least with the {} tests: {}, against up to {}.",
        words(cheapest),
        amount(least),
        amount(highest)
    ))
}
