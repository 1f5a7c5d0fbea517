//! Panels of lying bars, for long names and narrow figures.

use super::axes::{GAP, MAX_LINES, value_label};
use super::bars::{Bars, UNKNOWN};
use super::painter::{Alignment, Area, INK, LINE, Painter, Pen, Room, TextFormat};
use crate::report::chart::{Mark, Panel};

/// From one bar to the next within a category. It is the least that their values need.
const ROW: f64 = 13.0;
/// Names stand at the left of their bars if they take no more than this share of the width.
const MAX_SHARE_OF_NAMES: f64 = 0.42;

/// Draws a panel, and returns where it ends. A category's name stands at the left of its bars or,
/// if that would leave them too little room, above them.
pub fn draw(painter: &Painter, bars: &Bars<'_>, panel: &Panel, room: Room) -> f64 {
    let Bars { chart, looks, scale, .. } = bars;
    let format = TextFormat::LABEL;
    let label_of = |mark: &Mark| {
        if mark.y.is_some() { value_label(chart.unit, mark.y) } else { UNKNOWN.into() }
    };
    let widest_name = format.widest(chart.panels.iter().flat_map(|panel| &panel.categories));
    let are_names_above = widest_name > room.width() * MAX_SHARE_OF_NAMES;
    let left = room.left + GAP + if are_names_above { 0.0 } else { widest_name };
    let values = TextFormat::VALUE.widest(chart.marks().map(label_of)) + GAP;
    let right = room.right - values.max(scale.overhang());
    let x_of = |value: f64| left + (right - left) * scale.place(value);

    // The axis of the categories is named above them.
    let lines = TextFormat::NOTE.wrapped(&chart.x_label, room.width(), MAX_LINES);
    let mut top = painter.lines(&lines, (room.left, room.top), Alignment::Left, TextFormat::NOTE);
    for category in panel.marks.chunk_by(|a, b| a.category == b.category) {
        let name = &panel.categories[category[0].category];
        if are_names_above {
            let lines = format.wrapped(name, room.width(), MAX_LINES);
            top = painter.lines(&lines, (room.left, top + 2.0), Alignment::Left, format);
        }
        let padding = if are_names_above { 1.0 } else { (LINE + GAP - ROW) / 2.0 };
        let bottom = top + ROW * category.len() as f64 + 2.0 * padding;
        scale.draw_lying_grid(painter, Area { left, top, right, bottom });
        if !are_names_above {
            painter.text(name, (left - GAP, (top + bottom) / 2.0), Alignment::Right, format);
        }
        for (nth, mark) in category.iter().enumerate() {
            let y = top + padding + ROW * (nth as f64 + 0.5);
            let value = mark.y.unwrap_or(0.0);
            let mut end = x_of(value.max(0.0));
            if value != 0.0 {
                let half = ROW / 2.0 - 1.0;
                let bar = Area::between((x_of(0.0), y - half), (x_of(value), y + half));
                looks.of_mark(mark, panel.is_published).fill(painter, bar);
            }
            if let Some((low, high)) = bars.whisker(mark) {
                let [low, high] = [low, high].map(x_of);
                let cap = |x: f64| [(x, y - 3.0), (x, y + 3.0)];
                painter
                    .segments(&[[(low, y), (high, y)], cap(low), cap(high)], Pen::solid(INK, 1.0));
                end = end.max(high);
            }
            painter.text(&label_of(mark), (end + 4.0, y), Alignment::Left, TextFormat::VALUE);
        }
        top = bottom;
    }
    let plot = Area { left, top: room.top, right, bottom: top };
    scale.draw_lying(painter, &chart.value_axis(), room, plot)
}
