//! A revision that has built: its files, its modules and its program.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use walkdir::WalkDir;

use super::class_path::ClassPath;
use super::module::Module;
use super::program::{Classes, ProjectClass};
use crate::collect::languages::c_like_tokens;
use crate::collect::languages::snapshot::Snapshot;
use crate::study::{
    Digest, Digester, LinesOfCode, MemberKind, Name, SourceLocation, Unit, UnitVersion,
};

/// A revision of a Java project that has been compiled, and whose classes have been read.
pub struct JavaRevision {
    /// The root of the scratch checkout.
    pub(super) tree: PathBuf,
    /// The files of the commit, named from that root.
    pub(super) tracked: Vec<String>,
    pub(super) snapshot: Snapshot,
    pub(super) modules: Vec<Module>,
    pub(super) classes: Classes,
    /// The source file of each class, in the order of the classes.
    pub(super) sources: Vec<Option<Name>>,
    /// The classes of libraries and of the JDK that the project's classes inherit from.
    pub(super) outside: BTreeMap<Name, Arc<Unit>>,
    pub(super) analysis_time: Duration,
}

impl JavaRevision {
    pub(super) fn is_test(&self, class: &ProjectClass) -> bool {
        self.modules.iter().any(|module| module.is_test_folder(&class.folder.path))
    }

    /// The project's classes, and then those outside it.
    pub fn units(&self) -> Vec<(Name, UnitVersion)> {
        let mut units = Vec::new();
        for (class, source) in self.classes.all.iter().zip(&self.sources) {
            let source_location = Arc::new(SourceLocation {
                source: source.clone(),
                is_test: self.is_test(class),
                lines: class.analysed.source_lines.clone(),
            });
            let version = UnitVersion { unit: class.unit.clone(), source_location };
            units.push((class.unit_name.clone(), version));
        }
        for (name, unit) in &self.outside {
            let version = UnitVersion { unit: unit.clone(), source_location: Arc::default() };
            units.push((name.clone(), version));
        }
        units
    }

    /// Removes the files and folders that tests have added to the checkout since it was built.
    pub(super) fn remove_leftovers(&self) {
        let entries = WalkDir::new(&self.tree).min_depth(1).into_iter();
        let entries = entries.filter_entry(|it| it.file_name() != ".git" && !it.path_is_symlink());
        let paths = entries.flatten().map(|entry| entry.into_path());
        for path in paths.filter(|path| !self.snapshot.contains(path)).collect::<Vec<_>>() {
            // What is within a folder has gone with it, and a pipe or socket is no one's cache.
            if path.is_dir() {
                let _ = std::fs::remove_dir_all(path);
            } else if path.is_file() {
                let _ = std::fs::remove_file(path);
            }
        }
    }

    /// Counts the lines of the tracked Java files that the classes came from. `counted` remembers
    /// the count for each content.
    pub(super) fn lines_of_code(&self, counted: &mut HashMap<Digest, u32>) -> Result<LinesOfCode> {
        let mut is_test_by_file: BTreeMap<&Name, bool> = BTreeMap::new();
        for (class, source) in self.classes.all.iter().zip(&self.sources) {
            if let Some(file) = source {
                is_test_by_file.insert(file, self.is_test(class));
            }
        }
        let mut total = LinesOfCode::default();
        for (file, is_test) in is_test_by_file {
            let path = self.tree.join(&**file);
            let Some(content) = self.snapshot.content(&path) else { continue };
            let lines = match counted.get(&content) {
                Some(lines) => *lines,
                None => {
                    c_like_tokens::lines_of_code(&String::from_utf8_lossy(&std::fs::read(path)?))
                }
            };
            counted.insert(content, lines);
            if is_test {
                total.tests += lines;
            } else {
                total.main += lines;
            }
        }
        Ok(total)
    }

    /// A digest of all that a compiler can see on the class path, which is everything but the code
    /// of methods. While it stays the same, an external suite need not be compiled again.
    pub(super) fn interface(&self, class_path: &ClassPath) -> Digest {
        let mut digester = Digester::default();
        for class in &self.classes.all {
            if !class.is_named() || !class_path.has_code_of(&class.folder.path) {
                continue;
            }
            digester.add(&class.internal_name);
            for property in &class.unit.shape {
                digester.add(property.digest);
            }
            for member in &class.unit.members {
                if member.kind == MemberKind::Closure {
                    continue;
                }
                digester.add(&*member.name).add(&*member.signature);
                digester.number(member.modifiers as usize);
                for digest in [member.details, member.annotations].iter().flatten() {
                    digester.add(digest);
                }
            }
        }
        for (_, jar) in class_path.jars() {
            digester.add(jar.digest(|_| true));
        }
        digester.finish()
    }
}
