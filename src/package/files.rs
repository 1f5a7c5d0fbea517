//! Chooses and copies the files of a folder that the settings name.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::private::{JUDGED_BYTES, has_private_name, is_key_file, is_study_or_settings};
use crate::collect::SavedSettings;

/// What a folder holds, by paths within it. A single file is a folder whose one path is empty.
#[derive(Default)]
pub struct Contents {
    pub root: PathBuf,
    pub files: BTreeSet<PathBuf>,
    pub folders: BTreeSet<PathBuf>,
    /// Files of credentials, which are not among `files`.
    pub credentials: BTreeSet<PathBuf>,
    /// Whether it also holds a study, settings, a package or a repository. Those are never among
    /// `files`, and show that the folder is one in which the user keeps other things.
    pub is_workplace: bool,
}

impl Contents {
    /// Links are followed, since their targets may not be where the package is unpacked.
    pub fn of(root: &Path, left_out: &[PathBuf]) -> Result<Self> {
        let root = root.canonicalize()?;
        let mut contents = Self { root: root.clone(), ..Self::default() };
        let mut walk = WalkDir::new(&root).follow_links(true).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                // A link that leads nowhere, or in a circle, is missing to a test too.
                Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
                Err(error) => return Err(error.into()),
            };
            let (name, real) =
                (entry.path().strip_prefix(&root)?.to_owned(), entry.path().canonicalize()?);
            let is_inside = entry.depth() > 0;
            if entry.file_type().is_dir() {
                let is_foreign = left_out.contains(&real)
                    || root.starts_with(&real)
                    || is_written_by_rtscope(&real);
                if is_inside && (is_foreign || entry.file_name() == ".git") {
                    contents.is_workplace = true;
                    walk.skip_current_dir();
                } else {
                    contents.folders.insert(name);
                }
            } else if !entry.file_type().is_file() {
                continue;
            } else if is_inside && is_study_or_settings(&start_of(&real).unwrap_or_default()) {
                contents.is_workplace = true;
            } else if has_private_name(&name)
                || (is_inside && is_key_file(&start_of(&real).unwrap_or_default()))
                || (is_inside && has_private_name(real.strip_prefix(&root).unwrap_or(&real)))
            {
                contents.credentials.insert(name);
            } else {
                contents.files.insert(name);
            }
        }
        Ok(contents)
    }

    pub fn path_of(&self, name: &Path) -> PathBuf {
        joined(&self.root, name)
    }

    pub fn copy_to(&self, target: &Path) -> Result<()> {
        for folder in &self.folders {
            fs::create_dir_all(target.join(folder))?;
        }
        for name in &self.files {
            let (from, to) = (self.path_of(name), joined(target, name));
            fs::create_dir_all(to.parent().context("a file has no folder")?)?;
            fs::copy(&from, to).with_context(|| format!("cannot copy {}", from.display()))?;
        }
        Ok(())
    }
}

/// Joining an empty path would add a slash, which no file's path may end in.
fn joined(root: &Path, name: &Path) -> PathBuf {
    if name.as_os_str().is_empty() { root.into() } else { root.join(name) }
}

/// Enough of a file to judge it by.
pub fn start_of(path: &Path) -> Result<Vec<u8>> {
    ensure!(path.is_file(), "{} is no file", path.display());
    let mut content = Vec::new();
    File::open(path)?.take(JUDGED_BYTES + 1).read_to_end(&mut content)?;
    Ok(content)
}

/// Whether the folder is a package, the draft of one, or the generated tests of a project.
fn is_written_by_rtscope(folder: &Path) -> bool {
    let is_draft =
        folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(".rtscope-"));
    let is_package = [super::BATCH, super::TOOLS].iter().all(|name| folder.join(name).is_file());
    is_draft || is_package || folder.join(SavedSettings::FILE).is_file()
}
