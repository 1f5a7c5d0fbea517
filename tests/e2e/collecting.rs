//! How a collection starts, stops, resumes and refuses.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::demo::commit_demo;
use crate::history_file::plain_build;
use crate::support::{
    Sandbox, assert_says, columns, failed, jdk, quick_build, words, write_class, write_test,
};

/// Commits a class whose method returns `value`, and its test.
fn commit_value(sandbox: &Sandbox, value: &str) {
    sandbox
        .write("subject/src/A.java", format!("class A {{ static int a() {{ return {value}; }} }}"));
    sandbox.write(
        "subject/test/ATest.java",
        "public class ATest { @org.junit.Test public void a() { A.a(); } }",
    );
    sandbox.commit(&format!("Return {value}"));
}

fn subjects(sandbox: &Sandbox) -> Vec<String> {
    let commits = sandbox.table(&["report", "commits", "--technique", "file"]);
    commits.iter().map(|row| row["subject"].replace("Return ", "")).collect()
}

/// What a collection that must succeed says as it goes.
fn progress(sandbox: &Sandbox, arguments: &[&str]) -> String {
    failed(&mut sandbox.command(arguments), 0)
}

fn url(sandbox: &Sandbox) -> String {
    format!("file://{}", sandbox.path("subject").display())
}

#[test]
#[ignore = "needs git"]
fn what_is_wrong_with_the_repository_is_said_plainly_and_no_study_is_left() {
    let sandbox = Sandbox::new();
    let refusal = |arguments: &[&str]| sandbox.refused(&[&["collect"], arguments].concat(), 1);
    sandbox.write("plain/pom.xml", "");
    assert_says(&refusal(&["plain"]), "not a git repository");
    assert_says(&refusal(&["absent"]), "cannot open absent");
    sandbox.git(&["status"]);
    assert_says(&refusal(&["subject"]), "no commits");
    commit_value(&sandbox, "1");
    commit_value(&sandbox, "2");
    assert_says(&refusal(&["subject"]), "no pom.xml");
    assert_says(&refusal(&["subject", "--until", "v9"]), "no commit \"v9\"");
    sandbox.git(&["clone", "--quiet", "--depth=1", &url(&sandbox), "../shallow"]);
    assert_says(&refusal(&["shallow", "--last", "2"]), "git fetch --unshallow");
    sandbox.write("list", "HEAD~1\nHEAD~7\n");
    assert_says(&refusal(&["subject", "--revisions", "list"]), "line 2");
    assert_says(&sandbox.refused(&["collect", "subject", "--last", "0"], 2), "--last");
    assert!(!sandbox.path("rtscope.db").exists());
}

#[test]
#[ignore = "needs git"]
fn a_missing_jdk_is_named() {
    let mut sandbox = Sandbox::new();
    commit_demo(&sandbox, 1);
    sandbox.java_home = Some(sandbox.path("nowhere"));
    assert_says(&sandbox.refused(&["collect", "subject"], 1), "no JDK was found");
}

