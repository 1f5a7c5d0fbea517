//! Many narrow bars in order, such as a histogram.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{ChartContext, PanelArea};
use crate::report::{Mark, Panel, Tone};
use crate::tui::drawing::canvas::{Canvas, Pane, Target, row_of};
use crate::tui::widgets::bar::{items_by_column, upright_bar_symbol};

const MIN_PANEL_HEIGHT: u16 = 4;
const LABEL_GAP: usize = 3;

pub fn draw(context: &ChartContext<'_>, canvas: &mut Canvas<'_>, area: Rect) -> String {
    let chart = context.chart;
    let top = chart.unit.show(context.top.ceil()).replace(".0%", "%");
    let titles = chart.panels.iter().map(|panel| panel.title.width().min(11));
    let margin = titles.chain([top.len()]).max().unwrap_or(0) as u16 + 1;
    let plot = Rect {
        x: area.x + margin.min(area.width),
        width: area.width.saturating_sub(margin),
        height: area.height - 1,
        ..area
    };
    let shown = context.stacked(plot, MIN_PANEL_HEIGHT);
    let categories = &chart.panels[0].categories;
    let columns = items_by_column(categories.len(), plot.width.into());
    for &PanelArea { panel, area: panel_area } in &shown {
        let panel = &chart.panels[panel];
        let side = Rect { x: area.x, width: margin - 1, ..panel_area }.intersection(area);
        canvas.line(side, canvas.span(Tone::Quiet, &top).into_right_aligned_line());
        let title = canvas.cut(Tone::Strong, &panel.title, side.width.into());
        canvas.line(row_of(side, side.height.saturating_sub(1)), title.into_right_aligned_line());
        for (x, column) in (panel_area.x..).zip(&columns) {
            let marks = marks_in(panel, column.clone());
            draw_column(context, canvas, Rect { x, width: 1, ..panel_area }, marks);
        }
    }

    let bottom = shown.last().map_or(plot.bottom(), |last| last.area.bottom());
    draw_axis(canvas, Rect { y: bottom, height: 1, ..plot }, categories, &columns);
    let more = if shown.len() < chart.panels.len() { ", more with the cursor" } else { "" };
    format!("{}{more}", chart.x_label)
}

/// Writes as many names of categories as fit, each under the first of its columns.
fn draw_axis(canvas: &mut Canvas<'_>, area: Rect, names: &[String], columns: &[Range<usize>]) {
    let spacing = names.iter().map(|name| name.width()).max().unwrap_or(0) + LABEL_GAP;
    let mut first_free = 0;
    for (x, categories) in columns.iter().enumerate() {
        let Some(name) = names[categories.clone()].first() else { continue };
        let is_first_column = x == 0 || columns[x - 1] != *categories;
        if is_first_column && x >= first_free && x + name.width() <= area.width.into() {
            let name_area = Rect { x: area.x + x as u16, width: name.width() as u16, ..area };
            canvas.line(name_area, canvas.span(Tone::Quiet, name));
            first_free = x + spacing;
        }
    }
}

fn marks_in(panel: &Panel, categories: Range<usize>) -> &[Mark] {
    let [from, to] = [categories.start, categories.end]
        .map(|end| panel.marks.partition_point(|mark| mark.category < end));
    &panel.marks[from..to]
}

/// Draws one column. Marks that share it give it the height of the largest.
fn draw_column(context: &ChartContext<'_>, canvas: &mut Canvas<'_>, area: Rect, marks: &[Mark]) {
    let Some(mark) =
        marks.iter().rev().max_by(|a, b| a.y.unwrap_or(-1.0).total_cmp(&b.y.unwrap_or(-1.0)))
    else {
        return;
    };
    // An eighth stays free, to part this panel from the one above.
    let eighths = context.length(mark.y, (8 * usize::from(area.height)).saturating_sub(1));
    let is_cursor = marks.iter().any(|mark| context.is_cursor(mark));
    for level in 0..area.height {
        let span = match (upright_bar_symbol(eighths, level), level) {
            (" ", 0) if mark.y.is_none() => canvas.span(Tone::Problem, "×"),
            (" ", 0) => canvas.span(if is_cursor { Tone::Strong } else { Tone::Quiet }, "·"),
            (" ", _) if is_cursor && usize::from(level) == eighths.div_ceil(8).max(1) => {
                canvas.span(Tone::Strong, "▼")
            }
            (symbol, _) if is_cursor => canvas.span(Tone::Plain, symbol),
            (symbol, _) => Span::styled(symbol, context.style_of(canvas, mark)),
        };
        canvas.line(row_of(area, area.height - 1 - level), span);
    }
    canvas.target(area, Target::Cell(Pane::Chart, mark.cell));
}
