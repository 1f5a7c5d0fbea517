//! The order of a figure's parts, and those that surround its panels: title, key and notes.

use super::axes::{GAP, MAX_LINES, draw_heading};
use super::bars::{self, Bars};
use super::options::FigureOptions;
use super::painter::{Alignment, Area, LINE, Painter, Point, Room, TextFormat};
use super::patterns::Look;
use super::{boxes, lying_bars, map, matrix, scatter, slope, trade_off};
use crate::report::chart::{Chart, Mark, Panel, Shape};

/// Between the parts of a figure.
const SPACE: f64 = 10.0;
const SWATCH: Point = (18.0, 12.0);
/// More would make a figure that nobody can read.
const MAX_PANELS: usize = 24;
/// With more marks than this, a panel needs the whole width.
const MAX_MARKS_BESIDE: usize = 12;
/// Two panels stand side by side if each gets this much.
const MIN_WIDTH_BESIDE: f64 = 300.0;

/// Draws the figure from the top down: the title, the key, the panels and the notes. Returns its
/// width and its height.
pub fn draw(painter: &Painter, chart: &Chart, options: &FigureOptions, notes: &[String]) -> Point {
    let width = options.size.width_in_units();
    // A figure for a paper's column fills it, and a wide one has the air of a page of its own.
    let margin = ((width - 400.0) / 25.0).clamp(2.0, 16.0);
    let mut room = Room { left: margin, top: margin, right: width - margin };
    if options.has_title && !chart.title.is_empty() {
        let format = if width < 500.0 { TextFormat::HEADING } else { TextFormat::TITLE };
        let lines = format.wrapped(&chart.title, room.width(), MAX_LINES);
        room.top = painter.lines(&lines, (room.left, room.top), Alignment::Left, format) + GAP;
    }
    room.top = draw_panels(painter, chart, room);
    if options.has_notes && !notes.is_empty() {
        let lines = TextFormat::NOTE.wrapped(&notes.join(" "), room.width(), usize::MAX);
        let at = (room.left, room.top + SPACE);
        room.top = painter.lines(&lines, at, Alignment::Left, TextFormat::NOTE);
    }
    (width, (room.top + margin).ceil())
}

/// Draws the panels as the chart's shape asks, and returns where they end.
fn draw_panels(painter: &Painter, chart: &Chart, room: Room) -> f64 {
    let panels = &chart.panels[..chart.panels.len().min(MAX_PANELS)];
    let width = panel_width(chart, room);
    let each = |room: Room, draw: &dyn Fn(&Panel, Room) -> f64| {
        draw_in_rows(painter, panels, width, room, draw)
    };
    match chart.shape {
        Shape::Bars | Shape::Columns | Shape::Ranking => {
            let bars = Bars::of(chart);
            let room = room.below(draw_key(painter, &bars, room));
            if bars.need_to_lie(width) {
                return each(room, &|panel, room| lying_bars::draw(painter, &bars, panel, room));
            }
            // Only the last row of panels names the axis that they all have.
            let abreast = if width < room.width() { 2 } else { 1 };
            each(room, &|panel, room| {
                let x_name = if is_among_last(chart, panel, abreast) { &chart.x_label } else { "" };
                bars::draw(painter, &bars, panel, x_name, room)
            })
        }
        Shape::Boxes => boxes::draw(painter, chart, panels, room),
        Shape::Slope => each(room, &|panel, room| slope::draw(painter, chart, panel, room)),
        Shape::Scatter => each(room, &|panel, room| scatter::draw(painter, chart, panel, room)),
        Shape::TradeOff(cost_unit) => trade_off::draw(painter, chart, cost_unit, room),
        Shape::Heat => each(room, &|panel, room| matrix::heat(painter, chart, panel, room)),
        Shape::Map => each(room, &|_, room| map::draw(painter, chart, room)),
        Shape::Survival => each(room, &|panel, room| matrix::curves(painter, chart, panel, room)),
    }
}

/// Whether the panel is one of the last so many that are drawn.
pub fn is_among_last(chart: &Chart, panel: &Panel, count: usize) -> bool {
    chart.panels.iter().take(MAX_PANELS).rev().take(count).any(|it| std::ptr::eq(it, panel))
}

/// The width of each panel: the whole room, or half of it if they are small and come in pairs.
fn panel_width(chart: &Chart, room: Room) -> f64 {
    let is_small = |panel: &Panel| match chart.shape {
        Shape::Bars | Shape::Slope => panel.marks.len() <= MAX_MARKS_BESIDE,
        Shape::Scatter | Shape::Survival => true,
        _ => false,
    };
    let half = (room.width() - 2.0 * SPACE) / 2.0;
    let are_abreast = chart.panels.len().is_multiple_of(2)
        && half >= MIN_WIDTH_BESIDE
        && chart.panels.iter().all(is_small);
    if are_abreast { half } else { room.width() }
}

