//! Fills in the program model from folders of class files.
//!
//! Each class becomes a unit, and each method a graph of hashed lines. The aim is that a digest
//! changes only when the program does: `canonical` hides the layout of the constant pool, and
//! `names`, `variables` and `idioms` hide the compiler's numbering. A "nest" is a top-level class with all the classes that
//! are declared within it.

mod body;
mod canonical;
mod coverage;
mod debug_data;
mod idioms;
mod linking;
mod names;
mod outside;
#[cfg(test)]
mod tests;
mod unit;
mod variables;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result};
pub use names::StableNames;
use unit::AnalysedClass;

use super::bytecode::{ClassFile, access};
use super::class_path::ClassPathEntry;
use super::observed::stamps::Stamps;
use crate::collect::languages::snapshot::Snapshot;
use crate::study::{Digest, Name, Unit};

/// A class that the project's build has compiled.
#[derive(Clone)]
pub struct ProjectClass {
    /// The name by which the JVM knows it, such as `a/B$1`.
    pub internal_name: String,
    /// The name by which the study knows it. If two folders hold a class of one name, it ends in
    /// `@folder`.
    pub unit_name: Name,
    pub unit: Arc<Unit>,
    pub folder: ClassPathEntry,
    pub is_concrete: bool,
    pub bytes: Arc<[u8]>,
    pub analysed: Arc<AnalysedClass>,
}

impl ProjectClass {
    /// Whether source elsewhere can name it: it is neither anonymous nor local.
    pub fn is_named(&self) -> bool {
        let is_numbered = |part: &str| part.starts_with(|c: char| c.is_ascii_digit());
        !self.internal_name.ends_with("-info")
            && !self.internal_name.split('$').skip(1).any(is_numbered)
    }

    /// The internal name of the top-level class that it is, or lies within.
    pub fn top_level(&self) -> &str {
        self.internal_name.split('$').next().unwrap_or_default()
    }

    /// Whether the name of that class stands anywhere in its file.
    pub fn mentions(&self, internal_name: &str) -> bool {
        self.bytes.windows(internal_name.len()).any(|bytes| bytes == internal_name.as_bytes())
    }

    pub fn has_code(&self) -> bool {
        self.unit.members.iter().any(|member| member.body().is_some())
    }
}

/// All classes of one revision.
#[derive(Default)]
pub struct Classes {
    pub all: Vec<ProjectClass>,
    /// Class files that could not be analysed, by name. A test that loads one depends on its bytes.
    pub unreadable: Vec<String>,
    by_internal_name: HashMap<String, Vec<usize>>,
}

impl Classes {
    /// The classes of that name. There are several if different folders hold one each.
    pub fn named(&self, internal_name: &str) -> impl Iterator<Item = &ProjectClass> {
        self.by_internal_name
            .get(internal_name)
            .into_iter()
            .flatten()
            .map(|&index| &self.all[index])
    }

    /// What one of the classes would be if its file held `bytes`.
    pub fn with_other_code(
        &self,
        class: &ProjectClass,
        bytes: &[u8],
        stamps: &Stamps,
    ) -> Result<ProjectClass> {
        let mut files = Vec::new();
        for other in &self.all {
            if other.top_level() == class.top_level() && other.folder.path == class.folder.path {
                let is_replaced = other.internal_name == class.internal_name;
                files.push((
                    &other.internal_name,
                    if is_replaced { bytes } else { &other.bytes }.to_vec(),
                ));
            }
        }
        let mut nest = analyse_nest(&class.folder, files, stamps).into_iter();
        nest.find(|it| it.internal_name == class.internal_name).context("it is no sound class file")
    }

    /// Adds the folder to the unit name of each class that shares its name with another.
    fn tell_namesakes_apart(&mut self) {
        let mut renamed: HashMap<Name, Vec<Name>> = HashMap::new();
        let mut counts: HashMap<Name, usize> = HashMap::new();
        for class in &self.all {
            *counts.entry(class.unit_name.clone()).or_default() += 1;
        }
        for class in self.all.iter_mut().filter(|class| counts[&class.unit_name] > 1) {
            let qualified: Name = format!("{}@{}", class.unit_name, class.folder.name).into();
            renamed.entry(class.unit_name.clone()).or_default().push(qualified.clone());
            class.unit_name = qualified;
        }
        // Which namesake a class extends depends on the class path, so it is taken to extend all.
        for class in &mut self.all {
            if class.unit.supertypes.iter().any(|name| renamed.contains_key(name)) {
                let all_of = |name: &Name| renamed.get(name).cloned().unwrap_or(vec![name.clone()]);
                Arc::make_mut(&mut class.unit).supertypes =
                    class.unit.supertypes.iter().flat_map(all_of).collect();
            }
        }
    }
}

/// Analyses the classes of one revision after another. It remembers those of the last revision,
/// since the next one changes few of them.
#[derive(Default)]
pub struct Analyser {
    /// The last revision's nests, by a digest of their folder and files.
    nests: HashMap<Digest, Vec<ProjectClass>>,
    /// The JDK's classes that were asked for, by internal name. `None` means that it has no such
    /// class.
    jdk_units: HashMap<String, Option<Arc<Unit>>>,
    /// The classes of libraries, by file name and content.
    library_units: HashMap<(String, [u8; 12]), Arc<Unit>>,
}

