//! What a suite's tests depend on, at the last revision that built.

use std::collections::BTreeMap;

use super::libraries::Libraries;
use super::{CodeLocation, TestTotal};
use crate::select::{Ignored, Technique};
use crate::study::{
    Cause, Dependency, DependencyKind, MemberKind, Name, Named, Observation, ObservationRef,
    Position, Program, Project, Suite, Trace,
};

/// The methods of a unit, overloads as one, each with the edges that enter it.
struct Methods<'a>(Vec<((MemberKind, &'a Name), Vec<u32>)>);

impl<'a> Methods<'a> {
    fn of(program: Program<'a>, dependency: &Dependency) -> Self {
        let is_unit = dependency.kind == DependencyKind::Unit;
        let unit = is_unit.then(|| program.unit(&dependency.name)).flatten();
        let mut all: BTreeMap<_, Vec<u32>> = BTreeMap::new();
        for (member, entry) in unit.into_iter().flat_map(|unit| unit.numbered_members()) {
            if member.body().is_some() {
                all.entry((member.kind, &member.name)).or_default().push(entry);
            }
        }
        Self(all.into_iter().collect())
    }

    /// Their indexes.
    fn entered(&self, edges: &[u8]) -> impl Iterator<Item = usize> {
        let is_entered = |entry: &u32| Observation::holds(edges, *entry);
        (0..self.0.len()).filter(move |index| self.0[*index].1.iter().any(is_entered))
    }

    fn location(&self, dependency: &Dependency, index: usize) -> CodeLocation {
        let (kind, name) = self.0[index].0;
        CodeLocation::member(dependency, kind, name)
    }
}

fn counts(dependency: &Dependency, cause: Cause, ignored: &Ignored) -> bool {
    !ignored.contains(&cause) && !dependency.is_copy_of_unit() && !dependency.kind.is_detail()
}

/// Each file that a test observed, followed by the methods in it that the test entered.
pub fn uses(program: Program<'_>, trace: &Trace, ignored: &Ignored) -> Vec<(CodeLocation, Cause)> {
    let mut all = all_uses(program, trace);
    all.retain(|(location, cause)| counts(&location.dependency, *cause, ignored));
    all
}

/// Like [`uses`], with all that the trace holds, such as settings and what was seen by reflection.
pub fn all_uses(program: Program<'_>, trace: &Trace) -> Vec<(CodeLocation, Cause)> {
    let mut all = Vec::new();
    for seen in trace.observations() {
        let methods = Methods::of(program, &seen.dependency);
        let entered = methods.entered(&seen.edges).map(|it| methods.location(&seen.dependency, it));
        let locations = std::iter::once(CodeLocation::whole(&seen.dependency)).chain(entered);
        all.extend(locations.map(|location| (location, seen.cause)));
    }
    all
}

/// How much one test depends on.
pub struct DependencyCounts {
    pub test: Name,
    pub classes: usize,
    pub methods: Option<usize>,
    /// The third-party libraries that it used, each once.
    pub libraries: Vec<Name>,
}

impl DependencyCounts {
    pub fn of(&self, technique: Technique) -> Option<usize> {
        if technique.counts_methods() { self.methods } else { Some(self.classes) }
    }
}

