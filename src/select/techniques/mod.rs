//! The table of built-in techniques. Each has a file here, which says what selects a test.

mod block;
#[cfg(test)]
mod control_flow_tests;
mod definition;
mod edge;
mod file;
mod lockstep;
mod method;
pub mod static_references;

pub use definition::{Basis, ChangedRevision, ChangesSelecting, Definition, Rule};
use std::collections::BTreeSet;

use super::change::{BodyEdit, Change, ChangeKind, MemberName, Reach};
use crate::study::Dependency;
use crate::study::{Granularity, Suite, Technique};

/// Every built-in technique, in the order in which tables show them. One that narrows another
/// comes after it.
pub const TECHNIQUES: &[Definition] =
    &[file::FILE, method::METHOD, block::BLOCK, edge::EDGE, static_references::STATIC];

/// How many built-in techniques there are.
pub const COUNT: usize = TECHNIQUES.len();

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

    /// Whether it is meant to miss no test. A miss by any other is a finding, and no fault.
    pub fn is_meant_to_be_safe(self) -> bool {
        self.definition().basis == Basis::Traces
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

impl Change {
    /// Asks each technique for its conditions at once, as all suites of a project share the answers.
    pub(super) fn new(
        subject: Dependency,
        member: Option<MemberName>,
        kind: ChangeKind,
        reach: Vec<Reach>,
        edit: Option<&BodyEdit<'_>>,
    ) -> Self {
        let narrowed = vec![None; COUNT];
        let mut change =
            Self { subject, member, kind, reach, is_body_edit: edit.is_some(), narrowed };
        for (index, definition) in TECHNIQUES.iter().enumerate() {
            if let Rule::Narrows { conditions, .. } = definition.rule {
                change.narrowed[index] = conditions(&change, edit);
            }
        }
        change
    }

    /// The conditions that a technique goes by, if it narrows another.
    pub fn reach_of(&self, technique: Technique) -> impl Iterator<Item = &Reach> {
        self.narrowed[technique.index()].as_ref().unwrap_or(&self.reach).iter()
    }
}

impl Suite {
    /// The techniques whose selections follow from its records, with reasons.
    pub fn derived(&self) -> Vec<Technique> {
        let mut all = self.limited_to.clone().unwrap_or_else(|| {
            let applicable = TECHNIQUES.iter().filter(|it| {
                Some(it.needs) <= self.granularity
                    && (it.basis == Basis::Traces || self.references.is_some())
            });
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
