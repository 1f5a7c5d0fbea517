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
/// The columns that must remain between a value and the next point, for the line to show.
const MIN_LINE_WIDTH: i32 = 3;
/// Names are repeated at the right if the lines then keep so many columns.
const ROOMY_LINE_WIDTH: i32 = 14;
/// A value begins so many columns from its point, which leaves room for a marker and a space.
const LABEL_OFFSET: i32 = 3;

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
    /// The widths of the values of the first category, and of the others.
    left_values: i32,
    right_values: i32,
    /// The widths for the names of the series at either end, which are zero if there are none.
    left_names: i32,
    right_names: i32,
    /// Whether the categories between the first and the last have room for their values.
    has_inner_values: bool,
}

impl Columns {
    /// Gives room first to the values, then to names at the left, and last to names at the right.
    fn fit(context: &ChartContext<'_>, panel: &Panel, margin: i32, width: i32) -> Self {
        let widest_of = |is_first: bool| {
            let marks = panel.marks.iter().filter(|mark| (mark.category == 0) == is_first);
            widest(marks.map(|mark| context.value_of(mark)))
        };
        let (left_values, right_values) = (widest_of(true), widest_of(false));
        let names = widest(&context.chart.series).min(MAX_NAME_WIDTH) + 1;
        let steps = (panel.categories.len() as i32 - 1).max(1);
        let room = width - margin - left_values - right_values - 2 * LABEL_OFFSET;
        let line_width = |names: i32| (room - names) / steps - right_values - LABEL_OFFSET;

        let left_names = if line_width(names) >= MIN_LINE_WIDTH { names } else { 0 };
        let right_names = if line_width(2 * names) >= ROOMY_LINE_WIDTH { names } else { 0 };
        let span = (room - left_names - right_names).max(steps);
        let first = margin + left_names + left_values + LABEL_OFFSET;
        let points = (0..panel.categories.len() as i32).map(|step| first + span * step / steps);
        Self {
            points: points.collect(),
            left_values,
            right_values,
            left_names,
            right_names,
            has_inner_values: line_width(0) >= 1,
        }
    }
}

