//! A C program whose versions are folders, and the experiment on its pool of tests.

use crate::support::{ScratchFolder, assert_says, columns, joined, words};

const COLLECT: [&str; 6] = ["collect", "sign", "--versions", "versions", "--config", "c.toml"];
const SIGN: &str = r#"#include <stdio.h>
#include "words.h"
int main(int count, char **arguments) {
    int x = 0;
    FILE *file = count > 1 ? fopen(arguments[1], "r") : stdin;
    if (fscanf(file, "%d", &x) != 1)
        return 2;
    if (x > 0)
        puts(POSITIVE);
    else
        puts("other");
    return 0;
}
"#;

/// Writes the program into a folder, with the text `old` replaced by `new`.
fn write_version(scratch: &ScratchFolder, folder: &str, old: &str, new: &str) {
    let header = "#define POSITIVE \"positive\"\n";
    scratch.write(&format!("{folder}/sign.c"), SIGN.replace(old, new));
    scratch.write(&format!("{folder}/words.h"), header.replace(old, new));
}

/// Writes the base, three versions and the list of tests. Tests 1 and 2 read a positive number,
/// test 4 reads zero, and test 5 finds no number.
fn subject() -> ScratchFolder {
    let scratch = ScratchFolder::new();
    write_version(&scratch, "sign", "", "");
    write_version(&scratch, "versions/v1", "\"positive\"", "\"plus\"");
    write_version(&scratch, "versions/v2", "x > 0", "x > 1");
    write_version(&scratch, "versions/v10", "return 2", "return 3");
    for (name, text) in [("one", "1"), ("two words", "2"), ("zero", "0"), ("none", "")] {
        scratch.write(&format!("in/{name}"), text);
    }
    scratch.write("list", "\u{feff}< one\r\n'../in/two words'\r\n# no test\r\n< zero\r\nnone\r\n");
    scratch.write("c.toml", "[c]\ntests = 'list'\ninputs = 'in'");
    scratch
}

#[test]
fn each_version_is_compared_with_the_base() {
    let scratch = subject();
    scratch.run(&COLLECT);
    assert_eq!(
        columns(
            &scratch.table(&["report", "commits", "--technique", "edge"]),
            "suite commit selected"
        ),
        ["pool base 4", "pool v1 2", "pool v2 3", "pool v10 1"]
    );
    assert_eq!(scratch.selected(2, "method", &[]), words("1 2 4 5"));
    let why = |test: &str| scratch.run(&["why", "--commit", "v1", test]);
    assert_says(&why("1"), "takes the branch at sign.c:8 to the change at line 9");
    assert_says(&why("1"), "+ #define POSITIVE \"plus\"");
    assert_says(&why("4"), "never takes the branch at sign.c:8");

    scratch.run(&["export", "--no-source", "-o", "bare.db"]);
    let bare = ["why", "1", "--commit", "v1", "--study", "bare.db", "--repo"];
    assert_eq!(scratch.run(&joined(&bare, &["."])), why("1"));
    assert_eq!(scratch.run(&joined(&bare, &["sign", "--repo", "versions"])), why("1"));
    assert_says(&scratch.refused(&joined(&bare, &["in"]), 1), "does not hold the base");

    // The audit comes later, and so has to learn again what the base prints.
    scratch.run(&joined(&COLLECT, &["--verify"]));
    let affected = scratch.table(&["report", "affected", "--technique", "edge"]);
    let revealing: Vec<_> = affected.into_iter().filter(|row| row["after"] == "failed").collect();
    assert_eq!(columns(&revealing, "commit test"), ["v1 1", "v1 2", "v2 1", "v10 5"]);
    assert_eq!(scratch.table(&["report", "misses"]), []);
    scratch.run(&["check", "--strict"]);
}

#[test]
fn suites_are_drawn_from_the_pool() {
    let scratch = subject();
    scratch.run(&COLLECT);
    // An adequate suite is 4, 5, and one of 1 and 2.
    let adequate = scratch.table(&["report", "precision-adequate"]);
    assert_eq!(
        columns(&adequate, "commit edge_mean_selected_pct"),
        ["v1 33.3333333333", "v2 66.6666666667", "v10 33.3333333333"]
    );
    let all = &scratch.table(&["report", "precision"])[0];
    assert_eq!(
        columns(std::slice::from_ref(all), "versions pool_size adequate_suite_mean_size"),
        ["3 4 3"]
    );
    let random: f64 = all["random_edge_mean_selected_pct"].parse().unwrap();
    assert!((random - 50.0).abs() < 2.0, "{random}");

    let drawn =
        |seed: &str| scratch.run(&["report", "drawn-suites", "--draws", "20", "--seed", seed]);
    assert!(drawn("1") == drawn("1") && drawn("1") != drawn("2"));
    let tests = scratch.table(&["report", "hypotheses"]);
    assert_eq!(columns(&tests, "hypothesis differing"), ["H1 0", "H2 0", "H3 3", "H4 3"]);
    assert!(
        scratch.table(&["report", "costs"])[0]["edge_analysis_ms"].parse::<f64>().unwrap() > 0.0
    );
}

#[test]
fn a_study_grows_by_new_versions_and_notices_edited_ones() {
    let scratch = subject();
    scratch.run(&COLLECT);
    write_version(&scratch, "versions/v3", "return 0;", "return 0");
    scratch.run(&COLLECT);
    assert_says(&scratch.run(&["why", "--commit", "v3"]), "sign.c:12:");
    write_version(&scratch, "versions/v1", "", "");
    assert_says(&scratch.refused(&COLLECT, 1), "has changed or gone since it was collected");
}

#[test]
fn each_mistake_is_named() {
    let scratch = subject();
    for (settings, cause) in [
        ("", "--versions is for C programs"),
        ("[c]\ntests = 'lost'", "the list of tests, lost, is neither in the project nor beside"),
        ("[c]\ntests = 'list'\ninputs = 'lost'", "the folder of inputs, lost, is neither"),
        ("[c]\ntests = 'list'\ncompiler = 'no-such-cc'", "no C compiler"),
        ("[c]\ntests = 'list'\nsources = ['src/*.c']", "No file matches c.sources"),
        ("[c]\ntests = 'list'\nflag = []", "the nearest: `flags`"),
    ] {
        scratch.write("c.toml", settings);
        assert_says(&scratch.refused(&COLLECT, 1), cause);
        assert!(!scratch.path("rtscope.db").exists());
    }
    scratch.write("c.toml", "[c]\ntests = 'list'");
    assert_says(&scratch.messages(&COLLECT), "some tests lack their input");
}
