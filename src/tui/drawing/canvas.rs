//! What views draw on: the cells, the theme, and a record of what the mouse can hit where.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position as Point, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::theme::Theme;
use crate::report::Tone;
use crate::study::Position;
use crate::text;
use crate::tui::input::action::Action;

/// The row and the column of a cell in a table, whatever the order in which the rows are shown.
pub type CellIndex = (usize, usize);

/// A box within a view that can have the focus or be clicked on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pane {
    Table,
    Chart,
    Suites,
    Changes,
    Tests,
    Why,
    Popup,
}

/// Something that was drawn and that the mouse can hit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target {
    Action(Action),
    Commit(Position),
    Pane(Pane),
    Row(Pane, usize),
    Cell(Pane, CellIndex),
    Heading(usize),
    Tab(usize),
}

/// The mouse targets of one frame, each with its area, in the order in which they were drawn.
#[derive(Default)]
pub struct Targets(Vec<(Rect, Target)>);

impl Targets {
    /// Returns the target at a point. Where several overlap, the one drawn last lies on top.
    pub fn at(&self, column: u16, row: u16) -> Option<Target> {
        let hit = self.0.iter().rfind(|(area, _)| area.contains(Point::new(column, row)));
        hit.map(|(_, target)| *target)
    }

    /// Drops the targets that point into the view. A click may be queued already, and the row that
    /// it would hit may be gone before the next frame.
    pub fn forget_content(&mut self) {
        self.0.retain(|(_, target)| matches!(target, Target::Action(_)));
    }
}

/// The frame that is being drawn. Its methods make text safe for the terminal.
pub struct Canvas<'b> {
    pub buffer: &'b mut Buffer,
    pub theme: Theme<'b>,
    pub targets: Targets,
}

impl Canvas<'_> {
    pub fn span(&self, tone: Tone, text: impl AsRef<str>) -> Span<'static> {
        Span::styled(text::printable(text.as_ref()).into_owned(), self.theme.tone(tone))
    }

    /// Makes a span of text that is cut at its end to `width` columns.
    pub fn cut(&self, tone: Tone, text: &str, width: usize) -> Span<'static> {
        self.span(tone, text::cut_end(&text::printable(text), width))
    }

    /// Makes a span of a name that is cut in its middle or padded to exactly `width` columns.
    pub fn name(&self, tone: Tone, name: &str, width: usize) -> Span<'static> {
        let name = text::printable(name);
        let cut = text::cut_middle(&name, width);
        self.span(tone, format!("{cut}{}", " ".repeat(width.saturating_sub(cut.width()))))
    }

    /// Draws a line on the first row of `area`.
    pub fn line<'l>(&mut self, area: Rect, line: impl Into<Line<'l>>) {
        line.into().render(area, self.buffer);
    }

    pub fn style(&mut self, area: Rect, style: Style) {
        self.buffer.set_style(area, style);
    }

    /// Draws something that is only there to be looked at, and cannot be clicked on.
    pub fn without_targets(&mut self, draw: impl FnOnce(&mut Self)) {
        let count = self.targets.0.len();
        draw(self);
        self.targets.0.truncate(count);
    }

    pub fn target(&mut self, area: Rect, target: Target) {
        self.targets.0.push((area, target));
    }

    /// Draws a box and returns the room inside it.
    pub fn boxed(&mut self, area: Rect, title: &str, is_focused: bool) -> Rect {
        let (border, style, tone) = if is_focused {
            (BorderType::Thick, self.theme.accent(), Tone::Selected)
        } else {
            (BorderType::Rounded, self.theme.tone(Tone::Quiet), Tone::Strong)
        };
        Clear.render(area, self.buffer);
        Block::bordered().border_type(border).border_style(style).render(area, self.buffer);
        self.on_border(area, 0, tone, title, false);
        area.inner(Margin::new(1, 1))
    }

    /// Draws a box that a click can give the focus to, and returns the room inside it.
    pub fn pane(&mut self, area: Rect, pane: Pane, title: &str, focus: Pane) -> Rect {
        self.target(area, Target::Pane(pane));
        self.boxed(area, title, pane == focus)
    }

    /// Writes text at the right of the bottom border of the box around `inside`.
    pub fn caption(&mut self, inside: Rect, text: &str) {
        let text = if inside.is_empty() { "" } else { text };
        self.on_border(inside.outer(Margin::new(1, 1)), inside.height + 1, Tone::Quiet, text, true);
    }

    /// Writes `right` as a caption, and `left` at the other end of the border in the room that remains.
    pub fn captions(&mut self, inside: Rect, left: &str, right: &str) {
        self.caption(inside, right);
        let (whole, taken) = (inside.outer(Margin::new(1, 1)), text::printable(right).width());
        let taken = if taken == 0 { 0 } else { u16::try_from(taken + 3).unwrap_or(u16::MAX) };
        let room = Rect { width: whole.width.saturating_sub(taken), ..whole };
        let left = if inside.is_empty() { "" } else { left };
        self.on_border(room, inside.height + 1, Tone::Plain, left, false);
    }

    /// Writes text at the right of the top border, over the columns that end there.
    pub fn column_headings(&mut self, inside: Rect, text: &str) {
        self.on_border(inside.outer(Margin::new(1, 1)), 0, Tone::Quiet, text, true);
    }

    fn on_border(&mut self, area: Rect, row: u16, tone: Tone, text: &str, is_right: bool) {
        let room = row_of(area.inner(Margin::new(1, 0)), row);
        if !text.is_empty() && room.width > 2 && row < area.height {
            let mut label = self.cut(tone, text, usize::from(room.width) - 2);
            label.content = format!(" {} ", label.content).into();
            let x = if is_right { room.right() - label.width() as u16 } else { room.x };
            let place = Rect { x, width: label.width() as u16, ..room };
            Clear.render(place.intersection(self.buffer.area), self.buffer);
            self.line(place, label);
        }
    }
}

/// Returns one row of `area`, which is empty if the area has no such row.
pub fn row_of(area: Rect, row: u16) -> Rect {
    Rect {
        y: area.y.saturating_add(row.min(area.height)),
        height: (row < area.height).into(),
        ..area
    }
}

/// Returns `area` without its first and last column.
pub fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}
