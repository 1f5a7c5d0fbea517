//! The words that stand for the names of suites.

use std::collections::BTreeMap;
use std::sync::Arc;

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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_label_replaces_the_usual_one_in_unions_too() {
        let labels = SuiteLabels::new([("rgt".into(), "Randoop".into())]);
        assert_eq!(labels.of("mwt+rgt"), "manual + Randoop");
        assert_eq!(labels.of("llm"), "llm");
    }
}
