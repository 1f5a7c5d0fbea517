//! Figures derived from selections and traces. Pure. docs/measures.md defines each.

mod audit;
mod blind_spots;
mod clusters;
mod cohorts;
mod common_commits;
mod comparison;
mod course;
mod coverage;
mod dependencies;
mod drawn;
mod edits;
mod flakiness;
mod fragility;
mod libraries;
mod main_change;
mod ranking;
mod sample;
mod series;
mod silence;
mod soundness;
mod spot;
pub mod statistics;

pub use audit::{Affected, Examination, examinations, inclusiveness_pct, waste_pct};
pub use blind_spots::{BlindSpot, blind_spots, is_entered};
pub use clusters::{cluster_dependencies, clusters};
pub use cohorts::{Cohorts, cohorts};
pub use common_commits::CommonCommits;
pub use comparison::Comparison;
pub use course::Course;
pub use coverage::Coverage;
pub use dependencies::{Tally, Users, tallies, uses};
pub use drawn::{Adequacy, Drawn, Draws, Point};
pub use edits::Edits;
pub use flakiness::{Census, Flakiness};
pub use fragility::{Losses, fragility_free_length, survival};
pub use main_change::MainChange;
pub use ranking::{Impact, impacts};
pub use sample::Sample;
pub use series::{Amount, Counts, Ratio, Series};
pub use silence::Silence;
pub use soundness::{Flaw, Problem, broken_builds, problems};
pub use spot::Spot;

/// `None` where there is nothing to divide by.
pub fn percent(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| 100.0 * part / whole)
}

/// The share of `coarse` selections that a technique with `fine` selections does without.
pub fn spared_pct(coarse: usize, fine: usize) -> Option<f64> {
    percent(coarse as f64 - fine as f64, coarse as f64)
}
