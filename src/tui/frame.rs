//! Draws a whole frame: the tabs at the top, the view, any popup, and the footer.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::app::App;
use super::drawing::ascii;
use super::drawing::canvas::{Canvas, Target, Targets, padded, row_of};
use super::drawing::theme::Theme;
use super::input::action::{Action, Direction};
use super::input::hints::Hint;
use super::input::keys::Keys;
use super::launch_options::LaunchOptions;
use super::navigation::{Location, Navigation};
use super::popups::Popup;
use super::talk::{Talk, TalkState};
use super::views::Surroundings;
use super::widgets::{draw_prose, prose_height};
use crate::report::{self, Prose, Route, Screen, Tone};
use crate::study::Named;
use crate::text;

/// In a terminal that is narrower or lower than this, a view shows one pane at a time.
const FULL_LAYOUT_WIDTH: u16 = 80;
const FULL_LAYOUT_HEIGHT: u16 = 24;
const BRAND: &str = " rtscope ";
const MORE: &str = " more ›";
const WORKING: &str = "  Working…";
const QUIT_HINT: Hint = Hint::new(&[Action::Quit], "quit");
const PAUSED_HINTS: [Hint; 2] = [
    Hint::new(&[Action::Talk], "back to the talk"),
    Hint::new(&[Action::AddToTalk], "add to yours"),
];
const TALK_HINTS: [Hint; 4] = [
    Hint::new(&[Action::Across(Direction::Forward)], "next step"),
    Hint::new(&[Action::Across(Direction::Backward)], "previous"),
    Hint::new(&[Action::Open], "open"),
    Hint::new(&[Action::Back], "explore from here"),
];

pub fn draw(app: &mut App<'_>, buffer: &mut Buffer) {
    let area = buffer.area;
    let theme = Theme::new(app.options.colour.then_some(&app.options.settings.colours)).of(&app
        .navigation
        .context
        .suite_analysis()
        .name);
    let canvas = &mut Canvas { buffer, theme, targets: Targets::default() };
    let has_tabs = !app.navigation.is_at_commit() && !app.talk.is_presenting();
    let tabs_height = u16::from(has_tabs && area.height > 3);
    let narrowing = describe_narrowing(&app.navigation);
    let banner = talk_banner(&app.talk, &app.options.settings.keys);
    let rule_height = u16::from(app.talk.is_presenting());
    let banner_height = prose_height(&banner, padded(area).width).saturating_add(rule_height);
    let banner_height = banner_height.min(area.height / 3);
    let heights = [
        Length(1),
        Length(tabs_height),
        Length(u16::from(narrowing.is_some())),
        Fill(1),
        Length(banner_height),
        Length(1),
    ];
    let [screens_row, tabs_row, narrowing_row, body, banner_area, footer] =
        area.layout(&Layout::vertical(heights));
    let surroundings = Surroundings {
        is_small: area.width < FULL_LAYOUT_WIDTH || area.height < FULL_LAYOUT_HEIGHT,
        has_caption: app.talk.has_caption(),
    };

    draw_header(app, canvas, screens_row, tabs_row);
    app.navigation.location.async_view.draw(canvas, body, surroundings);
    if let Some(narrowing) = narrowing {
        let row = padded(narrowing_row);
        canvas.line(row, canvas.cut(Tone::Problem, &narrowing, row.width.into()));
        canvas.target(row, Target::Action(Action::Scope));
    }
    draw_banner(canvas, banner_area, &banner, &app.talk);
    if let Some(popup) = &mut app.popup {
        // A click beside the popup closes it.
        canvas.target(area, Target::Action(Action::Back));
        popup.draw(canvas, body.union(banner_area), &app.navigation.context);
    }
    draw_footer(app, canvas, padded(footer));

    app.targets = std::mem::take(&mut canvas.targets);
    if app.options.ascii {
        ascii::simplify(buffer);
    }
}

/// Draws the frame that is shown while the study is being read.
pub fn draw_reading(options: &LaunchOptions, buffer: &mut Buffer) {
    let area = buffer.area;
    let theme = Theme::new(options.colour.then_some(&options.settings.colours));
    let canvas = &mut Canvas { buffer, theme, targets: Targets::default() };
    canvas.line(row_of(area, 0), canvas.span(Tone::Selected, BRAND));
    let message = format!("Reading {}…", options.origin);
    canvas.line(padded(row_of(area, 2)), canvas.span(Tone::Quiet, message));
    let footer = padded(row_of(area, area.height.saturating_sub(1)));
    draw_hints(&options.settings.keys, canvas, footer, Vec::new(), &[QUIT_HINT]);
    if options.ascii {
        ascii::simplify(buffer);
    }
}

