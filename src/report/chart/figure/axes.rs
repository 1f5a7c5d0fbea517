//! The axes of a panel: a scale of values, upright or lying, and a row of names.

use super::painter::{Alignment, Area, FONT_SIZE, GRID, LINE, Painter, QUIET, Room, TextFormat};
use crate::report::chart::{Chart, SHARE_TICKS, ticks};
use crate::report::table::column::UnitOfMeasure;

/// The least room between two pieces of text on one line.
pub const GAP: f64 = 6.0;
/// Names and headings are cut beyond this many lines.
pub const MAX_LINES: usize = 4;
/// A name that stands upright is cut beyond this length.
const MAX_UPRIGHT_NAME: f64 = 180.0;

/// The height of a plot in a room of that width. Plots are lower if several stand in a figure, but
/// high enough for the name of their axis to take no more than two lines, within reason.
pub fn plot_height(chart: &Chart, width: f64) -> f64 {
    let height = if chart.panels.len() > 2 {
        (0.2 * width).clamp(110.0, 220.0)
    } else {
        (0.36 * width).clamp(if chart.panels.len() == 1 { 170.0 } else { 140.0 }, 420.0)
    };
    let for_name = TextFormat::LABEL.width(&chart.y_label) - FONT_SIZE;
    height.max(for_name.min(180.0))
}

/// The label of a value. It has no per cent sign, as the axis names the unit.
pub fn value_label(unit: UnitOfMeasure, value: Option<f64>) -> String {
    value.map_or("n/a".into(), |value| unit.show(value).trim_end_matches('%').into())
}

/// A scale of values is the same for every panel of a figure, so that they can be compared.
pub struct ValueScale {
    ticks: Vec<f64>,
    /// Whether it follows the square root, which spreads small values out.
    pub is_square_root: bool,
}

impl ValueScale {
    pub fn linear(values: impl Iterator<Item = f64>, unit: UnitOfMeasure) -> Self {
        Self { ticks: ticks(values, unit, 5), is_square_root: false }
    }

    /// From 0% to 100%, in even steps.
    pub fn of_all_shares() -> Self {
        Self { ticks: vec![0.0, 25.0, 50.0, 75.0, 100.0], is_square_root: false }
    }

    /// From 0% to 100%, by the square root.
    pub fn of_small_shares() -> Self {
        Self { ticks: SHARE_TICKS.to_vec(), is_square_root: true }
    }

    /// From 0 to a round number that is at least `most`, by the square root.
    pub fn square_root(most: f64, unit: UnitOfMeasure) -> Self {
        let top = *ticks([most].into_iter(), unit, 8).last().expect("there are two ticks");
        let round = (0..19).flat_map(|power| [1.0, 2.0, 5.0].map(|it| it * 10f64.powi(power)));
        let below_top = round.filter(|tick| (top / 200.0..top * 0.8).contains(tick));
        Self {
            ticks: [0.0].into_iter().chain(below_top).chain([top]).collect(),
            is_square_root: true,
        }
    }

    /// Where the value lies, from 0 at the first tick to 1 at the last.
    pub fn place(&self, value: f64) -> f64 {
        let (first, last) = (self.ticks[0], self.ticks[self.ticks.len() - 1]);
        let share = ((value - first) / (last - first)).clamp(0.0, 1.0);
        if self.is_square_root { share.sqrt() } else { share }
    }

    /// How far the label of the last tick reaches beyond the end of a lying axis.
    pub fn overhang(&self) -> f64 {
        TextFormat::NOTE.width(&self.ticks[self.ticks.len() - 1].to_string()) / 2.0
    }

    /// The ticks whose labels have room on an axis of that length, if each takes `extent`. An even
    /// scale keeps every so-manyth tick, and an uneven one each that clears the one before.
    fn labelled_ticks(&self, length: f64, extent: impl Fn(f64) -> f64) -> Vec<f64> {
        let are_apart = |a: f64, b: f64| {
            (self.place(b) - self.place(a)) * length >= (extent(a) + extent(b)) / 2.0
        };
        if !self.is_square_root {
            let every = |step| self.ticks.iter().copied().step_by(step).collect::<Vec<_>>();
            let has_room = |kept: &Vec<f64>| kept.windows(2).all(|it| are_apart(it[0], it[1]));
            return (1..=self.ticks.len()).map(every).find(has_room).unwrap_or_default();
        }
        let last = self.ticks[self.ticks.len() - 1];
        let mut kept: Vec<f64> = Vec::new();
        for &tick in &self.ticks {
            let clears_previous = kept.last().is_none_or(|previous| are_apart(*previous, tick));
            if clears_previous && (tick == last || are_apart(tick, last)) {
                kept.push(tick);
            }
        }
        kept
    }

