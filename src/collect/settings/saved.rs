//! How a project was collected. It names paths and may hold secrets, so it lies beside the study,
//! where only its owner can read it and git ignores it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::collect::external_suites::generated_tests::GeneratedTestsDir;
use crate::collect::languages::java::releases::Artifact;
use crate::collect::{Config, Releases, Request, Revisions};
use crate::history::{is_url, public_source};
use crate::settings_file;

/// Makes git ignore the recipe and its drafts, but not the generated tests beside them.
const IGNORE_RULES: &str = "# These may hold passwords.\n/_collected.toml*\n/.gitignore\n";

/// What `export --package` needs to know of a collection, and the study does not hold.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct SavedSettings {
    /// A folder, or a URL without credentials.
    pub repository: Option<String>,
    pub versions: Option<PathBuf>,
    /// As `collect` takes them: `NAME=JAR`, or coordinates.
    pub releases: Vec<String>,
    /// The folder of the settings file, where a C project's list and inputs may lie.
    pub settings_folder: Option<PathBuf>,
    /// Further files and folders of the repository that a package is to hold. The user adds them.
    pub package_also: Vec<PathBuf>,
    pub settings: Config,
}

impl SavedSettings {
    /// No suite's name begins so.
    pub const FILE: &str = "_collected.toml";

    pub fn read(generated_root: &Path, project: &str) -> Result<Option<Self>> {
        Self::read_in(&GeneratedTestsDir::of_project(generated_root, project).folder)
    }

    fn read_in(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(Self::FILE);
        let read = || settings_file::parse(&fs::read_to_string(&path)?);
        path.exists()
            .then(read)
            .transpose()
            .with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn store(request: &Request, revisions: &Revisions) -> Result<()> {
        let mut saved_settings = Self::of(request, revisions);
        let earlier = Self::read(&request.generated_root, &request.project)
            .ok()
            .flatten()
            .unwrap_or_default();
        saved_settings.package_also = earlier.package_also;
        // A suite may have been collected by an earlier command.
        for (name, suite) in earlier.settings.suites {
            saved_settings.settings.suites.entry(name).or_insert(suite);
        }
        saved_settings.write_in(
            &GeneratedTestsDir::of_project(&request.generated_root, &request.project).folder,
        )?;
        Self::protect_all(&request.generated_root)
    }

    /// Makes git ignore each project's recipe, and takes the credentials out of its URL.
    pub fn protect_all(generated_root: &Path) -> Result<()> {
        for entry in fs::read_dir(generated_root).into_iter().flatten().flatten() {
            let Ok(Some(mut saved_settings)) = Self::read_in(&entry.path()) else { continue };
            hide_from_git(&entry.path())?;
            let public = saved_settings.repository.as_deref().map(public_source);
            if public != saved_settings.repository {
                saved_settings.repository = public;
                saved_settings.write_in(&entry.path())?;
            }
        }
        Ok(())
    }

    fn write_in(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        hide_from_git(folder)?;
        // Shards write it at the same time. A temporary file is for its owner alone, and stays so.
        let mut draft = tempfile::Builder::new().prefix(Self::FILE).tempfile_in(folder)?;
        draft.write_all(settings_file::write(self)?.as_bytes())?;
        draft.persist(folder.join(Self::FILE))?;
        Ok(())
    }

    fn of(request: &Request, revisions: &Revisions) -> Self {
        let whole = |path: &Path| absolute(path).unwrap_or_else(|_| path.into());
        let source = |it: &String| {
            if is_url(it) { public_source(it) } else { whole(it.as_ref()).display().to_string() }
        };
        let mut saved_settings = Self { settings: request.config.clone(), ..Self::default() };
        saved_settings.settings.move_inputs(whole);
        saved_settings.settings_folder = request.config.c.as_ref().map(|c| c.home.clone());
        match revisions {
            Revisions::Commits(commits) => {
                saved_settings.repository = Some(source(&commits.repository));
                saved_settings.versions = commits.versions.as_deref().map(whole);
            }
            Revisions::Releases(Releases::Tags { repository, .. }) => {
                saved_settings.repository = Some(source(repository))
            }
            Revisions::Releases(Releases::Artifacts(artifacts)) => {
                let word = |(name, artifact): &(String, Artifact)| match artifact {
                    Artifact::Maven(coordinates) => coordinates.clone(),
                    Artifact::Jar(path) => format!("{name}={}", whole(path).display()),
                };
                saved_settings.releases = artifacts.releases.iter().map(word).collect();
            }
        }
        saved_settings
    }
}

/// The user may have rules of their own in the folder, which stay.
fn hide_from_git(folder: &Path) -> Result<()> {
    let path = folder.join(".gitignore");
    let rules = fs::read(&path).unwrap_or_default();
    if String::from_utf8_lossy(&rules).contains(SavedSettings::FILE) {
        return Ok(());
    }
    let separator = if rules.is_empty() { "" } else { "\n" };
    let file = fs::File::options().create(true).append(true).open(&path);
    let written =
        file.and_then(|mut file| file.write_all(format!("{separator}{IGNORE_RULES}").as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display()))
}
