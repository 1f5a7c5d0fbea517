//! What an audit found: the tests that each technique missed, and those that it selected in vain.

use std::sync::Arc;

use super::selection::history::{commit_cells, commit_columns, commit_subject, positions};
use super::{data_checks, own_runs};
use crate::measure::{self, Affected, AuditResult, RatioEstimate};
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::pages::phrases::{by, share};
use crate::report::prose::{Prose, Tone};
use crate::report::query::{Detail, Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::study::{MissKind, Named, Outcome};
use crate::text;

pub static SAFETY: PageSpec = PageSpec::new(
    "safety",
    "inclusiveness, waste and misses, by an audit",
    PageAxes::PROJECT,
    safety,
)
.charted()
.shown_as(Screen::Safety, 1, "Audit")
.asking("Did selection skip a test that a commit affected?")
.opening_on(opening::most_audited);
pub static MISSES: PageSpec =
    PageSpec::new("misses", "each affected test that was not selected", PageAxes::SERIES, misses)
        .taking_commit()
        .shown_as(Screen::Safety, 2, "Misses")
        .asking("Which affected tests were not selected?")
        .opening_on(opening::most_missed);
pub static AUDIT: PageSpec = PageSpec::new(
    "audit",
    "tests affected, missed and wasted at each commit",
    PageAxes::SERIES,
    audit,
)
.charted()
.asking("How many selected tests did not need to run?")
.opening_on(opening::most_audited);
pub static AFFECTED: PageSpec = PageSpec::new(
    "affected",
    "each test that an audited commit affected",
    PageAxes::SERIES,
    affected,
)
.taking_commit()
.asking("Which tests did the commits affect?")
.opening_on(opening::most_audited);

const NOT_AUDITED: &str =
    "Not audited. `rtscope collect --verify` also runs the tests that are not selected.";
const UNKNOWN_WITHOUT_AUDIT: &str = "This is not known, as no audit has checked these selections.";
const NONE_AFFECTED: &str = "No test was affected, so none could be missed.";
const AFFECTED_TESTS: &str =
    "Tests that are new, ended otherwise than before, or ran changed code.";

/// The suite's audited commits at which the selection of the technique in focus is known.
fn audit_results(query: &Query<'_>) -> Arc<Vec<AuditResult>> {
    let all = query.audit_results();
    let knows = |it: &AuditResult| it.knows(query.focus.technique);
    if all.iter().all(knows) {
        all
    } else {
        Arc::new(all.iter().filter(|it| knows(it)).cloned().collect())
    }
}

/// Counts the misses of that kind. `None` counts those that have not been rechecked.
fn count_misses(query: &Query<'_>, miss_kind: Option<MissKind>) -> usize {
    let all = audit_results(query);
    let missed = all.iter().flat_map(|it| it.missed(query.focus.technique));
    missed.filter(|test| test.miss_kind() == miss_kind).count()
}

/// Counts the commits that an audit can cover. The first is not one, as it selects every test.
fn auditable(query: &Query<'_>) -> usize {
    let revisions = query.project().revisions.iter().take(query.suite().recorded);
    revisions.filter(|revision| revision.built && revision.baseline.is_some()).count()
}

/// Counts the misses that a recheck has confirmed, or that nothing has explained away.
fn count_standing_misses(query: &Query<'_>) -> usize {
    count_misses(query, Some(MissKind::Real)) + count_misses(query, None)
}

fn count_affected(audit_results: &[AuditResult]) -> usize {
    audit_results.iter().map(|it| it.affected.len()).sum()
}

/// What the audit says of the suite and technique in focus, in a word or two.
fn status(query: &Query<'_>) -> &'static str {
    let all = audit_results(query);
    let differs = query.suite().own_runs.values().any(|run| !run.differences.is_empty());
    match all.len() {
        0 if differs => "differs",
        0 if !query.series().knows(query.focus.technique) => "not recorded",
        0 => "not audited",
        _ if count_standing_misses(query) > 0 => "missed",
        _ if differs => "differs",
        // With no test to miss, any technique would have passed.
        _ if count_affected(&all) == 0 => "no evidence",
        audited if audited < auditable(query) => "safe in part",
        _ => "safe",
    }
}

/// The project's audits in a sentence or two.
pub fn summary(query: &Query<'_>) -> Prose {
    let (mut audited, mut unaffected, mut unaudited) = (Vec::new(), Vec::new(), Vec::new());
    for suite in query.own_suites() {
        let own = query.with(suite, query.focus.technique);
        if own.suite().audits.is_empty() {
            unaudited.push(own);
        } else if count_affected(&own.audit_results()) == 0 {
            unaffected.push(own);
        } else {
            audited.push(own);
        }
    }
    let mut prose = own_runs::summary(query);
    if audited.is_empty() && unaffected.is_empty() {
        if !query.project().is_of_releases() && prose.0.is_empty() {
            prose.say(Tone::Plain, NOT_AUDITED);
        }
        return prose;
    }
    let names = |all: &[Query<'_>]| {
        text::enumerate(&all.iter().map(|it| it.suite_analysis().name.clone()).collect::<Vec<_>>())
    };
    let paragraph = prose.paragraph();
    if !audited.is_empty() {
        let (tone, finding) = describe_misses(query, &audited);
        let each = || audited.iter().map(|it| it.audit_results());
        let affected = text::count(each().map(|it| count_affected(&it)).sum(), "affected test");
        let commits = text::count(each().map(|it| it.len()).max().unwrap_or(0), "audited commit");
        let extent = format!(" among {affected}, in {commits} of {}. ", names(&audited));
        paragraph.text(tone, finding).text(Tone::Plain, extent);
    }
    if !unaffected.is_empty() {
        let suites = names(&unaffected);
        let sentence = format!("No evidence for {suites}: no audited commit affected a test. ");
        paragraph.text(Tone::Plain, sentence);
    }
    if !unaudited.is_empty() {
        paragraph.text(Tone::Quiet, format!("Not audited: {}.", names(&unaudited)));
    }
    prose
}

/// "No real miss", or what each technique missed in those suites.
fn describe_misses(query: &Query<'_>, suites: &[Query<'_>]) -> (Tone, String) {
    let (mut parts, mut is_fault) = (Vec::new(), false);
    for &technique in query.own_techniques() {
        let each =
            suites.iter().map(|it| count_standing_misses(&it.with(it.focus.suite, technique)));
        let missed: usize = each.sum();
        if missed > 0 {
            parts.push(format!("{} missed {missed}", technique.name()));
            is_fault |= technique.is_meant_to_be_safe();
        }
    }
    if parts.is_empty() {
        (Tone::Added, "No real miss".into())
    } else if !is_fault {
        (Tone::Plain, format!("No real miss by a dynamic technique ({})", text::enumerate(&parts)))
    } else {
        (Tone::Problem, text::enumerate(&parts))
    }
}

/// Answers for all audited suites and all techniques of the project. A test that several techniques
/// miss counts once.
fn verdict(query: &Query<'_>) -> String {
    let (mut suites, mut affected_suites) = (Vec::new(), Vec::new());
    let (mut commits, mut affected, mut standing, mut explained, mut by_static) = (0, 0, 0, 0, 0);
    for suite in query.own_suites() {
        let results = query.with(suite, query.focus.technique).audit_results();
        let (mut audited, affected_before) = (0, affected);
        for result in results.iter() {
            let known = || query.own_techniques().iter().filter(|it| result.knows(**it));
            if known().next().is_none() {
                continue;
            }
            audited += 1;
            affected += result.affected.len();
            for test in
                result.affected.iter().filter(|test| known().any(|it| !test.is_selected(*it)))
            {
                let is_fault = known().any(|it| it.is_meant_to_be_safe() && !test.is_selected(*it));
                match test.miss_kind() {
                    None if !is_fault => by_static += 1,
                    None | Some(MissKind::Real) => standing += 1,
                    Some(MissKind::Flaky | MissKind::OrderDependent) => explained += 1,
                }
            }
        }
        if audited > 0 {
            suites.push(query.suite_label(suite));
            commits = commits.max(audited);
        }
        if affected > affected_before {
            affected_suites.push(query.suite_label(suite));
        }
    }
    if standing == 0
        && let differing @ 1.. = own_runs::differing_tests(query)
    {
        let tests = text::count(differing, "test");
        return format!(
            "Perhaps: for {tests}, the project's own test command gives another result than rtscope."
        );
    }
    if suites.is_empty() {
        return UNKNOWN_WITHOUT_AUDIT.into();
    }
    let named = if affected == 0 { suites } else { affected_suites };
    let tests = format!("{} tests", text::enumerate_some(named.into_iter(), 3));
    let commits = format!("{} of {}", text::count(commits, "audited commit"), query.project().name);
    if affected == 0 {
        return format!("There is no evidence: none of the {tests} was affected in {commits}.");
    }
    let extent = format!(
        "{} were affected {} in {commits}",
        text::capitalised(&tests),
        text::count(affected, "time")
    );
    if standing > 0 {
        format!("Yes. {extent}, and some technique missed {standing} of those.")
    } else if by_static > 0 {
        format!("Only static selection did. {extent}, and it missed {by_static} of those.")
    } else if explained > 0 {
        format!(
            "Only flaky or order-dependent ones. {extent}, and {explained} of those went unselected."
        )
    } else {
        format!("No. {extent}, and every technique selected them each time.")
    }
}

fn safety(query: &Query<'_>) -> Page {
    let miss_column = |name, heading, meaning| {
        Column::count(name, meaning).grouped("not selected").headed(heading)
    };
    let mut table = Table::of([
        Column::text("suite"),
        Column::text("technique"),
        Column::text("status"),
        Column::percent("inclusiveness_pct", "Affected tests that were selected / affected tests. Flaky and order-dependent ones count as affected.").headed("inclusive"),
        Column::percent("waste_pct", "Selected tests that were not affected / selected tests.").with_bars(),
        miss_column("real_misses", "real", "Alone, the test behaves steadily at both commits, and differently."),
        miss_column("flaky_misses", "flaky", "The test behaves differently from run to run of one commit."),
        miss_column("order_dependent_misses", "order", "Alone, the test behaves alike at both commits, and otherwise after other tests."),
        Column::count("affected", AFFECTED_TESTS),
        Column::count("commits", "The commits at which every test ran."),
        Column::count("misses", "All affected tests that were not selected. Those of an imported technique or an ignored cause are not rerun, so their kind is unknown."),
    ]);
    let mut chart = Chart::new(
        Shape::Bars,
        "suite",
        "selected tests that were not affected",
        UnitOfMeasure::Percent,
    )
    .with_direction(LOWER_IS_BETTER)
    .shaded();
    for suite in query.own_suites() {
        let name = query.suite_name(suite);
        for &technique in query.own_techniques() {
            let row_query = query.with(suite, technique);
            table.push(safety_row(&row_query)).suite = Some(name.into());
            if !audit_results(&row_query).is_empty() {
                let category = &query.suite_label(suite);
                let labels = MarkLabels { panel: "", category, series: technique.name() };
                chart.add_last(&table, table.column_index("waste_pct"), &labels);
            }
        }
    }
    let mut page = Page::new("Safety", table).answering(verdict(query));
    if query.project().suites.iter().all(|suite| suite.audits.is_empty()) {
        page.lead.say(Tone::Quiet, NOT_AUDITED);
    } else {
        page.lead
            .say(Tone::Quiet, "An audit runs every test, to see which ones the commit affected.");
    }
    page.lead.0.extend(own_runs::summary(query).0);
    if data_checks::errors_and_warnings(query).0 > 0 {
        page.lead.0.extend(data_checks::summary(query).0);
    }
    Page { chart: Some(chart), if_empty: NOT_AUDITED, ..page }
}

/// The cells of the suite and technique in focus. Without an audit, every figure is unknown.
fn safety_row(query: &Query<'_>) -> Vec<Cell> {
    let (suite, technique) = (query.focus.suite, query.focus.technique);
    let results = audit_results(query);
    let link_to = |spec: &'static PageSpec| spec.link().suite(suite).technique(technique);
    let share = |sample: RatioEstimate| match sample.value() {
        Some(_) => Cell::from(sample),
        None => Cell::defined(None),
    };
    // A miss that was not rechecked could be of any kind, so no kind is known to be absent.
    let are_all_rechecked = count_misses(query, None) == 0;
    let misses_of_kind = |kind| {
        let count = count_misses(query, Some(kind));
        let is_known = count > 0 || are_all_rechecked;
        Cell::from(is_known.then_some(count)).to(link_to(&MISSES).about(Detail::MissKind(kind)))
    };
    let all_misses: usize = results.iter().map(|result| result.missed(technique).count()).sum();
    let mut figures = [
        share(measure::inclusiveness_pct(&results, technique)).to(link_to(&MISSES)),
        share(measure::waste_pct(&results, technique)).to(link_to(&AUDIT)),
        misses_of_kind(MissKind::Real),
        misses_of_kind(MissKind::Flaky),
        misses_of_kind(MissKind::OrderDependent),
        Cell::from(count_affected(&results)).to(link_to(&AFFECTED)),
        Cell::from(results.len()).to(link_to(&AUDIT)),
        Cell::from(all_misses).to(link_to(&MISSES)),
    ];
    if results.is_empty() {
        figures.fill(Cell::default());
    }
    let suite_cell = Cell::from(query.suite_name(suite)).to(link_to(&MISSES));
    let mut cells = vec![suite_cell, technique.name().into(), status(query).into()];
    cells.extend(figures);
    cells
}

fn audit(query: &Query<'_>) -> Page {
    let mut table = Table::of(commit_columns().into_iter().chain([
        Column::count("available", "The suite's tests at this commit, all of which ran."),
        Column::count("selected", "The tests that the technique selects."),
        Column::count("affected", AFFECTED_TESTS),
        Column::count("missed", "Affected tests that were not selected."),
        Column::count("wasted", "Selected tests that were not affected.").with_bars(),
        Column::text("subject"),
    ]));
    let mut chart = Chart::new(Shape::Columns, "commit", "tests", UnitOfMeasure::Count).shaded();
    let technique = query.focus.technique;
    for result in audit_results(query).iter() {
        let to = |spec: &'static PageSpec| Link {
            position: Some(result.position),
            ..spec.link().about(Detail::Commit(result.position))
        };
        let cells = commit_cells(query, result.position).into_iter().chain([
            result.available.into(),
            result.selected(technique).into(),
            Cell::from(result.affected.len()).to(to(&AFFECTED)),
            Cell::from(result.missed(technique).count()).to(to(&MISSES)),
            result.wasted(technique).into(),
            commit_subject(query, result.position),
        ]);
        table.push(cells).suite = Some(query.suite_analysis().name.clone());
        let category = &result.position.number().to_string();
        for series in ["selected", "affected"] {
            chart.add_last(
                &table,
                table.column_index(series),
                &MarkLabels { category, series, ..MarkLabels::default() },
            );
        }
    }
    let page = Page::new("Audited commits", table).answering(describe_waste(query));
    Page { chart: Some(chart), is_chart_first: true, if_empty: NOT_AUDITED, ..page }
}

