//! Tests share a JVM unless one of them has changed it for good.

use std::collections::HashSet;
use std::fs;

use crate::support::java::{quick_build, write_class, write_test};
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

    let seen = fs::read_to_string(seen).unwrap();
    let processes: Vec<&str> = seen.split_whitespace().collect();
    assert_eq!((processes.len(), HashSet::<&&str>::from_iter(&processes).len()), (2, 1));
}
