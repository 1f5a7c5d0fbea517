//! An outline in a pane: wrapped lines with a cursor, whose headings fold and unfold.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::list::scrolled_top;
use super::prose::wrap;
use crate::report::{Outline, OutlineLine, SourcePlace, Tone};
use crate::text;
use crate::tui::drawing::canvas::{Canvas, Pane, Target, padded, row_of};
use crate::tui::input::action::Motion;

/// The summary must leave so many rows for what follows it.
const MIN_ROWS_AFTER_SUMMARY: usize = 4;
/// The least room between a line and its aside.
const ASIDE_GAP: usize = 2;

/// An outline view shows an outline, and remembers its cursor and what is unfolded.
#[derive(Default)]
pub struct OutlineView {
    /// The outline as it was given, to tell when another takes its place.
    original: Outline,
    pub outline: Outline,
    cursor: Row,
    top: usize,
    /// The number of rows in view when it was last drawn.
    height: usize,
    /// How many rows each line took when it was last drawn.
    row_counts: Vec<usize>,
}

/// A row of the screen is one part of a wrapped line.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Row {
    /// An index into the outline's lines.
    line: usize,
    part: usize,
}

impl OutlineView {
    /// Replaces the outline, with the cursor on the first line that leads somewhere. If the outline
    /// is the same as before, all stays as the user left it.
    pub fn show(&mut self, outline: Outline) {
        if outline == self.original {
            return;
        }
        let leads_on = |line: &OutlineLine| line.fold.is_some() || line.place.is_some();
        *self = Self {
            cursor: Row { line: outline.lines.iter().position(leads_on).unwrap_or(0), part: 0 },
            top: 0,
            height: self.height,
            row_counts: vec![1; outline.lines.len()],
            original: outline.clone(),
            outline,
        };
    }

    fn rows(&self) -> Vec<Row> {
        let parts = |line: usize| (0..self.row_counts[line]).map(move |part| Row { line, part });
        self.outline.visible().into_iter().flat_map(parts).collect()
    }

    /// The index of the cursor's row or, if that is hidden, of the last row before it.
    fn cursor_index(&self, rows: &[Row]) -> usize {
        rows.iter().rposition(|row| *row <= self.cursor).unwrap_or(0)
    }

    pub fn shift(&mut self, motion: Motion) {
        let mut rows = self.rows();
        rows.retain(|row| !self.outline.lines[row.line].is_blank());
        let (page, last) = (self.height.saturating_sub(1), rows.len().saturating_sub(1));
        let index = motion.apply(self.cursor_index(&rows), page, last);
        self.cursor = rows.get(index).copied().unwrap_or_default();
    }

    pub fn point(&mut self, line: usize) {
        self.cursor = Row { line, part: 0 };
    }

    pub fn is_on_heading(&self) -> bool {
        self.outline.lines.get(self.cursor.line).is_some_and(|line| line.fold.is_some())
    }

    /// Folds or unfolds the heading under the cursor, or else folds the one that the cursor is in.
    pub fn toggle(&mut self) {
        let line = self.cursor.line;
        let heading = if self.is_on_heading() { Some(line) } else { self.outline.heading_of(line) };
        let Some(heading) = heading else { return };
        let is_open = self.outline.lines[heading].fold.is_some_and(|fold| fold.is_open);
        self.outline.set_open(heading, !is_open);
        self.point(heading);
        if !is_open {
            self.scroll_to_body(heading);
        }
    }

    /// Scrolls so that as much as possible of what a heading holds is in view. Drawing then keeps
    /// the heading itself in view.
    fn scroll_to_body(&mut self, heading: usize) {
        let is_inside = |row: &Row| {
            let above = |line: &usize| self.outline.heading_of(*line);
            std::iter::successors(Some(row.line), above).any(|line| line == heading)
        };
        let rows = self.rows();
        let first = self.cursor_index(&rows);
        let body = rows[first..].iter().take(self.height).take_while(|row| is_inside(row)).count();
        self.top = self.top.max((first + body).saturating_sub(self.height));
    }

