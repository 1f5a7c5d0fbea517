//! `rtscope import`, with its flags.

use crate::support::{ScratchFolder, assert_says, columns, joined};

fn write_report(scratch: &ScratchFolder, folder: &str, seconds: u32) {
    let report =
        format!(r#"<testsuite name="T"><testcase name="a" time="{seconds}"/></testsuite>"#);
    scratch.write(&format!("{folder}/TEST-T.xml"), report);
}

#[test]
fn folders_named_like_ids_are_refused_until_an_order_is_given() {
    let scratch = ScratchFolder::new();
    write_report(&scratch, "runs/1596d05", 1);
    write_report(&scratch, "runs/9bc3701", 2);
    scratch.write("order.txt", "9bc3701 The first\n1596d05 The second\n");
    let import = ["import", "junit", "runs/1596d05", "runs/9bc3701", "--technique", "ci"];
    assert_says(&scratch.refused(&import, 1), "--in-order");
    assert!(!scratch.path("rtscope.db").exists());

    for (flag, study, expected) in [
        ("--in-order", "a.db", ["1596d05", "9bc3701"]),
        ("--revisions=order.txt", "b.db", ["9bc3701", "1596d05"]),
    ] {
        scratch.run(&joined(&import, &[flag, "--study", study]));
        let commits = scratch.table(&["report", "commits", "--study", study]);
        assert_eq!(columns(&commits, "commit"), expected);
    }
}

#[test]
fn a_duration_is_overwritten_only_with_replace() {
    let scratch = ScratchFolder::new();
    let durations = || columns(&scratch.table(&["report", "tests"]), "duration_ms");
    write_report(&scratch, "r1", 1);
    scratch.run(&["import", "junit", "r1"]);
    write_report(&scratch, "r1", 2);
    assert_says(&scratch.refused(&["import", "junit", "r1"], 1), "--replace");
    assert_eq!(durations(), ["1000"]);
    scratch.run(&["import", "junit", "r1", "--replace"]);
    assert_eq!(durations(), ["2000"]);
}

#[cfg(unix)]
#[test]
fn a_home_folder_names_no_project_and_no_revision() {
    let scratch = ScratchFolder::new();
    write_report(&scratch, "alice", 1);
    write_report(&scratch, "alice/r1", 1);
    for path in ["alice/TEST-T.xml", "alice/r1"] {
        let mut import = scratch.command(&["import", "junit", path, "--technique", "ci"]);
        import.env("HOME", scratch.path("alice").canonicalize().unwrap());
        assert!(import.output().unwrap().status.success());
    }
    let commits = scratch.run(&["report", "commits", "--format", "csv"]);
    assert_says(&commits, ",1,current,");
    assert_says(&commits, "imported,1,r1,");
}
