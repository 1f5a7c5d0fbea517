//! A study of format version 5, as rtscope 0.2.0 wrote it, opens whole.
//!
//! If a change to the schema or to a packed type fails these tests, it needs a new format version.

use std::fs;

use super::{assert_stays_whole_when_written_to, fixture, lines, open_fixture, view_rows};
use crate::report::{CommitReport, Format};
use crate::select::{Ignored, Technique};
use crate::store::{export, open};
use crate::study::{Position, Suite};

#[test]
fn the_fixture_has_rows_in_every_table() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), fixture("format-5")).unwrap();
    let tables = lines(file.path(), "SELECT name FROM sqlite_schema WHERE type = 'table'");
    assert_eq!(tables.len(), 34);
    for table in tables {
        assert_eq!(lines(file.path(), &format!("SELECT 'a row' FROM {table} LIMIT 1")), ["a row"]);
    }
}

/// An export derives selections, misses and fragility anew, from the packed programs and traces.
#[test]
fn its_records_still_give_the_rows_of_its_views() {
    let folder = tempfile::tempdir().unwrap();
    let (path, copy) = (folder.path().join("study.db"), folder.path().join("copy.db"));
    fs::write(&path, fixture("format-5")).unwrap();
    export(&open(&path).unwrap(), &copy).unwrap();
    assert!(view_rows(&copy) == view_rows(&path));
}

#[test]
fn what_no_view_shows_opens_whole_too() {
    let study = open_fixture("format-5");
    let suites = || study.projects.iter().flat_map(|project| &project.suites);
    let count = |each: fn(&Suite) -> usize| suites().map(each).sum::<usize>();
    assert_eq!([count(|it| it.call_paths.len()), count(|it| it.own_runs.len())], [350, 4]);

    let demo = &study.projects[0];
    assert!(demo.is_for_teaching && demo.settings.is_some());
    let (mwt, ignored) = (&demo.suites[0], Ignored::new());
    let report = CommitReport::new(demo, mwt, Position::new(1), Technique::METHOD, &ignored);
    let mut reasons = CommitReport::reasons_table();
    for selection in report.test_selections() {
        report.add_reasons(&mut reasons, selection, Technique::METHOD);
    }
    let call_path = "MoneyTest.roundsToTheNearestCent (MoneyTest.java:28) > \
        Money.percent (Money.java:61) > Money.round(long) (Money.java:110)";
    assert!(reasons.formatted(Format::Csv).contains(call_path));
}

#[test]
fn it_stays_whole_when_it_is_written_to() {
    assert_stays_whole_when_written_to("format-5", &fixture("format-5"));
}
