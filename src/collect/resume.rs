//! Works out what a project in a study still lacks.

use anyhow::{Result, bail, ensure};

use super::settings::suite_spec::SuiteSpec;
use crate::history::{History, Window};
use crate::study::{Project, Suite};

const ADVICE: &str =
    "collect it into another file with --study, or under another name with --project";

/// Whether any suite of the project has recorded a test.
pub fn has_tests(project: &Project) -> bool {
    let has_any =
        |suite: &Suite| !suite.tests_by_release.is_empty() || suite.tests.names().len() > 0;
    project.suites.iter().any(has_any)
}

/// The index of the suite in the project. The suite is added if it is new.
pub fn suite_for(project: &mut Project, spec: &SuiteSpec) -> Result<usize> {
    let Some(index) = project.suites.iter().position(|suite| suite.name == spec.name) else {
        project.suites.push(Suite::new(&spec.name, spec.suite_origin()));
        return Ok(project.suites.len() - 1);
    };
    let Suite { name, origin, .. } = &project.suites[index];
    ensure!(
        *origin == spec.suite_origin(),
        "the study has a suite {name} of another kind, {}",
        origin.kind()
    );
    Ok(index)
}

/// The commits to append to the project, given the `wanted` commits of the `window`. A project
/// only ever grows at its end.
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

/// The variants to append to the project. `content` is a digest of how the pool of tests, and the
/// folders that the project holds already, stand now.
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
    let is_new = |name: &&String| project.revisions.iter().all(|stored| stored.id != **name);
    Ok(wanted.iter().filter(is_new).cloned().collect())
}
