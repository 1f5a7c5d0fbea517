//! How much of the project's own code a suite reaches, at its last revision.

use foldhash::HashMap;

use super::percent;
use crate::study::{DependencyKind, Name, Observation, Position, Project, Suite};

/// How many branches or classes there are, and how many of them were reached.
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

/// Which code of one class a suite reaches.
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

/// Which code under test a suite reaches at one revision, class by class.
pub struct Coverage {
    position: Position,
    pub by_class: Vec<ClassCoverage>,
}

impl Coverage {
    /// `None` where no test has a record.
    pub fn of(project: &Project, parts: &[&Suite]) -> Option<Self> {
        if parts.iter().any(|suite| suite.imported_from().is_some()) {
            return None;
        }
        let position = parts.iter().map(|suite| project.last_of(suite)).min()??;
        let mut runs = parts.iter().flat_map(|suite| suite.tests.at(position));
        if !runs.any(|(_, run)| run.is_traced()) {
            return None;
        }
        let by_unit = crossed_edges(parts, position);
        let versions = project.program(position).versions();
        let own = versions.filter(|(_, version)| !version.source_location.is_test);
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

/// For each unit, a bit for each of its edges that any test crossed.
fn crossed_edges<'s>(parts: &[&'s Suite], position: Position) -> HashMap<&'s Name, Vec<u8>> {
    let mut by_unit: HashMap<&Name, Vec<u8>> = HashMap::default();
    for Suite { tests, .. } in parts {
        let mut by_dependency: Vec<Vec<u8>> = vec![Vec::new(); tests.dependencies().len()];
        for seen in tests.seen_at(position) {
            add_edges(&mut by_dependency[seen.key.index()], seen.edges);
        }
        for (dependency, edges) in tests.dependencies().zip(by_dependency) {
            if dependency.kind == DependencyKind::Unit {
                add_edges(by_unit.entry(&dependency.name).or_default(), &edges);
            }
        }
    }
    by_unit
}

fn add_edges(all: &mut Vec<u8>, edges: &[u8]) {
    all.resize(all.len().max(edges.len()), 0);
    for (byte, more) in all.iter_mut().zip(edges) {
        *byte |= more;
    }
}
