//! The files that are checked out in the user's clone, compared with those of a commit.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use git2::DiffOptions;

use super::{History, explain};

impl History {
    /// Finds a file of the commit in the working folder, and says whether it is the same there,
    /// apart from its line ends. `path` leads from the root of the repository.
    pub fn checked_out(&self, id: &str, path: &str) -> Result<(PathBuf, bool)> {
        let tree = self.commit(id)?.tree().map_err(explain)?;
        let entry = tree.get_path(Path::new(path)).ok().context("this commit does not have it")?;
        let committed = self.repository.find_blob(entry.id()).map_err(explain)?;
        let file = file_within(&self.working_folder()?, path)?;
        let content = std::fs::read(&file)?;
        let is_no_return = |byte: &&u8| **byte != b'\r';
        let committed = committed.content().iter().filter(is_no_return);
        let is_same = content.iter().filter(is_no_return).eq(committed);
        Ok((file, is_same))
    }

    /// The files of the working folder that differ from the commit, or that are new and not ignored.
    pub fn edited_since(&self, id: &str) -> Result<Vec<PathBuf>> {
        let tree = self.commit(id)?.tree().map_err(explain)?;
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true);
        let diff = self.repository.diff_tree_to_workdir_with_index(Some(&tree), Some(&mut options));
        let (diff, folder) = (diff.map_err(explain)?, self.working_folder()?);
        Ok(diff.deltas().filter_map(|delta| Some(folder.join(delta.new_file().path()?))).collect())
    }
}

/// The absolute path of a file in a folder. Neither `..` nor a link may lead out of the folder.
pub fn file_within(folder: &Path, path: &str) -> Result<PathBuf> {
    let file = folder.join(path).canonicalize().ok().filter(|file| file.is_file());
    let file = file.context("the clone does not have it now")?;
    ensure!(file.starts_with(folder.canonicalize()?), "it leads out of the clone");
    Ok(file)
}
