//! The Why pane: its cursor, its folds, and the places that it gives to the editor.

use super::*;
use crate::report::demo_with_call_path;

/// The explorer at the demo's second commit, on a test that has a call path.
fn on_path(keys: &str) -> App<'static> {
    let mut app = open(analysed(demo_with_call_path()), launch_options());
    press(&mut app, &format!(":2\n/MoneyTest\n{keys}"));
    app
}

#[test]
fn a_small_pane_shows_each_decision_and_begins_the_first_entry() {
    let shown = screen(&mut on_path(""));
    for expected in ["file    selected", "edge    selected", "▾ Money.round(long)", "Reached by"]
    {
        assert!(shown.contains(expected), "{expected} in\n{shown}");
    }
    insta::assert_snapshot!("call_path", text(&paint(&mut on_path("\n"), 80, 32)));
}

#[test]
fn entries_fold_and_unfold_by_key_and_by_click() {
    let is_open = |keys: &str| screen(&mut on_path(keys)).contains("3 calls in java.util.stream");
    assert!(is_open("\n") && !is_open("\n\n") && is_open("\n\n\n"));
    assert!(!is_open("\njjj\n"), "Enter within an entry folds it");
    assert!(!is_open("\nz") && is_open("\nzz"));

    let app = &mut on_path("\n");
    for is_open_after in [false, true] {
        let row = screen(app).lines().position(|line| line.contains(" Money.round(long)  body"));
        handle(app, [mouse(MouseEventKind::Down(MouseButton::Left), 9, row.unwrap() as u16)]);
        assert_eq!(screen(app).contains("Reached by"), is_open_after);
    }
}

#[test]
fn the_editor_gets_the_file_and_line_under_the_cursor() {
    let place = |keys: &str| match press(&mut on_path(keys), "E") {
        Some(Effect::Edit(place)) => format!("{}:{}", place.path, place.line.unwrap()),
        _ => "nothing".into(),
    };
    assert_eq!(place(""), "src/main/java/tally/Money.java:114");
    assert_eq!(place("\njj"), "src/test/java/tally/MoneyTest.java:31");
    assert_eq!(place("\ng"), "nothing");
    assert!(after("E").contains("Why pane"));
}

#[test]
fn the_selected_pane_shows_a_technique_s_counts_whole_or_not_at_all() {
    let study = crate::store::sample(&["dbcp".into()]).unwrap();
    let analysis = Analysis::new(Box::leak(Box::new(study)), Narrowed::default()).unwrap();
    let analysis = Box::leak(Box::new(analysis));
    let query = Query::new(analysis, analysis.techniques.clone(), [].into());
    let app = &mut App::new(&query, &place_of(Route::Commit), Talk::default(), launch_options());
    press(app, ":2\n");
    // There is no room for the count of `static`, which begins with a 3, until it is in focus.
    let shown = screen(app);
    let (_, after_edge) = shown.split_once("330 254 254 254 254").expect(&shown);
    assert!(!after_edge.trim_start().starts_with('3'), "{shown}");
    press(app, "tttt");
    assert!(screen(app).contains("330 254 254 254 3"), "{}", screen(app));
}
