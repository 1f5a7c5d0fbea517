//! A share for each pair of revisions: as a heat map, or as a curve for each row.

use super::axes::{ColumnNames, GAP, MAX_LINES, ValueScale, plot_height};
use super::bars::UNKNOWN;
use super::frame::is_among_last;
use super::painter::{
    Alignment, Area, Colour, FONT_SIZE, INK, LINE, Painter, Pen, Point, QUIET, Room, TextFormat,
    contrasting, mixed, tint,
};
use super::patterns::{Look, MARKER_RADIUS};
use crate::report::chart::{Chart, Panel, share_scale, whole_percent};

const MAX_CELL: Point = (64.0, 24.0);
const MAX_NAME_WIDTH: f64 = 110.0;
/// Rows get lower beyond this.
const MAX_HEIGHT: f64 = 900.0;
const ROW_AXIS: &str = "tests of";
/// From nothing to all, in one hue of falling lightness, so that it reads in grey too.
const RAMP: [Colour; 3] = [Colour(253, 226, 190), Colour(247, 142, 60), Colour(127, 20, 10)];
const NOTHING: Colour = Colour(0xf3, 0xf4, 0xf6);
/// The shares whose colours the key shows.
const KEY_SHARES: [f64; 6] = [0.0, 1.0, 10.0, 25.0, 50.0, 100.0];

/// The colour of a share, mixed from the two nearest colours of the ramp.
fn heat_colour(percent: f64) -> Colour {
    let along = 2.0 * share_scale(percent);
    if percent <= 0.0 {
        NOTHING
    } else if along < 1.0 {
        mixed(RAMP[0], RAMP[1], along)
    } else {
        mixed(RAMP[1], RAMP[2], along - 1.0)
    }
}

/// Draws one cell, with its share if that is to be written.
fn draw_cell(painter: &Painter, cell: Area, percent: Option<f64>, has_number: bool) {
    let middle = (cell.x(0.5), cell.y(0.5));
    let Some(percent) = percent else {
        if has_number {
            return painter.text(UNKNOWN, middle, Alignment::Center, TextFormat::NOTE);
        }
        let size = cell.width().min(cell.height()).min(8.0) * 0.7;
        let [a, b, c, d] = Area::around(middle, size, size).corners();
        return painter.segments(&[[a, c], [b, d]], Pen::solid(QUIET, 0.7));
    };
    let (fill, gap) = (heat_colour(percent), (cell.width().min(cell.height()) / 10.0).min(1.0));
    painter.fill((cell.left, cell.top), (cell.right - gap, cell.bottom - gap), fill);
    if has_number {
        let colour = if percent == 0.0 { QUIET } else { contrasting(fill) };
        let format = TextFormat { colour, ..TextFormat::VALUE };
        let at = (middle.0 - gap / 2.0, middle.1 - gap / 2.0);
        painter.text(&whole_percent(Some(percent)), at, Alignment::Center, format);
    }
}

/// Draws a panel as a heat map, with a row for each series and a column for each category. Returns
/// where it ends.
pub fn heat(painter: &Painter, chart: &Chart, panel: &Panel, room: Room) -> f64 {
    let (format, rows) = (TextFormat::LABEL, panel.rows());
    let name_width = format.widest(&chart.series).min(MAX_NAME_WIDTH).min(room.width() / 3.0);
    let left = room.left + LINE + name_width + 1.5 * GAP;
    let width = ((room.right - left) / panel.categories.len() as f64).min(MAX_CELL.0);
    let height = width.clamp(LINE, MAX_CELL.1).min(MAX_HEIGHT / rows.len() as f64);
    // The name of the rows' axis must have room beside a map of few rows.
    let spare = (format.width(ROW_AXIS) - height * rows.len() as f64).max(0.0);
    let top = room.top + spare / 2.0;
    let right = left + width * panel.categories.len() as f64;
    let plot = Area { left, top, right, bottom: top + height * rows.len() as f64 };
    painter.upright_text(ROW_AXIS, (room.left + LINE / 2.0, plot.y(0.5)), format);

    let numbers = panel.marks.iter().map(|mark| whole_percent(mark.y));
    let has_numbers = width >= format.widest(numbers) + 2.0 && height >= FONT_SIZE;
    for (nth, marks) in rows.iter().enumerate() {
        let y = top + height * nth as f64;
        if nth.is_multiple_of((FONT_SIZE / height).ceil() as usize) {
            let name = format.fitted(&chart.series[marks[0].series], name_width);
            painter.text(&name, (left - GAP, y + height / 2.0), Alignment::Right, format);
        }
        for mark in marks {
            let x = left + width * mark.category as f64;
            draw_cell(painter, Area::between((x, y), (x + width, y + height)), mark.y, has_numbers);
        }
    }
    let names = ColumnNames::across(&panel.categories, plot);
    let bottom = names.draw(painter, &chart.x_label, room.below(plot.bottom));
    if is_among_last(chart, panel, 1) {
        draw_key(painter, chart, room.below(bottom + GAP))
    } else {
        bottom
    }
}

