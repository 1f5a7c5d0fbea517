//! A table of typed values.

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Text(String),
    /// A commit id, which people get shortened.
    Commit {
        full: String,
        short: String,
    },
    Count(u64),
    Number(f64),
    Flag(bool),
    Unknown,
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&crate::study::Revision> for Cell {
    fn from(revision: &crate::study::Revision) -> Self {
        Self::Commit { full: revision.id.clone(), short: revision.short_id().into() }
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<u64> for Cell {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Cell {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unknown, Into::into)
    }
}

#[derive(Debug)]
pub struct Table {
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(columns: &'static [&'static str]) -> Self {
        Self { columns, rows: Vec::new() }
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Cell::Count(_) | Cell::Number(_)))
    }
}

/// Appends a row to a table, converting each value to a cell.
macro_rules! push_row {
    ($table:expr, $($value:expr),+ $(,)?) => {
        $table.rows.push(vec![$($crate::report::table::Cell::from($value)),+])
    };
}
pub(super) use push_row;
