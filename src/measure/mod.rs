//! Figures derived from selections and traces. Pure. docs/measures.md defines each.

mod audit;
mod blind_spots;
mod clusters;
mod coverage;
mod data_checks;
mod dependencies;
mod libraries;
mod location;
mod releases;
mod selection;
pub mod statistics;

pub use audit::edits::Edits;
pub use audit::{Affected, Examination, examinations, inclusiveness_pct, waste_pct};
pub use blind_spots::{BlindSpot, blind_spots, is_entered};
pub use clusters::{cluster_dependencies, clusters};
pub use coverage::Coverage;
pub use data_checks::{Flaw, Problem, broken_builds, problems};
pub use dependencies::{Tally, Users, tallies, uses};
pub use location::Spot;
pub use releases::flakiness::{Census, Flakiness};
pub use releases::fragility::{Losses, fragility_free_length, survival};
pub use releases::tests_by_release::{Cohorts, cohorts};
pub use selection::comparison::Comparison;
pub use selection::empty::Silence;
pub use selection::impact::{Impact, impacts};
pub use selection::main_change::MainChange;
pub use selection::project_changes::Course;
pub use selection::sampled_suites::{Adequacy, Drawn, Draws, Point};
pub use selection::series::{Amount, Counts, Ratio, Series};
pub use statistics::estimate::Sample;

/// `None` where there is nothing to divide by.
pub fn percent(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| 100.0 * part / whole)
}

/// The share of `coarse` selections that a technique with `fine` selections does without.
pub fn spared_pct(coarse: usize, fine: usize) -> Option<f64> {
    percent(coarse as f64 - fine as f64, coarse as f64)
}
