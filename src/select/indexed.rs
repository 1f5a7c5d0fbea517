//! Holds the changes of one revision against the record of one test. Every reason is found here.

use std::ops::Range;

use super::change::Condition;
use super::techniques::{self, ChangedRevision, ChangesSelecting, Definition, Rule, TECHNIQUES};
use super::{Change, Ignored, Reach, Reason, ReasonByTechnique, TechniqueSet};
use crate::study::{
    Cause, Cursor, DependencyId, Named, ObservationRef, Position, Project, RunRef, Suite,
    Technique, TestHistory,
};

/// The changes of one revision, with every name replaced by its number in one suite's records, so
/// that they can be held against thousands of traces quickly.
pub struct IndexedChanges {
    pub position: Position,
    pub(super) baseline: Option<Position>,
    is_working_tree: bool,
    /// Whether a sweep also visits the tests that used nothing that changed.
    pub(super) visits_every_test: bool,
    /// Each changed thing that some test has used, with the indexes of its changes.
    pub subjects: Vec<(DependencyId, Range<u32>)>,
    /// By change and technique. Conditions that no test of the suite could meet are left out.
    conditions: Vec<[Vec<Condition<DependencyId>>; techniques::COUNT]>,
    /// The techniques that select every test that used a changed thing.
    by_use: TechniqueSet,
    /// The techniques that narrow another: the index of each, and of the one that it narrows.
    narrowing: Vec<(usize, usize)>,
    /// The techniques that decide by themselves, each with its index.
    independent: Vec<(usize, ChangesSelecting)>,
    /// The cause of each change. It serves where the test never observed the changed thing, and its
    /// trace therefore gives no cause.
    usual_causes: Vec<Cause>,
    /// For each change, whether a test can notice it that only loaded the changed class.
    is_seen_by_loading: Vec<bool>,
    is_followed_by_name: Vec<bool>,
    is_ignored: [bool; Cause::ALL.len()],
}

impl IndexedChanges {
    pub fn new<'c>(
        project: &Project,
        suite: &Suite,
        position: Position,
        changes: impl IntoIterator<Item = &'c Change>,
        ignored: &Ignored,
    ) -> Self {
        let changes: Vec<&Change> = changes.into_iter().collect();
        let baseline = project.revisions[position].baseline;
        let revision = ChangedRevision { project, suite, position, baseline, changes: &changes };
        Self::for_techniques(TECHNIQUES, &revision, ignored)
    }

    pub(super) fn for_techniques(
        definitions: &[Definition],
        changed: &ChangedRevision<'_>,
        ignored: &Ignored,
    ) -> Self {
        let ChangedRevision { project, suite, position, baseline, changes } = *changed;
        let (mut by_use, mut narrowing, mut independent) =
            (TechniqueSet::NONE, Vec::new(), Vec::new());
        for (index, definition) in definitions.iter().enumerate() {
            match definition.rule {
                Rule::UsedIt => by_use = by_use.with_index(index),
                Rule::Narrows { coarser, .. } => narrowing.push((index, coarser.index())),
                Rule::Independent(prepare) if suite.derives(definition.technique) => {
                    independent.extend(prepare(changed).map(|selecting| (index, selecting)));
                }
                Rule::Independent(_) => {}
            }
        }

        let mut subjects: Vec<(DependencyId, Range<u32>)> = Vec::new();
        let mut conditions = Vec::with_capacity(changes.len());
        for (index, change) in (0..).zip(changes) {
            let mut by_technique: [Vec<_>; techniques::COUNT] = std::array::from_fn(|_| Vec::new());
            for &(technique, _) in &narrowing {
                let all = change.reach_of(Technique::BUILT_IN[technique]);
                by_technique[technique] = all.filter_map(|reach| numbered(suite, reach)).collect();
            }
            conditions.push(by_technique);

            let Some(subject) = suite.tests.key(&change.subject) else { continue };
            match subjects.last_mut() {
                Some((last, own)) if *last == subject && own.end == index => own.end += 1,
                _ => subjects.push((subject, index..index + 1)),
            }
        }

        let revision = &project.revisions[position];
        Self {
            position,
            baseline,
            is_working_tree: revision.is_working_tree,
            visits_every_test: revision.is_working_tree || !independent.is_empty(),
            subjects,
            conditions,
            by_use,
            narrowing,
            independent,
            usual_causes: changes.iter().map(|change| change.subject.kind.usual_cause()).collect(),
            is_seen_by_loading: changes.iter().map(|it| it.concerns(Cause::Loaded)).collect(),
            is_followed_by_name: changes.iter().map(|it| it.is_followed_by_name()).collect(),
            is_ignored: std::array::from_fn(|nth| ignored.contains(&Cause::ALL[nth])),
        }
    }

    /// A sweep then visits each test that is there, and not only those that it might select.
    pub fn for_every_test(self) -> Self {
        Self { visits_every_test: true, ..self }
    }

    /// How many changes the revision has.
    pub fn changes(&self) -> usize {
        self.conditions.len()
    }

    /// The conditions of a technique that narrows another.
    pub fn conditions(&self, change: usize, technique: Technique) -> &[Condition<DependencyId>] {
        &self.conditions[change][technique.index()]
    }

    /// Whether the trace meets a condition of a narrowing technique, whatever the coarser one says.
    pub fn reaches(&self, change: usize, technique: Technique, trace: &Cursor<'_>) -> bool {
        let has_used_subject = || {
            let mut subjects = self.subjects.iter();
            subjects
                .any(|(it, changes)| changes.contains(&(change as u32)) && trace.get(*it).is_some())
        };
        if self.is_followed_by_name[change] && !has_used_subject() {
            return false;
        }
        let counts = |seen: &ObservationRef<'_>| {
            seen.cause != Cause::Loaded || self.is_seen_by_loading[change]
        };
        meets_any(self.conditions(change, technique), |id| {
            Some(trace.get(*id).filter(counts)?.edges)
        })
    }

    /// The techniques by which a change selects a test whose trace observed the change's `subject`.
    #[inline]
    fn techniques_selecting<'t>(
        &self,
        change: u32,
        subject: ObservationRef<'t>,
        trace: &Cursor<'t>,
    ) -> TechniqueSet {
        // Most conditions are about the subject itself, which need not be looked up again.
        let edges = |id: &DependencyId| {
            if *id == subject.key { Some(subject.edges) } else { Some(trace.get(*id)?.edges) }
        };
        let conditions = &self.conditions[change as usize];
        let mut selecting = self.by_use;
        for &(technique, coarser) in &self.narrowing {
            if selecting.has_index(coarser) && meets_any(&conditions[technique], edges) {
                selecting = selecting.with_index(technique);
            }
        }
        selecting
    }

    #[inline]
    fn found_reason(&self, reason: Reason, techniques: TechniqueSet) -> ReasonByTechnique {
        ReasonByTechnique {
            reason,
            techniques,
            is_ignored: self.is_ignored[reason.cause() as usize],
        }
    }
}

