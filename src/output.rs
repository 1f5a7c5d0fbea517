//! Writes a command's output so that it appears whole or not at all.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// Lets `fill` write into a draft folder, which takes the place of `folder` only if that succeeds.
/// `folder` must be absent or empty.
pub fn write_folder<T>(folder: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let folder = std::path::absolute(folder)?;
    let parent = folder.parent().context("the root folder cannot be replaced")?;
    fs::create_dir_all(parent)?;
    let draft = tempfile::Builder::new().prefix(".rtscope-draft-").tempdir_in(parent)?;
    let result = fill(draft.path())?;
    fs::rename(draft.path(), &folder)?;
    Ok(result)
}
