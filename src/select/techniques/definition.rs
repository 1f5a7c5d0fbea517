//! What a technique must say of itself.

use crate::select::change::{BodyEdit, Change, Reach};
use crate::study::{Granularity, Position, Project, Suite, Technique};

/// A built-in technique: its name, and the rule by which it selects.
#[derive(Clone, Copy)]
pub struct Definition {
    pub technique: Technique,
    /// Completes "It selects a test when …", for the help and for explanations.
    pub selects_when: &'static str,
    /// How finely a suite must be recorded for the rule to apply.
    pub needs: Granularity,
    pub basis: Basis,
    pub rule: Rule,
}

/// What a technique goes by.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    /// What the tests did when they ran. Such a technique must miss no test.
    Traces,
    /// The classes that the code names. Such a technique may miss tests, and a suite has it only if
    /// its references are recorded.
    References,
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
    /// called once for each revision and suite, and what it returns once for each test. It returns
    /// `None` if no change selects any test.
    Independent(fn(&ChangedRevision<'_>) -> Option<ChangesSelecting>),
}

/// What an independent technique is told about one revision.
pub struct ChangedRevision<'a> {
    pub project: &'a Project,
    pub suite: &'a Suite,
    pub position: Position,
    /// The revision that it is compared with. For a mutant, both are the commit that was mutated.
    pub baseline: Option<Position>,
    pub changes: &'a [&'a Change],
}

/// From the name of a test to the changes that select it, as indexes into
/// [`ChangedRevision::changes`].
pub type ChangesSelecting = Box<dyn Fn(&str) -> Vec<usize> + Sync>;
