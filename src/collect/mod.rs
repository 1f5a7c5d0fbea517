//! Replays a history and records it in a study.

mod commits;
mod external_suites;
mod languages;
mod replay;
mod resume;
mod settings;
mod setup;
mod shard;
mod system;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use commits::{add_working_tree, generate};
pub use external_suites::generated_tests::{GeneratedTestsDir, generated_root_of};
pub use languages::c::INPUTS_SCOPE;
use languages::java;
pub use languages::java::grouping::group;
pub use languages::java::major_version;
pub use languages::java::releases::artifacts::Artifacts;
use languages::java::releases::collection;
pub use languages::java::releases::collection::Releases;
pub use languages::java::releases::repair_pairs::{Pair, repair};
pub use languages::snapshot::normalised;
pub use settings::fingerprint::Fingerprint;
pub use settings::placeholders::Placeholder;
pub use settings::saved::SavedSettings;
pub use settings::suite_spec::{SuiteSettings, SuiteSpec};
pub use settings::{Config, Paths, placed};
pub use system::process::check_interrupt;
pub use system::sandbox::ensure_sandbox_works;
pub use system::wildcards::expand as expand_wildcards;
use system::workspace::Workspace;

use crate::history::Window;
use crate::store::Writer;
use crate::study::{Digest, Project, ProjectKind, Shard, Suite};
use crate::text;

/// As in Paydar and Azamnouri (2019).
pub const DEFAULT_RERUNS: u32 = 10;

pub struct Request {
    pub study: PathBuf,
    /// The folder of the generated tests.
    pub generated_root: PathBuf,
    pub project: String,
    pub config: Config,
    /// The suites to record beside the project's own.
    pub suite_specs: Vec<SuiteSpec>,
    pub jobs: usize,
    pub reruns: Option<u32>,
    /// Whether the tests that are not selected run too.
    pub verifies: bool,
    /// Whether a project may go on with other settings.
    pub forces: bool,
    pub shard: Option<Shard>,
    /// Whether generators and the planned suites run unconfined.
    pub is_sandbox_off: bool,
}

pub struct Commits {
    /// A folder or a URL.
    pub repository: String,
    pub window: Window,
    /// With this, `repository` is a plain folder, and each folder in here is a version of it.
    pub versions: Option<PathBuf>,
}

pub enum Revisions {
    Commits(Commits),
    Releases(Releases),
}

impl Request {
    /// Refuses if the planned suites need a sandbox that this machine cannot give.
    pub fn ensure_confinable(&self) -> Result<()> {
        if self.suite_specs.is_empty() || self.is_sandbox_off {
            return Ok(());
        }
        ensure_sandbox_works()
    }

    /// By index: the project's own, and those that are planned.
    fn wanted_suites(&self, project: &Project) -> Vec<usize> {
        let is_planned =
            |index: usize| self.suite_specs.iter().any(|it| it.name == project.suites[index].name);
        (0..project.suites.len()).filter(|index| *index == 0 || is_planned(*index)).collect()
    }

    /// `purpose` tells apart the runs that may work for one study at the same time.
    fn workspace(&self, purpose: &str) -> Result<Workspace> {
        let study = std::path::absolute(&self.study)?;
        let key =
            [study.as_os_str().as_encoded_bytes(), self.project.as_bytes(), purpose.as_bytes()];
        Workspace::open(Digest::of_all(key.map(Digest::of)))
    }
}

impl Revisions {
    /// For a project that the user does not name.
    pub fn name(&self) -> String {
        match self {
            Self::Commits(commits) => project_name(&commits.repository),
            Self::Releases(Releases::Tags { repository, .. }) => {
                project_name(repository) + "-releases"
            }
            Self::Releases(Releases::Artifacts(artifacts)) => {
                format!("{}-releases", artifacts.name)
            }
        }
    }
}

