//! A share for each pair of revisions, as a map of tiles that fills its area.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;

use super::axis::LabelRow;
use super::key::value_axis_name;
use super::{ChartContext, joined, note_on_page, page_of, target_of};
use crate::report::{Mark, Panel, Tone, whole_percent};
use crate::text;
use crate::tui::drawing::pen::{Patch, Pen, widest, width_of};
use crate::tui::drawing::theme::HeatTile;

const MAX_NAME_WIDTH: i32 = 14;
/// A narrower tile could not hold the cursor's two digits.
const MIN_TILE_WIDTH: i32 = 2;
/// Panels stand side by side if their tiles then have this width, in which 100 fits with a gap.
const ROOMY_TILE_WIDTH: i32 = 4;
const PANEL_GAP: i32 = 3;

pub fn draw(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>) -> String {
    let chart = context.chart;
    let name = value_axis_name(chart, pen.width());
    let name_end = pen.write(0, 0, &name, pen.tone(Tone::Plain));
    let key = key(pen, pen.width());
    let key_width = key.iter().map(Span::width).sum::<usize>() as i32;
    let key_rows = i32::from(name_end + 2 + key_width > pen.width());
    if key_rows == 0 {
        pen.write_spans(pen.width() - key_width, 0, key);
    } else {
        pen.write_spans(0, pen.height() - 1, key);
    }

    let columns = chart.panels.iter().map(|panel| panel.categories.len()).max().unwrap_or(0);
    let panel_width = widest(&chart.series) + ROOMY_TILE_WIDTH * columns as i32 + PANEL_GAP;
    let shown = context.panels_in_view((pen.width() + PANEL_GAP) / panel_width);
    let width = (pen.width() + PANEL_GAP) / shown.len() as i32 - PANEL_GAP;
    let mut notes = vec![context.note_on_panels(&shown)];
    for (nth, panel) in (0..).zip(&chart.panels[shown]) {
        let height = pen.height() - 1 - key_rows;
        let patch = Patch { x: nth * (width + PANEL_GAP), y: 1, width, height };
        notes.extend(draw_panel(context, &mut pen.within(patch), panel));
    }
    joined(notes)
}

/// Makes the key: a tile of each shade, followed by the share at which the next begins.
fn key(pen: &Pen<'_, '_>, room: i32) -> Vec<Span<'static>> {
    let theme = pen.canvas.theme;
    let (swatch_width, space) = if room >= 60 { (2, " ") } else { (1, "") };
    let swatch = |tile: HeatTile| Span::styled(tile.fill.repeat(swatch_width), tile.style);
    let mut spans = vec![swatch(theme.heat_tile(0.0)), Span::raw(format!("{space}none  "))];
    for share in HeatTile::thresholds() {
        let number = if share == 0.0 { ">0".into() } else { format!("{space}{share}") };
        spans.push(Span::raw(format!("{number}{space}")));
        spans.push(swatch(theme.heat_tile(share + f64::EPSILON)));
    }
    spans.push(Span::raw(format!("{space}100%")));
    spans
}

/// Returns the cells of the `nth` of `count` tiles that share `length` cells as evenly as can be.
fn share_of(nth: usize, count: usize, length: i32) -> Range<i32> {
    let edge = |nth: usize| nth as i32 * length / count as i32;
    edge(nth)..edge(nth + 1)
}

