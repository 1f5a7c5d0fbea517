//! What tells series apart in black and white: hatching, dashes and the shapes of markers.

use super::painter::{Area, Colour, INK, Painter, Pen, Point, WHITE, contrasting, mixed, tint};
use crate::report::chart::{Chart, Mark};

/// These suites have the first patterns in every figure, as they have the first colours.
const USUAL_SUITES: [&str; 3] = ["mwt", "rgt", "sgt"];
/// A narrower bar has no room for a pattern.
pub const MIN_HATCHED_WIDTH: f64 = 3.0;
pub const MARKER_RADIUS: f64 = 3.6;
const LINE_WIDTH: f64 = 1.8;

/// A slant is the direction of the lines that hatch an area.
#[derive(Clone, Copy)]
enum Slant {
    Rising,
    Falling,
    Level,
    Upright,
}

/// The slants of each pattern, and the distance between its lines.
const HATCHINGS: [(&[Slant], f64); 10] = [
    (&[], 0.0),
    (&[Slant::Rising], 6.0),
    (&[Slant::Rising, Slant::Falling], 7.0),
    (&[Slant::Level], 4.0),
    (&[Slant::Falling], 6.0),
    (&[Slant::Level, Slant::Upright], 4.5),
    (&[Slant::Upright], 3.5),
    (&[Slant::Rising], 3.0),
    (&[Slant::Falling], 3.0),
    (&[Slant::Rising, Slant::Falling], 4.0),
];
/// There is one more of these than of markers, so that many lines pass before a pair repeats.
const DASHES: [&[f32]; 7] = [
    &[],
    &[7.0, 3.5],
    &[1.8, 2.4],
    &[8.0, 2.5, 1.8, 2.5],
    &[3.5, 3.5],
    &[13.0, 3.5],
    &[7.0, 2.2, 1.8, 2.2, 1.8, 2.2],
];
/// The corners of each marker, in radii. The first has none, and is a circle.
const MARKERS: [&[Point]; 6] = [
    &[],
    &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    &[(0.0, -1.35), (1.2, 0.8), (-1.2, 0.8)],
    &[(0.0, -1.3), (1.15, 0.0), (0.0, 1.3), (-1.15, 0.0)],
    &[(0.0, 1.35), (1.2, -0.8), (-1.2, -0.8)],
    &[(1.35, 0.0), (-0.8, 1.2), (-0.8, -1.2)],
];

/// A look is how one mark is drawn.
#[derive(Clone, Copy)]
pub struct Look {
    pub colour: Colour,
    /// Which hatching, dashes and marker it has. The first is plain.
    pub pattern: usize,
    /// Published figures are hollow, so that they cannot pass for measured ones even in grey.
    pub is_hollow: bool,
}

/// The looks of a chart's marks. A pattern stands for a suite if the series are suites, or if there
/// is only one series. Otherwise it stands for a series.
pub struct Looks<'c> {
    chart: &'c Chart,
    /// The suite that all marks of each series belong to, if there is one.
    suites_of_series: Vec<Option<&'c str>>,
    /// The suites in the order of their patterns, if patterns stand for suites.
    suites_by_pattern: Option<Vec<&'c str>>,
}

impl<'c> Looks<'c> {
    pub fn of(chart: &'c Chart) -> Self {
        let only_suite = |series: usize| {
            let mut marks = chart.marks().filter(|mark| mark.series == series);
            let first = marks.next()?.suite.as_deref();
            if marks.all(|mark| mark.suite.as_deref() == first) { first } else { None }
        };
        let suites_of_series: Vec<_> = (0..chart.series.len()).map(only_suite).collect();
        let are_suites = chart.marks().all(|mark| {
            let suite = suites_of_series[mark.series];
            suite.is_some() && suites_of_series.iter().filter(|it| **it == suite).count() == 1
        });

        let mut suites = USUAL_SUITES.to_vec();
        for suite in chart.marks().filter_map(|mark| mark.suite.as_deref()) {
            if !suites.contains(&suite) {
                suites.push(suite);
            }
        }
        let suites_by_pattern = (are_suites || chart.series.len() == 1).then_some(suites);
        Self { chart, suites_of_series, suites_by_pattern }
    }

    pub fn of_mark(&self, mark: &Mark, is_published: bool) -> Look {
        Look { is_hollow: is_published, ..self.look(mark.series, mark.suite.as_deref()) }
    }

