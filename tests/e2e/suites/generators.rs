//! The real EvoSuite, and the Randoop adapter on output that Randoop once gave, on the demo
//! project.

use std::collections::BTreeSet;

use crate::support::demo::commit_demo;
use crate::support::java::{jdk, plain_build, recorded_randoop};
use crate::support::{Row, ScratchFolder, assert_says, in_project, joined, rows, simple_name};

/// The row of a suite in `report suites`.
fn suite(scratch: &ScratchFolder, name: &str) -> Row {
    scratch.table(&["report", "suites", "--suite", name]).remove(0)
}

/// Groups the suite, records the result as a folder, and compares the two at every commit.
fn check_grouping(scratch: &ScratchFolder, name: &str, collect: &[&str]) {
    let group = ["group", "--suite", name, "--commit", "1", "-o", "grouped", "--format", "csv"];
    let places = rows(&scratch.run(&group));
    assert_says(&scratch.refused(&group, 1), "not empty");
    scratch.run(&joined(collect, &["--folder", "grouped=grouped"]));
    let classes = scratch.table(&["report", "tests", "--suite", "grouped", "--commit", "1"]);
    assert!(
        classes.len() < places.len() && classes.iter().all(|class| class["outcome"] == "passed")
    );
    assert_eq!(
        classes.iter().map(|class| class["cases"].parse::<usize>().unwrap()).sum::<usize>(),
        places.len()
    );
    for position in 2..=suite(scratch, name)["commits"].parse().unwrap() {
        let [single, whole] =
            [name, "grouped"].map(|suite| scratch.selected(position, "file", &["--suite", suite]));
        for place in &places {
            assert_eq!(
                single.contains(&place["method"]),
                whole.contains(&simple_name(&place["class"])),
                "{place:?} at {position}"
            );
        }
    }
}

/// At any likeness, `group` writes a class for each of the groups that `report` lists.
fn check_grouping_by_likeness(scratch: &ScratchFolder, name: &str) {
    let partition = |table: Vec<Row>, by: &str| -> BTreeSet<BTreeSet<String>> {
        let fellows = |row: &Row| {
            table.iter().filter(|it| it[by] == row[by]).map(|it| it["test"].clone()).collect()
        };
        table.iter().map(fellows).collect()
    };
    let group_counts = ["100", "50", "0"].map(|percent| {
        let options = ["--suite", name, "--alike", percent];
        let written =
            scratch.table(&joined(&["group", "-o", &format!("alike-{percent}")], &options));
        let groups =
            partition(scratch.table(&joined(&["report", "cluster-members"], &options)), "cluster");
        assert_eq!(partition(written, "class"), groups, "{percent}%");
        groups.len()
    });
    assert!(group_counts[0] > 1 && group_counts[2] == 1, "{group_counts:?}");
}

#[test]
#[ignore = "needs Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn evosuite_is_run_recorded_through_its_scaffolding_and_grouped() {
    let scratch = ScratchFolder::new();
    commit_demo(&scratch, 4);
    // The search ends after a number of statements, as a busy machine would do little in a set time.
    scratch.write(
        "sgt.toml",
        "[suites.sgt]\nclasses = ['Customer', 'Ledger']\nseed = 5\n\
         options = ['-Dstopping_condition=MaxStatements', '-Dsearch_budget=10000']",
    );
    let jdk_8 = jdk(8).display().to_string();
    let options = ["subject", "--config", "sgt.toml", "--generator-jdk", &jdk_8];
    scratch.run(&joined(&["generate"], &options));
    assert!(!scratch.path("rtscope.db").exists());
    let collect = joined(&["collect"], &options);
    assert_says(&scratch.messages(&collect), "using the tests in rtscope-tests/subject/sgt");

    let sgt = suite(&scratch, "sgt");
    assert_says(&sgt["provenance"], "seed=5");
    assert_says(&sgt["provenance"], "version=1.0.6");
    assert_eq!((&sgt["kept"], &*sgt["failing"]), (&sgt["generated"], "0"));
    let tests = scratch.table(&["report", "tests", "--suite", "sgt"]);
    assert!(tests.len() > 5 && tests.iter().all(|test| test["cases"] == "1"), "{tests:?}");

    // Commit 2 changes Money.round, which the scaffolding of Ledger's tests loads and most never need.
    let selected = |position, technique, more: &[&str]| {
        scratch.selected(position, technique, &joined(&["--suite", "sgt"], more))
    };
    let tests_of = |class: &str| -> BTreeSet<String> {
        tests
            .iter()
            .map(|test| simple_name(&test["test"]))
            .filter(|test| test.starts_with(class))
            .collect()
    };
    assert_eq!(selected(2, "file", &[]), tests_of("Ledger"));
    assert!(selected(2, "file", &["--ignore", "scaffolding"]).len() < tests_of("Ledger").len());
    assert!(selected(2, "method", &[]).len() < tests_of("Ledger").len());
    assert!(selected(3, "file", &[]).is_empty());
    // Commit 4 changes Customer's constructor.
    assert!(selected(4, "method", &["--ignore", "scaffolding"]).is_superset(&tests_of("Customer")));
    // The scaffolding copies all system properties to put them back, which is no use of the class path.
    let uses = scratch.table(&["report", "uses", "--suite", "sgt", "--test", &tests[0]["test"]]);
    let settings = uses.iter().filter(|it| it["kind"] == "setting").map(|it| &*it["dependency"]);
    assert_eq!(Vec::from_iter(settings), ["JDK", "test framework", "test options"]);
    check_grouping(&scratch, "sgt", &collect);

    // EvoSuite's own class loader must get the mutant, and the next test the original again.
    scratch.run(&joined(&collect, &["--mutants", "15"]));
    let faults = scratch.table(&["report", "fault-list", "--suite", "sgt"]);
    let (killed, survived): (Vec<_>, Vec<_>) = faults.iter().partition(|it| it["revealing"] != "0");
    assert!(!killed.is_empty() && !survived.is_empty(), "{faults:?}");
    assert!(killed.iter().all(|it| it["reaching"] != "0"), "{killed:?}");
}

