//! How a collection starts, stops, resumes and refuses.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::demo::commit_demo;
use crate::support::java::{jdk, plain_build, quick_build, write_class, write_test};
use crate::support::{ScratchFolder, assert_says, columns, joined, words};

/// Commits a class whose method returns `value`, and its test.
fn commit_value(scratch: &ScratchFolder, value: &str) {
    scratch
        .write("subject/src/A.java", format!("class A {{ static int a() {{ return {value}; }} }}"));
    scratch.write(
        "subject/test/ATest.java",
        "public class ATest { @org.junit.Test public void a() { A.a(); } }",
    );
    scratch.commit(&format!("Return {value}"));
}

/// The subjects of the commits in the study. Those of `commit_value` are shortened to the value.
fn subjects(scratch: &ScratchFolder) -> Vec<String> {
    let commits = scratch.table(&["report", "commits", "--technique", "file"]);
    commits.iter().map(|row| row["subject"].replace("Return ", "")).collect()
}

fn repository_url(scratch: &ScratchFolder) -> String {
    format!("file://{}", scratch.path("subject").display())
}

#[test]
fn what_is_wrong_with_the_repository_is_said_plainly_and_no_study_is_left() {
    let scratch = ScratchFolder::new();
    let refusal = |arguments: &[&str]| scratch.refused(&joined(&["collect"], arguments), 1);
    scratch.write("plain/pom.xml", "");
    assert_says(&refusal(&["plain"]), "not a git repository");
    assert_says(&refusal(&["absent"]), "cannot open absent");
    scratch.git(&["status"]);
    assert_says(&refusal(&["subject"]), "no commits");
    commit_value(&scratch, "1");
    commit_value(&scratch, "2");
    assert_says(&refusal(&["subject"]), "no pom.xml");
    assert_says(&refusal(&["subject", "--until", "v9"]), "no commit \"v9\"");
    scratch.git(&["clone", "--quiet", "--depth=1", &repository_url(&scratch), "../shallow"]);
    assert_says(&refusal(&["shallow", "--last", "2"]), "git fetch --unshallow");
    scratch.write("list", "HEAD~1\nHEAD~7\n");
    assert_says(&refusal(&["subject", "--revisions", "list"]), "line 2");
    assert_says(&scratch.refused(&["collect", "subject", "--last", "0"], 2), "--last");
    assert!(!scratch.path("rtscope.db").exists());
}

#[test]
fn a_missing_jdk_is_named() {
    let mut scratch = ScratchFolder::new();
    commit_demo(&scratch, 1);
    scratch.java_home = Some(scratch.path("nowhere"));
    assert_says(&scratch.refused(&["collect", "subject"], 1), "no JDK was found");
}

