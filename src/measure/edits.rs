//! Whether a test executed changed code, judged by the lines that it ran and by no technique.

use std::collections::{HashMap, HashSet};

use crate::study::{
    Body, Dependency, DependencyKind, Digest, Digester, Member, Name, Observation, Position,
    Project, Record,
};

/// A canonical line with the one that runs before it, if that is in the same call. Unlike blocks,
/// these stay the same when code elsewhere in the method moves.
type Succession = (Option<[u8; 4]>, [u8; 4]);

/// The code that one of two revisions has and the other lacks, by unit.
pub struct Edits(Vec<(Dependency, Vec<Way>)>);

/// An edge into a block with such code.
struct Way {
    edge: u32,
    /// If that code follows a line that ends blocks in the other revision: the edges out of those.
    sequels: Option<Vec<u32>>,
}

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
    pub fn path(&self, run: Record<'_>) -> Option<Digest> {
        self.path_after(run, None)
    }

    /// A record does not show where a run left a block by an exception or a long jump. `other`, the
    /// same test's run at the other revision, may show that it never gets as far as the change.
    pub fn path_after(&self, run: Record<'_>, other: Option<Record<'_>>) -> Option<Digest> {
        let mut digester: Option<Digester> = None;
        for (unit, ways) in &self.0 {
            let Some(seen) = run.edges(unit) else { continue };
            let other = other.and_then(|run| run.edges(unit));
            let gets_there = |way: &Way| {
                let known = way.sequels.as_ref().zip(other);
                known.is_none_or(|(sequels, other)| {
                    sequels.iter().any(|edge| Observation::holds(other, *edge))
                })
            };
            for way in
                ways.iter().filter(|way| Observation::holds(seen, way.edge) && gets_there(way))
            {
                digester.get_or_insert_default().add(&*unit.name).number(way.edge as usize);
            }
        }
        digester.map(|digester| digester.finish())
    }
}

fn edited(project: &Project, name: &Name, (own, other): (Position, Position)) -> Vec<Way> {
    let [own, other] = [own, other].map(|at| project.program(at).unit(name));
    let others = other.iter().flat_map(|unit| unit.numbered_members());
    let others: HashMap<_, (&Member, u32)> =
        others.map(|it| ((it.0.key(), it.0.modifiers), it)).collect();
    let mut ways = Vec::new();
    for (member, entry) in own.iter().flat_map(|unit| unit.numbered_members()) {
        let (twin, twins_entry) = others.get(&(member.key(), member.modifiers)).copied().unzip();
        let twin = twin.and_then(Member::body);
        let Some(body) = member.body().filter(|body| Some(*body) != twin) else { continue };
        let [body, twin] = [Some(body), twin].map(|digest| project.bodies.get(&digest?));
        let [body, twin] = [body.as_ref(), twin.as_ref()];
        let known: HashSet<Succession> = twin.into_iter().flat_map(successions).flatten().collect();
        for (each, edge) in body.into_iter().flat_map(successions).zip(entry..=u32::MAX) {
            let Some(first) = each.iter().position(|it| !known.contains(it)) else { continue };
            let line = each[first].0.filter(|_| first > 0);
            ways.push(Way {
                edge,
                sequels: line.and_then(|line| edges_after(line, twin?, twins_entry?)),
            });
        }
    }
    ways
}

/// `None` if a run can get past the line without crossing an edge.
fn edges_after(line: [u8; 4], body: &Body, entry: u32) -> Option<Vec<u32>> {
    let (mut edges, mut next) = (Vec::new(), entry.checked_add(body.entries.len() as u32)?);
    for block in &body.blocks {
        let first = next;
        next = next.checked_add(block.edges.len() as u32)?;
        match block.lines.iter().position(|it| *it == line) {
            Some(nth) if nth + 1 < block.lines.len() || block.edges.is_empty() => return None,
            Some(_) => edges.extend(first..next),
            None => {}
        }
    }
    Some(edges)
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
