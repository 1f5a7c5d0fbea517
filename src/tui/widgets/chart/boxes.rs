//! Lying box plots on one axis, with their numbers in columns at the right.

use ratatui::style::Style;

use super::axis::Scale;
use super::bars::draw_category_axis_name;
use super::key::{Key, value_axis_name};
use super::rows::RowLayout;
use super::{ChartContext, joined, target_of};
use crate::measure::Spread;
use crate::report::{Chart, Mark, Tone};
use crate::tui::drawing::pen::{Patch, Pen, widest, width_of};

/// An outlined box needs a line for its whiskers, and as many above as below.
const THICKNESSES: [i32; 4] = [7, 5, 3, 1];
/// Further columns of numbers are shown while the plot keeps this width.
const MIN_PLOT_WIDTH: i32 = 30;
/// The axis has a square-root scale if the typical box would end within this part of an even one.
const SKEWED: f64 = 0.3;
const SQUARE_ROOT: &str = "square-root scale";

/// A column of numbers at the right of the plot, with a text for each row in view.
struct Figures {
    heading: &'static str,
    texts: Vec<String>,
}

impl Figures {
    fn width(&self) -> i32 {
        widest(&self.texts).max(width_of(self.heading)) + 2
    }
}

pub fn draw(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>) -> String {
    let chart = context.chart;
    let axis_rows = if pen.height() >= 20 { 2 } else { 1 };
    let key_rows = i32::from(pen.height() >= 7);
    let height = pen.height() - 1 - axis_rows - key_rows;
    let body = Patch { x: 0, y: 1, width: pen.width(), height };
    let layout = RowLayout::fit(context, body, &THICKNESSES, pen.width() * 2 / 5);
    let marks: Vec<&Mark> = layout.rows.iter().map(|placed| &placed.row.marks[0]).collect();

    let name = value_axis_name(chart, pen.width() - width_of("  median"));
    let room = pen.width() - layout.margin();
    let figures =
        figures(context, &marks, (room - MIN_PLOT_WIDTH).min(pen.width() - width_of(&name)));
    let width = (room - figures.iter().map(Figures::width).sum::<i32>()).max(1);
    let plot = Patch { x: layout.margin(), width, ..body };
    let scale = scale_for(chart, width);

    pen.write(0, 0, &name, pen.tone(Tone::Plain));
    for x in scale.draw_lying(pen, plot, axis_rows) {
        pen.fill(Patch { x, width: 1, ..plot }, "┊", pen.tone(Tone::Quiet));
    }
    for (placed, mark) in layout.rows.iter().zip(&marks) {
        let patch = layout.patch_of(placed, plot);
        if let Some(spread) = &mark.spread {
            let is_published = chart.panels[placed.row.panel].is_published;
            draw_box(pen, &scale, patch, spread, is_published, context.colour_of(pen, mark));
        }
        pen.target(layout.patch_of(placed, body), target_of(mark));
    }
    let mut right = plot.right();
    for (nth, column) in figures.iter().enumerate() {
        right += column.width();
        pen.write_before(right, 0, column.heading, pen.tone(Tone::Quiet));
        for ((placed, mark), text) in layout.rows.iter().zip(&marks).zip(&column.texts) {
            let style =
                if nth == 0 { context.label_style(pen, mark, Style::new()) } else { Style::new() };
            pen.write_before(right, layout.patch_of(placed, plot).middle(), text, style);
        }
    }
    layout.draw_labels(context, pen);
    let above_key = Patch { y: 0, height: pen.height() - key_rows, ..body };
    draw_category_axis_name(context, &mut pen.within(above_key), layout.margin());

    let mut notes = vec![layout.note];
    let key_end = if key_rows > 0 { draw_key(pen, layout.thickness) } else { pen.width() };
    if scale.is_square_root && key_end + 2 + width_of(SQUARE_ROOT) <= pen.width() {
        pen.write_before(pen.width(), pen.height() - 1, SQUARE_ROOT, pen.tone(Tone::Quiet));
    } else if scale.is_square_root {
        notes.push(SQUARE_ROOT.into());
    }
    joined(notes)
}

