//! How many faults each suite finds.

use super::{FAULT_LIST, NO_FAULTS, explain_sets, is_repeat, kind_column, kind_name, link, noun};
use crate::measure::statistics::differences::holm;
use crate::measure::statistics::{SIGNIFICANCE, SignedRank};
use crate::measure::{FaultKind, FaultSet, SuiteResults};
use crate::report::chart::{Chart, HIGHER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::pages::phrases::share;
use crate::report::query::{Query, WhichFaults};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::report::terms::DependsOn;
use crate::select::Technique;
use crate::text;

pub static FAULTS: PageSpec = PageSpec::new(
    "faults",
    "the mutants and real faults that each suite and union finds",
    PageAxes::PROJECT,
    faults,
)
.charted()
.depending_on(DependsOn::Neither)
.shown_as(Screen::Coverage, 3, "Faults")
.asking("Which suite finds most faults?")
.opening_on(opening::most_faults);
pub static MUTANTS: PageSpec = PageSpec::new(
    "mutants",
    "the mutation score of each suite and union",
    PageAxes::PROJECT,
    mutants,
)
.charted()
.depending_on(DependsOn::Neither)
.asking("Which suite kills most mutants?")
.opening_on(opening::most_faults);

const ONLY: &str =
    "Those that no other suite finds. The manual tests and their methods count as one suite.";

fn faults(query: &Query<'_>) -> Page {
    let sets = query.fault_sets();
    let mut table = Table::of([
        Column::text("suite"),
        kind_column(),
        Column::count("faults", "The faults that every suite has tried."),
        Column::count("found", "The faults that at least one of its tests reveals."),
        Column::percent("found_pct", "Found / all faults.").headed("share").with_bars(),
        Column::count("only", ONLY).headed("only it"),
    ]);
    let mut chart = new_chart("faults found");
    for set in sets.iter() {
        let kind = kind_name(query, set.kind);
        for suite in &set.suites {
            let mut cells = score_cells(query, set, suite);
            cells.insert(1, kind.as_str().into());
            table.push(cells).suite = Some(suite.name.clone());
            add_bar(&mut chart, query, &table, "found_pct", &text::capitalised(&kind), suite);
        }
    }
    finish(query, Page::new("Faults found", table), chart, &Vec::from_iter(sets.iter()))
}

fn mutants(query: &Query<'_>) -> Page {
    let all = query.fault_sets();
    let mut table = Table::of([
        Column::text("suite"),
        Column::count("mutants", "The mutants that every suite has tried."),
        Column::count(
            "killed",
            "The mutants with which at least one of its tests fails or runs out of time.",
        ),
        Column::percent("score_pct", "Killed / all mutants.").with_bars(),
        Column::count("only", ONLY).headed("only it"),
        Column::count("reached", "The mutants whose code at least one of its tests runs."),
        Column::count("tests", "The tests that take part, as they pass steadily without a mutant."),
        Column::text("commit"),
    ]);
    let (mut chart, mut sets) = (new_chart("mutation score"), Vec::new());
    for set in all.iter() {
        let FaultKind::Mutants(base) = set.kind else { continue };
        sets.push(set);
        for suite in &set.suites {
            let reached =
                suite.results.iter().filter(|result| result.cost(Some(Technique::EDGE)).tests > 0);
            let mut cells = score_cells(query, set, suite);
            cells.extend([reached.count(), suite.results[0].available.tests].map(Cell::from));
            cells.push((&query.project().revisions[base]).into());
            table.push(cells).suite = Some(suite.name.clone());
            let panel = if sets.len() > 1 {
                text::capitalised(&kind_name(query, set.kind))
            } else {
                String::new()
            };
            add_bar(&mut chart, query, &table, "score_pct", &panel, suite);
        }
    }
    finish(query, Page::new("Mutation scores", table), chart, &sets)
}

fn new_chart(y_label: &str) -> Chart {
    Chart::new(Shape::Ranking, "suite", y_label, UnitOfMeasure::Percent)
        .with_direction(HIGHER_IS_BETTER)
}

fn add_bar(
    chart: &mut Chart,
    query: &Query<'_>,
    table: &Table,
    column: &str,
    panel: &str,
    suite: &SuiteResults,
) {
    let labels =
        MarkLabels { panel, category: &query.suite_labels.of_several(&suite.name), series: "" };
    chart.add_last(table, table.column_index(column), &labels);
}

fn finish(query: &Query<'_>, page: Page, chart: Chart, sets: &[&FaultSet]) -> Page {
    let mut page = page.answering(sets.first().map(|set| describe_best(query, set)));
    explain_sets(&mut page, query, sets);
    Page { chart: Some(chart), is_chart_first: true, if_empty: NO_FAULTS, ..page }
}

/// The suite, its faults, those that it finds, their share, and those that only it finds.
fn score_cells(query: &Query<'_>, set: &FaultSet, suite: &SuiteResults) -> Vec<Cell> {
    let list = |which| link(query, &FAULT_LIST, set, suite, which);
    let only: Option<Vec<bool>> =
        (0..set.numbers.len()).map(|index| set.is_found_only_by(suite, index)).collect();
    let only = only.map(|flags| {
        Cell::from(flags.into_iter().filter(|it| *it).count()).to(list(WhichFaults::FoundOnlyByIt))
    });
    vec![
        Cell::from(&*suite.name).to(list(WhichFaults::All)),
        Cell::from(set.numbers.len()).to(list(WhichFaults::All)),
        Cell::from(suite.found(None)).to(list(WhichFaults::Found)),
        Cell::from(suite.found_pct(None)).to(list(WhichFaults::All)),
        only.unwrap_or_default(),
    ]
}

/// The suites to set against each other, from the one that finds most. Unions are left out, and so
/// are the manual methods beside the manual tests.
pub(super) fn ranked(set: &FaultSet) -> Vec<&SuiteResults> {
    let mut suites: Vec<&SuiteResults> =
        set.suites.iter().filter(|it| !it.is_union && !is_repeat(set, it)).collect();
    if suites.is_empty() {
        suites.extend(&set.suites);
    }
    suites.sort_by_key(|suite| std::cmp::Reverse(suite.found(None)));
    suites
}

/// Whether the first of the ranked suites finds more than each other one, beyond chance. A signed-rank
/// test of found against not found is McNemar's test.
pub(super) fn is_lead_clear(suites: &[&SuiteResults]) -> bool {
    let p_against = |other: &&SuiteResults| {
        let pairs = suites[0].results.iter().zip(&other.results);
        let differences =
            pairs.map(|(a, b)| f64::from(a.is_found(None)) - f64::from(b.is_found(None)));
        Some(SignedRank::of(differences).map_or(1.0, |test| test.p))
    };
    let p_values: Vec<Option<f64>> = suites[1..].iter().map(p_against).collect();
    holm(&p_values).into_iter().flatten().all(|p| p < SIGNIFICANCE)
}

/// Says which suite finds most of the set's faults, and whether that is more than chance.
pub fn describe_best(query: &Query<'_>, set: &FaultSet) -> String {
    let suites = ranked(set);
    let words = |suite: &SuiteResults| query.suite_labels.of_several(&suite.name);
    let score = |suite: &SuiteResults| share(suite.found_pct(None).value().unwrap_or(0.0));
    let (best, faults) = (suites[0], text::count(set.numbers.len(), noun(set.kind)));
    let start = format!("The {} tests find {} of {faults}", words(best), best.found(None));
    match suites.get(1) {
        None => format!("{start} ({}).", score(best)),
        Some(next) if is_lead_clear(&suites) => {
            format!(
                "{start} ({}), clearly more than the {} tests, which come next ({}).",
                score(best),
                words(next),
                score(next)
            )
        }
        Some(next) => format!(
            "{start} and the {} tests {}. That does not show either to be better.",
            words(next),
            next.found(None)
        ),
    }
}
