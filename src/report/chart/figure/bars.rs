//! Panels of bars, upright or lying.

use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

use super::painter::{Area, GRID, INK, Painter, Point, QUIET, TextFormat, tint};
use crate::report::chart::{Chart, Mark, Panel, Shape, ticks};
use crate::report::table::column::UnitOfMeasure;

/// The share of a category's room that its bars take.
const FILLED: f64 = 0.8;
const MAX_BAR_WIDTH: f64 = 56.0;
const HATCH_STEP: usize = 6;

/// The scale of the values is the same for every panel, so that they can be compared.
struct ValueScale {
    ticks: Vec<f64>,
}

impl ValueScale {
    fn of(chart: &Chart) -> Self {
        let ends = chart
            .marks()
            .flat_map(|mark| mark.y.into_iter().chain(whisker(chart, mark).map(|(_, high)| high)));
        let steps = if chart.shape == Shape::Columns { 4 } else { 5 };
        Self { ticks: ticks(ends, chart.unit, steps) }
    }

    /// Where the value lies, from 0 at the first tick to 1 at the last.
    fn place(&self, value: f64) -> f64 {
        (value - self.ticks[0]) / (self.ticks[self.ticks.len() - 1] - self.ticks[0])
    }
}

/// The ends of the mark's confidence interval, if the chart shows those.
fn whisker(chart: &Chart, mark: &Mark) -> Option<(f64, f64)> {
    if chart.shape != Shape::Bars {
        return None;
    }
    mark.sample.as_ref()?.interval()
}

/// The label of a bar. It has no per cent sign, as the axis names the unit.
fn value_label(unit: UnitOfMeasure, value: Option<f64>) -> String {
    value.map_or("n/a".into(), |value| unit.show(value).trim_end_matches('%').into())
}

/// Draws one bar. Published figures are hatched, so that they cannot pass for measured ones even in
/// grey.
fn bar<B: DrawingBackend>(
    painter: &Painter<B>,
    chart: &Chart,
    panel: &Panel,
    mark: &Mark,
    from: Point,
    to: Point,
) {
    let (suite, strength) = (mark.suite.as_deref(), chart.strength(mark.series));
    painter.fill(from, to, tint(suite, strength));
    if !panel.is_published {
        return;
    }
    let (top, bottom) = (from.1.min(to.1), from.1.max(to.1));
    for y in (top as usize + 3..bottom as usize).step_by(HATCH_STEP) {
        painter.fill((from.0, y as f64), (to.0, (y as f64 + 2.0).min(bottom)), tint(suite, 0.3));
    }
}

