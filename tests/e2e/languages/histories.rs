//! The changes that selection tools get wrong, each run through the real collector.
//!
//! Each `.history` file in tests/fixtures is one test. Those that depend on the internals of the
//! JDK or of Python's standard library run again on other versions, each as a test of its own.

use std::collections::BTreeSet;

use crate::support::history_file::History;
use crate::support::java::{jdk, maven_3_9, plain_build};
use crate::support::{ScratchFolder, assert_says, in_project, joined};

/// A toolchain is the JDK or the Python with which a history is collected.
enum Toolchain {
    /// Whatever rtscope finds by itself.
    Default,
    /// The JDK of this version, from the variable `JAVA_HOME_<version>`.
    Jdk(u32),
    /// The Python that this variable names.
    Python(&'static str),
}

/// The name of a test's file, without its ending.
fn file_stem(test: &str) -> String {
    test.replace('_', "-")
}

/// Commits a history, collects it as its folder requires, and checks its answers.
fn check(folder: &str, test: &str, toolchain: Toolchain) {
    let mut scratch = ScratchFolder::new();
    let history = History::commit_into(&scratch, &format!("{folder}/{}", file_stem(test)));
    let mut collect = vec!["collect", "subject"];
    // Other JDKs do not change how a class is split, and so are spared the second suite.
    let is_split =
        matches!(toolchain, Toolchain::Default) && !["python", "c", "builds"].contains(&folder);
    let by_method: &[&str] = if is_split { &["--test-methods"] } else { &[] };
    match toolchain {
        Toolchain::Default => {}
        Toolchain::Jdk(version) => scratch.java_home = Some(jdk(version)),
        Toolchain::Python(variable) => {
            let python = std::env::var(variable).unwrap_or_else(|_| panic!("set {variable}"));
            scratch.write("python.toml", format!("python.command = '{python}'"));
            collect.extend(["--config", "python.toml"]);
        }
    }
    match folder {
        "changes" => {
            scratch.run(&joined(&plain_build(&scratch), by_method));
        }
        "maven" | "gradle" => {
            scratch.run(&joined(&collect, by_method));
        }
        "builds" => {
            scratch.write("maven.toml", format!("maven.command = '{}'", maven_3_9().display()));
            collect_and_audit(&scratch, &joined(&collect, &["--config", "maven.toml"]));
            assert_says(&scratch.run(&["check"]), "runs the same tests with the same results");
        }
        "java-21" => {
            scratch.run(&collect);
        }
        "python" => {
            collect_and_audit(&scratch, &collect);
            assert_says(&scratch.run(&["check"]), "runs the same tests with the same results");
        }
        "c" => {
            let settings =
                "[c]\ntests = 'tests.txt'\nflags = ['-std=gnu99']\n[tests]\ntimeout_seconds = 4";
            scratch.write("c.toml", settings);
            collect_and_audit(&scratch, &joined(&collect, &["--config", "c.toml"]));
        }
        _ => panic!("there is no way to collect the histories in {folder}"),
    }
    if by_method.is_empty() {
        history.check(&scratch);
    } else {
        history.check_with_methods(&scratch);
    }
}

fn collect_and_audit(scratch: &ScratchFolder, collect: &[&str]) {
    let messages = scratch.messages(&joined(collect, &["--verify"]));
    // Python's tests would then get their records from a plain run, and might still give the right answers.
    assert!(!messages.contains("gets to no test"), "{messages}");
    assert_eq!(scratch.dynamic_misses(), []);
}

/// Checks that the tests are exactly the histories in the folder, and that each is well formed.
fn check_list(folder: &str, tests: &[&str]) {
    let mut files = BTreeSet::new();
    for entry in in_project("tests/fixtures").join(folder).read_dir().unwrap() {
        files.insert(entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned());
    }
    assert_eq!(files, tests.iter().map(|test| file_stem(test)).collect());
    for file in files {
        History::read(&format!("{folder}/{file}"));
    }
}

/// Declares a test for each of the named histories. The attribute says whether they are ignored.
macro_rules! history_tests {
    ($folder:ident, $toolchain:expr, #[$attribute:meta] $($name:ident)+) => {
        $(
            #[test]
            #[$attribute]
            fn $name() {
                check(stringify!($folder), stringify!($name), $toolchain);
            }
        )+
    };
}

/// Declares a module with a test for each history of a folder, and a test that the list is whole.
macro_rules! folder_tests {
    ($folder:ident, #[$attribute:meta] $($name:ident)+) => {
        mod $folder {
            use super::*;

            history_tests!($folder, Toolchain::Default, #[$attribute] $($name)+);

            #[test]
            fn every_history_is_well_formed_and_has_a_test() {
                check_list(stringify!($folder), &[$(stringify!($name)),+]);
            }
        }
    };
}

folder_tests!(changes, #[ignore = "needs a JDK and Maven"]
    accessor_renumbered always_throws annotation anonymous_renumbered becomes_overridable branches
    broken_build child_jvm class_appears class_deleted code_as_data compiler_numbering constant
    control_flow cosmetic coverage debug_data default_method endings enum_constants field_hidden field_initial_value fields_reordered
    file_attributes file_routes files handlers_and_locks jdk_override jdk_registries jvm_globals
    lambda_renumbered lazy_cache library library_rebuilt member_added member_looked_up
    methods_reordered moved object_methods only_loaded overrides own_class_loader resource resource_loaders
    service_loader shared_class stack_overflow static_initialiser static_initialiser_added
    static_method_hidden superclass_beats_default supertypes test_methods test_shapes threads
    unused_member
);

folder_tests!(maven, #[ignore = "needs a JDK and Maven"]
    junit3 jupiter_methods listeners_and_forks modules options settings spring
);

folder_tests!(builds, #[ignore = "needs a JDK, Maven and Gradle"]
    gradle_isolated_testng gradle_multi_release gradle_tasks maven_module_path maven_own_jar
    maven_providers maven_testng
);

#[test]
#[ignore = "needs Maven, and JDK 25 in JAVA_HOME_25"]
fn sealed_types() {
    check("java-21", "sealed_types", Toolchain::Jdk(25));
}

folder_tests!(
    gradle,
    #[ignore = "needs a JDK and Gradle"]
    projects
);

folder_tests!(c, #[cfg(unix)] call_paths declarations endings files folders linking macros statements);

/// Declares a module that runs, on another JDK, the histories that depend on the JDK's internals.
macro_rules! jdk_tests {
    ($module:ident, $version:literal, $needs:literal) => {
        mod $module {
            use super::*;

            history_tests!(changes, Toolchain::Jdk($version), #[ignore = $needs]
                child_jvm code_as_data coverage debug_data endings file_attributes file_routes files
                jdk_override jdk_registries jvm_globals member_looked_up resource_loaders
            );
            history_tests!(maven, Toolchain::Jdk($version), #[ignore = $needs] settings);
        }
    };
}

jdk_tests!(on_jdk_8, 8, "needs Maven, and JDK 8 in JAVA_HOME_8");
jdk_tests!(on_jdk_25, 25, "needs Maven, and JDK 25 in JAVA_HOME_25");

/// Declares the tests of Python's histories. The first list runs on the default Python. The second runs on
/// the oldest and on the newest, as those differ in how they are traced and in what can be installed.
macro_rules! python_tests {
    ([$($usual:ident)+] [$($both:ident)+]) => {
        mod python {
            use super::*;

            history_tests!(python, Toolchain::Default, #[ignore = "needs Python, and a package index"] $($usual)+);

            #[test]
            fn every_history_is_well_formed_and_has_a_test() {
                check_list("python", &[$(stringify!($usual),)+ $(stringify!($both)),+]);
            }
        }

        mod on_oldest_python {
            use super::*;

            history_tests!(python, Toolchain::Python("PYTHON_OLDEST"),
                #[ignore = "needs Python 3.10 in PYTHON_OLDEST"] $($both)+);
        }

        mod on_newest_python {
            use super::*;

            history_tests!(python, Toolchain::Python("PYTHON_NEWEST"),
                #[ignore = "needs a recent Python in PYTHON_NEWEST"] $($both)+);
        }
    };
}

python_tests!(
    [call_paths classes fixtures hidden_names imports package shared_fixtures surroundings]
    [as_under_pytest classes disk managers names requirements surroundings version_from_git]
);
