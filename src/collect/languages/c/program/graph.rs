//! A function's control-flow graph while it is drawn.

use super::probes::Probe;
use crate::study::{Block, Body, Digest, Edge, EdgeLabel};

/// The probe of the edge by which a call enters.
pub const ENTRY: Probe = 0;

#[derive(Clone, Copy)]
pub struct Line {
    pub digest: Digest,
    /// Its first token.
    pub token: usize,
}

#[derive(Default)]
struct Draft {
    lines: Vec<Line>,
    edges: Vec<(EdgeLabel, usize, Probe)>,
}

pub struct Graph {
    blocks: Vec<Draft>,
    /// The blocks in the order of their text. The last is being written.
    order: Vec<usize>,
    last_probe: Probe,
}

pub struct Drawn {
    pub body: Body,
    pub lines: Vec<Line>,
    /// For each probe, the number of its edge.
    pub edges: Vec<Option<usize>>,
}

impl Graph {
    pub fn new() -> Self {
        Self { blocks: vec![Draft::default()], order: vec![0], last_probe: ENTRY }
    }

    pub fn block(&mut self) -> usize {
        self.blocks.push(Draft::default());
        self.blocks.len() - 1
    }

    pub fn probe(&mut self) -> Probe {
        self.last_probe += 1;
        self.last_probe
    }

    pub fn current(&self) -> usize {
        self.order[self.order.len() - 1]
    }

    pub fn enter(&mut self, block: usize) {
        self.order.push(block);
    }

    pub fn has_entered(&self, block: usize) -> bool {
        self.order.contains(&block)
    }

    /// For what follows a jump.
    pub fn enter_unreachable(&mut self) {
        let block = self.block();
        self.enter(block);
    }

    pub fn write(&mut self, line: Line) {
        let current = self.current();
        self.blocks[current].lines.push(line);
    }

    pub fn amend_last_line(&mut self, block: usize, more: Digest) {
        if let Some(line) = self.blocks[block].lines.last_mut() {
            line.digest = Digest::of_all([line.digest, more]);
        }
    }

    pub fn edge(&mut self, from: usize, label: EdgeLabel, to: usize, probe: Probe) {
        self.blocks[from].edges.push((label, to, probe));
    }

    /// From the current block.
    pub fn jump(&mut self, to: usize) -> Probe {
        let probe = self.probe();
        self.edge(self.current(), EdgeLabel::Always, to, probe);
        probe
    }

    /// Blocks without lines are passed through. `None` if a jump leads nowhere.
    pub fn finish(self) -> Option<Drawn> {
        let kept: Vec<usize> =
            self.order.iter().copied().filter(|it| !self.blocks[*it].lines.is_empty()).collect();
        let mut numbers = vec![None; self.blocks.len()];
        (0..).zip(&kept).for_each(|(number, block)| numbers[*block] = Some(number));
        let target = |start: usize| {
            let way =
                std::iter::successors(Some(start), |it| Some(self.blocks[*it].edges.first()?.1));
            way.take(self.blocks.len()).find_map(|block| numbers[block])
        };

        let mut edges = vec![None; self.last_probe + 1];
        let probes = kept.iter().flat_map(|block| &self.blocks[*block].edges).map(|edge| edge.2);
        [ENTRY]
            .into_iter()
            .chain(probes)
            .enumerate()
            .for_each(|(edge, probe)| edges[probe] = Some(edge));
        let block = |draft: &Draft| {
            let edges =
                draft.edges.iter().map(|&(label, to, _)| Some(Edge { label, to: target(to)? }));
            let lines = draft.lines.iter().map(|line| line.digest.short()).collect();
            Some(Block { lines, edges: edges.collect::<Option<_>>()?, handlers: Vec::new() })
        };
        let drafts = || kept.iter().map(|block| &self.blocks[*block]);
        Some(Drawn {
            body: Body { entries: vec![0], blocks: drafts().map(block).collect::<Option<_>>()? },
            lines: drafts().flat_map(|draft| draft.lines.iter().copied()).collect(),
            edges,
        })
    }
}
