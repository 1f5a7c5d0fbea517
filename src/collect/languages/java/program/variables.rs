//! Tells a method's variables apart by how values flow, and not by their slots.
//!
//! The compiler gives out slots in the order of declaration, and reuses them. So here a variable is
//! a set of stores together with all the loads that they can reach.

use std::collections::HashMap;

use crate::collect::languages::java::bytecode::{BytecodeGraph, op};

/// A variable of a method.
#[derive(Clone, Copy, PartialEq)]
pub enum Variable {
    /// The caller fills it, so its slot is part of the method's meaning.
    Parameter(u16),
    /// They count from 0, in the order in which the code first mentions them.
    Local(u32),
}

/// A place where a slot has a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// At the instruction with that index.
    Instruction(usize),
    /// At the start of the block with that index.
    BlockStart(usize, u16),
}

/// Sets of places that hold the same variable. Each place leads to the one that stands for its set.
#[derive(Default)]
struct Sets(HashMap<Place, Place>);

impl Sets {
    fn representative(&mut self, place: Place) -> Place {
        let mut found = place;
        while let Some(next) = self.0.get(&found) {
            found = *next;
        }
        if found != place {
            self.0.insert(place, found);
        }
        found
    }

    fn join(&mut self, a: Place, b: Place) {
        let (a, b) = (self.representative(a), self.representative(b));
        if a != b {
            self.0.insert(a, b);
        }
    }
}

/// The variable of each instruction that has one.
///
/// Each load is joined with the use of its slot just before it. At the start of a block, the search
/// goes on in every block that leads there. An exception can leave a block anywhere, so a handler
/// sees each value that the slot has in the blocks that it guards.
pub fn variables(graph: &BytecodeGraph<'_>) -> Vec<Option<Variable>> {
    let slots: Vec<Option<u16>> = graph.instructions.iter().map(|it| it.variable()).collect();
    // The graph does not show where a subroutine returns to.
    if graph.has_subroutines() {
        return slots.iter().map(|slot| slot.map(Variable::Parameter)).collect();
    }
    let mut predecessors = vec![Vec::new(); graph.blocks.len()];
    let mut guarded = vec![Vec::new(); graph.blocks.len()];
    for (index, block) in graph.blocks.iter().enumerate() {
        for edge in &block.edges {
            predecessors[edge.to as usize].push(index);
        }
    }
    for handler in &graph.code.handlers {
        let [start, end, target] =
            [handler.start, handler.end, handler.target].map(|at| graph.block_at(at.into()));
        guarded[target].extend(start..end);
    }

    let mut sets = Sets::default();
    let mut last_use: HashMap<(usize, u16), Place> = HashMap::new();
    let mut pending = Vec::new();
    for (block, content) in graph.blocks.iter().enumerate() {
        for index in content.instructions.clone() {
            let Some(slot) = slots[index] else { continue };
            let before = last_use.insert((block, slot), Place::Instruction(index));
            if !matches!(graph.instructions[index].plain_opcode(), op::ISTORE..=op::ASTORE) {
                let source = before.unwrap_or(Place::BlockStart(block, slot));
                sets.join(Place::Instruction(index), source);
                pending.push(source);
            }
        }
    }
    let mut searched = std::collections::HashSet::new();
    while let Some(place) = pending.pop() {
        let Place::BlockStart(block, slot) = place else { continue };
        if !searched.insert(place) {
            continue;
        }
        let mut sources = Vec::new();
        for &earlier in &predecessors[block] {
            let at_end = last_use.get(&(earlier, slot)).copied();
            sources.push(at_end.unwrap_or(Place::BlockStart(earlier, slot)));
        }
        for &earlier in &guarded[block] {
            let uses = graph.blocks[earlier].instructions.clone();
            sources.extend(uses.filter(|at| slots[*at] == Some(slot)).map(Place::Instruction));
            sources.push(Place::BlockStart(earlier, slot));
        }
        for source in sources {
            sets.join(source, place);
            pending.push(source);
        }
    }

    let mut locals: HashMap<Place, u32> = HashMap::new();
    let mut variables = vec![None; slots.len()];
    for (index, slot) in slots.into_iter().enumerate() {
        let Some(slot) = slot else { continue };
        let set = sets.representative(Place::Instruction(index));
        variables[index] = Some(if set == sets.representative(Place::BlockStart(0, slot)) {
            Variable::Parameter(slot)
        } else {
            let next = locals.len() as u32;
            Variable::Local(*locals.entry(set).or_insert(next))
        });
    }
    variables
}