fn draw_panel(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>, panel: &Panel) {
    let title_rows = i32::from(!panel.title.is_empty());
    pen.write(0, 0, &text::capitalised(&panel.title), pen.tone(Tone::Strong));
    let floor_rows = i32::from(pen.height() >= 9);
    let top = title_rows + i32::from(pen.height() >= 24);
    let height = (pen.height() - top - floor_rows - 1).max(1);
    let scale = Scale::upright(context.values(), context.chart.unit, height).with_even_rows(height);
    let plot = Patch { x: scale.margin(), y: top, width: pen.width() - scale.margin(), height };
    let columns = Columns::fit(context, panel, plot.x, pen.width());

    scale.draw_upright(pen, plot);
    if floor_rows > 0 {
        draw_floor(pen, plot);
    }
    let mut names = LabelRow::new(plot.bottom() + floor_rows, 1);
    let longest =
        if let [first, second, ..] = columns.points[..] { second - first } else { plot.width };
    for (name, &x) in panel.categories.iter().zip(&columns.points) {
        if floor_rows > 0 {
            pen.put(x, plot.bottom(), "┬", pen.tone(Tone::Quiet));
        }
        // Of a name such as "by method" that is too long, the last word says most.
        let is_too_long = widest(&panel.categories) >= longest;
        let name = if is_too_long { name.rsplit(' ').next().unwrap_or(name) } else { name };
        names.write_if_free(pen, x, name, Tone::Strong);
    }
    let x_label = &context.chart.x_label;
    names.write_if_free(pen, (width_of(x_label) + 1) / 2, &format!("{x_label} →"), Tone::Quiet);

    let slope = SlopePanel { context, panel, scale, plot, columns };
    slope.draw_lines(pen);
    let mut categories: Vec<&[Mark]> =
        panel.marks.chunk_by(|a, b| a.category == b.category).collect();
    // Where labels reach over the next points, the cursor's stay on top.
    categories.sort_by_key(|marks| marks.iter().any(|mark| context.is_cursor(mark)));
    for marks in categories {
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
            let start = self.columns.points[from.category] * DOTS_ACROSS + 1;
            let end = self.columns.points[to.category] * DOTS_ACROSS;
            pen.line(
                (start, self.scale.dot_row(from_value, self.plot)),
                (end, self.scale.dot_row(to_value, self.plot)),
                stroke,
                self.context.colour_of(pen, from),
            );
        }
    }

    /// Draws the points of one category at their true heights, and their labels in rows of their
    /// own. A label that had to move is tied to its point by a hook with the point's marker. An
    /// unknown value has a label under the others, and no point.
    fn draw_category(&self, pen: &mut Pen<'_, '_>, marks: &[Mark]) {
        let Self { context, columns, plot, .. } = self;
        let category = marks[0].category;
        let (x, outwards) = (columns.points[category], if category == 0 { -1 } else { 1 });
        let marks = from_the_top(marks.iter());
        let dot_row = |mark: &Mark| self.scale.dot_row(mark.y.unwrap_or(f64::MIN), *plot);
        let row = |mark: &Mark| dot_row(mark).div_euclid(DOTS_DOWN);

        let mut labelled = marks.clone();
        let is_at_end = category == 0 || category + 1 == columns.points.len();
        if marks.len() as i32 > plot.height || !(is_at_end || columns.has_inner_values) {
            labelled.retain(|mark| context.is_cursor(mark));
        }
        let exact_row =
            |mark: &&Mark| (f64::from(dot_row(mark)) + 0.5) / f64::from(DOTS_DOWN) - 0.5;
        let rows =
            nudged(&labelled.iter().map(exact_row).collect::<Vec<_>>(), plot.y..plot.bottom());
        let labels: Vec<(&Mark, i32)> = labelled.into_iter().zip(rows).collect();
        let has_moved = |&(mark, y): &(&Mark, i32)| mark.y.is_none() || row(mark) != y;
        let offset = if labels.iter().any(has_moved) { LABEL_OFFSET } else { LABEL_OFFSET - 1 };

        let draw_marker = |pen: &mut Pen<'_, '_>, mark: &Mark, x: i32, y: i32| {
            pen.put(x, y, marker(self.panel, mark.series), context.colour_of(pen, mark));
            pen.target(Patch::row(x, y, 1), target_of(mark));
        };
        for label @ &(mark, y) in &labels {
            if category == 0 {
                self.draw_left_label(pen, mark, x - offset + 1, y);
            } else {
                pen.fill(Patch::row(x + 1, y, offset - 1), " ", Style::new());
                self.draw_right_label(pen, mark, x + offset, y, is_at_end);
            }
            if has_moved(label) {
                draw_marker(pen, mark, x + outwards, y);
            }
            if has_moved(label) && mark.y.is_some() {
                let hooks = if category == 0 { ["╮", "╯"] } else { ["╭", "╰"] };
                pen.put(x, y, hooks[usize::from(y > row(mark))], context.colour_of(pen, mark));
            }
        }
        // Of the points that share a cell, the one whose label is beside it comes last and stays.
        let in_place = labels.iter().filter(|label| !has_moved(label)).map(|(mark, _)| *mark);
        for mark in marks.iter().copied().chain(in_place).filter(|mark| mark.y.is_some()) {
            draw_marker(pen, mark, x, row(mark));
        }
    }

    fn name_and_style(&self, pen: &Pen<'_, '_>, mark: &Mark, width: i32) -> (String, Style) {
        let name = text::printable(&self.context.chart.series[mark.series]);
        let name = text::cut_middle(&name, (width - 1).max(0) as usize).into_owned();
        (name, self.context.colour_of(pen, mark).bold())
    }

    fn draw_left_label(&self, pen: &mut Pen<'_, '_>, mark: &Mark, right: i32, y: i32) {
        let (name, style) = self.name_and_style(pen, mark, self.columns.left_names);
        let value_style = self.context.label_style(pen, mark, Style::new());
        pen.write_before(right, y, &self.context.value_of(mark), value_style);
        let left = pen.write_before(right - self.columns.left_values - 1, y, &name, style);
        pen.target(Patch::row(left, y, right - left), target_of(mark));
    }

    fn draw_right_label(&self, pen: &mut Pen<'_, '_>, mark: &Mark, x: i32, y: i32, is_last: bool) {
        let value_style = self.context.label_style(pen, mark, Style::new());
        let mut right = pen.write(x, y, &self.context.value_of(mark), value_style);
        pen.put(right, y, " ", Style::new());
        if is_last {
            let (name, style) = self.name_and_style(pen, mark, self.columns.right_names);
            right = pen.write(x + self.columns.right_values + 1, y, &name, style);
        }
        pen.target(Patch::row(x, y, right - x), target_of(mark));
    }
}

/// Puts the marks of a category in the order of their labels: the largest first, the unknown last.
pub fn from_the_top<'m>(marks: impl Iterator<Item = &'m Mark>) -> Vec<&'m Mark> {
    let mut marks: Vec<&Mark> = marks.collect();
    marks.sort_by(|a, b| b.y.unwrap_or(f64::MIN).total_cmp(&a.y.unwrap_or(f64::MIN)));
    marks
}
