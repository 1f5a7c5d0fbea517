//! A line for each series through a few categories, with names and values beside its points.

use ratatui::style::Style;

use super::axis::{LabelRow, Scale, draw_floor, nudged};
use super::key::{Key, value_axis_name};
use super::{ChartContext, target_of};
use crate::report::{Mark, Panel, Tone};
use crate::text;
use crate::tui::drawing::pen::{DOTS_ACROSS, DOTS_DOWN, Patch, Pen, Stroke, widest, width_of};

const MARKERS: [&str; 5] = ["●", "■", "▲", "◆", "▼"];
/// Published figures have these, and so have series for which the others do not suffice.
const HOLLOW_MARKERS: [&str; 5] = ["○", "□", "△", "◇", "▽"];
const MIN_PANEL_WIDTH: i32 = 36;
const MAX_NAME_WIDTH: i32 = 28;
/// The columns that the line between two categories needs to show its slope.
const MIN_LINE_WIDTH: i32 = 6;
/// Names are repeated at the right if the lines then keep so many columns.
const ROOMY_LINE_WIDTH: i32 = 16;
/// Points that fall on one cell stand side by side, up to so many.
const MAX_SIDE_BY_SIDE: i32 = 3;

fn marker(panel: &Panel, series: usize) -> &'static str {
    let is_hollow = panel.is_published || series / MARKERS.len() % 2 == 1;
    (if is_hollow { HOLLOW_MARKERS } else { MARKERS })[series % MARKERS.len()]
}

pub fn draw(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>) -> String {
    let chart = context.chart;
    let shown = context.panels_in_view(pen.width() / MIN_PANEL_WIDTH);
    let count = shown.len() as i32;
    let width = (pen.width() + 2) / count - 2;
    let first = &chart.panels[shown.start];

    let mut key = Key::default();
    for marks in first.rows() {
        let series = marks[0].series;
        let style = context.colour_of(pen, marks[0]);
        key.add(marker(first, series), style, &chart.series[series]);
    }
    // Names beside the points make a key needless, so it then gets no row of its own.
    let trial = Scale::upright(context.values(), chart.unit, pen.height());
    let has_names = Columns::fit(context, first, trial.margin(), width).left_names > 0
        && first.widest_category() as i32 <= pen.height() - 4;
    let key_rows = if has_names { 0 } else { pen.height() / 4 };
    let top = key.draw_with_axis_name(pen, &value_axis_name(chart, pen.width()), key_rows);

    for (nth, panel) in (0..).zip(&chart.panels[shown.clone()]) {
        let patch = Patch { x: nth * (width + 2), y: top, width, height: pen.height() - top };
        draw_panel(context, &mut pen.within(patch), panel);
    }
    context.note_on_panels(&shown)
}

/// The columns of a panel's points, and the labels for which there is room beside them.
struct Columns {
    /// The column of each category's points.
    points: Vec<i32>,
    value_width: i32,
    /// The widths for the names of the series at either end, which are zero if there are none.
    left_names: i32,
    right_names: i32,
    /// The columns by which the lines pause at a category in the middle, to let its values in.
    pause: i32,
}

impl Columns {
    /// Gives room first to the values, then to names at the left, and last to names at the right.
    fn fit(context: &ChartContext<'_>, panel: &Panel, margin: i32, width: i32) -> Self {
        let value_width = widest(panel.marks.iter().map(|mark| context.value_of(mark)));
        let names = widest(&context.chart.series).min(MAX_NAME_WIDTH) + 1;
        let steps = (panel.categories.len() as i32 - 1).max(1);
        let label = value_width + MAX_SIDE_BY_SIDE + 1;
        let room = width - margin - 2 * label - 1;
        let line_width = |names: i32| (room - names - (steps - 1) * (label + 1)) / steps;

        let left_names = if line_width(names) >= MIN_LINE_WIDTH { names } else { 0 };
        let right_names = if line_width(2 * names) >= ROOMY_LINE_WIDTH { names } else { 0 };
        let pause = if line_width(0) >= MIN_LINE_WIDTH / 2 { label + 1 } else { 0 };
        let span = (room - left_names - right_names).max(steps);
        let first = margin + left_names + label;
        let mut points = vec![first];
        for step in 1..panel.categories.len() as i32 {
            let lines = (span - (steps - 1) * pause) * step / steps;
            points.push(first + lines + (step - 1) * pause);
        }
        Self { points, value_width, left_names, right_names, pause }
    }
}

