//! Figures derived from selections and traces. Pure. docs/measures.md defines each.

mod clusters;
mod coverage;
mod dependencies;
mod ranking;
mod series;

use crate::study::{Project, Suite, Trace};

pub use clusters::clusters;
pub use coverage::Coverage;
pub use dependencies::{DependencyCounts, libraries};
pub use ranking::{Impact, impacts};
pub use series::{Amount, Series};

/// `None` where there is nothing to divide by.
pub fn percent(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| 100.0 * part / whole)
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn last_traces<'a>(project: &Project, suite: &'a Suite) -> impl Iterator<Item = &'a Trace> {
    let tests = project.last_of(suite).into_iter().flat_map(|last| suite.tests.at(last));
    tests.filter_map(|(_, run)| run.trace.as_deref())
}
