use super::*;

/// Each test with what it uses: a class and its checksum, or a URL and its checksum.
fn ekstazi(desk: &Desk, revision: &str, tests: &[(&str, &str)]) {
    for (test, uses) in tests {
        let mut record =
            format!("# 1\nfile:/ci/{revision}/my%20shop/target/test-classes/p/{test}.class _ 1\n");
        for (name, checksum) in uses.split_whitespace().filter_map(|it| it.split_once('=')) {
            record += &if name.contains(':') {
                format!(
                    "{} _ {checksum}\n",
                    name.replace('~', &format!("/ci/{revision}/my%20shop"))
                )
            } else {
                format!(
                    "file:/ci/{revision}/my%20shop/target/classes/p/{name}.class _ {checksum}\n"
                )
            };
        }
        desk.write(&format!("{revision}/.ekstazi/p.{test}.clz"), record);
    }
}

fn three_snapshots() -> Desk {
    let desk = Desk::new();
    ekstazi(
        &desk,
        "r1",
        &[("ATest", "A=1 B=1"), ("BTest", "B=1"), ("CTest", "C=1 file:~/data/x.txt=-1")],
    );
    ekstazi(
        &desk,
        "r2",
        &[("ATest", "A=2 B=1"), ("BTest", "B=1"), ("CTest", "C=1 file:~/data/x.txt=-1")],
    );
    ekstazi(
        &desk,
        "r3",
        &[
            ("ATest", "A=2 B=1"),
            ("BTest", "B=1"),
            ("CTest", "C=1 file:~/data/x.txt=7"),
            ("DTest", "B=1"),
        ],
    );
    desk
}