/// One for each test that has a record.
pub fn dependency_counts(
    project: &Project,
    suite: &Suite,
    ignored: &Ignored,
) -> Vec<DependencyCounts> {
    let Some(last) = project.last_of(suite) else { return Vec::new() };
    let mut methods: Vec<Option<Methods<'_>>> = suite.tests.dependencies().map(|_| None).collect();
    // Many tests take the same path through a class.
    let mut entered: Vec<Option<u32>> = vec![None; suite.tests.observation_count()];
    let libraries = Libraries::at(project, suite, last);
    let has_methods = suite.knows_methods();
    // A large suite has millions of observations, so what is the same for many is looked up once.
    let is_ignored: Vec<bool> = Cause::ALL.iter().map(|cause| ignored.contains(cause)).collect();
    let kind_of =
        |dependency: &Dependency| (!dependency.is_copy_of_unit()).then_some(dependency.kind);
    let kinds: Vec<Option<DependencyKind>> = suite.tests.dependencies().map(kind_of).collect();
    let mut all = Vec::with_capacity(suite.tests.names().len());
    suite.tests.each_trace(last, |test, _, trace| {
        let Some(trace) = trace else { return };
        let mut own_counts = DependencyCounts {
            test: test.clone(),
            classes: 0,
            methods: None,
            libraries: Vec::new(),
        };
        let mut ran = 0;
        for ObservationRef { key, observation_id, edges, cause } in trace.all() {
            let Some(kind) = kinds[key.index()] else { continue };
            if is_ignored[cause as usize] {
                continue;
            }
            let dependency = || suite.tests.dependency(key);
            match kind {
                DependencyKind::Unit => {
                    own_counts.classes += 1;
                    ran += *entered[observation_id.index()].get_or_insert_with(|| {
                        let own = || Methods::of(project.program(last), dependency());
                        methods[key.index()].get_or_insert_with(own).entered(edges).count() as u32
                    }) as usize;
                }
                DependencyKind::TestCode => {
                    own_counts.classes += 1;
                    ran += 1;
                }
                DependencyKind::Method => ran += 1,
                DependencyKind::Library => {
                    own_counts.libraries.extend(libraries.name_of(dependency(), cause).cloned())
                }
                _ => {}
            }
        }
        own_counts.libraries.sort_unstable();
        own_counts.libraries.dedup();
        all.push(DependencyCounts { methods: has_methods.then_some(ran), ..own_counts });
    });
    all
}

/// The tests that use each place in the code. Code under test is listed even if there is none.
#[derive(Default)]
pub struct TestsByLocation {
    tests: Vec<(Name, Option<u32>)>,
    /// Indexes into `tests`.
    by_location: BTreeMap<CodeLocation, Vec<u32>>,
}

impl TestsByLocation {
    pub fn of(project: &Project, suite: &Suite, last: Position, ignored: &Ignored) -> Self {
        let program = project.program(last);
        let each = suite.tests.dependencies().map(|dependency| {
            let methods = Methods::of(program, dependency);
            (Vec::new(), vec![Vec::new(); methods.0.len()], methods)
        });
        let mut by_key: Vec<(Vec<u32>, Vec<Vec<u32>>, Methods<'_>)> = each.collect();
        let mut tests = Vec::new();
        let libraries = Libraries::at(project, suite, last);
        suite.tests.each_trace(last, |test, record, trace| {
            let index = tests.len() as u32;
            tests.push((test.clone(), record.duration_ms));
            for seen in trace.into_iter().flat_map(|trace| trace.all()) {
                let dependency = suite.tests.dependency(seen.key);
                let is_used = dependency.kind != DependencyKind::Library
                    || libraries.name_of(dependency, seen.cause).is_some();
                if is_used && counts(dependency, seen.cause, ignored) {
                    let (whole, parts, methods) = &mut by_key[seen.key.index()];
                    whole.push(index);
                    for method in methods.entered(seen.edges) {
                        parts[method].push(index);
                    }
                }
            }
        });

        let mut used = Vec::new();
        for (dependency, (whole, parts, methods)) in suite.tests.dependencies().zip(by_key) {
            used.push((CodeLocation::whole(dependency), whole));
            used.extend(
                (0..).zip(parts).map(|(nth, tests)| (methods.location(dependency, nth), tests)),
            );
        }
        let mut by_location: BTreeMap<_, _> =
            used.into_iter().filter(|it| !it.1.is_empty()).collect();
        for (name, _) in
            program.versions().filter(|(_, it)| !it.source_location.is_test && !it.unit.outside)
        {
            let unit = Dependency::global(DependencyKind::Unit, name.clone());
            let methods = Methods::of(program, &unit);
            for location in (0..methods.0.len())
                .map(|it| methods.location(&unit, it))
                .chain([CodeLocation::whole(&unit)])
            {
                by_location.entry(location).or_default();
            }
        }
        Self { tests, by_location }
    }

    pub fn locations(&self) -> impl Iterator<Item = &CodeLocation> {
        self.by_location.keys()
    }

    /// By name, each with its latest duration.
    pub fn tests(
        &self,
        location: &CodeLocation,
    ) -> impl ExactSizeIterator<Item = &(Name, Option<u32>)> + use<'_> {
        let indexes = self.by_location.get(location).map_or(&[][..], Vec::as_slice);
        indexes.iter().map(|index| &self.tests[*index as usize])
    }

    pub fn amount(&self, location: &CodeLocation) -> TestTotal {
        self.tests(location)
            .map(|(_, ms)| TestTotal::one(*ms))
            .fold(TestTotal::NONE, TestTotal::plus)
    }
}
