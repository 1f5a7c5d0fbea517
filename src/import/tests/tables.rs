use proptest::prelude::*;

use super::*;
use crate::study::{BrokenTestPolicy, Position, toy};

const CLEAN: &str = "commit,technique,test,selected,duration_ms\nc1,mine,Aé,true,5\nc1,mine,-B,true,\nc2,mine,Aé,false,6\nc2,mine,-B,true,2\n";

fn imported(content: impl AsRef<[u8]>) -> Result<Desk, String> {
    let mut desk = Desk::new();
    desk.write("t.csv", content);
    desk.import(ImportSource::Csv, &["t.csv"]).map(|()| desk)
}

#[test]
fn a_table_as_people_save_it_gives_the_same_study() {
    let clean = imported(CLEAN).unwrap();
    assert_eq!(clean.selected("mine"), ["-B Aé", "-B"]);
    let wide: Vec<u8> = format!("\u{feff}{}", CLEAN.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let untidy = "\u{feff}sep=;\r\nMy results;;\r\n;;\r\n Test ;Duration (ms);SELECTED;Technique;Commit;Remark\r\n\
                  Aé;5,0;Yes;Mine;c1;x\r\n'-B;NA;1;mine;c1\r\n\r\n;;;;\r\n\"Aé\";6;no;mine;c2;\r\n-B;2;TRUE;mine;c2;\r\n";
    for content in [wide, untidy.into(), CLEAN.replace('\n', "\r").into(), CLEAN.repeat(2).into()] {
        assert!(
            imported(&content).unwrap().study == clean.study,
            "{}",
            String::from_utf8_lossy(&content)
        );
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_its_line() {
    for (old, new, words) in [
        ("c2,mine,-B", "1.23E+11,mine,-B", "line 5: commit is \"1.23E+11\"; a spreadsheet"),
        ("false,6", "false,\"1,234\"", "line 4: duration_ms is \"1,234\"; that may be thousands"),
        ("false", "perhaps", "line 4: selected is"),
        ("c1,mine,-B", "c1,mine,f[1,2],x", "line 3: it has more cells"),
        ("c1,mine,-B", "c1,mine,\"-B", "line 3: test runs over several lines"),
        ("\nc2,mine,Aé", "\n\n,mine,Aé", "line 5: commit is empty"),
        ("c2,mine,-B", "c2,mine,Aé", "line 5: an earlier row says the opposite"),
        ("test,", "name,", "line 1: the header lacks the column test"),
        ("technique", "test", "line 1: the header has test twice"),
    ] {
        let refusal = imported(CLEAN.replace(old, new)).err().unwrap();
        assert!(refusal.contains(&format!("t.csv, {words}")), "{refusal}");
    }
    assert!(
        imported(b"commit,test\nc1,A\xe9\n").err().unwrap().contains("line 2: this is not UTF-8")
    );
}

#[test]
fn a_commit_without_a_row_is_unknown_and_checksums_give_selections() {
    let desk = imported("commit,technique,test\nc1,a,T\nc1,b,T\nc2,a,\nc3,b,U\n").unwrap();
    assert_eq!([desk.selected("a"), desk.selected("b")], [["T", "", "?"], ["T", "?", "U"]]);
    assert!(desk.has_note("a is unknown at 1 commit") && desk.has_note("named so far"));
    let desk =
        imported("commit,test,dependency,checksum\nc1,T,A,1\nc1,U,B,1\nc2,T,A,2\nc2,U,B,1\n")
            .unwrap();
    assert_eq!(desk.selected("file"), ["T U", "T"]);
}

#[test]
fn an_earlier_time_stands_in_only_for_a_test_that_did_not_run() {
    let desk = imported(
        CLEAN
            .replace("false,6", "false,")
            .replace("true,\n", "true,9\n")
            .replace("true,2", "true,NA"),
    )
    .unwrap();
    let duration = |test| {
        desk.study.projects[0].suites[0].tests.get(Position::new(1), test).unwrap().duration_ms
    };
    assert_eq!([duration("Aé"), duration("-B")], [Some(5), None]);
}

#[test]
fn checksums_at_only_some_commits_give_no_selections() {
    let mut desk = Desk::new();
    desk.write("t/a.csv", "commit,test\nc1,T\nc2,T\nc3,T\n");
    desk.write("t/b.csv", "commit,test,dependency,checksum\nc1,T,A,1\nc3,T,A,2\n");
    desk.import(ImportSource::Csv, &["t"]).unwrap();
    assert!(desk.selected("file") == ["?"; 3] && desk.has_note("c2 has none"));
}

#[test]
fn an_open_quote_in_free_text_swallows_no_rows() {
    let refusal = imported("commit,test,remark\nc1,T,\"odd\nc2,T,\n").err().unwrap();
    assert!(refusal.contains("line 2: remark runs over several lines"), "{refusal}");
    let desk = imported("commit,test,remark\nc1,T,\"two\nlines\"\nc2,T,\n").unwrap();
    assert_eq!(desk.commits(), "c1 c2");
}

#[test]
fn a_project_for_teaching_is_one_after_an_export_too() {
    let mut study = super::reports::published().study;
    study.projects.push(Project {
        name: "toy".into(),
        is_for_teaching: true,
        ..study.projects[0].clone()
    });
    let (desk, mut again) = (exported(&study), Study::default());
    let request = Request { project: None, ..desk.request(ImportSource::Csv, &["out"]) };
    import(&request, &mut again, &mut Notes::new()).unwrap();
    let marks: Vec<bool> = again.projects.iter().map(|it| it.is_for_teaching).collect();
    assert_eq!(marks, [false, true]);
    assert_eq!(report(&again, "ratios"), report(&study, "ratios"));
}

/// A desk with the study's tables in the folder `out`.
fn exported(study: &Study) -> Desk {
    let (desk, mut files) = (Desk::new(), BTreeMap::<String, String>::new());
    crate::report::export_csv(study, &[].into(), &mut |name, text| {
        files.entry(name.into()).or_default().push_str(text);
        Ok(())
    })
    .unwrap();
    for (name, text) in &files {
        desk.write(&format!("out/{name}"), text);
    }
    desk
}

fn assert_comes_back(study: &Study) {
    let mut desk = exported(study);
    desk.send(Request { project: None, ..desk.request(ImportSource::Csv, &["out"]) }).unwrap();
    assert!(!desk.has_note("passed over"));
    let measures = |study: &Study| -> Vec<String> {
        let is_carried =
            |line: &&str| !line.contains("coverage_pct") && !line.contains("where_written");
        report(study, "measures").lines().filter(is_carried).map(String::from).collect()
    };
    assert_eq!(measures(&desk.study), measures(study));
}

#[test]
fn an_export_of_real_data_gives_the_same_measures() {
    let mut demo = crate::store::sample(&["demo".into()]).unwrap();
    for suite in &mut demo.projects[0].suites {
        suite.keep(BrokenTestPolicy::Throughout);
    }
    assert_comes_back(&demo);
    assert_comes_back(&super::reports::published().study);
}

proptest! {
    #![proptest_config(toy::seeded(10))]

    #[test]
    fn an_export_of_any_history_gives_the_same_measures(history in toy::histories()) {
        prop_assume!(history[0].builds);
        assert_comes_back(&Study { projects: vec![toy::project("=toy", &history)] });
    }
}
