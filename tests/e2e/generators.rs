//! The real EvoSuite, and the Randoop adapter on output that Randoop once gave, on the demo project.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use crate::demo::commit_demo;
use crate::history_file::plain_build;
use crate::support::{Row, Sandbox, assert_says, failed, in_project, jdk, rows, simple_name};

fn suite(sandbox: &Sandbox, name: &str) -> Row {
    sandbox.table(&["report", "suites", "--suite", name]).remove(0)
}

/// Groups the suite, records the result as a folder, and compares the two at every commit.
fn check_grouping(sandbox: &Sandbox, name: &str, collect: &[&str]) {
    let group = ["group", "--suite", name, "--commit", "1", "-o", "grouped", "--format", "csv"];
    let places = rows(&sandbox.run(&group));
    assert_says(&sandbox.refused(&group, 1), "not empty");
    sandbox.run(&[collect, &["--folder", "grouped=grouped"]].concat());
    let classes = sandbox.table(&["report", "tests", "--suite", "grouped", "--commit", "1"]);
    assert!(
        classes.len() < places.len() && classes.iter().all(|class| class["outcome"] == "passed")
    );
    assert_eq!(
        classes.iter().map(|class| class["cases"].parse::<usize>().unwrap()).sum::<usize>(),
        places.len()
    );
    for position in 2..=suite(sandbox, name)["commits"].parse().unwrap() {
        let [single, whole] =
            [name, "grouped"].map(|suite| sandbox.selected(position, "file", &["--suite", suite]));
        for place in &places {
            assert_eq!(
                single.contains(&place["method"]),
                whole.contains(&simple_name(&place["class"])),
                "{place:?} at {position}"
            );
        }
    }
}

#[test]
#[ignore = "needs git, Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn evosuite_is_run_recorded_through_its_scaffolding_and_grouped() {
    let sandbox = Sandbox::new();
    commit_demo(&sandbox, 4);
    sandbox.write(
        "sgt.toml",
        "[suites.sgt]\nclasses = ['Customer', 'Ledger']\nbudget_seconds = 3\nseed = 5",
    );
    let jdk_8 = jdk(8).display().to_string();
    let options = ["subject", "--config", "sgt.toml", "--generator-jdk", &jdk_8];
    sandbox.run(&[&["generate"], &options[..]].concat());
    assert!(!sandbox.path("rtscope.db").exists());
    let collect = [&["collect"], &options[..]].concat();
    assert_says(
        &failed(&mut sandbox.command(&collect), 0),
        "using the tests in rtscope-tests/subject/sgt",
    );

    let sgt = suite(&sandbox, "sgt");
    assert_says(&sgt["provenance"], "seed=5");
    assert_says(&sgt["provenance"], "version=1.0.6");
    assert_eq!((&sgt["kept"], &*sgt["failing"]), (&sgt["generated"], "0"));
    let tests = sandbox.table(&["report", "tests", "--suite", "sgt"]);
    assert!(tests.len() > 5 && tests.iter().all(|test| test["cases"] == "1"));

    // Commit 2 changes Money.round, which the scaffolding of Ledger's tests loads and most never need.
    let selected = |at, technique, more: &[&str]| {
        sandbox.selected(at, technique, &[&["--suite", "sgt"], more].concat())
    };
    let of = |class: &str| -> BTreeSet<String> {
        tests
            .iter()
            .map(|test| simple_name(&test["test"]))
            .filter(|test| test.starts_with(class))
            .collect()
    };
    assert_eq!(selected(2, "file", &[]), of("Ledger"));
    assert!(selected(2, "file", &["--ignore", "scaffolding"]).len() < of("Ledger").len());
    assert!(selected(2, "method", &[]).len() < of("Ledger").len());
    assert!(selected(3, "file", &[]).is_empty());
    // Commit 4 changes Customer's constructor.
    assert!(selected(4, "method", &["--ignore", "scaffolding"]).is_superset(&of("Customer")));
    check_grouping(&sandbox, "sgt", &collect);
}

