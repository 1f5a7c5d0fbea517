//! The references between classes, as their class files show them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{Candidate, ExternalSuiteParts, SuiteRuntime};
use crate::study::{FoundReferences, Name, TestReferences};

impl SuiteRuntime<'_> {
    /// The references of every class on the suite's class paths, and of every candidate.
    pub fn references(&self) -> FoundReferences {
        let mut found = FoundReferences::default();
        for class in &self.built.classes.all {
            if self.modules.iter().any(|it| it.class_path.has_code_of(&class.folder.path)) {
                let named = class.analysed.mentioned_classes.iter();
                let mut units: BTreeSet<Name> = named.flat_map(|it| self.units_named(it)).collect();
                units.remove(&class.unit_name);
                found.of_units.insert(class.unit_name.clone(), units.into_iter().collect());
            }
        }
        for (test, candidate) in &self.candidates {
            let scope = self.modules[candidate.module].scope.clone();
            found
                .of_tests
                .insert(test.clone(), TestReferences { scope, names: self.start_of(candidate) });
        }
        found
    }

    fn units_named(&self, internal_name: &str) -> impl Iterator<Item = Name> {
        self.built.classes.named(internal_name).map(|class| class.unit_name.clone())
    }

    fn start_of(&self, candidate: &Candidate) -> Arc<[Name]> {
        let class = candidate.class.replace('.', "/");
        match &self.external {
            Some(external) => self.named_by_external_test(external, &class).into_iter().collect(),
            None => self.units_named(&class).collect(),
        }
    }

    /// The classes of an external suite are no units. So this follows the references through them,
    /// and returns their sources together with the units at which the references leave the suite.
    fn named_by_external_test(
        &self,
        external: &ExternalSuiteParts<'_>,
        class: &str,
    ) -> BTreeSet<Name> {
        let mentions: &HashMap<String, Vec<String>> = external.mentioned_classes;
        let (mut names, mut seen, mut pending) =
            (BTreeSet::new(), BTreeSet::from([class]), vec![class]);
        while let Some(class) = pending.pop() {
            let Some(mentioned) = mentions.get(class) else {
                names.extend(self.units_named(class));
                continue;
            };
            names.extend(external.source_of.get(class).cloned());
            pending.extend(mentioned.iter().map(String::as_str).filter(|it| seen.insert(*it)));
        }
        names
    }
}
