//! The user's uncommitted edits, as a commit of the scratch checkout.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use git2::{IndexAddOption, Repository, Signature, StatusOptions};

use super::{History, WorkTree, explain};

impl History {
    pub fn working_folder(&self) -> Result<PathBuf> {
        let folder =
            self.repository.workdir().context("the repository is bare, and has no working tree")?;
        Ok(folder.canonicalize()?)
    }
}

impl WorkTree {
    /// Commits the user's edits in the scratch checkout. The commit holds the tracked files, and
    /// new ones that neither git ignores nor `is_left_out` names.
    /// Returns the history that has it, and its id.
    pub fn commit_working_tree(
        &self,
        user: &History,
        is_left_out: &dyn Fn(&Path) -> bool,
    ) -> Result<(History, String)> {
        for submodule in user.repository.submodules().unwrap_or_default() {
            let mut options = StatusOptions::new();
            let is_edited = |it: Repository| {
                it.statuses(Some(options.include_untracked(true))).is_ok_and(|it| !it.is_empty())
            };
            ensure!(
                !submodule.open().is_ok_and(is_edited),
                "the submodule {} has uncommitted edits, which rtscope cannot see; commit them there first",
                submodule.path().display()
            );
        }
        let scratch = Repository::open(self.root())?;
        // The user's ignore rules and line ends apply, but new objects go to the scratch checkout,
        // and the index is changed in memory only.
        let source = Repository::open(user.repository.path())?;
        source.set_odb(&scratch.odb()?)?;
        let (tracked, mut index) = (user.repository.index()?, source.index()?);
        let mut choose = |path: &Path, _: &[u8]| {
            let is_repository = path.as_os_str().as_encoded_bytes().ends_with(b"/");
            i32::from(is_repository || tracked.get_path(path, 0).is_none() && is_left_out(path))
        };
        index.add_all(["*"], IndexAddOption::DEFAULT, Some(&mut choose)).map_err(explain)?;
        index.update_all(["*"], None).map_err(explain)?;
        let id = {
            let tree = scratch.find_tree(index.write_tree().map_err(explain)?)?;
            let parent = scratch.find_commit(user.commit("HEAD")?.id())?;
            let author = Signature::now("rtscope", "rtscope@example.invalid")?;
            scratch.commit(None, &author, &author, "Uncommitted edits", &tree, &[&parent])?
        };
        Ok((
            History {
                repository: scratch,
                subfolder: user.subfolder.clone(),
                folders: Vec::new(),
                stand_ins: user.stand_ins.clone(),
            },
            id.to_string(),
        ))
    }
}
