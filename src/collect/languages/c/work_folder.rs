//! A worker's own copy of the files that tests see, so that no test sees what another wrote.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::collect::system::workspace;

const MAX_FILES: usize = 200_000;
const MAX_BYTES: u64 = 4 << 30;

/// A work folder is one worker's copy of the files that tests see. After each test, what that
/// changed is restored from the original.
pub struct WorkFolder {
    pub original: PathBuf,
    /// The folder to which the names of observed files are relative. It is the copy, or the folder around that.
    pub root: PathBuf,
    pub copy: PathBuf,
}

impl WorkFolder {
    /// With `keeps_name`, the copy is a folder of the same name within `root`, as `../name/file` needs.
    pub fn new(original: &Path, root: PathBuf, keeps_name: bool) -> Result<Self> {
        let root = workspace::emptied(root)?;
        let copy = match original.file_name() {
            Some(name) if keeps_name => root.join(name),
            _ => root.clone(),
        };
        let folder = Self { original: original.into(), root, copy };
        folder.restore_all()?;
        Ok(folder)
    }

    pub fn restore_all(&self) -> Result<()> {
        restore(&self.original, &self.copy, true)
    }

    /// Undoes what was done to that file, or to the entries of that folder.
    pub fn restore(&self, path: &Path) -> Result<()> {
        let Ok(inside) = path.strip_prefix(&self.copy) else { return Ok(()) };
        // Below a link, or a folder that is new or gone, the path means something else. So the
        // highest such part of it is restored.
        let is_folder = |path: PathBuf| path.symlink_metadata().is_ok_and(|it| it.is_dir());
        let is_not_plain_folder =
            |part: &&Path| !is_folder(self.original.join(part)) || !is_folder(self.copy.join(part));
        let highest = inside.ancestors().filter(is_not_plain_folder).last().unwrap_or(inside);
        let original = self.original.join(highest);
        if original.is_symlink() {
            return self.restore_all();
        }
        restore(&original, &self.copy.join(highest), false)
    }
}

/// Refuses a folder that is too large to be copied for each worker.
pub fn ensure_small(folder: &Path) -> Result<()> {
    let entries =
        walkdir::WalkDir::new(folder).into_iter().filter_entry(|it| it.file_name() != ".git");
    let mut bytes = 0;
    for (count, entry) in entries.flatten().enumerate() {
        bytes += entry.metadata().map_or(0, |it| it.len());
        ensure!(
            count <= MAX_FILES && bytes <= MAX_BYTES,
            "tests run in copies of {}, which has more than {MAX_FILES} files or {} GB; name a smaller folder as c.inputs",
            folder.display(),
            MAX_BYTES >> 30
        );
    }
    Ok(())
}

/// A copy is given the modification time of its original, so any write to it shows.
fn is_untouched(original: &Metadata, copy: &Metadata) -> bool {
    let look = |it: &Metadata| (it.len(), it.modified().ok(), it.permissions());
    original.file_type() == copy.file_type()
        && (!original.is_file() || look(original) == look(copy))
}

/// Makes `copy` like `original` again, and removes it if there is no original. Unless
/// `is_thorough`, the contents of a folder that is still there are left as they are.
fn restore(original: &Path, copy: &Path, is_thorough: bool) -> Result<()> {
    let (wanted, found) = (original.symlink_metadata().ok(), copy.symlink_metadata().ok());
    let is_right = wanted.as_ref().zip(found.as_ref()).is_some_and(|(a, b)| is_untouched(a, b));
    if !is_right {
        replace(original, wanted.as_ref(), copy, found.as_ref())
            .with_context(|| format!("cannot copy {}", original.display()))?;
    }
    if wanted.is_some_and(|it| it.is_dir()) && (is_thorough || !is_right) {
        let entries = fs::read_dir(original)?.chain(fs::read_dir(copy)?);
        let names =
            entries.map(|entry| Ok(entry?.file_name())).collect::<Result<BTreeSet<OsString>>>()?;
        for name in names.iter().filter(|name| *name != ".git") {
            restore(&original.join(name), &copy.join(name), true)?;
        }
    }
    Ok(())
}

/// `wanted` is the metadata of the original and `found` that of the copy, if they exist.
fn replace(
    original: &Path,
    wanted: Option<&Metadata>,
    copy: &Path,
    found: Option<&Metadata>,
) -> std::io::Result<()> {
    match found {
        Some(found) if found.is_dir() => fs::remove_dir_all(copy)?,
        Some(_) => fs::remove_file(copy)?,
        None => {}
    }
    match wanted {
        Some(wanted) => create(original, wanted, copy),
        None => Ok(()),
    }
}

/// Copies a link or a file. Of a folder it makes an empty copy.
fn create(original: &Path, kind: &Metadata, copy: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    if kind.is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(original)?, copy);
    }
    if kind.is_dir() {
        return fs::create_dir(copy);
    }
    if kind.is_file() {
        let mut file = File::create(copy)?;
        std::io::copy(&mut File::open(original)?, &mut file)?;
        file.set_permissions(kind.permissions())?;
        file.set_modified(kind.modified()?)?;
    }
    Ok(())
}
