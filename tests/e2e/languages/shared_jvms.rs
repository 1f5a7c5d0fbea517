//! Tests share a JVM unless one of them has changed it for good.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crate::support::java::{jdk, plain_build, quick_build, write_class, write_test};
use crate::support::{ScratchFolder, joined, stdout_of};

#[test]
#[ignore = "needs a JDK and Maven"]
fn a_native_library_that_the_jdk_loads_for_itself_costs_no_jvm() {
    let scratch = ScratchFolder::new();
    let seen = scratch.path("processes");
    write_class(&scratch, "A", "1");
    // The JDK's platform class loader, and not its boot loader, loads the library `jaas` for this.
    let body = r#"new com.sun.security.auth.module.UnixSystem();
        Files.writeString(Path.of(System.getenv("SEEN")), ProcessHandle.current().pid() + " ",
            StandardOpenOption.CREATE, StandardOpenOption.APPEND);"#;
    for test in ["OneTest", "OtherTest"] {
        write_test(&scratch, test, body);
    }
    scratch.commit("Begin");
    let collect = joined(&quick_build(&scratch, ""), &["--jobs", "1"]);
    stdout_of(scratch.command(&collect).env("SEEN", &seen));

    assert_two_tests_shared_a_process(&seen);
}

#[test]
#[ignore = "needs Maven, and JDK 8 in JAVA_HOME_8"]
fn locale_data_that_the_default_locale_does_not_need_costs_no_jvm() {
    let mut scratch = ScratchFolder::new();
    scratch.java_home = Some(jdk(8));
    let seen = scratch.path("processes");
    scratch.write("subject/src/p/A.java", "package p; class A {}");
    for test in ["OneTest", "OtherTest"] {
        let source = format!(
            r#"package p;
            import java.nio.file.*;
            import java.util.*;
            public class {test} {{
                @org.junit.Test public void test() throws Exception {{
                    Currency.getInstance(Locale.US).getSymbol(Locale.US);
                    Calendar.getInstance().getDisplayNames(Calendar.ERA, Calendar.ALL_STYLES, Locale.US);
                    java.text.Collator.getInstance(Locale.FRANCE);
                    String process = new java.io.File("/proc/self").getCanonicalPath() + " ";
                    Files.write(Paths.get(System.getenv("SEEN")), process.getBytes(),
                        StandardOpenOption.CREATE, StandardOpenOption.APPEND);
                }}
            }}"#
        );
        scratch.write(&format!("subject/test/p/{test}.java"), source);
    }
    scratch.commit("Begin");
    let collect = joined(&plain_build(&scratch), &["--jobs", "1"]);
    // This locale has no country, and so no currency, as is usual in a container.
    stdout_of(scratch.command(&collect).env("SEEN", &seen).env("LC_ALL", "C.UTF-8"));

    assert_two_tests_shared_a_process(&seen);
}

/// Each test has added a word for its process to the file `seen`.
fn assert_two_tests_shared_a_process(seen: &Path) {
    let seen = fs::read_to_string(seen).unwrap();
    let processes: Vec<&str> = seen.split_whitespace().collect();
    assert_eq!((processes.len(), HashSet::<&&str>::from_iter(&processes).len()), (2, 1));
}
