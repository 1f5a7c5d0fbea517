//! How much of a suite each technique selects, revision by revision.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::course::CodeChange;
use super::ranking::{Groups, Sources, Sum, Tab};
use super::{Course, Impact, MainChange, Sample, Silence, Spot, percent};
use crate::select::{self, Change, Ground, Ignored, Plan, Technique, Techniques};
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

/// One technique at one revision.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Counts {
    pub available: Amount,
    pub selected: Amount,
    /// Why nothing is selected, if so.
    pub silence: Option<Silence>,
    /// Every test is new at a revision that has no baseline.
    pub is_first: bool,
}

impl Counts {
    pub fn ratio_pct(&self) -> Option<f64> {
        percent(self.selected.tests as f64, self.available.tests as f64)
    }

    /// What the revision adds to a ratio in per cent, above and below the line, if it counts.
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

#[derive(Default)]
pub struct Series {
    /// `None` for a revision that did not build, or at which the suite is not recorded.
    pub available: Vec<Option<Amount>>,
    /// Only where the technique is known.
    pub counts: BTreeMap<(Technique, Position), Counts>,
    /// What the changes to each file and each method selected.
    pub hot_spots: BTreeMap<Spot, Vec<(Position, Impact)>>,
    /// What selects most. Absent where nothing is selected, or the technique gives no reasons.
    pub main_changes: BTreeMap<(Position, Technique), MainChange>,
}

/// What a sweep has found at one revision.
struct Count<'c> {
    position: Position,
    changes: Vec<&'c Change>,
    selected: Tab,
    /// Those that would select if nothing were ignored.
    willing: Techniques,
    sources: Sources,
    /// Files, and methods.
    spots: [(Vec<Spot>, Groups); 2],
}

impl<'c> Count<'c> {
    fn new(position: Position, changes: Vec<&'c Change>) -> Self {
        let file = |change: &Change| Some(Spot::whole(&change.subject));
        let spots = [file, Spot::method_of].map(|spot_of| {
            let mut spots = IndexSet::<Spot, foldhash::fast::RandomState>::default();
            let group = |change: &&Change| Some(spots.insert_full(spot_of(change)?).0 as u32);
            let groups = Groups::new(changes.iter().map(group).collect());
            (spots.into_iter().collect(), groups)
        });
        let sources = Sources::new(changes.len());
        Self {
            position,
            changes,
            selected: Tab::default(),
            willing: Techniques::NONE,
            sources,
            spots,
        }
    }

    #[inline]
    fn add(&mut self, grounds: &[Ground], test: Sum) {
        self.selected.add(grounds.iter().map(|it| it.selecting()).collect(), test);
        self.willing = grounds.iter().map(|it| it.techniques).fold(self.willing, Techniques::or);
        self.sources.add(grounds, test);
        self.spots.iter_mut().for_each(|(_, groups)| groups.add(grounds, test));
    }
}

/// Keeps one of each change that several parts of a union share. They must be sorted by subject.
fn distinct_changes(all: Vec<Change>) -> Vec<Change> {
    let mut distinct: Vec<Change> = Vec::with_capacity(all.len());
    for change in all {
        let mut alike = distinct.iter().rev().take_while(|it| it.subject == change.subject);
        if !alike.any(|it| *it == change) {
            distinct.push(change);
        }
    }
    distinct
}

/// The indexes of the changes that only other parts of a union see. Each part has states of its
/// own, so these select none of its tests, even those that observed something of the same name.
fn foreign_changes(course: &Course, project: &Project, part: &Suite, at: &Count<'_>) -> Vec<usize> {
    let own = select::state_changes(project, part, at.position);
    let is_own = |change: &Change| {
        let found = own.binary_search_by(|it| it.subject.cmp(&change.subject));
        found.is_ok_and(|index| own[index] == *change)
    };
    let outside_program = course.0[at.position].changes.len()..at.changes.len();
    outside_program.filter(|index| !is_own(at.changes[*index])).collect()
}

/// The tests that are there at each revision.
fn available(parts: &[&Suite], revisions: usize) -> Vec<Amount> {
    let mut turnover = vec![[Sum::default(); 2]; revisions + 1];
    let histories = parts.iter().flat_map(|suite| suite.tests.histories());
    for (span, record) in histories.flat_map(|history| history.spans_from(0)) {
        turnover[span.start.min(revisions)][0].add(Sum::one(record.duration_ms));
        turnover[span.end.min(revisions)][1].add(Sum::one(record.duration_ms));
    }
    let mut present = Sum::default();
    let each = turnover.into_iter().map(|[come, gone]| {
        present.add(come);
        present.remove(gone);
        present.amount()
    });
    each.collect()
}

