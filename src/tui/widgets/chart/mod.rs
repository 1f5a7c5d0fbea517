//! A chart in characters, with a cursor that goes from mark to mark.

mod bars;
mod columns;
mod matrix;
mod ranking;
mod scatter;

pub use matrix::height as matrix_height;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::report::{Chart, Mark, Shape};
use crate::tui::drawing::canvas::{Canvas, CellIndex};
use crate::tui::input::action::{Action, Direction, Motion};

/// A chart with its cursor and its scale: all that is needed to draw it in any shape.
struct ChartContext<'c> {
    chart: &'c Chart,
    cursor: Option<MarkIndex>,
    is_focused: bool,
    /// The value of a full bar.
    top: f64,
}

/// The place of a mark in a chart: its panel, and its index among that panel's marks.
#[derive(Clone, Copy)]
struct MarkIndex {
    panel: usize,
    mark: usize,
}

/// A panel that is in view, by its index, with the area that it is drawn in.
#[derive(Clone, Copy)]
struct PanelArea {
    panel: usize,
    area: Rect,
}

impl ChartContext<'_> {
    fn is_cursor(&self, mark: &Mark) -> bool {
        self.cursor.is_some_and(|cursor| {
            self.chart.panels[cursor.panel].marks[cursor.mark].cell == mark.cell
        })
    }

    fn style_of(&self, canvas: &Canvas<'_>, mark: &Mark) -> Style {
        let style = canvas.theme.accent_of(mark.suite.as_deref());
        if self.chart.strength(mark.series) < 1.0 { style.dim() } else { style }
    }

    /// Returns the length of a value's bar, if a full bar has `steps`. A value above zero gets at least one.
    fn length(&self, value: Option<f64>, steps: usize) -> usize {
        let share = value.unwrap_or(0.0) / self.top;
        ((share * steps as f64).round() as usize).max((share > 0.0).into()).min(steps)
    }

    /// Returns the same context with its bars scaled to the panels that are in view.
    fn scaled_to(&self, shown: &[PanelArea]) -> Self {
        let marks = shown.iter().flat_map(|shown| &self.chart.panels[shown.panel].marks);
        Self { top: top_of(marks), ..*self }
    }

    /// Places as many panels as fit one under the other, with the cursor's among them. They turn
    /// over a page at a time.
    fn stacked(&self, area: Rect, least_height: u16) -> Vec<PanelArea> {
        let panel_count = self.chart.panels.len();
        let shown = panel_count.min((area.height / least_height).max(1).into());
        let current = self.cursor.map_or(0, |cursor| cursor.panel);
        let first = (current / shown * shown).min(panel_count - shown);
        let height = area.height / shown as u16;
        let labels = |nth: usize| PanelArea {
            panel: first + nth,
            area: Rect { y: area.y + height * nth as u16, height, ..area },
        };
        (0..shown).map(labels).collect()
    }
}

fn top_of<'m>(marks: impl Iterator<Item = &'m Mark>) -> f64 {
    marks.filter_map(|mark| mark.y).fold(f64::MIN_POSITIVE, f64::max)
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

/// Names the axes. That is the chart's title where the table has the page's own.
pub fn axes(chart: &Chart) -> String {
    let by =
        if chart.x_label.is_empty() { String::new() } else { format!(" by {}", chart.x_label) };
    crate::text::capitalised(&format!("{}{}{by}", chart.y_label, chart.unit.suffix()))
}

/// Draws the chart with its cursor at the table's cell. Returns a note on how to read it.
pub fn draw(
    chart: &Chart,
    canvas: &mut Canvas<'_>,
    area: Rect,
    cursor: Option<CellIndex>,
    is_focused: bool,
) -> String {
    let top = top_of(chart.marks());
    let context = ChartContext { chart, cursor: mark_at(chart, cursor), is_focused, top };
    match chart.shape {
        _ if area.is_empty() => String::new(),
        Shape::Bars | Shape::Slope | Shape::Boxes => bars::draw(&context, canvas, area),
        Shape::Columns => columns::draw(&context, canvas, area),
        Shape::Ranking => ranking::draw(&context, canvas, area),
        Shape::Scatter => scatter::draw(&context, canvas, area),
        Shape::Heat | Shape::Survival | Shape::Map => matrix::draw(&context, canvas, area),
    }
}

/// Returns the cell of the mark to which a move of the cursor leads.
pub fn step(chart: &Chart, from: Option<CellIndex>, action: Action) -> Option<CellIndex> {
    let Some(MarkIndex { panel, mark: index }) = mark_at(chart, from) else {
        return chart.marks().next().map(|mark| mark.cell);
    };
    let marks = &chart.panels[panel].marks;
    let motion = match action {
        Action::Move(motion) => motion,
        Action::Across(direction) => Motion::Line(direction),
        _ => return None,
    };
    let is_across = matches!(action, Action::Across(_));
    match (chart.shape, action) {
        (Shape::Scatter, _) => Some(scatter::step(marks, index, motion, is_across)),
        (Shape::Heat | Shape::Survival, _) => matrix::step(chart, &marks[index], motion, is_across),
        (Shape::Ranking, _) => {
            let marks_per_row = chart.series.len();
            let row = motion.apply(index / marks_per_row, 5, (marks.len() - 1) / marks_per_row);
            marks.get(row * marks_per_row).map(|mark| mark.cell)
        }
        (_, Action::Move(_)) if chart.panels.len() > 1 => {
            // Up and down lead to the most similar mark of the neighbouring panel.
            let other = &chart.panels[motion.apply(panel, 1, chart.panels.len() - 1)];
            let category = &chart.panels[panel].categories[marks[index].category];
            let likeness = |mark: &&Mark| {
                (other.categories[mark.category] == *category, mark.series == marks[index].series)
            };
            other.marks.iter().rev().max_by_key(likeness).map(|mark| mark.cell)
        }
        _ => {
            let all: Vec<CellIndex> = chart.marks().map(|mark| mark.cell).collect();
            let current = all.iter().position(|cell| *cell == marks[index].cell)?;
            Some(all[motion.apply(current, 10, all.len() - 1)])
        }
    }
}

/// Reverses a motion: up is backward in a list, but forward along an upright axis.
fn upwards(motion: Motion) -> Motion {
    let other = |direction| {
        if direction == Direction::Forward { Direction::Backward } else { Direction::Forward }
    };
    match motion {
        Motion::Line(direction) => Motion::Line(other(direction)),
        Motion::Page(direction) => Motion::Page(other(direction)),
        Motion::End(direction) => Motion::End(other(direction)),
    }
}
