//! Takes out of a method's code what javac adds for a `switch` or an `assert`.
//!
//! For a switch on an enum, a string or a type, javac numbers the cases and writes code that finds
//! the number. A new case would change that code, and the numbers of other cases. So the code is
//! blanked, and each case is labelled by what it matches. Code of any other shape stays as it is.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;

use super::canonical::Canonical;
use super::variables::variables;
use crate::collect::languages::java::bytecode::{
    BytecodeGraph, ClassFile, Code, Flow, Instruction, Pool, access, op,
};
use crate::study::{Digest, Digester};

/// How the arrays are named that give the number of each constant of an enum.
const SWITCH_MAP: &str = "$SwitchMap$";

/// The label of each case of one switch, by the compiler's number for it.
pub type CaseLabels = HashMap<i32, i64>;

/// The labels for all the switches on enums in one nest, by the name of the enum.
#[derive(Default)]
pub struct EnumCases(HashMap<String, CaseLabels>);

/// A method's code without the compiler's additions. They are overwritten with `nop`, so that all
/// else keeps its offset.
pub struct PlainCode {
    pub code: Code,
    /// By the offset of the switch.
    pub labels: HashMap<usize, CaseLabels>,
}

/// The instructions of one method, named by their indexes.
struct Listing<'a> {
    instructions: &'a [Instruction<'a>],
    pool: &'a Pool,
}

impl Listing<'_> {
    fn has_opcode(&self, index: usize, opcode: u8) -> bool {
        self.instructions.get(index).is_some_and(|it| it.plain_opcode() == opcode)
    }

    /// The class whose member the instruction uses, if that member's name begins so.
    fn owner_of(&self, index: usize, name: &str) -> Option<String> {
        let member = self.instructions.get(index)?.reference(self.pool)?;
        member.name.starts_with(name).then_some(member.owner)
    }

    fn is_switch(&self, index: usize) -> bool {
        self.instructions.get(index).is_some_and(|it| matches!(it.flow, Flow::Switch { .. }))
    }

    /// The enum, if a switch at this index is on the number that an array gives for its constant.
    fn enum_of_switch(&self, index: usize) -> Option<String> {
        let is_on_element =
            self.is_switch(index) && self.has_opcode(index.checked_sub(1)?, op::IALOAD);
        self.owner_of(index.checked_sub(2)?, "ordinal").filter(|_| is_on_element)
    }

    /// The enum, the constant and the number, if `map[Enum.CONSTANT.ordinal()] = number` begins at
    /// this index. Two more instructions follow it, which catch the error for a missing constant.
    fn entry_of_switch_map(&self, index: usize) -> Option<(String, String, i32)> {
        self.owner_of(index, SWITCH_MAP)?;
        let constant = self.instructions.get(index + 1)?.reference(self.pool)?;
        let number = self.instructions.get(index + 3)?.integer()?;
        let is_entry = self.owner_of(index + 2, "ordinal").is_some()
            && self.has_opcode(index + 4, op::IASTORE)
            && self.has_opcode(index + 5, op::GOTO)
            && self.has_opcode(index + 6, op::ASTORE);
        is_entry.then_some((constant.owner, constant.name, number))
    }

    /// Whether the class's initialiser asks here if assertions are enabled, in seven instructions.
    fn asks_for_assertions(&self, index: usize) -> bool {
        self.owner_of(index + 1, "desiredAssertionStatus").is_some()
            && self.has_opcode(index + 6, op::PUTSTATIC)
            && self.owner_of(index + 6, "$assertionsDisabled").is_some()
    }

    /// A switch on a string is a switch on its hash code, whose cases compare it with `equals` and
    /// store a number, and then a switch on that number. If the first is at this index, this returns
    /// the instructions that find the number, and the labels for the second.
    fn string_switch(&self, index: usize) -> Option<(Range<usize>, CaseLabels)> {
        let Flow::Switch { default, .. } = self.instructions[index].flow else { return None };
        self.owner_of(index.checked_sub(1)?, "hashCode")?;
        let end = self.instructions.binary_search_by_key(&default, |it| it.offset).ok()?;
        if !self.has_opcode(end, op::ILOAD) || !self.is_switch(end + 1) {
            return None;
        }
        let (text, number) = (index.checked_sub(2)?, end);
        let is_same =
            |a: usize, b: usize| self.instructions[a].variable() == self.instructions[b].variable();
        let mut labels = CaseLabels::new();
        let mut at = index + 1;
        while at < end {
            let is_comparison = self.has_opcode(at, op::ALOAD)
                && self.owner_of(at + 2, "equals").is_some()
                && self.has_opcode(at + 3, op::IFEQ)
                && self.has_opcode(at + 5, op::ISTORE);
            if !is_comparison || !is_same(at, text) || !is_same(at + 5, number) {
                return None;
            }
            let label = label(self.pool.string(self.instructions[at + 1].constant()?.0)?);
            if labels.insert(self.instructions[at + 4].integer()?, label).is_some() {
                return None;
            }
            at += 6;
            if at < end && self.instructions[at].flow == Flow::Goto(default) {
                at += 1;
            }
        }
        (at == end).then_some((index..end, labels))
    }
}

