//! A share for each pair of revisions, as numbers on a heat map.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{ChartContext, PanelArea};
use crate::report::{Chart, Mark, Panel, Shape, Tone, whole_percent};
use crate::tui::drawing::canvas::{Canvas, CellIndex, Pane, Target, row_of};
use crate::tui::input::action::Motion;

const MAX_NAME_WIDTH: usize = 14;
/// A cell needs two digits and a gap. At that width, 100 is drawn as a block.
const MIN_CELL_WIDTH: usize = 3;
const ROOMY_CELL_WIDTH: usize = 6;
const ALL: &str = "██";

/// Returns the number of rows that one panel takes, with its title and the names of its columns.
fn panel_height(chart: &Chart) -> u16 {
    let rows = chart.panels.iter().map(|panel| panel.rows().len()).max().unwrap_or(0);
    u16::try_from(rows + 1 + usize::from(chart.panels.len() > 1)).unwrap_or(u16::MAX)
}

/// Returns the height of as many panels as fit in `room`, and at least of one.
pub fn height(chart: &Chart, room: u16) -> u16 {
    let each = panel_height(chart);
    let panels = (room / each).clamp(1, chart.panels.len().max(1) as u16);
    if panels == 1 { each - u16::from(chart.panels.len() > 1) } else { panels * each }
}

pub fn draw(context: &ChartContext<'_>, canvas: &mut Canvas<'_>, area: Rect) -> String {
    let places = context.stacked(area, panel_height(context.chart));
    let mut notes = Vec::new();
    for &PanelArea { panel: index, area: mut place } in &places {
        let panel = &context.chart.panels[index];
        if places.len() > 1 {
            canvas.line(place, canvas.span(Tone::Strong, crate::text::capitalised(&panel.title)));
            place = Rect { y: place.y + 1, height: place.height - 1, ..place };
        } else if context.chart.panels.len() > 1 {
            notes.push(format!(
                "{} {}/{}",
                panel.title.split(" by ").next().unwrap_or_default(),
                index + 1,
                context.chart.panels.len()
            ));
        }
        draw_panel(context, canvas, panel, place);
    }
    notes.concat()
}

/// The widths of one panel's names and cells.
struct MatrixLayout {
    name_width: usize,
    cell_width: usize,
    /// The number of columns that fit.
    shown_columns: usize,
    /// Whether the columns go without headings, which do not fit. Each row's name then moves right,
    /// under the column of its own revision, so that the names form a staircase.
    is_staircase: bool,
}

impl MatrixLayout {
    fn fit(chart: &Chart, panel: &Panel, row_count: usize, area: Rect) -> Self {
        let widest = |names: &[String]| {
            names.iter().map(|name| name.width()).max().unwrap_or(0).min(MAX_NAME_WIDTH)
        };
        let column_count = panel.categories.len();
        let height = usize::from(area.height);
        let name_width = widest(&chart.series).min(usize::from(area.width) / 4);
        let room = usize::from(area.width).saturating_sub(name_width + 1);
        let heading_width = (widest(&panel.categories) + 1).max(MIN_CELL_WIDTH + 1);

        let fits_with_headings = heading_width * column_count <= room && row_count < height;
        let fits_without = MIN_CELL_WIDTH * column_count <= room && row_count <= height;
        let is_staircase = !fits_with_headings && fits_without && row_count == column_count;
        let least_width = if is_staircase { MIN_CELL_WIDTH } else { heading_width };
        let cell_width =
            (room / column_count).clamp(least_width, heading_width.max(ROOMY_CELL_WIDTH));
        Self { name_width, cell_width, shown_columns: (room / cell_width).max(1), is_staircase }
    }
}

