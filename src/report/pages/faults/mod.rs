//! Which suites find faults, what that costs, and whether selection loses any.

mod lists;
mod payoff;
mod safety;
mod scores;
#[cfg(test)]
mod tests;

pub use lists::{FAULT_LIST, MUTANT};
pub use payoff::{PAYOFF, PAYOFF_IN_TIME};
pub use safety::{FAULT_SAFETY, MISSED_FAULTS};
pub use scores::{FAULTS, MUTANTS, describe_best};

use crate::measure::{FaultKind, FaultSet, SuiteResults};
use crate::report::page::{Page, PageSpec};
use crate::report::query::{Detail, Link, Query, WhichFaults};
use crate::report::table::Cell;
use crate::report::table::column::Column;
use crate::select::Technique;
use crate::study::{Position, Suite};
use crate::text;

const NO_FAULTS: &str = "No fault is known. `rtscope collect --mutants 300` tries mutants of a Java \
                         project, and `--verify` tries the versions of a C program.";

/// What one fault of that kind is called.
fn noun(kind: FaultKind) -> &'static str {
    match kind {
        FaultKind::Mutants(_) => "mutant",
        FaultKind::Failures => "failing commit",
        FaultKind::Versions => "faulty version",
    }
}

/// The column that says which faults a row is about.
fn kind_column() -> Column {
    Column::text("kind")
}

/// The kind in the plural. Mutants of an earlier commit than the latest say which.
fn kind_name(query: &Query<'_>, kind: FaultKind) -> String {
    let latest = query.project().mutated_commits().next_back().map(|(position, _)| position);
    match kind {
        FaultKind::Mutants(base) if Some(base) != latest => {
            format!("mutants of commit {}", base.number())
        }
        _ => format!("{}s", noun(kind)),
    }
}

/// The sets that the page is about: that of its detail, or else all.
fn wanted_sets<'s>(query: &Query<'_>, sets: &'s [FaultSet]) -> Vec<&'s FaultSet> {
    let is_wanted = |set: &&FaultSet| match query.detail {
        Detail::Faults(kind, _) => set.kind == kind,
        _ => true,
    };
    sets.iter().filter(is_wanted).collect()
}

/// The techniques of the query that are known for the suite.
fn techniques_of(query: &Query<'_>, suite: &SuiteResults) -> Vec<Technique> {
    query.own_techniques().iter().copied().filter(|it| suite.techniques.contains(it)).collect()
}

/// A link to a page about some faults of a set, with the suite in focus.
fn link(
    query: &Query<'_>,
    spec: &'static PageSpec,
    set: &FaultSet,
    suite: &SuiteResults,
    which: WhichFaults,
) -> Link {
    let suite = query.project_analysis().find(&suite.name);
    Link { suite, ..spec.link().about(Detail::Faults(set.kind, which)) }
}

/// A cell with a fault's number, which leads to the mutant or to the commit.
fn number_cell(kind: FaultKind, number: u32) -> Cell {
    Cell::from(number).to(match kind {
        FaultKind::Mutants(_) => {
            MUTANT.link().about(Detail::Faults(kind, WhichFaults::Number(number)))
        }
        FaultKind::Failures | FaultKind::Versions => Link::commit(position_of(number)),
    })
}

fn position_of(number: u32) -> Position {
    Position::new(number as usize - 1)
}

/// Says what each set of faults is, and what its figures leave out.
fn explain_sets(page: &mut Page, query: &Query<'_>, sets: &[&FaultSet]) {
    for (index, set) in sets.iter().enumerate() {
        let sentence = describe_set(query, set);
        // A screen has room only for the set that its answer is about.
        if index == 0 {
            page.explain(sentence);
        } else {
            page.table.notes.push(sentence);
        }
    }
    page.table.notes.extend(sets.first().and_then(|set| describe_left_out(query, set)));
}

fn describe_left_out(query: &Query<'_>, set: &FaultSet) -> Option<String> {
    let mut parts = Vec::new();
    for suite in set.suites.iter().filter(|suite| !suite.is_union && suite.left_out > 0) {
        let all = suite.left_out + suite.results[0].available.tests;
        parts.push(format!(
            "{} of the {all} {} tests",
            suite.left_out,
            query.suite_labels.of(&suite.name)
        ));
    }
    let parts = (!parts.is_empty()).then(|| text::enumerate(&parts))?;
    Some(format!("Left out for failing or being flaky without a mutant: {parts}."))
}

/// Whether the suite only repeats the manual tests that the set has too, method by method.
fn is_repeat(set: &FaultSet, suite: &SuiteResults) -> bool {
    suite.name == Suite::OWN_METHODS && set.suite(Suite::OWN).is_some()
}

fn describe_set(query: &Query<'_>, set: &FaultSet) -> String {
    let (project, count) = (query.project(), set.numbers.len());
    let base = match set.kind {
        FaultKind::Mutants(base) => base,
        FaultKind::Failures => {
            return "A failing commit is one at which a test of any suite starts to fail. It may have \
                    changed the behaviour on purpose."
                .into();
        }
        FaultKind::Versions => {
            return "A test reveals a faulty version if its output differs from the base's.".into();
        }
    };
    let sample = &project.mutant_samples[&project.revisions[base].id];
    let mut sentence = format!(
        "A mutant is a small, artificial fault. These are {count} of the {} that {} makes in {} at commit {}.",
        sample.population,
        sample.tool,
        project.name,
        base.number()
    );
    if count < sample.mutants.len() {
        let lacking = text::count(sample.mutants.len() - count, "more mutant");
        sentence += &format!(" Not every suite has tried {lacking}.");
    }
    let untried = query.own_suites().filter(|suite| set.suite(query.suite_name(*suite)).is_none());
    let untried: Vec<String> = untried.map(|suite| query.suite_label(suite)).collect();
    if !untried.is_empty() {
        sentence += &format!(" Not tried: {}.", text::enumerate_some(untried.into_iter(), 3));
    }
    sentence
}
