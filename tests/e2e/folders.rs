//! A folder of tests as a suite.

use std::net::TcpListener;

use crate::history_file::plain_build;
use crate::support::{Sandbox, assert_says, failed, words};

/// Commit 2 changes a constant, 3 removes `b`, 4 changes `a`, and 5 brings `b` back.
fn subject() -> Sandbox {
    let sandbox = Sandbox::new();
    let b = "public static int b() { return 2; }";
    for (limit, a, b) in [(1, 1, b), (2, 1, b), (2, 1, ""), (2, 3, ""), (2, 3, b)] {
        let class = format!(
            "package p; public class A {{ public static final int LIMIT = {limit}; public static int a() {{ return {a}; }} {b} }}"
        );
        sandbox.write("subject/src/p/A.java", class);
        sandbox.write(
            "subject/test/OwnTest.java",
            "public class OwnTest { @org.junit.Test public void a() { p.A.a(); } }",
        );
        sandbox.commit("Change A");
    }
    sandbox
}

#[test]
#[ignore = "needs git, a JDK and Maven"]
fn a_folder_joins_a_study_later_is_split_and_keeps_what_compiles() {
    let sandbox = subject();
    sandbox.write(
        "llm/any name.java",
        "\u{feff}package p;\r\nimport static org.junit.jupiter.api.Assertions.*;\r\nimport org.junit.jupiter.api.Test;\r\nclass T {\r\n\
         @Test void a() { assertEquals(1, A.a()); }\r\n  @Test void b() { Helper.b(); }\r\n\
         @Test void limit() { assertEquals(1, A.LIMIT); }\r\n  @Test void wrong() { fail(\"é\"); }\r\n\
         @Test void invented() { A.c(); }\r\n}\r\n",
    );
    sandbox.write("llm/Helper.java", "package p; class Helper { static void b() { A.b(); } }");
    sandbox.write("llm/Cut.java", "class Cut { @org.junit.Test public void cut() { if (");
    let plain = plain_build(&sandbox);
    sandbox.run(&plain);
    let collect = [&plain[..], &["--folder", "llm=llm", "--split"]].concat();
    let said = failed(&mut sandbox.command(&collect), 0);
    assert_says(
        &said,
        "2 tests cannot be compiled at the commit that the suite was written for, such as Cut, p.T_invented",
    );
    assert_says(
        &said,
        "1 test did not pass at the commit that the suite was written for, such as p.T_wrong",
    );

    let suite = &sandbox.table(&["report", "suites", "--suite", "llm"])[0];
    assert_eq!([&suite["generated"], &suite["kept"], &suite["failing"]], ["6", "3", "1"]);
    let selected = |at, keep| sandbox.selected(at, "method", &["--suite", "llm", "--keep", keep]);
    assert_eq!(selected(1, "throughout"), words("T_a T_limit T_wrong"));
    assert_eq!(selected(1, "until-broken"), words("T_a T_b T_limit T_wrong"));
    assert_eq!(selected(2, "throughout"), words("T_limit"));
    assert_eq!(selected(4, "throughout"), words("T_a"));
    assert_eq!([selected(5, "until-broken"), selected(5, "whenever")], [words(""), words("T_b")]);
    assert_eq!(sandbox.selected(4, "method", &["--suite", "mwt+llm"]), words("OwnTest T_a"));
    assert_eq!(sandbox.table(&["report", "broken", "--commit", "3"])[0]["test"], "p.T_b");

    sandbox.run(&["export", "--no-source", "-o", "copy.db"]);
    let all = ["select", "--keep", "whenever"];
    assert_eq!(sandbox.run(&all), sandbox.run(&[&all[..], &["--study", "copy.db"]].concat()));
    let views = rusqlite::Connection::open(sandbox.path("copy.db")).unwrap();
    let sql = "SELECT available, selected FROM counts WHERE suite = 'llm' AND position = 1";
    assert_eq!(views.query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?))), Ok((3, 3)));

    sandbox.commit("Nothing");
    assert_says(&failed(&mut sandbox.command(&plain), 0), "llm is not asked for");
    assert_says(&sandbox.refused(&["select", "--commit", "6"], 1), "llm is not recorded");
    sandbox.write("llm/Cut.java", "");
    assert_says(&sandbox.refused(&collect, 1), "not those that the study has recorded");
}

#[test]
#[ignore = "needs git, a JDK, Maven and bubblewrap"]
fn the_sandbox_keeps_tests_from_the_network_and_from_other_files() {
    let sandbox = subject();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let elsewhere = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (port, file) = (server.local_addr().unwrap().port(), elsewhere.path().join("file"));
    sandbox.write(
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
    sandbox.run(
        &[&plain_build(&sandbox)[..], &["--last", "1", "--folder", "llm=llm", "--split"]].concat(),
    );
    let tests = sandbox.table(&["report", "tests", "--suite", "llm"]);
    let outcomes: Vec<_> =
        tests.iter().map(|row| [&*row["test"], &*row["outcome"]].join(" ")).collect();
    assert_eq!(
        outcomes,
        ["T_connects failed", "T_exits exited", "T_writesHere passed", "T_writesOutside failed"]
    );
    assert!(!file.exists());
}
