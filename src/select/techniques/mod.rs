//! The table of built-in techniques. Each has a file here, which says what selects a test.

mod block;
#[cfg(test)]
mod control_flow_tests;
mod edge;
mod file;
mod lockstep;
mod method;

use std::collections::BTreeSet;

use super::change::{BodyEdit, Change, Reach};
use crate::study::{Granularity, Position, Project, Suite, Technique};

/// Every built-in technique, in the order in which tables show them. One that narrows another
/// comes after it.
pub const TECHNIQUES: &[Definition] = &[file::FILE, method::METHOD, block::BLOCK, edge::EDGE];

/// How many built-in techniques there are.
pub const COUNT: usize = TECHNIQUES.len();

/// A built-in technique: its name, and the rule by which it selects.
#[derive(Clone, Copy)]
pub struct Definition {
    pub technique: Technique,
    /// Completes "It selects a test when …", for the help and for explanations.
    pub selects_when: &'static str,
    /// How finely a suite must be recorded for the rule to apply.
    pub needs: Granularity,
    pub rule: Rule,
}

/// How a technique decides whether a change selects a test. A test that is new, or has no record,
/// is selected by every technique, whatever its rule.
#[derive(Clone, Copy)]
pub enum Rule {
    /// A change selects every test that was seen to use the changed thing.
    UsedIt,
    /// A change selects those of the tests that `coarser` selects for it whose trace also meets one
    /// of the conditions. `conditions` may return `None` to go by [`Change::reach`].
    Narrows {
        coarser: Technique,
        conditions: fn(&Change, Option<&BodyEdit<'_>>) -> Option<Vec<Reach>>,
    },
    /// The technique decides by itself, and may select tests that no other does. The function is
    /// called once for each revision and suite, and what it returns once for each test.
    #[cfg_attr(not(test), expect(dead_code, reason = "every built-in technique goes by traces"))]
    Independent(fn(&ChangedRevision<'_>) -> ChangesSelecting),
}

/// What an independent technique is told about one revision.
pub struct ChangedRevision<'a> {
    pub project: &'a Project,
    pub suite: &'a Suite,
    pub position: Position,
    pub changes: &'a [&'a Change],
}

/// From the name of a test to the changes that select it, as indexes into
/// [`ChangedRevision::changes`].
pub type ChangesSelecting = Box<dyn Fn(&str) -> Vec<usize>>;

impl Technique {
    /// The names in [`TECHNIQUES`].
    pub const BUILT_IN: &[Self] = &{
        let mut names = [Self::FILE; COUNT];
        let mut index = 0;
        while index < COUNT {
            names[index] = TECHNIQUES[index].technique;
            index += 1;
        }
        names
    };

    /// Its place in [`TECHNIQUES`]. An imported technique that is derived from checksums follows
    /// the rule of `file` under a name of its own, and so has the place of `file`.
    pub fn index(self) -> usize {
        Self::BUILT_IN.iter().position(|built_in| *built_in == self).unwrap_or(0)
    }

    pub fn definition(self) -> &'static Definition {
        &TECHNIQUES[self.index()]
    }

    /// Whether it goes by the methods that a test ran, or by something finer.
    pub fn counts_methods(self) -> bool {
        self.definition().needs >= Granularity::Methods
    }

    /// Whether it goes by the path that a test took within a method.
    pub fn is_within_methods(self) -> bool {
        self.definition().needs == Granularity::ControlFlow
    }

    /// The technique that selects every test that this one does.
    pub fn coarser(self) -> Option<Self> {
        match self.definition().rule {
            Rule::Narrows { coarser, .. } => Some(coarser),
            Rule::UsedIt | Rule::Independent(_) => None,
        }
    }

    /// Each once, in the order in which they are shown: the built-in ones, then imported tools by
    /// name, then the variants of tools, such as `a_b`.
    pub fn in_order(all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut all = Vec::from_iter(BTreeSet::from_iter(all));
        all.sort_by_key(|technique| {
            let place = Self::BUILT_IN.iter().position(|built_in| built_in == technique);
            (place.unwrap_or(COUNT), technique.name().contains('_'))
        });
        all
    }
}

impl Suite {
    /// The techniques whose selections follow from its records, with reasons.
    pub fn derived(&self) -> Vec<Technique> {
        let mut all = self.limited_to.clone().unwrap_or_else(|| {
            let applicable = TECHNIQUES.iter().filter(|it| Some(it.needs) <= self.granularity);
            applicable.map(|definition| definition.technique).collect()
        });
        all.retain(|technique| !self.reported.contains_key(technique));
        all
    }

    pub fn derives(&self, technique: Technique) -> bool {
        self.derived().contains(&technique)
    }

    /// The derived techniques, and then those whose selections were imported as lists.
    pub fn techniques(&self) -> impl Iterator<Item = Technique> {
        self.derived().into_iter().chain(Technique::in_order(self.reported.keys().copied()))
    }
}