    /// Folds everything, or unfolds it if all is folded already.
    pub fn toggle_all(&mut self) {
        let has_open_folds =
            self.outline.lines.iter().any(|line| line.fold.is_some_and(|fold| fold.is_open));
        self.outline.set_all_open(!has_open_folds);
        let rows = self.rows();
        self.cursor = rows.get(self.cursor_index(&rows)).copied().unwrap_or_default();
    }

    /// The place of the line under the cursor, or else of the nearest heading over it that has one.
    pub fn place(&self) -> Option<&SourcePlace> {
        let above = |line: &usize| self.outline.heading_of(*line);
        let mut lines = std::iter::successors(Some(self.cursor.line), above);
        lines.find_map(|line| self.outline.lines.get(line)?.place.as_ref())
    }

    /// Draws the outline inside a box. With `may_cut`, the summary gets one row for each of its
    /// lines if it would otherwise crowd out what follows.
    pub fn draw(&mut self, canvas: &mut Canvas<'_>, inside: Rect, has_focus: bool, may_cut: bool) {
        let area = padded(inside);
        self.height = area.height.into();
        let visible = self.outline.visible();
        let column = self.outline.aside_column(&visible);
        let summary = self.outline.lines.iter().filter(|line| line.is_summary);
        let summary_rows: usize = summary.map(|it| wrapped(canvas, it, area.width, 0).len()).sum();
        let is_cut = may_cut && summary_rows + MIN_ROWS_AFTER_SUMMARY > self.height;

        let mut drawn = Vec::new();
        for index in visible {
            let line = &self.outline.lines[index];
            let parts = if is_cut && line.is_summary {
                cut(canvas, line, area.width)
            } else {
                wrapped(canvas, line, area.width, column)
            };
            self.row_counts[index] = parts.len();
            drawn.extend(parts);
        }
        let rows = self.rows();
        let cursor = self.cursor_index(&rows);
        // Without the focus there is no cursor to keep in view.
        let kept_in_view = if has_focus { cursor } else { self.top.min(cursor) };
        self.top = scrolled_top(self.top, kept_in_view, self.height, rows.len());
        for (offset, (index, line)) in
            (0..area.height).zip(drawn.into_iter().enumerate().skip(self.top))
        {
            canvas.line(row_of(area, offset), line);
            canvas.target(row_of(inside, offset), Target::Row(Pane::Why, rows[index].line));
            if has_focus && index == cursor {
                canvas.style(row_of(inside, offset), canvas.theme.cursor());
            }
        }
        let bottom = self.top + self.height;
        if rows.len() > self.height {
            let more = if bottom < rows.len() { " ↓" } else { "" };
            canvas.caption(inside, &format!("{}-{bottom}/{}{more}", self.top + 1, rows.len()));
        }
    }
}

/// Wraps a line, and puts its aside as near to `column` as there is room for. If there is none, the
/// aside gets a row of its own, but a heading does without.
fn wrapped(
    canvas: &Canvas<'_>,
    line: &OutlineLine,
    width: u16,
    column: usize,
) -> Vec<Line<'static>> {
    let mut rows = wrap(&line.marked(), width, canvas.theme);
    if line.aside.is_empty() {
        return rows;
    }
    let furthest = usize::from(width).saturating_sub(line.aside.width());
    if rows.last().is_some_and(|last| last.width() + ASIDE_GAP > furthest) {
        if line.fold.is_some() {
            return rows;
        }
        rows.push(Line::default());
    }
    if let Some(last) = rows.last_mut() {
        let start = column.max(last.width() + ASIDE_GAP).min(furthest);
        last.push_span(Span::from(" ".repeat(start.saturating_sub(last.width()))));
        last.push_span(canvas.span(Tone::Quiet, &line.aside));
    }
    rows
}

/// Cuts a line to one row. A blank line gets none.
fn cut(canvas: &Canvas<'_>, line: &OutlineLine, width: u16) -> Vec<Line<'static>> {
    if line.is_blank() {
        return Vec::new();
    }
    let (paragraph, mut row) = (line.marked(), Line::default());
    for (tone, piece) in paragraph.lead.iter().chain(&paragraph.text) {
        let room = usize::from(width).saturating_sub(row.width());
        row.push_span(canvas.span(*tone, text::cut_end(piece, room)));
    }
    vec![row]
}
