//! The changes that selection tools get wrong, each run through the real collector.

use std::path::PathBuf;

use crate::history_file::{History, plain_build};
use crate::support::{Sandbox, in_project, jdk};

fn check(fixture: &str, java_home: Option<PathBuf>) {
    let mut sandbox = Sandbox::new();
    sandbox.java_home = java_home;
    let history = History::commit_into(&sandbox, &fixture.replace('_', "-"));
    if fixture.starts_with("maven/") || fixture.starts_with("gradle/") {
        sandbox.run(&["collect", "subject"]);
    } else if fixture.starts_with("python/") {
        sandbox.run(&["collect", "subject", "--verify", "--jobs", "1"]);
        assert_eq!(sandbox.table(&["report", "misses"]), []);
    } else if fixture.starts_with("c/") {
        sandbox.write(
            "c.toml",
            "[c]\ntests = 'tests.txt'\nflags = ['-std=gnu99']\n[tests]\ntimeout_seconds = 4",
        );
        sandbox.run(&["collect", "subject", "--config", "c.toml", "--verify"]);
        assert_eq!(sandbox.table(&["report", "misses"]), []);
    } else {
        sandbox.run(&[&plain_build(&sandbox)[..], &["--jobs", "1"]].concat());
    }
    history.check(&sandbox);
}

/// A test for each history of a folder, and one that no history there lacks its test.
macro_rules! histories {
    ($folder:ident, $needs:literal: $($name:ident)+) => {
        mod $folder {
            $(
                #[test]
                #[ignore = $needs]
                fn $name() {
                    super::check(concat!(stringify!($folder), "/", stringify!($name)), None);
                }
            )+

            #[test]
            fn every_history_has_a_test() {
                let folder = super::in_project(concat!("tests/fixtures/", stringify!($folder)));
                assert_eq!(folder.read_dir().unwrap().count(), [$(stringify!($name)),+].len());
            }
        }
    };
}

histories!(changes, "needs a JDK and Maven":
    accessor_renumbered always_throws annotation anonymous_renumbered becomes_overridable
    branches broken_build child_jvm class_appears code_as_data class_deleted constant cosmetic coverage default_method endings
    enum_constants field_hidden field_initial_value fields_reordered file_attributes files handlers_and_locks
    jdk_override jdk_registries jvm_globals lambda_renumbered lazy_cache library library_rebuilt member_added
    member_looked_up methods_reordered moved object_methods overrides own_class_loader resource
    resource_loaders service_loader shared_class stack_overflow static_initialiser
    static_initialiser_added static_method_hidden superclass_beats_default supertypes
    test_shapes threads unused_member
);

histories!(maven, "needs a JDK and Maven": junit3 listeners_and_forks modules settings);

histories!(gradle, "needs a JDK and Gradle": projects);

histories!(python, "needs Python, and pip's index": classes fixtures imports package surroundings);

histories!(c, "needs gcc or clang": declarations endings files macros statements);

fn check_on(version: u32, names: &str) {
    names.split_whitespace().for_each(|name| check(name, Some(jdk(version))));
}

#[test]
#[ignore = "needs JDK 8 and 25 in JAVA_HOME_8 and JAVA_HOME_25, and Maven"]
fn on_other_jdks() {
    [8, 25]
        .into_iter()
        .for_each(|version| check_on(version, "changes/files changes/member_looked_up"));
}

/// The others that lean on the JDK's insides, which differ from version to version.
#[test]
#[ignore = "needs JDK 8 and 25 in JAVA_HOME_8 and JAVA_HOME_25, and Maven"]
fn thorough_on_other_jdks() {
    let names =
        "changes/jdk_registries changes/file_attributes changes/code_as_data changes/coverage
        changes/resource_loaders changes/jdk_override changes/endings changes/jvm_globals
        changes/child_jvm maven/settings";
    [8, 25].into_iter().for_each(|version| check_on(version, names));
}

/// The recorder leans on the standard library's insides too.
fn check_on_other_pythons(name: &str) {
    for variable in ["PYTHON_OLDEST", "PYTHON_NEWEST"] {
        let command = std::env::var(variable).unwrap_or_else(|_| panic!("set {variable}"));
        let sandbox = Sandbox::new();
        let history = History::commit_into(&sandbox, name);
        sandbox.write("python.toml", format!("python.command = '{command}'"));
        sandbox.run(&["collect", "subject", "--config", "python.toml", "--jobs", "1"]);
        history.check(&sandbox);
    }
}

#[test]
#[ignore = "needs Python 3.10 in PYTHON_OLDEST and a recent one in PYTHON_NEWEST"]
fn on_other_pythons() {
    check_on_other_pythons("python/classes");
}

#[test]
#[ignore = "needs Python 3.10 in PYTHON_OLDEST and a recent one in PYTHON_NEWEST"]
fn thorough_on_other_pythons() {
    check_on_other_pythons("python/surroundings");
}
