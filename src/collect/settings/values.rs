//! Paths as the settings give them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Several paths. They are written as a list, or as one text with the separators of `PATH`.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(from = "OneOrMany")]
pub struct Paths(pub Vec<String>);

/// The two ways to write [`Paths`].
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path or a list of paths")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl From<OneOrMany> for Paths {
    fn from(given: OneOrMany) -> Self {
        match given {
            OneOrMany::One(text) => text.into(),
            OneOrMany::Many(list) => Self(list),
        }
    }
}

impl From<String> for Paths {
    fn from(text: String) -> Self {
        Self(std::env::split_paths(&text).map(|path| path.display().to_string()).collect())
    }
}

/// What a path means in a file that lies in `folder`: it is relative to that, unless it is absolute
/// or starts with `~`.
pub fn placed(path: &Path, folder: &Path) -> PathBuf {
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(path),
    }
}
