//! What the views look like, at every size and on every kind of study.

use ratatui::style::Color;

use super::*;
use crate::study::Position;

#[test]
fn screens_look_as_they_did() {
    for (name, keys) in states() {
        insta::assert_snapshot!(name, after(&keys));
    }
    for (name, keys) in [
        ("overview", ""),
        ("commits", "2"),
        ("compare", "3"),
        ("clusters", "s5"),
        ("fragility", "6"),
    ] {
        insta::assert_snapshot!(format!("{name}_large"), text(&paint(&mut pressed(keys), 160, 48)));
        insta::assert_snapshot!(format!("{name}_small"), text(&paint(&mut pressed(keys), 40, 10)));
    }
}

#[test]
fn every_screen_draws_at_every_size_with_its_name_in_view() {
    for (name, keys) in states() {
        let app = &mut pressed(&keys);
        let tiny = [0, 1, 2, 4, 8, 11].into_iter().flat_map(|w| [0, 1, 2, 3, 5, 7].map(|h| (w, h)));
        let odd = [(0, 24), (3, 24), (19, 9), (31, 23), (45, 6), (79, 23), (81, 3), (200, 33)];
        for (width, height) in tiny.chain(odd) {
            let shown = text(&paint(app, width, height));
            assert!(
                width < 8 || height < 2 || shown.contains("rtscope"),
                "{name} at {width}x{height}"
            );
        }
    }
}

#[test]
fn ascii_mode_and_no_colour_hold_on_every_screen() {
    for (name, keys) in states() {
        let mut app = demo(LaunchOptions { ascii: true, colour: false, ..launch_options() });
        press(&mut app, &keys);
        let plain = paint(&mut app, 80, 24);
        assert!(
            plain.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
        );
        let unknown = |screen: &str| screen.matches('?').count();
        assert!(
            text(&plain).is_ascii() && unknown(&text(&plain)) == unknown(&after(&keys)),
            "{name}"
        );
    }
}

fn twenty_releases(launch_options: LaunchOptions, keys: &str) -> App<'static> {
    let mut app =
        open(analysed(Study { projects: vec![toy::releases("toy", 20, 1)] }), launch_options);
    press(&mut app, keys);
    app
}

#[test]
fn twenty_releases_are_all_reached_and_a_cell_leads_to_the_change_behind_it() {
    let plain = || LaunchOptions { colour: false, ..launch_options() };
    for (nth, view) in Screen::Fragility.views().iter().enumerate() {
        let shown = screen(&mut twenty_releases(plain(), &format!("6{}", "v".repeat(nth))));
        insta::assert_snapshot!(format!("releases_{}", view.label.to_lowercase()), shown);
    }
    let app = &mut twenty_releases(plain(), "6");
    let (large, top) = (text(&paint(app, 160, 48)), screen(app));
    let bottom = screen(&mut twenty_releases(plain(), "6G"));
    for source in (0..19).map(|at| format!("{}.{}", 1 + at / 12, at % 12)) {
        let has_row =
            |shown: &str| shown.lines().any(|line| line.split_whitespace().nth(1) == Some(&source));
        assert!(has_row(&large), "{source} in\n{large}");
        assert!(has_row(&top) || has_row(&bottom), "{source} in\n{top}{bottom}");
    }
    press(app, "llllllllllll");
    for expected in ["Classes, 1.0 → 2.1", "Broken tests, 1.0 → 2.1", "() was removed"] {
        press(app, "\n");
        assert!(screen(app).contains(expected), "{expected} in\n{}", screen(app));
    }
    assert!(screen(app).contains("cannot find symbol"));
}

#[test]
fn the_safety_screen_leads_from_a_miss_to_its_commit_and_test() {
    use crate::study::{Audit, MissKind, MissRecheck, Outcome, Reruns, Run};
    assert!(after("8").contains("not audited"));
    let mut study = frozen_demo();
    let suite = &mut study.projects[0].suites[0];
    suite.audits.extend(Position::range(1..20).map(|at| (at, Audit::default())));
    let (test, run) =
        suite.tests.at(Position::new(19)).find(|(test, _)| test.ends_with("MoneyTest")).unwrap();
    let [before, after] = [0, 5].map(|failures| Reruns { runs: 5, failures });
    let audit = Audit {
        runs: [(test.clone(), Run { outcome: Outcome::TimedOut, ..run.run() })].into(),
        rechecks: [(test.clone(), MissRecheck { miss_kind: MissKind::Real, before, after })].into(),
    };
    suite.audits.insert(Position::new(19), audit);
    let app = &mut open(analysed(study), launch_options());
    for (nth, view) in Screen::Safety.views().iter().enumerate() {
        press(app, if nth == 0 { "8" } else { "v" });
        insta::assert_snapshot!(format!("audited_{}", view.label.to_lowercase()), screen(app));
    }
    press(app, "vv\n");
    let shown = screen(app);
    assert!(
        [" 20/40 ", "Why MoneyTest", "A real miss"].iter().all(|expected| shown.contains(expected)),
        "{shown}"
    );
}

#[test]
fn a_long_history_shows_the_stretch_around_the_commit() {
    let mut study = frozen_demo();
    let project = &mut study.projects[0];
    let last = project.revisions[39].clone();
    project.revisions.extend(
        Position::range(40..5000)
            .map(|at| crate::study::Revision { baseline: Some(at - 1), ..last.clone() }),
    );
    project.suites.truncate(1);
    project.suites[0].recorded = 5000;
    let app = &mut open(analysed(study), launch_options());
    assert!(screen(app).contains(" 5000 "));
    press(app, ":2500\n");
    let shown = screen(app);
    assert!(["← 2465 ", "▲ 2500 ", " 2535 →"].iter().all(|label| shown.contains(label)), "{shown}");
}

#[test]
fn every_screen_is_sound_on_each_kind_of_import() {
    for (kind, study) in crate::import::tests::studies() {
        let analysis = analysed(study);
        let screen_after = |keys: &str| {
            let query = Query::new(analysis, analysis.techniques.clone(), [].into());
            let mut app = App::new(&query, &first_place(), Talk::default(), launch_options());
            press(&mut app, keys);
            screen(&mut app)
        };
        for (name, keys) in states() {
            for more in ["", "t", "\n\n", "tj\n\n"] {
                assert!(
                    screen_after(&format!("{keys}{more}")).contains("rtscope"),
                    "{kind} {name}"
                );
            }
        }
        insta::assert_snapshot!(
            format!("imported_{kind}"),
            ["", "2", "3", "4", "7"].map(screen_after).concat()
        );
    }
}
