//! The tests that an audited revision affected, set against those that each technique selected.

pub mod edits;

use std::collections::BTreeMap;

use super::{Edits, RatioEstimate};
use crate::select::{Ignored, Selection, Technique};
use crate::study::{
    DependencyKind, MissKind, MissRecheck, Name, Outcome, Position, Project, RunRef, Suite,
};

/// The strongest sign that a test is affected.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Effect {
    #[strum(serialize = "outcome changed")]
    Outcome,
    #[strum(serialize = "ran changed code")]
    Code,
    New,
}

/// What the audit of one revision shows: the tests that it affected, and how many each technique
/// selected.
#[derive(Clone)]
pub struct AuditResult {
    pub position: Position,
    pub available: usize,
    selected: BTreeMap<Technique, usize>,
    pub affected: Vec<Affected>,
}

/// A test that a revision affected, and the techniques that select it or leave it out.
#[derive(Clone)]
pub struct Affected {
    pub test: Name,
    pub effect: Effect,
    pub before: Option<Outcome>,
    pub after: Outcome,
    selecting: Vec<Technique>,
    /// The derived techniques that left it out although they are meant to be safe.
    pub missing: Vec<Technique>,
    pub recheck: Option<MissRecheck>,
}

impl Affected {
    pub fn is_selected(&self, technique: Technique) -> bool {
        self.selecting.contains(&technique)
    }

    /// `None` if it has not been rerun.
    pub fn miss_kind(&self) -> Option<MissKind> {
        self.recheck.map(|recheck| recheck.miss_kind)
    }
}

impl AuditResult {
    /// `None` where the suite is not audited.
    pub fn of(
        project: &Project,
        suite: &Suite,
        position: Position,
        ignored: &Ignored,
    ) -> Option<Self> {
        let (audit, baseline) =
            (suite.audits.get(&position)?, project.revisions[position].baseline?);
        let selection = Selection::of(project, suite, position, ignored)?;
        let [old, new] = Edits::between(project, baseline, position);
        let subjects = selection.changes.iter().map(|change| &change.subject);
        let test_code: Vec<_> = subjects.filter(|it| it.kind == DependencyKind::TestCode).collect();
        let ran_changed_code = |before: RunRef<'_>, after: RunRef<'_>| {
            // A record that was carried forward has the old version's edges.
            let is_fresh = before.since != after.since;
            old.path(before).is_some()
                || is_fresh && new.path_after(after, Some(before)).is_some()
                || test_code.iter().any(|it| after.edges(it).is_some())
        };
        let derived = suite.derived();
        let affected = selection.test_selections.iter().filter_map(|test_selection| {
            let test = &test_selection.test;
            let (before, after) =
                (suite.latest_run(baseline, test), suite.latest_run(position, test)?);
            let effect = match before {
                None => Effect::New,
                Some(before) if before.ending() != after.ending() => Effect::Outcome,
                Some(before) if ran_changed_code(before, after) => Effect::Code,
                Some(_) => return None,
            };
            Some(Affected {
                test: test.clone(),
                effect,
                before: before.map(|run| run.outcome),
                after: after.outcome,
                selecting: selection
                    .techniques
                    .iter()
                    .copied()
                    .filter(|it| test_selection.is_selected(*it))
                    .collect(),
                missing: derived
                    .iter()
                    .copied()
                    .filter(|it| it.is_meant_to_be_safe() && !test_selection.is_selected(*it))
                    .collect(),
                recheck: audit.rechecks.get(test).copied(),
            })
        });
        Some(Self {
            position,
            available: selection.test_selections.len(),
            selected: selection
                .techniques
                .iter()
                .map(|it| (*it, selection.selected(*it).count()))
                .collect(),
            affected: affected.collect(),
        })
    }

    /// Whether the technique's selection is known here. The methods below must be asked only about
    /// such a one.
    pub fn knows(&self, technique: Technique) -> bool {
        self.selected.contains_key(&technique)
    }

    pub fn selected(&self, technique: Technique) -> usize {
        self.selected[&technique]
    }

    pub fn missed(&self, technique: Technique) -> impl Iterator<Item = &Affected> {
        self.affected.iter().filter(move |test| !test.is_selected(technique))
    }

    fn caught(&self, technique: Technique) -> usize {
        self.affected.len() - self.missed(technique).count()
    }

    pub fn wasted(&self, technique: Technique) -> usize {
        self.selected(technique) - self.caught(technique)
    }

    /// The tests that some technique missed, and that have not been rerun.
    pub fn suspects(&self) -> impl Iterator<Item = &Name> {
        let open = self.affected.iter().filter(|test| test.recheck.is_none());
        open.filter(|test| !test.missing.is_empty()).map(|test| &test.test)
    }
}

pub fn audit_results(project: &Project, suite: &Suite, ignored: &Ignored) -> Vec<AuditResult> {
    suite.audits.keys().filter_map(|&at| AuditResult::of(project, suite, at, ignored)).collect()
}

pub fn inclusiveness_pct(all: &[AuditResult], technique: Technique) -> RatioEstimate {
    all.iter().map(|it| (100.0 * it.caught(technique) as f64, it.affected.len() as f64)).collect()
}

pub fn waste_pct(all: &[AuditResult], technique: Technique) -> RatioEstimate {
    let part =
        |it: &AuditResult| (100.0 * it.wasted(technique) as f64, it.selected(technique) as f64);
    all.iter().map(part).collect()
}

#[cfg(test)]
mod tests {
    use crate::study::Named;
    use proptest::prelude::*;

    use super::*;
    use crate::study::{Cause, toy};

    proptest! {
        #![proptest_config(toy::seeded(100))]

        #[test]
        fn the_affected_tests_are_those_that_the_interpreter_finds(history in toy::histories()) {
            let project = toy::audited("toy", &history);
            for found in audit_results(&project, &project.suites[0], &[].into()) {
                let baseline = project.revisions[found.position].baseline.unwrap();
                let (old, new) = (&history[baseline], &history[found.position]);
                let is_affected = |test: &usize| {
                    *test >= old.tests.len() || {
                        let runs = [old.execute(*test), new.execute(*test)];
                        let is_edited = |(class, key): &(usize, toy::Key)| {
                            old.classes[*class].method(*key) != new.classes[*class].method(*key)
                        };
                        runs.iter().flat_map(|run| &run.ran).any(is_edited)
                            || runs[0].read.is_empty() != runs[1].read.is_empty()
                    }
                };
                let expected: Vec<Name> = (0..new.tests.len()).filter(is_affected).map(toy::test_name).collect();
                prop_assert_eq!(found.affected.iter().map(|it| it.test.clone()).collect::<Vec<_>>(), expected);
                prop_assert_eq!(found.suspects().count(), 0);
            }

            let blind = audit_results(&project, &project.suites[0], &Cause::ALL.iter().copied().collect());
            prop_assert!(inclusiveness_pct(&blind, Technique::FILE).value().is_none_or(|share| share == 0.0));
            prop_assert_eq!(waste_pct(&blind, Technique::FILE).value(), None);
        }
    }
}
