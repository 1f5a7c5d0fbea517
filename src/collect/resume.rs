//! Which of the wanted commits a study still lacks.

use anyhow::{Result, bail};

use crate::history::{History, Window};
use crate::study::Project;

const ADVICE: &str =
    "collect it into another file with --study, or under another name with --project";

/// The commits to append. A project only ever grows at its end.
pub fn remaining(
    history: &History,
    window: &Window,
    wanted: &[String],
    project: &Project,
) -> Result<Vec<String>> {
    let stored: Vec<&str> = project.revisions.iter().map(|revision| &*revision.id).collect();
    let (Some(&tail), Some(newest)) = (stored.last(), wanted.last()) else {
        return Ok(wanted.to_vec());
    };
    let name = &project.name;
    if let Some(index) = wanted.iter().position(|id| id == tail) {
        if !wanted[..index].iter().all(|id| stored.contains(&&**id)) {
            bail!("this window has earlier commits than the study holds of {name}; {ADVICE}");
        }
        return Ok(wanted[index + 1..].to_vec());
    }
    if wanted.iter().all(|id| stored.contains(&&**id)) {
        return Ok(Vec::new());
    }
    // More commits have arrived than `--last` spans: take them all, so as to leave no gap.
    let since_tail = Window {
        since: Some(tail.into()),
        until: Some(newest.clone()),
        no_merges: window.no_merges,
        ..Window::default()
    };
    match history.commits(&since_tail) {
        Ok(commits) if window.listed.is_none() => {
            Ok(commits.into_iter().filter(|id| id != tail).collect())
        }
        _ => bail!(
            "the study's last commit of {name}, {}, does not lead to this window: the history was \
             rewritten, or this is another branch or project; {ADVICE}",
            project.revisions[stored.len() - 1].short_id()
        ),
    }
}

/// `content` is how the pool, and the folders that the project holds, stand now.
pub fn remaining_versions(
    wanted: &[String],
    content: &str,
    project: &Project,
) -> Result<Vec<String>> {
    if project.variants_digest.as_ref().is_some_and(|stored| stored != content) {
        bail!(
            "the list of tests, the base or a version of {} has changed or gone since it was \
             collected; {ADVICE}",
            project.name
        );
    }
    Ok(wanted
        .iter()
        .filter(|name| project.revisions.iter().all(|it| it.id != **name))
        .cloned()
        .collect())
}
