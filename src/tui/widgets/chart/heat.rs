//! A share for each pair of revisions, as a map of tiles that fills its area.

use std::ops::Range;

use ratatui::style::Style;

use super::axis::LabelRow;
use super::key::{Key, value_axis_name};
use super::{ChartContext, NO_ROOM, joined, note_on_page, page_of, target_of};
use crate::report::{Mark, Panel, Tone, whole_percent};
use crate::text;
use crate::tui::drawing::pen::{Patch, Pen, widest, width_of};
use crate::tui::drawing::theme::HeatTile;

const MAX_NAME_WIDTH: i32 = 14;
/// A narrower tile could not hold the cursor's two digits.
const MIN_TILE_WIDTH: i32 = 2;
/// Panels stand side by side if their tiles then have this width, in which 100 fits with a gap.
const ROOMY_TILE_WIDTH: i32 = 4;
/// From this width on, a tile gives up a column as a gap before the next.
const MIN_WIDTH_WITH_GAP: i32 = 6;
const PANEL_GAP: i32 = 3;

pub fn draw(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>) -> String {
    let chart = context.chart;
    let name = value_axis_name(chart, pen.width());
    let top = key(pen).draw_with_axis_name(pen, &name, (pen.height() - 4).min(2));

    let columns = chart.panels.iter().map(|panel| panel.categories.len()).max().unwrap_or(0);
    let panel_width = widest(&chart.series) + ROOMY_TILE_WIDTH * columns as i32 + PANEL_GAP;
    let shown = context.panels_in_view((pen.width() + PANEL_GAP) / panel_width);
    let width = (pen.width() + PANEL_GAP) / shown.len() as i32 - PANEL_GAP;
    let mut notes = vec![context.note_on_panels(&shown)];
    for (nth, panel) in (0..).zip(&chart.panels[shown]) {
        let height = pen.height() - top;
        let patch = Patch { x: nth * (width + PANEL_GAP), y: top, width, height };
        notes.extend(draw_panel(context, &mut pen.within(patch), panel));
    }
    joined(notes)
}

/// Makes the key, which gives each shade with the share up to which it reaches.
fn key(pen: &Pen<'_, '_>) -> Key {
    let mut key = Key::default();
    let unit = if pen.width() >= 44 { "%" } else { "" };
    let mut add = |share: f64, meaning: String| match pen.canvas.theme.heat_tile(share) {
        HeatTile { style: Style { bg: Some(colour), .. }, .. } => {
            key.add("■", Style::new().fg(colour), &meaning);
        }
        HeatTile { fill, style } => key.add(fill, style, &meaning),
    };
    add(0.0, format!("0{unit}"));
    let thresholds: Vec<f64> = HeatTile::thresholds().collect();
    for pair in thresholds.windows(2) {
        add(pair[0].midpoint(pair[1]), format!("<{}{unit}", pair[1]));
    }
    add(100.0, "more".into());
    key
}

