//! Continues a project with a part that overlaps it and agrees with it.

use crate::study::{Name, Position, Project, Revision, Suite};

/// Appends to `whole` what `later` has beyond it. `later` starts `offset` revisions into `whole`.
pub fn splice(whole: &mut Project, later: Project, offset: usize) {
    let shared = whole.revisions.len() - offset;
    let shifted = |revision: &Revision| Revision {
        baseline: revision.baseline.map(|position| position + offset),
        ..revision.clone()
    };
    whole.revisions.extend(later.revisions.iter().skip(shared).map(shifted));
    whole.units.append(&later.units, Position::new(shared), offset);
    whole.bodies.absorb(&later.bodies);
    whole.description = whole.description.take().or(later.description);
    whole.settings = whole.settings.take().or(later.settings);
    whole.is_for_teaching |= later.is_for_teaching;
    for suite in later.suites {
        match whole.suites.iter_mut().find(|known| known.name == suite.name) {
            Some(known) => splice_suite(known, suite, &later.revisions, offset),
            None => whole.suites.push(suite),
        }
    }
}

fn splice_suite(whole: &mut Suite, later: Suite, revisions: &[Revision], offset: usize) {
    let shared = whole.recorded - offset;
    let mut description = later.description();
    if later.recorded > shared {
        if let Some(seam) = revisions[..shared].iter().rposition(|revision| revision.built) {
            adopt_records(whole, &later, Position::new(seam), offset);
        }
        if whole.tests.names().len() == 0 {
            whole.references.get_or_insert_default();
        }
        // References that are known for only a part of the history would miss the rest.
        match (&mut whole.references, &later.references) {
            (Some(known), Some(more)) => {
                known.of_units.append(&more.of_units, Position::new(shared), offset);
                known.of_tests.append(&more.of_tests, Position::new(shared), offset);
            }
            _ => whole.references = None,
        }
        whole.tests.append(&later.tests, Position::new(shared)..later.end(), offset, Name::clone);
        whole.errors.append(&later.errors, Position::new(shared), offset);
        whole.states.append(&later.states, Position::new(shared), offset);
        if let Some(next) = Position::range(shared..later.recorded).find(|at| revisions[*at].built)
        {
            whole.states.retain(next + offset, |seen| later.states.get(next, seen).is_some());
        }
        whole.recorded = later.recorded + offset;
    }
    for (position, audit) in later.audits {
        whole.audits.entry(position + offset).or_insert(audit);
    }
    for (position, own_run) in later.own_runs {
        whole.own_runs.entry(position + offset).or_insert(own_run);
    }
    for (position, paths) in later.call_paths {
        whole.call_paths.entry(position + offset).or_insert(paths);
    }
    for (position, reruns) in later.reruns {
        whole.reruns.entry(position + offset).or_insert(reruns);
    }
    for (position, retries) in later.retries {
        whole.retries.entry(position + offset).or_insert(retries);
    }
    for (technique, all) in later.reported {
        for (position, reported) in all {
            whole
                .reported
                .entry(technique)
                .or_default()
                .entry(position + offset)
                .or_insert(reported);
        }
    }
    description.extend(whole.description());
    whole.describe(description);
}

/// The later part chose what to run by its own records, so these must hold from the seam on. They
/// differ only for a test that does not always take the same path.
fn adopt_records(whole: &mut Suite, later: &Suite, seam: Position, offset: usize) {
    for (test, run) in later.tests.at(seam) {
        let carried = whole.tests.get(seam + offset, test);
        if carried.is_none_or(|it| it.trace() != run.trace() || it.ending() != run.ending()) {
            whole.tests.set(seam + offset, test, Some(&run.run()));
        }
    }
    for (dependency, state) in later.states.at(seam) {
        if whole.states.get(seam + offset, dependency).is_none() {
            whole.states.set(seam + offset, dependency.clone(), Some(state.clone()));
        }
    }
}
