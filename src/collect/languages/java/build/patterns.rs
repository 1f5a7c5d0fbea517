//! Surefire's patterns for which classes are tests.

use anyhow::{Context, Result};
use fancy_regex::Regex;

/// A filter on class names, made from the includes and excludes of a test task.
pub struct Patterns {
    /// If there are none, every class is included.
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

/// One pattern for classes, which may go on after a `#` with a pattern for their methods.
struct Pattern {
    class: Regex,
    /// A regular expression in Java's syntax.
    methods: Option<String>,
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
        let class =
            compile(pattern).with_context(|| format!("the test pattern {pattern:?} is invalid"))?;
        let list = if is_exclusion { &mut self.excluded } else { &mut self.included };
        list.push(Pattern { class, methods: methods_regex(pattern) });
        Ok(())
    }

    /// The regular expressions for the files of the classes that are included, and that are excluded.
    pub fn regular_expressions(&self) -> [Vec<String>; 2] {
        let whole = self.excluded.iter().filter(|pattern| pattern.methods.is_none());
        [
            self.included.iter().map(|it| it.class.to_string()).collect(),
            whole.map(|it| it.class.to_string()).collect(),
        ]
    }

    /// The regular expressions for the methods of a class that are included, and that are excluded.
    /// `None` sets no limit.
    pub fn methods_of(&self, class: &str) -> [Option<String>; 2] {
        let file = format!("{class}.class");
        [&self.included, &self.excluded].map(|list| {
            let matching = list.iter().filter(|it| it.class.is_match(&file).unwrap_or(false));
            let methods: Vec<&str> =
                matching.map(|it| it.methods.as_deref()).collect::<Option<_>>()?;
            (!methods.is_empty()).then(|| methods.join("|"))
        })
    }

    /// Whether the class is included and not excluded. `class` is in the JVM's form, `a/b/CTest`.
    ///
    /// Matching fails if a regular expression backtracks too much. The class is then kept, because
    /// a lost test is worse than a needless one.
    pub fn accept(&self, class: &str) -> bool {
        let file = format!("{class}.class");
        let is_included = self.included.is_empty()
            || self.included.iter().any(|it| it.class.is_match(&file).unwrap_or(true));
        let mut whole = self.excluded.iter().filter(|pattern| pattern.methods.is_none());
        let is_excluded = whole.any(|it| it.class.is_match(&file).unwrap_or(false));
        is_included && !is_excluded
    }
}

/// All the patterns in one text if any of them names methods, and otherwise nothing.
pub fn of_methods(includes: &[String], excludes: &[String]) -> String {
    if !includes.iter().chain(excludes).any(|entry| entry.contains('#')) {
        return String::new();
    }
    let excluded = excludes.iter().map(|entry| format!("!{entry}"));
    includes.iter().cloned().chain(excluded).collect::<Vec<_>>().join(", ")
}

/// What follows a pattern's `#`, as a regular expression. `+` separates the globs of several methods.
fn methods_regex(pattern: &str) -> Option<String> {
    let (_, methods) = pattern.split_once('#')?;
    if pattern.starts_with("%regex[") {
        return Some(methods.strip_suffix(']').unwrap_or(methods).into());
    }
    let regex =
        |glob: &str| format!(r"\Q{}\E", glob.trim().replace('*', r"\E.*\Q").replace('?', r"\E.\Q"));
    (!methods.is_empty()).then(|| methods.split('+').map(regex).collect::<Vec<_>>().join("|"))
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
    fn a_pattern_for_methods_limits_only_the_classes_that_no_other_includes_whole() {
        let includes = ["ATest#one+t*, BTest#one, BTest".to_owned()];
        let patterns = Patterns::new(&includes, &["%regex[.*B.*#slow.*]".into()]).unwrap();
        assert_eq!(patterns.methods_of("ATest"), [Some(r"\Qone\E|\Qt\E.*\Q\E".into()), None]);
        assert_eq!(patterns.methods_of("p/BTest"), [None, Some("slow.*".into())]);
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
