//! A share for each pair of revisions: as a heat map, or as a curve for each row.

use plotters::prelude::{Color, DrawingBackend, RGBColor, WHITE};
use plotters::style::text_anchor::HPos;

use super::painter::{Area, GRID, INK, Painter, Point, QUIET, TextFormat, tint};
use crate::report::chart::{Chart, Panel, share_scale, whole_percent};

const ROW: f64 = 26.0;
const MAX_CELL_WIDTH: f64 = 64.0;
/// For a panel's title above, and for the names of the columns and their axis below.
const ABOVE: f64 = 36.0;
const BELOW: f64 = 84.0;
const MAX_NAME_WIDTH: f64 = 110.0;
/// Rows get lower beyond this.
const MAX_HEIGHT: f64 = 1200.0;
/// From nothing to all, in one hue of falling lightness, so that it reads in grey too.
const RAMP: [[f64; 3]; 3] = [[254.0, 237.0, 210.0], [247.0, 142.0, 60.0], [127.0, 20.0, 10.0]];

/// The height of a panel that holds the longest of the heat maps.
pub fn heat_height(chart: &Chart) -> f64 {
    let rows = chart.panels.iter().map(|panel| panel.rows().len()).max().unwrap_or(0);
    ABOVE + (ROW * rows as f64).min(MAX_HEIGHT) + BELOW
}

/// The colour of a share, mixed from the two nearest colours of the ramp.
fn heat_colour(percent: f64) -> RGBColor {
    let along = 2.0 * share_scale(percent);
    let (low, high, part) =
        if along < 1.0 { (RAMP[0], RAMP[1], along) } else { (RAMP[1], RAMP[2], along - 1.0) };
    let [red, green, blue] = [0, 1, 2].map(|at| (low[at] + (high[at] - low[at]) * part) as u8);
    if percent > 0.0 { RGBColor(red, green, blue) } else { RGBColor(0xf3, 0xf4, 0xf6) }
}

/// Draws a panel as a heat map, with a row for each series and a column for each category.
pub fn heat<B: DrawingBackend>(painter: &Painter<B>, chart: &Chart, panel: &Panel, area: Area) {
    let names = chart
        .series
        .iter()
        .map(|name| TextFormat::LABEL.width(name))
        .fold(0.0, f64::max)
        .min(MAX_NAME_WIDTH);
    let (rows, left, top) = (panel.rows(), area.left + names + 34.0, area.top + ABOVE);
    let width = ((area.right - left) / panel.categories.len() as f64).min(MAX_CELL_WIDTH);
    let height = ROW.min(MAX_HEIGHT / rows.len() as f64);
    let plot = Area {
        left,
        top,
        right: left + width * panel.categories.len() as f64,
        bottom: top + height * rows.len() as f64,
    };
    let measure = format!("{}{}", crate::text::capitalised(&chart.y_label), chart.unit.suffix());
    let title =
        if panel.title.is_empty() { measure } else { format!("{measure}, {}", panel.title) };
    painter.text(
        &TextFormat::HEADING.fitted(&title, area.right - left),
        (left, area.top + 18.0),
        HPos::Left,
        TextFormat::HEADING,
    );
    painter.upright_text("tests of", (area.left + 6.0, plot.y(0.5)), TextFormat::NOTE);
    let has_room = width >= TextFormat::VALUE.width("100") && height >= TextFormat::VALUE.size;
    for (nth, marks) in rows.iter().enumerate() {
        let y = top + height * nth as f64;
        let name = TextFormat::LABEL.fitted(&chart.series[marks[0].series], names + 1.0);
        painter.text(&name, (left - 8.0, y + height / 2.0), HPos::Right, TextFormat::LABEL);
        for mark in marks {
            let x = left + width * mark.category as f64;
            painter.fill(
                (x, y),
                (x + width - 1.0, y + height - 1.0),
                mark.y.map_or(WHITE, heat_colour),
            );
            let colour = match mark.y {
                Some(45.0..) => WHITE,
                Some(0.0) | None => QUIET,
                Some(_) => INK,
            };
            let value = if has_room { whole_percent(mark.y) } else { String::new() };
            painter.text(
                &value,
                (x + width / 2.0, y + height / 2.0),
                HPos::Center,
                TextFormat { colour, ..TextFormat::VALUE },
            );
        }
    }
    let names: Vec<&str> = panel.categories.iter().map(|name| &**name).collect();
    axis(painter, &chart.x_label, &names, (left + width / 2.0, plot.bottom), width);
}

