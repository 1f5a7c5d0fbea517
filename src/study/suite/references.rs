//! Which classes the compiled code names. The technique `static` selects by this alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::study::{Name, Position, Timeline};

/// The references between the classes that a suite can see, at each revision.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct References {
    /// For each unit, the other units that it names.
    pub of_units: Timeline<Name, Arc<[Name]>>,
    pub of_tests: Timeline<Name, TestReferences>,
}

/// Where the references of one test start.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestReferences {
    /// The scope of the libraries and settings that it runs with.
    pub scope: Name,
    /// For a test of the project, its own class. For any other, its source files and the units that
    /// those name.
    pub names: Arc<[Name]>,
}

/// The references of one revision, as a front end finds them.
#[derive(Default)]
pub struct FoundReferences {
    pub of_units: BTreeMap<Name, Arc<[Name]>>,
    pub of_tests: BTreeMap<Name, TestReferences>,
}

impl References {
    /// Stores how the references stand at a revision.
    pub fn update(&mut self, position: Position, found: FoundReferences) {
        self.of_units.retain(position, |unit| found.of_units.contains_key(unit));
        self.of_tests.retain(position, |test| found.of_tests.contains_key(test));
        for (unit, names) in found.of_units {
            self.of_units.update(position, unit, Some(names));
        }
        for (test, references) in found.of_tests {
            self.of_tests.update(position, test, Some(references));
        }
    }

    /// Adds those of another suite of the same project, whose tests `rename` gives their new names.
    pub fn absorb(&mut self, other: &Self, rename: impl Fn(&Name) -> Name) {
        self.of_units.append(&other.of_units, Position::FIRST, 0);
        for position in other.of_tests.positions() {
            for (test, references) in other.of_tests.events_at(position) {
                self.of_tests.set(position, rename(test), references.cloned());
            }
        }
    }
}
