//! Flakiness, fragility and repair, on releases whose right answers are known.

use std::fs;
use std::process::Command;

use crate::support::history_file::History;
use crate::support::java::{jdk, junit_folder, plain_build, recorded_randoop};
use crate::support::{
    ScratchFolder, assert_says, columns, in_project, joined, simple_name, split, stderr_of,
};

/// The tests that the stand-in for Randoop generates. Each has the class that it is generated for,
/// its name, and the condition that it asserts.
const TESTS: [(&str, &str, &str); 9] = [
    ("Cart", "Total", "new shop.Cart().total() == 5"),
    ("Cart", "Legacy", "new shop.Cart().legacy() == 6"),
    ("Cart", "ErrorTest", "false"),
    ("Coin", "Heads", "shop.Coin.flip()"),
    ("Price", "Cents", "new shop.Price().cents() == 100"),
    ("Tax", "Rate", "new shop.Tax().rate() == 19"),
    ("Tax", "Label", r#"new shop.Tax().label().equals("shop.Tax")"#),
    ("Tickets", "First", "shop.Tickets.next() == 1"),
    ("Tickets", "Second", "shop.Tickets.next() == 2"),
];

fn test_class(name: &str, claim: &str) -> String {
    format!(
        "public class {name} {{\n@org.junit.Test public void test() throws Exception {{\n\
         boolean holds = {claim};\norg.junit.Assert.assertTrue(holds);\n}}\n}}\n"
    )
}

/// Prepares a stand-in for Randoop that generates `TESTS`, and returns its class path.
fn stand_in(scratch: &ScratchFolder) -> String {
    let options = fs::read(in_project("tests/fixtures/randoop/2015/options.txt")).unwrap();
    scratch.write("given/options.txt", [&b"--output-tests\n"[..], &options].concat());
    scratch.write("given/output.txt", "failing inputs=0 (then)\nfailing inputs=2 (now)");
    for (class, name, claim) in TESTS {
        scratch.write(&format!("given/shop.{class}/{name}.java"), test_class(name, claim));
    }
    recorded_randoop(scratch, scratch.path("given"))
}

/// Runs a command that prints a table, and returns the named columns of each row as sorted lines.
fn sorted_lines(scratch: &ScratchFolder, command: &str, names: &str) -> Vec<String> {
    let mut lines = columns(&scratch.table(&split(command)), names);
    lines.sort();
    lines
}

#[test]
#[ignore = "needs Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn flaky_stateful_moved_removed_and_changed_are_told_apart_and_the_moved_are_repaired() {
    let scratch = ScratchFolder::new();
    History::commit_into(&scratch, "releases");
    for line in scratch.git(&["log", "--format=%s %H"]).lines() {
        let (tag, commit) = line.split_once(' ').unwrap();
        scratch.git(&["tag", tag, commit]);
    }
    let randoop = stand_in(&scratch);
    // A coin shows one side 30 times in a row once in 500 million tries.
    let collect =
        joined(&plain_build(&scratch), &["--randoop", &randoop, "--reruns", "30", "--tags"]);
    // The second run goes on where the first stopped.
    let first = scratch.messages(&joined(&collect, &["1.0,1.1,1.2"]));
    assert_says(&first, "1.1 does not build");
    scratch.run(&collect);
    let lines = |command, names| sorted_lines(&scratch, command, names);

    // One error-revealing test is written, and two are reported for each class.
    assert_eq!(
        lines("report generation --from 1.0", "classes untested generated error_revealing"),
        ["6 1 8 13"]
    );
    assert_eq!(lines("report untested-classes --from 1.0", "class"), ["shop.Shape"]);
    assert_eq!(
        lines("report flaky-tests --from 1.0", "test verdict runs"),
        ["Coin_Heads sometimes fails 30", "Tickets_Second always fails 30"]
    );
    assert_eq!(
        lines("report fragility --from 1.0", "target_version fragility_pct tests broken failing"),
        ["1.10 62.5 6 4 0", "1.2 25 6 1 1"]
    );
    assert_eq!(lines("report failing-tests --from 1.0", "test since"), ["Tax_Rate 1.2"]);
    assert_eq!(
        lines("report fragile-tests --from 1.0 --to 1.10", "test since change"),
        [
            "Cart_Legacy 1.10 Cart.legacy() was removed",
            "Price_Cents 1.2 Price moved to shop.money",
            "Tax_Label 1.10 Tax was renamed to shop.Levy",
            "Tax_Rate 1.10 Tax was renamed to shop.Levy",
        ]
    );
    assert_eq!(
        lines("report errors --from 1.0", "template tests"),
        ["cannot find symbol {identifier} 4"]
    );

    let original = scratch.path("rtscope-tests/subject-releases/rgt/1.0/src/Tax_Label.java");
    let before = fs::read_to_string(&original).unwrap();
    assert_eq!(
        lines(
            "repair --from 1.0 --to 1.10 -o repaired",
            "broken repaired passing fragility_after_pct"
        ),
        ["4 3 2 12.5"]
    );
    assert_eq!(
        scratch.read("repaired/Tax_Label.java"),
        before.replace("new shop.Tax", "new shop.Levy")
    );
    assert_eq!(fs::read_to_string(original).unwrap(), before);
    assert!(!scratch.path("repaired/Cart_Legacy.java").exists());
    assert_says(
        &scratch.refused(&["repair", "--from", "1.0", "--to", "1.10", "-o", "repaired"], 1),
        "not empty",
    );
}

