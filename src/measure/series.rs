//! How much of a suite each technique selects, revision by revision.

use std::collections::BTreeMap;

use super::ranking::impacts_by;
use super::{Impact, Sample, Silence, Spot, impacts, percent};
use crate::select::{Change, Ignored, Selection, Technique, Verdict};
use crate::study::{Position, Project, Suite, named_enum};

/// Some tests, and how long they take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount {
    pub tests: usize,
    /// Unknown if any one duration is.
    pub time_ms: Option<u64>,
}

impl Amount {
    pub const NONE: Self = Self { tests: 0, time_ms: Some(0) };

    pub fn one(duration_ms: Option<u32>) -> Self {
        Self { tests: 1, time_ms: duration_ms.map(u64::from) }
    }

    pub fn plus(self, other: Self) -> Self {
        let time_ms = self.time_ms.zip(other.time_ms).map(|(some, more)| some + more);
        Self { tests: self.tests + other.tests, time_ms }
    }

    pub fn add(self, verdict: &Verdict) -> Self {
        self.plus(Self::one(verdict.duration_ms))
    }
}

named_enum! {
    /// The ways to sum a history up as one share.
    pub enum Ratio {
        /// As in Dini et al. (2016): it keeps the first commit and drops those that select nothing.
        Paper = "paper",
        Pooled = "pooled",
        /// Over the revisions at which every duration is known.
        Time = "time",
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Counts {
    pub available: Amount,
    selected: [Amount; Technique::ALL.len()],
    silence: [Option<Silence>; Technique::ALL.len()],
    /// Every test is new at a revision that has no baseline.
    pub is_first: bool,
}

impl Counts {
    pub fn selected(&self, technique: Technique) -> Amount {
        self.selected[technique as usize]
    }

    /// Why nothing is selected, if so.
    pub fn silence(&self, technique: Technique) -> Option<Silence> {
        self.silence[technique as usize]
    }

    pub fn ratio_pct(&self, technique: Technique) -> Option<f64> {
        percent(self.selected(technique).tests as f64, self.available.tests as f64)
    }

    /// What the revision adds to a ratio in per cent, above and below the line, if it counts.
    pub fn part(&self, ratio: Ratio, technique: Technique) -> Option<(f64, f64)> {
        let (selected, all) = (self.selected(technique), self.available);
        let (above, below) = match ratio {
            Ratio::Paper => {
                return Some((self.ratio_pct(technique).filter(|pct| *pct > 0.0)?, 1.0));
            }
            _ if self.is_first => return None,
            Ratio::Pooled => (selected.tests as f64, all.tests as f64),
            Ratio::Time => (selected.time_ms? as f64, all.time_ms? as f64),
        };
        (below > 0.0).then_some((100.0 * above, below))
    }
}

#[derive(Default)]
pub struct Series {
    /// `None` for a revision that did not build, or at which the suite is not recorded.
    pub counts: Vec<Option<Counts>>,
    /// What the changes to each file and each method selected.
    pub hot_spots: BTreeMap<Spot, Vec<(Position, Impact)>>,
    /// The change that selects most. Absent where new tests are more, or nothing is selected.
    pub main_changes: BTreeMap<(Position, Technique), Change>,
}

impl Series {
    pub fn of(project: &Project, suite: &Suite, ignored: &Ignored) -> Self {
        let mut series = Self::default();
        for (position, revision) in project.revisions.iter().enumerate() {
            let selection = Selection::of(project, suite, position, ignored);
            series.counts.push(selection.as_ref().map(|selection| Counts {
                available: selection.verdicts.iter().fold(Amount::NONE, Amount::add),
                selected: std::array::from_fn(|index| {
                    selection.selected(Technique::ALL[index]).fold(Amount::NONE, Amount::add)
                }),
                silence: std::array::from_fn(|index| {
                    Silence::of(project, suite, position, selection, Technique::ALL[index])
                }),
                is_first: revision.baseline.is_none(),
            }));
            selection.inspect(|selection| series.add_changes(selection, position));
        }
        series
    }

    fn add_changes(&mut self, selection: &Selection, position: Position) {
        if selection.changes.is_empty() {
            return;
        }
        let files = impacts_by(selection, |change| Some(Spot::whole(&change.subject)));
        for (spot, impact) in files.chain(impacts_by(selection, Spot::method_of)) {
            self.hot_spots.entry(spot).or_default().push((position, impact));
        }
        let impacts = impacts(selection);
        for &technique in Technique::ALL {
            let top = (0..impacts.len()).rev().max_by_key(|&at| impacts[at].weight(technique));
            let selecting = top.filter(|&top| impacts[top].of(technique).tests > 0);
            if let Some(change) = selecting.and_then(|top| selection.changes.get(top)) {
                self.main_changes.insert((position, technique), change.clone());
            }
        }
    }

    pub fn built(&self) -> impl Iterator<Item = (Position, &Counts)> {
        self.counts.iter().enumerate().filter_map(|(at, counts)| Some((at, counts.as_ref()?)))
    }

    /// The revisions that built and have a baseline.
    pub fn compared(&self) -> impl Iterator<Item = (Position, &Counts)> {
        self.built().filter(|(_, counts)| !counts.is_first)
    }

    pub fn ratio_pct(&self, ratio: Ratio, technique: Technique) -> Sample {
        self.built().filter_map(|(_, counts)| counts.part(ratio, technique)).collect()
    }

    pub fn no_selection_pct(&self, technique: Technique) -> Sample {
        let are_empty = self.built().map(|(_, counts)| counts.selected(technique).tests == 0);
        Sample::for_mean(are_empty.map(|is_empty| 100.0 * f64::from(is_empty)))
    }

    /// Summed over the revisions after the first.
    pub fn selections(&self, technique: Technique) -> Amount {
        self.compared()
            .map(|(_, counts)| counts.selected(technique))
            .fold(Amount::NONE, Amount::plus)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::select::Technique::{File, Method};
    use crate::study::toy;

    /// Of ten tests that take 100 ms.
    pub fn series(rows: &[Option<(usize, u64)>]) -> Series {
        let counts = rows.iter().enumerate().map(|(index, row)| {
            row.map(|(tests, time_ms)| Counts {
                available: Amount { tests: 10, time_ms: Some(100) },
                selected: [Amount { tests, time_ms: Some(time_ms) }; _],
                silence: [None; _],
                is_first: index == 0,
            })
        });
        Series { counts: counts.collect(), ..Series::default() }
    }

    #[test]
    fn each_ratio_has_its_own_denominator() {
        let series = series(&[Some((10, 100)), Some((0, 0)), None, Some((2, 60)), Some((3, 30))]);
        let ratio = |ratio| series.ratio_pct(ratio, File).value();
        assert_eq!(ratio(Ratio::Paper), Some(50.0));
        assert_eq!(series.no_selection_pct(File).value(), Some(25.0));
        assert_eq!(ratio(Ratio::Pooled), Some(100.0 * 5.0 / 30.0));
        assert_eq!(ratio(Ratio::Time), Some(30.0));
    }

    #[test]
    fn a_ratio_over_no_commits_is_unknown_and_not_zero() {
        assert_eq!(series(&[Some((10, 100))]).ratio_pct(Ratio::Pooled, File).value(), None);
        assert_eq!(series(&[None]).no_selection_pct(File).value(), None);
    }

    proptest! {
        #![proptest_config(toy::seeded(30))]

        #[test]
        fn a_hot_spot_counts_each_test_that_its_changes_reach_once(history in toy::histories()) {
            let project = toy::project("toy", &history);
            let series = Series::of(&project, &project.suites[0], &[].into());
            for (spot, commits) in &series.hot_spots {
                for (position, impact) in commits {
                    let selection = Selection::of(&project, &project.suites[0], *position, &[].into()).unwrap();
                    let is_there = |change: &Change| {
                        Spot::whole(&change.subject) == *spot || Spot::method_of(change).as_ref() == Some(spot)
                    };
                    for technique in [File, Method] {
                        let reached = selection.verdicts.iter().filter(|verdict| {
                            let mut changes = verdict.reasons(technique).iter().filter_map(|reason| reason.change());
                            changes.any(|change| is_there(&selection.changes[change]))
                        });
                        prop_assert_eq!(impact.of(technique).tests, reached.count());
                    }
                }
            }
        }
    }
}
