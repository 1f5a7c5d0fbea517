use super::*;
use crate::study::Position;

const REPORT: &str = r#"<?xml version="1.0"?>
<testsuites><testsuite name="a.BoxTest" tests="99">
  <testcase name="opens" classname="a.BoxTest" time="1,001.5"/>
  <testcase name="locks" classname="a.BoxTest" time="0,25"><flakyError/><flakyFailure/></testcase>
  <testcase name="a &lt; b" classname="a.BoxTest$Lid" time="0"><error message="no"/><rerunError/></testcase>
  <testcase name="later" classname="a.BoxTest"><skipped/></testcase>
</testsuite><testsuite name="pytest">
  <testcase classname="tests.test_box.TestLid" name="test_up[1.5]" time="1"><failure/></testcase>
  <testcase classname="tests.test_box.TestLid" name="test_up[1.5]" time="2"/>
  <testcase classname="tests.test_box" name="test_down"/>
</testsuite></testsuites>"#;

pub fn outcomes_alone() -> Desk {
    let mut desk = Desk::new();
    desk.write("r1/TEST-a.xml", REPORT);
    desk.write("r1/pom.xml", "<project/>");
    desk.import(ImportSource::Junit, &["r1"]).unwrap();
    desk
}

#[test]
fn cases_are_counted_and_retries_tell_flaky_from_failing() {
    let desk = outcomes_alone();
    let (tests, flaky) = (report(&desk.study, "tests"), report(&desk.study, "flaky-tests"));
    let expected = [
        "p,mwt,a.BoxTest,failed,4,1,1,1001750,1",
        "p,mwt,tests/test_box.py::TestLid::test_up[1.5],passed,1,0,0,2000,1",
        "p,mwt,tests/test_box.py::test_down,passed,1,0,0,,0",
    ];
    assert_eq!(tests.lines().skip(1).collect::<Vec<_>>(), expected);
    assert!(
        flaky.contains("Lid.a < b,always fails,2,2") && flaky.contains("locks,sometimes fails,2,3"),
        "{flaky}"
    );
    assert_eq!(desk.selected("file"), ["?"]);
}

#[test]
fn dependencies_can_follow_the_outcomes() {
    let mut desk = outcomes_alone();
    desk.write("r1/.ekstazi/a.BoxTest.clz", "# 1\nfile:/w/target/classes/a/Box.class _ 1\n");
    desk.import(ImportSource::Ekstazi, &["r1"]).unwrap();
    assert!(report(&desk.study, "files").contains("a.Box,1,100,1001750,class"));
    assert!(report(&desk.study, "tests").contains("a.BoxTest,failed,4,1,1,1001750,1"));
}

#[test]
fn hostile_xml_is_refused_and_no_entity_is_loaded() {
    let mut desk = Desk::new();
    desk.write("secret", "hidden words");
    let outside =
        format!("<!DOCTYPE t [<!ENTITY e SYSTEM \"file://{}\">]>\n", desk.path("secret").display());
    for (xml, words) in [
        (format!("{outside}<testsuite><testcase name=\"&e;\"/></testsuite>"), "line 2"),
        (format!("<testsuite>{}", "<a>".repeat(1000)), "limit of 100"),
        ("<testsuite>\n<testcase name=\"a\">".into(), "line 2: the report is cut short"),
        ("<testsuite><testcase name=\"a\" time=\"NaN\"/></testsuite>".into(), "no time"),
        ("<html/>".into(), "no JUnit report"),
    ] {
        desk.write("r/a.xml", xml);
        let refusal = desk.import(ImportSource::Junit, &["r/a.xml"]).unwrap_err();
        assert!(refusal.contains(words) && refusal.contains("a.xml"), "{refusal}");
    }
    desk.write(
        "r/a.xml",
        format!(
            "{outside}<testsuite><testcase name=\"a\"><failure>&e;</failure></testcase></testsuite>"
        ),
    );
    desk.import(ImportSource::Junit, &["r"]).unwrap();
    assert!(!format!("{:?}", desk.study).contains("hidden"));
}

