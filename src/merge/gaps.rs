//! Names what is missing from the parts of a project.

use std::collections::HashMap;
use std::iter;

use anyhow::{Result, ensure};

use super::Part;
use crate::study::{Digest, Revision, ShardLabel};
use crate::text;

const MAX_NAMED_SHARDS: usize = 20;

/// Fails if a shard is missing or unfinished. Shards say what they are, so even a missing first or
/// last one shows. A range that the user chose can stand in for a shard.
pub fn check_shards(parts: &[Part]) -> Result<()> {
    let shards: Vec<(&Part, ShardLabel)> =
        parts.iter().filter_map(|part| Some((part, part.project.shard.clone()?))).collect();
    let Some((first, like)) = shards.first() else { return Ok(()) };
    let suites = shards.iter().flat_map(|(part, _)| &part.project.suites);
    let mut gaps = Vec::new();
    for (part, ShardLabel { shard, end, window }) in &shards {
        ensure!(
            *window == like.window && shard.of == like.shard.of,
            "{} is shard {} and {} is shard {shard} of {}",
            first.file,
            like.shard,
            part.file,
            if *window == like.window { "another division" } else { "another window of commits" },
        );
        let revisions = &part.project.revisions;
        let is_whole = |name: &str| {
            part.project.suites.iter().any(|it| it.name == name && it.recorded == revisions.len())
        };
        let lack = match revisions.last().filter(|last| last.id != *end) {
            Some(last) => Some(format!("stops at {}, before {end:.8}", last.short_id())),
            None => (suites.clone().find(|suite| !is_whole(&suite.name)))
                .map(|suite| format!("lacks commits of the suite {}", suite.name)),
        };
        gaps.extend(lack.map(|lack| format!("shard {shard} in {} {lack}", part.file)));
    }
    let is_missing = |number: &usize| shards.iter().all(|(_, it)| it.shard.number != *number);
    let mut missing: Vec<usize> = (1..=like.shard.of).filter(is_missing).collect();
    if chained_window(parts) == like.window {
        missing.clear();
    }
    let mut names: Vec<String> = missing
        .iter()
        .take(MAX_NAMED_SHARDS)
        .map(|number| format!("{number}/{}", like.shard.of))
        .collect();
    if missing.len() > MAX_NAMED_SHARDS {
        names.push(format!("{} more", missing.len() - MAX_NAMED_SHARDS));
    }
    match missing.len() {
        0 => {}
        1 => gaps.push(format!("shard {} is missing", names[0])),
        _ => gaps.push(format!("shards {} are missing", text::enumerate(&names))),
    }
    ensure!(gaps.is_empty(), "there is a gap: {}. `collect --shard` fills it", gaps.join("; "));
    Ok(())
}

/// What a shard's label would call the window of commits that the parts form together.
fn chained_window(parts: &[Part]) -> String {
    let pairs = parts.iter().flat_map(|part| part.project.revisions.windows(2));
    let next: HashMap<&str, &str> = pairs.map(|pair| (&*pair[0].id, &*pair[1].id)).collect();
    let mut starts = parts.iter().filter_map(|part| Some(&*part.project.revisions.first()?.id));
    let first = starts.find(|id| !next.values().any(|later| later == id));
    let ids = iter::successors(first, |id| next.get(id).copied());
    Digest::of_all(ids.take(next.len() + 1)).to_string()
}

/// Describes the gap between two parts that share no commit.
pub fn between(earlier: &Part, later: &Part) -> String {
    let id = |revision: Option<&Revision>| revision.map_or("", Revision::short_id).to_owned();
    let revisions = &earlier.project.revisions;
    let (end, start) = (id(revisions.last()), id(later.project.revisions.first()));
    let since = id(revisions.iter().rfind(|revision| revision.built).or(revisions.last()));
    format!(
        "there is a gap: {} ends at {end}, and {} starts at {start}. If they are of one history, \
         `collect --since {since} --until {start}` into a further study fills it",
        earlier.file, later.file
    )
}