/// Draws each panel under its heading, two abreast if their width allows. Returns where they end.
fn draw_in_rows(
    painter: &Painter,
    panels: &[Panel],
    width: f64,
    room: Room,
    draw: &dyn Fn(&Panel, Room) -> f64,
) -> f64 {
    let abreast = if width < room.width() { 2 } else { 1 };
    let lefts = [room.left, room.right - width];
    let mut bottom = room.top;
    for (row, panels) in panels.chunks(abreast).enumerate() {
        let top = if row == 0 { bottom } else { bottom + SPACE };
        // Panels that stand abreast begin under the longer of their headings.
        let mut top_of_plots = top;
        for (panel, left) in panels.iter().zip(lefts) {
            let room = Room { left, top, right: left + width };
            top_of_plots = top_of_plots.max(draw_heading(painter, &panel.title, room).top);
        }
        for (panel, left) in panels.iter().zip(lefts) {
            bottom = bottom.max(draw(panel, Room { left, top: top_of_plots, right: left + width }));
        }
    }
    bottom
}

/// Draws a swatch and a name for each series, in as many rows as that takes. Returns where they end.
fn draw_key(painter: &Painter, bars: &Bars<'_>, room: Room) -> f64 {
    let Bars { chart, looks, .. } = bars;
    if chart.series.len() < 2 {
        return room.top;
    }
    let is_hatched = bars.are_hatched(room.width());
    let (mut x, mut top, mut bottom) = (room.left, room.top, room.top);
    for (series, name) in chart.series.iter().enumerate() {
        if !chart.marks().any(|mark| mark.series == series) {
            continue;
        }
        let lines = TextFormat::LABEL.wrapped(name, room.width() - SWATCH.0 - GAP, MAX_LINES);
        let width = SWATCH.0 + GAP + TextFormat::LABEL.widest(&lines);
        if x + width > room.right && x > room.left {
            (x, top) = (room.left, bottom + 2.0);
        }
        let look = looks.of_series(series);
        let look = if is_hatched { look } else { Look { pattern: 0, ..look } };
        look.fill(
            painter,
            Area::around((x + SWATCH.0 / 2.0, top + LINE / 2.0), SWATCH.0, SWATCH.1),
        );
        let end =
            painter.lines(&lines, (x + SWATCH.0 + GAP, top), Alignment::Left, TextFormat::LABEL);
        (x, bottom) = (x + width + 2.5 * GAP, bottom.max(end).max(top + LINE));
    }
    bottom + GAP
}

/// The sentences under the figure: how to read its shape, and then the chart's own.
pub fn notes(chart: &Chart) -> Vec<String> {
    if chart.panels.is_empty() {
        return ["There is nothing to draw.".into()]
            .into_iter()
            .chain(chart.notes.clone())
            .collect();
    }
    let has_interval =
        |mark: &Mark| mark.sample.as_ref().is_some_and(|sample| sample.has_interval());
    let mut notes = Vec::new();
    match chart.shape {
        Shape::Bars if chart.marks().any(has_interval) => {
            notes.push("Whiskers: 95% bootstrap intervals.");
        }
        Shape::Scatter => notes.push(
            "Square-root scales. A marker is a commit, or as many as the number beside it says, in \
             the colour of the larger side.",
        ),
        Shape::Survival => {
            notes.push("A curve for each set of tests. It begins with its marker at 100%, where they were written.")
        }
        Shape::Boxes => {
            notes.push(
                "Boxes: the quartiles, with the median as a thick line. Whiskers: the least and the \
                 greatest value.",
            );
            if boxes::scale(chart).is_square_root {
                notes.push("Square-root scale.");
            }
        }
        _ => {}
    }
    let can_be_hollow = !matches!(chart.shape, Shape::Heat | Shape::Survival | Shape::Scatter);
    if can_be_hollow && chart.panels.iter().any(|panel| panel.is_published) {
        notes.push("Published figures are drawn hollow.");
    }
    let marks_unknown = matches!(chart.shape, Shape::Bars | Shape::Columns | Shape::Heat);
    if marks_unknown && chart.marks().any(|mark| mark.y.is_none()) {
        notes.push("× marks a value that is unknown.");
    }
    if chart.panels.len() > MAX_PANELS {
        notes.push("Further panels are left out.");
    }
    notes
        .into_iter()
        .map(String::from)
        .chain(map::note(chart))
        .chain(matches!(chart.shape, Shape::TradeOff(_)).then(|| trade_off::note(chart)))
        .chain(chart.notes.iter().cloned())
        .collect()
}
