//! A repository of its own that holds some files of some commits, and nothing else.
//!
//! A commit's id covers all its files, its message, its author and its past, so a commit cannot be
//! cut down and keep its id. Each gets a stand-in, and `refs/replace/ID` leads from the original's id
//! to that. Git follows those references, and so does [`History`].

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::build::CheckoutBuilder;
use git2::{
    Commit, DescribeFormatOptions, DescribeOptions, FileMode, ObjectType, Oid, Repository,
    Signature, Time, Tree,
};

use super::stand_ins::REPLACEMENTS;
use super::{History, explain, is_url};
use crate::secrets;
use crate::study::{Digest, Digester};

const BRANCH: &str = "refs/heads/study";
/// The file that keeps a folder from being empty, or stands for all that is left out.
const LEFT_OUT: &str = ".left-out";

/// The subject of a commit that changes nothing that an excerpt holds.
pub const OTHER_CHANGES: &str = "Changes to files that are left out";

/// What an excerpt holds of a file or a folder.
#[derive(Clone, Copy, PartialEq)]
pub enum Share {
    /// A file's content. Of a folder, each entry is judged in turn.
    Content,
    /// An empty file or folder of that name.
    Name,
    Nothing,
}

/// One version of a file that git tracks.
pub struct TrackedFile {
    /// From the root of the repository.
    pub path: PathBuf,
    pub is_link: bool,
    id: Oid,
}

/// Says what goes into an excerpt.
pub struct Excerpt<'a> {
    /// Commits or tags, in the order of the study.
    pub revisions: &'a [String],
    pub share_of: &'a dyn Fn(&Path) -> Share,
    /// Adds a file that changes whenever something that is left out does, for the tests that are
    /// selected by any change at all.
    pub marks_other_changes: bool,
}

impl History {
    /// Where it was cloned from, if that is a URL.
    pub fn origin(&self) -> Option<String> {
        let url = self.repository.config().ok()?.get_string("remote.origin.url").ok();
        url.filter(|url| is_url(url))
    }

    /// Each version that a file has in any of these revisions, once.
    pub fn files_of(&self, revisions: &[String]) -> Result<Vec<TrackedFile>> {
        let mut folders = Vec::new();
        for name in revisions {
            folders.push((PathBuf::new(), self.commit(name)?.tree_id()));
        }
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        while let Some((folder, tree)) = folders.pop() {
            for entry in &self.repository.find_tree(tree).map_err(explain)? {
                let path = folder.join(&*String::from_utf8_lossy(entry.name_bytes()));
                if !seen.insert((path.clone(), entry.id())) {
                    continue;
                }
                let is_link = entry.filemode() == i32::from(FileMode::Link);
                match entry.kind() {
                    Some(ObjectType::Tree) => folders.push((path, entry.id())),
                    Some(ObjectType::Blob) => {
                        files.push(TrackedFile { path, is_link, id: entry.id() })
                    }
                    _ => {}
                }
            }
        }
        Ok(files)
    }

    pub fn read(&self, file: &TrackedFile) -> Result<Vec<u8>> {
        Ok(self.repository.find_blob(file.id).map_err(explain)?.content().to_vec())
    }

    /// Makes the repository at `folder`, with its last commit checked out.
    ///
    /// The stand-ins are made in a scratch repository that borrows this one's objects. Only what
    /// they lead to is then packed, so no other object can come along.
    pub fn write_excerpt(&self, excerpt: &Excerpt<'_>, folder: &Path) -> Result<()> {
        let scratch_folder = tempfile::tempdir()?;
        let alternates =
            Repository::init_bare(&scratch_folder)?.path().join("objects/info/alternates");
        let objects = self.repository.commondir().join("objects").into_os_string();
        fs::write(alternates, objects.as_encoded_bytes())?;
        let scratch = Repository::open_bare(&scratch_folder)?;
        let last = self.write_stand_ins(excerpt, &scratch)?;

        let mut pack = scratch.packbuilder()?;
        let mut commits = scratch.revwalk()?;
        commits.push(last)?;
        pack.insert_walk(&mut commits).map_err(explain)?;
        let mut references = Vec::new();
        for reference in scratch.references()? {
            let reference = reference?;
            let target = reference.target().context("a reference has no target")?;
            pack.insert_object(target, None)?;
            references.push((reference.name()?.to_owned(), target));
        }
        // The user's template may hold hooks and settings of their own.
        let mut options = git2::RepositoryInitOptions::new();
        let git_folder =
            Repository::init_opts(folder, options.external_template(false))?.path().to_owned();
        pack.write(&git_folder.join("objects/pack"), 0).map_err(explain)?;

        let copy = Repository::open(folder)?;
        for (name, target) in references {
            copy.reference(&name, target, true, "")?;
        }
        copy.reference(BRANCH, last, true, "")?;
        copy.set_head(BRANCH)?;
        copy.checkout_head(Some(CheckoutBuilder::new().force()))?;
        // The log of references names whoever made the copy.
        if git_folder.join("logs").exists() {
            fs::remove_dir_all(git_folder.join("logs"))?;
        }
        Ok(())
    }

