//! The paths by which Java tests reach a change, for the histories in tests/fixtures/call-paths.

use std::collections::BTreeSet;

use crate::support::history_file::History;
use crate::support::java::{jdk, plain_build, recorded_randoop};
use crate::support::{ScratchFolder, in_project, joined, simple_name};

/// A line for each path that `why` has for the tests at a commit: the test, the test methods that
/// reach the change, and the calls.
fn paths(scratch: &ScratchFolder, commit: &str, tests: &str, options: &[&str]) -> Vec<String> {
    let mut lines = BTreeSet::new();
    for test in tests.split(' ') {
        for row in scratch.table(&joined(&["why", test, "--commit", commit], options)) {
            if !row["call_path"].is_empty() {
                let test = simple_name(&row["test"]);
                lines.insert(format!("{test} [{}] {}", row["test_methods"], row["call_path"]));
            }
        }
    }
    lines.into_iter().collect()
}

/// `reflection` is the step that stands for this JDK's own calls within `Method.invoke`.
fn check_junit_4(version: u32, reflection: &str) {
    let mut scratch = ScratchFolder::new();
    scratch.java_home = Some(jdk(version));
    History::commit_into(&scratch, "call-paths/junit4");
    scratch.run(&plain_build(&scratch));

    let round = "Money.round(int) (Money.java:4)";
    let total = format!("Shop.total (Shop.java:4) > {round}");
    let expected = [
        format!("ClassSetUpTest [] ClassSetUpTest.prepare (ClassSetUpTest.java:4) > {total}"),
        format!("DirectTest [once] DirectTest.once (DirectTest.java:5) > {total}"),
        format!(
            "InitialiserTest [reads] InitialiserTest.reads (InitialiserTest.java:4) > \
             Prices's static initialiser (Prices.java:3) > {round}"
        ),
        format!(
            "LambdaTest [maps] LambdaTest.maps (LambdaTest.java:4) > Shop.mapped (Shop.java:6) > \
             1 call in java.util > Shop's lambda in mapped() (Shop.java:7) > {round}"
        ),
        format!(
            "OverflowTest [sinks] OverflowTest.sinks (OverflowTest.java:4) > \
             Shop.sink (Shop.java:12) > {round}"
        ),
        format!("ParameterTest [rounds] ParameterTest.rounds (ParameterTest.java:8) > {round}"),
        format!(
            "ReflectionTest [invokes] ReflectionTest.invokes (ReflectionTest.java:4) > \
             {reflection} > {round}"
        ),
        format!("SetUpTest [idle; rounds] SetUpTest.rounds (SetUpTest.java:7) > {round}"),
        format!(
            "ThreadTest [waits] The path starts anew on the thread \"worker-N\" > \
             ThreadTest's lambda in waits() (ThreadTest.java:5) > {total}"
        ),
        format!("TimeoutTest [hurries] TimeoutTest.hurries (TimeoutTest.java:4) > {round}"),
    ];
    let tests = expected.each_ref().map(|line| format!("p.{}", line.split(' ').next().unwrap()));
    assert_eq!(paths(&scratch, "2", &tests.join(" "), &[]), expected);
    let outcomes = scratch.table(&["report", "tests", "--commit", "2"]);
    assert!(outcomes.iter().all(|test| test["outcome"] == "passed"), "{outcomes:?}");

    let expected = [
        "LambdaTest [doubles] LambdaTest.doubles (LambdaTest.java:5) > Shop.doubled (Shop.java:9) > \
         1 call in java.util > Shop's lambda in doubled() (Shop.java:9)",
        "OutsideTest [rates] OutsideTest.rates (OutsideTest.java:4) > Shop.hasRates (Shop.java:10)",
        "OutsideTest [starts] OutsideTest.starts (OutsideTest.java:6)",
        "OutsideTest [tax] OutsideTest.tax (OutsideTest.java:5) > Shop.tax (Shop.java:11)",
    ];
    scratch.run(&["export", "--no-source", "-o", "bare.db"]);
    for study in ["rtscope.db", "bare.db"] {
        assert_eq!(paths(&scratch, "3", "LambdaTest OutsideTest", &["--study", study]), expected);
    }
}

#[test]
#[ignore = "needs Maven, and JDK 8 in JAVA_HOME_8"]
fn junit_4_on_jdk_8() {
    check_junit_4(8, "4 calls in sun.reflect");
}

#[test]
#[ignore = "needs Maven, and JDK 25 in JAVA_HOME_25"]
fn junit_4_on_jdk_25() {
    check_junit_4(25, "2 calls in java.lang.reflect");
}

#[test]
#[ignore = "needs Maven and a JDK"]
fn junit_3() {
    let scratch = ScratchFolder::new();
    History::commit_into(&scratch, "call-paths/junit3");
    scratch.run(&["collect", "subject"]);
    assert_eq!(
        paths(&scratch, "2", "MoneyTest", &[]),
        ["MoneyTest [testInherited; testOwn] MoneyTest.testOwn (MoneyTest.java:3) > \
          Money.round(int) (Money.java:3)"]
    );
}

#[test]
#[ignore = "needs Maven and a JDK"]
fn junit_5() {
    let scratch = ScratchFolder::new();
    History::commit_into(&scratch, "call-paths/junit5");
    scratch.run(&["collect", "subject"]);
    let round = "Money.round(int) (Money.java:3)";
    assert_eq!(
        paths(&scratch, "2", "MoneyTest ParallelTest", &[]),
        [
            format!(
                "MoneyTest [Inner.within; each; made] MoneyTest.each (MoneyTest.java:7) > {round}"
            ),
            format!("ParallelTest [rounds] ParallelTest.rounds (ParallelTest.java:7) > {round}"),
        ]
    );
    assert_eq!(
        paths(&scratch, "3", "MoneyTest ParallelTest", &[]),
        [
            "MoneyTest [currency] MoneyTest.currency (MoneyTest.java:10) > Money.currency (Money.java:5)"
        ]
    );
}

#[test]
#[ignore = "needs Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn a_generated_test_starts_its_own_path() {
    let scratch = ScratchFolder::new();
    let door = |value: u8| {
        format!("public class Door {{\n public static int width() {{ return {value}; }} }}")
    };
    scratch.write("subject/src/Door.java", door(1));
    scratch.commit("Add a door");
    scratch.write("subject/src/Door.java", door(2));
    scratch.commit("Widen it");
    let options = std::fs::read(in_project("tests/fixtures/randoop/2015/options.txt")).unwrap();
    scratch.write("given/options.txt", options);
    scratch.write("given/log.txt", "");
    scratch.write("given/output.txt", "");
    scratch.write(
        "given/T.java",
        "public class T {\n @org.junit.Test public void opens() { Door.width(); }\n}",
    );
    let randoop = recorded_randoop(&scratch, scratch.path("given"));
    scratch.run(&joined(&plain_build(&scratch), &["--generate", "rgt", "--randoop", &randoop]));
    assert_eq!(
        paths(&scratch, "2", "T", &["--suite", "rgt"]),
        ["T [opens] T.opens > Door.width() (Door.java:2)"]
    );
}
