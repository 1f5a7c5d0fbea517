//! The part of a suite's cohorts that a page is about.

use std::sync::Arc;

use crate::measure::Cohorts;
use crate::study::{Cohort, CompileError, Fate, Fault, Name, Position, Trial};

/// What it leaves open, it covers whole.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Slice {
    pub source: Option<Position>,
    pub target: Option<Position>,
    pub class: Option<Name>,
    pub test: Option<Name>,
    pub template: Option<String>,
    pub cause: Option<String>,
    pub is_repaired: bool,
    /// Whether it is about the tests that compile and fail, and not the broken ones.
    pub is_behaviour: bool,
    /// What the title of a page that a link opens says needs no column.
    pub is_opened: bool,
}

pub struct Pair<'c> {
    pub source: Position,
    pub target: Position,
    pub cohort: &'c Cohort,
    pub trial: &'c Trial,
    pub repair: Option<&'c Trial>,
    /// Whether its fates are those of the commit before.
    pub is_repetition: bool,
}

/// A test with a fault at one revision.
pub struct Casualty<'c> {
    pub source: Position,
    pub target: Position,
    pub class: &'c Name,
    pub test: &'c Name,
    pub fault: &'c Fault,
    /// The revision from which on it has had a fault of that kind.
    pub since: Position,
}

pub fn template(fault: &Fault) -> &str {
    CompileError::template(&fault.code)
}

/// The most that is known of why.
pub fn cause(fault: &Fault) -> &str {
    fault.change.as_deref().or(fault.message.as_deref()).unwrap_or(template(fault))
}

impl Slice {
    pub fn cohorts<'c>(&self, all: &'c Cohorts) -> impl Iterator<Item = (Position, &'c Cohort)> {
        let all = all.iter().map(|(source, cohort)| (*source, cohort));
        all.filter(|(source, _)| self.source.is_none_or(|wanted| wanted == *source))
    }

    pub fn pairs<'c>(&self, all: &'c Cohorts) -> impl Iterator<Item = Pair<'c>> {
        let pairs = self.cohorts(all).flat_map(|(source, cohort)| {
            cohort.trials.iter().map(move |(&target, trial)| Pair {
                source,
                target,
                cohort,
                trial,
                repair: cohort.repairs.get(&target).map(|repair| &**repair),
                is_repetition: (cohort.trials.range(..target).next_back())
                    .is_some_and(|(_, before)| Arc::ptr_eq(before, trial)),
            })
        });
        pairs.filter(|pair| self.target.is_none_or(|wanted| wanted == pair.target))
    }

    /// A pair that no repair was tried for has no fates after one.
    pub fn trial<'c>(&self, pair: &Pair<'c>) -> Option<&'c Trial> {
        if self.is_repaired { pair.repair } else { Some(pair.trial) }
    }

    pub fn counts(&self, fate: Fate) -> bool {
        if self.is_behaviour { matches!(fate, Fate::Fails(_)) } else { fate.is_broken() }
    }

    /// At every revision of the slice.
    pub fn casualties<'c>(&self, all: &'c Cohorts) -> Vec<Casualty<'c>> {
        let is = |wanted: Option<&str>, value: &str| wanted.is_none_or(|wanted| wanted == value);
        let mut found = Vec::new();
        for (source, cohort) in self.cohorts(all) {
            let mut onsets: Vec<Option<(Position, &str)>> = cohort.tests().map(|_| None).collect();
            let whole = Self { source: Some(source), ..Self::default() };
            for pair in
                whole.pairs(all).filter(|it| self.target.is_none_or(|last| it.target <= last))
            {
                let Some(trial) = self.trial(&pair) else { continue };
                let templates: Vec<&str> = trial.faults.iter().map(template).collect();
                let tests = cohort
                    .classes
                    .iter()
                    .flat_map(|class| class.tests.iter().map(move |it| (class, it)));
                for (((class, test), &fate), onset) in tests.zip(&trial.fates).zip(&mut onsets) {
                    let Some(index) = fate.fault().filter(|_| self.counts(fate)) else {
                        *onset = None;
                        continue;
                    };
                    let (fault, kind) = (&trial.faults[index], templates[index]);
                    let since = onset.filter(|it| it.1 == kind).map_or(pair.target, |it| it.0);
                    *onset = Some((since, kind));
                    if self.target.is_none_or(|wanted| wanted == pair.target)
                        && is(self.class.as_deref(), &class.name)
                        && is(self.template.as_deref(), kind)
                        && is(self.cause.as_deref(), cause(fault))
                    {
                        let (class, test, target) = (&class.name, &test.name, pair.target);
                        found.push(Casualty { source, target, class, test, fault, since });
                    }
                }
            }
        }
        found
    }

    /// Over many revisions, a test is listed only where its fault begins.
    pub fn lists(&self, casualty: &Casualty<'_>) -> bool {
        self.target.is_some() || casualty.since == casualty.target
    }
}