fn describe_waste(query: &Query<'_>) -> String {
    let (results, technique) = (audit_results(query), query.focus.technique);
    if results.is_empty() {
        return UNKNOWN_WITHOUT_AUDIT.into();
    }
    let selected: usize = results.iter().map(|result| result.selected(technique)).sum();
    let wasted: usize = results.iter().map(|result| result.wasted(technique)).sum();
    let (tests, by) = (query.tests_of(query.focus.suite), by(technique));
    match measure::percent(wasted as f64, selected as f64) {
        None => format!("No audited commit selected any of the {tests} {by}."),
        Some(waste) => format!(
            "The audited commits selected {tests} {} {by}. In {} ({}), the test was not affected.",
            text::count(selected, "time"),
            text::count(wasted, "case"),
            share(waste)
        ),
    }
}

/// A page with a row for each affected test for which `further_cells` gives some. A row leads to
/// the test at its commit. `if_none` is said if tests were affected and none has a row. `listed`
/// gives the end of the answer, from the number of rows.
fn page_of_affected(
    query: &Query<'_>,
    title: &str,
    if_none: &'static str,
    listed: impl Fn(usize) -> String,
    further_columns: Vec<Column>,
    further_cells: impl Fn(&Affected) -> Option<Vec<Cell>>,
) -> Page {
    let mut table = Table::of(commit_columns());
    table.columns.extend(["test", "effect", "before", "after"].map(Column::text));
    table.columns.extend(further_columns);
    let all = audit_results(query);
    let is_covered = |result: &&AuditResult| positions(query).any(|at| at == result.position);
    let covered: Vec<&AuditResult> = all.iter().filter(is_covered).collect();
    for result in &covered {
        for affected in &result.affected {
            let Some(further) = further_cells(affected) else { continue };
            let [number, commit] = commit_cells(query, result.position);
            let link = Link::commit(result.position).about(Detail::Test(affected.test.clone()));
            let cells = [
                number.to(link),
                commit,
                query.test_cell(&affected.test),
                affected.effect.name().into(),
                affected.before.map(Outcome::name).into(),
                affected.after.name().into(),
            ];
            table.push(cells.into_iter().chain(further));
        }
    }
    let if_empty = if covered.is_empty() {
        NOT_AUDITED
    } else if covered.iter().all(|result| result.affected.is_empty()) {
        NONE_AFFECTED
    } else {
        if_none
    };
    let answer = if covered.is_empty() {
        UNKNOWN_WITHOUT_AUDIT.into()
    } else {
        format!(
            "In {}, {} were affected {}{}.",
            text::count(covered.len(), "audited commit"),
            query.tests_of(query.focus.suite),
            text::count(covered.iter().map(|result| result.affected.len()).sum(), "time"),
            listed(table.rows.len())
        )
    };
    Page { if_empty, ..Page::new(title, table).answering(answer) }
}