/// Draws the two rows of tabs. The study's origin stands wherever they leave room for it.
fn draw_header(app: &App<'_>, canvas: &mut Canvas<'_>, screens_row: Rect, tabs_row: Rect) {
    let navigation = &app.navigation;
    // What is ignored changes every figure, so the warning takes its room from the screens' names.
    let warning = report::ignoring(&navigation.context.ignored);
    let warning_width = warning.as_ref().map_or(0, |warning| warning.width() + 2);
    let room = usize::from(screens_row.width).saturating_sub(warning_width);
    let beside_screens =
        draw_screens(navigation, &app.options.settings.keys, canvas, screens_row, room);
    let beside_tabs = match navigation.location.tab {
        Some(tab) => draw_tabs(navigation.location.screen, tab, canvas, tabs_row),
        None => draw_trail(navigation, canvas, tabs_row),
    };
    if let Some(warning) = &warning {
        let area = padded(beside_screens);
        let span = canvas.cut(Tone::Problem, warning, area.width.into());
        canvas.line(area, span.into_right_aligned_line());
    }

    let origin = text::printable(&app.options.origin);
    let origin_fits = |area: Rect| origin.width() + 2 <= usize::from(area.width);
    let area = if warning.is_none() && origin_fits(beside_screens) {
        beside_screens
    } else if origin_fits(beside_tabs) {
        beside_tabs
    } else {
        return;
    };
    canvas.line(padded(area), canvas.span(Tone::Quiet, &origin).into_right_aligned_line());
}

/// Says which projects and commits count, unless all do.
fn describe_narrowing(navigation: &Navigation<'_>) -> Option<String> {
    let phrases = navigation.context.scope.describe(navigation.context.analysis);
    (!phrases.is_empty()).then(|| format!("Narrowed: {}", phrases.join("; ")))
}

/// Returns the words that stand under the view: the caption of a step, or the offer of the talk.
fn talk_banner(talk: &Talk, keys: &Keys) -> Prose {
    let mut banner = Prose::default();
    match talk.state {
        TalkState::Presenting => {
            for line in talk.caption().unwrap_or("…").trim().split('\n') {
                banner.say(Tone::Strong, line.trim());
            }
        }
        TalkState::Offered => {
            let (talk, help) = (keys.first(Action::Talk), keys.first(Action::Help));
            let offer =
                format!("New here? Press {talk} for a short talk, or {help} for the glossary.");
            banner.say(Tone::Selected, offer);
        }
        TalkState::NotBegun | TalkState::Paused => {}
    }
    banner
}

/// Draws the banner. A caption stands under a rule, which bears the number of the step.
fn draw_banner(canvas: &mut Canvas<'_>, area: Rect, banner: &Prose, talk: &Talk) {
    let rule_height = u16::from(talk.is_presenting());
    let [rule, words] = area.layout(&Layout::vertical([Length(rule_height), Fill(1)]));
    let label = format!("━ Step {} ", talk.progress());
    canvas
        .line(rule, canvas.span(Tone::Selected, format!("{label:━<0$}", usize::from(area.width))));
    draw_prose(canvas, padded(words), banner);
}

fn draw_footer(app: &App<'_>, canvas: &mut Canvas<'_>, area: Rect) {
    let keys = &app.options.settings.keys;
    let async_view = &app.navigation.location.async_view;
    if let Some(prompt) = &app.prompt {
        prompt.draw(canvas, area);
    } else if let Some(notice) = &app.notice {
        canvas.line(area, canvas.cut(Tone::Strong, notice, area.width.into()));
    } else if let Some(popup) = &app.popup {
        draw_hints(keys, canvas, area, popup.hints(), &[Hint::new(&[Action::Back], "close")]);
    } else {
        let mut hints = async_view.hints.clone();
        match app.talk.state {
            TalkState::Presenting => hints = TALK_HINTS.to_vec(),
            TalkState::Paused => hints = [&PAUSED_HINTS[..], &hints].concat(),
            TalkState::NotBegun | TalkState::Offered => {}
        }
        draw_hints(keys, canvas, area, hints, &[Hint::new(&[Action::Help], "help"), QUIT_HINT]);
    }
    let lacks_caption = app.talk.is_presenting() && app.talk.caption().is_none();
    let is_waiting = app.waits_for_study || !async_view.is_ready();
    if is_waiting || lacks_caption || app.popup.as_ref().is_some_and(Popup::is_busy) {
        let style = canvas.theme.tone(Tone::Selected).not_dim();
        canvas.line(area, Span::styled(WORKING, style).into_right_aligned_line());
    }
}

/// Draws `line` at the left of `area`, makes it clickable, and leaves the rest in `area`.
fn put(canvas: &mut Canvas<'_>, area: &mut Rect, line: Line<'_>, target: Option<Target>) {
    let [own, rest] = area.layout(&Layout::horizontal([Length(line.width() as u16), Fill(1)]));
    canvas.line(own, line);
    if let Some(target) = target {
        canvas.target(own, target);
    }
    *area = rest;
}

