//! Rewrites a test for packages, classes and static methods that have other names now.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::outline::{Outline, Tokens};
use super::{SourceFile, halves, path_of};

/// Maps from old names to new ones, as source code spells them.
#[derive(Debug, Default, PartialEq)]
pub struct Renames {
    pub packages: BTreeMap<String, String>,
    pub classes: BTreeMap<String, String>,
    /// From the old class and method to the method's new simple name.
    pub methods: BTreeMap<String, String>,
}

impl Renames {
    /// Rewrites a file, and moves it if its package was renamed. Assertions, literals and comments
    /// stay as they are, to the byte.
    pub fn apply(&self, file: &SourceFile) -> SourceFile {
        let outline = Outline::of(&file.text);
        let (scope, assertions) = (ImportScope::of(&outline), assertions(&outline));
        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        let mut imports = BTreeSet::new();
        for name in outline.names() {
            let parts: Vec<&str> = outline.words(name.clone()).step_by(2).collect();
            let before = name.start.checked_sub(1).map_or("", |index| outline.word(index));
            let is_package = before == "package" || outline.word(name.end + 1) == "*";
            let is_call = outline.word(name.end) == "(" || before == "static";
            let new = match self.packages.get(&parts.join(".")) {
                Some(package) if is_package => package.clone(),
                _ => self.renamed(&parts, is_call, &scope, &mut imports),
            };
            let is_asserted = assertions.iter().any(|it| it.contains(&(name.end - 1)));
            if new != parts.join(".") && !is_asserted {
                edits.push((outline.span(&name), new));
            }
        }
        if !imports.is_empty()
            && let Some(first) = outline.types.first()
        {
            let last_before = first.tokens.start.checked_sub(1);
            let at = last_before.map_or(0, |last| outline.span(&(last..last + 1)).end);
            edits.push((at..at, imports.iter().map(|class| format!(" import {class};")).collect()));
        }
        edits.sort_by_key(|(place, _)| (place.start, place.end));
        let mut text = file.text.clone();
        for (place, new) in edits.into_iter().rev() {
            text.replace_range(place, &new);
        }

        let simple = file.path.rsplit('/').next().unwrap_or_default().trim_end_matches(".java");
        let moved =
            self.packages.get(&outline.package).map(|new| path_of(&format!("{new}.{simple}")));
        SourceFile { path: moved.unwrap_or_else(|| file.path.clone()), text }
    }

    /// The name that a test class has once its file is rewritten.
    pub fn test(&self, test: &str) -> String {
        let (package, simple) = halves(test);
        self.packages.get(package).map_or(test.into(), |new| format!("{new}.{simple}"))
    }

    /// The new spelling of the dotted name `parts`. It tries each package in which the first part
    /// may lie, and looks for the longest start of the full name that is a renamed class. A class
    /// that now needs an import is added to `imports`.
    fn renamed(
        &self,
        parts: &[&str],
        is_call: bool,
        scope: &ImportScope<'_>,
        imports: &mut BTreeSet<String>,
    ) -> String {
        let written = parts.join(".");
        for package in scope.packages_of(parts[0]) {
            let whole =
                if package.is_empty() { written.clone() } else { format!("{package}.{written}") };
            let first_end = whole.len() - written.len() + parts[0].len();
            let ends = whole.match_indices('.').map(|(at, _)| at).chain([whole.len()]);
            let class = ends
                .rev()
                .filter(|end| *end >= first_end)
                .find_map(|end| Some((self.classes.get(&whole[..end])?.as_str(), end)));
            let method = if is_call { self.methods.get(&whole) } else { None };
            let (class, rest) = match (class, method) {
                (None, None) => continue,
                (Some((class, end)), None) => (class, whole[end..].to_owned()),
                (_, Some(method)) => {
                    let old = halves(&whole).0;
                    (self.classes.get(old).map_or(old, |new| new), format!(".{method}"))
                }
            };
            if package.is_empty() {
                return format!("{class}{rest}");
            }
            // It was written without its package, and stays so.
            let first =
                self.classes.get(&whole[..first_end]).map_or(&whole[..first_end], |new| new);
            let (new_package, _) = halves(first);
            let follows = self.packages.get(package).map_or(package, |new| new) == new_package;
            if !follows && !scope.imported.contains_key(parts[0]) {
                imports.insert(first.into());
            }
            let short = class.strip_prefix(new_package).and_then(|it| it.strip_prefix('.'));
            return format!("{}{rest}", short.unwrap_or(class));
        }
        written
    }
}

