//! The technique `method`, after TestTube (Chen et al., 1994). It goes by the reach that
//! `select::compare` works out for each change.

use super::{Definition, Rule};
use crate::study::{Granularity, Technique};

pub const METHOD: Definition = Definition {
    technique: Technique::METHOD,
    selects_when: "a method that it ran changed, or a shape it could observe",
    needs: Granularity::Methods,
    rule: Rule::Narrows { coarser: Technique::FILE, conditions: |_, _| None },
};
