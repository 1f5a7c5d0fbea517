//! Whether a technique leaves out a test that reveals a fault.

use super::lists::fault_cells;
use super::{
    NO_FAULTS, explain_sets, is_repeat, kind_column, kind_name, link, noun, number_cell,
    techniques_of, wanted_sets,
};
use crate::measure::{self, FaultSet, SuiteResults};
use crate::report::chart::{Chart, HIGHER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::pages::phrases::by;
use crate::report::prose::Tone;
use crate::report::query::{Query, WhichFaults};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::select::Technique;
use crate::text;

pub static FAULT_SAFETY: PageSpec = PageSpec::new(
    "fault-safety",
    "the tests that reveal a fault and that each technique misses, counted",
    PageAxes::PROJECT,
    fault_safety,
)
.charted()
.shown_as(Screen::Safety, 3, "Faults")
.asking("Did selection skip a test that finds a fault?")
.opening_on(opening::most_faults);
pub static MISSED_FAULTS: PageSpec = PageSpec::new(
    "fault-misses",
    "each test that reveals a fault and was not selected",
    PageAxes::SERIES,
    fault_misses,
)
.asking("Which tests find a fault, and were not selected?")
.opening_on(opening::most_faults);

const WHY_STATIC_MISSES: &str = "No chain of class references leads from such a test to the fault. It \
                                 gets there by reflection, through a service file, or by reading a file.";

/// The tests that reveal a fault, summed over the audited faults.
fn count_revealing(suite: &SuiteResults) -> usize {
    suite.audited().map(|result| result.revealing.len()).sum()
}

/// The misses at all faults. One that no audit covers is a miss all the same.
fn count_missed(suite: &SuiteResults, technique: Technique) -> usize {
    suite.results.iter().map(|result| result.missed(technique).count()).sum()
}

fn fault_safety(query: &Query<'_>) -> Page {
    let sets = query.fault_sets();
    let audited = |name, meaning| Column::count(name, meaning).grouped("all tests ran");
    let mut table = Table::of([
        Column::text("suite"),
        Column::text("technique"),
        kind_column(),
        audited("audited", "The faults for which every test ran.").headed("faults"),
        audited("revealing", "The tests that reveal those faults, summed over them."),
        audited("missed", "Those of the tests that the technique does not select."),
        Column::percent(
            "selected_pct",
            "Those that it selects / all that reveal an audited fault.",
        )
        .grouped("all tests ran")
        .with_bars(),
        Column::count("missed_in_all", "The tests that it is known to miss, at any fault.")
            .grouped("all faults")
            .headed("missed"),
        Column::count(
            "lost",
            "The faults for which it selects none of the tests that reveal them.",
        )
        .grouped("all faults"),
    ]);
    let y_label = "fault-revealing tests that are selected";
    let mut chart = Chart::new(Shape::Bars, "suite", y_label, UnitOfMeasure::Percent)
        .with_direction(HIGHER_IS_BETTER)
        .shaded();
    for set in sets.iter() {
        for suite in
            set.suites.iter().filter(|suite| !suite.is_union || query.analysis.narrowed.suites)
        {
            for technique in techniques_of(query, suite) {
                table.push(cells(query, set, suite, technique)).suite = Some(suite.name.clone());
                if count_revealing(suite) > 0 {
                    let (panel, category) = (
                        &text::capitalised(&kind_name(query, set.kind)),
                        &query.suite_labels.of_several(&suite.name),
                    );
                    let labels = MarkLabels { panel, category, series: technique.name() };
                    chart.add_last(&table, table.column_index("selected_pct"), &labels);
                }
            }
        }
    }
    let mut page = Page::new("Safety against faults", table)
        .answering(sets.first().map(|_| verdict(query, &sets)));
    explain_sets(&mut page, query, &Vec::from_iter(sets.iter()));
    Page { chart: Some(chart), if_empty: NO_FAULTS, ..page }
}

fn cells(
    query: &Query<'_>,
    set: &FaultSet,
    suite: &SuiteResults,
    technique: Technique,
) -> Vec<Cell> {
    let misses = link(query, &MISSED_FAULTS, set, suite, WhichFaults::All).technique(technique);
    let (audited, revealing) = (suite.audited().count(), count_revealing(suite));
    let missed: usize = suite.audited().map(|result| result.missed(technique).count()).sum();
    let if_audited = |cell: Cell| if audited > 0 { cell } else { Cell::default() };
    vec![
        Cell::from(&*suite.name).to(misses),
        technique.name().into(),
        kind_name(query, set.kind).into(),
        audited.into(),
        if_audited(revealing.into()),
        if_audited(missed.into()),
        if_audited(Cell::defined(measure::percent((revealing - missed) as f64, revealing as f64))),
        count_missed(suite, technique).into(),
        (suite.found(None) - suite.found(Some(technique))).into(),
    ]
}

/// Answers for all faults and suites. The techniques that are meant to be safe decide between yes and no.
fn verdict(query: &Query<'_>, sets: &[FaultSet]) -> String {
    // The manual methods count only for misses, so that no test is counted twice as evidence.
    let all = || {
        sets.iter()
            .flat_map(|set| &set.suites)
            .filter(|it| !it.is_union || query.analysis.narrowed.suites)
    };
    let suites = || {
        sets.iter()
            .flat_map(|set| set.suites.iter().filter(move |it| !is_repeat(set, it)))
            .filter(|it| !it.is_union || query.analysis.narrowed.suites)
    };
    let (mut unsafe_ones, mut expected) = (Vec::new(), Vec::new());
    for &technique in query.own_techniques() {
        let known = all().filter(|suite| suite.techniques.contains(&technique));
        let missed: usize = known.map(|suite| count_missed(suite, technique)).sum();
        if missed > 0 {
            let list =
                if technique.is_meant_to_be_safe() { &mut unsafe_ones } else { &mut expected };
            list.push(format!("{} missed {missed}", technique.name()));
        }
    }
    let revealing: usize = suites().map(count_revealing).sum();
    let audited: usize =
        sets.iter().filter_map(|set| set.suites.iter().map(|it| it.audited().count()).max()).sum();
    let extent = format!(
        "With all tests run for {}, a test revealed one {}",
        text::count(audited, "fault"),
        text::count(revealing, "time")
    );
    if !unsafe_ones.is_empty() {
        format!(
            "Yes. Of the tests that reveal a fault, {}.",
            text::enumerate(&[unsafe_ones, expected].concat())
        )
    } else if !expected.is_empty() {
        format!(
            "Only a static technique did: of the tests that reveal a fault, {}.",
            text::enumerate(&expected)
        )
    } else if revealing == 0 {
        "There is no evidence: no test revealed a fault for which all tests ran.".into()
    } else {
        format!("No. {extent}, and every technique selected it each time.")
    }
}

fn fault_misses(query: &Query<'_>) -> Page {
    let (sets, technique) = (query.fault_sets(), query.focus.technique);
    let mut table = Table::of([
        Column::count(
            "fault",
            "The number of the mutant, or the position of the commit or version.",
        )
        .headed("#"),
        Column::text("test"),
        Column::text("place"),
        Column::count("line", "The mutated line."),
        Column::text("operator"),
        kind_column(),
    ]);
    let mut faults = Vec::new();
    for set in wanted_sets(query, &sets) {
        let suite = set.suite(&query.suite_analysis().name);
        let Some(suite) = suite.filter(|suite| suite.techniques.contains(&technique)) else {
            continue;
        };
        faults.push(text::count(set.numbers.len(), noun(set.kind)));
        for (&number, result) in set.numbers.iter().zip(&suite.results) {
            for test in result.missed(technique) {
                let [place, line, operator, _] = fault_cells(query, set.kind, number);
                let kind = kind_name(query, set.kind).into();
                table.push([
                    number_cell(set.kind, number),
                    query.test_cell(test),
                    place,
                    line,
                    operator,
                    kind,
                ]);
            }
        }
    }
    let misses = if table.rows.is_empty() {
        "no miss".into()
    } else {
        text::count(table.rows.len(), "miss")
    };
    let answer = (!faults.is_empty()).then(|| {
        format!(
            "Over {}, selection {} had {misses} among the {}.",
            text::enumerate(&faults),
            by(technique),
            query.tests_of(query.focus.suite)
        )
    });
    let if_empty = if faults.is_empty() {
        NO_FAULTS
    } else {
        "Every test that is known to reveal a fault was selected."
    };
    let mut page = Page::new("Missed tests that reveal a fault", table).answering(answer);
    if technique == Technique::STATIC && !page.table.rows.is_empty() {
        page.lead.say(Tone::Quiet, WHY_STATIC_MISSES);
    }
    Page { if_empty, ..page }
}
