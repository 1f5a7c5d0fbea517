//! The demo project, against answers that were worked out without rtscope.

use std::fs;

use crate::support::demo::commit_demo;
use crate::support::{ScratchFolder, assert_says, in_project, rows, simple_name, words};

fn check(scratch: &ScratchFolder) {
    let expected =
        rows(&fs::read_to_string(in_project("tests/fixtures/demo-expected.csv")).unwrap());
    let commits = scratch.table(&["report", "commits", "--technique", "file"]);
    let selections = scratch.table(&["select"]);
    assert_eq!(commits.len(), expected.len());
    for (commit, expected) in commits.iter().zip(&expected) {
        let position = &expected["position"];
        assert_eq!(commit["built"], expected["built"], "commit {position}");
        for technique in ["file", "method"] {
            let here = selections
                .iter()
                .filter(|row| row["commit"] == commit["commit"] && row["technique"] == technique);
            let selected: std::collections::BTreeSet<_> =
                here.map(|row| simple_name(&row["test"])).collect();
            assert_eq!(selected, words(&expected[technique]), "{technique} at commit {position}");
        }
        let tests = scratch.table(&["report", "tests", "--commit", position]);
        let failing = tests.iter().filter(|row| row["outcome"] != "passed");
        assert!(
            failing.map(|row| simple_name(&row["test"])).eq(words(&expected["failing"])),
            "commit {position}"
        );
    }
}

#[test]
fn the_built_in_sample_holds_the_right_answers() {
    let scratch = ScratchFolder::new();
    scratch.run(&["export", "--project", "demo", "--suite", "mwt", "-o", "rtscope.db"]);
    check(&scratch);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn collecting_it_anew_gives_the_right_answers_and_leaves_the_checkout_alone() {
    let scratch = ScratchFolder::new();
    commit_demo(&scratch, 40);
    scratch.write("subject/pom.xml", "work in progress");
    assert_says(&scratch.run(&["collect", "subject", "--last", "100"]), "method");
    check(&scratch);
    assert_eq!(scratch.git(&["status", "--porcelain", "--ignored"]), " M pom.xml\n");
    assert_says(&scratch.run(&["why", "--commit", "28"]), "LedgerTest.java");
}
