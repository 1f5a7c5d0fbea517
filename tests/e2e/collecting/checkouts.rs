//! The scratch checkout equals a fresh clone: submodules and filters. The subject is a C program,
//! which builds quickly.

use std::process::Command;

use crate::support::{ScratchFolder, assert_says, columns, stderr_of, stdout_of, words};

const COLLECT: [&str; 4] = ["collect", "subject", "--config", "c.toml"];

/// A project whose one test passes if the file begins with `a`.
fn project_reading(file: &str) -> ScratchFolder {
    let scratch = ScratchFolder::new();
    let main = format!(
        "#include <stdio.h>\nint main(void) {{ FILE *in = fopen(\"{file}\", \"r\"); return !in || fgetc(in) != 'a'; }}\n"
    );
    scratch.write("subject/main.c", main);
    scratch.write("subject/tests.txt", "run\n");
    scratch.write("c.toml", "[c]\ntests = 'tests.txt'\n");
    scratch
}

fn outcome_at(scratch: &ScratchFolder, commit: &str) -> Vec<String> {
    columns(&scratch.table(&["report", "tests", "--commit", commit]), "outcome")
}

/// Two commits, of which the second moves the submodule `spec` and so breaks the test.
fn project_with_submodule() -> ScratchFolder {
    let scratch = project_reading("spec/answer.txt");
    let data = scratch.path("data");
    let in_data =
        |arguments: &[&str]| scratch.git(&[&["-C", data.to_str().unwrap()], arguments].concat());
    for answer in ["a", "b"] {
        scratch.write("data/answer.txt", answer);
        in_data(&["init", "--quiet", "--initial-branch=main"]);
        in_data(&["add", "--all"]);
        in_data(&["commit", "--quiet", "--message", answer]);
    }
    scratch.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "--quiet",
        "add",
        "../data",
        "spec",
    ]);
    for revision in ["HEAD~1", "main"] {
        scratch.git(&["-C", "spec", "checkout", "--quiet", revision]);
        scratch.commit("Move the submodule");
    }
    scratch
}

#[test]
fn a_submodule_is_checked_out_and_moving_it_selects_its_readers() {
    let scratch = project_with_submodule();
    scratch.run(&COLLECT);
    assert_eq!([outcome_at(&scratch, "1"), outcome_at(&scratch, "2")], [["passed"], ["failed"]]);
    assert_eq!(scratch.selected(2, "edge", &[]), words("1"));

    scratch.write("subject/spec/answer.txt", "c");
    let refusal = scratch.refused(&["select", "--working-tree", "--config", "c.toml"], 1);
    assert_says(&refusal, "the submodule spec has uncommitted edits");
}

#[test]
fn a_submodule_that_the_clone_lacks_comes_from_its_url_or_is_named() {
    let scratch = project_with_submodule();
    stdout_of(
        Command::new("git")
            .current_dir(scratch.path(""))
            .args(["clone", "--quiet", "subject", "plain"]),
    );
    scratch.run(&["collect", "plain", "--config", "c.toml"]);
    assert_eq!(outcome_at(&scratch, "1"), ["passed"]);

    std::fs::remove_dir_all(scratch.path("data")).unwrap();
    let again = ["collect", "plain", "--config", "c.toml", "--study", "again.db"];
    assert_says(&scratch.refused(&again, 1), "the submodule spec cannot be checked out");
    scratch.write("c.toml", "[c]\ntests = 'tests.txt'\n[build]\nsubmodules = false\n");
    scratch.run(&again);
}

#[test]
fn a_filter_applies_from_the_commit_that_names_it() {
    let scratch = project_reading("answer.txt");
    scratch.write("subject/answer.txt", "a");
    scratch.commit("Begin");
    scratch.write("subject/.gitattributes", "answer.txt filter=shift\n");
    scratch.commit("Name a filter");
    scratch.git(&["config", "filter.shift.smudge", "tr a b"]);
    scratch.run(&COLLECT);
    assert_eq!([outcome_at(&scratch, "1"), outcome_at(&scratch, "2")], [["passed"], ["failed"]]);
}

#[test]
fn an_inherited_variable_selects_its_readers_and_is_not_stored() {
    let scratch = project_reading("none");
    let main = "#include <stdlib.h>\nint main(int count, char **words) { return words[1][0] == 'r' && !getenv(\"SEA\"); }\n";
    scratch.write("subject/main.c", main);
    scratch.write("subject/tests.txt", "reads\nother\n");
    scratch.commit("Begin");
    stderr_of(scratch.command(&COLLECT).env("SEA", "baltic"), 0);
    let select = ["select", "--working-tree", "--config", "c.toml", "--pytest"];
    assert_eq!(stdout_of(scratch.command(&select).env("SEA", "baltic")), "");
    assert_eq!(stdout_of(scratch.command(&select).env("SEA", "irish")), "1\n");
    assert!(!scratch.run(&["why", "1", "--commit", "1", "--all"]).contains("baltic"));
}