/// Draws one matrix, or the page of it that holds the cursor. Returns notes on what is out of view.
fn draw_panel(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>, panel: &Panel) -> Vec<String> {
    let (chart, rows) = (context.chart, panel.rows());
    let cursor = rows.iter().enumerate().find_map(|(row, marks)| {
        Some((row, marks.iter().find(|mark| context.is_cursor(mark))?.category))
    });
    let (cursor_row, cursor_column) = cursor.unzip();
    let margin = widest(&chart.series).min(MAX_NAME_WIDTH).min(pen.width() / 4) + 1;
    let width = pen.width() - margin;
    let columns =
        page_of(cursor_column.unwrap_or(0), width / MIN_TILE_WIDTH, panel.categories.len());

    // Names that are wider than their columns take turns in two rows, if the tiles can spare one.
    let tile_width = width / columns.len() as i32;
    let top = i32::from(!panel.title.is_empty());
    let is_staggered =
        widest(&panel.categories) >= tile_width && pen.height() - top - 3 >= rows.len() as i32;
    let name_rows = 1 + i32::from(is_staggered);
    let plot = Patch { x: margin, y: top, width, height: pen.height() - top - name_rows - 1 };
    let shown = page_of(cursor_row.unwrap_or(0), plot.height, rows.len());
    if plot.height < 1 || width < 1 {
        return Vec::new();
    }
    pen.write(0, 0, &text::capitalised(&panel.title), pen.tone(Tone::Strong));
    draw_axis_names(context, pen);

    let across = |category: usize| share_of(category - columns.start, columns.len(), width);
    let mut labels = [0, 1].map(|row| LabelRow::new(plot.bottom() + row, 1));
    for category in cursor_column.into_iter().chain(columns.clone()) {
        let cells = across(category);
        let tone = if Some(category) == cursor_column { Tone::Strong } else { Tone::Plain };
        let name = text::cut_middle(&panel.categories[category], MAX_NAME_WIDTH as usize);
        let x = margin + (cells.start + cells.end - 1) / 2 - i32::from(tile_width >= 6);
        labels[category % name_rows as usize].write_if_free(pen, x, &name, tone);
    }

    let tiles = Tiles {
        context,
        has_values: tile_width >= 3,
        gap_across: i32::from(tile_width >= 6),
        has_gap_above: plot.height / shown.len() as i32 >= 2,
    };
    for row in shown.clone() {
        let lines = share_of(row - shown.start, shown.len(), plot.height);
        let line = Patch { y: plot.y + lines.start, height: lines.len() as i32, ..plot };
        let name = text::printable(&chart.series[rows[row][0].series]);
        let name = text::cut_middle(&name, margin as usize - 1);
        let tone = if Some(row) == cursor_row { Tone::Strong } else { Tone::Plain };
        pen.write_before(margin - 1, line.y + line.height / 2, &name, pen.tone(tone));
        for mark in rows[row].iter().filter(|mark| columns.contains(&mark.category)) {
            let cells = across(mark.category);
            tiles.draw(
                pen,
                mark,
                Patch { x: margin + cells.start, width: cells.len() as i32, ..line },
            );
        }
    }
    vec![
        note_on_page("row", &shown, rows.len()),
        note_on_page("column", &columns, panel.categories.len()),
    ]
}

/// Says in the last row what the rows and the columns are.
fn draw_axis_names(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>) {
    let (x_label, y) = (&context.chart.x_label, pen.height() - 1);
    let start = pen.write_before(pen.width(), y, &format!("{x_label} →"), pen.tone(Tone::Plain));
    if let Some(noun) = x_label.strip_prefix("later ") {
        let wordings =
            [format!("↑ {noun} that the tests were made for"), format!("↑ tests' {noun}")];
        if let Some(name) = wordings.iter().find(|name| width_of(name) + 2 <= start) {
            pen.write(0, y, name, pen.tone(Tone::Plain));
        }
    }
}

/// What all tiles of one matrix have in common.
struct Tiles<'t> {
    context: &'t ChartContext<'t>,
    has_values: bool,
    /// The columns that stay free at the right of each tile.
    gap_across: i32,
    /// Whether half a line stays free above each tile.
    has_gap_above: bool,
}

impl Tiles<'_> {
    fn draw(&self, pen: &mut Pen<'_, '_>, mark: &Mark, whole: Patch) {
        let patch = Patch { width: whole.width - self.gap_across, ..whole };
        let is_cursor = self.context.is_cursor(mark);
        let mut style = pen.tone(Tone::Quiet);
        if let Some(share) = mark.y {
            let tile = pen.canvas.theme.heat_tile(share);
            pen.fill(patch, tile.fill, tile.style);
            if let Some(colour) = tile.style.bg.filter(|_| self.has_gap_above) {
                pen.fill(Patch { height: 1, ..patch }, "▄", Style::new().fg(colour));
            }
            style = tile.style;
        }
        pen.target(whole, target_of(mark));

        // A value keeps a column free, or it would run into its neighbour's.
        let value = whole_percent(mark.y);
        let fits = self.has_values && width_of(&value) < whole.width;
        if !fits && !is_cursor && mark.y.is_some() {
            return;
        }
        let unit = if patch.width >= 7 && mark.y.is_some() { "%" } else { "" };
        let value = format!("{value}{unit}");
        let value = match (is_cursor, patch.width - width_of(&value)) {
            (true, 2..) => format!("[{value}]"),
            (true, ..0) => "[]".into(),
            (false, 4..) => format!(" {value} "),
            _ => value,
        };
        let x = patch.x + (patch.width - width_of(&value) + 1) / 2;
        let style = self.context.label_style(pen, mark, style);
        pen.write(x, patch.y + patch.height / 2, &value, style);
    }
}
