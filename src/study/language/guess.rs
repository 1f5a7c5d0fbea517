//! Guesses a project's language from its names. Only an import and a study of format 4 need that, as
//! neither says what its language is. The guess is made once, and is then stored.

use super::{CASE_MARK, Language, TestNaming, UnitId, UnitNaming};
use crate::study::{DependencyKind, Project, SuiteOrigin};

const SOURCE_ENDINGS: [&str; 14] =
    ["c", "h", "cc", "cpp", "hpp", "py", "js", "jsx", "ts", "tsx", "rs", "go", "rb", "php"];

fn is_path(name: &str) -> bool {
    let name = UnitId::of(name).name;
    name.contains('/') || name.rsplit_once('.').is_some_and(|it| SOURCE_ENDINGS.contains(&it.1))
}

impl Project {
    fn has_paths_as_tests(&self) -> bool {
        let tests = || self.suites.iter().flat_map(|suite| suite.tests.names());
        2 * tests().filter(|test| is_path(test)).count() > tests().count()
    }

    pub fn guess_language(&self) -> Language {
        let mut tests = self.suites.iter().flat_map(|suite| suite.tests.names());
        let has_node_ids = tests.any(|test| test.contains(CASE_MARK) || test.ends_with(".py"));

        let mut units: Vec<&str> = Vec::new();
        if let Some(last) = self.last_built() {
            units.extend(self.program(last).versions().map(|(name, _)| &**name));
        }
        for suite in &self.suites {
            let observed = suite.tests.dependencies().filter(|it| it.kind == DependencyKind::Unit);
            units.extend(observed.map(|dependency| &*dependency.name));
        }
        let has_files = 2 * units.iter().filter(|unit| is_path(unit)).count() > units.len();
        let is_collected =
            self.suites.iter().any(|suite| !matches!(suite.origin, SuiteOrigin::Imported(_)));

        // An import can mix the reports of several tools, and so have classes beside node ids.
        let mut tests = self.suites.iter().flat_map(|suite| suite.tests.names());
        let has_classes = if units.is_empty() {
            tests.any(|test| !test.contains(CASE_MARK) && !is_path(test))
        } else {
            !has_files
        };

        if has_node_ids && has_classes && !is_collected {
            Language { tests: TestNaming::CasesInFiles, ..Language::UNKNOWN }
        } else if has_node_ids {
            Language::PYTHON
        } else if has_files && is_collected {
            if units[0].ends_with(".py") { Language::PYTHON } else { Language::C }
        } else if has_files || (!is_collected && units.is_empty() && self.has_paths_as_tests()) {
            Language {
                units: UnitNaming::Files,
                tests: TestNaming::Containers,
                ..Language::UNKNOWN
            }
        } else if is_collected {
            Language::JAVA
        } else {
            Language::UNKNOWN
        }
    }
}
