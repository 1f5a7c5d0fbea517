//! Fits a grid's columns into a pane and draws them.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{Grid, bar, draw_prose};
use crate::report::{Prose, Tone, Unit, Value};
use crate::text;
use crate::tui::canvas::{Canvas, Pane, Target, padded, row_of};

/// The cursor's mark. Each column has a space on either side, which the cursor covers.
const MARGIN: usize = 1;
const PADDING: usize = 2;
/// Text gets room, and then bars do, in rounds: up to these widths.
const ROUNDS: [(usize, usize); 3] = [(16, 0), (26, 9), (80, 25)];
const MIN_BAR_WIDTH: usize = 4;

#[derive(Clone, Copy)]
struct Slot {
    column: usize,
    /// All that its values and its heading would take.
    wanted: usize,
    is_numeric: bool,
    width: usize,
    bar: usize,
    padding: usize,
}

impl Slot {
    fn span(self) -> usize {
        self.width + self.bar + self.padding
    }
}

impl Grid {
    /// Each at its least width.
    fn slots(&self, padding: usize) -> Vec<Slot> {
        let columns = &self.table.columns;
        let slot = |&(column, values): &(usize, usize)| {
            let (wanted, is_numeric) =
                (values.max(columns[column].heading.width()), self.numbers[column].0);
            Slot { column, wanted, is_numeric, width: wanted.min(ROUNDS[0].0), bar: 0, padding }
        };
        let mut slots: Vec<Slot> = self.widths.iter().map(slot).collect();
        for group in slots.chunk_by_mut(|a, b| columns[a.column].group == columns[b.column].group) {
            let label = columns[group[0].column].group.width().min(ROUNDS[0].0) + padding;
            group[0].width += label.saturating_sub(group.iter().map(|slot| slot.span()).sum());
        }
        slots
    }

    fn header_height(&self) -> u16 {
        1 + u16::from(
            self.widths.iter().any(|(column, _)| !self.table.columns[*column].group.is_empty()),
        )
    }

    /// The room in which it would be at ease.
    pub fn size(&self) -> (u16, u16) {
        let width = self
            .slots(PADDING)
            .iter()
            .map(|slot| slot.width.max(slot.wanted.min(ROUNDS[1].0)) + PADDING)
            .sum::<usize>();
        let height = self.table.rows.len().max(1) + usize::from(self.header_height());
        [MARGIN + width, height].map(|size| u16::try_from(size).unwrap_or(u16::MAX)).into()
    }

    /// The columns in view. The names at the left stay while the rest scroll.
    fn fit(&mut self, room: usize) -> Vec<Slot> {
        let span = |slots: &[Slot]| slots.iter().map(|slot| slot.span()).sum::<usize>();
        // Closer together is better than out of view.
        let whole = [PADDING, 1]
            .map(|padding| self.slots(padding))
            .into_iter()
            .find(|all| span(all) <= room);
        let all = whole.unwrap_or_else(|| self.slots(PADDING));
        let names = all.iter().take_while(|slot| !slot.is_numeric).count().max(1).min(all.len());
        let fixed = (1..=names).rfind(|count| span(&all[..*count]) <= room * 3 / 5).unwrap_or(0);
        let free = room - span(&all[..fixed]);
        let cursor = all.iter().position(|slot| slot.column == self.column).unwrap_or(0).max(fixed);
        let first_reaching = |last: usize| {
            (fixed..last).find(|first| span(&all[*first..=last]) <= free).unwrap_or(last)
        };
        if fixed < all.len() {
            self.left =
                self.left.min(first_reaching(all.len() - 1)).clamp(first_reaching(cursor), cursor);
        }
        let left = self.left.clamp(fixed, all.len());
        let end = (left..=all.len()).rfind(|end| span(&all[left..*end]) <= free).unwrap_or(left);
        let end = end.max(left + 1).min(all.len());
        self.hidden = [left > fixed, end < all.len()];

        let mut slots = [&all[..fixed], &all[left..end]].concat();
        let has_bars = |slot: &Slot| self.table.columns[slot.column].has_bars;
        let bars = slots.iter().filter(|slot| has_bars(slot)).count();
        for (text_width, bar_width) in ROUNDS {
            for index in 0..slots.len() {
                let (spare, slot) = (room.saturating_sub(span(&slots)), &mut slots[index]);
                slot.width += slot.wanted.min(text_width).saturating_sub(slot.width).min(spare);
            }
            let more = room.saturating_sub(span(&slots)).checked_div(bars).unwrap_or(0);
            for slot in
                slots.iter_mut().filter(|slot| has_bars(slot) && slot.bar + more >= MIN_BAR_WIDTH)
            {
                slot.bar = (slot.bar + more).min(bar_width);
            }
        }
        slots
    }

