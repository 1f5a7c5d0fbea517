//! The language of a project, as far as anything but its front end must know it: how its code and
//! its tests are named.

mod guess;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// The language that a project is written in. A study stores all of this, so that a new language
/// needs no code outside its front end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Language {
    pub name: Cow<'static, str>,
    pub units: UnitNaming,
    pub tests: TestNaming,
}

/// What the units of a program are, and so how they are named.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnitNaming {
    /// Classes with methods, named with their packages: `shop.Cart`.
    Classes,
    /// Source files with functions, named by their paths: `shop/cart.py`.
    Files,
    /// Source files that take in the text of others, as C takes in headers.
    PreprocessedFiles,
}

/// What a test is, and so how it is named.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestNaming {
    /// A class, or another container whose cases are selected together: `shop.CartTest`. A suite
    /// may also have single cases: `shop.CartTest#total`.
    Containers,
    /// One case in a file: `tests/test_cart.py::test_total`.
    CasesInFiles,
    /// A line in a list of tests, named by its number.
    Lines,
}

/// The parts of a test's name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TestId<'n> {
    /// The class or the file that holds the test, or its line in a list.
    pub container: &'n str,
    /// The case within the container, if the test is a single case.
    pub case: Option<&'n str>,
    /// What tells it from other tests of that name: a module, a suite of a union, or both.
    pub scope: Option<&'n str>,
}

/// The parts of a unit's name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UnitId<'n> {
    /// The name of the class, or the path of the file.
    pub name: &'n str,
    /// What tells it from other units of that name: a class folder, or the file that includes it.
    pub scope: Option<&'n str>,
}

/// Stands between a name and its scope.
pub const SCOPE_MARK: char = '@';
/// Stands between a file and a case.
pub const CASE_MARK: &str = "::";
/// Stands between a class and one of its test methods.
pub const METHOD_MARK: char = '#';

/// The ending of the files whose text preprocessed files take in.
const HEADER_ENDING: &str = ".h";
/// A file that stands for its folder. A project has many, so a short name keeps the folder.
const FOLDER_FILE: &str = "/__init__.py";

impl Language {
    // Only the languages that imports and older studies refer to need a constant here.
    pub const JAVA: Self = Self::new("Java", UnitNaming::Classes, TestNaming::Containers);
    pub const PYTHON: Self = Self::new("Python", UnitNaming::Files, TestNaming::CasesInFiles);
    pub const C: Self = Self::new("C", UnitNaming::PreprocessedFiles, TestNaming::Lines);
    /// The language of an import whose data does not tell it.
    pub const UNKNOWN: Self = Self::new("unknown", UnitNaming::Classes, TestNaming::Containers);

    pub const fn new(name: &'static str, units: UnitNaming, tests: TestNaming) -> Self {
        Self { name: Cow::Borrowed(name), units, tests }
    }

    pub fn has_files_as_units(&self) -> bool {
        self.units != UnitNaming::Classes
    }

    /// Whether a unit can change through the text of another file, such as a header.
    pub fn has_headers(&self) -> bool {
        self.units == UnitNaming::PreprocessedFiles
    }

    /// Whether units may take in the text of that file. A study does not record which ones do.
    pub fn is_header(&self, path: &str) -> bool {
        self.has_headers() && path.ends_with(HEADER_ENDING)
    }

    /// Whether code that is left early is left by an exception, and not by an exit or a jump.
    pub fn has_exceptions(&self) -> bool {
        self.units != UnitNaming::PreprocessedFiles
    }

    /// Whether that file would hold the unit by convention. This is for imports, which do not say.
    pub fn is_usual_source_of(&self, unit: &str, path: &str) -> bool {
        if self.has_files_as_units() {
            return path == unit;
        }
        let outermost = unit.split_once('$').map_or(unit, |(outer, _)| outer);
        let tail = format!("/{}", outermost.replace('.', "/"));
        path == unit
            || path.rsplit_once('.').is_some_and(|(stem, _)| format!("/{stem}").ends_with(&tail))
    }

    /// The class whose compiled file a test reads, if the resource is such a file.
    pub fn class_of_resource(&self, resource: &str) -> Option<String> {
        if self.has_files_as_units() {
            return None;
        }
        Some(resource.strip_suffix(".class")?.replace('/', "."))
    }

    /// The name of a unit without its packages or folders.
    pub fn short_unit_name(&self, unit: &str) -> String {
        let UnitId { name, scope } = UnitId::of(unit);
        if self.has_files_as_units() {
            return with_scope(short_path(name), scope.map(short_path));
        }
        // No class has a slash in its name, so the dots of such a name part no packages.
        if name.contains('/') {
            return with_scope(short_path(name), scope);
        }
        with_scope(&without_packages(name), scope)
    }

