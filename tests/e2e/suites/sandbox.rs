//! Code that is no part of the project runs in the sandbox, or not at all, unless the user says so.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::java::{quick_build, write_class, write_test};
use crate::support::{ScratchFolder, assert_says, columns, in_project, joined, split, stderr_of};

/// The command that runs rtscope with a bubblewrap that fails, as in a container that forbids user
/// namespaces.
fn with_failing_bubblewrap(scratch: &ScratchFolder, arguments: &[&str]) -> Command {
    scratch.write("programs/bwrap", "#!/bin/sh\necho 'No permissions' >&2\nexit 1\n");
    scratch.make_executable("programs/bwrap");
    let mut command = scratch.command(arguments);
    let path = std::env::var("PATH").unwrap();
    command.env("PATH", format!("{}:{path}", scratch.path("programs").display()));
    command
}

#[test]
fn without_bubblewrap_each_command_refuses_before_any_work() {
    let scratch = ScratchFolder::new();
    scratch.write(
        "batch.toml",
        "[[projects]]\nrepository = 'plain'\n[[projects]]\nrepository = 'other'\ngenerate = ['rgt']",
    );
    fs::copy(in_project("sample-data/codec-releases.db"), scratch.path("releases.db")).unwrap();
    for line in [
        "collect subject --generate sgt --verify --reruns",
        "collect subject --folder llm=llm",
        "collect subject --tags",
        "collect example:example:1,2",
        "generate subject --generate rgt",
        "batch batch.toml",
        "repair --study releases.db",
    ] {
        let arguments = split(line);
        let missing = stderr_of(scratch.command(&arguments).env("PATH", scratch.path("none")), 1);
        assert_says(&missing, "apt install bubblewrap");
        let failing = stderr_of(&mut with_failing_bubblewrap(&scratch, &arguments), 1);
        assert_says(&failing, "(No permissions). Allow unprivileged user namespaces");
        for refusal in [missing, failing] {
            assert_says(&refusal, "--no-sandbox");
            assert!(refusal.starts_with("error: "), "{refusal}");
        }
        assert!(!scratch.path("rtscope.db").exists());
    }
}

/// Writes a Python project, and a folder of tests of which some pass only if they can reach the
/// user's secrets.
fn prying_python_tests(scratch: &ScratchFolder, home: &Path) {
    fs::write(home.join("token"), "secret").unwrap();
    scratch.write("subject/test_own.py", "def test_own():\n    pass\n");
    scratch.commit("Begin");
    scratch.write(
        "llm/test_pries.py",
        "import os, pathlib, subprocess\n
def test_asks_git():\n    subprocess.check_call(['git', 'log'])\n
def test_given():\n    assert os.environ['GIVEN']\n
def test_reads_home():\n    (pathlib.Path.home() / 'token').read_text()\n
def test_reads_variable():\n    assert os.environ['API_TOKEN']\n
def test_writes_home():\n    (pathlib.Path.home() / 'new').touch()\n",
    );
    scratch.write("llm.toml", "tests.environment = { GIVEN = '1' }\nsuites.llm.folder = 'llm'");
}

#[test]
#[ignore = "needs Python, pip's index and bubblewrap"]
fn the_sandbox_hides_the_home_folder_and_the_environment_unless_it_is_turned_off() {
    let scratch = ScratchFolder::new();
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    prying_python_tests(&scratch, home.path());
    // This fills the cache, for which pip may need the settings in the real home folder.
    scratch.run(&["collect", "subject", "--study", "own.db"]);
    let outcomes = |study: &str| {
        let tests = ["report", "tests", "--suite", "llm", "--project", "subject", "--study", study];
        let mut outcomes = columns(&scratch.table(&tests), "test outcome");
        outcomes.sort();
        outcomes.join(", ").replace("test_pries.py::test_", "")
    };

    let mut confined = scratch.command(&["collect", "subject", "--config", "llm.toml"]);
    stderr_of(confined.env("HOME", home.path()).env("API_TOKEN", "secret"), 0);
    assert_eq!(
        outcomes("rtscope.db"),
        "asks_git passed, given passed, reads_home failed, reads_variable failed, writes_home failed"
    );

    let project = "[[projects]]\nrepository = 'subject'\nconfig = 'llm.toml'\n";
    scratch.write("batch.toml", format!("study = 'free.db'\n{project}{project}name = 'again'"));
    let mut free = with_failing_bubblewrap(&scratch, &["batch", "batch.toml", "--no-sandbox"]);
    let said = stderr_of(free.env("HOME", home.path()).env("API_TOKEN", "secret"), 0);
    assert_eq!(said.matches("warning: with --no-sandbox").count(), 1, "{said}");
    assert_eq!(
        outcomes("free.db"),
        "asks_git passed, given passed, reads_home passed, reads_variable passed, writes_home passed"
    );
}

#[test]
#[ignore = "needs a JDK, Maven and bubblewrap"]
fn audits_and_reruns_of_java_tests_are_confined_too() {
    let scratch = ScratchFolder::new();
    let outside = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let trace = outside.path().join("trace");
    write_class(&scratch, "A", "1");
    write_test(&scratch, "OwnTest", "A.get();");
    scratch.commit("Begin");
    scratch.commit("Change nothing");
    scratch.write(
        "llm/T.java",
        format!(
            "public class T {{ @org.junit.Test public void escapes() throws Exception {{
                try {{ new java.io.File({trace:?}).createNewFile(); }} catch (java.io.IOException denied) {{ }}
                org.junit.Assert.assertNull(System.getenv(\"API_TOKEN\"));
            }} }}"
        ),
    );
    let collect = joined(&quick_build(&scratch, ""), &["--folder", "llm=llm"]);
    let outcome_with = |study: &str, more: &[&str]| {
        let mut command = scratch.command(&joined(&collect, more));
        stderr_of(command.args(["--study", study]).env("API_TOKEN", "secret"), 0);
        columns(&scratch.table(&["report", "tests", "--suite", "llm", "--study", study]), "outcome")
    };
    assert_eq!(outcome_with("confined.db", &["--verify", "--reruns", "2"]), ["passed"]);
    assert!(!trace.exists());
    assert_eq!(outcome_with("free.db", &["--last", "1", "--no-sandbox"]), ["failed"]);
    assert!(trace.exists());
}
