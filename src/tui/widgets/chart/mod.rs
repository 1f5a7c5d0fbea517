//! A chart in characters, with a cursor that goes from mark to mark.

mod bars;
mod columns;
mod matrix;
mod ranking;
mod scatter;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::grid::Place;
use crate::report::{Chart, Mark, Shape};
use crate::tui::action::{Action, Direction, Motion};
use crate::tui::canvas::Canvas;

pub use matrix::height as matrix_height;

pub const LEVELS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// What every shape is drawn from.
struct Scene<'c> {
    chart: &'c Chart,
    /// The panel and the mark in it that the cursor is on.
    cursor: Option<(usize, usize)>,
    is_focused: bool,
    /// The value of a full bar.
    top: f64,
}

impl Scene<'_> {
    fn is_cursor(&self, mark: &Mark) -> bool {
        self.cursor
            .is_some_and(|(panel, index)| self.chart.panels[panel].marks[index].cell == mark.cell)
    }

    fn ink(&self, canvas: &Canvas<'_>, mark: &Mark) -> Style {
        let style = canvas.theme.accent_of(mark.suite.as_deref());
        if self.chart.strength(mark.series) < 1.0 { style.dim() } else { style }
    }

    /// Of `steps` in all. Anything above zero leaves a mark.
    fn length(&self, value: Option<f64>, steps: usize) -> usize {
        let share = value.unwrap_or(0.0) / self.top;
        ((share * steps as f64).round() as usize).max((share > 0.0).into()).min(steps)
    }

    /// The same, with bars scaled to the panels that are in view.
    fn showing(&self, places: &[(usize, Rect)]) -> Self {
        let marks = places.iter().flat_map(|(panel, _)| &self.chart.panels[*panel].marks);
        Self { top: top_of(marks), ..*self }
    }

    /// Panels one under the other: as many as fit, with the cursor's among them.
    fn stacked(&self, area: Rect, least_height: u16) -> Vec<(usize, Rect)> {
        let count = self.chart.panels.len().min((area.height / least_height).max(1).into());
        let first = self
            .cursor
            .map_or(0, |(panel, _)| panel / count * count)
            .min(self.chart.panels.len() - count);
        let height = area.height / count as u16;
        (0..count)
            .map(|nth| (first + nth, Rect { y: area.y + height * nth as u16, height, ..area }))
            .collect()
    }
}

fn top_of<'m>(marks: impl Iterator<Item = &'m Mark>) -> f64 {
    marks.filter_map(|mark| mark.y).fold(f64::MIN_POSITIVE, f64::max)
}

/// The mark for a cell, or else one of its row.
fn mark_at(chart: &Chart, place: Option<Place>) -> Option<(usize, usize)> {
    let (row, column) = place?;
    let panels = chart.panels.iter().enumerate();
    let marks = panels.flat_map(|(panel, of)| {
        of.marks.iter().enumerate().map(move |(index, mark)| (panel, index, mark.cell))
    });
    let in_row = marks.filter(|(.., cell)| cell.0 == row);
    in_row.min_by_key(|(.., cell)| cell.1.abs_diff(column)).map(|(panel, index, _)| (panel, index))
}

/// The pair of revisions under the cursor of a matrix, in words.
pub fn describe(chart: &Chart, place: Option<Place>) -> Option<String> {
    let (panel, index) = mark_at(chart, place).filter(|_| chart.shape.is_matrix())?;
    let (panel, mark) = (&chart.panels[panel], &chart.panels[panel].marks[index]);
    let pair = format!("{} → {}", chart.series[mark.series], panel.categories[mark.category]);
    let parts = [mark.y.map(|value| chart.unit.show(value)).unwrap_or_default(), mark.note.clone()];
    Some(format!(
        "{pair}: {}",
        parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ")
    ))
}

/// For a title, where the page's own is on the table.
pub fn axes(chart: &Chart) -> String {
    let by =
        if chart.x_label.is_empty() { String::new() } else { format!(" by {}", chart.x_label) };
    crate::text::capitalised(&format!("{}{}{by}", chart.y_label, chart.unit.suffix()))
}

/// Returns a note on how to read it.
pub fn draw(
    chart: &Chart,
    canvas: &mut Canvas<'_>,
    area: Rect,
    place: Option<Place>,
    is_focused: bool,
) -> String {
    let top = top_of(chart.marks());
    let scene = Scene { chart, cursor: mark_at(chart, place), is_focused, top };
    match chart.shape {
        _ if area.is_empty() => String::new(),
        Shape::Bars => bars::draw(&scene, canvas, area),
        Shape::Columns => columns::draw(&scene, canvas, area),
        Shape::Ranking => ranking::draw(&scene, canvas, area),
        Shape::Scatter => scatter::draw(&scene, canvas, area),
        Shape::Heat | Shape::Survival => matrix::draw(&scene, canvas, area),
    }
}

/// The cell of the mark that a key leads to.
pub fn step(chart: &Chart, from: Option<Place>, action: Action) -> Option<Place> {
    let Some((panel, index)) = mark_at(chart, from) else {
        return chart.marks().next().map(|mark| mark.cell);
    };
    let marks = &chart.panels[panel].marks;
    let motion = match action {
        Action::Move(motion) => motion,
        Action::Across(direction) => Motion::Line(direction),
        _ => return None,
    };
    match (chart.shape, action) {
        (Shape::Scatter, _) => {
            Some(scatter::step(marks, index, motion, matches!(action, Action::Across(_))))
        }
        (Shape::Heat | Shape::Survival, _) => {
            matrix::step(chart, &marks[index], motion, matches!(action, Action::Across(_)))
        }
        (Shape::Ranking, _) => {
            let each = chart.series.len();
            marks
                .get(each * motion.apply(index / each, 5, (marks.len() - 1) / each))
                .map(|mark| mark.cell)
        }
        (_, Action::Move(_)) if chart.panels.len() > 1 => {
            let other = &chart.panels[motion.apply(panel, 1, chart.panels.len() - 1)];
            let category = &chart.panels[panel].categories[marks[index].category];
            let likeness = |mark: &&Mark| {
                (other.categories[mark.category] == *category, mark.series == marks[index].series)
            };
            other.marks.iter().rev().max_by_key(likeness).map(|mark| mark.cell)
        }
        _ => {
            let all: Vec<Place> = chart.marks().map(|mark| mark.cell).collect();
            let current = all.iter().position(|cell| *cell == marks[index].cell)?;
            Some(all[motion.apply(current, 10, all.len() - 1)])
        }
    }
}

/// Up the screen is up the axis.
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
