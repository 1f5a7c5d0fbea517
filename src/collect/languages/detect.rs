//! Tells from a project's files how it is built.

use anyhow::{Result, ensure};

use super::{java, python};
use crate::collect::Request;
use crate::history::History;

pub fn ensure_buildable(
    request: &Request,
    repository: &str,
    history: &History,
    commits: &[String],
) -> Result<()> {
    ensure!(
        request.config.build.command.is_some()
            || has_any(history, commits, &java::build_scripts())?,
        "{repository} has no pom.xml and no Gradle build in these commits; for any other Java \
         build, name its command, class folders and class path under [build] in a file given with \
         --config, or for a C program its list of tests under [c]"
    );
    Ok(())
}

/// A Java project may keep a few Python scripts, and so its build goes first.
pub fn is_python(history: &History, commits: &[String]) -> Result<bool> {
    Ok(!has_any(history, commits, &java::build_scripts())?
        && (has_any(history, commits, &python::MANIFESTS)?
            || history.has_path(&commits[commits.len() - 1], python::is_test)?))
}

fn has_any(history: &History, commits: &[String], names: &[&str]) -> Result<bool> {
    let mut each =
        commits.iter().rev().flat_map(|id| names.iter().map(|name| history.has_file(id, name)));
    Ok(each.find(|found| !matches!(found, Ok(false))).transpose()?.is_some())
}
