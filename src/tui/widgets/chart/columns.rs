//! Many narrow bars in order, such as a histogram.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{LEVELS, Scene};
use crate::report::{Mark, Panel, Tone};
use crate::tui::canvas::{Canvas, Pane, Target, row_of};
use crate::tui::widgets::timeline::columns;

const MIN_PANEL_HEIGHT: u16 = 4;
const LABEL_GAP: usize = 3;

pub fn draw(scene: &Scene<'_>, canvas: &mut Canvas<'_>, area: Rect) -> String {
    let chart = scene.chart;
    let top = chart.unit.show(scene.top.ceil()).replace(".0%", "%");
    let titles = chart.panels.iter().map(|panel| panel.title.width().min(11));
    let margin = titles.chain([top.len()]).max().unwrap_or(0) as u16 + 1;
    let plot = Rect {
        x: area.x + margin.min(area.width),
        width: area.width.saturating_sub(margin),
        height: area.height - 1,
        ..area
    };
    let places = scene.stacked(plot, MIN_PANEL_HEIGHT);
    let columns = columns(chart.panels[0].categories.len(), plot.width.into());
    for &(index, place) in &places {
        let (panel, side) = (
            &chart.panels[index],
            Rect { x: area.x, width: margin - 1, ..place }.intersection(area),
        );
        canvas.line(side, canvas.span(Tone::Quiet, &top).into_right_aligned_line());
        let title = canvas.cut(Tone::Strong, &panel.title, side.width.into());
        canvas.line(row_of(side, side.height.saturating_sub(1)), title.into_right_aligned_line());
        for (x, categories) in (place.x..).zip(&columns) {
            draw_column(
                scene,
                canvas,
                Rect { x, width: 1, ..place },
                marks_in(panel, categories.clone()),
            );
        }
    }

    let bottom = places.last().map_or(plot.bottom(), |(_, place)| place.bottom());
    let names = &chart.panels[0].categories;
    let (mut free, gap) = (0, names.iter().map(|name| name.width()).max().unwrap_or(0) + LABEL_GAP);
    for (x, categories) in columns.iter().enumerate() {
        let is_first = x == 0 || columns[x - 1] != *categories;
        if let Some(name) = names[categories.clone()]
            .first()
            .filter(|name| is_first && x >= free && x + name.width() <= plot.width.into())
        {
            canvas.line(
                Rect { x: plot.x + x as u16, y: bottom, width: name.width() as u16, height: 1 },
                canvas.span(Tone::Quiet, name),
            );
            free = x + gap;
        }
    }
    let more = if places.len() < chart.panels.len() { ", more with the cursor" } else { "" };
    format!("{}{more}", chart.x_label)
}

fn marks_in(panel: &Panel, categories: std::ops::Range<usize>) -> &[Mark] {
    let [from, to] = [categories.start, categories.end]
        .map(|end| panel.marks.partition_point(|mark| mark.category < end));
    &panel.marks[from..to]
}

/// Marks that share a column give it the height of the largest.
fn draw_column(scene: &Scene<'_>, canvas: &mut Canvas<'_>, area: Rect, marks: &[Mark]) {
    let Some(mark) =
        marks.iter().rev().max_by(|a, b| a.y.unwrap_or(-1.0).total_cmp(&b.y.unwrap_or(-1.0)))
    else {
        return;
    };
    // An eighth stays free, to part this panel from the one above.
    let eighths = scene.length(mark.y, (8 * usize::from(area.height)).saturating_sub(1));
    let is_cursor = marks.iter().any(|mark| scene.is_cursor(mark));
    for level in 0..area.height {
        let span = match (LEVELS[eighths.saturating_sub(8 * usize::from(level)).min(8)], level) {
            (" ", 0) if mark.y.is_none() => canvas.span(Tone::Problem, "×"),
            (" ", 0) => canvas.span(if is_cursor { Tone::Strong } else { Tone::Quiet }, "·"),
            (" ", _) if is_cursor && usize::from(level) == eighths.div_ceil(8).max(1) => {
                canvas.span(Tone::Strong, "▼")
            }
            (symbol, _) if is_cursor => canvas.span(Tone::Plain, symbol),
            (symbol, _) => Span::styled(symbol, scene.ink(canvas, mark)),
        };
        canvas.line(row_of(area, area.height - 1 - level), span);
    }
    canvas.target(area, Target::Cell(Pane::Chart, mark.cell));
}
