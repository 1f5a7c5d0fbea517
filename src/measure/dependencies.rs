//! How much a suite's tests depend on, at the last revision that built.

use std::collections::BTreeSet;

use super::{last_traces, mean};
use crate::select::Technique;
use crate::study::{DependencyKind, Observation, Project, Suite, Trace};

/// One count for each test that has a record.
pub struct DependencyCounts(Vec<f64>);

impl DependencyCounts {
    /// Units for `file`; for `method`, the methods entered, overloads as one.
    pub fn of(project: &Project, suite: &Suite, technique: Technique) -> Self {
        let methods_entered = |used: &Observation| {
            let unit = project
                .last_of(suite)
                .and_then(|last| project.program(last).unit(&used.dependency.name));
            let members = unit.into_iter().flat_map(|unit| unit.numbered_members());
            let entered =
                members.filter(|(member, entry)| member.body().is_some() && used.crossed(*entry));
            entered.map(|(member, _)| &member.name).collect::<BTreeSet<_>>().len()
        };
        let count = |trace: &Trace| {
            let units = trace.of_kind(DependencyKind::Unit);
            let own = trace.of_kind(DependencyKind::TestCode).count();
            own + match technique {
                Technique::File => units.count(),
                Technique::Method => units.map(methods_entered).sum(),
            }
        };
        Self(last_traces(project, suite).map(|trace| count(trace) as f64).collect())
    }

    pub fn max(&self) -> Option<f64> {
        self.0.iter().copied().reduce(f64::max)
    }

    pub fn mean(&self) -> Option<f64> {
        mean(&self.0)
    }

    pub fn sample_standard_deviation(&self) -> Option<f64> {
        let mean = self.mean().filter(|_| self.0.len() > 1)?;
        let squares: f64 = self.0.iter().map(|count| (count - mean).powi(2)).sum();
        Some((squares / (self.0.len() - 1) as f64).sqrt())
    }
}

pub fn libraries(project: &Project, suite: &Suite) -> Option<usize> {
    last_traces(project, suite).next()?;
    let used = last_traces(project, suite).flat_map(|trace| trace.of_kind(DependencyKind::Library));
    Some(used.map(|library| &library.dependency.name).collect::<BTreeSet<_>>().len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deviation_is_that_of_a_sample() {
        assert_eq!(DependencyCounts(vec![1.0, 3.0, 5.0]).sample_standard_deviation(), Some(2.0));
        assert_eq!(DependencyCounts(vec![4.0]).sample_standard_deviation(), None);
    }
}
