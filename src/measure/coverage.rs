//! How much of the project's own code a suite reaches, at its last revision.

use foldhash::HashMap;

use super::percent;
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
    pub fn of(project: &Project, parts: &[&Suite]) -> Option<Self> {
        parts.iter().all(|suite| suite.imported_from().is_none()).then_some(())?;
        let position = parts.iter().map(|suite| project.last_of(suite)).min()??;
        parts
            .iter()
            .flat_map(|suite| suite.tests.at(position))
            .find(|(_, record)| record.is_traced())?;
        let mut by_unit: HashMap<&Name, Vec<u8>> = HashMap::default();
        for Suite { tests, .. } in parts {
            let mut by_key: Vec<Vec<u8>> = vec![Vec::new(); tests.dependencies().len()];
            tests
                .seen_at(position)
                .iter()
                .for_each(|seen| add(&mut by_key[seen.key as usize], seen.edges));
            for (unit, edges) in
                tests.dependencies().zip(by_key).filter(|it| it.0.kind == DependencyKind::Unit)
            {
                add(by_unit.entry(&unit.name).or_default(), &edges);
            }
        }
        let versions = project.program(position).versions();
        let own = versions.filter(|(_, version)| !version.placement.is_test);
        let by_class = own.filter_map(|(name, version)| {
            let counters = version.unit.counters.as_ref()?;
            let crossed = by_unit.get(name).map_or(&[][..], Vec::as_slice);
            let is_crossed = |edge: &u32| Observation::holds(crossed, *edge);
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

fn add(all: &mut Vec<u8>, edges: &[u8]) {
    all.resize(all.len().max(edges.len()), 0);
    all.iter_mut().zip(edges).for_each(|(all, more)| *all |= more);
}
