//! The changes to a project's program, revision by revision. They are the same for every suite, and
//! so are worked out once.

use std::collections::HashSet;

use crate::select::{self, Change};
use crate::study::{Position, Project};

/// The changes to the program at each of a project's revisions.
pub struct ProjectChanges(Vec<RevisionChanges>);

/// The changes to the program at one revision. There are none without a baseline or a build.
#[derive(Default)]
pub struct RevisionChanges {
    pub changes: Vec<Change>,
    pub code: CodeChange,
}

/// The most that a revision does to the code under test.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CodeChange {
    #[default]
    None,
    /// A source file is edited, and compiles to the same.
    Source,
    /// The compiled code differs, in no way that a test could notice. Only `file` selects for that.
    Unobservable,
    Observable,
}

impl ProjectChanges {
    pub fn of(project: &Project) -> Self {
        Self(project.positions().map(|at| RevisionChanges::of(project, at)).collect())
    }

    pub fn at(&self, position: Position) -> &RevisionChanges {
        &self.0[position]
    }
}

impl RevisionChanges {
    fn of(project: &Project, position: Position) -> Self {
        let revision = &project.revisions[position];
        let (Some(baseline), true) = (revision.baseline, revision.built) else {
            return Self::default();
        };
        let changes = select::program_changes(project, position);
        let mut code = CodeChange::None;
        for change in &changes {
            let is_under_test = [baseline, position].into_iter().any(|side| {
                let version = project.program(side).version(&change.subject.name);
                version.is_some_and(|version| !version.source_location.is_test)
            });
            if is_under_test && change.reach.is_empty() {
                code = code.max(CodeChange::Unobservable);
            } else if is_under_test {
                code = CodeChange::Observable;
            }
        }
        if code == CodeChange::None && edits_source_under_test(project, position) {
            code = CodeChange::Source;
        }
        Self { changes, code }
    }
}

fn edits_source_under_test(project: &Project, position: Position) -> bool {
    let edited: HashSet<&str, foldhash::fast::RandomState> =
        project.revisions[position].files.iter().map(|file| &*file.path).collect();
    project.program(position).versions().any(|(_, version)| {
        let source = version.source_location.source.as_deref();
        !version.source_location.is_test && source.is_some_and(|path| edited.contains(path))
    })
}
