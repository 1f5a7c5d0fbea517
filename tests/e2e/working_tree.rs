//! Selection for edits that are not committed.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::demo::commit_demo;
use crate::support::{
    Sandbox, assert_says, columns, quick_build, rows, words, write_class, write_test,
};

fn files(sandbox: &Sandbox) -> BTreeMap<PathBuf, Vec<u8>> {
    let all = walkdir::WalkDir::new(sandbox.path("")).into_iter().map(Result::unwrap);
    all.filter_map(|it| Some((it.path().to_owned(), fs::read(it.path()).ok()?))).collect()
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn edits_select_their_tests_and_those_that_last_failed_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let collect = quick_build(&sandbox, "");
    for name in ["Edited", "Staged", "Idle", "Gone"] {
        write_class(&sandbox, name, "1");
        write_test(&sandbox, &format!("{name}Test"), &format!("{name}.get();"));
    }
    write_test(&sandbox, "FailingTest", "assertEquals(2, Idle.get());");
    write_test(
        &sandbox,
        "ReaderTest",
        r#"Files.exists(Paths.get("new é.txt"));"#.replace('é', "\\u00e9").as_str(),
    );
    write_test(&sandbox, "IgnoredFileTest", r#"Files.exists(Paths.get("local.txt"));"#);
    sandbox.write("subject/test/TestHelper.java", "public class TestHelper {}");
    sandbox.write("subject/.gitignore", "local.txt\n");
    sandbox.commit("Begin");
    sandbox.run(&collect);

    write_class(&sandbox, "Staged", "2");
    sandbox.git(&["add", "--all"]);
    write_class(&sandbox, "Edited", "2");
    write_class(&sandbox, "Idle", "1 /* as before */");
    write_test(&sandbox, "UntrackedTest", "");
    fs::remove_file(sandbox.path("subject/test/GoneTest.java")).unwrap();
    sandbox.write("subject/new é.txt", "");
    sandbox.write("subject/local.txt", "");
    sandbox.write("subject/out/main/Idle.class", "of a build that git does not ignore");
    sandbox.git(&["init", "--quiet", "nested"]);

    let before = files(&sandbox);
    let edits = ["--working-tree", "--config", "quick.toml"];
    let select = [&["select", "--technique", "method"], &edits[..]].concat();
    let selected = columns(&sandbox.table(&select), "test").join(" ");
    assert_eq!(
        words(&selected),
        words("EditedTest StagedTest UntrackedTest ReaderTest FailingTest")
    );
    assert!(files(&sandbox) == before);

    let why = sandbox.run(&[&["why", "EditedTest"], &edits[..]].concat());
    assert_says(&why, "method  selected  runs Edited.get()");
    assert_says(&why, "return 2;");
    let ranking = rows(&sandbox.run(&[&["why", "--format", "csv"], &edits[..]].concat()));
    assert!(columns(&ranking, "subject cause selected").contains(&"failing tests failed 1".into()));

    write_class(&sandbox, "Edited", "nonsense");
    let refusal = sandbox.refused(&select, 1);
    assert_says(&refusal, "the working tree does not build");
    assert_says(&refusal, "cannot find symbol");
    assert_says(&sandbox.refused(&["select", "--working-tree"], 1), "--config");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn maven_runs_exactly_the_tests_that_are_printed_for_it() {
    let sandbox = Sandbox::new();
    commit_demo(&sandbox, 2);
    let inside = |arguments: &[&str]| {
        let output =
            sandbox.command(arguments).current_dir(sandbox.path("subject")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    inside(&["collect", ".", "--until", "HEAD~1"]);
    sandbox.git(&["reset", "--quiet", "HEAD~1"]);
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
    assert_eq!(printed, sandbox.run(&of_the_commit));

    let mut maven = Command::new("mvn");
    maven.args(["-B", "test", &format!("-Dtest={}", printed.trim())]).env("LC_ALL", "C.UTF-8");
    let log =
        String::from_utf8(maven.current_dir(sandbox.path("subject")).output().unwrap().stdout)
            .unwrap();
    let ran: Vec<&str> =
        log.lines().filter_map(|line| Some(line.split_once("Running ")?.1)).collect();
    assert!(ran.len() > 1, "{log}");
    assert_eq!(words(&ran.join(" ")), words(&printed.replace(',', " ")));
}

#[test]
fn without_a_checkout_of_the_study_nothing_is_built() {
    assert_says(
        &Sandbox::new().refused(&["select", "--working-tree", "--sample", "--project", "demo"], 1),
        "--repo",
    );
}
