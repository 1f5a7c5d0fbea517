//! The versions of all that a study was made with.

use std::collections::BTreeSet;

use crate::report::{Table, push_row};
use crate::study::{DependencyKind, Project, Study, Suite, provenance_key};

pub fn table(study: &Study) -> Table {
    let mut table = Table::new(&["project", "suite", "tool", "version"]);
    for project in &study.projects {
        for suite in &project.suites {
            for (tool, version) in of(project, suite) {
                push_row!(table, &*project.name, &*suite.name, tool, version);
            }
        }
    }
    table
}

/// Each tool and library, with every version that it had in the history.
pub fn of<'s>(project: &Project, suite: &'s Suite) -> BTreeSet<(&'s str, &'s str)> {
    let fact = |key: &str| suite.notes.get(key).map(String::as_str);
    let facts = [
        Some("recorder").zip(fact(provenance_key::RECORDER)),
        fact("generator").zip(fact("version")),
        Some("generator's JDK").zip(fact("jdk")),
        Some("generator's Python").zip(fact("python")),
    ];
    let states = project.positions().flat_map(|position| suite.states.at(position));
    let named = states
        .filter(|(it, _)| matches!(it.kind, DependencyKind::Setting | DependencyKind::Library));
    let labels = named.filter_map(|(it, state)| Some((&*it.name, state.version()?)));
    facts.into_iter().flatten().chain(labels).collect()
}