fn draw_panel(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>, panel: &Panel) {
    let title_rows = i32::from(!panel.title.is_empty());
    pen.write(0, 0, &text::capitalised(&panel.title), pen.tone(Tone::Strong));
    let floor_rows = i32::from(pen.height() >= 9);
    let top = title_rows + i32::from(pen.height() >= 24);
    let height = (pen.height() - top - floor_rows - 1).max(1);
    let scale = Scale::upright(context.values(), context.chart.unit, height);
    let plot = Patch { x: scale.margin(), y: top, width: pen.width() - scale.margin(), height };
    let columns = Columns::fit(context, panel, plot.x, pen.width());

    scale.draw_upright(pen, plot);
    if floor_rows > 0 {
        draw_floor(pen, plot);
    }
    let mut names = LabelRow::new(plot.bottom() + floor_rows, 1);
    for (name, &x) in panel.categories.iter().zip(&columns.points) {
        if floor_rows > 0 {
            pen.put(x, plot.bottom(), "┬", pen.tone(Tone::Quiet));
        }
        names.write_if_free(pen, x, name, Tone::Strong);
    }
    if plot.x + width_of(&context.chart.x_label) + widest(&panel.categories) / 2 < columns.points[0]
    {
        let y = plot.bottom() + floor_rows;
        pen.write(plot.x - 1, y, &context.chart.x_label, pen.tone(Tone::Quiet));
    }

    let slope = SlopePanel { context, panel, scale, plot, columns };
    slope.draw_lines(pen);
    for marks in panel.marks.chunk_by(|a, b| a.category == b.category) {
        slope.draw_category(pen, marks);
    }
}

/// One panel of a slope chart, laid out.
struct SlopePanel<'s> {
    context: &'s ChartContext<'s>,
    panel: &'s Panel,
    scale: Scale,
    plot: Patch,
    columns: Columns,
}

