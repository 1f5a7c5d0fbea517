//! The technique `block`, after Pythia (Vokolos and Frankl, 1997). It diffs the canonical text of an
//! edited method, and charges each difference to a basic block of the old version.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffTag};

use super::lockstep::{self, LineInNew, Lockstep, Transition, only_successor};
use super::{Basis, Definition, Rule};
use crate::select::change::DangerousEdges;
use crate::study::{Granularity, Technique};

pub const BLOCK: Definition = Definition {
    technique: Technique::BLOCK,
    selects_when: "it entered a basic block that a diff marks as changed",
    needs: Granularity::ControlFlow,
    basis: Basis::Traces,
    rule: Rule::Narrows {
        coarser: Technique::METHOD,
        conditions: |change, edit| lockstep::conditions(change, edit, changed_blocks),
    },
};

/// The edges into each old block that counts as changed.
///
/// A block is changed if the diff finds no match for one of its lines, or if it branches or catches
/// differently now. Inserted text and a jump that leads elsewhere lie between two blocks, and are
/// charged to one of them.
pub fn changed_blocks(both: &Lockstep<'_>) -> Vec<DangerousEdges> {
    let old = both.old;
    let matches = matching_lines(both);
    // Where the block's text begins in the new version. The error is its first unmatched line.
    let start_in_new = |block: u32| -> Result<LineInNew, usize> {
        let first_line = both.first_line(block);
        let own = &matches[first_line..][..old.blocks[block as usize].lines.len()];
        match own.iter().position(Option::is_none) {
            Some(nth) => Err(first_line + nth),
            None => own.first().copied().flatten().ok_or(first_line),
        }
    };
    // Text was inserted before the block that it leads to, or the jump leads elsewhere now.
    let is_diverted =
        |next: &Transition| start_in_new(next.to).is_ok_and(|start| start != next.continues_at);
    let mut edges_into: Vec<Vec<u32>> = vec![Vec::new(); old.blocks.len()];
    for (edge, target) in (0..).zip(old.targets()) {
        edges_into[target as usize].push(edge);
    }

    // Each changed block, with the line at which its difference begins.
    let mut changed: BTreeMap<u32, usize> = BTreeMap::new();
    let entry = both.entry();
    if is_diverted(&entry) {
        changed.insert(entry.to, both.first_line(entry.to));
    }
    for (index, block) in (0..).zip(&old.blocks) {
        let transitions = match start_in_new(index).and_then(|start| both.follow(index, start)) {
            Ok(transitions) => transitions,
            Err(line) => {
                changed.insert(index, line);
                continue;
            }
        };
        for next in transitions.into_iter().filter(is_diverted) {
            // Every affected test enters both blocks, so either would be safe. The later one selects
            // fewer tests if no other way leads into it.
            let is_handler = (next.edge as usize) < old.entries.len();
            let is_only_way_in =
                only_successor(block).is_none() && edges_into[next.to as usize].len() == 1;
            if is_handler || is_only_way_in {
                changed.entry(next.to).or_insert(both.first_line(next.to));
            } else {
                changed.entry(index).or_insert(both.first_line(index) + block.lines.len() - 1);
            }
        }
    }
    let entering = |(block, line): (u32, usize)| DangerousEdges {
        edges: edges_into[block as usize].clone(),
        line,
    };
    changed.into_iter().map(entering).collect()
}

/// For each old line, the new one that Myers's diff takes for the same.
fn matching_lines(both: &Lockstep<'_>) -> Vec<Option<LineInNew>> {
    let mut places = Vec::new();
    for (block, content) in (0..).zip(&both.new.blocks) {
        places.extend((0..content.lines.len()).map(|line| LineInNew { block, line }));
    }
    let (old, new) = (both.old.lines(), both.new.lines());
    let mut matches = vec![None; old.len()];
    for edit in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        if edit.tag() == DiffTag::Equal {
            for (old_line, new_line) in edit.old_range().zip(edit.new_range()) {
                matches[old_line] = Some(places[new_line]);
            }
        }
    }
    matches
}
