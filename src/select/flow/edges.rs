//! DejaVu: walks both graphs in step, and stops at each edge that leads to different statements.

use std::collections::{BTreeSet, HashMap};

use super::Danger;
use super::lockstep::{Lockstep, Place};

pub fn dangerous(both: &Lockstep<'_>) -> Vec<Danger> {
    // By pairs, as one old block may meet several places of the new version.
    let mut differences: HashMap<(u32, Place), Option<usize>> = HashMap::new();
    let mut found = BTreeSet::new();
    let mut pending = vec![both.entry()];
    while let Some(step) = pending.pop() {
        let difference = differences.entry((step.to, step.place)).or_insert_with(|| {
            both.follow(step.to, step.place).map(|next| pending.extend(next)).err()
        });
        found.extend(difference.map(|line| (line, step.edge)));
    }
    found.into_iter().map(|(line, edge)| Danger { edges: vec![edge], line }).collect()
}
