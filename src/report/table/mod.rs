//! A table of typed values, each of which may lead to what it is made of.

pub mod best;
pub mod column;
pub mod format;
pub mod latex;
mod stacking;

use column::{Column, UnitOfMeasure};

use super::prose::Tone;
use super::query::Link;
use super::wording::SuiteLabels;
use crate::measure::{RatioEstimate, Spread};
use crate::study::Revision;

/// A value is the content of a cell. It keeps its type, so that each format can write it its own
/// way.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    Text(String),
    /// An id or a name, which people get shortened.
    Short {
        full: String,
        short: String,
    },
    Count(u64),
    Number(f64),
    Flag(bool),
    /// The data is there, and the statistic has no value for it.
    Undefined,
    #[default]
    Unknown,
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Count(count) => Some(*count as f64),
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Undefined | Self::Unknown)
    }

    /// The value as a screen shows it.
    pub fn show(&self, unit: UnitOfMeasure) -> String {
        match self {
            Self::Text(text) | Self::Short { short: text, .. } => text.clone(),
            Self::Count(count) => unit.show(*count as f64),
            Self::Number(number) => unit.show(*number),
            Self::Flag(flag) => if *flag { "yes" } else { "no" }.into(),
            Self::Undefined => "undefined".into(),
            Self::Unknown => "-".into(),
        }
    }

    /// Sorts numbers by value, and anything else by its text.
    pub fn sort_key(&self) -> (f64, String) {
        match self.number() {
            Some(number) => (number, String::new()),
            None => (0.0, self.show(UnitOfMeasure::None).to_lowercase()),
        }
    }
}

/// A cell is a value in a table, perhaps with a link to the page that shows what it is made of.
#[derive(Debug, Clone, Default)]
pub struct Cell {
    pub value: Value,
    pub link: Option<Box<Link>>,
    /// What to resample for its interval.
    pub sample: Option<RatioEstimate>,
}

impl Cell {
    /// Makes the cell lead to another page.
    pub fn to(self, link: Link) -> Self {
        Self { link: Some(link.into()), ..self }
    }

    /// A cell that has its full text for scripts, and a short one for people.
    pub fn shortened(full: impl Into<String>, short: impl Into<String>) -> Self {
        Value::Short { full: full.into(), short: short.into() }.into()
    }

    /// A cell with the value of a statistic, which is undefined, and not unknown, if there is none.
    pub fn defined(number: Option<f64>) -> Self {
        number.map_or(Value::Undefined, Value::Number).into()
    }

    /// The cells under [`Column::of_spread`].
    pub fn of_spread(spread: &Spread) -> [Self; 5] {
        let Spread { least, lower_quartile, median, upper_quartile, most } = *spread;
        [least, lower_quartile, median, upper_quartile, most].map(Self::from)
    }
}

macro_rules! cell_from {
    ($($type:ty: $value:ident => $made:expr,)+) => {$(
        impl From<$type> for Cell {
            fn from($value: $type) -> Self {
                Self { value: $made, link: None, sample: None }
            }
        }
    )+};
}

cell_from! {
    Value: value => value,
    &str: text => Value::Text(text.into()),
    String: text => Value::Text(text),
    &Revision: it => Value::Short { full: it.id.clone(), short: it.short_id().into() },
    usize: count => Value::Count(count as u64),
    u64: count => Value::Count(count),
    u32: count => Value::Count(count.into()),
    f64: number => Value::Number(number),
    bool: flag => Value::Flag(flag),
}

impl From<RatioEstimate> for Cell {
    fn from(sample: RatioEstimate) -> Self {
        Self { sample: Some(sample.clone()), ..sample.value().into() }
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(Self::default, Into::into)
    }
}

/// A row has one cell for each column of its table.
#[derive(Debug, Clone, Default)]
pub struct Row {
    pub cells: Vec<Cell>,
    /// The suite whose colour it has.
    pub suite: Option<String>,
    /// An average or a total of the rows above it.
    pub is_summary: bool,
    pub is_published: bool,
    /// The tone of its tag, on a page that is a list.
    pub tone: Option<Tone>,
}

impl Row {
    /// The link of a cell or, if it has none of its own, the first link of the row.
    pub fn link(&self, column: usize) -> Option<&Link> {
        self.cells.get(column).into_iter().chain(&self.cells).find_map(|cell| cell.link.as_deref())
    }
}

/// A table is the data of a page, which the explorer shows and every format writes.
#[derive(Debug, Clone, Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// Sentences on how the figures were made. Formats for people print them under the rows.
    pub notes: Vec<String>,
}

impl Table {
    pub fn new(names: &[&str]) -> Self {
        Self::of(names.iter().map(|name| Column::text(name)))
    }

    pub fn of(columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), ..Self::default() }
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) -> &mut Row {
        self.rows.push_mut(Row { cells: cells.into_iter().collect(), ..Row::default() })
    }

    /// Shows people the words for suites, in the headings of suites' columns and in the cells of
    /// the columns that name suites. CSV and JSON still get the names.
    pub fn with_suites_in_words(mut self, labels: &SuiteLabels) -> Self {
        for (index, column) in self.columns.iter_mut().enumerate() {
            for text in [&mut column.heading, &mut column.group] {
                if column.suite.as_ref() == Some(text) {
                    *text = labels.of_several(text);
                }
            }
            if !column.names_suites {
                continue;
            }
            for cell in self.rows.iter_mut().map(|row| &mut row.cells[index]) {
                if let Value::Text(names) = &cell.value {
                    let words = labels.of_several(names);
                    if words != *names {
                        cell.value = Value::Short { full: names.clone(), short: words };
                    }
                }
            }
        }
        self
    }

    /// The index of a column that the caller has put in the table.
    pub(super) fn column_index(&self, name: &str) -> usize {
        let index = self.columns.iter().position(|column| column.name == name);
        index.expect("a page names only its own columns")
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.columns[column].unit != UnitOfMeasure::None
            || self.rows.iter().any(|row| row.cells[column].value.number().is_some())
    }

    /// Sorts the rows by the column, the largest first. Rows that are equal there keep their order.
    pub(super) fn rank_by(&mut self, column: usize) {
        let key = |row: &Row| row.cells[column].value.number().unwrap_or(f64::MIN);
        self.rows.sort_by(|a, b| key(b).total_cmp(&key(a)));
    }

    /// Each group with the number of columns under it. Empty if no column has a group.
    pub fn groups(&self) -> Vec<(&str, usize)> {
        if self.columns.iter().all(|column| column.group.is_empty()) {
            return Vec::new();
        }
        let runs = self.columns.chunk_by(|a, b| a.group == b.group);
        runs.map(|run| (&*run[0].group, run.len())).collect()
    }
}

/// Appends a row to a table, converting each value to a cell, and yields the row.
macro_rules! push_row {
    ($table:expr, $($value:expr),+ $(,)?) => {
        $table.push([$($crate::report::Cell::from($value)),+])
    };
}
pub(crate) use push_row;
