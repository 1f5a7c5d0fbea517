//! The files of a revision as they are after its build and before any test has touched them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::collect::system::paths::{normalised, relative};
use crate::study::{DependencyKind, Digest, Digester, Unit};

/// A snapshot holds a digest of each file beneath some folders. It gives the states of the files
/// that tests observe, by the same rules in every language.
#[derive(Default)]
pub struct Snapshot {
    /// By absolute path. `None` is a folder.
    entries: BTreeMap<PathBuf, Option<Digest>>,
    executables: BTreeSet<PathBuf>,
    /// Each symbolic link, with a digest of where it leads. That may be nowhere.
    links: BTreeMap<PathBuf, Digest>,
}

impl Snapshot {
    /// Adds all that lies beneath `root`, but not git's own files, and no folder outside it that a
    /// link leads to. `digest` makes the digest of one file.
    pub fn add(&mut self, root: &Path, digest: impl Fn(&Path) -> Result<Digest>) -> Result<()> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            let leads_out =
                || !entry.path().canonicalize().is_ok_and(|path| path.starts_with(root));
            let is_link = entry.depth() > 0 && entry.path_is_symlink();
            entry.file_name() != ".git" && !(is_link && entry.file_type().is_dir() && leads_out())
        };
        for entry in
            WalkDir::new(root).into_iter().filter_entry(|it| it.file_name() != ".git").flatten()
        {
            if entry.depth() > 0 && entry.path_is_symlink() {
                let target = std::fs::read_link(entry.path())?;
                let target = target.strip_prefix(root).unwrap_or(&target).as_os_str();
                self.links.insert(entry.into_path(), Digest::of(target.as_encoded_bytes()));
            }
        }
        // Dangling and circular links are errors of this walk, and have no content for a test either.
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

    /// The state of a dependency on the file or folder at `path`. It is `None` if nothing is there,
    /// and for a kind of dependency that is not about a path.
    pub fn state_of(&self, kind: DependencyKind, path: &Path) -> Option<Digest> {
        let path = normalised(path);
        match kind {
            DependencyKind::File => self.content(&path),
            DependencyKind::Presence => self.presence(&path),
            DependencyKind::Listing => self.listing(&path),
            _ => None,
        }
    }

    /// What a test sees that reads the file: its bytes, and all that its presence shows.
    pub fn content(&self, path: &Path) -> Option<Digest> {
        let content = self.entries.get(path).copied().flatten().unwrap_or(Digest::of("folder"));
        Some(Digest::of_all([content, self.presence(path)?]))
    }

    /// What a test sees that only asks for the path: whether it is a file, whether an executable
    /// one, and where the links lead that it goes through.
    fn presence(&self, path: &Path) -> Option<Digest> {
        let Some(entry) = self.entries.get(path) else { return self.links.get(path).copied() };
        let plain = Digest::of([entry.is_some().into(), self.executables.contains(path).into()]);
        let links = path.ancestors().filter_map(|it| self.links.get(it));
        Some(links.fold(plain, |digest, link| Digest::of_all([digest, *link])))
    }

    /// The path and all that lies beneath it, each with whether it is a file.
    pub fn all_from(&self, path: &Path) -> impl Iterator<Item = (&Path, bool)> {
        let own = self.entries.get_key_value(path).into_iter();
        own.chain(self.beneath(path)).map(|(path, content)| (&**path, content.is_some()))
    }

    /// What a test sees that lists the folder: the names in it, and which of them are files.
    fn listing(&self, folder: &Path) -> Option<Digest> {
        let mut digester = Digester::default();
        digester.add(self.presence(folder)?);
        for (path, content) in
            self.beneath(folder).filter(|(path, _)| path.parent() == Some(folder))
        {
            digester.add(path.file_name()?.as_encoded_bytes()).add([content.is_some().into()]);
        }
        let has_no_entry = |link: &&PathBuf| link.parent() == Some(folder) && !self.contains(link);
        for link in self.links.keys().filter(has_no_entry) {
            digester.add(link.file_name()?.as_encoded_bytes());
        }
        Some(digester.finish())
    }

    /// The files beneath `folder`, named relative to it.
    pub fn files(&self, folder: &Path) -> impl Iterator<Item = (String, Digest)> {
        self.beneath(folder)
            .filter_map(move |(path, content)| Some((relative(path, folder)?, (*content)?)))
    }

    /// Each of these files beneath `root`, with its content. A missing file counts as empty.
    pub fn contents<'p>(
        &self,
        root: &Path,
        files: impl IntoIterator<Item = &'p String>,
    ) -> impl Iterator<Item = (&'p String, Digest)> {
        let content = move |file| self.content(&root.join(file)).unwrap_or(Digest::of(""));
        files.into_iter().map(move |file| (file, content(file)))
    }

    fn beneath(&self, folder: &Path) -> impl Iterator<Item = (&PathBuf, &Option<Digest>)> {
        let after = self.entries.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.take_while(move |(path, _)| path.starts_with(folder))
    }
}

/// This is the state of a dependency of kind `Untracked`, which a test gets when it does what the
/// recorder cannot follow, such as starting another process. The state covers all that the test
/// might have used. Studies store it, so a front end must always add the parts in the same order.
#[derive(Default)]
pub struct UntrackedState(Digester);

impl UntrackedState {
    /// Adds compiled code, for which a change to a comment in the source does not count.
    pub fn with_units<'u>(mut self, units: impl Iterator<Item = (&'u str, &'u Unit)>) -> Self {
        for (name, unit) in units {
            self.0.add(name).add(unit.digest);
        }
        self
    }

    pub fn with_libraries(mut self, digests: impl IntoIterator<Item = Digest>) -> Self {
        for digest in digests {
            self.0.add(digest);
        }
        self
    }

    /// Adds files, each by its name and its content.
    pub fn with_files(mut self, files: impl Iterator<Item = (impl AsRef<[u8]>, Digest)>) -> Self {
        for (name, content) in files {
            self.0.add(name).add(content);
        }
        self
    }

    pub fn digest(self) -> Digest {
        self.0.finish()
    }
}

pub fn file_digest(path: &Path) -> Result<Digest> {
    Ok(blake3::Hasher::new().update_reader(std::fs::File::open(path)?)?.finalize().into())
}
