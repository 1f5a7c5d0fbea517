//! Tests that depend on the same things, their own code aside. `file` selects them together.

pub mod likeness;

use foldhash::HashMap;

use super::libraries::Libraries;
use crate::study::{
    Cause, Dependency, DependencyKind, Language, Name, Position, Project, Suite, TestNaming,
};

/// A test of a C program depends on its own line in the list of tests, as on a file of this name
/// followed by the line's number.
const LINE_OF_TEST_LIST: &str = "test list, line ";

/// The largest first. A test without a record stands alone.
pub fn clusters<'s>(project: &Project, suite: &'s Suite, position: Position) -> Vec<Vec<&'s Name>> {
    // Plain numbers are hashed as one run of bytes, which is much faster than id by id.
    let mut by_keys: HashMap<Box<[u32]>, usize> = HashMap::default();
    let (mut clusters, mut keys): (Vec<Vec<&Name>>, Vec<u32>) = Default::default();
    if suite.granularity.is_none() {
        return clusters;
    }
    let libraries = Libraries::at(project, suite, position);
    suite.tests.each_trace(position, |test, _, trace| {
        let Some(trace) = trace else { return clusters.push(vec![test]) };
        let own = OwnCode::of(&project.language, test);
        keys.clear();
        for seen in trace.all() {
            if is_shared(own, suite.tests.dependency(seen.key), seen.cause, &libraries) {
                keys.push(seen.key.index() as u32);
            }
        }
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
pub fn cluster_dependencies(
    project: &Project,
    suite: &Suite,
    position: Position,
    test: &str,
) -> Option<Vec<Dependency>> {
    let trace = suite.tests.get(position, test)?.trace()?;
    let (own, libraries) =
        (OwnCode::of(&project.language, test), Libraries::at(project, suite, position));
    let mut shared = Vec::new();
    for seen in trace.observations() {
        if is_shared(own, &seen.dependency, seen.cause, &libraries) {
            shared.push(seen.dependency.clone());
        }
    }
    Some(shared)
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
        // Only `method` looks at these.
        DependencyKind::Reflection | DependencyKind::Lookup | DependencyKind::Method => false,
        _ => true,
    }
}
