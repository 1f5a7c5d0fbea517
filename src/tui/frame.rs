//! Draws what every screen has, around the screen itself.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::action::Action;
use super::app::App;
use super::canvas::{Canvas, Target, Targets, padded, row_of};
use super::keys::Keys;
use super::navigation::Navigation;
use super::screens::Hint;
use super::theme::Theme;
use super::{Start, ascii};
use crate::report::Screen;
use crate::report::{self, Route, Tone};
use crate::text;

/// With less room than this, a screen shows one pane at a time.
const COMPLETE: (u16, u16) = (80, 24);
const BRAND: &str = " rtscope ";
const WORKING: &str = "  Working…";

pub fn draw(app: &mut App<'_>, buffer: &mut Buffer) {
    let (area, navigation, keys) = (buffer.area, &mut app.navigation, &app.settings.keys);
    let theme = Theme::new(app.colour.then_some(&app.settings.colours))
        .of(&navigation.choice.measured().name);
    let canvas = &mut Canvas { buffer, theme, targets: Targets::default() };
    let views = u16::from(!navigation.is_at_commit() && area.height > 3);
    let [top, second, body, bottom] =
        area.layout(&Layout::vertical([Length(1), Length(views), Fill(1), Length(1)]));
    let is_small = area.width < COMPLETE.0 || area.height < COMPLETE.1;

    // What is ignored changes every figure, so it takes its room from the tabs.
    let ignoring = report::ignoring(&navigation.choice.ignored);
    let room =
        usize::from(top.width).saturating_sub(ignoring.as_ref().map_or(0, |it| it.width() + 2));
    let free =
        [screens(navigation, keys, canvas, top, room), self::views(navigation, canvas, second)];
    let origin = text::printable(&app.origin);
    let place = free
        .iter()
        .skip(ignoring.is_some().into())
        .find(|it| origin.width() + 2 <= it.width.into());
    place.inspect(|place| {
        canvas.line(
            padded(**place),
            canvas.span(Tone::Quiet, origin.clone()).into_right_aligned_line(),
        )
    });
    if let Some(ignoring) = ignoring {
        let place = padded(free[0]);
        canvas.line(
            place,
            canvas.cut(Tone::Problem, &ignoring, place.width.into()).into_right_aligned_line(),
        );
    }

    navigation.place.stage.draw(canvas, body, is_small);
    if place.is_none() {
        on_border(canvas, body, &origin);
    }
    if let Some(popup) = &mut app.popup {
        canvas.target(area, Target::Action(Action::Back));
        popup.draw(canvas, body, &navigation.choice);
    }
    let bottom = padded(bottom);
    match (&app.prompt, &app.notice, &app.popup) {
        (Some(prompt), ..) => prompt.draw(canvas, bottom),
        (_, Some(notice), _) => {
            canvas.line(bottom, canvas.cut(Tone::Strong, notice, bottom.width.into()))
        }
        (.., Some(popup)) => {
            hints(keys, canvas, bottom, popup.hints(), &[(&[Action::Back], "close")])
        }
        _ => {
            let all = navigation.place.stage.hints.clone();
            hints(
                keys,
                canvas,
                bottom,
                all,
                &[(&[Action::Help], "help"), (&[Action::Quit], "quit")],
            );
        }
    }

    if !navigation.place.stage.is_here() {
        canvas.line(bottom, canvas.span(Tone::Selected, WORKING).into_right_aligned_line());
    }

    app.targets = std::mem::take(&mut canvas.targets);
    if app.ascii {
        ascii::simplify(buffer);
    }
}

/// Until there is a study to show.
pub fn draw_reading(start: &Start, buffer: &mut Buffer) {
    let (area, theme) = (buffer.area, Theme::new(start.colour.then_some(&start.settings.colours)));
    let canvas = &mut Canvas { buffer, theme, targets: Targets::default() };
    canvas.line(row_of(area, 0), canvas.span(Tone::Selected, BRAND));
    let words = format!("Reading {}…", start.origin);
    canvas.line(padded(row_of(area, 2)), canvas.span(Tone::Quiet, words));
    let bottom = padded(row_of(area, area.height.saturating_sub(1)));
    hints(&start.settings.keys, canvas, bottom, Vec::new(), &[(&[Action::Quit], "quit")]);
    if start.ascii {
        ascii::simplify(buffer);
    }
}

/// At the right end of the first row, if that holds nothing but a border.
fn on_border(canvas: &mut Canvas<'_>, area: Rect, label: &str) {
    let label = format!(" {label} ");
    let [_, place, _] = row_of(area, 0).layout(&Layout::horizontal([
        Fill(1),
        Length(label.width() as u16),
        Length(1),
    ]));
    if place.positions().all(|at| matches!(canvas.buffer[at].symbol(), "─" | "━")) {
        let span = canvas.span(Tone::Quiet, label);
        canvas.line(place, span.style(Style::reset().patch(canvas.theme.tone(Tone::Quiet))));
    }
}

