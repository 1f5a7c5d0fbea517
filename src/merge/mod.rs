//! Joins studies: other projects side by side, and the parts of one project into its history. No I/O.

mod gaps;
mod mutants;
mod overlap;
mod part;
mod splice;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, bail, ensure};
use mutants::JoinedMutants;
use overlap::Overlap;
use part::Part;

use crate::study::{Project, ProjectKind, Study};

/// The result of a merge.
pub struct Merged {
    pub study: Study,
    /// The disagreements that `allows_flaky` let pass, in words.
    pub tolerated: Vec<String>,
}

/// Joins the studies, each of which comes with the name of its file. Projects keep the order in
/// which they first appear.
pub fn merge(studies: Vec<(String, Study)>, allows_flaky: bool) -> Result<Merged> {
    let mut projects: Vec<Vec<Part>> = Vec::new();
    for (file, study) in studies {
        for project in study.projects {
            let known = projects.iter_mut().find(|parts| parts[0].project.name == project.name);
            let part = Part { file: file.clone(), project };
            match known {
                Some(parts) if parts.iter().any(|it| it.project == part.project) => {}
                Some(parts) => parts.push(part),
                None => projects.push(vec![part]),
            }
        }
    }
    let mut merged = Merged { study: Study::default(), tolerated: Vec::new() };
    for parts in projects {
        let name = parts[0].project.name.clone();
        let project = join(parts, allows_flaky, &mut merged.tolerated);
        merged.study.projects.push(project.with_context(|| format!("cannot merge {name}"))?);
    }
    Ok(merged)
}

/// Joins the parts of one project. It starts with the earliest, and keeps adding the part that
/// starts first within what it has so far.
fn join(mut parts: Vec<Part>, allows_flaky: bool, tolerated: &mut Vec<String>) -> Result<Project> {
    if let [first, second, ..] = &parts[..] {
        let mut kinds = parts.iter().map(|part| part.project.kind);
        if let Some(kind) = kinds.find(|kind| *kind != ProjectKind::Commits) {
            let noun = kind.revision_noun();
            bail!("{} and {} differ in it, and {noun}s do not join", first.file, second.file);
        }
    }
    let missing_shards = gaps::check_shards(&parts)?;
    let mut mutants = JoinedMutants::default();
    for part in &mut parts {
        part.project.shard = None;
        mutants.take_from(&mut part.project).with_context(|| format!("{} disagrees", part.file))?;
    }

    let mut whole = parts.remove(earliest(&parts));
    while !parts.is_empty() {
        let starts = parts
            .iter()
            .enumerate()
            .filter_map(|(index, part)| Some((whole.position_of_start(part)?, index)));
        let Some((offset, index)) = starts.min() else {
            match missing_shards {
                Some(missing) => bail!(missing.message),
                None => bail!(gaps::between(&whole, &parts[earliest(&parts)])),
            }
        };
        let later = parts.remove(index);
        let overlap = Overlap { earlier: &whole.project, later: &later.project, offset };
        let disagree = || format!("{} and {} disagree", whole.file, later.file);
        let unsteady = overlap.check().with_context(disagree)?;
        if let Some(first) = unsteady.first() {
            let more = if unsteady.len() > 1 {
                format!(" (and {} more)", unsteady.len() - 1)
            } else {
                String::new()
            };
            ensure!(
                allows_flaky,
                "{}: {first}{more}. If that is flakiness, --allow-flaky goes on with the later result",
                disagree()
            );
        }
        tolerated.extend(unsteady.iter().map(|it| format!("{}: {it}", disagree())));
        if offset + later.project.revisions.len() > whole.project.revisions.len() {
            whole.file = later.file;
        }
        splice::splice(&mut whole.project, later.project, offset);
    }
    if let Some(missing) = missing_shards {
        missing.check_replaced_in(&whole.project)?;
    }
    mutants.give_to(&mut whole.project);
    whole.project.check_consistency().map(|()| whole.project)
}

/// The index of the part that continues no other; of several, the oldest.
fn earliest(parts: &[Part]) -> usize {
    let key = |index: &usize| {
        let part = &parts[*index];
        let continues = parts.iter().any(|other| other.position_of_start(part) > Some(0));
        (continues, part.project.revisions.first().and_then(|revision| revision.time))
    };
    (0..parts.len()).min_by_key(key).unwrap_or_default()
}
