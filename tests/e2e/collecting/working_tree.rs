//! Selection for edits that are not committed.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::support::demo::commit_demo;
use crate::support::java::{quick_build, write_class, write_test};
use crate::support::{ScratchFolder, assert_says, columns, joined, rows, stdout_of, words};

/// Every file in the scratch folder, with its content.
fn files(scratch: &ScratchFolder) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(scratch.path("")) {
        let path = entry.unwrap().into_path();
        if let Ok(content) = fs::read(&path) {
            files.insert(path, content);
        }
    }
    files
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn edits_select_their_tests_and_those_that_last_failed_and_nothing_is_written() {
    let scratch = ScratchFolder::new();
    let collect = quick_build(&scratch, "");
    for name in ["Edited", "Staged", "Idle", "Gone"] {
        write_class(&scratch, name, "1");
        write_test(&scratch, &format!("{name}Test"), &format!("{name}.get();"));
    }
    write_test(&scratch, "FailingTest", "assertEquals(2, Idle.get());");
    write_test(&scratch, "ReaderTest", r#"Files.exists(Paths.get("new \u00e9.txt"));"#);
    write_test(&scratch, "IgnoredFileTest", r#"Files.exists(Paths.get("local.txt"));"#);
    scratch.write("subject/test/TestHelper.java", "public class TestHelper {}");
    scratch.write("subject/.gitignore", "local.txt\n");
    scratch.commit("Begin");
    scratch.run(&collect);

    write_class(&scratch, "Staged", "2");
    scratch.git(&["add", "--all"]);
    write_class(&scratch, "Edited", "2");
    write_class(&scratch, "Idle", "1 /* as before */");
    write_test(&scratch, "UntrackedTest", "");
    fs::remove_file(scratch.path("subject/test/GoneTest.java")).unwrap();
    scratch.write("subject/new é.txt", "");
    scratch.write("subject/local.txt", "");
    scratch.write("subject/out/main/Idle.class", "of a build that git does not ignore");
    scratch.git(&["init", "--quiet", "nested"]);

    let before = files(&scratch);
    let edits = ["--working-tree", "--config", "quick.toml"];
    let select = joined(&["select", "--technique", "method"], &edits);
    let selected = columns(&scratch.table(&select), "test").join(" ");
    assert_eq!(
        words(&selected),
        words("EditedTest StagedTest UntrackedTest ReaderTest FailingTest")
    );
    assert!(files(&scratch) == before);

    let why = scratch.run(&joined(&["why", "EditedTest"], &edits));
    assert_says(&why, "method  selected  runs Edited.get()");
    assert_says(&why, "return 2;");
    let ranking = rows(&scratch.run(&joined(&["why", "--format", "csv"], &edits)));
    assert!(columns(&ranking, "subject cause selected").contains(&"failing tests failed 1".into()));

    write_class(&scratch, "Edited", "nonsense");
    let refusal = scratch.refused(&select, 1);
    assert_says(&refusal, "the working tree does not build");
    assert_says(&refusal, "cannot find symbol");
    assert_says(&scratch.refused(&["select", "--working-tree"], 1), "--config");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn maven_runs_exactly_the_tests_that_are_printed_for_it() {
    let scratch = ScratchFolder::new();
    commit_demo(&scratch, 2);
    let inside = |arguments: &[&str]| {
        stdout_of(scratch.command(arguments).current_dir(scratch.path("subject")))
    };
    inside(&["collect", ".", "--until", "HEAD~1"]);
    scratch.git(&["reset", "--quiet", "HEAD~1"]);
    let printed = inside(&["select", "--working-tree", "--technique", "method", "--maven"]);
    let of_the_commit = [
        "select",
        "--sample",
        "--project",
        "demo",
        "--commit",
        "2",
        "--technique",
        "method",
        "--maven",
    ];
    assert_eq!(printed, scratch.run(&of_the_commit));

    let mut maven = Command::new("mvn");
    maven.args(["-B", "test", &format!("-Dtest={}", printed.trim())]).env("LC_ALL", "C.UTF-8");
    let log =
        String::from_utf8(maven.current_dir(scratch.path("subject")).output().unwrap().stdout)
            .unwrap();
    let ran: Vec<&str> =
        log.lines().filter_map(|line| Some(line.split_once("Running ")?.1)).collect();
    assert!(ran.len() > 1, "{log}");
    assert_eq!(words(&ran.join(" ")), words(&printed.replace(',', " ")));
}

#[test]
fn without_a_checkout_of_the_study_nothing_is_built() {
    assert_says(
        &ScratchFolder::new()
            .refused(&["select", "--working-tree", "--sample", "--project", "demo"], 1),
        "--repo",
    );
}
