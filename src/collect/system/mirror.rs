//! Makes one folder equal to another again, copying only what differs.

use std::fs::{self, File, Metadata};
use std::path::Path;

use anyhow::{Context, Result};

/// Gives `copy` the content of `original`. Files of one size and one time count as equal.
pub fn mirror(original: &Path, copy: &Path) -> Result<()> {
    mirror_entry(original, copy).with_context(|| format!("cannot copy {}", original.display()))
}

fn mirror_entry(original: &Path, copy: &Path) -> Result<()> {
    let wanted = original.symlink_metadata()?;
    if let Ok(found) = copy.symlink_metadata() {
        if !(wanted.is_dir() && found.is_dir()) {
            if is_same(original, &wanted, copy, &found) {
                return Ok(());
            }
            remove(copy)?;
        } else if found.permissions() != wanted.permissions() {
            fs::set_permissions(copy, wanted.permissions())?;
        }
    }
    if wanted.is_dir() {
        fs::create_dir_all(copy)?;
        for entry in fs::read_dir(copy)? {
            let entry = entry?;
            if original.join(entry.file_name()).symlink_metadata().is_err() {
                remove(&entry.path())?;
            }
        }
        for entry in fs::read_dir(original)? {
            let entry = entry?;
            mirror_entry(&entry.path(), &copy.join(entry.file_name()))?;
        }
    } else if wanted.is_file() {
        fs::copy(original, copy)?;
        File::open(copy)?.set_modified(wanted.modified()?)?;
    } else if wanted.is_symlink() {
        #[cfg(unix)]
        std::os::unix::fs::symlink(fs::read_link(original)?, copy)?;
    }
    Ok(())
}

fn is_same(original: &Path, wanted: &Metadata, copy: &Path, found: &Metadata) -> bool {
    if wanted.is_symlink() {
        return fs::read_link(original).ok() == fs::read_link(copy).ok();
    }
    let facts =
        |file: &Metadata| (file.file_type(), file.len(), file.modified().ok(), file.permissions());
    facts(wanted) == facts(found)
}

fn remove(path: &Path) -> Result<()> {
    if path.symlink_metadata()?.is_dir() {
        fs::remove_dir_all(path)?;
    } else {
        fs::remove_file(path)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_was_done_to_the_copy_is_undone() {
        let folder = tempfile::tempdir().unwrap();
        let [original, copy] = ["original", "copy"].map(|name| folder.path().join(name));
        fs::create_dir_all(original.join("data")).unwrap();
        for name in ["edited", "removed", "data/replaced"] {
            fs::write(original.join(name), name).unwrap();
        }
        mirror(&original, &copy).unwrap();
        fs::write(copy.join("edited"), "other text").unwrap();
        fs::remove_file(copy.join("removed")).unwrap();
        fs::remove_dir_all(copy.join("data")).unwrap();
        fs::write(copy.join("data"), "").unwrap();
        fs::create_dir_all(copy.join("added/within")).unwrap();

        mirror(&original, &copy).unwrap();
        for name in ["edited", "removed", "data/replaced"] {
            assert_eq!(fs::read_to_string(copy.join(name)).unwrap(), name);
        }
        assert!(!copy.join("added").exists());
    }
}
