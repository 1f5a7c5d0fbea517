//! Puts the revisions of an import in the order of their history, or refuses where that is unknown.
//!
//! The times of files and the timestamps in reports play no part. Copying changes the former, and
//! both tell when a commit was run, which may have been in any order.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::commit_ids::{CommitIndex, is_commit_id};
use super::{GivenOrder, Notes, Request};
use crate::history::version_order;
use crate::study::Project;
use crate::text;

/// One history in 120 has so many ids in alphabetical order by chance.
const SUSPICIOUS_SORTED_IDS: usize = 5;
const NAMED_REVISIONS: usize = 3;

/// What is known of one revision before it has its place.
pub struct UnorderedRevision<'a> {
    pub name: &'a str,
    /// The file or folder that stands for it, if there is one.
    pub path: Option<&'a Path>,
    pub time: Option<i64>,
}

/// Where the revisions of an import got the order in which they come.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    Arguments,
    /// They lie in one folder, and come by name.
    Folder,
    Rows,
    /// A table of commits lacks some of them, which come last.
    RowsOfSeveralTables,
}

/// What the names of revisions tell of their order.
#[derive(PartialEq)]
pub enum OrderByName {
    /// Someone chose this order, or the names count up in it.
    AsGiven,
    /// The names are sorted as text, and these are their indexes by the numbers in them.
    ByNumber(Vec<usize>),
    /// The names are sorted as text, which tells nothing of their age.
    Unknown,
}

/// Returns the indexes of the revisions, oldest first. The first of these that tells the order
/// decides: the user's word, the project that has them all, ancestry, dates, and names.
pub fn oldest_first(
    request: &Request,
    project: Option<&Project>,
    revisions: &[UnorderedRevision<'_>],
    arrival: Arrival,
    notes: &mut Notes,
) -> Result<Vec<usize>> {
    let names: Vec<&str> = revisions.iter().map(|revision| revision.name).collect();
    let as_given: Vec<usize> = (0..names.len()).collect();
    match &request.order {
        Some(GivenOrder::Listed(list)) => return by_list(request, list, &names),
        Some(GivenOrder::AsTheyCome) if arrival != Arrival::Folder => {
            if names.len() >= SUSPICIOUS_SORTED_IDS && by_name(revisions) == OrderByName::Unknown {
                notes.push("--in-order is obeyed, but the revisions come in alphabetical order, as a * gives them.".into());
            }
            return Ok(as_given);
        }
        _ if names.len() < 2 => return Ok(as_given),
        _ => {}
    }

    // An import only appends, so a revision that the project lacks comes after those that it has.
    let known = project.map(CommitIndex::of_project).unwrap_or_default();
    let mut positions = Vec::new();
    for name in &names {
        positions.push(known.find(name)?.unwrap_or(usize::MAX));
    }
    let new_revisions = positions.iter().filter(|position| **position == usize::MAX).count();
    if new_revisions == 0 {
        return Ok(indexes_sorted_by(&positions));
    }
    if let Some(history) = &request.history {
        return Ok(indexes_sorted_by(&history.ranks_by_ancestry(&names)?));
    }
    if let Some(order) = by_date(revisions, arrival, notes)? {
        return Ok(order);
    }
    let by_name = match arrival {
        Arrival::RowsOfSeveralTables => OrderByName::Unknown,
        _ => by_name(revisions),
    };
    match by_name {
        OrderByName::AsGiven => {
            let has_words = names.iter().any(|name| !name.contains(|c: char| c.is_ascii_digit()));
            if has_words && arrival == Arrival::Arguments && is_alphabetical(revisions) {
                let names = some_of(names.into_iter());
                bail!(
                    "the order of {names} is unknown, since they come sorted by name, as a * gives them; {}",
                    cures(arrival)
                );
            }
            Ok(as_given)
        }
        OrderByName::ByNumber(order) => {
            let names = some_of(order.iter().map(|index| names[*index]));
            notes.push(format!("The revisions are ordered by the numbers in their names: {names}. --in-order takes them as they come."));
            Ok(order)
        }
        OrderByName::Unknown if new_revisions == 1 => Ok(indexes_sorted_by(&positions)),
        OrderByName::Unknown => {
            let reason = match arrival {
                Arrival::Arguments => "they come sorted by name, as a * gives them",
                Arrival::Folder => "a folder keeps no order",
                Arrival::Rows => "they come sorted by name",
                Arrival::RowsOfSeveralTables => "the table of commits lacks some",
            };
            let names = some_of(names.into_iter());
            bail!("the order of {names} is unknown, since {reason}; {}", cures(arrival))
        }
    }
}

fn cures(arrival: Arrival) -> String {
    let last = match arrival {
        Arrival::Arguments => "--in-order if you have put them oldest first",
        Arrival::Folder => "each revision's path, oldest first, with --in-order",
        Arrival::Rows | Arrival::RowsOfSeveralTables => {
            "each commit a position in a column of that name, or --in-order if the rows are oldest first"
        }
    };
    format!(
        "give --repo with a clone, or --revisions with a file such as `git rev-list --reverse HEAD` prints, or {last}"
    )
}

fn some_of<'n>(names: impl ExactSizeIterator<Item = &'n str>) -> String {
    text::enumerate_some(names.map(String::from), NAMED_REVISIONS)
}

