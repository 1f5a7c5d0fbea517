//! The sole right to write a study, and the files that lie beside it meanwhile.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

const LOCK: &str = "rtscope-lock";

/// The system frees its lock however the process ends.
pub struct Claim {
    pub study: PathBuf,
    _lock: File,
}

impl Claim {
    pub fn take(study: &Path) -> Result<Self> {
        ensure!(!study.is_dir(), "it is a folder");
        // A link to a study must lead to the same lock.
        let study =
            if study.is_symlink() && study.exists() { study.canonicalize()? } else { study.into() };
        let lock = File::create(study.with_added_extension(LOCK))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                bail!("another rtscope is writing to it; wait for that one, or use another --study")
            }
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
        let claim = Self { study, _lock: lock };
        claim.remove_draft();
        Ok(claim)
    }

    pub fn draft(&self) -> PathBuf {
        self.study.with_added_extension("rtscope-draft")
    }

    /// The draft takes the study's place. It must be closed.
    pub fn publish(&self) -> Result<()> {
        // SQLite would apply the journal of a former study of this name to the new one.
        let _ = fs::remove_file(journal(&self.study));
        Ok(fs::rename(self.draft(), &self.study)?)
    }

    fn remove_draft(&self) {
        let _ = [journal(&self.draft()), self.draft()].map(fs::remove_file);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.remove_draft();
        // A file left behind locks nothing.
        let _ = fs::remove_file(self.study.with_added_extension(LOCK));
    }
}

/// Where SQLite keeps what undoes an unfinished transaction.
pub fn journal(study: &Path) -> PathBuf {
    let mut name = study.as_os_str().to_owned();
    name.push("-journal");
    name.into()
}

/// Whether a writer is at work, or was killed. Trying the lock would turn a real writer away.
pub fn is_begun(study: &Path) -> bool {
    study.with_added_extension(LOCK).exists()
}
