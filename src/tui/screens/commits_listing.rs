//! The filter and the order of a list on the Commits screen.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::report::short_name;
use crate::select::Verdict;
use crate::study::Name;
use crate::tui::widgets::List;

#[derive(Default)]
pub struct Listing {
    pub list: List,
    /// Indexes into the report, of those that pass the filter.
    pub shown: Vec<usize>,
    pub filter: String,
    pub order: Order,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    Selection,
    Name,
    Time,
}

impl Listing {
    pub fn current(&self) -> Option<usize> {
        self.shown.get(self.list.cursor).copied()
    }

    /// `rows` come in the order of selection, each with its full name and its test time.
    pub fn arrange(
        &mut self,
        rows: Vec<(usize, &str, Option<u64>)>,
        short: fn(&str) -> String,
        kept: Option<usize>,
    ) {
        let (filter, mut rows) = (self.filter.to_lowercase(), rows);
        rows.retain(|(_, name, _)| filter.is_empty() || name.to_lowercase().contains(&filter));
        match self.order {
            Order::Selection => {}
            Order::Name => rows.sort_by_cached_key(|(_, name, _)| short(name)),
            Order::Time => rows.sort_by_key(|(.., time)| Reverse(*time)),
        }
        self.shown = rows.into_iter().map(|(index, ..)| index).collect();
        self.list.cursor = self.shown.iter().position(|index| Some(*index) == kept).unwrap_or(0);
    }

    pub fn status(&self) -> String {
        let filter =
            if self.filter.is_empty() { String::new() } else { format!("/{}  ", self.filter) };
        let order = match self.order {
            Order::Selection => "",
            Order::Name => "↑ name  ",
            Order::Time => "↓ time  ",
        };
        format!("{filter}{order}{}", self.list.place(self.shown.len()))
    }
}

/// The tests in the order of their short names, which most steps leave as it is.
#[derive(Default)]
pub struct Alphabet {
    tests: Vec<Name>,
    pub order: Vec<usize>,
}

impl Alphabet {
    pub fn follow(&mut self, verdicts: &[Verdict]) {
        let tests = || verdicts.iter().map(|verdict| &verdict.test);
        if !tests().map(Arc::as_ptr).eq(self.tests.iter().map(Arc::as_ptr)) {
            self.tests = tests().cloned().collect();
            self.order = (0..verdicts.len()).collect();
            self.order.sort_by_cached_key(|index| short_name(&verdicts[*index].test));
        }
    }
}
