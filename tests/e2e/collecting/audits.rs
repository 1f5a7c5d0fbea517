//! `collect --verify` and `check`, on a project that hides what it depends on.

use crate::support::java::{quick_build, write_class, write_test};
use crate::support::{ScratchFolder, assert_says, columns, joined, stderr_of};

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_miss_is_found_and_told_from_a_flaky_and_an_order_dependent_test() {
    let scratch = ScratchFolder::new();
    // The build copies a file out of the checkout, where the recorder does not see who reads it.
    let collect = quick_build(&scratch, r#"cp mode.txt "$OUTSIDE/mode""#);
    let run = |more: &[&str]| {
        stderr_of(scratch.command(&joined(&collect, more)).env("OUTSIDE", scratch.path("")), 0)
    };
    let outside = |name: &str| format!(r#"Paths.get(System.getenv("OUTSIDE"), "{name}")"#);
    scratch.write("count", "");
    scratch.write("subject/mode.txt", "1");
    scratch.write("subject/src/A.java", "class A { static int a() { return 1; } static int b(int x) { if (x > 0) return 2; return 3; } }");
    write_test(&scratch, "RunnerTest", "A.b(1);");
    write_test(&scratch, "BranchTest", "A.b(0);");
    write_test(&scratch, "UserTest", "A.a();");
    write_class(&scratch, "B", "1");
    write_test(
        &scratch,
        "HiddenTest",
        &format!("assertEquals(B.get(), Files.size({}));", outside("mode")),
    );
    let count = outside("count");
    write_test(
        &scratch,
        "FlakyTest",
        &format!(
            "Files.write({count}, new byte[1], StandardOpenOption.APPEND); assertEquals(B.get(), Files.size({count}) % 3);"
        ),
    );
    write_test(&scratch, "VictimTest", r#"B.get(); assertFalse(Files.exists(Paths.get("dirt")));"#);
    scratch.commit("Begin");
    run(&[]);
    assert_eq!(
        columns(&scratch.table(&["report", "safety"]), "status waste_pct real_misses"),
        ["not audited  "; 5]
    );
    assert_says(&scratch.run(&["check", "--strict"]), "Not audited");

    scratch.write("subject/mode.txt", "22");
    scratch.write("subject/src/A.java", "class A { static int a() { return 1; } static int b(int x) { if (x > 0) return 4; return 3; } }");
    write_test(
        &scratch,
        "PolluterTest",
        r#"B.get(); Files.write(Paths.get("dirt"), new byte[1]);"#,
    );
    scratch.commit("Change what no record shows");
    assert_says(&run(&["--verify"]), "HiddenTest is affected at commit 2");

    let misses = scratch.table(&["report", "misses", "--technique", "method"]);
    assert_eq!(
        columns(&misses, "position test before after verdict"),
        [
            "2 FlakyTest passed failed flaky",
            "2 HiddenTest passed failed real",
            "2 VictimTest passed failed order-dependent"
        ]
    );
    // Five tests are affected: those three, the new test and RunnerTest. `file` also selects the
    // two other users of A.
    assert_eq!(
        columns(
            &scratch.table(&["report", "audit"]),
            "technique available selected affected missed wasted"
        ),
        [
            "file 7 4 5 3 2",
            "method 7 3 5 3 1",
            "block 7 2 5 3 0",
            "edge 7 2 5 3 0",
            "static 7 4 5 3 2"
        ]
    );
    let safety = scratch.table(&["report", "safety", "--technique", "file"]);
    let share = |name: &str| safety[0][name].parse::<f64>().unwrap();
    assert_eq!((share("inclusiveness_pct"), share("waste_pct")), (40.0, 50.0));
    assert_eq!(
        columns(&safety, "status real_misses flaky_misses order_dependent_misses"),
        ["missed 1 1 1"]
    );
    assert_says(
        &scratch.run(&["why", "HiddenTest", "--commit", "2"]),
        "A real miss: alone, it failed 0 of 5 runs before this commit, and 5 of 5 after.",
    );

    assert_says(&scratch.refused(&["select", "--commit", "2"], 3), "also affects HiddenTest");

    let check = scratch.command(&["check"]).output().unwrap();
    assert_eq!(check.status.code(), Some(1));
    assert_says(
        &String::from_utf8_lossy(&check.stdout),
        "HiddenTest: outcome changed; file, method, block and edge left it out",
    );
    assert_says(&run(&["--verify"]), "already holds");
}

#[test]
fn warnings_fail_a_check_only_if_it_is_strict() {
    let scratch = ScratchFolder::new();
    let check = ["check", "--sample", "--project", "demo", "--suite", "mwt"];
    assert_says(&scratch.run(&check), "warning: broken-builds");
    assert_eq!(
        columns(&scratch.table(&check), "position severity problem"),
        ["28 warning broken-builds"]
    );
    assert_says(&scratch.refused(&joined(&check, &["--strict"]), 1), "0 errors and 1 warning");
}
