//! What each series gains against what it costs. Each point is the first letter of its category.

use std::collections::BTreeSet;

use ratatui::style::Style;

use super::axis::{LabelRow, Scale, draw_floor, nudged};
use super::key::{Key, value_axis_name};
use super::{ChartContext, NO_ROOM, target_of};
use crate::report::{Chart, CostScale, Mark, Tone, UnitOfMeasure};
use crate::text;
use crate::tui::drawing::pen::{Patch, Pen, widest};

pub fn draw(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>, cost_unit: UnitOfMeasure) -> String {
    let chart = context.chart;
    let mut key = Key::default();
    for name in &chart.panels[0].categories {
        key.add(Chart::letter(name), Style::new().bold(), name);
    }
    let name = format!("↑ {}", value_axis_name(chart, pen.width() - 2));
    let top = key.draw_with_axis_name(pen, &name, (pen.height() >= 10).into());

    let height = pen.height() - top - 3;
    let gains = Scale::upright(context.values().chain([100.0]), chart.unit, height);
    let names_width = widest(&chart.series).min(pen.width() / 3) + 1;
    let plot = Patch {
        x: gains.margin(),
        y: top,
        width: pen.width() - gains.margin() - names_width,
        height,
    };
    if plot.width < 2 || plot.height < 2 {
        return NO_ROOM.into();
    }
    gains.draw_upright(pen, plot);
    draw_floor(pen, plot);
    let costs = CostScale::of(chart);
    let column =
        |cost: f64| plot.x + (costs.place(cost) * f64::from(plot.width - 1)).round() as i32;
    let mut ticks = LabelRow::new(plot.bottom() + 1, 2);
    for (tick, label) in costs.ticks(cost_unit) {
        ticks.write_if_free(
            pen,
            pen.start_around(column(tick), widest([&label])),
            &label,
            Tone::Quiet,
        );
    }
    let x_name = text::capitalised(&format!("{} (log scale, lower is better) →", chart.x_label));
    pen.write_before(pen.width(), pen.height() - 1, &x_name, pen.tone(Tone::Plain));

    // Series that gain about the same get rows of their own, so that each can be named.
    let mut rows = chart.marks_by_cost();
    let last_gain = |marks: &[&Mark]| marks[marks.len() - 1].y.unwrap_or(0.0);
    rows.sort_by(|a, b| last_gain(b).total_cmp(&last_gain(a)));
    let row_of = |mark: &Mark| gains.row(mark.y.unwrap_or(0.0), plot);
    let ends: Vec<&Mark> = rows.iter().map(|marks| marks[marks.len() - 1]).collect();
    let wanted: Vec<f64> = ends.iter().map(|end| f64::from(row_of(end))).collect();
    let mut points = Vec::new();
    for ((marks, end), y) in rows.iter().zip(ends).zip(nudged(&wanted, plot.y..plot.bottom())) {
        let (style, start) = (context.colour_of(pen, end), column(marks[0].x));
        pen.fill(Patch::row(start, y, column(end.x) - start), "─", style.dim());
        pen.write(
            plot.right() + 1,
            y,
            &text::cut_end(&chart.series[end.series], names_width as usize - 1),
            style,
        );
        // Points that fall on one place stand side by side, in the order of their costs.
        let mut taken = BTreeSet::new();
        for (cheaper, mark) in marks.iter().enumerate().rev() {
            let row = (y + row_of(mark) - row_of(end)).clamp(plot.y, plot.bottom() - 1);
            let wanted = column(mark.x).max(plot.x + cheaper as i32).min(plot.right() - 1);
            let x = (plot.x..=wanted).rev().find(|x| taken.insert((row, *x))).unwrap_or(plot.x);
            points.push((*mark, x, row, style));
        }
    }
    // No line and no other point may hide the cursor.
    points.sort_by_key(|(mark, ..)| context.cursor_mark().is_some_and(|it| it.cell == mark.cell));
    for (mark, x, row, style) in points {
        let letter = Chart::letter(&chart.panels[0].categories[mark.category]);
        pen.write(x, row, letter, context.label_style(pen, mark, style.bold()));
        pen.target(Patch::row(x, row, 1), target_of(mark));
    }
    context
        .cursor_mark()
        .map(|mark| format!("{} for {}", context.value_of(mark), cost_unit.show(mark.x)))
        .unwrap_or_default()
}
