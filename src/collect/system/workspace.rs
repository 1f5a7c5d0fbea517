//! The folders that a collection works in: a cache that lasts, and scratch space that does not.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::interruption::ensure_room;
use super::paths::relative;
use crate::collect::settings::CollectionSettings;
use crate::history::{self, History, WorkTree};
use crate::study::Digest;

/// A workspace is the cache that all collections share, and a scratch folder in it that is this
/// collection's alone. The scratch folder is removed when this is dropped.
pub struct Workspace {
    pub cache: PathBuf,
    pub scratch: PathBuf,
    _lock: File,
}

impl Workspace {
    /// The same `key` gets the same scratch folder, so a build that writes its own path into a
    /// resource does not seem changed when a collection resumes.
    pub fn open(key: Digest) -> Result<Self> {
        let cache = match std::env::var_os("RTSCOPE_CACHE").filter(|folder| !folder.is_empty()) {
            Some(folder) => PathBuf::from(folder),
            None => {
                dirs::cache_dir().context("no cache folder; set RTSCOPE_CACHE")?.join("rtscope")
            }
        };
        Self::open_in(&cache, key).with_context(|| {
            format!("cannot work in {}; RTSCOPE_CACHE names another folder", cache.display())
        })
    }

    fn open_in(cache: &Path, key: Digest) -> Result<Self> {
        fs::create_dir_all(cache.join("scratch"))?;
        let cache = cache.canonicalize()?;
        let all = cache.join("scratch");
        // Held until the new folder is locked, so that no other run takes it for a leftover.
        let sweeping = File::create(cache.join("scratch.lock"))?;
        sweeping.lock()?;
        for leftover in fs::read_dir(&all)? {
            let folder = leftover?.path();
            let is_in_use =
                File::open(folder.join("lock")).is_ok_and(|lock| lock.try_lock().is_err());
            // RTSCOPE_CACHE may name a folder in which the user has a `scratch` of their own.
            if is_named_by_digest(&folder) && !is_in_use {
                // What cannot be removed now is tried again by the next run.
                let _ = fs::remove_dir_all(folder);
            }
        }
        let mut scratch = all.join(key.to_string());
        let mut attempt = 0;
        while scratch.exists() {
            scratch = all.join(Digest::of(format!("{key} {attempt}")).to_string());
            attempt += 1;
        }
        fs::create_dir(&scratch)?;
        let lock = File::create(scratch.join("lock"))?;
        lock.lock()?;
        let workspace = Self { cache, scratch, _lock: lock };
        ensure_room(&workspace.scratch)?;
        Ok(workspace)
    }

    /// The cached folder for `key`. If there is none, `fill` makes it, and it appears whole.
    pub fn cached(
        &self,
        kind: &str,
        key: Digest,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let folder = self.cache.join(format!("{kind}-{key}"));
        if !folder.exists() {
            let draft = tempfile::tempdir_in(&self.scratch)?;
            fill(draft.path())?;
            // Another collection may have got there first.
            if let Err(error) = fs::rename(draft.path(), &folder)
                && !folder.exists()
            {
                return Err(error.into());
            }
        }
        Ok(folder)
    }

    /// `repository` is a folder, or a URL that is then cloned into the cache.
    pub fn history(&self, repository: &str) -> Result<History> {
        if history::is_url(repository) {
            History::open(&history::mirror(repository, &self.cache.join("clones"))?)
        } else {
            History::open(Path::new(repository))
        }
    }

    /// Makes the checkout in which revisions are built.
    pub fn scratch_checkout(
        &self,
        history: &History,
        settings: &CollectionSettings,
    ) -> Result<WorkTree> {
        let clones = (settings.build.submodules != Some(false)).then(|| self.cache.join("clones"));
        WorkTree::create(history, &emptied(self.scratch.join("tree"))?, clones)
    }

    /// A scratch file for the output of one command at a time.
    pub fn log(&self) -> PathBuf {
        self.scratch.join("command.log")
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.scratch);
    }
}

/// Whether the folder has the kind of name that a scratch folder gets.
fn is_named_by_digest(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
    name.len() == Digest::of("").to_string().len() && name.iter().all(u8::is_ascii_hexdigit)
}

/// Makes the folder anew.
pub fn emptied(folder: PathBuf) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(folder)
}

pub fn copy_file(from: &Path, to: &Path) -> Result<()> {
    if let Some(folder) = to.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(())
}

/// Copies the files whose paths within `from` are wanted, and none of git's own.
pub fn copy_files(from: &Path, to: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
    for entry in walkdir::WalkDir::new(from).into_iter().filter_entry(|it| it.file_name() != ".git")
    {
        let entry = entry?;
        let name = relative(entry.path(), from).unwrap_or_default();
        if is_wanted(&name) && entry.path().is_file() {
            let target = if name.is_empty() { to.to_owned() } else { to.join(name) };
            copy_file(entry.path(), &target)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_leftovers_are_swept_from_the_scratch_folder() {
        let cache = tempfile::tempdir().unwrap();
        let [ours, users] = [Digest::of("killed").to_string(), "thesis".into()]
            .map(|name| emptied(cache.path().join("scratch").join(name)).unwrap());
        Workspace::open_in(cache.path(), Digest::of("new")).unwrap();
        assert!(!ours.exists() && users.exists());
    }
}
