//! Fits a grid's columns into the width of a pane.

use ratatui::layout::Size;
use unicode_width::UnicodeWidthStr;

use super::Grid;

/// The room at the left for the cursor's mark.
const MARGIN: usize = 1;
/// Each column has a space on either side, which the cursor covers.
const PADDING: usize = 2;
const TIGHT_PADDING: usize = 1;
const MIN_BAR_WIDTH: usize = 4;

/// The widths up to which text and bars may grow in one round of handing out spare room.
struct WidthLimits {
    text: usize,
    bar: usize,
}

const NARROW: WidthLimits = WidthLimits { text: 16, bar: 0 };
const COMFORTABLE: WidthLimits = WidthLimits { text: 26, bar: 9 };
const WIDEST: WidthLimits = WidthLimits { text: 80, bar: 25 };

/// The place and the widths of one column on screen.
#[derive(Clone, Copy)]
pub struct ColumnLayout {
    /// The column's index in the table.
    pub column: usize,
    /// The distance from the pane's left edge.
    pub left: usize,
    /// The width at which none of its values nor its heading would be cut.
    wanted_width: usize,
    pub is_numeric: bool,
    pub text_width: usize,
    pub bar_width: usize,
    pub padding: usize,
}

impl ColumnLayout {
    pub fn width(self) -> usize {
        self.text_width + self.bar_width + self.padding
    }
}

pub fn total_width(layouts: &[ColumnLayout]) -> usize {
    layouts.iter().map(|layout| layout.width()).sum()
}

impl Grid {
    /// Returns the size at which the whole table can be read with ease.
    pub fn size(&self) -> Size {
        let mut width = MARGIN;
        for layout in self.narrowest_layouts(PADDING) {
            width += layout.text_width.max(layout.wanted_width.min(COMFORTABLE.text)) + PADDING;
        }
        let height = self.table.rows.len().max(1) + usize::from(self.header_height());
        let saturated = |size: usize| u16::try_from(size).unwrap_or(u16::MAX);
        Size::new(saturated(width), saturated(height))
    }

    pub(super) fn header_height(&self) -> u16 {
        let has_groups = self.find_shown_column(|column| !column.group.is_empty()).is_some();
        if has_groups { 2 } else { 1 }
    }

    /// Lays out the columns that are in view in a pane of this width.
    ///
    /// Each column starts at its least width. If they do not all fit, even with less padding, some
    /// are scrolled out of view. The room that is then left goes to longer text and to bars.
    pub(super) fn fit_columns(&mut self, width: usize) -> Vec<ColumnLayout> {
        let room = width.saturating_sub(MARGIN);
        let mut all = self.narrowest_layouts(PADDING);
        if total_width(&all) > room {
            let tight = self.narrowest_layouts(TIGHT_PADDING);
            if total_width(&tight) <= room {
                all = tight;
            }
        }
        let mut layouts = self.scroll_to_cursor(&all, room);
        for limits in [NARROW, COMFORTABLE, WIDEST] {
            self.widen(&mut layouts, room, &limits);
        }
        let mut left = MARGIN;
        for layout in &mut layouts {
            layout.left = left;
            left += layout.width();
        }
        layouts
    }

    fn narrowest_layouts(&self, padding: usize) -> Vec<ColumnLayout> {
        let columns = &self.table.columns;
        let mut layouts = Vec::new();
        for &column in &self.shown_columns {
            let summary = &self.summaries[column];
            let wanted_width = summary.widest_value.max(columns[column].heading.width());
            layouts.push(ColumnLayout {
                column,
                left: 0,
                wanted_width,
                is_numeric: summary.is_numeric,
                text_width: wanted_width.min(NARROW.text),
                bar_width: 0,
                padding,
            });
        }
        // A group of columns must be as wide as the label over it.
        for group in layouts.chunk_by_mut(|a, b| columns[a.column].group == columns[b.column].group)
        {
            let label_width = columns[group[0].column].group.width().min(NARROW.text) + padding;
            group[0].text_width += label_width.saturating_sub(total_width(group));
        }
        layouts
    }

    /// Returns the columns that are in view. The names at the left are pinned, as far as they take
    /// at most three fifths of the room. The rest scroll no further than the cursor needs.
    fn scroll_to_cursor(&mut self, all: &[ColumnLayout], room: usize) -> Vec<ColumnLayout> {
        let names =
            all.iter().take_while(|layout| !layout.is_numeric).count().max(1).min(all.len());
        let pinned =
            (1..=names).rfind(|count| total_width(&all[..*count]) <= room * 3 / 5).unwrap_or(0);
        let scrolling_room = room - total_width(&all[..pinned]);
        let fits = |layouts: &[ColumnLayout]| total_width(layouts) <= scrolling_room;
        let least_left_to_show =
            |last: usize| (pinned..last).find(|first| fits(&all[*first..=last])).unwrap_or(last);

        if pinned < all.len() {
            let cursor =
                all.iter().position(|layout| layout.column == self.column).unwrap_or(0).max(pinned);
            let left = self.viewport.left.min(least_left_to_show(all.len() - 1));
            self.viewport.left = left.clamp(least_left_to_show(cursor), cursor);
        }
        let left = self.viewport.left.clamp(pinned, all.len());
        let end = (left..=all.len()).rfind(|end| fits(&all[left..*end])).unwrap_or(left);
        // One column is shown even if it does not fit.
        let end = end.max(left + 1).min(all.len());
        self.viewport.has_more_left = left > pinned;
        self.viewport.has_more_right = end < all.len();
        [&all[..pinned], &all[left..end]].concat()
    }

    /// Hands spare room to the texts from left to right, and then to all bars alike.
    fn widen(&self, layouts: &mut [ColumnLayout], room: usize, limits: &WidthLimits) {
        let mut spare = room.saturating_sub(total_width(layouts));
        for layout in layouts.iter_mut() {
            let missing = layout.wanted_width.min(limits.text).saturating_sub(layout.text_width);
            let granted = missing.min(spare);
            layout.text_width += granted;
            spare -= granted;
        }
        let has_bars = |layout: &ColumnLayout| self.table.columns[layout.column].has_bars;
        let bar_count = layouts.iter().filter(|layout| has_bars(layout)).count();
        let spare_per_bar = spare.checked_div(bar_count).unwrap_or(0);
        for layout in layouts {
            let bar_width = layout.bar_width + spare_per_bar;
            if has_bars(layout) && bar_width >= MIN_BAR_WIDTH {
                layout.bar_width = bar_width.min(limits.bar);
            }
        }
    }
}
