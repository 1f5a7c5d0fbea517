//! Panels of upright bars: side by side within a category, or as columns in front of each other.

use std::collections::HashMap;

use super::axes::{ColumnNames, ValueScale, plot_height, value_label};
use super::painter::{
    Alignment, Area, FONT_SIZE, INK, LINE, Painter, Pen, QUIET, Room, TextFormat,
};
use super::patterns::{Look, Looks, MIN_HATCHED_WIDTH};
use crate::report::chart::{Chart, Mark, Panel, Shape};

/// The share of a category's room that its bars take.
const FILLED: f64 = 0.84;
const MAX_BAR_WIDTH: f64 = 56.0;
/// Up to this many bars still make a figure of less than a page if they lie.
const MAX_LYING_BARS: usize = 30;
/// Stands for a value that is unknown, which must not look like a zero.
pub const UNKNOWN: &str = "×";

/// The bars of a chart, with what all its panels share.
pub struct Bars<'c> {
    pub chart: &'c Chart,
    pub looks: Looks<'c>,
    /// It spans every bar and whisker.
    pub scale: ValueScale,
    /// The confidence intervals, by their cells. Each takes thousands of resamples to work out.
    whiskers: HashMap<(usize, usize), (f64, f64)>,
}

impl<'c> Bars<'c> {
    pub fn of(chart: &'c Chart) -> Self {
        let mut whiskers = HashMap::new();
        if chart.shape == Shape::Bars {
            let interval = |mark: &Mark| Some((mark.cell, mark.sample.as_ref()?.interval()?));
            whiskers.extend(chart.marks().filter_map(interval));
        }
        let ends = whiskers.values().flat_map(|(low, high)| [*low, *high]);
        let values = chart.marks().filter_map(|mark| mark.y).chain(ends);
        let scale = ValueScale::linear(values, chart.unit);
        Self { chart, looks: Looks::of(chart), scale, whiskers }
    }

    /// The ends of the mark's confidence interval, if the chart shows those.
    pub fn whisker(&self, mark: &Mark) -> Option<(f64, f64)> {
        self.whiskers.get(&mark.cell).copied()
    }

    /// The area that a plot has in a panel of that width.
    fn plot_within(&self, width: f64) -> Area {
        let room = Room { left: 0.0, top: 0.0, right: width };
        self.scale.plot_beside(&self.chart.value_axis(), room, plot_height(self.chart, width))
    }

    /// The room that each bar of the panel has, with the gap beside it.
    fn bar_width(&self, panel: &Panel, plot: Area) -> f64 {
        let abreast = if self.chart.shape == Shape::Bars { panel.widest_category() } else { 1 };
        (plot.width() * FILLED / (panel.categories.len() * abreast) as f64).min(MAX_BAR_WIDTH)
    }

    /// Whether bars must lie to be read in panels of that width. A few lie as soon as their names or
    /// values do not fit. Many lie only if they have no room at all, as that makes a very tall figure.
    pub fn need_to_lie(&self, width: f64) -> bool {
        if self.chart.shape != Shape::Bars {
            return self.chart.shape == Shape::Ranking;
        }
        let (plot, are_few) =
            (self.plot_within(width), self.chart.marks().count() <= MAX_LYING_BARS);
        self.chart.panels.iter().any(|panel| {
            let names = ColumnNames::across(&panel.categories, plot);
            let bar_width = self.bar_width(panel, plot);
            if are_few {
                !names.fit_level() && names.numbers().is_none() || bar_width < FONT_SIZE
            } else {
                !names.fit_level() && !names.fit_upright() || bar_width < MIN_HATCHED_WIDTH
            }
        })
    }

    /// Whether the bars have patterns in panels of that width. Narrow columns have only their shades.
    pub fn are_hatched(&self, width: f64) -> bool {
        let plot = self.plot_within(width);
        let is_wide = |panel| self.bar_width(panel, plot) >= 3.0 * MIN_HATCHED_WIDTH;
        self.chart.shape != Shape::Columns || self.chart.panels.iter().all(is_wide)
    }
}

/// This says how values are written above bars.
#[derive(Clone, Copy, PartialEq)]
enum ValueLabels {
    Level,
    Upright,
    None,
}

