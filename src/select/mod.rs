//! Which tests a revision selects, and why. Pure, and blind to the language.

mod change;
mod compare;
mod flow;
mod hierarchy;
#[cfg(test)]
mod oracle;

use std::collections::BTreeSet;
use std::ops::Range;

pub use change::{Change, ChangeKind, MemberName, Reach};
pub use flow::Danger;

use crate::study::{Cause, Name, Position, Project, Run, Suite, named_enum, order_numbers};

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

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    New,
    /// Nothing is known of what the test depends on.
    Unrecorded,
    /// Whoever edits wants to know whether a failing test passes now.
    Failed,
    Reached {
        /// An index into [`Selection::changes`].
        change: usize,
        cause: Cause,
        /// An index into [`Change::reach_of`]; `None` where using the changed thing is enough.
        reach: Option<usize>,
    },
}

impl Reason {
    pub fn cause(self) -> Cause {
        match self {
            Self::New | Self::Unrecorded => Cause::New,
            Self::Failed => Cause::Failed,
            Self::Reached { cause, .. } => cause,
        }
    }

    pub fn change(self) -> Option<usize> {
        match self {
            Self::Reached { change, .. } => Some(change),
            Self::New | Self::Unrecorded | Self::Failed => None,
        }
    }
}

/// Those of each technique, one after another, so that a verdict takes one allocation at most.
#[derive(Debug, Default)]
struct Reasons {
    all: Box<[Reason]>,
    ends: [u32; Technique::ALL.len()],
}

/// For each technique. It is filled anew for each test.
type Draft = [Vec<Reason>; Technique::ALL.len()];

impl Reasons {
    fn new(draft: &Draft) -> Self {
        let mut end = 0;
        let ends = draft.each_ref().map(|own| {
            end += own.len() as u32;
            end
        });
        Self { all: draft.concat().into(), ends }
    }

    fn of(&self, technique: Technique) -> &[Reason] {
        let nth = technique as usize;
        let start = nth.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.all[start as usize..self.ends[nth] as usize]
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
    reasons: Reasons,
    /// The reasons that `file` would have had, but for their cause.
    pub ignored: Vec<Reason>,
}

impl Verdict {
    pub fn reasons(&self, technique: Technique) -> &[Reason] {
        self.reasons.of(technique)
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
        Self::among(suite.tests.at(position), project, suite, position, ignored)
    }

    /// With verdicts for only some of the tests at that revision.
    pub fn among<'a>(
        tests: impl Iterator<Item = (&'a Name, &'a Run)>,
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
        let subjects = by_subject(&changes);
        let mut reasons = Draft::default();
        let verdicts = tests.map(|(test, run)| {
            let record = revision.baseline.and_then(|baseline| suite.tests.get(baseline, test));
            find_reasons(record, &changes, &subjects, &mut reasons);
            let last = revision.baseline.filter(|_| revision.is_working_tree());
            let last = last.and_then(|baseline| suite.latest_run(baseline, test));
            if last.is_some_and(|run| run.outcome.is_failure()) {
                reasons.iter_mut().for_each(|reasons| reasons.push(Reason::Failed));
            }
            let is_ignored = |reason: &Reason| ignored.contains(&reason.cause());
            let file: &Vec<Reason> = &reasons[Technique::File as usize];
            let ignored = file.iter().copied().filter(is_ignored).collect();
            reasons.iter_mut().for_each(|reasons| reasons.retain(|reason| !is_ignored(reason)));
            let reasons = Reasons::new(&reasons);
            Verdict { test: test.clone(), duration_ms: run.duration_ms, reasons, ignored }
        });
        let mut verdicts: Vec<Verdict> = verdicts.collect();
        order_numbers(&mut verdicts, |verdict| &verdict.test);
        Some(Self { changes, verdicts })
    }

    /// The index of a reason's change. New tests come after the changes, and then failing ones.
    pub fn source_of(&self, reason: Reason) -> usize {
        reason.change().unwrap_or(self.changes.len() + usize::from(reason == Reason::Failed))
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
    let mut changes = compare::programs(project, baseline, position);
    changes.extend(compare::states(&suite.states, baseline, position));
    changes
}

/// Whether `file` selects the test whose run at the baseline is `record`.
pub fn is_affected(record: Option<&Run>, changes: &[Change]) -> bool {
    let mut reasons = Draft::default();
    find_reasons(record, changes, &by_subject(changes), &mut reasons);
    !reasons[Technique::File as usize].is_empty()
}

/// The runs of changes that have one subject, which a trace need be searched for only once.
fn by_subject(changes: &[Change]) -> Vec<Range<usize>> {
    let runs = changes.chunk_by(|a, b| a.subject == b.subject);
    runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end)).collect()
}

fn find_reasons(
    record: Option<&Run>,
    changes: &[Change],
    subjects: &[Range<usize>],
    all: &mut Draft,
) {
    all.iter_mut().for_each(Vec::clear);
    let trace = match record.map(|run| run.trace.as_deref()) {
        None => return all.iter_mut().for_each(|own| own.push(Reason::New)),
        Some(Some(trace)) if !trace.observations().is_empty() => trace,
        Some(_) => return all.iter_mut().for_each(|own| own.push(Reason::Unrecorded)),
    };
    for run in subjects {
        let Some(seen) = trace.find(&changes[run.start].subject) else { continue };
        for change in run.clone() {
            let reached = |reach| Reason::Reached { change, cause: seen.cause, reach };
            all[Technique::File as usize].push(reached(None));
            for &technique in &Technique::ALL[1..] {
                match changes[change].reaches(technique, trace) {
                    Some(reach) => all[technique as usize].push(reached(Some(reach))),
                    None if technique == Technique::Method => break,
                    None => {}
                }
            }
        }
    }
}
