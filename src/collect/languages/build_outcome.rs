//! Tells a revision that does not build from a collection that cannot go on.

use std::path::Path;

use anyhow::Result;

/// An outcome says how a build, or one step of it, ended. Either way the collection goes on.
pub enum BuildOutcome<T> {
    Built(T),
    /// The revision does not build. This is the log, which the study keeps.
    Failed(String),
}

/// A build error ends a build early. `?` turns any other error into `Aborted`.
pub enum BuildError {
    /// The revision is at fault. This is the log.
    Failed(String),
    /// Something else is, such as a full disk or Ctrl-C, so nothing may be stored.
    Aborted(anyhow::Error),
}

/// The result of a step within a build, from which `?` passes on both kinds of error.
pub type BuildResult<T> = Result<T, BuildError>;

impl<E: Into<anyhow::Error>> From<E> for BuildError {
    fn from(error: E) -> Self {
        Self::Aborted(error.into())
    }
}

impl BuildError {
    /// Rewrites the log of a failed build, and leaves any other error as it is.
    pub fn map_log(self, rewrite: impl FnOnce(&str) -> String) -> Self {
        match self {
            Self::Failed(log) => Self::Failed(rewrite(&log)),
            Self::Aborted(error) => Self::Aborted(error),
        }
    }
}

impl<T> BuildOutcome<T> {
    /// Makes a failed build a value, so that only what ends the collection stays an error.
    pub fn of(result: BuildResult<T>) -> Result<Self> {
        match result {
            Ok(built) => Ok(Self::Built(built)),
            Err(BuildError::Failed(log)) => Ok(Self::Failed(log)),
            Err(BuildError::Aborted(error)) => Err(error),
        }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> BuildOutcome<U> {
        match self {
            Self::Built(built) => BuildOutcome::Built(convert(built)),
            Self::Failed(log) => BuildOutcome::Failed(log),
        }
    }

    /// For a step that must succeed. `error` words the failure, given its log.
    pub fn or_error(self, error: impl FnOnce(&str) -> anyhow::Error) -> Result<T> {
        match self {
            Self::Built(built) => Ok(built),
            Self::Failed(log) => Err(error(&log)),
        }
    }
}

/// A project in a subfolder of its repository may be missing from some commits.
pub fn ensure_project_folder(folder: &Path) -> BuildResult<()> {
    if !folder.is_dir() {
        return Err(BuildError::Failed("The project's folder is not in this commit.".into()));
    }
    Ok(())
}
