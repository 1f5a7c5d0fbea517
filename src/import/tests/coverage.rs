use git2::{Repository, Signature};
use rusqlite::Connection;

use super::*;

const SOURCE: &str = "RATE = 1\ndef f():\n    return (\n        1)\ndef g():\n    return 2\n";

fn commit(desk: &Desk, source: &str) -> String {
    let repository = Repository::init(desk.path("repo")).unwrap();
    desk.write("repo/src/shop/a.py", source);
    let mut index = repository.index().unwrap();
    index.add_path(Path::new("src/shop/a.py")).unwrap();
    let tree = repository.find_tree(index.write_tree().unwrap()).unwrap();
    let (who, parent) = (
        Signature::new("a", "a@example.org", &git2::Time::new(0, 0)).unwrap(),
        repository.head().and_then(|it| it.peel_to_commit()).ok(),
    );
    repository
        .commit(Some("HEAD"), &who, &who, "Edit", &tree, &Vec::from_iter(&parent))
        .unwrap()
        .to_string()
}

/// Lines 1, 2 and 5 run on import, 3 in `test_f` and 6 in `test_g`.
fn coverage_py(desk: &Desk, revision: &str, lines: &str) {
    desk.write(&format!("{revision}/.coverage"), "");
    let tables = "CREATE TABLE coverage_schema (version); INSERT INTO coverage_schema VALUES (7);
        CREATE TABLE file (id, path); INSERT INTO file VALUES (1, '/env/site-packages/shop/a.py');
        CREATE TABLE context (id, context); INSERT INTO context VALUES (1, ''), (2, 't.py::test_f|run'), (3, 't.py::test_g|setup');
        CREATE TABLE arc (file_id, context_id, fromno, tono); CREATE TABLE line_bits (file_id, context_id, numbits);";
    Connection::open(desk.path(&format!("{revision}/.coverage")))
        .unwrap()
        .execute_batch(&format!("{tables} {lines}"))
        .unwrap();
}

const ARCS: &str = "INSERT INTO arc VALUES (1, 1, -1, 1), (1, 1, 2, 5), (1, 2, -2, 3), (1, 2, 3, -2), (1, 3, -5, 6)";
const BITS: &str = "INSERT INTO line_bits VALUES (1, 1, x'26'), (1, 2, x'08'), (1, 3, x'40')";

fn history(source: ImportSource, write: impl Fn(&Desk, &str)) -> Desk {
    let mut desk = Desk::new();
    let (second, third) = (
        SOURCE.replace("return 2", "return 3"),
        SOURCE.replace("return 2", "return 3").replace("1)", "4)"),
    );
    let ids = [
        SOURCE,
        &second,
        &third,
        &third.replace("RATE = 1", "RATE = 2"),
        &third.replace("RATE = 1", "RATE = 2"),
    ]
    .map(|it| commit(&desk, it));
    for id in &ids {
        write(&desk, id);
    }
    let history = History::open(&desk.path("repo")).ok();
    desk.send(Request { history, ..desk.request(source, &ids.each_ref().map(|it| &**it)) })
        .unwrap();
    desk
}

pub fn with_a_repository() -> Desk {
    history(ImportSource::CoveragePy, |desk, id| coverage_py(desk, id, ARCS))
}

#[test]
fn a_diff_selects_by_file_and_by_line_and_what_runs_on_import_reaches_every_user() {
    let both = "t.py::test_f t.py::test_g";
    for desk in [
        with_a_repository(),
        history(ImportSource::CoveragePy, |desk, id| coverage_py(desk, id, BITS)),
    ] {
        assert_eq!(desk.selected("file"), [both, both, both, both, ""]);
        assert_eq!(desk.selected("line"), [both, "t.py::test_g", "t.py::test_f", both, ""]);
    }
}

#[test]
fn lcov_gives_functions_in_both_its_forms() {
    let tracefile = "TN:f\nSF:/w/src/shop/a.py\nFN:2,f\nFNDA:1,f\nFNDA:0,g\nDA:3,1\nDA:6,0\nend_of_record\n\
                     TN:g,diff\nSF:/w/src/shop/a.py\nFNL:0,5\nFNA:0,2,g<a,b>\nDA:3,0\nDA:6,2,abc\nBRDA:6,0,0,-\nend_of_record\n";
    let desk =
        history(ImportSource::Lcov, |desk, id| desk.write(&format!("{id}/all.info"), tracefile));
    assert_eq!(desk.selected("line")[1], "g");
    assert!(report(&desk.study, "methods").ends_with(
        "p,mwt,src/shop/a.py.f,1,50,,function\np,mwt,\"src/shop/a.py.g<a,b>\",1,50,,function\n"
    ));
}

#[test]
fn without_a_repository_there_are_dependencies_and_no_selections() {
    let mut desk = Desk::new();
    for revision in &["r1", "r2"] {
        coverage_py(&desk, revision, ARCS);
    }
    desk.import(ImportSource::CoveragePy, &["r1", "r2/.coverage"]).unwrap();
    assert!(desk.selected("file") == ["?"; 2] && desk.has_note("--repo"));
    assert!(report(&desk.study, "files").ends_with("p,mwt,a.py,2,100,,file\n"));

    coverage_py(&desk, "bare", "INSERT INTO arc VALUES (1, 1, 1, 2)");
    assert!(
        desk.import(ImportSource::CoveragePy, &["bare"])
            .unwrap_err()
            .contains("--cov-context=test")
    );
    coverage_py(&desk, "torn", "INSERT INTO arc VALUES (9, 1, 1, 2)");
    assert!(
        desk.import(ImportSource::CoveragePy, &["torn"]).unwrap_err().contains("table arc, row 1")
    );
}

#[test]
fn a_covered_file_is_never_taken_for_another_of_its_name() {
    let mut desk = Desk::new();
    desk.write("repo/lib/shop/a.py", SOURCE);
    let repository = Repository::init(desk.path("repo")).unwrap();
    let mut index = repository.index().unwrap();
    index.add_path(Path::new("lib/shop/a.py")).and_then(|()| index.write()).unwrap();
    let id = commit(&desk, SOURCE);
    coverage_py(&desk, &id, ARCS);
    let request = |desk: &Desk, folder: &str| Request {
        history: History::open(&desk.path(folder)).ok(),
        ..desk.request(ImportSource::CoveragePy, &[&id])
    };
    let refusal = desk.send(request(&desk, "repo")).unwrap_err();
    assert!(refusal.contains("may be lib/shop/a.py or src/shop/a.py"), "{refusal}");
    desk.send(request(&desk, "repo/src")).unwrap();
    assert_eq!(desk.dependencies(0), ["src/shop/a.py"]);
}
