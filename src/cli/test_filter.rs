//! Names tests as Maven takes them after `-Dtest=`, and Gradle after `--tests`.

use std::collections::{BTreeMap, BTreeSet};

use crate::study::{DependencyKind, Language, METHOD_MARK, Program, RunRef, TestId};

/// A filter is a list of whole classes and of single methods. The build looks for each in every module.
#[derive(Default)]
pub struct TestFilter {
    classes: BTreeSet<String>,
    /// The patterns of methods, by their class.
    methods: BTreeMap<String, BTreeSet<String>>,
}

impl TestFilter {
    /// Adds a test of the program. `run` is its latest run.
    pub fn add(&mut self, test: &str, run: Option<RunRef<'_>>, program: Program<'_>) {
        let TestId { container: class, case, .. } = Language::JAVA.test_id(test);
        let Some(method) = case else {
            self.classes.insert(class.into());
            return;
        };
        // A method that fails alone was recorded with its class, and not with only the set-up of it.
        let needs_class = run
            .and_then(RunRef::trace)
            .is_some_and(|trace| trace.of_kind(DependencyKind::SetUp).next().is_none());
        // An inherited nested class is named after its heir, and Surefire knows no such class.
        if needs_class || program.unit(class).is_none() {
            let outermost = class.split('$').next().unwrap_or(class);
            self.classes.extend([outermost, class].map(String::from));
            return;
        }
        let patterns = self.methods.entry(class.into()).or_default();
        patterns.insert(method.into());
        // JUnit 4 names the cases of a parameterised class `method[0]` and so on, and Surefire goes
        // by those names. An annotation of the class makes it one.
        let has_several_cases = run.and_then(|run| run.cases).is_some_and(|cases| cases.total > 1);
        if has_several_cases || is_annotated(class, program, &mut BTreeSet::new()) {
            patterns.insert(format!("{method}[*]"));
        }
    }

    /// The methods of each class that is not there as a whole.
    fn single_methods(&self) -> impl Iterator<Item = (&String, &BTreeSet<String>)> {
        self.methods.iter().filter(|(class, _)| !self.classes.contains(*class))
    }

    pub fn for_maven(&self) -> String {
        let mut entries = self.classes.clone();
        for (class, patterns) in self.single_methods() {
            let patterns: Vec<&str> = patterns.iter().map(String::as_str).collect();
            entries.insert(format!("{class}{METHOD_MARK}{}", patterns.join("+")));
        }
        Vec::from_iter(entries).join(",")
    }

    /// Gradle finds the cases of a parameterised method by its plain name. A name with a space, as
    /// Kotlin allows, would not survive the shell, so its whole class stands for it.
    pub fn for_gradle(&self) -> String {
        let mut entries = self.classes.clone();
        for (class, patterns) in self.single_methods() {
            if patterns.iter().any(|method| method.contains(char::is_whitespace)) {
                entries.insert(class.clone());
            } else {
                entries.extend(
                    patterns
                        .iter()
                        .filter(|it| !it.ends_with("[*]"))
                        .map(|it| format!("{class}.{it}")),
                );
            }
        }
        entries.iter().map(|entry| format!("--tests {entry}")).collect::<Vec<_>>().join(" ")
    }
}

/// Whether the class or one of its supertypes has an annotation.
fn is_annotated<'p>(class: &'p str, program: Program<'p>, seen: &mut BTreeSet<&'p str>) -> bool {
    let Some(unit) = program.unit(class).filter(|_| seen.insert(class)) else { return false };
    unit.shape.iter().any(|property| &*property.name == "annotations")
        || unit.supertypes.iter().any(|supertype| is_annotated(supertype, program, seen))
}
