//! Pythia: diffs the canonical text, and charges each difference to a block of the old version.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffTag};

use super::Danger;
use super::lockstep::{Lockstep, Place, Step, only_successor};

pub fn changed(both: &Lockstep<'_>) -> Vec<Danger> {
    let old = both.old;
    let twins = twins(both);
    let twins_of =
        |block: u32| &twins[both.first_line(block)..][..old.blocks[block as usize].lines.len()];
    // The first line that the diff marks, or else where the block's text now begins.
    let anchor = |block: u32| match twins_of(block).iter().position(Option::is_none) {
        Some(nth) => Err(both.first_line(block) + nth),
        None => twins_of(block).first().copied().flatten().ok_or(both.first_line(block)),
    };
    let mut entering: Vec<Vec<u32>> = vec![Vec::new(); old.blocks.len()];
    (0..).zip(old.targets()).for_each(|(edge, to)| entering[to as usize].push(edge));

    // Text was inserted before the step's block, or a jump leads elsewhere.
    let is_diverted = |step: &Step| anchor(step.to).is_ok_and(|place| place != step.place);
    let mut marked: BTreeMap<u32, usize> = BTreeMap::new();
    let entry = both.entry();
    if is_diverted(&entry) {
        marked.insert(entry.to, both.first_line(entry.to));
    }
    for (index, block) in (0..).zip(&old.blocks) {
        let steps = anchor(index).and_then(|place| both.follow(index, place));
        let Ok(steps) = steps.inspect_err(|line| _ = marked.insert(index, *line)) else { continue };
        for step in steps.into_iter().filter(is_diverted) {
            // Every affected test enters both blocks. The one with no other way in or out is exact.
            let is_handler = (step.edge as usize) < old.entries.len();
            let is_only_way_in =
                only_successor(block).is_none() && entering[step.to as usize].len() == 1;
            match is_handler || is_only_way_in {
                true => marked.entry(step.to).or_insert(both.first_line(step.to)),
                false => {
                    marked.entry(index).or_insert(both.first_line(index) + block.lines.len() - 1)
                }
            };
        }
    }
    let danger =
        |(block, line): (u32, usize)| Danger { edges: entering[block as usize].clone(), line };
    marked.into_iter().map(danger).collect()
}

/// For each old line, the new one that the diff takes for the same.
fn twins(both: &Lockstep<'_>) -> Vec<Option<Place>> {
    let blocks = (0..).zip(&both.new.blocks);
    let places: Vec<Place> = blocks
        .flat_map(|(index, block)| (0..block.lines.len()).map(move |nth| (index, nth)))
        .collect();
    let (old, new) = (both.old.lines(), both.new.lines());
    let mut twins = vec![None; old.len()];
    for edit in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        for (old, new) in
            edit.old_range().zip(edit.new_range()).filter(|_| edit.tag() == DiffTag::Equal)
        {
            twins[old] = Some(places[new]);
        }
    }
    twins
}
