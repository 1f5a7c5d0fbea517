//! A Java source file, and the path that belongs to a class.

use anyhow::{Context, Result};
use std::fs;
use std::path::Path;

/// A source file, named by its path below the root of its packages.
#[derive(Debug, PartialEq)]
pub struct SourceFile {
    pub path: String,
    pub text: String,
}

/// The class that a file is named after: `a.b.C` for `a/b/C.java`.
pub fn class_of(path: &str) -> String {
    path.trim_end_matches(".java").replace('/', ".")
}

pub fn path_of(class: &str) -> String {
    format!("{}.java", class.replace('.', "/"))
}

impl SourceFile {
    pub fn write_into(&self, root: &Path) -> Result<()> {
        let path = root.join(&self.path);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(root))?;
            fs::write(&path, &self.text)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Splits a name at its last dot. The first half is empty if it has none.
pub fn halves(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}
