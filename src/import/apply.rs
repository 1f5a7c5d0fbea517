//! Adds a delivery to a study: to a project that is there, or as a new one.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::input::is_commit_id;
use super::{ImportedProject, ImportedRevision, Notes, Request, Source, checksums};
use crate::select::Selection;
use crate::study::{
    Name, Position, Project, Reported, Revision, Run, Study, Suite, Technique, fact,
};
use crate::text;

/// Every pair of them is compared.
const MAX_TECHNIQUES: usize = 50;
const MAX_REVISIONS: usize = 100_000;
const NAMED_TESTS: usize = 3;
const OTHER_PROJECT: &str = "or another --project";

pub fn deliver(
    request: &Request,
    mut delivery: ImportedProject,
    study: &mut Study,
    notes: &mut Notes,
) -> Result<usize> {
    ensure!(
        delivery.revisions.len() <= MAX_REVISIONS,
        "{} is over the limit of {MAX_REVISIONS} commits",
        delivery.name
    );
    if let Some(history) = &request.history {
        for revision in &mut delivery.revisions {
            revision.id = history.resolve(&revision.id).context("with --repo, each revision must be named as git knows it; --commit names a single one")?;
        }
    }
    let has_first = |project: &&Project| position_of(project, &delivery.revisions[0].id).is_some();
    let known = study.projects.iter().find(has_first).filter(|_| !delivery.is_named);
    let name = request.project.clone().or(known.map(|it| it.name.clone())).unwrap_or(delivery.name);
    let index = study.projects.iter().position(|it| it.name == name).unwrap_or_else(|| {
        study.projects.push(Project {
            name: name.clone(),
            description: delivery.description,
            ..Project::default()
        });
        study.projects.len() - 1
    });
    let project = &mut study.projects[index];
    let add = || -> Result<()> {
        ensure!(!project.is_of_releases(), "it holds releases, and not commits");
        let positions = place(request, project, delivery.revisions)?;
        for (suite, steps) in delivery.suites {
            add_suite(
                request,
                project,
                suite,
                positions.iter().copied().zip(steps).collect(),
                notes,
            )?;
        }
        let techniques = Technique::in_order(project.suites.iter().flat_map(Suite::techniques));
        ensure!(
            techniques.len() <= MAX_TECHNIQUES,
            "it would be over the limit of {MAX_TECHNIQUES} techniques"
        );
        project.check_consistency()
    };
    add().with_context(|| format!("cannot import into {name}")).map(|()| index)
}

/// Either id may be the start of the other.
fn position_of(project: &Project, id: &str) -> Option<Position> {
    let ids = || project.revisions.iter().map(|revision| &*revision.id);
    let is_alike = |known: &str| {
        let length = known.len().min(id.len());
        is_commit_id(known)
            && is_commit_id(id)
            && known.len().max(id.len()) >= 40
            && known[..length].eq_ignore_ascii_case(&id[..length])
    };
    ids().position(|known| known == id).or_else(|| ids().position(is_alike))
}

/// The position of each revision. Those that are new come after the project's last.
fn place(
    request: &Request,
    project: &mut Project,
    revisions: Vec<Revision>,
) -> Result<Vec<Position>> {
    let is_collected = !project.is_imported();
    let known: Vec<_> = revisions.iter().map(|it| position_of(project, &it.id)).collect();
    let (mut positions, mut met) = (Vec::new(), BTreeSet::new());
    for (mut revision, known) in revisions.into_iter().zip(known) {
        ensure!(
            met.insert(revision.id.clone()),
            "{} is given twice, with another revision between",
            revision.id
        );
        positions.push(known.unwrap_or(project.revisions.len()));
        if known.is_some() {
            continue;
        }
        ensure!(
            !is_collected,
            "it was collected, and has no commit {:?}; name one of its commits by the folder or with --commit, {OTHER_PROJECT}",
            revision.id
        );
        revision.baseline = project.last_built();
        if let Some(history) = &request.history {
            (revision.subject, revision.time) =
                (Some(history.subject(&revision.id)?), history.time(&revision.id)?);
            let baseline =
                revision.baseline.and_then(|at| history.resolve(&project.revisions[at].id).ok());
            revision.files =
                baseline.map_or(Ok(Vec::new()), |old| history.changed_files(&old, &revision.id))?;
        }
        project.revisions.push(revision);
    }
    Ok(positions)
}

type Steps = Vec<(Position, ImportedRevision)>;

