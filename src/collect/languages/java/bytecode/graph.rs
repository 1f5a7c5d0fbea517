//! A method's basic blocks. The stored graph and the probes are both made from this one.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Context, Result};

use super::code::{Code, Flow, Instruction};
use crate::study::{Edge, EdgeLabel};

/// The control-flow graph of a method. Its blocks are in the order of the code, and its edges are
/// numbered as those of a [`crate::study::Body`] are.
pub struct BytecodeGraph<'a> {
    pub code: &'a Code,
    pub instructions: Vec<Instruction<'a>>,
    pub blocks: Vec<BytecodeBlock>,
    /// The blocks at which control enters: block 0, and then the first block of each handler.
    pub entries: Vec<u32>,
}

/// Instructions that run one after another, with no jump into their midst.
pub struct BytecodeBlock {
    pub offset: usize,
    /// The indexes of its instructions.
    pub instructions: Range<usize>,
    /// For a branch, the edge that jumps (`True`) comes before the one that falls through. For a
    /// switch, the default comes last, and a case that leads to the same place has no edge.
    pub edges: Vec<Edge>,
}

impl<'a> BytecodeGraph<'a> {
    pub fn new(code: &'a Code) -> Result<Self> {
        let instructions = code.instructions()?;
        let starts = block_starts(code, &instructions);
        let index_of = |offset: &usize| {
            let found = instructions.binary_search_by_key(offset, |instruction| instruction.offset);
            found.ok().context("a jump leads to no instruction")
        };
        let mut bounds: Vec<usize> = starts.iter().map(index_of).collect::<Result<_>>()?;
        bounds.push(instructions.len());

        let block_at = |offset: usize| -> Result<u32> {
            Ok(starts.binary_search(&offset).ok().context("control leaves the code")? as u32)
        };
        let edge = |label, offset| Ok(Edge { label, to: block_at(offset)? });
        let mut blocks = Vec::new();
        for (bounds, &offset) in bounds.windows(2).zip(&starts) {
            let next = instructions.get(bounds[1]).map_or(code.bytes.len(), |next| next.offset);
            let edges: Vec<Result<Edge>> = match &instructions[bounds[1] - 1].flow {
                Flow::Next => vec![edge(EdgeLabel::Always, next)],
                Flow::Goto(target) => vec![edge(EdgeLabel::Always, *target)],
                Flow::Branch(target) | Flow::Subroutine(target) => {
                    vec![edge(EdgeLabel::True, *target), edge(EdgeLabel::False, next)]
                }
                Flow::Switch { cases, default } => cases
                    .iter()
                    .filter(|(_, target)| target != default)
                    .map(|(key, target)| edge(EdgeLabel::Case((*key).into()), *target))
                    .chain([edge(EdgeLabel::Default, *default)])
                    .collect(),
                Flow::Leave => Vec::new(),
            };
            let edges = edges.into_iter().collect::<Result<_>>()?;
            blocks.push(BytecodeBlock { offset, instructions: bounds[0]..bounds[1], edges });
        }

        let handlers: BTreeSet<usize> = code.handlers.iter().map(|it| it.target.into()).collect();
        let entries = [0].into_iter().chain(handlers).map(block_at).collect::<Result<_>>()?;
        Ok(Self { code, instructions, blocks, entries })
    }

    /// The index of the block that starts at `offset`. For the end of the code, that is the number
    /// of blocks.
    pub fn block_at(&self, offset: usize) -> usize {
        self.blocks.partition_point(|block| block.offset < offset)
    }

    pub fn edge_count(&self) -> usize {
        self.entries.len() + self.blocks.iter().map(|block| block.edges.len()).sum::<usize>()
    }

    pub fn has_subroutines(&self) -> bool {
        self.instructions.iter().any(|instruction| matches!(instruction.flow, Flow::Subroutine(_)))
    }
}

/// The offsets at which blocks start: the target of each jump, and whatever follows a jump. A
/// guarded range also starts and ends a block, so that one set of handlers holds for all of a
/// block.
fn block_starts(code: &Code, instructions: &[Instruction<'_>]) -> Vec<usize> {
    let mut starts = BTreeSet::from([0]);
    for handler in &code.handlers {
        starts.extend([handler.start, handler.end, handler.target].map(usize::from));
    }
    for instruction in instructions {
        match &instruction.flow {
            Flow::Next => continue,
            Flow::Goto(target) | Flow::Branch(target) | Flow::Subroutine(target) => {
                starts.insert(*target);
            }
            Flow::Switch { cases, default } => {
                starts.extend(cases.iter().map(|(_, target)| target).chain([default]));
            }
            Flow::Leave => {}
        }
        starts.insert(instruction.end());
    }
    starts.remove(&code.bytes.len());
    starts.into_iter().collect()
}
