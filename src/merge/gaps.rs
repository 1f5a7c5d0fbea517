//! Names what is missing from the parts of a project.

use anyhow::{Result, ensure};

use super::Part;
use crate::study::{Project, Revision, ShardLabel};
use crate::text;

const MAX_NAMED_SHARDS: usize = 20;

/// The shards that are not among the parts. They are no loss if other parts hold their commits.
pub struct MissingShards {
    /// The label of one of the shards that are there.
    label: ShardLabel,
    pub message: String,
}

impl MissingShards {
    /// Fails unless the joined project has the whole window without those shards.
    pub fn check_replaced_in(&self, project: &Project) -> Result<()> {
        let ids: Vec<String> = project.revisions.iter().map(|it| it.id.to_string()).collect();
        ensure!(self.label.is_part_of(&ids), "{}", self.message);
        Ok(())
    }
}

/// Fails if a shard is unfinished, and returns the missing ones. Shards say what they are, so even a
/// missing first or last one shows.
pub fn check_shards(parts: &[Part]) -> Result<Option<MissingShards>> {
    let shards: Vec<(&Part, ShardLabel)> =
        parts.iter().filter_map(|part| Some((part, part.project.shard.clone()?))).collect();
    let Some((first, like)) = shards.first() else { return Ok(None) };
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
    ensure!(gaps.is_empty(), describe(&gaps));

    let is_missing = |number: &usize| shards.iter().all(|(_, it)| it.shard.number != *number);
    let missing: Vec<usize> = (1..=like.shard.of).filter(is_missing).collect();
    let mut names: Vec<String> = missing
        .iter()
        .take(MAX_NAMED_SHARDS)
        .map(|number| format!("{number}/{}", like.shard.of))
        .collect();
    if missing.len() > MAX_NAMED_SHARDS {
        names.push(format!("{} more", missing.len() - MAX_NAMED_SHARDS));
    }
    let gap = match missing.len() {
        0 => return Ok(None),
        1 => format!("shard {} is missing", names[0]),
        _ => format!("shards {} are missing", text::enumerate(&names)),
    };
    Ok(Some(MissingShards { label: like.clone(), message: describe(&[gap]) }))
}

fn describe(gaps: &[String]) -> String {
    format!("there is a gap: {}. `collect --shard` fills it", gaps.join("; "))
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
