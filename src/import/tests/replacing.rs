use super::*;
use crate::study::Position;

fn write_report(desk: &Desk, folder: &str, test: &str, seconds: u32, body: &str) {
    let case =
        format!(r#"<testcase classname="{test}" name="a" time="{seconds}">{body}</testcase>"#);
    desk.write(&format!("{folder}/{test}.xml"), format!("<testsuite>{case}</testsuite>"));
}

#[test]
fn outcomes_durations_and_retries_are_replaced_only_on_request() {
    for (seconds, body, replaced) in [
        (1, "<failure/>", "T,failed,1,1,0,1000,"),
        (2, "<flakyFailure/>", "T,passed,1,0,0,2000,1"),
        (1, "", "T,passed,1,0,0,1000,"),
    ] {
        let mut desk = Desk::new();
        write_report(&desk, "r1", "T", 1, "<flakyFailure/>");
        write_report(&desk, "r2", "T", 1, "<flakyFailure/>");
        desk.import(ImportSource::Junit, &["r1", "r2"]).unwrap();
        let first = desk.study.clone();
        desk.import(ImportSource::Junit, &["r1", "r2"]).unwrap();
        assert!(desk.study == first && desk.notes.is_empty());

        write_report(&desk, "r2", "T", seconds, body);
        assert!(
            desk.import(ImportSource::Junit, &["r2"])
                .unwrap_err()
                .contains("for T; give --replace")
        );
        desk.send(Request { replaces: true, ..desk.request(ImportSource::Junit, &["r2"]) })
            .unwrap();
        assert_eq!(desk.tests(), [replaced]);
    }
}

#[test]
fn what_is_unknown_is_filled_in_and_erases_nothing() {
    let mut desk = Desk::new();
    for table in [
        "commit,test,dependency\nc1,T,A\nc2,T,A\n",
        "commit,test,duration_ms\nc1,T,4\n",
        "commit,test,duration_ms\nc2,T,5\n",
        "commit,test,outcome\nc2,T,failed\n",
        "commit,test,duration_ms\nc2,T,\n",
    ] {
        desk.write("t.csv", table);
        desk.import(ImportSource::Csv, &["t.csv"]).unwrap();
    }
    assert_eq!(desk.tests(), ["T,failed,,,,5,"]);
}

#[test]
fn dependencies_that_come_later_replace_no_duration() {
    let mut desk = Desk::new();
    write_report(&desk, "r1", "T", 1, "");
    desk.import(ImportSource::Junit, &["r1"]).unwrap();
    desk.write("t.csv", "commit,test,dependency,duration_ms\nr1,T,A,7\n");
    assert!(desk.import(ImportSource::Csv, &["t.csv"]).unwrap_err().contains("--replace"));
}

#[test]
fn a_selection_is_replaced_only_on_request() {
    let mut desk = Desk::new();
    desk.write("a.csv", "commit,technique,test,selected\nc1,m,T,1\nc1,m,U,0\n");
    desk.write("b.csv", "commit,technique,test,selected\nc1,m,T,0\nc1,m,U,1\n");
    desk.import(ImportSource::Csv, &["a.csv"]).unwrap();
    desk.import(ImportSource::Csv, &["a.csv"]).unwrap();
    assert!(
        desk.import(ImportSource::Csv, &["b.csv"]).unwrap_err().contains("another selection of m")
    );
    desk.send(Request { replaces: true, ..desk.request(ImportSource::Csv, &["b.csv"]) }).unwrap();
    assert_eq!(desk.selected("m"), ["U"]);

    desk.write("c.csv", "commit,technique,test\nc1,other,p/T.java\n");
    assert!(
        desk.import(ImportSource::Csv, &["c.csv"])
            .unwrap_err()
            .contains("none of the selected tests")
    );
}

#[test]
fn a_collected_suite_takes_what_a_build_ran_and_keeps_all_that_it_measured() {
    let mut desk = Desk::new();
    desk.study = crate::store::sample(&["demo".into()]).unwrap();
    desk.study.projects[0].name = "p".into();
    let before = desk.study.projects[0].clone();
    let id = &before.revisions[1].id;
    let test = before.suites[0].tests.at(Position::new(1)).next().unwrap().0;
    write_report(&desk, id, test, 77, "<failure/>");
    write_report(&desk, id, "Stranger", 1, "");
    assert!(desk.import(ImportSource::Junit, &[id]).unwrap_err().contains("--replace"));

    for _ in 0..2 {
        desk.import_as("ci", ImportSource::Junit, &[id]).unwrap();
        assert!(desk.has_note("--replace") && desk.has_note("Stranger"));
        assert!(desk.study.projects[0].suites[0].tests == before.suites[0].tests);
        assert_eq!(desk.selected("ci")[1], before.language.short_test_name(test));
    }
}
