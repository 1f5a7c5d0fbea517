//! Two shares against each other, with the diagonal.

use plotters::prelude::{Color, DrawingBackend};
use plotters::style::text_anchor::HPos;

use super::painter::{Area, GRID, Painter, QUIET, TextFormat, tint};
use crate::report::chart::{Chart, Mark, Panel, SHARE_TICKS, share_scale};

const RADIUS: f64 = 4.5;
/// Keeps the dots at 0% and 100% clear of the labels and the edges.
const INSET: f64 = 14.0;

pub fn draw<B: DrawingBackend>(painter: &Painter<B>, chart: &Chart, panel: &Panel, area: Area) {
    let plot = Area {
        left: area.left + 56.0 + INSET,
        top: area.top + INSET + 6.0,
        right: area.right - INSET,
        bottom: area.bottom - 44.0 - INSET,
    };
    for tick in SHARE_TICKS {
        let (x, y) = (plot.x(share_scale(tick)), plot.y(share_scale(tick)));
        painter.line((x, plot.top), (x, plot.bottom), GRID);
        painter.line((plot.left, y), (plot.right, y), GRID);
        painter.text(
            &tick.to_string(),
            (x, plot.bottom + INSET + 8.0),
            HPos::Center,
            TextFormat::NOTE,
        );
        painter.text(
            &tick.to_string(),
            (plot.left - INSET - 2.0, y),
            HPos::Right,
            TextFormat::NOTE,
        );
    }
    painter.line((plot.left, plot.bottom), (plot.right, plot.top), QUIET);
    let suffix = chart.unit.suffix();
    painter.text(
        &format!("{}{suffix}", chart.x_label),
        (plot.x(0.5), area.bottom - 12.0),
        HPos::Center,
        TextFormat::LABEL,
    );
    painter.upright_text(
        &format!("{}{suffix}", chart.y_label),
        (area.left + 6.0, plot.y(0.5)),
        TextFormat::LABEL,
    );

    let centre =
        |mark: &Mark| (plot.x(share_scale(mark.x)), plot.y(share_scale(mark.y.unwrap_or(0.0))));
    // Marks that would hide each other become one dot, which says how many they are.
    let mut dots: Vec<(&Mark, usize)> = Vec::new();
    for mark in &panel.marks {
        let (x, y) = centre(mark);
        let hides_it = |(other, _): &&mut (&Mark, usize)| {
            (centre(other).0 - x).hypot(centre(other).1 - y) < RADIUS
        };
        match dots.iter_mut().find(hides_it) {
            Some((_, count)) => *count += 1,
            None => dots.push((mark, 1)),
        }
    }
    for &(mark, count) in &dots {
        let radius = if count > 1 {
            RADIUS + TextFormat::VALUE.width(&count.to_string()) / 2.0
        } else {
            RADIUS
        };
        // A dot with a number is opaque, so that no line strikes through that.
        let (strength, opacity) = if count > 1 { (0.4, 1.0) } else { (1.0, 0.75) };
        painter.dot(centre(mark), radius, tint(mark.suite.as_deref(), strength).mix(opacity));
    }
    for &(mark, count) in dots.iter().filter(|(_, count)| *count > 1) {
        painter.text(&count.to_string(), centre(mark), HPos::Center, TextFormat::VALUE);
    }
}
