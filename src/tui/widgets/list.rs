//! Rows with a cursor, of which only those in view are built.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::report::Tone;
use crate::tui::drawing::canvas::{Canvas, Pane, Target, row_of};
use crate::tui::input::action::Motion;

/// The cursor and the scroll position of a list. Its owner holds the rows.
#[derive(Default)]
pub struct List {
    pub cursor: usize,
    top: usize,
    /// The number of rows in view when it was last drawn.
    height: usize,
}

impl List {
    /// The columns that a row cannot use: the cursor's mark on the left, and a space on the right.
    pub const MARGINS: usize = 3;

    pub fn shift(&mut self, motion: Motion, count: usize) {
        self.cursor = motion.apply(self.cursor, self.height, count.saturating_sub(1));
    }

    /// Says where the cursor is, as in "3/12".
    pub fn cursor_label(&self, count: usize) -> String {
        format!("{}/{count}", count.min(self.cursor + 1))
    }

    /// Draws the list as `pane`, while `focus` has the focus. `row` is called only for the rows in view.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        pane: Pane,
        focus: Pane,
        count: usize,
        row: impl Fn(&Canvas<'_>, usize) -> Line<'static>,
    ) {
        self.height = area.height.into();
        self.top = scrolled_top(self.top, self.cursor, self.height, count);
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

/// Returns the first row to show of `count` rows. It is as near to `top` as it can be with the
/// cursor in view and no room wasted under the last row.
pub fn scrolled_top(top: usize, cursor: usize, height: usize, count: usize) -> usize {
    let least_top = (cursor + 1).saturating_sub(height);
    top.min(count.saturating_sub(height)).min(cursor).max(least_top)
}
