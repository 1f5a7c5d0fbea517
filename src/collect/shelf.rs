//! Where generated tests are kept: beside the study, for the user to read and the next run to reuse.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::study::Digest;

pub type Provenance = BTreeMap<String, String>;

const PROVENANCE: &str = "provenance.json";

/// `rtscope-tests/PROJECT/SUITE` for `rtscope.db`.
pub struct Shelf {
    pub folder: PathBuf,
}

impl Shelf {
    pub fn new(study: &Path, project: &str, suite: &str) -> Self {
        let mut root = study.with_extension("").into_os_string();
        root.push("-tests");
        let safe = |name: &str| match name.starts_with('.') || name.contains(['/', '\\', ':']) {
            true => Digest::of(name).to_string(),
            false => name.into(),
        };
        Self { folder: PathBuf::from(root).join(safe(project)).join(safe(suite)) }
    }

    pub fn sources(&self) -> PathBuf {
        self.folder.join("src")
    }

    /// What a generator has finished so far, so that an interruption loses little.
    pub fn unfinished(&self) -> PathBuf {
        self.folder.join("unfinished")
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

    pub fn finish(&self, provenance: &Provenance) -> Result<()> {
        let draft = self.unfinished().join(PROVENANCE);
        fs::write(&draft, serde_json::to_string_pretty(provenance)? + "\n")?;
        fs::rename(draft, self.folder.join(PROVENANCE))?;
        Ok(fs::remove_dir_all(self.unfinished())?)
    }
}
