//! A revision that is installed: its program, and the state of all that its tests observe.

use std::path::PathBuf;
use std::time::Duration;

use super::environment::Environment;
use super::program::Program;
use crate::collect::languages::descriptions::library_part;
use crate::collect::languages::snapshot::{Snapshot, UntrackedState};
use crate::collect::system::paths::normalised;
use crate::study::{Dependency, DependencyKind, DependencyState, Digest, Name};

// The names of the settings that every test observes.
pub const PYTHON: &str = "Python";
pub const FRAMEWORK: &str = "test framework";
pub const OPTIONS: &str = "test options";

/// A revision of a Python project that has been installed, and whose sources have been read.
pub struct PythonRevision {
    /// The root of the scratch checkout.
    pub tree: PathBuf,
    /// The files of the commit, named from that root.
    pub tracked: Vec<String>,
    pub snapshot: Snapshot,
    pub program: Program,
    pub analysis_time: Duration,
}

impl PythonRevision {
    /// The state of something that a test observed outside the program. `options` gives that of
    /// those that the suite is run with.
    pub fn state(
        &self,
        dependency: &Dependency,
        environment: &Environment<'_>,
        options: impl FnOnce() -> DependencyState,
    ) -> DependencyState {
        let (name, packages) = (&*dependency.name, &environment.packages);
        let labelled = |label: Option<&str>| DependencyState {
            digest: label.map(Digest::of),
            label: label.map(Name::from),
        };
        let digest = match (dependency.kind, name) {
            (DependencyKind::Resource, _) => self.import_state(name),
            (DependencyKind::Library, _) => {
                return labelled(packages.providers.get(name).map(|it| &**it));
            }
            (DependencyKind::Setting, PYTHON) => {
                return labelled(Some(&environment.interpreter.description));
            }
            (DependencyKind::Setting, FRAMEWORK) => {
                let pytest =
                    packages.framework.iter().filter(|it| it.starts_with("pytest")).cloned();
                return state_of_packages(&packages.framework, &Vec::from_iter(pytest).join(", "));
            }
            (DependencyKind::Setting, OPTIONS) => return options(),
            (DependencyKind::Setting, _) => return state_of_packages(&packages.all, ""),
            (DependencyKind::Untracked, _) => Some(self.untracked_state(&packages.all)),
            (kind, _) => self.snapshot.state_of(kind, &self.tree.join(name)),
        };
        DependencyState { digest, label: None }
    }

    /// What an import finds at this path without its ending: a module, a package, or a folder.
    fn import_state(&self, stem: &str) -> Option<Digest> {
        let exists = [".py", "/__init__.py", ""].map(|ending| {
            self.snapshot.contains(&normalised(&self.tree.join(format!("{stem}{ending}"))))
        });
        exists.contains(&true).then(|| Digest::of(exists.map(u8::from)))
    }

    /// All that another process might use. It may read a source as text, so comments count.
    fn untracked_state(&self, packages: &[String]) -> Digest {
        UntrackedState::default()
            .with_files(self.snapshot.contents(&self.tree, &self.tracked))
            .with_libraries([Digest::of_all(packages)])
            .digest()
    }
}

/// The state of several packages together. Each is given as its name, a space and its version.
fn state_of_packages(packages: &[String], version: &str) -> DependencyState {
    let named = packages.iter().filter_map(|package| package.rsplit_once(' '));
    let parts: Vec<_> = named.map(|(name, version)| library_part(name, version)).collect();
    DependencyState::of_parts(Digest::of_all(packages), version, &parts)
}
