//! Repositories and their commits. The only place that knows git.

mod ancestry;
mod checkout;
mod diff;
mod excerpt;
mod filters;
mod folders;
mod remote;
mod stand_ins;
mod submodules;
mod tags;
mod tree;
mod window;
mod working_tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
pub use checkout::file_within;
pub use excerpt::{Excerpt, OTHER_CHANGES, Share, TrackedFile};
pub use folders::restore_versions;
use git2::{Commit, ErrorClass, ErrorCode, Repository};
pub use remote::{is_url, mirror, public_source, remove_clones_with_credentials};
pub use tags::version_order;
pub use tree::{WorkTree, restore_files};
pub use window::Window;

use crate::study::Project;

/// A git repository, opened at the project's folder.
pub struct History {
    repository: Repository,
    /// The project's folder within the repository; empty for the whole of it.
    subfolder: PathBuf,
    /// For a history made from folders: the name and the commit of each, the base first.
    folders: Vec<(String, String)>,
    /// For the repository of a package: the commit that stands in for each id of the study.
    stand_ins: BTreeMap<String, String>,
}

impl History {
    pub fn open(folder: &Path) -> Result<Self> {
        // It may be a mistyped URL.
        let shown = crate::secrets::mask(&folder.to_string_lossy());
        let folder = folder.canonicalize().with_context(|| format!("cannot open {shown}"))?;
        if !folder.is_dir() {
            bail!("{shown} is a file, not a git repository");
        }
        let repository = Repository::discover(&folder).map_err(|error| {
            let unsupported = ["refstorage", "objectformat", "sha256"];
            if unsupported.iter().any(|word| error.message().to_lowercase().contains(word)) {
                anyhow!(
                    "{shown} uses reftable or SHA-256, which rtscope cannot read; for reftable, \
                     make a copy with `git clone --ref-format=files`"
                )
            } else if error.code() == ErrorCode::NotFound {
                anyhow!("{shown} is not a git repository; give the folder of a clone, or its URL")
            } else {
                anyhow!("cannot open the repository {shown}: {}", error.message())
            }
        })?;
        let top = repository.workdir().map(Path::canonicalize).transpose()?;
        let inside = top.and_then(|top| Some(folder.strip_prefix(top).ok()?.to_owned()));
        let subfolder = inside.filter(|path| !path.starts_with(".git")).unwrap_or_default();
        let stand_ins = stand_ins::stand_ins(&repository)?;
        let history = Self { repository, subfolder, folders: Vec::new(), stand_ins };
        if !history.subfolder.as_os_str().is_empty() && !history.tracks_subfolder() {
            bail!("{shown} is not a git repository, nor part of the one that it lies in");
        }
        Ok(history)
    }

    fn tracks_subfolder(&self) -> bool {
        let tree = self.repository.head().and_then(|head| head.peel_to_tree());
        tree.and_then(|tree| tree.get_path(&self.subfolder)).is_ok()
    }

    pub fn subfolder(&self) -> &Path {
        &self.subfolder
    }

    fn commit(&self, name: &str) -> Result<Commit<'_>> {
        let found = self
            .repository
            .revparse_single(self.commit_id(name))
            .and_then(|found| found.peel_to_commit());
        found.map_err(|error| match error.code() {
            ErrorCode::Ambiguous => anyhow!("{name:?} is the start of more than one commit id"),
            _ if name == "HEAD" => anyhow!("the repository has no commits on its current branch"),
            _ if self.repository.is_shallow() => anyhow!("{name:?} is not there: {SHALLOW}"),
            _ => anyhow!("the repository has no commit {name:?}"),
        })
    }

    /// The full id of anything that git can name.
    pub fn resolve(&self, name: &str) -> Result<String> {
        Ok(self.id_of(&self.commit(name)?))
    }

    /// The id under which a study knows the commit. A stand-in has that of its original.
    fn id_of(&self, commit: &Commit<'_>) -> String {
        let id = commit.id().to_string();
        let replaced = self.stand_ins.iter().find(|(_, stand_in)| **stand_in == id);
        replaced.map_or(id, |(original, _)| original.clone())
    }

    pub fn subject(&self, id: &str) -> Result<String> {
        let commit = self.commit(id)?;
        Ok(String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned())
    }

    pub fn time(&self, id: &str) -> Result<Option<i64>> {
        Ok(self.folders.is_empty().then_some(self.commit(id)?.time().seconds()))
    }

    /// Whether the project's folder holds a file of that name at the commit.
    pub fn has_file(&self, id: &str, name: &str) -> Result<bool> {
        let tree = self.commit(id)?.tree().map_err(explain)?;
        Ok(tree.get_path(&self.subfolder.join(name)).is_ok())
    }

    /// Whether the project has a file at that commit for whose path `is_it` holds.
    pub fn has_path(&self, id: &str, is_it: impl Fn(&str) -> bool) -> Result<bool> {
        let is_own = |path: &str| Path::new(path).starts_with(&self.subfolder);
        Ok(self.contents(id)?.keys().any(|path| is_own(path) && is_it(path)))
    }

    pub fn descends_from(&self, id: &str, ancestor: &str) -> Result<bool> {
        let (id, ancestor) = (self.commit(id)?.id(), self.commit(ancestor)?.id());
        Ok(self.repository.graph_descendant_of(id, ancestor)?)
    }

    /// Brings subjects and diffs back to a project. False if its commits are not here.
    pub fn restore_source(&self, project: &mut Project) -> Result<bool> {
        let ids: Vec<String> = project.revisions.iter().map(|r| r.id.clone()).collect();
        if project.is_of_releases() || ids.iter().any(|id| self.commit(id).is_err()) {
            return Ok(false);
        }
        for revision in &mut project.revisions {
            revision.subject = Some(self.subject(&revision.id)?);
            let Some(baseline) = revision.baseline else { continue };
            let all = self.changed_files(&ids[baseline], &revision.id)?;
            if revision.files.is_empty() {
                // An import may have had no repository.
                revision.files.clone_from(&all);
            }
            for fresh in all {
                if let Some(file) = revision.files.iter_mut().find(|file| file.path == fresh.path) {
                    file.patch = fresh.patch;
                }
            }
        }
        Ok(true)
    }
}

const SHALLOW: &str =
    "the repository is a shallow clone; get its history with `git fetch --unshallow`";

fn explain(error: git2::Error) -> anyhow::Error {
    if error.class() == ErrorClass::Odb && error.code() == ErrorCode::NotFound {
        return anyhow!(
            "the repository lacks some of its files' content, as a partial clone does; \
             clone it again without `--filter`"
        );
    }
    anyhow!("{}", error.message())
}
