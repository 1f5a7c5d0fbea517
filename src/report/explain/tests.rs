//! What Why says of one test, on the demo with call paths that are made up here.

use super::commit::CommitReport;
use crate::report::wording;
use crate::select::Technique;
use crate::store::tests::frozen_demo;
use crate::study::{
    CallPath, ChangedFile, Destination, FileStatus, Frame, PathStep, Position, Study,
};

const ROUNDING: Position = Position::new(1);

fn call(class: &str, member: &str, line: u32) -> PathStep {
    PathStep::Call(Frame {
        unit: format!("tally.{class}").into(),
        member: member.into(),
        file: Some(format!("{class}.java").into()),
        line: Some(line),
    })
}

fn demo_with(cases: &[&str], steps: Vec<PathStep>) -> Study {
    let mut study = frozen_demo();
    let project = &mut study.projects[0];
    let member = crate::select::program_changes(project, ROUNDING)[0].member.clone().unwrap();
    let destination =
        Destination::Member { unit: member.unit, name: member.name, signature: member.signature };
    let path = CallPath { cases: cases.iter().map(|case| (*case).into()).collect(), steps };
    let paths = [("tally.MoneyTest".into(), [(destination, path)].into())].into();
    project.suites[0].call_paths.insert(ROUNDING, paths);
    study
}

/// The demo, in which `MoneyTest` has a call path to the change of the second commit.
pub fn demo_with_call_path() -> Study {
    let steps = vec![
        call("MoneyTest", "rounds", 31),
        PathStep::Library { name: "java.util.stream".into(), calls: 3 },
        call("Money", "times(int) lambda 1", 58),
        PathStep::NewThread("worker".into()),
        call("Money", "<init>", 20),
        call("Money", "round", 112),
    ];
    demo_with(&["adds", "rounds", "scales", "splits", "sums"], steps)
}

fn report(study: &Study, position: Position) -> CommitReport<'_> {
    let project = &study.projects[0];
    CommitReport::new(project, &project.suites[0], position, Technique::FILE, &[].into())
}

fn why(study: &Study, position: Position, test: &str, is_whole: bool) -> String {
    let report = report(study, position);
    let selection = report.test_selections().iter().find(|it| it.test.ends_with(test)).unwrap();
    let mut outline = report.explain_test(selection, Technique::BUILT_IN);
    if is_whole {
        outline.set_all_open(true);
    }
    outline.to_string()
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in\n{text}");
}

#[test]
fn an_entry_names_the_test_methods_and_draws_the_calls() {
    let study = demo_with_call_path();
    let expected = "
▾ Money.round(long)  body changed     file method block edge
  ▸ Reached by rounds, adds, scales and 2 more
  MoneyTest.rounds                    MoneyTest.java:31
  └ 3 calls in java.util.stream
   └ Money's lambda in times(int)     Money.java:58
  The path starts anew on the thread \"worker\"
  └ new Money                         Money.java:20
   └ Money.round(long)                Money.java:112
  old new   src/main/java/tally/Money.java
";
    let without_columns =
        |text: &str| text.split(' ').filter(|it| !it.is_empty()).collect::<String>();
    let short = why(&study, ROUNDING, "MoneyTest", false);
    assert!(without_columns(&short).contains(&without_columns(expected)), "{short}");
    assert_says(&why(&study, ROUNDING, "MoneyTest", true), "splits, sums");

    let (report, mut table) = (report(&study, ROUNDING), CommitReport::reasons_table());
    let selection = report.test_selections().iter().find(|it| it.test.ends_with("MoneyTest"));
    report.add_reasons(&mut table, selection.unwrap(), Technique::METHOD);
    let cell = |name| table.rows[0].cells[table.column_index(name)].value.show(Default::default());
    assert_eq!(cell("test_methods"), "adds; rounds; scales; splits; sums");
    assert_says(&cell("call_path"), "MoneyTest.rounds (MoneyTest.java:31) > 3 calls in java");
}

#[test]
fn a_long_path_folds_its_middle_and_a_recursion_takes_one_line() {
    let mut steps: Vec<PathStep> = (1..=20).map(|line| call("Money", "step", line)).collect();
    steps.extend(vec![call("Money", "again", 50); 40]);
    let study = demo_with(&[], steps);
    let short = why(&study, ROUNDING, "MoneyTest", false);
    for expected in ["only by set-up code", "▸ 11 more steps", "Money.again, 40 times"] {
        assert_says(&short, expected);
    }
    assert!(!short.contains("Money.java:10\n"));
    assert_says(&why(&study, ROUNDING, "MoneyTest", true), "Money.java:10\n");
}

#[test]
fn a_missing_path_has_its_reason() {
    let (old, with_paths) = (frozen_demo(), demo_with_call_path());
    for (study, number, test, reason) in [
        (&old, 2, "MoneyTest", "the study has none at this commit"),
        (&with_paths, 2, "FlatTaxTest", "none was taken for this test"),
        (&with_paths, 2, "InvoiceTest", "the test does not enter it"),
        (&old, 29, "LedgerTest", "the method was removed"),
    ] {
        let text = why(study, Position::new(number - 1), test, true);
        assert_says(&text, &format!("No call path: {reason}."));
    }
}

#[test]
fn every_explanation_opens_with_five_lines_at_most_and_accounts_for_each_change() {
    let study = frozen_demo();
    let mut explained = 0;
    for position in study.projects[0].positions() {
        let report = report(&study, position);
        for selection in report.test_selections() {
            let mut outline = report.explain_test(selection, &crate::report::STANDARD_TECHNIQUES);
            let summary = outline.lines.iter().filter(|it| it.is_summary && !it.is_blank());
            assert!((4..=5).contains(&summary.count()), "{outline}");
            outline.set_all_open(true);
            for (facts, change) in report.facts().iter().zip(report.changes()) {
                let heading = format!("{}  {}", facts.name, wording::kind_of_change(change));
                assert_says(&outline.to_string(), &heading);
                explained += 1;
            }
        }
    }
    assert!(explained > 500, "{explained}");
}

#[test]
fn a_change_that_the_test_runs_comes_before_one_whose_class_it_only_uses() {
    let study = frozen_demo();
    let mut mixed = 0;
    for position in study.projects[0].positions() {
        let report = report(&study, position);
        for selection in report.test_selections() {
            let mut entries = report.entries(selection);
            entries.retain(|entry| entry.reason.is_some());
            assert!(entries.is_sorted_by_key(|entry| entry.closeness));
            mixed += usize::from(!entries.is_sorted_by_key(|entry| entry.change));
        }
    }
    assert!(mixed > 0);
}

#[test]
fn files_of_one_name_keep_the_folders_that_tell_them_apart() {
    let paths = ["pom.xml", "core/pom.xml", "a/web/pom.xml", "b/web/pom.xml", "docs/README.md"];
    let files = paths.map(|path| ChangedFile {
        path: path.into(),
        status: FileStatus::Modified,
        is_build_file: true,
        line_counts: None,
        patch: None,
    });
    let expected = ["pom.xml", "core/pom.xml", "a/web/pom.xml", "b/web/pom.xml", "README.md"];
    assert_eq!(wording::distinct_file_names(&files), expected);
}
