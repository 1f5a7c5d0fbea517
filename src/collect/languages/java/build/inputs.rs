//! Finds out which of a commit's files a build reads, from the times at which they were last accessed.

use std::fs::{File, FileTimes};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

/// Whatever asks git about the commit reads this file.
const HEAD: &str = ".git/HEAD";
/// A file system that keeps access times at all renews one as old as this.
const NEVER: SystemTime = SystemTime::UNIX_EPOCH;

/// The files of a checkout, as they were before a build.
pub struct WatchedFiles {
    root: PathBuf,
    /// Each plain file, with its size and the time at which it was written.
    files: Vec<(String, (u64, SystemTime))>,
}

impl WatchedFiles {
    /// Marks the `tracked` files beneath `root` as never read.
    pub fn watch(root: &Path, tracked: &[String]) -> Result<Self> {
        let mark = |path: &Path| File::open(path)?.set_times(FileTimes::new().set_accessed(NEVER));
        let mut files = Vec::new();
        for name in tracked {
            let path = root.join(name);
            if let Some(written) = size_and_time(&path) {
                mark(&path)?;
                files.push((name.clone(), written));
            }
        }
        mark(&root.join(HEAD))?;
        Ok(Self { root: root.to_owned(), files })
    }

    /// The files on which the build did not depend. There are none if it asked git, which knows them
    /// all. Nor are there any if the file system does not show that `surely_read` was read.
    pub fn unread(&self, surely_read: &Path) -> Vec<String> {
        let is_unread =
            |path: &Path| path.metadata().and_then(|it| it.accessed()).is_ok_and(|at| at == NEVER);
        let is_watched = self.files.iter().any(|(name, _)| self.root.join(name) == surely_read);
        if !is_watched || is_unread(surely_read) || !is_unread(&self.root.join(HEAD)) {
            return Vec::new();
        }
        let names = self.files.iter().map(|(name, _)| name);
        names.filter(|name| is_unread(&self.root.join(name))).cloned().collect()
    }

    /// Whether the build has left all of them as they were.
    pub fn are_unchanged(&self) -> bool {
        self.files
            .iter()
            .all(|(name, before)| size_and_time(&self.root.join(name)) == Some(*before))
    }
}

/// `None` for all but a plain file.
fn size_and_time(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.symlink_metadata().ok().filter(|it| it.is_file())?;
    Some((metadata.len(), metadata.modified().ok()?))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_is_unread_only_if_reading_shows_and_git_was_not_asked() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        fs::create_dir(root.join(".git")).unwrap();
        let tracked = ["pom.xml", "NOTICE", "README"].map(String::from);
        for name in tracked.iter().map(String::as_str).chain([HEAD]) {
            fs::write(root.join(name), name).unwrap();
        }
        let watched = WatchedFiles::watch(root, &tracked).unwrap();
        let read = |name: &str| {
            // This is what reading does, also where the file system of the tests would not.
            let now = FileTimes::new().set_accessed(SystemTime::now());
            File::open(root.join(name)).unwrap().set_times(now).unwrap();
            watched.unread(&root.join("pom.xml"))
        };
        assert!(read("NOTICE").is_empty());
        assert_eq!(read("pom.xml"), ["README"]);
        assert!(read(HEAD).is_empty());

        assert!(watched.are_unchanged());
        fs::write(root.join("README"), "formatted anew").unwrap();
        assert!(!watched.are_unchanged());
    }
}