fn add_suite(
    request: &Request,
    project: &mut Project,
    new: Suite,
    mut steps: Steps,
    notes: &mut Notes,
) -> Result<()> {
    let is_collected = !project.is_imported();
    let index = match project.suites.iter().position(|suite| suite.name == new.name) {
        Some(index) => index,
        None if is_collected && new.grain().is_some() => bail!(
            "it was collected, and takes no dependencies from elsewhere; give --technique NAME for one of its suites, {OTHER_PROJECT}"
        ),
        None => {
            project.suites.push(new.clone());
            project.suites.len() - 1
        }
    };
    let host = &mut project.suites[index];
    let covers_it = steps.len() >= host.recorded && steps.iter().map(|it| it.0).eq(0..steps.len());
    if host.grain().is_none() && new.grain().is_some() && covers_it {
        rebuild(host, &new, &mut steps);
    }
    let origin = |suite: &Suite| {
        [fact::IMPORTED_FROM, fact::DERIVES].map(|key| suite.provenance.get(key).cloned())
    };
    let is_own = origin(host) == origin(&new)
        || host.imported_from().is_some() && host.grain().is_none() && new.grain().is_none();
    if !is_own && !new.derived().is_empty() {
        ensure_free(host, new.derived()[0])?;
        derive_apart(new, &mut steps);
    }

    let ([mut deleted, mut added, mut foreign], mut known) = ([const { Vec::new() }; 3], 0);
    for (position, step) in steps {
        let (host, revision) = (&mut project.suites[index], &project.revisions[position]);
        let (name, id) = (host.name.clone(), revision.short_id());
        if position >= host.recorded {
            ensure!(
                is_own,
                "its suite {name} comes from elsewhere, and has no commit {id:?}; name one of its commits by the folder or with --commit, or another --suite, {OTHER_PROJECT}"
            );
            let lacking = project.revisions[host.recorded].short_id();
            ensure!(
                position == host.recorded,
                "its suite {name} would lack the commit {lacking}; give that too, {OTHER_PROJECT}"
            );
            deleted.extend(checksums::record(
                host,
                &if revision.built { step.clone() } else { ImportedRevision::default() },
            ));
        } else if step.tests.values().any(|entry| entry.uses.is_some()) {
            ensure!(
                is_own,
                "its suite {name} comes from elsewhere; give another --suite, {OTHER_PROJECT}"
            );
            known += 1;
        } else if revision.built {
            added.extend(overlay_runs(host, position, &step).into_iter().filter(|_| !is_own));
        }
        if !revision.built {
            continue;
        }
        let is_answered = !step.is_first_snapshot || position == 0;
        for (technique, mut reported) in step.selections.into_iter().filter(|_| is_answered) {
            ensure_free(host, technique)?;
            foreign.extend(
                reported.tests.extract_if(.., |test| host.tests.get(position, test).is_none()),
            );
            host.reported.entry(technique).or_default().insert(position, reported);
        }
        if request.source == Source::Junit {
            let retries = host.retries.entry(position).or_default();
            retries.retain(|(test, _), _| !step.tests.contains_key(test));
            retries.extend(step.retries);
            host.retries.retain(|_, all| !all.is_empty());
        }
    }

    notes.extend(
        listed(deleted).map(|it| {
            format!("Taken for deleted, as they did not run again after a change: {it}.")
        }),
    );
    notes.extend(listed(added).map(|it| {
        format!("Added without dependencies, as the suite lacked them at that commit: {it}.")
    }));
    notes.extend(
        listed(foreign)
            .map(|it| format!("Left out, as the suite lacks them at that commit: {it}.")),
    );
    notes.extend((known > 0).then(|| {
        format!(
            "The suite has {} of these already, and keeps what it has.",
            text::count(known, "commit")
        )
    }));
    Ok(())
}

fn ensure_free(host: &Suite, technique: Technique) -> Result<()> {
    ensure!(
        !host.derives(technique),
        "its suite {} has {} already; name this one with --technique, or give another --suite, {OTHER_PROJECT}",
        host.name,
        technique.name()
    );
    Ok(())
}

/// A suite that has only runs and selections takes dependencies, and keeps the rest.
fn rebuild(host: &mut Suite, new: &Suite, steps: &mut Steps) {
    let old = std::mem::replace(host, new.clone());
    for (position, step) in steps.iter_mut().take(old.recorded) {
        for (test, run) in old.tests.runs_at(*position) {
            step.tests.entry(test.clone()).or_default().run.get_or_insert_with(|| run.run().into());
        }
    }
    (host.reported, host.retries) = (old.reported, old.retries);
}

/// For a suite that has records of its own: only the selections are kept.
fn derive_apart(suite: Suite, steps: &mut Steps) {
    let technique = suite.derived()[0];
    let mut apart = Project { suites: vec![suite], ..Project::default() };
    for (nth, (_, step)) in steps.iter_mut().enumerate() {
        apart.revisions.push(Revision { baseline: nth.checked_sub(1), ..super::revision("") });
        checksums::record(&mut apart.suites[0], step);
        step.is_first_snapshot = nth == 0;
        let selection = Selection::of(&apart, &apart.suites[0], nth, &[].into());
        let tests = selection.map(|it| it.selected(technique).map(|it| it.test.clone()).collect());
        step.selections.extend(tests.map(|tests| (technique, Reported { tests, tool_ms: None })));
        step.tests.clear();
    }
}

/// Each test keeps its trace. Returns those that the suite lacks there.
fn overlay_runs(host: &mut Suite, position: Position, step: &ImportedRevision) -> Vec<Name> {
    let mut foreign = Vec::new();
    for (test, run) in
        step.tests.iter().filter_map(|(test, entry)| Some((test, entry.run.as_deref()?)))
    {
        let own = host.tests.get(position, test).map(|it| it.run().trace);
        if own.is_none()
            && position + 1 < host.recorded
            && host.tests.get(position + 1, test).is_none()
        {
            host.tests.set(position + 1, test, None);
        }
        foreign.extend(own.is_none().then(|| test.clone()));
        host.tests.set(position, test, Some(&Run { trace: own.flatten(), ..run.clone() }));
    }
    foreign
}

fn listed(tests: Vec<Name>) -> Option<String> {
    let all = BTreeSet::from_iter(tests);
    (!all.is_empty()).then(|| text::enumerate_some(all.iter().map(Name::to_string), NAMED_TESTS))
}