    /// The area of a plot of that height, at the right of an upright axis with that name.
    pub fn plot_beside(&self, name: &str, room: Room, height: f64) -> Area {
        let lines = upright_name(name, height).len() as f64;
        let labels = TextFormat::NOTE.widest(self.ticks.iter().map(f64::to_string));
        // The label of the top tick reaches above the plot.
        let top = room.top + LINE / 2.0;
        let left = room.left + LINE * lines + labels + 2.0 * GAP;
        Area { left, top, right: room.right, bottom: top + height }
    }

    /// Draws the axis upright, with its name at `left` and its grid across the plot.
    pub fn draw_upright(&self, painter: &Painter, name: &str, left: f64, plot: Area) {
        for (nth, line) in upright_name(name, plot.height()).iter().enumerate() {
            let at = (left + LINE * (nth as f64 + 0.5), plot.y(0.5));
            painter.upright_text(line, at, TextFormat::LABEL);
        }
        for tick in self.labelled_ticks(plot.height(), |_| FONT_SIZE + 1.0) {
            let y = plot.y(self.place(tick));
            painter.line((plot.left, y), (plot.right, y), if tick == 0.0 { QUIET } else { GRID });
            let at = (plot.left - GAP, y);
            painter.text(&tick.to_string(), at, Alignment::Right, TextFormat::NOTE);
        }
    }

    fn lying_ticks(&self, plot: Area) -> Vec<f64> {
        self.labelled_ticks(plot.width(), |tick| TextFormat::NOTE.width(&tick.to_string()) + GAP)
    }

    /// Draws the grid of a lying axis across the plot.
    pub fn draw_lying_grid(&self, painter: &Painter, plot: Area) {
        for tick in self.lying_ticks(plot) {
            let x = plot.x(self.place(tick));
            painter.line((x, plot.top), (x, plot.bottom), if tick == 0.0 { QUIET } else { GRID });
        }
    }

    /// Writes the ticks and the name of a lying axis under the plot, and returns where they end.
    pub fn draw_lying(&self, painter: &Painter, name: &str, room: Room, plot: Area) -> f64 {
        for tick in self.lying_ticks(plot) {
            let at = (plot.x(self.place(tick)), plot.bottom + 3.0 + LINE / 2.0);
            painter.text(&tick.to_string(), at, Alignment::Center, TextFormat::NOTE);
        }
        draw_name(painter, name, room.below(plot.bottom + 3.0 + LINE), plot.x(0.5))
    }
}

/// The lines of an upright axis's name. A name that is too long breaks before its unit, if it can.
fn upright_name(name: &str, height: f64) -> Vec<String> {
    let (format, length) = (TextFormat::LABEL, height + LINE - 2.0);
    if format.width(name) > length
        && let Some(bracket) = name.rfind(" (")
    {
        let parts = [&name[..bracket], &name[bracket + 1..]];
        return parts.iter().flat_map(|part| format.wrapped(part, length, MAX_LINES)).collect();
    }
    format.wrapped(name, length, MAX_LINES)
}

/// Writes the name of a lying axis, as near to `middle` as the room allows. Returns where it ends.
pub fn draw_name(painter: &Painter, name: &str, room: Room, middle: f64) -> f64 {
    let lines = TextFormat::LABEL.wrapped(name, room.width(), MAX_LINES);
    if lines.is_empty() {
        return room.top;
    }
    let x = kept_inside(room, middle, TextFormat::LABEL.widest(&lines));
    painter.lines(&lines, (x, room.top + 3.0), Alignment::Center, TextFormat::LABEL)
}

/// The nearest place to `middle` on which something of that width can be centred within the room.
fn kept_inside(room: Room, middle: f64, width: f64) -> f64 {
    middle.min(room.right - width / 2.0).max(room.left + width / 2.0)
}

