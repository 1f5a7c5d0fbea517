//! The commands that read a study, on the built-in sample.

use std::process::Stdio;

use crate::support::demo::commit_demo;
use crate::support::{ScratchFolder, assert_says, joined, split, words};

const DEMO: [&str; 4] = ["--project", "demo", "--suite", "mwt"];

/// Adds the options that choose the demo's own suite in the built-in sample.
fn on_demo<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    joined(arguments, &DEMO)
}

#[test]
fn tables_begin_with_the_promised_columns() {
    let scratch = ScratchFolder::new();
    for (command, columns) in [
        ("select", "project,commit,suite,technique,test"),
        (
            "report commits",
            "project,position,commit,suite,technique,built,available,selected,available_ms,selected_ms,date,subject",
        ),
        ("report measures", "project,suite,technique,measure,value"),
        (
            "report overview",
            "project,suite,technique,selection_ratio_pct,pooled_ratio_pct,time_share_pct,no_selection_pct",
        ),
        ("report tests", "project,suite,test,outcome,cases,cases_failed,cases_skipped,duration_ms"),
        (
            "why --commit 2",
            "project,commit,suite,technique,rank,subject,change,cause,selected,selected_ms,dependency,file,line",
        ),
        (
            "why MoneyTest --commit 2",
            "project,commit,suite,technique,test,selected,cause,dependency,subject,change,reason,file,line,test_methods,call_path",
        ),
    ] {
        let arguments = on_demo(&split(command));
        let print = |format| scratch.run(&joined(&arguments, &["--format", format]));
        assert!(print("csv").starts_with(columns), "{command}");
        let json: serde_json::Value = serde_json::from_str(&print("json")).unwrap();
        assert_eq!(json.as_array().unwrap().len() + 1, print("csv").lines().count());
        assert_says(&print("md"), "| project |");
        assert_says(&print("latex"), "\\toprule");
    }
}

#[test]
fn the_sample_is_named_when_it_stands_in_and_never_when_a_study_was_named() {
    let scratch = ScratchFolder::new();
    let output = scratch.command(&["report", "overview"]).output().unwrap();
    assert_says(&String::from_utf8(output.stderr).unwrap(), "built-in sample");
    assert_says(&scratch.refused(&["report", "overview", "--study", "gone.db"], 1), "gone.db");
    scratch.write("rtscope.db", "");
    assert_says(&scratch.refused(&["report", "overview"], 1), "empty");
}

#[test]
fn check_and_select_never_answer_for_the_sample_unless_it_is_named() {
    let scratch = ScratchFolder::new();
    for command in ["check", "check --strict", "select", "select --commit 29430bb4 --maven"] {
        assert_says(&scratch.refused(&split(command), 1), "there is no rtscope.db here");
    }
    assert_says(&scratch.run(&["check", "--project", "demo"]), "demo");
    assert_says(
        &scratch.run(&["select", "--sample", "--commit", "29430bb4", "--maven"]),
        "MoneyTest",
    );
    assert_says(&scratch.refused(&["check", "--project", "mine"], 1), "no project");
}

#[test]
fn a_suite_that_lacks_a_commit_does_not_stop_why_for_the_others() {
    let scratch = ScratchFolder::new();
    for rows in ["c1,mwt,mine,A,true\nc1,rgt,mine,B,true\n", "c2,mwt,mine,A,true\n"] {
        scratch.write("a.csv", format!("commit,suite,technique,test,selected\n{rows}"));
        scratch.run(&["import", "csv", "a.csv"]);
    }
    assert_says(&scratch.run(&["why", "A", "--commit", "c2"]), "selected");
    assert_says(&scratch.run(&["why", "--commit", "c2"]), "mine selects 1 of 1 test");
    assert_says(&scratch.refused(&["why", "B", "--commit", "c2"], 1), "rgt is not recorded at c2");
    // A list of tests that lacks a suite would pass for the whole answer.
    assert_says(&scratch.refused(&["select", "--commit", "c2"], 3), "rgt is not recorded at c2");
}

#[test]
fn select_names_a_suite_whose_selection_is_unknown() {
    let scratch = ScratchFolder::new();
    let rows = "c1,mwt,mine,A,true\nc1,rgt,mine,B,true\nc2,mwt,mine,A,true\n";
    scratch.write("a.csv", format!("commit,suite,technique,test,selected\n{rows}"));
    scratch.run(&["import", "csv", "a.csv"]);
    let output = scratch.command(&["select", "--commit", "c2"]).output().unwrap();
    assert_says(
        &String::from_utf8_lossy(&output.stderr),
        "what is selected of rgt in a is not recorded",
    );
}

#[test]
fn maven_gets_no_empty_list_for_a_project_without_tests_of_its_own() {
    let scratch = ScratchFolder::new();
    scratch.write("a.csv", "commit,suite,technique,test,selected\nc1,other,mine,A,true\n");
    scratch.run(&["import", "csv", "a.csv"]);
    assert_says(&scratch.refused(&["select", "--commit", "c1", "--maven"], 3), "not recorded");
}

