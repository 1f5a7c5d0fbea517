//! Mutants, which are small faults that a tool puts into one commit, and what the tests make of them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Digest, Name, Position, Project};

/// The mutants that were drawn at one commit.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MutantSample {
    /// The tool that made them, with its version.
    pub tool: String,
    pub seed: u32,
    /// How many mutants the tool offered.
    pub population: u32,
    /// By their place in the drawing, from 1. A larger sample begins with the same mutants.
    pub mutants: BTreeMap<u32, Mutant>,
}

impl MutantSample {
    /// Whether both come from one drawing, so that a number means the same mutant in each.
    pub fn is_same_drawing(&self, other: &Self) -> bool {
        let agrees = |(number, mutant)| other.mutants.get(number).is_none_or(|it| it == mutant);
        (&self.tool, self.seed, self.population) == (&other.tool, other.seed, other.population)
            && self.mutants.iter().all(agrees)
    }
}

/// A mutant is a variant of a commit in which one method has one small fault.
#[derive(Debug, Clone, PartialEq)]
pub struct Mutant {
    pub unit: Name,
    pub method: Name,
    pub signature: Name,
    pub line: Option<u32>,
    /// The tool's index of the mutated instruction, which tells the mutants of one line apart.
    pub instruction: u32,
    /// The tool's name for the kind of fault, such as `NEGATE_CONDITIONALS`.
    pub operator: Name,
    /// The fault in the tool's words.
    pub description: String,
    /// `None` if the fault lies in code of the compiler's own, which the program leaves out.
    pub body: Option<MutatedBody>,
}

/// The graph of a mutated method. Most of its packed form is that of the original, so only the
/// bytes in the middle are kept. It is stored as it is declared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MutatedBody {
    pub digest: Digest,
    same_at_start: usize,
    same_at_end: usize,
    middle: Vec<u8>,
}

impl MutatedBody {
    pub fn new(digest: Digest, original: &[u8], mutated: &[u8]) -> Self {
        let same_at_start = original.iter().zip(mutated).take_while(|(a, b)| a == b).count();
        let [original, rest] = [original, mutated].map(|packed| &packed[same_at_start..]);
        let ends = original.iter().rev().zip(rest.iter().rev());
        let same_at_end = ends.take_while(|(a, b)| a == b).count();
        Self { digest, same_at_start, same_at_end, middle: rest[..rest.len() - same_at_end].into() }
    }

    /// The packed graph. `None` if `original` cannot be the one that it was made from.
    pub fn packed(&self, original: &[u8]) -> Option<Vec<u8>> {
        let start = original.get(..self.same_at_start)?;
        let end = original.get(original.len().checked_sub(self.same_at_end)?..)?;
        Some([start, &self.middle, end].concat())
    }
}

/// What the tests of one suite made of the mutants of one commit.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MutantTrials {
    /// The tests that do not pass steadily without a mutant, and so say nothing about one.
    pub left_out: BTreeSet<Name>,
    /// By the mutant's number.
    pub trials: BTreeMap<u32, MutantTrial>,
}

/// How one mutant fared under the tests of one suite. The tests that it does not list have passed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MutantTrial {
    /// Whether the tests that do not reach the mutant ran too.
    pub is_audited: bool,
    pub failed: BTreeSet<Name>,
    pub timed_out: BTreeSet<Name>,
    /// The tests that reach it and did not run, because another had timed out.
    pub not_run: BTreeSet<Name>,
}

impl MutantTrial {
    pub fn killing_tests(&self) -> impl Iterator<Item = &Name> {
        self.failed.iter().chain(&self.timed_out)
    }
}

impl Project {
    /// The samples of mutants whose commits the project has, oldest first.
    pub fn mutated_commits(&self) -> impl DoubleEndedIterator<Item = (Position, &MutantSample)> {
        Position::enumerate(&self.revisions).filter_map(|(position, revision)| {
            Some((position, self.mutant_samples.get(&revision.id).filter(|_| revision.built)?))
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::study::toy;

    proptest! {
        #![proptest_config(toy::seeded(200))]

        #[test]
        fn a_mutated_body_comes_back_whole(
            original in prop::collection::vec(0..2u8, 0..8),
            mutated in prop::collection::vec(0..2u8, 0..8),
        ) {
            let body = MutatedBody::new(Digest::of(""), &original, &mutated);
            prop_assert_eq!(body.packed(&original), Some(mutated));
        }
    }
}
