//! Adds an imported project to a study: to a project that is there, or as a new one.

use anyhow::{Context, Result, ensure};

use super::commit_ids::CommitIndex;
use super::{ImportedProject, Notes, OTHER_PROJECT, Request, suite_update};
use crate::study::{Position, Project, Revision, Study, Suite, Technique};

/// Every pair of them is compared.
const MAX_TECHNIQUES: usize = 50;
const MAX_REVISIONS: usize = 100_000;

/// Returns the index of the project that it added to.
pub fn add_project(
    request: &Request,
    mut imported: ImportedProject,
    study: &mut Study,
    notes: &mut Notes,
) -> Result<usize> {
    ensure!(
        imported.revisions.len() <= MAX_REVISIONS,
        "{} is over the limit of {MAX_REVISIONS} commits",
        imported.name
    );
    for revision in &mut imported.revisions {
        revision.id = request.resolve(&revision.id)?;
    }
    let name_in_files = imported.is_named.then_some(&*imported.name);
    let known = request.project_in(study, name_in_files, [&*imported.revisions[0].id].into_iter());
    let name = known.map(|project| &project.name).or(request.project.as_ref());
    let name = name.unwrap_or(&imported.name).clone();
    let index = study.projects.iter().position(|it| it.name == name).unwrap_or_else(|| {
        let description = imported.description.take();
        study.projects.push(Project { name: name.clone(), description, ..Project::default() });
        study.projects.len() - 1
    });
    extend_project(request, &mut study.projects[index], imported, notes)
        .with_context(|| format!("cannot import into {name}"))?;
    Ok(index)
}

fn extend_project(
    request: &Request,
    project: &mut Project,
    imported: ImportedProject,
    notes: &mut Notes,
) -> Result<()> {
    ensure!(!project.is_of_releases(), "it holds releases, and not commits");
    project.is_for_teaching |= imported.is_for_teaching;
    let positions = place_revisions(request, project, imported.revisions)?;
    for (suite, mut steps) in imported.suites {
        for step in &mut steps {
            step.hide_homes();
        }
        let steps = positions.iter().copied().zip(steps).collect();
        suite_update::add_suite(request, project, suite, steps, notes)?;
    }
    let techniques = Technique::in_order(project.suites.iter().flat_map(Suite::techniques));
    ensure!(
        techniques.len() <= MAX_TECHNIQUES,
        "it would be over the limit of {MAX_TECHNIQUES} techniques"
    );
    if project.is_imported() {
        project.language = project.guess_language();
    }
    project.check_consistency()
}

/// Returns the position of each revision, after appending those that the project lacks.
fn place_revisions(
    request: &Request,
    project: &mut Project,
    revisions: Vec<Revision>,
) -> Result<Vec<Position>> {
    let mut known = CommitIndex::of_project(project);
    let end_before = project.end();
    let mut positions: Vec<Position> = Vec::new();
    for revision in revisions {
        let position = known.find(&revision.id)?.map_or(project.end(), Position::new);
        if let Some(&previous) = positions.last() {
            let id = &revision.id;
            ensure!(position != previous, "{id} is given twice");
            ensure!(
                position > previous,
                "{} is given before {id}, and the project would have it later; a history only grows at its end, so import it whole into a new study, {OTHER_PROJECT}",
                project.revisions[previous].id
            );
        }
        positions.push(position);
        if position < project.end() {
            continue;
        }
        ensure!(
            project.is_imported(),
            "it was collected, and has no commit {:?}; name one of its commits by the folder or with --commit, {OTHER_PROJECT}",
            revision.id
        );
        if position == end_before && request.order.is_none() {
            check_is_not_older(request, project, &revision)?;
        }
        known.insert(&revision.id, position.index());
        append_revision(request, project, revision)?;
    }
    Ok(positions)
}

/// Refuses to continue a history with a commit that is known to be older than its last.
fn check_is_not_older(request: &Request, project: &Project, new: &Revision) -> Result<()> {
    let Some(last) = project.revisions.last() else { return Ok(()) };
    let is_older = match &request.history {
        Some(history) if history.resolve(&last.id).is_ok() => {
            history.descends_from(&last.id, &new.id)?
        }
        _ => new.time.zip(last.time).is_some_and(|(new, last)| new < last),
    };
    ensure!(
        !is_older,
        "{} is older than its last commit, {}; import the whole history into a new study, or give --in-order to append it all the same",
        new.short_id(),
        last.short_id()
    );
    Ok(())
}

fn append_revision(request: &Request, project: &mut Project, mut new: Revision) -> Result<()> {
    new.baseline = project.last_built();
    if let Some(history) = &request.history {
        new.subject = Some(history.subject(&new.id)?);
        new.time = history.time(&new.id)?;
        if let Some(baseline) = new.baseline
            && let Ok(old) = history.resolve(&project.revisions[baseline].id)
        {
            new.files = history.changed_files(&old, &new.id)?;
        }
    }
    project.revisions.push(new);
    Ok(())
}
