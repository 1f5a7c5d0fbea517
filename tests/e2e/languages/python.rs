//! Python beyond selection: Pynguin, folders, reruns and the working tree.

use std::path::PathBuf;

use crate::support::{ScratchFolder, assert_says, columns, stderr_of, words};

const STOCK: &str =
    "def clamp(count: int) -> int:\n    if count < 0:\n        return 0\n    return count\n";

/// Commits a small package with its tests. `test_order` depends on the seed of Python's hashes.
fn shop() -> ScratchFolder {
    let scratch = ScratchFolder::new();
    scratch.write("subject/shop/__init__.py", "");
    scratch.write("subject/shop/stock.py", STOCK);
    scratch
        .write("subject/shop/names.py", "def shout(name: str) -> str:\n    return name.upper()\n");
    scratch.write(
        "subject/tests/test_shop.py",
        "import pytest\nfrom shop import names, stock\n
@pytest.mark.parametrize('count', ['-1', ' 2'])
def test_clamp(count):\n    assert stock.clamp(int(count)) >= 0\n
def test_shout():\n    assert names.shout('a') == 'A'\n
def test_order():\n    assert list({'a', 'b'}) == ['a', 'b']\n",
    );
    scratch.commit("Begin");
    scratch
}

#[test]
#[ignore = "needs Python, and a package index"]
fn pynguin_gives_a_random_and_a_search_based_suite() {
    let scratch = shop();
    scratch.write("subject/shop/stock.py", STOCK.replace("return count", "return count + 1"));
    scratch.commit("Count one more");
    scratch.write(
        "given/test_given.py",
        "from shop.stock import clamp\ndef test_one():\n    assert clamp(1) == 1\n",
    );
    scratch.run(&[
        "collect",
        "subject",
        "--generate",
        "rgt,sgt",
        "--budget",
        "1",
        "--tests",
        "30",
        "--folder",
        "given=given",
        "--verify",
    ]);

    assert_eq!(scratch.table(&["report", "misses"]), []);
    for (suite, algorithm) in [("rgt", "RANDOM"), ("sgt", "DYNAMOSA")] {
        let facts = &scratch.table(&["report", "suites", "--suite", suite])[0];
        assert_says(&facts["provenance"], algorithm);
        let all = columns(&scratch.table(&["report", "tests", "--suite", suite]), "test");
        let selected = columns(
            &scratch.table(&["select", "--commit", "2", "--technique", "method", "--suite", suite]),
            "test",
        );
        assert!(
            all.len() <= 30 && all.iter().any(|test| test.starts_with("test_shop__names.py::"))
        );
        assert!(
            !selected.is_empty()
                && selected.iter().all(|test| test.starts_with("test_shop__stock.py::"))
        );
    }
    let given = scratch.table(&["report", "tests", "--suite", "given"]);
    assert_eq!(columns(&given, "test outcome"), ["test_given.py::test_one failed"]);
    assert_says(&scratch.refused(&["collect", "subject", "--generate", "rgt-c"], 1), "of Randoop");
}

#[test]
#[ignore = "needs Python, and a package index"]
fn reruns_find_a_test_that_depends_on_hashes_and_edits_print_node_ids() {
    let scratch = shop();
    scratch.run(&["collect", "subject", "--reruns", "8"]);
    assert_eq!(
        columns(&scratch.table(&["report", "flaky-tests"]), "test"),
        ["tests/test_shop.py::test_order"]
    );

    scratch.write("subject/shop/stock.py", STOCK.replace("< 0", "<= 0"));
    scratch.write("subject/tests/test_new.py", "def test_new():\n    pass\n");
    scratch.write("subject/.venv/pyvenv.cfg", "");
    scratch.write("subject/.venv/test_of_a_library.py", "def test_foreign():\n    pass\n");
    let printed = scratch.run(&["select", "--working-tree", "--technique", "method", "--pytest"]);
    // The test that depends on hashes is printed too if it failed when it last ran.
    let lines: Vec<&str> = printed.lines().filter(|line| !line.ends_with("test_order")).collect();
    let clamp = "tests/test_shop.py::test_clamp";
    assert_eq!(
        lines,
        ["tests/test_new.py::test_new", &format!("{clamp}[ 2]"), &format!("{clamp}[-1]")]
    );
    assert_says(
        &scratch.run(&["why", "test_clamp[-1]", "--working-tree"]),
        "runs clamp() in stock.py",
    );
    assert_eq!(words(&scratch.git(&["status", "--porcelain", "--ignored"])).len(), 5);
    assert_says(
        &scratch.refused(&["select", "--commit", "1", "--technique", "edge"], 3),
        "not recorded",
    );
}

#[test]
#[ignore = "needs Python, and a package index"]
fn the_project_is_not_installed_where_the_user_has_pip_install() {
    let scratch = shop();
    let manifest =
        "[project]\nname = 'shop'\nversion = '1'\n[tool.setuptools]\npackages = ['shop']";
    scratch.write("subject/pyproject.toml", manifest);
    scratch.commit("Make a package");
    let mut collect = scratch.command(&["collect", "subject", "--last", "1"]);
    for variable in ["PIP_PREFIX", "UV_PROJECT_ENVIRONMENT"] {
        collect.env(variable, scratch.path("packages"));
    }
    stderr_of(&mut collect, 0);
    assert!(!scratch.path("packages").exists());
}

#[test]
#[ignore = "needs Python, a package index, and a recent Python in PYTHON_NEWEST"]
fn the_project_gets_the_python_and_the_requirements_that_it_asks_for() {
    let scratch = ScratchFolder::new();
    let newest = PathBuf::from(std::env::var("PYTHON_NEWEST").unwrap());
    scratch.write(
        "subject/pyproject.toml",
        "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>= 3.14'\n[tool.uv]\npackage = false",
    );
    // Windows' shell saves a file so, and the other has a comment in Latin-1.
    let pinned = "\u{feff}# é\r\nsix==1.16.0\r\n-r more.txt\r\n".encode_utf16();
    scratch.write("subject/requirements.txt", Vec::from_iter(pinned.flat_map(u16::to_le_bytes)));
    scratch.write("subject/more.txt", b"# \xe9\ridna\r");
    scratch.write(
        "subject/test_app.py",
        "import sys, pytest\n@pytest.mark.parametrize('path', [__file__, 'plain'])\n\
         def test_python(path):\n    import idna, six\n    \
         assert sys.version_info >= (3, 14) and six.__version__ == '1.16.0'\n",
    );
    scratch.commit("Begin");
    let inherited = std::env::var_os("PATH").unwrap();
    let folders = std::env::split_paths(&inherited).chain([newest.parent().unwrap().into()]);
    let mut collect = scratch.command(&["collect", "subject"]);
    stderr_of(collect.env("PATH", std::env::join_paths(folders).unwrap()), 0);

    assert_eq!(columns(&scratch.table(&["report", "tests"]), "outcome"), ["passed"; 2]);
    // The path of the file is another in the user's checkout.
    let printed = scratch.run(&["select", "--commit", "1", "--technique", "file", "--pytest"]);
    assert_eq!(printed, "test_app.py::test_python\ntest_app.py::test_python[plain]\n");
}
