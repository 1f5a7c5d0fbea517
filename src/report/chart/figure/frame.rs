//! The size of a figure, and what surrounds its panels: title, legend and notes.

use plotters::prelude::DrawingBackend;
use plotters::style::text_anchor::HPos;

use super::painter::{Area, Painter, Point, TextFormat, tint};
use crate::report::chart::{Chart, Mark, Shape};
use crate::text;

const WIDTH: f64 = 800.0;
const SCATTER_WIDTH: f64 = 620.0;
const MARGIN: f64 = 20.0;
const LINE: f64 = 22.0;
const SWATCH: f64 = 12.0;
/// With more marks than this, a panel needs the whole width.
const MAX_MARKS_BESIDE: usize = 8;
/// More would make a figure that nobody can read, and a bitmap that may not fit in memory.
const MAX_PANELS: usize = 24;

/// The layout of a figure says where each of its parts goes.
pub struct FigureLayout {
    pub size: Point,
    /// The room of each panel, with its title and axes.
    pub panels: Vec<Area>,
    legend: Vec<Point>,
    notes: Vec<(f64, String)>,
}

impl FigureLayout {
    /// Lays the figure out from the top down: the title, the legend, the panels and the notes.
    pub fn of(chart: &Chart) -> Self {
        let width = if chart.shape == Shape::Scatter { SCATTER_WIDTH } else { WIDTH };
        let mut y = MARGIN + LINE + 14.0;
        let (mut legend, mut x) = (Vec::new(), MARGIN);
        let has_legend = chart.series.len() > 1 && !chart.shape.is_matrix();
        let legend_names: &[String] = if has_legend { &chart.series } else { &[] };
        for name in legend_names {
            let room = SWATCH + 6.0 + TextFormat::LABEL.width(name).min(WIDTH / 3.0) + 22.0;
            if x + room > width && x > MARGIN {
                (x, y) = (MARGIN, y + LINE);
            }
            legend.push((x, y));
            x += room;
        }
        y += if legend.is_empty() { -8.0 } else { LINE / 2.0 };

        let count = chart.panels.len().min(MAX_PANELS);
        let is_small = chart.panels.iter().all(|panel| panel.marks.len() <= MAX_MARKS_BESIDE);
        let across =
            if chart.shape == Shape::Bars && is_small && count.is_multiple_of(2) { 2 } else { 1 };
        let rows = count.div_ceil(across);
        let height = match chart.shape {
            Shape::Scatter => width - 2.0 * MARGIN - 10.0,
            Shape::Ranking => {
                60.0 + 30.0 * chart.panels.first().map_or(0, |it| it.categories.len()) as f64
            }
            Shape::Heat | Shape::Map => super::matrix::heat_height(chart),
            _ if rows == 1 => 350.0,
            Shape::Columns => 185.0,
            Shape::Bars | Shape::Survival | Shape::Slope | Shape::Boxes => 260.0,
        };
        let each = (width - MARGIN) / across as f64;
        let panel = |nth: usize| {
            let (left, top) =
                (MARGIN + each * (nth % across) as f64, y + height * (nth / across) as f64);
            Area { left, top, right: left + each - MARGIN, bottom: top + height }
        };
        let panels = (0..count).map(panel).collect();
        y += height * rows as f64;

        let mut notes = Vec::new();
        let fits = |line: &str| TextFormat::NOTE.width(line) <= width - 2.0 * MARGIN;
        for line in text::wrap(&self::notes(chart).join(" "), fits) {
            y += LINE - 3.0;
            notes.push((y - 4.0, line));
        }
        Self { size: (width, y + MARGIN - 6.0), panels, legend, notes }
    }
}

/// The sentences under the figure: how to read its shape, and then the chart's own.
fn notes(chart: &Chart) -> Vec<String> {
    let mut notes = Vec::new();
    if chart.panels.is_empty() {
        notes.push("There is nothing to draw.");
    }
    let has_interval =
        |mark: &Mark| mark.sample.as_ref().is_some_and(|sample| sample.has_interval());
    match chart.shape {
        Shape::Bars if chart.marks().any(has_interval) => notes.push("Whiskers: 95% bootstrap intervals."),
        Shape::Scatter => notes.push("Square-root scales. A dot is a commit, or as many as it says, in the larger side's colour."),
        Shape::Survival => notes.push("A curve for each set of tests. It begins with a dot, where they were written."),
        _ => {}
    }
    if chart.panels.len() > MAX_PANELS {
        notes.push("Further panels are left out.");
    }
    notes.into_iter().map(String::from).chain(chart.notes.iter().cloned()).collect()
}

/// The suite that all marks of the series belong to, if there is one.
fn only_suite_of(chart: &Chart, series: usize) -> Option<&str> {
    let mut marks = chart.marks().filter(|mark| mark.series == series);
    let first = &marks.next()?.suite;
    if marks.all(|mark| mark.suite == *first) { first.as_deref() } else { None }
}

/// Draws all but the panels.
pub fn draw<B: DrawingBackend>(painter: &Painter<B>, chart: &Chart, layout: &FigureLayout) {
    let room = layout.size.0 - 2.0 * MARGIN;
    let shrunk = (room / TextFormat::TITLE.width(&chart.title)).clamp(0.75, 1.0);
    let title = TextFormat { size: (TextFormat::TITLE.size * shrunk).floor(), ..TextFormat::TITLE };
    painter.text(&title.fitted(&chart.title, room), (MARGIN, MARGIN + 6.0), HPos::Left, title);
    for (series, (name, &(x, y))) in chart.series.iter().zip(&layout.legend).enumerate() {
        let colour = tint(only_suite_of(chart, series), chart.strength(series));
        painter.fill((x, y - SWATCH / 2.0), (x + SWATCH, y + SWATCH / 2.0), colour);
        painter.text(
            &TextFormat::LABEL.fitted(name, WIDTH / 3.0),
            (x + SWATCH + 6.0, y),
            HPos::Left,
            TextFormat::LABEL,
        );
    }
    for (y, note) in &layout.notes {
        painter.text(
            &TextFormat::NOTE.fitted(note, room),
            (MARGIN, *y),
            HPos::Left,
            TextFormat::NOTE,
        );
    }
}
