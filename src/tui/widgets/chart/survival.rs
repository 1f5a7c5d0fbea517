//! Curves that fall from 100%, one for the tests of each revision.

use ratatui::style::Style;

use super::axis::{LabelRow, Scale, draw_floor, nudged};
use super::key::{Key, value_axis_name};
use super::slope::from_the_top;
use super::{ChartContext, target_of};
use crate::report::{Mark, Panel, Tone, whole_percent};
use crate::text;
use crate::tui::drawing::pen::{DOTS_ACROSS, Patch, Pen, Stroke, widest, width_of};

const MIN_PANEL_WIDTH: i32 = 50;
const PANEL_GAP: i32 = 3;
const MAX_NAME_WIDTH: usize = 14;

pub fn draw(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>) -> String {
    let chart = context.chart;
    let colour = chart.marks().next().map_or(Style::new(), |mark| context.colour_of(pen, mark));
    let mut key = Key::default();
    if let Some(mark) = context.cursor_mark() {
        key.add("●", colour.bold(), &format!("tests of {}", chart.series[mark.series]));
        if chart.series.len() > 1 {
            key.add("⠒⠒", pen.tone(Tone::Quiet), &format!("other {}s", noun(context)));
        }
    } else {
        key.add("●⠒⠒", colour, &format!("tests of one {}", noun(context)));
    }
    let top = key.draw_with_axis_name(pen, &value_axis_name(chart, pen.width()), 1);

    let shown = context.panels_in_view((pen.width() + PANEL_GAP) / MIN_PANEL_WIDTH);
    let width = (pen.width() + PANEL_GAP) / shown.len() as i32 - PANEL_GAP;
    for (nth, panel) in (0..).zip(&chart.panels[shown.clone()]) {
        let patch =
            Patch { x: nth * (width + PANEL_GAP), y: top, width, height: pen.height() - top };
        draw_panel(context, &mut pen.within(patch), panel);
    }
    context.note_on_panels(&shown)
}

/// Returns the word for what the curves run along, such as "release".
fn noun<'c>(context: &ChartContext<'c>) -> &'c str {
    context.chart.x_label.trim_start_matches("later ")
}

fn draw_panel(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>, panel: &Panel) {
    let top = i32::from(!panel.title.is_empty());
    pen.write(0, 0, &text::capitalised(&panel.title), pen.tone(Tone::Strong));
    let rows_below = if pen.height() >= 10 { 3 } else { 1 };
    let height = (pen.height() - top - rows_below).max(1);
    let scale =
        Scale::upright([100.0].into_iter(), context.chart.unit, height).with_even_rows(height);
    let curves = panel.rows();
    let ends: Vec<&Mark> = curves.iter().filter_map(|marks| marks.last().copied()).collect();
    let label_width = widest(ends.iter().map(|mark| end_label(context, mark))) + 1;
    let label_width = if label_width <= pen.width() / 4 { label_width } else { 0 };
    let width = (pen.width() - scale.margin() - label_width).max(1);
    let plot = Patch { x: scale.margin(), y: top, width, height };
    let plot = Curves { context, panel, scale, plot };

    plot.draw_axes(pen, &context.chart.series[curves[0][0].series], rows_below);
    let current = context.cursor_mark().map(|mark| mark.series);
    let is_current = |marks: &&Vec<&Mark>| Some(marks[0].series) == current;
    for marks in curves.iter().filter(|marks| !is_current(marks)) {
        let colour = context.colour_of(pen, marks[0]);
        plot.draw_curve(pen, marks, if current.is_some() { pen.tone(Tone::Quiet) } else { colour });
    }
    if current.is_none() {
        for marks in &curves {
            plot.draw_start(pen, marks[0]);
        }
    }
    if label_width > 0 {
        plot.draw_end_labels(pen, ends, current);
    }
    if let Some(marks) = curves.iter().find(is_current) {
        plot.draw_curve(pen, marks, context.colour_of(pen, marks[0]).bold());
        plot.draw_points(pen, marks);
    }
}

fn end_label(context: &ChartContext<'_>, mark: &Mark) -> String {
    let name = text::cut_middle(&context.chart.series[mark.series], MAX_NAME_WIDTH);
    let unit = if mark.y.is_some() { "%" } else { " " };
    format!("{:>3}{unit} {name}", whole_percent(mark.y))
}

/// One panel of curves, laid out. Its places along the lying axis are the first curve's own
/// revision and then the categories, so a curve starts one place before its first mark.
struct Curves<'c> {
    context: &'c ChartContext<'c>,
    panel: &'c Panel,
    scale: Scale,
    plot: Patch,
}

