//! A class path, with a lasting name and a digest for each entry.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::build::test_task::{PathEntry, TestTask};
use super::jar::{Jar, Jars};
use crate::collect::languages::descriptions::library_part;
use crate::collect::system::paths::relative;
use crate::study::{DependencyState, Digest, Name, PartValue, StatePart};

/// The jars and folders of a class path, in their order.
#[derive(Clone)]
pub struct ClassPath {
    pub entries: Vec<ClassPathEntry>,
}

/// A jar, or a folder of classes.
#[derive(Clone)]
pub struct ClassPathEntry {
    /// Its canonical path, as the JVM reports it.
    pub path: PathBuf,
    /// The name by which the study knows it. That holds no version, and does not depend on where
    /// the checkout lies.
    pub name: Name,
    /// `None` for a folder.
    pub jar: Option<Arc<Jar>>,
    /// For a jar of the project, the folders that it was made of.
    pub packed_from: Vec<Self>,
}

impl ClassPathEntry {
    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn is_framework(&self) -> bool {
        self.jar.as_ref().is_some_and(|jar| jar.is_framework)
    }

    /// Whether it is a folder or a jar of the project itself.
    pub fn is_own(&self) -> bool {
        self.jar.is_none() || !self.packed_from.is_empty()
    }

    /// Whether it is that folder of classes, or was made of it.
    pub fn has_code_of(&self, folder: &Path) -> bool {
        self.path == folder || self.packed_from.iter().any(|it| it.path == folder)
    }

    pub fn has(&self, name: &str) -> bool {
        self.jar
            .as_ref()
            .map_or_else(|| self.path.join(name).is_file(), |jar| jar.entry(name).is_some())
    }
}

impl ClassPath {
    /// Resolves the entries that a build gave. Like the JVM, it passes over those that are missing,
    /// repeated, or neither a folder nor a jar. A name that is taken already gets a `+`.
    pub fn new(test_task: &TestTask, tree: &Path, jars: &mut Jars) -> Result<Self> {
        let folder = |path: PathBuf| {
            let name =
                relative(&path, tree).or(path.file_name().map(|it| it.to_string_lossy().into()));
            ClassPathEntry {
                name: name.unwrap_or_default().into(),
                path,
                jar: None,
                packed_from: Vec::new(),
            }
        };
        let mut entries: Vec<ClassPathEntry> = Vec::new();
        for PathEntry { path, library, packed_from } in &test_task.class_path {
            let Ok(path) = path.canonicalize() else { continue };
            let jar = if path.is_dir() { None } else { jars.get(&path, tree, &test_task.stamps)? };
            if (jar.is_none() && !path.is_dir()) || entries.iter().any(|entry| entry.path == path) {
                continue;
            }
            let packed_from =
                packed_from.iter().flat_map(|it| it.canonicalize()).map(folder).collect();
            let mut entry = ClassPathEntry { jar, packed_from, ..folder(path) };
            let mut name: String = match (&entry.jar, library) {
                (None, _) => entry.name.to_string(),
                (Some(_), Some(library)) => library.clone(),
                (Some(_), None) => without_version(&entry.file_name()).into(),
            };
            while entries.iter().any(|earlier| *earlier.name == *name) {
                name.push('+');
            }
            entry.name = name.into();
            entries.push(entry);
        }
        Ok(Self { entries })
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.entries.iter().map(|entry| entry.path.clone()).collect()
    }

    pub fn folders(&self) -> impl Iterator<Item = &ClassPathEntry> {
        self.entries.iter().filter(|entry| entry.jar.is_none())
    }

    /// The folders of the project's classes, also those that its jars were made of.
    pub fn code_folders(&self) -> impl Iterator<Item = &ClassPathEntry> {
        self.folders().chain(self.entries.iter().flat_map(|entry| &entry.packed_from))
    }

    pub fn has_code_of(&self, folder: &Path) -> bool {
        self.entries.iter().any(|entry| entry.has_code_of(folder))
    }

    /// `class` is in the JVM's form, `a/b/C`.
    pub fn has_class(&self, class: &str) -> bool {
        self.provider(&format!("{class}.class")).is_some()
    }

    /// The state of the class path as a whole: the names and versions of its entries.
    pub fn state(&self) -> DependencyState {
        let parts: Vec<_> =
            self.entries.iter().map(|it| library_part(&it.name, &it.file_name())).collect();
        let names =
            self.entries.iter().flat_map(|entry| [entry.name.to_string(), entry.file_name()]);
        DependencyState::of_parts(Digest::of_all(names), "", &parts)
    }

    pub fn jars(&self) -> impl Iterator<Item = (&ClassPathEntry, &Jar)> {
        self.entries.iter().filter_map(|entry| Some((entry, entry.jar.as_deref()?)))
    }

    pub fn at(&self, path: &Path) -> Option<&ClassPathEntry> {
        self.entries.iter().find(|entry| entry.path == path)
    }

    /// The first entry that holds the file.
    pub fn provider(&self, name: &str) -> Option<&ClassPathEntry> {
        self.entries.iter().find(|entry| entry.has(name))
    }

    /// The state of each entry, given the files of each folder. A new library or class can take
    /// another's place without touching it. So a jar's digest leaves out the classes that earlier
    /// entries hide, and a folder's digest lists those of its classes that they hide.
    pub fn states(&self, files_of: impl Fn(&Path) -> Vec<String>) -> Vec<DependencyState> {
        let listed: Vec<Vec<String>> =
            self.entries.iter().map(|entry| files_of(&entry.path)).collect();
        let mut in_jars: HashSet<&str> = HashSet::new();
        let mut in_folders: HashSet<&str> = HashSet::new();
        let mut states = Vec::new();
        for (entry, files) in self.entries.iter().zip(&listed) {
            let classes = files.iter().map(String::as_str).filter(|name| name.ends_with(".class"));
            states.push(match &entry.jar {
                Some(jar) => {
                    let digest =
                        jar.digest(|name| !in_jars.contains(name) && !in_folders.contains(name));
                    in_jars.extend(jar.classes());
                    DependencyState { digest: Some(digest), label: Some(entry.file_name().into()) }
                }
                None => {
                    let is_hidden =
                        |name: &&str| in_jars.contains(name) || in_folders.contains(name);
                    let hidden = classes.clone().filter(is_hidden);
                    let part =
                        |name: &str| StatePart { name: name.into(), value: PartValue::Present };
                    let parts: Vec<StatePart> = hidden.clone().map(part).collect();
                    let digest = Digest::of_all(hidden);
                    in_folders.extend(classes);
                    DependencyState::of_parts(digest, "", &parts)
                }
            });
        }
        states
    }
}

/// The name of a jar up to its version: `commons-io` for `commons-io-2.6.jar`.
pub fn without_version(file_name: &str) -> &str {
    let stem = file_name.strip_suffix(".jar").unwrap_or(file_name);
    let starts_version =
        |(at, _): &(usize, &str)| stem[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    stem.match_indices('-').find(starts_version).map_or(stem, |(at, _)| &stem[..at])
}

/// Writes a class into a class folder, where a class loader finds it by its name.
pub fn write_class(folder: &Path, internal_name: &str, bytes: &[u8]) -> Result<()> {
    let path = folder.join(format!("{internal_name}.class"));
    std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
    Ok(std::fs::write(path, bytes)?)
}