/// The names of a plot's columns, which are evenly spaced.
pub struct ColumnNames<'n> {
    pub names: &'n [String],
    /// The middle of the first column.
    pub first: f64,
    /// From one column to the next.
    pub step: f64,
}

impl ColumnNames<'_> {
    pub fn across(names: &[String], plot: Area) -> ColumnNames<'_> {
        let step = plot.width() / names.len().max(1) as f64;
        ColumnNames { names, first: plot.left + step / 2.0, step }
    }

    pub fn middle(&self, column: usize) -> f64 {
        self.first + self.step * column as f64
    }

    /// Whether every name fits under its column, if it is broken between its words.
    pub fn fit_level(&self) -> bool {
        let (format, room) = (TextFormat::LABEL, self.step - GAP);
        self.names.iter().all(|name| {
            format.widest(name.split_inclusive([' ', '-']).map(str::trim_end)) <= room
                && format.wrapped(name, room, MAX_LINES).len() < MAX_LINES
        })
    }

    /// The names as whole numbers, if all of them are.
    pub fn numbers(&self) -> Option<Vec<usize>> {
        self.names.iter().map(|name| name.parse().ok()).collect()
    }

    /// Whether every name fits under its column if it stands upright.
    pub fn fit_upright(&self) -> bool {
        self.step >= FONT_SIZE && TextFormat::LABEL.widest(self.names) <= MAX_UPRIGHT_NAME
    }

    /// Writes the names, and that of the axis under them. Returns where they end.
    ///
    /// Names are level if they fit, and else upright. Where there is no room for all, every
    /// so-manyth stands for the others, which whole numbers do rather than stand upright.
    pub fn draw(&self, painter: &Painter, axis_name: &str, room: Room) -> f64 {
        let (format, top) = (TextFormat::LABEL, room.top + 3.0);
        let widest = format.widest(self.names);
        let numbers = self.numbers();
        let mut bottom = top;
        if self.fit_level() {
            for (column, name) in self.names.iter().enumerate() {
                let lines = format.wrapped(name, self.step - GAP, MAX_LINES);
                let at = (kept_inside(room, self.middle(column), format.widest(&lines)), top);
                bottom = bottom.max(painter.lines(&lines, at, Alignment::Center, format));
            }
        } else if numbers.is_some() || !self.fit_upright() && widest < room.width() / 6.0 {
            let needed = (widest + 3.0 * GAP) / self.step;
            let every = ticks([needed].into_iter(), UnitOfMeasure::Count, 1)[1].max(1.0) as usize;
            // The labels begin at a round number, if there is one among the first columns.
            let numbers = numbers.unwrap_or_default();
            let is_round = |number: &usize| number.is_multiple_of(every);
            let first = numbers.iter().take(every).position(is_round).unwrap_or(0);
            for (column, name) in self.names.iter().enumerate().skip(first).step_by(every) {
                let middle = self.middle(column);
                painter.line((middle, room.top), (middle, top), QUIET);
                let at = (kept_inside(room, middle, format.width(name)), top + 1.0 + LINE / 2.0);
                painter.text(name, at, Alignment::Center, format);
            }
            bottom += LINE;
        } else {
            let every = (FONT_SIZE / self.step).ceil() as usize;
            for (column, name) in self.names.iter().enumerate().step_by(every.max(1)) {
                let name = format.fitted(name, MAX_UPRIGHT_NAME);
                let x = kept_inside(room, self.middle(column), FONT_SIZE);
                painter.upright_text(&name, (x, top + 2.0 + format.width(&name) / 2.0), format);
            }
            bottom += 3.0 + widest.min(MAX_UPRIGHT_NAME);
        }
        let middle = (self.first + self.middle(self.names.len().saturating_sub(1))) / 2.0;
        draw_name(painter, axis_name, room.below(bottom), middle)
    }
}

/// Writes the heading of a panel, if it has one, and returns the room under it.
pub fn draw_heading(painter: &Painter, heading: &str, room: Room) -> Room {
    let lines = TextFormat::HEADING.wrapped(heading, room.width(), MAX_LINES);
    let bottom = painter.lines(&lines, (room.left, room.top), Alignment::Left, TextFormat::HEADING);
    room.below(if lines.is_empty() { bottom } else { bottom + 3.0 })
}