/// Writes the names of the columns, `step` apart from `start` on, and the label under them. Names
/// that do not fit side by side stand upright.
fn axis<B: DrawingBackend>(
    painter: &Painter<B>,
    label: &str,
    names: &[&str],
    start: Point,
    step: f64,
) {
    let (first, y) = start;
    let widest = names.iter().map(|name| TextFormat::NOTE.width(name)).fold(0.0, f64::max);
    let (is_level, room) = (widest + 4.0 <= step, widest.min(BELOW - 32.0));
    let named = TextFormat { colour: INK, ..TextFormat::NOTE };
    for (nth, name) in
        names.iter().enumerate().step_by((TextFormat::NOTE.size / step).ceil() as usize)
    {
        let x = first + step * nth as f64;
        if is_level {
            painter.text(name, (x, y + 14.0), HPos::Center, named);
        } else {
            let name = named.fitted(name, room + 1.0);
            painter.upright_text(&name, (x, y + 6.0 + named.width(&name) / 2.0), named);
        }
    }
    let middle = first + step * (names.len() - 1) as f64 / 2.0;
    painter.text(
        label,
        (middle, y + if is_level { 36.0 } else { room + 20.0 }),
        HPos::Center,
        TextFormat::NOTE,
    );
}

/// Draws a panel as a curve for each series, which begins at 100% one column before its first mark.
pub fn curves<B: DrawingBackend>(painter: &Painter<B>, chart: &Chart, panel: &Panel, area: Area) {
    let rows = panel.rows();
    let plot = Area {
        left: area.left + 56.0,
        top: area.top + ABOVE + 4.0,
        right: area.right - 20.0,
        bottom: area.bottom - BELOW + 16.0,
    };
    painter.text(
        &crate::text::capitalised(&panel.title),
        (plot.left, area.top + 18.0),
        HPos::Left,
        TextFormat::HEADING,
    );
    painter.upright_text(
        &format!("{}{}", chart.y_label, chart.unit.suffix()),
        (area.left + 6.0, plot.y(0.5)),
        TextFormat::LABEL,
    );
    for tick in [0.0, 25.0, 50.0, 75.0, 100.0] {
        let y = plot.y(tick / 100.0);
        painter.line((plot.left, y), (plot.right, y), if tick == 0.0 { QUIET } else { GRID });
        painter.text(&tick.to_string(), (plot.left - 10.0, y), HPos::Right, TextFormat::NOTE);
    }
    let step = (plot.right - plot.left) / panel.categories.len() as f64;
    let point =
        |column: usize, percent: f64| (plot.left + step * column as f64, plot.y(percent / 100.0));
    for (nth, marks) in rows.iter().enumerate() {
        let colour =
            tint(marks[0].suite.as_deref(), 0.45 + 0.55 * (nth + 1) as f64 / rows.len() as f64);
        let mut from = point(marks[0].category, 100.0);
        painter.dot(from, 4.0, colour.mix(1.0));
        for to in marks.iter().filter_map(|mark| Some(point(mark.category + 1, mark.y?))) {
            painter.stroke(from, to, 2.0, colour);
            from = to;
        }
    }
    let names = [&chart.series[rows[0][0].series]].into_iter().chain(&panel.categories);
    axis(
        painter,
        chart.x_label.trim_start_matches("later "),
        &names.map(|name| &**name).collect::<Vec<_>>(),
        (plot.left, plot.bottom),
        step,
    );
}
