//! `why` names the option, the package or the program behind a selection, and never a secret.

use crate::support::java::quick_build;
use crate::support::{ScratchFolder, assert_says};

/// What `why` says of a test at a commit, on one line.
fn why(scratch: &ScratchFolder, test: &str, commit: &str) -> String {
    let text = scratch.run(&["why", test, "--commit", commit]);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn c_names_the_started_program_and_the_linked_file() {
    let scratch = ScratchFolder::new();
    let main = r#"#include <stdlib.h>
        #include <unistd.h>
        int main(int count, char **words) {
            if (*words[1] == 's') return system("KEY=swordfish true swordfish");
            if (*words[1] == 'x') return execl("/bin/echo", "echo", "swordfish", (char *)0);
            return *words[1] == 'n' && !system(0);
        }"#;
    scratch.write("subject/main.c", main);
    scratch.write("subject/tests.txt", "s\nx\nnull\nplain\n");
    scratch.write("subject/extra/one.c", "int one = 1;\n");
    scratch.write("subject/extra/two.c", "int two = 2;\n");
    scratch.commit("Begin");
    scratch.write("subject/notes.txt", "Anything\n");
    scratch.commit("Add notes");
    scratch.write("subject/extra/two.c", "int two = 3;\n");
    scratch.commit("Change a file without probes");
    scratch
        .write("c.toml", "[c]\ntests = 'tests.txt'\nlink_flags = ['extra/one.c', 'extra/two.c']");
    scratch.run(&["collect", "subject", "--config", "c.toml"]);

    assert_says(&why(&scratch, "1", "2"), "runs the shell command true, which may use anything");
    assert_says(&why(&scratch, "2", "2"), "starts the program echo, which may use anything");
    assert_says(&why(&scratch, "3", "2"), "calls system(), which may use anything");
    assert_says(
        &why(&scratch, "4", "3"),
        "the compiler options changed: the file extra/two.c has other content",
    );
}

#[test]
#[ignore = "needs Python, and pip's index"]
fn python_names_the_option_the_package_and_the_started_program() {
    let scratch = ScratchFolder::new();
    let tests = "import importlib.metadata, subprocess\n\
                 def test_plain():\n    pass\n\
                 def test_version():\n    importlib.metadata.version('six')\n\
                 def test_child():\n    subprocess.run(['true', 'swordfish'])\n";
    scratch.write("subject/test_all.py", tests);
    scratch.write("subject/requirements.txt", "six==1.16.0\n");
    scratch.write("subject/pytest.ini", "[pytest]\naddopts = --tb=short\n");
    scratch.commit("Begin");
    scratch.write("subject/requirements.txt", "six==1.17.0\n");
    scratch.commit("Upgrade");
    scratch.write("subject/pytest.ini", "[pytest]\naddopts = --tb=long\napi_token = swordfish\n");
    scratch.commit("Configure");
    scratch.run(&["collect", "subject"]);

    assert_says(
        &why(&scratch, "test_version", "2"),
        "the metadata of six changed: six went from 1.16.0 to 1.17.0",
    );
    assert_says(&why(&scratch, "test_child", "2"), "starts the program true, which may use");
    assert_says(
        &why(&scratch, "test_plain", "3"),
        "the test options changed: --tb went from short to long and \
         the setting api_token (a withheld value) was added",
    );
}

#[test]
#[ignore = "needs a JDK"]
fn java_names_the_started_program() {
    let scratch = ScratchFolder::new();
    scratch.write("subject/src/p/A.java", "package p; class A {}");
    let test = r#"package p;
        public class ChildTest {
            @org.junit.Test public void starts() throws Exception {
                new ProcessBuilder("/bin/echo", "swordfish").start().waitFor();
            }
        }"#;
    scratch.write("subject/test/p/ChildTest.java", test);
    scratch.commit("Begin");
    scratch.write("subject/notes.txt", "Anything\n");
    scratch.commit("Add notes");
    scratch.run(&quick_build(&scratch, ""));
    assert_says(&why(&scratch, "ChildTest", "2"), "starts the program echo, which may use");
}
