//! Inserts code on the edges of a method.
//!
//! Everything that is added for the edges into a block stands directly before that block:
//!
//! ```text
//!          probe of the edge that falls in;  goto block
//! landing: probe of one jump or handler;     goto block
//! landing: probe of another
//! block:   ...
//! ```
//!
//! Each landing has the block's own stack map frame and handlers, and no jump changes direction,
//! so the result verifies without any analysis of types.

use std::collections::HashMap;

use super::attribute::Attribute;
use super::code::{Code, ExceptionHandler, Flow, Instruction};
use super::frames;
use super::graph::BytecodeGraph;
use super::op;
use super::pool::Pool;
use super::reader::{ByteReader, put_rows};
use crate::study::EdgeLabel;

/// No inserted code needs more of the operand stack.
const EXTRA_STACK: u16 = 3;

/// The code to insert into a method. It must leave the stack and the types of the variables as they
/// were.
pub enum Insertion<'a> {
    /// Code to run when the method is called.
    AtEntry(&'a [u8]),
    /// Code for each edge, numbered as in [`crate::study::Body`].
    OnEdges(&'a [Vec<u8>]),
}

/// The method's code with the insertion, or `None` if that would pass a limit of the class file
/// format.
pub fn insert(graph: &BytecodeGraph<'_>, pool: &Pool, insertion: Insertion<'_>) -> Option<Code> {
    let mut layout = Layout::new(graph, insertion);
    for block in 0..graph.blocks.len() {
        layout.block(block);
    }
    layout.finish(pool)
}

/// A place in the new code, which a jump can name before its offset is known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    /// The start of all that was added before a block.
    Approach(usize),
    /// The probe of an edge that arrives by a jump or an exception.
    Landing { edge: usize },
    /// The first of a block's own instructions.
    Block(usize),
}

/// A jump whose distance is filled in once all code is written.
struct Jump {
    /// The offset of the instruction.
    from: usize,
    /// The offset of the distance, which has four bytes if the jump is wide and two otherwise.
    operand: usize,
    is_wide: bool,
    to: Label,
}

/// The new code of a method while it is being written, block by block.
struct Layout<'a> {
    graph: &'a BytecodeGraph<'a>,
    insertion: Insertion<'a>,
    /// Per block, the number of its first outgoing edge.
    first_edge: Vec<usize>,
    /// Per block, the edge that falls into it from the block before.
    falls_in: Vec<Option<usize>>,
    /// Per block, the edges that need a landing before it.
    landings: Vec<Vec<usize>>,
    out: Vec<u8>,
    labels: HashMap<Label, usize>,
    jumps: Vec<Jump>,
    /// The new offset of each instruction.
    moved: Vec<usize>,
}

impl<'a> Layout<'a> {
    fn new(graph: &'a BytecodeGraph<'a>, insertion: Insertion<'a>) -> Self {
        let count = graph.blocks.len();
        let (mut falls_in, mut landings) = (vec![None; count], vec![Vec::new(); count]);
        let mut first_edge = Vec::new();
        falls_in[0] = Some(0);
        for (edge, &handler) in graph.entries.iter().enumerate().skip(1) {
            landings[handler as usize].push(edge);
        }
        let mut number = graph.entries.len();
        for block in &graph.blocks {
            first_edge.push(number);
            let flow = &graph.instructions[block.instructions.end - 1].flow;
            for edge in &block.edges {
                match (flow, edge.label) {
                    // Its probe can stand before the `goto`.
                    (Flow::Goto(_), _) => {}
                    (Flow::Next, _) | (_, EdgeLabel::False) => {
                        falls_in[edge.to as usize] = Some(number)
                    }
                    _ => landings[edge.to as usize].push(number),
                }
                number += 1;
            }
        }
        if let Insertion::AtEntry(_) = insertion {
            landings.fill(Vec::new());
        }
        Self {
            graph,
            insertion,
            first_edge,
            falls_in,
            landings,
            out: Vec::new(),
            labels: HashMap::new(),
            jumps: Vec::new(),
            moved: Vec::new(),
        }
    }

