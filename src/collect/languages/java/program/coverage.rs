//! What counts for coverage. Like JaCoCo, it leaves out what only the compiler wrote.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;

use crate::collect::languages::java::bytecode::{
    Attribute, BytecodeGraph, ClassFile, Flow, Instruction, MemberInfo, Pool, access, attribute, op,
};
use crate::study::CoveragePoints;

/// The edges by which the class's coverage is counted, or `None` if the compiler or a generator
/// wrote all its code.
pub fn counters(class: &ClassFile) -> Result<Option<CoveragePoints>> {
    let mut counters = CoveragePoints::default();
    let mut first_edge = 0;
    for method in &class.methods {
        let Some(code) = method.code(&class.pool)? else { continue };
        let graph = BytecodeGraph::new(&code)?;
        if !is_the_compilers(class, method, &graph)? {
            counters.entries.push(first_edge);
            counters.branches.extend(branches(&graph, &class.pool, first_edge)?);
        }
        first_edge += graph.edge_count() as u32;
    }
    let is_counted = !class.has(access::SYNTHETIC) && !is_generated(class, &class.attributes);
    Ok((is_counted && !counters.entries.is_empty()).then_some(counters))
}

/// Whether there is an annotation with `Generated` in its simple name.
fn is_generated(class: &ClassFile, attributes: &[Attribute]) -> bool {
    ["RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"].iter().any(|name| {
        let Some(mut reader) = attribute(&class.pool, attributes, name) else { return false };
        let kinds = reader.annotation_types().unwrap_or_default();
        let simple_name =
            |kind| Some(class.pool.text(kind).ok()?.rsplit(['/', '$']).next()?.to_owned());
        kinds.into_iter().filter_map(simple_name).any(|name| name.contains("Generated"))
    })
}

/// Whether the compiler wrote the method: a bridge, an accessor, a standard method of an enum, or
/// an empty private constructor.
fn is_the_compilers(
    class: &ClassFile,
    method: &MemberInfo,
    graph: &BytecodeGraph<'_>,
) -> Result<bool> {
    let (name, descriptor) = (class.pool.text(method.name)?, class.pool.text(method.descriptor)?);
    let superclass = class.supertypes()?.first().cloned().unwrap_or_default();
    let length = graph.instructions.len();
    Ok(match (&*superclass, &*name, &*descriptor) {
        _ if method.has(access::SYNTHETIC) => !name.starts_with("lambda$"),
        _ if is_generated(class, &method.attributes) => true,
        ("java/lang/Enum", "values", _) => descriptor.starts_with("()"),
        ("java/lang/Enum", "valueOf", _) => descriptor.starts_with("(Ljava/lang/String;)"),
        // A constructor with so few instructions only calls that of its superclass.
        ("java/lang/Enum", "<init>", "(Ljava/lang/String;I)V") => length == 5,
        (_, "<init>", "()V") => method.has(access::PRIVATE) && length == 3,
        _ => false,
    })
}

/// The branches of a method, each as the edges of which any one covers it. A branch has several
/// edges if cases of a switch share their code, or if it lies in a `finally` block, which the
/// compiler copies.
fn branches(graph: &BytecodeGraph<'_>, pool: &Pool, first_edge: u32) -> Result<Vec<Vec<u32>>> {
    let code = CompilerPatterns { graph, pool };
    let copies = code.finally_copies()?;
    let ignored = code.string_switches();
    // By the deciding instruction, and then by the outcome.
    let mut branches: BTreeMap<(usize, usize), Vec<u32>> = BTreeMap::new();
    let mut next_edge = first_edge + graph.entries.len() as u32;
    for block in &graph.blocks {
        let numbered = block.edges.iter().zip(next_edge..);
        next_edge += block.edges.len() as u32;
        let last = block.instructions.end - 1;
        if code.is_the_compilers(last) || ignored.iter().any(|range| range.contains(&last)) {
            continue;
        }
        let outcomes: Vec<(usize, u32)> = match graph.instructions[last].flow {
            Flow::Branch(_) => {
                numbered.enumerate().map(|(nth, (_, number))| (nth, number)).collect()
            }
            Flow::Switch { .. } => {
                let written = numbered.filter(|(edge, _)| !code.is_unmatched_case(edge.to));
                let first_to = |to| block.edges.iter().position(|edge| edge.to == to).unwrap_or(0);
                written.map(|(edge, number)| (first_to(edge.to), number)).collect()
            }
            _ => continue,
        };
        // A switch whose cases all lead to one place decides nothing.
        if outcomes.iter().any(|(outcome, _)| *outcome != outcomes[0].0) {
            let original = std::iter::successors(Some(last), |at| copies.get(at).copied()).last();
            for (outcome, number) in outcomes {
                branches.entry((original.unwrap_or(last), outcome)).or_default().push(number);
            }
        }
    }
    Ok(branches.into_values().collect())
}

