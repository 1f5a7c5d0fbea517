//! Takes what a build wrote into one checkout, and puts it into another.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

/// Several builds are held in memory at a time, so the outputs of one may not be larger than this.
const MOST_BYTES: u64 = 128 << 20;
/// How archives begin: zip, gzip, bzip2 and xz. A path within one cannot be seen.
const ARCHIVES: [&[u8]; 4] = [b"PK\x03\x04", b"\x1f\x8b", b"BZh", b"\xfd7zXZ"];

/// A move leads from one scratch folder to another. Their paths differ only in their names, which
/// are digests. So they are equally long, no format escapes them, and no other text holds them.
pub struct Move {
    from: String,
    to: String,
}

impl Move {
    pub fn new(from: &Path, to: &Path) -> Self {
        let [from, to] =
            [from, to].map(|it| it.file_name().unwrap_or_default().to_string_lossy().into_owned());
        Self { from, to }
    }

    /// The text as it would be if it had been written in the other folder.
    pub fn text(&self, text: &str) -> String {
        text.replace(&self.from, &self.to)
    }

    /// The same for a file. `None` if the file has the path in a form that cannot be replaced.
    fn content(&self, content: Vec<u8>) -> Option<Vec<u8>> {
        let moved = match String::from_utf8(content) {
            Ok(text) => self.text(&text).into_bytes(),
            Err(other) => other.into_bytes(),
        };
        // A manifest breaks long lines, and UTF-16 puts a zero between two letters.
        let letters: String =
            moved.iter().filter(|byte| byte.is_ascii_graphic()).map(|it| char::from(*it)).collect();
        (!letters.contains(&self.from)).then_some(moved)
    }
}

/// The folders and files that a build has added to a checkout, named from its root.
#[derive(Default)]
pub struct Outputs {
    folders: Vec<PathBuf>,
    files: Vec<(PathBuf, Vec<u8>, Permissions)>,
}

impl Outputs {
    /// Reads all beneath `root` that is not `tracked`. `None` if it may not work elsewhere.
    pub fn read(root: &Path, tracked: &[String], destination: &Move) -> Result<Option<Self>> {
        let tracked: HashSet<&Path> = tracked.iter().map(Path::new).collect();
        let is_copy_of_tracked = |name: &Path, content: &[u8]| {
            let mut namesakes = tracked.iter().filter(|it| it.file_name() == name.file_name());
            namesakes.any(|it| fs::read(root.join(it)).is_ok_and(|original| original == content))
        };
        let (mut outputs, mut bytes) = (Self::default(), 0);
        let entries = WalkDir::new(root).min_depth(1).into_iter();
        for entry in entries.filter_entry(|it| it.file_name() != ".git") {
            let entry = entry?;
            let name = entry.path().strip_prefix(root)?;
            if entry.file_type().is_dir() {
                outputs.folders.push(name.into());
                continue;
            }
            if tracked.contains(name) {
                continue;
            }
            let metadata = entry.path().symlink_metadata()?;
            bytes += metadata.len();
            if !metadata.is_file() || bytes > MOST_BYTES {
                return Ok(None);
            }
            let content = fs::read(entry.path())?;
            let is_archive = ARCHIVES.iter().any(|start| content.starts_with(start));
            if is_archive && !is_copy_of_tracked(name, &content) {
                return Ok(None);
            }
            let Some(content) = destination.content(content) else { return Ok(None) };
            outputs.files.push((name.into(), content, metadata.permissions()));
        }
        Ok(Some(outputs))
    }

    /// Adds them to a clean checkout.
    pub fn write(&self, root: &Path) -> Result<()> {
        for folder in &self.folders {
            fs::create_dir_all(root.join(folder))?;
        }
        for (name, content, permissions) in &self.files {
            fs::write(root.join(name), content)?;
            fs::set_permissions(root.join(name), permissions.clone())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Moves one output from `/cache/aaaa1111` to `/cache/bbbb2222`, beside a tracked archive.
    fn moved(content: &[u8]) -> Option<Vec<u8>> {
        let [from, to] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        fs::create_dir_all(from.path().join("target/empty")).unwrap();
        fs::write(from.path().join("data"), b"PK\x03\x04 tracked").unwrap();
        fs::write(from.path().join("target/data"), content).unwrap();
        let destination = Move::new(Path::new("/cache/aaaa1111"), Path::new("/cache/bbbb2222"));
        let outputs = Outputs::read(from.path(), &["data".into()], &destination).unwrap()?;
        outputs.write(to.path()).unwrap();
        assert!(to.path().join("target/empty").is_dir() && !to.path().join("data").exists());
        Some(fs::read(to.path().join("target/data")).unwrap())
    }

    #[test]
    fn a_path_in_a_text_is_replaced_and_one_that_may_be_hidden_is_refused() {
        assert_eq!(moved(b"home=/cache/aaaa1111/tree").unwrap(), b"home=/cache/bbbb2222/tree");
        for unchanged in [&b"\xca\xfe\xba\xbe code"[..], b"PK\x03\x04 tracked"] {
            assert_eq!(moved(unchanged).unwrap(), unchanged);
        }
        for hidden in [
            &b"\xca\xfe\xba\xbe /cache/aaaa1111"[..],
            b"Home: /cache/aaaa\r\n 1111",
            b"a\0a\0a\0a\x001\x001\x001\x001\0",
            b"PK\x03\x04 made by the build",
        ] {
            assert_eq!(moved(hidden), None);
        }
    }
}
