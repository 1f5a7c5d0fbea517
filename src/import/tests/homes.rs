use super::*;

const HOMES: [&str; 13] = [
    "/home/alice",
    "/Users/alice",
    "/root",
    "/var/home/alice",
    "/export/home2/alice",
    "/home/users/alice",
    "/System/Volumes/Data/Users/alice",
    "/mnt/c/Users/Alice",
    "/c/Users/alice",
    "C:\\Users\\Alice Smith",
    "d:/Documents and Settings/alice",
    "\\\\wsl$\\Ubuntu\\home\\alice",
    "\\\\?\\C:\\users\\alice",
];

fn tracefile(paths: &[&str]) -> String {
    paths.iter().map(|path| format!("TN:a\nSF:{path}\nDA:1,1\nend_of_record\n")).collect()
}

#[test]
fn a_system_header_leaves_no_home_folder_in_the_names_of_covered_files() {
    let mut desk = Desk::new();
    desk.copy("home-path.info", "r1");
    desk.import(ImportSource::Lcov, &["r1"]).unwrap();
    assert_eq!(desk.dependencies(0), ["/usr/include/stdlib.h", "x.c"]);
}

#[test]
fn every_format_gives_the_same_names_under_any_home() {
    for home in HOMES {
        let mut desk = Desk::new();
        let [source, cached] = ["shop/x.c", ".cache/y.h"].map(|path| format!("{home}/{path}"));
        desk.write("r1/a.info", tracefile(&[&source, &cached, "/usr/include/z.h"]));
        desk.import(ImportSource::Lcov, &["r1"]).unwrap();
        assert_eq!(desk.dependencies(0), ["/usr/include/z.h", "x.c", "~/.cache/y.h"], "{home}");

        desk.study = Study::default();
        let record = format!(
            "# 1\nfile:{home}/shop/target/test-classes/T.class _ 1\nfile:{home}/.gitconfig _ 1\n\
             file:/tmp/hsperfdata_alice/7 _ 1\nfile:/etc/a/conf/x _ 1\nfile:/etc/b/conf/x _ 2\n"
        );
        desk.write("r1/.ekstazi/T.clz", record);
        desk.import(ImportSource::Ekstazi, &["r1"]).unwrap();
        let expected =
            ["/etc/a/conf/x", "/etc/b/conf/x", "/tmp/hsperfdata_USER/7", "T", "~/.gitconfig"];
        assert_eq!(desk.dependencies(0), expected, "{home}");

        desk.study = Study::default();
        desk.write("t.csv", format!("test,dependency\n{home}/shop/t.sh,{source}\n"));
        desk.import(ImportSource::Csv, &["t.csv"]).unwrap();
        assert_eq!(desk.dependencies(0), ["~/shop/x.c"], "{home}");
        assert!(desk.tests()[0].starts_with("~/shop/t.sh,"), "{home}");

        desk.study = Study::default();
        let case = format!(r#"<testcase classname="t" name="test_a[{home}/x]"/>"#);
        desk.write("r1/a.xml", format!(r#"<testsuite name="pytest">{case}</testsuite>"#));
        desk.import(ImportSource::Junit, &["r1"]).unwrap();
        assert!(desk.tests()[0].starts_with("t.py::test_a[~/x],"), "{home}");
    }
}

#[test]
fn names_hold_when_the_checkout_moves_and_more_files_are_covered() {
    let mut desk = Desk::new();
    desk.write("r1/a.info", tracefile(&["/home/alice/shop/src/x.c", "/home/alice/shop/lib/x.c"]));
    desk.write("r2/a.info", tracefile(&["/ci/2/shop/src/x.c", "/usr/include/x.c"]));
    desk.write("r3/a.info", tracefile(&["/Users/bob/w/shop/src/x.c", "/Users/bob/w/bob/x.c"]));
    desk.import(ImportSource::Lcov, &["r1", "r2"]).unwrap();
    desk.import(ImportSource::Lcov, &["r3"]).unwrap();
    assert_eq!(desk.dependencies(0), ["lib/x.c", "src/x.c"]);
    assert_eq!(desk.dependencies(1), ["/usr/include/x.c", "src/x.c"]);
    assert_eq!(desk.dependencies(2), ["../USER/x.c", "src/x.c"]);
}

#[test]
fn two_homes_stay_apart_and_what_is_no_home_stays_as_it_is() {
    let mut desk = Desk::new();
    let rows =
        "GET /users/7/posts,/home/alice/x\nGET /home/index,/home/bob/x\nT,/app/home/views/a.py\n";
    desk.write("t.csv", format!("test,dependency\n{rows}"));
    desk.import(ImportSource::Csv, &["t.csv"]).unwrap();
    assert_eq!(desk.dependencies(0), ["/app/home/views/a.py", "~/x", "~2/x"]);
    assert!(desk.tests()[0].starts_with("GET /home/index,"));
    assert!(desk.tests()[1].starts_with("GET /users/7/posts,"));
}
