//! Draws a grid whose rows are statements: a short tag, and a sentence that is wrapped.

use ratatui::layout::Rect;

use super::{Grid, GridMode};
use crate::report::{Prose, Tone};
use crate::text;
use crate::tui::drawing::canvas::{Canvas, Pane, Target, row_of};
use crate::tui::widgets::prose::{draw_prose, prose_height};

/// The column that holds the sentence, and its link.
const SENTENCE: usize = 1;
const MAX_TAG_WIDTH: usize = 16;
/// The room at the left for the cursor's mark.
const MARGIN: u16 = 2;
/// A sentence that is wider than this is hard to read.
const MAX_WIDTH: u16 = 124;

impl Grid {
    pub fn draw_statements(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        if self.order.is_empty() {
            self.draw(canvas, area, GridMode::Focused);
            return;
        }
        let width = area.width.saturating_sub(MARGIN + 1).min(MAX_WIDTH);
        let statements: Vec<Prose> = self.order.iter().map(|row| self.statement(*row)).collect();
        let mut heights: Vec<u16> =
            statements.iter().map(|statement| prose_height(statement, width)).collect();
        let total =
            |heights: &[u16]| heights.iter().map(|height| usize::from(*height)).sum::<usize>();
        // Where there is room, an empty line parts one statement from the next.
        if total(&heights) + heights.len() <= usize::from(area.height) + 1 {
            for height in heights.iter_mut().rev().skip(1) {
                *height += 1;
            }
        }

        let mut top = self.viewport.top.min(self.cursor);
        while top < self.cursor && total(&heights[top..=self.cursor]) > area.height.into() {
            top += 1;
        }
        self.viewport.top = top;
        self.viewport.height = 0;
        let mut rest = area;
        for index in top..self.order.len() {
            if rest.is_empty() {
                break;
            }
            let place = Rect { height: heights[index].min(rest.height), ..rest };
            let text_area = Rect { x: place.x + MARGIN, width, ..place };
            draw_prose(canvas, text_area, &statements[index]);
            if index == self.cursor {
                canvas.line(place, canvas.span(Tone::Strong, "›"));
                let tag_width = width.min(self.tag_width() as u16);
                canvas.style(
                    row_of(Rect { width: tag_width, ..text_area }, 0),
                    canvas.theme.cursor(),
                );
            }
            canvas.target(place, Target::Cell(Pane::Table, (self.order[index], SENTENCE)));
            rest = Rect { y: place.bottom(), height: rest.height - place.height, ..rest };
            self.viewport.height += 1;
        }
    }

    /// Puts the cursor on the sentence of its row.
    pub fn select_sentence(&mut self) {
        self.column = SENTENCE;
    }

    fn tag_width(&self) -> usize {
        self.summaries[0].widest_value.min(MAX_TAG_WIDTH)
    }

    fn statement(&self, row: usize) -> Prose {
        let shown = |column: usize| {
            self.table.rows[row].cells[column].value.show(self.table.columns[column].unit)
        };
        let (tag, width) = (shown(0), self.tag_width());
        let tone = self.table.rows[row].tone.unwrap_or(Tone::Strong);
        let mut prose = Prose::default();
        prose
            .paragraph()
            .lead(tone, format!("{:<width$}  ", text::cut_end(&tag, width)))
            .text(Tone::Plain, shown(SENTENCE));
        prose
    }
}
