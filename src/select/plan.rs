//! Holds the changes of revisions against the records of tests. Every selection is made here.

use std::ops::Range;

use super::change::Condition;
use super::{Change, Ground, Ignored, Reach, Reason, Technique, Techniques};
use crate::study::{Cause, Cursor, History, Key, Position, Project, Record, Suite};

const FINER: usize = Technique::BUILT_IN.len() - 1;

/// The changes of one revision, in the numbers of one suite.
pub struct Plan {
    pub position: Position,
    pub(super) baseline: Option<Position>,
    is_working_tree: bool,
    /// Whether a test that observed none of its subjects is to be met too.
    pub(super) is_for_all: bool,
    /// What changed and was ever observed, each with its changes.
    pub subjects: Vec<(Key, Range<u32>)>,
    /// For each change and each technique but `file`, those that some test could meet.
    conditions: Vec<[Vec<Condition<Key>>; FINER]>,
    is_ignored: [bool; Cause::ALL.len()],
}

impl Plan {
    pub fn new<'c>(
        project: &Project,
        suite: &Suite,
        position: Position,
        changes: impl IntoIterator<Item = &'c Change>,
        ignored: &Ignored,
    ) -> Self {
        let numbered = |reach: &Reach| {
            let Condition { observed, crossed } = reach.condition();
            let observed = observed.map_or(Some(None), |it| suite.tests.key(&it).map(Some))?;
            let crossed = match crossed {
                Some((unit, edges)) => Some((suite.tests.key(&unit)?, edges)),
                None => None,
            };
            Some(Condition { observed, crossed })
        };
        let (mut subjects, mut conditions) = (Vec::<(Key, Range<u32>)>::new(), Vec::new());
        for (index, change) in (0..).zip(changes) {
            conditions.push(std::array::from_fn(|nth| {
                change.reach_of(Technique::BUILT_IN[nth + 1]).filter_map(numbered).collect()
            }));
            let Some(key) = suite.tests.key(&change.subject) else { continue };
            match subjects.last_mut().filter(|(last, run)| (*last, run.end) == (key, index)) {
                Some((_, run)) => run.end += 1,
                None => subjects.push((key, index..index + 1)),
            }
        }
        let revision = &project.revisions[position];
        Self {
            position,
            baseline: revision.baseline,
            is_working_tree: revision.is_working_tree(),
            is_for_all: revision.is_working_tree(),
            subjects,
            conditions,
            is_ignored: std::array::from_fn(|nth| ignored.contains(&Cause::ALL[nth])),
        }
    }

    /// A sweep then meets each test that is there, and not only those that it might select.
    pub fn for_every_test(self) -> Self {
        Self { is_for_all: true, ..self }
    }

    pub fn changes(&self) -> usize {
        self.conditions.len()
    }

    /// Of a technique other than `file`.
    pub fn conditions(&self, change: usize, technique: Technique) -> &[Condition<Key>] {
        &self.conditions[change][technique.index() - 1]
    }

    #[inline]
    pub fn reaches(&self, change: usize, technique: Technique, trace: &Cursor<'_>) -> bool {
        let edges = |key: &Key| trace.get(*key).map(|seen| seen.edges);
        self.conditions(change, technique).iter().any(|condition| condition.holds(edges))
    }
}

/// One test at one revision.
pub struct Meeting<'m, 'a> {
    /// The indexes of the test and of the plan, among those of the sweep.
    pub indexes: (usize, usize),
    pub history: History<'a>,
    pub plan: &'m Plan,
    pub latest: &'m Record<'a>,
    /// From the baseline, or else the reason that its lack gives.
    pub trace: Result<&'m Cursor<'a>, Reason>,
    pub(super) suite: &'a Suite,
}

impl Meeting<'_, '_> {
    /// Replaces `grounds`.
    #[inline]
    pub fn find_grounds(&self, grounds: &mut Vec<Ground>) {
        let plan = self.plan;
        grounds.clear();
        let mut add = |reason: Reason, techniques: Techniques| {
            let is_ignored = plan.is_ignored[reason.cause() as usize];
            grounds.push(Ground { reason, techniques, is_ignored });
        };
        match self.trace {
            Err(reason) => add(reason, Techniques::ALL),
            Ok(trace) => {
                for (subject, changes) in &plan.subjects {
                    let Some(seen) = trace.get(*subject) else { continue };
                    for change in changes.clone() {
                        add(
                            Reason::Reached { change, cause: seen.cause },
                            self.following(change, trace),
                        );
                    }
                }
            }
        }
        if let Some(baseline) = plan.baseline.filter(|_| plan.is_working_tree)
            && let Some(last) = self.suite.latest_run(baseline, self.history.name())
            && last.outcome.is_failure()
        {
            add(Reason::Failed, Techniques::ALL);
        }
    }

    /// The techniques that select a test which observed the change's subject.
    #[inline]
    fn following(&self, change: u32, trace: &Cursor<'_>) -> Techniques {
        let mut all = Techniques::NONE.with(Technique::File);
        for &technique in &Technique::BUILT_IN[1..] {
            if self.plan.reaches(change as usize, technique, trace) {
                all = all.with(technique);
            } else if technique == Technique::Method {
                break;
            }
        }
        all
    }
}
