//! What the end-to-end tests share. This folder holds no test of rtscope.

#[cfg(unix)]
pub mod browser;
#[cfg(unix)]
pub mod c;
pub mod demo;
mod history_check;
pub mod history_file;
pub mod java;
mod scratch_folder;
#[cfg(unix)]
pub mod secrets;
mod tables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use scratch_folder::ScratchFolder;
pub use tables::{Row, columns, rows, simple_name, stored_results};

/// The absolute path of a file in rtscope's own repository.
pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [out, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{out}{errors}");
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a command that must exit with `status`, and returns its standard error.
#[track_caller]
pub fn stderr_of(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{errors}");
    errors
}

/// Splits a command line that has no quotes into its arguments.
pub fn split(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// One list of arguments, followed by another.
pub fn joined<'a>(first: &[&'a str], second: &[&'a str]) -> Vec<&'a str> {
    [first, second].concat()
}

/// The set of the words in a text. Expected sets of tests are written this way.
pub fn words(text: &str) -> BTreeSet<String> {
    text.split_whitespace().map(String::from).collect()
}

#[track_caller]
pub fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}
