//! Descriptive statistics, correlations and the signed-rank test. `None` is undefined.

pub mod differences;
pub mod estimate;
pub mod friedman;
pub mod spread;

use std::cmp::Ordering;
use std::f64::consts::SQRT_2;

/// A p-value below this is taken to show a difference.
pub const SIGNIFICANCE: f64 = 0.05;

/// With more pairs, or with ties, the p-value comes from the normal approximation.
const MAX_EXACT_PAIRS: usize = 50;

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub fn sample_standard_deviation(values: &[f64]) -> Option<f64> {
    if values.len() < 2 {
        return None;
    }
    let mean = mean(values)?;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}

fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    // Asked directly, as rounding can leave a constant side a tiny variance.
    let varies = |side: &[f64]| side.iter().any(|value| *value != side[0]);
    if !varies(x) || !varies(y) {
        return None;
    }
    let (mean_x, mean_y) = (mean(x)?, mean(y)?);
    let sum = |term: fn(f64, f64) -> f64| -> f64 {
        x.iter().zip(y).map(|(x, y)| term(x - mean_x, y - mean_y)).sum()
    };
    let r = sum(|x, y| x * y) / (sum(|x, _| x * x) * sum(|_, y| y * y)).sqrt();
    Some(r.clamp(-1.0, 1.0))
}

pub fn r_squared(x: &[f64], y: &[f64]) -> Option<f64> {
    pearson(x, y).map(|r| r * r)
}

pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    pearson(&ranks(x), &ranks(y))
}

pub fn kendall_tau_b(x: &[f64], y: &[f64]) -> Option<f64> {
    let sign = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(Ordering::Equal) as i64;
    let (mut agreement, mut untied_x, mut untied_y) = (0, 0, 0);
    for i in 0..x.len() {
        for j in 0..i {
            let (along_x, along_y) = (sign(x[i], x[j]), sign(y[i], y[j]));
            agreement += along_x * along_y;
            untied_x += along_x.abs();
            untied_y += along_y.abs();
        }
    }
    (untied_x > 0 && untied_y > 0)
        .then(|| agreement as f64 / (untied_x as f64 * untied_y as f64).sqrt())
}

/// The rank of each value, from 1. Equal values share the mean of their ranks.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |value: &f64| {
        let below = sorted.partition_point(|other| other < value);
        let up_to = sorted.partition_point(|other| other <= value);
        (below + 1 + up_to) as f64 / 2.0
    };
    values.iter().map(rank).collect()
}

/// Wilcoxon's test: two-sided, zeros dropped, no continuity correction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SignedRank {
    /// Those that differ.
    pub pairs: usize,
    /// The smaller sum of ranks.
    pub statistic: f64,
    pub p: f64,
    pub is_exact: bool,
    /// The rank-biserial correlation: 1 if every difference is positive, -1 if none is.
    pub effect: f64,
}

impl SignedRank {
    pub fn of(differences: impl Iterator<Item = f64>) -> Option<Self> {
        let differences: Vec<f64> = differences.filter(|difference| *difference != 0.0).collect();
        let pairs = Some(differences.len()).filter(|pairs| *pairs > 0)?;
        let ranks = ranks(&differences.iter().map(|each| each.abs()).collect::<Vec<_>>());
        let all = (pairs * (pairs + 1) / 2) as f64;
        let signed = ranks.iter().zip(&differences);
        let positive: f64 = signed.filter(|(_, each)| **each > 0.0).map(|(rank, _)| rank).sum();
        let statistic = positive.min(all - positive).abs();

        let squares: f64 = ranks.iter().map(|rank| rank * rank).sum();
        let has_ties = squares < all * (2 * pairs + 1) as f64 / 3.0;
        let is_exact = pairs <= MAX_EXACT_PAIRS && !has_ties;
        let p = if is_exact {
            (2.0 * chance_of_at_most(statistic as usize, pairs)).min(1.0)
        } else {
            // Shared ranks have smaller squares, which is the correction for ties.
            libm::erfc((all / 2.0 - statistic) / (squares / 4.0).sqrt() / SQRT_2)
        };
        Some(Self { pairs, statistic, p, is_exact, effect: (2.0 * positive - all) / all })
    }
}

/// The chance that the ranks 1 to `pairs`, each taken on the toss of a coin, add up to no more than
/// `sum`.
fn chance_of_at_most(sum: usize, pairs: usize) -> f64 {
    let mut ways = vec![0u64; sum + 1];
    ways[0] = 1;
    for rank in 1..=pairs {
        for total in (rank..=sum).rev() {
            ways[total] += ways[total - rank];
        }
    }
    ways.iter().sum::<u64>() as f64 / 2f64.powi(pairs as i32)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn every_statistic_equals_scipys() {
        let reference: Value =
            serde_json::from_str(include_str!("../../../tests/fixtures/statistics.json")).unwrap();
        let cases = reference["cases"].as_array().unwrap();
        assert_eq!(cases.len(), 8);
        for case in cases {
            let [x, y]: [Vec<f64>; 2] =
                ["x", "y"].map(|side| serde_json::from_value(case[side].clone()).unwrap());
            let test = SignedRank::of(x.iter().zip(&y).map(|(x, y)| x - y));
            for (pointer, ours) in [
                ("/mean_x", mean(&x)),
                ("/sample_sd_x", sample_standard_deviation(&x)),
                ("/r_squared", r_squared(&x, &y)),
                ("/spearman", spearman(&x, &y)),
                ("/kendall_tau_b", kendall_tau_b(&x, &y)),
                ("/wilcoxon/pairs", test.map(|test| test.pairs as f64)),
                ("/wilcoxon/statistic", test.map(|test| test.statistic)),
                ("/wilcoxon/p", test.map(|test| test.p)),
            ] {
                let theirs = case.pointer(pointer).and_then(Value::as_f64);
                let agrees = ours.zip(theirs).map_or(ours == theirs, |(a, b)| (a - b).abs() < 1e-9);
                assert!(agrees, "{} {pointer}: {ours:?}, not {theirs:?}", case["name"]);
            }
            let method = test.map(|test| if test.is_exact { "exact" } else { "asymptotic" });
            assert_eq!(method, case["wilcoxon"]["method"].as_str(), "{}", case["name"]);
        }
    }

    #[test]
    fn the_effect_is_the_balance_of_the_ranks() {
        let effect = |all: &[f64]| SignedRank::of(all.iter().copied()).unwrap().effect;
        assert_eq!(effect(&[1.0, 0.0, 5.0]), 1.0);
        assert_eq!(effect(&[1.0, -2.0, -3.0, 4.0]), 0.0);
        assert_eq!(effect(&[1.0, -2.0, -3.0, -4.0]), -0.8);
    }

    #[test]
    fn too_little_is_undefined() {
        assert_eq!(r_squared(&[0.1; 3], &[1.0, 2.0, 4.0]), None);
        assert_eq!((kendall_tau_b(&[], &[]), spearman(&[1.0], &[1.0])), (None, None));
        assert_eq!(sample_standard_deviation(&[4.0]), None);
    }
}