pub fn published() -> Desk {
    let mut desk = Desk::new();
    desk.write("p.json", r#"[
      {"sha": "a1", "retestall_test_classes": ["A", "B"], "one_test_classes": ["A", "B"], "two_test_classes": ["A", "B"]},
      {"sha": "a2", "retestall_test_classes": [], "one_test_classes": []},
      {"sha": "a3", "retestall_test_classes": ["A", "B", "C"], "one_test_classes": ["C", "A"], "one_time": 1.5,
       "test_to_time": {"A": ["2"], "B": "0.5", "C": 0}},
      {"sha": "a4", "retestall_test_classes": ["A", "C"], "one_test_classes": [], "two_test_classes": ["C"]}]"#);
    desk.import(ImportSource::FineRts, &["p.json"]).unwrap();
    desk
}

#[test]
fn a_tool_without_a_result_is_unknown_and_not_zero() {
    let mut desk = published();
    assert_eq!(
        [desk.selected("one"), desk.selected("two")],
        [["A B", "?", "A C", ""], ["A B", "?", "?", "C"]]
    );
    assert!(report(&desk.study, "commits").contains(
        "p,3,a3,mwt,one,true,3,2,2500,2000,,,66.6666666667,1500\np,3,a3,mwt,two,true,3,,2500,,"
    ));
    desk.write("p.json", "[\n{\"sha\": \"a1\", \"one_test_classes\": 3}]");
    assert!(
        desk.import(ImportSource::FineRts, &["p.json"])
            .unwrap_err()
            .contains("p.json, line 2: one_test_classes")
    );
    desk.write("p.json", "[".repeat(100_000));
    assert!(desk.import(ImportSource::FineRts, &["p.json"]).is_err());
}

fn tests_of(xml: &str) -> Vec<String> {
    let mut desk = Desk::new();
    desk.write("r1/a.xml", xml);
    desk.import(ImportSource::Junit, &["r1"]).unwrap();
    desk.tests()
}

#[test]
fn reports_as_real_tools_write_them_give_the_right_outcomes() {
    for (fixture, expected) in [
        ("same-name.xml", &["shop.CartTest,failed,2,1,0,500,"][..]),
        ("suite-error.xml", &["p.BrokenTest,failed,1,1,0,,"]),
        ("gtest-disabled.xml", &["S,skipped,1,0,1,0,"]),
        ("decimal-comma.xml", &["a.B,passed,1,0,0,4,", "a.C,passed,1,0,0,1234,"]),
        ("declared-latin-1.xml", &["p.T,passed,1,0,0,100,"]),
    ] {
        let mut desk = Desk::new();
        desk.copy(fixture, "r1");
        desk.import(ImportSource::Junit, &["r1"]).unwrap();
        assert_eq!(desk.tests(), expected, "{fixture}");
    }
}