    fn probe(&mut self, edge: usize) {
        match self.insertion {
            Insertion::OnEdges(probes) => self.out.extend(&probes[edge]),
            Insertion::AtEntry(code) if edge == 0 => self.out.extend(code),
            Insertion::AtEntry(_) => {}
        }
    }

    fn mark(&mut self, label: Label) {
        self.labels.insert(label, self.out.len());
    }

    /// Writes the probes of the edges into a block, and then the block.
    fn block(&mut self, index: usize) {
        self.mark(Label::Approach(index));
        // Whether control can fall into what is written next. It must then jump over a landing.
        let mut is_reached = false;
        if let Some(edge) = self.falls_in[index] {
            self.probe(edge);
            is_reached = true;
        }
        for edge in self.landings[index].clone() {
            if is_reached {
                self.jump(op::GOTO, Label::Block(index));
            }
            is_reached = true;
            self.mark(Label::Landing { edge });
            self.probe(edge);
        }
        self.mark(Label::Block(index));
        let graph = self.graph;
        for instruction in &graph.instructions[graph.blocks[index].instructions.clone()] {
            self.moved.push(self.out.len());
            self.instruction(index, instruction);
        }
    }

    /// Where a jump along the block's `nth` edge must lead.
    fn destination(&self, block: usize, nth: usize) -> Label {
        self.landing(self.first_edge[block] + nth, self.graph.blocks[block].edges[nth].to as usize)
    }

    fn landing(&self, edge: usize, block: usize) -> Label {
        match self.insertion {
            Insertion::OnEdges(_) => Label::Landing { edge },
            Insertion::AtEntry(_) => Label::Block(block),
        }
    }

    fn instruction(&mut self, block: usize, instruction: &Instruction<'_>) {
        match &instruction.flow {
            Flow::Next | Flow::Leave => {
                self.out.push(instruction.opcode);
                self.out.extend(instruction.operands);
            }
            Flow::Goto(target) => {
                self.probe(self.first_edge[block]);
                self.jump(instruction.opcode, Label::Block(self.graph.block_at(*target)));
            }
            Flow::Branch(_) | Flow::Subroutine(_) => {
                self.jump(instruction.opcode, self.destination(block, 0));
            }
            Flow::Switch { cases, default } => {
                self.switch(block, instruction.opcode, cases, *default)
            }
        }
    }

    fn jump(&mut self, opcode: u8, to: Label) {
        let from = self.out.len();
        self.out.push(opcode);
        self.target(from, matches!(opcode, op::GOTO_W | op::JSR_W), to);
    }

    /// Leaves room for the distance of the jump at `from`.
    fn target(&mut self, from: usize, is_wide: bool, to: Label) {
        self.jumps.push(Jump { from, operand: self.out.len(), is_wide, to });
        self.out.resize(self.out.len() + if is_wide { 4 } else { 2 }, 0);
    }

    fn switch(&mut self, block: usize, opcode: u8, cases: &[(i32, usize)], default: usize) {
        let from = self.out.len();
        self.out.push(opcode);
        self.out.resize(self.out.len().next_multiple_of(4), 0);
        let otherwise = self.destination(block, self.graph.blocks[block].edges.len() - 1);
        self.target(from, true, otherwise);
        match (opcode, cases.first(), cases.last()) {
            (op::TABLESWITCH, Some((low, _)), Some((high, _))) => {
                self.out.extend([low.to_be_bytes(), high.to_be_bytes()].concat());
            }
            _ => self.out.extend((cases.len() as u32).to_be_bytes()),
        }
        let mut nth = 0;
        for (key, target) in cases {
            if opcode == op::LOOKUPSWITCH {
                self.out.extend(key.to_be_bytes());
            }
            if *target == default {
                self.target(from, true, otherwise);
            } else {
                self.target(from, true, self.destination(block, nth));
                nth += 1;
            }
        }
    }

