//! The files and folders that a confined command may read although they lie in hidden folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::collect::system::paths::normalised;

/// What has to be put back into the hidden folders for some paths to lead where they did.
pub struct Exposure<'h> {
    hidden: &'h [PathBuf],
    /// Canonical paths.
    files: BTreeSet<PathBuf>,
    /// The symbolic links on the way to them, each with its target.
    links: BTreeMap<PathBuf, PathBuf>,
}

impl<'h> Exposure<'h> {
    pub fn within(hidden: &'h [PathBuf]) -> Self {
        Self { hidden, files: BTreeSet::new(), links: BTreeMap::new() }
    }

    /// Does nothing for a path that is relative, leads nowhere, or would show a whole hidden folder.
    pub fn add(&mut self, path: &Path) {
        let Ok(real) = path.canonicalize() else { return };
        if path.is_relative() || self.hidden.iter().any(|folder| folder.starts_with(&real)) {
            return;
        }
        if real != path {
            self.add_links(path);
        }
        self.files.insert(real);
    }

    /// Links stay links, because runtimes find their own files by following them.
    fn add_links(&mut self, path: &Path) {
        for step in path.ancestors() {
            let (Ok(target), Some(folder), Some(name)) =
                (step.read_link(), step.parent(), step.file_name())
            else {
                continue;
            };
            let Ok(folder) = folder.canonicalize() else { continue };
            if self.links.insert(folder.join(name), target.clone()).is_none() {
                self.add_links(&normalised(&folder.join(target)));
            }
        }
    }

    /// Whether the path is hidden, and none of the folders above it is put back.
    fn is_missing(&self, path: &Path) -> bool {
        let mut above = path.ancestors().skip(1);
        let nearest = above.find(|it| self.files.contains(*it) || self.is_hidden_folder(it));
        nearest.is_some_and(|folder| self.is_hidden_folder(folder))
    }

    fn is_hidden_folder(&self, path: &Path) -> bool {
        self.hidden.iter().any(|folder| folder == path)
    }

    /// Adds the options that put all of it back, read-only.
    pub fn mount(&self, bubblewrap: &mut Command) {
        for file in self.files.iter().filter(|file| self.is_missing(file)) {
            bubblewrap.arg("--ro-bind").args([file, file]);
        }
        for (link, target) in self.links.iter().filter(|(link, _)| self.is_missing(link)) {
            bubblewrap.arg("--symlink").args([target, link]);
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_path_is_put_back_with_its_links_and_nothing_else_is() {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        for name in ["bin", "python-3.12/bin", ".ssh"] {
            fs::create_dir_all(home.join(name)).unwrap();
        }
        fs::write(home.join("python-3.12/bin/python"), "").unwrap();
        symlink("python-3.12", home.join("current")).unwrap();
        symlink("../current/bin/python", home.join("bin/python")).unwrap();

        let hidden = [home.clone()];
        let mut exposure = Exposure::within(&hidden);
        for name in ["bin/python", "python-3.12", "gone", ".", ".."] {
            exposure.add(&home.join(name));
        }
        let mut command = Command::new("bwrap");
        exposure.mount(&mut command);
        let options: Vec<_> = command.get_args().map(|it| it.to_str().unwrap()).collect();
        assert_eq!(
            options.join(" ").replace(home.to_str().unwrap(), "~"),
            "--ro-bind ~/python-3.12 ~/python-3.12 \
             --symlink ../current/bin/python ~/bin/python --symlink python-3.12 ~/current"
        );
    }
}
