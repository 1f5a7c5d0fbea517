//! The suite `mwt-methods` in the commands: how it joins a study, and how its tests are named.
//! What it selects is in the histories of tests/fixtures.

use crate::support::java::{quick_build, write_class};
use crate::support::{ScratchFolder, assert_says, columns, joined, words};

const METHODS: [&str; 2] = ["--suite", "mwt-methods"];

fn write_pair_test(scratch: &ScratchFolder, further_members: &str) {
    let source = format!(
        "import org.junit.*;
         public class PairTest {{
             @Test public void a() {{ Assert.assertEquals(1, A.get()); }}
             @Test public void b() {{ Assert.assertEquals(1, B.get()); }}
             {further_members}
         }}"
    );
    scratch.write("subject/test/PairTest.java", source);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn the_suite_joins_a_study_and_its_names_serve_every_command() {
    let scratch = ScratchFolder::new();
    write_class(&scratch, "A", "1");
    write_class(&scratch, "B", "1");
    write_pair_test(&scratch, "");
    scratch.commit("Begin");
    write_class(&scratch, "A", "Math.abs(1)");
    scratch.commit("Edit A");
    let collect = quick_build(&scratch, "");
    scratch.run(&collect);
    scratch.run(&joined(&collect, &["--test-methods", "--verify"]));

    let for_maven = |options: &[&str]| {
        let select = joined(&["select", "--maven", "--technique", "method"], options);
        [scratch.run(&select), scratch.run(&joined(&select, &METHODS))]
            .map(|it| it.trim().to_owned())
    };
    assert_eq!(for_maven(&["--commit", "1"]), ["PairTest", "PairTest#a+b"]);
    assert_eq!(for_maven(&["--commit", "2"]), ["PairTest", "PairTest#a"]);
    assert_says(&scratch.run(&["why", "PairTest#a", "--commit", "2"]), "A.get()");
    assert_says(&scratch.run(&["report", "uses", "--test", "PairTest#b"]), "B.get");
    let safety = scratch.table(&joined(&["report", "safety", "--technique", "method"], &METHODS));
    assert_eq!(columns(&safety, "status affected"), ["safe 1"]);

    write_pair_test(&scratch, "@Test public void c() { Assert.fail(); }");
    assert_eq!(
        for_maven(&["--working-tree", "--repo", "subject", "--config", "quick.toml"]),
        ["PairTest", "PairTest#c"]
    );
    scratch.commit("Add a test");
    assert_says(&scratch.messages(&collect), "mwt-methods is not asked for");
    scratch.write("quick.toml", scratch.read("quick.toml") + "methods = true\n");
    scratch.run(&collect);
    assert_eq!(scratch.selected(3, "method", &METHODS), words("PairTest#c"));
    // The method fails alone, so Maven is told to run it with its class.
    assert_eq!(for_maven(&["--commit", "3"]), ["PairTest", "PairTest"]);

    scratch.run(&["export", "--package", "-o", "package"]);
    assert_says(&scratch.read("package/rerun.toml"), "test_methods = true");
}

#[test]
fn other_languages_and_releases_refuse_the_option() {
    let scratch = ScratchFolder::new();
    scratch.write("subject/pyproject.toml", "");
    scratch.commit("Begin");
    let collect = ["collect", "subject", "--test-methods"];
    assert_says(&scratch.refused(&collect, 1), "are for JUnit classes");
    assert_says(&scratch.refused(&joined(&collect, &["--tags"]), 2), "for commits, not releases");
}
