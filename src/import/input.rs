//! Finds the files of each revision.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::commit_ids::{self, is_commit_id};
use super::names::homes;
use super::order::{self, Arrival, UnorderedRevision};
use super::{
    GivenOrder, ImportedProject, ImportedRevision, Notes, Request, UNNAMED_PROJECT,
    UNNAMED_REVISION, revision,
};
use crate::study::{Granularity, Study, Suite};

const MAX_FOLDER_DEPTH: usize = 12;
/// The tools' own folders, which name no revision.
const TOOL_FOLDERS: [&str; 2] = [".ekstazi", ".starts"];

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The name that a folder gives to a project or a revision. A home folder gives none.
fn folder_name(folder: &Path) -> Option<String> {
    if folder.file_name().is_none() || homes::is_home(folder) {
        return None;
    }
    Some(file_name(folder))
}

/// The path itself if it is a file, or else the wanted files beneath it, by name.
pub fn files(path: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    if !path.metadata().with_context(|| format!("cannot open {}", path.display()))?.is_dir() {
        ensure!(path.is_file(), "{} is no ordinary file", path.display());
        return Ok(vec![path.into()]);
    }
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    // macOS leaves a `._` file beside each when it packs or copies a folder.
    for entry in
        walk.filter_entry(|it| it.file_name() != ".git" && !file_name(it.path()).starts_with("._"))
    {
        let entry = entry?;
        if entry.path().is_file() && is_wanted(entry.path()) {
            ensure!(
                entry.depth() <= MAX_FOLDER_DEPTH,
                "{} lies deeper than the limit of {MAX_FOLDER_DEPTH} folders; give a folder nearer to it",
                entry.path().display()
            );
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

pub fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|own| wanted.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// The files of one revision.
pub struct Snapshot {
    /// The revision's name, which is its full id if there is a repository.
    pub name: String,
    /// The first path that was given for it, as it was given.
    path: PathBuf,
    /// The folder that holds it, as an absolute path.
    pub folder: PathBuf,
    pub files: Vec<PathBuf>,
}

impl Snapshot {
    /// Refuses a folder that holds several revisions, such as `r1` and `r2`, which would be merged
    /// into one. They differ from modules and shards in that most tests lie in more than one.
    pub fn check_is_one_revision<'a>(
        &self,
        request: &Request,
        tests_with_files: impl Iterator<Item = (&'a str, &'a Path)>,
    ) -> Result<()> {
        let mut subfolders: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for (test, file) in tests_with_files {
            let below = file.parent().and_then(|folder| folder.strip_prefix(&self.path).ok());
            let subfolder = below.and_then(|folder| folder.iter().next()).unwrap_or_default();
            subfolders.entry(test).or_default().insert(subfolder.to_string_lossy().into_owned());
        }
        let is_repeated = |names: &&BTreeSet<String>| {
            names.iter().zip(names.iter().skip(1)).any(|(a, b)| order::are_numbered_alike(a, b))
        };
        let repeated = subfolders.values().filter(is_repeated).count();
        ensure!(
            request.commit.is_some() || 2 * repeated <= subfolders.len(),
            "{} holds the same tests in several numbered folders; give each of those, or --commit if they are of one revision",
            self.path.display()
        );
        Ok(())
    }
}

/// Groups the wanted files by revision, oldest first. `what` names those files for a message.
pub fn snapshots(
    request: &Request,
    study: &Study,
    what: &str,
    is_wanted: &dyn Fn(&Path) -> bool,
    notes: &mut Notes,
) -> Result<Vec<Snapshot>> {
    let (paths, arrival) = match revisions_in_lone_folder(request, is_wanted)? {
        Some(paths) => (paths, Arrival::Folder),
        None => (request.paths.clone(), Arrival::Arguments),
    };
    let mut snapshots: Vec<Snapshot> = Vec::new();
    for path in paths {
        let files = files(&path, is_wanted)?;
        ensure!(!files.is_empty(), "{} holds no {what}", path.display());
        let (name, folder) = revision_of(request, &path)?;
        let Some(same) = snapshots.iter_mut().find(|known| known.name == name) else {
            snapshots.push(Snapshot { name, path, folder, files });
            continue;
        };
        ensure!(
            same.folder == folder || request.commit.is_some(),
            "two folders are named for {name:?}, and a folder names its revision: give the folders above them, or --commit"
        );
        for file in files {
            if !same.files.contains(&file) {
                same.files.push(file);
            }
        }
    }

    let revisions: Vec<UnorderedRevision<'_>> = snapshots
        .iter()
        .map(|it| UnorderedRevision { name: &it.name, path: Some(&it.path), time: None })
        .collect();
    let project = request.project_in(study, None, snapshots.iter().map(|it| &*it.name));
    let order = order::oldest_first(request, project, &revisions, arrival, notes)?;
    let mut unordered: Vec<Option<Snapshot>> = snapshots.into_iter().map(Some).collect();
    Ok(order.into_iter().filter_map(|index| unordered[index].take()).collect())
}

/// The name of the revision that a path is of, and the folder that holds that revision.
fn revision_of(request: &Request, path: &Path) -> Result<(String, PathBuf)> {
    let path =
        if path.file_name().is_some() { std::path::absolute(path)? } else { path.canonicalize()? };
    let can_name = |it: &&Path| it.is_dir() && !TOOL_FOLDERS.contains(&&*file_name(it));
    let folder = path.ancestors().find(can_name).unwrap_or(&path).to_owned();
    let name = match &request.commit {
        Some(commit) => commit.clone(),
        None if path.is_file() && is_commit_id(&file_stem(&path)) => file_stem(&path),
        None => folder_name(&folder).unwrap_or(UNNAMED_REVISION.into()),
    };
    Ok((commit_ids::normalised(&request.resolve(&name)?), folder))
}

/// A lone folder stands for the folders or files in it that are named like commits, or as
/// `--revisions` names them. Returns `None` if the paths stand for themselves.
fn revisions_in_lone_folder(
    request: &Request,
    is_wanted: &dyn Fn(&Path) -> bool,
) -> Result<Option<Vec<PathBuf>>> {
    let ([folder], None) = (&request.paths[..], &request.commit) else { return Ok(None) };
    if !folder.is_dir() {
        return Ok(None);
    }
    let names_revision = |path: &PathBuf| {
        if path.is_file() {
            return is_commit_id(&file_stem(path)) && !is_commit_id(&file_name(folder));
        }
        let name = file_name(path);
        is_commit_id(&name)
            || matches!(&request.order, Some(GivenOrder::Listed(list)) if list.contains(&name))
    };
    let (mut revisions, mut others) = (Vec::new(), Vec::new());
    for entry in WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_dir() || is_wanted(&path) {
            if names_revision(&path) { revisions.push(path) } else { others.push(path) }
        }
    }
    if revisions.is_empty() {
        return Ok(None);
    }
    for other in others.iter().filter(|it| it.is_dir() && file_name(it) != ".git") {
        ensure!(
            files(other, is_wanted)?.is_empty(),
            "{} is not named like a commit, as {} beside it is; give the folder of each revision, or --commit if all are of one",
            other.display(),
            file_name(&revisions[0])
        );
    }
    Ok(Some(revisions))
}

/// By default, a project is named after the folder above its first revision's.
pub fn project_name(snapshots: &[Snapshot]) -> String {
    let above = snapshots.first().and_then(|first| first.folder.parent());
    above.and_then(folder_name).unwrap_or(UNNAMED_PROJECT.into())
}

impl ImportedProject {
    /// For a tool that keeps a checksum of each file that a test uses.
    pub(super) fn of_checksums(
        request: &Request,
        snapshots: &[Snapshot],
        read: fn(&Snapshot) -> Result<ImportedRevision>,
    ) -> Result<Self> {
        let suite = request.new_suite(None, Some(Granularity::Files), &request.by_files());
        Ok(Self::of(snapshots, suite, snapshots.iter().map(read).collect::<Result<_>>()?))
    }

    pub(super) fn of(snapshots: &[Snapshot], suite: Suite, steps: Vec<ImportedRevision>) -> Self {
        Self {
            name: project_name(snapshots),
            revisions: snapshots.iter().map(|it| revision(&it.name)).collect(),
            suites: vec![(suite, steps)],
            ..Self::default()
        }
    }
}
