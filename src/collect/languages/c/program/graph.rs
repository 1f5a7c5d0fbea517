//! A function's control-flow graph while it is being built.

use super::probes::Probe;
use crate::study::{Block, Body, Digest, Edge, EdgeLabel};

/// The probe of the edge by which a call enters.
pub const ENTRY: Probe = 0;

/// A statement or a condition, hashed together with the meaning of its names.
#[derive(Clone, Copy)]
pub struct CanonicalLine {
    pub digest: Digest,
    /// Its first token.
    pub token: usize,
}

/// A block to which lines and edges can still be added.
#[derive(Default)]
struct OpenBlock {
    lines: Vec<CanonicalLine>,
    edges: Vec<OpenEdge>,
}

/// An edge to the open block with the index `to`, which may turn out to be empty.
struct OpenEdge {
    label: EdgeLabel,
    to: usize,
    probe: Probe,
}

/// Builds the graph of one function. Blocks and probes are handed out freely, and get their final
/// numbers in [`Self::finish`].
pub struct CfgBuilder {
    blocks: Vec<OpenBlock>,
    /// The blocks in the order of their text. The last is being written.
    order: Vec<usize>,
    last_probe: Probe,
}

/// The finished graph of a function.
pub struct BuiltCfg {
    pub body: Body,
    /// The lines of all blocks, in order.
    pub lines: Vec<CanonicalLine>,
    /// For each probe, the number of its edge. It is `None` if the edge left a block without lines.
    pub edges: Vec<Option<usize>>,
}

impl CfgBuilder {
    pub fn new() -> Self {
        Self { blocks: vec![OpenBlock::default()], order: vec![0], last_probe: ENTRY }
    }

    /// Makes a new block, which can be jumped to before it is entered.
    pub fn block(&mut self) -> usize {
        self.blocks.push(OpenBlock::default());
        self.blocks.len() - 1
    }

    pub fn probe(&mut self) -> Probe {
        self.last_probe += 1;
        self.last_probe
    }

    pub fn current(&self) -> usize {
        self.order[self.order.len() - 1]
    }

    /// Makes the block the one that is being written.
    pub fn enter(&mut self, block: usize) {
        self.order.push(block);
    }

    pub fn has_entered(&self, block: usize) -> bool {
        self.order.contains(&block)
    }

    /// Starts a block that no edge leads to, for what follows a jump.
    pub fn enter_unreachable(&mut self) {
        let block = self.block();
        self.enter(block);
    }

    pub fn write(&mut self, line: CanonicalLine) {
        let current = self.current();
        self.blocks[current].lines.push(line);
    }

    /// Makes `more` part of the digest of the block's last line.
    pub fn amend_last_line(&mut self, block: usize, more: Digest) {
        if let Some(line) = self.blocks[block].lines.last_mut() {
            line.digest = Digest::of_all([line.digest, more]);
        }
    }

    pub fn edge(&mut self, from: usize, label: EdgeLabel, to: usize, probe: Probe) {
        self.blocks[from].edges.push(OpenEdge { label, to, probe });
    }

    /// Adds an edge from the current block that is always taken, and returns its probe.
    pub fn jump(&mut self, to: usize) -> Probe {
        let probe = self.probe();
        self.edge(self.current(), EdgeLabel::Always, to, probe);
        probe
    }

    /// Numbers the blocks and the edges. A block without lines is dropped, and an edge into it leads
    /// on to its successor. Returns `None` if an edge leads nowhere, as to a label that is missing.
    pub fn finish(self) -> Option<BuiltCfg> {
        let mut kept = Vec::new();
        let mut numbers = vec![None; self.blocks.len()];
        for &index in &self.order {
            if !self.blocks[index].lines.is_empty() {
                numbers[index] = Some(kept.len() as u32);
                kept.push(&self.blocks[index]);
            }
        }

        let (mut blocks, mut lines) = (Vec::new(), Vec::new());
        let mut edge_of_probe = vec![None; self.last_probe + 1];
        edge_of_probe[ENTRY] = Some(0);
        let mut next_edge = 1;
        for block in kept {
            let mut edges = Vec::new();
            for edge in &block.edges {
                edges.push(Edge { label: edge.label, to: self.first_kept(edge.to, &numbers)? });
                edge_of_probe[edge.probe] = Some(next_edge);
                next_edge += 1;
            }
            let hashes = block.lines.iter().map(|line| line.digest.short()).collect();
            blocks.push(Block { lines: hashes, edges, handlers: Vec::new() });
            lines.extend(&block.lines);
        }
        Some(BuiltCfg { body: Body::new(vec![0], blocks), lines, edges: edge_of_probe })
    }

    /// The number of the first block with lines that control reaches from `block`.
    fn first_kept(&self, mut block: usize, numbers: &[Option<u32>]) -> Option<u32> {
        // The limit ends a circle of empty blocks.
        for _ in 0..self.blocks.len() {
            if numbers[block].is_some() {
                return numbers[block];
            }
            block = self.blocks[block].edges.first()?.to;
        }
        None
    }
}
