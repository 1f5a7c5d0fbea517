//! Why a revision selects nothing.

use crate::select::{Change, Ignored, Selection, Technique};
use crate::study::{DependencyKind, Position, Project, Suite, named_enum};

named_enum! {
    /// The three cases of Dini et al. (2016), and one that only `--ignore` brings about.
    pub enum Silence {
        NoCode = "no_code",
        SameBehaviour = "same_behaviour",
        Unreached = "unreached",
        Ignored = "ignored",
    }
}

impl Silence {
    /// `None` if it does select. Only code under test counts as code: a generated suite cannot
    /// reach the project's own tests, and is none the worse for that.
    pub(super) fn of(
        project: &Project,
        suite: &Suite,
        position: Position,
        selection: &Selection,
        technique: Technique,
    ) -> Option<Self> {
        let selects = |selection: &Selection| selection.selected(technique).next().is_some();
        if selects(selection) {
            return None;
        }
        if selection.verdicts.iter().any(|verdict| !verdict.ignored.is_empty())
            && selects(&Selection::of(project, suite, position, &Ignored::new())?)
        {
            return Some(Self::Ignored);
        }
        let revision = &project.revisions[position];
        let Some(baseline) = revision.baseline else { return Some(Self::Unreached) };
        let sides = [baseline, position].map(|side| project.program(side));
        let is_code = |change: &&Change| {
            let mut versions = sides.iter().filter_map(|side| side.version(&change.subject.name));
            change.subject.kind == DependencyKind::Unit
                && versions.any(|version| !version.placement.is_test)
        };
        let changes = || selection.changes.iter().filter(is_code);
        let is_edited = || {
            let placements = sides[1].versions().map(|(_, version)| &version.placement);
            let mut sources =
                placements.filter(|of| !of.is_test).filter_map(|of| of.source.as_ref());
            sources.any(|source| revision.files.iter().any(|file| *file.path == **source))
        };
        Some(if changes().any(|change| technique == Technique::File || !change.reach.is_empty()) {
            Self::Unreached
        } else if changes().next().is_some() || is_edited() {
            Self::SameBehaviour
        } else {
            Self::NoCode
        })
    }
}