impl Analyser {
    pub fn classes(
        &mut self,
        folders: &[ClassPathEntry],
        snapshot: &Snapshot,
        stamps: &Stamps,
    ) -> Result<Classes> {
        let mut earlier = std::mem::take(&mut self.nests);
        let mut classes = Classes::default();
        for folder in folders {
            for files in nests(folder, snapshot).into_values() {
                let parts = files.iter().flat_map(|(name, digest)| [Digest::of(name), *digest]);
                let key = Digest::of_all(
                    parts.chain([Digest::of(folder.path.as_os_str().as_encoded_bytes())]),
                );
                let names: Vec<String> = files.into_iter().map(|(name, _)| name).collect();
                let nest = match earlier.remove(&key) {
                    Some(nest) => nest,
                    None => analyse_nest(folder, read_classes(folder, &names)?, stamps),
                };
                let is_missing =
                    |name: &String| !nest.iter().any(|class| class.internal_name == *name);
                classes.unreadable.extend(names.into_iter().filter(is_missing));
                classes.all.extend(nest.iter().cloned());
                self.nests.insert(key, nest);
            }
        }
        for (index, class) in classes.all.iter().enumerate() {
            classes.by_internal_name.entry(class.internal_name.clone()).or_default().push(index);
        }
        classes.tell_namesakes_apart();
        Ok(classes)
    }
}

/// The class files of a folder, grouped by their top-level class.
fn nests(folder: &ClassPathEntry, snapshot: &Snapshot) -> BTreeMap<String, Vec<(String, Digest)>> {
    let mut nests: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for (file, digest) in snapshot.files(&folder.path) {
        if let Some(name) = file.strip_suffix(".class").filter(|name| *name != "module-info") {
            let top_level = name.split('$').next().unwrap_or(name);
            nests.entry(top_level.into()).or_default().push((name.to_owned(), digest));
        }
    }
    nests
}

fn read_classes<'n>(
    folder: &ClassPathEntry,
    names: &'n [String],
) -> Result<Vec<(&'n String, Vec<u8>)>> {
    let read = |name| Ok((name, std::fs::read(folder.path.join(format!("{name}.class")))?));
    names.iter().map(read).collect()
}

/// Analyses the class files of one nest. It leaves out a file that is no class, as a test's data
/// may be, and one that lies where no class loader would look for it.
fn analyse_nest(
    folder: &ClassPathEntry,
    files: Vec<(&String, Vec<u8>)>,
    stamps: &Stamps,
) -> Vec<ProjectClass> {
    let mut parsed = Vec::new();
    for (name, bytes) in files {
        let is_in_place = |class: &ClassFile| class.name().is_ok_and(|declared| declared == *name);
        if let Some(mut class) = ClassFile::parse(&bytes).ok().filter(is_in_place) {
            class.pool.edit_texts(|text| stamps.mask_bytes(text));
            parsed.push((name, bytes, class));
        }
    }
    let nest: Vec<&ClassFile> = parsed.iter().map(|(_, _, class)| class).collect();
    let stable_names = StableNames::of_nest(&nest).unwrap_or_default();
    let mut classes = Vec::new();
    for (name, bytes, class) in parsed {
        let Ok(analysed) = unit::analyse(&class, &stable_names, &folder.name) else { continue };
        classes.push(ProjectClass {
            internal_name: name.clone(),
            unit_name: analysed.name.clone(),
            unit: analysed.unit.clone(),
            folder: folder.clone(),
            is_concrete: !class.has(access::ABSTRACT | access::INTERFACE),
            bytes: bytes.into(),
            analysed: Arc::new(analysed),
        });
    }
    classes
}

/// For each class, the tracked file that it was most likely compiled from.
pub fn sources(classes: &Classes, tracked: &[String]) -> Vec<Option<Name>> {
    let mut by_file_name: HashMap<&str, Vec<&str>> = HashMap::new();
    for path in tracked {
        by_file_name.entry(path.rsplit('/').next().unwrap_or(path)).or_default().push(path);
    }
    let shared = |a: &mut dyn Iterator<Item = &str>, b: &mut dyn Iterator<Item = &str>| {
        a.zip(b).take_while(|(a, b)| a == b).count()
    };
    let source = |class: &ProjectClass| {
        let top_level = class.top_level();
        let guessed = format!("{}.java", top_level.rsplit('/').next()?);
        let candidates =
            by_file_name.get(class.analysed.source_file.as_deref().unwrap_or(&guessed))?;
        // Best is the one in the class's package, and among those the one in its module.
        let likeness = |path: &&&str| {
            let package = shared(&mut path.rsplit('/').skip(1), &mut top_level.rsplit('/').skip(1));
            (package, shared(&mut path.split('/'), &mut class.folder.name.split('/')))
        };
        candidates.iter().max_by_key(likeness).map(|path| Name::from(*path))
    };
    classes.all.iter().map(source).collect()
}
