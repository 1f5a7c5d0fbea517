//! Where generated tests are kept: beside the study, for the user to read and the next run to reuse.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::collect::system::workspace::{copy_files, emptied};
use crate::secrets::without_evident_secrets;
use crate::study::{Digest, Provenance};

const PROVENANCE: &str = "provenance.json";
const UNFINISHED: &str = "unfinished";
const SOURCES: &str = "src";

/// The folder of one suite's generated tests. It is `PROJECT/SUITE` beneath the root of a study's
/// generated tests. A suite of releases has one more level, with a folder for each release.
pub struct GeneratedTestsDir {
    pub folder: PathBuf,
}

impl GeneratedTestsDir {
    /// The keys of a provenance that hold a generator's options: the user's, and all of them.
    pub const OPTIONS: [&str; 2] = ["options", "command"];

    pub fn new(generated_root: &Path, project: &str, suite: &str) -> Self {
        Self::of_project(generated_root, project).within(suite)
    }

    pub fn of_project(generated_root: &Path, project: &str) -> Self {
        Self { folder: generated_root.into() }.within(project)
    }

    /// The folder of that name in this one. A name that is not safe in a path is replaced by a hash.
    pub fn within(&self, name: &str) -> Self {
        let is_unsafe = name.starts_with('.') || name.contains(['/', '\\', ':']);
        let safe = if is_unsafe { Digest::of(name).to_string() } else { name.into() };
        Self { folder: self.folder.join(safe) }
    }

    pub fn sources(&self) -> PathBuf {
        self.folder.join(SOURCES)
    }

    fn unfinished(&self) -> PathBuf {
        self.folder.join(UNFINISHED)
    }

    /// A folder for what a generator has finished with these settings. It outlasts an interruption,
    /// so that little is lost.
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
        if !path.exists() {
            return Ok(None);
        }
        read().map(Some).with_context(|| format!("cannot read {}", path.display()))
    }

    /// The same as [`Self::provenance`], but sources that were made with other settings are refused.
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

    /// Makes the draft the sources. The provenance is written last, as it marks them as complete.
    pub fn finish(&self, provenance: &Provenance) -> Result<()> {
        fs::remove_dir(emptied(self.sources())?)?;
        fs::rename(self.unfinished().join(SOURCES), self.sources())?;
        let draft = self.unfinished().join(PROVENANCE);
        // Users commit this folder, and a generator's options may hold a key.
        let mut provenance = provenance.clone();
        for key in Self::OPTIONS {
            if let Some(options) = provenance.get_mut(key) {
                *options = without_evident_secrets(key, options);
            }
        }
        fs::write(&draft, serde_json::to_string_pretty(&provenance)? + "\n")?;
        fs::rename(draft, self.folder.join(PROVENANCE))?;
        Ok(fs::remove_dir_all(self.unfinished())?)
    }

    /// Copies the tests, without what an interrupted generator left. `edit` sees each provenance.
    pub fn copy_to(&self, copy: &GeneratedTestsDir, edit: impl Fn(&mut Provenance)) -> Result<()> {
        // A suite of releases has a folder for each, and the tests' own folders may have any name.
        let is_finished = |name: &str| {
            let mut folders = name.split('/').take(2).take_while(|folder| *folder != SOURCES);
            folders.all(|folder| folder != UNFINISHED)
        };
        copy_files(&self.folder, &copy.folder, is_finished)?;
        let inner = fs::read_dir(&copy.folder).into_iter().flatten().flatten();
        for folder in inner.map(|entry| entry.path()).chain([copy.folder.clone()]) {
            let tests_dir = Self { folder };
            if !tests_dir.folder.ends_with(SOURCES)
                && let Some(mut provenance) = tests_dir.provenance()?
            {
                edit(&mut provenance);
                let text = serde_json::to_string_pretty(&provenance)? + "\n";
                fs::write(tests_dir.folder.join(PROVENANCE), text)?;
            }
        }
        Ok(())
    }
}

/// The default root of a study's generated tests: `rtscope-tests` for `rtscope.db`.
pub fn generated_root_of(study: &Path) -> PathBuf {
    let mut root = study.with_extension("").into_os_string();
    root.push("-tests");
    root.into()
}

/// The first setting that is not as wanted, in words.
pub fn difference(found: &Provenance, wanted: &Provenance) -> Option<String> {
    let had = |key: &String| found.get(key).map_or("", |value| value);
    for (key, value) in wanted {
        // What is stored may lack the secrets of what is wanted.
        let [was, is] = [had(key), value].map(|text| {
            if GeneratedTestsDir::OPTIONS.contains(&key.as_str()) {
                without_evident_secrets(key, text)
            } else {
                text.to_owned()
            }
        });
        if was != is {
            return Some(format!("{key} {was:?}, not {is:?}"));
        }
    }
    None
}
