//! What each change of a revision selects.

use std::collections::BTreeMap;

use super::Amount;
use crate::select::{Change, Reason, Selection, Technique};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Impact([Amount; Technique::ALL.len()]);

impl Impact {
    pub const NONE: Self = Self([Amount::NONE; Technique::ALL.len()]);

    pub fn of(&self, technique: Technique) -> Amount {
        self.0[technique as usize]
    }

    pub fn plus(self, other: &Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].plus(other.0[index])))
    }

    /// For ranking: by `technique`, with the others to break its ties.
    pub fn weight(&self, technique: Technique) -> Vec<Amount> {
        [technique].iter().chain(Technique::ALL).map(|each| self.of(*each)).collect()
    }
}

/// By [`Selection::source_of`].
pub fn impacts(selection: &Selection) -> Vec<Impact> {
    sum_up(selection, selection.changes.len() + 2, |reason| Some(selection.source_of(reason)))
}

/// Changes with the same key count as one. Those that select nothing are left out.
pub(super) fn impacts_by<K: Ord>(
    selection: &Selection,
    key: impl Fn(&Change) -> Option<K>,
) -> impl Iterator<Item = (K, Impact)> {
    let mut groups = BTreeMap::new();
    let mut group_of = |change: &Change| {
        let next = groups.len();
        Some(*groups.entry(key(change)?).or_insert(next))
    };
    let by_change: Vec<Option<usize>> = selection.changes.iter().map(&mut group_of).collect();
    let impacts = sum_up(selection, groups.len(), |reason| by_change[reason.change()?]);
    let all = groups.into_iter().map(move |(key, group)| (key, impacts[group]));
    all.filter(|(_, impact)| *impact != Impact::NONE)
}

/// A test counts once in a group, however many of its reasons fall into that.
fn sum_up(
    selection: &Selection,
    groups: usize,
    group_of: impl Fn(Reason) -> Option<usize>,
) -> Vec<Impact> {
    let mut impacts = vec![Impact::NONE; groups];
    for &technique in Technique::ALL {
        let mut last_counted = vec![None; groups];
        for (nth, verdict) in selection.verdicts.iter().enumerate() {
            let reasons = verdict.reasons(technique).iter();
            for group in reasons.filter_map(|reason| group_of(*reason)) {
                if last_counted[group].replace(nth) != Some(nth) {
                    let amount = &mut impacts[group].0[technique as usize];
                    *amount = amount.add(verdict);
                }
            }
        }
    }
    impacts
}