/// Draws a panel: the axes, then the bars with their whiskers and values, and then the names of the
/// categories. Returns where it ends.
pub fn draw(painter: &Painter, bars: &Bars<'_>, panel: &Panel, x_name: &str, room: Room) -> f64 {
    let Bars { chart, looks, scale, .. } = bars;
    let axis_name = chart.value_axis();
    let height = plot_height(chart, room.width());
    let width = bars.bar_width(panel, scale.plot_beside(&axis_name, room, height));
    let label_of = |mark: &Mark| value_label(chart.unit, mark.y);
    let widest_label = TextFormat::VALUE.widest(chart.marks().map(label_of));
    let (labels, label_height) = match chart.shape {
        Shape::Bars if widest_label + 3.0 <= width => (ValueLabels::Level, LINE),
        Shape::Columns if chart.series.len() == 1 && widest_label + 3.0 <= width => {
            (ValueLabels::Level, LINE)
        }
        Shape::Bars if FONT_SIZE <= width => (ValueLabels::Upright, widest_label + 4.0),
        _ => (ValueLabels::None, 0.0),
    };
    let top_of = |mark: &Mark| {
        let high = bars.whisker(mark).map_or(0.0, |(_, high)| high);
        scale.place(mark.y.unwrap_or(0.0).max(high).max(0.0))
    };
    // The value of the chart's tallest bar may stand above the plot.
    let free_above = height * (1.0 - chart.marks().map(top_of).fold(0.0, f64::max));
    let room = room.below(room.top + (label_height - free_above - LINE / 2.0).max(0.0));
    let plot = scale.plot_beside(&axis_name, room, height);
    scale.draw_upright(painter, &axis_name, room.left, plot);

    let names = ColumnNames::across(&panel.categories, plot);
    let zero = plot.y(scale.place(0.0));
    let is_hatched = bars.are_hatched(room.width());
    for category in panel.marks.chunk_by(|a, b| a.category == b.category) {
        let abreast = if chart.shape == Shape::Bars { category.len() } else { 1 };
        for (nth, mark) in category.iter().enumerate() {
            let offset = (nth % abreast) as f64 - (abreast - 1) as f64 / 2.0;
            let x = names.middle(mark.category) + width * offset;
            let Some(value) = mark.y else {
                if nth < abreast {
                    draw_unknown(painter, (x, zero), width);
                }
                continue;
            };
            if value != 0.0 {
                let half = width / 2.0 - if width > 8.0 { 1.0 } else { 0.0 };
                let look = looks.of_mark(mark, panel.is_published);
                let look = if is_hatched { look } else { Look { pattern: 0, ..look } };
                let end = plot.y(scale.place(value));
                look.fill(painter, Area::between((x - half, end), (x + half, zero)));
            }
            if let Some((low, high)) = bars.whisker(mark) {
                let [low, high] = [low, high].map(|value| plot.y(scale.place(value)));
                let reach = (width / 4.0).min(3.0);
                let cap = |y: f64| [(x - reach, y), (x + reach, y)];
                painter
                    .segments(&[[(x, low), (x, high)], cap(low), cap(high)], Pen::solid(INK, 1.0));
            }
            let (label, above) = (label_of(mark), plot.y(top_of(mark)));
            if labels == ValueLabels::Level {
                painter.text(&label, (x, above - 8.0), Alignment::Center, TextFormat::VALUE);
            } else if labels == ValueLabels::Upright {
                let middle = above - 3.0 - TextFormat::VALUE.width(&label) / 2.0;
                painter.upright_text(&label, (x, middle), TextFormat::VALUE);
            }
        }
    }
    painter.line((plot.left, zero), (plot.right, zero), QUIET);
    names.draw(painter, x_name, room.below(plot.bottom))
}

/// Draws a cross that stands on the axis, and is no wider than the bar that it replaces.
fn draw_unknown(painter: &Painter, (x, zero): (f64, f64), width: f64) {
    if width >= TextFormat::VALUE.width(UNKNOWN) {
        return painter.text(UNKNOWN, (x, zero - 7.0), Alignment::Center, TextFormat::VALUE);
    }
    let size = width.clamp(2.0, 6.0);
    let [a, b, c, d] = Area::around((x, zero - 6.0), size, size).corners();
    painter.segments(&[[a, c], [b, d]], Pen::solid(INK, 0.7));
}
