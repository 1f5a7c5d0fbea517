//! A quotient of two sums, kept with its parts so that it can be resampled.

use std::sync::Arc;

const RESAMPLES: usize = 2000;
const SEED: u64 = 2016;
/// In each tail, for an interval of 95%.
const LEFT_OUT: usize = RESAMPLES / 40;

/// A ratio or a mean, kept as what each commit, test or project adds to its numerator and
/// denominator.
#[derive(Debug, Clone, PartialEq)]
pub struct RatioEstimate(Arc<[(f64, f64)]>);

impl FromIterator<(f64, f64)> for RatioEstimate {
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(parts: I) -> Self {
        Self(parts.into_iter().filter(|(_, below)| *below > 0.0).collect())
    }
}

impl RatioEstimate {
    /// With fewer parts, the bootstrap covers the true value far less often than 95 times in 100.
    /// With three it gives only their range.
    pub const MIN_SIZE_FOR_INTERVAL: usize = 10;

    pub fn for_mean(values: impl Iterator<Item = f64>) -> Self {
        values.map(|value| (value, 1.0)).collect()
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn value(&self) -> Option<f64> {
        (self.size() > 0).then(|| quotient(self.0.iter().copied()))
    }

    /// The least and the greatest value of a single part.
    pub fn range(&self) -> Option<(f64, f64)> {
        let values = || self.0.iter().map(|(above, below)| above / below);
        values().reduce(f64::min).zip(values().reduce(f64::max))
    }

    /// False for too few parts, and for parts that are all equal: resampling those would claim
    /// certainty.
    pub fn has_interval(&self) -> bool {
        self.size() >= Self::MIN_SIZE_FOR_INTERVAL
            && self.range().is_some_and(|(least, greatest)| least < greatest)
    }

    /// The 95% interval, by the percentile bootstrap.
    pub fn interval(&self) -> Option<(f64, f64)> {
        if !self.has_interval() {
            return None;
        }
        let size = u32::try_from(self.size()).ok()?;
        let mut random = fastrand::Rng::with_seed(SEED);
        let mut resample = |_| quotient((0..size).map(|_| self.0[random.u32(..size) as usize]));
        let mut values: Vec<f64> = (0..RESAMPLES).map(&mut resample).collect();
        values.sort_by(f64::total_cmp);
        Some((values[LEFT_OUT], values[RESAMPLES - 1 - LEFT_OUT]))
    }
}

fn quotient(parts: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (above, below) = parts.fold((0.0, 0.0), |sums, part| (sums.0 + part.0, sums.1 + part.1));
    above / below
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_a_large_mean_is_the_normal_one_and_repeats() {
        let sample = RatioEstimate::for_mean((0..400).map(|nth| f64::from(nth % 2) * 10.0));
        let (low, high) = sample.interval().unwrap();
        // 5 ± 1.96 * 5 / 20
        assert!((low - 4.51).abs() < 0.05 && (high - 5.49).abs() < 0.05, "{low} to {high}");
        assert_eq!(sample.interval(), Some((low, high)));
    }

    #[test]
    fn a_few_parts_have_a_range_and_no_interval_and_equal_parts_claim_no_certainty() {
        let first = |count: u32| RatioEstimate::for_mean((1..=count).map(f64::from));
        assert_eq!((first(3).interval(), first(3).range()), (None, Some((1.0, 3.0))));
        assert_eq!(first(9).interval(), None);
        assert!(first(10).interval().is_some_and(|(low, high)| 1.0 < low && high < 10.0));
        assert_eq!(RatioEstimate::for_mean([100.0; 40].into_iter()).interval(), None);
    }

    #[test]
    fn one_part_has_no_interval_and_none_has_no_value() {
        let one = RatioEstimate::for_mean([3.0].into_iter());
        assert_eq!((one.value(), one.interval()), (Some(3.0), None));
        assert_eq!(RatioEstimate::from_iter([(0.0, 0.0)]).value(), None);
    }
}
