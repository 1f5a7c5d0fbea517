//! Builds the packages of the repository in editable mode, so that their code stays in the checkout.
//!
//! A build is watched, and its result is cached under the contents of all that it read.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::manifests::text_of;
use super::{Installer, cached, layout};
use crate::collect::languages::build_outcome::BuildResult;
use crate::collect::languages::snapshot::{Snapshot, file_digest};
use crate::collect::system::paths::{file_name, relative};
use crate::collect::system::workspace::{copy_file, emptied};
use crate::study::{Digest, Digester};

const FACTS: &str = "build.json";
/// With these, git tells of the history, and not only of the files.
const ASKING_FOR_HISTORY: [&str; 6] = ["describe", "log", "rev-list", "tag", "show", "HEAD"];
/// These programs read no file of the project unwatched.
const HARMLESS_PROGRAMS: [&str; 6] = ["git", "hg", "python", "uname", "ldconfig", "file"];
const PROSE: [&str; 2] = [".md", ".rst"];

/// The inputs are what a build was seen to use.
#[derive(Default, Clone, Serialize, Deserialize)]
struct Inputs {
    files: BTreeSet<String>,
    /// Sources that it read without running or copying them, which is done to find the version.
    searched_sources: BTreeSet<String>,
    has_asked_git: bool,
    /// Whether it started a program, such as a compiler, that may have read any file.
    has_started_program: bool,
}

/// What is kept beside the files of a build.
#[derive(Serialize, Deserialize)]
struct Facts {
    inputs: Inputs,
    /// Their state when it was made.
    state: String,
    /// The name of the scratch folder that it was made in, which its files mention.
    scratch: String,
}

/// A built package is a folder with the files for the environment, and those that its build left in the tree.
#[derive(Clone, PartialEq)]
pub struct BuiltPackage {
    folder: PathBuf,
    made_in: String,
}

impl Installer<'_> {
    pub(super) fn package(&self, folder: &Path) -> BuildResult<BuiltPackage> {
        let (workspace, key) = (self.checkout.workspace, self.layout_key(folder));
        let place = Digest::of(self.checkout.within_tree(folder));
        let draft = workspace.scratch.join(format!("package-{place}"));
        let mut is_built = false;
        if !self.is_from_nothing {
            // The first build for this layout shows which files make up the key of any other.
            let first = cached(self.checkout.workspace, "python-inputs", key, |entry| {
                self.build(folder, &draft)?;
                is_built = true;
                Ok(copy_file(&draft.join(FACTS), &entry.join(FACTS))?)
            })?;
            let state = self.state_of(&facts_in(&first)?.inputs);
            let entry = cached(
                self.checkout.workspace,
                "python-package",
                Digest::of(format!("{key} {state}")),
                |entry| {
                    if !is_built {
                        self.build(folder, &draft)?;
                    }
                    Ok(fs::rename(&draft, entry)?)
                },
            )?;
            let facts = facts_in(&entry)?;
            if self.state_of(&facts.inputs) == facts.state {
                return Ok(BuiltPackage { folder: entry, made_in: facts.scratch });
            }
        }
        self.build(folder, &draft)?;
        Ok(BuiltPackage { made_in: facts_in(&draft)?.scratch, folder: draft })
    }

    /// A digest of the package's manifests, and of the places at which a build may find modules.
    pub(super) fn layout_key(&self, folder: &Path) -> Digest {
        let (mut digester, mut places) = (Digester::default(), BTreeSet::new());
        digester.add(self.interpreter.key()).add(self.checkout.within_tree(folder));
        digester
            .add(fs::read(self.plugin.join("build_watcher/sitecustomize.py")).unwrap_or_default());
        for name in layout::MANIFESTS {
            digester.add(fs::read(folder.join(name)).unwrap_or_default());
        }
        for path in self.tracked.iter().filter(|it| it.ends_with(".py") && !layout::is_test(it)) {
            if let Some(path) = relative(&self.checkout.tree.join(path), folder) {
                let path = path.trim_start_matches("src/");
                places.insert(path.rsplit_once('/').map_or(path, |it| it.0).to_owned());
            }
        }
        digester.add(Digest::of_all(places)).finish()
    }

    /// A digest of how the inputs stand in this revision.
    fn state_of(&self, inputs: &Inputs) -> String {
        let (tree, mut digester) = (self.checkout.tree, Digester::default());
        for path in self.tracked {
            let is_plain = path.ends_with(".py") || PROSE.iter().any(|it| path.ends_with(it));
            let may_be_compiled = !is_plain && !layout::is_sample(path) && !layout::is_aside(path);
            if inputs.files.contains(path) || (inputs.has_started_program && may_be_compiled) {
                digester.add(path).add(fs::read(tree.join(path)).unwrap_or_default());
            } else if inputs.searched_sources.contains(path) {
                let text = text_of(&tree.join(path));
                let is_telling =
                    |it: &&str| it.starts_with("__") || it.to_lowercase().contains("version");
                digester.add(path).add(Digest::of_all(text.lines().filter(is_telling)));
            }
        }
        if inputs.has_asked_git {
            digester.add(self.revision.commit);
            for tag in
                WalkDir::new(tree.join(".git/refs/tags")).sort_by_file_name().into_iter().flatten()
            {
                digester
                    .add(tag.file_name().as_encoded_bytes())
                    .add(fs::read(tag.path()).unwrap_or_default());
            }
        }
        digester.finish().to_string()
    }

    /// Builds the package into `draft`, and leaves the tree as it was.
    fn build(&self, folder: &Path, draft: &Path) -> BuildResult<()> {
        self.checkout.progress.doing("installing the project");
        let (tree, scratch) = (self.checkout.tree, &self.checkout.workspace.scratch);
        let logs = emptied(scratch.join("build-logs"))?;
        let mut before = Snapshot::default();
        before.add(tree, file_digest)?;

        let mut uv = self.tools.uv(self.checkout.folder)?;
        uv.args(["pip", "install", "--quiet", "--no-deps", "--link-mode=copy", "--python"])
            .arg(self.environment);
        uv.arg("--prefix")
            .arg(emptied(draft.into())?.join("environment"))
            .arg("--editable")
            .arg(folder);
        uv.env("PYTHONPATH", self.plugin.join("build_watcher")).env("RTSCOPE_TREE", tree);
        uv.env("RTSCOPE_READS", logs.join("reads")).env("GIT_TRACE", logs.join("git"));
        let result = self.tools.run(&mut uv);

        let mut after = Snapshot::default();
        after.add(tree, file_digest)?;
        for (name, _) in after.files(tree).filter(|(name, _)| !name.contains("__pycache__")) {
            let file = tree.join(&name);
            if after.content(&file) != before.content(&file) {
                copy_file(&file, &draft.join("tree").join(name))?;
            }
        }
        self.restore_tree()?;
        result?;
        let inputs = inputs_of(&text_of(&logs.join("reads")), &text_of(&logs.join("git")), draft);
        let scratch = file_name(&scratch.to_string_lossy()).into();
        let facts = Facts { state: self.state_of(&inputs), inputs, scratch };
        Ok(fs::write(draft.join(FACTS), serde_json::to_vec(&facts)?)?)
    }
}

