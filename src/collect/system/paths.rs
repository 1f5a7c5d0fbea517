//! Works on paths without asking the disk.

use std::path::{Component, Path, PathBuf};

/// The path as seen from `folder`, with `/` between its parts on every system. `None` if it lies
/// outside that folder.
pub fn relative(path: &Path, folder: &Path) -> Option<String> {
    let parts = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy());
    Some(parts.collect::<Vec<_>>().join("/"))
}

/// Resolves `.` and `..` in a path that need not exist.
pub fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                result.pop();
            }
            _ => result.push(part),
        }
    }
    result
}

/// The path without `.` and `..`. After a symbolic link, `..` leads elsewhere than the text says, so
/// the links that stand before one are followed. They are returned too.
pub fn resolved(path: &Path) -> (PathBuf, Vec<PathBuf>) {
    let (mut result, mut links) = (PathBuf::new(), Vec::new());
    for part in path.components() {
        if part == Component::ParentDir
            && result.ancestors().any(Path::is_symlink)
            && let Ok(real) = result.canonicalize()
        {
            links.push(std::mem::replace(&mut result, real));
        }
        result = normalised(&result.join(part));
    }
    (result, links)
}

/// The last part of a path that has `/` between its parts, as git's paths do.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
