//! Tests that depend on the same things, and so are always selected together under `file`.

use foldhash::HashMap;

use crate::study::{Dependency, DependencyKind, Key, Name, Position, Record, Suite};

/// The largest first. A test without a record stands alone.
pub fn clusters(suite: &Suite, position: Position) -> Vec<Vec<&Name>> {
    let mut by_keys: HashMap<Box<[Key]>, usize> = HashMap::default();
    let (mut clusters, mut keys): (Vec<Vec<&Name>>, Vec<Key>) = Default::default();
    if suite.grain().is_none() {
        return clusters;
    }
    suite.tests.each_trace(position, |test, _, trace| {
        let Some(trace) = trace else { return clusters.push(vec![test]) };
        let (class, all) = (class_of(test), trace.all().map(|seen| seen.key));
        keys.clear();
        keys.extend(all.filter(|key| is_shared(class, suite.tests.dependency(*key))));
        keys.sort_unstable();
        match by_keys.get(&keys[..]) {
            Some(&index) => clusters[index].push(test),
            None => {
                by_keys.insert(keys[..].into(), clusters.len());
                clusters.push(vec![test]);
            }
        }
    });
    // Those of one size stay in the order of their first names.
    clusters.sort_by_key(|tests| std::cmp::Reverse(tests.len()));
    clusters
}

/// What the test shares with the rest of its cluster; `None` if it has no record.
pub fn cluster_dependencies(test: &str, record: Record<'_>) -> Option<Vec<Dependency>> {
    let trace = record.trace()?;
    let observed = trace.observations().iter().map(|seen| &seen.dependency);
    Some(observed.filter(|it| is_shared(class_of(test), it)).cloned().collect())
}

fn class_of(test: &str) -> &str {
    test.split('@').next().unwrap_or(test)
}

fn is_shared(class: &str, dependency: &Dependency) -> bool {
    match dependency.kind {
        DependencyKind::Unit | DependencyKind::TestCode => *dependency.name != *class,
        // Only `method` looks at these.
        DependencyKind::Reflection | DependencyKind::Lookup | DependencyKind::Method => false,
        _ => true,
    }
}
