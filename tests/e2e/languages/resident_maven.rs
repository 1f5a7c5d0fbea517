//! One Maven for many commits gives what a new Maven for each does.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::history_file::History;
use crate::support::{ScratchFolder, stored_results};

/// Returns how many times Maven was started to build.
fn collect(scratch: &ScratchFolder, study: &str, settings: &str) -> usize {
    let (maven, starts) = (scratch.path("maven"), scratch.path("starts"));
    scratch.write(
        "maven",
        format!("#!/bin/sh\necho \"$*\" >> '{}'\nexec mvn \"$@\"", starts.display()),
    );
    fs::set_permissions(&maven, fs::Permissions::from_mode(0o755)).unwrap();
    scratch.write("starts", "");
    scratch.write("maven.toml", format!("[maven]\ncommand = '{}'\n{settings}", maven.display()));
    scratch.run(&["collect", "subject", "--config", "maven.toml", "--study", study]);
    fs::read_to_string(starts).unwrap().lines().filter(|line| line.ends_with(" test")).count()
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_resident_maven_gives_the_study_of_a_new_one_for_each_commit() {
    let scratch = ScratchFolder::new();
    let history = History::commit_into(&scratch, "warm");
    // At first, for the new options, and twice to be sure of the broken build.
    assert_eq!(collect(&scratch, "rtscope.db", ""), 4);
    history.check(&scratch);
    assert_eq!(collect(&scratch, "plain.db", "resident = false"), 9);
    assert_eq!(stored_results(&scratch, "rtscope.db"), stored_results(&scratch, "plain.db"));
}