fn reported(parts: &[&Suite], technique: Technique, position: Position) -> Option<Amount> {
    parts.iter().try_fold(Amount::NONE, |sum, suite| {
        let tests = suite.reported.get(&technique)?.get(&position)?.tests.iter();
        let records = tests.filter_map(|test| suite.tests.get(position, test));
        Some(records.map(|it| Amount::one(it.duration_ms)).fold(sum, Amount::plus))
    })
}

impl Series {
    #[cfg(test)]
    pub fn of(project: &Project, suite: &Suite, ignored: &Ignored) -> Self {
        Self::along(&Course::of(project), project, &[suite], ignored)
    }

    /// Of the union of the `parts`, which need not be made for that.
    pub fn along(course: &Course, project: &Project, parts: &[&Suite], ignored: &Ignored) -> Self {
        let revisions = project.revisions.len();
        let known =
            (0..revisions).filter(|at| parts.iter().all(|suite| project.is_known(suite, *at)));
        let outside = |at: Position| {
            let mut all: Vec<Change> =
                parts.iter().flat_map(|it| select::state_changes(project, it, at)).collect();
            all.sort_by(|a, b| a.subject.cmp(&b.subject));
            (at, distinct_changes(all))
        };
        let outside: Vec<(Position, Vec<Change>)> = known.map(outside).collect();
        let counts = outside
            .iter()
            .map(|(at, own)| Count::new(*at, course.0[*at].changes.iter().chain(own).collect()));
        let (mut counts, mut grounds): (Vec<Count<'_>>, _) = (counts.collect(), Vec::new());
        let is_derived = |technique: &Technique| parts.iter().all(|part| part.derives(*technique));
        let derived: Vec<Technique> = parts[0].derived().into_iter().filter(is_derived).collect();
        for suite in parts.iter().filter(|_| !derived.is_empty()) {
            let plan = |it: &Count<'_>| {
                Plan::new(project, suite, it.position, it.changes.iter().copied(), ignored)
            };
            let plans: Vec<Plan> = counts.iter().map(plan).collect();
            let foreign: Vec<Vec<usize>> =
                counts.iter().map(|count| foreign_changes(course, project, suite, count)).collect();
            select::sweep(suite, suite.tests.histories(), &plans, |meeting| {
                meeting.find_grounds(&mut grounds);
                let foreign = &foreign[meeting.indexes.1];
                if !foreign.is_empty() {
                    let is_own = |change: usize| foreign.binary_search(&change).is_err();
                    grounds.retain(|ground| ground.reason.change().is_none_or(is_own));
                }
                if !grounds.is_empty() {
                    counts[meeting.revision_index]
                        .add(&grounds, Sum::one(meeting.latest.duration_ms));
                }
            });
        }

        let mut series = Self { available: vec![None; revisions], ..Self::default() };
        let available = available(parts, revisions);
        for count in counts {
            let (position, impact) = (count.position, count.selected.impact());
            let (available, is_first) =
                (available[position], project.revisions[position].baseline.is_none());
            let code = if is_first { CodeChange::Observable } else { course.0[position].code };
            let mut add = |technique: Technique, selected: Amount, silence: Silence| {
                let silence = (selected.tests == 0).then_some(silence);
                series.counts.insert(
                    (technique, position),
                    Counts { available, selected, silence, is_first },
                );
            };
            for &technique in &derived {
                add(
                    technique,
                    impact.of(technique),
                    match count.willing.has(technique) {
                        true => Silence::Ignored,
                        false if parts[0].imported_from().is_some() => Silence::Unexplained,
                        false => Silence::after(code, technique),
                    },
                );
            }
            for &technique in parts[0].reported.keys() {
                reported(parts, technique, position)
                    .inspect(|it| add(technique, *it, Silence::Unexplained));
            }
            series.available[position] = Some(available);
            if impact != Impact::NONE {
                series.add_changes(count, &derived);
            }
        }
        series
    }

