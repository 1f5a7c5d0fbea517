//! Lying box plots. The panels are headed groups of rows, above one axis.

use super::axes::{GAP, MAX_LINES, ValueScale, draw_heading, value_label};
use super::painter::{Alignment, Area, INK, LINE, Painter, Pen, Room, TextFormat, WHITE};
use super::patterns::{Look, Looks};
use crate::report::chart::{Chart, Mark, Panel};
use crate::report::table::column::UnitOfMeasure;

const ROW: f64 = 19.0;
const BOX_HEIGHT: f64 = 12.0;
const MEDIAN: &str = "median";
/// The names of rows take no more than this share of the width.
const MAX_SHARE_OF_NAMES: f64 = 0.36;

/// The scale of the values. It follows the square root if the whiskers reach so far that most boxes
/// would otherwise be slivers.
pub fn scale(chart: &Chart) -> ValueScale {
    let spreads = || chart.marks().filter_map(|mark| mark.spread);
    let ends =
        || spreads().flat_map(|it| [it.least, it.most]).chain(chart.marks().flat_map(|it| it.y));
    let most = ends().fold(0.0, f64::max);
    let slivers = spreads().filter(|spread| spread.upper_quartile < most / 5.0).count();
    if 2 * slivers <= spreads().count() || ends().any(|value| value < 0.0) {
        ValueScale::linear(ends(), chart.unit)
    } else if chart.unit == UnitOfMeasure::Percent && (50.0..=100.0).contains(&most) {
        ValueScale::of_small_shares()
    } else {
        ValueScale::square_root(most, chart.unit)
    }
}

/// The names of a row: that of its category, and that of its series if the two say different things.
fn names<'c>(chart: &'c Chart, panel: &'c Panel, mark: &Mark) -> (&'c str, &'c str) {
    let (category, series) = (&panel.categories[mark.category], &chart.series[mark.series]);
    if chart.series.len() == 1 || series == category || series.is_empty() {
        ("", category)
    } else {
        (category, series)
    }
}

/// Draws all the panels, and returns where they end. Each row has its name at the left and its median
/// at the right. A category of several rows is named further left or, without room there, above them.
pub fn draw(painter: &Painter, chart: &Chart, panels: &[Panel], room: Room) -> f64 {
    if panels.is_empty() {
        return room.top;
    }
    let (scale, looks, format) = (scale(chart), Looks::of(chart), TextFormat::LABEL);
    let all_names =
        || panels.iter().flat_map(|panel| panel.marks.iter().map(|it| names(chart, panel, it)));
    let most_for_names = room.width() * MAX_SHARE_OF_NAMES;
    let row_names = format.widest(all_names().map(|(_, row)| row)).min(most_for_names);
    let group_names = format.widest(all_names().map(|(group, _)| group));
    let are_groups_beside =
        group_names > 0.0 && group_names + 2.0 * GAP + row_names <= most_for_names;
    let indent = match (are_groups_beside, group_names > 0.0) {
        (true, _) => group_names + 2.0 * GAP,
        (false, true) => GAP,
        (false, false) => 0.0,
    };
    let medians = chart.marks().map(|mark| value_label(chart.unit, mark.y)).chain([MEDIAN.into()]);
    let left = room.left + indent + row_names + 1.5 * GAP;
    let right = room.right - (format.widest(medians) + GAP).max(scale.overhang());

    let mut top = room.top;
    painter.text(MEDIAN, (room.right, top + LINE / 2.0), Alignment::Right, TextFormat::NOTE);
    for (nth, panel) in panels.iter().enumerate() {
        let heading = Room { left: room.left, top: top + if nth > 0 { GAP } else { 0.0 }, right };
        top = draw_heading(painter, &panel.title, heading).top.max(room.top + LINE);
        for category in panel.marks.chunk_by(|a, b| a.category == b.category) {
            let (group, _) = names(chart, panel, &category[0]);
            if are_groups_beside {
                top += if category[0].category > 0 { GAP } else { 0.0 };
                painter.text(group, (room.left, top + ROW / 2.0), Alignment::Left, format);
            } else if !group.is_empty() {
                let lines = format.wrapped(group, room.width(), MAX_LINES);
                top = painter.lines(&lines, (room.left, top + 3.0), Alignment::Left, format);
            }
            for mark in category {
                let lines = format.wrapped(names(chart, panel, mark).1, row_names, MAX_LINES);
                let text_height = LINE * lines.len() as f64;
                let row = Area { left, top, right, bottom: top + ROW.max(text_height + 2.0) };
                let at = (left - 1.5 * GAP, row.y(0.5) - text_height / 2.0);
                painter.lines(&lines, at, Alignment::Right, format);
                scale.draw_lying_grid(painter, row);
                draw_box(painter, mark, looks.of_mark(mark, panel.is_published), &scale, row);
                let median = value_label(chart.unit, mark.y);
                painter.text(
                    &median,
                    (room.right, row.y(0.5)),
                    Alignment::Right,
                    TextFormat::VALUE,
                );
                top = row.bottom;
            }
        }
    }
    let plot = Area { left, top: room.top, right, bottom: top };
    scale.draw_lying(painter, &chart.value_axis(), room, plot)
}

fn draw_box(painter: &Painter, mark: &Mark, look: Look, scale: &ValueScale, row: Area) {
    let (x_of, y) = (|value: f64| row.x(scale.place(value)), row.y(0.5));
    let across = |value: f64, height: f64| [-0.5, 0.5].map(|side| (x_of(value), y + side * height));
    if let Some(spread) = mark.spread {
        let whiskers = [
            [(x_of(spread.least), y), (x_of(spread.most), y)],
            across(spread.least, BOX_HEIGHT / 2.0),
            across(spread.most, BOX_HEIGHT / 2.0),
        ];
        painter.segments(&whiskers, Pen::solid(INK, 1.0));
        let [from, _] = across(spread.lower_quartile, BOX_HEIGHT);
        let [_, to] = across(spread.upper_quartile, BOX_HEIGHT);
        look.fill(painter, Area::between(from, to));
    }
    if let Some(median) = mark.y {
        // The white edge sets the line off from a dark box and its hatching.
        painter.polyline(&across(median, BOX_HEIGHT - 0.6), Pen::solid(WHITE, 3.8));
        painter.polyline(&across(median, BOX_HEIGHT + 3.0), Pen::solid(INK, 2.2));
    }
}
