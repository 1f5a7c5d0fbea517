//! What the manual says of the sample's repetition of the 2016 study must hold.

use super::dini;
use crate::report::Query;
use crate::report::pages::default_tests::{figure, in_project, sample};
use crate::report::pages::safety;

/// The projects in which every suite is audited, at those of ten drawn commits that build.
const AUDITED: [&str; 7] = ["coll", "dbcp", "lang", "math", "net", "pool", "vectorz"];

#[test]
fn file_selects_within_five_points_of_the_published_share_of_manual_tests() {
    let table = dini::RATIOS.page(&Query { shows_published: true, ..sample() }).table;
    // DBCP is further off, and so is real Ekstazi there.
    for project in ["codec", "coll", "lang", "math", "net", "pool", "vectorz"] {
        let [measured, published] = ["measured", "published"]
            .map(|source| figure(&table, &[("project", project), ("source", source)], "file_mwt"));
        assert!((measured - published).abs() < 5.0, "{project}: {measured} and {published}");
    }
}

#[test]
fn the_answer_on_safety_names_only_the_suites_that_were_affected() {
    let answer = safety::SAFETY.page(&in_project("dbcp")).answer;
    assert!(answer.contains("Manual and search-based tests were affected 63 times"), "{answer}");
}

#[test]
fn no_audit_finds_a_real_miss_in_any_suite() {
    for project in AUDITED {
        let table = safety::SAFETY.page(&in_project(project)).table;
        for suite in ["mwt", "rgt", "sgt"] {
            for technique in ["file", "method", "block", "edge"] {
                let of = |name| figure(&table, &[("suite", suite), ("technique", technique)], name);
                assert_eq!(of("real_misses"), 0.0, "{project} {suite} {technique}");
                assert!(of("commits") >= 9.0, "{project} {suite} {technique}");
            }
        }
    }
}
