//! The `[c]` table of the settings. docs/c.md describes each key.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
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

#[derive(Clone)]
pub enum Place {
    Project(PathBuf),
    Outside(PathBuf),
}

impl Settings {
    /// In the project's `folder` if it is there, and else beside the settings file.
    pub fn find(&self, path: &Path, folder: &Path) -> Place {
        let stays_inside =
            path.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        match stays_inside && path.file_name().is_some() && folder.join(path).exists() {
            true => Place::Project(folder.join(path)),
            false => Place::Outside(self.home.join(path)),
        }
    }
}
