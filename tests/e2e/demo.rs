//! The demo project, against answers that were worked out without rtscope.

use std::fs;

use crate::support::{Sandbox, assert_says, in_project, rows, simple_name, words};

/// Makes the demo's repository, with the same ids as in the sample.
pub fn commit_demo(sandbox: &Sandbox, commits: usize) {
    let entries = in_project("sample-data/demo").read_dir().unwrap();
    let mut patches: Vec<String> =
        entries.map(|entry| entry.unwrap().path().display().to_string()).collect();
    patches.sort();
    let patches = patches[..commits].iter().map(String::as_str);
    sandbox.git(
        &["am", "--quiet", "--committer-date-is-author-date"]
            .into_iter()
            .chain(patches)
            .collect::<Vec<_>>(),
    );
}

fn check(sandbox: &Sandbox) {
    let expected =
        rows(&fs::read_to_string(in_project("tests/fixtures/demo-expected.csv")).unwrap());
    let commits = sandbox.table(&["report", "commits", "--technique", "file"]);
    let selections = sandbox.table(&["select"]);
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
        let tests = sandbox.table(&["report", "tests", "--commit", position]);
        let failing = tests.iter().filter(|row| row["outcome"] != "passed");
        assert!(
            failing.map(|row| simple_name(&row["test"])).eq(words(&expected["failing"])),
            "commit {position}"
        );
    }
}

#[test]
fn the_built_in_sample_holds_the_right_answers() {
    let sandbox = Sandbox::new();
    sandbox.run(&["export", "--project", "demo", "--suite", "mwt", "-o", "rtscope.db"]);
    check(&sandbox);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn collecting_it_anew_gives_the_right_answers_and_leaves_the_checkout_alone() {
    let sandbox = Sandbox::new();
    commit_demo(&sandbox, 40);
    sandbox.write("subject/pom.xml", "work in progress");
    assert_says(&sandbox.run(&["collect", "subject", "--last", "100"]), "method");
    check(&sandbox);
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]), " M pom.xml\n");
    assert_says(&sandbox.run(&["why", "--commit", "28"]), "LedgerTest.java");
}
