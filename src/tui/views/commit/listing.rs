//! The filter and the order of the lists of changes and of tests.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::report::Wording;
use crate::select::TestSelection;
use crate::study::Name;
use crate::tui::widgets::List;

/// A list of a commit's changes or tests, which the user can filter and sort.
#[derive(Default)]
pub struct Listing {
    pub list: List,
    /// The rows that pass the filter, in their order, as indexes into the report.
    pub shown: Vec<usize>,
    pub filter: String,
    pub order: SortOrder,
}

/// The order of a listing: what selects or is selected most first, by name, or the slowest first.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum SortOrder {
    #[default]
    Selection,
    Name,
    Time,
}

/// A change or a test, with what a listing needs to filter and sort it.
pub struct ListingRow<'r> {
    /// Its index in the report.
    pub index: usize,
    pub name: &'r str,
    pub time_ms: Option<u64>,
}

impl Listing {
    /// Returns the index in the report of the row under the cursor.
    pub fn current(&self) -> Option<usize> {
        self.shown.get(self.list.cursor).copied()
    }

    /// Filters and sorts `rows`, which come in the order of selection. `sort_name` shortens a name
    /// for sorting. The cursor goes to the row with `cursor_index`, or else to the top.
    pub fn arrange(
        &mut self,
        mut rows: Vec<ListingRow<'_>>,
        sort_name: impl Fn(&str) -> String,
        cursor_index: Option<usize>,
    ) {
        let filter = self.filter.to_lowercase();
        if !filter.is_empty() {
            rows.retain(|row| row.name.to_lowercase().contains(&filter));
        }
        match self.order {
            SortOrder::Selection => {}
            SortOrder::Name => rows.sort_by_cached_key(|row| sort_name(row.name)),
            SortOrder::Time => rows.sort_by_key(|row| Reverse(row.time_ms)),
        }
        self.shown = rows.iter().map(|row| row.index).collect();
        self.list.cursor = rows.iter().position(|row| Some(row.index) == cursor_index).unwrap_or(0);
    }

    pub fn status(&self) -> String {
        let filter =
            if self.filter.is_empty() { String::new() } else { format!("/{}  ", self.filter) };
        let order = match self.order {
            SortOrder::Selection => "",
            SortOrder::Name => "↑ name  ",
            SortOrder::Time => "↓ time  ",
        };
        format!("{filter}{order}{}", self.list.cursor_label(self.shown.len()))
    }
}

/// A cache of the tests' order by short name. Sorting many tests is slow, and most commits have
/// the same tests as the one before.
#[derive(Default)]
pub struct NameOrder {
    tests: Vec<Name>,
    pub order: Vec<usize>,
}

impl NameOrder {
    /// Sorts again if the tests have changed. Names are shared, so comparing addresses is enough.
    pub fn update(&mut self, test_selections: &[TestSelection], wording: Wording<'_>) {
        let tests = || test_selections.iter().map(|test| &test.test);
        if !tests().map(Arc::as_ptr).eq(self.tests.iter().map(Arc::as_ptr)) {
            self.tests = tests().cloned().collect();
            self.order = (0..test_selections.len()).collect();
            self.order.sort_by_cached_key(|index| wording.test(&test_selections[*index].test));
        }
    }
}
