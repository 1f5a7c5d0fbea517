//! The subject's classes with a probe on every edge, in the form that the agent reads.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;

use crate::collect::languages::java::bytecode::{ClassFile, Graph, Insertion, Pool, insert, op};
use crate::collect::languages::java::exit;
use crate::collect::languages::java::program::{Class, Classes};

/// One distinct class file. Its index is the id by which the agent reports it.
pub struct InstrumentedClass<'a> {
    pub internal_name: &'a str,
    /// More than one where folders hold identical copies; none for an unreadable class file.
    pub classes: Vec<&'a Class>,
    /// Edge `n` of the class has probe `probes.start + n`.
    pub probes: Range<u32>,
    /// Methods too large for probes on their edges have one at their entry, or none at all.
    entry_only: Vec<Range<u32>>,
    unprobed: Vec<Range<u32>>,
    pub probed: Vec<u8>,
}

impl InstrumentedClass<'_> {
    pub fn all_edges(&self) -> Range<u32> {
        0..self.probes.end - self.probes.start
    }

    /// The edges that were or may have been crossed, given the sorted probes that were hit.
    pub fn edges(&self, hits: &[u32]) -> Vec<u32> {
        let [start, end] =
            [self.probes.start, self.probes.end].map(|at| hits.partition_point(|hit| *hit < at));
        let mut edges: Vec<u32> =
            hits[start..end].iter().map(|hit| hit - self.probes.start).collect();
        let entered: Vec<_> =
            self.entry_only.iter().filter(|method| edges.contains(&method.start)).collect();
        edges.extend(entered.into_iter().chain(&self.unprobed).cloned().flatten());
        edges
    }
}

pub fn images(classes: &Classes, traps_exit: bool) -> Result<Vec<InstrumentedClass<'_>>> {
    let mut images: Vec<InstrumentedClass<'_>> = Vec::new();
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
        let index = *by_content.entry(&class.bytes).or_insert(images.len());
        if index == images.len() {
            let mut image = empty(&class.internal_name, probe_count(&images));
            let mut file = ClassFile::parse(&class.bytes)?;
            if traps_exit {
                exit::redirect(&mut file)?;
            }
            place_probes(&mut image, file)?;
            images.push(image);
        }
        images[index].classes.push(class);
    }
    let end = probe_count(&images);
    images.extend(classes.unreadable.iter().map(|name| empty(name, end)));
    Ok(images)
}

fn probe_count(images: &[InstrumentedClass<'_>]) -> u32 {
    images.last().map_or(0, |image| image.probes.end)
}

fn place_probes(image: &mut InstrumentedClass<'_>, mut class: ClassFile) -> Result<()> {
    let hits = class.pool.attempt(|pool| pool.add_member("java/rtscope/Probes", "HITS", "[Z"));
    for method in &mut class.methods {
        let Some(code) = method.code(&class.pool)? else { continue };
        let graph = Graph::new(&code)?;
        let probes = image.probes.end..image.probes.end + graph.edge_count() as u32;
        let edges = probes.start - image.probes.start..probes.end - image.probes.start;
        image.probes.end = probes.end;

        let on_edges = |pool: &mut Pool| {
            let code: Vec<_> =
                probes.clone().map(|id| probe(pool, hits?, id)).collect::<Option<_>>()?;
            insert(&graph, pool, Insertion::OnEdges(&code)).filter(|_| !graph.has_subroutines())
        };
        let at_entry = |pool: &mut Pool| {
            let code = probe(pool, hits?, probes.start)?;
            insert(&graph, pool, Insertion::AtEntry(&code))
        };
        if let Some(code) = class.pool.attempt(on_edges) {
            method.set_code(&class.pool, &code);
        } else if let Some(code) = class.pool.attempt(at_entry) {
            method.set_code(&class.pool, &code);
            image.entry_only.push(edges);
        } else {
            image.unprobed.push(edges);
        }
    }
    image.probed = class.to_bytes();
    Ok(())
}

/// `Probes.HITS[id] = true`
fn probe(pool: &mut Pool, hits: u16, id: u32) -> Option<Vec<u8>> {
    let (push, operand) = match i16::try_from(id) {
        Ok(small) => (op::SIPUSH, small.to_be_bytes()),
        Err(_) => (op::LDC_W, pool.add_integer(id)?.to_be_bytes()),
    };
    Some(
        [
            &[op::GETSTATIC][..],
            &hits.to_be_bytes(),
            &[push],
            &operand,
            &[op::ICONST_1, op::BASTORE],
        ]
        .concat(),
    )
}

/// The file that `Agent.read` reads.
pub fn pack(images: &[InstrumentedClass<'_>], hooked: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let number = |number: usize| (number as u32).to_be_bytes();
    let sized = |bytes: &[u8]| [&number(bytes.len()), bytes].concat();
    let mut out = [number(probe_count(images) as usize), number(hooked.len())].concat();
    for (name, bytes) in hooked {
        out.extend([sized(name.as_bytes()), sized(bytes)].concat());
    }
    out.extend(number(images.len()));
    for image in images {
        let checksum = image.classes.first().map_or(0, |class| crc32fast::hash(&class.bytes));
        out.extend(
            [
                sized(image.internal_name.as_bytes()),
                checksum.to_be_bytes().into(),
                sized(&image.probed),
            ]
            .concat(),
        );
    }
    out
}
