//! A contiguous part of a window of commits, which is collected apart from the others.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use serde::{Deserialize, Serialize};

use super::Digest;

const MOST: usize = 1_000_000;

/// One of several even parts of a window of commits, such as the second of eight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub number: usize,
    pub of: usize,
}

impl Shard {
    /// The indexes of the shard's own commits in a window of that length. The first shard always
    /// has some, and later ones may not.
    pub fn part(self, commits: usize) -> Range<usize> {
        let bound = |shards: usize| (shards * commits).div_ceil(self.of);
        bound(self.number - 1)..bound(self.number)
    }

    pub fn is_last(self) -> bool {
        self.number == self.of
    }
}

impl std::str::FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, of)| number.trim().parse().ok().zip(of.trim().parse().ok()));
        let (number, of) = numbers.context("a shard is written as I/N, such as 2/8")?;
        ensure!((1..=MOST).contains(&of), "N must be from 1 to {MOST}");
        ensure!((1..=of).contains(&number), "I counts from 1 to N");
        Ok(Self { number, of })
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.number, self.of)
    }
}

/// What a shard's study says of itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShardLabel {
    pub shard: Shard,
    /// The id of the commit with which it is complete.
    pub end: String,
    /// Tells one window from another.
    pub window: String,
}

impl ShardLabel {
    /// Labels one shard of the window, which must not be empty.
    pub fn new(shard: Shard, window: &[String]) -> Self {
        let end = window[shard.part(window.len()).end - 1].clone();
        Self { shard, end, window: name_of(window) }
    }

    /// Whether those commits, in that order, are the window that the shard is a part of.
    pub fn is_part_of(&self, window: &[String]) -> bool {
        self.window == name_of(window)
    }
}

fn name_of(window: &[String]) -> String {
    Digest::of_all(window).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_are_even_and_cover_the_window_once() {
        for (commits, of) in [(100, 8), (7, 7), (3, 5), (1, 1)] {
            let parts: Vec<_> = (1..=of).map(|number| Shard { number, of }.part(commits)).collect();
            assert!(parts.iter().cloned().flatten().eq(0..commits));
            assert!(parts.iter().all(|part| part.len().abs_diff(commits / of) <= 1));
            assert!(!parts[0].is_empty());
        }
    }

    #[test]
    fn a_shard_is_a_number_from_one_to_the_count() {
        assert_eq!(" 02 / 8".parse::<Shard>().unwrap(), Shard { number: 2, of: 8 });
        for wrong in ["0/4", "5/4", "1/0", "2", "a/b", "-1/4", "1/99999999999"] {
            assert!(wrong.parse::<Shard>().is_err(), "{wrong}");
        }
    }
}
