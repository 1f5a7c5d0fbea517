//! A study's summary gives the screens that the whole study does, and keys that need more wait.

use super::*;
use crate::store::tests::open_fixture;
use crate::store::{Writer, export, open_summary};
use crate::study::{BrokenTestPolicy, Position};

/// Presses the keys as the explorer does while it has only a summary. Returns whether one waits.
fn press_on_summary(app: &mut App, keys: &str) -> bool {
    let mut queue = EventQueue::default();
    queue.has_only_summary = true;
    keys.chars().for_each(|character| queue.add(key(character)));
    assert!(queue.process(app, &|job| job(), Instant::now()).is_none());
    queue.waits_for_study(app)
}

fn app_on<'a>(analysis: &'a Analysis<'a>) -> App<'a> {
    let query = Query::new(analysis, analysis.techniques.clone(), [].into());
    App::new(&query, &first_place(), Talk::default(), launch_options())
}

#[test]
fn the_overview_is_the_same_from_the_summary_as_from_the_whole_study() {
    // The demo has tests that stop compiling, and the fixture an imported technique.
    let demo = crate::store::sample(&["demo".into()]).unwrap();
    let mut mixed = open_fixture("format-4");
    mixed.projects.extend([toy::releases("releases", 3, 1), frozen_demo().projects.remove(0)]);
    for mut study in [demo, mixed, open_fixture("format-4-versions")] {
        let file = tempfile::NamedTempFile::new().unwrap();
        export(&study, file.path()).unwrap();
        let summary = open_summary(file.path()).unwrap().unwrap();
        for suite in study.projects.iter_mut().flat_map(|project| &mut project.suites) {
            suite.keep(BrokenTestPolicy::Throughout);
        }
        let analyses = [Analysis::of_summary(&summary), Analysis::new(&study, Narrowed::default())];
        let [quick, whole] = analyses.each_ref().map(|it| it.as_ref().unwrap());
        let (mut quick, mut whole) = (app_on(quick), app_on(whole));
        for keys in "jlcrrrt\tjct\tjlrrrtc?\x1b".chars().map(String::from) {
            assert!(!press_on_summary(&mut quick, &keys), "{keys:?}");
            press(&mut whole, &keys);
            for (width, height) in [(80, 24), (160, 48)] {
                let [quick, whole] =
                    [paint(&mut quick, width, height), paint(&mut whole, width, height)];
                assert_eq!(text(&quick), text(&whole), "{keys:?}");
            }
        }
        for keys in ["\t", "2", "\n", "f", "i", "P"] {
            assert!(press_on_summary(&mut quick, keys), "{keys:?}");
        }
    }
}

#[test]
fn a_study_has_no_summary_while_it_is_added_to() {
    let (study, file) = (frozen_demo(), tempfile::NamedTempFile::new().unwrap());
    export(&study, file.path()).unwrap();
    let mut writer = Writer::open(file.path()).unwrap();
    writer.append(&study.projects[0], Position::FIRST).unwrap();
    assert!(open_summary(file.path()).unwrap().is_none());
    writer.summarise(&study.projects[0]).unwrap();
    assert!(open_summary(file.path()).unwrap().is_some());
    crate::store::check_whole(file.path()).unwrap();
}
