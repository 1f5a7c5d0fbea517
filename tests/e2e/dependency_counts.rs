//! Unions, libraries and clusters mean for Python and C what they mean for Java.

use crate::support::{Sandbox, columns, in_project, words};

/// The values of `libraries` and `cluster_ratio`.
fn figures(sandbox: &Sandbox, more: &[&str]) -> [String; 2] {
    let rows = sandbox.table(&[&["report", "measures", "--technique", "file"], more].concat());
    let value = |name| rows.iter().find(|row| row["measure"] == name).unwrap()["value"].clone();
    ["libraries", "cluster_ratio"].map(value)
}

#[test]
#[ignore = "needs Python, and pip's index"]
fn a_python_union_selects_what_its_parts_do_after_an_edit_of_pytests_options() {
    let sandbox = Sandbox::new();
    sandbox.write("subject/test_own.py", "def test_own():\n    pass\n");
    sandbox.write("subject/pytest.ini", "[pytest]\n");
    sandbox.commit("Begin");
    sandbox.write("subject/pytest.ini", "[pytest]\nxfail_strict = true\n");
    sandbox.commit("Be strict");
    sandbox.write("llm/test_llm.py", "def test_a():\n    pass\ndef test_b():\n    pass\n");
    sandbox.run(&["collect", "subject", "--folder", "llm=llm", "--verify"]);

    for (suite, expected) in [("mwt", "test_own"), ("llm", ""), ("mwt+llm", "test_own")] {
        assert_eq!(sandbox.selected(2, "file", &["--suite", suite]), words(expected));
        let commit =
            ["report", "commits", "--commit", "2", "--technique", "file", "--suite", suite];
        assert_eq!(sandbox.table(&commit)[0]["selected"], words(expected).len().to_string());
    }
    let why = |test| sandbox.run(&["why", test, "--commit", "2", "--suite", "mwt+llm"]);
    crate::support::assert_says(&why("test_own"), "the test options");
    crate::support::assert_says(&why("test_a"), "skip");
}

#[test]
#[ignore = "needs Python, and pip's index"]
fn python_counts_the_libraries_that_tests_use_and_groups_tests_of_different_files() {
    let sandbox = Sandbox::new();
    // PyYAML is imported under two names. pytest-cov loads coverage, and anyio is a plugin too.
    let requirements = "pytest-cov\nPyYAML\nanyio\n";
    sandbox.write("subject/shop/requirements-test.txt", requirements);
    sandbox.write("subject/shop/pytest.ini", "[pytest]\n");
    let stock = "try:\n    import six\nexcept ImportError:\n    pass\n";
    sandbox.write("subject/shop/stock.py", stock);
    let test = |imports: &str| format!("import {imports}\ndef test_it():\n    pass\n");
    for folder in ["subject/shop/tests", "llm"] {
        sandbox.write(&format!("{folder}/test_a.py"), test("stock"));
        sandbox.write(&format!("{folder}/test_b.py"), test("stock, wave"));
    }
    sandbox.write("subject/shop/tests/test_c.py", test("stock, yaml, _yaml"));
    sandbox.write("subject/shop/tests/test_d.py", test("stock, anyio"));
    sandbox.commit("Begin");
    sandbox.write("subject/shop/requirements-test.txt", format!("{requirements}six\n"));
    sandbox.commit("Install the optional library");

    let collect = ["collect", "subject/shop", "--folder", "llm=llm"];
    sandbox.run(&[&collect[..], &["--until", "HEAD~1"]].concat());
    assert_eq!(figures(&sandbox, &["--suite", "mwt"]), ["2", "0.75"]);
    assert_eq!(figures(&sandbox, &["--suite", "llm"]), ["0", "0.5"]);
    let listed = sandbox.table(&["report", "libraries", "--suite", "mwt"]);
    assert!(columns(&listed, "tests").iter().all(|tests| tests == "1"), "{listed:?}");

    // A library that was only tried is not counted, and still selects when it is installed.
    sandbox.run(&collect);
    let selected =
        sandbox.table(&["select", "--commit", "2", "--technique", "method", "--suite", "llm"]);
    assert_eq!(columns(&selected, "test"), ["test_a.py::test_it", "test_b.py::test_it"]);
    assert_eq!(figures(&sandbox, &["--suite", "llm"]), ["1", "0.5"]);
}

#[test]
fn the_stored_python_sample_uses_no_library() {
    let (sandbox, study) = (Sandbox::new(), in_project("sample-data/cachetools.db"));
    for suite in ["mwt", "rgt", "sgt"] {
        let chosen = ["--study", study.to_str().unwrap(), "--suite", suite];
        assert_eq!(figures(&sandbox, &chosen)[0], "0");
        assert_eq!(sandbox.table(&[&["report", "libraries"], &chosen[..]].concat()), []);
    }
}

#[test]
#[ignore = "needs gcc or clang"]
fn tests_of_a_c_program_are_grouped_although_each_has_its_own_line() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "subject/main.c",
        "int other(void);\nint main(int n, char **all) { return n > 2 ? other() : 0; }\n",
    );
    sandbox.write("subject/other.c", "int other(void) { return 0; }\n");
    sandbox.write("subject/tests.txt", "a\nb\nc\nd e\n");
    sandbox.commit("Begin");
    sandbox.write("c.toml", "[c]\ntests = 'tests.txt'");
    sandbox.run(&["collect", "subject", "--config", "c.toml"]);
    assert_eq!(figures(&sandbox, &[])[1], "0.5");
}
