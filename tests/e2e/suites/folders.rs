//! A folder of tests as a suite.

use std::net::TcpListener;

use crate::support::java::plain_build;
use crate::support::{ScratchFolder, assert_says, columns, joined, words};

/// Commit 2 changes a constant, 3 removes `b`, 4 changes `a`, and 5 brings `b` back.
fn subject() -> ScratchFolder {
    let scratch = ScratchFolder::new();
    let b = "public static int b() { return 2; }";
    for (limit, a, b) in [(1, 1, b), (2, 1, b), (2, 1, ""), (2, 3, ""), (2, 3, b)] {
        let class = format!(
            "package p; public class A {{ public static final int LIMIT = {limit}; public static int a() {{ return {a}; }} {b} }}"
        );
        scratch.write("subject/src/p/A.java", class);
        scratch.write(
            "subject/test/OwnTest.java",
            "public class OwnTest { @org.junit.Test public void a() { p.A.a(); } }",
        );
        scratch.commit("Change A");
    }
    scratch
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_folder_joins_a_study_later_is_split_and_keeps_what_compiles() {
    let scratch = subject();
    scratch.write(
        "llm/any name.java",
        "\u{feff}package p;\r\nimport static org.junit.jupiter.api.Assertions.*;\r\nimport org.junit.jupiter.api.Test;\r\nclass T {\r\n\
         @Test void a() { assertEquals(1, A.a()); }\r\n  @Test void b() { Helper.b(); }\r\n\
         @Test void limit() { assertEquals(1, A.LIMIT); }\r\n  @Test void wrong() { fail(\"é\"); }\r\n\
         @Test void invented() { A.c(); }\r\n}\r\n",
    );
    scratch.write("llm/Helper.java", "package p; class Helper { static void b() { A.b(); } }");
    scratch.write("llm/Cut.java", "class Cut { @org.junit.Test public void cut() { if (");
    let plain = plain_build(&scratch);
    scratch.run(&plain);
    let collect = joined(&plain, &["--folder", "llm=llm", "--split"]);
    let said = scratch.messages(&collect);
    assert_says(
        &said,
        "2 tests cannot be compiled at the commit that the suite was written for, such as Cut, p.T_invented",
    );
    assert_says(
        &said,
        "1 test did not pass at the commit that the suite was written for, such as p.T_wrong",
    );

    let suite = &scratch.table(&["report", "suites", "--suite", "llm"])[0];
    assert_eq!([&suite["generated"], &suite["kept"], &suite["failing"]], ["6", "3", "1"]);
    let selected =
        |position, keep| scratch.selected(position, "method", &["--suite", "llm", "--keep", keep]);
    assert_eq!(selected(1, "throughout"), words("T_a T_limit T_wrong"));
    assert_eq!(selected(1, "until-broken"), words("T_a T_b T_limit T_wrong"));
    assert_eq!(selected(2, "throughout"), words("T_limit"));
    assert_eq!(selected(4, "throughout"), words("T_a"));
    assert_eq!([selected(5, "until-broken"), selected(5, "whenever")], [words(""), words("T_b")]);
    assert_eq!(scratch.selected(4, "method", &["--suite", "mwt+llm"]), words("OwnTest T_a"));
    assert_eq!(scratch.table(&["report", "broken", "--commit", "3"])[0]["test"], "p.T_b");

    scratch.run(&["export", "--no-source", "-o", "copy.db"]);
    let all = ["select", "--keep", "whenever"];
    assert_eq!(scratch.run(&all), scratch.run(&joined(&all, &["--study", "copy.db"])));
    let views = rusqlite::Connection::open(scratch.path("copy.db")).unwrap();
    let sql = "SELECT available, selected FROM counts WHERE suite = 'llm' AND position = 1";
    assert_eq!(views.query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?))), Ok((3, 3)));

    scratch.commit("Nothing");
    assert_says(&scratch.messages(&plain), "llm is not asked for");
    assert_says(&scratch.refused(&["select", "--commit", "6"], 3), "llm is not recorded");
    scratch.write("llm/Cut.java", "");
    assert_says(&scratch.refused(&collect, 1), "not those that the study has recorded");
}

#[test]
#[ignore = "needs a JDK, Maven and bubblewrap"]
fn the_sandbox_keeps_tests_from_the_network_and_from_other_files() {
    let scratch = subject();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let elsewhere = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let port = server.local_addr().unwrap().port();
    let file = elsewhere.path().join("file");
    scratch.write(
        "llm/T.java",
        format!(
            "import org.junit.Test; public class T {{
                @Test public void connects() throws Exception {{ new java.net.Socket(\"127.0.0.1\", {port}).close(); }}
                @Test public void writesOutside() throws Exception {{ new java.io.FileOutputStream({file:?}).close(); }}
                @Test public void writesHere() throws Exception {{ new java.io.FileOutputStream(\"here\").close(); }}
                @Test public void exits() {{ System.exit(0); }}
            }}"
        ),
    );
    scratch
        .run(&joined(&plain_build(&scratch), &["--last", "1", "--folder", "llm=llm", "--split"]));
    let tests = scratch.table(&["report", "tests", "--suite", "llm"]);
    assert_eq!(
        columns(&tests, "test outcome"),
        ["T_connects failed", "T_exits exited", "T_writesHere passed", "T_writesOutside failed"]
    );
    assert!(!file.exists());
}