#[test]
#[ignore = "needs git, Maven, and JDK 8 and 25 in JAVA_HOME_8 and JAVA_HOME_25"]
fn what_a_generator_lacks_is_named_with_its_cure() {
    let mut sandbox = Sandbox::new();
    sandbox.java_home = Some(jdk(25));
    commit_demo(&sandbox, 1);
    let refusal = |more: &[&str]| sandbox.refused(&[&["collect", "subject"], more].concat(), 1);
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
    sandbox.write("new.toml", "maven.args = ['-Dmaven.compiler.release=17']");
    let jdk_8 = jdk(8).display().to_string();
    assert_says(
        &refusal(&["--generate", "sgt", "--generator-jdk", &jdk_8, "--config", "new.toml"]),
        "compiled for Java 17",
    );
    assert_says(&sandbox.refused(&["collect", "subject", "--generate", "rtg"], 2), "rgt-b");
}

/// A class path on which a stand-in replays what that Randoop gave.
pub fn recorded_randoop(sandbox: &Sandbox, recorded: PathBuf) -> String {
    let mut javac = Command::new(jdk(8).join("bin/javac"));
    std::fs::create_dir(sandbox.path("randoop")).unwrap();
    javac
        .arg("-d")
        .arg(sandbox.path("randoop"))
        .arg(in_project("tests/fixtures/randoop/Main.java"));
    failed(&mut javac, 0);
    let paths = [recorded, sandbox.path("randoop")];
    std::env::join_paths(paths).unwrap().into_string().unwrap()
}

fn check_randoop(dialect: &str, tests: &str, small_tests: &str, no_arguments_pct: &str) {
    let sandbox = Sandbox::new();
    commit_demo(&sandbox, 3);
    let randoop =
        recorded_randoop(&sandbox, in_project(&format!("tests/fixtures/randoop/{dialect}")));
    let collect =
        ["collect", "subject", "--generate", "rgt-c", "--randoop", &randoop, "--budget", "9"];
    sandbox.run(&collect);
    let rgt = suite(&sandbox, "rgt-c");
    assert_eq!([&rgt["generated"], &rgt["kept"], &rgt["failing"]], [tests, tests, "0"]);
    assert_says(&rgt["provenance"], small_tests);
    let measures = sandbox.table(&["report", "measures", "--suite", "rgt-c"]);
    assert_eq!(
        measures.iter().find(|row| row["measure"] == "no_arguments_pct").unwrap()["value"],
        no_arguments_pct
    );
    let selected = sandbox.selected(2, "file", &["--suite", "rgt-c"]).len();
    assert!(0 < selected && selected < tests.parse().unwrap());

    let other_budget = [&collect[..7], &["8", "--study", "rtscope.other"]].concat();
    assert_says(&sandbox.refused(&other_budget, 1), "budget_seconds \"9\", not \"8\"");
    check_grouping(&sandbox, "rgt-c", &collect);
}

#[test]
#[ignore = "needs git, Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn thorough_randoop_of_2015() {
    check_randoop("2015", "8", "--small-tests=true", "51.724137931");
}

#[test]
#[ignore = "needs git, Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn randoop_4() {
    check_randoop("4", "8", "--input-selection=small-tests", "36.3636363636");
}

#[test]
#[ignore = "needs git, Maven, a JDK, and JDK 8 in JAVA_HOME_8"]
fn the_subject_cannot_end_a_generator_or_its_tests_and_no_test_finds_anothers_files() {
    let sandbox = Sandbox::new();
    // The stand-in initialises each class, so an exit that went through would leave it no tests.
    sandbox.write(
        "subject/src/Door.java",
        "public class Door {
            static { try { System.exit(0); } catch (SecurityException trapped) { } }
            public static void slam() { Runtime.getRuntime().halt(0); }
        }",
    );
    sandbox.commit("Add a door");
    let options = std::fs::read(in_project("tests/fixtures/randoop/2015/options.txt")).unwrap();
    sandbox.write("given/options.txt", options);
    ["given/log.txt", "given/output.txt"].iter().for_each(|file| sandbox.write(file, ""));
    let creates = r#"() throws Exception { org.junit.Assert.assertTrue(new java.io.File("f").createNewFile()); }"#;
    sandbox.write(
        "given/T.java",
        format!(
            "import org.junit.Test; public class T {{
                @Test(expected = SecurityException.class) public void slams() {{ Door.slam(); }}
                @Test public void one{creates} @Test public void two{creates}
            }}"
        ),
    );
    let randoop = recorded_randoop(&sandbox, sandbox.path("given"));
    sandbox.run(
        &[&plain_build(&sandbox)[..], &["--generate", "rgt", "--randoop", &randoop, "--jobs", "1"]]
            .concat(),
    );
    let rgt = suite(&sandbox, "rgt");
    assert_eq!([&rgt["kept"], &rgt["failing"]], ["3", "0"]);
}
