//! Random histories of programs in a toy language with inheritance, overloads, reflection and
//! resources, and an interpreter that records their tests as a collector would.

mod call_paths;
mod faults;
mod releases;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use call_paths::with_call_paths;
pub use faults::{with_mutants, with_references};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
pub use releases::releases;

use super::*;

pub const CLASSES: usize = 5;
const RESOURCES: usize = 2;
const NAMES: usize = 3;

/// The techniques that the property tests hold to being safe and exact.
pub const TECHNIQUES: &[Technique] =
    &[Technique::FILE, Technique::METHOD, Technique::BLOCK, Technique::EDGE];

/// A method's name and which overload it is.
pub type Key = (usize, usize);

/// One statement of the toy language.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// A virtual call on an instance of the class.
    Call(usize, Key),
    Read(usize),
    Reflect(usize),
}

/// A class of the toy language.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Class {
    pub parent: Option<usize>,
    pub methods: Vec<(Key, Vec<Step>)>,
}

/// A whole toy project at one revision.
#[derive(Debug, Clone, Default)]
pub struct World {
    pub classes: [Class; CLASSES],
    pub resources: [Option<u8>; RESOURCES],
    pub tests: Vec<Vec<Step>>,
    pub builds: bool,
}

/// What one toy test did when the interpreter ran it.
#[derive(Debug, Default)]
pub struct Execution {
    /// All that the test could tell of the program.
    pub behaviour: Vec<String>,
    pub loaded: BTreeSet<usize>,
    pub ran: BTreeSet<(usize, Key)>,
    pub read: BTreeSet<usize>,
    pub reflected: BTreeSet<usize>,
}

impl Class {
    pub fn method(&self, key: Key) -> Option<&Vec<Step>> {
        self.methods.iter().find(|(own, _)| *own == key).map(|(_, steps)| steps)
    }

    pub fn keys(&self) -> BTreeSet<Key> {
        self.methods.iter().map(|(key, _)| *key).collect()
    }
}

impl World {
    /// The class itself first.
    pub fn ancestry(&self, class: usize) -> Vec<usize> {
        std::iter::successors(Some(class), |class| self.classes[*class].parent).collect()
    }

    pub fn resolve(&self, class: usize, key: Key) -> Option<usize> {
        self.ancestry(class).into_iter().find(|owner| self.classes[*owner].method(key).is_some())
    }

    pub fn execute(&self, test: usize) -> Execution {
        let mut execution = Execution::default();
        self.run(&self.tests[test], 3, &mut execution);
        execution
    }

    fn run(&self, steps: &[Step], depth: usize, execution: &mut Execution) {
        execution.behaviour.push(format!("{steps:?}"));
        if depth == 0 {
            return;
        }
        for step in steps {
            match *step {
                Step::Call(class, key) => {
                    execution.loaded.extend(self.ancestry(class));
                    // Code with a call that resolves to nothing would not have compiled.
                    if let Some(owner) = self.resolve(class, key) {
                        execution.ran.insert((owner, key));
                        execution.behaviour.push(format!("{:?}", self.ancestry(class)));
                        self.run(self.classes[owner].method(key).unwrap(), depth - 1, execution);
                    }
                }
                Step::Read(resource) => {
                    execution.read.insert(resource);
                    execution.behaviour.push(format!("{:?}", self.resources[resource]));
                }
                Step::Reflect(class) => {
                    execution.loaded.extend(self.ancestry(class));
                    execution.reflected.insert(class);
                    execution.behaviour.push(format!("{:?}", self.classes[class].keys()));
                }
            }
        }
    }
}

/// A random change to a toy project.
#[derive(Debug, Clone)]
enum Edit {
    Define(usize, Key, Vec<Step>),
    Remove(usize, Key),
    Reorder(usize),
    Extend(usize, usize),
    Resource(usize, Option<u8>),
    AddTest(Vec<Step>),
    Break,
}

impl Edit {
    fn apply(self, world: &mut World) {
        match self {
            Self::Define(class, key, steps) => {
                let methods = &mut world.classes[class].methods;
                match methods.iter_mut().find(|(own, _)| *own == key) {
                    Some(method) => method.1 = steps,
                    None => methods.insert(0, (key, steps)),
                }
            }
            // The root keeps every method, so that every call resolves.
            Self::Remove(0, _) | Self::Extend(0, _) => {}
            Self::Remove(class, key) => world.classes[class].methods.retain(|(own, _)| *own != key),
            Self::Reorder(class) => world.classes[class].methods.reverse(),
            Self::Extend(class, parent) => world.classes[class].parent = Some(parent % class),
            Self::Resource(resource, content) => world.resources[resource] = content,
            Self::AddTest(steps) => world.tests.push(steps),
            Self::Break => world.builds = false,
        }
    }
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2016), failure_persistence: None, ..Config::default() }
}

