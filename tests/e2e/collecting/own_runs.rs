//! What happens where rtscope and the project's own build could disagree.

use crate::support::java::{self, fetch, quick_build};
use crate::support::{ScratchFolder, assert_says, columns, stdout_of, words};

/// Writes a POM for JUnit 4. `surefire` goes into that plugin's element.
fn write_pom(scratch: &ScratchFolder, surefire: &str) {
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>x</artifactId><version>1</version>
         <properties><maven.compiler.release>17</maven.compiler.release></properties>
         <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
         <build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
         <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version>{surefire}</plugin></plugins></build></project>"
    );
    scratch.write("subject/pom.xml", pom);
}

fn write_test(scratch: &ScratchFolder, name: &str, body: &str) {
    let source = format!(
        "public class {name} {{ @org.junit.Test public void test() throws Exception {{ {body} }} }}"
    );
    scratch.write(&format!("subject/src/test/java/{name}.java"), source);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_test_that_fails_only_after_another_is_shown_and_no_answer_passes_for_complete() {
    let scratch = ScratchFolder::new();
    write_pom(&scratch, "<configuration><runOrder>alphabetical</runOrder></configuration>");
    scratch
        .write("subject/src/main/java/Units.java", "class Units { static boolean metric = true; }");
    write_test(&scratch, "ATest", "Units.metric = true;");
    write_test(&scratch, "BTest", "org.junit.Assert.assertTrue(Units.metric);");
    write_test(&scratch, "NetworkTest", "Runtime.getRuntime().halt(1);");
    scratch.commit("Begin");
    write_test(&scratch, "ATest", "Units.metric = false;");
    scratch.commit("Leave the units changed");
    scratch.write("own.toml", "tests.exclude = ['**/NetworkTest.java']");
    let log = scratch.messages(&["collect", "subject", "--verify", "--config", "own.toml"]);
    assert_says(&log, "At commit 1, the project's own test command agrees on 2 tests");

    let mut problems = scratch.table(&["report", "problems"]);
    problems.retain(|row| row["severity"] == "error");
    assert_eq!(columns(&problems, "problem test"), ["differs-from-build BTest"]);
    assert_says(&problems[0]["detail"], "the build ran 1 case (1 failed, 0 skipped)");
    assert_eq!(columns(&scratch.table(&["report", "safety"]), "status"), ["differs"; 5]);
    scratch.refused(&["check"], 1);
    assert_says(&scratch.refused(&["select", "--commit", "2", "--maven"], 3), "differs for BTest");
    assert_eq!(
        scratch.run(&["select", "--commit", "1", "--gradle"]),
        "--tests ATest --tests BTest\n"
    );
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn our_option_for_mavens_jvm_does_not_break_a_build_that_needs_a_deep_stack() {
    let scratch = ScratchFolder::new();
    write_pom(&scratch, "");
    // These make the JIT compiler compile javac before that meets the chain.
    for class in 100..160 {
        let method = |nth| {
            format!(
                "String m{nth}(String s) {{ return new StringBuilder().append(s).append({nth}).reverse().toString().trim(); }}\n"
            )
        };
        let methods: String = (0..60).map(method).collect();
        scratch.write(
            &format!("subject/src/main/java/Warm{class}.java"),
            format!("class Warm{class} {{ {methods} }}"),
        );
    }
    write_test(
        &scratch,
        "ChainTest",
        &format!("new StringBuilder(){};", "\n.append(\"x\")".repeat(400)),
    );
    scratch.commit("Add a long chain of calls");
    stdout_of(scratch.command(&["collect", "subject"]).env_remove("JAVA_TOOL_OPTIONS"));
    assert_eq!(columns(&scratch.table(&["report", "tests"]), "test outcome"), ["ChainTest passed"]);
}

#[test]
#[ignore = "needs a JDK, Maven, and JDK 25 in JAVA_HOME_25"]
fn tests_run_on_the_jdk_that_the_build_names_and_ignored_things_select_nothing() {
    let scratch = ScratchFolder::new();
    let java = java::jdk(25).join("bin/java");
    write_test(
        &scratch,
        "JdkTest",
        "org.junit.Assert.assertEquals(25, Runtime.version().feature());",
    );
    write_test(
        &scratch,
        "NumberTest",
        "System.getProperty(\"build.number\"); getClass().getResource(\"/number.txt\");",
    );
    for number in ["1", "2"] {
        let property = format!(
            "<systemPropertyVariables><build.number>{number}</build.number></systemPropertyVariables>"
        );
        write_pom(
            &scratch,
            &format!("<configuration><jvm>{}</jvm>{property}</configuration>", java.display()),
        );
        scratch.write("subject/src/main/resources/number.txt", number);
        scratch.commit("Count the build");
    }
    scratch.write(
        "own.toml",
        "[tests]\nignore_files = ['number.txt']\nignore_properties = ['build.*']",
    );
    scratch.run(&["collect", "subject", "--config", "own.toml"]);
    assert_eq!(columns(&scratch.table(&["report", "tests"]), "outcome"), ["passed"; 2]);
    assert_eq!(scratch.selected(2, "file", &[]), words(""));
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_test_that_cannot_be_recorded_is_listed_and_always_selected() {
    let scratch = ScratchFolder::new();
    let collect = quick_build(&scratch, "");
    // An engine of the JUnit Platform is on the class path, but the launcher that it needs is not.
    fetch("org.junit.platform:junit-platform-engine:1.10.2", &scratch.path("engine"));
    java::write_class(&scratch, "Sum", "1");
    java::write_test(&scratch, "SumTest", "Sum.get();");
    scratch.commit("Begin");
    std::fs::rename(scratch.path("engine"), scratch.path("subject/lib")).unwrap();
    scratch.commit("Add an engine");
    scratch.commit("Change nothing");
    scratch.write(
        "quick.toml",
        scratch.read("quick.toml").replace("class_path = [", "class_path = ['lib/*.jar', "),
    );
    assert_says(&scratch.messages(&collect), "cannot be recorded, and so are always selected");
    assert_eq!(scratch.selected(3, "edge", &[]), words("SumTest"));
    assert_says(&scratch.run(&["check"]), "rtscope cannot run it");
}
