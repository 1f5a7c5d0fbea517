//! What `block` and `edge` share: following a block of a method's old control-flow graph through the
//! new graph, whose blocks may be cut at other lines.

use crate::select::change::{BodyEdit, Change, DangerousEdges, Reach};
use crate::study::{Block, Body, Edge, EdgeLabel};

/// The conditions of a technique that looks inside edited methods, given how it finds differences.
/// For any other change it selects as `method` does, except that it tells overloads apart.
pub fn conditions(
    change: &Change,
    edit: Option<&BodyEdit<'_>>,
    find: fn(&Lockstep<'_>) -> Vec<DangerousEdges>,
) -> Option<Vec<Reach>> {
    if let Some(edit) = edit {
        let (unit, entry) = (&change.subject.name, edit.entry);
        let crossed = |danger| Reach::Crossed { unit: unit.clone(), entry, danger };
        return Some(differences(edit.old, edit.new, find).into_iter().map(crossed).collect());
    }
    let is_overload = |reach: &Reach| match reach {
        Reach::Ran { member, .. } => Some(member) != change.member.as_ref(),
        _ => false,
    };
    if !change.reach.iter().any(is_overload) {
        return None;
    }
    Some(change.reach.iter().filter(|reach| !is_overload(reach)).cloned().collect())
}

/// Where two bodies differ. Their digests are known to differ.
pub fn differences(
    old: &Body,
    new: &Body,
    find: fn(&Lockstep<'_>) -> Vec<DangerousEdges>,
) -> Vec<DangerousEdges> {
    // A graph holds only short hashes of its lines. Equal graphs thus mean that two different lines
    // have the same hash, and the difference could be anywhere after the entry.
    if old == new {
        return vec![DangerousEdges { edges: vec![0], line: 0 }];
    }
    find(&Lockstep::new(old, new))
}

/// The two versions of a method's control-flow graph, ready to be walked side by side.
pub struct Lockstep<'a> {
    pub old: &'a Body,
    pub new: &'a Body,
    /// One for each old block.
    starts: Vec<BlockStart>,
}

/// The numbers of a block's first edge and first line, counted over the whole body.
#[derive(Clone, Copy)]
struct BlockStart {
    edge: u32,
    line: usize,
}

/// A place in the new version: a block, and the index of a line within it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LineInNew {
    pub block: u32,
    pub line: usize,
}

/// An edge of the old version, with the place at which the new version goes on in its stead.
pub struct Transition {
    pub edge: u32,
    /// The old block that the edge leads to.
    pub to: u32,
    pub continues_at: LineInNew,
}

impl<'a> Lockstep<'a> {
    fn new(old: &'a Body, new: &'a Body) -> Self {
        let mut starts = Vec::with_capacity(old.blocks.len());
        let mut next = BlockStart { edge: old.entries.len() as u32, line: 0 };
        for block in &old.blocks {
            starts.push(next);
            next.edge += block.edges.len() as u32;
            next.line += block.lines.len();
        }
        Self { old, new, starts }
    }

    pub fn first_line(&self, block: u32) -> usize {
        self.starts[block as usize].line
    }

    /// The edge by which a call enters the method.
    pub fn entry(&self) -> Transition {
        let continues_at = self.start_of(self.new.entries[0]);
        Transition { edge: 0, to: self.old.entries[0], continues_at }
    }

    /// Compares an old block, line by line, with the new version from `place` on. If they agree, it
    /// returns every way in which a run can leave the block, by an edge or by an exception. The error
    /// is the old line at which they differ.
    pub fn follow(&self, block: u32, mut place: LineInNew) -> Result<Vec<Transition>, usize> {
        let (old, start) = (&self.old.blocks[block as usize], self.starts[block as usize]);
        let mut transitions = Vec::new();
        for (nth, line) in old.lines.iter().enumerate() {
            place = self.past_block_ends(place);
            let new = &self.new.blocks[place.block as usize];
            if new.lines.get(place.line) != Some(line) {
                return Err(start.line + nth);
            }
            // What is caught can change only where a block begins, in either version.
            if nth == 0 || place.line == 0 {
                transitions.extend(self.handlers(old, new).ok_or(start.line + nth)?);
            }
            place.line += 1;
        }
        if let Some(to) = only_successor(old) {
            let continues_at = self.past_block_ends(place);
            transitions.push(Transition { edge: start.edge, to, continues_at });
            return Ok(transitions);
        }

        // The old block ends in a branch or a return, so the new one must end here in the same way.
        let new = &self.new.blocks[place.block as usize];
        let last_line = start.line + old.lines.len().saturating_sub(1);
        let labels_but_cases =
            |block: &'a Block| block.edges.iter().filter(|it| !is_case(it)).map(|it| it.label);
        if place.line != new.lines.len() || !labels_but_cases(old).eq(labels_but_cases(new)) {
            return Err(last_line);
        }
        // A case that only one version has is compared with the other's default.
        for edge in old.edges.iter().chain(new.edges.iter().filter(|it| is_case(it))) {
            let (nth, old_edge) = edge_taken(old, edge.label).ok_or(last_line)?;
            let (_, new_edge) = edge_taken(new, edge.label).ok_or(last_line)?;
            let continues_at = self.start_of(new_edge.to);
            transitions.push(Transition { edge: start.edge + nth, to: old_edge.to, continues_at });
        }
        Ok(transitions)
    }

    /// The ways into the handlers that guard both blocks. `None` if they catch different things.
    fn handlers(&self, old: &Block, new: &Block) -> Option<Vec<Transition>> {
        if !old.handlers.iter().map(|it| &it.catches).eq(new.handlers.iter().map(|it| &it.catches))
        {
            return None;
        }
        let mut transitions = Vec::new();
        for (old, new) in old.handlers.iter().zip(&new.handlers) {
            // The first entry is that of a call, and the others are those of the handlers.
            let (edge, _) = (1..).zip(&self.old.entries[1..]).find(|(_, to)| **to == old.to)?;
            transitions.push(Transition { edge, to: old.to, continues_at: self.start_of(new.to) });
        }
        Some(transitions)
    }

    fn start_of(&self, block: u32) -> LineInNew {
        self.past_block_ends(LineInNew { block, line: 0 })
    }

    /// Moves on from the end of each block that has only one way to go.
    fn past_block_ends(&self, mut place: LineInNew) -> LineInNew {
        // The bound ends a loop of empty blocks.
        for _ in &self.new.blocks {
            let block = &self.new.blocks[place.block as usize];
            match only_successor(block) {
                Some(next) if place.line == block.lines.len() => {
                    place = LineInNew { block: next, line: 0 };
                }
                _ => break,
            }
        }
        place
    }
}

pub fn only_successor(block: &Block) -> Option<u32> {
    match block.edges[..] {
        [Edge { label: EdgeLabel::Always, to }] => Some(to),
        _ => None,
    }
}

fn is_case(edge: &Edge) -> bool {
    matches!(edge.label, EdgeLabel::Case(_))
}

/// The edge with that label, or else the default, and its index in the block.
fn edge_taken(block: &Block, label: EdgeLabel) -> Option<(u32, &Edge)> {
    let with = |label: EdgeLabel| (0..).zip(&block.edges).find(|(_, edge)| edge.label == label);
    with(label).or_else(|| with(EdgeLabel::Default))
}
