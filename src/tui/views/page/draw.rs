//! Lays a page out in the room that there is.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect, Size};

use super::PageView;
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Pane, padded};
use crate::tui::widgets::{GridMode, SelectionTimeline, chart, draw_prose, prose_height};

const BORDERS: u16 = 2;
const MIN_CHART_HEIGHT: u16 = 10;
const MIN_PREVIEW_WIDTH: u16 = 34;
const MIN_PREVIEW_HEIGHT: u16 = 5;
/// From this height on, a chart is shown even under a table that is too long to be seen whole.
const TALL: u16 = 32;
/// From this width on, a table is shown beside a chart even when it does not have the focus.
const WIDE: u16 = 120;

/// Chooses the layout that suits the page and the room, and draws it.
pub fn draw(
    view: &mut PageView,
    canvas: &mut Canvas<'_>,
    area: Rect,
    context: &ViewContext<'_>,
    is_small: bool,
) {
    if is_small {
        match (view.focus, &mut view.findings) {
            (Pane::Findings, Some(findings)) => findings.draw(canvas, area, context, view.focus),
            (Pane::Chart, _) => draw_chart(view, canvas, area),
            _ => draw_table(view, canvas, area),
        }
        return;
    }
    if view.is_scatter() && !view.is_zoomed {
        draw_scatter_layout(view, canvas, area);
        return;
    }
    let lead_height =
        if view.is_scatter() { 0 } else { prose_height(&view.lead, padded(area).width) };
    let [lead, area] = area.layout(&Layout::vertical([Length(lead_height), Fill(1)]));
    draw_prose(canvas, padded(lead), &view.lead);
    let grid = view.grid.size();
    let table = Size::new(grid.width.saturating_add(BORDERS), grid.height.saturating_add(BORDERS));
    if view.is_zoomed {
        draw_chart(view, canvas, area);
    } else if view.findings.is_some() {
        draw_overview_layout(view, canvas, area, context, table.height);
    } else if view.chart.as_ref().is_some_and(|chart| chart.shape.is_matrix()) {
        draw_matrix_layout(view, canvas, area, table.width);
    } else if view.is_chart_first {
        draw_chart_first_layout(view, canvas, area, table);
    } else {
        draw_table_first_layout(view, canvas, area, table);
    }
}

/// Draws the chart, with a short table under it or a long one beside it. Where room is scarce,
/// the table is shown only while it has the focus.
fn draw_chart_first_layout(view: &mut PageView, canvas: &mut Canvas<'_>, area: Rect, table: Size) {
    let fits_under = table.height <= area.height / 2;
    let has_focus = view.focus == Pane::Table;
    let [chart_area, table_area] = if fits_under && (has_focus || area.height >= TALL) {
        area.layout(&Layout::vertical([Fill(1), Length(table.height)]))
    } else if !fits_under && (has_focus || area.width >= WIDE) {
        let width = table.width.clamp(area.width / 3, area.width / 2);
        area.layout(&Layout::horizontal([Fill(1), Length(width)]))
    } else {
        [area, Rect::default()]
    };
    draw_chart(view, canvas, chart_area);
    draw_table(view, canvas, table_area);
}

