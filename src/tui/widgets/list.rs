//! Rows with a cursor, of which only those in view are built.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::report::Tone;
use crate::tui::action::Motion;
use crate::tui::canvas::{Canvas, Pane, Target, row_of};

#[derive(Default)]
pub struct List {
    pub cursor: usize,
    top: usize,
    /// As last drawn.
    height: usize,
}

impl List {
    /// The cursor's mark on the left, and a space on the right.
    pub const MARGINS: usize = 3;

    pub fn shift(&mut self, motion: Motion, count: usize) {
        self.cursor = motion.apply(self.cursor, self.height, count.saturating_sub(1));
    }

    /// "3/12"
    pub fn place(&self, count: usize) -> String {
        format!("{}/{count}", count.min(self.cursor + 1))
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        (pane, focus): (Pane, Pane),
        count: usize,
        row: impl Fn(&Canvas<'_>, usize) -> Line<'static>,
    ) {
        self.height = area.height.into();
        let lowest = (self.cursor + 1).saturating_sub(self.height);
        self.top = self.top.min(count.saturating_sub(self.height)).min(self.cursor).max(lowest);
        for (offset, index) in (0..area.height).zip(self.top..count) {
            let (place, is_cursor) = (row_of(area, offset), index == self.cursor);
            let mut line = row(canvas, index);
            line.spans.insert(0, canvas.span(Tone::Strong, if is_cursor { "› " } else { "  " }));
            canvas.line(place, line);
            canvas.target(place, Target::Row(pane, index));
            if is_cursor && pane == focus {
                canvas.style(place, canvas.theme.cursor());
            }
        }
    }
}
