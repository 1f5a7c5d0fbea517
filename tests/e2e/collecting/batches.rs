//! Many projects from one file, and a package from which a study is collected again.

use std::fs;

use crate::support::demo::commit_demo;
use crate::support::history_file::History;
use crate::support::{ScratchFolder, assert_says, columns, stderr_of};

#[test]
#[cfg(unix)]
fn a_batch_goes_on_past_a_project_that_fails_and_resumes() {
    let scratch = ScratchFolder::new();
    History::commit_into(&scratch, "c/macros");
    scratch.write(
        "plans/all.toml",
        "study = 'all.db'
        [[projects]]
        repository = 'gone'
        [[projects]]
        name = 'no-jdk'
        repository = '../subject'
        jdk = 3
        [[projects]]
        repository = '../subject'
        last = 2
        settings.c.tests = 'tests.txt'",
    );
    // The second time, the batch resumes and finds nothing new to collect.
    for _ in 0..2 {
        let said = scratch.refused(&["batch", "plans/all.toml"], 1);
        assert_says(&said, "JAVA_HOME_3");
        assert_says(&said, "2 of 3 projects failed: gone and no-jdk");
        let commits =
            scratch.table(&["report", "commits", "--technique", "file", "--study", "plans/all.db"]);
        assert_eq!(columns(&commits, "project"), ["subject", "subject"]);
    }
    scratch.run(&["batch", "plans/all.toml", "--project", "subject"]);
}

#[test]
fn a_faulty_list_of_projects_is_refused_before_anything_is_collected() {
    let scratch = ScratchFolder::new();
    for (text, cause) in [
        ("[[projects]]\nrepository = 'a'\nlats = 3", "the nearest: `last`"),
        (
            "[[projects]]\nrepository = 'a'\n[[projects]]\nrepository = 'b/a'",
            "two projects are called a",
        ),
        ("[[projects]]\nlast = 3", "project 1: it needs either a repository or releases"),
        ("[[projects]]\nrepository = 'a'\nlast = 3\nsince = 'v1'", "cannot be used with"),
        ("", "names no project"),
    ] {
        scratch.write("all.toml", text);
        assert_says(&scratch.refused(&["batch", "all.toml"], 1), cause);
    }
    assert!(!scratch.path("rtscope.db").exists());
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_package_of_the_demo_gives_the_same_selections_in_an_empty_folder() {
    let scratch = ScratchFolder::new();
    commit_demo(&scratch, 4);
    scratch.write(
        "given/GivenTest.java",
        "public class GivenTest { @org.junit.Test public void passes() {} }",
    );
    scratch.write("own.toml", "tests.exclude = ['CustomerTest']\nsuites.given.folder = 'given'");
    scratch.run(&["collect", "subject", "--last", "3", "--config", "own.toml"]);
    scratch.run(&["collect", "subject", "--last", "3"]);
    scratch.git(&["switch", "--quiet", "--create", "private"]);
    scratch.commit("Keep this to ourselves");
    scratch.run(&["export", "--package", "-o", "package"]);

    let selections = scratch.run(&["select"]);
    let other = ScratchFolder::new();
    fs::rename(scratch.path("package"), other.path("package")).unwrap();
    let home = scratch.path("").display().to_string();
    drop(scratch);
    for name in ["README.md", "rerun.toml", "projects/subject/settings.toml"] {
        assert!(!fs::read_to_string(other.path("package").join(name)).unwrap().contains(&home));
    }
    assert_says(&other.read("package/tools.csv"), "junit-4.");
    assert!(
        !other
            .git(&["-C", "../package/projects/subject/repository", "log", "--all"])
            .contains("ourselves")
    );
    stderr_of(other.command(&["batch", "rerun.toml"]).current_dir(other.path("package")), 0);
    for study in ["package/study.db", "package/rerun.db"] {
        assert_eq!(other.run(&["select", "--study", study]), selections);
    }
    assert!(selections.contains("GivenTest") && !selections.contains("CustomerTest"));
}
