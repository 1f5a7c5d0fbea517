//! Turns a method's bytecode into the model's graph of canonical lines.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::canonical::Canonical;
use super::idioms::PlainCode;
use super::variables::{Variable, variables};
use crate::collect::languages::java::bytecode::{BytecodeGraph, Code, Flow, Instruction, op};
use crate::study::{
    Block, Body, Digest, Digester, Edge, EdgeLabel, Handler, Mention, Name, Numbered,
};

/// A method's graph as the study stores it, with its digest.
pub struct AnalysedBody {
    pub digest: Digest,
    pub body: Body,
    /// The source line of each canonical line.
    pub source_lines: Vec<u32>,
    /// Probes lie on the edges of the bytecode. For each of those, this is the body's edge that it
    /// stands for, if it is not one of the compiler's own.
    pub edge_of_probe: Vec<Option<u32>>,
    /// For each block, the classes that its instructions name.
    pub named_classes: Vec<BTreeSet<Name>>,
    /// Whether all its code is the compiler's, but for the final `return`.
    pub is_only_the_compilers: bool,
}

/// What tells an edge from the others, in the bytecode and in its plain form alike.
#[derive(PartialEq, Eq, Hash)]
enum EdgeKey {
    /// It enters the method at this offset.
    Entry(usize),
    /// It is the nth way out of the block that ends at this offset.
    Exit { end: usize, nth: usize },
}

pub fn analyse(canonical: &Canonical<'_>, code: &Code) -> Result<AnalysedBody> {
    let probed = BytecodeGraph::new(code)?;
    let probes: HashMap<EdgeKey, usize> = edge_keys(&probed).into_iter().zip(0..).collect();
    let mut plain = PlainCode::new(canonical, &probed)?;
    let has_probes =
        |graph: BytecodeGraph<'_>| edge_keys(&graph).iter().all(|it| probes.contains_key(it));
    if !BytecodeGraph::new(&plain.code).is_ok_and(has_probes) {
        // Some jump leads into what was taken for the compiler's code.
        plain = PlainCode { code: code.clone(), labels: HashMap::new() };
    }
    let graph = BytecodeGraph::new(&plain.code)?;
    let mut analysed = analyse_blocks(canonical, &graph)?;

    // The cases get their labels, and with them an order that does not depend on their numbers.
    let mut keys = edge_keys(&graph).into_iter();
    let mut probe_of_edge: Vec<usize> =
        keys.by_ref().take(graph.entries.len()).map(|it| probes[&it]).collect();
    for (block, bytecode) in analysed.body.blocks.iter_mut().zip(&graph.blocks) {
        let mut edges: Vec<(Edge, usize)> =
            block.edges.iter().copied().zip(keys.by_ref().map(|it| probes[&it])).collect();
        if let Some(labels) =
            plain.labels.get(&graph.instructions[bytecode.instructions.end - 1].offset)
        {
            for (edge, _) in &mut edges {
                if let EdgeLabel::Case(number) = &mut edge.label {
                    *number = labels.get(&(*number as i32)).copied().unwrap_or(*number);
                }
            }
            edges.sort_by_key(|(edge, _)| match edge.label {
                EdgeLabel::Case(label) => (0, label),
                _ => (1, 0),
            });
        }
        probe_of_edge.extend(edges.iter().map(|(_, probe)| probe));
        block.edges = edges.into_iter().map(|(edge, _)| edge).collect();
    }
    analysed.edge_of_probe = vec![None; probed.edge_count()];
    for (edge, probe) in (0..).zip(probe_of_edge) {
        analysed.edge_of_probe[probe] = Some(edge);
    }
    analysed.digest = analysed.body.digest(analysed.digest);
    Ok(analysed)
}

/// The key of each edge, in the order of their numbers.
fn edge_keys(graph: &BytecodeGraph<'_>) -> Vec<EdgeKey> {
    let entry = |block: &u32| EdgeKey::Entry(graph.blocks[*block as usize].offset);
    let mut keys: Vec<EdgeKey> = graph.entries.iter().map(entry).collect();
    for block in &graph.blocks {
        let end = graph.instructions[block.instructions.end - 1].end();
        keys.extend((0..block.edges.len()).map(|nth| EdgeKey::Exit { end, nth }));
    }
    keys
}

