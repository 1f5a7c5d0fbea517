//! Two shares against each other, with the diagonal.

use std::collections::BTreeMap;

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{ChartContext, upwards};
use crate::report::{Mark, SHARE_TICKS, Tone, share_scale};
use crate::tui::drawing::canvas::{Canvas, CellIndex, Pane, Target, row_of};
use crate::tui::input::action::Motion;

/// The room at the left for "100" and the axis.
const MARGIN: u16 = 4;
/// One row over the plot names the upright axis. Three under it hold an axis, its numbers and its name.
const ROWS_AROUND: u16 = 4;

/// The area in which the points lie, within the whole area of the chart.
struct Plot {
    whole: Rect,
    points: Rect,
}

impl Plot {
    /// Returns the column at a fraction of the way along the horizontal axis.
    fn x(&self, fraction: f64) -> u16 {
        self.points.x + (fraction * f64::from(self.points.width - 1)).round() as u16
    }

    /// Returns the row at a fraction of the way up the upright axis.
    fn y(&self, fraction: f64) -> u16 {
        self.points.bottom() - 1 - (fraction * f64::from(self.points.height - 1)).round() as u16
    }

    fn cells(&self, x: u16, y: u16, width: u16) -> Rect {
        Rect { x, y, width, height: 1 }.intersection(self.whole)
    }

    fn write_quietly(&self, canvas: &mut Canvas<'_>, x: u16, y: u16, text: &str) {
        let span = canvas.span(Tone::Quiet, text);
        canvas.line(self.cells(x, y, span.width() as u16), span);
    }
}

pub fn draw(context: &ChartContext<'_>, canvas: &mut Canvas<'_>, area: Rect) -> String {
    let chart = context.chart;
    let width = area.width.saturating_sub(MARGIN);
    let height = area.height.saturating_sub(ROWS_AROUND);
    if width < 2 || height < 2 {
        return String::new();
    }
    let y_name = canvas.cut(Tone::Plain, &format!("↑ {} (%)", chart.y_label), area.width.into());
    canvas.line(row_of(area, 0), y_name);
    let x_name = canvas.cut(Tone::Plain, &format!("{} (%) →", chart.x_label), area.width.into());
    canvas.line(row_of(area, area.height - 1), x_name.into_right_aligned_line());

    let plot =
        Plot { whole: area, points: Rect { x: area.x + MARGIN, y: area.y + 1, width, height } };
    draw_axes_and_diagonal(canvas, &plot);
    draw_points(context, canvas, &plot);
    if context.is_focused { String::new() } else { "# is 10 or more".into() }
}

fn draw_axes_and_diagonal(canvas: &mut Canvas<'_>, plot: &Plot) {
    let area = plot.points;
    for y in area.top()..area.bottom() {
        plot.write_quietly(canvas, area.x - 1, y, "│");
    }
    let horizontal_axis = format!("╰{}", "─".repeat(area.width.into()));
    plot.write_quietly(canvas, area.x - 1, area.bottom(), &horizontal_axis);

    let mut first_free = 0;
    for tick in SHARE_TICKS {
        let number = tick.to_string();
        plot.write_quietly(
            canvas,
            plot.whole.x,
            plot.y(share_scale(tick)),
            &format!("{number:>3}┤"),
        );
        let x = plot.x(share_scale(tick));
        let number_x = x.min(area.right().saturating_sub(number.len() as u16));
        if number_x >= first_free {
            plot.write_quietly(canvas, x, area.bottom(), "┬");
            plot.write_quietly(canvas, number_x, area.bottom() + 1, &number);
            first_free = number_x + number.len() as u16 + 1;
        }
    }
    for step in 0..area.height {
        let fraction = f64::from(step) / f64::from(area.height - 1);
        plot.write_quietly(canvas, plot.x(fraction), plot.y(fraction), "·");
    }
}

/// Draws a dot for each mark or, where several fall on one cell, their number.
fn draw_points(context: &ChartContext<'_>, canvas: &mut Canvas<'_>, plot: &Plot) {
    let mut marks_by_cell: BTreeMap<(u16, u16), Vec<&Mark>> = BTreeMap::new();
    for mark in context.chart.marks() {
        let x = plot.x(share_scale(mark.x));
        let y = plot.y(share_scale(mark.y.unwrap_or(0.0)));
        marks_by_cell.entry((x, y)).or_default().push(mark);
    }
    for ((x, y), marks) in marks_by_cell {
        let symbol = match marks.len() {
            1 => "●".into(),
            count @ 2..=9 => count.to_string(),
            _ => "#".into(),
        };
        let cell = plot.cells(x, y, 1);
        canvas
            .line(cell, Span::styled(symbol, context.style_of(canvas, marks[0]).not_dim().bold()));
        if marks.iter().any(|mark| context.is_cursor(mark)) {
            canvas.style(cell, canvas.theme.cursor());
        }
        canvas.target(cell, Target::Cell(Pane::Chart, first_cell_of_row(marks[0])));
    }
}

fn first_cell_of_row(mark: &Mark) -> CellIndex {
    let (row, _) = mark.cell;
    (row, 0)
}

/// Returns the cell of the next point along an axis. Commits that share a point are one step; the
/// table lists each of them.
pub fn step(marks: &[Mark], from: usize, motion: Motion, is_across: bool) -> CellIndex {
    let point = |mark: &Mark| {
        let (x, y) = (mark.x.to_bits(), mark.y.unwrap_or(0.0).to_bits());
        // The bits of numbers that are not negative sort as the numbers do.
        if is_across { (x, y) } else { (y, x) }
    };
    let points: BTreeMap<(u64, u64), CellIndex> =
        marks.iter().rev().map(|mark| (point(mark), first_cell_of_row(mark))).collect();
    let current = points.range(..point(&marks[from])).count();
    let motion = if is_across { motion } else { upwards(motion) };
    let cells: Vec<CellIndex> = points.into_values().collect();
    cells[motion.apply(current, 5, cells.len() - 1)]
}
