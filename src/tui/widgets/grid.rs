//! A table with a cursor on one cell, which sorts and filters. `grid_view` draws it.

use std::cmp::Reverse;

use unicode_width::UnicodeWidthStr;

use crate::report::{Cell, Column, Link, Row, Table, Value};
use crate::text;
use crate::tui::action::{Action, Direction};

/// Row and column in the table, whatever the order on screen.
pub type Place = (usize, usize);

#[derive(Default)]
pub struct Grid {
    pub table: Table,
    pub filter: String,
    pub column: usize,
    pub(super) if_empty: &'static str,
    /// The rows that pass the filter, as sorted.
    pub(super) order: Vec<usize>,
    /// The columns with anything to show, each with the width of its values.
    pub(super) widths: Vec<(usize, usize)>,
    /// For each column, whether it is numeric, and its largest number.
    pub(super) numbers: Vec<(bool, f64)>,
    pub(super) cursor: usize,
    /// A column's name, and whether the largest comes first.
    pub(super) sorted_by: Option<(String, bool)>,
    /// As last drawn.
    pub(super) top: usize,
    pub(super) left: usize,
    pub(super) height: usize,
    pub(super) hidden: [bool; 2],
}

impl Grid {
    /// Keeps the order, the filter and, as far as it can, the cursor.
    pub fn show(&mut self, table: Table, if_empty: &'static str) {
        let (before, name) =
            (self.row().map(key), self.table.columns.get(self.column).map(|it| it.name.clone()));
        let width = |(index, column): (usize, &Column)| {
            let values = || table.rows.iter().map(|row| &row.cells[index].value);
            let widest =
                values().map(|value| text::printable(&value.show(column.unit)).width()).max();
            widest
                .filter(|_| values().any(|value| *value != Value::Unknown))
                .map(|widest| (index, widest))
        };
        self.widths = table.columns.iter().enumerate().filter_map(width).collect();
        let shown = |fits: &dyn Fn(&Column) -> bool| {
            self.widths.iter().map(|it| it.0).find(|at| fits(&table.columns[*at]))
        };
        let kept = shown(&|column| Some(&column.name) == name.as_ref());
        self.column = kept.or(shown(&|column| column.has_bars)).or(shown(&|_| true)).unwrap_or(0);
        let largest = |column: usize| {
            table.rows.iter().filter_map(|row| row.cells[column].value.number()).fold(0.0, f64::max)
        };
        self.numbers =
            (0..table.columns.len()).map(|it| (table.is_numeric(it), largest(it))).collect();
        (self.table, self.if_empty) = (table, if_empty);
        self.arrange();
        self.cursor = self
            .order
            .iter()
            .position(|row| Some(key(&self.table.rows[*row])) == before)
            .unwrap_or(0);
    }

    fn arrange(&mut self) {
        let (table, filter) = (&self.table, self.filter.to_lowercase());
        let holds = |(cell, column): (&Cell, &Column)| match &cell.value {
            Value::Short { full, short } => {
                [full, short].iter().any(|it| it.to_lowercase().contains(&filter))
            }
            value => value.show(column.unit).to_lowercase().contains(&filter),
        };
        let passes = |row: &usize| {
            filter.is_empty() || table.rows[*row].cells.iter().zip(&table.columns).any(holds)
        };
        self.order = (0..table.rows.len()).filter(passes).collect();
        let Some((name, is_falling)) = &self.sorted_by else { return };
        let Some(column) = table.columns.iter().position(|column| column.name == *name) else {
            return;
        };
        let keys: Vec<_> =
            table.rows.iter().map(|row| row.cells[column].value.sort_key()).collect();
        self.order.sort_by(|&a, &b| {
            // Averages stay under what they average, and what is unknown is not the smallest.
            let tier = |row: &Row| (row.is_summary, !row.cells[column].value.is_known());
            let order = keys[a].1.cmp(&keys[b].1).then(keys[a].0.total_cmp(&keys[b].0));
            tier(&table.rows[a]).cmp(&tier(&table.rows[b])).then(if *is_falling {
                order.reverse()
            } else {
                order
            })
        });
    }

    /// By the cursor's column: first as one would expect, then the other way, then not at all.
    pub fn sort(&mut self) {
        let Some(column) = self.table.columns.get(self.column) else { return };
        let expected = self.table.is_numeric(self.column);
        self.sorted_by = match self.sorted_by.take().filter(|(name, _)| *name == column.name) {
            None => Some((column.name.clone(), expected)),
            Some((name, is_falling)) => (is_falling == expected).then_some((name, !expected)),
        };
        self.arrange();
        self.cursor = 0;
    }

