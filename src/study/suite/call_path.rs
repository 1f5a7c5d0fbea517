//! The calls by which a test was seen to reach something that a revision changed.

use std::collections::{BTreeMap, BTreeSet};

use crate::study::{Dependency, Name};

/// What each test that ran at one revision reached of that revision's changes, by the test's name.
pub type CallPaths = BTreeMap<Name, BTreeMap<Destination, CallPath>>;

/// The changed thing at which a call path ends.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Destination {
    /// A method or function, named as in the revision's program.
    Member { unit: Name, name: Name, signature: Name },
    /// Something outside the program, such as a resource. The path ends at the code that read it.
    Outside(Dependency),
}

/// One stack that was taken as a test reached a change. It is observed, and never worked out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CallPath {
    /// The test methods that reached the change. It is empty if only set-up code did.
    pub cases: BTreeSet<Name>,
    /// From the test's own code down to the change, without the test framework's calls before it.
    pub steps: Vec<PathStep>,
}

/// One line of a call path.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum PathStep {
    Call(Frame),
    /// Calls in a row that lie outside the project, with the package or library of most of them.
    Library {
        name: Name,
        calls: u32,
    },
    /// The path starts anew here, on another thread of that name.
    NewThread(Name),
}

/// A call of one of the project's methods or functions.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    /// The class or source file, as the revision's program names it.
    pub unit: Name,
    /// The method's name, without its parameters.
    pub member: Name,
    /// The source file's name, without its folder.
    pub file: Option<Name>,
    /// The line that makes the next call. In the last frame, it is the line that was reached.
    pub line: Option<u32>,
}
