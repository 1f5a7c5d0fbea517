//! Tells which names mean the same commit, as an id may be abbreviated and in either letter case.

use crate::study::Position;
use std::collections::BTreeMap;

use anyhow::{Result, bail};

use crate::study::Project;

/// git takes no shorter abbreviation.
const SHORTEST_ID_LENGTH: usize = 4;
const USUAL_ID_LENGTH: usize = 7;
const FULL_ID_LENGTH: usize = 40;

pub fn is_commit_id(name: &str) -> bool {
    name.len() >= USUAL_ID_LENGTH && is_hexadecimal(name)
}

fn is_hexadecimal(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Numbers are left alone, so that build 1234567 is no abbreviation of build 12345678.
fn abbreviates(short: &str, long: &str) -> bool {
    let has_letter = |id: &str| id.bytes().any(|byte| byte.is_ascii_alphabetic());
    if !is_commit_id(long) || !long.starts_with(short) {
        return false;
    }
    if short.len() >= USUAL_ID_LENGTH {
        long.len() >= FULL_ID_LENGTH || has_letter(long)
    } else {
        short.len() >= SHORTEST_ID_LENGTH && long.len() >= FULL_ID_LENGTH && has_letter(short)
    }
}

/// An id in lower case, as git prints it. Any other name stays as it is.
pub fn normalised(name: &str) -> String {
    if is_commit_id(name) { name.to_ascii_lowercase() } else { name.to_owned() }
}

/// A number for each of some revisions, which any spelling of a revision's name finds.
#[derive(Default)]
pub struct CommitIndex(BTreeMap<String, usize>);

impl CommitIndex {
    /// The position of each revision of the project.
    pub fn of_project(project: &Project) -> Self {
        let mut index = Self::default();
        for (position, revision) in Position::enumerate(&project.revisions) {
            index.insert(&revision.id, position.index());
        }
        index
    }

    pub fn insert(&mut self, name: &str, number: usize) {
        self.0.entry(normalised(name)).or_insert(number);
    }

    /// Fails if the name is the start of two ids.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        if let Some(number) = self.0.get(&normalised(name)) {
            return Ok(Some(*number));
        }
        if !is_hexadecimal(name) {
            return Ok(None);
        }
        let id = name.to_ascii_lowercase();
        let same_start = self.0.range(id.clone()..).take_while(|(known, _)| known.starts_with(&id));
        let mut longer = same_start.filter(|(known, _)| abbreviates(&id, known));
        match (longer.next(), longer.next()) {
            (Some((one, _)), Some((other, _))) => {
                bail!("{name} is the start of both {one} and {other}; write it in full")
            }
            (Some((_, number)), None) => Ok(Some(*number)),
            (None, _) => {
                let starts = (0..id.len().min(FULL_ID_LENGTH)).rev().map(|length| &id[..length]);
                let mut shorter = starts.filter(|start| abbreviates(start, &id));
                Ok(shorter.find_map(|start| self.0.get(start).copied()))
            }
        }
    }
}

/// For each name, the longest spelling of the same commit among them all.
pub fn longest_spellings(names: &[String]) -> Result<Vec<String>> {
    let mut longest_first: Vec<usize> = (0..names.len()).collect();
    longest_first.sort_by_key(|index| std::cmp::Reverse(names[*index].len()));
    let mut seen = CommitIndex::default();
    let mut spellings = vec![String::new(); names.len()];
    for index in longest_first {
        let longest = seen.find(&names[index])?.unwrap_or(index);
        seen.insert(&names[longest], longest);
        spellings[index] = normalised(&names[longest]);
    }
    Ok(spellings)
}
