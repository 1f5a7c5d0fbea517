//! One collection from start to end: open the study, extend a project, and save the settings.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::commits;
use super::languages::releases::Artifact;
use super::languages::releases::collection::{self as release_collection, Releases};
use super::request::{Commits, Request};
use super::resume::has_tests;
use super::settings::saved::{SavedSettings, absolute_or_given};
use crate::history::{is_url, public_source};
use crate::store::Writer;
use crate::study::{Project, ProjectKind};

/// The revisions that a collection is of.
pub enum Revisions {
    Commits(Commits),
    Releases(Releases),
}

impl Revisions {
    /// The name of a project that the user does not name.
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

    fn project_kind(&self) -> ProjectKind {
        match self {
            Self::Releases(_) => ProjectKind::Releases,
            Self::Commits(Commits { versions: Some(_), .. }) => ProjectKind::Variants,
            Self::Commits(_) => ProjectKind::Commits,
        }
    }

    /// Notes where the revisions come from, in a form that holds in any working folder.
    fn note_source_in(&self, saved: &mut SavedSettings) {
        match self {
            Self::Commits(commits) => {
                saved.repository = Some(lasting_source(&commits.repository));
                saved.versions = commits.versions.as_deref().map(absolute_or_given);
            }
            Self::Releases(Releases::Tags { repository, .. }) => {
                saved.repository = Some(lasting_source(repository));
            }
            Self::Releases(Releases::Artifacts(artifacts)) => {
                for (name, artifact) in &artifacts.releases {
                    saved.releases.push(match artifact {
                        Artifact::Maven(coordinates) => coordinates.clone(),
                        Artifact::Jar(path) => {
                            format!("{name}={}", absolute_or_given(path).display())
                        }
                    });
                }
            }
        }
    }
}

/// Adds to the study what it lacks of these revisions. Returns the project as it is then stored.
pub fn collect(request: &Request, revisions: &Revisions) -> Result<Project> {
    request.ensure_confinable()?;
    let name = request.project.clone();
    let study_existed = request.study.exists();
    let mut writer = Writer::open(&request.study)?;
    let mut study = writer.load()?;
    let stored = study.projects.extract_if(.., |project| project.name == name).next();
    let mut project = Project { name, ..Project::default() };
    match stored {
        Some(stored) if has_tests(&stored) => project = stored,
        // A project without tests only shows that the settings were wrong. It is begun anew.
        Some(_) => writer.remove(&project.name)?,
        None => {}
    }

    let kind = revisions.project_kind();
    ensure!(
        !has_tests(&project) || project.kind == kind,
        "the study holds {}s of {}; give its {}s another name with --project",
        project.revision_noun(),
        project.name,
        kind.revision_noun(),
    );
    project.kind = kind;

    let recorded_before = recorded_revisions(&project);
    let extended = match revisions {
        Revisions::Commits(wanted) => commits::extend(request, wanted, &mut writer, &mut project),
        Revisions::Releases(releases) => {
            release_collection::extend(request, releases, &mut writer, &mut project)
        }
    };
    if extended.is_err() && !has_tests(&project) {
        // Errors in tidying up are left out, because what went wrong first says more.
        let is_removed = writer.remove(&project.name).is_ok();
        if is_removed && !study_existed {
            drop(writer);
            let _ = std::fs::remove_file(&request.study);
        }
        return extended.map(|()| project);
    }
    // The settings are saved even after an error, but only if something was recorded with them.
    let mut saved = Ok(());
    if has_tests(&project) && recorded_revisions(&project) > recorded_before {
        saved = save_settings(request, revisions);
    }
    extended?;
    saved.context("cannot save the settings beside the study")?;
    writer.summarise(&project)?;
    Ok(project)
}

fn save_settings(request: &Request, revisions: &Revisions) -> Result<()> {
    let mut saved = SavedSettings::of(&request.settings);
    revisions.note_source_in(&mut saved);
    saved.store(&request.generated_root, &request.project)
}

/// The number of recorded revisions, summed over the suites.
fn recorded_revisions(project: &Project) -> usize {
    project.suites.iter().map(|suite| suite.recorded + suite.tests_by_release.len()).sum()
}

/// A URL without its credentials, or the absolute path of a folder.
fn lasting_source(repository: &str) -> String {
    if is_url(repository) {
        public_source(repository)
    } else {
        absolute_or_given(Path::new(repository)).display().to_string()
    }
}

/// The last part of a path or URL.
fn project_name(repository: &str) -> String {
    let resolved = Path::new(repository).canonicalize().map(|path| path.display().to_string());
    let whole = resolved.unwrap_or_else(|_| crate::secrets::without_credentials(repository));
    let mut parts = whole.rsplit(['/', '\\', ':']).map(|part| part.trim_end_matches(".git"));
    parts.find(|part| !part.is_empty()).unwrap_or("project").into()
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
