//! Whether a test executed changed code. An audit judges the techniques by this, so it goes by the
//! lines that a test ran, and uses no technique's rules.

use std::collections::{HashMap, HashSet};

use crate::study::{
    Body, Dependency, DependencyKind, Digest, Digester, Member, Name, Observation, Position,
    Project, RunRef,
};

/// The short hash of a canonical line of code.
type LineHash = [u8; 4];

/// A line, with the one that runs just before it in the same call. Code counts as changed where one
/// revision has such a pair and the other does not. Unlike blocks, the pairs stay the same when code
/// elsewhere in the method moves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LinePair {
    /// `None` at the entry of a method or a handler.
    previous: Option<LineHash>,
    line: LineHash,
}

/// The code that one of two revisions has and the other lacks, by unit.
pub struct Edits(Vec<(Dependency, Vec<ChangedEdge>)>);

/// An edge into a block that has changed code.
struct ChangedEdge {
    edge: u32,
    /// If the changed code follows a line that ends its block in the other revision, these are the
    /// edges out of that block. A run there that crossed none of them never got past that line.
    edges_past_previous_line: Option<Vec<u32>>,
}

impl Edits {
    /// The code that only the baseline has, and the code that only the revision has.
    pub fn between(project: &Project, baseline: Position, position: Position) -> [Self; 2] {
        let touched = project.units.touched(baseline, position);
        [(baseline, position), (position, baseline)].map(|(own, other)| {
            let mut units = Vec::new();
            for &name in &touched {
                let edges = changed_edges(project, name, own, other);
                if !edges.is_empty() {
                    units.push((Dependency::global(DependencyKind::Unit, name.clone()), edges));
                }
            }
            Self(units)
        })
    }

    /// A digest of which changed code a run went through. `None` if it ran none.
    pub fn path(&self, run: RunRef<'_>) -> Option<Digest> {
        self.path_after(run, None)
    }

    /// Like [`Self::path`], with the help of `other`, the same test's run at the other revision. A
    /// record does not show where a run left a block by an exception or a long jump, but the other
    /// run may show that the test never gets as far as the change.
    pub fn path_after(&self, run: RunRef<'_>, other: Option<RunRef<'_>>) -> Option<Digest> {
        let mut digester = Digester::default();
        for (unit, changed_edges) in &self.0 {
            let Some(crossed) = run.edges(unit) else { continue };
            let crossed_by_other = other.and_then(|other| other.edges(unit));
            for changed in changed_edges {
                let gets_that_far = match (&changed.edges_past_previous_line, crossed_by_other) {
                    (Some(edges), Some(crossed)) => {
                        edges.iter().any(|edge| Observation::holds(crossed, *edge))
                    }
                    _ => true,
                };
                if Observation::holds(crossed, changed.edge) && gets_that_far {
                    digester.add(&*unit.name).number(changed.edge as usize);
                }
            }
        }
        (!digester.is_empty()).then(|| digester.finish())
    }
}

/// The edges of a unit at the revision `own` that lead into code which it lacks at `other`.
fn changed_edges(
    project: &Project,
    unit: &Name,
    own: Position,
    other: Position,
) -> Vec<ChangedEdge> {
    let members_at = |position| {
        project.program(position).unit(unit).into_iter().flat_map(|unit| unit.numbered_members())
    };
    // A method with other modifiers counts as another method, all of whose code is changed.
    let counterparts: HashMap<_, (&Member, u32)> = members_at(other)
        .map(|(member, entry)| ((member.key(), member.modifiers), (member, entry)))
        .collect();
    let mut changed = Vec::new();
    for (member, entry) in members_at(own) {
        let counterpart = counterparts.get(&(member.key(), member.modifiers));
        let other_digest = counterpart.and_then(|(other, _)| other.body());
        if member.body() == other_digest {
            continue;
        }
        let Some(body) = member.body().and_then(|it| project.bodies.get(&it)) else { continue };
        let other_body = other_digest.and_then(|digest| project.bodies.get(&digest));
        let known: HashSet<LinePair> =
            other_body.iter().flat_map(pairs_by_edge).flatten().collect();
        for (pairs, edge) in pairs_by_edge(&body).into_iter().zip(entry..=u32::MAX) {
            let Some(first_new) = pairs.iter().position(|it| !known.contains(it)) else { continue };
            let edges_past_previous_line =
                match (pairs[first_new].previous, &other_body, counterpart) {
                    (Some(line), Some(other_body), Some((_, other_entry))) if first_new > 0 => {
                        edges_after(line, other_body, *other_entry)
                    }
                    _ => None,
                };
            changed.push(ChangedEdge { edge, edges_past_previous_line });
        }
    }
    changed
}

/// The edges by which a run goes on after the line. `None` if it can do so without crossing one.
fn edges_after(line: LineHash, body: &Body, entry: u32) -> Option<Vec<u32>> {
    let mut edges = Vec::new();
    let mut next_edge = entry.checked_add(body.entries.len() as u32)?;
    for block in &body.blocks {
        let own_edges = next_edge..next_edge.checked_add(block.edges.len() as u32)?;
        next_edge = own_edges.end;
        match block.lines.iter().position(|own| *own == line) {
            Some(nth) if nth + 1 < block.lines.len() || block.edges.is_empty() => return None,
            Some(_) => edges.extend(own_edges),
            None => {}
        }
    }
    Some(edges)
}

/// For each edge in the order of their numbers, the pairs of lines that run when it is crossed.
fn pairs_by_edge(body: &Body) -> Vec<Vec<LinePair>> {
    let mut lines_before: Vec<Option<LineHash>> = vec![None; body.entries.len()];
    for block in &body.blocks {
        lines_before.extend(std::iter::repeat_n(block.lines.last().copied(), block.edges.len()));
    }
    let mut all = Vec::with_capacity(lines_before.len());
    for (mut previous, target) in lines_before.into_iter().zip(body.targets()) {
        let mut pairs = Vec::new();
        for &line in &body.blocks[target as usize].lines {
            pairs.push(LinePair { previous, line });
            previous = Some(line);
        }
        all.push(pairs);
    }
    all
}
