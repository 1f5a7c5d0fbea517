//! Lying bars, each with its whole name before it and its value after it.

use ratatui::style::Style;

use super::axis::Scale;
use super::key::{Key, value_axis_name};
use super::rows::{RowLayout, has_series_across};
use super::{ChartContext, joined, note_on_page, page_of, target_of};
use crate::report::{Mark, Tone};
use crate::text;
use crate::tui::drawing::pen::{Patch, Pen, widest};

/// The end of a bar, by the eighths of a column that it fills.
const ENDS: [&str; 8] = [" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const HATCHED: &str = "▒";
/// Bars that stand side by side are short, and do without the first of these.
const THICKNESSES: [i32; 4] = [5, 3, 2, 1];
const MIN_BAR_WIDTH: i32 = 6;

pub fn draw(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>) -> String {
    let chart = context.chart;
    let is_across = has_series_across(chart);
    let mut key = Key::default();
    if chart.panels.iter().any(|panel| panel.is_published) {
        if chart.panels.iter().any(|panel| !panel.is_published) {
            key.add("█", Style::new(), "measured");
        }
        key.add(HATCHED, Style::new(), "published");
    }
    let heading_y = key.draw_with_axis_name(pen, &value_axis_name(chart, pen.width()), 0);
    let top = heading_y + i32::from(is_across);
    let axis_rows = if pen.height() >= 20 { 2 } else { 1 };
    let body = Patch { x: 0, y: top, width: pen.width(), height: pen.height() - top - axis_rows };

    let columns = if is_across { chart.series.len() as i32 } else { 1 };
    let label_room = (pen.width() - columns * 14).clamp(pen.width() / 3, pen.width() * 3 / 5);
    let layout = RowLayout::fit(context, body, &THICKNESSES[usize::from(is_across)..], label_room);
    let in_view = || layout.rows.iter().flat_map(|placed| placed.row.marks);
    // The value has a space before it, and another parts it from the next column.
    let value_room = widest(in_view().map(|mark| context.value_of(mark))) + 1;
    let room = pen.width() - layout.margin() + 1;
    let current = context.cursor_mark().filter(|_| is_across).map_or(0, |mark| mark.series);
    let shown = page_of(current, room / (value_room + MIN_BAR_WIDTH + 1), columns as usize);
    let column_width = room / shown.len() as i32;
    let bar_room = (column_width - value_room - 1).max(1);
    let scale = Scale::lying(context.values(), chart.unit, bar_room);

    for (nth, series) in (0..).zip(shown.clone()) {
        let plot = Patch { x: layout.margin() + nth * column_width, width: bar_room, ..body };
        let ticks = scale.draw_lying(pen, plot, axis_rows);
        if is_across {
            draw_heading(context, pen, Patch::row(plot.x, heading_y, column_width - 1), series);
        } else {
            for x in ticks {
                pen.fill(Patch { x, width: 1, ..plot }, "┊", pen.tone(Tone::Quiet));
            }
        }
        for placed in &layout.rows {
            let is_published = chart.panels[placed.row.panel].is_published;
            for mark in placed.row.marks.iter().filter(|mark| !is_across || mark.series == series) {
                let patch = layout.patch_of(placed, plot);
                let style = if is_across {
                    context.colour_of(pen, mark)
                } else {
                    context.style_of(pen.canvas, mark)
                };
                // Thick bars keep an empty row between them.
                let bar = Patch { height: patch.height - i32::from(patch.height >= 3), ..patch };
                let end = draw_bar(pen, &scale, bar, mark.y.unwrap_or(0.0), is_published, style);
                draw_value(context, pen, mark, end, patch.middle());
                let left = if nth == 0 { 0 } else { plot.x };
                let whole = Patch { x: left, width: plot.x + column_width - left, ..patch };
                pen.target(whole, target_of(mark));
            }
        }
    }
    layout.draw_labels(context, pen);
    draw_category_axis_name(context, pen, layout.margin());

    joined([layout.note, note_on_page("column", &shown, columns as usize)])
}

/// Says under the labels what they name, if that fits before the axis.
pub fn draw_category_axis_name(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>, margin: i32) {
    let name = &context.chart.x_label;
    if !name.is_empty() && widest([name]) + 3 < margin {
        pen.write(0, pen.height() - 1, &format!("↑ {name}"), pen.tone(Tone::Quiet));
    }
}

/// Names the series of a column, in its colour if all its bars have the same.
fn draw_heading(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>, place: Patch, series: usize) {
    let mut marks = context.chart.marks().filter(|mark| mark.series == series);
    let style = match marks.next() {
        Some(first) if marks.all(|mark| mark.suite == first.suite) => context.colour_of(pen, first),
        _ => Style::new(),
    };
    let name = text::printable(&context.chart.series[series]);
    pen.write(
        place.x,
        place.y,
        &text::cut_middle(&name, place.width.max(0) as usize),
        style.bold(),
    );
}

/// Draws a bar from zero to the value. Returns the first free column at its right.
fn draw_bar(
    pen: &mut Pen<'_, '_>,
    scale: &Scale,
    patch: Patch,
    value: f64,
    is_published: bool,
    style: Style,
) -> i32 {
    let zero = scale.length(0.0, patch.width);
    let mut right = patch.x + zero;
    if value < 0.0 || (is_published && value > 0.0) {
        // Hatching, and blocks that grow to the left, come only in whole columns.
        let width = (scale.length(value, patch.width) - zero).abs().max(1);
        let x = if value < 0.0 { right - width } else { right };
        pen.fill(Patch { x, width, ..patch }, if is_published { HATCHED } else { "█" }, style);
        right = x + width;
    } else if value > 0.0 {
        let eighths = (scale.length(value, 8 * patch.width) - 8 * zero).max(1);
        pen.fill(Patch { x: right, width: eighths / 8, ..patch }, "█", style);
        right += eighths / 8;
        if eighths % 8 > 0 {
            pen.fill(Patch { x: right, width: 1, ..patch }, ENDS[eighths as usize % 8], style);
            right += 1;
        }
    }
    right
}

/// Writes a mark's value after its bar, clear of the grid.
fn draw_value(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>, mark: &Mark, x: i32, y: i32) {
    if mark.y.is_some_and(|value| value != 0.0) {
        pen.put(x, y, " ", Style::new());
    }
    let style = context.label_style(pen, mark, Style::new());
    let end = pen.write(x + 1, y, &context.value_of(mark), style);
    pen.put(end, y, " ", Style::new());
}
