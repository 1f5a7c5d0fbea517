//! Tests that depend on the same things, and so are always selected together under `file`.

use std::collections::BTreeMap;

use crate::study::{Dependency, DependencyKind, Name, Position, Suite};

/// The largest first. A test without a record stands alone.
pub fn clusters(suite: &Suite, position: Position) -> Vec<Vec<&Name>> {
    let mut by_dependencies: BTreeMap<Result<Vec<&Dependency>, &Name>, Vec<&Name>> =
        BTreeMap::new();
    for (test, run) in suite.tests.at(position) {
        let class = test.split('@').next().unwrap_or(test);
        let counts = |dependency: &&Dependency| match dependency.kind {
            DependencyKind::Unit | DependencyKind::TestCode => *dependency.name != *class,
            // Only `method` looks at these.
            DependencyKind::Reflection | DependencyKind::Lookup => false,
            _ => true,
        };
        let observed = run
            .trace
            .as_ref()
            .map(|trace| trace.observations().iter().map(|seen| &seen.dependency));
        let key = observed.map(|all| all.filter(counts).collect()).ok_or(test);
        by_dependencies.entry(key).or_default().push(test);
    }
    let mut clusters: Vec<Vec<&Name>> = by_dependencies.into_values().collect();
    clusters.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    clusters
}
