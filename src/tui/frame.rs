//! Draws what every screen has, around the screen itself.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use super::app::App;
use super::ascii;
use super::canvas::{Canvas, Target, Targets, padded};
use super::keys::{self, Action};
use super::screens::{Hint, ScreenId};
use crate::report::Tone;
use crate::text;

/// With less room than this, a screen shows one pane at a time.
const COMPLETE: (u16, u16) = (80, 24);
const MAX_PROJECT_WIDTH: usize = 20;

pub fn draw(app: &mut App<'_>, buffer: &mut Buffer) {
    let area = buffer.area;
    let theme = app.theme.of(app.choice.suite());
    let canvas = &mut Canvas { buffer, theme, targets: Targets::default() };
    let [top, body, bottom] = area.layout(&Layout::vertical([Length(1), Fill(1), Length(1)]));
    let is_small = area.width < COMPLETE.0 || area.height < COMPLETE.1;

    header(app, canvas, top);
    app.screens.current().draw(canvas, body, &app.choice, is_small);
    if let Some(popup) = &mut app.popup {
        canvas.target(area, Target::Action(Action::Back));
        popup.draw(canvas, body, &app.choice);
    }
    footer(app, canvas, padded(bottom));

    app.targets = std::mem::take(&mut canvas.targets);
    if app.ascii {
        ascii::simplify(buffer);
    }
}

/// Draws `line` at the left of `area`, makes it clickable, and leaves the rest in `area`.
fn put(canvas: &mut Canvas<'_>, area: &mut Rect, line: Line<'_>, action: Option<Action>) {
    let [own, rest] = area.layout(&Layout::horizontal([Length(line.width() as u16), Fill(1)]));
    canvas.line(own, line);
    action.inspect(|action| canvas.target(own, Target::Action(*action)));
    *area = rest;
}

fn header(app: &App<'_>, canvas: &mut Canvas<'_>, mut area: Rect) {
    let choice = &app.choice;
    put(canvas, &mut area, canvas.span(Tone::Selected, " rtscope  ").into(), None);
    let project = canvas.cut(Tone::Strong, &choice.project().name, MAX_PROJECT_WIDTH);
    put(canvas, &mut area, vec![project, "  ".into()].into(), Some(Action::Project));
    for &screen in ScreenId::ALL {
        let action = Action::Show(screen);
        let label = format!("{} {screen:?}", keys::key_for(action));
        let tab = match screen == app.screens.shown {
            true => canvas.span(Tone::Selected, format!("[{label}]")),
            false => canvas.span(Tone::Plain, format!(" {label} ")),
        };
        put(canvas, &mut area, tab.into(), Some(action));
    }

    let area = padded(area);
    let ignored: Vec<&str> = choice.ignored().iter().map(|cause| cause.name()).collect();
    let (tone, status) = match ignored.is_empty() {
        true => (Tone::Quiet, text::printable(&app.origin).into_owned()),
        false => (Tone::Problem, format!("ignoring {}", ignored.join(", "))),
    };
    let status = canvas.span(tone, text::cut_middle(&status, area.width.into()));
    canvas.line(area, status.into_right_aligned_line());
}

fn footer(app: &mut App<'_>, canvas: &mut Canvas<'_>, mut area: Rect) {
    if let Some(prompt) = &app.prompt {
        return prompt.draw(canvas, area);
    }
    if let Some(notice) = &app.notice {
        return canvas.line(area, canvas.cut(Tone::Strong, notice, area.width.into()));
    }
    let (mut hints, last): (Vec<Hint>, &[Hint]) = match &app.popup {
        Some(popup) => (popup.hints(), &[(&[Action::Back], "close")]),
        None => (
            app.screens.current().hints(&app.choice),
            &[(&[Action::Help], "help"), (&[Action::Quit], "quit")],
        ),
    };
    let line = |canvas: &Canvas<'_>, (actions, label): &Hint| {
        let names: Vec<&str> = actions.iter().map(|action| keys::key_for(*action)).collect();
        let label = canvas.span(Tone::Quiet, format!(" {label}  "));
        Line::from(vec![canvas.span(Tone::Strong, names.join(" ")), label])
    };
    // The later a hint comes, the less it matters; the way to the help always stays.
    let width = |hints: &[Hint]| hints.iter().map(|hint| line(canvas, hint).width()).sum::<usize>();
    while width(&hints) + width(last) > usize::from(area.width) + 2 && hints.pop().is_some() {}
    for hint in hints.iter().chain(last) {
        put(canvas, &mut area, line(canvas, hint), hint.0.last().copied());
    }
}