/// The declarations and imports of a file, which decide what a simple name may stand for.
struct ImportScope<'s> {
    /// The package of each class that is imported by name.
    imported: BTreeMap<&'s str, String>,
    /// The file's own package, and those that it imports whole.
    open: Vec<String>,
    declared: Vec<&'s str>,
}

impl<'s> ImportScope<'s> {
    fn of(outline: &Outline<'s>) -> Self {
        let declared = outline.types.iter().map(|each| each.name).collect();
        let mut scope =
            Self { imported: BTreeMap::new(), open: vec![outline.package.clone()], declared };
        for import in &outline.imports {
            let words = outline.words(import.clone());
            let words: Vec<&str> =
                words.filter(|word| !matches!(*word, "import" | "static" | ";")).collect();
            match words[..] {
                [ref package @ .., ".", "*"] => scope.open.push(package.concat()),
                [ref package @ .., ".", simple] => {
                    scope.imported.insert(simple, package.concat());
                }
                _ => {}
            }
        }
        scope
    }

    /// The packages in which a name that starts with `first` may lie. The empty one stands for a
    /// name that is written in full.
    fn packages_of(&self, first: &str) -> Vec<&str> {
        if self.declared.contains(&first) {
            return Vec::new();
        }
        match self.imported.get(first) {
            Some(package) => vec![package],
            None => self.open.iter().map(String::as_str).chain([""]).collect(),
        }
    }
}

/// The tokens of each assertion, from the word that asserts to the end of its statement.
fn assertions(outline: &Outline<'_>) -> Vec<Tokens> {
    let asserts = |&index: &usize| {
        let word = outline.word(index);
        let is_known = word.starts_with("assert") || matches!(word, "fail" | "verifyException");
        word == "assert" || (is_known && outline.word(index + 1) == "(")
    };
    let statement = |start: usize| {
        let mut depth = 0;
        let ends = |&index: &usize| {
            depth += i32::from(outline.word(index) == "(") - i32::from(outline.word(index) == ")");
            depth <= 0 && matches!(outline.word(index), ";" | "{")
        };
        let last = outline.all_tokens().end;
        start..(start..last).find(ends).unwrap_or(last)
    };
    outline.all_tokens().filter(asserts).map(statement).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(text: &str) -> SourceFile {
        let map =
            |pairs: &[(&str, &str)]| pairs.iter().map(|&(a, b)| (a.into(), b.into())).collect();
        let renames = Renames {
            packages: map(&[("v1", "v2")]),
            classes: map(&[
                ("v1.A", "v2.A"),
                ("v1.A.In", "v2.A.Inner"),
                ("v1.Old", "v2.New"),
                ("p.Moved", "p.sub.Moved"),
            ]),
            methods: map(&[("v1.A.make", "of"), ("p.Same.make", "of")]),
        };
        renames.apply(&SourceFile { path: "v1/T.java".into(), text: text.into() })
    }

    #[test]
    fn every_way_to_name_a_class_is_followed() {
        for (old, new) in [
            (
                "v1.A a = v1.A.make(v1 . Old.X, (v1.A.In) v1.AB.f());",
                "v2.A a = v2.A.of(v2.New.X, (v2.A.Inner) v1.AB.f());",
            ),
            (
                "import v1.Old; class T { Old o = x.Old; }",
                "import v2.New; class T { New o = x.Old; }",
            ),
            (
                "import v1.*; class T { A.In i = A.make(); }",
                "import v2.*; class T { A.Inner i = A.of(); }",
            ),
            (
                "import static v1.A.*; import static v1.A.make;",
                "import static v2.A.*; import static v2.A.of;",
            ),
            (
                "package p; class T { Moved m = Same.make(); }",
                "package p; import p.sub.Moved; class T { Moved m = Same.of(); }",
            ),
            (
                "package p; import q.Moved; class T { Moved m; }",
                "package p; import q.Moved; class T { Moved m; }",
            ),
        ] {
            assert_eq!(applied(old).text, new);
        }
        let moved = applied("package v1; class T { A a; }");
        assert_eq!((&*moved.path, &*moved.text), ("v2/T.java", "package v2; class T { A a; }"));
    }

    #[test]
    fn assertions_literals_and_comments_are_never_touched() {
        let kept = r#"org.junit.Assert.assertEquals("v1.A", v1.A.X); assert v1.A.f() : 1; // v1.A
            assertThat(a).isInstanceOf(v1.A.class); assertThrows(E.class, () -> { a(); v1.A.f(); }); s = "v1.A";"#;
        assert_eq!(applied(&format!("{kept} v1.A b;")).text, format!("{kept} v2.A b;"));
    }
}
