//! A resident Maven, which builds many commits, gives the same study as a new Maven for each.

use crate::support::history_file::History;
use crate::support::{ScratchFolder, stored_results};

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
    scratch.run(&["collect", "subject", "--config", "maven.toml", "--study", study]);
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
    assert_eq!(collect(&scratch, "plain.db", "resident = false"), 9);
    assert_eq!(stored_results(&scratch, "rtscope.db"), stored_results(&scratch, "plain.db"));
}
