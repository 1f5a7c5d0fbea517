//! A scratch checkout that borrows a repository's objects and never writes to it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::build::CheckoutBuilder;
use git2::{Oid, Repository};

use super::{History, explain};

/// A scratch checkout, which is set to one commit after another. The user's own checkout is never
/// touched.
pub struct WorkTree {
    repository: Repository,
    root: PathBuf,
}

impl WorkTree {
    /// Creates the checkout. It is a repository of its own, because builds ask git for the commit
    /// id and the tags.
    pub fn create(history: &History, root: &Path) -> Result<Self> {
        let source = &history.repository;
        let git_folder = Repository::init(root)?.path().to_owned();
        let objects = source.commondir().join("objects").into_os_string();
        fs::write(git_folder.join("objects/info/alternates"), objects.as_encoded_bytes())?;
        if source.is_shallow() {
            fs::copy(source.commondir().join("shallow"), git_folder.join("shallow"))?;
        }
        let repository = Repository::open(root)?;
        for tag in source.references_glob("refs/tags/*")?.flatten() {
            if let (Ok(name), Some(target)) = (tag.name(), tag.target()) {
                repository.reference(name, target, true, "")?;
            }
        }
        Ok(Self { repository, root: root.to_owned() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Leaves exactly the commit's files: output of an earlier build could be stale.
    pub fn check_out(&self, id: &str) -> Result<()> {
        let id = Oid::from_str(id)?;
        let commit = self.repository.find_object(id, None).map_err(explain)?;
        let mut options = CheckoutBuilder::new();
        options.force().remove_untracked(true).remove_ignored(true);
        let checkout = self.repository.checkout_tree(&commit, Some(&mut options));
        checkout.map_err(explain).with_context(|| format!("cannot check out {id}"))?;
        Ok(self.repository.set_head_detached(id)?)
    }

    pub fn tracked_files(&self) -> Result<Vec<String>> {
        let index = self.repository.index()?;
        Ok(index.iter().map(|entry| String::from_utf8_lossy(&entry.path).into_owned()).collect())
    }
}