#[test]
#[ignore = "needs Maven, and JDK 8 and 25 in JAVA_HOME_8 and JAVA_HOME_25"]
fn what_a_generator_lacks_is_named_with_advice() {
    let mut scratch = ScratchFolder::new();
    scratch.java_home = Some(jdk(25));
    commit_demo(&scratch, 1);
    let refusal = |more: &[&str]| scratch.refused(&joined(&["collect", "subject"], more), 1);
    assert_says(&refusal(&["--generate", "rgt"]), "github.com/randoop/randoop/releases");
    assert_says(
        &refusal(&["--generate", "rgt", "--randoop", "gone.jar"]),
        "gone.jar does not exist",
    );
    assert_says(
        &refusal(&["--generate", "sgt", "--evosuite", "gone.jar"]),
        "EvoSuite/evosuite/releases",
    );
    assert_says(&refusal(&["--generate", "sgt"]), "needs JDK 8, not 25");
    scratch.write("new.toml", "maven.args = ['-Dmaven.compiler.release=17']");
    let jdk_8 = jdk(8).display().to_string();
    assert_says(
        &refusal(&["--generate", "sgt", "--generator-jdk", &jdk_8, "--config", "new.toml"]),
        "compiled for Java 17",
    );
    assert_says(&scratch.refused(&["collect", "subject", "--generate", "rtg"], 2), "rgt-b");
}

/// A recording is the output of one version of Randoop, with what rtscope must make of it.
struct Recording {
    /// Its folder in tests/fixtures/randoop.
    folder: &'static str,
    /// The number of its tests, all of which pass.
    tests: &'static str,
    /// The option with which this version is asked for small tests.
    small_tests_option: &'static str,
    /// The value of the measure of that name.
    no_arguments_pct: &'static str,
}

fn check_randoop(recording: Recording) {
    let Recording { folder, tests, small_tests_option, no_arguments_pct } = recording;
    let scratch = ScratchFolder::new();
    commit_demo(&scratch, 3);
    let randoop =
        recorded_randoop(&scratch, in_project(&format!("tests/fixtures/randoop/{folder}")));
    let collect =
        ["collect", "subject", "--generate", "rgt-c", "--randoop", &randoop, "--budget", "9"];
    scratch.run(&collect);
    let rgt = suite(&scratch, "rgt-c");
    assert_eq!([&rgt["generated"], &rgt["kept"], &rgt["failing"]], [tests, tests, "0"]);
    assert_says(&rgt["provenance"], small_tests_option);
    let measures = scratch.table(&["report", "measures", "--suite", "rgt-c"]);
    assert_eq!(
        measures.iter().find(|row| row["measure"] == "no_arguments_pct").unwrap()["value"],
        no_arguments_pct
    );
    let selected = scratch.selected(2, "file", &["--suite", "rgt-c"]).len();
    assert!(0 < selected && selected < tests.parse().unwrap());

    let other_budget = joined(&collect[..7], &["8", "--study", "rtscope.other"]);
    assert_says(&scratch.refused(&other_budget, 1), "budget_seconds \"9\", not \"8\"");
    check_grouping(&scratch, "rgt-c", &collect);
    check_grouping_by_likeness(&scratch, "rgt-c");
}

#[test]
#[ignore = "needs Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn randoop_of_2015() {
    check_randoop(Recording {
        folder: "2015",
        tests: "8",
        small_tests_option: "--small-tests=true",
        no_arguments_pct: "51.724137931",
    });
}

#[test]
#[ignore = "needs Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn randoop_4() {
    check_randoop(Recording {
        folder: "4",
        tests: "8",
        small_tests_option: "--input-selection=small-tests",
        no_arguments_pct: "36.3636363636",
    });
}

#[test]
#[ignore = "needs Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn the_subject_cannot_end_a_generator_or_its_tests_and_no_test_finds_anothers_files() {
    let scratch = ScratchFolder::new();
    // The stand-in initialises each class, so an exit that went through would leave it no tests.
    scratch.write(
        "subject/src/Door.java",
        "public class Door {
            static { try { System.exit(0); } catch (SecurityException trapped) { } }
            public static void slam() { Runtime.getRuntime().halt(0); }
        }",
    );
    scratch.commit("Add a door");
    let options = std::fs::read(in_project("tests/fixtures/randoop/2015/options.txt")).unwrap();
    scratch.write("given/options.txt", options);
    scratch.write("given/log.txt", "");
    scratch.write("given/output.txt", "");
    let creates = r#"() throws Exception { org.junit.Assert.assertTrue(new java.io.File("f").createNewFile()); }"#;
    scratch.write(
        "given/T.java",
        format!(
            "import org.junit.Test; public class T {{
                @Test(expected = SecurityException.class) public void slams() {{ Door.slam(); }}
                @Test public void one{creates} @Test public void two{creates}
            }}"
        ),
    );
    let randoop = recorded_randoop(&scratch, scratch.path("given"));
    scratch.run(&joined(
        &plain_build(&scratch),
        &["--generate", "rgt", "--randoop", &randoop, "--jobs", "1"],
    ));
    let rgt = suite(&scratch, "rgt");
    assert_eq!([&rgt["kept"], &rgt["failing"]], ["3", "0"]);
}
