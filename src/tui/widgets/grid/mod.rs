//! A table with a cursor on one cell, which can be sorted and filtered.

mod draw;
mod layout;
mod statements;

use std::cmp::Reverse;

pub use draw::GridMode;
use unicode_width::UnicodeWidthStr;

use crate::report::{Cell, Column, Link, Row, Table, Value};
use crate::text;
use crate::tui::drawing::canvas::CellIndex;
use crate::tui::input::action::{Action, Direction};

/// A table on screen, with its cursor, order, filter and scroll position.
#[derive(Default)]
pub struct Grid {
    pub table: Table,
    pub filter: String,
    /// The cursor's column in the table.
    pub column: usize,
    /// The message to show if the table has no rows.
    if_empty: &'static str,
    /// All rows, in the chosen order.
    sorted: Vec<usize>,
    /// The rows that pass the filter, in the order in which they are shown.
    order: Vec<usize>,
    /// The cursor's row, as an index into `order`.
    cursor: usize,
    /// The columns that are shown. Those whose values are all unknown are not.
    shown_columns: Vec<usize>,
    /// One entry for each column of the table, shown or not.
    summaries: Vec<ColumnSummary>,
    sorted_by: Option<SortColumn>,
    viewport: Viewport,
}

/// The facts about a column's values that drawing needs, computed once for each table.
struct ColumnSummary {
    widest_value: usize,
    is_numeric: bool,
    largest_number: f64,
}

/// The column by which the rows are sorted. It is held by name, so that it outlives the table.
struct SortColumn {
    name: String,
    is_descending: bool,
}

/// The part of the table that was in view when it was last drawn.
#[derive(Default)]
struct Viewport {
    top: usize,
    /// The first of the scrolling columns that is in view, as an index into `shown_columns`.
    left: usize,
    height: usize,
    has_more_left: bool,
    has_more_right: bool,
}

/// The part of a row that tells it from the others, and that stays the same when its figures change.
struct RowIdentity {
    /// Its first two texts, such as a suite and a technique.
    names: [Option<Value>; 2],
    is_published: bool,
}

impl ColumnSummary {
    fn of(table: &Table, column: usize) -> Self {
        let unit = table.columns[column].unit;
        let values = || table.rows.iter().map(|row| &row.cells[column].value);
        let widths = values().map(|value| text::printable(&value.show(unit)).width());
        Self {
            widest_value: widths.max().unwrap_or(0),
            is_numeric: table.is_numeric(column),
            largest_number: values().filter_map(|value| value.number()).fold(0.0, f64::max),
        }
    }
}

impl RowIdentity {
    fn of(row: &Row) -> Self {
        let values = row.cells.iter().map(|cell| &cell.value);
        let mut names = values.filter(|it| matches!(it, Value::Text(_) | Value::Short { .. }));
        Self {
            names: [names.next().cloned(), names.next().cloned()],
            is_published: row.is_published,
        }
    }

    /// Whether the two agree in their first so many names.
    fn matches(&self, other: &Self, names: usize) -> bool {
        self.names[..names] == other.names[..names] && self.is_published == other.is_published
    }
}

impl Grid {
    /// Replaces the table. The order and the filter stay, and the cursor stays on the row and the
    /// column of the same name if the new table has them.
    pub fn show(&mut self, table: Table, if_empty: &'static str) {
        let cursor_row = self.row().map(RowIdentity::of);
        let cursor_column = self.table.columns.get(self.column).map(|column| column.name.clone());

        let has_values = |column: &usize| {
            table.rows.iter().any(|row| row.cells[*column].value != Value::Unknown)
        };
        self.shown_columns = (0..table.columns.len()).filter(has_values).collect();
        self.summaries =
            (0..table.columns.len()).map(|column| ColumnSummary::of(&table, column)).collect();
        self.table = table;
        self.if_empty = if_empty;
        self.arrange();

        self.column = self
            .find_shown_column(|column| Some(&column.name) == cursor_column.as_ref())
            .or_else(|| self.find_shown_column(|column| column.has_bars))
            .or(self.shown_columns.first().copied())
            .unwrap_or(0);
        // The second text may be a figure in words, which can change.
        let find = |names: usize| {
            let old = cursor_row.as_ref()?;
            self.order
                .iter()
                .position(|row| RowIdentity::of(&self.table.rows[*row]).matches(old, names))
        };
        self.cursor = find(2).or_else(|| find(1)).unwrap_or(0);
    }

    fn find_shown_column(&self, is_wanted: impl Fn(&Column) -> bool) -> Option<usize> {
        self.shown_columns.iter().copied().find(|column| is_wanted(&self.table.columns[*column]))
    }

    fn arrange(&mut self) {
        self.sort_rows();
        self.filter_rows();
    }

    fn filter_rows(&mut self) {
        let (table, filter) = (&self.table, self.filter.to_lowercase());
        self.order = self.sorted.clone();
        if !filter.is_empty() {
            self.order.retain(|row| row_contains(&table.rows[*row], &table.columns, &filter));
        }
    }

    /// Whichever way the rows are sorted, unknown values come after known ones, and averages stay
    /// under the rows that they average.
    fn sort_rows(&mut self) {
        let table = &self.table;
        self.sorted = (0..table.rows.len()).collect();
        let Some(sorted_by) = &self.sorted_by else { return };
        let Some(column) = table.columns.iter().position(|column| column.name == sorted_by.name)
        else {
            return;
        };
        let keys: Vec<_> =
            table.rows.iter().map(|row| row.cells[column].value.sort_key()).collect();
        let tier = |row: &Row| (row.is_summary, !row.cells[column].value.is_known());
        self.sorted.sort_by(|&a, &b| {
            let (number_a, text_a) = &keys[a];
            let (number_b, text_b) = &keys[b];
            let ascending = text_a.cmp(text_b).then(number_a.total_cmp(number_b));
            let by_value = if sorted_by.is_descending { ascending.reverse() } else { ascending };
            tier(&table.rows[a]).cmp(&tier(&table.rows[b])).then(by_value)
        });
    }