/// Equal keys keep their order.
pub fn indexes_sorted_by<K: Ord>(keys: &[K]) -> Vec<usize> {
    let mut indexes: Vec<usize> = (0..keys.len()).collect();
    indexes.sort_by_key(|index| &keys[*index]);
    indexes
}

fn by_list(request: &Request, list: &[String], names: &[&str]) -> Result<Vec<usize>> {
    let mut listed = CommitIndex::default();
    for (rank, name) in list.iter().enumerate() {
        listed.insert(&request.resolve(name)?, rank);
    }
    let mut ranks = Vec::new();
    for name in names {
        ranks.push(listed.find(name)?.with_context(|| format!("--revisions lacks {name}"))?);
    }
    Ok(indexes_sorted_by(&ranks))
}

/// Rows that run forwards or backwards in time keep their sequence, which also orders the commits
/// of one day. Other rows are sorted, and then no two dates may be equal. Returns `None` where the
/// dates neither tell the order nor contradict that of the rows.
fn by_date(
    revisions: &[UnorderedRevision<'_>],
    arrival: Arrival,
    notes: &mut Notes,
) -> Result<Option<Vec<usize>>> {
    let times: Vec<i64> = revisions.iter().filter_map(|revision| revision.time).collect();
    let (runs_forwards, runs_backwards) = (times.is_sorted(), times.iter().rev().is_sorted());
    if let Some(undated) = revisions.iter().find(|revision| revision.time.is_none()) {
        if runs_forwards {
            return Ok(None);
        }
        let name = undated.name;
        bail!("the commits are not oldest first, and {name} has no date; {}", cures(arrival));
    }
    if runs_forwards && runs_backwards {
        return Ok(None);
    }
    let order = indexes_sorted_by(&times);
    // Rows that were sorted by their ids may run one way in time by chance.
    let is_sequence =
        (runs_forwards || runs_backwards) && by_name(revisions) != OrderByName::Unknown;
    if is_sequence {
        return Ok(Some(if runs_forwards { order } else { (0..times.len()).rev().collect() }));
    }
    if let Some(pair) = order.windows(2).find(|pair| times[pair[0]] == times[pair[1]]) {
        let (one, other) = (revisions[pair[0]].name, revisions[pair[1]].name);
        bail!(
            "the order of {one} and {other} is unknown, since they have one date; {}",
            cures(arrival)
        );
    }
    if !runs_forwards && !runs_backwards {
        notes.push("The commits are ordered by their dates, which differs from the order of the rows. --in-order takes them as they come.".into());
    }
    Ok(Some(order))
}

/// A shell sorts what a `*` matches, so only names in alphabetical order are in doubt. Several
/// patterns give several such runs, one for each folder.
pub fn by_name(revisions: &[UnorderedRevision<'_>]) -> OrderByName {
    if is_alphabetical(revisions) {
        return by_sorted_name(revisions);
    }
    let runs = revisions.chunk_by(|a, b| a.path.map(Path::parent) == b.path.map(Path::parent));
    for run in runs {
        if is_alphabetical(run) && by_sorted_name(run) != OrderByName::AsGiven {
            return OrderByName::Unknown;
        }
    }
    OrderByName::AsGiven
}

/// Whether a shell could have sorted them so. Some locales pass over letter case and punctuation.
fn is_alphabetical(revisions: &[UnorderedRevision<'_>]) -> bool {
    let is_sorted = |texts: Vec<String>| {
        let plain = |text: &String| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        texts.is_sorted() || texts.iter().map(plain).is_sorted()
    };
    let path_or_name = |revision: &UnorderedRevision<'_>| match revision.path {
        Some(path) => path.to_string_lossy().into_owned(),
        None => revision.name.to_owned(),
    };
    is_sorted(revisions.iter().map(path_or_name).collect())
}

fn by_sorted_name(revisions: &[UnorderedRevision<'_>]) -> OrderByName {
    let names: Vec<&str> = revisions.iter().map(|revision| revision.name).collect();
    if names.windows(2).any(|pair| differ_by_id(pair[0], pair[1]) || ends_with_year(pair[0])) {
        return OrderByName::Unknown;
    }
    let versions: Vec<_> = names.iter().map(|name| version_order(name)).collect();
    let stem = |name: &str| name.split(|c: char| c.is_ascii_digit()).next().map(String::from);
    if versions.is_sorted() || names.iter().any(|name| stem(name) != stem(names[0])) {
        OrderByName::AsGiven
    } else if names.iter().all(|name| are_numbered_alike(name, names[0])) {
        OrderByName::ByNumber(indexes_sorted_by(&versions))
    } else {
        OrderByName::Unknown
    }
}

/// Whether only their numbers differ, as in `r9` and `r10`, or `v1.2` and `v1.10.1`.
pub fn are_numbered_alike(one: &str, other: &str) -> bool {
    let shape = |name: &str| name.replace(|c: char| c.is_ascii_digit() || c == '.', "");
    shape(one) == shape(other)
}

/// Whether the first word in which two names differ is a commit's id, as in `run-9bc3701`. In
/// `007-9bc3701` it is a number.
fn differ_by_id(one: &str, other: &str) -> bool {
    let is_mark = |c: char| !c.is_alphanumeric();
    let Some((one, other)) = one.split(is_mark).zip(other.split(is_mark)).find(|(a, b)| a != b)
    else {
        return false;
    };
    let is_id = |word: &str| is_commit_id(word) && !is_compact_date(word);
    let ends_like_id =
        |word: &str| word.bytes().rev().take_while(u8::is_ascii_hexdigit).count() >= 4;
    is_id(one)
        || is_id(other)
        || ends_like_id(one) && ends_like_id(other) && !are_numbered_alike(one, other)
}

/// Whether it is a date such as `20240302` or `202403021530`, which looks like an id but does sort
/// by age.
fn is_compact_date(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
        && [8, 12, 14].contains(&word.len())
        && (word.starts_with("19") || word.starts_with("20"))
        && word[..8].parse::<jiff::civil::Date>().is_ok()
}

/// Whether it is a date such as `02-03-2024`, which does not sort by age and may start with the day
/// or the month.
fn ends_with_year(name: &str) -> bool {
    let numbers = name.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty());
    numbers.map(str::len).eq([2, 2, 4])
}
