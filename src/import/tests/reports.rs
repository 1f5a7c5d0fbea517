use super::*;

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
    desk.import(Source::Junit, &["r1"]).unwrap();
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
    desk.import(Source::Ekstazi, &["r1"]).unwrap();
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
        let refusal = desk.import(Source::Junit, &["r/a.xml"]).unwrap_err();
        assert!(refusal.contains(words) && refusal.contains("a.xml"), "{refusal}");
    }
    desk.write(
        "r/a.xml",
        format!(
            "{outside}<testsuite><testcase name=\"a\"><failure>&e;</failure></testcase></testsuite>"
        ),
    );
    desk.import(Source::Junit, &["r"]).unwrap();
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
    desk.import(Source::FineRts, &["p.json"]).unwrap();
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
        desk.import(Source::FineRts, &["p.json"])
            .unwrap_err()
            .contains("p.json, line 2: one_test_classes")
    );
    desk.write("p.json", "[".repeat(100_000));
    assert!(desk.import(Source::FineRts, &["p.json"]).is_err());
}
