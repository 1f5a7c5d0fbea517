//! Editing the text of a prompt.

use ratatui::style::Modifier;

use super::*;

fn control(letter: char) -> Event {
    Event::Key(KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL))
}

fn special(code: KeyCode) -> Event {
    Event::Key(code.into())
}

/// Returns the footer, with brackets around the cell that is drawn as the cursor.
fn footer(app: &mut App) -> String {
    let buffer = paint(app, 80, 24);
    let mut footer = String::new();
    for x in 0..80 {
        let cell = &buffer[(x, 23)];
        if cell.modifier.contains(Modifier::REVERSED) {
            footer.push_str(&format!("[{}]", cell.symbol()));
        } else {
            footer.push_str(cell.symbol());
        }
    }
    footer.trim().to_owned()
}

#[test]
fn each_editing_key_acts_at_the_cursor() {
    let app = &mut pressed("2/one two café");
    for (event, expected) in [
        (special(KeyCode::Left), "one two caf[é]"),
        (key('x'), "one two cafx[é]"),
        (special(KeyCode::Backspace), "one two caf[é]"),
        (special(KeyCode::Home), "[o]ne two café"),
        (special(KeyCode::Backspace), "[o]ne two café"),
        (special(KeyCode::Right), "o[n]e two café"),
        (special(KeyCode::Delete), "o[e] two café"),
        (special(KeyCode::End), "oe two café[ ]"),
        (control('w'), "oe two [ ]"),
        (control('a'), "[o]e two"),
        (Event::Paste("né \nignored".into()), "né [o]e two"),
        (control('u'), "[o]e two"),
        (special(KeyCode::Right), "o[e] two"),
        (control('k'), "o[ ]"),
        (control('a'), "[o]"),
        (control('e'), "o[ ]"),
        (control('h'), "[ ]"),
    ] {
        handle(app, [event.clone()]);
        assert_eq!(footer(app), format!("Filter: {expected}"), "after {event:?}");
    }
}

#[test]
fn up_and_down_move_in_the_filtered_list_and_only_a_change_of_text_filters_anew() {
    let app = &mut pressed("2/test");
    for (code, expected) in [
        (KeyCode::Down, "/test  2/"),
        (KeyCode::Down, "/test  3/"),
        (KeyCode::Up, "/test  2/"),
        (KeyCode::Left, "/test  2/"),
        (KeyCode::Delete, "/tes  1/"),
    ] {
        handle(app, [special(code)]);
        let shown = screen(app);
        assert!(shown.contains(expected), "{code:?} should show {expected:?}:\n{shown}");
    }
}

#[test]
fn control_characters_are_shown_and_not_passed_on() {
    let app = &mut pressed("2/");
    handle(app, [Event::Paste("a\x1b[31m".into()), key('\u{202e}')]);
    assert_eq!(footer(app), r"Filter: a\u{1b}[31m\u{202e}[ ]");
    handle(app, [special(KeyCode::Home), special(KeyCode::Right)]);
    assert_eq!(footer(app), r"Filter: a[\]u{1b}[31m\u{202e}");
}

#[test]
fn a_long_text_scrolls_so_that_the_cursor_stays_in_view() {
    let app = &mut pressed("2/");
    handle(app, [Event::Paste(format!("first{}last", "語".repeat(100)))]);
    assert!(footer(app).ends_with("last[ ]"), "{}", footer(app));
    handle(app, [special(KeyCode::Home)]);
    assert!(footer(app).starts_with("Filter: [f]irst語"), "{}", footer(app));
}
