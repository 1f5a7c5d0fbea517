//! A scratch checkout that borrows a repository's objects and never writes to it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::build::CheckoutBuilder;
use git2::{Delta, FileMode, ObjectType, Oid, Repository, TreeWalkMode, TreeWalkResult};

use super::{History, explain, filters, submodules};

const ATTRIBUTES: &str = ".gitattributes";

/// A scratch checkout, which is set to one commit after another and then equals a fresh clone of
/// that commit. The user's own checkout is never touched.
pub struct WorkTree {
    repository: Repository,
    root: PathBuf,
    /// The repository whose objects it borrows.
    source: Repository,
    /// The folder for clones of submodules. `None` leaves submodules empty.
    clones: Option<PathBuf>,
    /// What decided how the files that are there now were written.
    layout: RefCell<Layout>,
    /// The checkouts of the submodules, by their paths.
    submodules: RefCell<BTreeMap<String, WorkTree>>,
}

/// The entries of a commit that are more than files, each by its path.
#[derive(Default)]
struct Layout {
    attributes: BTreeMap<String, Oid>,
    submodules: BTreeMap<String, Oid>,
}

/// Writes anew the files of the scratch checkout at `root` that have been changed or removed.
pub fn restore_files(root: &Path) -> Result<()> {
    Repository::open(root)?.checkout_head(Some(CheckoutBuilder::new().force())).map_err(explain)
}

impl WorkTree {
    /// Creates the checkout. It is a repository of its own, because builds ask git for the commit
    /// id and the tags.
    pub fn create(history: &History, root: &Path, clones: Option<PathBuf>) -> Result<Self> {
        Self::borrowing(Repository::open(history.repository.path())?, root, clones)
    }

    fn borrowing(source: Repository, root: &Path, clones: Option<PathBuf>) -> Result<Self> {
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
        let (layout, submodules) = Default::default();
        Ok(Self { repository, root: root.to_owned(), source, clones, layout, submodules })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Removes every file, so that the next checkout writes all of them.
    pub fn empty(&self) -> Result<()> {
        self.submodules.borrow_mut().clear();
        for entry in fs::read_dir(&self.root)? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                fs::remove_file(entry.path())?;
            } else if entry.file_name() != ".git" {
                fs::remove_dir_all(entry.path())?;
            }
        }
        let mut index = self.repository.index()?;
        index.clear()?;
        Ok(index.write()?)
    }

    /// Leaves exactly the commit's files: output of an earlier build could be stale.
    pub fn check_out(&self, id: &str) -> Result<()> {
        let id = Oid::from_str(id)?;
        let layout = self.layout_of(id)?;
        let before = self.layout.take();
        // Git rewrites no file just because its attributes have changed.
        if before.attributes != layout.attributes
            || !before.submodules.keys().eq(layout.submodules.keys())
        {
            self.empty()?;
        }
        self.write_files(id, &layout).with_context(|| format!("cannot check out {id}"))?;
        self.repository.set_head_detached(id)?;
        if let Some(clones) = &self.clones {
            for (path, commit) in &layout.submodules {
                self.check_out_submodule(path, *commit, clones)?;
            }
        }
        self.layout.replace(layout);
        Ok(())
    }

    fn layout_of(&self, id: Oid) -> Result<Layout> {
        let mut layout = Layout::default();
        let tree =
            self.repository.find_commit(id).and_then(|commit| commit.tree()).map_err(explain)?;
        tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
            let name = String::from_utf8_lossy(entry.name_bytes());
            if entry.kind() == Some(ObjectType::Commit) {
                layout.submodules.insert(format!("{folder}{name}"), entry.id());
            } else if name == ATTRIBUTES && entry.kind() == Some(ObjectType::Blob) {
                layout.attributes.insert(format!("{folder}{name}"), entry.id());
            }
            TreeWalkResult::Ok
        })
        .map_err(explain)?;
        Ok(layout)
    }

    fn write_files(&self, id: Oid, layout: &Layout) -> Result<()> {
        for (path, blob) in &layout.attributes {
            let content = self.repository.find_blob(*blob).map_err(explain)?;
            if filters::are_named_in(content.content()) {
                filters::check_out(&self.root, id, &self.source)?;
                return Ok(self.repository.index()?.read(true)?);
            }
            // The attributes must be there before the files that they are for.
            let file = self.root.join(path);
            if !file.exists() {
                fs::create_dir_all(file.parent().unwrap_or(&self.root))?;
                fs::write(file, content.content())?;
            }
        }
        let commit = self.repository.find_object(id, None).map_err(explain)?;
        let mut options = CheckoutBuilder::new();
        options.force().remove_untracked(true).remove_ignored(true);
        self.repository.checkout_tree(&commit, Some(&mut options)).map_err(explain)
    }

    fn check_out_submodule(&self, path: &str, commit: Oid, clones: &Path) -> Result<()> {
        let mut checkouts = self.submodules.borrow_mut();
        if checkouts.get(path).is_none_or(|it| it.repository.find_commit(commit).is_err()) {
            let Some(source) = submodules::find(&self.root, path, commit, &self.source, clones)?
            else {
                return Ok(());
            };
            let root = self.root.join(path);
            if root.exists() {
                fs::remove_dir_all(&root)?;
            }
            checkouts.insert(path.into(), Self::borrowing(source, &root, Some(clones.into()))?);
        }
        checkouts[path]
            .check_out(&commit.to_string())
            .with_context(|| format!("the submodule {path}"))
    }

    /// The files whose content differs between two commits. `None` if their checkouts may differ in
    /// anything else: a file that is added or removed, a link, a mode, a submodule or an attribute.
    pub fn only_edited_between(&self, old: &str, new: &str) -> Result<Option<Vec<String>>> {
        let tree_of = |id| self.repository.find_commit(Oid::from_str(id)?)?.tree();
        let (old, new) = (tree_of(old)?, tree_of(new)?);
        let mut edited = Vec::new();
        for delta in self.repository.diff_tree_to_tree(Some(&old), Some(&new), None)?.deltas() {
            let (mode, path) = (delta.new_file().mode(), delta.new_file().path());
            let is_edit = delta.status() == Delta::Modified
                && delta.old_file().mode() == mode
                && matches!(mode, FileMode::Blob | FileMode::BlobExecutable);
            match path {
                Some(path) if is_edit && !path.ends_with(ATTRIBUTES) => {
                    edited.push(path.to_string_lossy().into_owned());
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(edited))
    }

    /// The files of the commit, and of its submodules.
    pub fn tracked_files(&self) -> Result<Vec<String>> {
        let index = self.repository.index()?;
        let mut files: Vec<String> =
            index.iter().map(|entry| String::from_utf8_lossy(&entry.path).into_owned()).collect();
        for (path, submodule) in self.submodules.borrow().iter() {
            files.extend(
                submodule.tracked_files()?.into_iter().map(|file| format!("{path}/{file}")),
            );
        }
        Ok(files)
    }
}