/// Draws the table with its previews beside or under it, and the chart at the bottom if there is room.
fn draw_table_first_layout(view: &mut PageView, canvas: &mut Canvas<'_>, area: Rect, table: Size) {
    let spare = area.height.saturating_sub(table.height);
    let chart_height = if view.chart.is_none() {
        0
    } else if view.previews.is_empty() && spare >= MIN_CHART_HEIGHT {
        spare
    } else if area.height >= TALL || view.focus == Pane::Chart {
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
    draw_previews(view, canvas, previews_area);
}

/// Draws the matrix, and in the room under it the previews and, if it is wide enough, the table.
fn draw_matrix_layout(view: &mut PageView, canvas: &mut Canvas<'_>, area: Rect, table_width: u16) {
    let room = area.height.saturating_sub(BORDERS + MIN_PREVIEW_HEIGHT);
    let matrix_height = view.chart.as_ref().map_or(0, |matrix| chart::matrix_height(matrix, room));
    let spare = area.height.saturating_sub(matrix_height.saturating_add(BORDERS));
    let lower_height = if spare >= MIN_PREVIEW_HEIGHT {
        spare
    } else if view.focus == Pane::Table {
        area.height / 2
    } else {
        0
    };
    let [upper, lower] = area.layout(&Layout::vertical([Fill(1), Length(lower_height)]));
    draw_chart(view, canvas, upper);
    let table_width = if area.width >= WIDE {
        table_width.min(area.width / 2)
    } else if view.focus == Pane::Table {
        area.width
    } else {
        0
    };
    let [left, right] = lower.layout(&Layout::horizontal([Fill(1), Length(table_width)]));
    draw_previews(view, canvas, left);
    draw_table(view, canvas, right);
}

fn draw_previews(view: &mut PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let places = Layout::vertical(view.previews.iter().map(|_| Fill(1))).split(area);
    for (preview, &place) in view.previews.iter_mut().zip(places.iter()) {
        let inside = canvas.boxed(place, &preview.title, false);
        preview.grid.draw(canvas, inside, GridMode::Preview);
        let rows = preview.grid.table.rows.len();
        if preview.grid.size().height > inside.height {
            canvas.caption(inside, &crate::text::count(rows, "row"));
        }
    }
}

/// Draws the table, the chart, the timeline and the findings, one under the other. The chart and
/// then the timeline are left out where room is short.
fn draw_overview_layout(
    view: &mut PageView,
    canvas: &mut Canvas<'_>,
    area: Rect,
    context: &ViewContext<'_>,
    table_height: u16,
) {
    let table_height = table_height.min(area.height - 5);
    // The number of findings changes with the cursor. It is ignored, so that the panes stand still.
    let findings_height = (area.height - table_height).saturating_sub(6).clamp(5, 9);
    let spare = area.height - table_height - findings_height;
    let chart_height = if view.chart.is_none() {
        0
    } else if spare >= MIN_CHART_HEIGHT && context.shows_published {
        spare
    } else if spare >= 2 * MIN_CHART_HEIGHT {
        spare * 3 / 5
    } else {
        0
    };
    let timeline_room = spare - chart_height;
    let timeline_height = if timeline_room >= 5 {
        SelectionTimeline::whole(context).height(timeline_room - BORDERS) + BORDERS
    } else {
        0
    };
    let heights = if chart_height == 0 {
        [Length(table_height), Length(0), Length(timeline_height), Fill(1)]
    } else {
        [Length(table_height), Fill(1), Length(timeline_height), Length(findings_height)]
    };
    let [table_area, chart_area, timeline_area, findings_area] =
        area.layout(&Layout::vertical(heights));
    draw_table(view, canvas, table_area);
    draw_chart(view, canvas, chart_area);
    if let Some(findings) = &mut view.findings {
        findings.draw_history(canvas, timeline_area, context);
        findings.draw(canvas, findings_area, context, view.focus);
    }
}

/// Draws a plot that looks square at the left, and its statistics over the table at the right.
fn draw_scatter_layout(view: &mut PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let plot_width = (area.height * 2 + 4).min(area.width / 2 + 1);
    let [left, right] = area.layout(&Layout::horizontal([Length(plot_width), Fill(1)]));
    draw_chart(view, canvas, left);
    let lead_height = prose_height(&view.lead, right.width.saturating_sub(4)) + BORDERS;
    let [upper, lower] = right.layout(&Layout::vertical([Length(lead_height), Fill(1)]));
    let inside = padded(canvas.boxed(upper, "Over all commits", false));
    draw_prose(canvas, inside, &view.lead);
    draw_table(view, canvas, lower);
}

fn page_title(view: &PageView) -> String {
    match view.spec.short_citation() {
        Some(citation) => format!("{} · {citation}", view.title),
        None => view.title.clone(),
    }
}

fn draw_table(view: &mut PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let chart_has_title = view.is_chart_first && canvas.has_drawn(Pane::Chart);
    let title = if chart_has_title { "Values".into() } else { page_title(view) };
    let inside = canvas.pane(area, Pane::Table, &title, view.focus);
    let has_focus = view.focus == Pane::Table;
    view.grid.draw(canvas, inside, if has_focus { GridMode::Focused } else { GridMode::Unfocused });
    let caption = if has_focus { &view.caption } else { "" };
    canvas.captions(inside, caption, &view.grid.status());
}

fn draw_chart(view: &PageView, canvas: &mut Canvas<'_>, area: Rect) {
    let Some(chart) = &view.chart else { return };
    if area.is_empty() {
        return;
    }
    let has_focus = view.focus == Pane::Chart;
    let is_main_pane = view.is_chart_first || (has_focus && !canvas.has_drawn(Pane::Table));
    let title = if is_main_pane { page_title(view) } else { chart::axes(chart) };
    let inside = canvas.pane(area, Pane::Chart, &title, view.focus);
    let note = chart::draw(chart, canvas, padded(inside), view.grid.cursor_cell(), has_focus);
    let caption = if has_focus { &view.caption } else { "" };
    canvas.captions(inside, caption, &note);
}