impl EnumCases {
    /// It is empty unless every use of the nest's switch maps has the usual shape.
    pub fn of_nest(nest: &[&ClassFile]) -> Result<Self> {
        let mut cases: HashMap<String, CaseLabels> = HashMap::new();
        let has_map = |class: &ClassFile| {
            let mut names = class.fields.iter().flat_map(|field| class.pool.text(field.name));
            class.has(access::SYNTHETIC) && names.any(|name| name.starts_with(SWITCH_MAP))
        };
        if !nest.iter().any(|class| has_map(class)) {
            return Ok(Self::default());
        }
        for class in nest {
            for method in &class.methods {
                let Some(code) = method.code(&class.pool)? else { continue };
                let listing = Listing { instructions: &code.instructions()?, pool: &class.pool };
                let (mut reads, mut understood) = (0, 0);
                for index in 0..listing.instructions.len() {
                    let is_read = listing.has_opcode(index, op::GETSTATIC);
                    reads += usize::from(is_read && listing.owner_of(index, SWITCH_MAP).is_some());
                    understood += usize::from(listing.enum_of_switch(index).is_some());
                    if let Some((of_enum, constant, number)) = listing.entry_of_switch_map(index) {
                        cases.entry(of_enum).or_default().insert(number, label(constant));
                        understood += 1;
                    }
                }
                if reads != understood {
                    return Ok(Self::default());
                }
            }
        }
        Ok(Self(cases))
    }
}

impl PlainCode {
    pub fn new(canonical: &Canonical<'_>, graph: &BytecodeGraph<'_>) -> Result<Self> {
        let instructions = &graph.instructions[..];
        let listing = Listing { instructions, pool: &canonical.class.pool };
        let EnumCases(enum_cases) = &canonical.names.enum_cases;
        let mut plain = Self { code: graph.code.clone(), labels: HashMap::new() };
        for (index, instruction) in instructions.iter().enumerate() {
            if listing.asks_for_assertions(index)
                || !enum_cases.is_empty() && listing.entry_of_switch_map(index).is_some()
            {
                plain.blank(&instructions[index..index + 7]);
            } else if let Some(labels) =
                listing.enum_of_switch(index).and_then(|it| enum_cases.get(&it))
            {
                plain.labels.insert(instruction.offset, labels.clone());
            } else if let Some((finding, labels)) = listing.string_switch(index)
                && is_only_load(graph, finding.end)
            {
                plain.labels.insert(instructions[finding.end + 1].offset, labels);
                plain.blank(&instructions[finding]);
            } else if let Some(patterns) = canonical.patterns_of_switch(instruction)
                && listing.is_switch(index + 1)
            {
                // A value takes the first case that it matches, so a label covers those before it.
                let (mut so_far, mut labels) = (Digest::of(""), CaseLabels::new());
                for (number, pattern) in (0..).zip(patterns) {
                    let mut digester = Digester::default();
                    canonical.constant(digester.add(so_far), *pattern)?;
                    so_far = digester.finish();
                    labels.insert(number, label(so_far));
                }
                plain.labels.insert(instructions[index + 1].offset, labels);
                plain.blank(&instructions[index..=index]);
            }
        }
        Ok(plain)
    }

    /// Overwrites the instructions, and removes the handlers that lead into them.
    fn blank(&mut self, instructions: &[Instruction<'_>]) {
        let bytes = instructions[0].offset..instructions[instructions.len() - 1].end();
        self.code.handlers.retain(|handler| !bytes.contains(&handler.target.into()));
        self.code.bytes[bytes].fill(op::NOP);
    }
}

/// Whether no other instruction reads the variable that the one at this index loads.
fn is_only_load(graph: &BytecodeGraph<'_>, index: usize) -> bool {
    let variables = variables(graph);
    let all = graph.instructions.iter().zip(&variables);
    let reads = all
        .filter(|(it, variable)| **variable == variables[index] && it.plain_opcode() != op::ISTORE);
    reads.count() == 1
}

fn label(matched: impl AsRef<[u8]>) -> i64 {
    i64::from_be_bytes(Digest::of(matched).0)
}