/// `reads` is what the plugin's build watcher wrote, and `git` is git's own trace.
fn inputs_of(reads: &str, git: &str, built: &Path) -> Inputs {
    let is_code = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        [".py", ".so", ".c"].iter().any(|it| name.ends_with(it)) && !name.contains("editable")
    };
    let has_made_code = WalkDir::new(built).into_iter().flatten().any(|it| is_code(&it));
    let mut inputs =
        Inputs { has_asked_git: git.lines().any(asks_for_history), ..Inputs::default() };
    for (action, name) in reads.lines().filter_map(|line| line.split_once(' ')) {
        if action == "start" {
            inputs.has_started_program |= !HARMLESS_PROGRAMS.iter().any(|it| name.starts_with(it));
        } else if action == "command" {
            // setuptools-scm hides the variable for the trace from git.
            inputs.has_asked_git |= asks_for_history(name);
        } else if name.starts_with(".git/") {
            inputs.has_asked_git |= name.contains("HEAD");
        } else if action == "read" && name.ends_with(".py") && !has_made_code {
            inputs.searched_sources.insert(name.into());
        } else {
            inputs.files.insert(name.into());
        }
    }
    inputs
}

fn asks_for_history(command: &str) -> bool {
    let mut words = command.split(|it: char| !it.is_alphanumeric() && it != '-');
    words.any(|word| word == "git") && words.any(|word| ASKING_FOR_HISTORY.contains(&word))
}

fn facts_in(folder: &Path) -> Result<Facts> {
    Ok(serde_json::from_slice(&fs::read(folder.join(FACTS))?)?)
}

impl BuiltPackage {
    /// The text of one file of its metadata, such as `METADATA`. It is empty if there is no such file.
    pub fn metadata(&self, name: &str) -> String {
        let files = WalkDir::new(self.folder.join("environment")).into_iter().flatten();
        let mut wanted =
            files.filter(|it| it.path().to_string_lossy().ends_with(&format!(".dist-info/{name}")));
        wanted.next().map(|it| text_of(it.path())).unwrap_or_default()
    }

    /// Copies one of its two parts, "environment" or "tree". The names of all scratch folders are equally
    /// long, so even a compiled file can be moved from one to another.
    pub fn copy(&self, part: &str, target: &Path, scratch: &Path) -> Result<()> {
        let source = self.folder.join(part);
        let (old, new) =
            (self.made_in.as_bytes(), scratch.file_name().unwrap_or_default().as_encoded_bytes());
        for entry in WalkDir::new(&source).into_iter().flatten().filter(|it| it.path().is_file()) {
            let copy = target.join(entry.path().strip_prefix(&source)?);
            copy_file(entry.path(), &copy)?;
            if old != new {
                let mut bytes = fs::read(&copy)?;
                for start in 0..bytes.len() {
                    if bytes[start..].starts_with(old) {
                        bytes[start..start + old.len()].copy_from_slice(new);
                    }
                }
                fs::write(copy, bytes)?;
            }
        }
        Ok(())
    }
}
