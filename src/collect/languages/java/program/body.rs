//! Turns a method's bytecode into the model's graph of canonical lines.

use anyhow::Result;

use super::canonical::Canonical;
use crate::collect::languages::java::bytecode::{BytecodeGraph, Code, Flow, Instruction, op};
use crate::study::{Block, Body, Digest, Digester, Handler};

/// A method's graph as the study stores it, with its digest.
pub struct AnalysedBody {
    pub digest: Digest,
    pub body: Body,
    /// The source line of each canonical line.
    pub source_lines: Vec<u32>,
}

/// Divides each block into canonical lines, and hashes them. A canonical line is a run of
/// instructions up to one that has an effect. The compiler's line table plays no part, so that the
/// layout of the source changes nothing.
pub fn analyse(canonical: &Canonical<'_>, code: &Code) -> Result<AnalysedBody> {
    let graph = BytecodeGraph::new(code)?;
    let line_table = code.line_numbers(&canonical.class.pool)?;
    let source_line = |offset: usize| {
        let started = line_table.partition_point(|[start, _]| usize::from(*start) <= offset);
        line_table[..started].last().map_or(0, |[_, line]| u32::from(*line))
    };

    let mut text = Digester::default();
    let mut source_lines = Vec::new();
    let mut blocks = Vec::new();
    for block in &graph.blocks {
        let instructions = &graph.instructions[block.instructions.clone()];
        let mut lines = Vec::new();
        for statement in instructions.split_inclusive(Instruction::ends_statement) {
            let digest = line_digest(canonical, statement)?;
            text.add(digest);
            lines.push(digest.short());
            source_lines.push(source_line(statement[0].offset));
        }
        let mut handlers = Vec::new();
        for handler in &code.handlers {
            if (handler.start.into()..handler.end.into()).contains(&block.offset) {
                let catches = match handler.catches {
                    0 => None,
                    class => Some(canonical.class_name(class)?.into()),
                };
                handlers
                    .push(Handler { catches, to: graph.block_at(handler.target.into()) as u32 });
            }
        }
        blocks.push(Block { lines, edges: block.edges.clone(), handlers });
    }
    let body = Body { entries: graph.entries, blocks };
    Ok(AnalysedBody { digest: body.digest(text.finish()), body, source_lines })
}

/// Hashes instructions, with each constant in place of its index. The distances of jumps are left
/// out, as the graph's edges say where they lead.
fn line_digest(canonical: &Canonical<'_>, statement: &[Instruction<'_>]) -> Result<Digest> {
    let mut out = Digester::default();
    for instruction in statement {
        // Which of these forms the compiler takes depends on distances and on the pool's size.
        out.add([match instruction.opcode {
            op::LDC_W => op::LDC,
            op::GOTO_W => op::GOTO,
            op::JSR_W => op::JSR,
            op::TABLESWITCH => op::LOOKUPSWITCH,
            opcode => opcode,
        }]);
        if let Some((constant, rest)) = instruction.constant() {
            canonical.constant(out.add(rest), constant)?;
        } else if matches!(instruction.flow, Flow::Next | Flow::Leave) {
            out.add(instruction.operands);
        }
    }
    Ok(out.finish())
}
