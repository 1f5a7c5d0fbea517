//! Horizontal bars with long names, each series in front of the one before.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::ChartContext;
use crate::report::{Mark, Tone};
use crate::tui::drawing::canvas::{Canvas, Pane, Target, row_of};

/// The series' fills, from the last series on, which is the finest technique and so the shortest bar.
const FILLS: [&str; 4] = ["■", "□", "▫", "·"];

pub fn draw(context: &ChartContext<'_>, canvas: &mut Canvas<'_>, area: Rect) -> String {
    let (chart, panel) = (context.chart, &context.chart.panels[0]);
    let rows: Vec<&[Mark]> = panel.marks.chunk_by(|a, b| a.category == b.category).collect();
    let values = |marks: &[Mark]| {
        let each = marks
            .iter()
            .rev()
            .map(|mark| mark.y.map_or("-".into(), |value| chart.unit.show(value)));
        format!(" {}", each.collect::<Vec<_>>().join(" of "))
    };
    let name_width = panel
        .categories
        .iter()
        .map(|name| name.width())
        .max()
        .unwrap_or(0)
        .min(usize::from(area.width) * 2 / 5);
    let room = usize::from(area.width).saturating_sub(
        name_width + 1 + rows.iter().map(|marks| values(marks).len()).max().unwrap_or(0),
    );
    let current = context.cursor.map(|cursor| panel.marks[cursor.mark].category);
    let first = (current.unwrap_or(0) + 1).saturating_sub(area.height.into());
    for (line, marks) in (0..area.height).zip(&rows[first..]) {
        let (place, is_cursor) = (row_of(area, line), current == Some(marks[0].category));
        let name = canvas.name(
            if is_cursor { Tone::Strong } else { Tone::Plain },
            &panel.categories[marks[0].category],
            name_width,
        );
        let (mut spans, mut drawn) = (vec![name, " ".into()], 0);
        for (mark, fill) in marks.iter().rev().zip(FILLS) {
            let length = context.length(mark.y, room).max(drawn);
            spans.push(Span::styled(
                fill.repeat(length - drawn),
                canvas.theme.accent_of(mark.suite.as_deref()),
            ));
            drawn = length;
        }
        spans.push(canvas.span(Tone::Quiet, values(marks)));
        canvas.line(place, spans);
        if is_cursor && context.is_focused {
            canvas.style(Rect { width: name_width as u16, ..place }, canvas.theme.cursor());
        }
        canvas.target(place, Target::Cell(Pane::Chart, marks[0].cell));
    }
    let legend = chart.series.iter().rev().zip(FILLS).map(|(name, fill)| format!("{fill} {name}"));
    legend.collect::<Vec<_>>().join("  ")
}
