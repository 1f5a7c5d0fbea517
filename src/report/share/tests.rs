use std::collections::BTreeSet;
use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value as Json;

use super::packing::TestSet;
use super::*;
use crate::report::pages::tests::on;
use crate::report::{CommitReport, Screen, Value};
use crate::store::tests::frozen_demo;
use crate::study::{Cause, Named, Study, toy};

fn unpack(packed: &str) -> String {
    let (bytes, mut text) = (BASE64_STANDARD.decode(packed).unwrap(), String::new());
    flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut text).unwrap();
    text
}

fn unpack_json(packed: &Json) -> Json {
    serde_json::from_str(&unpack(packed.as_str().unwrap())).unwrap()
}

fn number(value: &Json) -> usize {
    value.as_u64().unwrap() as usize
}

fn members(runs: &Json) -> Vec<usize> {
    let (mut members, mut next) = (Vec::new(), 0);
    for run in runs.as_array().unwrap().chunks(2) {
        let start = next + number(&run[0]);
        next = start + number(&run[1]);
        members.extend(start..next);
    }
    members
}

#[test]
fn a_set_of_tests_is_written_as_runs() {
    let runs = |numbers: &[usize]| serde_json::to_string(&TestSet::of(numbers.to_vec())).unwrap();
    assert_eq!(runs(&[]), "[]");
    assert_eq!(runs(&[7, 1, 0, 2, 7, 9]), "[0,3,4,1,1,1]");
}

/// A decision is a test, whether it is selected, and one reason for that.
type Decision = (String, bool, String);

/// What `rtscope why --format csv` prints. Of a skipped test's reasons that has only the first.
fn printed_by_why(report: &CommitReport<'_>, technique: crate::select::Technique) -> Vec<Decision> {
    let mut table = CommitReport::reasons_table();
    for test in report.test_selections() {
        report.add_reasons(&mut table, test, technique);
    }
    let [test, selected, reason] = ["test", "selected", "reason"].map(|it| table.column_index(it));
    let mut decisions = Vec::new();
    for row in &table.rows {
        let text = |column: usize| row.cells[column].value.show(Default::default());
        let first_reason = text(reason).split(" (and ").next().unwrap().into();
        decisions.push((text(test), row.cells[selected].value == Value::Flag(true), first_reason));
    }
    decisions
}

fn held_by_page(tests: &Json, commit: &Json, decisions: &Json) -> BTreeSet<Decision> {
    let mut held = BTreeSet::new();
    for (key, is_selected) in [("selected", true), ("skipped", false)] {
        for group in decisions[key].as_array().unwrap() {
            let reason = commit["texts"][number(&group[0])].as_str().unwrap();
            for test in members(&commit["sets"][number(&group[1])]) {
                held.insert((tests[test][0].as_str().unwrap().into(), is_selected, reason.into()));
            }
        }
    }
    held
}

#[test]
fn every_decision_of_every_commit_is_the_one_that_why_prints() {
    on(&frozen_demo(), |mut query| {
        query.ignored.insert(Cause::Harness);
        let history =
            serde_json::to_value(&commits::histories(&query, &|_| {}).unwrap()[0]).unwrap();
        let (project, index) = (query.project(), unpack_json(&history["index"]));
        let (mut known, mut unknown) = (0, 0);
        for position in project.positions() {
            let commit = unpack_json(&history["commits"][position.index()]);
            for (nth_suite, suite) in project.suites.iter().enumerate() {
                let tests = &index["suites"][nth_suite]["tests"];
                let first = query.techniques[0];
                let report = CommitReport::new(project, suite, position, first, &query.ignored);
                for (nth, &technique) in query.techniques.iter().enumerate() {
                    let listed = &index["commits"][position.index()]["selections"][nth_suite][nth];
                    let decisions = &commit["suites"][nth_suite]["decisions"][nth];
                    let held = held_by_page(tests, &commit, decisions);
                    if !project.revisions[position].built {
                        assert!(listed.is_null() && held.is_empty());
                        unknown += 1;
                        continue;
                    }
                    let printed = BTreeSet::from_iter(printed_by_why(&report, technique));
                    assert!(printed.is_subset(&held));
                    let selecting = |all: &BTreeSet<Decision>| -> Vec<Decision> {
                        all.iter().filter(|(_, is_selected, _)| *is_selected).cloned().collect()
                    };
                    assert_eq!(selecting(&held), selecting(&printed));

                    let names = members(&listed["selected"]).into_iter().map(|it| &tests[it][0]);
                    let selected = report.selection.as_ref().unwrap().selected(technique);
                    assert!(names.map(|it| it.as_str().unwrap()).eq(selected.map(|it| &*it.test)));
                    assert_eq!(listed["available"], report.test_selections().len());
                    known += held.len();
                }
            }
        }
        assert!(known > 1000 && unknown > 0, "{known} {unknown}");
    });
}

