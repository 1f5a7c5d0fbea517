//! The language of a project, as far as anything but its front end must know it: how its code and
//! its tests are named.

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
    /// A class, or another container whose cases are selected together: `shop.CartTest`.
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

    pub fn test_id<'n>(&self, test: &'n str) -> TestId<'n> {
        if self.tests != TestNaming::CasesInFiles {
            let UnitId { name, scope } = UnitId::of(test);
            return TestId { container: name, case: None, scope };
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
    fn a_name_is_split_as_its_language_writes_it() {
        for (language, name, container, case, scope) in [
            (Language::JAVA, "a.BTest@core@rgt", "a.BTest", None, Some("core@rgt")),
            (Language::PYTHON, "t/a.py::B::c@rgt", "t/a.py", Some("B::c"), Some("rgt")),
            (Language::PYTHON, "a.py::b[me@host]", "a.py", Some("b[me@host]"), None),
            (Language::PYTHON, "a.py", "a.py", None, None),
            (Language::C, "17", "17", None, None),
        ] {
            assert_eq!(language.test_id(name), TestId { container, case, scope });
        }
    }
}
