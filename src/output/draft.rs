//! The hidden place in which an output is written.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{follow_links, is_stream};

const PREFIX: &str = ".rtscope-draft-";
/// The file in a draft that its process keeps locked.
const IN_USE: &str = "in-use";
const CONTENT: &str = "unfinished";

/// A hidden folder with an output that is not complete yet. Dropping the draft deletes the folder.
/// One that a killed process leaves behind is deleted by the next draft of the same output.
pub struct Draft {
    /// The path that the output is meant to have.
    target: PathBuf,
    folder: PathBuf,
    content: PathBuf,
    _in_use: File,
}

impl Draft {
    /// Starts a draft of a file, on the file system of the place that `path` leads to.
    pub fn beside(path: &Path) -> Result<Self> {
        if is_stream(path) {
            return Self::within(&std::env::temp_dir(), path);
        }
        let target = follow_links(path)?;
        ensure!(!target.is_dir(), "it is a folder");
        Self::within(target.parent().context("it has no name")?, &target)
    }

    /// Starts a draft of `target` in the folder `parent`.
    pub(super) fn within(parent: &Path, target: &Path) -> Result<Self> {
        remove_abandoned(parent, target);
        let folder = parent.join(format!("{}{:016x}", prefix_for(target), fastrand::u64(..)));
        fs::create_dir(&folder)?;
        let in_use = match File::create(folder.join(IN_USE)) {
            Ok(file) => file,
            Err(error) => {
                let _ = fs::remove_dir(&folder);
                return Err(error.into());
            }
        };
        // Where there are no locks, no draft is ever taken for abandoned.
        let _ = in_use.try_lock();
        Ok(Self { target: target.into(), content: folder.join(CONTENT), folder, _in_use: in_use })
    }

    /// Where the output is to be written. Nothing is there at first.
    pub fn path(&self) -> &Path {
        &self.content
    }

    /// The hidden folder, which has room for other files beside [`Self::path`].
    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Moves the draft into `parent`, if that can be done without copying.
    pub(super) fn try_to_move_into(&mut self, parent: &Path) {
        remove_abandoned(parent, &self.target);
        let moved = parent.join(self.folder.file_name().unwrap_or_default());
        if fs::rename(&self.folder, &moved).is_ok() {
            self.content = moved.join(CONTENT);
            self.folder = moved;
        }
    }

    /// Puts the finished file in its place. If it replaces a file, it takes over its permissions.
    pub fn publish_file(self) -> Result<()> {
        if is_stream(&self.target) {
            let mut stream = File::options().append(true).open(&self.target)?;
            io::copy(&mut File::open(&self.content)?, &mut stream)?;
            return Ok(());
        }
        sync(&self.content)?;
        keep_permissions(&self.target, &self.content);
        Ok(fs::rename(&self.content, &self.target)?)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// The start of the names of the drafts of `target`. It has a hash, as the name itself may be too long.
fn prefix_for(target: &Path) -> String {
    let name = target.file_name().unwrap_or_default();
    format!("{PREFIX}{:08x}-", crc32fast::hash(name.as_encoded_bytes()))
}

/// Deletes the drafts of `target` in `parent` whose processes have ended.
fn remove_abandoned(parent: &Path, target: &Path) {
    let prefix = prefix_for(target);
    let Ok(entries) = fs::read_dir(parent) else { return };
    for entry in entries.flatten() {
        if !entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            continue;
        }
        let is_abandoned = match File::options().write(true).open(entry.path().join(IN_USE)) {
            Ok(in_use) => in_use.try_lock().is_ok(),
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        };
        if is_abandoned {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Waits until the file is on the disk. Some file systems report only then that they are full.
pub(super) fn sync(file: &Path) -> io::Result<()> {
    // Only Windows needs the right to write for this, which a copied file may not give.
    File::options().read(true).write(cfg!(windows)).open(file)?.sync_all()
}

/// Gives `new` the permissions of `old`, if that exists and the file system has permissions.
pub(super) fn keep_permissions(old: &Path, new: &Path) {
    if let Ok(metadata) = old.metadata() {
        let _ = fs::set_permissions(new, metadata.permissions());
    }
}
