//! A study comes back as it was written. The modules hold the tests of what can go wrong.

mod additions;
mod checksums;
mod damage;
mod format_4;
mod format_5;
mod writers;

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use rusqlite::Connection;

use super::{Trials, Writer, check_whole, export, open, schema};
use crate::select::{Ignored, Selection};
use crate::study::{BrokenTestPolicy, Named, Position, Project, Study, toy};

fn lines(path: &Path, sql: &str) -> Vec<String> {
    let connection = Connection::open(path).unwrap();
    let mut statement = connection.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn derived_selections(study: &Study) -> Vec<String> {
    let mut all = Vec::new();
    for project in &study.projects {
        for mut suite in project.suites.clone() {
            suite.keep(BrokenTestPolicy::Throughout);
            for at in project.positions() {
                let selection = Selection::of(project, &suite, at, &Ignored::new());
                for technique in suite.techniques() {
                    let place = format!(
                        "{} {} {} {}",
                        project.name,
                        suite.name,
                        at.number(),
                        technique.name()
                    );
                    let selected =
                        selection.iter().flat_map(|selection| selection.selected(technique));
                    all.extend(
                        selected.map(|test_selection| format!("{place} {}", test_selection.test)),
                    );
                }
            }
        }
    }
    all.sort();
    all
}

fn derived_misses(project: &Project) -> Vec<String> {
    let mut all = Vec::new();
    for found in crate::measure::audit_results(project, &project.suites[0], &Ignored::new()) {
        for technique in toy::TECHNIQUES {
            all.extend(found.missed(*technique).map(|it| {
                let miss_kind = it.miss_kind().map_or("-", |miss_kind| miss_kind.name());
                format!("{} {} {} {miss_kind}", found.position.number(), technique.name(), it.test)
            }));
        }
    }
    all.sort();
    all
}

const MISSES: &str =
    "SELECT concat_ws(' ', position, technique, test, ifnull(verdict, '-')) FROM misses ORDER BY 1";
const SELECTIONS: &str =
    "SELECT concat_ws(' ', project, suite, position, technique, test) FROM selections ORDER BY 1";

proptest! {
    #![proptest_config(toy::seeded(8))]

    #[test]
    fn a_study_comes_back_whole_and_its_views_agree(first in toy::histories(), second in toy::histories()) {
        let folder = tempfile::tempdir().unwrap();
        let (path, copy) = (folder.path().join("a 'b' é?.db"), folder.path().join("copy.db"));
        let study = Study { projects: vec![toy::with_call_paths(toy::project("a'; --", &first), &first), toy::with_misses("b", &second)] };
        for at in 0..first.len() {
            // A writer for each step, as after an interruption.
            let mut writer = Writer::open(&path).unwrap();
            for project in &study.projects { writer.append(project, Position::new(at)).unwrap(); }
        }
        export(&open(&path).unwrap(), &copy).unwrap();
        for file in [&path, &copy] {
            prop_assert!(open(file).unwrap() == study);
            prop_assert_eq!(lines(file, SELECTIONS), derived_selections(&study));
            prop_assert_eq!(lines(file, MISSES), derived_misses(&study.projects[1]));
        }
        let unknown = "SELECT DISTINCT project || position FROM counts
                       WHERE selected IS NULL AND technique IN ('file', 'method', 'block', 'edge')";
        prop_assert_eq!(lines(&path, unknown).len(), first.iter().chain(&second).filter(|world| !world.builds).count());
    }

    #[test]
    fn references_and_mutants_come_back_whole_and_their_views_agree(history in toy::histories()) {
        let folder = tempfile::tempdir().unwrap();
        let (path, copy) = (folder.path().join("study.db"), folder.path().join("copy.db"));
        let study = Study { projects: vec![toy::with_mutants(toy::with_references(toy::project("toy", &history)))] };
        let (project, mut writer) = (&study.projects[0], Writer::open(&path).unwrap());
        for position in project.positions() { writer.append(project, position).unwrap(); }
        for commit in project.mutant_samples.keys() {
            // Storing a trial twice, as an audit does, replaces it.
            for number in [None, Some(1), Some(2), Some(3), Some(1), None] {
                writer.append_mutants(project, Trials::Of { commit, suite: "mwt", number }).unwrap();
            }
        }
        drop(writer);
        export(&open(&path).unwrap(), &copy).unwrap();
        for file in [&path, &copy] {
            prop_assert!(open(file).unwrap() == study);
            prop_assert_eq!(lines(file, SELECTIONS), derived_selections(&study));
            if !project.mutant_samples.is_empty() {
                prop_assert_eq!(lines(file, "SELECT mutant || ' ' || killed FROM mutants ORDER BY 1"), ["1 1", "2 1", "3 0"]);
                prop_assert_eq!(lines(file, "SELECT mutant || ' ' || outcome FROM kills ORDER BY 1"), ["1 failed", "2 timed_out"]);
            }
        }
    }

    #[test]
    fn a_study_without_source_holds_none_in_any_byte(history in toy::histories()) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("study.db");
        let mut study = Study { projects: vec![toy::with_call_paths(toy::with_misses("toy", &history), &history)] };
        let call_paths = study.projects[0].suites[0].call_paths.clone();
        let is_private = || fs::read(&path).unwrap().windows(7).any(|bytes| bytes == b"private");
        export(&study, &path).unwrap();
        prop_assert!(is_private());
        let before = derived_selections(&study);
        study.projects[0].remove_source();
        export(&study, &path).unwrap();
        prop_assert!(!is_private());
        prop_assert_eq!(&open(&path).unwrap().projects[0].suites[0].call_paths, &call_paths);
        prop_assert_eq!(derived_selections(&open(&path).unwrap()), before);
    }
}

