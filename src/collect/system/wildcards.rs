//! The wildcards of the settings, for paths and for the names of tests and modules.
//!
//! `*` stands for any characters but `/`, and `?` for one of them. `**` also stands for `/`, and
//! `**/` for any number of folders. Every other character stands for itself, also `[`, which is
//! common in the names of tests.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glob::{MatchOptions, Pattern};

const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// A set of patterns with wildcards.
#[derive(Clone)]
pub struct Wildcards(Vec<Pattern>);

impl Wildcards {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut compiled = Vec::new();
        for pattern in patterns {
            let pattern = pattern.as_ref();
            for glob in as_globs(pattern) {
                let invalid = || format!("the pattern {pattern:?} is invalid");
                compiled.push(Pattern::new(&glob).with_context(invalid)?);
            }
        }
        Ok(Self(compiled))
    }

    /// Whether any of the patterns matches the whole text.
    pub fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches_with(text, OPTIONS))
    }
}

/// Writes a pattern in the syntax of the `glob` crate. That takes `**` only as a whole part of a
/// path, so any other `**` gives two globs: one in which it holds no `/`, and one in which it does.
fn as_globs(pattern: &str) -> Vec<String> {
    let escaped = |text: &str| text.replace('[', "[[]");
    let Some(start) = pattern.find("**") else { return vec![escaped(pattern)] };
    let before = escaped(&pattern[..start]);
    let after = pattern[start..].trim_start_matches('*');
    let starts_part = before.is_empty() || before.ends_with('/');
    let (spellings, after) = match after.strip_prefix('/') {
        Some(after_slash) if starts_part => (&["**/"][..], after_slash),
        _ => (&["*", "*/**/*"][..], after),
    };
    let mut globs = Vec::new();
    for rest in as_globs(after) {
        for spelling in spellings {
            globs.push(format!("{before}{spelling}{rest}"));
        }
    }
    globs
}

/// The paths that match, in order. Each part of the path is matched by itself, so a wildcard never
/// spans folders here. A part without `*` is taken as it is, whether or not it exists.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let mut found = vec![PathBuf::new()];
    for part in path {
        let pattern = part.to_string_lossy();
        if !pattern.contains('*') {
            for path in &mut found {
                path.push(part);
            }
            continue;
        }
        let wildcards = Wildcards::new([pattern])?;
        let entries = found.iter().flat_map(fs::read_dir).flatten().flatten();
        let matching =
            entries.filter(|entry| wildcards.matches(&entry.file_name().to_string_lossy()));
        found = matching.map(|entry| entry.path()).collect();
        found.sort();
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stars_and_question_marks_are_wildcards() {
        for (pattern, text, matches) in [
            ("*.c", ".a.c", true),
            ("*.c", "a/b.c", false),
            ("?.c", "é.c", true),
            ("a[1]{b,c}\\*", "a[1]{b,c}\\d", true),
            ("a[1]", "a1", false),
            ("a/**/b", "a/b", true),
            ("a/**/b", "a/x/y/b", true),
            ("a/**", "a/x", true),
            ("a/**", "a/x/y/z", true),
            ("a**b", "ab", true),
            ("a**b", "ax/b", true),
            ("**/***.c", "x/y/a.c", true),
            ("a**b", "a/c", false),
        ] {
            assert_eq!(
                Wildcards::new([pattern]).unwrap().matches(text),
                matches,
                "{pattern} {text}"
            );
        }
    }

    #[test]
    fn a_path_is_expanded_part_by_part() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("[a]");
        fs::create_dir_all(root.join("x/y")).unwrap();
        for file in ["b.c", "a.c", "x/c.c", "x/y/d.c"] {
            fs::write(root.join(file), "").unwrap();
        }
        for (pattern, expected) in [
            ("*.c", &["a.c", "b.c"][..]),
            ("*/*.c", &["x/c.c"]),
            ("**/*.c", &["x/c.c"]),
            ("gone.c", &["gone.c"]),
            ("gone/*.c", &[]),
        ] {
            let expected: Vec<PathBuf> = expected.iter().map(|file| root.join(file)).collect();
            assert_eq!(expand(&root.join(pattern)).unwrap(), expected, "{pattern}");
        }
    }
}
