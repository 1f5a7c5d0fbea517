//! Holds the source folders to what docs/architecture.md says of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::in_project;

const MAX_LOOSE_FILES: usize = 16;

/// Each module in the page's table, from the bottom up, with the modules that it may use.
fn documented_layers() -> Vec<(String, BTreeSet<String>)> {
    let page = fs::read_to_string(in_project("docs/architecture.md")).unwrap();
    let (_, section) = page.split_once("| Module | Job | May use |").unwrap();
    let rows = section.lines().skip(2).take_while(|line| line.starts_with('|'));
    let in_backticks = |cell: &str| cell.split('`').skip(1).step_by(2).map(String::from).collect();
    let mut layers = Vec::new();
    for row in rows {
        let cells: Vec<&str> = row.split('|').collect();
        layers.push((cells[1].trim().trim_matches('`').to_owned(), in_backticks(cells[3])));
    }
    layers
}

/// The source files of the product, without those that hold only tests or their helpers.
fn product_files() -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(in_project("src")) {
        let path = entry.unwrap().path().strip_prefix(in_project("src")).unwrap().to_owned();
        let name = path.to_string_lossy();
        let is_for_tests = ["tests", "toy", "oracle"].iter().any(|word| name.contains(word));
        let is_about_tests = ["release_tests", "generated_tests", "tests_by_release"]
            .iter()
            .any(|word| name.contains(word));
        if name.ends_with(".rs") && name != "main.rs" && (!is_for_tests || is_about_tests) {
            files.push(path);
        }
    }
    files
}

fn product_code(file: &Path) -> String {
    let text = fs::read_to_string(in_project("src").join(file)).unwrap();
    text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()
}

/// The top-level modules that the code names, as in `crate::study::Run` and `crate::{store, text}`.
fn modules_named_in(code: &str) -> BTreeSet<String> {
    let first_word = |text: &str| {
        text.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap().to_owned()
    };
    let mut modules = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        match path.strip_prefix('{') {
            Some(list) => {
                modules.extend(list.split('}').next().unwrap().split(',').map(first_word))
            }
            None => modules.extend([first_word(path)]),
        }
    }
    modules
}

#[test]
fn each_module_uses_only_what_the_architecture_allows() {
    let allowed: BTreeMap<_, _> = documented_layers().into_iter().collect();
    let mut found = BTreeSet::new();
    for file in product_files() {
        let top = file.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let may_use = allowed.get(top).unwrap_or_else(|| panic!("the table lacks {top}"));
        for used in modules_named_in(&product_code(&file)) {
            assert!(used == top || may_use.contains(&used), "{} uses {used}", file.display());
        }
        found.insert(top.to_owned());
    }
    assert!(found.iter().eq(allowed.keys()), "the table has a module that does not exist");
}

#[test]
fn the_architecture_allows_no_cycle() {
    let mut below = BTreeSet::new();
    for (module, may_use) in documented_layers() {
        assert!(may_use.is_subset(&below), "{module} may use a module that is listed after it");
        below.insert(module);
    }
}

#[test]
fn the_core_does_no_input_or_output() {
    for file in product_files() {
        if ["study", "select", "measure", "merge"].iter().any(|core| file.starts_with(core)) {
            for library in ["std::fs", "std::process", "std::env", "rusqlite", "git2"] {
                assert!(
                    !product_code(&file).contains(library),
                    "{} uses {library}",
                    file.display()
                );
            }
        }
    }
}

#[test]
fn no_folder_has_too_many_files() {
    let mut files_by_folder: BTreeMap<PathBuf, usize> = BTreeMap::new();
    for file in product_files() {
        *files_by_folder.entry(file.parent().unwrap().into()).or_default() += 1;
    }
    for (folder, files) in files_by_folder {
        assert!(files <= MAX_LOOSE_FILES, "{} has {files} files", folder.display());
    }
}
