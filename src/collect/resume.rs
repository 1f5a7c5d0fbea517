//! Which of the wanted commits a study still lacks.

use anyhow::{Result, bail};

use crate::history::{History, Window};
use crate::study::Project;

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
    let advice = "collect it into another file with --study, or under another name with --project";
    let name = &project.name;
    if let Some(index) = wanted.iter().position(|id| id == tail) {
        if !wanted[..index].iter().all(|id| stored.contains(&&**id)) {
            bail!("this window has earlier commits than the study holds of {name}; {advice}");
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
             rewritten, or this is another branch or project; {advice}",
            project.revisions[stored.len() - 1].short_id()
        ),
    }
}