fn tab_label(canvas: &Canvas<'_>, label: &str, is_shown: bool, idle_tone: Tone) -> Line<'static> {
    if is_shown {
        canvas.span(Tone::Selected, format!("[{label}]")).into()
    } else {
        canvas.span(idle_tone, format!(" {label} ")).into()
    }
}

/// Draws each screen's key and name, and returns the area that is left. If they do not all fit in
/// `room`, it draws the first ones or else the last ones, with a mark that leads to the others.
fn draw_screens(
    navigation: &Navigation<'_>,
    keys: &Keys,
    canvas: &mut Canvas<'_>,
    mut area: Rect,
    room: usize,
) -> Rect {
    let shown = navigation.location.screen;
    let labels_with = |name_of: fn(Screen) -> &'static str, gap: &str| -> Vec<String> {
        let label = |&screen: &Screen| {
            let key = keys.first(Action::Show(screen));
            let label = format!("{key} {}", text::capitalised(name_of(screen))).trim().to_owned();
            if screen == shown { format!("[{label}]{gap}") } else { format!("{label}{gap}") }
        };
        Screen::ALL.iter().map(label).collect()
    };
    let fits = |labels: &[String], margin: usize| {
        BRAND.len() + labels.iter().map(|label| label.width()).sum::<usize>() + margin <= room
    };
    let mut labels = labels_with(Screen::name, "  ");
    if !fits(&labels, 0) {
        labels = labels_with(Screen::short_name, " ");
    }
    let (current, count) = (shown as usize, labels.len());
    let fitting = |range: &Range<usize>| {
        let margin = if range.len() == count { 0 } else { MORE.width() };
        range.contains(&current) && fits(&labels[range.clone()], margin)
    };
    let first_ones = (1..=count).rev().map(|end| 0..end);
    let last_ones = (1..count).map(|start| start..count);
    let drawn = first_ones.chain(last_ones).find(fitting).unwrap_or(current..current + 1);

    let leading_to = |index: usize| Some(Target::Action(Action::Show(Screen::ALL[index])));
    put(canvas, &mut area, canvas.span(Tone::Selected, BRAND).into(), None);
    if drawn.start > 0 {
        put(canvas, &mut area, canvas.span(Tone::Strong, "‹ ").into(), leading_to(drawn.start - 1));
    }
    for index in drawn.clone() {
        let tone = if index == current { Tone::Selected } else { Tone::Plain };
        put(canvas, &mut area, canvas.span(tone, &labels[index]).into(), leading_to(index));
    }
    if drawn.end < count {
        put(canvas, &mut area, canvas.span(Tone::Quiet, MORE).into(), leading_to(drawn.end));
    }
    area
}

/// Draws the screen's tabs, scrolled so that the one shown is in view. Returns the area that is left.
fn draw_tabs(screen: Screen, shown: usize, canvas: &mut Canvas<'_>, mut area: Rect) -> Rect {
    let views = screen.views();
    let width_from =
        |first: usize| views[first..=shown].iter().map(|view| view.label.len() + 2).sum::<usize>();
    let first = (0..shown).find(|first| width_from(*first) <= area.width.into()).unwrap_or(shown);
    for (index, view) in views.iter().enumerate().skip(first) {
        let line = tab_label(canvas, view.label, index == shown, Tone::Quiet);
        put(canvas, &mut area, line, Some(Target::Tab(index)));
    }
    area
}

/// Draws the way that led to a page which is no tab. Returns the area that is left.
fn draw_trail(navigation: &Navigation<'_>, canvas: &mut Canvas<'_>, mut area: Rect) -> Rect {
    let earlier = navigation.trail.iter().map(|visit| &visit.location);
    let names: Vec<String> = earlier.chain([&navigation.location]).map(name_of_location).collect();
    let trail = names.join(" › ");
    let trail = text::cut_middle(&trail, area.width.saturating_sub(2).into());
    let span = canvas.span(Tone::Quiet, format!(" {trail}"));
    put(canvas, &mut area, span.into(), Some(Target::Action(Action::Back)));
    area
}

fn name_of_location(location: &Location<'_>) -> String {
    match (location.tab, location.route) {
        (None, Route::Page(spec)) => text::capitalised(&spec.name.replace('-', " ")),
        (tab, _) => location.screen.views()[tab.unwrap_or(0)].label.into(),
    }
}

/// Draws as many of `hints` as fit, from the first on, and then all of the `essential` ones.
fn draw_hints(
    keys: &Keys,
    canvas: &mut Canvas<'_>,
    mut area: Rect,
    mut hints: Vec<Hint>,
    essential: &[Hint],
) {
    let line_of = |canvas: &Canvas<'_>, hint: &Hint| {
        let names: Vec<&str> = hint.actions.iter().map(|action| keys.first(*action)).collect();
        let label = canvas.span(Tone::Quiet, format!(" {}  ", hint.label));
        Line::from(vec![canvas.span(Tone::Strong, names.join(" ")), label])
    };
    let width_of =
        |hints: &[Hint]| hints.iter().map(|hint| line_of(canvas, hint).width()).sum::<usize>();
    // The settings may have left an action without a key.
    hints.retain(|hint| hint.actions.iter().all(|action| !keys.first(*action).is_empty()));
    // The two spaces after the last hint need no room.
    let room = usize::from(area.width) + 2;
    while !hints.is_empty() && width_of(&hints) + width_of(essential) > room {
        hints.pop();
    }
    for hint in hints.iter().chain(essential) {
        let target = hint.actions.last().copied().map(Target::Action);
        put(canvas, &mut area, line_of(canvas, hint), target);
    }
}
