//! What an audit found: the tests that each technique missed, and those that it selected in vain.

use std::sync::Arc;

use super::data_checks;
use super::selection::history::{commit_cells, commit_columns, commit_subject, positions};
use crate::measure::{self, Affected, AuditResult, RatioEstimate};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::prose::{Prose, Tone};
use crate::report::query::{Detail, Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::study::{MissKind, Outcome, Position};
use crate::text;

pub static SAFETY: PageSpec = PageSpec::new(
    "safety",
    "inclusiveness, waste and misses, by an audit",
    PageAxes::PROJECT,
    safety,
)
.charted()
.shown_as(Screen::Safety, 1, "Audit");
pub static MISSES: PageSpec =
    PageSpec::new("misses", "each affected test that was not selected", PageAxes::SERIES, misses)
        .taking_commit()
        .shown_as(Screen::Safety, 2, "Misses");
pub static AUDIT: PageSpec = PageSpec::new(
    "audit",
    "tests affected, missed and wasted at each commit",
    PageAxes::SERIES,
    audit,
)
.charted()
.shown_as(Screen::Safety, 3, "Commits");
pub static AFFECTED: PageSpec = PageSpec::new(
    "affected",
    "each test that an audited commit affected",
    PageAxes::SERIES,
    affected,
)
.taking_commit();

const NOT_AUDITED: &str =
    "Not audited. `rtscope collect --verify` also runs the tests that are not selected.";
const NONE_AFFECTED: &str = "No test was affected, so none could be missed.";
const AFFECTED_TESTS: &str =
    "Tests that are new, ended otherwise than before, or ran changed code.";

fn audit_results(query: &Query<'_>) -> Arc<Vec<AuditResult>> {
    let all = query.suite_analysis().audit_results(&query.ignored);
    let knows = |it: &AuditResult| it.knows(query.focus.technique);
    if all.iter().all(knows) {
        all
    } else {
        Arc::new(all.iter().filter(|it| knows(it)).cloned().collect())
    }
}

/// `None` counts those that have not been rerun.
fn count_misses(query: &Query<'_>, miss_kind: Option<MissKind>) -> usize {
    let all = audit_results(query);
    let missed = all.iter().flat_map(|it| it.missed(query.focus.technique));
    missed.filter(|test| test.miss_kind() == miss_kind).count()
}

/// The commits that an audit can cover: the first selects every test.
fn auditable(query: &Query<'_>) -> usize {
    let revisions = query.project().revisions.iter().take(query.suite().recorded);
    revisions.filter(|revision| revision.built && revision.baseline.is_some()).count()
}

/// Misses that reruns have confirmed, or that nothing has explained away.
fn count_standing_misses(query: &Query<'_>) -> usize {
    count_misses(query, Some(MissKind::Real)) + count_misses(query, None)
}

fn count_affected(audit_results: &[AuditResult]) -> usize {
    audit_results.iter().map(|it| it.affected.len()).sum()
}

fn status(query: &Query<'_>) -> &'static str {
    let all = audit_results(query);
    match all.len() {
        0 if !query.series().knows(query.focus.technique) => "not recorded",
        0 => "not audited",
        _ if count_standing_misses(query) > 0 => "missed",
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
        } else if count_affected(&own.suite_analysis().audit_results(&query.ignored)) == 0 {
            unaffected.push(own);
        } else {
            audited.push(own);
        }
    }
    let mut prose = Prose::default();
    if audited.is_empty() && unaffected.is_empty() {
        if !query.project().is_of_releases() {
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
        let each = || audited.iter().map(|it| it.suite_analysis().audit_results(&query.ignored));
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
    let mut parts = Vec::new();
    for &technique in query.own_techniques() {
        let each =
            suites.iter().map(|it| count_standing_misses(&it.with(it.focus.suite, technique)));
        let missed: usize = each.sum();
        if missed > 0 {
            parts.push(format!("{} missed {missed}", technique.name()));
        }
    }
    if parts.is_empty() {
        (Tone::Added, "No real miss".into())
    } else {
        (Tone::Problem, text::enumerate(&parts))
    }
}

fn safety(query: &Query<'_>) -> Page {
    let ruled = |name, heading, meaning| {
        Column::count(name, meaning).grouped("not selected").headed(heading)
    };
    let mut table = Table::of([
        Column::text("suite"),
        Column::text("technique"),
        Column::text("status"),
        Column::percent("inclusiveness_pct", "Affected tests that were selected / affected tests. Flaky and order-dependent ones count as affected.").headed("inclusive"),
        Column::percent("waste_pct", "Selected tests that were not affected / selected tests.").with_bars(),
        ruled("real_misses", "real", "Alone, the test behaves steadily at both commits, and differently."),
        ruled("flaky_misses", "flaky", "The test behaves differently from run to run of one commit."),
        ruled("order_dependent_misses", "order", "Alone, the test behaves alike at both commits, and otherwise after other tests."),
        Column::count("affected", AFFECTED_TESTS),
        Column::count("commits", "The commits at which every test ran."),
        Column::count("misses", "All affected tests that were not selected. Those of an imported technique or an ignored cause are not rerun, so their kind is unknown."),
    ]);
    let mut chart = Chart::new(Shape::Bars, "suite", "waste", UnitOfMeasure::Percent).shaded();
    for (suite, &technique) in query
        .own_suites()
        .flat_map(|suite| query.own_techniques().iter().map(move |it| (suite, it)))
    {
        let own = query.with(suite, technique);
        let (all, name) = (audit_results(&own), query.suite_name(suite));
        let to = |spec: &'static PageSpec| spec.link().suite(suite).technique(technique);
        let share = |sample: RatioEstimate| match sample.value() {
            Some(_) => Cell::from(sample),
            None => Cell::defined(None),
        };
        // A miss that was not rerun could be of any kind, so no kind is known to be absent.
        let are_all_rerun = count_misses(&own, None) == 0;
        let ruled = |miss_kind| {
            let count = count_misses(&own, Some(miss_kind));
            Cell::from((count > 0 || are_all_rerun).then_some(count))
                .to(to(&MISSES).about(Detail::MissKind(miss_kind)))
        };
        let misses: usize = all.iter().map(|it| it.missed(technique).count()).sum();
        let figures = [
            share(measure::inclusiveness_pct(&all, technique)).to(to(&MISSES)),
            share(measure::waste_pct(&all, technique)).to(to(&AUDIT)),
            ruled(MissKind::Real),
            ruled(MissKind::Flaky),
            ruled(MissKind::OrderDependent),
            Cell::from(count_affected(&all)).to(to(&AFFECTED)),
            Cell::from(all.len()).to(to(&AUDIT)),
            Cell::from(misses).to(to(&MISSES)),
        ];
        let keys = [Cell::from(name).to(to(&MISSES)), technique.name().into(), status(&own).into()];
        let figures = figures.map(|cell| if all.is_empty() { Cell::default() } else { cell });
        table.push(keys.into_iter().chain(figures)).suite = Some(name.into());
        if !all.is_empty() {
            chart.add_last(
                &table,
                4,
                &MarkLabels { category: name, series: technique.name(), ..MarkLabels::default() },
            );
        }
    }
    let mut lead = summary(query);
    lead.0.extend(data_checks::summary(query).0);
    Page { lead, chart: Some(chart), if_empty: NOT_AUDITED, ..Page::new("Safety", table) }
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
    for found in audit_results(query).iter() {
        let to = |spec: &'static PageSpec| Link {
            position: Some(found.position),
            ..spec.link().about(Detail::Commit(found.position))
        };
        let cells = commit_cells(query, found.position).into_iter().chain([
            found.available.into(),
            found.selected(technique).into(),
            Cell::from(found.affected.len()).to(to(&AFFECTED)),
            Cell::from(found.missed(technique).count()).to(to(&MISSES)),
            found.wasted(technique).into(),
            commit_subject(query, found.position),
        ]);
        table.push(cells).suite = Some(query.suite_analysis().name.clone());
        let category = &found.position.number().to_string();
        for (column, series) in [(3, "selected"), (4, "affected")] {
            chart.add_last(
                &table,
                column,
                &MarkLabels { category, series, ..MarkLabels::default() },
            );
        }
    }
    Page { chart: Some(chart), if_empty: NOT_AUDITED, ..Page::new("Audited commits", table) }
}

/// A row for each affected test that `rest` has further cells for. It leads to the test at its commit.
fn of_tests(
    query: &Query<'_>,
    (title, if_none): (&str, &'static str),
    columns: Vec<Column>,
    rest: impl Fn(&Affected) -> Option<Vec<Cell>>,
) -> Page {
    let own = ["test", "effect", "before", "after"].map(Column::text);
    let mut table = Table::of(commit_columns().into_iter().chain(own).chain(columns));
    let all = audit_results(query);
    for found in all.iter().filter(|it| positions(query).any(|position| position == it.position)) {
        for (test, rest) in found.affected.iter().filter_map(|test| Some((test, rest(test)?))) {
            let [place, commit] = commit_cells(query, found.position);
            let cells = [
                place.to(at(found.position, test)),
                commit,
                query.test_cell(&test.test),
                test.effect.name().into(),
                test.before.map(Outcome::name).into(),
                test.after.name().into(),
            ];
            table.push(cells.into_iter().chain(rest));
        }
    }
    let covered =
        || all.iter().filter(|it| positions(query).any(|position| position == it.position));
    let if_empty = if covered().next().is_none() {
        NOT_AUDITED
    } else if covered().all(|it| it.affected.is_empty()) {
        NONE_AFFECTED
    } else {
        if_none
    };
    Page { if_empty, ..Page::new(title, table) }
}

fn at(position: Position, test: &Affected) -> Link {
    Link::commit(position).about(Detail::Test(test.test.clone()))
}

fn affected(query: &Query<'_>) -> Page {
    of_tests(query, ("Affected tests", NONE_AFFECTED), vec![Column::text("selected")], |test| {
        Some(vec![test.is_selected(query.focus.technique).into()])
    })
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
    of_tests(query, ("Misses", if_none), columns, |test| {
        let is_wanted = wanted.is_none() || test.miss_kind() == wanted;
        (is_wanted && !test.is_selected(query.focus.technique)).then(|| {
            vec![
                test.miss_kind().map_or("not rerun", MissKind::name).into(),
                test.recheck.map(|it| it.before.failures).into(),
                test.recheck.map(|it| it.after.failures).into(),
            ]
        })
    })
}
