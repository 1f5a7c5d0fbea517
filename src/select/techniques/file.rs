//! The technique `file`, after Ekstazi (Gligoric et al., 2015).

use super::{Basis, Definition, Rule};
use crate::study::{Granularity, Technique};

pub const FILE: Definition = Definition {
    technique: Technique::FILE,
    selects_when: "a class, resource or library that the test used changed",
    needs: Granularity::Files,
    basis: Basis::Traces,
    rule: Rule::UsedIt,
};
