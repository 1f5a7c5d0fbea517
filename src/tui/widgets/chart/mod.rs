//! A chart in characters, with a cursor that goes from mark to mark.

mod axis;
mod bars;
mod boxes;
mod columns;
mod heat;
mod key;
mod map;
mod rows;
mod scatter;
mod slope;
mod steps;
mod survival;
#[cfg(test)]
mod tests;
mod trade_off;

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
pub use steps::step;

use crate::report::{Chart, Mark, Shape};
use crate::tui::drawing::canvas::{Canvas, CellIndex, Pane, Target};
use crate::tui::drawing::pen::Pen;

/// The note of a chart that has no room even for one row of marks.
const NO_ROOM: &str = "too small to draw";

/// A chart with its cursor: all that is needed to draw it in any shape.
struct ChartContext<'c> {
    chart: &'c Chart,
    cursor: Option<MarkIndex>,
    is_focused: bool,
}

/// The place of a mark in a chart: its panel, and its index among that panel's marks.
#[derive(Clone, Copy)]
struct MarkIndex {
    panel: usize,
    mark: usize,
}

impl<'c> ChartContext<'c> {
    fn cursor_mark(&self) -> Option<&'c Mark> {
        self.cursor.map(|cursor| &self.chart.panels[cursor.panel].marks[cursor.mark])
    }

    fn is_cursor(&self, mark: &Mark) -> bool {
        self.cursor_mark().is_some_and(|at_cursor| at_cursor.cell == mark.cell)
    }

    /// Returns the known values of all panels, which share a scale.
    fn values(&self) -> impl Iterator<Item = f64> {
        self.chart.marks().filter_map(|mark| mark.y)
    }

    /// Returns a mark's value as it is written beside the mark.
    fn value_of(&self, mark: &Mark) -> String {
        mark.y.map_or("-".into(), |value| self.chart.unit.show(value))
    }

    /// Returns the colour of a mark's suite.
    fn colour_of(&self, pen: &Pen<'_, '_>, mark: &Mark) -> Style {
        pen.canvas.theme.accent_of(mark.suite.as_deref())
    }

    /// Returns the colour of a mark's suite. Shaded series are dim in turn, so that bars that touch
    /// stay apart, and the last is strong.
    fn style_of(&self, canvas: &Canvas<'_>, mark: &Mark) -> Style {
        let style = canvas.theme.accent_of(mark.suite.as_deref());
        let is_dim =
            self.chart.is_shaded && (self.chart.series.len() - mark.series).is_multiple_of(2);
        if is_dim { style.dim() } else { style }
    }

    /// Returns the style of a mark's value, which shows the cursor if the mark has it.
    fn label_style(&self, pen: &Pen<'_, '_>, mark: &Mark, usual: Style) -> Style {
        if !self.is_cursor(mark) {
            usual
        } else if self.is_focused {
            pen.canvas.theme.cursor().bold()
        } else {
            usual.not_dim().bold().underlined()
        }
    }

    /// Returns as many panels as there is room for, with the cursor's among them.
    fn panels_in_view(&self, room: i32) -> Range<usize> {
        page_of(self.cursor.map_or(0, |cursor| cursor.panel), room, self.chart.panels.len())
    }

    /// Says which panels are in view, if not all are.
    fn note_on_panels(&self, shown: &Range<usize>) -> String {
        note_on_page("plot", shown, self.chart.panels.len())
    }
}

/// Returns the page of `count` items that holds `current`, if `room` of them fit. A page has at
/// least one item, and the last page is as full as the others.
fn page_of(current: usize, room: i32, count: usize) -> Range<usize> {
    let shown = (room.max(1) as usize).min(count);
    let first = (current / shown * shown).min(count - shown);
    first..first + shown
}

/// Says which of `count` items are in view, such as "rows 1-14 of 30". It is empty if all are.
fn note_on_page(noun: &str, shown: &Range<usize>, count: usize) -> String {
    match shown.len() {
        length if length == count => String::new(),
        1 => format!("{noun} {} of {count}", shown.end),
        _ => format!("{noun}s {}-{} of {count}", shown.start + 1, shown.end),
    }
}

/// Joins the notes that say something, each once.
fn joined(notes: impl IntoIterator<Item = String>) -> String {
    let said: indexmap::IndexSet<String> = notes.into_iter().filter(|it| !it.is_empty()).collect();
    Vec::from_iter(said).join(", ")
}

fn target_of(mark: &Mark) -> Target {
    Target::Cell(Pane::Chart, mark.cell)
}

/// Finds the mark that stands for a cell of the table, or else for the nearest cell of its row.
fn mark_at(chart: &Chart, cell: Option<CellIndex>) -> Option<MarkIndex> {
    let (row, column) = cell?;
    let mut nearest = None;
    let mut least_distance = usize::MAX;
    for (panel_index, panel) in chart.panels.iter().enumerate() {
        for (mark_index, mark) in panel.marks.iter().enumerate() {
            let (mark_row, mark_column) = mark.cell;
            let distance = mark_column.abs_diff(column);
            if mark_row == row && distance < least_distance {
                least_distance = distance;
                nearest = Some(MarkIndex { panel: panel_index, mark: mark_index });
            }
        }
    }
    nearest
}

/// Puts the pair of revisions under the cursor of a matrix into words. Other shapes have none.
pub fn describe(chart: &Chart, cursor: Option<CellIndex>) -> Option<String> {
    if !chart.shape.is_matrix() {
        return None;
    }
    let index = mark_at(chart, cursor)?;
    let panel = &chart.panels[index.panel];
    let mark = &panel.marks[index.mark];
    let mut facts = Vec::new();
    if let Some(value) = mark.y {
        facts.push(chart.unit.show(value));
    }
    if !mark.note.is_empty() {
        facts.push(mark.note.clone());
    }
    Some(format!(
        "{} → {}: {}",
        chart.series[mark.series],
        panel.categories[mark.category],
        facts.join(", ")
    ))
}

/// Fills the area with the chart, its axes and its key, with the cursor at the table's cell.
/// Returns a note for the border, such as which rows are in view.
pub fn draw(
    chart: &Chart,
    canvas: &mut Canvas<'_>,
    area: Rect,
    cursor: Option<CellIndex>,
    is_focused: bool,
) -> String {
    if area.is_empty() || chart.panels.is_empty() {
        return String::new();
    }
    let context = ChartContext { chart, cursor: mark_at(chart, cursor), is_focused };
    let pen = &mut Pen::new(canvas, area);
    match chart.shape {
        Shape::Bars | Shape::Ranking => bars::draw(&context, pen),
        Shape::Boxes => boxes::draw(&context, pen),
        Shape::Columns => columns::draw(&context, pen),
        Shape::Heat => heat::draw(&context, pen),
        Shape::Map => map::draw(&context, pen.canvas, area),
        Shape::Scatter => scatter::draw(&context, pen),
        Shape::Slope => slope::draw(&context, pen),
        Shape::Survival => survival::draw(&context, pen),
        Shape::TradeOff(cost_unit) => trade_off::draw(&context, pen, cost_unit),
    }
}
