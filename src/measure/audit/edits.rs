//! Whether a test executed changed code. An audit judges the techniques by this, so it goes by the
//! lines that a test ran, and uses no technique's rules.

use std::collections::HashSet;

use crate::study::{
    Alignment, Body, Dependency, DependencyKind, Digest, Digester, Member, Observation, Position,
    Project, RunRef, Unit,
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
        let mut sides = [Vec::new(), Vec::new()];
        for name in touched {
            let [old, new] = [baseline, position].map(|at| project.program(at).unit(name));
            for (side, edges) in sides.iter_mut().zip(changed_edges(project, old, new)) {
                if !edges.is_empty() {
                    side.push((Dependency::global(DependencyKind::Unit, name.clone()), edges));
                }
            }
        }
        sides.map(Self)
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

/// The edges of a unit's old version that lead into code which the new one lacks, and the reverse.
fn changed_edges(
    project: &Project,
    old: Option<&Unit>,
    new: Option<&Unit>,
) -> [Vec<ChangedEdge>; 2] {
    let members: [Vec<(&Member, u32)>; 2] =
        [old, new].map(|unit| unit.into_iter().flat_map(Unit::numbered_members).collect());
    let mut is_paired = members.each_ref().map(|all| vec![false; all.len()]);
    let mut changed = [Vec::new(), Vec::new()];
    if let Some((old, new)) = old.zip(new) {
        let alignment = Alignment::new(old, new, &project.bodies);
        for (index, successor) in alignment.successors.iter().enumerate() {
            let Some(successor) = *successor else { continue };
            let ((old, old_entry), (new, new_entry)) = (members[0][index], members[1][successor]);
            // A method with other modifiers counts as another method, all of whose code is changed.
            if old.modifiers != new.modifiers {
                continue;
            }
            if alignment.is_edited(old, new) {
                let Some([old, new]) = alignment.bodies(old, new) else { continue };
                changed[0].extend(edges_into_new_code(&old, old_entry, Some((&new, new_entry))));
                changed[1].extend(edges_into_new_code(&new, new_entry, Some((&old, old_entry))));
            }
            (is_paired[0][index], is_paired[1][successor]) = (true, true);
        }
    }
    for side in 0..2 {
        for ((member, entry), is_paired) in members[side].iter().zip(&is_paired[side]) {
            if !is_paired && let Some(body) = member.body().and_then(|it| project.bodies.get(&it)) {
                changed[side].extend(edges_into_new_code(&body, *entry, None));
            }
        }
    }
    changed
}

/// The edges of a body that lead into code which the `other` version of it lacks. Each body comes
/// with the number of its first edge.
fn edges_into_new_code(body: &Body, entry: u32, other: Option<(&Body, u32)>) -> Vec<ChangedEdge> {
    let known: HashSet<LinePair> =
        other.iter().flat_map(|(body, _)| pairs_by_edge(body)).flatten().collect();
    let mut changed = Vec::new();
    for (pairs, edge) in pairs_by_edge(body).into_iter().zip(entry..=u32::MAX) {
        let Some(first_new) = pairs.iter().position(|it| !known.contains(it)) else { continue };
        let edges_past_previous_line = match (pairs[first_new].previous, other) {
            (Some(line), Some((other_body, other_entry))) if first_new > 0 => {
                edges_after(line, other_body, other_entry)
            }
            _ => None,
        };
        changed.push(ChangedEdge { edge, edges_past_previous_line });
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
