//! Lays a page out in the room that there is.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::PageView;
use crate::report::Shape;
use crate::tui::canvas::{Canvas, Pane, padded};
use crate::tui::choice::Choice;
use crate::tui::widgets::{Timeline, chart, draw_prose, height_of};

const BORDERS: u16 = 2;
const MIN_CHART_HEIGHT: u16 = 10;
const MIN_PREVIEW_WIDTH: u16 = 34;
const MIN_PREVIEW_HEIGHT: u16 = 5;
/// From here on there is room for a chart under a table that is too long to be seen whole.
const TALL: u16 = 32;
const WIDE: u16 = 120;

pub fn draw(
    screen: &mut PageView,
    canvas: &mut Canvas<'_>,
    area: Rect,
    choice: &Choice<'_>,
    is_small: bool,
) {
    match (screen.focus, &mut screen.findings) {
        (Pane::Findings, Some(findings)) if is_small => {
            return findings.draw(canvas, area, choice, screen.focus);
        }
        (Pane::Chart, _) if is_small => return chart(screen, canvas, area),
        _ if is_small => return table(screen, canvas, area),
        _ => {}
    }
    if screen.chart.as_ref().is_some_and(|chart| chart.shape == Shape::Scatter) && !screen.is_zoomed
    {
        return scatter(screen, canvas, area);
    }
    let is_scatter = screen.chart.as_ref().is_some_and(|chart| chart.shape == Shape::Scatter);
    let lines = if is_scatter { 0 } else { height_of(&screen.lead, padded(area).width) };
    let [lead, area] = area.layout(&Layout::vertical([Length(lines), Fill(1)]));
    draw_prose(canvas, padded(lead), &screen.lead);
    let (width, height) = screen.grid.size();
    let (width, height) = (width.saturating_add(BORDERS), height.saturating_add(BORDERS));
    if screen.is_zoomed {
        chart(screen, canvas, area);
    } else if screen.findings.is_some() {
        overview(screen, canvas, area, choice, height);
    } else if screen.chart.as_ref().is_some_and(|chart| chart.shape.is_matrix()) {
        matrix(screen, canvas, area, width);
    } else if screen.is_chart_first {
        let (is_under, is_wanted) = (height <= area.height / 2, screen.focus == Pane::Table);
        let beside = width.max(area.width / 3).min(area.width / 2);
        let [first, second] = match () {
            () if is_under && (is_wanted || area.height >= TALL) => {
                area.layout(&Layout::vertical([Fill(1), Length(height)]))
            }
            () if !is_under && (is_wanted || area.width >= WIDE) => {
                area.layout(&Layout::horizontal([Fill(1), Length(beside)]))
            }
            () => [area, Rect::default()],
        };
        chart(screen, canvas, first);
        table(screen, canvas, second);
    } else {
        table_first(screen, canvas, area, (width, height));
    }
}

fn table_first(
    screen: &mut PageView,
    canvas: &mut Canvas<'_>,
    area: Rect,
    (width, height): (u16, u16),
) {
    let spare = area.height.saturating_sub(height);
    let chart_height = match () {
        () if screen.chart.is_none() => 0,
        () if screen.previews.is_empty() && spare >= MIN_CHART_HEIGHT => spare,
        () if area.height >= TALL || screen.focus == Pane::Chart => area.height * 2 / 5,
        () => 0,
    };
    let [upper, lower] = area.layout(&Layout::vertical([Fill(1), Length(chart_height)]));
    chart(screen, canvas, lower);
    let [own, rest] = match () {
        () if screen.previews.is_empty() => [upper, Rect::default()],
        () if width.saturating_add(MIN_PREVIEW_WIDTH) <= upper.width => {
            let own = width.max(upper.width * 4 / 7).min(upper.width - MIN_PREVIEW_WIDTH);
            upper.layout(&Layout::horizontal([Length(own), Fill(1)]))
        }
        () => upper.layout(&Layout::vertical([Length(height.min(upper.height * 3 / 5)), Fill(1)])),
    };
    table(screen, canvas, own);
    previews(screen, canvas, rest);
}

