//! How much of a suite each technique selects, revision by revision.

use std::collections::BTreeMap;

use super::total::TestTotal;
use crate::measure::{
    CodeLocation, EmptySelectionReason, Impact, MainChange, RatioEstimate, percent,
};
use crate::select::Technique;
use crate::study::{Named, Position, Study};

/// The ways to sum a history up as one share.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = Ratio::unknown_name)]
pub enum Ratio {
    /// As in Dini et al. (2016): it keeps the first commit and drops those that select nothing.
    Paper,
    Pooled,
    /// Over the revisions at which every duration is known.
    Time,
}

/// The tests that are available at one revision, and those that one technique selects.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Counts {
    pub available: TestTotal,
    pub selected: TestTotal,
    /// Why nothing is selected, if so.
    pub empty_reason: Option<EmptySelectionReason>,
    /// Every test is new at a revision that has no baseline.
    pub is_first: bool,
}

impl Counts {
    pub fn ratio_pct(&self) -> Option<f64> {
        percent(self.selected.tests as f64, self.available.tests as f64)
    }

    /// What the revision adds to the numerator and the denominator of a ratio in per cent. `None`
    /// if the ratio leaves the revision out.
    pub fn part(&self, ratio: Ratio) -> Option<(f64, f64)> {
        let (selected, all) = (self.selected, self.available);
        let (above, below) = match ratio {
            Ratio::Paper => {
                return Some((self.ratio_pct().filter(|pct| *pct > 0.0)?, 1.0));
            }
            _ if self.is_first => return None,
            Ratio::Pooled => (selected.tests as f64, all.tests as f64),
            Ratio::Time => (selected.time_ms? as f64, all.time_ms? as f64),
        };
        (below > 0.0).then_some((100.0 * above, below))
    }
}

/// What each technique selects of one suite at each revision. `counting` works it out.
#[derive(Clone, Default)]
pub struct Series {
    /// `None` for a revision that did not build, or at which the suite is not recorded.
    pub available: Vec<Option<TestTotal>>,
    /// Only where the technique is known.
    pub counts: BTreeMap<(Technique, Position), Counts>,
    /// What the changes to each file and each method selected.
    pub hot_spots: BTreeMap<CodeLocation, Vec<(Position, Impact)>>,
    /// What selects most. Absent where nothing is selected, or the technique gives no reasons.
    pub main_changes: BTreeMap<(Position, Technique), MainChange>,
}

/// All that is known of a study before its tests are read.
pub struct StudySummary {
    /// Its projects have revisions and suites, but no programs and no tests.
    pub study: Study,
    /// The counts of each suite of each project, with no cause ignored. They have no causes and no
    /// reasons for an empty selection.
    pub series: Vec<Vec<Series>>,
}

impl Series {
    pub fn at(&self, position: Position, technique: Technique) -> Option<Counts> {
        self.counts.get(&(technique, position)).copied()
    }

    /// A copy in which the selections are known only at the revisions that `counts` accepts.
    pub fn only_at(&self, counts: impl Fn(Position) -> bool) -> Self {
        let mut copy = self.clone();
        copy.counts.retain(|(_, position), _| counts(*position));
        copy.main_changes.retain(|(position, _), _| counts(*position));
        copy.hot_spots.retain(|_, commits| {
            commits.retain(|(position, _)| counts(*position));
            !commits.is_empty()
        });
        copy
    }

    /// The revisions at which the technique is known.
    pub fn known(&self, technique: Technique) -> impl Iterator<Item = (Position, &Counts)> {
        let all = self.counts.range((technique, Position::FIRST)..=(technique, Position::MAX));
        all.map(|((_, position), counts)| (*position, counts))
    }

    pub fn knows(&self, technique: Technique) -> bool {
        self.known(technique).next().is_some()
    }

    /// The known revisions that have a baseline: all but the first.
    pub fn compared(&self, technique: Technique) -> impl Iterator<Item = (Position, &Counts)> {
        self.known(technique).filter(|(_, counts)| !counts.is_first)
    }

    pub fn ratio_pct(&self, ratio: Ratio, technique: Technique) -> RatioEstimate {
        self.known(technique).filter_map(|(_, counts)| counts.part(ratio)).collect()
    }

    pub fn no_selection_pct(&self, technique: Technique) -> RatioEstimate {
        let are_empty = self.known(technique).map(|(_, counts)| counts.selected.tests == 0);
        RatioEstimate::for_mean(are_empty.map(|is_empty| 100.0 * f64::from(is_empty)))
    }

