//! Tests that depend on the same things, and so are always selected together under `file`.

use std::collections::BTreeMap;

use crate::study::{Dependency, DependencyKind, Name, Position, Run, Suite};

/// The largest first. A test without a record stands alone.
pub fn clusters(suite: &Suite, position: Position) -> Vec<Vec<&Name>> {
    let mut by_dependencies: BTreeMap<Result<Vec<&Dependency>, &Name>, Vec<&Name>> =
        BTreeMap::new();
    for (test, run) in suite.tests.at(position) {
        by_dependencies.entry(cluster_dependencies(test, run).ok_or(test)).or_default().push(test);
    }
    let mut clusters: Vec<Vec<&Name>> = by_dependencies.into_values().collect();
    clusters.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    clusters
}

/// What the test shares with the rest of its cluster; `None` if it has no record.
pub fn cluster_dependencies<'a>(test: &str, run: &'a Run) -> Option<Vec<&'a Dependency>> {
    let class = test.split('@').next().unwrap_or(test);
    let counts = |dependency: &&Dependency| match dependency.kind {
        DependencyKind::Unit | DependencyKind::TestCode => *dependency.name != *class,
        // Only `method` looks at these.
        DependencyKind::Reflection | DependencyKind::Lookup => false,
        _ => true,
    };
    let observed = run.trace.as_ref()?.observations().iter().map(|seen| &seen.dependency);
    Some(observed.filter(counts).collect())
}
