//! The words that stand for the names of suites.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::study::{GeneratorKind, Named, Suite, SuiteOrigin};

/// These are the words for suites: the user's own labels, and otherwise the usual ones.
#[derive(Debug, Clone, Default)]
pub struct SuiteLabels(Arc<BTreeMap<String, String>>);

impl SuiteLabels {
    /// Takes pairs of a suite's name and the user's label for it.
    pub fn new(own: impl IntoIterator<Item = (String, String)>) -> Self {
        Self(Arc::new(own.into_iter().collect()))
    }

    /// The words for a suite, such as "manual" for `mwt`. A union is named by its parts, and a
    /// suite that the user has named keeps its name.
    pub fn of(&self, suite: &str) -> String {
        if let Some(label) = self.0.get(suite) {
            return label.clone();
        }
        if suite.contains('+') {
            let parts: Vec<String> = suite.split('+').map(|part| self.of(part)).collect();
            return parts.join(" + ");
        }
        let usual = match suite {
            "mwt" => "manual",
            "mwt-methods" => "split manual",
            "rgt" => "random",
            "sgt" => "search-based",
            "rgt-b" => "random B",
            "rgt-c" => "random C",
            "rgt-d" => "random D",
            "rgt-all" => "all random",
            other => other,
        };
        usual.into()
    }

    /// The words with the name that options take: "manual (mwt)".
    pub fn with_name(&self, suite: &str) -> String {
        let words = self.of(suite);
        if words == suite { words } else { format!("{words} ({suite})") }
    }

    /// The words for one suite, for a pair such as `mwt vs rgt`, or for a list such as `mwt rgt`.
    pub fn of_several(&self, names: &str) -> String {
        if self.0.contains_key(names) {
            return self.of(names);
        }
        for joint in [" vs ", " not "] {
            if let Some((first, second)) = names.split_once(joint) {
                return format!("{}{joint}{}", self.of(first), self.of(second));
            }
        }
        // A name of the user's own may have spaces in it.
        if names.split(' ').all(|name| self.of(name) == name) {
            return names.into();
        }
        names.split(' ').map(|name| self.of(name)).collect::<Vec<_>>().join(", ")
    }
}

/// Says what the suites of one name are, in any number of projects. With none, the name is that of
/// a union.
pub fn how_made(namesakes: &[&Suite]) -> String {
    let mut tools: Vec<&str> = Vec::new();
    for suite in namesakes {
        // The note gives the generator's name, and then its version.
        let tool = suite.notes.get("generator").and_then(|note| note.split_whitespace().next());
        if let Some(tool) = tool.filter(|tool| !tools.contains(tool)) {
            tools.push(tool);
        }
    }
    let tool = if tools.is_empty() { "a generator".into() } else { tools.join(" or ") };
    match namesakes.first().map_or(SuiteOrigin::Union, |suite| suite.origin) {
        SuiteOrigin::Own => "tests written by the developers".into(),
        SuiteOrigin::OwnMethods => "the developers' tests, one for each method".into(),
        SuiteOrigin::Pool => "the tests that come with the program".into(),
        SuiteOrigin::Generated(GeneratorKind::Random) => {
            format!("tests made by {tool} from random calls")
        }
        SuiteOrigin::Generated(GeneratorKind::SearchBased) => {
            format!("tests evolved by {tool} for high coverage")
        }
        SuiteOrigin::Folder => "tests from a folder outside the project".into(),
        SuiteOrigin::Imported(source) => format!("tests imported from {}", source.name()),
        SuiteOrigin::Union => "the tests of several suites together".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_label_replaces_the_usual_one_in_unions_too() {
        let labels = SuiteLabels::new([("rgt".into(), "Randoop".into())]);
        assert_eq!(labels.of("mwt+rgt"), "manual + Randoop");
        assert_eq!(labels.of("llm"), "llm");
        let several = ["mwt vs rgt-b", "mwt sgt", "my tests"].map(|it| labels.of_several(it));
        assert_eq!(several, ["manual vs random B", "manual, search-based", "my tests"]);
    }
}
