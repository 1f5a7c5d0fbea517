//! Two shares against each other, with the diagonal.

use std::collections::BTreeMap;

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{Scene, upwards};
use crate::report::{Mark, SHARE_TICKS, Tone, share_scale};
use crate::tui::action::Motion;
use crate::tui::canvas::{Canvas, Pane, Target, row_of};
use crate::tui::widgets::grid::Place;

/// For "100" and the axis.
const MARGIN: u16 = 4;
/// The name of the upright axis; and under the plot its axis, numbers and name.
const ROWS_AROUND: u16 = 4;

pub fn draw(scene: &Scene<'_>, canvas: &mut Canvas<'_>, area: Rect) -> String {
    let chart = scene.chart;
    let (width, height) =
        (area.width.saturating_sub(MARGIN), area.height.saturating_sub(ROWS_AROUND));
    if width < 2 || height < 2 {
        return String::new();
    }
    let plot = Rect { x: area.x + MARGIN, y: area.y + 1, width, height };
    let column = |share: f64| plot.x + (share * f64::from(width - 1)).round() as u16;
    let line = |share: f64| plot.bottom() - 1 - (share * f64::from(height - 1)).round() as u16;
    let cell = |x: u16, y: u16, width: u16| Rect { x, y, width, height: 1 }.intersection(area);

    canvas.line(
        row_of(area, 0),
        canvas.cut(Tone::Plain, &format!("↑ {} (%)", chart.y_label), area.width.into()),
    );
    let name = canvas.cut(Tone::Plain, &format!("{} (%) →", chart.x_label), area.width.into());
    canvas.line(row_of(area, area.height - 1), name.into_right_aligned_line());
    for y in plot.top()..plot.bottom() {
        canvas.line(cell(plot.x - 1, y, 1), canvas.span(Tone::Quiet, "│"));
    }
    canvas.line(
        cell(plot.x - 1, plot.bottom(), width + 1),
        canvas.span(Tone::Quiet, format!("╰{}", "─".repeat(width.into()))),
    );
    let mut free = 0;
    for tick in SHARE_TICKS {
        let (x, y, number) = (column(share_scale(tick)), line(share_scale(tick)), tick.to_string());
        canvas.line(cell(area.x, y, MARGIN), canvas.span(Tone::Quiet, format!("{number:>3}┤")));
        let left = x.min(plot.right().saturating_sub(number.len() as u16));
        if left >= free {
            canvas.line(cell(x, plot.bottom(), 1), canvas.span(Tone::Quiet, "┬"));
            canvas.line(
                cell(left, plot.bottom() + 1, number.len() as u16),
                canvas.span(Tone::Quiet, &number),
            );
            free = left + number.len() as u16 + 1;
        }
    }
    for step in 0..height {
        let share = f64::from(step) / f64::from(height - 1);
        canvas.line(cell(column(share), line(share), 1), canvas.span(Tone::Quiet, "·"));
    }

    let mut dots: BTreeMap<(u16, u16), Vec<&Mark>> = BTreeMap::new();
    for mark in chart.marks() {
        dots.entry((column(share_scale(mark.x)), line(share_scale(mark.y.unwrap_or(0.0)))))
            .or_default()
            .push(mark);
    }
    for ((x, y), marks) in dots {
        let symbol = match marks.len() {
            1 => "●".into(),
            count @ 2..=9 => count.to_string(),
            _ => "#".into(),
        };
        canvas.line(
            cell(x, y, 1),
            Span::styled(symbol, scene.ink(canvas, marks[0]).not_dim().bold()),
        );
        if marks.iter().any(|mark| scene.is_cursor(mark)) {
            canvas.style(cell(x, y, 1), canvas.theme.cursor());
        }
        canvas.target(cell(x, y, 1), Target::Cell(Pane::Chart, (marks[0].cell.0, 0)));
    }
    if scene.is_focused { String::new() } else { "# is 10 or more".into() }
}

/// To the next point along an axis. Commits that share a point are one step, and all in the table.
pub fn step(marks: &[Mark], from: usize, motion: Motion, is_across: bool) -> Place {
    let point = |mark: &Mark| {
        let (x, y) = (mark.x.to_bits(), mark.y.unwrap_or(0.0).to_bits());
        // The bits of numbers that are not negative sort as the numbers do.
        if is_across { (x, y) } else { (y, x) }
    };
    let points: BTreeMap<(u64, u64), usize> =
        marks.iter().rev().map(|mark| (point(mark), mark.cell.0)).collect();
    let current = points.range(..point(&marks[from])).count();
    let motion = if is_across { motion } else { upwards(motion) };
    let rows: Vec<usize> = points.into_values().collect();
    (rows[motion.apply(current, 5, rows.len() - 1)], 0)
}
