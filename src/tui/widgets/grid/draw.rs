//! Draws a grid.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::Grid;
use super::layout::{ColumnLayout, total_width};
use crate::report::{Prose, Row, Tone, UnitOfMeasure, Value};
use crate::text;
use crate::tui::drawing::canvas::{Canvas, Pane, Target, padded, row_of};
use crate::tui::widgets::bar::bar;
use crate::tui::widgets::list::scrolled_top;
use crate::tui::widgets::prose::draw_prose;

/// The role of a grid in its view, which decides how its cursor is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum GridMode {
    Focused,
    Unfocused,
    /// It is only there to be looked at: it has no cursor and cannot be clicked on.
    Preview,
}

impl Grid {
    pub fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, mode: GridMode) {
        if self.order.is_empty() {
            let message = if self.table.rows.is_empty() {
                self.if_empty
            } else {
                "No row passes the filter. Esc lifts it."
            };
            let mut prose = Prose::default();
            prose.say(Tone::Quiet, message);
            draw_prose(canvas, padded(area), &prose);
            return;
        }
        let layouts = self.fit_columns(area.width.into());
        let header_height = self.header_height().min(area.height.saturating_sub(1));
        if header_height == 2 {
            self.draw_groups(canvas, row_of(area, 0), &layouts);
        }
        if header_height > 0 {
            self.draw_headings(canvas, row_of(area, header_height - 1), &layouts, mode);
        }

        let height = usize::from(area.height - header_height);
        self.viewport.height = height;
        self.viewport.top = scrolled_top(self.viewport.top, self.cursor, height, self.order.len());
        for (line, index) in (header_height..area.height).zip(self.viewport.top..self.order.len()) {
            self.draw_row(canvas, row_of(area, line), index, &layouts, mode);
        }
    }

    /// Draws the row that is at `index` in the order on screen.
    fn draw_row(
        &self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        index: usize,
        layouts: &[ColumnLayout],
        mode: GridMode,
    ) {
        let row = self.order[index];
        let has_cursor = index == self.cursor && mode != GridMode::Preview;
        if has_cursor {
            canvas.line(area, canvas.span(Tone::Strong, "›"));
        }
        for &layout in layouts {
            let text_area = self.draw_cell(canvas, area, &self.table.rows[row], layout);
            if has_cursor && layout.column == self.column {
                let style = if mode == GridMode::Focused {
                    canvas.theme.cursor()
                } else {
                    Style::new().bold()
                };
                canvas.style(text_area, style);
            }
            if mode != GridMode::Preview {
                let target = Target::Cell(Pane::Table, (row, layout.column));
                canvas.target(part_of(area, layout.left, layout.width()), target);
            }
        }
    }

    /// Draws a cell's text and bar, and returns the area of the text.
    fn draw_cell(
        &self,
        canvas: &mut Canvas<'_>,
        row_area: Rect,
        row: &Row,
        layout: ColumnLayout,
    ) -> Rect {
        let value = &row.cells[layout.column].value;
        let column = &self.table.columns[layout.column];
        let tone = if row.is_published || !value.is_known() || *value == Value::Flag(false) {
            Tone::Quiet
        } else if row.is_summary {
            Tone::Strong
        } else {
            Tone::Plain
        };
        let is_sentence = matches!(value, Value::Text(_));
        let text_area = part_of(row_area, layout.left, layout.text_width + layout.padding);
        canvas
            .line(text_area, aligned(canvas, tone, &value.show(column.unit), layout, is_sentence));
        if layout.bar_width > 0 {
            let style = canvas.theme.accent_of(column.suite.as_deref().or(row.suite.as_deref()));
            let percent =
                value.number().map(|number| 100.0 * number / self.full_bar_value(layout.column));
            let spans = bar(percent, layout.bar_width - 1, style, row.is_published);
            let bar_area = part_of(row_area, layout.left + layout.text_width + 1, layout.bar_width);
            canvas.line(bar_area, spans.to_vec());
        }
        text_area
    }

    /// Returns the value of a full bar. Columns of one unit share it, so that their bars compare.
    fn full_bar_value(&self, column: usize) -> f64 {
        let unit = self.table.columns[column].unit;
        let mut largest = if unit == UnitOfMeasure::Coefficient { 1.0 } else { f64::MIN_POSITIVE };
        for (other, summary) in self.table.columns.iter().zip(&self.summaries) {
            if other.has_bars && other.unit == unit {
                largest = largest.max(summary.largest_number);
            }
        }
        largest
    }

    /// Draws the label of each group of columns, with a rule that reaches to the group's end.
    fn draw_groups(&self, canvas: &mut Canvas<'_>, area: Rect, layouts: &[ColumnLayout]) {
        let column_of = |layout: &ColumnLayout| &self.table.columns[layout.column];
        for group in layouts.chunk_by(|a, b| column_of(a).group == column_of(b).group) {
            let first = column_of(&group[0]);
            let width = total_width(group) - group[0].padding;
            let mut label = canvas.cut(Tone::Strong, &first.group, width);
            if first.suite.is_some()
                && group.iter().all(|layout| column_of(layout).suite == first.suite)
            {
                label.style = canvas.theme.accent_of(first.suite.as_deref()).bold();
            }
            let rule_width =
                if first.group.is_empty() { 0 } else { width.saturating_sub(label.width() + 1) };
            let rule = canvas.span(Tone::Quiet, "─".repeat(rule_width));
            canvas.line(part_of(area, group[0].left + 1, width), vec![label, " ".into(), rule]);
        }
    }

    fn draw_headings(
        &self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        layouts: &[ColumnLayout],
        mode: GridMode,
    ) {
        for &layout in layouts {
            let column = &self.table.columns[layout.column];
            let has_cursor = layout.column == self.column && mode != GridMode::Preview;
            let tone = if has_cursor { Tone::Strong } else { Tone::Quiet };
            let mut heading = aligned(canvas, tone, &column.heading, layout, true);
            if column.suite.as_ref() == Some(&column.heading) {
                heading.style = canvas.theme.accent_of(column.suite.as_deref()).bold();
            }
            let heading_area = part_of(area, layout.left, layout.width());
            canvas.line(heading_area, heading);
            if mode != GridMode::Preview {
                canvas.target(heading_area, Target::Heading(layout.column));
            }
        }
    }
}

/// Returns `width` columns of a row from `left` on, as far as the row has them.
fn part_of(row: Rect, left: usize, width: usize) -> Rect {
    let [left, width] = [left, width].map(|size| u16::try_from(size).unwrap_or(u16::MAX));
    Rect { x: row.x + left.min(row.width), width: width.min(row.width.saturating_sub(left)), ..row }
}

/// Fits a value into its column, with numbers at the right. A sentence that is too long loses its
/// end, and a name its middle.
fn aligned(
    canvas: &Canvas<'_>,
    tone: Tone,
    value: &str,
    layout: ColumnLayout,
    is_sentence: bool,
) -> Span<'static> {
    let value = text::printable(value);
    let width = layout.text_width;
    let cut =
        if is_sentence { text::cut_end(&value, width) } else { text::cut_middle(&value, width) };
    let indent = if layout.is_numeric { width.saturating_sub(cut.width()) } else { 0 };
    canvas.span(tone, format!(" {}{cut}", " ".repeat(indent)))
}
