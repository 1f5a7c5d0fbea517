//! Other tools' data. A module for each format reads it into an [`ImportedProject`], which `apply`
//! adds to a study. docs/importing.md says what each format can answer.

mod apply;
mod checksums;
mod commit_ids;
mod formats;
mod input;
mod names;
mod order;
mod suite_update;
#[cfg(test)]
pub mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use commit_ids::CommitIndex;
use formats::{coverage, coverage_py, csv_import, ekstazi, finerts, junit, lcov, starts};

use crate::history::History;
use crate::study::{
    Cause, Dependency, Digest, Granularity, ImportSource, ImportedSelection, Name, Outcome,
    Project, Reruns, Revision, Run, Study, Suite, SuiteOrigin, Technique,
};

/// The names of a project and of a revision for which the files give none.
const UNNAMED_PROJECT: &str = "imported";
const UNNAMED_REVISION: &str = "current";
/// The cure with which many refusals end.
const OTHER_PROJECT: &str = "or another --project";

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

/// What the files say of one project.
#[derive(Default)]
struct ImportedProject {
    name: String,
    /// Whether the files give that name. If they do not, the import goes into the project that has
    /// its first revision, if there is one.
    is_named: bool,
    description: Option<String>,
    is_for_teaching: bool,
    /// They are oldest first, and have no baselines yet.
    revisions: Vec<Revision>,
    /// Each suite is empty, and comes with what the files say of it at each of the revisions.
    suites: Vec<(Suite, Vec<ImportedRevision>)>,
}

/// What the files say of one suite at one revision.
#[derive(Clone, Default)]
struct ImportedRevision {
    tests: BTreeMap<Name, ImportedTest>,
    /// Whether a test that it does not name is gone.
    lists_every_test: bool,
    /// How dependencies stand, where that does not follow from the tests' own checksums.
    states: BTreeMap<Dependency, Option<Digest>>,
    selections: BTreeMap<Technique, ImportedSelection>,
    /// Whether its selections follow from a comparison with the revision before it in the import.
    is_compared_with_previous: bool,
    /// By test and case.
    retries: BTreeMap<(Name, Name), Reruns>,
}

/// What the files say of one test at one revision. What they leave open stays as it was.
#[derive(Clone, Default)]
struct ImportedTest {
    run: Option<Box<Run>>,
    uses: Option<UsedDependencies>,
}

/// A test's dependencies, each with its checksum if it has one and exists.
type UsedDependencies = BTreeMap<Dependency, (Cause, Option<Digest>)>;

fn unknown_run() -> Run {
    Run { outcome: Outcome::Unknown, duration_ms: None, cases: None, message: None, trace: None }
}

fn revision(id: &str) -> Revision {
    Revision { id: id.into(), built: true, ..Revision::default() }
}

impl Request {
    fn new_suite(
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
    fn resolve(&self, name: &str) -> Result<String> {
        let Some(history) = &self.history else { return Ok(name.into()) };
        history.resolve(name).context(
            "with --repo, each revision must be named as git knows it; --commit names a single one",
        )
    }

    /// The project that the user or the files name, or else the first with one of the revisions.
    fn project_in<'s, 'r>(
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
    fn by_files(&self) -> [Technique; 1] {
        [self.technique.unwrap_or(Technique::FILE)]
    }
}

/// After an error the study must be dropped. Returns the indexes of the projects that it added to.
pub fn import(request: &Request, study: &mut Study, notes: &mut Notes) -> Result<Vec<usize>> {
    let projects = match request.source {
        ImportSource::Ekstazi => vec![ekstazi::read(request, study, notes)?],
        ImportSource::Starts => vec![starts::read(request, study, notes)?],
        ImportSource::CoveragePy => {
            vec![coverage::read(request, study, &coverage_py::FORMAT, notes)?]
        }
        ImportSource::Lcov => vec![coverage::read(request, study, &lcov::FORMAT, notes)?],
        ImportSource::Junit => vec![junit::read(request, study, notes)?],
        ImportSource::FineRts => finerts::read(request)?,
        ImportSource::Csv => csv_import::read(request, study, notes)?,
    };
    anyhow::ensure!(
        projects.len() == 1 || request.project.is_none(),
        "--project names one project, and these files hold {}",
        projects.len()
    );
    projects.into_iter().map(|it| apply::add_project(request, it, study, notes)).collect()
}
