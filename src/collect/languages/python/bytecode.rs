//! Keeps Python's compiled files from one revision to the next, for the sources that stay the same.
//!
//! Python tells a stale one by the size of its source and the second in which that was written, which
//! is not enough where many commits are checked out in a second.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::layout;
use crate::collect::languages::snapshot::Snapshot;
use crate::collect::system::workspace::emptied;
use crate::study::{Digest, Digester};

const FOLDER: &str = "__pycache__";

/// The compiled files of the last revision, while they are out of the way of a checkout.
#[derive(Default)]
pub struct Bytecode {
    /// The content of each source of that revision.
    sources: BTreeMap<PathBuf, Digest>,
    /// A digest of its build files, whose settings can decide how a source is compiled.
    settings: Option<Digest>,
    /// Where each folder was, and where it is now.
    moved: Vec<(PathBuf, PathBuf)>,
}

impl Bytecode {
    /// Is called before a checkout, which would remove them.
    pub fn put_aside(&mut self, scratch: &Path) -> Result<()> {
        let store = emptied(scratch.join("bytecode"))?;
        self.moved.clear();
        let mut folders: Vec<&Path> = self.sources.keys().filter_map(|it| it.parent()).collect();
        folders.dedup();
        for folder in folders {
            let (from, to) = (folder.join(FOLDER), store.join(self.moved.len().to_string()));
            if fs::rename(&from, &to).is_ok() {
                self.moved.push((from, to));
            }
        }
        Ok(())
    }

    /// Is called once the snapshot of the next revision is taken.
    pub fn put_back(&mut self, tree: &Path, snapshot: &Snapshot) -> Result<()> {
        let (mut sources, mut settings) = (BTreeMap::new(), Digester::default());
        for (name, content) in snapshot.files(tree) {
            if layout::is_build_file(&name) {
                settings.add(content);
            }
            if name.ends_with(".py") {
                sources.insert(tree.join(name), content);
            }
        }
        let settings = Some(settings.finish());
        for (folder, store) in self.moved.drain(..).filter(|_| settings == self.settings) {
            for file in fs::read_dir(&store)?.flatten() {
                let name = file.file_name().to_string_lossy().into_owned();
                let source =
                    folder.with_file_name(format!("{}.py", name.split('.').next().unwrap_or("")));
                if sources.get(&source).is_some_and(|it| self.sources.get(&source) == Some(it)) {
                    fs::create_dir_all(&folder)?;
                    fs::rename(file.path(), folder.join(name))?;
                }
            }
        }
        (self.sources, self.settings) = (sources, settings);
        Ok(())
    }
}
