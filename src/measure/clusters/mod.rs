//! Tests that depend on the same things, their own code aside. `file` selects them together.
//!
//! Those clusters are the leaves of a [`hierarchy`], which a [`likeness`] cuts into larger [`groups`].
//! [`cost`] says what it would have cost to run each group whole.

pub mod cost;
pub mod groups;
pub mod hierarchy;
pub mod likeness;
mod linkage;
#[cfg(test)]
mod tests;

use foldhash::HashMap;

use super::libraries::Libraries;
use crate::study::{
    Cause, Dependency, DependencyKind, Language, Name, Position, Project, Suite, TestNaming,
};

/// A test of a C program depends on its own line in the list of tests, as on a file of this name
/// followed by the line's number.
const LINE_OF_TEST_LIST: &str = "test list, line ";

/// A cluster is a set of tests with equal dependencies.
struct Cluster {
    /// The indexes of its tests among those that are there, in the order of their names.
    members: Vec<usize>,
    /// The sorted numbers of the dependencies in the suite's records. `None` for a test without a record.
    dependencies: Option<Vec<u32>>,
}

/// The tests of each cluster, the largest first. A test without a record stands alone.
pub fn clusters<'s>(project: &Project, suite: &'s Suite, position: Position) -> Vec<Vec<&'s Name>> {
    let (tests, clusters) = tests_and_clusters(project, suite, position);
    let names = |cluster: &Cluster| cluster.members.iter().map(|member| tests[*member]).collect();
    clusters.iter().map(names).collect()
}

/// The tests that are there, and their clusters with the largest first.
fn tests_and_clusters<'s>(
    project: &Project,
    suite: &'s Suite,
    position: Position,
) -> (Vec<&'s Name>, Vec<Cluster>) {
    // Plain numbers are hashed as one run of bytes, which is much faster than id by id.
    let mut by_keys: HashMap<Vec<u32>, usize> = HashMap::default();
    let (mut tests, mut clusters, mut keys): (Vec<&Name>, Vec<Cluster>, Vec<u32>) =
        Default::default();
    if suite.granularity.is_none() {
        return (tests, clusters);
    }
    let libraries = Libraries::at(project, suite, position);
    suite.tests.each_trace(position, |test, _, trace| {
        let member = tests.len();
        tests.push(test);
        let alone = || Cluster { members: vec![member], dependencies: None };
        let Some(trace) = trace else { return clusters.push(alone()) };
        let own = OwnCode::of(&project.language, test);
        keys.clear();
        for seen in trace.all() {
            if is_shared(own, suite.tests.dependency(seen.key), seen.cause, &libraries) {
                keys.push(seen.key.index() as u32);
            }
        }
        keys.sort_unstable();
        match by_keys.get(&keys) {
            Some(&index) => clusters[index].members.push(member),
            None => {
                by_keys.insert(keys.clone(), clusters.len());
                clusters.push(alone());
            }
        }
    });
    for (keys, index) in by_keys {
        clusters[index].dependencies = Some(keys);
    }
    // Those of one size stay in the order of their first names.
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.members.len()));
    (tests, clusters)
}

/// Where a test itself is written.
#[derive(Clone, Copy)]
enum OwnCode<'t> {
    /// The class of a Java test, or the line number of a C program's test.
    Named(&'t str),
    /// The file of a pytest node id. Its path starts at the project's folder, which may lie below
    /// the top of the repository, where the paths of dependencies start.
    File(&'t str),
}

impl<'t> OwnCode<'t> {
    fn of(language: &Language, test: &'t str) -> Self {
        let container = language.test_id(test).container;
        match language.tests {
            TestNaming::CasesInFiles => Self::File(container),
            TestNaming::Containers | TestNaming::Lines => Self::Named(container),
        }
    }

    fn is(self, name: &str) -> bool {
        match self {
            Self::Named(own) => name == own,
            Self::File(own) => name
                .strip_suffix(own)
                .is_some_and(|folder| folder.is_empty() || folder.ends_with('/')),
        }
    }
}

/// Whether the dependency counts when tests are compared.
#[inline]
fn is_shared(
    own: OwnCode<'_>,
    dependency: &Dependency,
    cause: Cause,
    libraries: &Libraries<'_>,
) -> bool {
    let name = &*dependency.name;
    let is_pytest = matches!(own, OwnCode::File(_));
    match dependency.kind {
        DependencyKind::Unit | DependencyKind::TestCode => {
            !own.is(name) && !dependency.is_copy_of_unit()
        }
        DependencyKind::File if is_pytest => !own.is(name),
        DependencyKind::File => !name.strip_prefix(LINE_OF_TEST_LIST).is_some_and(|it| own.is(it)),
        // These are the places where Python looked for a module, the test's own among them. The
        // modules that it found in the project are units.
        DependencyKind::Resource | DependencyKind::Presence if is_pytest => cause != Cause::Code,
        DependencyKind::Library => libraries.name_of(dependency, cause).is_some(),
        DependencyKind::Method => false,
        kind => !kind.is_detail(),
    }
}
