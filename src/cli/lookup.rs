//! Finds what the user named, or says what comes nearest.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Error, Result, anyhow, bail, ensure};

use crate::history::History;
use crate::measure::CodeLocation;
use crate::report::{self, short_name};
use crate::study::{Position, Project, Study, Suite};

const MAX_CANDIDATES: usize = 5;
const SUGGESTIONS: usize = 3;

pub fn not_found<'a>(kind: &str, wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    anyhow!("the study has no {kind} {wanted:?}{}", nearest(wanted, known))
}

/// Returns the end of a sentence that names the known names which are most like the wanted one.
pub fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let mut known: Vec<&str> = known.into_iter().collect::<BTreeSet<_>>().into_iter().collect();
    let plain = |name: &str| short_name(name).to_lowercase();
    known.sort_by_cached_key(|name| strsim::damerau_levenshtein(&plain(name), &plain(wanted)));
    known.truncate(SUGGESTIONS);
    if known.is_empty() { String::new() } else { format!("; the nearest: {}", known.join(", ")) }
}

/// Finds the named revision in each project that has it. The name is an id, the start of one, a
/// position, or anything that git knows in one of the `clones`.
pub fn commit<'a>(
    study: &'a Study,
    clones: &[PathBuf],
    name: &str,
) -> Result<Vec<(&'a Project, Position)>> {
    commit_among(&study.projects.iter().collect::<Vec<_>>(), clones, name)
}

pub fn commit_among<'a>(
    projects: &[&'a Project],
    clones: &[PathBuf],
    name: &str,
) -> Result<Vec<(&'a Project, Position)>> {
    let matching = |name: &str| -> Vec<(&Project, Position)> {
        projects
            .iter()
            .flat_map(|&project| project.find(name).into_iter().map(move |at| (project, at)))
            .collect()
    };
    let mut found = matching(name);
    for folder in clones {
        if found.is_empty()
            && let Ok(id) = History::open(folder)?.resolve(name)
        {
            found = matching(&id);
        }
    }
    let id =
        |&(project, position): &(&'a Project, Position)| project.revisions[position].short_id();
    match found.first() {
        Some(first) if found.iter().all(|other| id(other) == id(first)) => Ok(found),
        Some(_) => {
            let each: Vec<String> =
                found.iter().map(|each| format!("{} in {}", id(each), each.0.name)).collect();
            bail!("{name:?} could be {}; give more of the id, or --project", each.join(" or "))
        }
        None if name.len() >= 4 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            let revisions = projects.iter().flat_map(|project| &project.revisions);
            Err(not_found(
                "commit",
                name,
                revisions.map(|revision| revision.id.get(..name.len()).unwrap_or(&revision.id)),
            ))
        }
        None => bail!(
            "the study has no commit {name:?}; give an id or a position from `rtscope report commits`, \
             or with --repo any name that git knows"
        ),
    }
}

/// Like [`commit`], but fails where the selection is unknown, so that an empty answer means "no
/// test".
pub fn recorded_commit<'a>(
    study: &'a Study,
    clones: &[PathBuf],
    name: &str,
) -> Result<Vec<(&'a Project, Position)>> {
    let found = commit(study, clones, name)?;
    for &(project, position) in &found {
        ensure_built(project, position)?;
        if let Some(suite) = project.suites.iter().find(|suite| position >= suite.end()) {
            return Err(not_recorded(project, suite, position));
        }
    }
    Ok(found)
}

pub fn ensure_built(project: &Project, position: Position) -> Result<()> {
    let (built, id) = (project.revisions[position].built, project.revisions[position].short_id());
    ensure!(built, "{id} does not build, so its selection is unknown; `rtscope why` shows its log");
    Ok(())
}

pub fn not_recorded(project: &Project, suite: &Suite, position: Position) -> Error {
    let (suite, id) = (&suite.name, project.revisions[position].short_id());
    anyhow!("{suite} is not recorded at {id} yet; collect it further, or name others with --suite")
}

/// The full name of a test, which may be given without its package or as a file.
pub fn test<'a>(known: &BTreeSet<&'a str>, name: &str) -> Result<&'a str> {
    let dotted = name.trim().trim_end_matches(".java").replace(['/', '\\'], ".");
    let ends_in = |longer: &str, tail: &str| {
        longer.strip_suffix(tail).is_some_and(|front| front.is_empty() || front.ends_with('.'))
    };
    let fits = |test: &&str| {
        // Without its parameters, the name of a Python test stands for each of them.
        let test = if name.contains('[') { test } else { test.split('[').next().unwrap_or(test) };
        ends_in(test, &dotted)
            || test.strip_suffix(name).is_some_and(|front| front.ends_with(['/', ':']))
            || (name.ends_with(".java") && ends_in(&dotted, test))
    };
    let found: Vec<&str> = known
        .get(name)
        .map_or_else(|| known.iter().copied().filter(fits).collect(), |exact| vec![*exact]);
    match found[..] {
        [only] => Ok(only),
        [] => Err(not_found("test", name, known.iter().copied())),
        _ if found.len() > MAX_CANDIDATES => bail!(
            "{name:?} could be {} tests, such as {}",
            found.len(),
            found[..MAX_CANDIDATES].join(" or ")
        ),
        _ => bail!("{name:?} could be {}", found.join(" or ")),
    }
}

/// Finds a class, method, resource or library by its full name, or by the short one that screens
/// show.
pub fn location<'a>(known: BTreeSet<&'a CodeLocation>, name: &str) -> Result<&'a CodeLocation> {
    let named = |naming: fn(&CodeLocation) -> String| -> Vec<&CodeLocation> {
        known.iter().copied().filter(|location| naming(location) == name.trim()).collect()
    };
    let mut found = named(report::full_location);
    if found.is_empty() {
        found = named(report::location);
    }
    let mut names: Vec<String> =
        found.iter().map(|location| report::full_location(location)).collect();
    names.dedup();
    match names.len() {
        1 => Ok(found[0]),
        0 => {
            let names: Vec<String> =
                known.iter().map(|location| report::location(location)).collect();
            Err(not_found("dependency", name, names.iter().map(String::as_str)))
        }
        _ => bail!("{name:?} could be {}", names.join(" or ")),
    }
}
