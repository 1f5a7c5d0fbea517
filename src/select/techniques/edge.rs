//! The technique `edge`, after DejaVu (Rothermel and Harrold, 1997). It walks the two control-flow
//! graphs of an edited method in step, and stops at each edge that leads to different statements.

use std::collections::{BTreeSet, HashMap};

use super::lockstep::{self, LineInNew, Lockstep};
use super::{Basis, Definition, Rule};
use crate::select::change::DangerousEdges;
use crate::study::{Granularity, Technique};

pub const EDGE: Definition = Definition {
    technique: Technique::EDGE,
    selects_when: "it crossed an edge that leads to other statements now",
    needs: Granularity::ControlFlow,
    basis: Basis::Traces,
    rule: Rule::Narrows {
        coarser: Technique::METHOD,
        conditions: |change, edit| lockstep::conditions(change, edit, dangerous_edges),
    },
};

/// Each old edge after which the two versions run different statements, in the order of lines.
pub fn dangerous_edges(both: &Lockstep<'_>) -> Vec<DangerousEdges> {
    // The line at which each pair that was compared differs, if it does. One old block may have to
    // be compared with several places in the new version.
    let mut compared: HashMap<(u32, LineInNew), Option<usize>> = HashMap::new();
    let mut dangerous = BTreeSet::new();
    let mut pending = vec![both.entry()];
    while let Some(next) = pending.pop() {
        let difference = compared.entry((next.to, next.continues_at)).or_insert_with(|| match both
            .follow(next.to, next.continues_at)
        {
            Ok(further) => {
                pending.extend(further);
                None
            }
            Err(line) => Some(line),
        });
        if let Some(line) = *difference {
            dangerous.insert((line, next.edge));
        }
    }
    dangerous.into_iter().map(|(line, edge)| DangerousEdges { edges: vec![edge], line }).collect()
}