/// Divides each block into canonical lines, and hashes them. A canonical line is a run of
/// instructions up to one that has an effect. The compiler's line table plays no part, so that the
/// layout of the source changes nothing. The digest in the result is that of the lines alone.
fn analyse_blocks(canonical: &Canonical<'_>, graph: &BytecodeGraph<'_>) -> Result<AnalysedBody> {
    let line_table = graph.code.line_numbers(&canonical.class.pool)?;
    let source_line = |offset: usize| {
        let started = line_table.partition_point(|[start, _]| usize::from(*start) <= offset);
        line_table[..started].last().map_or(0, |[_, line]| u32::from(*line))
    };
    let variables = variables(graph);
    let mut text = Digester::default();
    let (mut source_lines, mut named_classes) = (Vec::new(), Vec::new());
    let mut body = Body::new(graph.entries.clone(), Vec::new());
    for block in &graph.blocks {
        let mut indexes: Vec<usize> = block.instructions.clone().collect();
        indexes.retain(|index| graph.instructions[*index].opcode != op::NOP);
        if indexes.is_empty() {
            indexes.push(block.instructions.start);
        }
        let (mut lines, mut named) = (Vec::new(), BTreeSet::new());
        for statement in indexes.split_inclusive(|at| graph.instructions[*at].ends_statement()) {
            let (mut digester, mut mentioned) = (Digester::default(), Vec::new());
            for &index in statement {
                let instruction = &graph.instructions[index];
                hash(canonical, instruction, variables[index], &mut digester)?;
                if let Some(Variable::Local(number)) = variables[index] {
                    mentioned.push(Numbered::Variable(number));
                } else if let Some((constant, _)) = instruction.constant() {
                    canonical.find_names(constant, &mut named, &mut mentioned)?;
                }
            }
            let (digest, line) = (digester.finish(), source_lines.len() as u32);
            body.mentions.extend(mentioned.into_iter().map(|numbered| Mention { line, numbered }));
            text.add(digest);
            lines.push(digest.short());
            source_lines.push(source_line(graph.instructions[statement[0]].offset));
        }
        let handlers = handlers(canonical, graph, block.offset)?;
        body.blocks.push(Block { lines, edges: block.edges.clone(), handlers });
        named_classes.push(named);
    }
    let written = graph.instructions.iter().filter(|it| it.opcode != op::NOP).count();
    Ok(AnalysedBody {
        digest: text.finish(),
        body,
        source_lines,
        edge_of_probe: Vec::new(),
        named_classes,
        is_only_the_compilers: written == 1 && graph.instructions.len() > 1,
    })
}

/// The handlers that guard the block at this offset.
fn handlers(
    canonical: &Canonical<'_>,
    graph: &BytecodeGraph<'_>,
    offset: usize,
) -> Result<Vec<Handler>> {
    let mut handlers = Vec::new();
    for handler in &graph.code.handlers {
        if (handler.start.into()..handler.end.into()).contains(&offset) {
            let catches = match handler.catches {
                0 => None,
                class => Some(canonical.class_name(class)?.into()),
            };
            handlers.push(Handler { catches, to: graph.block_at(handler.target.into()) as u32 });
        }
    }
    Ok(handlers)
}

/// Hashes an instruction, with each constant in place of its index. The distance of a jump is left
/// out, as the graph's edges say where it leads. So is the slot of a local variable.
fn hash(
    canonical: &Canonical<'_>,
    instruction: &Instruction<'_>,
    variable: Option<Variable>,
    out: &mut Digester,
) -> Result<()> {
    // Which of these forms the compiler takes depends on distances and on the pool's size.
    out.add([match instruction.plain_opcode() {
        op::LDC_W => op::LDC,
        op::GOTO_W => op::GOTO,
        op::JSR_W => op::JSR,
        op::TABLESWITCH => op::LOOKUPSWITCH,
        opcode => opcode,
    }]);
    if let Some(variable) = variable {
        if let Variable::Parameter(slot) = variable {
            out.number(slot.into());
        }
        // An increment has its amount after the slot.
        let after_slot = if instruction.opcode == op::WIDE { 3 } else { 1 };
        out.add(instruction.operands.get(after_slot..).unwrap_or_default());
    } else if let Some((constant, rest)) = instruction.constant() {
        canonical.constant(out.add(rest), constant)?;
    } else if matches!(instruction.flow, Flow::Next | Flow::Leave) {
        out.add(instruction.operands);
    }
    Ok(())
}
