//! The pieces from which pages put their answers together.

use crate::measure::Ratio;
use crate::report::analysis::SuiteIndex;
use crate::report::query::Query;
use crate::report::table::Table;
use crate::select::Technique;
use crate::text;

/// A technique as it follows a verb or labels a chart: "by file".
pub fn by(technique: Technique) -> String {
    format!("by {}", technique.name())
}

/// A share in per cent, as the explorer's tables show it.
pub fn share(percent: f64) -> String {
    text::percent(Some(percent), 1)
}

/// The first cell of the table's first row, as people see it, with that row's number in the column.
pub fn first_row(table: &Table, column: &str) -> Option<(String, f64)> {
    let cells = &table.rows.first()?.cells;
    let number = cells[table.column_index(column)].value.number()?;
    Some((cells[0].value.show(table.columns[0].unit), number))
}

/// The items with the least and the greatest value. Among equals, the first wins.
pub fn extremes<T: Copy>(
    items: impl IntoIterator<Item = T>,
    value: impl Fn(T) -> f64,
) -> Option<(T, T)> {
    let mut items = items.into_iter();
    let first = items.next()?;
    let (mut least, mut greatest) = (first, first);
    for item in items {
        if value(item) < value(least) {
            least = item;
        }
        if value(item) > value(greatest) {
            greatest = item;
        }
    }
    Some((least, greatest))
}

impl Query<'_> {
    /// A suite as a sentence names it: "manual tests".
    pub fn tests_of(&self, suite: SuiteIndex) -> String {
        format!("{} tests", self.suite_label(suite))
    }

    /// Adds a remark to a sentence with selection ratios, if those are not the pooled ones.
    pub(super) fn naming_ratio(&self, sentence: String) -> String {
        match self.ratio() {
            Ratio::Pooled => sentence,
            Ratio::Paper => format!("{sentence} This is by the 2016 paper's ratio."),
            Ratio::Time => format!("{sentence} These are shares of test time."),
        }
    }
}
