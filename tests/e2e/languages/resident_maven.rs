//! A resident Maven, which builds many commits, builds them ahead, skips some, and compiles only
//! what can differ, gives the same study as a new Maven that compiles all of each.

use std::collections::BTreeSet;
use std::fs::{File, FileTimes};
use std::time::SystemTime;

use crate::support::history_file::History;
use crate::support::{ScratchFolder, stdout_of, stored_results};

/// Collects through a script that logs each start of Maven, and returns the number of starts that
/// built a commit.
fn collect(scratch: &ScratchFolder, study: &str, settings: &str) -> usize {
    let maven = scratch.path("maven");
    let starts = scratch.path("starts");
    scratch.write(
        "maven",
        format!("#!/bin/sh\necho \"$PWD $*\" >> '{}'\nexec mvn \"$@\"", starts.display()),
    );
    scratch.make_executable("maven");
    scratch.write("starts", "");
    scratch.write("maven.toml", format!("[maven]\ncommand = '{}'\n{settings}", maven.display()));
    let collect = ["collect", "subject", "--config", "maven.toml", "--study", study];
    let mut command = scratch.command(&collect);
    command.args(["--jobs", "2"]).env("RTSCOPE_CACHE", scratch.path("cache"));
    stdout_of(command.env("BUILD_TIMES", scratch.path(&format!("{study}.times"))));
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

/// Without access times nothing shows what a build reads, and so no commit is skipped.
fn keeps_access_times(scratch: &ScratchFolder) -> bool {
    scratch.write("probe", "text");
    let never = FileTimes::new().set_accessed(SystemTime::UNIX_EPOCH);
    File::open(scratch.path("probe")).unwrap().set_times(never).unwrap();
    scratch.read("probe");
    scratch.path("probe").metadata().unwrap().accessed().unwrap() != SystemTime::UNIX_EPOCH
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn building_ahead_and_skipping_builds_give_the_study_of_building_each_commit_in_its_turn() {
    let scratch = ScratchFolder::new();
    let history = History::commit_into(&scratch, "ahead");
    collect(&scratch, "rtscope.db", "");
    history.check(&scratch);
    // Only the broken commit is built in the checkout of the tests, twice to be sure.
    let starts = scratch.read("starts");
    let builds = starts.lines().filter(|line| line.ends_with(" test"));
    let folders: Vec<&str> = builds.map(|line| line.split_once(" --").unwrap().0).collect();
    assert_eq!(folders.iter().filter(|folder| **folder != folders[0]).count(), 2, "{starts}");

    collect(&scratch, "plain.db", "[build]\nincremental = false");
    assert_eq!(stored_results(&scratch, "rtscope.db"), stored_results(&scratch, "plain.db"));
    // `DataTest` runs at the first and the third commit, and logs the time of the build that it finds.
    let builds_seen = |study: &str| {
        scratch.read(&format!("{study}.times")).lines().collect::<BTreeSet<_>>().len()
    };
    assert_eq!(builds_seen("plain.db"), 2);
    assert_eq!(builds_seen("rtscope.db"), if keeps_access_times(&scratch) { 1 } else { 2 });
}