pub fn histories() -> impl Strategy<Value = Vec<World>> {
    let (class, key) = (0..CLASSES, (0..NAMES, 0..2usize));
    let step = prop_oneof![
        6 => (class.clone(), key.clone()).prop_map(|(class, key)| Step::Call(class, key)),
        1 => (0..RESOURCES).prop_map(Step::Read),
        1 => class.clone().prop_map(Step::Reflect),
    ];
    let steps = prop::collection::vec(step, 0..3);
    let edit = prop_oneof![
        8 => (class.clone(), key.clone(), steps.clone()).prop_map(|(c, k, s)| Edit::Define(c, k, s)),
        3 => (class.clone(), key).prop_map(|(class, key)| Edit::Remove(class, key)),
        1 => class.clone().prop_map(Edit::Reorder),
        1 => (class.clone(), class).prop_map(|(class, parent)| Edit::Extend(class, parent)),
        1 => (0..RESOURCES, prop::option::of(0..2u8)).prop_map(|(at, to)| Edit::Resource(at, to)),
        1 => steps.clone().prop_map(Edit::AddTest),
        1 => Just(Edit::Break),
    ];
    let edits = |count| prop::collection::vec(edit.clone(), count);
    let parts =
        (prop::collection::vec(steps, 6), edits(10..20), prop::collection::vec(edits(0..3), 8));
    parts.prop_map(|(tests, first, later)| {
        let mut world = World { tests, ..World::default() };
        world.classes[0].methods = (0..2 * NAMES).map(|at| ((at / 2, at % 2), vec![])).collect();
        for class in 1..CLASSES {
            world.classes[class].parent = Some(class / 2);
        }
        let commit = |edits: Vec<Edit>| {
            world.builds = true;
            for edit in edits {
                edit.apply(&mut world);
            }
            world.clone()
        };
        std::iter::once(first).chain(later).map(commit).collect()
    })
}

pub fn class_name(class: usize) -> Name {
    format!("toy.C{class}").into()
}

fn resource(index: usize) -> Dependency {
    Dependency::global(DependencyKind::Resource, format!("r{index}.txt"))
}

/// Two edges a method, so that an edge's number differs from its method's.
fn unit(class: &Class, project: &mut Project) -> Unit {
    let mut member = |((name, overload), steps): &(Key, Vec<Step>)| {
        let text = Digest::of(format!("{steps:?}"));
        let edges = vec![Edge { label: EdgeLabel::Always, to: 0 }];
        let block = Block { lines: vec![text.short()], edges, handlers: Vec::new() };
        let body = Body::new(vec![0], vec![block]);
        let implementation = Implementation::Code { body: body.digest(text), edges: 2 };
        project.bodies.insert(body.digest(text), &body);
        Member {
            kind: MemberKind::Method,
            name: format!("m{name}").into(),
            signature: format!("(T{overload}): void").into(),
            inherited: true,
            modifiers: 0,
            annotations: None,
            details: None,
            implementation,
        }
    };
    let parent = Digest::of(format!("{:?}", class.parent));
    Unit {
        digest: Digest::of(format!("{class:?}")),
        outside: false,
        supertypes: class.parent.map(class_name).into_iter().collect(),
        shape: vec![UnitProperty { name: "supertypes".into(), digest: parent }],
        members: class.methods.iter().map(&mut member).collect(),
        counters: Some(CoveragePoints { entries: vec![0], branches: vec![vec![0, 2], vec![1]] }),
        namings: Vec::new(),
    }
}