#[test]
fn why_goes_from_the_test_to_the_hunk_and_explains_a_disagreement() {
    let scratch = ScratchFolder::new();
    let why = |test| scratch.run(&on_demo(&["why", test, "--commit", "2"]));
    assert_says(&why("MoneyTest"), "method  selected  runs Money.");
    assert_says(&why("MoneyTest"), " + ");
    assert_says(&why("InvoiceTest"), "file    selected  uses Money, which changed");
    assert_says(&why("InvoiceTest"), "method  skipped   never runs Money.");
    assert_says(&why("CustomerTest"), "This commit changed Money, which it does not use.");
    assert_says(&why("CustomerTest"), "Compared, by its record from commit 1");
    let ranking = scratch.run(&on_demo(&["why", "--commit", "2"]));
    assert_says(&ranking, "file selects 10, method 3, block 1; Money.round");
}

#[test]
fn why_prints_the_short_form_unless_more_is_asked_for() {
    let scratch = ScratchFolder::new();
    let why = |more: &str| {
        scratch
            .run(&split(&format!("why --sample --project vectorz --suite mwt --commit 79 {more}")))
    };
    let short = why("TestArrays");
    assert!(short.lines().count() < 40 && short.matches('▾').count() == 1, "{short}");
    assert_says(&short, "more changes that it runs");
    let whole = why("TestArrays --all");
    assert!(whole.lines().count() > 1000 && !whole.contains('▸'));
    assert_says(&why("TestArrays --change createstorage"), "▾ Array.createStorage(int[])  removed");
}

#[test]
fn a_range_selects_what_any_commit_after_its_first_does() {
    let scratch = ScratchFolder::new();
    let why = |words: &str| scratch.run(&on_demo(&split(&format!("why {words}"))));
    let selected: std::collections::BTreeSet<String> =
        (2..=5).flat_map(|commit| scratch.selected(commit, "method", &DEMO)).collect();
    assert_says(&why("--commit 1..5"), &format!(", method {},", selected.len()));
    let of_test = why("MoneyTest --commit 1..5");
    assert_says(&of_test, "Of 4 commits, file selects it at 1, method at 1");
    assert_says(&of_test, "▾ Money.round(long)");
    assert_says(&why("LedgerTest --commit 26..29"), "Does not build");
    let rows = scratch.table(&on_demo(&split("why MoneyTest --commit 38.. --technique file")));
    let commits: std::collections::BTreeSet<_> = rows.iter().map(|row| &row["commit"]).collect();
    assert_eq!(commits.len(), 2);
    for (range, expected) in [("5..5", "holds no commit"), ("..", "one end"), ("27..28", "unknown")]
    {
        assert_says(&scratch.refused(&on_demo(&["why", "--commit", range]), 1), expected);
    }
}

#[test]
fn a_mistyped_test_is_rejected_before_the_working_tree_is_built() {
    let scratch = ScratchFolder::new();
    commit_demo(&scratch, 40);
    scratch.write("subject/src/test/java/tally/FreshTest.java", "class FreshTest {}");
    // The settings are read just before the build, so a complaint about them shows that it was due.
    let why = |test| {
        let edits = ["--working-tree", "--repo", "subject", "--config", "absent.toml"];
        scratch.refused(&on_demo(&joined(&["why", test], &edits)), 1)
    };
    assert_says(&why("MonyTest"), "the nearest: tally.MoneyTest");
    assert_says(&why("MoneyTest"), "absent.toml");
    assert_says(&why("tally.FreshTest"), "absent.toml");
}

#[test]
fn an_ignored_cause_selects_nothing_and_why_says_so() {
    let scratch = ScratchFolder::new();
    let ignoring = on_demo(&["--ignore", "harness"]);
    assert!(scratch.selected(37, "method", &DEMO).contains("MoneyTest"));
    assert_eq!(scratch.selected(37, "file", &ignoring), words(""));
    let why = scratch.run(&joined(&["why", "MoneyTest", "--commit", "37"], &ignoring));
    assert_says(&why, "the cause harness is ignored");
}

#[test]
fn a_commit_that_does_not_build_is_unknown_and_not_zero() {
    let scratch = ScratchFolder::new();
    let row = &scratch.table(&on_demo(&["report", "commits", "--commit", "28"]))[0];
    assert_eq!([&row["built"], &row["available"], &row["selected"]], ["false", "", ""]);
    assert_says(&scratch.refused(&on_demo(&["select", "--commit", "28"]), 3), "does not build");
}

