//! Surefire's patterns for which classes are tests.

use anyhow::{Context, Result};
use fancy_regex::Regex;

/// A filter on class names, made from the includes and excludes of a test task.
pub struct Patterns {
    /// If there are none, every class is included.
    included: Vec<Regex>,
    excluded: Vec<Regex>,
}

impl Patterns {
    /// Each entry is a list of patterns with commas between them. A pattern that starts with `!`
    /// excludes, whichever list it is in.
    pub fn new(includes: &[String], excludes: &[String]) -> Result<Self> {
        let mut patterns = Self { included: Vec::new(), excluded: Vec::new() };
        for pattern in includes.iter().flat_map(|entry| split(entry)) {
            patterns.add(pattern, false)?;
        }
        for pattern in excludes.iter().flat_map(|entry| split(entry)) {
            patterns.add(pattern, true)?;
        }
        Ok(patterns)
    }

    fn add(&mut self, pattern: &str, is_exclusion: bool) -> Result<()> {
        let (pattern, is_exclusion) = match pattern.strip_prefix('!') {
            Some(negated) => (negated.trim(), true),
            None => (pattern, is_exclusion),
        };
        // A test is a whole class, so excluding some of its methods leaves it in.
        if is_exclusion && pattern.contains('#') {
            return Ok(());
        }
        let regex =
            compile(pattern).with_context(|| format!("the test pattern {pattern:?} is invalid"))?;
        if is_exclusion {
            self.excluded.push(regex);
        } else {
            self.included.push(regex);
        }
        Ok(())
    }

    /// Whether the class is included and not excluded. `class` is in the JVM's form, `a/b/CTest`.
    ///
    /// Matching fails if a regular expression backtracks too much. The class is then kept, because
    /// a lost test is worse than a needless one.
    pub fn accept(&self, class: &str) -> bool {
        let file = format!("{class}.class");
        let is_included = self.included.is_empty()
            || self.included.iter().any(|regex| regex.is_match(&file).unwrap_or(true));
        let is_excluded = self.excluded.iter().any(|regex| regex.is_match(&file).unwrap_or(false));
        is_included && !is_excluded
    }
}

/// Splits a list at its commas, except for those within the brackets of a `%regex[...]`.
fn split(entry: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |c: char| {
        match c {
            '[' => depth += 1,
            ']' => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0
    };
    entry.split(separates).map(str::trim).filter(|pattern| !pattern.is_empty())
}

/// Turns a pattern into a regular expression for the path of a class file. Surefire accepts
/// `%regex[...]`, a glob for a path with or without the file's ending, and a dotted class name.
/// What follows a `#` names methods, and is ignored.
fn compile(pattern: &str) -> Result<Regex> {
    let expression = pattern.strip_prefix("%regex[").and_then(|rest| rest.strip_suffix(']'));
    let class = expression.unwrap_or(pattern).split('#').next().unwrap_or_default();
    if expression.is_some() {
        return Ok(Regex::new(&format!("^(?:{class})$"))?);
    }
    let class = class.replace('\\', "/");
    let suffixes = [".java", ".class", ".*"];
    let stem = suffixes.iter().find_map(|suffix| class.strip_suffix(suffix)).unwrap_or(&class);
    // In `a.b.*` the star stands for the classes of a package, not for a file's ending.
    let is_package =
        class.ends_with(".*") && !class.contains('/') && stem.contains('.') && !stem.contains('*');
    let glob = match stem.replace('.', "/") {
        stem if is_package => stem + "/*",
        stem if stem.is_empty() || stem.ends_with('/') => stem + "**",
        stem => stem,
    };
    Ok(Regex::new(&format!(r"^(?:.*/)?{}\.class$", glob_to_regex(glob.trim_start_matches('/'))))?)
}

/// Surefire's globs are those of Ant: `**` spans folders, and `*` and `?` do not.
fn glob_to_regex(glob: &str) -> String {
    let escaped = fancy_regex::escape(glob).replace(r"\*\*/", "(?:.*/)?").replace(r"\*\*", ".*");
    escaped.replace(r"\*", "[^/]*").replace(r"\?", "[^/]")
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLASSES: &[&str] =
        &["ATest", "p/BTest", "p/BTest$1", "p/q/SlowTest", "p/q/Check", "p/TestC"];

    fn check(includes: &[&str], excludes: &[&str], expected: &[&str]) {
        let owned = |list: &[&str]| list.iter().map(|text| text.to_string()).collect::<Vec<_>>();
        let patterns = Patterns::new(&owned(includes), &owned(excludes)).unwrap();
        let accepted: Vec<_> =
            CLASSES.iter().copied().filter(|class| patterns.accept(class)).collect();
        assert_eq!(accepted, expected, "{includes:?} without {excludes:?}");
    }

    #[test]
    fn every_spelling_that_surefire_takes_is_understood() {
        check(&["**/*Test.java", "**/Test*.java"], &["**/Slow*"], &["ATest", "p/BTest", "p/TestC"]);
        check(&["**/B*.java"], &["**/*$*"], &["p/BTest"]);
        check(&["p.q.Check, ?Test"], &[], &["ATest", "p/BTest", "p/q/Check"]);
        check(&["p/q/**"], &[], &["p/q/SlowTest", "p/q/Check"]);
        check(&["p.q.*"], &["Check.*"], &["p/q/SlowTest"]);
        check(&["*Test", "!p/**/Slow*"], &["BTest#one"], &["ATest", "p/BTest"]);
        check(&[r"%regex[p/(?!q/).{1,5}\.class]"], &[], &["p/BTest", "p/TestC"]);
    }

    #[test]
    fn a_class_on_which_a_pattern_gives_up_is_kept() {
        let class = "a".repeat(60);
        let pattern = r"%regex[(a|aa)*(?!a)\1b]".to_owned();
        assert!(compile(&pattern).unwrap().is_match(&format!("{class}.class")).is_err());
        let pattern = [pattern];
        assert!(Patterns::new(&pattern, &[]).unwrap().accept(&class));
        assert!(Patterns::new(&[], &pattern).unwrap().accept(&class));
    }
}