fn run(world: &World, test: usize) -> Run {
    let execution = world.execute(test);
    let seen =
        |dependency, cause, edges: Vec<u32>| Arc::new(Observation::new(dependency, cause, edges));
    let of_class = |kind, class| Dependency::global(kind, class_name(class));
    let mut observations =
        vec![seen(Dependency::global(DependencyKind::Setting, "VM"), Cause::Harness, vec![])];
    for &class in &execution.loaded {
        let methods = (0..).step_by(2).zip(&world.classes[class].methods);
        let entered = methods.filter(|(_, (key, _))| execution.ran.contains(&(class, *key)));
        observations.push(seen(
            of_class(DependencyKind::Unit, class),
            Cause::Code,
            entered.map(|(edge, _)| edge).collect(),
        ));
    }
    observations
        .extend(execution.read.iter().map(|&index| seen(resource(index), Cause::Resource, vec![])));
    observations.extend(
        execution
            .reflected
            .iter()
            .map(|&class| seen(of_class(DependencyKind::Reflection, class), Cause::Code, vec![])),
    );
    Run {
        outcome: if execution.read.is_empty() { Outcome::Passed } else { Outcome::Failed },
        duration_ms: Some(execution.behaviour.len() as u32),
        cases: Some(Cases { total: 1, failed: (!execution.read.is_empty()).into(), skipped: 0 }),
        message: (!execution.read.is_empty()).then(|| "private 'words'".into()),
        trace: Some(Arc::new(Trace::new(observations))),
    }
}

pub fn test_name(test: usize) -> Name {
    format!("toy.T{test:02}").into()
}

/// A run is stored only where it differs, so that most records are carried forward.
pub fn project(name: &str, history: &[World]) -> Project {
    let mut project = Project { name: name.into(), ..Project::default() };
    let mut suite = Suite {
        recorded: history.len(),
        limited_to: Some(TECHNIQUES.to_vec()),
        ..Suite::new(Suite::OWN, SuiteOrigin::Own)
    };
    for (at, world) in history.iter().enumerate() {
        let file = ChangedFile {
            path: "toy.txt".into(),
            status: FileStatus::Modified,
            is_build_file: false,
            line_counts: Some((1, 1)),
            patch: Some("@@ -1 +1 @@\n-private old\n+private\t\x1b[2J新\n".into()),
        };
        project.revisions.push(Revision {
            is_working_tree: false,
            id: format!("{at:x}{}", "a".repeat(39)),
            time: Some(86_400 * at as i64),
            subject: Some(format!("private subject {at} \x1b]0;日本語\x07")),
            built: world.builds,
            baseline: project.last_built(),
            log: (!world.builds).then(|| "private log".into()),
            files: vec![file],
            lines_of_code: world.builds.then_some(LinesOfCode { main: at as u32, tests: 7 }),
            build_time: world.builds.then(|| std::time::Duration::from_millis(900 + at as u64)),
            analysis: world.builds.then(|| std::time::Duration::from_micros(1500 + at as u64)),
        });
        if !world.builds {
            continue;
        }
        for (index, class) in world.classes.iter().enumerate() {
            let lines = vec![vec![1]; class.methods.len()];
            let source_location = Arc::new(SourceLocation {
                source: Some("toy.txt".into()),
                is_test: index == 4,
                lines,
            });
            let version =
                UnitVersion { unit: Arc::new(unit(class, &mut project)), source_location };
            project.units.update(Position::new(at), class_name(index), Some(version));
        }
        for (index, content) in world.resources.iter().enumerate() {
            let state =
                DependencyState { digest: content.map(|byte| Digest::of([byte])), label: None };
            suite.states.update(Position::new(at), resource(index), Some(state));
        }
        for test in 0..world.tests.len() {
            let (name, run) = (test_name(test), run(world, test));
            if suite.tests.get(Position::new(at), &name).is_none_or(|record| record.run() != run) {
                suite.tests.set(Position::new(at), &name, Some(&run));
            }
        }
    }
    project.suites.push(suite);
    project
}

/// Its records are those of a run of all tests, so an audit has nothing to add to them.
pub fn audited(name: &str, history: &[World]) -> Project {
    let mut project = project(name, history);
    let comparable = Position::range(0..history.len())
        .filter(|at| project.revisions[*at].built && project.revisions[*at].baseline.is_some());
    project.suites[0].audits = comparable.map(|at| (at, Audit::default())).collect();
    project
}

/// The first test fails at every second audited commit, and no technique need select it.
pub fn with_misses(name: &str, history: &[World]) -> Project {
    let mut project = audited(name, history);
    let suite = &mut project.suites[0];
    for (nth, (at, audit)) in suite.audits.iter_mut().enumerate().step_by(2) {
        let (message, outcome) = (Some("private failure".into()), Outcome::Crashed);
        let run = Run { outcome, message, ..suite.tests.get(*at, &test_name(0)).unwrap().run() };
        let [before, after] = [0, 5].map(|failures| Reruns { runs: 5, failures });
        audit.runs.insert(test_name(0), run);
        audit
            .rechecks
            .insert(test_name(0), MissRecheck { miss_kind: MissKind::ALL[nth % 3], before, after });
    }
    project
}
