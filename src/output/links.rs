//! Finds out what an output path really leads to.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// The absolute path that `path` leads to, which need not exist yet. A link to an open file of this
/// process, where `/dev/stdout` leads, is not followed.
pub fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        // Without a closing slash, which would hide that it is a link.
        path = path.components().collect();
        if is_open_file(&path) {
            return Ok(path);
        }
        match fs::read_link(&path) {
            Ok(target) => path = path.parent().unwrap_or(&path).join(target),
            Err(_) => return Ok(path),
        }
    }
    bail!("its symbolic links go in a circle")
}

fn is_open_file(path: &Path) -> bool {
    let Some(Ok(folder)) = path.parent().map(Path::canonicalize) else { return false };
    folder.ends_with("fd") && (folder.starts_with("/proc") || folder == Path::new("/dev/fd"))
}

/// Whether `path` leads to something that is written to and cannot be replaced: a pipe, a device, or
/// the standard output wherever that goes.
pub fn is_stream(path: &Path) -> bool {
    let is_special = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    is_special || follow_links(path).is_ok_and(|target| is_open_file(&target))
}
