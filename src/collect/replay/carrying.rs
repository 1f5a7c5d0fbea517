//! Spares the run of a test whose record is known to stand.
//!
//! `file` selects a test if a unit that it used has changed. If `method` does not select it, none of
//! those changes can reach it, and a run would show only the old trace with new edge numbers.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::select::{Selection, Technique};
use crate::study::{
    DependencyKind, Name, Observation, Position, Program, Project, Run, RunRef, Suite, Trace,
};

/// The record at this revision of each test that only `file` selects.
pub fn carried_runs(project: &Project, suite: &Suite, position: Position) -> BTreeMap<Name, Run> {
    let mut carried = BTreeMap::new();
    let Some(baseline) = project.revisions[position].baseline else { return carried };
    let Some(selection) = Selection::of(project, suite, position, &[].into()) else {
        return carried;
    };
    let (old, new) = (project.program(baseline), project.program(position));
    for selected in selection.selected(Technique::FILE) {
        if !selected.is_selected(Technique::METHOD)
            && let Some(record) = suite.tests.get(baseline, &selected.test)
            && let Some(run) = renumbered_run(record, old, new)
        {
            carried.insert(selected.test.clone(), run);
        }
    }
    carried
}

fn renumbered_run(record: RunRef<'_>, old: Program<'_>, new: Program<'_>) -> Option<Run> {
    let mut run = record.run();
    let mut observations = Vec::new();
    for seen in run.trace.as_ref()?.observations() {
        observations.push(renumbered(seen, old, new)?);
    }
    let mut trace = Trace::new(observations);
    trace.is_carried = true;
    run.trace = Some(Arc::new(trace));
    Some(run)
}

/// `None` if the test ran code that the new program lacks.
fn renumbered(
    seen: &Arc<Observation>,
    old: Program<'_>,
    new: Program<'_>,
) -> Option<Arc<Observation>> {
    let name = &seen.dependency.name;
    if seen.dependency.kind != DependencyKind::Unit {
        return Some(seen.clone());
    }
    let (old, new) = (old.unit(name)?, new.unit(name)?);
    if old.digest == new.digest {
        return Some(seen.clone());
    }
    let successors: BTreeMap<_, _> =
        new.numbered_members().map(|(member, entry)| (member.key(), (member, entry))).collect();
    let mut edges = Vec::new();
    for (member, entry) in old.numbered_members() {
        for edge in (0..member.edge_count()).filter(|edge| seen.crossed(entry + edge)) {
            let successor = successors.get(&member.key());
            let (_, new_entry) = successor.filter(|(it, _)| it.body() == member.body())?;
            edges.push(new_entry + edge);
        }
    }
    Some(Arc::new(Observation::new(seen.dependency.clone(), seen.cause, edges)))
}