pub fn with_a_build() -> Desk {
    let mut desk = three_snapshots();
    desk.import(ImportSource::Ekstazi, &["r1", "r2", "r3"]).unwrap();
    desk.write("ci/r2/a.xml", r#"<testsuite><testcase classname="p.ATest" name="a" time="1"/><testcase classname="p.BTest" name="b" time="2"/></testsuite>"#);
    desk.import_as("ci", ImportSource::Junit, &["ci/r2"]).unwrap();
    desk
}

#[test]
fn checksums_give_selections_although_the_checkout_moves_and_nothing_finer() {
    let mut desk = three_snapshots();
    desk.import(ImportSource::Ekstazi, &["r1", "r2/.ekstazi", "r3"]).unwrap();
    assert_eq!(desk.selected("file"), ["ATest BTest CTest", "ATest", "CTest DTest"]);
    assert_eq!(desk.selected("method"), ["?"; 3]);
    assert!(report(&desk.study, "files").contains("p,mwt,data/x.txt,1,25,,resource"));
    assert!(!format!("{:?}", desk.study).contains("/ci/"));
    let measures = report(&desk.study, "measures");
    for line in [
        "file,dependencies_mean,2.25",
        "method,dependencies_mean,",
        "file,time_share_pct,",
        ",branch_coverage_pct,",
    ] {
        assert!(measures.contains(&format!("p,mwt,{line}\n")), "{line} in {measures}");
    }

    let mut in_steps = three_snapshots();
    for part in [&["r1"][..], &["r1", "r2"], &["r3"]] {
        in_steps.import(ImportSource::Ekstazi, part).unwrap();
    }
    assert!(in_steps.study == desk.study);
}

#[test]
fn a_deleted_test_keeps_its_record_and_a_deleted_class_or_jar_selects() {
    let mut desk = Desk::new();
    let jar = |version: u8| format!("jar:file:/m2/lib-{version}.jar!/l/L.class=5");
    ekstazi(
        &desk,
        "r1",
        &[("ATest", "A=1"), ("GoneTest", "A=1"), ("JarTest", &jar(1)), ("OldTest", "B=1 C=1")],
    );
    ekstazi(
        &desk,
        "r2",
        &[("ATest", "A=2"), ("GoneTest", "A=1"), ("JarTest", &jar(2)), ("OldTest", "B=1")],
    );
    ekstazi(
        &desk,
        "r3",
        &[("ATest", "A=3"), ("GoneTest", "A=1"), ("JarTest", &jar(2)), ("OldTest", "B=1")],
    );
    desk.import(ImportSource::Ekstazi, &["r1", "r2", "r3"]).unwrap();
    assert_eq!(desk.selected("file")[1..], ["ATest JarTest OldTest", "ATest"]);
    assert!(desk.has_note("p.GoneTest") && !report(&desk.study, "tests").contains("GoneTest"));
}

#[test]
fn starts_joins_ekstazi_as_a_technique_of_its_own_in_either_form() {
    let class = |name: &str| format!("file:/w/target/classes/p/{name}.class");
    let plain = |a: u8| {
        format!(
            "file:* -1 p.CTest\nPLAIN_TEXT\n{} {a} p.ATest,p.BTest\n{} 1\n",
            class("A"),
            class("Unused")
        )
    };
    let indexed = |a: u8| {
        format!("INDEXED\n3\np.ATest\np.BTest\np.CTest\n{} {a} 0,1\nfile:* -1 2\n", class("A"))
    };
    for form in [&plain as &dyn Fn(u8) -> String, &indexed] {
        let mut desk = three_snapshots();
        desk.import_as("ekstazi", ImportSource::Ekstazi, &["r1", "r2", "r3"]).unwrap();
        desk.write("r1/.starts/deps.zlc", form(1));
        desk.write("r2/.starts/deps.zlc", form(2));
        assert!(
            desk.import_as("ekstazi", ImportSource::Starts, &["r1", "r2"])
                .unwrap_err()
                .contains("has ekstazi already")
        );
        desk.import_as("starts", ImportSource::Starts, &["r1", "r2"]).unwrap();
        assert_eq!(desk.selected("starts"), ["ATest BTest CTest", "ATest BTest CTest", "?"]);
        assert_eq!([&*desk.selected("ekstazi")[1], &*desk.selected("file")[1]], ["ATest", "?"]);
    }
}

#[test]
fn what_a_build_ran_shows_beside_what_a_change_reached() {
    let mut desk = with_a_build();
    assert_eq!(desk.selected("ci"), ["?", "ATest BTest", "?"]);
    assert_eq!(desk.selected("file"), ["ATest BTest CTest", "ATest", "CTest DTest"]);
    assert!(report(&desk.study, "surplus").ends_with("p,mwt,file,ci,p.BTest,0,1,0,2000\n"));
    desk.write("ci/r9/a.xml", r#"<testsuite><testcase classname="p.ATest" name="a"/></testsuite>"#);
    assert!(
        desk.import(ImportSource::Junit, &["ci/r9"]).unwrap_err().contains("has no commit \"r9\"")
    );
}

#[test]
fn an_error_names_the_file_and_the_line() {
    let mut desk = three_snapshots();
    desk.write("r2/.ekstazi/p.BTest.clz", "# 4\nfile:/w\n\n/A.class _ \n");
    assert!(
        desk.import(ImportSource::Ekstazi, &["r1", "r2"])
            .unwrap_err()
            .contains("p.BTest.clz, line 4: ")
    );
    desk.write("s/deps.zlc", "INDEXED\n1\nT\nfile:/A.class 1 0,1\n");
    assert!(desk.import(ImportSource::Starts, &["s"]).unwrap_err().contains("deps.zlc, line 4: "));
}

#[test]
fn starts_reruns_a_whole_module_when_its_class_path_changes() {
    let mut desk = Desk::new();
    let revisions = [
        ("r1", "alice", "a-1.jar b.jar", "11"),
        ("r2", "bob", "a-1.jar b.jar", "11"),
        ("r3", "bob", "a-1.jar b.jar", "22"),
        ("r4", "bob", "b.jar a-1.jar", "22"),
        ("r5", "bob", "b.jar a-2.jar", "22"),
        ("r6", "bob", "", ""),
        ("r7", "bob", "b.jar", "22"),
    ];
    for (revision, user, jars, checksum) in revisions {
        let project = format!("/home/{user}/{revision}");
        for (module, test) in [("core", "ATest"), ("web", "BTest")] {
            let line =
                format!("file:{project}/{module}/target/test-classes/{test}.class 1 {test}\n");
            desk.write(&format!("{revision}/{module}/.starts/deps.zlc"), line);
        }
        let jars: Vec<_> =
            jars.split_whitespace().map(|it| format!("/home/{user}/.m2/{it}")).collect();
        if !jars.is_empty() {
            let class_path = format!("{project}/core/target/classes:{}\n", jars.join(":"));
            desk.write(&format!("{revision}/core/.starts/sf-classpath"), class_path);
            let checksums: String = jars.iter().map(|jar| format!("{jar},{checksum}\n")).collect();
            desk.write(&format!("{revision}/core/.starts/jar-checksums"), checksums);
        }
    }
    desk.import(ImportSource::Starts, &revisions.map(|it| it.0)).unwrap();
    assert_eq!(
        desk.selected("file"),
        ["ATest BTest", "", "ATest", "ATest", "ATest", "ATest", "ATest"]
    );
}

#[test]
fn a_second_tool_is_unknown_where_it_lacks_the_commit_before() {
    let mut desk = three_snapshots();
    desk.import(ImportSource::Ekstazi, &["r1", "r2", "r3"]).unwrap();
    desk.import_as("again", ImportSource::Ekstazi, &["r1", "r3"]).unwrap();
    assert_eq!(desk.selected("again"), ["ATest BTest CTest", "?", "?"]);
}

#[test]
fn other_checksums_for_a_known_commit_are_refused() {
    let mut desk = three_snapshots();
    desk.import(ImportSource::Ekstazi, &["r1", "r2"]).unwrap();
    ekstazi(&desk, "r2", &[("ATest", "A=9 B=1")]);
    let refusal = desk.import(ImportSource::Ekstazi, &["r2", "r3"]).unwrap_err();
    assert!(refusal.contains("other tests or checksums at r2"), "{refusal}");
}