/// Returns the project as the study now holds it.
pub fn collect(request: &Request, revisions: &Revisions) -> Result<Project> {
    request.ensure_confinable()?;
    let name = request.project.clone();
    let existed = request.study.exists();
    let mut writer = Writer::open(&request.study)?;
    let mut study = writer.load()?;
    let stored = study.projects.extract_if(.., |project| project.name == name).next();
    let mut project = Project { name, ..Project::default() };
    match stored {
        Some(stored) if has_tests(&stored) => project = stored,
        // All that it shows is that the settings were wrong, so it makes way for a new attempt.
        Some(_) => writer.remove(&project.name)?,
        None => {}
    }

    let kind = match revisions {
        Revisions::Releases(_) => ProjectKind::Releases,
        Revisions::Commits(Commits { versions: Some(_), .. }) => ProjectKind::Variants,
        Revisions::Commits(_) => ProjectKind::Commits,
    };
    ensure!(
        !has_tests(&project) || project.kind == kind,
        "the study holds {}s of {}; give its {}s another name with --project",
        project.revision_noun(),
        project.name,
        kind.revision_noun(),
    );
    project.kind = kind;

    let before = extent(&project);
    let result = match revisions {
        Revisions::Commits(wanted) => commits::extend(request, wanted, &mut writer, &mut project),
        Revisions::Releases(releases) => {
            collection::extend(request, releases, &mut writer, &mut project)
        }
    };
    // What went wrong first says more than whatever fails in tidying up.
    if result.is_err() && !has_tests(&project) && writer.remove(&project.name).is_ok() && !existed {
        drop(writer);
        let _ = std::fs::remove_file(&request.study);
    }
    // A command that adds nothing may have had any settings.
    let stored = (has_tests(&project) && extent(&project) > before)
        .then(|| SavedSettings::store(request, revisions))
        .transpose();
    result.and(stored.context("cannot note the settings beside the study")).map(|_| project)
}

/// Its index. It is added if it is new.
fn suite_for(project: &mut Project, spec: &SuiteSpec) -> Result<usize> {
    let Some(index) = project.suites.iter().position(|suite| suite.name == spec.name) else {
        project.suites.push(Suite::new(&spec.name, spec.suite_origin()));
        return Ok(project.suites.len() - 1);
    };
    let Suite { name, origin, .. } = &project.suites[index];
    ensure!(
        *origin == spec.suite_origin(),
        "the study has a suite {name} of another kind, {}",
        origin.kind()
    );
    Ok(index)
}

/// Grows with each revision of each suite.
fn extent(project: &Project) -> usize {
    project.suites.iter().map(|suite| suite.recorded + suite.tests_by_release.len()).sum()
}

fn has_tests(project: &Project) -> bool {
    let has_any =
        |suite: &Suite| !suite.tests_by_release.is_empty() || suite.tests.names().len() > 0;
    project.suites.iter().any(has_any)
}

fn log_excerpt(log: &str) -> String {
    let excerpt: Vec<String> =
        log.lines().take(8).map(|line| format!("    {}", text::cut_end(line, 300))).collect();
    let advice = java::advice(log).map(|advice| format!("\n{advice}")).unwrap_or_default();
    format!("Its log begins:\n{}{advice}", excerpt.join("\n"))
}

/// The last part of a path or URL.
fn project_name(repository: &str) -> String {
    let resolved = Path::new(repository).canonicalize().map(|path| path.display().to_string());
    let whole = resolved.unwrap_or_else(|_| crate::secrets::without_credentials(repository));
    let parts = whole.rsplit(['/', '\\', ':']).map(|part| part.trim_end_matches(".git"));
    parts.into_iter().find(|part| !part.is_empty()).unwrap_or("project").into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_project_is_named_after_its_repository() {
        for source in [
            "https://example.invalid/a/tally.git/",
            "git@example.invalid:tally",
            "no/tally/.git",
            "https://example.invalid/tally.git?token=a/b",
            "https://me:secret@tally",
        ] {
            assert_eq!(super::project_name(source), "tally");
        }
    }
}