    /// The selected tests, summed over the revisions after the first.
    pub fn selections(&self, technique: Technique) -> Option<usize> {
        self.knows(technique)
            .then(|| self.compared(technique).map(|(_, it)| it.selected.tests).sum())
    }

    /// The share of the coarse technique's selections that the fine one does without, over the
    /// revisions after the first at which both are known.
    pub fn spared_pct(&self, coarse: Technique, fine: Technique) -> Option<f64> {
        let (mut by_coarse, mut by_fine) = (0, 0);
        for (position, counts) in self.compared(coarse) {
            if let Some(finer) = self.at(position, fine) {
                by_coarse += counts.selected.tests;
                by_fine += finer.selected.tests;
            }
        }
        crate::measure::spared_pct(by_coarse, by_fine)
    }
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::select::{Change, Selection};
    use crate::study::toy;

    /// Of ten tests that take 100 ms.
    pub fn series(rows: &[Option<(usize, u64)>]) -> Series {
        let counts = rows.iter().enumerate().filter_map(|(index, row)| {
            let selected = row.map(|(tests, ms)| TestTotal { tests, time_ms: Some(ms) })?;
            let available = TestTotal { tests: 10, time_ms: Some(100) };
            Some((
                (Technique::FILE, Position::new(index)),
                Counts { available, selected, empty_reason: None, is_first: index == 0 },
            ))
        });
        Series { counts: counts.collect(), ..Series::default() }
    }

    #[test]
    fn each_ratio_has_its_own_denominator() {
        let series = series(&[Some((10, 100)), Some((0, 0)), None, Some((2, 60)), Some((3, 30))]);
        let ratio = |ratio| series.ratio_pct(ratio, Technique::FILE).value();
        assert_eq!(ratio(Ratio::Paper), Some(50.0));
        assert_eq!(series.no_selection_pct(Technique::FILE).value(), Some(25.0));
        assert_eq!(ratio(Ratio::Pooled), Some(100.0 * 5.0 / 30.0));
        assert_eq!(ratio(Ratio::Time), Some(30.0));
    }

    #[test]
    fn a_ratio_over_no_commits_is_unknown_and_not_zero() {
        assert_eq!(
            series(&[Some((10, 100))]).ratio_pct(Ratio::Pooled, Technique::FILE).value(),
            None
        );
        assert_eq!(series(&[None]).no_selection_pct(Technique::FILE).value(), None);
    }

    proptest! {
        #![proptest_config(toy::seeded(30))]

        #[test]
        fn one_sweep_counts_what_each_revision_selects_alone(history in toy::histories(), is_of_variants: bool) {
            let mut project = toy::project("toy", &history);
            if is_of_variants && history[0].builds {
                for revision in &mut project.revisions[1..] {
                    revision.baseline = Some(Position::FIRST);
                }
            }
            let ignored = [crate::study::Cause::Resource].into();
            let series = Series::of(&project, &project.suites[0], &ignored);
            for (position, counts) in Position::enumerate(&series.available) {
                let alone = Selection::of(&project, &project.suites[0], position, &ignored);
                prop_assert_eq!(counts.is_some(), alone.is_some());
                let Some((counts, alone)) = counts.zip(alone) else { continue };
                let amount = |technique: Option<Technique>| {
                    let chosen = alone.test_selections.iter().filter(|it| technique.is_none_or(|by| it.is_selected(by)));
                    chosen.map(|it| TestTotal::one(it.duration_ms)).fold(TestTotal::NONE, TestTotal::plus)
                };
                prop_assert_eq!(counts, amount(None));
                for &technique in toy::TECHNIQUES {
                    prop_assert_eq!(series.at(position, technique).unwrap().selected, amount(Some(technique)));
                }
            }
        }

        #[test]
        fn a_hot_spot_counts_each_test_that_its_changes_reach_once(history in toy::histories()) {
            let project = toy::project("toy", &history);
            let series = Series::of(&project, &project.suites[0], &[].into());
            for (location, commits) in &series.hot_spots {
                for (position, impact) in commits {
                    let selection = Selection::of(&project, &project.suites[0], *position, &[].into()).unwrap();
                    let is_there = |change: &Change| {
                        CodeLocation::whole(&change.subject) == *location || CodeLocation::method_of(change).as_ref() == Some(location)
                    };
                    for technique in [Technique::FILE, Technique::METHOD] {
                        let reached = selection.test_selections.iter().filter(|test_selection| {
                            let mut changes = test_selection.reasons(technique).filter_map(|reason| reason.change());
                            changes.any(|change| is_there(&selection.changes[change]))
                        });
                        prop_assert_eq!(impact.of(technique).tests, reached.count());
                    }
                }
            }
        }
    }
}
