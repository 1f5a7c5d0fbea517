//! What each series gains against what it costs, with a line through its points.

use super::axes::{GAP, MAX_LINES, ValueScale, draw_name, plot_height};
use super::painter::{Alignment, Area, GRID, LINE, Painter, Point, Room, TextFormat};
use super::patterns::{Looks, MARKER_RADIUS};
use crate::report::chart::trade_off::CostScale;
use crate::report::chart::{Chart, Mark};
use crate::report::table::column::UnitOfMeasure;

/// The width of the piece of line that stands before a series' name.
const SAMPLE: f64 = 30.0;
/// Points of one series that lie closer than this share one label.
const NEAR: f64 = 12.0;

/// Draws the chart, and returns where it ends.
pub fn draw(painter: &Painter, chart: &Chart, cost_unit: UnitOfMeasure, room: Room) -> f64 {
    let (looks, costs, gains) =
        (Looks::of(chart), CostScale::of(chart), ValueScale::of_all_shares());
    let (name, rows) = (chart.value_axis(), chart.marks_by_cost());
    let height = plot_height(chart, room.width()).max(220.0);
    let beside = gains.plot_beside(&name, room.below(room.top + LINE), height);
    let plot = Area { right: beside.right - 2.0 * LINE, ..beside };
    gains.draw_upright(painter, &name, room.left, plot);
    let mut free_from = room.left;
    for (tick, label) in costs.ticks(cost_unit) {
        let (x, width) = (plot.x(costs.place(tick)), TextFormat::VALUE.width(&label));
        painter.line((x, plot.top), (x, plot.bottom - 0.5), GRID);
        let left = (x - width / 2.0).clamp(plot.left - 2.0, (room.right - width).max(plot.left));
        if left >= free_from {
            let at = (left, plot.bottom + LINE / 2.0 + 2.0);
            painter.text(&label, at, Alignment::Left, TextFormat::VALUE);
            free_from = left + width + GAP;
        }
    }

    let point = |mark: &&Mark| -> Point {
        (plot.x(costs.place(mark.x)), plot.y(gains.place(mark.y.unwrap_or(0.0))))
    };
    let mut taken: Vec<Area> = Vec::new();
    for marks in &rows {
        let (look, points) =
            (looks.of_mark(marks[0], false), Vec::from_iter(marks.iter().map(point)));
        painter.polyline(&points, look.pen());
        for at in points {
            look.marker(painter, at, MARKER_RADIUS);
            taken.push(Area::around(at, 2.0 * MARKER_RADIUS, 2.0 * MARKER_RADIUS));
        }
    }
    for near in rows.iter().flat_map(|marks| {
        marks.chunk_by(|a, b| (point(a).0 - point(b).0).hypot(point(a).1 - point(b).1) < NEAR)
    }) {
        let categories = near.iter().map(|mark| &chart.panels[0].categories[mark.category]);
        let letters: Vec<&str> = categories.map(|name| Chart::letter(name)).collect();
        let label = letters.join(" ");
        let (x, y) =
            ((point(&near[0]).0 + point(&near[near.len() - 1]).0) / 2.0, point(&near[0]).1);
        // Above the points if there is room, and otherwise under them.
        let [above, below] = [-0.75, 0.75].map(|lines| {
            Area::around((x, y + lines * LINE), TextFormat::VALUE.width(&label), 0.7 * LINE)
        });
        let area = if taken.iter().any(|it| it.overlaps(above)) { below } else { above };
        painter.text(&label, (area.x(0.5), area.y(0.5)), Alignment::Center, TextFormat::VALUE);
        taken.push(area);
    }

    let x_name = format!("{} (lower is better)", chart.x_label);
    let mut top =
        draw_name(painter, &x_name, room.below(plot.bottom + LINE + 2.0), plot.x(0.5)) + GAP;
    let (mut left, mut bottom) = (room.left, top);
    for marks in &rows {
        let name = &chart.series[marks[0].series];
        let lines = TextFormat::LABEL.wrapped(name, room.width() - SAMPLE - GAP, MAX_LINES);
        let width = SAMPLE + GAP + TextFormat::LABEL.widest(&lines);
        if left > room.left && left + width > room.right {
            (left, top) = (room.left, bottom);
        }
        let sample = Area::around((left + SAMPLE / 2.0, top + LINE / 2.0), SAMPLE, LINE);
        looks.of_mark(marks[0], false).sample_of_line(painter, sample);
        let at = (left + SAMPLE + GAP, top);
        bottom = bottom.max(painter.lines(&lines, at, Alignment::Left, TextFormat::LABEL));
        left += width + 3.0 * GAP;
    }
    bottom
}

/// Says what the letters stand for.
pub fn note(chart: &Chart) -> String {
    let names = chart.panels.iter().flat_map(|panel| &panel.categories);
    let each: Vec<String> = names.map(|name| format!("{}: {name}", Chart::letter(name))).collect();
    format!("{}. The costs have a logarithmic scale.", each.join(", "))
}
