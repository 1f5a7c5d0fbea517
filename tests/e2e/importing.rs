//! `rtscope import`, with its flags.

use crate::support::{Sandbox, assert_says, columns};

fn write_report(sandbox: &Sandbox, folder: &str, seconds: u32) {
    let report =
        format!(r#"<testsuite name="T"><testcase name="a" time="{seconds}"/></testsuite>"#);
    sandbox.write(&format!("{folder}/TEST-T.xml"), report);
}

#[test]
fn folders_named_like_ids_are_refused_until_an_order_is_given() {
    let sandbox = Sandbox::new();
    write_report(&sandbox, "runs/1596d05", 1);
    write_report(&sandbox, "runs/9bc3701", 2);
    sandbox.write("order.txt", "9bc3701 The first\n1596d05 The second\n");
    let import = ["import", "junit", "runs/1596d05", "runs/9bc3701", "--technique", "ci"];
    assert_says(&sandbox.refused(&import, 1), "--in-order");
    assert!(!sandbox.path("rtscope.db").exists());

    for (flag, study, expected) in [
        ("--in-order", "a.db", ["1596d05", "9bc3701"]),
        ("--revisions=order.txt", "b.db", ["9bc3701", "1596d05"]),
    ] {
        sandbox.run(&[&import[..], &[flag, "--study", study]].concat());
        let commits = sandbox.table(&["report", "commits", "--study", study]);
        assert_eq!(columns(&commits, "commit"), expected);
    }
}

#[test]
fn a_duration_is_overwritten_only_with_replace() {
    let sandbox = Sandbox::new();
    let durations = || columns(&sandbox.table(&["report", "tests"]), "duration_ms");
    write_report(&sandbox, "r1", 1);
    sandbox.run(&["import", "junit", "r1"]);
    write_report(&sandbox, "r1", 2);
    assert_says(&sandbox.refused(&["import", "junit", "r1"], 1), "--replace");
    assert_eq!(durations(), ["1000"]);
    sandbox.run(&["import", "junit", "r1", "--replace"]);
    assert_eq!(durations(), ["2000"]);
}

#[cfg(unix)]
#[test]
fn a_home_folder_names_no_project_and_no_revision() {
    let sandbox = Sandbox::new();
    write_report(&sandbox, "alice", 1);
    write_report(&sandbox, "alice/r1", 1);
    for path in ["alice/TEST-T.xml", "alice/r1"] {
        let mut import = sandbox.command(&["import", "junit", path, "--technique", "ci"]);
        import.env("HOME", sandbox.path("alice").canonicalize().unwrap());
        assert!(import.output().unwrap().status.success());
    }
    let commits = sandbox.run(&["report", "commits", "--format", "csv"]);
    assert_says(&commits, ",1,current,");
    assert_says(&commits, "imported,1,r1,");
}
