//! The tables that `select` and `group` print.

use std::collections::BTreeMap;

use super::table::{Table, push_row};
use super::wording;
use crate::select::{Ignored, Selection, Technique};
use crate::study::{Name, Position, Project, Suite};

/// What a listing covers.
pub struct Scope<'a> {
    pub suites: Vec<(&'a Project, &'a Suite)>,
    pub techniques: Vec<Technique>,
    pub ignored: Ignored,
    /// The revision to keep to, in each project that has it.
    pub commit: Option<Vec<(&'a Project, Position)>>,
}

impl<'a> Scope<'a> {
    /// Every suite and revision of the projects.
    pub fn new(
        projects: impl Iterator<Item = &'a Project>,
        techniques: Vec<Technique>,
        ignored: Ignored,
    ) -> Self {
        let suites =
            projects.flat_map(|project| project.suites.iter().map(move |suite| (project, suite)));
        Self { suites: suites.collect(), techniques, ignored, commit: None }
    }

    /// Whether any of its techniques has an answer anywhere in it.
    pub fn is_known(&self) -> bool {
        self.suites.is_empty()
            || self.suites.iter().any(|(project, suite)| {
                let is_reported = |all: &BTreeMap<Position, _>| {
                    self.positions(project).iter().any(|at| all.contains_key(at))
                };
                self.techniques
                    .iter()
                    .any(|it| suite.derives(*it) || suite.reported.get(it).is_some_and(is_reported))
            })
    }

    fn positions(&self, project: &Project) -> Vec<Position> {
        match &self.commit {
            Some(found) => {
                found.iter().filter(|(of, _)| of.name == project.name).map(|(_, at)| *at).collect()
            }
            None => (0..project.revisions.len()).collect(),
        }
    }
}

/// Where grouping has put each test.
pub fn groups(classes: &[(Name, String)]) -> Table {
    let mut table = Table::new(&["test", "class", "method"]);
    for (test, class) in classes {
        push_row!(table, &**test, &**class, wording::short_name(test));
    }
    table
}

pub fn selections(scope: &Scope<'_>) -> Table {
    let mut table = Table::new(&["project", "commit", "suite", "technique", "test"]);
    for &(project, suite) in &scope.suites {
        for position in scope.positions(project) {
            let Some(selection) = Selection::of(project, suite, position, &scope.ignored) else {
                continue;
            };
            let revision = &project.revisions[position];
            for &technique in &scope.techniques {
                for verdict in selection.selected(technique) {
                    push_row!(
                        table,
                        &*project.name,
                        revision,
                        &*suite.name,
                        technique.name(),
                        &*verdict.test
                    );
                }
            }
        }
    }
    table
}