#[test]
#[ignore = "needs a JDK"]
fn a_missing_maven_is_named() {
    let scratch = ScratchFolder::new();
    commit_demo(&scratch, 1);
    scratch.write("settings.toml", "maven.command = 'no-such-mvn'");
    let refusal = scratch.refused(&["collect", "subject", "--config", "settings.toml"], 1);
    assert_says(&refusal, "Maven is needed");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_start_that_does_not_build_or_has_no_tests_is_explained() {
    let scratch = ScratchFolder::new();
    let collect = plain_build(&scratch);
    commit_value(&scratch, "nonsense");
    let refusal = scratch.refused(&collect, 1);
    assert_says(&refusal, "none of the commits builds");
    assert_says(&refusal, "cannot find symbol");

    commit_value(&scratch, "1");
    assert_says(&scratch.messages(&collect), "the first commit does not build");
    assert_eq!(scratch.selected(2, "method", &[]), words("ATest"));

    fs::remove_file(scratch.path("subject/test/ATest.java")).unwrap();
    scratch.commit("Remove the test");
    let refusal = scratch.refused(&joined(&collect, &["--last", "1", "--project", "other"]), 1);
    assert_says(&refusal, "no tests were found");
    assert_eq!(subjects(&scratch), ["nonsense", "1"]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
#[cfg(unix)]
fn after_an_interruption_the_same_command_resumes() {
    for signal in ["INT", "KILL"] {
        let scratch = ScratchFolder::new();
        let collect = plain_build(&scratch);
        for value in ["1", "2", "2 /* same */", "4"] {
            commit_value(&scratch, value);
        }
        let mut child = scratch.command(&collect).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.starts_with("2/4") && line.ends_with("left")));
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(lines.any(|line| line.contains("the same command resumes")), signal == "INT");
        assert!(!child.wait().unwrap().success());

        let resumed = scratch.messages(&collect);
        assert!(resumed.contains("4/4") && !resumed.contains("2/4"), "{resumed}");
        assert_eq!(subjects(&scratch), ["1", "2", "2 /* same */", "4"]);
        assert_eq!(scratch.selected(3, "file", &[]), words(""));
        assert_eq!(scratch.selected(4, "file", &[]), words("ATest"));
    }
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn new_commits_at_a_url_are_added_without_a_gap_and_a_rewritten_history_is_refused() {
    let scratch = ScratchFolder::new();
    let url = repository_url(&scratch);
    plain_build(&scratch);
    let collect = ["collect", &url, "--config", "plain.toml", "--last", "1"];
    commit_value(&scratch, "1");
    commit_value(&scratch, "2");
    scratch.run(&collect);
    assert_says(&scratch.messages(&collect), "already holds");
    commit_value(&scratch, "3");
    commit_value(&scratch, "4");
    scratch.run(&collect);
    assert_eq!(subjects(&scratch), ["2", "3", "4"]);

    scratch.git(&["reset", "--quiet", "--hard", "HEAD~1"]);
    commit_value(&scratch, "5");
    assert_says(&scratch.refused(&collect, 1), "rewritten");
    assert_eq!(subjects(&scratch), ["2", "3", "4"]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn first_parents_are_followed_with_or_without_their_merges() {
    let scratch = ScratchFolder::new();
    let collect = plain_build(&scratch);
    commit_value(&scratch, "1");
    scratch.git(&["switch", "--quiet", "--create", "side"]);
    commit_value(&scratch, "2");
    scratch.git(&["switch", "--quiet", "main"]);
    scratch.git(&["merge", "--quiet", "--no-ff", "--message", "Merge", "side"]);
    scratch.commit("Nothing");

    scratch.run(&collect);
    assert_eq!(subjects(&scratch), ["1", "Merge", "Nothing"]);
    assert_eq!(scratch.selected(2, "file", &[]), words("ATest"));
    assert_eq!(scratch.selected(3, "file", &[]), words(""));
    fs::remove_file(scratch.path("rtscope.db")).unwrap();
    scratch.run(&joined(&collect, &["--no-merges"]));
    assert_eq!(subjects(&scratch), ["1", "Nothing"]);
    assert_eq!(scratch.selected(2, "file", &[]), words("ATest"));
}

#[test]
#[ignore = "needs a JDK, JDK 8 in JAVA_HOME_8, and Maven"]
fn other_settings_are_named_and_need_force_and_an_audit_can_come_later() {
    let mut scratch = ScratchFolder::new();
    let collect = quick_build(&scratch, "");
    commit_value(&scratch, "1");
    scratch.run(&collect);
    commit_value(&scratch, "1 /* same */");

    scratch.java_home = Some(jdk(8));
    assert_says(&scratch.refused(&collect, 1), "the JDK was ");
    fs::copy(scratch.path("rtscope.db"), scratch.path("mixed.db")).unwrap();
    scratch.run(&joined(&collect, &["--force", "--study", "mixed.db"]));
    let why = scratch.table(&[
        "why",
        "ATest",
        "--commit",
        "2",
        "--study",
        "mixed.db",
        "--technique",
        "method",
    ]);
    assert!(
        columns(&why, "selected cause subject").contains(&"true harness the JDK".into()),
        "{why:?}"
    );
    scratch.java_home = None;
    let settings = scratch.read("quick.toml");
    scratch.write("quick.toml", settings.replace("set -e", "set -eu") + "exclude = ['Slow*']");
    assert_says(
        &scratch.refused(&collect, 1),
        "build.command had another value, tests.exclude was not set",
    );
    assert_eq!(subjects(&scratch), ["1"]);
    scratch.run(&joined(&collect, &["--force"]));

    let audit = scratch.table(&joined(&collect, &["--verify"]));
    assert_eq!(columns(&audit, "status commits"), ["no evidence 1"; 5]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn text_that_is_not_utf_8_and_a_very_long_name_are_no_obstacle() {
    let scratch = ScratchFolder::new();
    let collect = quick_build(&scratch, "");
    let package = vec!["p".repeat(200); 4].join(".");
    let class = format!("{}Test", "Long".repeat(55));
    scratch.write(
        &format!("subject/test/{class}.java"),
        format!(
            "package {package}; public class {class} {{ @org.junit.Test public void a() {{}} }}"
        ),
    );
    write_class(&scratch, "A", "1");
    write_test(&scratch, "ATest", "A.get();");
    scratch.commit("Begin");
    scratch.write("subject/src/A.java", b"class A { static int get() { return '\xe9'; } }\n");
    scratch.write("message", b"Caf\xe9 au lait");
    scratch.git(&[
        "-c",
        "i18n.commitEncoding=latin1",
        "commit",
        "--quiet",
        "--all",
        "--file",
        "../message",
    ]);
    scratch.run(&collect);

    assert_eq!(scratch.selected(2, "method", &[]), words("ATest"));
    let why = scratch.run(&["why", "ATest", "--commit", "2"]);
    assert_says(&why, " au lait");
    assert_says(&why, "{ return '");
    assert_says(&scratch.run(&["why", &class, "--commit", "2"]), &format!("{package}.{class}"));
    assert_says(&scratch.run(&["report", "tests"]), "passed");
}
