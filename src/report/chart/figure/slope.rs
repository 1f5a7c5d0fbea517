//! A line for each series, through a few categories in order.

use super::axes::{ColumnNames, GAP, MAX_LINES, ValueScale, draw_name, plot_height, value_label};
use super::painter::{Alignment, Area, GRID, LINE, Painter, Point, QUIET, Room, TextFormat, WHITE};
use super::patterns::{Looks, MARKER_RADIUS};
use crate::report::chart::{Chart, Mark, Panel};

/// The width of the piece of line that stands before a series' name.
const SAMPLE: f64 = 30.0;
/// The names of the series take no more than this share of the width.
const MAX_SHARE_OF_NAMES: f64 = 0.3;

/// Draws a panel, and returns where it ends.
///
/// Lines often run too close together for a number at each point. So the values stand in a table
/// under the plot, each under its point, and the table's first column is the key.
pub fn draw(painter: &Painter, chart: &Chart, panel: &Panel, room: Room) -> f64 {
    let (looks, format, axis_name) = (Looks::of(chart), TextFormat::LABEL, chart.value_axis());
    let scale = ValueScale::linear(chart.marks().filter_map(|mark| mark.y), chart.unit);
    let plot = scale.plot_beside(&axis_name, room, plot_height(chart, room.width()).max(170.0));
    scale.draw_upright(painter, &axis_name, room.left, plot);

    let name_width = format.widest(&chart.series).min(room.width() * MAX_SHARE_OF_NAMES);
    let end_of_key = room.left + SAMPLE + GAP + name_width + GAP;
    let columns = Area { left: plot.left.max(end_of_key), ..plot };
    let names = ColumnNames::across(&panel.categories, columns);
    let point = |mark: &Mark| Some((names.middle(mark.category), plot.y(scale.place(mark.y?))));
    for column in 0..panel.categories.len() {
        let x = names.middle(column);
        painter.line((x, plot.top), (x, plot.bottom - 0.5), GRID);
    }

    let mut rows = panel.rows();
    rows.sort_by_key(|marks| marks[0].series);
    for marks in &rows {
        let pen = looks.of_mark(marks[0], panel.is_published).pen();
        // A line breaks where a value is unknown.
        for known in marks.split(|mark| mark.y.is_none()) {
            let points: Vec<Point> = known.iter().filter_map(|mark| point(mark)).collect();
            painter.polyline(&points, pen);
        }
    }
    for mark in &panel.marks {
        if let Some(at) = point(mark) {
            looks.of_mark(mark, panel.is_published).marker(painter, at, MARKER_RADIUS);
        }
    }
    let starts = rows.iter().filter_map(|it| Some((&*chart.series[it[0].series], point(it[0])?)));
    name_lines(painter, starts.collect(), names.middle(0), plot);

    let mut top = names.draw(painter, "", room.below(plot.bottom)) + 2.0;
    let values = panel.marks.iter().map(|mark| value_label(chart.unit, mark.y));
    let do_values_fit = TextFormat::VALUE.widest(values) + 3.0 <= names.step;
    painter.line((room.left, top), (room.right, top), GRID);
    top += 2.0;
    for marks in &rows {
        let y = top + LINE / 2.0;
        let sample = Area::around((room.left + SAMPLE / 2.0, y), SAMPLE, LINE);
        looks.of_mark(marks[0], panel.is_published).sample_of_line(painter, sample);
        if do_values_fit {
            for mark in marks {
                let (value, x) = (value_label(chart.unit, mark.y), names.middle(mark.category));
                painter.text(&value, (x, y), Alignment::Center, TextFormat::VALUE);
            }
        }
        let lines = format.wrapped(&chart.series[marks[0].series], name_width, MAX_LINES);
        let at = (room.left + SAMPLE + GAP, top);
        top = painter.lines(&lines, at, Alignment::Left, format).max(top + LINE);
    }
    draw_name(painter, &chart.x_label, room.below(top), columns.x(0.5))
}

/// Writes the name of each line before its first point, if all of them have room there. Names that
/// would overlap are moved apart, and a thin line leads from each to its point.
fn name_lines(painter: &Painter, mut starts: Vec<(&str, Point)>, first_column: f64, plot: Area) {
    starts.retain(|(name, (x, _))| *x == first_column && !name.is_empty());
    let right = first_column - 3.0 * GAP;
    let widest = TextFormat::LABEL.widest(starts.iter().map(|(name, _)| name));
    if right - widest < plot.left || LINE * starts.len() as f64 > plot.height() {
        return;
    }
    starts.sort_by(|a, b| a.1.1.total_cmp(&b.1.1));
    let wanted: Vec<f64> = starts.iter().map(|(_, (_, y))| *y).collect();
    let heights = spread_out(&wanted, LINE - 1.0, plot.top, plot.bottom - LINE / 2.0);
    for ((name, (x, y)), height) in starts.into_iter().zip(heights) {
        // This hides the grid behind the name.
        let from = (right - TextFormat::LABEL.width(name) - 2.0, height - 6.0);
        painter.fill(from, (right + 2.0, height + 6.0), WHITE);
        painter.text(name, (right, height), Alignment::Right, TextFormat::LABEL);
        painter.stroke((right + 3.0, height), (x - MARKER_RADIUS - 2.0, y), 0.6, QUIET);
    }
}

/// Moves places, which are in order, until they are `distance` apart and within the two limits.
///
/// Pushing them all down and pushing them all up each gives places that are far enough apart. So does
/// the mean of the two, which leaves a crowd centred on where it was.
fn spread_out(wanted: &[f64], distance: f64, least: f64, most: f64) -> Vec<f64> {
    let pushed_down = |mut places: Vec<f64>| {
        let mut limit = least;
        for place in &mut places {
            *place = place.max(limit);
            limit = *place + distance;
        }
        places
    };
    let pushed_up = |mut places: Vec<f64>| {
        let mut limit = most;
        for place in places.iter_mut().rev() {
            *place = place.min(limit);
            limit = *place - distance;
        }
        places
    };
    let lower = pushed_up(pushed_down(wanted.to_vec()));
    let higher = pushed_down(pushed_up(wanted.to_vec()));
    lower.iter().zip(higher).map(|(lower, higher)| (lower + higher) / 2.0).collect()
}

#[cfg(test)]
mod tests {
    use super::spread_out;

    #[test]
    fn names_move_apart_around_where_they_were_and_stay_inside() {
        assert_eq!(spread_out(&[50.0, 50.0, 90.0], 10.0, 0.0, 100.0), [45.0, 55.0, 90.0]);
        assert_eq!(spread_out(&[100.0, 100.0, 100.0], 10.0, 0.0, 100.0), [80.0, 90.0, 100.0]);
    }
}
