//! A made-up program, and commits that edit it.

use fastrand::Rng;

use crate::study::{
    Block, Body, ChangedFile, CoveragePoints, Digest, Edge, EdgeLabel, FileStatus, Implementation,
    LinesOfCode, Member, MemberKind, Name, Position, Project, Revision, SourceLocation, Unit,
    UnitVersion,
};

pub const METHODS: usize = 12;
/// The share of edits that add a branch, and so change the trace of every user of the class.
const BRANCHING: f64 = 0.3;

/// Each method is a row of conditions. The tests' own classes follow those under test.
#[derive(Clone)]
pub struct Class {
    pub index: usize,
    /// Per method, how often each of its conditional blocks was edited.
    pub methods: [Vec<u32>; METHODS],
}

pub fn class_name(index: usize, is_test: bool) -> Name {
    let noun = if is_test { "WidgetTest" } else { "Widget" };
    format!("org.example.synthetic.part{}.{noun}{index}", index % 16).into()
}

/// Returns, for each commit, the classes that it sets.
pub fn history(
    name: &str,
    classes: usize,
    tests: usize,
    edited: &[Vec<usize>],
    random: &mut Rng,
) -> (Project, Vec<Vec<Class>>) {
    let new =
        |index| Class { index, methods: std::array::from_fn(|_| vec![0; random.usize(1..4)]) };
    let mut all: Vec<Class> = (0..classes + tests).map(new).collect();
    let mut commits = vec![all.clone()];
    for indexes in edited {
        let test = random.bool().then(|| classes + random.usize(..tests));
        let edit = |index: usize| {
            let blocks = &mut all[index].methods[random.usize(..METHODS)];
            match (random.f64() < BRANCHING, random.usize(..blocks.len())) {
                (true, _) => blocks.push(0),
                (false, block) => blocks[block] += 1,
            }
            all[index].clone()
        };
        commits.push(indexes.iter().copied().chain(test).map(edit).collect());
    }

    let description = Some("Made up for benchmarks. Nothing in it is measured.".into());
    let mut project =
        Project { name: format!("synthetic-{name}"), description, ..Project::default() };
    for (position, set) in Position::enumerate(&commits) {
        let mut files = Vec::new();
        for class in set {
            let (name, is_test) =
                (class_name(class.index, class.index >= classes), class.index >= classes);
            let path = format!("src/{}.java", name.replace('.', "/"));
            let (unit, lines) = unit(class, &name, &mut project);
            let source_location =
                SourceLocation { source: Some(path.as_str().into()), is_test, lines }.into();
            project.units.set(
                position,
                name,
                Some(UnitVersion { unit: unit.into(), source_location }),
            );
            let (status, line_counts) = (FileStatus::Modified, Some((1, 1)));
            if position > Position::FIRST {
                files.push(ChangedFile {
                    path,
                    status,
                    is_build_file: false,
                    line_counts,
                    patch: None,
                });
            }
        }
        project.revisions.push(Revision {
            id: Digest::of(format!("{name}{}", position.index())).to_string().repeat(3)[..40]
                .into(),
            time: Some(1_400_000_000 + 86_400 * position.index() as i64),
            built: true,
            baseline: position.previous(),
            files,
            lines_of_code: Some(LinesOfCode {
                main: 100 * classes as u32,
                tests: 100 * tests as u32,
            }),
            ..Revision::default()
        });
    }
    (project, commits)
}

/// The entry, and then for each condition the edges into its block, past it, and out of it.
pub fn edge_count(conditions: usize) -> u32 {
    1 + 3 * conditions as u32
}

fn body(seed: &str, edits: &[u32]) -> Body {
    let block = |nth: u32, edited: u32, edges: &[(EdgeLabel, u32)]| Block {
        lines: (0..2)
            .map(|line| Digest::of(format!("{seed} {nth} {line} {edited}")).short())
            .collect(),
        edges: edges.iter().map(|&(label, to)| Edge { label, to }).collect(),
        handlers: Vec::new(),
    };
    let mut blocks = Vec::new();
    for (nth, &edited) in (0..).step_by(2).zip(edits) {
        blocks.push(block(nth, 0, &[(EdgeLabel::True, nth + 1), (EdgeLabel::False, nth + 2)]));
        blocks.push(block(nth + 1, edited, &[(EdgeLabel::Always, nth + 2)]));
    }
    blocks.push(block(u32::MAX, 0, &[]));
    Body::new(vec![0], blocks)
}

fn unit(class: &Class, name: &str, project: &mut Project) -> (Unit, Vec<Vec<u32>>) {
    let (mut members, mut lines, mut counters, mut entry) =
        (Vec::new(), Vec::new(), CoveragePoints::default(), 0);
    for (nth, edits) in class.methods.iter().enumerate() {
        let (body, edges) = (body(&format!("{name} {nth}"), edits), edge_count(edits.len()));
        let digest = body.digest(Digest::of(name));
        lines.push((2 * entry + 1..).take(body.lines().len()).collect());
        project.bodies.insert(digest, &body);
        members.push(Member {
            kind: MemberKind::Method,
            name: format!("method{nth}").into(),
            signature: "(int, java.lang.String): void".into(),
            inherited: true,
            modifiers: 1,
            annotations: None,
            details: None,
            implementation: Implementation::Code { body: digest, edges },
        });
        counters.entries.push(entry);
        counters
            .branches
            .extend((entry + 1..entry + edges).step_by(3).flat_map(|it| [vec![it], vec![it + 1]]));
        entry += edges;
    }
    let digest = Digest::of_all(members.iter().filter_map(Member::body));
    let (supertypes, shape) = Default::default();
    (
        Unit {
            digest,
            outside: false,
            supertypes,
            shape,
            members,
            counters: Some(counters),
            namings: Vec::new(),
        },
        lines,
    )
}
