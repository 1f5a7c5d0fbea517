//! The words around a plot: the name of its axis of values, and its key.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::report::{Chart, Tone};
use crate::text;
use crate::tui::drawing::pen::{Pen, width_of};

const GAP: i32 = 2;

/// A key lists what the symbols of a chart stand for.
#[derive(Default)]
pub struct Key {
    entries: Vec<Vec<Span<'static>>>,
}

impl Key {
    pub fn add(&mut self, symbol: &str, style: Style, meaning: &str) {
        let meaning = if meaning.is_empty() { String::new() } else { format!(" {meaning}") };
        self.entries.push(vec![
            Span::styled(symbol.to_owned(), style),
            Span::raw(text::printable(&meaning).into_owned()),
        ]);
    }

    /// Breaks the key between its entries into lines of at most that width.
    pub fn lines(&self, width: i32) -> Vec<Line<'static>> {
        let mut lines: Vec<Line<'static>> = Vec::new();
        for entry in &self.entries {
            let entry = Line::from(entry.clone());
            match lines.last_mut() {
                Some(line) if (line.width() + entry.width()) as i32 + GAP <= width => {
                    line.push_span(" ".repeat(GAP as usize));
                    line.spans.extend(entry.spans);
                }
                _ => lines.push(entry),
            }
        }
        lines
    }

    /// Draws the name of an axis in the first row, and the key at its right or else under it, in
    /// at most `most_rows` further rows. Returns the number of rows taken.
    pub fn draw_with_axis_name(&self, pen: &mut Pen<'_, '_>, name: &str, most_rows: i32) -> i32 {
        let end = pen.write(0, 0, name, pen.tone(Tone::Plain));
        let lines = self.lines(pen.width());
        if let [line] = &lines[..]
            && end + GAP + line.width() as i32 <= pen.width()
        {
            pen.write_spans(pen.width() - line.width() as i32, 0, line.spans.clone());
            return 1;
        }
        let mut rows = 1;
        for line in lines.into_iter().take(most_rows.max(0) as usize) {
            pen.write_spans(0, rows, line.spans);
            rows += 1;
        }
        rows
    }
}

/// Names the axis of values in at most `width` columns. Where room is short the name is cut, and
/// its unit and the better direction stay.
pub fn value_axis_name(chart: &Chart, width: i32) -> String {
    // Times are written in the unit that suits them, which each tick and value names.
    let whole = chart.value_axis().replace("(ms, ", "(").replace(" (ms)", "");
    let remarks = whole.strip_prefix(&chart.y_label).unwrap_or_default();
    let room = (width - width_of(remarks)).max(width / 3).max(0) as usize;
    text::capitalised(&format!("{}{remarks}", text::cut_end(&chart.y_label, room)))
}
