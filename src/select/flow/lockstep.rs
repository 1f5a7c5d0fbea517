//! Follows one block of the old graph through the new one, whose blocks may be cut elsewhere.

use crate::study::{Block, Body, Edge, EdgeLabel};

/// A block of the new version, and the index of a line in it.
pub type Place = (u32, usize);

pub struct Lockstep<'a> {
    pub old: &'a Body,
    pub new: &'a Body,
    /// For each old block, the numbers of its first edge and its first line.
    firsts: Vec<(u32, usize)>,
}

/// Where the old version crosses `edge` into the block `to`, the new one goes on at `place`.
pub struct Step {
    pub edge: u32,
    pub to: u32,
    pub place: Place,
}

impl<'a> Lockstep<'a> {
    pub fn new(old: &'a Body, new: &'a Body) -> Self {
        let firsts = old.blocks.iter().scan((old.entries.len() as u32, 0), |next, block| {
            let after = (next.0 + block.edges.len() as u32, next.1 + block.lines.len());
            Some(std::mem::replace(next, after))
        });
        Self { old, new, firsts: firsts.collect() }
    }

    pub fn first_line(&self, block: u32) -> usize {
        self.firsts[block as usize].1
    }

    pub fn entry(&self) -> Step {
        Step { edge: 0, to: self.old.entries[0], place: self.settled((self.new.entries[0], 0)) }
    }

    /// The steps that may follow the block, by its edges or by an exception. The error is the old
    /// line at which the two differ.
    pub fn follow(&self, block: u32, mut place: Place) -> Result<Vec<Step>, usize> {
        let (old, (first_edge, first_line)) =
            (&self.old.blocks[block as usize], self.firsts[block as usize]);
        let mut steps = Vec::new();
        for (nth, line) in old.lines.iter().enumerate() {
            place = self.settled(place);
            let new = &self.new.blocks[place.0 as usize];
            let is_fresh = nth == 0 || place.1 == 0;
            if new.lines.get(place.1) != Some(line) || is_fresh && !self.catch(old, new, &mut steps)
            {
                return Err(first_line + nth);
            }
            place.1 += 1;
        }
        if let Some(to) = only_successor(old) {
            steps.push(Step { edge: first_edge, to, place: self.settled(place) });
            return Ok(steps);
        }

        let new = &self.new.blocks[place.0 as usize];
        let last_line = first_line + old.lines.len().saturating_sub(1);
        let fixed =
            |block: &'a Block| block.edges.iter().filter(|it| !is_case(it)).map(|it| it.label);
        if place.1 != new.lines.len() || !fixed(old).eq(fixed(new)) {
            return Err(last_line);
        }
        // A case that only one side has is compared with the other's default.
        let labels = old.edges.iter().chain(new.edges.iter().filter(|it| is_case(it)));
        for label in labels.map(|edge| edge.label) {
            let (nth, from) = taken(old, label).ok_or(last_line)?;
            let place = self.settled((taken(new, label).ok_or(last_line)?.1.to, 0));
            steps.push(Step { edge: first_edge + nth, to: from.to, place });
        }
        Ok(steps)
    }

    /// False if the two catch different things.
    fn catch(&self, old: &Block, new: &Block, steps: &mut Vec<Step>) -> bool {
        if !old.handlers.iter().map(|it| &it.catches).eq(new.handlers.iter().map(|it| &it.catches))
        {
            return false;
        }
        old.handlers.iter().zip(&new.handlers).all(|(old, new)| {
            let entry = (1..).zip(&self.old.entries[1..]).find(|(_, to)| **to == old.to);
            let place = self.settled((new.to, 0));
            entry.inspect(|(edge, _)| steps.push(Step { edge: *edge, to: old.to, place })).is_some()
        })
    }

    /// Past the ends of blocks that have no choice of where to go.
    fn settled(&self, mut place: Place) -> Place {
        for _ in &self.new.blocks {
            let block = &self.new.blocks[place.0 as usize];
            match only_successor(block).filter(|_| place.1 == block.lines.len()) {
                Some(next) => place = (next, 0),
                None => break,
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

/// With its index in the block.
fn taken(block: &Block, label: EdgeLabel) -> Option<(u32, &Edge)> {
    let with = |label: EdgeLabel| (0..).zip(&block.edges).find(|(_, edge)| edge.label == label);
    with(label).or_else(|| with(EdgeLabel::Default))
}
