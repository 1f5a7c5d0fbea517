//! The project's classes with a probe on every edge, in the form that the agent reads.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;

use crate::collect::languages::java::bytecode::{
    BytecodeGraph, ClassFile, Insertion, Pool, insert, op,
};
use crate::collect::languages::java::exit;
use crate::collect::languages::java::program::{Classes, ProjectClass};
use crate::study::Member;

/// One distinct class file with its probes. Its index in the list is the id by which the agent
/// reports it.
pub struct InstrumentedClass<'a> {
    pub internal_name: &'a str,
    /// The classes that have this file. There are several if folders hold identical copies, and
    /// none if the file is unreadable.
    pub classes: Vec<&'a ProjectClass>,
    /// The numbers of its probes. The class's own probe `n` has the number `probes.start + n`.
    pub probes: Range<u32>,
    /// The own probes of each method that is too large for a probe on each, and has one at its entry.
    entry_only: Vec<Range<u32>>,
    /// The own probes of each method that has no room for any probe.
    unprobed: Vec<Range<u32>>,
    /// The bytes of the class file with the probes.
    pub probed: Vec<u8>,
}

impl InstrumentedClass<'_> {
    pub fn all_edges(&self) -> Range<u32> {
        0..self.classes.first().map_or(0, |class| class.unit.edge_count())
    }

    /// The edges that were or may have been crossed, given the sorted probes that were hit.
    pub fn edges(&self, hits: &[u32]) -> Vec<u32> {
        let [start, end] =
            [self.probes.start, self.probes.end].map(|at| hits.partition_point(|hit| *hit < at));
        let mut own: Vec<u32> =
            hits[start..end].iter().map(|hit| hit - self.probes.start).collect();
        let entered: Vec<_> =
            self.entry_only.iter().filter(|method| own.contains(&method.start)).collect();
        own.extend(entered.into_iter().chain(&self.unprobed).cloned().flatten());
        let Some(class) = self.classes.first() else { return Vec::new() };
        own.into_iter().filter_map(|probe| class.analysed.edge_of_probe[probe as usize]).collect()
    }
}

/// Places probes in all classes. With `traps_exit`, calls that would end the JVM throw instead.
pub fn instrument(classes: &Classes, traps_exit: bool) -> Result<Vec<InstrumentedClass<'_>>> {
    let mut instrumented: Vec<InstrumentedClass<'_>> = Vec::new();
    let mut by_content: HashMap<&[u8], usize> = HashMap::new();
    let empty = |internal_name, first_probe| InstrumentedClass {
        internal_name,
        classes: Vec::new(),
        probes: first_probe..first_probe,
        entry_only: Vec::new(),
        unprobed: Vec::new(),
        probed: Vec::new(),
    };
    for class in &classes.all {
        let index = *by_content.entry(&class.bytes).or_insert(instrumented.len());
        if index == instrumented.len() {
            let mut target = empty(&class.internal_name, probe_count(&instrumented));
            let mut file = ClassFile::parse(&class.bytes)?;
            if traps_exit {
                exit::redirect(&mut file)?;
            }
            place_probes(&mut target, file)?;
            instrumented.push(target);
        }
        instrumented[index].classes.push(class);
    }
    let end = probe_count(&instrumented);
    instrumented.extend(classes.unreadable.iter().map(|name| empty(name, end)));
    Ok(instrumented)
}

