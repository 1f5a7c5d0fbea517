//! Where generated tests are kept: beside the study, for the user to read and the next run to reuse.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::workspace::emptied;
use crate::study::Digest;

pub type Provenance = BTreeMap<String, String>;

const PROVENANCE: &str = "provenance.json";
const SOURCES: &str = "src";

/// `PROJECT/SUITE` among a study's shelves, and a folder within that for each release.
pub struct Shelf {
    pub folder: PathBuf,
}

impl Shelf {
    pub fn new(shelves: &Path, project: &str, suite: &str) -> Self {
        Self::of_project(shelves, project).within(suite)
    }

    pub fn of_project(shelves: &Path, project: &str) -> Self {
        Self { folder: shelves.into() }.within(project)
    }

    pub fn within(&self, name: &str) -> Self {
        let safe = match name.starts_with('.') || name.contains(['/', '\\', ':']) {
            true => Digest::of(name).to_string(),
            false => name.into(),
        };
        Self { folder: self.folder.join(safe) }
    }

    pub fn sources(&self) -> PathBuf {
        self.folder.join(SOURCES)
    }

    fn unfinished(&self) -> PathBuf {
        self.folder.join("unfinished")
    }

    /// For what a generator has finished with these settings, so that an interruption loses little.
    pub fn unfinished_with(&self, settings: &Provenance) -> Result<PathBuf> {
        let key = Digest::of(serde_json::to_string(settings)?).to_string();
        let folder = std::path::absolute(self.unfinished().join(key))?;
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot write to {}", self.folder.display()))?;
        Ok(folder)
    }

    /// An empty folder, which [`Self::finish`] makes the sources.
    pub fn draft(&self) -> Result<PathBuf> {
        emptied(self.unfinished().join(SOURCES))
    }

    /// `None` until the sources are complete.
    pub fn provenance(&self) -> Result<Option<Provenance>> {
        let path = self.folder.join(PROVENANCE);
        let read = || -> Result<Provenance> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
        path.exists()
            .then(read)
            .transpose()
            .with_context(|| format!("cannot read {}", path.display()))
    }

    /// The same, but sources that were made with other settings are refused.
    pub fn made_with(&self, wanted: &Provenance) -> Result<Option<Provenance>> {
        let found = self.provenance()?;
        if let Some(difference) = found.as_ref().and_then(|found| difference(found, wanted)) {
            bail!(
                "the tests in {} were generated with {difference}; use the same settings, or remove that folder to generate anew",
                self.folder.display()
            );
        }
        Ok(found)
    }

    pub fn finish(&self, provenance: &Provenance) -> Result<()> {
        fs::remove_dir(emptied(self.sources())?)?;
        fs::rename(self.unfinished().join(SOURCES), self.sources())?;
        let draft = self.unfinished().join(PROVENANCE);
        fs::write(&draft, serde_json::to_string_pretty(provenance)? + "\n")?;
        fs::rename(draft, self.folder.join(PROVENANCE))?;
        Ok(fs::remove_dir_all(self.unfinished())?)
    }
}

/// `rtscope-tests` for `rtscope.db`.
pub fn shelves_of(study: &Path) -> PathBuf {
    let mut root = study.with_extension("").into_os_string();
    root.push("-tests");
    root.into()
}

/// The first setting that is not as wanted, in words.
pub fn difference(found: &Provenance, wanted: &Provenance) -> Option<String> {
    let had = |key: &String| found.get(key).map_or("", |value| value);
    let (key, value) = wanted.iter().find(|(key, value)| had(key) != *value)?;
    Some(format!("{key} {:?}, not {value:?}", had(key)))
}