    fn add_changes(&mut self, count: Count<'_>, derived: &[Technique]) {
        let position = count.position;
        for (spots, groups) in count.spots {
            let impacts = spots.into_iter().zip(groups.tabs.iter().map(Tab::impact));
            for (spot, impact) in impacts.filter(|(_, impact)| *impact != Impact::NONE) {
                self.hot_spots.entry(spot).or_default().push((position, impact));
            }
        }
        let impacts = count.sources.impacts();
        for &technique in derived {
            if let Some((main, _)) = MainChange::find(&count.changes, &impacts, technique) {
                self.main_changes.insert((position, technique), main);
            }
        }
    }

    pub fn at(&self, position: Position, technique: Technique) -> Option<Counts> {
        self.counts.get(&(technique, position)).copied()
    }

    /// The revisions at which the technique is known.
    pub fn known(&self, technique: Technique) -> impl Iterator<Item = (Position, &Counts)> {
        let all = self.counts.range((technique, 0)..=(technique, Position::MAX));
        all.map(|((_, position), counts)| (*position, counts))
    }

    pub fn knows(&self, technique: Technique) -> bool {
        self.known(technique).next().is_some()
    }

    /// Those of them that have a baseline.
    pub fn compared(&self, technique: Technique) -> impl Iterator<Item = (Position, &Counts)> {
        self.known(technique).filter(|(_, counts)| !counts.is_first)
    }

    pub fn ratio_pct(&self, ratio: Ratio, technique: Technique) -> Sample {
        self.known(technique).filter_map(|(_, counts)| counts.part(ratio)).collect()
    }

    pub fn no_selection_pct(&self, technique: Technique) -> Sample {
        let are_empty = self.known(technique).map(|(_, counts)| counts.selected.tests == 0);
        Sample::for_mean(are_empty.map(|is_empty| 100.0 * f64::from(is_empty)))
    }

    /// Summed over the revisions after the first.
    pub fn selections(&self, technique: Technique) -> Option<usize> {
        self.knows(technique)
            .then(|| self.compared(technique).map(|(_, it)| it.selected.tests).sum())
    }

    /// Over the revisions after the first at which both are known.
    pub fn spared_pct(&self, coarse: Technique, fine: Technique) -> Option<f64> {
        let both = self
            .compared(coarse)
            .filter_map(|(at, it)| Some((it.selected.tests, self.at(at, fine)?.selected.tests)));
        let (coarse, fine) = both.fold((0, 0), |sums, it| (sums.0 + it.0, sums.1 + it.1));
        super::spared_pct(coarse, fine)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::select::Selection;
    use crate::study::toy;

    /// Of ten tests that take 100 ms.
    pub fn series(rows: &[Option<(usize, u64)>]) -> Series {
        let counts = rows.iter().enumerate().filter_map(|(index, row)| {
            let selected = row.map(|(tests, ms)| Amount { tests, time_ms: Some(ms) })?;
            let available = Amount { tests: 10, time_ms: Some(100) };
            Some((
                (Technique::FILE, index),
                Counts { available, selected, silence: None, is_first: index == 0 },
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
        fn one_sweep_counts_what_each_revision_selects_alone(history in toy::histories(), is_of_versions: bool) {
            let mut project = toy::project("toy", &history);
            for revision in project.revisions.iter_mut().skip(1).filter(|_| is_of_versions && history[0].builds) {
                revision.baseline = Some(0);
            }
            let ignored = [crate::study::Cause::Resource].into();
            let series = Series::of(&project, &project.suites[0], &ignored);
            for (position, counts) in series.available.iter().enumerate() {
                let alone = Selection::of(&project, &project.suites[0], position, &ignored);
                prop_assert_eq!(counts.is_some(), alone.is_some());
                let Some((counts, alone)) = counts.zip(alone) else { continue };
                let amount = |technique: Option<Technique>| {
                    let chosen = alone.verdicts.iter().filter(|it| technique.is_none_or(|by| it.is_selected(by)));
                    chosen.map(|it| Amount::one(it.duration_ms)).fold(Amount::NONE, Amount::plus)
                };
                prop_assert_eq!(counts, amount(None));
                for &technique in Technique::BUILT_IN {
                    prop_assert_eq!(series.at(position, technique).unwrap().selected, amount(Some(technique)));
                }
            }
        }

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
                    for technique in [Technique::FILE, Technique::METHOD] {
                        let reached = selection.verdicts.iter().filter(|verdict| {
                            let mut changes = verdict.reasons(technique).filter_map(|reason| reason.change());
                            changes.any(|change| is_there(&selection.changes[change]))
                        });
                        prop_assert_eq!(impact.of(technique).tests, reached.count());
                    }
                }
            }
        }
    }
}
