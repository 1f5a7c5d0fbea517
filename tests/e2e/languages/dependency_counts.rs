//! Unions, libraries and clusters mean for Python and C what they mean for Java.

use crate::support::{ScratchFolder, assert_says, columns, in_project, joined, words};

/// The values of the measures `libraries` and `cluster_ratio`, in that order.
fn figures(scratch: &ScratchFolder, more: &[&str]) -> [String; 2] {
    let rows = scratch.table(&joined(&["report", "measures", "--technique", "file"], more));
    let value = |name| rows.iter().find(|row| row["measure"] == name).unwrap()["value"].clone();
    ["libraries", "cluster_ratio"].map(value)
}

#[test]
#[ignore = "needs Python, and pip's index"]
fn a_python_union_selects_what_its_parts_do_after_an_edit_of_pytests_options() {
    let scratch = ScratchFolder::new();
    scratch.write("subject/test_own.py", "def test_own():\n    pass\n");
    scratch.write("subject/pytest.ini", "[pytest]\n");
    scratch.commit("Begin");
    scratch.write("subject/pytest.ini", "[pytest]\nxfail_strict = true\n");
    scratch.commit("Be strict");
    scratch.write("llm/test_llm.py", "def test_a():\n    pass\ndef test_b():\n    pass\n");
    scratch.run(&["collect", "subject", "--folder", "llm=llm", "--verify"]);

    for (suite, expected) in [("mwt", "test_own"), ("llm", ""), ("mwt+llm", "test_own")] {
        assert_eq!(scratch.selected(2, "file", &["--suite", suite]), words(expected));
        let commit =
            ["report", "commits", "--commit", "2", "--technique", "file", "--suite", suite];
        assert_eq!(scratch.table(&commit)[0]["selected"], words(expected).len().to_string());
    }
    let why = |test| scratch.run(&["why", test, "--commit", "2", "--suite", "mwt+llm"]);
    assert_says(&why("test_own"), "the test options");
    assert_says(&why("test_a"), "skip");
}

#[test]
#[ignore = "needs Python, and pip's index"]
fn python_counts_the_libraries_that_tests_use_and_groups_tests_of_different_files() {
    let scratch = ScratchFolder::new();
    // PyYAML is imported under two names. pytest-cov loads coverage, and anyio is a plugin too.
    let requirements = "pytest-cov\nPyYAML\nanyio\n";
    scratch.write("subject/shop/requirements-test.txt", requirements);
    scratch.write("subject/shop/pytest.ini", "[pytest]\n");
    let stock = "try:\n    import six\nexcept ImportError:\n    pass\n";
    scratch.write("subject/shop/stock.py", stock);
    let test = |imports: &str| format!("import {imports}\ndef test_it():\n    pass\n");
    for folder in ["subject/shop/tests", "llm"] {
        scratch.write(&format!("{folder}/test_a.py"), test("stock"));
        scratch.write(&format!("{folder}/test_b.py"), test("stock, wave"));
    }
    scratch.write("subject/shop/tests/test_c.py", test("stock, yaml, _yaml"));
    scratch.write("subject/shop/tests/test_d.py", test("stock, anyio"));
    scratch.commit("Begin");
    scratch.write("subject/shop/requirements-test.txt", format!("{requirements}six\n"));
    scratch.commit("Install the optional library");

    let collect = ["collect", "subject/shop", "--folder", "llm=llm"];
    scratch.run(&joined(&collect, &["--until", "HEAD~1"]));
    assert_eq!(figures(&scratch, &["--suite", "mwt"]), ["2", "0.75"]);
    assert_eq!(figures(&scratch, &["--suite", "llm"]), ["0", "0.5"]);
    let listed = scratch.table(&["report", "libraries", "--suite", "mwt"]);
    assert!(columns(&listed, "tests").iter().all(|tests| tests == "1"), "{listed:?}");

    // A library that was only tried is not counted, and still selects when it is installed.
    scratch.run(&collect);
    let selected =
        scratch.table(&["select", "--commit", "2", "--technique", "method", "--suite", "llm"]);
    assert_eq!(columns(&selected, "test"), ["test_a.py::test_it", "test_b.py::test_it"]);
    assert_eq!(figures(&scratch, &["--suite", "llm"]), ["1", "0.5"]);
}

#[test]
fn the_stored_python_sample_uses_no_library() {
    let scratch = ScratchFolder::new();
    let study = in_project("sample-data/cachetools.db");
    for suite in ["mwt", "rgt", "sgt"] {
        let chosen = ["--study", study.to_str().unwrap(), "--suite", suite];
        assert_eq!(figures(&scratch, &chosen)[0], "0");
        assert_eq!(scratch.table(&joined(&["report", "libraries"], &chosen)), []);
    }
}

#[test]
#[cfg(unix)]
fn tests_of_a_c_program_are_grouped_although_each_has_its_own_line() {
    let scratch = ScratchFolder::new();
    scratch.write(
        "subject/main.c",
        "int other(void);\nint main(int n, char **all) { return n > 2 ? other() : 0; }\n",
    );
    scratch.write("subject/other.c", "int other(void) { return 0; }\n");
    scratch.write("subject/tests.txt", "a\nb\nc\nd e\n");
    scratch.commit("Begin");
    scratch.write("c.toml", "[c]\ntests = 'tests.txt'");
    scratch.run(&["collect", "subject", "--config", "c.toml"]);
    assert_eq!(figures(&scratch, &[])[1], "0.5");
}
