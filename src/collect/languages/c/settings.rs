//! The `[c]` table of the settings. docs/c.md describes each key.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The `[c]` table. Every C program needs it, to name its list of tests.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct CSettings {
    #[serde(default = "every_source")]
    pub sources: Vec<PathBuf>,
    #[serde(default)]
    pub exclude: Vec<PathBuf>,
    #[serde(default = "usual_compiler")]
    pub compiler: PathBuf,
    #[serde(default)]
    pub flags: Vec<String>,
    #[serde(default)]
    pub link_flags: Vec<String>,
    pub prepare: Option<String>,
    pub tests: PathBuf,
    pub inputs: Option<PathBuf>,
    #[serde(default)]
    pub ignore_exit_status: bool,
    /// The folder of the settings file.
    #[serde(skip)]
    pub home: PathBuf,
}

fn every_source() -> Vec<PathBuf> {
    vec!["*.c".into()]
}

fn usual_compiler() -> PathBuf {
    "cc".into()
}

/// Where the list of tests or the folder of inputs is taken from.
pub enum FoundPath {
    /// It is a part of the revision.
    InProject(PathBuf),
    /// It lies beside the settings file, if it is anywhere, and is the same for every revision.
    Outside(PathBuf),
}

impl FoundPath {
    pub fn path(&self) -> &Path {
        let (Self::InProject(path) | Self::Outside(path)) = self;
        path
    }
}

impl CSettings {
    /// Looks for a path of the settings in the project's `folder`, and else beside the settings file.
    pub fn find(&self, path: &Path, folder: &Path) -> FoundPath {
        let stays_inside =
            path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if stays_inside && path.file_name().is_some() && folder.join(path).exists() {
            FoundPath::InProject(folder.join(path))
        } else {
            FoundPath::Outside(self.home.join(path))
        }
    }
}