/// The bytes of the study `tests/fixtures/NAME.db.zst`.
fn fixture(name: &str) -> Vec<u8> {
    let path = format!("{}/tests/fixtures/{name}.db.zst", env!("CARGO_MANIFEST_DIR"));
    zstd::decode_all(fs::File::open(path).unwrap()).unwrap()
}

pub fn open_fixture(name: &str) -> Study {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), fixture(name)).unwrap();
    open(file.path()).unwrap()
}

/// For tests that need real data that never changes.
pub fn frozen_demo() -> Study {
    open_fixture("format-4-demo")
}

/// A seeded study with an audited history, call paths, references, mutants and some releases.
fn small_study() -> Study {
    let history =
        toy::histories().new_tree(&mut TestRunner::new(toy::seeded(1))).unwrap().current();
    let project = toy::with_call_paths(toy::with_misses("toy", &history), &history);
    let project = toy::with_mutants(toy::with_references(project));
    Study { projects: vec![project, toy::releases("releases", 3, 1)] }
}

/// Changes a study as a user of `sqlite3` would.
fn execute(path: &Path, sql: &str) {
    let sql = format!("PRAGMA foreign_keys = 0; PRAGMA synchronous = 0; {sql}");
    Connection::open(path).unwrap().execute_batch(&sql).unwrap();
}

#[track_caller]
fn error_of<T>(result: anyhow::Result<T>) -> String {
    format!("{:#}", result.map(drop).unwrap_err())
}

/// Every row of every documented view, in the order of their values.
fn view_rows(path: &Path) -> Vec<String> {
    let connection = Connection::open(path).unwrap();
    let mut all = Vec::new();
    for view in schema::CURRENT.objects.iter().filter(|object| object.kind == "view") {
        let columns = schema::stored_columns(&connection, &view.name).unwrap().join(", ");
        if columns.is_empty() {
            // A format that lacks the view has no rows in it.
            all.push(view.name.clone());
            continue;
        }
        let sql = format!(
            "SELECT '{0}' || ifnull(group_concat(row, '' ORDER BY row), '')
             FROM (SELECT json_array({columns}) AS row FROM {0})",
            view.name
        );
        all.push(connection.query_row(&sql, [], |row| row.get(0)).unwrap());
    }
    all
}

fn version(path: &Path) -> String {
    lines(path, "SELECT '' || user_version FROM pragma_user_version").remove(0)
}

/// A study of an older format is migrated by that.
fn assert_stays_whole_when_written_to(name: &str, bytes: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    fs::write(&path, bytes).unwrap();
    let (mut expected, views) = (open(&path).unwrap(), view_rows(&path));
    let mut writer = Writer::open(&path).unwrap();
    assert!(fs::read(&path).unwrap() == bytes, "{name} changed before anything was written");

    writer.remove("a project that it does not have").unwrap();
    assert_eq!(version(&path), "5");
    assert!(view_rows(&path) == views, "{name}");
    let added = expected.projects.push_mut(toy::releases("added", 1, 1));
    writer.append(added, Position::FIRST).unwrap();
    assert!(open(&path).unwrap() == expected, "{name}");
    check_whole(&path).unwrap();
}

#[test]
fn a_project_stays_marked_as_made_for_teaching_until_the_mark_is_taken_off() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    let mut project = toy::releases("toy", 1, 1);
    for is_for_teaching in [true, false] {
        project.is_for_teaching = is_for_teaching;
        Writer::open(&path).unwrap().append(&project, Position::FIRST).unwrap();
        assert_eq!(open(&path).unwrap().projects[0].is_for_teaching, is_for_teaching);
    }
}

#[test]
fn releases_come_back_whole_and_without_source_keep_their_figures() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    let mut study = Study { projects: vec![toy::releases("toy", 9, 1)] };
    let figures = "SELECT concat_ws(' ', source_version, target_version, repaired, fragility_pct, broken) FROM fragility";
    export(&study, &path).unwrap();
    assert!(open(&path).unwrap() == study);
    let before = lines(&path, figures);
    assert_eq!(before.len(), 36 + 20);
    study.projects[0].remove_source();
    export(&study, &path).unwrap();
    assert_eq!(lines(&path, figures), before);
    let read = format!("{:?}", open(&path).unwrap());
    assert!(!read.contains("private") && read.contains("cannot find symbol method f()"));
}

#[test]
fn the_views_keep_their_columns() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    export(&Study::default(), &path).unwrap();
    let sql =
        "SELECT v.name || ': ' || (SELECT group_concat(name, ' ') FROM pragma_table_info(v.name))
               FROM sqlite_schema v WHERE type = 'view' ORDER BY 1";
    let mut expected = [
        "revisions: project position commit_id time subject built baseline",
        "tests: project suite test kept",
        "runs: project position commit_id suite test outcome duration_ms cases cases_failed cases_skipped",
        "counts: project position commit_id suite technique built available selected",
        "selections: project position commit_id suite technique test",
        "retries: project position commit_id suite test test_case runs failures",
        "suites: project suite kind provenance",
        "reruns: project position commit_id suite test runs failures",
        "fragility: project suite source_version target_version repaired fragility_pct tests broken failing",
        "audits: project position commit_id suite affected",
        "misses: project position commit_id suite technique test verdict",
        "mutants: project commit_id mutant class method signature line operator description suite killed",
        "kills: project commit_id mutant suite test outcome",
    ];
    expected.sort_unstable();
    assert_eq!(lines(&path, sql), expected);
}
