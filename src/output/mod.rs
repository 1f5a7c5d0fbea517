//! Writes a command's output so that it appears whole or not at all.
//!
//! Everything is first written into a hidden [`Draft`], and moved into place when it is complete.

mod draft;
mod folder;
mod links;
#[cfg(test)]
mod tests;

pub use links::{follow_links, is_stream};
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
pub use draft::Draft;
pub use folder::write_folder;

/// Refuses to replace a file unless the user has forced that.
pub fn ensure_free(path: &Path, force: bool) -> Result<()> {
    let is_free = force || path.symlink_metadata().is_err();
    ensure!(is_free, "{} exists; --force replaces it", path.display());
    Ok(())
}

/// Refuses a folder that has anything in it. One that does not exist is fine.
pub fn ensure_empty(folder: &Path) -> Result<()> {
    let is_free =
        std::fs::read_dir(folder).map_or(!folder.exists(), |mut entries| entries.next().is_none());
    ensure!(is_free, "{} is there already, and not empty", folder.display());
    Ok(())
}

/// Writes a file, or replaces the one that is there.
pub fn write_file(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let draft = Draft::beside(path)?;
        fs::write(draft.path(), content)?;
        draft.publish_file()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Writes `STEM.EXTENSION` in `folder`, or if that exists, `STEM-2.EXTENSION` and so on. Returns the name.
pub fn write_under_free_name(
    folder: &Path,
    stem: &str,
    extension: &str,
    content: &[u8],
) -> Result<String> {
    let mut name = format!("{stem}.{extension}");
    let draft = Draft::within(folder, &folder.join(&name))?;
    fs::write(draft.path(), content)?;
    draft::sync(draft.path())?;
    for number in 2.. {
        let path = folder.join(&name);
        if path.symlink_metadata().is_err() {
            // Unlike a move, a link cannot replace a file that has appeared since.
            match fs::hard_link(draft.path(), &path) {
                Ok(()) => break,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(_) => {
                    // The file system has no hard links.
                    fs::rename(draft.path(), &path)?;
                    break;
                }
            }
        }
        name = format!("{stem}-{number}.{extension}");
    }
    Ok(name)
}

/// Fails if `output` is one of the `inputs`, under whatever name or link.
pub fn ensure_is_no_input(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    for input in inputs {
        let input = input.as_ref();
        // Comparing opens both, which would wait for ever on a named pipe.
        let are_files = input.is_file() && output.is_file();
        ensure!(
            !(are_files && same_file::is_same_file(input, output).unwrap_or(false)),
            "writing {} would overwrite the study {}, which is being read; choose another output",
            output.display(),
            input.display()
        );
    }
    Ok(())
}
