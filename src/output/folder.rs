//! Outputs that are folders of files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::draft::{self, Draft};
use super::follow_links;

/// The file that marks a folder whose output is not whole. It is a CSV file that `rtscope import csv`
/// refuses, so the tables around it cannot be imported by accident.
pub const MARKER: &str = "UNFINISHED-rtscope-output.csv";
const MARKER_TEXT: &str =
    "rtscope was stopped before it had written this output. Run the command again.\n";

/// Lets `fill` write into an empty draft folder, whose files reach `folder` only if that succeeds.
///
/// A new folder appears in one step. An existing one stays the same folder, and keeps the files whose
/// names the output does not use.
pub fn write_folder<T>(folder: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let failure = || format!("cannot write {}", folder.display());
    let (target, draft) = start_draft(folder).with_context(failure)?;
    let result = fill(draft.path())?;
    publish(&draft, &target).with_context(failure)?;
    Ok(result)
}

/// Returns the real path of `folder`, and a draft on the same file system.
fn start_draft(folder: &Path) -> Result<(PathBuf, Draft)> {
    let mut target = follow_links(folder)?;
    let mut draft;
    if target.exists() {
        ensure!(target.is_dir(), "it is no folder");
        target = target.canonicalize()?;
        // The draft stays inside only if the folder is a mount point, or its parent is read-only.
        draft = Draft::within(&target, &target)?;
        if let Some(parent) = target.parent() {
            draft.try_to_move_into(parent);
        }
    } else {
        let parent = target.parent().context("it has no name")?;
        fs::create_dir_all(parent)?;
        draft = Draft::within(parent, &target)?;
    }
    fs::write(draft.folder().join(MARKER), MARKER_TEXT)?;
    fs::create_dir(draft.path())?;
    Ok((target, draft))
}

/// What a folder holds, as paths within it. A folder comes before those within it.
#[derive(Default)]
struct Listing {
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl Listing {
    fn of(folder: &Path) -> Result<Self> {
        let mut listing = Self::default();
        for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
            let entry = entry?;
            let name = entry.path().strip_prefix(folder)?.to_owned();
            if entry.file_type().is_dir() {
                listing.folders.push(name);
            } else {
                listing.files.push(name);
            }
        }
        Ok(listing)
    }
}

/// No system call moves several files at once. So while they move into an existing folder one by one,
/// a finished stand-in has that folder's name. Where that is not possible, only the marker shows that
/// the folder is not whole.
fn publish(draft: &Draft, target: &Path) -> Result<()> {
    let output = Listing::of(draft.path())?;
    for name in &output.files {
        let file = draft.path().join(name);
        if !file.is_symlink() {
            draft::sync(&file)?;
            draft::keep_permissions(&target.join(name), &file);
        }
        ensure!(!target.join(name).is_dir(), "{} is a folder", name.display());
    }
    if !target.exists() {
        return Ok(fs::rename(draft.path(), target)?);
    }
    for name in &output.folders {
        let place = target.join(name);
        ensure!(
            place.is_dir() || place.symlink_metadata().is_err(),
            "{} is no folder",
            name.display()
        );
    }

    let aside = draft.folder().join("stand-in");
    let stand_in = build_stand_in(draft, &output, target, &aside);
    if stand_in.is_err() || exchange(&aside, target).is_err() {
        return move_files(draft, &output, target);
    }
    // If this fails, the stand-in stays. It has the whole output and all the other files.
    if move_files(draft, &output, &aside).is_ok() {
        let _ = exchange(&aside, target);
    }
    Ok(())
}

/// Builds what `target` is to become, out of hard links. It fails for a folder that should not be moved
/// aside even for a moment: the current one, or one with links or folders of the user's own.
fn build_stand_in(draft: &Draft, output: &Listing, target: &Path, stand_in: &Path) -> Result<()> {
    ensure!(!std::env::current_dir()?.starts_with(target), "it is the current folder");
    ensure!(!draft.folder().starts_with(target), "it cannot be moved");
    fs::create_dir(stand_in)?;
    draft::keep_permissions(target, stand_in);
    for name in &output.folders {
        fs::create_dir(stand_in.join(name))?;
        draft::keep_permissions(&target.join(name), &stand_in.join(name));
    }
    for name in &output.files {
        fs::hard_link(draft.path().join(name), stand_in.join(name))?;
    }
    for entry in WalkDir::new(target).min_depth(1) {
        let entry = entry?;
        let place = stand_in.join(entry.path().strip_prefix(target)?);
        if entry.file_type().is_dir() {
            ensure!(place.is_dir(), "it holds a folder of the user's");
        } else {
            ensure!(entry.file_type().is_file(), "it holds a link or a device");
            if !place.exists() && place != stand_in.join(MARKER) {
                fs::hard_link(entry.path(), place)?;
            }
        }
    }
    Ok(())
}

/// Swaps the names of two folders in one step.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(first: &Path, second: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Moves the files into `folder`, which has the marker from before the first until after the last.
fn move_files(draft: &Draft, output: &Listing, folder: &Path) -> Result<()> {
    for name in &output.folders {
        fs::create_dir_all(folder.join(name))?;
    }
    fs::rename(draft.folder().join(MARKER), folder.join(MARKER))?;
    for name in &output.files {
        let (file, place) = (draft.path().join(name), folder.join(name));
        let is_plain = !place.is_symlink() && !super::is_stream(&place);
        if is_plain && fs::rename(&file, &place).is_ok() {
            continue;
        }
        // A link leads elsewhere, maybe to another file system.
        let copy = Draft::beside(&place)?;
        fs::copy(&file, copy.path())?;
        copy.publish_file()?;
    }
    Ok(fs::remove_file(folder.join(MARKER))?)
}
