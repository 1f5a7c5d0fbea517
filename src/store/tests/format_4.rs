//! Studies of format version 4 open whole, and stay whole when they get the current format.

use std::fs;

use super::{
    SELECTIONS, assert_stays_whole_when_written_to, derived_selections, error_of, execute, fixture,
    lines, open_fixture, version,
};
use crate::measure::{BreakageByClass, Series};
use crate::select::Technique;
use crate::store::{Additions, Writer, open};
use crate::study::{Position, ReleaseTests, toy};

#[test]
fn the_demo_opens_whole_and_is_known_to_be_made_for_teaching() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), fixture("format-4-demo")).unwrap();
    let study = open(file.path()).unwrap();
    let mut stored = lines(file.path(), SELECTIONS);
    let mut derived = derived_selections(&study);
    derived.retain(|line| {
        line.split(' ').any(|word| ["file", "method", "block", "edge"].contains(&word))
    });
    assert_eq!(derived, stored);
    stored.retain(|line| line.contains(" file ") || line.contains(" method "));
    let demo = &study.projects[0];
    assert_eq!((demo.revisions.len(), stored.len()), (40, 3258));
    assert_eq!(demo.revisions[1].subject.as_deref(), Some("Round half cents to even"));
    assert!(demo.is_for_teaching);
    assert!(demo.suites.iter().all(|suite| suite.recorded == 40));
}

#[test]
fn audits_reruns_and_imports_open_whole() {
    let study = open_fixture("format-4");
    let selections = derived_selections(&study);
    let count = |technique| selections.iter().filter(|line| line.contains(technique)).count();
    assert_eq!([" file ", " method ", " ci "].map(count), [345, 279, 1]);
    let [collected, imported] = [0, 1].map(|index| &study.projects[index].suites[0]);
    assert_eq!(
        (
            collected.audits.len(),
            collected.reruns[&Position::new(2)].len(),
            imported.retries[&Position::FIRST].len()
        ),
        (2, 278, 1)
    );
    assert!(study.projects.iter().all(|project| !project.is_for_teaching));
}

#[test]
fn versions_of_a_program_open_whole() {
    let study = open_fixture("format-4-versions");
    let (project, pool) = (&study.projects[0], &study.projects[0].suites[0]);
    assert!(project.is_of_variants() && project.revisions.iter().all(|it| it.analysis.is_some()));
    assert_eq!(pool.audits.values().map(|audit| audit.runs.len()).sum::<usize>(), 799);
    assert_eq!(Series::of(project, pool, &[].into()).selections(Technique::EDGE), Some(15_568));
}

#[test]
fn releases_open_whole() {
    let study = open_fixture("format-4-releases");
    let tests_by_release = &study.projects[0].suites[0].tests_by_release;
    let count =
        |each: fn(&ReleaseTests) -> usize| tests_by_release.values().map(each).sum::<usize>();
    assert_eq!(
        [
            count(|it| it.classes.len()),
            count(|it| it.cross_runs.len()),
            count(|it| it.repairs.len())
        ],
        [392, 55, 24]
    );
    let first = BreakageByClass::of(
        &tests_by_release[&Position::FIRST],
        &tests_by_release[&Position::FIRST].cross_runs[&Position::new(1)],
    )
    .all;
    assert_eq!((first.tests, first.broken, first.failing), (85, 10, 8));
}

#[test]
fn a_real_history_with_generated_suites_opens_whole() {
    let study = open_fixture("format-4-dbcp");
    let project = &study.projects[0];
    let built = project.revisions.iter().filter(|revision| revision.built).count();
    assert_eq!((project.revisions.len(), built), (100, 99));
    let tests = project.suites.iter().map(|suite| suite.tests.at(Position::new(99)).count());
    assert_eq!(tests.collect::<Vec<_>>(), [29, 310, 310]);
}

#[test]
fn the_fixtures_stay_whole_when_they_are_written_to() {
    for name in
        ["format-4", "format-4-dbcp", "format-4-demo", "format-4-releases", "format-4-versions"]
    {
        assert_stays_whole_when_written_to(name, &fixture(name));
    }
}

#[test]
fn damage_that_can_be_seen_gets_no_checksum() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), fixture("format-4-demo")).unwrap();
    execute(file.path(), "UPDATE body SET packed = x'00'");
    let mut writer = Writer::open(file.path()).unwrap();
    assert!(
        error_of(writer.append(&toy::releases("added", 1, 1), Position::FIRST)).contains("damaged")
    );
    assert_eq!(version(file.path()), "4");
    assert!(error_of(Additions::read(file.path())).contains("damaged"));
}
