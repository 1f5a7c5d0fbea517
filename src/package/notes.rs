//! What goes into the making of a package beside the study, and what is said about it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::collect::Placeholder;

/// What the study itself does not hold.
pub struct Sources<'a> {
    pub generated_root: Option<PathBuf>,
    /// They go before the repositories that the projects were collected from.
    pub clones: &'a [PathBuf],
    pub includes_source: bool,
}

/// What the author and the reader of a package should know of it.
#[derive(Default)]
pub struct Notes {
    /// What a rerun lacks, and what may be secret and is in the package all the same.
    pub warnings: Vec<String>,
    /// What was left out on purpose.
    pub remarks: Vec<String>,
    /// Those of all projects, by the name of the variable.
    pub placeholders: BTreeMap<String, Placeholder>,
}
