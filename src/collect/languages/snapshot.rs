//! The files of a revision as they are after its build and before any test has touched them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::study::{Digest, Digester};

#[derive(Default)]
pub struct Snapshot {
    /// By absolute path. `None` is a folder.
    entries: BTreeMap<PathBuf, Option<Digest>>,
    executables: BTreeSet<PathBuf>,
}

impl Snapshot {
    pub fn add(&mut self, root: &Path, digest: impl Fn(&Path) -> Result<Digest>) -> Result<()> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let leads_out =
                || !entry.path().canonicalize().is_ok_and(|path| path.starts_with(root));
            let is_link = entry.depth() > 0 && entry.path_is_symlink();
            entry.file_name() != ".git" && !(is_link && entry.file_type().is_dir() && leads_out())
        };
        // Dangling and circular links are errors of the walk, and missing to a test too.
        for entry in
            WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_wanted).flatten()
        {
            if entry.file_type().is_dir() {
                self.entries.insert(entry.into_path(), None);
            } else if entry.file_type().is_file() {
                let digest = digest(entry.path())?;
                #[cfg(unix)]
                if std::os::unix::fs::MetadataExt::mode(&entry.path().metadata()?) & 0o100 != 0 {
                    self.executables.insert(entry.path().into());
                }
                self.entries.insert(entry.into_path(), Some(digest));
            }
        }
        Ok(())
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.entries.contains_key(path)
    }

    pub fn content(&self, path: &Path) -> Option<Digest> {
        let content = self.entries.get(path)?.unwrap_or(Digest::of("folder"));
        Some(Digest::of_all([content, self.presence(path)?]))
    }

    pub fn presence(&self, path: &Path) -> Option<Digest> {
        let is_file = self.entries.get(path)?.is_some();
        Some(Digest::of([is_file.into(), self.executables.contains(path).into()]))
    }

    pub fn listing(&self, folder: &Path) -> Option<Digest> {
        let mut digester = Digester::default();
        digester.add(self.presence(folder)?);
        for (path, content) in
            self.beneath(folder).filter(|(path, _)| path.parent() == Some(folder))
        {
            digester.add(path.file_name()?.as_encoded_bytes()).add([content.is_some().into()]);
        }
        Some(digester.finish())
    }

    /// The files beneath `folder`, named relative to it.
    pub fn files(&self, folder: &Path) -> impl Iterator<Item = (String, Digest)> {
        self.beneath(folder)
            .filter_map(move |(path, content)| Some((relative(path, folder)?, (*content)?)))
    }

    fn beneath(&self, folder: &Path) -> impl Iterator<Item = (&PathBuf, &Option<Digest>)> {
        let after = self.entries.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.take_while(move |(path, _)| path.starts_with(folder))
    }
}

pub fn file_digest(path: &Path) -> Result<Digest> {
    Ok(blake3::Hasher::new().update_reader(std::fs::File::open(path)?)?.finalize().into())
}

/// With `/` between its parts, whatever the system.
pub fn relative(path: &Path, folder: &Path) -> Option<String> {
    let parts = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy());
    Some(parts.collect::<Vec<_>>().join("/"))
}

/// Resolves `.` and `..` without asking the disk, where the path may not exist.
pub fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            _ => result.push(part),
        }
    }
    result
}
