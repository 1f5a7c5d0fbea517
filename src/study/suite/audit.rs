//! What running the unselected tests of a revision showed.

use std::collections::BTreeMap;

use crate::study::{Cases, Name, Named, Reruns, Run};

/// What running all tests at one revision showed. It names no technique, so that each is judged by
/// the same facts.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Audit {
    /// Only those that ended otherwise than their record, or ran changed code that it does not show.
    pub runs: BTreeMap<Name, Run>,
    pub rechecks: BTreeMap<Name, MissRecheck>,
}

/// How a run of the project's own test command at one revision compares with rtscope's records.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OwnRun {
    /// How many tests the command reported. `None` if it failed before it reported any.
    pub tests: Option<u32>,
    /// The cases that it reported of each test whose record says otherwise. `None` if it did not
    /// run the test.
    pub differences: BTreeMap<Name, Option<Cases>>,
}

/// A suspected miss, run alone several times at the baseline and at the revision.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MissRecheck {
    pub miss_kind: MissKind,
    pub before: Reruns,
    pub after: Reruns,
}

/// What the reruns of a suspected miss showed it to be.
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
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = MissKind::unknown_name)]
pub enum MissKind {
    Real,
    Flaky,
    OrderDependent,
}
