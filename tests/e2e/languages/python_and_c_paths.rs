//! The call paths of Python and C tests, as `why` prints them.

use std::collections::BTreeMap;

use crate::support::history_file::History;
use crate::support::{ScratchFolder, joined, simple_name};

/// The test methods and the call path of each test that has a path at the commit. How many calls a
/// library makes depends on its version, so that number is left out.
fn paths(scratch: &ScratchFolder, commit: &str) -> BTreeMap<String, [String; 2]> {
    let without_count = |step: &str| match step.split_once(" in ") {
        Some((calls, library)) if calls.starts_with(char::is_numeric) => format!("[{library}]"),
        _ => step.to_owned(),
    };
    let mut paths = BTreeMap::new();
    let chosen = ["--commit", commit, "--technique", "file"];
    let selected = scratch.table(&joined(&["select"], &chosen));
    for row in selected.iter().flat_map(|it| scratch.table(&joined(&["why", &it["test"]], &chosen)))
    {
        if !row["call_path"].is_empty() {
            let steps: Vec<String> = row["call_path"].split(" > ").map(without_count).collect();
            paths.insert(
                simple_name(&row["test"]),
                [row["test_methods"].clone(), steps.join(" > ")],
            );
        }
    }
    paths
}

/// Paths from a test, its test method and its steps. `end` follows the steps of each.
fn expected(rows: &[[&str; 3]], end: &str) -> BTreeMap<String, [String; 2]> {
    let entry = |[test, method, steps]: &[&str; 3]| {
        (test.to_string(), [method.to_string(), format!("{steps}{end}")])
    };
    rows.iter().map(entry).collect()
}

#[cfg(target_os = "linux")]
fn collect_c(flags: &str) -> ScratchFolder {
    let scratch = ScratchFolder::new();
    let history = History::commit_into(&scratch, "c/call-paths");
    scratch.write("c.toml", format!("[c]\ntests = 'tests.txt'\nflags = ['-pthread', {flags}]"));
    scratch.run(&["collect", "subject", "--config", "c.toml"]);
    history.check(&scratch);
    scratch
}

#[test]
#[cfg(target_os = "linux")]
fn c_paths_lead_through_pointers_callbacks_and_threads_and_outlast_a_crash() {
    // The optimiser inlines most of these functions.
    for flags in ["'-O0'", "'-O2', '-fno-optimize-sibling-calls'"] {
        let scratch = collect_c(flags);
        let to_scale = [
            ["1", "main", "main (main.c:23)"],
            ["2", "main", "main (main.c:24) > [libc] > compare (main.c:6)"],
            ["3", "main", "The path starts anew on the thread \"unnamed\" > work (main.c:9)"],
            ["4", "main", "main (main.c:26) > twice (scale.h:3)"],
            ["5", "main", "main (main.c:27)"],
        ];
        let end = " > scale() in scale.c (scale.c:4)";
        assert_eq!(paths(&scratch, "2"), expected(&to_scale, end), "{flags}");
        let to_data = [["7", "main", "main (main.c:29) > first_byte (main.c:13)"]];
        assert_eq!(paths(&scratch, "3"), expected(&to_data, ""), "{flags}");
        // The stack of test 6 cannot be walked, which must not crash it.
        assert_eq!(scratch.table(&["report", "tests", "--commit", "2"])[5]["outcome"], "passed");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_stripped_c_program_has_no_paths_and_the_same_selections() {
    assert_eq!(paths(&collect_c("'-s'"), "2"), BTreeMap::new());
}

fn check_python(command: &str) {
    let scratch = ScratchFolder::new();
    History::commit_into(&scratch, "python/call-paths");
    scratch.write("python.toml", format!("python.command = '{command}'"));
    scratch.run(&["collect", "subject", "--config", "python.toml"]);

    let to_scale = [
        ["test_direct", "test_direct", "test_direct (test_shop.py:7)"],
        [
            "test_library",
            "test_library",
            "test_library (test_shop.py:9) > [json] > <lambda> (test_shop.py:9)",
        ],
        [
            "test_decorated",
            "test_decorated",
            "test_decorated (test_shop.py:11) > logged.wrapper (shop.py:8) > \
             Cart.total (shop.py:13) > <genexpr> (shop.py:13)",
        ],
        [
            "test_thread",
            "test_thread",
            "The path starts anew on the thread \"worker\" > work (test_shop.py:13)",
        ],
        ["test_fixture", "", "price (test_shop.py:20)"],
        [
            "test_fixture_and_body",
            "test_fixture_and_body",
            "test_fixture_and_body (test_shop.py:24)",
        ],
        ["test_set_up", "", "Old.setUp (test_shop.py:27)"],
        [
            "test_set_up_and_body",
            "test_set_up_and_body",
            "Old.test_set_up_and_body (test_shop.py:31)",
        ],
        [
            "test_import",
            "",
            "the top level of test_rates.py (test_rates.py:1) > [importlib] > \
             the top level of rates.py (rates.py:2)",
        ],
    ];
    assert_eq!(paths(&scratch, "2"), expected(&to_scale, " > scale() in shop.py (shop.py:3)"));
    let others = [
        ["test_motto", "test_motto", "test_motto (test_shop.py:33) > motto (shop.py:15)"],
        [
            "test_import",
            "",
            "the top level of test_rates.py (test_rates.py:1) > [importlib] > \
             the top level of rates.py (rates.py:1)",
        ],
    ];
    assert_eq!(paths(&scratch, "3"), expected(&others, ""));
}

#[test]
#[ignore = "needs Python 3.10 as PYTHON_OLDEST, and pip's index"]
fn paths_of_the_oldest_python_start_at_the_test_its_fixture_or_an_import() {
    check_python(&std::env::var("PYTHON_OLDEST").expect("set PYTHON_OLDEST"));
}

#[test]
#[ignore = "needs the newest Python as PYTHON_NEWEST, and pip's index"]
fn paths_of_the_newest_python_start_at_the_test_its_fixture_or_an_import() {
    check_python(&std::env::var("PYTHON_NEWEST").expect("set PYTHON_NEWEST"));
}
