//! A revision that is installed: its program, and the state of all that its tests observe.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use walkdir::WalkDir;

use super::install::Environment;
use super::program::Program;
use crate::collect::languages::descriptions::library_part;
use crate::collect::languages::snapshot::{Snapshot, UntrackedState};
use crate::collect::languages::variables::{all_inherited, inherited_state};
use crate::collect::system::paths::normalised;
use crate::collect::system::wildcards::Wildcards;
use crate::history;
use crate::study::{Dependency, DependencyKind, DependencyState, Digest, Name};

// The names of the settings that every test observes.
pub const PYTHON: &str = "Python";
const FRAMEWORK: &str = "test framework";
pub const OPTIONS: &str = "test options";
pub const CONFTESTS: &str = "list of conftest files with effects";
pub const EVERY_TEST: [&str; 4] = [PYTHON, FRAMEWORK, OPTIONS, CONFTESTS];
// The names of those that a test observes through `importlib.metadata`, besides the installed packages.
const METADATA_OF: &str = "metadata of ";
const ENTRY_POINTS: &str = "entry points";

/// A revision of a Python project that has been installed, and whose sources have been read.
pub struct PythonRevision {
    /// The root of the scratch checkout.
    pub tree: PathBuf,
    /// The files of the commit, named from that root.
    pub tracked: Vec<String>,
    pub snapshot: Snapshot,
    pub program: Program,
    pub analysis_time: Duration,
    /// The patterns of `tests.ignore_variables`.
    pub ignored_variables: Wildcards,
    /// When the collection began and when this revision was ready, in nanoseconds since 1970. A file
    /// that is newer was written by a test.
    pub began_at_ns: u64,
    pub built_at_ns: u64,
}

impl PythonRevision {
    /// The state of something that a test observed outside the program.
    pub fn state(&self, dependency: &Dependency, environment: &Environment<'_>) -> DependencyState {
        let (name, packages) = (&*dependency.name, &environment.libraries);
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
                let mut state =
                    state_of_packages(&packages.framework, &Vec::from_iter(pytest).join(", "));
                // A package of the repository may be a plugin too.
                let entry_points = environment.metadata("entry_points.txt");
                let plugins = entry_points.split("\n[").filter(|it| it.contains("pytest11]"));
                state.digest =
                    Some(Digest::of_all(packages.framework.iter().map(|it| &**it).chain(plugins)));
                return state;
            }
            (DependencyKind::Setting, _) if name.starts_with(METADATA_OF) => {
                let Some((label, text)) = environment.metadata_of(&name[METADATA_OF.len()..])
                else {
                    return labelled(None);
                };
                return DependencyState {
                    digest: Some(Digest::of(text)),
                    ..state_of_packages(&[label], "")
                };
            }
            (DependencyKind::Setting, ENTRY_POINTS) => {
                Some(Digest::of(environment.metadata("entry_points.txt")))
            }
            (DependencyKind::Setting, _) => return state_of_packages(&packages.all, ""),
            (DependencyKind::Variable, Dependency::EVERY) => {
                let counted =
                    all_inherited().into_iter().filter(|it| !self.ignored_variables.matches(&it.0));
                Some(Digest::of_all(counted.map(|(name, value)| format!("{name} {value}"))))
            }
            (DependencyKind::Variable, _) if self.ignored_variables.matches(name) => None,
            (DependencyKind::Variable, _) => return inherited_state(name),
            (DependencyKind::DebugData, _) => self.program.get(name).map(|it| it.line_numbers),
            (DependencyKind::Untracked, _) => Some(self.untracked_state(environment)),
            (kind, _) => self.snapshot.state_of(kind, &self.tree.join(name)),
        };
        DependencyState { digest, label: None }
    }

    /// Undoes what tests have done to the tree.
    pub fn restore(&self, environment: &Environment<'_>) -> Result<()> {
        self.remove_leftovers()?;
        let is_untouched = |path: &Path| {
            let time = path.metadata().and_then(|it| it.modified());
            time.is_ok_and(|time| nanoseconds_of(time) <= self.built_at_ns)
        };
        if self.snapshot.all_from(&self.tree).any(|(path, is_file)| is_file && !is_untouched(path))
        {
            history::restore_files(&self.tree)?;
            environment.copy_made_files(&self.tree)?;
        }
        Ok(())
    }

    /// Removes the files and folders that have appeared in the tree, except for Python's compiled files.
    fn remove_leftovers(&self) -> Result<()> {
        let is_wanted =
            |it: &walkdir::DirEntry| it.file_name() != ".git" && it.file_name() != "__pycache__";
        let mut entries = WalkDir::new(&self.tree).into_iter().filter_entry(is_wanted);
        while let Some(Ok(entry)) = entries.next() {
            if self.snapshot.state_of(DependencyKind::Presence, entry.path()).is_some() {
                continue;
            }
            if entry.file_type().is_dir() {
                entries.skip_current_dir();
                fs::remove_dir_all(entry.path())?;
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    /// What an import finds at this path without its ending: a module, a package, or a folder.
    fn import_state(&self, stem: &str) -> Option<Digest> {
        let exists = [".py", "/__init__.py", ""].map(|ending| {
            self.snapshot.contains(&normalised(&self.tree.join(format!("{stem}{ending}"))))
        });
        exists.contains(&true).then(|| Digest::of(exists.map(u8::from)))
    }

    /// All that another process might use. It may read a source as text, so comments count.
    fn untracked_state(&self, environment: &Environment<'_>) -> Digest {
        UntrackedState::default()
            .with_files(self.snapshot.contents(&self.tree, &self.tracked))
            .with_libraries([
                Digest::of_all(&environment.libraries.all),
                Digest::of(environment.metadata("METADATA")),
            ])
            .digest()
    }
}

/// The state of several packages together. Each is given as its name, a space and its version.
fn state_of_packages(packages: &[String], version: &str) -> DependencyState {
    let named = packages.iter().filter_map(|package| package.rsplit_once(' '));
    let parts: Vec<_> = named.map(|(name, version)| library_part(name, version)).collect();
    DependencyState::of_parts(Digest::of_all(packages), version, &parts)
}

/// The time in nanoseconds since 1970.
pub fn now_ns() -> u64 {
    nanoseconds_of(SystemTime::now())
}

fn nanoseconds_of(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |it| it.as_nanos() as u64)
}
