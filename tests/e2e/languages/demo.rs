//! The demo project, against answers that were worked out without rtscope.

use std::collections::BTreeSet;
use std::fs;

use crate::support::demo::commit_demo;
use crate::support::{ScratchFolder, assert_says, in_project, rows, simple_name, words};

/// Checks the study in the scratch folder against tests/fixtures/demo-expected.csv.
fn check(scratch: &ScratchFolder) {
    let answers =
        rows(&fs::read_to_string(in_project("tests/fixtures/demo-expected.csv")).unwrap());
    let commits = scratch.table(&["report", "commits", "--technique", "file"]);
    let selections = scratch.table(&["select"]);
    assert_eq!(commits.len(), answers.len());
    for (commit, expected) in commits.iter().zip(&answers) {
        let position = &expected["position"];
        assert_eq!(commit["built"], expected["built"], "commit {position}");
        for technique in ["file", "method"] {
            let mut selected = BTreeSet::new();
            for row in &selections {
                if row["commit"] == commit["commit"] && row["technique"] == technique {
                    selected.insert(simple_name(&row["test"]));
                }
            }
            let right = words(&expected[technique]);
            assert_eq!(selected, right, "{technique} at commit {position}");
        }
        let mut failing = BTreeSet::new();
        for row in scratch.table(&["report", "tests", "--commit", position]) {
            if row["outcome"] != "passed" {
                failing.insert(simple_name(&row["test"]));
            }
        }
        assert_eq!(failing, words(&expected["failing"]), "commit {position}");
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
