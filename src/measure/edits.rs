//! Whether a test executed changed code, judged by the lines that it ran and by no technique.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::study::{
    Body, Dependency, DependencyKind, Digest, Digester, Member, Name, Position, Project, Run,
};

/// A canonical line with the one that runs before it, if that is in the same call. Unlike blocks,
/// these stay the same when code elsewhere in the method moves.
type Succession = (Option<[u8; 4]>, [u8; 4]);

/// The code that one of two revisions has and the other lacks: by unit, the edges that lead into it.
pub struct Edits(Vec<(Dependency, Vec<u32>)>);

impl Edits {
    /// At the baseline, and at the revision.
    pub fn between(project: &Project, baseline: Position, position: Position) -> [Self; 2] {
        let touched = project.units.touched(baseline, position);
        [(baseline, position), (position, baseline)].map(|sides| {
            let units = touched.iter().map(|&name| {
                (
                    Dependency::global(DependencyKind::Unit, name.clone()),
                    edited(project, name, sides),
                )
            });
            Self(units.filter(|(_, edges)| !edges.is_empty()).collect())
        })
    }

    /// Which of that code a run went through; `None` if it ran none.
    pub fn path(&self, run: &Run) -> Option<Digest> {
        let mut digester: Option<Digester> = None;
        for (unit, edges) in &self.0 {
            let Some(seen) = run.trace.as_deref()?.find(unit) else { continue };
            for edge in edges.iter().filter(|edge| seen.crossed(**edge)) {
                digester.get_or_insert_default().add(&*unit.name).number(*edge as usize);
            }
        }
        digester.map(|digester| digester.finish())
    }
}

fn edited(project: &Project, name: &Name, (own, other): (Position, Position)) -> Vec<u32> {
    let [own, other] = [own, other].map(|at| project.program(at).unit(name));
    let others = other.iter().flat_map(|unit| &unit.members);
    let others: HashMap<_, &Member> = others.map(|it| ((it.key(), it.modifiers), it)).collect();
    let mut edges = BTreeSet::new();
    for (member, entry) in own.iter().flat_map(|unit| unit.numbered_members()) {
        let twin = others.get(&(member.key(), member.modifiers)).and_then(|it| it.body());
        let Some(body) = member.body().filter(|body| Some(*body) != twin) else { continue };
        let [body, twin] = [Some(body), twin].map(|digest| project.bodies.get(&digest?));
        let known: HashSet<Succession> =
            twin.into_iter().flat_map(|it| successions(it)).flatten().collect();
        let all = body.into_iter().flat_map(|body| successions(body)).zip(entry..=u32::MAX);
        edges.extend(
            all.filter(|(each, _)| each.iter().any(|it| !known.contains(it))).map(|it| it.1),
        );
    }
    edges.into_iter().collect()
}

/// For each edge, those that crossing it brings about.
fn successions(body: &Body) -> impl Iterator<Item = Vec<Succession>> {
    let inner = body.blocks.iter().flat_map(|it| it.edges.iter().map(|_| it.lines.last().copied()));
    let sources = body.entries.iter().map(|_| None).chain(inner);
    sources.zip(body.targets()).map(|(source, target)| {
        let lines = body.blocks[target as usize].lines.iter().copied();
        [source].into_iter().chain(lines.clone().map(Some)).zip(lines).collect()
    })
}