    /// The name of a test without its packages or folders.
    pub fn short_test_name(&self, test: &str) -> String {
        let TestId { container, case, scope } = self.test_id(test);
        match (self.tests, case) {
            (TestNaming::Lines, _) => test.into(),
            (_, None) => self.short_unit_name(test),
            (TestNaming::Containers, Some(case)) => with_scope(
                &format!("{}{METHOD_MARK}{case}", self.short_unit_name(container)),
                scope,
            ),
            (TestNaming::CasesInFiles, Some(case)) => {
                with_scope(&format!("{}{CASE_MARK}{case}", last_part(container)), scope)
            }
        }
    }

    /// The name of a member, or its parameters, without the packages of the classes in it.
    pub fn short_member_name(&self, name: &str) -> String {
        if self.has_files_as_units() { name.into() } else { without_packages(name) }
    }

    pub fn test_id<'n>(&self, test: &'n str) -> TestId<'n> {
        if self.tests != TestNaming::CasesInFiles {
            let UnitId { name, scope } = UnitId::of(test);
            return match name.split_once(METHOD_MARK) {
                Some((class, method)) => TestId { container: class, case: Some(method), scope },
                None => TestId { container: name, case: None, scope },
            };
        }
        // The parameters of a case stand in brackets, and may hold any character.
        let after_parameters = test.rfind(']').map_or(0, |bracket| bracket + 1);
        let scope = UnitId::of(&test[after_parameters..]).scope;
        let name = &test[..test.len() - scope.map_or(0, |scope| scope.len() + 1)];
        match name.split_once(CASE_MARK) {
            Some((file, case)) => TestId { container: file, case: Some(case), scope },
            None => TestId { container: name, case: None, scope },
        }
    }
}

fn with_scope(name: &str, scope: Option<&str>) -> String {
    match scope {
        Some(scope) => format!("{name}{SCOPE_MARK}{scope}"),
        None => name.into(),
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, last)| last)
}

fn short_path(path: &str) -> &str {
    match path.strip_suffix(FOLDER_FILE) {
        Some(folder) => &path[folder.len() - last_part(folder).len()..],
        None => last_part(path),
    }
}

/// Drops packages wherever they stand: `a.B$run(java.lang.String)#1` gives `B$run(String)#1`.
fn without_packages(name: &str) -> String {
    let mut short = String::new();
    for character in name.chars() {
        if character == '.' {
            let before_package =
                short.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_');
            short.truncate(before_package.len());
        } else {
            short.push(character);
        }
    }
    short
}

impl Default for Language {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

impl<'n> UnitId<'n> {
    pub fn of(unit: &'n str) -> Self {
        match unit.split_once(SCOPE_MARK) {
            Some((name, scope)) => Self { name, scope: Some(scope) },
            None => Self { name: unit, scope: None },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_lose_packages_and_folders_only() {
        let (java, python) = (Language::JAVA, Language::PYTHON);
        assert_eq!(
            java.short_member_name("a.b.C$run(java.lang.String, int[])#1"),
            "C$run(String, int[])#1"
        );
        assert_eq!(java.short_test_name("a.UtilTest@core.v2/target"), "UtilTest@core.v2/target");
        assert_eq!(java.short_unit_name("Plain"), "Plain");
        assert_eq!(python.short_unit_name("src/shop/__init__.py"), "shop/__init__.py");
        assert_eq!(python.short_test_name("t/a.py::b[x/y.z@h]@rgt"), "a.py::b[x/y.z@h]@rgt");
        assert_eq!(Language::C.short_unit_name("inc/a.h@src/b.c"), "a.h@b.c");
    }

    #[test]
    fn the_language_and_not_the_ending_says_what_a_name_is() {
        assert_eq!(Language::JAVA.short_unit_name("obfuscated.c"), "c");
        let other = Language::new("Zig", UnitNaming::Files, TestNaming::Containers);
        assert_eq!(other.short_unit_name("main.zig"), "main.zig");
        assert_eq!(other.short_test_name("tests/cart.zig"), "cart.zig");
    }

    #[test]
    fn a_name_is_split_as_its_language_writes_it() {
        for (language, name, container, case, scope) in [
            (Language::JAVA, "a.BTest@core@rgt", "a.BTest", None, Some("core@rgt")),
            (Language::JAVA, "a.BTest@core#it", "a.BTest", None, Some("core#it")),
            (Language::JAVA, "a.BTest$C#d@core#it", "a.BTest$C", Some("d"), Some("core#it")),
            (Language::PYTHON, "t/a.py::B::c@rgt", "t/a.py", Some("B::c"), Some("rgt")),
            (Language::PYTHON, "a.py::b[me@host]", "a.py", Some("b[me@host]"), None),
            (Language::PYTHON, "a.py", "a.py", None, None),
            (Language::C, "17", "17", None, None),
        ] {
            assert_eq!(language.test_id(name), TestId { container, case, scope });
        }
    }
}
