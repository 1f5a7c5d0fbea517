//! PIT's mutants, tried with every suite, and the technique `static` beside the dynamic ones.

use crate::support::java::{quick_build, write_class, write_test};
use crate::support::{ScratchFolder, assert_says, columns, joined, simple_name, words};

/// Makes three commits. The second edits `Plugin`, which its test reaches only by reflection, and the
/// third edits `Inner`, which `Outer` names in a method that no test runs.
fn subject() -> ScratchFolder {
    let scratch = ScratchFolder::new();
    let outside = scratch.path("outside").display().to_string();
    for (name, members) in [
        ("Sum", "static int of(int a, int b) { return a + b; }"),
        (
            "Loop",
            "static void until(java.util.Iterator<?> it) { while (it.hasNext()) { skip(it); } } static void skip(java.util.Iterator<?> it) { it.next(); }",
        ),
        ("Outer", "static void run() {} static void unused() { Inner.run(); }"),
        ("Inner", "static void run() {}"),
        (
            "Wiper",
            &format!(
                "static void wipe(boolean really) throws Exception {{ if (really) {{ new java.io.File(\"data\").delete(); new java.io.File({outside:?}).delete(); }} }}"
            ),
        ),
    ] {
        scratch.write(&format!("subject/src/{name}.java"), format!("class {name} {{ {members} }}"));
    }
    write_class(&scratch, "Plugin", "7");
    for (name, body) in [
        ("SumTest", "assertEquals(2, Sum.of(2, 0));"),
        ("LoopTest", "Loop.until(java.util.Arrays.asList(1).iterator());"),
        (
            "PluginTest",
            r#"assertTrue((int) Class.forName("Plugin").getDeclaredMethod("get").invoke(null) > 0);"#,
        ),
        ("OuterTest", "Outer.run();"),
        ("WiperTest", "Wiper.wipe(false);"),
        ("DataTest", r#"Sum.of(1, 1); assertTrue(Files.exists(Paths.get("data")));"#),
        ("FailingTest", "assertEquals(5, Sum.of(2, 2));"),
        ("OnceTest", r#"assertEquals(3, Sum.of(1, 2)); Files.createFile(Paths.get("once"));"#),
    ] {
        write_test(&scratch, name, body);
    }
    scratch.write("subject/data", "");
    scratch.write("outside", "");
    scratch.commit("Begin");
    write_class(&scratch, "Plugin", "8");
    scratch.commit("Edit the plugin");
    scratch.write("subject/src/Inner.java", "class Inner { static void run() { new Object(); } }");
    scratch.commit("Edit the inner class");
    let test = "org.junit.Assert.assertEquals(5, Sum.of(2, 3));";
    scratch.write(
        "llm/T.java",
        format!("public class T {{ @org.junit.Test public void sum() {{ {test} }} }}"),
    );
    scratch
}

/// Each mutant with each suite, as its method, its operator and how many tests kill it.
fn kills(scratch: &ScratchFolder, study: &str) -> Vec<String> {
    let rows = scratch.table(&["report", "fault-list", "--study", study]);
    let mut kills = columns(&rows, "suite place operator revealing");
    kills.sort();
    kills
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn mutants_are_killed_by_the_right_tests_and_only_static_misses_one() {
    let scratch = subject();
    let collect = quick_build(&scratch, "");
    scratch.run(&joined(&collect, &["--folder", "llm=llm"]));
    assert_says(
        &scratch.run(&["report", "mutants", "--format", "csv"]),
        "project,suite,mutants,killed,score_pct",
    );

    // They are added later, to all suites of the study, and a larger sample goes on from a smaller one.
    scratch.run(&joined(&collect, &["--mutants", "2"]));
    let all = joined(&collect, &["--mutants", "99", "--verify"]);
    let said = scratch.messages(&all);
    assert_says(&said, "Drew 7 of the 7 mutants that PIT");
    assert_says(&said, "mwt: leaving out 2 tests");
    assert_says(&scratch.messages(&all), "already holds");
    assert!(scratch.path("outside").exists(), "a mutant has left the sandbox");

    let found: Vec<String> =
        kills(&scratch, "rtscope.db").into_iter().filter(|it| !it.ends_with(" 0")).collect();
    assert_eq!(
        found,
        [
            "llm Sum.of(int, int): int MATH 1",
            "llm Sum.of(int, int): int PRIMITIVE_RETURNS 1",
            "mwt Loop.until(java.util.Iterator): void VOID_METHOD_CALLS 1",
            "mwt Plugin.get(): int PRIMITIVE_RETURNS 1",
            "mwt Sum.of(int, int): int PRIMITIVE_RETURNS 1",
        ]
    );
    let scores = scratch.table(&["report", "mutants"]);
    assert_eq!(
        columns(&scores, "suite mutants killed only"),
        ["mwt 7 3 2", "llm 7 2 1", "mwt+llm 7 4 "]
    );

    let safety = scratch.table(&["report", "fault-safety", "--suite", "mwt"]);
    let expected = ["file 7 3 0", "method 7 3 0", "block 7 3 0", "edge 7 3 0", "static 7 3 1"];
    assert_eq!(columns(&safety, "technique audited revealing missed"), expected);
    let misses = scratch.table(&["report", "fault-misses", "--technique", "static"]);
    assert_eq!(columns(&misses, "test line"), ["PluginTest 1"]);
    let tests = scratch.table(&["report", "mutant", "--mutant", &misses[0]["fault"]]);
    assert_eq!(columns(&tests, "test result edge static"), ["PluginTest kills true false"]);
    let payoff = scratch.table(&["report", "payoff", "--technique", "edge,static"]);
    assert_eq!(columns(&payoff[..3], "technique found"), ["all tests 3", "edge 3", "static 2"]);

    // The same on the real history, where a miss by `static` is a finding and no fault.
    let selected = |position, technique| scratch.selected(position, technique, &["--suite", "mwt"]);
    assert_eq!([selected(2, "file"), selected(2, "static")], [words("PluginTest"), words("")]);
    assert_eq!([selected(3, "file"), selected(3, "static")], [words(""), words("OuterTest")]);
    assert_says(
        &scratch.run(&["why", "OuterTest", "--commit", "3"]),
        "names Outer → Inner, which changed",
    );
    let missed = scratch.table(&["report", "misses", "--technique", "static"]);
    assert_eq!(
        missed.iter().map(|it| simple_name(&it["test"])).collect::<Vec<_>>(),
        ["PluginTest"]
    );
    assert_says(&scratch.run(&["check"]), "No real miss by a dynamic technique (static missed 1)");

    assert_says(
        &scratch.refused(&joined(&all, &["--mutants-seed", "1"]), 1),
        "drawn with the seed 2016",
    );
    assert_says(
        &scratch.refused(&["report", "mutant", "--mutant", "8"], 1),
        "there is no mutant 8",
    );
    assert_says(&scratch.refused(&["report", "mutant"], 2), "mutant needs --mutant");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn shards_share_out_the_mutants_of_a_commit_that_only_one_of_them_has() {
    let scratch = ScratchFolder::new();
    for name in ["A", "B", "C"] {
        write_class(&scratch, name, "1");
        write_test(
            &scratch,
            &format!("{name}Test"),
            &format!("assertTrue({name}.get() > 0 || {});", name == "B"),
        );
        scratch.commit("Add a class");
    }
    write_class(&scratch, "A", "nonsense");
    scratch.commit("Break the build");
    let collect = joined(&quick_build(&scratch, ""), &["--mutants", "3"]);
    for (shard, study) in [("1/2", "1.db"), ("2/2", "2.db")] {
        scratch.run(&joined(&collect, &["--shard", shard, "--study", study]));
    }
    assert_eq!(kills(&scratch, "2.db").len(), 1);
    scratch.run(&["merge", "1.db", "2.db"]);
    let expected = [("A", 1), ("B", 0), ("C", 1)]
        .map(|(class, kills)| format!("mwt {class}.get(): int PRIMITIVE_RETURNS {kills}"));
    assert_eq!(kills(&scratch, "rtscope.db"), expected);

    scratch.run(&joined(&collect, &["--mutants-at", "HEAD~3"]));
    assert_eq!(columns(&scratch.table(&["report", "mutants"]), "mutants killed"), ["3 2", "1 1"]);
    assert_says(&scratch.refused(&joined(&collect, &["--mutants-at", "99"]), 1), "no commit 99");
    assert_says(
        &scratch.refused(&joined(&collect, &["--mutants-at", "HEAD"]), 1),
        "does not build",
    );
}