/// Draws one matrix, scrolled so that the cursor is in view.
fn draw_panel(context: &ChartContext<'_>, canvas: &mut Canvas<'_>, panel: &Panel, area: Rect) {
    let rows = panel.rows();
    let MatrixLayout { name_width, cell_width, shown_columns, is_staircase } =
        MatrixLayout::fit(context.chart, panel, rows.len(), area);

    let cursor = rows.iter().enumerate().find_map(|(row, marks)| {
        Some((row, marks.iter().find(|mark| context.is_cursor(mark))?.category))
    });
    let (cursor_row, cursor_column) = cursor.unwrap_or_default();
    let heading_rows = u16::from(!is_staircase);
    let top =
        (cursor_row + 1).saturating_sub(area.height.saturating_sub(heading_rows).max(1).into());
    let left = (cursor_column + 1).saturating_sub(shown_columns);
    let area_of_cell = |line: u16, category: usize| {
        let x = name_width + 1 + cell_width * category.checked_sub(left)?;
        if x + cell_width > area.width.into() {
            return None;
        }
        Some(Rect { x: area.x + x as u16, width: cell_width as u16, ..row_of(area, line) })
    };
    let tone = |is_current: bool| {
        if is_current && cursor.is_some() { Tone::Selected } else { Tone::Plain }
    };

    if is_staircase {
        draw_staircase_legend(canvas, area, panel, &rows, cell_width);
    } else {
        for (category, name) in panel.categories.iter().enumerate() {
            let Some(heading_area) = area_of_cell(0, category) else { continue };
            let name = canvas.name(
                tone(category == cursor_column),
                name,
                name.width().min(cell_width - 1),
            );
            canvas.line(heading_area, name.into_right_aligned_line());
        }
    }
    for (line, (row, marks)) in (heading_rows..area.height).zip(rows.iter().enumerate().skip(top)) {
        let name = &context.chart.series[marks[0].series];
        let indent = if is_staircase { 1 + cell_width * marks[0].category } else { 0 };
        let is_current = row == cursor_row || (is_staircase && row == cursor_column + 1);
        let name = canvas.name(tone(is_current), name, name.width().min(name_width));
        let name_area = Rect { width: (name_width + indent) as u16, ..row_of(area, line) };
        canvas.line(name_area, name.into_right_aligned_line());
        for mark in marks {
            if let Some(cell_area) = area_of_cell(line, mark.category) {
                draw_cell(context, canvas, mark, cell_area);
            }
        }
    }
}

/// Says how to read a staircase, in the empty corner under it.
fn draw_staircase_legend(
    canvas: &mut Canvas<'_>,
    area: Rect,
    panel: &Panel,
    rows: &[Vec<&Mark>],
    cell_width: usize,
) {
    let mut legend = vec![
        "Per cent. A row's name stands".to_owned(),
        "under its own column.".to_owned(),
        format!("The last column is {}.", panel.categories[panel.categories.len() - 1]),
    ];
    if cell_width == MIN_CELL_WIDTH {
        legend.push(format!("{ALL} is 100."));
    }
    for (line, text) in (0..rows.len()).rev().zip(legend.iter().rev()) {
        if text.width() < cell_width * rows[line][0].category {
            canvas.line(row_of(area, line as u16), canvas.span(Tone::Quiet, text));
        }
    }
}

fn draw_cell(context: &ChartContext<'_>, canvas: &mut Canvas<'_>, mark: &Mark, place: Rect) {
    let (value, width) = (whole_percent(mark.y), usize::from(place.width));
    let value = if value.len() < width { &value } else { ALL };
    let lost = mark
        .y
        .map(|share| if context.chart.shape == Shape::Survival { 100.0 - share } else { share });
    let style = if !context.is_cursor(mark) {
        canvas.theme.heat(lost)
    } else if context.is_focused {
        canvas.theme.cursor().bold()
    } else {
        canvas.theme.heat(lost).underlined()
    };
    canvas.line(place, Span::styled(format!("{value:>width$}"), style));
    canvas.target(place, Target::Cell(Pane::Chart, mark.cell));
}

/// Returns the cell to which a move leads. Up and down, the rows of all panels follow each other.
pub fn step(chart: &Chart, from: &Mark, motion: Motion, is_across: bool) -> Option<CellIndex> {
    let rows: Vec<Vec<&Mark>> = chart.panels.iter().flat_map(Panel::rows).collect();
    let is_here = |mark: &&Mark| mark.cell == from.cell;
    let row = rows.iter().position(|marks| marks.iter().any(is_here))?;
    if is_across {
        let marks = &rows[row];
        return Some(marks[motion.apply(marks.iter().position(is_here)?, 1, marks.len() - 1)].cell);
    }
    let page = chart.panels[0].rows().len();
    let marks = &rows[motion.apply(row, page, rows.len() - 1)];
    marks.iter().min_by_key(|mark| mark.category.abs_diff(from.category)).map(|mark| mark.cell)
}
