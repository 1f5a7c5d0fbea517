//! The technique `method`, after TestTube (Chen et al., 1994). It adds no conditions of its own:
//! it goes by [`Change::reach`](crate::select::Change), which `select/compare.rs` works out. That is
//! where the rules for edited bodies, overloads, overriding and reflection are. Python's rules for
//! names are in `select/names.rs`.

use super::{Basis, Definition, Rule};
use crate::study::{Granularity, Technique};

pub const METHOD: Definition = Definition {
    technique: Technique::METHOD,
    selects_when: "a method that it ran changed, or a shape it could observe",
    needs: Granularity::Methods,
    basis: Basis::Traces,
    rule: Rule::Narrows { coarser: Technique::FILE, conditions: |_, _| None },
};