    /// Each is the child of the one before, and has its original's subject and time. Builds ask git
    /// for their version, so tags that are versions come along. Returns the last.
    fn write_stand_ins(&self, excerpt: &Excerpt<'_>, scratch: &Repository) -> Result<Oid> {
        let first = self.commit(excerpt.revisions.first().context("it has no commit")?)?;
        let tags = self.tags_by_commit()?;
        let mut parent = None;
        if let Some(tag) = self.version_before(&first) {
            let nothing = scratch.find_tree(scratch.treebuilder(None)?.write()?)?;
            let past =
                commit(scratch, first.time(), "The past, which is left out", &nothing, None)?;
            add_tag(scratch, &tag, &past)?;
            parent = Some(past);
        }
        let mut states_of_the_rest: Vec<Digest> = Vec::new();
        let mut previous_trees = None;
        for name in excerpt.revisions {
            let original = self.commit(name)?;
            let mut rest = Digester::default();
            let mut tree = cut(scratch, original.tree_id(), Path::new(""), excerpt, &mut rest)?;
            let is_about_the_rest = previous_trees
                .is_some_and(|(whole, part)| part == tree && whole != original.tree_id());
            previous_trees = Some((original.tree_id(), tree));
            if excerpt.marks_other_changes && !rest.is_empty() {
                // A number, since a hash would let anyone check a guess at what is left out.
                states_of_the_rest.push(rest.finish());
                let number = states_of_the_rest.iter().position(|state| *state == rest.finish());
                let marker = scratch.blob(format!("{}\n", number.unwrap_or(0)).as_bytes())?;
                let mut marked = scratch.treebuilder(Some(&scratch.find_tree(tree)?))?;
                marked.insert(LEFT_OUT, marker, FileMode::Blob.into())?;
                tree = marked.write()?;
            }
            let subject =
                if is_about_the_rest { OTHER_CHANGES.into() } else { self.subject(name)? };
            let tree = scratch.find_tree(tree)?;
            let stand_in =
                commit(scratch, original.time(), &secrets::mask(&subject), &tree, parent)?;

            if self.resolve(name)? == *name {
                scratch.reference(&format!("{REPLACEMENTS}{name}"), stand_in.id(), true, "")?;
            }
            for tag in tags.get(&original.id()).into_iter().flatten() {
                if tag == name || (is_version(tag) && !excerpt.revisions.contains(tag)) {
                    add_tag(scratch, tag, &stand_in)?;
                }
            }
            parent = Some(stand_in);
        }
        Ok(parent.context("it has no commit")?.id())
    }

    fn tags_by_commit(&self) -> Result<HashMap<Oid, Vec<String>>> {
        let mut all: HashMap<Oid, Vec<String>> = HashMap::new();
        for tag in self.repository.references_glob("refs/tags/*")?.flatten() {
            if let (Ok(name), Ok(commit)) = (tag.shorthand(), tag.peel_to_commit()) {
                all.entry(commit.id()).or_default().push(name.into());
            }
        }
        Ok(all)
    }

    /// The nearest earlier tag that is a version, which `git describe` would name.
    fn version_before(&self, commit: &Commit<'_>) -> Option<String> {
        let parent = commit.parent(0).ok()?;
        let mut options = DescribeOptions::new();
        let nearest =
            parent.as_object().describe(options.describe_tags().pattern("*[0-9].[0-9]*")).ok()?;
        let tag = nearest.format(Some(DescribeFormatOptions::new().abbreviated_size(0))).ok()?;
        is_version(&tag).then_some(tag)
    }
}

/// Whether a tag names a version, as `v2`, `1.0-rc1` and `rel/codec-1.4` do.
fn is_version(tag: &str) -> bool {
    let starts_with_digit = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    let mut parts = tag.split(['-', '_', '/']);
    secrets::is_name(tag)
        && parts.any(|part| starts_with_digit(part.trim_start_matches(['v', 'r'])))
}

/// The tree with only what the excerpt shares. All that is left out is added to `rest`.
fn cut(
    scratch: &Repository,
    tree: Oid,
    folder: &Path,
    excerpt: &Excerpt<'_>,
    rest: &mut Digester,
) -> Result<Oid> {
    let mut kept = scratch.treebuilder(None)?;
    for entry in &scratch.find_tree(tree).map_err(explain)? {
        let path = folder.join(&*String::from_utf8_lossy(entry.name_bytes()));
        let share = (excerpt.share_of)(&path);
        if share != Share::Content {
            rest.add(path.as_os_str().as_encoded_bytes()).add(entry.id());
        }
        let id = match (share, entry.kind()) {
            (Share::Nothing, _) => continue,
            (Share::Content, Some(ObjectType::Tree)) => {
                cut(scratch, entry.id(), &path, excerpt, rest)?
            }
            (Share::Name, Some(ObjectType::Tree)) => {
                let mut empty = scratch.treebuilder(None)?;
                empty.insert(LEFT_OUT, scratch.blob(b"")?, FileMode::Blob.into())?;
                empty.write()?
            }
            // A link needs a target.
            (Share::Name, Some(ObjectType::Blob))
                if entry.filemode() == i32::from(FileMode::Link) =>
            {
                entry.id()
            }
            (Share::Name, Some(ObjectType::Blob)) => scratch.blob(b"")?,
            _ => entry.id(),
        };
        kept.insert(entry.name_bytes(), id, entry.filemode()).map_err(explain)?;
    }
    Ok(kept.write()?)
}

fn nobody(time: Time) -> Result<Signature<'static>> {
    Ok(Signature::new("rtscope", "rtscope@example.invalid", &Time::new(time.seconds(), 0))?)
}

fn commit<'r>(
    scratch: &'r Repository,
    time: Time,
    subject: &str,
    tree: &Tree<'_>,
    parent: Option<Commit<'_>>,
) -> Result<Commit<'r>> {
    let (author, parents) = (nobody(time)?, Vec::from_iter(&parent));
    Ok(scratch.find_commit(scratch.commit(None, &author, &author, subject, tree, &parents)?)?)
}

/// Adds a tag. It is annotated, as plain `git describe` requires, but its message is only its name.
fn add_tag(scratch: &Repository, name: &str, commit: &Commit<'_>) -> Result<()> {
    scratch.tag(name, commit.as_object(), &nobody(commit.time())?, name, true)?;
    Ok(())
}
