//! Which of a test's dependencies are libraries that it really used.

use crate::study::{Cause, Dependency, DependencyKind, Language, Name, Position, Project, Suite};

/// The names of pytest's own distribution, and by convention of its plugins, begin so.
const PYTHON_FRAMEWORK: &str = "pytest";

/// Tells the libraries of one suite at one revision from what only looks like one.
///
/// A Java test depends on a library only if it used that jar. A Python test depends on every
/// top-level name that was imported or tried while it ran, since installing a package of that name
/// could change the test. Selection needs all of those, but most are no library that the test uses.
pub struct Libraries<'s> {
    suite: &'s Suite,
    position: Position,
    is_python: bool,
}

impl<'s> Libraries<'s> {
    pub fn at(project: &Project, suite: &'s Suite, position: Position) -> Self {
        Self { suite, position, is_python: project.language == Language::PYTHON }
    }

    /// The name under which the library counts. `None` if the dependency is no library, is not
    /// installed, or belongs to the test framework.
    pub fn name_of(&self, dependency: &'s Dependency, cause: Cause) -> Option<&'s Name> {
        if dependency.kind != DependencyKind::Library || cause == Cause::Harness {
            return None;
        }
        if !self.is_python {
            return Some(&dependency.name);
        }
        let name = match self.suite.states.get(self.position, dependency) {
            Some(state) if state.digest.is_none() => return None,
            // The label names the distribution, which may be imported under several names.
            Some(state) => state.label.as_ref().unwrap_or(&dependency.name),
            None => &dependency.name,
        };
        if name.starts_with(PYTHON_FRAMEWORK) { None } else { Some(name) }
    }
}