/// Draws `line` at the left of `area`, makes it clickable, and leaves the rest in `area`.
fn put(canvas: &mut Canvas<'_>, area: &mut Rect, line: Line<'_>, target: Option<Target>) {
    let [own, rest] = area.layout(&Layout::horizontal([Length(line.width() as u16), Fill(1)]));
    canvas.line(own, line);
    target.inspect(|target| canvas.target(own, *target));
    *area = rest;
}

fn tab(canvas: &Canvas<'_>, label: &str, is_shown: bool, idle: Tone) -> Line<'static> {
    match is_shown {
        true => canvas.span(Tone::Selected, format!("[{label}]")).into(),
        false => canvas.span(idle, format!(" {label} ")).into(),
    }
}

/// Returns the room that is left.
fn screens(
    navigation: &Navigation<'_>,
    keys: &Keys,
    canvas: &mut Canvas<'_>,
    mut area: Rect,
    room: usize,
) -> Rect {
    let shown = navigation.place.screen;
    let labels = |name: &dyn Fn(Screen) -> &'static str| -> Vec<String> {
        let label = |&screen: &Screen| {
            let (key, name) = (keys.first(Action::Show(screen)), text::capitalised(name(screen)));
            format!("{key} {name}").trim().to_owned()
        };
        Screen::ALL.iter().map(label).collect()
    };
    let fits = |labels: &Vec<String>| {
        BRAND.len() + labels.iter().map(|it| it.width() + 2).sum::<usize>() <= room
    };
    let only_shown = |screen: Screen| if screen == shown { screen.name() } else { "" };
    let fitting = [labels(&Screen::name), labels(&Screen::short_name)].into_iter().find(fits);
    let fitting = fitting.unwrap_or_else(|| labels(&only_shown));
    put(canvas, &mut area, canvas.span(Tone::Selected, BRAND).into(), None);
    for (&screen, label) in Screen::ALL.iter().zip(fitting) {
        let tab = tab(canvas, &label, screen == shown, Tone::Plain);
        put(canvas, &mut area, tab, Some(Target::Action(Action::Show(screen))));
    }
    area
}

/// The screen's views, or the way to a page that is none of them. Returns the room that is left.
fn views(navigation: &Navigation<'_>, canvas: &mut Canvas<'_>, mut area: Rect) -> Rect {
    let Some(shown) = navigation.place.view else {
        let steps = navigation.trail.iter().map(|(place, _)| place).chain([&navigation.place]);
        let name = |place: &super::navigation::Place<'_>| match (place.view, place.route) {
            (None, Route::Page(topic)) => text::capitalised(&topic.name.replace('-', " ")),
            (view, _) => place.screen.views()[view.unwrap_or(0)].label.into(),
        };
        let way = steps.map(name).collect::<Vec<_>>().join(" › ");
        let way = canvas.span(
            Tone::Quiet,
            format!(" {}", text::cut_middle(&way, area.width.saturating_sub(2).into())),
        );
        put(canvas, &mut area, way.into(), Some(Target::Action(Action::Back)));
        return area;
    };
    let views = navigation.place.screen.views();
    let reach = |first: &usize| {
        views[*first..=shown].iter().map(|view| view.label.len() + 2).sum::<usize>()
    };
    let first = (0..shown).find(|first| reach(first) <= area.width.into()).unwrap_or(shown);
    for (index, view) in views.iter().enumerate().skip(first) {
        put(
            canvas,
            &mut area,
            tab(canvas, view.label, index == shown, Tone::Quiet),
            Some(Target::View(index)),
        );
    }
    area
}

fn hints(
    keys: &Keys,
    canvas: &mut Canvas<'_>,
    mut area: Rect,
    mut hints: Vec<Hint>,
    last: &[Hint],
) {
    let line = |canvas: &Canvas<'_>, (actions, label): &Hint| {
        let names: Vec<&str> = actions.iter().map(|action| keys.first(*action)).collect();
        let label = canvas.span(Tone::Quiet, format!(" {label}  "));
        Line::from(vec![canvas.span(Tone::Strong, names.join(" ")), label])
    };
    hints.retain(|(actions, _)| actions.iter().all(|action| !keys.first(*action).is_empty()));
    // The later a hint comes, the less it matters; the way to the help always stays.
    let width = |hints: &[Hint]| hints.iter().map(|hint| line(canvas, hint).width()).sum::<usize>();
    while width(&hints) + width(last) > usize::from(area.width) + 2 && hints.pop().is_some() {}
    for hint in hints.iter().chain(last) {
        put(canvas, &mut area, line(canvas, hint), hint.0.last().copied().map(Target::Action));
    }
}
