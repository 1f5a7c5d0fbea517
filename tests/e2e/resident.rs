//! One Maven for many commits gives what a new Maven for each does.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::history_file::History;
use crate::support::{Sandbox, results};

/// Returns how many times Maven was started to build.
fn collect(sandbox: &Sandbox, study: &str, settings: &str) -> usize {
    let (maven, starts) = (sandbox.path("maven"), sandbox.path("starts"));
    sandbox.write(
        "maven",
        format!("#!/bin/sh\necho \"$*\" >> '{}'\nexec mvn \"$@\"", starts.display()),
    );
    fs::set_permissions(&maven, fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.write("starts", "");
    sandbox.write("maven.toml", format!("[maven]\ncommand = '{}'\n{settings}", maven.display()));
    sandbox.run(&["collect", "subject", "--config", "maven.toml", "--study", study]);
    fs::read_to_string(starts).unwrap().lines().filter(|line| line.ends_with(" test")).count()
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_resident_maven_gives_the_study_of_a_new_one_for_each_commit() {
    let sandbox = Sandbox::new();
    let history = History::commit_into(&sandbox, "warm");
    // At first, for the new options, and twice to be sure of the broken build.
    assert_eq!(collect(&sandbox, "rtscope.db", ""), 4);
    history.check(&sandbox);
    assert_eq!(collect(&sandbox, "plain.db", "resident = false"), 9);
    assert_eq!(results(&sandbox, "rtscope.db"), results(&sandbox, "plain.db"));
}
