//! What is the same for every suite of a project, so that it is worked out once.

use std::collections::HashSet;

use crate::select::{self, Change};
use crate::study::{DependencyKind, Position, Project};

/// A step for each revision.
pub struct Course(pub(super) Vec<Step>);

#[derive(Default)]
pub(super) struct Step {
    pub changes: Vec<Change>,
    pub code: CodeChange,
}

/// The most that a revision does to the code under test.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CodeChange {
    #[default]
    None,
    /// It compiles to the same.
    Source,
    /// Only `file` can tell.
    Unobservable,
    Observable,
}

impl Course {
    pub fn of(project: &Project) -> Self {
        let step = |position: Position| {
            let revision = &project.revisions[position];
            let Some(baseline) = revision.baseline.filter(|_| revision.built) else {
                return Step::default();
            };
            let changes = select::program_changes(project, position);
            let sides = [baseline, position].map(|side| project.program(side));
            let is_code = |change: &&Change| {
                let mut versions = sides.iter().filter_map(|it| it.version(&change.subject.name));
                change.subject.kind == DependencyKind::Unit
                    && versions.any(|version| !version.placement.is_test)
            };
            let each = changes.iter().filter(is_code).map(|change| match change.reach.is_empty() {
                true => CodeChange::Unobservable,
                false => CodeChange::Observable,
            });
            let code =
                each.max().or_else(|| is_edited(project, position).then_some(CodeChange::Source));
            Step { changes, code: code.unwrap_or_default() }
        };
        Self((0..project.revisions.len()).map(step).collect())
    }
}

fn is_edited(project: &Project, position: Position) -> bool {
    let files: HashSet<&str, foldhash::fast::RandomState> =
        project.revisions[position].files.iter().map(|file| &*file.path).collect();
    let placements = project.program(position).versions().map(|(_, version)| &version.placement);
    placements
        .filter(|it| !it.is_test)
        .filter_map(|it| it.source.as_deref())
        .any(|it| files.contains(it))
}
