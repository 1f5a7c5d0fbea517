//! Why a revision selects nothing.

use super::project_changes::CodeChange;
use crate::select::Technique;

/// The three cases of Dini et al. (2016), one that only `--ignore` brings about, and
/// one for imports, which do not tell.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum EmptySelectionReason {
    NoCode,
    SameBehaviour,
    Unreached,
    Ignored,
    Unexplained,
}

impl EmptySelectionReason {
    /// Where no cause is to blame. Only code under test counts as code: a generated suite cannot
    /// reach the project's own tests, and is none the worse for that.
    pub fn after(code: CodeChange, technique: Technique) -> Self {
        match code {
            CodeChange::None => Self::NoCode,
            CodeChange::Observable => Self::Unreached,
            CodeChange::Unobservable if technique == Technique::FILE => Self::Unreached,
            CodeChange::Unobservable | CodeChange::Source => Self::SameBehaviour,
        }
    }
}
