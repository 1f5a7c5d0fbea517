//! A revision that has built: its program, its tests to be, and how everything else stands.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::module::{Framework, Module};
use super::patterns::Patterns;
use super::program::Classes;
use crate::collect::progress::Progress;
use crate::collect::snapshot::{Snapshot, normalised};
use crate::study::{
    Dependency, DependencyKind, Digest, Digester, Name, Placement, Position, Project, State, Unit,
    UnitVersion,
};

pub const JDK: &str = "JDK";
pub const FRAMEWORK: &str = "test framework";
pub const OPTIONS: &str = "test options";

pub struct Built {
    pub(super) tree: PathBuf,
    pub(super) tracked: Vec<String>,
    pub(super) snapshot: Snapshot,
    pub(super) platform: State,
    pub(super) modules: Vec<Module>,
    /// Per module and entry of its class path; worked out when first asked for.
    pub(super) entry_states: OnceLock<Vec<Vec<State>>>,
    pub(super) classes: Classes,
    /// The source file of each class.
    pub(super) sources: Vec<Option<Name>>,
    pub(super) outside: BTreeMap<Name, Arc<Unit>>,
    /// The classes that the build would hand to the test framework, by test name.
    pub candidates: BTreeMap<Name, Candidate>,
}

pub struct Candidate {
    pub(super) class: String,
    pub(super) module: usize,
    pub(super) framework: Framework,
}

impl Built {
    pub(super) fn find_candidates(&mut self, progress: &Progress) -> Result<()> {
        for (index, module) in self.modules.iter().enumerate() {
            let execution = &module.execution;
            let patterns = Patterns::new(&execution.includes, &execution.excludes)?;
            let folders: Vec<PathBuf> =
                execution.test_folders.iter().flat_map(|at| at.canonicalize()).collect();
            let named: Vec<_> = (self.classes.all.iter())
                .filter(|class| folders.contains(&class.folder.path) && class.is_concrete)
                .filter(|class| patterns.accept(&class.internal_name))
                .collect();
            let framework = match module.framework() {
                _ if named.is_empty() => continue,
                Ok(framework) => framework,
                Err(why) => {
                    let place = if module.scope.is_empty() { "the project" } else { &module.scope };
                    progress.warn(&format!("the tests of {place} cannot be run: {why}"));
                    continue;
                }
            };
            if module.is_named_module() {
                progress.warn(
                    "tests run on the class path, where module-info.java has no effect: \
                     its `provides` and `opens` may make `mvn test` end otherwise",
                );
            }
            for class in &named {
                // The platform runs a nested test with the class around it.
                let outer = class.analysed.outer_instance.as_deref();
                if framework == Framework::Platform
                    && named.iter().any(|other| Some(&*other.analysed.name) == outer)
                {
                    continue;
                }
                let class = class.internal_name.replace('/', ".");
                let is_ambiguous =
                    module.is_later_execution() || self.candidates.contains_key(&*class);
                let test =
                    if is_ambiguous { format!("{class}@{}", module.scope) } else { class.clone() };
                self.candidates.insert(test.into(), Candidate { class, module: index, framework });
            }
        }
        Ok(())
    }

    pub fn store_program(&self, project: &mut Project, position: Position) {
        let mut present: HashSet<&Name> = HashSet::new();
        for (class, source) in self.classes.all.iter().zip(&self.sources) {
            let placement = Arc::new(Placement {
                source: source.clone(),
                lines: class.analysed.source_lines.clone(),
            });
            let version = UnitVersion { unit: class.unit.clone(), placement };
            project.units.update(position, class.unit_name.clone(), Some(version));
            project.bodies.extend(class.analysed.bodies.iter().cloned());
            present.insert(&class.unit_name);
        }
        for (name, unit) in &self.outside {
            let version = UnitVersion { unit: unit.clone(), placement: Arc::default() };
            project.units.update(position, name.clone(), Some(version));
            present.insert(name);
        }
        project.units.retain(position, |name| present.contains(name));
    }

    pub fn state(&self, dependency: &Dependency) -> State {
        let name = &*dependency.name;
        let path = || normalised(&self.tree.join(name));
        let index = self.modules.iter().position(|module| module.scope == dependency.scope);
        let digest = match (dependency.kind, index.map(|index| &self.modules[index])) {
            (DependencyKind::File, _) => self.snapshot.content(&path()),
            (DependencyKind::Presence, _) => self.snapshot.presence(&path()),
            (DependencyKind::Listing, _) => self.snapshot.listing(&path()),
            (DependencyKind::Unseen, _) => Some(self.everything()),
            (DependencyKind::Setting, _) if name == JDK => return self.platform.clone(),
            (DependencyKind::Setting, Some(module)) if name == FRAMEWORK => {
                return module.framework_state();
            }
            (DependencyKind::Setting, Some(module)) => Some(module.options),
            (DependencyKind::Resource, Some(module)) => joined(
                module.class_path.folders().filter_map(|folder| self.resource(&folder.path, name)),
            ),
            (DependencyKind::LibraryResource, Some(module)) => {
                let libraries = module.class_path.jars().filter(|(_, jar)| !jar.is_framework);
                joined(libraries.filter_map(|(_, jar)| jar.entry(name)))
            }
            (DependencyKind::Library | DependencyKind::CodeFolder, Some(module)) => {
                let entry = module.class_path.entries.iter().position(|entry| *entry.name == *name);
                match index.zip(entry) {
                    Some((module, entry)) => return self.entry_states()[module][entry].clone(),
                    None => None,
                }
            }
            _ => None,
        };
        State { digest, label: None }
    }

    fn entry_states(&self) -> &[Vec<State>] {
        let files_of = |folder: &Path| self.snapshot.files(folder).map(|(name, _)| name).collect();
        let each =
            || self.modules.iter().map(|module| module.class_path.states(files_of)).collect();
        self.entry_states.get_or_init(each)
    }

    /// A class file that is read as data still changes only with its code, not with its comments.
    fn resource(&self, folder: &Path, name: &str) -> Option<Digest> {
        let classes =
            name.strip_suffix(".class").into_iter().flat_map(|class| self.classes.named(class));
        match classes.into_iter().find(|class| class.folder.path == folder) {
            Some(class) => Some(class.unit.digest),
            None => self.snapshot.content(&normalised(&folder.join(name))),
        }
    }

    /// All that another process might use: the code, the libraries, and every other tracked file.
    fn everything(&self) -> Digest {
        let mut digester = Digester::default();
        for class in &self.classes.all {
            digester.add(&*class.unit_name).add(class.unit.digest);
        }
        for digest in self.entry_states().iter().flatten().filter_map(|state| state.digest) {
            digester.add(digest);
        }
        let compiled: HashSet<&str> =
            self.sources.iter().flatten().map(|source| &**source).collect();
        for path in self.tracked.iter().filter(|path| !compiled.contains(path.as_str())) {
            digester
                .add(path)
                .add(self.snapshot.content(&self.tree.join(path)).unwrap_or(Digest::of("")));
        }
        digester.finish()
    }
}

/// One digest for all the providers of a name, if it has any.
fn joined(contents: impl Iterator<Item = impl AsRef<[u8]>>) -> Option<Digest> {
    let mut contents = contents.peekable();
    contents.peek().is_some().then(|| Digest::of_all(contents))
}
