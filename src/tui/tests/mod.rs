//! Tests that drive the explorer with events and read its frames. This file holds their helpers.

mod appearance;
mod background;
mod finder;
mod input;
mod prompt;
mod random_use;
mod scope;
mod summary;
mod talk;
mod why;

use std::time::Instant;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::app::App;
use super::effect::Effect;
use super::event_queue::EventQueue;
use super::{LaunchOptions, Place, Settings, Talk, frame};
use crate::report::{
    Analysis, Link, Narrowed, PageArgument, Query, Route, STANDARD_TECHNIQUES, Screen, pages,
    with_standard_techniques,
};
use crate::store::tests::frozen_demo;
use crate::study::{Named, Study, toy};

fn launch_options() -> LaunchOptions {
    LaunchOptions {
        origin: "demo.db".into(),
        command: vec!["rtscope".into()],
        settings: Settings::default(),
        mouse: true,
        ascii: false,
        colour: true,
    }
}

/// Analyses a study and leaks both, so that a test need not hold them.
fn analysed(study: Study) -> &'static Analysis<'static> {
    let study = with_standard_techniques(study);
    Box::leak(Box::new(Analysis::new(Box::leak(Box::new(study)), Narrowed::default()).unwrap()))
}

fn open(analysis: &'static Analysis<'static>, launch_options: LaunchOptions) -> App<'static> {
    let query = Query::new(analysis, STANDARD_TECHNIQUES.to_vec(), [].into());
    App::new(&query, &first_place(), Talk::default(), launch_options)
}

fn first_place() -> Place {
    place_of(Screen::Overview.views()[0].route)
}

fn place_of(route: Route) -> Place {
    Place { link: Link { route, ..Link::default() }, ..Place::default() }
}

/// Handles the events, running every background job on the code location. Returns the last effect.
fn handle(app: &mut App, events: impl IntoIterator<Item = Event>) -> Option<Effect> {
    let mut queue = EventQueue::default();
    for event in events {
        queue.add(event);
    }
    std::iter::from_fn(|| queue.process(app, &|job| job(), Instant::now())).last()
}

fn demo(launch_options: LaunchOptions) -> App<'static> {
    thread_local!(static DEMO: &'static Analysis<'static> = analysed(frozen_demo()));
    open(DEMO.with(|demo| *demo), launch_options)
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

/// Presses each key, and returns the effect of the last.
fn press(app: &mut App, keys: &str) -> Option<Effect> {
    let mut effect = None;
    for character in keys.chars() {
        effect = handle(app, [key(character)]);
    }
    effect
}

fn paint(app: &mut App, width: u16, height: u16) -> Buffer {
    handle(app, []);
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

fn pressed(keys: &str) -> App<'static> {
    let mut app = demo(launch_options());
    press(&mut app, keys);
    app
}

fn after(keys: &str) -> String {
    screen(&mut pressed(keys))
}

/// Names every view, with the keys that lead there.
fn views() -> Vec<(String, String)> {
    let mut all: Vec<(String, String)> = Vec::new();
    for (screen, digit) in Screen::ALL.iter().zip(["", "2", "3", "4", "5", "6", "7", "8", "9"]) {
        for (nth, view) in screen.views().iter().enumerate() {
            let name = format!("{}_{}", screen.name(), view.label.to_lowercase().replace(' ', "_"));
            all.push((name, format!("{digit}{}", "v".repeat(nth))));
        }
    }
    all
}

/// Names every view, and each further state that has a layout of its own, with the keys that lead there.
fn states() -> Vec<(String, String)> {
    let mut all = views();
    let further = [
        ("answer_table", "c"),
        ("published", "vvP"),
        ("published_chart", "vvPc"),
        ("ratio_parts", "vv\n"),
        ("explanation", "vvx"),
        ("export", "e"),
        ("commit_where_techniques_disagree", "2/InvoiceT\n"),
        ("why_zoomed_on_a_skipped_test", "2G\n"),
        ("changes", ":19\n\t\t"),
        ("broken_build", ":28\n"),
        ("test_history", "2H"),
        ("uses", "2d"),
        ("users", "fmoney\n"),
        ("hot_spots_switched", "4vvvc"),
        ("clusters_looser", "s5--"),
        ("help", "?"),
        ("keys", "?\t"),
        ("finder", "fledger"),
        ("narrowed", "R2..30\n2Xn"),
        ("ignoring_harness", ":37\nijjj "),
        ("prompt", ":round"),
    ];
    all.extend(further.map(|(name, keys)| (name.into(), keys.into())));
    all
}