/// Recognises the code that javac adds to a method. Instructions are named by their indexes.
struct CompilerPatterns<'a> {
    graph: &'a BytecodeGraph<'a>,
    pool: &'a Pool,
}

impl CompilerPatterns<'_> {
    fn opcode(&self, index: usize) -> Option<u8> {
        self.graph.instructions.get(index).map(|instruction| instruction.opcode)
    }

    /// Whether the instruction uses a field or method of that name.
    fn names(&self, index: usize, name: &str) -> bool {
        let constant = self.graph.instructions.get(index).and_then(Instruction::constant);
        constant
            .and_then(|(at, _)| self.pool.reference(at).ok())
            .is_some_and(|member| member.name == name)
    }

    /// Whether the compiler added the decision at this index: the check whether assertions are
    /// enabled, or a test for null with which a `try` closes its resources.
    fn is_the_compilers(&self, decision: usize) -> bool {
        let before = decision.wrapping_sub(1);
        if self.names(before, "$assertionsDisabled") || self.names(before, "desiredAssertionStatus")
        {
            return true;
        }
        if self.opcode(decision) != Some(op::IFNULL) {
            return false;
        }
        let closes = |at: usize| self.opcode(at) == Some(op::IFNULL) && self.names(at + 2, "close");
        let guards_a_close =
            closes(decision) || closes(decision + 2) || self.names(decision + 3, "$closeResource");
        // People also test for null before they close something, but call neither of these.
        let is_of_try = |at| self.names(at, "addSuppressed") || self.names(at, "$closeResource");
        guards_a_close && (0..self.graph.instructions.len()).any(is_of_try)
    }

    /// Whether the block is the default that the compiler adds to a switch that covers every case.
    fn is_unmatched_case(&self, block: u32) -> bool {
        let first = &self.graph.instructions[self.graph.blocks[block as usize].instructions.start];
        let (op::NEW, Some((class, _))) = (first.opcode, first.constant()) else { return false };
        self.pool.class_name(class).is_ok_and(|class| {
            matches!(&*class, "java/lang/MatchException" | "java/lang/IncompatibleClassChangeError")
        })
    }

    /// The instructions with which each switch on a string turns it into a number, by its hash code
    /// and `equals`. A second switch, on that number, follows them and has the author's cases.
    fn string_switches(&self) -> Vec<Range<usize>> {
        let instructions = &self.graph.instructions;
        let mut found = Vec::new();
        for (at, instruction) in instructions.iter().enumerate() {
            let Flow::Switch { default, .. } = instruction.flow else { continue };
            let end = self.graph.blocks[self.graph.block_at(default)].instructions.start;
            let second = instructions.get(end + 1);
            let has_second = second.is_some_and(|it| matches!(it.flow, Flow::Switch { .. }));
            if has_second && self.names(at.wrapping_sub(1), "hashCode") {
                found.push(at..end);
            }
        }
        found
    }

    /// A `finally` block is compiled once for each way out. This maps each instruction of a copy to
    /// its twin in the copy for exceptions, which lies last.
    ///
    /// That copy is a handler that catches everything, stores the exception, runs the block and
    /// throws the exception again. The others are found by searching the code before it for the
    /// same opcodes, with their decisions on the same source lines.
    fn finally_copies(&self) -> Result<BTreeMap<usize, usize>> {
        let instructions = &self.graph.instructions;
        let table = self.graph.code.line_numbers(self.pool)?;
        let likeness = |at: usize| {
            let instruction = &instructions[at];
            let line = table.iter().rfind(|[start, _]| usize::from(*start) <= instruction.offset);
            let decides = matches!(instruction.flow, Flow::Branch(_) | Flow::Switch { .. });
            let line = if decides { line.map(|[_, line]| *line) } else { None };
            (instruction.plain_opcode(), line)
        };
        let mut copies = BTreeMap::new();
        for handler in self.graph.code.handlers.iter().filter(|handler| handler.catches == 0) {
            let store =
                self.graph.blocks[self.graph.block_at(handler.target.into())].instructions.start;
            let rethrows = |at: &usize| {
                instructions[*at].variable() == instructions[store].variable()
                    && self.opcode(at + 1) == Some(op::ATHROW)
            };
            let Some(end) = (store + 1..instructions.len()).find(rethrows) else { continue };
            let length = end - store - 1;
            let is_copy = |start: &usize| {
                (0..length).all(|nth| likeness(start + nth) == likeness(store + 1 + nth))
            };
            for start in (0..(store + 1).saturating_sub(length)).filter(is_copy) {
                copies.extend((0..length).map(|nth| (start + nth, store + 1 + nth)));
            }
        }
        Ok(copies)
    }
}
