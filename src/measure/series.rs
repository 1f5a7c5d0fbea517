//! How much of a suite each technique selects, revision by revision.

use std::collections::BTreeMap;

use super::{impacts, mean, percent};
use crate::select::{Ignored, Selection, Technique, Verdict};
use crate::study::{Dependency, Position, Project, Suite};

/// Some tests, and how long they take.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Amount {
    pub tests: usize,
    /// Unknown if any one duration is.
    pub time_ms: Option<u64>,
}

impl Amount {
    pub const NONE: Self = Self { tests: 0, time_ms: Some(0) };

    pub fn add(self, verdict: &Verdict) -> Self {
        let time_ms =
            self.time_ms.zip(verdict.duration_ms).map(|(sum, more)| sum + u64::from(more));
        Self { tests: self.tests + 1, time_ms }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Counts {
    pub available: Amount,
    selected: [Amount; Technique::ALL.len()],
    /// Every test is new at a revision that has no baseline.
    pub is_first: bool,
}

impl Counts {
    pub fn selected(&self, technique: Technique) -> Amount {
        self.selected[technique as usize]
    }

    pub fn ratio_pct(&self, technique: Technique) -> Option<f64> {
        percent(self.selected(technique).tests as f64, self.available.tests as f64)
    }
}

/// What changes to one dependency selected under `file`, over the whole history.
#[derive(Debug, Clone, Copy)]
pub struct HotSpot {
    pub selections: usize,
    pub commits: usize,
    /// The most that one commit selected, and that commit.
    pub peak: (usize, Position),
}

pub struct Series {
    /// `None` for a revision that did not build, or at which the suite is not recorded.
    pub counts: Vec<Option<Counts>>,
    pub hot_spots: BTreeMap<Dependency, HotSpot>,
}

impl Series {
    pub fn of(project: &Project, suite: &Suite, ignored: &Ignored) -> Self {
        let mut series = Self { counts: Vec::new(), hot_spots: BTreeMap::new() };
        for (position, revision) in project.revisions.iter().enumerate() {
            let selection = Selection::of(project, suite, position, ignored);
            series.counts.push(selection.as_ref().map(|selection| Counts {
                available: selection.verdicts.iter().fold(Amount::NONE, Amount::add),
                selected: std::array::from_fn(|index| {
                    selection.selected(Technique::ALL[index]).fold(Amount::NONE, Amount::add)
                }),
                is_first: revision.baseline.is_none(),
            }));
            selection.inspect(|selection| series.add_hot_spots(selection, position));
        }
        series
    }

    fn add_hot_spots(&mut self, selection: &Selection, position: Position) {
        // Under `file`, all changes to one subject select the same tests.
        let by_subject: BTreeMap<&Dependency, usize> =
            (selection.changes.iter().zip(impacts(selection)))
                .map(|(change, impact)| (&change.subject, impact.of(Technique::File).tests))
                .filter(|(_, tests)| *tests > 0)
                .collect();
        for (subject, tests) in by_subject {
            let fresh = HotSpot { selections: 0, commits: 0, peak: (tests, position) };
            let spot = self.hot_spots.entry(subject.clone()).or_insert(fresh);
            spot.selections += tests;
            spot.commits += 1;
            spot.peak = spot.peak.max((tests, position));
        }
    }

    pub fn built(&self) -> impl Iterator<Item = &Counts> {
        self.counts.iter().flatten()
    }

    /// The revisions that built and have a baseline.
    pub fn compared(&self) -> impl Iterator<Item = (Position, &Counts)> {
        let built =
            self.counts.iter().enumerate().filter_map(|(at, counts)| Some((at, counts.as_ref()?)));
        built.filter(|(_, counts)| !counts.is_first)
    }

    /// The 2016 paper's ratio: it keeps the first commit and drops those that select nothing.
    pub fn selection_ratio_pct(&self, technique: Technique) -> Option<f64> {
        let ratios = self.built().filter_map(|counts| counts.ratio_pct(technique));
        mean(&ratios.filter(|ratio| *ratio > 0.0).collect::<Vec<_>>())
    }

    pub fn no_selection_pct(&self, technique: Technique) -> Option<f64> {
        let empty = self.built().filter(|counts| counts.selected(technique).tests == 0);
        percent(empty.count() as f64, self.built().count() as f64)
    }

    pub fn selections(&self, technique: Technique) -> usize {
        self.compared().map(|(_, counts)| counts.selected(technique).tests).sum()
    }

    pub fn pooled_ratio_pct(&self, technique: Technique) -> Option<f64> {
        let available: usize = self.compared().map(|(_, counts)| counts.available.tests).sum();
        percent(self.selections(technique) as f64, available as f64)
    }

    /// Over the revisions at which every duration is known.
    pub fn time_share_pct(&self, technique: Technique) -> Option<f64> {
        let times = self.compared().filter_map(|(_, counts)| {
            counts.selected(technique).time_ms.zip(counts.available.time_ms)
        });
        let (selected, all) = times.fold((0, 0), |(selected, all), (a, b)| (selected + a, all + b));
        percent(selected as f64, all as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(rows: &[Option<(usize, u64)>]) -> Series {
        let counts = rows.iter().enumerate().map(|(index, row)| {
            row.map(|(tests, time_ms)| Counts {
                available: Amount { tests: 10, time_ms: Some(100) },
                selected: [Amount { tests, time_ms: Some(time_ms) }; 2],
                is_first: index == 0,
            })
        });
        Series { counts: counts.collect(), hot_spots: BTreeMap::new() }
    }

    #[test]
    fn each_ratio_has_its_own_denominator() {
        let series = series(&[Some((10, 100)), Some((0, 0)), None, Some((2, 60)), Some((3, 30))]);
        assert_eq!(series.selection_ratio_pct(Technique::File), Some(50.0));
        assert_eq!(series.no_selection_pct(Technique::File), Some(25.0));
        assert_eq!(series.pooled_ratio_pct(Technique::File), Some(100.0 * 5.0 / 30.0));
        assert_eq!(series.time_share_pct(Technique::File), Some(30.0));
    }

    #[test]
    fn a_ratio_over_no_commits_is_unknown_and_not_zero() {
        assert_eq!(series(&[Some((10, 100))]).pooled_ratio_pct(Technique::File), None);
        assert_eq!(series(&[None]).no_selection_pct(Technique::File), None);
    }
}