fn affected(query: &Query<'_>) -> Page {
    page_of_affected(
        query,
        "Affected tests",
        NONE_AFFECTED,
        |_| String::new(),
        vec![Column::text("selected")],
        |test| Some(vec![test.is_selected(query.focus.technique).into()]),
    )
}

fn misses(query: &Query<'_>) -> Page {
    let failures = |name, heading| {
        Column::count(name, "Of five runs alone, those that failed.")
            .grouped("failures")
            .headed(heading)
    };
    let columns = vec![
        Column::text("verdict"),
        failures("failures_before", "before"),
        failures("failures_after", "after"),
    ];
    let (wanted, if_none) = match query.detail {
        Detail::MissKind(miss_kind) => (Some(miss_kind), "No miss is of this kind."),
        _ => (None, "Every affected test was selected."),
    };
    let listed = |rows: usize| {
        let kind = wanted.map(|kind| format!(" of the kind {}", kind.name())).unwrap_or_default();
        let misses = if rows == 0 { "no miss".into() } else { text::count(rows, "miss") };
        format!(", and selection {} had {misses}{kind}", by(query.focus.technique))
    };
    page_of_affected(query, "Misses", if_none, listed, columns, |test| {
        let is_wanted = wanted.is_none() || test.miss_kind() == wanted;
        if !is_wanted || test.is_selected(query.focus.technique) {
            return None;
        }
        Some(vec![
            test.miss_kind().map_or("not rerun", MissKind::name).into(),
            test.recheck.map(|it| it.before.failures).into(),
            test.recheck.map(|it| it.after.failures).into(),
        ])
    })
}
