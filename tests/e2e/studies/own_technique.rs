//! The manual's script makes a technique from the exported tables.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::{ScratchFolder, columns, in_project, stdout_of};

/// Each selection, as its suite, commit and test.
fn selections(scratch: &ScratchFolder, technique: &str) -> BTreeSet<String> {
    columns(&scratch.table(&["select", "--technique", technique]), "suite commit test")
        .into_iter()
        .collect()
}

#[test]
#[ignore = "needs Python"]
fn the_script_in_the_manual_makes_a_technique_between_file_and_method() {
    let scratch = ScratchFolder::new();
    std::fs::copy(in_project("sample-data/demo.db"), scratch.path("rtscope.db")).unwrap();
    let page = std::fs::read_to_string(in_project("docs/own-technique.md")).unwrap();
    let (script, _) = page.split_once("```python\n").unwrap().1.split_once("```").unwrap();
    scratch.write("hybrid.py", script);

    scratch.run(&["export", "--format", "csv", "-o", "tables"]);
    let written = stdout_of(
        Command::new("python3").args(["hybrid.py", "tables"]).current_dir(scratch.path("")),
    );
    scratch.write("hybrid.csv", written);
    scratch.run(&["import", "csv", "hybrid.csv"]);

    let [method, hybrid, file] = ["method", "hybrid", "file"].map(|it| selections(&scratch, it));
    assert_eq!(Vec::from_iter(hybrid.difference(&file)), [""; 0]);
    assert_eq!(Vec::from_iter(method.difference(&hybrid)), [""; 0]);
    assert!(method.len() < hybrid.len() && hybrid.len() < file.len());
}

#[test]
fn the_reports_give_the_rows_of_the_export_at_any_commit() {
    let scratch = ScratchFolder::with_demo_study();
    scratch.run(&["export", "--format", "csv", "-o", "tables"]);
    let exported = |file: &str| crate::support::rows(&scratch.read(&format!("tables/{file}")));

    let names = "suite position commit baseline dependency member kind scope change category seen_by_loading";
    let changes = scratch.table(&["report", "changes"]);
    assert_eq!(columns(&changes, names), columns(&exported("changes.csv"), names));
    assert_eq!(
        columns(&changes[..1], "position dependency member change"),
        ["2 tally.Money round body changed"]
    );

    let (history, names) =
        (exported("dependency_history.csv"), "suite test dependency member kind scope cause");
    for position in [1, 17, 40] {
        let mut holding = history.clone();
        holding.retain(|row| {
            (row["first_position"].parse().unwrap()..=row["last_position"].parse().unwrap())
                .contains(&position)
        });
        let reported =
            scratch.table(&["report", "dependencies-at", "--commit", &position.to_string()]);
        let [holding, reported] =
            [holding, reported].map(|rows| BTreeSet::from_iter(columns(&rows, names)));
        assert!(holding.len() > 100 && holding == reported, "at {position}");
    }
}
