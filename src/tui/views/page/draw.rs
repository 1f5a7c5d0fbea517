//! Lays a page out in the room that there is.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect, Size};

use super::{PageView, Preview};
use crate::report::{self, Prose, Shape};
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Pane, padded};
use crate::tui::views::Surroundings;
use crate::tui::widgets::{GridMode, SelectionTimeline, chart, draw_prose, prose_height};

const BORDERS: u16 = 2;
const MIN_CHART_HEIGHT: u16 = 10;
/// A lead that would leave the page's chart less than this gives way to it.
const MIN_MAIN_CHART_HEIGHT: u16 = 13;
const MIN_TABLE_HEIGHT: u16 = 6;
const MIN_PREVIEW_WIDTH: u16 = 34;
/// From this height on, a chart is shown even under a table that is too long to be seen whole.
const TALL: u16 = 32;
/// From this height on, a table can take rows from under a chart.
const SPARE_HEIGHT: u16 = 24;
/// From this width on, previews are shown beside a chart.
const WIDE: u16 = 120;

/// Draws the question and its answer, and under them the evidence, in the layout that suits the room.
pub fn draw(
    view: &mut PageView,
    canvas: &mut Canvas<'_>,
    area: Rect,
    context: &ViewContext<'_>,
    surroundings: Surroundings,
) {
    let shows_chart = view.main_pane() == Pane::Chart;
    let Surroundings { is_small, has_caption } = surroundings;
    let heading = if has_caption { view.question() } else { view.question_and_answer() };
    let mut words = Prose([&heading.0[..], &view.lead.0].concat());
    let room_left = area.height.saturating_sub(prose_height(&words, padded(area).width));
    // The lead of a scatter plot holds its statistics, which have a pane of their own.
    if is_small || (shows_chart && (view.is_scatter() || room_left < MIN_MAIN_CHART_HEIGHT)) {
        words = heading;
    }
    let words_height = prose_height(&words, padded(area).width).min(area.height / 2);
    let [words_area, area] = area.layout(&Layout::vertical([Length(words_height), Fill(1)]));
    draw_prose(canvas, padded(words_area), &words);

    match (shows_chart, is_small) {
        (true, true) => draw_chart(view, canvas, area),
        (false, true) => draw_table(view, canvas, area),
        (true, false) if view.is_scatter() => draw_scatter_layout(view, canvas, area),
        (true, false) => draw_chart_layout(view, canvas, area),
        (false, false) if view.is_list => draw_list_layout(view, canvas, area, context),
        (false, false) => draw_table_layout(view, canvas, area),
    }
}

/// Draws the chart as large as it can be, with whatever the page shows beside and under it.
fn draw_chart_layout(view: &mut PageView, canvas: &mut Canvas<'_>, area: Rect) {
    // A trade-off has names at both sides, and so needs all of a narrow screen.
    let is_trade_off = view.chart.as_ref().is_some_and(|it| matches!(it.shape, Shape::TradeOff(_)));
    let is_alone = view.chart_beside.is_none() && view.table_below.is_none();
    if is_alone || is_trade_off && area.width < WIDE {
        let has_previews = area.width >= WIDE && !view.previews.is_empty();
        let width = if has_previews { (area.width * 3 / 10).max(MIN_PREVIEW_WIDTH) } else { 0 };
        let [left, right] = area.layout(&Layout::horizontal([Fill(1), Length(width)]));
        draw_chart(view, canvas, left);
        draw_previews(&mut view.previews, canvas, right);
        return;
    }

    let table_height =
        view.table_below.as_ref().map_or(0, |it| it.grid.size().height.saturating_add(BORDERS));
    let columns = Layout::horizontal([Fill(3), Fill(2 * u16::from(view.chart_beside.is_some()))]);
    // The table has the whole width if there is height to spare, and else stands under the side chart.
    let (main, side, below);
    if area.height >= SPARE_HEIGHT || view.chart_beside.is_none() {
        let upper;
        [upper, below] =
            area.layout(&Layout::vertical([Fill(1), Length(table_height.min(area.height / 4))]));
        [main, side] = upper.layout(&columns);
    } else {
        let right;
        [main, right] = area.layout(&columns);
        let height = table_height.min(area.height * 2 / 5);
        [side, below] = right.layout(&Layout::vertical([Fill(1), Length(height)]));
    }
    draw_chart(view, canvas, main);
    if let Some(chart) = &view.chart_beside {
        let inside = canvas.boxed(side, &chart.title, false);
        canvas.without_targets(|canvas| {
            let note = chart::draw(chart, canvas, padded(inside), None, false);
            canvas.caption(inside, &note);
        });
    }
    draw_previews(view.table_below.as_mut_slice(), canvas, below);
}

