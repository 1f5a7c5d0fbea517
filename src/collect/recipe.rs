//! How a project was collected. It names paths and may hold secrets, so it lies beside the study.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::java::releases::Artifact;
use super::shelf::Shelf;
use super::{Config, Releases, Request, Revisions};
use crate::history::is_url;
use crate::settings_file;

/// No suite's name begins so.
const FILE: &str = "_collected.toml";

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Recipe {
    pub repository: Option<String>,
    pub versions: Option<PathBuf>,
    /// As `collect` takes them: `NAME=JAR`, or coordinates.
    pub releases: Vec<String>,
    pub settings: Config,
}

impl Recipe {
    fn path(shelves: &Path, project: &str) -> PathBuf {
        Shelf::of_project(shelves, project).folder.join(FILE)
    }

    pub fn read(shelves: &Path, project: &str) -> Result<Option<Self>> {
        let path = Self::path(shelves, project);
        let read = || settings_file::parse(&fs::read_to_string(&path)?);
        path.exists()
            .then(read)
            .transpose()
            .with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn store(request: &Request, revisions: &Revisions) -> Result<()> {
        let mut recipe = Self::of(request, revisions)?;
        // A suite may have been collected by an earlier command.
        let earlier = Self::read(&request.shelves, &request.project).ok().flatten();
        for (name, suite) in earlier.unwrap_or_default().settings.suites {
            recipe.settings.suites.entry(name).or_insert(suite);
        }
        let path = Self::path(&request.shelves, &request.project);
        let folder = path.parent().unwrap_or(&request.shelves);
        fs::create_dir_all(folder)?;
        // Shards write it at the same time.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(settings_file::write(&recipe)?.as_bytes())?;
        Ok(draft.persist(&path).map(drop)?)
    }

    fn of(request: &Request, revisions: &Revisions) -> Result<Self> {
        let whole = |path: &Path| absolute(path).unwrap_or_else(|_| path.into());
        let source = |it: &String| {
            if is_url(it) { it.clone() } else { whole(it.as_ref()).display().to_string() }
        };
        let mut recipe = Self { settings: request.config.clone(), ..Self::default() };
        recipe.settings.move_inputs(whole);
        match revisions {
            Revisions::Commits(commits) => {
                recipe.repository = Some(source(&commits.repository));
                recipe.versions = commits.versions.as_deref().map(whole);
            }
            Revisions::Releases(Releases::Tags { repository, .. }) => {
                recipe.repository = Some(source(repository))
            }
            Revisions::Releases(Releases::Artifacts(artifacts)) => {
                let word = |(name, artifact): &(String, Artifact)| match artifact {
                    Artifact::Maven(coordinates) => coordinates.clone(),
                    Artifact::Jar(path) => format!("{name}={}", whole(path).display()),
                };
                recipe.releases = artifacts.releases.iter().map(word).collect();
            }
        }
        if let (Some(c), Some(repository)) = (&mut recipe.settings.c, &recipe.repository) {
            for path in c.inputs.iter_mut().chain([&mut c.tests]) {
                if c.home.join(&*path).exists() && !Path::new(repository).join(&*path).exists() {
                    *path = c.home.join(&*path);
                }
            }
        }
        Ok(recipe)
    }
}