/// What lies behind the cursor has the room that the matrix leaves, and the table what that leaves.
fn matrix(screen: &mut PageView, canvas: &mut Canvas<'_>, area: Rect, table_width: u16) {
    let room = area.height.saturating_sub(BORDERS + MIN_PREVIEW_HEIGHT);
    let own = screen
        .chart
        .as_ref()
        .map_or(0, |it| chart::matrix_height(it, room))
        .saturating_add(BORDERS);
    let lower = match (area.height.saturating_sub(own), screen.focus) {
        (spare @ MIN_PREVIEW_HEIGHT.., _) => spare,
        (_, Pane::Table) => area.height / 2,
        _ => 0,
    };
    let [upper, lower] = area.layout(&Layout::vertical([Fill(1), Length(lower)]));
    chart(screen, canvas, upper);
    let beside = match screen.focus {
        _ if area.width >= WIDE => table_width.min(area.width / 2),
        Pane::Table => area.width,
        _ => 0,
    };
    let [left, right] = lower.layout(&Layout::horizontal([Fill(1), Length(beside)]));
    previews(screen, canvas, left);
    table(screen, canvas, right);
}

fn previews(screen: &mut PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let places = Layout::vertical(screen.previews.iter().map(|_| Fill(1))).split(area);
    for (preview, &place) in screen.previews.iter_mut().zip(places.iter()) {
        let inside = canvas.boxed(place, &preview.title, false);
        preview.grid.draw(canvas, inside, None);
        let rows = preview.grid.table.rows.len();
        if preview.grid.size().1 > inside.height {
            canvas.caption(inside, &crate::text::count(rows, "row"));
        }
    }
}

fn overview(
    screen: &mut PageView,
    canvas: &mut Canvas<'_>,
    area: Rect,
    choice: &Choice<'_>,
    rows: u16,
) {
    let timeline = Timeline::whole(choice);
    let rows = rows.min(area.height - 5);
    // Their number changes with the cursor, and the panes should stand still.
    let findings = (area.height - rows).saturating_sub(6).clamp(5, 9);
    let spare = area.height - rows - findings;
    let plot = match spare {
        _ if screen.chart.is_none() => 0,
        MIN_CHART_HEIGHT.. if choice.shows_published => spare,
        _ if spare >= 2 * MIN_CHART_HEIGHT => spare * 3 / 5,
        _ => 0,
    };
    let history =
        if spare - plot >= 5 { timeline.height(spare - plot - BORDERS) + BORDERS } else { 0 };
    let heights = match plot {
        0 => [Length(rows), Length(0), Length(history), Fill(1)],
        _ => [Length(rows), Fill(1), Length(history), Length(findings)],
    };
    let [top, plot, history, bottom] = area.layout(&Layout::vertical(heights));
    table(screen, canvas, top);
    chart(screen, canvas, plot);
    if let Some(findings) = &mut screen.findings {
        findings.draw_history(canvas, history, choice);
        findings.draw(canvas, bottom, choice, screen.focus);
    }
}

fn scatter(screen: &mut PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let [left, right] = area.layout(&Layout::horizontal([
        Length((area.height * 2 + 4).min(area.width / 2 + 1)),
        Fill(1),
    ]));
    chart(screen, canvas, left);
    let lines = height_of(&screen.lead, right.width.saturating_sub(4)) + BORDERS;
    let [upper, lower] = right.layout(&Layout::vertical([Length(lines), Fill(1)]));
    let inside = padded(canvas.boxed(upper, "Over all commits", false));
    draw_prose(canvas, inside, &screen.lead);
    table(screen, canvas, lower);
}

fn title(screen: &PageView) -> String {
    screen.topic.paper.map_or(screen.title.clone(), |number| format!("{} · {number}", screen.title))
}

fn table(screen: &mut PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let is_second = screen.is_chart_first && canvas.has_drawn(Pane::Chart);
    let inside = canvas.pane(
        area,
        Pane::Table,
        &if is_second { "Values".into() } else { title(screen) },
        screen.focus,
    );
    screen.grid.draw(canvas, inside, Some(screen.focus == Pane::Table));
    let caption = if screen.focus == Pane::Table { &screen.caption } else { "" };
    canvas.captions(inside, caption, &screen.grid.status());
}

fn chart(screen: &PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let Some(chart) = screen.chart.as_ref().filter(|_| !area.is_empty()) else { return };
    let is_alone =
        screen.is_chart_first || !canvas.has_drawn(Pane::Table) && screen.focus == Pane::Chart;
    let title = if is_alone { title(screen) } else { chart::axes(chart) };
    let inside = canvas.pane(area, Pane::Chart, &title, screen.focus);
    let note = chart::draw(
        chart,
        canvas,
        padded(inside),
        screen.grid.place(),
        screen.focus == Pane::Chart,
    );
    let caption = if screen.focus == Pane::Chart { &screen.caption } else { "" };
    canvas.captions(inside, caption, &note);
}
