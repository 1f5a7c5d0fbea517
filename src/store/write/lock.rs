//! The sole right to write a study.
//!
//! A writer locks `STUDY.rtscope-lock` with `flock`, and writes into it who it is. It holds the right
//! only for as long as the file of that name says so, which it checks at each transaction. That covers
//! the two cases in which `flock` alone lets a second writer in: the file was deleted, or the file
//! system has no locks that all machines share.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::output;

const EXTENSION: &str = "rtscope-lock";
const IS_TAKEN: &str =
    "another rtscope is writing to it; wait for that one, or use another --study";
/// How often the lock file is opened again if it is deleted while it is being locked.
const ATTEMPTS: usize = 100;

/// The content of a lock file.
#[derive(PartialEq, Serialize, Deserialize)]
struct Owner {
    /// Linux's id for one boot of one machine.
    machine: Option<String>,
    process: u32,
    /// It tells the process from a later one with the same number.
    start_time: Option<String>,
    /// It tells two locks apart where the above does not.
    random: u64,
}

impl Owner {
    fn this_process() -> Self {
        let process = std::process::id();
        let machine = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok();
        Self { machine, process, start_time: start_time(process), random: fastrand::u64(..) }
    }

    fn shares_machine_with(&self, other: &Self) -> bool {
        self.machine.is_some() && self.machine == other.machine
    }

    /// Whether the owner is known to be still running. That can be known only on this machine.
    fn is_running(&self) -> bool {
        self.start_time.is_some() && start_time(self.process) == self.start_time
    }
}

/// When a process was started. `None` if it has ended, or the system does not say.
fn start_time(process: u32) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    // The fields after the name, which is in brackets: first the state, and 19 further on the time.
    let mut fields = status.rsplit_once(')')?.1.split_whitespace();
    if fields.next()? == "Z" {
        return None;
    }
    fields.nth(18).map(String::from)
}

/// The right to write one study. The system frees it however the process ends.
pub struct WriteLock {
    /// The study itself, and not a link to it.
    pub study: PathBuf,
    /// Whether the file system has locks.
    pub has_locks: bool,
    /// Whether an earlier writer may still have the study open, with no lock to tell.
    pub may_have_displaced_a_writer: bool,
    owner: Owner,
    file: File,
}

impl WriteLock {
    pub fn take(study: &Path) -> Result<Self> {
        Self::take_with(study, File::try_lock)
    }

    /// `try_lock` stands for the file system's `flock`.
    ///
    /// Without locks, a writer that is running on this machine is respected. Of one on another machine
    /// nothing can be known, and mostly it is a job that was killed and has been requeued. So the new
    /// writer takes over, and the old one, if it lives, stops at its next [`Self::confirm`].
    pub fn take_with(
        study: &Path,
        try_lock: fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Self> {
        // A link to a study must lead to the same lock.
        let study = output::follow_links(study)?;
        ensure!(!study.is_dir(), "it is a folder");
        ensure!(study.is_file() || !study.exists(), "it is no ordinary file");
        for _ in 0..ATTEMPTS {
            let mut options = File::options();
            let mut file = options.read(true).write(true).create(true).open(lock_path(&study))?;
            let has_locks = match try_lock(&file) {
                Ok(()) => true,
                Err(TryLockError::WouldBlock) => bail!(IS_TAKEN),
                Err(TryLockError::Error(_)) => false,
            };

            let owner = Owner::this_process();
            let mut may_have_displaced_a_writer = !has_locks;
            let mut content = Vec::new();
            file.read_to_end(&mut content)?;
            if let Ok(previous) = serde_json::from_slice::<Owner>(&content) {
                if previous.shares_machine_with(&owner) {
                    ensure!(!previous.is_running(), IS_TAKEN);
                } else {
                    may_have_displaced_a_writer = true;
                }
            }

            let study = study.clone();
            let mut lock = Self { study, has_locks, may_have_displaced_a_writer, owner, file };
            if let Err(error) = lock.sign() {
                let _ = fs::remove_file(lock_path(&lock.study));
                return Err(error);
            }
            // Otherwise the last writer deleted the file just before this one locked it.
            if lock.is_held() {
                return Ok(lock);
            }
        }
        bail!(IS_TAKEN)
    }

    fn sign(&mut self) -> Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.file.write_all(&serde_json::to_vec(&self.owner)?)?;
        Ok(self.file.sync_all()?)
    }

    fn is_held(&self) -> bool {
        // Windows lets no second handle read a locked file, and always has locks.
        if cfg!(windows) {
            return true;
        }
        let content = fs::read(lock_path(&self.study)).unwrap_or_default();
        serde_json::from_slice::<Owner>(&content).is_ok_and(|owner| owner == self.owner)
    }

    /// Fails if another writer has taken over. A lock file that was merely deleted is made again.
    pub fn confirm(&mut self) -> Result<()> {
        if self.has_locks && !lock_path(&self.study).exists() {
            *self = Self::take(&self.study)?;
        }
        ensure!(
            self.is_held(),
            "another rtscope has taken it over, or {} was deleted",
            lock_path(&self.study).display()
        );
        Ok(())
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        if self.is_held() {
            let _ = fs::remove_file(lock_path(&self.study));
        }
    }
}

fn lock_path(study: &Path) -> PathBuf {
    study.with_added_extension(EXTENSION)
}

/// Whether the file lies on a file system that has locks. Closing it frees the lock that tells.
pub fn is_lockable(file: File) -> bool {
    !matches!(file.try_lock_shared(), Err(TryLockError::Error(_)))
}

/// Whether a writer is at work, or was killed. Trying the lock would turn a real writer away.
pub fn is_begun(study: &Path) -> bool {
    lock_path(study).exists()
}