#[test]
fn a_test_has_its_call_path_and_the_others_the_reason_why_they_have_none() {
    on(&crate::report::demo_with_call_path(), |query| {
        let history =
            serde_json::to_value(&commits::histories(&query, &|_| {}).unwrap()[0]).unwrap();
        let (index, commit) = (unpack_json(&history["index"]), unpack_json(&history["commits"][1]));
        let way_of = |test: &str| -> Vec<String> {
            let is_it = |number: &usize| index["suites"][0]["tests"][number][1] == test;
            let mut entries = commit["suites"][0]["entries"].as_array().unwrap().iter();
            let entry =
                entries.find(|it| members(&commit["sets"][number(&it[3])]).iter().any(is_it));
            let lines = commit["passages"][number(&entry.unwrap()[2])].as_array().unwrap();
            let content = |line| &commit["texts"][number(&commit["lines"][number(line)][2])];
            lines.iter().map(|line| content(line).as_str().unwrap().into()).collect()
        };
        assert_eq!(way_of("MoneyTest")[2..4], ["MoneyTest.rounds", "3 calls in java.util.stream"]);
        assert_eq!(way_of("InvoiceTest"), ["No call path: the test does not enter it."]);
    });
}

#[test]
fn every_view_is_there_without_the_script_and_names_stay_text() {
    const HOSTILE: &str = "<b>\"&</script>\x1b[31m\u{202E}日本語";
    let mut project = frozen_demo().projects.remove(0);
    project.suites.truncate(2);
    (project.name, project.suites[1].name) = (HOSTILE.into(), HOSTILE.into());
    project.description = Some(HOSTILE.into());
    let mut releases = toy::releases(&HOSTILE.repeat(2), 4, 1);
    releases.revisions[1].id = HOSTILE.into();
    on(&Study { projects: vec![project, releases] }, |query| {
        let steps = AtomicUsize::new(0);
        let page = share(&query, &|_| _ = steps.fetch_add(1, Ordering::Relaxed)).unwrap();
        assert_eq!(steps.into_inner(), share_steps(&query));

        let screens = Screen::ALL.iter().filter(|screen| **screen != Screen::Commits);
        for spec in screens.flat_map(|it| it.views()).filter_map(|view| view.route.page()) {
            assert_eq!(page.matches(&format!(" id=\"{}\"", spec.name)).count(), 1, "{spec:?}");
            for query in spec.queries(&query).iter().take(1) {
                let answer = spec.page(query).answer;
                let plain = answer.split(|c: char| !c.is_alphanumeric() && c != ' ').next();
                assert!(page.contains(plain.unwrap()), "{answer}");
            }
        }
        assert!(page.matches("<svg").count() > 10);

        let packed = page.split("<script type=\"text/plain\">").skip(1);
        let mut pieces: Vec<String> =
            packed.map(|it| unpack(&it[..it.find('<').unwrap()])).collect();
        pieces.push(page);
        for html in &pieces {
            for forbidden in ["<b>", "\"&<", "\x1b", "\u{202E}", " src=", "href=\"http"] {
                assert!(!html.contains(forbidden), "{forbidden}");
            }
        }
        assert!(pieces.iter().filter(|html| html.contains("日本語")).count() > 10);
    });
}

#[test]
fn a_page_of_releases_names_the_parts_that_it_lacks() {
    on(&Study { projects: vec![toy::releases("library", 3, 1)] }, |query| {
        let page = share(&query, &|_| {}).unwrap();
        assert!(page.contains("id=\"part-fragility\"") && !page.contains("id=\"part-compare\""));
        assert!(page.contains("the study has no data: Overview, Compare, "));
        assert!(!page.contains("id=\"every-commit\""));
    });
}

#[test]
fn the_glossary_has_each_term_of_the_manual_without_links_or_types() {
    let topics = serde_json::to_value(glossary::topics()).unwrap();
    let terms = topics.as_array().unwrap().iter().flat_map(|it| it["terms"].as_array().unwrap());
    let rows = include_str!("../../../docs/glossary.md").lines().filter(|it| it.starts_with("| "));
    let rows = rows.filter(|row| !row.starts_with("| Term ") && !row.starts_with("| ---"));
    assert_eq!(terms.count(), rows.count());
    let all = topics.to_string();
    assert!(all.contains(r#"[[["baseline",false]],[["The revision with which"#), "{all}");
    assert!(all.contains(r#"["mwt",true]"#) && !all.contains(".md") && !all.contains("study::"));
}
