//! Finds what the user named, or says what comes nearest.

use std::collections::BTreeSet;

use anyhow::{Error, Result, anyhow, bail, ensure};

use super::options::Options;
use crate::history::History;
use crate::report::short_name;
use crate::study::{Position, Project, Study};

const SUGGESTIONS: usize = 3;

pub fn not_found<'a>(kind: &str, wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let mut known: Vec<&str> = known.into_iter().collect::<BTreeSet<_>>().into_iter().collect();
    let plain = |name: &str| short_name(name).to_lowercase();
    known.sort_by_cached_key(|name| strsim::damerau_levenshtein(&plain(name), &plain(wanted)));
    known.truncate(SUGGESTIONS);
    let nearest = if known.is_empty() {
        String::new()
    } else {
        format!("; the nearest: {}", known.join(", "))
    };
    anyhow!("the study has no {kind} {wanted:?}{nearest}")
}

/// The revision in each project that has it. A position needs a single project.
pub fn commit<'a>(
    study: &'a Study,
    options: &Options,
    name: &str,
) -> Result<Vec<(&'a Project, Position)>> {
    let matching = |name: &str| -> Vec<(&Project, Position)> {
        study
            .projects
            .iter()
            .flat_map(|project| project.find(name).into_iter().map(move |at| (project, at)))
            .collect()
    };
    let mut found = matching(name);
    for folder in &options.repo {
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
            let revisions = study.projects.iter().flat_map(|project| &project.revisions);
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

/// [`commit`], for an answer that must not be empty merely because it is unknown.
pub fn recorded_commit<'a>(
    study: &'a Study,
    options: &Options,
    name: &str,
) -> Result<Vec<(&'a Project, Position)>> {
    let found = commit(study, options, name)?;
    found.iter().try_for_each(|&(project, position)| ensure_known(project, position))?;
    Ok(found)
}

pub fn ensure_known(project: &Project, position: Position) -> Result<()> {
    let (built, id) = (project.revisions[position].built, project.revisions[position].short_id());
    ensure!(built, "{id} does not build, so its selection is unknown; `rtscope why` shows its log");
    match project.suites.iter().find(|suite| position >= suite.recorded) {
        Some(suite) => bail!(
            "{} is not recorded at {id} yet; collect it further, or name others with --suite",
            suite.name
        ),
        None => Ok(()),
    }
}

/// The full name of a test, which may be given without its package or as a file.
pub fn test<'a>(known: &BTreeSet<&'a str>, name: &str) -> Result<&'a str> {
    let dotted = name.trim().trim_end_matches(".java").replace(['/', '\\'], ".");
    let ends_in = |longer: &str, tail: &str| {
        longer.strip_suffix(tail).is_some_and(|front| front.is_empty() || front.ends_with('.'))
    };
    let fits =
        |test: &&str| ends_in(test, &dotted) || (name.ends_with(".java") && ends_in(&dotted, test));
    let found: Vec<&str> = known
        .get(name)
        .map_or_else(|| known.iter().copied().filter(fits).collect(), |exact| vec![*exact]);
    match found[..] {
        [only] => Ok(only),
        [] => Err(not_found("test", name, known.iter().copied())),
        _ => bail!("{name:?} could be {}", found.join(" or ")),
    }
}