fn probe_count(instrumented: &[InstrumentedClass<'_>]) -> u32 {
    instrumented.last().map_or(0, |target| target.probes.end)
}

/// Gives each method a probe on every edge. If that would pass a limit of the format, the method
/// gets one probe at its entry, or else none.
fn place_probes(target: &mut InstrumentedClass<'_>, mut class: ClassFile) -> Result<()> {
    let hits = class.pool.attempt(|pool| pool.add_member("java/rtscope/Probes", "HITS", "[Z"));
    for method in &mut class.methods {
        let Some(code) = method.code(&class.pool)? else { continue };
        let graph = BytecodeGraph::new(&code)?;
        let probes = target.probes.end..target.probes.end + graph.edge_count() as u32;
        let edges = probes.start - target.probes.start..probes.end - target.probes.start;
        target.probes.end = probes.end;

        let on_edges = |pool: &mut Pool| {
            if graph.has_subroutines() {
                return None;
            }
            let code: Vec<_> =
                probes.clone().map(|id| probe(pool, hits?, id)).collect::<Option<_>>()?;
            insert(&graph, pool, Insertion::OnEdges(&code))
        };
        let at_entry = |pool: &mut Pool| {
            let code = probe(pool, hits?, probes.start)?;
            insert(&graph, pool, Insertion::AtEntry(&code))
        };
        if let Some(code) = class.pool.attempt(on_edges) {
            method.set_code(&class.pool, &code);
        } else if let Some(code) = class.pool.attempt(at_entry) {
            method.set_code(&class.pool, &code);
            target.entry_only.push(edges);
        } else {
            target.unprobed.push(edges);
        }
    }
    target.probed = class.to_bytes();
    Ok(())
}

/// Makes some methods of an instrumented class call `CallPaths.enter` with their number.
/// `number_of` is asked for each member of the class's unit.
///
/// This comes after all probes are placed, so that it takes no room from them. A method that has no
/// room left gets no call.
pub fn announce_entries(
    target: &mut InstrumentedClass<'_>,
    number_of: impl Fn(&ProjectClass, &Member) -> Option<u32>,
) -> Result<()> {
    let mut class = ClassFile::parse(&target.probed)?;
    let Some(first) = target.classes.first() else { return Ok(()) };
    let hits = class.pool.attempt(|pool| pool.add_member("java/rtscope/Probes", "HITS", "[Z"));
    for (method, place) in class.methods.iter_mut().zip(&first.analysed.methods) {
        let Some((index, entry)) = *place else { continue };
        let member = &first.unit.members[index];
        let number = target.classes.iter().find_map(|copy| number_of(copy, member));
        let (Some(number), Some(code)) = (number, method.code(&class.pool)?) else { continue };
        let graph = BytecodeGraph::new(&code)?;
        let announce = |pool: &mut Pool| {
            // The call may overflow the stack, so the entry's probe is repeated before it.
            let mut call = probe(pool, hits?, target.probes.start + entry)?;
            call.extend(push_number(pool, number)?);
            call.push(op::INVOKESTATIC);
            call.extend(pool.add_member("java/rtscope/CallPaths", "enter", "(I)V")?.to_be_bytes());
            insert(&graph, pool, Insertion::AtEntry(&call))
        };
        if let Some(code) = class.pool.attempt(announce) {
            method.set_code(&class.pool, &code);
        }
    }
    target.probed = class.to_bytes();
    Ok(())
}

/// The instruction that puts a number on the operand stack.
fn push_number(pool: &mut Pool, number: u32) -> Option<[u8; 3]> {
    let (opcode, [high, low]) = match i16::try_from(number) {
        Ok(small) => (op::SIPUSH, small.to_be_bytes()),
        Err(_) => (op::LDC_W, pool.add_integer(number)?.to_be_bytes()),
    };
    Some([opcode, high, low])
}

/// The bytecode of `Probes.HITS[id] = true`. `hits` is the constant that names the array.
fn probe(pool: &mut Pool, hits: u16, id: u32) -> Option<Vec<u8>> {
    let mut code = vec![op::GETSTATIC];
    code.extend(hits.to_be_bytes());
    code.extend(push_number(pool, id)?);
    code.extend([op::ICONST_1, op::BASTORE]);
    Some(code)
}

/// The content of the file that `Agent.read` reads: the number of probes, the patched classes of
/// the JDK, and the project's classes, each with a checksum of its original.
pub fn pack(instrumented: &[InstrumentedClass<'_>], hooked: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let number = |number: usize| (number as u32).to_be_bytes();
    let sized = |bytes: &[u8]| [&number(bytes.len()), bytes].concat();
    let mut out = [number(probe_count(instrumented) as usize), number(hooked.len())].concat();
    for (name, bytes) in hooked {
        out.extend([sized(name.as_bytes()), sized(bytes)].concat());
    }
    out.extend(number(instrumented.len()));
    for target in instrumented {
        let checksum = target.classes.first().map_or(0, |class| crc32fast::hash(&class.bytes));
        out.extend(sized(target.internal_name.as_bytes()));
        out.extend(checksum.to_be_bytes());
        out.extend(sized(&target.probed));
    }
    out
}