    /// Fills in the jumps, and moves the handlers, the stack map and the debug tables to the new
    /// offsets.
    fn finish(mut self, pool: &Pool) -> Option<Code> {
        u16::try_from(self.out.len()).ok()?;
        self.mark(Label::Approach(self.graph.blocks.len()));
        for jump in &self.jumps {
            let distance = self.labels[&jump.to] as i32 - jump.from as i32;
            let operand = &mut self.out[jump.operand..];
            if jump.is_wide {
                operand[..4].copy_from_slice(&distance.to_be_bytes());
            } else {
                operand[..2].copy_from_slice(&i16::try_from(distance).ok()?.to_be_bytes());
            }
        }
        let code = self.graph.code;
        let mut attributes = Vec::new();
        for attribute in &code.attributes {
            let data = match pool.bytes(attribute.name).ok()? {
                b"StackMapTable" => self.stack_map(&attribute.data)?,
                b"LineNumberTable" => {
                    self.table(&attribute.data, |[start, line]| [self.start(start), line])?
                }
                b"LocalVariableTable" | b"LocalVariableTypeTable" => {
                    self.table(&attribute.data, |[start, length, name, kind, slot]| {
                        let end = self.start(start.saturating_add(length));
                        [self.start(start), end - self.start(start), name, kind, slot]
                    })?
                }
                // Any other attribute would have wrong offsets, and the JVM does not need it.
                _ => continue,
            };
            attributes.push(Attribute { name: attribute.name, data });
        }
        Some(Code {
            max_stack: code.max_stack.checked_add(EXTRA_STACK)?,
            max_locals: code.max_locals,
            handlers: code.handlers.iter().map(|row| self.handler(*row)).collect::<Option<_>>()?,
            attributes,
            bytes: self.out,
        })
    }

    /// The handler guards the probes of its blocks too, and leads to its own probe.
    fn handler(&self, old: ExceptionHandler) -> Option<ExceptionHandler> {
        let block_at = |offset: u16| self.graph.block_at(offset.into());
        let offset_of = |label: Label| self.labels[&label] as u16;
        let block = block_at(old.target);
        let edge = 1 + self.graph.entries[1..].iter().position(|&entry| entry as usize == block)?;
        Some(ExceptionHandler {
            start: offset_of(Label::Approach(block_at(old.start))),
            end: offset_of(Label::Approach(block_at(old.end))),
            target: offset_of(self.landing(edge, block)),
            catches: old.catches,
        })
    }

    fn new_offset(&self, old: u16) -> u16 {
        let index = self.graph.instructions.partition_point(|at| at.offset < old.into());
        self.moved.get(index).copied().unwrap_or(self.out.len()) as u16
    }

    /// The new offset for a debug table. Parameters and the first line still begin at 0, before any
    /// probe.
    fn start(&self, old: u16) -> u16 {
        if old == 0 { 0 } else { self.new_offset(old) }
    }

    fn table<const N: usize>(
        &self,
        data: &[u8],
        moved: impl Fn([u16; N]) -> [u16; N],
    ) -> Option<Vec<u8>> {
        let rows: Vec<_> = ByteReader::new(data).rows().ok()?.into_iter().map(moved).collect();
        let mut out = Vec::new();
        put_rows(&mut out, &rows);
        Some(out)
    }

    /// Moves each frame with its instruction, and repeats it at each landing before that.
    fn stack_map(&self, data: &[u8]) -> Option<Vec<u8>> {
        let mut moved = Vec::new();
        for frame in frames::read(data).ok()? {
            let block = self.graph.block_at(frame.offset);
            let starts_block =
                self.graph.blocks.get(block).is_some_and(|at| at.offset == frame.offset);
            let landings = if starts_block { &self.landings[block][..] } else { &[] };
            let landings = landings.iter().map(|&edge| self.labels[&Label::Landing { edge }]);
            let own = self.new_offset(u16::try_from(frame.offset).ok()?);
            moved.extend(frame.repeated(landings.chain([own.into()])));
        }
        let is_ordered = moved.is_sorted_by(|a, b| a.offset < b.offset);
        is_ordered.then(|| frames::write(&moved, |offset| self.new_offset(offset)))
    }
}
