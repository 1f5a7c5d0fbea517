//! How alike tests must be to share a group.

use std::str::FromStr;

use anyhow::{Context, Result};

/// One press of a key changes the likeness by so many points.
const STEP: u8 = 5;

/// A likeness is a threshold in whole per cent. Of the classes that any one test of a group uses, at
/// least that share is used by all tests of the group.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likeness(u8);

impl Likeness {
    /// Only tests with exactly the same dependencies are alike.
    pub const EQUAL: Self = Self(100);
    /// The threshold at which the map of clusters opens.
    pub const USUAL: Self = Self(80);

    /// The thresholds that the keys step through, from the strictest to the loosest.
    pub fn steps() -> impl Iterator<Item = Self> {
        (0..=100).rev().step_by(STEP.into()).map(Self)
    }

    pub fn percent(self) -> u8 {
        self.0
    }

    pub fn stricter(self) -> Self {
        Self((self.0 + STEP).min(100))
    }

    pub fn looser(self) -> Self {
        Self(self.0.saturating_sub(STEP))
    }
}

impl FromStr for Likeness {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let percent = text.trim().trim_end_matches('%').trim_end().parse().ok();
        let percent = percent.filter(|percent| *percent <= 100);
        percent.map(Self).context("give a whole number of per cent from 0 to 100, such as 90")
    }
}
