//! Paths with `*` in them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// `*` may stand in any part of the path.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let mut found = vec![PathBuf::new()];
    for part in path {
        let pattern = part.to_string_lossy();
        if !pattern.contains('*') {
            found.iter_mut().for_each(|path| path.push(part));
            continue;
        }
        let pattern = fancy_regex::Regex::new(&format!("^{}$", glob_to_regex(&pattern)))?;
        let entries = found.iter().flat_map(fs::read_dir).flatten().flatten();
        let matching = entries.filter(|entry| {
            pattern.is_match(&*entry.file_name().to_string_lossy()).unwrap_or(false)
        });
        found = matching.map(|entry| entry.path()).collect();
        found.sort();
    }
    Ok(found)
}

pub fn glob_to_regex(glob: &str) -> String {
    let escaped = fancy_regex::escape(glob).replace(r"\*\*/", "(?:.*/)?").replace(r"\*\*", ".*");
    escaped.replace(r"\*", "[^/]*").replace(r"\?", "[^/]")
}
