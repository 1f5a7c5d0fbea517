//! Figures derived from selections and traces. Pure. docs/measures.md defines each.

mod audit;
mod blind_spots;
mod clusters;
mod coverage;
mod data_checks;
mod dependencies;
mod faults;
mod libraries;
mod location;
mod releases;
mod selection;
pub mod statistics;

pub use audit::edits::Edits;
pub use audit::{Affected, AuditResult, audit_results, inclusiveness_pct, waste_pct};
pub use blind_spots::{BlindSpot, blind_spots, is_entered};
pub use clusters::clusters;
pub use clusters::cost::SelectionsByTest;
pub use clusters::groups::Group;
pub use clusters::hierarchy::Hierarchy;
pub use clusters::likeness::Likeness;
pub use coverage::Coverage;
pub use data_checks::{Problem, ProblemKind, broken_builds, problems};
pub use dependencies::{DependencyCounts, TestsByLocation, all_uses, dependency_counts, uses};
pub use faults::{FaultKind, FaultSet, SuiteResults, fault_sets, keep_suites};
pub use location::CodeLocation;
pub use releases::flakiness::{Flakiness, GenerationStats};
pub use releases::fragility::{BreakageByClass, fragility_free_length, survival};
pub use releases::tests_by_release::{TestsByRelease, tests_by_release};
pub use selection::change_kinds::{KindOfChange, SelectionsByKind};
pub use selection::common_commits::CommonCommits;
pub use selection::comparison::Comparison;
pub use selection::empty::EmptySelectionReason;
pub use selection::impact::{Impact, impacts};
pub use selection::main_change::MainChange;
pub use selection::project_changes::ProjectChanges;
pub use selection::sampled_suites::{Adequacy, Point, SampledSuites, SamplingParams};
pub use selection::series::{Counts, Ratio, Series, StudySummary};
pub use selection::total::TestTotal;
pub use statistics::estimate::RatioEstimate;
pub use statistics::spread::Spread;

/// `None` where there is nothing to divide by.
pub fn percent(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| 100.0 * part / whole)
}

/// The share of `coarse` selections that a technique with `fine` selections does without.
pub fn spared_pct(coarse: usize, fine: usize) -> Option<f64> {
    percent(coarse as f64 - fine as f64, coarse as f64)
}