    pub fn set_filter(&mut self, text: &str) {
        let before = self.order.get(self.cursor).copied();
        self.filter = text.into();
        self.arrange();
        self.cursor =
            self.order.iter().position(|row| Some(*row) == before && text.is_empty()).unwrap_or(0);
    }

    pub fn shift(&mut self, action: Action) {
        match action {
            Action::Move(motion) => {
                self.cursor =
                    motion.apply(self.cursor, self.height, self.order.len().saturating_sub(1))
            }
            Action::Across(direction) => {
                let mut shown = self.widths.iter().map(|(column, _)| *column);
                let next = match direction {
                    Direction::Forward => shown.find(|column| *column > self.column),
                    Direction::Backward => shown.rfind(|column| *column < self.column),
                };
                self.column = next.unwrap_or(self.column);
            }
            _ => {}
        }
    }

    /// Lifts the filter if that hides the row.
    pub fn select(&mut self, (row, column): Place) {
        if !self.order.contains(&row) {
            self.set_filter("");
        }
        self.cursor = self.order.iter().position(|each| *each == row).unwrap_or(0);
        if self.widths.iter().any(|(shown, _)| *shown == column) {
            self.column = column;
        }
    }

    /// The cell whose link scores best; among equals, of the cursor's measure and nearest to it.
    pub fn best<S: Ord>(&self, score: impl Fn(&Link) -> S) -> Option<Place> {
        let meaning = self.table.columns.get(self.column)?.meaning;
        let rows = self.order.iter().enumerate();
        let cells = rows.flat_map(|(index, &row)| {
            self.widths.iter().map(move |&(column, _)| (index, row, column))
        });
        let rated = cells.map(|(index, row, column)| {
            let score = score(self.table.rows[row].link(column).unwrap_or(&Link::default()));
            let distance = (column.abs_diff(self.column), index.abs_diff(self.cursor));
            (
                (score, self.table.columns[column].meaning == meaning, Reverse(distance)),
                (row, column),
            )
        });
        rated.max_by(|a, b| a.0.cmp(&b.0)).map(|(_, place)| place)
    }

    pub fn place(&self) -> Option<Place> {
        Some((*self.order.get(self.cursor)?, self.column))
    }

    pub fn row(&self) -> Option<&Row> {
        self.table.rows.get(self.place()?.0)
    }

    pub fn cell(&self) -> Option<(&Cell, &Column)> {
        self.row()?.cells.get(self.column).zip(self.table.columns.get(self.column))
    }

    pub fn link(&self) -> Option<&Link> {
        self.row()?.link(self.column)
    }

    /// Sorted and filtered.
    pub fn as_shown(&self) -> Table {
        let rows = self.order.iter().map(|row| self.table.rows[*row].clone());
        let (columns, notes) = (self.table.columns.clone(), self.table.notes.clone());
        Table { columns, rows: rows.collect(), notes }
    }

    /// The filter, the order, columns out of view, and the cursor's place.
    pub fn status(&self) -> String {
        let sorted = self.sorted_by.as_ref().and_then(|(name, is_falling)| {
            let column = self.table.columns.iter().find(|column| column.name == *name)?;
            Some(format!("{} {}", if *is_falling { '↓' } else { '↑' }, column.label()))
        });
        let more = match self.hidden {
            [false, false] => None,
            [left, right] => Some(format!(
                "{}more{}",
                if left { "← " } else { "" },
                if right { " →" } else { "" }
            )),
        };
        let filter = (!self.filter.is_empty()).then(|| format!("/{}", self.filter));
        let place = format!("{}/{}", self.order.len().min(self.cursor + 1), self.order.len());
        [filter, sorted, more, Some(place)].into_iter().flatten().collect::<Vec<_>>().join("  ")
    }
}

/// Tells a row from the others of its table, and stays the same when the figures change.
fn key(row: &Row) -> (Vec<Value>, bool) {
    let is_name = |value: &&Value| matches!(value, Value::Text(_) | Value::Short { .. });
    let names = row.cells.iter().map(|cell| &cell.value).filter(is_name).take(1);
    (names.cloned().collect(), row.is_published)
}
