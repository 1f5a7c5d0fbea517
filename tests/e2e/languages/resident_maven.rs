//! A resident Maven, which builds many commits, and compiles only what can differ, gives the same
//! study as a new Maven that compiles all of each.

use crate::support::history_file::History;
use crate::support::{ScratchFolder, stdout_of, stored_results};

/// Collects through a script that logs each start of Maven, and returns the number of starts that
/// built a commit.
fn collect(scratch: &ScratchFolder, study: &str, settings: &str) -> usize {
    let maven = scratch.path("maven");
    let starts = scratch.path("starts");
    scratch.write(
        "maven",
        format!("#!/bin/sh\necho \"$*\" >> '{}'\nexec mvn \"$@\"", starts.display()),
    );
    scratch.make_executable("maven");
    scratch.write("starts", "");
    scratch.write("maven.toml", format!("[maven]\ncommand = '{}'\n{settings}", maven.display()));
    let collect = ["collect", "subject", "--config", "maven.toml", "--study", study];
    stdout_of(scratch.command(&collect).env("RTSCOPE_CACHE", scratch.path("cache")));
    scratch.read("starts").lines().filter(|line| line.ends_with(" test")).count()
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_resident_maven_gives_the_study_of_a_new_one_for_each_commit() {
    let scratch = ScratchFolder::new();
    let history = History::commit_into(&scratch, "warm");
    // Maven starts for the first commit, for the commit with new options, and twice to be sure
    // that the last commit is broken.
    assert_eq!(collect(&scratch, "rtscope.db", ""), 4);
    history.check(&scratch);
    assert_eq!(collect(&scratch, "plain.db", "resident = false\n[build]\nincremental = false"), 9);
    // Only the first collection has kept classes: those of the main code, and of the tests.
    let kept = walkdir::WalkDir::new(scratch.path("cache/compiled")).into_iter().flatten();
    assert_eq!(kept.filter(|entry| entry.file_type().is_file()).count(), 2);
    assert_eq!(stored_results(&scratch, "rtscope.db"), stored_results(&scratch, "plain.db"));
}
