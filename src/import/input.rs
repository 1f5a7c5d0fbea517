//! Finds the files of each revision, and reads them within the limits.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::{ImportedProject, ImportedRevision, Notes, Request, revision};
use crate::study::{Suite, Technique};

const MAX_FOLDER_DEPTH: usize = 12;
const SHORT_ID_LENGTH: usize = 7;

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The path itself if it is a file, or else the wanted files beneath it, by name.
pub fn files(path: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    if !path.metadata().with_context(|| format!("cannot open {}", path.display()))?.is_dir() {
        ensure!(path.is_file(), "{} is no ordinary file", path.display());
        return Ok(vec![path.into()]);
    }
    let walk = WalkDir::new(path).max_depth(MAX_FOLDER_DEPTH).sort_by_file_name().into_iter();
    let mut all = Vec::new();
    // macOS leaves a `._` file beside each when it packs or copies a folder.
    for entry in
        walk.filter_entry(|it| it.file_name() != ".git" && !file_name(it.path()).starts_with("._"))
    {
        let path = entry?.into_path();
        all.extend((path.is_file() && is_wanted(&path)).then_some(path));
    }
    Ok(all)
}

pub fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|own| wanted.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

pub fn is_commit_id(name: &str) -> bool {
    name.len() >= SHORT_ID_LENGTH && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The files of one revision.
pub struct Snapshot {
    pub name: String,
    /// The one that names it.
    pub folder: PathBuf,
    pub files: Vec<PathBuf>,
}

/// `what` names the wanted files for a message.
pub fn snapshots(
    request: &Request,
    what: &str,
    is_wanted: &dyn Fn(&Path) -> bool,
    notes: &mut Notes,
) -> Result<Vec<Snapshot>> {
    let mut all: Vec<Snapshot> = Vec::new();
    for path in revision_paths(request, notes)? {
        let files = files(&path, is_wanted)?;
        ensure!(!files.is_empty(), "{} holds no {what}", path.display());
        let whole = if path.file_name().is_some() {
            std::path::absolute(&path)?
        } else {
            path.canonicalize()?
        };
        let is_named =
            |it: &&Path| it.is_dir() && ![".ekstazi", ".starts"].contains(&&*file_name(it));
        let folder = whole.ancestors().find(is_named).unwrap_or(&whole).to_owned();
        let stem = whole.file_stem().map(|it| it.to_string_lossy().into_owned());
        let name = request.commit.clone().or(stem.filter(|it| whole.is_file() && is_commit_id(it)));
        let name = name.unwrap_or_else(|| file_name(&folder));
        match all.last_mut().filter(|last| last.name == name) {
            Some(last) => {
                ensure!(
                    last.folder == folder || request.commit.is_some(),
                    "two folders are named {name:?}, and a folder names its revision: give the folders above them, or --commit"
                );
                last.files.extend(
                    files.into_iter().filter(|it| !last.files.contains(it)).collect::<Vec<_>>(),
                );
            }
            None => all.push(Snapshot { name, folder, files }),
        }
    }
    Ok(all)
}

/// A lone folder whose folders are all named like commits stands for those.
fn revision_paths(request: &Request, notes: &mut Notes) -> Result<Vec<PathBuf>> {
    let ([only], None) = (&request.paths[..], &request.commit) else {
        return Ok(request.paths.clone());
    };
    let entries = fs::read_dir(only).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut folders: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
    if folders.is_empty() || !folders.iter().all(|it| is_commit_id(&file_name(it))) {
        return Ok(request.paths.clone());
    }
    folders.sort();
    match &request.history {
        Some(history) => folders.sort_by_cached_key(|it| history.time(&file_name(it)).ok()),
        None if folders.len() == 1 => {}
        None => notes.push(format!("The folders in {} are taken by name. If that is not their order, give each in turn, or --repo.", only.display())),
    }
    Ok(folders)
}

impl ImportedProject {
    /// For a tool that keeps a checksum of each file that a test uses.
    pub(super) fn of_checksums(
        request: &Request,
        snapshots: &[Snapshot],
        step: fn(&Snapshot) -> Result<ImportedRevision>,
    ) -> Result<Self> {
        let suite = request.new_suite(None, Some(Technique::File), &request.by_files());
        Ok(Self::of(snapshots, suite, snapshots.iter().map(step).collect::<Result<_>>()?))
    }

    pub(super) fn of(snapshots: &[Snapshot], suite: Suite, steps: Vec<ImportedRevision>) -> Self {
        let name = snapshots.first().and_then(|first| first.folder.parent()).map(file_name);
        Self {
            name: name.filter(|it| !it.is_empty()).unwrap_or("imported".into()),
            revisions: snapshots.iter().map(|it| revision(&it.name)).collect(),
            suites: vec![(suite, steps)],
            ..Self::default()
        }
    }
}
