//! Turns the paths of the machine that ran the tests into names that hold on any machine.

use std::collections::{BTreeMap, BTreeSet};

use super::homes::{Homes, NameKind};

/// Where systems keep their headers and libraries.
const SYSTEM_FOLDERS: [&str; 8] = [
    "/usr/include/",
    "/usr/lib",
    "/usr/local/include/",
    "/usr/local/lib",
    "/opt/homebrew/",
    "/Library/",
    "/Applications/",
    "/nix/store/",
];

/// Splits a path of any system into its parts, and resolves `.` and `..`.
///
/// The first part says where the path starts: it is empty for the root, `/` for a server, a drive
/// such as `C:`, a home folder's label such as `~`, or `.` for a relative path.
pub fn split(path: &str) -> Vec<String> {
    let path = path.replace('\\', "/");
    let mut rest = path.split('/').filter(|part| !["", ".", "?"].contains(part)).peekable();
    let is_drive = |part: &&str| part.len() == 2 && part.ends_with(':');
    let start = if let Some(drive) = rest.next_if(is_drive) {
        drive.to_uppercase()
    } else if path.starts_with("//") && !path.starts_with("///") {
        "/".into()
    } else if path.starts_with('/') {
        String::new()
    } else {
        rest.next_if(|part| part.starts_with('~')).unwrap_or(".").into()
    };
    let mut parts = vec![start];
    for part in rest {
        if part == ".." && parts.len() > 1 && parts[parts.len() - 1] != ".." {
            parts.pop();
        } else {
            parts.push(part.into());
        }
    }
    parts
}

pub fn is_of_the_system(path: &str) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)) || path.contains("/Program Files")
}

/// The parts with which both paths start.
pub fn shared_start<'p>(one: &'p [String], other: &[String]) -> &'p [String] {
    &one[..one.iter().zip(other).take_while(|(a, b)| a == b).count()]
}

/// The folder of the project at one revision, from which it names that revision's files.
pub struct ProjectFolder {
    homes: Homes,
    parts: Vec<String>,
}

impl ProjectFolder {
    pub fn new(folder: &str, homes: Homes) -> Self {
        Self { parts: split(&homes.hide(folder)), homes }
    }

    /// Works the folder out from the paths of covered files, passing over those of libraries.
    ///
    /// It is the folder under which most files keep a name that an earlier revision gave them,
    /// wherever the checkout lay then. Without any such file, it is the folder that the largest
    /// group of files shares.
    pub fn of_covered_files(paths: &[&str], earlier_names: &BTreeSet<String>) -> Self {
        let homes = Homes::of(NameKind::Path, paths);
        let mut files: Vec<Vec<String>> = paths.iter().map(|it| split(&homes.hide(it))).collect();
        files.retain(|file| file[0] != "." && file.len() > 1);
        let is_library = |file: &Vec<String>| {
            is_of_the_system(&file.join("/")) || file[0] == "~" && file[1].starts_with('.')
        };
        if !files.iter().all(is_library) {
            files.retain(|file| !is_library(file));
        }

        let mut kept_names: BTreeMap<&[String], usize> = BTreeMap::new();
        let mut groups: BTreeMap<&[String], Vec<&[String]>> = BTreeMap::new();
        for file in &files {
            for depth in 1..file.len() {
                if earlier_names.contains(&file[depth..].join("/")) {
                    *kept_names.entry(&file[..depth]).or_default() += 1;
                }
            }
            let top = if file[0].starts_with('~') { &file[..1] } else { &file[..2] };
            groups.entry(top).or_default().push(&file[..file.len() - 1]);
        }
        let by_names = kept_names.into_iter().rev().max_by_key(|(_, count)| *count);
        let folder = match by_names {
            Some((folder, _)) => Some(folder),
            None => {
                let largest = groups.into_values().max_by_key(Vec::len).unwrap_or_default();
                largest.into_iter().reduce(|shared, folder| shared_start(shared, folder))
            }
        };
        Self { parts: folder.unwrap_or_default().into(), homes }
    }

    /// Names a file from the project's folder, with `..` if it lies near that, since it then moves
    /// with the checkout. A file elsewhere keeps its whole path, with `~` for a home folder.
    pub fn name(&self, path: &str) -> String {
        let file = split(&self.homes.hide(path));
        if file[0] == "." {
            return file[1..].join("/");
        }
        let shared = shared_start(&file, &self.parts).len();
        if shared == self.parts.len() && (shared > 1 || shared == 1 && !file[0].is_empty()) {
            return file[shared..].join("/");
        }
        let (mut name, rest) = if shared > 1 && !is_of_the_system(path) {
            (vec!["..".to_owned(); self.parts.len() - shared], &file[shared..])
        } else {
            // A top folder such as /dev is not named after the user dev.
            let (top, rest) = file.split_at(if file[0].is_empty() { file.len().min(2) } else { 1 });
            (top.to_vec(), rest)
        };
        name.extend(rest.iter().map(|part| self.homes.hide_users(part)));
        name.join("/")
    }
}