#[test]
#[ignore = "needs a JDK"]
fn a_missing_maven_is_named() {
    let sandbox = Sandbox::new();
    commit_demo(&sandbox, 1);
    sandbox.write("settings.toml", "maven.command = 'no-such-mvn'");
    let refusal = sandbox.refused(&["collect", "subject", "--config", "settings.toml"], 1);
    assert_says(&refusal, "Maven is needed");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_start_that_does_not_build_or_has_no_tests_is_explained() {
    let sandbox = Sandbox::new();
    let collect = plain_build(&sandbox);
    commit_value(&sandbox, "nonsense");
    let refusal = sandbox.refused(&collect, 1);
    assert_says(&refusal, "none of the commits builds");
    assert_says(&refusal, "cannot find symbol");

    commit_value(&sandbox, "1");
    assert_says(&progress(&sandbox, &collect), "the first commit does not build");
    assert_eq!(sandbox.selected(2, "method", &[]), words("ATest"));

    fs::remove_file(sandbox.path("subject/test/ATest.java")).unwrap();
    sandbox.commit("Remove the test");
    let refusal =
        sandbox.refused(&[&collect[..], &["--last", "1", "--project", "other"]].concat(), 1);
    assert_says(&refusal, "no tests were found");
    assert_eq!(subjects(&sandbox), ["nonsense", "1"]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
#[cfg(unix)]
fn after_an_interruption_the_same_command_resumes() {
    for signal in ["INT", "KILL"] {
        let sandbox = Sandbox::new();
        let collect = plain_build(&sandbox);
        ["1", "2", "2 /* same */", "4"].iter().for_each(|value| commit_value(&sandbox, value));
        let mut child = sandbox.command(&collect).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.starts_with("2/4") && line.ends_with("left")));
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(lines.any(|line| line.contains("the same command resumes")), signal == "INT");
        assert!(!child.wait().unwrap().success());

        let resumed = progress(&sandbox, &collect);
        assert!(resumed.contains("4/4") && !resumed.contains("2/4"), "{resumed}");
        assert_eq!(subjects(&sandbox), ["1", "2", "2 /* same */", "4"]);
        assert_eq!([3, 4].map(|at| sandbox.selected(at, "file", &[])), [words(""), words("ATest")]);
    }
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn new_commits_at_a_url_are_added_without_a_gap_and_a_rewritten_history_is_refused() {
    let sandbox = Sandbox::new();
    let (url, [_, _, flag, settings]) = (url(&sandbox), plain_build(&sandbox));
    let collect = ["collect", &url, flag, settings, "--last", "1"];
    commit_value(&sandbox, "1");
    commit_value(&sandbox, "2");
    sandbox.run(&collect);
    assert_says(&progress(&sandbox, &collect), "already holds");
    commit_value(&sandbox, "3");
    commit_value(&sandbox, "4");
    sandbox.run(&collect);
    assert_eq!(subjects(&sandbox), ["2", "3", "4"]);

    sandbox.git(&["reset", "--quiet", "--hard", "HEAD~1"]);
    commit_value(&sandbox, "5");
    assert_says(&sandbox.refused(&collect, 1), "rewritten");
    assert_eq!(subjects(&sandbox), ["2", "3", "4"]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn first_parents_are_followed_with_or_without_their_merges() {
    let sandbox = Sandbox::new();
    let collect = plain_build(&sandbox);
    commit_value(&sandbox, "1");
    sandbox.git(&["switch", "--quiet", "--create", "side"]);
    commit_value(&sandbox, "2");
    sandbox.git(&["switch", "--quiet", "main"]);
    sandbox.git(&["merge", "--quiet", "--no-ff", "--message", "Merge", "side"]);
    sandbox.commit("Nothing");

    sandbox.run(&collect);
    assert_eq!(subjects(&sandbox), ["1", "Merge", "Nothing"]);
    assert_eq!([2, 3].map(|at| sandbox.selected(at, "file", &[])), [words("ATest"), words("")]);
    fs::remove_file(sandbox.path("rtscope.db")).unwrap();
    sandbox.run(&[&collect[..], &["--no-merges"]].concat());
    assert_eq!(subjects(&sandbox), ["1", "Nothing"]);
    assert_eq!(sandbox.selected(2, "file", &[]), words("ATest"));
}

#[test]
#[ignore = "needs a JDK, JDK 8 in JAVA_HOME_8, and Maven"]
fn other_settings_are_named_and_need_force_and_an_audit_can_come_later() {
    let mut sandbox = Sandbox::new();
    let collect = quick_build(&sandbox, "");
    commit_value(&sandbox, "1");
    sandbox.run(&collect);
    commit_value(&sandbox, "1 /* same */");

    sandbox.java_home = Some(jdk(8));
    assert_says(&sandbox.refused(&collect, 1), "the JDK was ");
    fs::copy(sandbox.path("rtscope.db"), sandbox.path("mixed.db")).unwrap();
    sandbox.run(&[&collect[..], &["--force", "--study", "mixed.db"]].concat());
    let why = sandbox.table(&[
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
    sandbox.java_home = None;
    let settings = fs::read_to_string(sandbox.path("quick.toml")).unwrap();
    sandbox.write("quick.toml", settings.replace("set -e", "set -eu") + "exclude = ['Slow*']");
    assert_says(
        &sandbox.refused(&collect, 1),
        "build.command had another value, tests.exclude was not set",
    );
    assert_eq!(subjects(&sandbox), ["1"]);
    sandbox.run(&[&collect[..], &["--force"]].concat());

    let audit = sandbox.table(&[&collect[..], &["--verify"]].concat());
    assert_eq!(columns(&audit, "status commits"), ["no evidence 1"; 4]);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn text_that_is_not_utf_8_and_a_very_long_name_are_no_obstacle() {
    let sandbox = Sandbox::new();
    let collect = quick_build(&sandbox, "");
    let (package, class) =
        (vec!["p".repeat(200); 4].join("."), format!("{}Test", "Long".repeat(55)));
    sandbox.write(
        &format!("subject/test/{class}.java"),
        format!(
            "package {package}; public class {class} {{ @org.junit.Test public void a() {{}} }}"
        ),
    );
    write_class(&sandbox, "A", "1");
    write_test(&sandbox, "ATest", "A.get();");
    sandbox.commit("Begin");
    sandbox.write("subject/src/A.java", b"class A { static int get() { return '\xe9'; } }\n");
    sandbox.write("message", b"Caf\xe9 au lait");
    sandbox.git(&[
        "-c",
        "i18n.commitEncoding=latin1",
        "commit",
        "--quiet",
        "--all",
        "--file",
        "../message",
    ]);
    sandbox.run(&collect);

    assert_eq!(sandbox.selected(2, "method", &[]), words("ATest"));
    let why = sandbox.run(&["why", "ATest", "--commit", "2"]);
    assert_says(&why, " au lait");
    assert_says(&why, "{ return '");
    assert_says(&sandbox.run(&["why", &class, "--commit", "2"]), &format!("{package}.{class}"));
    assert_says(&sandbox.run(&["report", "tests"]), "passed");
}
