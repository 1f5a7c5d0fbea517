//! The repository of the demo project.

use super::{ScratchFolder, in_project, joined};

/// Makes the first commits of the demo's repository, with the same ids as in the sample.
pub fn commit_demo(scratch: &ScratchFolder, commits: usize) {
    let mut patches = Vec::new();
    for entry in in_project("sample-data/demo").read_dir().unwrap() {
        patches.push(entry.unwrap().path().display().to_string());
    }
    patches.sort();
    let wanted: Vec<&str> = patches[..commits].iter().map(String::as_str).collect();
    scratch.git(&joined(&["am", "--quiet", "--committer-date-is-author-date"], &wanted));
}
