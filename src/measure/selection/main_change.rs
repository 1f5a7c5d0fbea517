//! Which of a revision's changes selects the most tests, if one does.

use crate::study::Position;
use std::sync::Arc;

use crate::measure::Impact;
use crate::select::{Change, Reason, Technique};
use crate::study::Dependency;

/// What selects the most tests at one revision under one technique.
#[derive(Debug, Clone)]
pub enum MainChange {
    /// One change selects more tests than any other.
    One(Arc<Change>),
    /// Several changes select equally many tests, and all are in the same class or file.
    TiedWithin { file: Dependency, changes: usize },
    /// Several changes in different places select equally many tests.
    Tied { changes: usize },
    /// More tests are selected for being new than for any change.
    NewTests,
    /// More tests are selected for having failed than for any change.
    FailedTests,
}

impl MainChange {
    /// Returns it with the number of tests that it selects, or `None` if nothing is selected.
    /// `impacts` is indexed by [`Reason::source`].
    pub fn find(
        changes: &[&Change],
        impacts: &[Impact],
        technique: Technique,
    ) -> Option<(Self, usize)> {
        let tests_of = |source: usize| impacts[source].of(technique).tests;
        let most = (0..impacts.len()).map(tests_of).max()?;
        if most == 0 {
            return None;
        }
        let leading: Vec<&Change> = Position::range(0..changes.len())
            .filter(|at| tests_of(at.index()) == most)
            .map(|at| changes[at])
            .collect();
        let main = match leading[..] {
            [] if tests_of(Reason::New.source(changes.len())) == most => Self::NewTests,
            [] => Self::FailedTests,
            [only] => Self::One(Arc::new(only.clone())),
            [first, ..] if leading.iter().all(|other| other.subject == first.subject) => {
                Self::TiedWithin { file: first.subject.clone(), changes: leading.len() }
            }
            _ => Self::Tied { changes: leading.len() },
        };
        Some((main, most))
    }
}
