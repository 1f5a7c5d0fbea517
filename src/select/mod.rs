//! Which tests a revision selects, and why. Pure, and blind to the language.

mod change;
mod compare;
mod flow;
mod hierarchy;
#[cfg(test)]
mod oracle;
mod plan;
mod reason;
mod sweep;

use std::collections::BTreeSet;

pub use change::{Change, ChangeKind, MemberName, Reach};
pub use compare::programs as program_changes;
pub use flow::Danger;
pub use plan::Plan;
pub use reason::{Ground, Reason, Techniques};
pub use sweep::sweep;

use crate::study::{
    Cause, History, Name, Position, Project, Record, Suite, named_enum, order_numbers,
};

named_enum! {
    /// From coarse to fine. `method` selects within `file`, and each of the others within `method`.
    pub enum Technique {
        File = "file",
        Method = "method",
        Block = "block",
        Edge = "edge",
    }
}

impl Technique {
    pub fn is_within_methods(self) -> bool {
        matches!(self, Self::Block | Self::Edge)
    }

    /// The one that it selects within.
    pub fn coarser(self) -> Option<Self> {
        match self {
            Self::File => None,
            Self::Method => Some(Self::File),
            Self::Block | Self::Edge => Some(Self::Method),
        }
    }
}

/// The causes that are not to count.
pub type Ignored = BTreeSet<Cause>;

/// One suite at one revision that built.
#[derive(Debug)]
pub struct Selection {
    pub changes: Vec<Change>,
    /// Every available test, by name.
    pub verdicts: Vec<Verdict>,
}

#[derive(Debug)]
pub struct Verdict {
    pub test: Name,
    /// From its latest run.
    pub duration_ms: Option<u32>,
    /// In the order of the changes.
    pub grounds: Box<[Ground]>,
    selecting: Techniques,
}

impl Verdict {
    pub fn reasons(&self, technique: Technique) -> impl Iterator<Item = Reason> {
        self.grounds.iter().filter(move |it| it.selecting().has(technique)).map(|it| it.reason)
    }

    /// The reasons that `file` would have had, but for their cause.
    pub fn ignored(&self) -> impl Iterator<Item = Reason> {
        self.grounds.iter().filter(|it| it.is_ignored).map(|it| it.reason)
    }

    pub fn is_selected(&self, technique: Technique) -> bool {
        self.selecting.has(technique)
    }

    pub fn selecting_count(&self) -> usize {
        self.selecting.index().count_ones() as usize
    }
}

impl Selection {
    /// `None` where the revision did not build, or the suite is not recorded there.
    pub fn of(
        project: &Project,
        suite: &Suite,
        position: Position,
        ignored: &Ignored,
    ) -> Option<Self> {
        Self::among(suite.tests.histories(), project, suite, position, ignored)
    }

    /// With verdicts for only some of the suite's tests.
    pub fn among<'a>(
        tests: impl Iterator<Item = History<'a>>,
        project: &Project,
        suite: &'a Suite,
        position: Position,
        ignored: &Ignored,
    ) -> Option<Self> {
        project.is_known(suite, position).then_some(())?;
        let changes = changes(project, suite, position);
        let plan = Plan::new(project, suite, position, &changes, ignored);
        let (mut grounds, mut verdicts) = (Vec::new(), Vec::new());
        sweep(suite, tests, &[plan.for_every_test()], |meeting| {
            meeting.find_grounds(&mut grounds);
            verdicts.push(Verdict {
                test: meeting.history.name().clone(),
                duration_ms: meeting.latest.duration_ms,
                grounds: grounds[..].into(),
                selecting: grounds.iter().map(|it| it.selecting()).collect(),
            });
        });
        order_numbers(&mut verdicts, |verdict| &verdict.test);
        Some(Self { changes, verdicts })
    }

    pub fn selected(&self, technique: Technique) -> impl Iterator<Item = &Verdict> {
        self.verdicts.iter().filter(move |verdict| verdict.is_selected(technique))
    }
}

/// Everything that differs between a revision and its baseline, as far as the suite can tell.
pub fn changes(project: &Project, suite: &Suite, position: Position) -> Vec<Change> {
    let mut changes = program_changes(project, position);
    changes.extend(state_changes(project, suite, position));
    changes
}

/// Those outside the program, which come after the others.
pub fn state_changes(project: &Project, suite: &Suite, position: Position) -> Vec<Change> {
    let baseline = project.revisions[position].baseline.into_iter();
    baseline.flat_map(|baseline| compare::states(&suite.states, baseline, position)).collect()
}

/// Whether `file` selects the test whose run at the baseline is `record`.
pub fn is_affected(record: Option<Record<'_>>, changes: &[Change]) -> bool {
    record.and_then(Record::trace).is_none_or(|trace| {
        trace.observations().is_empty()
            || changes.iter().any(|it| trace.find(&it.subject).is_some())
    })
}
