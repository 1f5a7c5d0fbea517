//! Finds what the user named, or says what comes nearest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Error, Result, anyhow, bail, ensure};

use crate::history::History;
use crate::measure::CodeLocation;
use crate::report::{self, Wording};
use crate::study::{Position, Project, Study, Suite};

const MAX_CANDIDATES: usize = 5;
const SUGGESTIONS: usize = 3;

pub fn not_found<'a>(kind: &str, wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    anyhow!("the study has no {kind} {wanted:?}{}", nearest(wanted, known))
}

/// The end of a sentence that names the known names which come nearest.
pub fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest_by(known, |name| distance(name, wanted))
}

fn nearest_by<'a>(
    known: impl IntoIterator<Item = &'a str>,
    distance_to: impl Fn(&str) -> usize,
) -> String {
    let mut known: Vec<&str> = known.into_iter().collect::<BTreeSet<_>>().into_iter().collect();
    known.sort_by_cached_key(|name| distance_to(name));
    known.truncate(SUGGESTIONS);
    if known.is_empty() { String::new() } else { format!("; the nearest: {}", known.join(", ")) }
}

fn distance(a: &str, b: &str) -> usize {
    strsim::damerau_levenshtein(&a.to_lowercase(), &b.to_lowercase())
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

/// Finds the commits of a range `A..B` in each project that has it. As in git, they are those after
/// A, up to B. Either end may be missing. Returns `None` if the name is no range.
pub fn commit_range<'a>(
    study: &'a Study,
    clones: &[PathBuf],
    name: &str,
) -> Result<Option<Vec<(&'a Project, Position)>>> {
    let is_a_name = study.projects.iter().any(|project| !project.find(name).is_empty());
    let ends = name.split_once("...").or(name.split_once("..")).filter(|_| !is_a_name);
    let Some((base, tip)) = ends else { return Ok(None) };
    let tips = match (base.trim(), tip.trim()) {
        ("", "") => bail!("a range needs a commit at one end at least, as in 10..20 or 10.."),
        (_, "") => commit(study, clones, base)?.iter().map(|it| (it.0, it.0.end() - 1)).collect(),
        _ => commit(study, clones, tip)?,
    };
    let mut found = Vec::new();
    for (project, last) in tips {
        let first = match base.trim() {
            "" => Position::FIRST,
            base => commit_among(&[project], clones, base)?[0].1 + 1,
        };
        ensure!(first <= last, "{name:?} holds no commit; A..B means those after A, up to B");
        found.extend(Position::between(first..last + 1).map(|position| (project, position)));
    }
    Ok(Some(found))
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
pub fn test<'a>(known: &BTreeMap<&'a str, Wording<'_>>, name: &str) -> Result<&'a str> {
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
    let found: Vec<&str> = match known.get_key_value(name) {
        Some((exact, _)) => vec![*exact],
        None => known.keys().copied().filter(fits).collect(),
    };
    match found[..] {
        [only] => Ok(only),
        [] => {
            let distance_to =
                |test: &str| distance(&known[test].test(test), &known[test].test(name));
            bail!(
                "the study has no test {name:?}{}",
                nearest_by(known.keys().copied(), distance_to)
            )
        }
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
pub fn location<'a>(
    known: BTreeMap<&'a CodeLocation, Wording<'_>>,
    name: &str,
) -> Result<&'a CodeLocation> {
    let short_name = |location: &CodeLocation| known[location].location(location);
    let mut found: Vec<&CodeLocation> =
        known.keys().copied().filter(|it| report::full_location(it) == name.trim()).collect();
    if found.is_empty() {
        found.extend(known.keys().copied().filter(|it| short_name(it) == name.trim()));
    }
    if found.is_empty() {
        let is_meant = |it: &&CodeLocation| known[it].compiled_location(it) == name.trim();
        found.extend(known.keys().copied().filter(is_meant));
    }
    let mut names: Vec<String> =
        found.iter().map(|location| report::full_location(location)).collect();
    names.dedup();
    match names.len() {
        1 => Ok(found[0]),
        0 => {
            let by_name: BTreeMap<String, Wording<'_>> =
                known.iter().map(|(it, wording)| (short_name(it), *wording)).collect();
            let distance_to =
                |short: &str| distance(&by_name[short].unit(short), &by_name[short].unit(name));
            let nearest = nearest_by(by_name.keys().map(String::as_str), distance_to);
            bail!("the study has no dependency {name:?}{nearest}")
        }
        _ => bail!("{name:?} could be {}", names.join(" or ")),
    }
}