impl Curves<'_> {
    fn dot_column(&self, place: usize) -> i32 {
        let dots = (self.plot.width - 1) * DOTS_ACROSS;
        self.plot.x * DOTS_ACROSS + dots * place as i32 / self.panel.categories.len() as i32
    }

    fn column(&self, place: usize) -> i32 {
        self.dot_column(place) / DOTS_ACROSS
    }

    fn draw_axes(&self, pen: &mut Pen<'_, '_>, first_name: &str, rows_below: i32) {
        let (plot, has_floor) = (self.plot, rows_below > 1);
        self.scale.draw_upright(pen, plot);
        if has_floor {
            draw_floor(pen, plot);
            let name = format!("{} →", noun(self.context));
            pen.write_before(plot.right(), pen.height() - 1, &name, pen.tone(Tone::Plain));
        }
        let count = self.panel.categories.len();
        let at_cursor = self.panel.marks.iter().find(|mark| self.context.is_cursor(mark));
        let at_cursor = at_cursor.map(|mark| mark.category + 1);
        let mut labels = LabelRow::new(plot.bottom() + i32::from(has_floor), 1);
        for place in at_cursor.into_iter().chain([0, count]).chain(1..count) {
            let name = if place == 0 { first_name } else { &self.panel.categories[place - 1] };
            let tone = if Some(place) == at_cursor { Tone::Strong } else { Tone::Quiet };
            let name = text::cut_middle(name, MAX_NAME_WIDTH);
            if labels.write_if_free(pen, self.column(place), &name, tone) && has_floor {
                pen.put(self.column(place), plot.bottom(), "┬", pen.tone(Tone::Quiet));
            }
        }
    }

    /// Draws a curve, which breaks off where its value is unknown.
    fn draw_curve(&self, pen: &mut Pen<'_, '_>, marks: &[&Mark], style: Style) {
        let stroke = if self.panel.is_published { Stroke::Dotted } else { Stroke::Solid };
        let dot = |place, share| (self.dot_column(place), self.scale.dot_row(share, self.plot));
        let mut from = Some(dot(marks[0].category, 100.0));
        for mark in marks {
            let to = mark.y.map(|share| dot(mark.category + 1, share));
            if let Some(to) = to {
                pen.line(from.unwrap_or(to), to, stroke, style);
            }
            if let Some(share) = mark.y {
                let (x, y) = (self.column(mark.category + 1), self.scale.row(share, self.plot));
                pen.target(Patch::row(x - 1, y, 3), target_of(mark));
            }
            from = to;
        }
    }

    /// Marks where a curve starts, which is over the name of its own revision.
    fn draw_start(&self, pen: &mut Pen<'_, '_>, first: &Mark) {
        let (x, y) = (self.column(first.category), self.scale.row(100.0, self.plot));
        pen.put(x, y, "●", self.context.colour_of(pen, first));
    }

    /// Marks the points of the cursor's curve, and writes the cursor's value beside its point.
    fn draw_points(&self, pen: &mut Pen<'_, '_>, marks: &[&Mark]) {
        let (context, plot) = (self.context, self.plot);
        let colour = context.colour_of(pen, marks[0]).bold();
        self.draw_start(pen, marks[0]);
        let is_roomy = plot.width >= 2 * self.panel.categories.len() as i32;
        let place = |mark: &Mark| {
            (self.column(mark.category + 1), self.scale.row(mark.y.unwrap_or(0.0), plot))
        };
        for mark in marks.iter().filter(|mark| is_roomy && mark.y.is_some()) {
            let (x, y) = place(mark);
            pen.put(x, y, "●", colour);
        }
        if let Some(mark) = marks.iter().find(|mark| context.is_cursor(mark)) {
            let ((x, y), value) = (place(mark), context.value_of(mark));
            let style = context.label_style(pen, mark, colour);
            pen.put(x, y, if mark.y.is_some() { "◆" } else { "×" }, Style::new().bold());
            let start = (x - width_of(&value) / 2).min(plot.right() - width_of(&value)).max(plot.x);
            pen.write(start, if y + 1 < plot.bottom() { y + 1 } else { y - 1 }, &value, style);
        }
    }

    /// Names the curves where they end: all if there are rows enough, or else only the cursor's.
    fn draw_end_labels(&self, pen: &mut Pen<'_, '_>, ends: Vec<&Mark>, current: Option<usize>) {
        let plot = self.plot;
        let mut ends = from_the_top(ends.into_iter());
        if ends.len() as i32 > plot.height {
            ends.retain(|mark| Some(mark.series) == current);
        }
        let wanted = ends.iter().map(|mark| self.scale.row(mark.y.unwrap_or(0.0), plot).into());
        for (mark, y) in ends.iter().zip(nudged(&wanted.collect::<Vec<_>>(), plot.y..plot.bottom()))
        {
            let style = if Some(mark.series) == current {
                self.context.colour_of(pen, mark).bold()
            } else {
                pen.tone(Tone::Quiet)
            };
            let right = pen.write(plot.right() + 1, y, &end_label(self.context, mark), style);
            pen.target(Patch::row(plot.right(), y, right - plot.right()), target_of(mark));
        }
    }
}
