//! How large a difference is, and how likely it is to be chance when many are tested.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::factorial::binomial;

use super::{SIGNIFICANCE, mean, ranks, sample_standard_deviation};

/// Holm's correction of a family of p-values. A test without one is no member of the family.
///
/// The smallest of `n` p-values is multiplied by `n`, the next by `n - 1`, and so on, and none may
/// come out smaller than the one before.
pub fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut known: Vec<(usize, f64)> =
        p_values.iter().enumerate().filter_map(|(index, p)| Some((index, (*p)?))).collect();
    known.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    let (mut corrected, mut least) = (vec![None; p_values.len()], 0.0);
    for (rank, (index, p)) in known.iter().enumerate() {
        least = (p * (known.len() - rank) as f64).clamp(least, 1.0);
        corrected[*index] = Some(least);
    }
    corrected
}

/// The 95% interval of the mean, by Student's t. Values that are all equal have none, as it would
/// claim certainty.
pub fn interval_of_mean(values: &[f64]) -> Option<(f64, f64)> {
    if values.iter().all(|value| *value == values[0]) {
        return None;
    }
    let size = values.len() as f64;
    let t = StudentsT::new(0.0, 1.0, size - 1.0).ok()?.inverse_cdf(1.0 - SIGNIFICANCE / 2.0);
    let (middle, reach) = (mean(values)?, t * sample_standard_deviation(values)? / size.sqrt());
    Some((middle - reach, middle + reach))
}

/// Vargha and Delaney's A: the chance that a value drawn from `x` exceeds one drawn from `y`, with
/// a tie counting half.
pub fn vargha_delaney(x: &[f64], y: &[f64]) -> Option<f64> {
    let (m, n) = (x.len() as f64, y.len() as f64);
    let rank_sum: f64 = ranks(&[x, y].concat()).iter().take(x.len()).sum();
    (m * n > 0.0).then(|| (rank_sum / m - (m + 1.0) / 2.0) / n)
}

/// The p-value of a one-sided sign test: the chance of at least so many heads in so many tosses.
pub fn sign_test(heads: usize, tosses: usize) -> f64 {
    let ways = (heads..=tosses).map(|count| binomial(tosses as u64, count as u64));
    ways.sum::<f64>() / 2f64.powi(tosses as i32)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::measure::statistics::friedman::Friedman;

    fn cases(name: &str) -> Vec<Value> {
        let all: Value =
            serde_json::from_str(include_str!("../../../tests/fixtures/differences.json")).unwrap();
        let cases = all[name].as_array().unwrap().clone();
        assert!(cases.len() >= 3);
        cases
    }

    fn numbers(value: &Value) -> Vec<f64> {
        serde_json::from_value(value.clone()).unwrap()
    }

    #[track_caller]
    fn assert_close(ours: &[f64], theirs: &[f64]) {
        let is_close = ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-9);
        assert!(is_close && ours.len() == theirs.len(), "{ours:?}, not {theirs:?}");
    }

    #[test]
    fn intervals_and_effects_equal_scipys() {
        for case in cases("pairs") {
            let (x, y) = (numbers(&case["x"]), numbers(&case["y"]));
            let differences: Vec<f64> = x.iter().zip(&y).map(|(x, y)| x - y).collect();
            let (low, high) = interval_of_mean(&differences).unwrap();
            let theirs = ["low", "high", "a"].map(|key| case[key].as_f64().unwrap());
            assert_close(&[low, high, vargha_delaney(&x, &y).unwrap()], &theirs);
        }
        assert_eq!([&[][..], &[1.0], &[2.0, 2.0]].map(interval_of_mean), [None; 3]);
        assert_eq!(vargha_delaney(&[], &[]), None);
    }

    #[test]
    fn holms_correction_equals_the_reference_and_passes_over_undefined_tests() {
        for case in cases("families") {
            let p_values = numbers(&case["p"]).into_iter().flat_map(|p| [Some(p), None]);
            let corrected: Vec<f64> =
                holm(&Vec::from_iter(p_values)).into_iter().flatten().collect();
            assert_close(&corrected, &numbers(&case["holm"]));
        }
    }

    #[test]
    fn friedmans_and_nemenyis_tests_equal_scipys() {
        for case in cases("rankings") {
            let blocks: Vec<Vec<f64>> = serde_json::from_value(case["blocks"].clone()).unwrap();
            let friedman = Friedman::of(&blocks).unwrap();
            let (statistic, p) = friedman.test.unwrap();
            assert_close(
                &[statistic, p],
                &["statistic", "p"].map(|key| case[key].as_f64().unwrap()),
            );
            assert_close(&friedman.mean_ranks, &numbers(&case["mean_ranks"]));
            let against_first =
                (1..blocks[0].len()).map(|other| friedman.nemenyi(0, other).unwrap());
            assert_close(&Vec::from_iter(against_first), &numbers(&case["nemenyi_against_first"]));
        }
        assert_eq!(Friedman::of(&[vec![1.0, 1.0], vec![2.0, 2.0]]).unwrap().test, None);
    }
}