#[test]
fn only_a_name_that_no_other_case_can_have_makes_a_retry() {
    let twice = |name: &str, second: &str| {
        let case = format!(r#"<testcase classname="T" name="{name}" time="1">"#);
        tests_of(&format!(
            "<testsuite>{case}<failure/></testcase>{case}{second}</testcase></testsuite>"
        ))
    };
    for name in ["opens()", "opens(int)[2]", "testOpens"] {
        assert_eq!(twice(name, ""), ["T,passed,1,0,0,1000,1"], "{name}");
    }
    for name in ["[1] true", "[1] f(x)", "repetition 1 of 2", "EUR", "true", "it adds up"] {
        assert_eq!(twice(name, ""), ["T,failed,2,1,0,2000,"], "{name}");
    }
    assert_eq!(twice("opens()", "<skipped/>"), ["T,failed,2,1,1,2000,"]);

    let suite = |body: &str| {
        format!(
            r#"<testsuite name="T"><testcase name="a()" time="1">{body}</testcase></testsuite>"#
        )
    };
    let on_two_jdks = format!("<testsuites>{}{}</testsuites>", suite("<failure/>"), suite(""));
    assert_eq!(tests_of(&on_two_jdks), ["T,failed,2,1,0,2000,"]);
}

#[test]
fn an_outcome_counts_wherever_a_report_puts_it() {
    for (inside, expected) in [
        (r#"><testcase name="a" time="1"/><error/>"#, "T,failed,2,1,0,1000,"),
        (r#" errors="1">"#, "T,failed,1,1,0,,"),
        ("><skipped/>", "T,skipped,1,0,1,0,"),
        (r#"><testcase name="" classname="T" time="0"><error/></testcase>"#, "T,failed,1,1,0,0,"),
        (r#"><testcase name="a" status="fail" time="0"/>"#, "T,failed,1,1,0,0,"),
        (r#"><testcase name="a" status="disabled"/>"#, "T,skipped,1,0,1,0,"),
        (r#"><testcase name="a" status="run" result="skipped"/>"#, "T,skipped,1,0,1,0,"),
        (r#"><testsuite name="U"/><testcase name="a" time="0"/>"#, "T,passed,1,0,0,0,"),
    ] {
        assert_eq!(tests_of(&format!(r#"<testsuite name="T"{inside}</testsuite>"#)), [expected]);
    }
}

#[test]
fn a_comma_in_a_time_is_read_as_the_other_times_show_or_refused() {
    let duration = |own: &str, beside: &str| {
        let mut desk = Desk::new();
        for (test, time) in [("A", own), ("B", beside)] {
            let xml = format!(
                r#"<testsuite name="{test}"><testcase name="a" time="{time}"/></testsuite>"#
            );
            desk.write(&format!("r1/{test}.xml"), xml);
        }
        desk.import(ImportSource::Junit, &["r1"])?;
        Ok::<_, String>(
            desk.study.projects[0].suites[0].tests.get(Position::FIRST, "A").unwrap().duration_ms,
        )
    };
    assert_eq!(duration("1,234", "0,5"), Ok(Some(1234)));
    assert_eq!(duration("1,234", "0.5"), Ok(Some(1_234_000)));
    assert_eq!(duration("1.234,5", "0"), Ok(Some(1_234_500)));
    assert_eq!(duration("1234,567", "0"), Ok(Some(1_234_567)));
    assert!(duration("1,234", "0").unwrap_err().contains("A.xml, line 1: the time \"1,234\""));
}

#[test]
fn a_report_is_read_in_the_encoding_that_it_declares() {
    for (label, name, expected) in [
        ("ISO-8859-1", &b"caf\xe9"[..], "café"),
        ("windows-1251", b"\xe4\xe0", "да"),
        ("Shift_JIS", b"\x93\xfa", "日"),
        ("UTF-16", "café".as_bytes(), "café"),
    ] {
        let head = format!("<?xml version='1.0' encoding='{label}'?><testsuite><testcase name='");
        let mut desk = Desk::new();
        desk.write("r1/a.xml", [head.as_bytes(), name, b"'/></testsuite>"].concat());
        desk.import(ImportSource::Junit, &["r1"]).unwrap();
        assert_eq!(desk.tests(), [format!("{expected},passed,1,0,0,,")]);
    }
}

#[test]
fn pytests_cases_have_their_node_ids_whatever_the_suite_is_called() {
    let cases = |module: &str| {
        format!(
            r#"<testcase classname="" name="tests.broken" time="0"><error message="collection failure"/></testcase>
            <testcase classname="tests.{module}" name="test_a" time="1"><failure/></testcase>
            <testcase classname="tests.{module}" name="test_a" time="0"><error message="failed on teardown with x"/></testcase>
            <testcase classname="tests.{module}.TestB" name="test_b" time="0"/>"#
        )
    };
    let of_pytest_7 = r#" errors="2" failures="1" skipped="0" tests="4" time="1" hostname="h""#;
    for (outer, attributes, module) in
        [("pytest tests", "", "check_a"), ("", of_pytest_7, "check_a"), ("", "", "test_a")]
    {
        let cases = cases(module);
        let xml = format!(
            r#"<testsuites name="{outer}"><testsuite name="shop"{attributes}>{cases}</testsuite></testsuites>"#
        );
        let expected = [
            "tests/broken.py,failed,1,1,0,0,".to_owned(),
            format!("tests/{module}.py::TestB::test_b,passed,1,0,0,0,"),
            format!("tests/{module}.py::test_a,failed,1,1,0,1000,"),
        ];
        assert_eq!(tests_of(&xml), expected);
    }
    let java = r#"<testsuite name="All"><testcase classname="a.unit_test.T" name="testA" time="0"/></testsuite>"#;
    assert_eq!(tests_of(java), ["a.unit_test.T,passed,1,0,0,0,"]);
}

#[test]
fn a_summary_that_repeats_a_report_counts_once() {
    let mut desk = outcomes_alone();
    let once = desk.tests();
    desk.write("r2/TEST-a.xml", REPORT);
    desk.write("r2/junitreports/TEST-a.xml", REPORT);
    desk.import(ImportSource::Junit, &["r2"]).unwrap();
    assert_eq!(desk.tests(), once);
}
