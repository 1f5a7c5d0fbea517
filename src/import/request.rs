//! What the user asks of an import.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::commit_ids::CommitIndex;
use crate::history::History;
use crate::study::{Granularity, ImportSource, Project, Study, Suite, SuiteOrigin, Technique};

/// The cure with which many refusals end.
pub const OTHER_PROJECT: &str = "or another --project";

/// What the user asks of one import.
pub struct Request {
    pub source: ImportSource,
    pub paths: Vec<PathBuf>,
    /// The one revision that all the paths are of.
    pub commit: Option<String>,
    pub project: Option<String>,
    pub suite: Option<String>,
    pub technique: Option<Technique>,
    pub history: Option<History>,
    pub order: Option<GivenOrder>,
    /// Whether it may overwrite outcomes, durations and selections that the study has.
    pub replaces: bool,
}

/// The user's word on the order of the revisions.
pub enum GivenOrder {
    /// The paths, or the rows of a table, are oldest first.
    AsTheyCome,
    /// These names are oldest first. They may include revisions that the import lacks.
    Listed(Vec<String>),
}

/// What the user should know of an import that succeeds.
pub type Notes = Vec<String>;

impl Request {
    pub fn new_suite(
        &self,
        name: Option<&str>,
        granularity: Option<Granularity>,
        derived: &[Technique],
    ) -> Suite {
        let name = self.suite.as_deref().or(name).unwrap_or(Suite::OWN);
        let origin = SuiteOrigin::Imported(self.source);
        Suite { granularity, limited_to: Some(derived.to_vec()), ..Suite::new(name, origin) }
    }

    /// The full id of a revision if there is a repository, and otherwise the name as it is.
    pub fn resolve(&self, name: &str) -> Result<String> {
        let Some(history) = &self.history else { return Ok(name.into()) };
        history.resolve(name).context(
            "with --repo, each revision must be named as git knows it; --commit names a single one",
        )
    }

    /// The project that the user or the files name, or else the first with one of the revisions.
    pub fn project_in<'s, 'r>(
        &self,
        study: &'s Study,
        name_in_files: Option<&str>,
        revisions: impl Iterator<Item = &'r str> + Clone,
    ) -> Option<&'s Project> {
        if let Some(name) = self.project.as_deref().or(name_in_files) {
            return study.projects.iter().find(|project| project.name == name);
        }
        study.projects.iter().find(|project| {
            let known = CommitIndex::of_project(project);
            revisions.clone().any(|id| !matches!(known.find(id), Ok(None)))
        })
    }

    /// The technique that checksums give.
    pub fn by_files(&self) -> [Technique; 1] {
        [self.technique.unwrap_or(Technique::FILE)]
    }
}
