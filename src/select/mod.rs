//! Which tests a revision selects, and why. Pure, and blind to the language.

mod change;
mod compare;
mod hierarchy;
#[cfg(test)]
mod oracle;

use std::collections::BTreeSet;

pub use change::{Change, ChangeKind, MemberName, Reach};

use crate::study::{Cause, Name, Position, Project, Run, Suite, Trace, named_enum};

named_enum! {
    /// From coarse to fine: each selects within the one before it.
    pub enum Technique {
        File = "file",
        Method = "method",
    }
}

/// The causes that are not to count.
pub type Ignored = BTreeSet<Cause>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    New,
    /// Nothing is known of what the test depends on.
    Unrecorded,
    Reached {
        /// An index into [`Selection::changes`].
        change: usize,
        cause: Cause,
        /// An index into the change's reach; `None` where using the changed thing is enough.
        reach: Option<usize>,
    },
}

impl Reason {
    pub fn cause(self) -> Cause {
        match self {
            Self::New | Self::Unrecorded => Cause::New,
            Self::Reached { cause, .. } => cause,
        }
    }

    pub fn change(self) -> Option<usize> {
        match self {
            Self::Reached { change, .. } => Some(change),
            Self::New | Self::Unrecorded => None,
        }
    }
}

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
    reasons: [Vec<Reason>; Technique::ALL.len()],
    /// The reasons that `file` would have had, but for their cause.
    pub ignored: Vec<Reason>,
}

impl Verdict {
    pub fn reasons(&self, technique: Technique) -> &[Reason] {
        &self.reasons[technique as usize]
    }

    pub fn is_selected(&self, technique: Technique) -> bool {
        !self.reasons(technique).is_empty()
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
        let revision = project
            .revisions
            .get(position)
            .filter(|revision| revision.built && position < suite.recorded)?;
        let changes = changes(project, suite, position);
        let verdicts = suite.tests.at(position).map(|(test, run)| {
            let record = revision.baseline.and_then(|baseline| suite.tests.get(baseline, test));
            let mut reasons = std::array::from_fn(|technique| {
                reasons(Technique::ALL[technique], record, &changes)
            });
            let is_ignored = |reason: &Reason| ignored.contains(&reason.cause());
            let file: &Vec<Reason> = &reasons[Technique::File as usize];
            let ignored = file.iter().copied().filter(is_ignored).collect();
            reasons.iter_mut().for_each(|reasons| reasons.retain(|reason| !is_ignored(reason)));
            Verdict { test: test.clone(), duration_ms: run.duration_ms, reasons, ignored }
        });
        let verdicts = verdicts.collect();
        Some(Self { changes, verdicts })
    }

    pub fn selected(&self, technique: Technique) -> impl Iterator<Item = &Verdict> {
        self.verdicts.iter().filter(move |verdict| verdict.is_selected(technique))
    }
}

/// Everything that differs between a revision and its baseline, as far as the suite can tell.
pub fn changes(project: &Project, suite: &Suite, position: Position) -> Vec<Change> {
    let Some(baseline) = project.revisions[position].baseline else {
        return Vec::new();
    };
    let mut changes = compare::programs(project.program(baseline), project.program(position));
    changes.extend(compare::states(&suite.states, baseline, position));
    changes
}

/// Why a technique selects the test whose run at the baseline is `record`.
pub fn reasons(technique: Technique, record: Option<&Run>, changes: &[Change]) -> Vec<Reason> {
    match record.map(|run| run.trace.as_deref()) {
        None => vec![Reason::New],
        Some(Some(trace)) if !trace.observations().is_empty() => {
            reached_by(technique, trace, changes).collect()
        }
        Some(_) => vec![Reason::Unrecorded],
    }
}

fn reached_by(
    technique: Technique,
    trace: &Trace,
    changes: &[Change],
) -> impl Iterator<Item = Reason> {
    changes.iter().enumerate().filter_map(move |(index, change)| {
        let cause = trace.find(&change.subject)?.cause;
        let reach = match technique {
            Technique::File => None,
            Technique::Method => Some(change.reach.iter().position(|reach| reach.holds(trace))?),
        };
        Some(Reason::Reached { change: index, cause, reach })
    })
}