/// Draws the statements and, if they are about one project's commits, its timeline under them.
fn draw_list_layout(
    view: &mut PageView,
    canvas: &mut Canvas<'_>,
    area: Rect,
    context: &ViewContext<'_>,
) {
    if !view.spec.axes.project || context.project().is_of_releases() {
        draw_table(view, canvas, area);
        return;
    }
    let timeline = SelectionTimeline::whole(context);
    let height = timeline.height((area.height * 2 / 5).saturating_sub(BORDERS)) + BORDERS;
    let [upper, lower] = area.layout(&Layout::vertical([Fill(1), Length(height)]));
    draw_table(view, canvas, upper);

    let project = context.project();
    let mut title = format!("Share of tests selected by {}", context.technique().name());
    if let Some(from) = project.revisions.first().and_then(report::date)
        && let Some(to) = project.revisions.last().and_then(report::date)
    {
        title.push_str(&format!(", {from} to {to}"));
    }
    let inside = canvas.boxed(lower, &title, false);
    timeline.draw(canvas, padded(inside));
    let description = project.description.as_deref().unwrap_or_default();
    canvas.caption(inside, &description.trim().replace('\n', " "));
}

/// Draws the table with its previews beside or under it, and the chart at the bottom if there is room.
fn draw_table_layout(view: &mut PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let grid = view.grid.size();
    let table = Size::new(grid.width.saturating_add(BORDERS), grid.height.saturating_add(BORDERS));
    let spare = area.height.saturating_sub(table.height);
    let chart_height = if view.chart.is_none() {
        0
    } else if view.previews.is_empty() && spare >= MIN_CHART_HEIGHT {
        spare
    } else if area.height >= TALL {
        area.height * 2 / 5
    } else {
        0
    };
    let [upper, lower] = area.layout(&Layout::vertical([Fill(1), Length(chart_height)]));
    draw_chart(view, canvas, lower);
    let [table_area, previews_area] = if view.previews.is_empty() {
        [upper, Rect::default()]
    } else if table.width.saturating_add(MIN_PREVIEW_WIDTH) <= upper.width {
        let width = table.width.max(upper.width * 4 / 7).min(upper.width - MIN_PREVIEW_WIDTH);
        upper.layout(&Layout::horizontal([Length(width), Fill(1)]))
    } else {
        let height = table.height.min(upper.height * 3 / 5);
        upper.layout(&Layout::vertical([Length(height), Fill(1)]))
    };
    draw_table(view, canvas, table_area);
    draw_previews(&mut view.previews, canvas, previews_area);
}

fn draw_previews(previews: &mut [Preview], canvas: &mut Canvas<'_>, area: Rect) {
    let places = Layout::vertical(previews.iter().map(|_| Fill(1))).split(area);
    for (preview, &place) in previews.iter_mut().zip(places.iter()) {
        let inside = canvas.boxed(place, &preview.title, false);
        preview.grid.draw(canvas, inside, GridMode::Preview);
        let rows = preview.grid.table.rows.len();
        if preview.grid.size().height > inside.height {
            canvas.caption(inside, &crate::text::count(rows, "row"));
        }
    }
}

/// Draws a plot that looks square at the left, and its statistics over the table at the right.
fn draw_scatter_layout(view: &mut PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let plot_width = (area.height * 2 + 12).min(area.width * 11 / 20);
    let [left, right] = area.layout(&Layout::horizontal([Length(plot_width), Fill(1)]));
    draw_chart(view, canvas, left);
    let lead_height = prose_height(&view.lead, right.width.saturating_sub(4)) + BORDERS;
    let has_room_for_table = lead_height + MIN_TABLE_HEIGHT <= right.height;
    let lead_height = if has_room_for_table { lead_height } else { right.height };
    let [upper, lower] = right.layout(&Layout::vertical([Length(lead_height), Fill(1)]));
    let inside = padded(canvas.boxed(upper, "Over all commits", false));
    draw_prose(canvas, inside, &view.lead);
    draw_table(view, canvas, lower);
}

fn draw_table(view: &mut PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let is_main = view.main_pane() == Pane::Table;
    let inside = canvas.boxed(area, if is_main { &view.title } else { "Values" }, is_main);
    if view.is_list {
        view.grid.draw_statements(canvas, inside);
        canvas.caption(inside, &view.grid.status());
        return;
    }
    view.grid.draw(canvas, inside, if is_main { GridMode::Focused } else { GridMode::Unfocused });
    canvas.captions(inside, if is_main { &view.caption } else { "" }, &view.grid.status());
}

fn draw_chart(view: &PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let Some(chart) = &view.chart else { return };
    if area.is_empty() {
        return;
    }
    let is_main = view.main_pane() == Pane::Chart;
    let inside = canvas.boxed(area, if is_main { &view.title } else { "Chart" }, is_main);
    let note = chart::draw(chart, canvas, padded(inside), view.grid.cursor_cell(), is_main);
    canvas.captions(inside, if is_main { &view.caption } else { "" }, &note);
}
