//! Which kinds of change account for a suite's selections.

use std::collections::{BTreeMap, BTreeSet};

use crate::select::{Change, ChangeKind, Ignored, Reason, Selection, Technique};
use crate::study::{Cause, DependencyKind, Position, Project, Suite};

/// A kind of change, as people would tell them apart.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::VariantArray, strum::IntoStaticStr,
)]
pub enum KindOfChange {
    #[strum(serialize = "body edited")]
    Body,
    #[strum(serialize = "member added")]
    MemberAdded,
    #[strum(serialize = "member removed")]
    MemberRemoved,
    /// Such as a modifier, an annotation, a supertype or the order of members.
    #[strum(serialize = "declaration edited")]
    Declaration,
    #[strum(serialize = "unit added or removed")]
    Unit,
    #[strum(serialize = "test edited")]
    TestEdited,
    #[strum(serialize = "new test")]
    NewTest,
    #[strum(serialize = "resource")]
    Resource,
    #[strum(serialize = "library")]
    Library,
    #[strum(serialize = "harness")]
    Harness,
    /// The test did something that cannot be followed, or has no record, so any change selects it.
    #[strum(serialize = "not followed")]
    Untracked,
}

impl KindOfChange {
    /// The kind of a change at that revision. Any change to the code of the tests is one kind.
    pub fn of(project: &Project, position: Position, change: &Change) -> Self {
        match change.subject.kind {
            DependencyKind::Unit => {}
            DependencyKind::TestCode | DependencyKind::SetUp => return Self::TestEdited,
            DependencyKind::Untracked => return Self::Untracked,
            DependencyKind::CodeFolder => return Self::Library,
            DependencyKind::Declarations => return Self::Declaration,
            other => {
                return match other.usual_cause() {
                    Cause::Resource => Self::Resource,
                    Cause::Library => Self::Library,
                    Cause::Harness => Self::Harness,
                    _ => Self::Body,
                };
            }
        }
        let mut both = project.revisions[position].baseline.into_iter().chain([position]);
        let version = both.find_map(|at| project.program(at).version(&change.subject.name));
        match (&change.kind, &change.member) {
            _ if version.is_some_and(|it| it.source_location.is_test) => Self::TestEdited,
            (ChangeKind::Content, _) => Self::Body,
            (ChangeKind::Added | ChangeKind::Removed, None) => Self::Unit,
            (ChangeKind::Added, Some(_)) => Self::MemberAdded,
            (ChangeKind::Removed, Some(_)) => Self::MemberRemoved,
            _ => Self::Declaration,
        }
    }
}

/// The part that one kind of change has in a technique's selections.
///
/// A test may be selected for changes of several kinds. Each of those then explains an even part of
/// that selection, so that the parts of all kinds add up to the total.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct KindsPart {
    /// The selections that no other kind has a part in.
    pub alone: usize,
    pub shared: usize,
    pub explained: f64,
    /// For each finer technique, how much of `explained` it does without.
    pub spared: Vec<f64>,
    /// The revision at which it explains most, with that amount.
    pub largest: Option<(Position, f64)>,
}

/// A technique's selections over some revisions, by the kind of change.
#[derive(Debug, Default)]
pub struct SelectionsByKind {
    pub parts: BTreeMap<KindOfChange, KindsPart>,
    pub total: usize,
}

impl SelectionsByKind {
    /// `techniques` are the one whose selections are explained, and then those that are finer.
    pub fn of(
        project: &Project,
        suite: &Suite,
        positions: impl Iterator<Item = Position>,
        techniques: &[Technique],
        ignored: &Ignored,
    ) -> Self {
        let mut all = Self::default();
        for position in positions {
            if let Some(selection) = Selection::of(project, suite, position, ignored) {
                all.add(project, position, &selection, techniques);
            }
        }
        all
    }

    fn add(
        &mut self,
        project: &Project,
        position: Position,
        selection: &Selection,
        techniques: &[Technique],
    ) {
        let (technique, finer) = (techniques[0], &techniques[1..]);
        let of_changes: Vec<KindOfChange> = selection
            .changes
            .iter()
            .map(|change| KindOfChange::of(project, position, change))
            .collect();
        let kind_of = |reason: Reason| match reason {
            Reason::Reached { change, .. } => of_changes[change as usize],
            Reason::New => KindOfChange::NewTest,
            Reason::Unrecorded | Reason::Failed => KindOfChange::Untracked,
        };
        let mut here: BTreeMap<KindOfChange, f64> = BTreeMap::new();
        for test in selection.selected(technique) {
            self.total += 1;
            let kinds: BTreeSet<KindOfChange> = test.reasons(technique).map(kind_of).collect();
            let share = 1.0 / kinds.len() as f64;
            for &kind in &kinds {
                let part = self.parts.entry(kind).or_default();
                if kinds.len() == 1 {
                    part.alone += 1;
                } else {
                    part.shared += 1;
                }
                part.explained += share;
                *here.entry(kind).or_default() += share;
                part.spared.resize(finer.len(), 0.0);
                for (spared, &other) in part.spared.iter_mut().zip(finer) {
                    if !test.is_selected(other) {
                        *spared += share;
                    }
                }
            }
        }
        for (kind, amount) in here {
            let largest = &mut self.parts.entry(kind).or_default().largest;
            if largest.is_none_or(|(_, most)| amount > most) {
                *largest = Some((position, amount));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::measure::Series;
    use crate::study::toy;

    proptest! {
        #![proptest_config(toy::seeded(40))]

        #[test]
        fn the_parts_add_up_to_the_selections_and_to_what_method_spares(history in toy::histories()) {
            let project = toy::project("toy", &history);
            let (suite, techniques) = (&project.suites[0], [Technique::FILE, Technique::METHOD]);
            let series = Series::of(&project, suite, &[].into());
            let positions = series.compared(Technique::FILE).map(|(position, _)| position);
            let found = SelectionsByKind::of(&project, suite, positions, &techniques, &[].into());
            let [file, method] = techniques.map(|it| series.selections(it).unwrap_or(0) as f64);
            let sum = |figure: fn(&KindsPart) -> f64| found.parts.values().map(figure).sum::<f64>();
            prop_assert_eq!(found.total as f64, file);
            prop_assert!((sum(|part| part.explained) - file).abs() < 1e-9);
            prop_assert!((sum(|part| part.spared[0]) - (file - method)).abs() < 1e-9);
        }
    }
}