#[test]
#[ignore = "needs Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn releases_come_from_maven_and_from_jars() {
    let scratch = ScratchFolder::new();
    scratch.write("own/Other.java", "public class Other { }");
    for (tool, arguments) in [("javac", &["Other.java"][..]), ("jar", &["cf", "../a.jar", "."])] {
        let mut command = Command::new(jdk(8).join("bin").join(tool));
        stderr_of(command.args(arguments).current_dir(scratch.path("own")), 0);
    }
    let claim = r#"new org.opentest4j.AssertionFailedError("a").getMessage().equals("a")"#;
    scratch.write("tests/Message.java", test_class("Message", claim));
    let releases = "org.opentest4j:opentest4j:1.2.0,1.3.0";
    scratch.run(&["collect", releases, "last=a.jar", "--folder", "own=tests"]);
    assert_eq!(
        sorted_lines(&scratch, "report fragility", "source_version target_version broken"),
        ["1.2.0 1.3.0 0", "1.2.0 last 1"]
    );
    scratch.write("b.jar", "no jar");
    assert_says(&scratch.refused(&["collect", "b.jar", "--folder", "own=tests"], 1), "is no jar");
    assert_says(&scratch.refused(&["report", "fragility", "--from", "9"], 1), "1.2.0");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_projects_own_tests_are_rerun_with_no_state_left_between_runs() {
    let scratch = ScratchFolder::new();
    scratch.write("subject/src/A.java", "public class A { static int count; }");
    for (name, claim) in [
        ("CoinTest", "new java.util.Random().nextBoolean()"),
        ("CountTest", "++A.count == 1"),
        ("FileTest", r#"new java.io.File("mark").createNewFile()"#),
        ("SecondTest", "++A.count == 2"),
    ] {
        scratch.write(&format!("subject/test/{name}.java"), test_class(name, claim));
    }
    scratch.commit("Add tests");
    scratch.run(&joined(&plain_build(&scratch), &["--reruns", "25"]));
    let rows = scratch.table(&["report", "flaky-tests"]);
    let verdicts: Vec<String> =
        rows.iter().map(|row| simple_name(&row["test"]) + " " + &row["verdict"]).collect();
    assert_eq!(verdicts, ["CoinTest sometimes fails", "SecondTest always fails"]);
}

#[cfg(unix)]
#[test]
#[ignore = "needs a JDK and Maven"]
fn a_release_whose_dependencies_cannot_be_fetched_needs_libraries_in_their_place() {
    let scratch = ScratchFolder::new();
    // This Maven fetches the release only where its dependencies are excluded.
    let maven =
        "#!/bin/sh\ngrep hamcrest-core pom.xml | grep -qv exclusions && exit 1\nexec mvn \"$@\"";
    scratch.write("maven", maven);
    scratch.make_executable("maven");
    scratch.write("maven.toml", format!("maven.command = '{}'", scratch.path("maven").display()));
    scratch.write("llm/T.java", test_class("T", "true"));
    let release = "org.hamcrest:hamcrest-core:1.3";
    let collect =
        ["collect", release, "--config", "maven.toml", "--folder", "llm=llm", "--reruns", "1"];
    assert_says(&scratch.refused(&collect, 1), "name what it needs with --library");

    let library = junit_folder().join("junit-4.13.2.jar");
    let with_library = joined(&collect, &["--library", library.to_str().unwrap()]);
    assert_says(&scratch.messages(&with_library), "only what --library names");
}