#[test]
fn mistakes_are_named_with_what_comes_nearest() {
    let scratch = ScratchFolder::new();
    for (command, status, expected) in [
        ("why MonyTest --commit 2 --project demo", 1, "MoneyTest"),
        ("why SplitTest --commit 2 --project demo", 1, "not among the tests of this commit"),
        ("select --commit 2 --sample", 1, "--project"),
        ("select --commit 0 --project demo", 1, "no commit"),
        ("select --project deno", 1, "demo"),
        ("select --project demo --suite rgt-b --sample", 1, "rgt-b"),
        ("select --sample --technique class", 2, "method"),
        ("report measures --commit 2", 2, "whole history"),
        ("export -o a.json --format json", 2, "rtscope report"),
        ("colect", 2, "collect"),
    ] {
        assert_says(&scratch.refused(&split(command), status), expected);
    }
}

#[test]
fn a_clone_brings_back_the_source_that_an_export_left_out() {
    let scratch = ScratchFolder::new();
    let why = on_demo(&["why", "MoneyTest", "--commit", "2"]);
    let with_source = scratch.run(&why);
    scratch.run(&["export", "--project", "demo", "--no-source", "-o", "rtscope.db"]);
    let without = scratch.run(&why);
    assert!(!without.contains("Round half cents") && without.contains("--repo"));
    assert_says(&scratch.refused(&["export", "--sample", "-o", "rtscope.db"], 1), "--force");

    commit_demo(&scratch, 40);
    assert_eq!(scratch.run(&joined(&why, &["--repo", "subject"])), with_source);
    assert_says(&scratch.run(&["why", "--commit", "HEAD~38", "--repo", "subject"]), "2/40");
}

#[test]
fn a_closed_pipe_ends_output_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = ScratchFolder::new().command(&["select", "--sample"]);
    let output = command.current_dir(".").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

/// The right values come from real Ekstazi 5.3.0 and from Dini et al. (2016).
#[test]
fn codec_lies_near_the_published_ratios_and_has_the_tests_that_ekstazi_misses() {
    let scratch = ScratchFolder::new();
    let codec = ["--project", "codec", "--suite", "mwt", "--ignore", "harness"];
    let measures = scratch.table(&joined(&["report", "measures"], &codec));
    let value = |technique: &str, measure: &str| -> f64 {
        let row =
            measures.iter().find(|row| row["technique"] == technique && row["measure"] == measure);
        row.unwrap()["value"].parse().unwrap()
    };
    assert!((value("file", "selection_ratio_pct") - 8.11).abs() <= 0.7);
    assert!((value("method", "selection_ratio_pct") - 6.92).abs() <= 0.7);
    assert!((95.0..=105.0).contains(&value("file", "selections")));
    assert!(value("method", "selections") <= 70.0);
    for (position, tests) in [
        (23, "RuleTest"),
        (35, "BeiderMorseEncoderTest PhoneticEngineRegressionTest"),
        (83, "DigestUtilsTest"),
    ] {
        assert!(
            scratch.selected(position, "file", &codec).is_superset(&words(tests)),
            "{position}"
        );
    }
}

#[test]
fn an_import_is_all_or_nothing_and_an_export_comes_back() {
    let scratch = ScratchFolder::new();
    scratch.write("a.csv", "commit;technique;test;selected\nc1;mine;T;yes\nc2;mine;T;no\n");
    scratch.write("b.csv", "commit,technique,test,selected\nc3,mine,T,yes\nc3,mine,U,perhaps\n");
    assert_says(&scratch.refused(&["import", "csv", "a.csv", "b.csv"], 1), "b.csv, line 3");
    assert!(!scratch.path("rtscope.db").exists());
    scratch.run(&["import", "csv", "a.csv"]);
    let before = std::fs::read(scratch.path("rtscope.db")).unwrap();
    scratch.refused(&["import", "csv", "b.csv", "--project", "a"], 1);
    assert_eq!(std::fs::read(scratch.path("rtscope.db")).unwrap(), before);

    assert_says(&scratch.refused(&["select", "--technique", "edge"], 3), "not recorded");
    let refusal = scratch.refused(&["select", "--technique", "mien"], 2);
    assert_says(&refusal, "only file, method, block, edge, ");
    assert_says(&refusal, ", mine");
    scratch.run(&["export", "--format", "csv", "-o", "tables"]);
    scratch.run(&["import", "csv", "tables", "--study", "again.db"]);
    assert_eq!(
        scratch.run(&["report", "commits", "--study", "again.db"]),
        scratch.run(&["report", "commits"])
    );
}

#[test]
fn an_ignored_cause_is_blamed_only_where_it_would_have_selected_the_test() {
    let scratch = ScratchFolder::new();
    let why = scratch.run(&on_demo(&["why", "InvoiceTest", "--commit", "2", "--ignore", "code"]));
    assert_says(&why, "file    skipped   uses Money, which changed, but the cause code is ignored");
    assert_says(&why, "method  skipped   it would skip this test even if the cause code were not");
}
