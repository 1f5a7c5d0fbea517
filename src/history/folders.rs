//! A base and its versions, each a folder, as the commits of a scratch repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use git2::{IndexAddOption, Oid, Repository, Signature, Time};
use walkdir::WalkDir;

use super::{History, version_order};
use crate::study::{ChangedFile, Digest, Name, Position, Project};
use crate::text;

const BASE: &str = "base";
const SEARCH_DEPTH: usize = 4;

impl History {
    /// Makes a repository at `scratch`, with a commit for the base and one for each folder within
    /// `versions`.
    pub fn of_folders(base: &Path, versions: &Path, scratch: &Path) -> Result<Self> {
        Repository::init_bare(scratch)?;
        // Files are taken byte for byte, whatever the user's own settings for git say.
        fs::write(scratch.join("info/attributes"), "* -text -ident -filter\n")?;
        let repository = Repository::open_bare(scratch)?;
        let mut history = Self {
            repository,
            subfolder: PathBuf::new(),
            folders: Vec::new(),
            stand_ins: Default::default(),
        };
        let base =
            base.canonicalize().with_context(|| format!("cannot open {}", base.display()))?;
        ensure!(
            base.is_dir(),
            "{} is a file; the base is the folder that holds it",
            base.display()
        );
        let versions = versions_in(versions, &base)?;
        for (name, folder) in [(BASE.into(), base.clone())].into_iter().chain(versions.clone()) {
            // The base may be the folder around its versions, or around the scratch repository.
            let others = versions.iter().map(|it| &*it.1).chain([scratch]);
            let others: Vec<&Path> =
                others.filter_map(|it| it.strip_prefix(&folder).ok()).collect();
            let is_left_out = |path: &Path| {
                others.iter().any(|it| it.components().next().is_some() && path.starts_with(it))
            };
            let id = history
                .import(&folder, &is_left_out)
                .with_context(|| format!("cannot read {}", folder.display()))?;
            history.folders.push((name, id.to_string()));
        }
        Ok(history)
    }

    fn import(&self, folder: &Path, is_left_out: &dyn Fn(&Path) -> bool) -> Result<Oid> {
        let repository = Repository::open_bare(self.repository.path())?;
        repository.set_workdir(folder, false)?;
        let mut index = repository.index()?;
        let mut choose = |path: &Path, _: &[u8]| i32::from(is_left_out(path));
        index.add_all(["*"], IndexAddOption::FORCE, Some(&mut choose))?;
        let tree = repository.find_tree(index.write_tree()?)?;
        let subject = match self.folders.first() {
            None => "The base".into(),
            Some((_, base)) => {
                let base = repository.find_commit(base.parse()?)?.tree()?;
                let diff = repository.diff_tree_to_tree(Some(&base), Some(&tree), None)?;
                let paths = diff
                    .deltas()
                    .filter_map(|it| Some(it.new_file().path()?.display().to_string()));
                match &paths.collect::<Vec<_>>()[..] {
                    [] => "The same as the base".into(),
                    paths @ ([_] | [_, _] | [_, _, _]) => {
                        format!("Differs in {}", text::enumerate(paths))
                    }
                    paths => format!("Differs in {} files", paths.len()),
                }
            }
        };
        let author = Signature::new("rtscope", "rtscope@example.invalid", &Time::new(0, 0))?;
        Ok(repository.commit(None, &author, &author, &subject, &tree, &[])?)
    }

    /// Judged by their sizes, so that further files in the folders do not matter.
    fn has_diffs_of(&self, project: &Project) -> Result<bool> {
        for revision in project.revisions.iter().skip(1) {
            let fresh = self.changed_files(BASE, &revision.id)?;
            let is_there = |file: &ChangedFile| {
                fresh.iter().any(|it| it.path == file.path && it.line_counts == file.line_counts)
            };
            if !revision.files.iter().all(is_there) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn folder_names(&self) -> Vec<String> {
        self.folders.iter().map(|(name, _)| name.clone()).collect()
    }

    /// What git calls the revision.
    pub fn commit_id<'a>(&'a self, name: &'a str) -> &'a str {
        if let Some(stand_in) = self.stand_ins.get(name) {
            return stand_in;
        }
        self.folders.iter().find(|it| it.0 == name).map_or(name, |it| &it.1)
    }

    /// Changes with any file of these folders. `None` if one of them is gone.
    pub fn content_of<'n>(&self, names: impl Iterator<Item = &'n str>) -> Option<Digest> {
        let trees = names.map(|name| Some(self.commit(name).ok()?.tree_id()));
        Some(Digest::of_all(trees.collect::<Option<Vec<Oid>>>()?))
    }
}

/// Brings subjects and diffs back to a project of versions. Its base and the folder around its
/// versions may lie anywhere near the top of `places`. Returns those two, if they are there.
pub fn restore_versions(places: &[PathBuf], project: &mut Project) -> Result<Option<[PathBuf; 2]>> {
    let walk = |place| {
        WalkDir::new(place)
            .max_depth(SEARCH_DEPTH)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|it| it.file_type().is_dir())
    };
    let folders: Vec<PathBuf> =
        places.iter().flat_map(walk).flatten().map(|it| it.into_path()).collect();
    let sources: Vec<Name> = project
        .program(Position::FIRST)
        .versions()
        .filter_map(|(_, it)| it.source_location.source.clone())
        .collect();
    let names: Vec<String> = project.revisions.iter().skip(1).map(|it| it.id.clone()).collect();
    for versions in
        folders.iter().filter(|folder| names.iter().all(|name| folder.join(name).is_dir()))
    {
        let is_version = |folder: &Path| names.iter().any(|name| versions.join(name) == folder);
        // A source that the build generates is in no folder.
        let has_source =
            |folder: &Path| sources.iter().any(|source| folder.join(&**source).is_file());
        for base in folders
            .iter()
            .filter(|folder| !names.is_empty() && has_source(folder) && !is_version(folder))
        {
            let scratch = tempfile::tempdir()?;
            let history = History::of_folders(base, versions, scratch.path())?;
            if history.has_diffs_of(project)? && history.restore_source(project)? {
                return Ok(Some([base.clone(), versions.clone()]));
            }
        }
    }
    Ok(None)
}

/// `v2` comes before `v10`.
fn versions_in(folder: &Path, base: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut all = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?
    {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && entry.path().is_dir() && entry.path().canonicalize()? != base {
            ensure!(name != BASE, "a version cannot be named {BASE}, as the base is");
            all.push((name, entry.path().canonicalize()?));
        }
    }
    ensure!(
        !all.is_empty(),
        "{} holds no folders; --versions names the folder around the versions",
        folder.display()
    );
    all.sort_by_cached_key(|(name, _)| (version_order(name), name.clone()));
    Ok(all)
}
