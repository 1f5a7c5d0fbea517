use std::fs;
use std::path::Path;

use proptest::prelude::*;
use rusqlite::Connection;

use super::{Writer, export, open};
use crate::select::{Ignored, Selection, Technique};
use crate::study::{Keep, Project, Study, toy};

fn lines(path: &Path, sql: &str) -> Vec<String> {
    let connection = Connection::open(path).unwrap();
    let mut statement = connection.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn derived_selections(study: &Study) -> Vec<String> {
    let mut all = Vec::new();
    for project in &study.projects {
        for mut suite in project.suites.clone() {
            suite.keep(Keep::Throughout);
            for at in 0..project.revisions.len() {
                let selection = Selection::of(project, &suite, at, &Ignored::new());
                for technique in suite.techniques() {
                    let place =
                        format!("{} {} {} {}", project.name, suite.name, at + 1, technique.name());
                    let selected =
                        selection.iter().flat_map(|selection| selection.selected(technique));
                    all.extend(selected.map(|verdict| format!("{place} {}", verdict.test)));
                }
            }
        }
    }
    all.sort();
    all
}

fn derived_misses(project: &Project) -> Vec<String> {
    let mut all = Vec::new();
    for found in crate::measure::examinations(project, &project.suites[0], &Ignored::new()) {
        for technique in Technique::BUILT_IN {
            all.extend(found.missed(*technique).map(|it| {
                let ruling = it.ruling().map_or("-", |ruling| ruling.name());
                format!("{} {} {} {ruling}", found.position + 1, technique.name(), it.test)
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
        let study = Study { projects: vec![toy::project("a'; --", &first), toy::with_misses("b", &second)] };
        for at in 0..first.len() {
            // A writer for each step, as after an interruption.
            let mut writer = Writer::open(&path).unwrap();
            study.projects.iter().for_each(|project| writer.append(project, at).unwrap());
        }
        export(&open(&path).unwrap(), &copy).unwrap();
        for file in [&path, &copy] {
            prop_assert!(open(file).unwrap() == study);
            prop_assert_eq!(lines(file, SELECTIONS), derived_selections(&study));
            prop_assert_eq!(lines(file, MISSES), derived_misses(&study.projects[1]));
        }
        let unknown = "SELECT DISTINCT project || position FROM counts WHERE selected IS NULL";
        prop_assert_eq!(lines(&path, unknown).len(), first.iter().chain(&second).filter(|world| !world.builds).count());
    }

    #[test]
    fn a_study_without_source_holds_none_in_any_byte(history in toy::histories()) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("study.db");
        let mut study = Study { projects: vec![toy::with_misses("toy", &history)] };
        let is_private = || fs::read(&path).unwrap().windows(7).any(|bytes| bytes == b"private");
        export(&study, &path).unwrap();
        prop_assert!(is_private());
        let before = derived_selections(&study);
        study.projects[0].remove_source();
        export(&study, &path).unwrap();
        prop_assert!(!is_private());
        prop_assert_eq!(derived_selections(&open(&path).unwrap()), before);
    }
}

/// The demo as format version 1 stored it. Every release must read it.
fn write_frozen_demo(path: &Path) {
    let frozen = include_bytes!("../../tests/fixtures/format-1.db.zst");
    fs::write(path, zstd::decode_all(&frozen[..]).unwrap()).unwrap();
}

/// For tests that need real data that never changes.
pub fn frozen_demo() -> Study {
    let file = tempfile::NamedTempFile::new().unwrap();
    write_frozen_demo(file.path());
    open(file.path()).unwrap()
}

#[test]
fn a_study_of_format_version_1_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.db");
    write_frozen_demo(&path);
    let stored = lines(&path, SELECTIONS);
    let study = open(&path).unwrap();
    assert_eq!((study.projects[0].revisions.len(), stored.len()), (40, 3258));
    let mut derived = derived_selections(&study);
    derived.retain(|line| line.contains(" file ") || line.contains(" method "));
    assert_eq!(derived, stored);
    assert_eq!(study.projects[0].revisions[1].subject.as_deref(), Some("Round half cents to even"));
}

#[test]
fn a_study_of_any_format_version_stays_whole_when_it_is_written_to() {
    for version in 1..=4 {
        let file = tempfile::NamedTempFile::new().unwrap();
        let frozen =
            format!("{}/tests/fixtures/format-{version}.db.zst", env!("CARGO_MANIFEST_DIR"));
        fs::write(file.path(), zstd::decode_all(&fs::read(frozen).unwrap()[..]).unwrap()).unwrap();
        let runs = "SELECT concat_ws(' ', project, position, suite, test, outcome, duration_ms, cases) FROM runs ORDER BY 1";
        let (mut expected, runs_before) = (open(file.path()).unwrap(), lines(file.path(), runs));
        let added = expected.projects.push_mut(toy::releases("added", 1, 1));
        Writer::open(file.path()).unwrap().append(added, 0).unwrap();
        assert!(open(file.path()).unwrap() == expected, "version {version}");
        assert_eq!(lines(file.path(), runs), runs_before);
        assert_eq!(lines(file.path(), SELECTIONS), derived_selections(&expected));
    }
}

fn thawed(frozen: &[u8]) -> Study {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), zstd::decode_all(frozen).unwrap()).unwrap();
    open(file.path()).unwrap()
}

#[test]
fn a_study_of_format_version_4_opens_whole() {
    let study = thawed(include_bytes!("../../tests/fixtures/format-4.db.zst"));
    let selections = derived_selections(&study);
    let count = |technique| selections.iter().filter(|line| line.contains(technique)).count();
    assert_eq!([" file ", " method ", " ci "].map(count), [345, 279, 1]);
    let [collected, imported] = [0, 1].map(|index| &study.projects[index].suites[0]);
    assert_eq!(
        (collected.audits.len(), collected.reruns[&2].len(), imported.retries[&0].len()),
        (2, 278, 1)
    );
}

#[test]
fn a_study_of_format_version_3_opens_whole() {
    let study = thawed(include_bytes!("../../tests/fixtures/format-3.db.zst"));
    let (project, pool) = (&study.projects[0], &study.projects[0].suites[0]);
    assert!(project.is_of_versions() && project.revisions.iter().all(|it| it.analysis.is_some()));
    assert_eq!(pool.audits.values().map(|audit| audit.runs.len()).sum::<usize>(), 799);
    let series = crate::measure::Series::of(project, pool, &[].into());
    assert_eq!(series.selections(crate::select::Technique::Edge), Some(15_568));
}

#[test]
fn a_study_of_format_version_2_opens_whole() {
    let study = thawed(include_bytes!("../../tests/fixtures/format-2.db.zst"));
    let cohorts = &study.projects[0].suites[0].cohorts;
    let count =
        |each: fn(&crate::study::Cohort) -> usize| cohorts.values().map(each).sum::<usize>();
    assert_eq!(
        [count(|it| it.classes.len()), count(|it| it.trials.len()), count(|it| it.repairs.len())],
        [392, 55, 24]
    );
    let first = crate::measure::Losses::of(&cohorts[&0], &cohorts[&0].trials[&1]).all;
    assert_eq!((first.tests, first.broken, first.failing), (85, 10, 8));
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
    ];
    expected.sort_unstable();
    assert_eq!(lines(&path, sql), expected);
}
