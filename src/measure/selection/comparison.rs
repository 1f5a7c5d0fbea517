//! Two series of selections, commit by commit.

use crate::measure::statistics::SignedRank;
use crate::measure::statistics::differences::vargha_delaney;
use crate::measure::{RatioEstimate, Series};
use crate::select::Technique;
use crate::study::Position;

/// Far finer than one test of any suite, and far coarser than the error of a subtraction.
const RESOLUTION: f64 = 1e-10;

/// Two suites or techniques side by side: the share of tests that each selects, in per cent, at
/// each revision for which both know it.
pub struct Comparison {
    pub positions: Vec<Position>,
    pub sides: [Vec<f64>; 2],
    /// Whether the first revision is the history's first, at which both select everything.
    begins_with_first: bool,
}

impl Comparison {
    pub fn of(sides: [(&Series, Technique); 2]) -> Self {
        let shares = |position: Position| {
            let [a, b] = sides.map(|(series, technique)| {
                // A suite without tests selects none.
                Some(series.at(position, technique)?.ratio_pct().unwrap_or(0.0))
            });
            Some((position, a.zip(b)?))
        };
        let (positions, (a, b)): (Vec<Position>, _) =
            sides[0].0.known(sides[0].1).map(|it| it.0).filter_map(shares).unzip();
        let first = positions.first().and_then(|position| sides[0].0.at(*position, sides[0].1));
        Self { positions, sides: [a, b], begins_with_first: first.is_some_and(|it| it.is_first) }
    }

    pub fn points(&self) -> impl Iterator<Item = (Position, [f64; 2])> {
        let shares = self.sides[0].iter().zip(&self.sides[1]).map(|(a, b)| [*a, *b]);
        self.positions.iter().copied().zip(shares)
    }

    pub fn correlation(&self, statistic: fn(&[f64], &[f64]) -> Option<f64>) -> Option<f64> {
        statistic(&self.sides[0], &self.sides[1])
    }

    /// Tests the differences between the first side and the second. They are rounded, so that equal
    /// ones tie.
    pub fn signed_rank(&self) -> Option<SignedRank> {
        Self::signed_rank_of(self.points().map(|(_, shares)| shares))
    }

    pub fn signed_rank_of(pairs: impl Iterator<Item = [f64; 2]>) -> Option<SignedRank> {
        SignedRank::of(pairs.map(|[a, b]| ((a - b) / RESOLUTION).round()))
    }

    /// The shares of each side after the history's first commit.
    fn after_first(&self) -> [&[f64]; 2] {
        self.sides.each_ref().map(|side| &side[usize::from(self.begins_with_first)..])
    }

    /// By how many points the first side's share exceeds the second's, at each commit after the first.
    pub fn differences(&self) -> Vec<f64> {
        let [a, b] = self.after_first();
        a.iter().zip(b).map(|(a, b)| a - b).collect()
    }

    /// Vargha and Delaney's A over the commits after the first.
    pub fn superiority(&self) -> Option<f64> {
        let [a, b] = self.after_first();
        vargha_delaney(a, b)
    }

    /// The side that alone selects something, if one does.
    pub fn only(shares: [f64; 2]) -> Option<usize> {
        (0..2).find(|&side| shares[side] > 0.0 && shares[1 - side] == 0.0)
    }

    /// The revisions at which that side selects the larger share.
    pub fn count_higher(&self, side: usize) -> usize {
        self.points().filter(|(_, shares)| shares[side] - shares[1 - side] > RESOLUTION).count()
    }

    pub fn count_only(&self, side: usize) -> usize {
        self.points().filter(|(_, shares)| Self::only(*shares) == Some(side)).count()
    }

    /// The revisions at which only the first side selects, in per cent.
    pub fn exclusive_pct(&self) -> RatioEstimate {
        let are_exclusive = self.points().map(|(_, shares)| Self::only(shares) == Some(0));
        RatioEstimate::for_mean(are_exclusive.map(|is_exclusive| 100.0 * f64::from(is_exclusive)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::selection::series::tests::series;

    #[test]
    fn zeros_count_and_commits_unknown_to_one_side_do_not() {
        let a = series(&[Some((10, 0)), Some((3, 0)), Some((0, 0)), Some((5, 0)), Some((0, 0))]);
        let b = series(&[Some((10, 0)), Some((0, 0)), Some((0, 0)), None, Some((0, 0))]);
        let comparison = Comparison::of([(&a, Technique::FILE), (&b, Technique::FILE)]);
        assert_eq!(comparison.positions, [0, 1, 2, 4].map(Position::new));
        assert_eq!(comparison.exclusive_pct().value(), Some(25.0));
        assert_eq!([0, 1].map(|side| comparison.count_only(side)), [1, 0]);
    }

    #[test]
    fn differences_of_one_test_tie_whatever_their_rounding() {
        let share = |tests: f64| 100.0 * tests / 48.0;
        let sides = [[1.0, 14.0, 32.0], [0.0, 13.0, 31.0]].map(|side| side.map(share).to_vec());
        assert!(
            !Comparison {
                positions: Position::range(0..3).collect(),
                sides,
                begins_with_first: false
            }
            .signed_rank()
            .unwrap()
            .is_exact
        );
    }
}
