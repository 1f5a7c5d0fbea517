//! From the absolute URLs that Ekstazi and STARTS store to names that hold on any machine.

use std::collections::BTreeSet;

use super::homes::{Homes, NameKind};
use super::paths::{self, ProjectFolder};
use crate::import::UsedDependencies;
use crate::study::{Cause, Dependency, DependencyKind, Digest};

/// Where build tools put classes. A `*` is any one folder.
const CLASS_FOLDERS: [&str; 9] = [
    "target/classes",
    "target/test-classes",
    "build/classes/java/*",
    "build/classes/kotlin/*",
    "build/classes/groovy/*",
    "build/classes/main",
    "build/classes/test",
    "build/classes",
    "build/test-classes",
];

/// A file, or an entry of a jar, with its checksum unless it could not be read.
#[derive(Debug, Clone, PartialEq)]
pub struct Located {
    /// As [`paths::split`] gives it.
    path: Vec<String>,
    entry: Option<String>,
    checksum: Option<Digest>,
}

impl Located {
    pub fn parse(url: &str, checksum: &str) -> Option<Self> {
        let url = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        let (outer, entry) =
            url.split_once("!/").map_or((&*url, None), |(jar, it)| (jar, Some(it.into())));
        let path = ["jar:file:", "file:", "jrt:"].iter().find_map(|it| outer.strip_prefix(it))?;
        let path = paths::split(path);
        let is_sound = !checksum.is_empty()
            && checksum.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        let checksum = (checksum != "-1").then(|| Digest::of(checksum));
        (is_sound && path.len() > 1).then_some(Self { path, entry, checksum })
    }

    /// Where its folder of classes begins and ends, if it lies in a usual one.
    fn class_folder(&self) -> Option<(usize, usize)> {
        let at = |start: usize| {
            let fits = |folder: &&&str| {
                let mut parts = folder.split('/').zip(start..);
                parts.all(|(part, at)| {
                    at + 1 < self.path.len() && (part == "*" || part == self.path[at])
                })
            };
            CLASS_FOLDERS.iter().find(fits).map(|folder| (start, start + folder.split('/').count()))
        };
        (0..self.path.len()).find_map(at)
    }

    /// The same for the class file of `test`, whose name tells where its package begins.
    fn folder_of(&self, test: &str) -> Option<usize> {
        let file = format!("{test}.class");
        let start = self.path.len().checked_sub(test.split('.').count())?;
        (self.path[start..].join(".") == file).then_some(start)
    }
}

/// The folder of the project, as one snapshot shows it.
pub struct Root(ProjectFolder);

impl Root {
    /// Takes each test with each file that it uses, and finds the folder that the modules of the
    /// tests' own classes have in common.
    pub fn of<'l>(uses: impl Iterator<Item = (&'l str, &'l Located)>) -> Self {
        let mut files = BTreeSet::new();
        let mut common: Option<&[String]> = None;
        for (test, file) in uses {
            files.insert(&file.path);
            let Some(package_start) = file.folder_of(test) else { continue };
            let module_end = match file.class_folder() {
                Some((start, _)) => start,
                None => package_start.saturating_sub(1),
            };
            let module = &file.path[..module_end];
            common = Some(common.map_or(module, |common| paths::shared_start(common, module)));
        }
        let homes = Homes::of(NameKind::Path, files.iter().map(|path| path.join("/")));
        Self(ProjectFolder::new(&common.unwrap_or_default().join("/"), homes))
    }

    /// The name of a path that holds on any machine.
    pub fn name(&self, path: &str) -> String {
        self.0.name(path)
    }

    pub fn add(&self, uses: &mut UsedDependencies, test: &str, file: &Located) {
        let class = |name: &str| Some(name.strip_suffix(".class")?.replace('/', "."));
        let in_folder = file.folder_of(test).or(file.class_folder().map(|it| it.1));
        let (kind, scope, name, cause) =
            match (&file.entry, in_folder.map(|at| file.path[at..].join("/"))) {
                (Some(entry), _) => {
                    let jar = &*file.path[file.path.len() - 1];
                    // A library's classes have checksums, and its jar has none.
                    let library = Dependency::global(DependencyKind::Library, jar);
                    uses.insert(library, (Cause::Library, Some(Digest::of(jar))));
                    (DependencyKind::LibraryResource, jar, entry.clone(), Cause::Library)
                }
                (None, Some(inner)) => match class(&inner) {
                    Some(class) => (DependencyKind::Unit, "", class, Cause::Code),
                    None => (DependencyKind::Resource, "", inner, Cause::Resource),
                },
                (None, None) => match self.name(&file.path.join("/")) {
                    name if name.ends_with(".class") => {
                        (DependencyKind::Unit, "", name, Cause::Code)
                    }
                    name => (DependencyKind::File, "", name, Cause::Resource),
                },
            };
        // Two modules may have a file of one name, and a change to either must show.
        let (_, checksum) = uses.entry(Dependency::new(kind, scope, name)).or_insert((cause, None));
        *checksum = [*checksum, file.checksum]
            .into_iter()
            .flatten()
            .reduce(|a, b| if a == b { a } else { Digest::of_all([a.min(b), a.max(b)]) });
    }
}
