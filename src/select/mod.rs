//! Which tests a revision selects, and why. Nothing here does I/O or knows a language.
//!
//! [`changes`] compares a revision with its baseline. [`IndexedChanges`] files those changes under
//! the dependencies that they concern. [`sweep`] takes each test's trace to them, and the rules in
//! [`techniques`] say which of them select the test. [`Selection::of`] does all that for one revision.

mod change;
mod compare;
mod definitions;
mod hierarchy;
mod indexed;
mod mutants;
mod names;
#[cfg(test)]
mod oracle;
mod reason;
mod sweep;
mod techniques;

use std::collections::BTreeSet;

use rayon::prelude::*;

pub use change::{Change, ChangeKind, DangerousEdges, MemberName, Reach};
pub use compare::programs as program_changes;
pub use indexed::IndexedChanges;
pub use mutants::select_for_mutants;
pub use reason::{Ignored, Reason, ReasonByTechnique, TechniqueSet};
pub use sweep::sweep;
pub use techniques::static_references::reference_chain;
pub use techniques::{Rule, TECHNIQUES};

pub use crate::study::Technique;
use crate::study::{Name, Position, Project, RunRef, Suite, TestHistory, order_numbers};

/// Fewer tests are not worth another thread.
const TESTS_A_THREAD: usize = 16_384;

/// What every technique selects of one suite, at one revision that built.
#[derive(Debug)]
pub struct Selection {
    pub changes: Vec<Change>,
    /// Every available test, by name.
    pub test_selections: Vec<TestSelection>,
    /// The techniques that have an answer at this revision.
    pub techniques: Vec<Technique>,
}

/// Which techniques select one test at one revision, and for what reasons.
#[derive(Debug)]
pub struct TestSelection {
    pub test: Name,
    /// How long its latest run took.
    pub duration_ms: Option<u32>,
    /// Why it is selected, in the order of the changes.
    pub reasons: Box<[ReasonByTechnique]>,
    selecting: TechniqueSet,
    /// The imported techniques that select it.
    others: Box<[Technique]>,
}

impl TestSelection {
    /// The reasons for which a technique selects the test. The technique must be a derived one, as
    /// an imported list has no reasons.
    pub fn reasons(&self, technique: Technique) -> impl Iterator<Item = Reason> {
        self.reasons.iter().filter(move |it| it.selecting().has(technique)).map(|it| it.reason)
    }

    /// The reasons of any technique.
    pub fn all_reasons(&self) -> impl Iterator<Item = Reason> {
        self.reasons.iter().filter(|it| !it.is_ignored).map(|it| it.reason)
    }

    /// The reasons that a technique would have had, but for their cause.
    pub fn ignored(&self) -> impl Iterator<Item = Reason> {
        self.reasons.iter().filter(|it| it.is_ignored).map(|it| it.reason)
    }

    pub fn is_selected(&self, technique: Technique) -> bool {
        Technique::BUILT_IN.contains(&technique) && self.selecting.has(technique)
            || self.others.contains(&technique)
    }

    /// Like [`Self::is_selected`], for loops that know the technique's place among the built-in ones.
    #[inline]
    pub fn is_selected_by_index(&self, index: usize) -> bool {
        self.selecting.has_index(index) || self.others.contains(&Technique::BUILT_IN[index])
    }

    pub fn selecting_count(&self) -> usize {
        self.selecting.index().count_ones() as usize + self.others.len()
    }
}

impl Selection {
    /// Selects at one revision. Returns `None` where that did not build, or the suite is not
    /// recorded there.
    pub fn of(
        project: &Project,
        suite: &Suite,
        position: Position,
        ignored: &Ignored,
    ) -> Option<Self> {
        Self::among(suite.tests.histories(), project, suite, position, ignored)
    }

    /// Like [`Self::of`], but for only some of the suite's tests.
    pub fn among<'a>(
        tests: impl Iterator<Item = TestHistory<'a>>,
        project: &Project,
        suite: &'a Suite,
        position: Position,
        ignored: &Ignored,
    ) -> Option<Self> {
        if !project.is_known(suite, position) {
            return None;
        }
        let changes = changes(project, suite, position);
        let indexed =
            IndexedChanges::new(project, suite, position, &changes, ignored).for_every_test();
        let derived = suite.derived();
        let (built_in, renamed): (Vec<Technique>, Vec<Technique>) =
            derived.iter().partition(|it| Technique::BUILT_IN.contains(it));
        let built_in = built_in.into_iter().fold(TechniqueSet::NONE, TechniqueSet::with);
        // The techniques whose selections at this revision were imported as lists of tests.
        let mut listed: Vec<(Technique, &BTreeSet<Name>)> = Vec::new();
        for (technique, by_revision) in &suite.reported {
            if let Some(reported) = by_revision.get(&position) {
                listed.push((*technique, &reported.tests));
            }
        }

        let select_each = |tests: &[TestHistory<'a>]| {
            let (mut reasons, mut test_selections) = (Vec::new(), Vec::with_capacity(tests.len()));
            sweep(suite, tests.iter().copied(), std::slice::from_ref(&indexed), |visited| {
                if !derived.is_empty() {
                    visited.find_reasons(&mut reasons);
                }
                let test = visited.history.name();
                let selecting: TechniqueSet = reasons.iter().map(|it| it.selecting()).collect();
                let by_rule = renamed.iter().copied().filter(|it| selecting.has(*it));
                let by_list =
                    listed.iter().filter(|(_, tests)| tests.contains(test)).map(|it| it.0);
                test_selections.push(TestSelection {
                    test: test.clone(),
                    duration_ms: visited.latest.duration_ms,
                    reasons: reasons[..].into(),
                    selecting: selecting.and(built_in),
                    others: by_rule.chain(by_list).collect(),
                });
            });
            test_selections
        };
        let tests: Vec<TestHistory<'a>> = tests.collect();
        let parts: Vec<Vec<TestSelection>> =
            tests.par_chunks(TESTS_A_THREAD).map(select_each).collect();
        let mut test_selections = Vec::with_capacity(tests.len());
        parts.into_iter().for_each(|part| test_selections.extend(part));
        order_numbers(&mut test_selections, |test_selection| &test_selection.test);
        let known = derived.into_iter().chain(listed.iter().map(|(technique, _)| *technique));
        Some(Self { changes, test_selections, techniques: Technique::in_order(known) })
    }

    pub fn selected(&self, technique: Technique) -> impl Iterator<Item = &TestSelection> {
        self.test_selections
            .iter()
            .filter(move |test_selection| test_selection.is_selected(technique))
    }
}

/// Everything that differs between a revision and its baseline, as far as the suite can tell.
pub fn changes(project: &Project, suite: &Suite, position: Position) -> Vec<Change> {
    let mut changes = program_changes(project, position);
    changes.extend(state_changes(project, suite, position));
    changes
}

/// The changes outside the program. In [`changes`] they come after the others.
pub fn state_changes(project: &Project, suite: &Suite, position: Position) -> Vec<Change> {
    let baseline = project.revisions[position].baseline.into_iter();
    baseline.flat_map(|baseline| compare::states(&suite.states, baseline, position)).collect()
}

/// Whether `file` selects the test whose run at the baseline is `record`.
pub fn is_affected(record: Option<RunRef<'_>>, changes: &[Change]) -> bool {
    record.and_then(RunRef::trace).is_none_or(|trace| {
        let concerns =
            |it: &Change| trace.find(&it.subject).is_some_and(|seen| it.concerns(seen.cause));
        trace.observations().is_empty() || changes.iter().any(concerns)
    })
}
