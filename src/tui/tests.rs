use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

use super::app::{App, Effect};
use super::{Start, frame};
use crate::select::Technique;
use crate::store::tests::first_release_study;
use crate::study::{Study, Suite, toy};

fn start() -> Start {
    Start {
        origin: "demo.db".into(),
        project: None,
        suite: None,
        technique: Technique::File,
        ignored: [].into(),
        mouse: true,
        ascii: false,
        colour: true,
    }
}

fn key(character: char) -> Event {
    Event::Key(KeyEvent::from(match character {
        '\n' => KeyCode::Enter,
        '\t' => KeyCode::Tab,
        '\x1b' => KeyCode::Esc,
        '\x7f' => KeyCode::Backspace,
        '⇟' => KeyCode::PageDown,
        other => KeyCode::Char(other),
    }))
}

fn mouse(kind: MouseEventKind, column: u16, row: u16) -> Event {
    Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })
}

/// The effect of the last key.
fn press(app: &mut App, keys: &str) -> Option<Effect> {
    keys.chars().fold(None, |_, character| app.handle(&key(character)))
}

fn paint(app: &mut App, width: u16, height: u16) -> Buffer {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    frame::draw(app, &mut buffer);
    buffer
}

fn text(buffer: &Buffer) -> String {
    let rows = buffer.content.chunks(usize::from(buffer.area.width).max(1));
    let lines = rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>());
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

fn screen(app: &mut App) -> String {
    text(&paint(app, 80, 24))
}

fn after(keys: &str) -> String {
    let study = first_release_study();
    let mut app = App::new(&study, start()).unwrap();
    press(&mut app, keys);
    screen(&mut app)
}

/// A screen for each state that has a layout of its own.
const STATES: [(&str, &str); 10] = [
    ("overview", ""),
    ("overview_findings", "jl\t"),
    ("commits", "2"),
    ("commits_where_techniques_disagree", "2/InvoiceT\n"),
    ("why_zoomed_on_a_skipped_test", "2G\n"),
    ("changes", ":19\n\t\t"),
    ("broken_build", ":28\n"),
    ("help", "?"),
    ("ignoring_harness", ":37\nijjj "),
    ("prompt", ":round"),
];

#[test]
fn screens_look_as_they_did() {
    for (name, keys) in STATES {
        insta::assert_snapshot!(name, after(keys));
    }
    let study = first_release_study();
    let mut app = App::new(&study, start()).unwrap();
    press(&mut app, "2");
    insta::assert_snapshot!("commits_large", text(&paint(&mut app, 140, 40)));
    insta::assert_snapshot!("commits_small", text(&paint(&mut app, 40, 10)));
}

#[test]
fn every_screen_draws_at_every_size_with_its_name_in_view() {
    let study = first_release_study();
    for (name, keys) in STATES {
        let mut app = App::new(&study, start()).unwrap();
        press(&mut app, keys);
        for width in (0..32).chain([45, 79, 80, 81, 300]) {
            for height in (0..8).chain([23, 24, 25, 90]) {
                let shown = text(&paint(&mut app, width, height));
                assert!(
                    width < 8 || height < 2 || shown.contains("rtscope"),
                    "{name} at {width}x{height}"
                );
            }
        }
    }
}

#[test]
fn ascii_mode_and_no_colour_hold_on_every_screen() {
    let study = first_release_study();
    for (name, keys) in STATES {
        let mut app = App::new(&study, Start { ascii: true, colour: false, ..start() }).unwrap();
        press(&mut app, keys);
        let plain = paint(&mut app, 80, 24);
        assert!(
            plain.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
        );
        let unknown = |screen: &str| screen.matches('?').count();
        assert!(
            text(&plain).is_ascii() && unknown(&text(&plain)) == unknown(&after(keys)),
            "{name}"
        );
    }
}

#[test]
fn keys_lead_where_the_help_says() {
    for (keys, expected) in [
        ("\n", " 2/40 "),
        ("2]]", " 4/40 "),
        ("2[[[", " 1/40 "),
        ("2}", " 4/40 "),
        ("2{", "No further commit selects"),
        (":dutch\n", " 15/40 "),
        (":50798b\n", " 40/40 "),
        (":41\n", "No commit matches \"41\"."),
        ("2t", "Tests, mwt, method"),
        ("j\n", "Tests, mwt, method"),
        ("2/ratesx\x7f\n", "1/1  /rates"),
        ("2/zzz\n", "No test passes the filter"),
        ("2/zzz\n\x1b", "1/12"),
        ("2\t\t\n", "Tests of Money"),
        ("2/ledger\n\n]]]", "Why LedgerTest"),
        ("2\n\x1b\x1b\x1b\x1b", "[1 Overview]"),
    ] {
        let shown = after(keys);
        assert!(shown.contains(expected), "{keys:?} should show {expected:?}:\n{shown}");
    }
}

#[test]
fn some_keys_reach_the_terminal_unless_they_are_being_typed() {
    let study = first_release_study();
    let app = &mut App::new(&study, start()).unwrap();
    assert!(
        matches!(press(app, "2y"), Some(Effect::Copy(text)) if text.contains("method  selected"))
    );
    assert_eq!(press(app, "m"), Some(Effect::Mouse(false)));
    assert_eq!(press(app, "/q"), None);
    let interrupt = Event::Key(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL));
    assert_eq!(app.handle(&interrupt), Some(Effect::Quit));
    assert_eq!(press(app, "\x1bq"), Some(Effect::Quit));
}

#[test]
fn the_mouse_reaches_tabs_commits_and_rows() {
    let study = first_release_study();
    let app = &mut App::new(&study, start()).unwrap();
    let mut click = |label: &str| {
        let shown = screen(app);
        let (row, line) = (0..).zip(shown.lines()).find(|(_, line)| line.contains(label)).unwrap();
        let column = line[..line.find(label).unwrap()].chars().count() as u16;
        app.handle(&mouse(MouseEventKind::Down(MouseButton::Left), column, row));
        screen(app)
    };
    assert!(click("2 Commits").contains("[2 Commits]"));
    assert!(click("MoneyTest").contains("Why MoneyTest"));
    assert!(click("×").contains(" 28/40 "));
}

fn events() -> impl Strategy<Value = Event> {
    let keys: Vec<char> = "12jkhlgG[]{}:/psti?ym a3\n\n\t\t\x1b\x7f⇟".chars().collect();
    let kinds = [MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown];
    prop_oneof![
        8 => prop::sample::select(keys).prop_map(key),
        3 => (0..2usize, 0..90u16, 0..30u16).prop_map(move |(kind, x, y)| mouse(kinds[kind], x, y)),
        1 => Just(Event::Paste("\x1b[31m é\nmore".into())),
    ]
}

proptest! {
    #![proptest_config(toy::seeded(24))]

    /// The toy projects have escape sequences in their subjects and diffs.
    #[test]
    fn random_use_never_panics_or_passes_a_control_character_on(
        history in toy::histories(),
        steps in prop::collection::vec((events(), 60..130u16, 15..40u16), 80),
    ) {
        let mut many = toy::project("a project with a very long name, 日本語", &history);
        let copies = (0..9).map(|nth| Suite { name: format!("suite\x07{nth}"), ..many.suites[0].clone() });
        many.suites.extend(copies.collect::<Vec<_>>());
        let study = Study { projects: vec![many, toy::project("one commit", &history[..1])] };
        let mut app = App::new(&study, start()).unwrap();
        for (event, width, height) in steps {
            app.handle(&event);
            let shown = text(&paint(&mut app, width, height));
            prop_assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{}", shown);
        }
    }
}
