//! Friedman's test of whether several things rank alike in each project, and Nemenyi's test of each pair.

use std::f64::consts::{PI, SQRT_2};

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::ranks;

/// Friedman's test, with the correction for ties and the chi-squared approximation.
#[derive(Debug, Clone, PartialEq)]
pub struct Friedman {
    pub blocks: usize,
    /// The mean rank of each treatment, where 1 is the lowest value of a block.
    pub mean_ranks: Vec<f64>,
    /// The statistic and its p-value. `None` with one block, or if every block is all ties.
    pub test: Option<(f64, f64)>,
}

impl Friedman {
    /// With fewer, even a pair that ranks alike in every block could be chance, at the level of 5%.
    pub const MIN_BLOCKS: usize = 6;

    /// Each block, such as a project, has one value for each of at least two treatments.
    pub fn of(blocks: &[Vec<f64>]) -> Option<Self> {
        let treatments = Some(blocks.first()?.len()).filter(|count| *count >= 2)?;
        let ranked: Vec<Vec<f64>> = blocks.iter().map(|block| ranks(block)).collect();
        let (n, k) = (blocks.len() as f64, treatments as f64);
        let mean_ranks: Vec<f64> = (0..treatments)
            .map(|index| ranked.iter().map(|it| it[index]).sum::<f64>() / n)
            .collect();

        // How far the mean ranks lie from the middle, against how far single ranks do. Ties lower both.
        let from_middle = |rank: &f64| (rank - (k + 1.0) / 2.0).powi(2);
        let between: f64 = mean_ranks.iter().map(from_middle).sum();
        let within: f64 = ranked.iter().flatten().map(from_middle).sum();
        let mut test = None;
        if within > 0.0 && blocks.len() > 1 {
            let statistic = (k - 1.0) * n * n * between / within;
            test = Some((statistic, ChiSquared::new(k - 1.0).ok()?.sf(statistic)));
        }
        Some(Self { blocks: blocks.len(), mean_ranks, test })
    }

    /// The p-value of Nemenyi's test of two treatments. It allows for the number of pairs.
    pub fn nemenyi(&self, first: usize, second: usize) -> Option<f64> {
        self.test?;
        let (n, k) = (self.blocks as f64, self.mean_ranks.len() as f64);
        let distance = (self.mean_ranks[first] - self.mean_ranks[second]).abs();
        Some(chance_of_wider_range(
            distance / (k * (k + 1.0) / (12.0 * n)).sqrt(),
            self.mean_ranks.len(),
        ))
    }
}

/// The chance that so many standard normal values span more than `range`.
///
/// They span less if one is the greatest, at `z`, and all others lie within `range` below it. That is
/// summed over `z` in even steps, which for so smooth a curve is exact to the last digits.
fn chance_of_wider_range(range: f64, count: usize) -> f64 {
    const STEP: f64 = 0.02;
    let below = |z: f64| libm::erfc(-z / SQRT_2) / 2.0;
    let mut chance = 0.0;
    for step in -500..=500 {
        let z = f64::from(step) * STEP;
        let density = (-z * z / 2.0).exp() / (2.0 * PI).sqrt();
        chance +=
            STEP * count as f64 * density * (below(z) - below(z - range)).powi(count as i32 - 1);
    }
    (1.0 - chance).clamp(0.0, 1.0)
}