/// Shares `width` among the columns, and returns their edges. If each can have the width that its
/// values need, it gets that first, and the second result is true.
fn column_edges(panel: &Panel, columns: Range<usize>, width: i32) -> (Vec<i32>, bool) {
    let count = columns.len() as i32;
    // A value keeps a cell free, or it would run into its neighbour's.
    let mut needs = vec![ROOMY_TILE_WIDTH - 1; columns.len()];
    for mark in panel.marks.iter().filter(|mark| columns.contains(&mark.category)) {
        let need = &mut needs[mark.category - columns.start];
        *need = (width_of(&whole_percent(mark.y)) + 1).max(*need);
    }
    let has_values = needs.iter().sum::<i32>() <= width;
    if !has_values || width >= ROOMY_TILE_WIDTH * count {
        needs.fill(0);
    }
    let mut spare = width - needs.iter().sum::<i32>();
    if has_values && width < MIN_WIDTH_WITH_GAP * count {
        // Among narrow columns of numbers, one cell more would look like a break.
        spare -= spare % count;
    }
    let edge = |nth: i32| needs[..nth as usize].iter().sum::<i32>() + nth * spare / count;
    ((0..=count).map(edge).collect(), has_values)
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
    let room = pen.height() - top - name_rows - 1;
    if room < 1 || width < 1 {
        return vec![NO_ROOM.into()];
    }
    // Low rows are equally tall, as one with a line more would seem to weigh far more.
    let shown = page_of(cursor_row.unwrap_or(0), room, rows.len());
    let tile_height = room / shown.len() as i32;
    let height = if tile_height >= 3 { room } else { tile_height * shown.len() as i32 };
    let plot = Patch { x: margin, y: top + (room - height + 1) / 2, width, height };
    pen.write(0, 0, &text::capitalised(&panel.title), pen.tone(Tone::Strong));
    draw_axis_names(context, pen, plot.bottom() + name_rows);

    let (edges, has_values) = column_edges(panel, columns.clone(), width);
    let across =
        |category: usize| edges[category - columns.start]..edges[category - columns.start + 1];
    let mut labels = [0, 1].map(|row| LabelRow::new(plot.bottom() + row, 1));
    for category in cursor_column.into_iter().chain(columns.clone()) {
        let cells = across(category);
        let tone = if Some(category) == cursor_column { Tone::Strong } else { Tone::Plain };
        let name = text::cut_middle(&panel.categories[category], MAX_NAME_WIDTH as usize);
        let x =
            margin + (cells.start + cells.end) / 2 - i32::from(tile_width >= MIN_WIDTH_WITH_GAP);
        labels[category % name_rows as usize].write_if_free(pen, x, &name, tone);
    }

    let tiles = Tiles {
        context,
        has_values,
        gap_across: i32::from(tile_width >= MIN_WIDTH_WITH_GAP),
        has_gap_above: tile_height >= 2,
    };
    for row in shown.clone() {
        let edge = |row: usize| plot.y + (row - shown.start) as i32 * height / shown.len() as i32;
        let line = Patch { y: edge(row), height: edge(row + 1) - edge(row), ..plot };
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

/// Says what the rows and the columns are.
fn draw_axis_names(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>, y: i32) {
    let x_label = &context.chart.x_label;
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
    /// Whether an eighth of a line stays free above each tile.
    has_gap_above: bool,
}

impl Tiles<'_> {
    fn draw(&self, pen: &mut Pen<'_, '_>, mark: &Mark, whole: Patch) {
        let patch = Patch { width: whole.width - self.gap_across, ..whole };
        let is_cursor = self.context.is_cursor(mark);
        let mut style = pen.tone(Tone::Quiet);
        if let Some(share) = mark.y {
            let tile = pen.canvas.theme.heat_tile(share);
            // On both sides of a narrow tile's value, a pattern would blur whose it is.
            let is_narrow_pattern =
                tile.style.bg.is_none() && self.has_values && self.gap_across == 0;
            if is_narrow_pattern {
                let x = patch.right() - width_of(&whole_percent(mark.y)) - 1;
                pen.fill(Patch { x, width: 1, ..patch }, tile.fill, tile.style);
            } else {
                pen.fill(patch, tile.fill, tile.style);
            }
            if let Some(colour) = tile.style.bg.filter(|_| self.has_gap_above) {
                pen.fill(Patch { height: 1, ..patch }, "▔", Style::new().fg(colour).reversed());
            }
            style = tile.style;
        }
        pen.target(whole, target_of(mark));

        let value = whole_percent(mark.y);
        if !self.has_values && !is_cursor && mark.y.is_some() {
            return;
        }
        let unit = if patch.width >= 7 && mark.y.is_some() { "%" } else { "" };
        let value = format!("{value}{unit}");
        let value = match (is_cursor, patch.width - width_of(&value)) {
            (true, 2..) if self.gap_across > 0 => format!("[{value}]"),
            (true, ..0) => "[]".into(),
            (false, 4..) if self.gap_across > 0 => format!(" {value} "),
            _ => value,
        };
        let spare = patch.width - width_of(&value);
        let x = patch.x + if self.gap_across > 0 { (spare + 1) / 2 } else { spare };
        let style = self.context.label_style(pen, mark, style);
        pen.write(x, patch.y + patch.height / 2, &value, style);
    }
}
