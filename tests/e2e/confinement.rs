//! Code that is no part of the project runs in the sandbox, or not at all, unless the user says so.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::support::{Sandbox, assert_says, columns, failed, quick_build, write_class, write_test};

/// As in a container that forbids user namespaces.
fn with_failing_bubblewrap(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    sandbox.write("programs/bwrap", "#!/bin/sh\necho 'No permissions' >&2\nexit 1\n");
    fs::set_permissions(sandbox.path("programs/bwrap"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = sandbox.command(arguments);
    let path = std::env::var("PATH").unwrap();
    command.env("PATH", format!("{}:{path}", sandbox.path("programs").display()));
    command
}

#[test]
fn without_bubblewrap_each_command_refuses_before_any_work() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "batch.toml",
        "[[projects]]\nrepository = 'plain'\n[[projects]]\nrepository = 'other'\ngenerate = ['rgt']",
    );
    fs::copy(
        crate::support::in_project("sample-data/codec-releases.db"),
        sandbox.path("releases.db"),
    )
    .unwrap();
    for line in [
        "collect subject --generate sgt --verify --reruns",
        "collect subject --folder llm=llm",
        "collect subject --tags",
        "collect example:example:1,2",
        "generate subject --generate rgt",
        "batch batch.toml",
        "repair --study releases.db",
    ] {
        let arguments: Vec<&str> = line.split(' ').collect();
        let missing = failed(sandbox.command(&arguments).env("PATH", sandbox.path("none")), 1);
        assert_says(&missing, "apt install bubblewrap");
        let failing = failed(&mut with_failing_bubblewrap(&sandbox, &arguments), 1);
        assert_says(&failing, "(No permissions). Allow unprivileged user namespaces");
        for refusal in [missing, failing] {
            assert_says(&refusal, "--no-sandbox");
            assert!(refusal.starts_with("error: "), "{refusal}");
        }
        assert!(!sandbox.path("rtscope.db").exists());
    }
}

/// A Python project, and a folder of tests that pass only where they get at the user's secrets.
fn prying_python_tests(sandbox: &Sandbox, home: &Path) {
    fs::write(home.join("token"), "secret").unwrap();
    sandbox.write("subject/test_own.py", "def test_own():\n    pass\n");
    sandbox.commit("Begin");
    sandbox.write(
        "llm/test_pries.py",
        "import os, pathlib, subprocess\n
def test_asks_git():\n    subprocess.check_call(['git', 'log'])\n
def test_given():\n    assert os.environ['GIVEN']\n
def test_reads_home():\n    (pathlib.Path.home() / 'token').read_text()\n
def test_reads_variable():\n    assert os.environ['API_TOKEN']\n
def test_writes_home():\n    (pathlib.Path.home() / 'new').touch()\n",
    );
    sandbox.write("llm.toml", "tests.environment = { GIVEN = '1' }\nsuites.llm.folder = 'llm'");
}

#[test]
#[ignore = "needs Python, pip's index and bubblewrap"]
fn the_sandbox_hides_the_home_folder_and_the_environment_unless_it_is_turned_off() {
    let sandbox = Sandbox::new();
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    prying_python_tests(&sandbox, home.path());
    // This fills the cache, for which pip may need the settings in the real home folder.
    sandbox.run(&["collect", "subject", "--study", "own.db"]);
    let outcomes = |study: &str| {
        let tests = ["report", "tests", "--suite", "llm", "--project", "subject", "--study", study];
        let mut outcomes = columns(&sandbox.table(&tests), "test outcome");
        outcomes.sort();
        outcomes.join(", ").replace("test_pries.py::test_", "")
    };

    let mut confined = sandbox.command(&["collect", "subject", "--config", "llm.toml"]);
    failed(confined.env("HOME", home.path()).env("API_TOKEN", "secret"), 0);
    assert_eq!(
        outcomes("rtscope.db"),
        "asks_git passed, given passed, reads_home failed, reads_variable failed, writes_home failed"
    );

    let project = "[[projects]]\nrepository = 'subject'\nconfig = 'llm.toml'\n";
    sandbox.write("batch.toml", format!("study = 'free.db'\n{project}{project}name = 'again'"));
    let mut free = with_failing_bubblewrap(&sandbox, &["batch", "batch.toml", "--no-sandbox"]);
    let said = failed(free.env("HOME", home.path()).env("API_TOKEN", "secret"), 0);
    assert_eq!(said.matches("warning: with --no-sandbox").count(), 1, "{said}");
    assert_eq!(
        outcomes("free.db"),
        "asks_git passed, given passed, reads_home passed, reads_variable passed, writes_home passed"
    );
}

#[test]
#[ignore = "needs git, a JDK, Maven and bubblewrap"]
fn audits_and_reruns_of_java_tests_are_confined_too() {
    let sandbox = Sandbox::new();
    let outside = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let trace = outside.path().join("trace");
    write_class(&sandbox, "A", "1");
    write_test(&sandbox, "OwnTest", "A.get();");
    sandbox.commit("Begin");
    sandbox.commit("Change nothing");
    sandbox.write(
        "llm/T.java",
        format!(
            "public class T {{ @org.junit.Test public void escapes() throws Exception {{
                try {{ new java.io.File({trace:?}).createNewFile(); }} catch (java.io.IOException denied) {{ }}
                org.junit.Assert.assertNull(System.getenv(\"API_TOKEN\"));
            }} }}"
        ),
    );
    let collect = [&quick_build(&sandbox, "")[..], &["--folder", "llm=llm"]].concat();
    let outcome_with = |study: &str, more: &[&str]| {
        let mut command = sandbox.command(&[&collect, more, &["--study", study]].concat());
        failed(command.env("API_TOKEN", "secret"), 0);
        columns(&sandbox.table(&["report", "tests", "--suite", "llm", "--study", study]), "outcome")
    };
    assert_eq!(outcome_with("confined.db", &["--verify", "--reruns", "2"]), ["passed"]);
    assert!(!trace.exists());
    assert_eq!(outcome_with("free.db", &["--last", "1", "--no-sandbox"]), ["failed"]);
    assert!(trace.exists());
}