    /// The look that the key shows for a series.
    pub fn of_series(&self, series: usize) -> Look {
        let is_hollow = self.chart.panels.iter().all(|panel| panel.is_published);
        Look { is_hollow, ..self.look(series, self.suites_of_series[series]) }
    }

    fn look(&self, series: usize, suite: Option<&str>) -> Look {
        let pattern = match &self.suites_by_pattern {
            Some(suites) => suites.iter().position(|it| Some(*it) == suite).unwrap_or(0),
            None => series,
        };
        Look { colour: tint(suite, self.chart.strength(series)), pattern, is_hollow: false }
    }
}

impl Look {
    /// The colour of its outline, which shows on white paper even if its own is pale.
    fn dark_colour(self) -> Colour {
        mixed(self.colour, INK, 0.45)
    }

    /// Draws a bar or a box.
    pub fn fill(self, painter: &Painter, area: Area) {
        let fill = if self.is_hollow { WHITE } else { self.colour };
        let outline = if self.is_hollow {
            Pen::solid(mixed(self.colour, INK, 0.2), 1.2)
        } else {
            Pen::solid(self.dark_colour(), 0.6)
        };
        painter.polygon(&area.corners(), Some(fill), None);
        if area.width() < MIN_HATCHED_WIDTH && !self.is_hollow {
            return;
        }
        let darkness = if self.is_hollow { 0.3 } else { 0.75 };
        let is_on_dark = contrasting(fill) == WHITE;
        let pen =
            Pen::solid(if is_on_dark { WHITE } else { mixed(self.colour, INK, darkness) }, 0.8);
        let (slants, distance) = HATCHINGS[self.pattern % HATCHINGS.len()];
        let lines: Vec<_> = slants.iter().flat_map(|it| hatch(area, *it, distance)).collect();
        painter.segments(&lines, pen);
        painter.polygon(&area.corners(), None, Some(outline));
    }

    pub fn pen(self) -> Pen {
        Pen { colour: self.colour, width: LINE_WIDTH, dashes: DASHES[self.pattern % DASHES.len()] }
    }

    pub fn marker(self, painter: &Painter, (x, y): Point, radius: f64) {
        let (fill, outline) = if self.is_hollow {
            (WHITE, Pen::solid(self.colour, 1.3))
        } else {
            (self.colour, Pen::solid(self.dark_colour(), 0.6))
        };
        let shape = MARKERS[self.pattern % MARKERS.len()];
        if shape.is_empty() {
            painter.circle((x, y), radius, fill, Some(outline));
        } else {
            let corners: Vec<Point> =
                shape.iter().map(|(dx, dy)| (x + dx * radius, y + dy * radius)).collect();
            painter.polygon(&corners, Some(fill), Some(outline));
        }
    }

    /// Draws a short piece of its line across the area, with its marker in the middle.
    pub fn sample_of_line(self, painter: &Painter, area: Area) {
        painter.polyline(&[(area.left, area.y(0.5)), (area.right, area.y(0.5))], self.pen());
        self.marker(painter, (area.x(0.5), area.y(0.5)), MARKER_RADIUS);
    }
}

/// The lines that hatch an area, each from edge to edge. Plain lines look the same in every viewer
/// and printer, which the patterns of PDF and SVG do not.
fn hatch(area: Area, slant: Slant, distance: f64) -> Vec<[Point; 2]> {
    let (width, height) = (area.width(), area.height());
    let span = match slant {
        Slant::Rising | Slant::Falling => width + height,
        Slant::Level => height,
        Slant::Upright => width,
    };
    let mut lines = Vec::new();
    for nth in 0..(span / distance).round() as usize {
        let offset = (nth as f64 + 0.5) * distance;
        // A slanted line holds the points whose distances from the bottom and a side add up to this.
        let across = [(offset - height).max(0.0), offset.min(width)];
        lines.push(match slant {
            Slant::Rising => across.map(|x| (area.right - x, area.bottom - (offset - x))),
            Slant::Falling => across.map(|x| (area.left + x, area.bottom - (offset - x))),
            Slant::Level => [area.left, area.right].map(|x| (x, area.bottom - offset)),
            Slant::Upright => [area.top, area.bottom].map(|y| (area.left + offset, y)),
        });
    }
    lines
}
