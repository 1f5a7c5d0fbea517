//! The settings that a project was collected with. They name paths and may hold secrets, so they
//! lie beside the study, where only their owner can read them and git ignores them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::CollectionSettings;
use crate::collect::external_suites::generated_tests::GeneratedTestsDir;
use crate::collect::languages::LANGUAGES;
use crate::history::public_source;
use crate::settings_file;
use crate::text_file::read_text;

/// Makes git ignore the saved settings and their drafts, but not the generated tests beside them.
const IGNORE_RULES: &str = "# These may hold passwords.\n/_collected.toml*\n/.gitignore\n";

/// The saved settings hold what `export --package` must know of a collection beyond the study.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct SavedSettings {
    /// A folder, or a URL without credentials.
    pub repository: Option<String>,
    pub versions: Option<PathBuf>,
    /// As `collect` takes them: `NAME=JAR`, or coordinates.
    pub releases: Vec<String>,
    /// The folder of the settings file, if the front end looks for files there.
    pub settings_folder: Option<PathBuf>,
    /// Further files and folders of the repository that a package is to hold. The user adds them.
    pub package_also: Vec<PathBuf>,
    pub settings: CollectionSettings,
}

impl SavedSettings {
    /// The file lies among the folders of the suites, and no suite's name begins with `_`.
    pub const FILE: &str = "_collected.toml";

    pub fn read(generated_root: &Path, project: &str) -> Result<Option<Self>> {
        Self::read_in(&GeneratedTestsDir::of_project(generated_root, project).folder)
    }

    fn read_in(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(Self::FILE);
        if !path.exists() {
            return Ok(None);
        }
        let read = || settings_file::parse(&read_text(&path)?.content);
        read().map(Some).with_context(|| format!("cannot read {}", path.display()))
    }

    /// These settings with absolute paths. The caller adds where the revisions come from.
    pub fn of(settings: &CollectionSettings) -> Self {
        let mut saved = Self { settings: settings.clone(), ..Self::default() };
        saved.settings.move_inputs(absolute_or_given);
        saved.settings_folder =
            LANGUAGES.iter().find_map(|language| language.settings_folder(settings));
        saved
    }

    /// Replaces the project's saved settings, but keeps what the user or other commands added.
    pub fn store(mut self, generated_root: &Path, project: &str) -> Result<()> {
        let earlier = Self::read(generated_root, project).ok().flatten().unwrap_or_default();
        self.package_also = earlier.package_also;
        // A suite may have been collected by an earlier command.
        for (name, suite) in earlier.settings.suites {
            self.settings.suites.entry(name).or_insert(suite);
        }
        self.write_in(&GeneratedTestsDir::of_project(generated_root, project).folder)?;
        Self::protect_all(generated_root)
    }

    /// Makes git ignore each project's saved settings, and takes the credentials out of their URL.
    pub fn protect_all(generated_root: &Path) -> Result<()> {
        for entry in fs::read_dir(generated_root).into_iter().flatten().flatten() {
            let Ok(Some(mut saved)) = Self::read_in(&entry.path()) else { continue };
            hide_from_git(&entry.path())?;
            let public = saved.repository.as_deref().map(public_source);
            if public != saved.repository {
                saved.repository = public;
                saved.write_in(&entry.path())?;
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
}

/// The absolute path, or the given one if the working folder is not known.
pub fn absolute_or_given(path: &Path) -> PathBuf {
    absolute(path).unwrap_or_else(|_| path.into())
}

/// Adds rules to the folder's `.gitignore`, after any that the user has there.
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
