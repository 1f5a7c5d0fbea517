//! What the files of an import say, in a form that is the same for every format.

use std::collections::BTreeMap;

use crate::study::{
    Cause, Dependency, Digest, ImportedSelection, Name, Outcome, Reruns, Revision, Run, Suite,
    Technique,
};

/// The names of a project and of a revision for which the files give none.
pub const UNNAMED_PROJECT: &str = "imported";

pub const UNNAMED_REVISION: &str = "current";

/// What the files say of one project.
#[derive(Default)]
pub struct ImportedProject {
    pub name: String,
    /// Whether the files give that name. If they do not, the import goes into the project that has
    /// its first revision, if there is one.
    pub is_named: bool,
    pub description: Option<String>,
    pub is_for_teaching: bool,
    /// They are oldest first, and have no baselines yet.
    pub revisions: Vec<Revision>,
    /// Each suite is empty, and comes with what the files say of it at each of the revisions.
    pub suites: Vec<(Suite, Vec<ImportedRevision>)>,
}

/// What the files say of one suite at one revision.
#[derive(Clone, Default)]
pub struct ImportedRevision {
    pub tests: BTreeMap<Name, ImportedTest>,
    /// Whether a test that it does not name is gone.
    pub lists_every_test: bool,
    /// How dependencies stand, where that does not follow from the tests' own checksums.
    pub states: BTreeMap<Dependency, Option<Digest>>,
    pub selections: BTreeMap<Technique, ImportedSelection>,
    /// Whether its selections follow from a comparison with the revision before it in the import.
    pub is_compared_with_previous: bool,
    /// By test and case.
    pub retries: BTreeMap<(Name, Name), Reruns>,
}

/// What the files say of one test at one revision. What they leave open stays as it was.
#[derive(Clone, Default)]
pub struct ImportedTest {
    pub run: Option<Box<Run>>,
    pub uses: Option<UsedDependencies>,
}

/// A test's dependencies, each with its checksum if it has one and exists.
pub type UsedDependencies = BTreeMap<Dependency, (Cause, Option<Digest>)>;

pub fn unknown_run() -> Run {
    Run { outcome: Outcome::Unknown, duration_ms: None, cases: None, message: None, trace: None }
}

pub fn revision(id: &str) -> Revision {
    Revision { id: id.into(), built: true, ..Revision::default() }
}