impl SlopePanel<'_> {
    fn draw_lines(&self, pen: &mut Pen<'_, '_>) {
        let stroke = if self.panel.is_published { Stroke::Dotted } else { Stroke::Solid };
        let mut lines = self.panel.rows();
        // The line with the cursor comes last, so that it keeps its colour where lines cross.
        lines.sort_by_key(|marks| marks.iter().any(|mark| self.context.is_cursor(mark)));
        for pair in lines.iter().flat_map(|marks| marks.windows(2)) {
            let (from, to) = (pair[0], pair[1]);
            // No line leads through a category at which the value is unknown.
            let (Some(from_value), Some(to_value)) = (from.y, to.y) else { continue };
            if to.category != from.category + 1 {
                continue;
            }
            let pause = if from.category == 0 { 0 } else { self.columns.pause };
            let start = (self.columns.points[from.category] + pause + 1) * DOTS_ACROSS;
            let end = self.columns.points[to.category] * DOTS_ACROSS - 1;
            pen.line(
                (start, self.scale.dot_row(from_value, self.plot)),
                (end, self.scale.dot_row(to_value, self.plot)),
                stroke,
                self.context.colour_of(pen, from),
            );
        }
    }

    /// Draws the points of one category at their true heights, and their labels in rows of their
    /// own. An unknown value has a label under the others, and no point.
    fn draw_category(&self, pen: &mut Pen<'_, '_>, marks: &[Mark]) {
        let Self { context, columns, plot, .. } = self;
        let category = marks[0].category;
        let (x, outwards) = (columns.points[category], if category == 0 { -1 } else { 1 });
        let mut marks = from_the_top(marks.iter());
        let dot_row = |mark: &Mark| self.scale.dot_row(mark.y.unwrap_or(f64::MIN), *plot);
        let row = |mark: &Mark| dot_row(mark).div_euclid(DOTS_DOWN);

        let mut points_across = 1;
        let known: Vec<&Mark> = marks.iter().copied().filter(|mark| mark.y.is_some()).collect();
        for same_cell in known.chunk_by(|a, b| row(a) == row(b)) {
            for (nth, mark) in (0..MAX_SIDE_BY_SIDE).zip(same_cell) {
                let (x, style) = (x + nth * outwards, context.colour_of(pen, mark));
                pen.put(x, row(mark), marker(self.panel, mark.series), style);
                pen.target(Patch::row(x, row(mark), 1), target_of(mark));
                points_across = points_across.max(nth + 1);
            }
        }

        let is_at_end = category == 0 || category + 1 == columns.points.len();
        if marks.len() as i32 > plot.height || (!is_at_end && columns.pause == 0) {
            marks.retain(|mark| context.is_cursor(mark));
        }
        let wanted: Vec<f64> = marks.iter().map(|mark| f64::from(row(mark))).collect();
        let rows = nudged(&wanted, plot.y..plot.bottom());
        let is_crowded = marks.iter().zip(&rows).any(|(mark, y)| row(mark) != *y);
        for (mark, y) in marks.into_iter().zip(rows) {
            let edge = x + outwards * (points_across + 1);
            if category == 0 {
                self.draw_left_label(pen, mark, edge + 1, y);
            } else {
                let names = if is_at_end { columns.right_names } else { 0 };
                // A value that had to move repeats its marker, if no name says whose it is.
                let has_marker = is_crowded && names == 0 && points_across < MAX_SIDE_BY_SIDE;
                self.draw_right_label(pen, mark, Patch::row(edge, y, names), has_marker);
            }
        }
    }

    fn name_and_style(&self, pen: &Pen<'_, '_>, mark: &Mark, width: i32) -> (String, Style) {
        let name = text::printable(&self.context.chart.series[mark.series]);
        let name = text::cut_middle(&name, (width - 1).max(0) as usize).into_owned();
        (name, self.context.colour_of(pen, mark).bold())
    }

    fn draw_left_label(&self, pen: &mut Pen<'_, '_>, mark: &Mark, right: i32, y: i32) {
        let (name, style) = self.name_and_style(pen, mark, self.columns.left_names);
        let value_style = self.context.label_style(pen, mark, self.context.colour_of(pen, mark));
        pen.write_before(right, y, &self.context.value_of(mark), value_style);
        let left = pen.write_before(right - self.columns.value_width - 1, y, &name, style);
        pen.target(Patch::row(left, y, right - left), target_of(mark));
    }

    /// Draws the value at the start of `place`, whose width is that for the name.
    fn draw_right_label(&self, pen: &mut Pen<'_, '_>, mark: &Mark, place: Patch, has_marker: bool) {
        let colour = self.context.colour_of(pen, mark);
        let value_style = self.context.label_style(pen, mark, colour);
        let mut right = pen.write(place.x, place.y, &self.context.value_of(mark), value_style);
        if has_marker {
            right = pen.write(right, place.y, marker(self.panel, mark.series), colour);
        } else if place.width > 0 {
            let (name, style) = self.name_and_style(pen, mark, place.width);
            right = pen.write(place.x + self.columns.value_width + 1, place.y, &name, style);
        }
        pen.target(Patch { width: right - place.x, ..place }, target_of(mark));
    }
}

/// Puts the marks of a category in the order of their labels: the largest first, the unknown last.
pub fn from_the_top<'m>(marks: impl Iterator<Item = &'m Mark>) -> Vec<&'m Mark> {
    let mut marks: Vec<&Mark> = marks.collect();
    marks.sort_by(|a, b| b.y.unwrap_or(f64::MIN).total_cmp(&a.y.unwrap_or(f64::MIN)));
    marks
}
