//! How much of the project's own code a suite reaches, at its last revision.

use std::collections::{BTreeMap, BTreeSet};

use super::{last_traces, percent};
use crate::study::{DependencyKind, Name, Observation, Project, Suite};

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Covered {
    pub reached: usize,
    pub all: usize,
}

impl Covered {
    pub fn percent(self) -> Option<f64> {
        percent(self.reached as f64, self.all as f64)
    }

    fn add(&mut self, is_reached: bool) {
        self.reached += usize::from(is_reached);
        self.all += 1;
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Coverage {
    pub branches: Covered,
    pub classes: Covered,
}

impl Coverage {
    /// `None` where no test has a record.
    pub fn of(project: &Project, suite: &Suite) -> Option<Self> {
        last_traces(project, suite).next()?;
        let mut by_unit: BTreeMap<&Name, BTreeSet<&[u8]>> = BTreeMap::new();
        for used in
            last_traces(project, suite).flat_map(|trace| trace.of_kind(DependencyKind::Unit))
        {
            by_unit.entry(&used.dependency.name).or_default().insert(&used.edges);
        }
        let mut coverage = Self::default();
        let versions = project.program(project.last_of(suite)?).versions();
        for (name, version) in versions.filter(|(_, version)| !version.placement.is_test) {
            let Some(counters) = &version.unit.counters else { continue };
            let is_crossed = |edge: &u32| {
                by_unit.get(name).into_iter().flatten().any(|bits| Observation::holds(bits, *edge))
            };
            coverage.classes.add(counters.entries.iter().any(is_crossed));
            for branch in &counters.branches {
                coverage.branches.add(branch.iter().any(is_crossed));
            }
        }
        Some(coverage)
    }
}