/// Draws a panel of upright bars: the axes, then the bars with their whiskers and values, and then
/// the names of the categories.
pub fn upright<B: DrawingBackend>(painter: &Painter<B>, chart: &Chart, panel: &Panel, area: Area) {
    let scale = ValueScale::of(chart);
    let labels = scale
        .ticks
        .iter()
        .map(|tick| TextFormat::NOTE.width(&tick.to_string()))
        .fold(0.0, f64::max);
    let top = area.top + if panel.title.is_empty() { 24.0 } else { 48.0 };
    let plot = Area {
        left: area.left + labels + 32.0,
        top,
        right: area.right,
        bottom: area.bottom - 48.0,
    };
    let title = TextFormat::HEADING.fitted(&panel.title, plot.right - plot.left);
    painter.text(&title, (plot.left, area.top + 20.0), HPos::Left, TextFormat::HEADING);
    painter.upright_text(
        &format!("{}{}", chart.y_label, chart.unit.suffix()),
        (area.left + 6.0, plot.y(0.5)),
        TextFormat::LABEL,
    );
    painter.text(&chart.x_label, (plot.x(0.5), plot.bottom + 36.0), HPos::Center, TextFormat::NOTE);
    for tick in &scale.ticks {
        let y = plot.y(scale.place(*tick));
        painter.line((plot.left, y), (plot.right, y), GRID);
        painter.text(&tick.to_string(), (plot.left - 8.0, y), HPos::Right, TextFormat::NOTE);
    }

    let room = (plot.right - plot.left) / panel.categories.len() as f64;
    let centre = |category: usize| plot.left + room * (category as f64 + 0.5);
    let zero = plot.y(scale.place(0.0));
    for category in panel.marks.chunk_by(|a, b| a.category == b.category) {
        let beside = if chart.shape == Shape::Bars { category.len() } else { 1 };
        let most = if chart.shape == Shape::Bars { panel.widest_category() } else { 1 };
        let width = (room * FILLED / most as f64).min(MAX_BAR_WIDTH);
        for (nth, mark) in category.iter().enumerate() {
            let x =
                centre(mark.category) + width * ((nth % beside) as f64 - (beside - 1) as f64 / 2.0);
            let mut end = plot.y(scale.place(mark.y.unwrap_or(0.0)));
            if mark.y.is_some_and(|value| value != 0.0) {
                let half = width / 2.0 - if width > 6.0 { 1.0 } else { 0.0 };
                bar(painter, chart, panel, mark, (x - half, end), (x + half, zero));
            }
            if let Some((low, high)) = whisker(chart, mark) {
                let [low, high] = [low, high].map(|value| plot.y(scale.place(value)));
                painter.line((x, low), (x, high), INK);
                for y in [low, high] {
                    painter.line((x - 3.0, y), (x + 3.0, y), INK);
                }
                end = end.min(high);
            }
            let label = value_label(chart.unit, mark.y);
            match chart.shape {
                Shape::Bars if labels_fit(chart, panel, width) => {
                    painter.text(&label, (x, end.min(zero) - 9.0), HPos::Center, TextFormat::VALUE);
                }
                // An unknown value must not look like a zero.
                _ if mark.y.is_none() => {
                    painter.text("×", (x, zero - 7.0), HPos::Center, TextFormat::VALUE)
                }
                _ => {}
            }
        }
    }
    painter.line((plot.left, zero), (plot.right, zero), QUIET);

    let widest =
        panel.categories.iter().map(|name| TextFormat::LABEL.width(name)).fold(0.0, f64::max);
    let step = match chart.shape {
        Shape::Bars => 1,
        _ => ticks([(widest + 16.0) / room].into_iter(), UnitOfMeasure::Count, 1)[1] as usize,
    };
    // Places that are counted from 1 get their labels at round numbers too.
    let first = if panel.categories[0] == "1" { step - 1 } else { 0 };
    for (category, name) in panel.categories.iter().enumerate().skip(first).step_by(step) {
        let name = TextFormat::LABEL.fitted(name, room * step as f64 - 2.0);
        painter.text(
            &name,
            (centre(category), plot.bottom + 14.0),
            HPos::Center,
            TextFormat::LABEL,
        );
    }
}

/// Whether every value of the panel fits above a bar of that width.
fn labels_fit(chart: &Chart, panel: &Panel, width: f64) -> bool {
    panel
        .marks
        .iter()
        .all(|mark| TextFormat::VALUE.width(&value_label(chart.unit, mark.y)) <= width + 1.0)
}

/// Draws a panel of lying bars, with the names of the categories at their left.
pub fn lying<B: DrawingBackend>(painter: &Painter<B>, chart: &Chart, panel: &Panel, area: Area) {
    let scale = ValueScale::of(chart);
    let widest =
        panel.categories.iter().map(|name| TextFormat::LABEL.width(name)).fold(0.0, f64::max);
    let names = widest.min((area.right - area.left) * 0.42);
    let plot = Area {
        left: area.left + names + 14.0,
        top: area.top + 12.0,
        right: area.right - 36.0,
        bottom: area.bottom - 48.0,
    };
    painter.text(
        &chart.y_label,
        (plot.x(0.5), plot.bottom + 36.0),
        HPos::Center,
        TextFormat::LABEL,
    );
    for tick in &scale.ticks {
        let x = plot.x(scale.place(*tick));
        painter.line((x, plot.top), (x, plot.bottom), if *tick == 0.0 { QUIET } else { GRID });
        painter.text(&tick.to_string(), (x, plot.bottom + 14.0), HPos::Center, TextFormat::NOTE);
    }
    let room = (plot.bottom - plot.top) / panel.categories.len() as f64;
    let height = room * FILLED / chart.series.len() as f64;
    for mark in &panel.marks {
        let top = plot.top
            + room * (mark.category as f64 + (1.0 - FILLED) / 2.0)
            + height * mark.series as f64;
        let end = plot.x(scale.place(mark.y.unwrap_or(0.0)));
        bar(painter, chart, panel, mark, (plot.left, top), (end, top + height - 1.0));
        painter.text(
            &value_label(chart.unit, mark.y),
            (end + 5.0, top + height / 2.0),
            HPos::Left,
            TextFormat::VALUE,
        );
    }
    for (category, name) in panel.categories.iter().enumerate() {
        let at = (plot.left - 10.0, plot.top + room * (category as f64 + 0.5));
        painter.text(&TextFormat::LABEL.fitted(name, names), at, HPos::Right, TextFormat::LABEL);
    }
}
