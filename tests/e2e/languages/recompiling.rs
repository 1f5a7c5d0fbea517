//! Compiling only what can differ gives the classes, and the study, that compiling all does.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::history_file::History;
use crate::support::java::{jdk, plain_build, recorded_randoop};
use crate::support::{ScratchFolder, columns, in_project, joined, stdout_of, stored_results};

fn check_traps(java_home: &Path) {
    let scratch = ScratchFolder::new();
    History::commit_into(&scratch, "recompiling/traps");
    let (commits, subjects) = (
        scratch.git(&["rev-list", "--reverse", "HEAD"]),
        scratch.git(&["log", "--reverse", "--format=%s"]),
    );
    let work = scratch.path("work");
    fs::create_dir(&work).unwrap();

    let mut javac = Command::new(java_home.join("bin/javac"));
    javac
        .arg("-d")
        .arg(&work)
        .arg(in_project("tests/fixtures/recompiling/CompareCompilations.java"));
    let sources = fs::read_dir(in_project("assets/java/compiling")).unwrap();
    stdout_of(javac.args(sources.map(|entry| entry.unwrap().path())));
    let mut java = Command::new(java_home.join("bin/java"));
    java.args(["-XX:TieredStopAtLevel=1", "-cp"]).arg(&work).arg("CompareCompilations");
    java.arg(scratch.path("subject"))
        .args(["src", "test", "none"])
        .arg(&work)
        .args(commits.lines());

    let expected: Vec<&str> =
        subjects.lines().map(|it| it.split_once(':').unwrap().1.trim()).collect();
    assert_eq!(Vec::from_iter(stdout_of(&mut java).lines()), expected);
}

#[test]
#[ignore = "needs JDK 8 in JAVA_HOME_8, and JDK 25 in JAVA_HOME_25"]
fn every_class_is_as_after_a_whole_compilation_and_few_are_compiled() {
    check_traps(&jdk(8));
    check_traps(&jdk(25));
}

#[test]
#[ignore = "needs Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn a_generated_suite_breaks_mends_and_inlines_as_if_all_of_it_were_compiled() {
    let scratch = ScratchFolder::new();
    for members in [
        "int MOST = 1; public static int size() { return 1; }",
        "int MOST = 2; public static int size() { return 1; }",
        "int MOST = 2;",
        "int MOST = 2; public static long size() { return 1; }",
    ] {
        let source = format!("public class Box {{ public static final {members} }}");
        scratch.write("subject/src/Box.java", source);
        scratch.commit("Change the box");
    }
    let options = fs::read(in_project("tests/fixtures/randoop/2015/options.txt")).unwrap();
    scratch.write("given/options.txt", options);
    scratch.write("given/log.txt", "");
    scratch.write("given/output.txt", "");
    for (name, value) in [("Constant", "Box.MOST"), ("Call", "Box.size()"), ("Other", "1")] {
        let method = format!("public void test() {{ org.junit.Assert.assertEquals(1, {value}); }}");
        let source = format!("public class {name} {{ @org.junit.Test {method} }}");
        scratch.write(&format!("given/{name}.java"), source);
    }
    let randoop = recorded_randoop(&scratch, scratch.path("given"));
    let collect = joined(&plain_build(&scratch), &["--generate", "rgt", "--randoop", &randoop]);
    scratch.run(&collect);
    let settings = scratch.read("plain.toml").replace("[build]", "[build]\nincremental = false");
    scratch.write("plain.toml", settings);
    scratch.run(&joined(&collect, &["--study", "whole.db"]));

    assert_eq!(stored_results(&scratch, "rtscope.db"), stored_results(&scratch, "whole.db"));
    for (commit, expected) in [
        ("3", &["Constant failed", "Other passed"][..]),
        ("4", &["Call passed", "Constant failed", "Other passed"]),
    ] {
        let report =
            ["report", "tests", "--suite", "rgt", "--keep", "whenever", "--commit", commit];
        assert_eq!(columns(&scratch.table(&report), "test outcome"), expected);
    }
}
