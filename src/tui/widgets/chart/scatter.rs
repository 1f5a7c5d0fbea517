//! Two shares against each other, with the diagonal.

use std::collections::BTreeMap;

use ratatui::style::Style;

use super::axis::{Scale, draw_floor};
use super::key::{Key, value_axis_name};
use super::{ChartContext, NO_ROOM};
use crate::report::{Mark, Tone};
use crate::text;
use crate::tui::drawing::canvas::{CellIndex, Pane, Target};
use crate::tui::drawing::pen::{DOTS_ACROSS, Patch, Pen, Stroke, width_of};

/// Points lie only in every second column, so that a space always parts two counts.
const PITCH: i32 = 2;
const MANY: &str = "#";
const SCALE_NAMES: [&str; 2] = ["square-root scales", "root scales"];

pub fn draw(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>) -> String {
    let chart = context.chart;
    let mut key = Key::default();
    if pen.width() >= 52 {
        key.add("●", Style::new(), "one commit");
        key.add("12", Style::new().bold(), "that many");
        key.add(MANY, Style::new().bold(), "ten or more");
    } else {
        key.add("●", Style::new(), "commit");
        key.add(&format!("2 3 {MANY}"), Style::new().bold(), "several");
    }
    key.add("⡠⠊", pen.tone(Tone::Quiet), "equal");
    let name = format!("↑ {}", value_axis_name(chart, pen.width() - 2));
    let top = key.draw_with_axis_name(pen, &name, (pen.height() >= 10).into());

    let scale = Scale::square_root(100.0, chart.unit);
    let axis_rows = if pen.height() >= 14 { 2 } else { 1 };
    let width = (pen.width() - scale.margin() - 1) / PITCH * PITCH + 1;
    let plot =
        Patch { x: scale.margin(), y: top, width, height: pen.height() - top - axis_rows - 1 };
    if plot.width < 2 || plot.height < 2 {
        return NO_ROOM.into();
    }
    scale.draw_upright(pen, plot);
    draw_floor(pen, plot);
    scale.draw_lying(pen, plot, axis_rows);
    let corner = |share| (scale.column(share, plot) * DOTS_ACROSS, scale.dot_row(share, plot));
    pen.line(corner(0.0), corner(100.0), Stroke::Solid, pen.tone(Tone::Quiet));
    draw_points(context, pen, &scale, plot);

    let name = text::capitalised(&format!("{}{} →", chart.x_label, chart.unit.suffix()));
    let start = pen.write_before(pen.width(), pen.height() - 1, &name, pen.tone(Tone::Plain));
    let Some(scale_name) = SCALE_NAMES.iter().find(|name| width_of(name) + 2 <= start) else {
        return SCALE_NAMES[1].into();
    };
    pen.write(0, pen.height() - 1, scale_name, pen.tone(Tone::Quiet));
    String::new()
}

/// Draws a dot for each mark or, where several fall on one place, their number. A number of
/// several digits is written only if the places that it would reach are empty.
fn draw_points(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>, scale: &Scale, plot: Patch) {
    let mut marks_by_place: BTreeMap<(i32, i32), Vec<&Mark>> = BTreeMap::new();
    let places = Patch { x: 0, width: plot.width / PITCH + 1, ..plot };
    for mark in context.chart.marks() {
        if let Some(share) = mark.y {
            let x = plot.x + PITCH * scale.column(mark.x, places);
            marks_by_place.entry((scale.row(share, plot), x)).or_default().push(mark);
        }
    }
    for (&(y, x), marks) in &marks_by_place {
        let count = marks.len().to_string();
        let end = x + width_of(&count);
        let fits =
            end <= pen.width() && marks_by_place.range((y, x + 1)..=(y, end)).next().is_none();
        let symbol = match marks.len() {
            1 => "●",
            _ if fits => &count,
            _ => MANY,
        };
        let mut style = context.colour_of(pen, marks[0]).bold();
        if marks.iter().any(|mark| context.is_cursor(mark)) {
            style = pen.canvas.theme.cursor().bold();
        }
        pen.write(x, y, symbol, style);
        let patch = Patch::row(x, y, width_of(symbol).max(PITCH));
        pen.target(patch, Target::Cell(Pane::Chart, first_cell_of_row(marks[0])));
    }
}

/// Returns the cell to which a point leads, which names its commit.
pub fn first_cell_of_row(mark: &Mark) -> CellIndex {
    let (row, _) = mark.cell;
    (row, 0)
}
