//! Finds the commits of a package's repository, which stand in for those of the study.

use std::collections::BTreeMap;

use anyhow::Result;
use git2::{Oid, Repository};

pub const REPLACEMENTS: &str = "refs/replace/";

/// The stand-in of each commit that the repository lacks, by the original's id.
pub(super) fn stand_ins(repository: &Repository) -> Result<BTreeMap<String, String>> {
    let mut all = BTreeMap::new();
    for reference in repository.references_glob(&format!("{REPLACEMENTS}*"))?.flatten() {
        if let (Ok(name), Some(stand_in)) = (reference.name(), reference.target())
            && let Ok(original) = Oid::from_str(name.trim_start_matches(REPLACEMENTS))
            && repository.find_commit(original).is_err()
        {
            all.insert(original.to_string(), stand_in.to_string());
        }
    }
    Ok(all)
}