    /// `focus` is `None` for a grid that is only there to be looked at.
    pub fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, focus: Option<bool>) {
        if self.order.is_empty() {
            let mut prose = Prose::default();
            prose.say(
                Tone::Quiet,
                if self.table.rows.is_empty() {
                    self.if_empty
                } else {
                    "No row passes the filter. Esc lifts it."
                },
            );
            return draw_prose(canvas, padded(area), &prose);
        }
        let slots = self.fit(usize::from(area.width).saturating_sub(MARGIN));
        let lefts = slots
            .iter()
            .scan(MARGIN, |left, slot| Some(std::mem::replace(left, *left + slot.span())));
        let slots: Vec<(usize, Slot)> = lefts.zip(slots.iter().copied()).collect();
        let header = self.header_height().min(area.height.saturating_sub(1));
        self.draw_groups(
            canvas,
            if header == 2 { row_of(area, 0) } else { Rect::default() },
            &slots,
        );
        self.draw_headings(
            canvas,
            header.checked_sub(1).map_or(Rect::default(), |row| row_of(area, row)),
            &slots,
            focus,
        );

        self.height = (area.height - header).into();
        let lowest = (self.cursor + 1).saturating_sub(self.height);
        self.top =
            self.top.min(self.order.len().saturating_sub(self.height)).min(self.cursor).max(lowest);
        let scales: Vec<f64> = slots
            .iter()
            .map(|(_, slot)| if slot.bar > 0 { self.scale(slot.column) } else { 0.0 })
            .collect();
        for (line, index) in (header..area.height).zip(self.top..self.order.len()) {
            let (place, row) = (row_of(area, line), &self.table.rows[self.order[index]]);
            let is_cursor = index == self.cursor && focus.is_some();
            canvas.line(place, canvas.span(Tone::Strong, if is_cursor { "›" } else { "" }));
            let tone = if row.is_published {
                Tone::Quiet
            } else if row.is_summary {
                Tone::Strong
            } else {
                Tone::Plain
            };
            for (&(left, slot), scale) in slots.iter().zip(&scales) {
                let (cell, column) = (&row.cells[slot.column], &self.table.columns[slot.column]);
                let tone = if cell.value.is_known() && cell.value != Value::Flag(false) {
                    tone
                } else {
                    Tone::Quiet
                };
                let is_sentence = matches!(cell.value, Value::Text(_));
                let own = part(place, left, slot.width + slot.padding);
                canvas.line(
                    own,
                    aligned(canvas, tone, &cell.value.show(column.unit), slot, is_sentence),
                );
                if slot.bar > 0 {
                    let style =
                        canvas.theme.accent_of(column.suite.as_deref().or(row.suite.as_deref()));
                    let share = cell.value.number().map(|value| 100.0 * value / scale);
                    let spans = bar(share, slot.bar - 1, style, row.is_published);
                    canvas.line(part(place, left + slot.width + 1, slot.bar), spans.to_vec());
                }
                if is_cursor && slot.column == self.column {
                    canvas.style(
                        own,
                        if focus == Some(true) {
                            canvas.theme.cursor()
                        } else {
                            Style::new().bold()
                        },
                    );
                }
                if focus.is_some() {
                    canvas.target(
                        part(place, left, slot.span()),
                        Target::Cell(Pane::Table, (self.order[index], slot.column)),
                    );
                }
            }
        }
    }

    /// The value of a full bar, which columns of one unit share.
    fn scale(&self, column: usize) -> f64 {
        let columns = &self.table.columns;
        let alike = (0..columns.len())
            .filter(|at| columns[*at].has_bars && columns[*at].unit == columns[column].unit);
        let values = alike.map(|at| self.numbers[at].1);
        values.fold(
            if columns[column].unit == Unit::Coefficient { 1.0 } else { f64::MIN_POSITIVE },
            f64::max,
        )
    }

    fn draw_groups(&self, canvas: &mut Canvas<'_>, area: Rect, slots: &[(usize, Slot)]) {
        let column = |(_, slot): &(usize, Slot)| &self.table.columns[slot.column];
        for group in slots.chunk_by(|a, b| column(a).group == column(b).group) {
            let (first, width) = (
                column(&group[0]),
                group.iter().map(|(_, slot)| slot.span()).sum::<usize>() - group[0].1.padding,
            );
            let mut label = canvas.cut(Tone::Strong, &first.group, width);
            if first.suite.is_some() && group.iter().all(|each| column(each).suite == first.suite) {
                label.style = canvas.theme.accent_of(first.suite.as_deref()).bold();
            }
            let rule = "─".repeat(if first.group.is_empty() {
                0
            } else {
                width.saturating_sub(label.width() + 1)
            });
            canvas.line(
                part(area, group[0].0 + 1, width),
                vec![label, " ".into(), canvas.span(Tone::Quiet, rule)],
            );
        }
    }

    fn draw_headings(
        &self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        slots: &[(usize, Slot)],
        focus: Option<bool>,
    ) {
        for &(left, slot) in slots {
            let column = &self.table.columns[slot.column];
            let tone = if slot.column == self.column && focus.is_some() {
                Tone::Strong
            } else {
                Tone::Quiet
            };
            let mut heading = aligned(canvas, tone, &column.heading, slot, true);
            if column.suite.as_ref() == Some(&column.heading) {
                heading.style = canvas.theme.accent_of(column.suite.as_deref()).bold();
            }
            let place = part(area, left, slot.span());
            canvas.line(place, heading);
            focus.inspect(|_| canvas.target(place, Target::Heading(slot.column)));
        }
    }
}

fn part(row: Rect, left: usize, width: usize) -> Rect {
    let [left, width] = [left, width].map(|size| u16::try_from(size).unwrap_or(u16::MAX));
    Rect { x: row.x + left.min(row.width), width: width.min(row.width.saturating_sub(left)), ..row }
}

/// A sentence loses its end, a name its middle.
fn aligned(
    canvas: &Canvas<'_>,
    tone: Tone,
    value: &str,
    slot: Slot,
    is_sentence: bool,
) -> Span<'static> {
    let value = text::printable(value);
    let cut = if is_sentence {
        text::cut_end(&value, slot.width)
    } else {
        text::cut_middle(&value, slot.width)
    };
    let before = if slot.is_numeric { slot.width.saturating_sub(cut.width()) } else { 0 };
    canvas.span(tone, format!(" {}{cut}", " ".repeat(before)))
}
