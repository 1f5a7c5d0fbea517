//! How much of the project's own code a suite reaches, at its last revision.

use std::collections::{BTreeMap, BTreeSet};

use super::{last_traces, percent};
use crate::study::{DependencyKind, Name, Observation, Position, Project, Suite};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Covered {
    pub reached: usize,
    pub all: usize,
}

impl Covered {
    fn of(all: impl Iterator<Item = bool>) -> Self {
        let add = |sum: Self, is_reached| Self {
            reached: sum.reached + usize::from(is_reached),
            all: sum.all + 1,
        };
        all.fold(Self { reached: 0, all: 0 }, add)
    }

    pub fn percent(self) -> Option<f64> {
        percent(self.reached as f64, self.all as f64)
    }
}

pub struct ClassCoverage {
    pub name: Name,
    pub is_reached: bool,
    branches: Vec<bool>,
}

impl ClassCoverage {
    pub fn branches(&self) -> Covered {
        Covered::of(self.branches.iter().copied())
    }
}

pub struct Coverage {
    position: Position,
    pub by_class: Vec<ClassCoverage>,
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
        let position = project.last_of(suite)?;
        let versions = project.program(position).versions();
        let own = versions.filter(|(_, version)| !version.placement.is_test);
        let by_class = own.filter_map(|(name, version)| {
            let counters = version.unit.counters.as_ref()?;
            let is_crossed = |edge: &u32| {
                by_unit.get(name).into_iter().flatten().any(|bits| Observation::holds(bits, *edge))
            };
            Some(ClassCoverage {
                name: name.clone(),
                is_reached: counters.entries.iter().any(is_crossed),
                branches: counters
                    .branches
                    .iter()
                    .map(|edges| edges.iter().any(is_crossed))
                    .collect(),
            })
        });
        Some(Self { position, by_class: by_class.collect() })
    }

    pub fn branches(&self) -> Covered {
        Covered::of(self.by_class.iter().flat_map(|class| &class.branches).copied())
    }

    pub fn classes(&self) -> Covered {
        Covered::of(self.by_class.iter().map(|class| class.is_reached))
    }

    /// Per class, the branches that this covers and `other` does not. `None` if they are of
    /// different revisions.
    pub fn beyond(&self, other: &Self) -> Option<Vec<usize>> {
        let added = |(own, other): (&ClassCoverage, &ClassCoverage)| {
            own.branches.iter().zip(&other.branches).filter(|(own, other)| own > other).count()
        };
        (self.position == other.position)
            .then(|| self.by_class.iter().zip(&other.by_class).map(added).collect())
    }
}
