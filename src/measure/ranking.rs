//! What each change of a revision selects.

use super::Amount;
use crate::select::{Selection, Technique};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Impact([Amount; Technique::ALL.len()]);

impl Impact {
    pub const NONE: Self = Self([Amount::NONE; Technique::ALL.len()]);

    pub fn of(&self, technique: Technique) -> Amount {
        self.0[technique as usize]
    }
}

/// One for each change, and a last one for the tests that are new or have no record.
pub fn impacts(selection: &Selection) -> Vec<Impact> {
    let mut impacts = vec![Impact::NONE; selection.changes.len() + 1];
    for verdict in &selection.verdicts {
        for &technique in Technique::ALL {
            for reason in verdict.reasons(technique) {
                let impact = &mut impacts[reason.change().unwrap_or(selection.changes.len())];
                impact.0[technique as usize] = impact.of(technique).add(verdict);
            }
        }
    }
    impacts
}
