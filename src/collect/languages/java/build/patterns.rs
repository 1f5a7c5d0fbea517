//! Surefire's patterns for which classes are tests.

use anyhow::{Context, Result};
use fancy_regex::Regex;

use crate::collect::system::wildcards::glob_to_regex;

pub struct Patterns {
    included: Vec<Regex>,
    excluded: Vec<Regex>,
}

impl Patterns {
    pub fn new(includes: &[String], excludes: &[String]) -> Result<Self> {
        let mut patterns = Self { included: Vec::new(), excluded: Vec::new() };
        let listed = [(includes, false), (excludes, true)];
        for (list, excluding) in listed {
            for pattern in list.iter().flat_map(|entry| split(entry)) {
                let (pattern, excluding) = match pattern.strip_prefix('!') {
                    Some(negated) => (negated.trim(), true),
                    None => (pattern, excluding),
                };
                // A test is a whole class, so excluding some of its methods leaves it in.
                if !(excluding && pattern.contains('#')) {
                    let regex = compile(pattern)
                        .with_context(|| format!("the test pattern {pattern:?} is invalid"))?;
                    if excluding { &mut patterns.excluded } else { &mut patterns.included }
                        .push(regex);
                }
            }
        }
        Ok(patterns)
    }

    /// `class` is in the JVM's form, `a/b/CTest`.
    pub fn accept(&self, class: &str) -> bool {
        let file = format!("{class}.class");
        let any =
            |regexes: &[Regex]| regexes.iter().any(|regex| regex.is_match(&file).unwrap_or(false));
        (self.included.is_empty() || any(&self.included)) && !any(&self.excluded)
    }
}

/// Commas separate patterns, but not within a regular expression.
fn split(entry: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |c: char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    };
    entry.split(separates).map(str::trim).filter(|pattern| !pattern.is_empty())
}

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
}