/// `None` if no test of the suite ever used what the condition asks for.
fn numbered(suite: &Suite, reach: &Reach) -> Option<Condition<DependencyId>> {
    let Condition { observed, crossed } = reach.condition();
    let observed = match observed {
        Some(dependency) => Some(suite.tests.key(&dependency)?),
        None => None,
    };
    let crossed = match crossed {
        Some((unit, edges)) => Some((suite.tests.key(&unit)?, edges)),
        None => None,
    };
    Some(Condition { observed, crossed })
}

/// `edges` gives what a test crossed in a dependency, if it observed that.
#[inline(always)]
fn meets_any<'t>(
    conditions: &[Condition<DependencyId>],
    edges: impl Fn(&DependencyId) -> Option<&'t [u8]> + Copy,
) -> bool {
    for condition in conditions {
        if condition.holds(edges) {
            return true;
        }
    }
    false
}

/// One test at one revision, as a sweep hands it to its visitor.
pub struct TestAtRevision<'m, 'a> {
    /// The test's index among those of the sweep.
    pub test_index: usize,
    /// The revision's index among those of the sweep.
    pub revision_index: usize,
    pub history: TestHistory<'a>,
    pub indexed: &'m IndexedChanges,
    /// The test's run at the revision, or else its latest before.
    pub latest: &'m RunRef<'a>,
    /// The test's trace at the baseline, or else the reason for which its lack selects the test.
    pub trace: Result<&'m Cursor<'a>, Reason>,
    pub(super) suite: &'a Suite,
}

impl TestAtRevision<'_, '_> {
    /// Fills `reasons` with every reason to select the test, in the order of the changes. The caller
    /// lends the list, so that a sweep allocates none for each test.
    #[inline(always)]
    pub fn find_reasons(&self, reasons: &mut Vec<ReasonByTechnique>) {
        let indexed = self.indexed;
        reasons.clear();
        match self.trace {
            Err(reason) => reasons.push(indexed.found_reason(reason, TechniqueSet::ALL)),
            Ok(trace) => {
                for (subject, changes) in &indexed.subjects {
                    let Some(seen) = trace.get(*subject) else { continue };
                    for change in changes.clone() {
                        if seen.cause == Cause::Loaded
                            && !indexed.is_seen_by_loading[change as usize]
                        {
                            continue;
                        }
                        let reason = Reason::Reached { change, cause: seen.cause };
                        reasons.push(indexed.found_reason(
                            reason,
                            indexed.techniques_selecting(change, seen, trace),
                        ));
                    }
                }
                self.add_independent_techniques(reasons);
            }
        }
        if indexed.is_working_tree && self.failed_at_baseline() {
            reasons.push(indexed.found_reason(Reason::Failed, TechniqueSet::ALL));
        }
    }

    #[inline]
    fn add_independent_techniques(&self, reasons: &mut Vec<ReasonByTechnique>) {
        let indexed = self.indexed;
        for (technique, changes_selecting) in &indexed.independent {
            for change in changes_selecting(self.history.name()) {
                let reason =
                    Reason::Reached { change: change as u32, cause: indexed.usual_causes[change] };
                let own = indexed.found_reason(reason, TechniqueSet::NONE);
                // The trace's reason for the same change serves, unless only one of the two is ignored.
                let key = |it: &ReasonByTechnique| (it.reason.change(), it.is_ignored);
                let place = reasons.binary_search_by_key(&key(&own), key).unwrap_or_else(|place| {
                    reasons.insert(place, own);
                    place
                });
                reasons[place].techniques = reasons[place].techniques.with_index(*technique);
            }
        }
    }

    fn failed_at_baseline(&self) -> bool {
        let run =
            self.indexed.baseline.and_then(|at| self.suite.latest_run(at, self.history.name()));
        run.is_some_and(|run| run.outcome.is_failure())
    }
}