/// Draws a few cells as examples, with the name of the measure before or above them.
fn draw_key(painter: &Painter, chart: &Chart, room: Room) -> f64 {
    let (format, cell) = (TextFormat::LABEL, (30.0, LINE + 2.0));
    let lines = format.wrapped(&chart.value_axis(), room.width(), MAX_LINES);
    let bottom = painter.lines(&lines, (room.left, room.top + 1.0), Alignment::Left, format);
    let beside = room.left + format.widest(&lines) + GAP;
    let fits_beside = beside + cell.0 * KEY_SHARES.len() as f64 <= room.right;
    let (left, top) = if fits_beside { (beside, room.top) } else { (room.left, bottom + 2.0) };
    for (nth, share) in KEY_SHARES.into_iter().enumerate() {
        let x = left + cell.0 * nth as f64;
        draw_cell(painter, Area::between((x, top), (x + cell.0, top + cell.1)), Some(share), true);
    }
    bottom.max(top + cell.1)
}

/// Draws a panel as a curve for each series, which begins at 100% one column before its first mark.
/// Returns where it ends.
pub fn curves(painter: &Painter, chart: &Chart, panel: &Panel, room: Room) -> f64 {
    let (rows, scale, axis_name) = (panel.rows(), ValueScale::of_all_shares(), chart.value_axis());
    let plot = scale.plot_beside(&axis_name, room, plot_height(chart, room.width()).max(170.0));
    scale.draw_upright(painter, &axis_name, room.left, plot);
    let first_name = rows.first().map(|marks| &chart.series[marks[0].series]);
    let names: Vec<String> = first_name.into_iter().chain(&panel.categories).cloned().collect();
    let names = ColumnNames::across(&names, plot);

    let point = |column: usize, percent: f64| (names.middle(column), plot.y(scale.place(percent)));
    let mut markers = Vec::new();
    for (nth, marks) in rows.iter().enumerate() {
        // Later curves are darker.
        let darkness = 0.6 * nth as f64 / rows.len() as f64;
        let colour = mixed(tint(marks[0].suite.as_deref(), 1.0), INK, darkness);
        let look = Look { colour, pattern: nth, is_hollow: false };
        let mut points = vec![point(marks[0].category, 100.0)];
        points.extend(marks.iter().filter_map(|mark| Some(point(mark.category + 1, mark.y?))));
        painter.polyline(&points, Pen { width: 1.4, ..look.pen() });
        // Its marker stands again wherever it has just fallen, which tells the curves apart.
        for pair in points.windows(2).filter(|pair| pair[1].1 > pair[0].1 + MARKER_RADIUS) {
            markers.push((look, pair[1], 0.8 * MARKER_RADIUS));
        }
        markers.push((look, points[0], MARKER_RADIUS));
    }
    for (look, at, radius) in markers {
        look.marker(painter, at, radius);
    }
    names.draw(painter, chart.x_label.trim_start_matches("later "), room.below(plot.bottom))
}
