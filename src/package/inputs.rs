//! Picks the inputs of a C program's tests from a folder that holds other things too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::{Contents, start_of};
use super::needs::observed;
use crate::collect::{INPUTS_SCOPE, normalised};
use crate::study::{DependencyKind, Project};

/// The texts in which a test's files may be named.
pub struct Clues {
    /// The list of tests.
    pub list: String,
    pub sources: Vec<String>,
}

/// Leaves in `contents` only the files that tests use, and returns how many others there were. In a
/// folder that is made for inputs alone, every file counts as used.
///
/// A study of commits knows which files its tests opened. It does not know what a child process or a
/// library opened, and a study of versions notes no inputs at all. So a file also stays if the list,
/// a string in a source, or another file that stays names it or its folder.
pub fn keep_used(contents: &mut Contents, project: &Project, clues: &Clues) -> usize {
    let own_name = PathBuf::from(contents.root.file_name().unwrap_or_default());
    let mut names = BTreeSet::new();
    let mut listed = BTreeSet::new();
    for dependency in observed(project).iter().filter(|it| &*it.scope == INPUTS_SCOPE) {
        let Ok(name) = Path::new(&*dependency.name).strip_prefix(&own_name) else { continue };
        if dependency.kind == DependencyKind::Listing {
            listed.insert(name.to_owned());
        }
        names.insert(name.to_owned());
    }
    // A file of credentials stays only if a test was seen to ask for it, or the list names it.
    let mut words = words_of(&clues.list, &own_name);
    for name in &contents.credentials {
        if names.contains(name) || words.contains(name) {
            contents.files.insert(name.clone());
        }
    }
    contents.credentials.retain(|name| !contents.files.contains(name));
    if !contents.is_workplace {
        return 0;
    }
    // A program may add an ending to its argument.
    names.extend(
        contents.files.iter().filter(|file| words.contains(&file.with_extension(""))).cloned(),
    );
    for source in &clues.sources {
        for line in source.lines().filter(|line| !line.trim_start().starts_with("#include")) {
            for literal in line.split('"').skip(1).step_by(2) {
                words.extend(words_of(literal, &own_name));
            }
        }
    }

    let mut unused = std::mem::take(&mut contents.files);
    loop {
        let starts: Vec<String> = words.iter().filter_map(|word| start_of_pattern(word)).collect();
        let is_used = |file: &PathBuf| {
            names.contains(file)
                || file.ancestors().any(|path| words.contains(path))
                || starts.iter().any(|start| file.to_string_lossy().starts_with(start))
                || file
                    .parent()
                    .is_some_and(|folder| folder != Path::new("") && listed.contains(folder))
        };
        let used: Vec<PathBuf> = unused.extract_if(.., is_used).collect();
        if used.is_empty() {
            break;
        }
        words.clear();
        for file in used {
            let content = start_of(&contents.path_of(&file)).unwrap_or_default();
            let named = words_of(&String::from_utf8_lossy(&content), &own_name);
            // In data, a word that happens to be a folder's name says nothing.
            words.extend(named.into_iter().filter(|word| unused.contains(word)));
            contents.files.insert(file);
        }
    }
    let Contents { files, folders, .. } = contents;
    folders.retain(|folder| {
        folder == Path::new("")
            || names.contains(folder)
            || files.iter().any(|file| file.starts_with(folder))
    });
    unused.len()
}

/// Each word as a path within the folder, which is called `own_name`.
fn words_of(text: &str, own_name: &Path) -> BTreeSet<PathBuf> {
    let mut words = BTreeSet::new();
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let quoted = shlex::split(&line.replace('<', " ")).unwrap_or_default();
        let plain = line.split(|it: char| it.is_whitespace() || "<>|;=,'\"".contains(it));
        for word in quoted.iter().map(String::as_str).chain(plain) {
            let path = normalised(&own_name.join(word.trim_start_matches('\u{feff}')));
            if let Ok(inside) = path.strip_prefix(own_name)
                && inside != Path::new("")
            {
                words.insert(inside.to_owned());
            }
        }
    }
    words
}

/// `case` for `case%d.txt` and for `case*`.
fn start_of_pattern(word: &Path) -> Option<String> {
    const MIN_LENGTH: usize = 2;
    let word = word.to_string_lossy();
    let (start, _) = word.split_once(['%', '*'])?;
    (start.len() >= MIN_LENGTH).then(|| start.into())
}
