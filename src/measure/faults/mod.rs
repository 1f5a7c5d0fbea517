//! Which tests reveal each fault, and what each technique selects for it.
//!
//! A fault is a mutant, a commit at which a test starts to fail, or a faulty version of a base. Each
//! kind is put into the same form, so that the same tables serve all.

mod failures;
mod mutants;
#[cfg(test)]
mod tests;

pub use failures::keep_suites;

use std::collections::BTreeMap;

use super::{RatioEstimate, TestTotal};
use crate::select::{Ignored, Technique};
use crate::study::{Name, Position, Project, Suite};

/// Where a set of faults comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FaultKind {
    /// The mutants of the commit at that position. A fault's number is the mutant's.
    Mutants(Position),
    /// The commits at which a test starts to fail. A fault's number is the commit's.
    Failures,
    /// The audited versions of a base. A fault's number is the version's.
    Versions,
}

/// The faults of one kind in a project, with what each suite makes of them.
pub struct FaultSet {
    pub kind: FaultKind,
    /// Only the faults that all of the suites have tried, so that those can be compared.
    pub numbers: Vec<u32>,
    pub suites: Vec<SuiteResults>,
}

/// What one suite, or a union of suites, makes of a set of faults.
pub struct SuiteResults {
    pub name: String,
    pub is_union: bool,
    /// How many of its tests take no part, as they do not pass without a fault.
    pub left_out: usize,
    /// The techniques that are known for every fault.
    pub techniques: Vec<Technique>,
    /// One for each of the set's numbers.
    pub results: Vec<FaultResult>,
}

/// What one suite makes of one fault.
#[derive(Debug, Default, PartialEq)]
pub struct FaultResult {
    /// Whether every test ran, and not only those that can reach the fault.
    pub is_audited: bool,
    /// The tests that take part.
    pub available: TestTotal,
    pub selected: BTreeMap<Technique, TestTotal>,
    /// The tests that reveal it, each with the techniques that select it.
    pub revealing: Vec<(Name, Vec<Technique>)>,
}

/// A project's faults: its samples of mutants from the latest back, and then its real faults.
/// `suites` are its suites and any unions of them, and `counts` says which revisions may be faults.
pub fn fault_sets(
    project: &Project,
    suites: &[&Suite],
    ignored: &Ignored,
    counts: impl Fn(Position) -> bool,
) -> Vec<FaultSet> {
    let mut sets = Vec::new();
    for (base, sample) in project.mutated_commits().rev().filter(|(base, _)| counts(*base)) {
        sets.push(mutants::fault_set(project, suites, base, sample, ignored));
    }
    sets.push(failures::fault_set(project, suites, ignored, counts));
    sets.retain(|set| !set.numbers.is_empty() && !set.suites.is_empty());
    sets
}

impl FaultSet {
    pub fn suite(&self, name: &str) -> Option<&SuiteResults> {
        self.suites.iter().find(|suite| suite.name == name)
    }

    /// Whether the suite reveals the fault at that index, and no suite with other tests does. It is
    /// unknown for a union, and if there is no such other suite.
    pub fn is_found_only_by(&self, suite: &SuiteResults, index: usize) -> Option<bool> {
        let is_own = |it: &SuiteResults| [Suite::OWN, Suite::OWN_METHODS].contains(&&*it.name);
        let is_rival = |other: &&SuiteResults| {
            !other.is_union && other.name != suite.name && !(is_own(other) && is_own(suite))
        };
        let mut rivals = self.suites.iter().filter(is_rival).peekable();
        if suite.is_union || rivals.peek().is_none() {
            return None;
        }
        Some(
            suite.results[index].is_found(None)
                && !rivals.any(|it| it.results[index].is_found(None)),
        )
    }
}

/// In these methods, no `technique` means that all tests are run.
impl SuiteResults {
    pub fn found(&self, technique: Option<Technique>) -> usize {
        self.results.iter().filter(|result| result.is_found(technique)).count()
    }

    pub fn found_pct(&self, technique: Option<Technique>) -> RatioEstimate {
        RatioEstimate::for_mean(
            self.results.iter().map(|it| 100.0 * f64::from(it.is_found(technique))),
        )
    }

    /// The tests that are run, summed over the faults.
    pub fn cost(&self, technique: Option<Technique>) -> TestTotal {
        self.results
            .iter()
            .map(|result| result.cost(technique))
            .fold(TestTotal::NONE, TestTotal::plus)
    }

    pub fn audited(&self) -> impl Iterator<Item = &FaultResult> {
        self.results.iter().filter(|result| result.is_audited)
    }
}

impl FaultResult {
    pub fn is_found(&self, technique: Option<Technique>) -> bool {
        self.revealing
            .iter()
            .any(|(_, selecting)| technique.is_none_or(|it| selecting.contains(&it)))
    }

    pub fn cost(&self, technique: Option<Technique>) -> TestTotal {
        match technique {
            Some(technique) => self.selected.get(&technique).copied().unwrap_or(TestTotal::NONE),
            None => self.available,
        }
    }

    /// The tests that reveal the fault, and that the technique does not select.
    pub fn missed(&self, technique: Technique) -> impl Iterator<Item = &Name> {
        let missed =
            self.revealing.iter().filter(move |(_, selecting)| !selecting.contains(&technique));
        missed.map(|(test, _)| test)
    }

    fn add_selected(&mut self, technique: Technique, duration_ms: Option<u32>) {
        let total = self.selected.entry(technique).or_insert(TestTotal::NONE);
        *total = total.plus(TestTotal::one(duration_ms));
    }
}
