//! Where the arrow keys lead in each shape of chart.

use std::collections::BTreeMap;

use super::rows::{has_series_across, rows_of};
use super::scatter::first_cell_of_row;
use super::slope::from_the_top;
use super::{MarkIndex, mark_at};
use crate::report::{Chart, Mark, Panel, Shape};
use crate::tui::drawing::canvas::CellIndex;
use crate::tui::input::action::{Action, Direction, Motion};

/// The number of rows or marks by which the keys for a page move.
const PAGE: usize = 10;

/// Returns the cell of the mark to which a move of the cursor leads.
pub fn step(chart: &Chart, from: Option<CellIndex>, action: Action) -> Option<CellIndex> {
    let Some(MarkIndex { panel, mark }) = mark_at(chart, from) else {
        return chart.marks().next().map(|mark| mark.cell);
    };
    let (motion, is_across) = match action {
        Action::Move(motion) => (motion, false),
        Action::Across(direction) => (Motion::Line(direction), true),
        _ => return None,
    };
    let marks = &chart.panels[panel].marks;
    let from = &marks[mark];
    let series_rows = || chart.panels.iter().flat_map(Panel::rows).collect::<Vec<_>>();
    match chart.shape {
        Shape::Scatter => among_points(marks, from, motion, is_across),
        Shape::TradeOff(_) if is_across => {
            let own = chart.marks_by_cost().into_iter().flatten();
            along(
                own.filter(|mark| mark.series == from.series).collect::<Vec<_>>().into_iter(),
                from,
                motion,
            )
        }
        Shape::Slope if is_across => {
            along(chart.marks().filter(|mark| mark.series == from.series), from, motion)
        }
        Shape::Slope | Shape::TradeOff(_) => {
            let category = marks.iter().filter(|mark| mark.category == from.category);
            along(from_the_top(category).into_iter(), from, motion)
        }
        Shape::Bars | Shape::Ranking if has_series_across(chart) => {
            let rows: Vec<Vec<&Mark>> =
                rows_of(chart).iter().map(|row| row.marks.iter().collect()).collect();
            in_grid(&rows, from, motion, is_across, |mark| mark.series)
        }
        Shape::Bars | Shape::Ranking | Shape::Boxes | Shape::Map => {
            along(chart.marks(), from, motion)
        }
        Shape::Survival if !is_across => {
            // The tests of a later revision have had less time to break, so their curve is higher.
            let mut rows: Vec<Vec<&Mark>> = Vec::new();
            for panel in &chart.panels {
                rows.extend(panel.rows().into_iter().rev());
            }
            in_grid(&rows, from, motion, false, |mark| mark.category)
        }
        Shape::Columns => {
            // There are few rows and many columns, so the keys that go far go sideways.
            let rows = series_rows();
            let is_across = is_across || rows.len() == 1 || !matches!(motion, Motion::Line(_));
            in_grid(&rows, from, motion, is_across, |mark| mark.category)
        }
        Shape::Heat | Shape::Survival => {
            in_grid(&series_rows(), from, motion, is_across, |mark| mark.category)
        }
    }
}

/// Moves along marks in their order.
fn along<'m>(
    marks: impl Iterator<Item = &'m Mark>,
    from: &Mark,
    motion: Motion,
) -> Option<CellIndex> {
    let cells: Vec<CellIndex> = marks.map(|mark| mark.cell).collect();
    let current = cells.iter().position(|cell| *cell == from.cell)?;
    Some(cells[motion.apply(current, PAGE, cells.len() - 1)])
}

/// Moves along a row, or to the mark of another row whose column is nearest.
fn in_grid(
    rows: &[Vec<&Mark>],
    from: &Mark,
    motion: Motion,
    is_across: bool,
    column_of: fn(&Mark) -> usize,
) -> Option<CellIndex> {
    let row = rows.iter().position(|marks| marks.iter().any(|mark| mark.cell == from.cell))?;
    if is_across {
        let mut marks = rows[row].clone();
        marks.sort_by_key(|mark| column_of(mark));
        return along(marks.into_iter(), from, motion);
    }
    let marks = &rows[motion.apply(row, PAGE, rows.len() - 1)];
    marks.iter().min_by_key(|mark| column_of(mark).abs_diff(column_of(from))).map(|mark| mark.cell)
}

/// Moves to the next point along an axis. Commits that share a point are one step; the table
/// lists each of them.
fn among_points(marks: &[Mark], from: &Mark, motion: Motion, is_across: bool) -> Option<CellIndex> {
    let point = |mark: &Mark| {
        let (x, y) = (mark.x.to_bits(), mark.y.unwrap_or(0.0).to_bits());
        // The bits of numbers that are not negative sort as the numbers do.
        if is_across { (x, y) } else { (y, x) }
    };
    let known = marks.iter().rev().filter(|mark| mark.y.is_some());
    let points: BTreeMap<(u64, u64), CellIndex> =
        known.map(|mark| (point(mark), first_cell_of_row(mark))).collect();
    let current = points.range(..point(from)).count();
    let motion = if is_across { motion } else { upwards(motion) };
    let cells: Vec<CellIndex> = points.into_values().collect();
    Some(cells[motion.apply(current, PAGE, cells.len().checked_sub(1)?)])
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
