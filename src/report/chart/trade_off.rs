//! What a screen and a figure both need to draw a trade-off: its axis of costs, and its points.

use super::{Chart, Mark};
use crate::report::table::column::UnitOfMeasure;

/// A logarithmic scale that spans the costs of a chart, from one power of ten to another.
pub struct CostScale {
    least_power: i32,
    most_power: i32,
}

impl CostScale {
    pub fn of(chart: &Chart) -> Self {
        let powers = || chart.marks().filter(|mark| mark.x > 0.0).map(|mark| mark.x.log10());
        let least_power = powers().reduce(f64::min).unwrap_or(0.0).floor() as i32;
        let most_power = powers().reduce(f64::max).unwrap_or(0.0).ceil() as i32;
        Self { least_power, most_power: most_power.max(least_power + 1) }
    }

    /// Each power of ten with its label. Times stay in seconds, as minutes would not
    /// be round.
    pub fn ticks(&self, unit: UnitOfMeasure) -> Vec<(f64, String)> {
        let mut ticks = Vec::new();
        for power in self.least_power..=self.most_power {
            let cost = 10f64.powi(power);
            let label = match unit {
                UnitOfMeasure::Milliseconds if power >= 3 => format!("{} s", cost / 1000.0),
                UnitOfMeasure::Milliseconds => format!("{cost} ms"),
                _ => cost.to_string(),
            };
            ticks.push((cost, label));
        }
        ticks
    }

    /// Maps a cost to a place between 0 and 1. No cost at all lies at 0.
    pub fn place(&self, cost: f64) -> f64 {
        let width = f64::from(self.most_power - self.least_power);
        ((cost.log10() - f64::from(self.least_power)) / width).clamp(0.0, 1.0)
    }
}

impl Chart {
    /// The letter that stands for a category, which is the first of its name if that is ASCII.
    pub fn letter(category: &str) -> &str {
        category.get(..1).unwrap_or("*")
    }

    /// The known marks of each series, from the least cost to the greatest.
    pub fn marks_by_cost(&self) -> Vec<Vec<&Mark>> {
        let mut rows: Vec<Vec<&Mark>> = self.panels.iter().flat_map(|panel| panel.rows()).collect();
        for marks in &mut rows {
            marks.retain(|mark| mark.y.is_some());
            marks.sort_by(|a, b| a.x.total_cmp(&b.x));
        }
        rows.retain(|marks| !marks.is_empty());
        rows
    }
}