    /// Sorts by the cursor's column. The first call puts large numbers or early names first, the
    /// second reverses that, and the third restores the table's own order.
    pub fn sort(&mut self) {
        let Some(column) = self.table.columns.get(self.column) else { return };
        let name = column.name.clone();
        let starts_descending = self.table.is_numeric(self.column);
        self.sorted_by = match &self.sorted_by {
            Some(old) if old.name == name && old.is_descending == starts_descending => {
                Some(SortColumn { name, is_descending: !starts_descending })
            }
            Some(old) if old.name == name => None,
            _ => Some(SortColumn { name, is_descending: starts_descending }),
        };
        self.arrange();
        self.cursor = 0;
    }

    /// Filters the rows. A filter puts the cursor at the top, and lifting one leaves it on its row.
    pub fn set_filter(&mut self, text: &str) {
        let before = self.order.get(self.cursor).copied();
        self.filter = text.into();
        self.filter_rows();
        self.cursor = if text.is_empty() {
            self.order.iter().position(|row| Some(*row) == before).unwrap_or(0)
        } else {
            0
        };
    }

    pub fn shift(&mut self, action: Action) {
        match action {
            Action::Move(motion) => {
                self.cursor = motion.apply(
                    self.cursor,
                    self.viewport.height,
                    self.order.len().saturating_sub(1),
                )
            }
            Action::Across(direction) => {
                let mut shown = self.shown_columns.iter().copied();
                let next = match direction {
                    Direction::Forward => shown.find(|column| *column > self.column),
                    Direction::Backward => shown.rfind(|column| *column < self.column),
                };
                self.column = next.unwrap_or(self.column);
            }
            _ => {}
        }
    }

    /// Moves the cursor to a cell, and lifts the filter if that hides its row.
    pub fn select(&mut self, cell: CellIndex) {
        let (row, column) = cell;
        if !self.order.contains(&row) {
            self.set_filter("");
        }
        self.cursor = self.order.iter().position(|each| *each == row).unwrap_or(0);
        if self.shown_columns.contains(&column) {
            self.column = column;
        }
    }

    /// Returns the cell whose link scores best. Among equals it prefers the measure that the cursor
    /// is on, and then the nearest column and row.
    pub fn best_cell<S: Ord>(&self, score: impl Fn(&Link) -> S) -> Option<CellIndex> {
        let cursor_meaning = self.table.columns.get(self.column)?.meaning;
        let no_link = Link::default();
        let mut best = None;
        for (line, &row) in self.order.iter().enumerate() {
            for &column in &self.shown_columns {
                let rank = (
                    score(self.table.rows[row].link(column).unwrap_or(&no_link)),
                    self.table.columns[column].meaning == cursor_meaning,
                    Reverse(column.abs_diff(self.column)),
                    Reverse(line.abs_diff(self.cursor)),
                );
                if best.as_ref().is_none_or(|(best_rank, _)| rank >= *best_rank) {
                    best = Some((rank, (row, column)));
                }
            }
        }
        best.map(|(_, cell)| cell)
    }

    pub fn cursor_cell(&self) -> Option<CellIndex> {
        Some((*self.order.get(self.cursor)?, self.column))
    }

    pub fn row(&self) -> Option<&Row> {
        self.table.rows.get(*self.order.get(self.cursor)?)
    }

    pub fn cell(&self) -> Option<(&Cell, &Column)> {
        self.row()?.cells.get(self.column).zip(self.table.columns.get(self.column))
    }

    pub fn link(&self) -> Option<&Link> {
        self.row()?.link(self.column)
    }

    /// Returns a copy of the table that is sorted and filtered as it is on screen.
    pub fn as_shown(&self) -> Table {
        let rows = self.order.iter().map(|row| self.table.rows[*row].clone());
        let (columns, notes) = (self.table.columns.clone(), self.table.notes.clone());
        Table { columns, rows: rows.collect(), notes }
    }

    /// Says what the filter and the order are, where columns are out of view, and where the cursor is.
    pub fn status(&self) -> String {
        let mut parts = Vec::new();
        if !self.filter.is_empty() {
            parts.push(format!("/{}", self.filter));
        }
        if let Some(sorted_by) = &self.sorted_by
            && let Some(column) =
                self.table.columns.iter().find(|column| column.name == sorted_by.name)
        {
            let arrow = if sorted_by.is_descending { '↓' } else { '↑' };
            parts.push(format!("{arrow} {}", column.label()));
        }
        let Viewport { has_more_left, has_more_right, .. } = self.viewport;
        if has_more_left || has_more_right {
            let left = if has_more_left { "← " } else { "" };
            let right = if has_more_right { " →" } else { "" };
            parts.push(format!("{left}more{right}"));
        }
        parts.push(format!("{}/{}", self.order.len().min(self.cursor + 1), self.order.len()));
        parts.join("  ")
    }
}

/// Whether any cell of the row holds `wanted`, which is in lower case.
fn row_contains(row: &Row, columns: &[Column], wanted: &str) -> bool {
    let contains = |text: &str| text.to_lowercase().contains(wanted);
    row.cells.iter().zip(columns).any(|(cell, column)| match &cell.value {
        Value::Short { full, short } => contains(full) || contains(short),
        value => contains(&value.show(column.unit)),
    })
}