/// Makes the column of medians, and as many further ones as fit in `room` with it.
fn figures(context: &ChartContext<'_>, marks: &[&Mark], room: i32) -> Vec<Figures> {
    let show = |value| context.chart.unit.show(value);
    let column = |heading, text_of: &dyn Fn(&Spread) -> String| {
        let texts = marks.iter().map(|mark| mark.spread.as_ref().map_or("-".into(), text_of));
        Figures { heading, texts: texts.collect() }
    };
    let medians = marks.iter().map(|mark| context.value_of(mark)).collect();
    let mut all = vec![
        Figures { heading: "median", texts: medians },
        column("middle half", &|spread| {
            format!("{} to {}", show(spread.lower_quartile), show(spread.upper_quartile))
        }),
        column("most", &|spread| show(spread.most)),
    ];
    while all.len() > 1 && all.iter().map(Figures::width).sum::<i32>() > room {
        all.pop();
    }
    all
}

/// Chooses the scale. Most commits select few tests and a few select all, and on an even scale
/// the boxes of such values would shrink to a line at zero.
fn scale_for(chart: &Chart, width: i32) -> Scale {
    let spreads = || chart.marks().filter_map(|mark| mark.spread.as_ref());
    let most = spreads().map(|spread| spread.most).fold(0.0, f64::max);
    let typical = Spread::of(spreads().map(|spread| spread.upper_quartile));
    let is_skewed = typical.is_some_and(|typical| typical.median < SKEWED * most);
    if is_skewed && most >= 10.0 && spreads().all(|spread| spread.least >= 0.0) {
        Scale::square_root(most, chart.unit)
    } else {
        Scale::lying(spreads().flat_map(|spread| [spread.least, spread.most]), chart.unit, width)
    }
}

/// Draws the key in the last row, in the longest wording that fits. Returns the column after it.
fn draw_key(pen: &mut Pen<'_, '_>, thickness: i32) -> i32 {
    let (median, middle) = if thickness > 1 { ("┃", "□") } else { ("╋", "■■") };
    let mut key = Key::default();
    key.add(median, Style::new(), "median");
    key.add(middle, Style::new(), "middle half");
    key.add("├─┤", Style::new(), if pen.width() >= 44 { "least to most" } else { "all" });
    let line = key.lines(pen.width()).swap_remove(0);
    pen.write_spans(0, pen.height() - 1, line.spans)
}

/// Draws whiskers from the least to the most, a box between the quartiles, and the median. A box
/// of one line is solid, and a thicker one has an outline.
fn draw_box(
    pen: &mut Pen<'_, '_>,
    scale: &Scale,
    patch: Patch,
    spread: &Spread,
    is_published: bool,
    style: Style,
) {
    let [least, left, median, right, most] =
        [spread.least, spread.lower_quartile, spread.median, spread.upper_quartile, spread.most]
            .map(|value| scale.column(value, patch));
    let middle = patch.middle();
    pen.fill(Patch::row(least, middle, most - least), "─", style);
    pen.put(least, middle, "├", style);
    pen.put(most, middle, "┤", style);
    let inside = Patch { x: left, width: right - left + 1, ..patch };
    if patch.height == 1 {
        pen.fill(inside, if is_published { "□" } else { "■" }, style);
        pen.put(median, middle, "╋", Style::new().bold());
        return;
    }

    pen.fill(inside, if is_published { "░" } else { " " }, style);
    for y in [patch.y, patch.bottom() - 1] {
        pen.fill(Patch::row(left, y, inside.width), "─", style);
    }
    let mut upright = |x: i32, [top, side, bottom]: [&str; 3], joint: &str| {
        pen.fill(Patch { x, width: 1, ..patch }, side, style);
        pen.put(x, patch.y, top, style);
        pen.put(x, patch.bottom() - 1, bottom, style);
        pen.put(x, middle, joint, style);
    };
    upright(left, ["┌", "│", "└"], if least < left { "┤" } else { "│" });
    upright(right, ["┐", "│", "┘"], if most > right { "├" } else { "│" });
    let symbols = match (median == left, median == right) {
        (true, true) => ["┃", "┃", "┃"],
        (true, false) => ["┎", "┃", "┖"],
        (false, true) => ["┒", "┃", "┚"],
        (false, false) => ["┰", "┃", "┸"],
    };
    upright(median, symbols, "┃");
}
