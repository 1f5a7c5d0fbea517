//! Makes the figures of several techniques rest on the same commits.
//!
//! An imported technique may be known at only some commits. Its ratio over those says nothing about
//! another technique's ratio over all of them.

use std::collections::BTreeSet;

use super::series::Series;
use crate::select::Technique;
use crate::study::Position;

/// The commits at which some techniques are set side by side.
pub struct CommonCommits {
    pub positions: BTreeSet<Position>,
    /// The number of commits at which the best-known technique is known.
    pub most: usize,
    /// The techniques that are known at too few commits to be among the others.
    pub left_out: Vec<Technique>,
}

impl CommonCommits {
    /// Returns `None` if all the techniques that the series knows are known at the same commits.
    ///
    /// Unless the user has named the techniques, one that would leave the others no more than half of
    /// their commits is left out.
    pub fn find(series: &Series, techniques: &[Technique], are_named: bool) -> Option<Self> {
        let mut known: Vec<(Technique, BTreeSet<Position>)> = Vec::new();
        for &technique in techniques.iter().filter(|technique| series.knows(**technique)) {
            known.push((technique, series.known(technique).map(|(at, _)| at).collect()));
        }
        known.sort_by_key(|(_, positions)| std::cmp::Reverse(positions.len()));
        let (_, widest) = known.first()?;
        if known.iter().all(|(_, positions)| positions == widest) {
            return None;
        }
        let mut common =
            Self { positions: widest.clone(), most: widest.len(), left_out: Vec::new() };
        for (technique, positions) in &known {
            let shared = &common.positions & positions;
            if are_named || 2 * shared.len() > common.most {
                common.positions = shared;
            } else {
                common.left_out.push(*technique);
            }
        }
        Some(common)
    }

    /// The counts of the series at these commits alone.
    pub fn narrow(&self, series: &Series) -> Series {
        let mut counts = series.counts.clone();
        counts.retain(|(technique, position), _| {
            self.positions.contains(position) && !self.left_out.contains(technique)
        });
        Series { counts, ..Series::default() }
    }
}
