//! The user's choices that change the figures of every view.

use crate::measure::{Likeness, Ratio};
use crate::report::{Query, Scope};
use crate::select::Ignored;

/// The part of a query that keys can change, apart from the focus. It borrows nothing from the study.
#[derive(Clone, Default, PartialEq)]
pub struct Choices {
    ignored: Ignored,
    pub scope: Scope,
    chosen_ratio: Option<Ratio>,
    pub shows_published: bool,
    likeness: Option<Likeness>,
}

impl Choices {
    pub fn of(query: &Query<'_>) -> Self {
        Self {
            ignored: query.ignored.clone(),
            scope: query.scope.clone(),
            chosen_ratio: query.chosen_ratio,
            shows_published: query.shows_published,
            likeness: query.likeness,
        }
    }

    /// Returns the query with these choices in place of its own.
    pub fn applied_to<'a>(&self, query: &Query<'a>) -> Query<'a> {
        let Self { ignored, scope, chosen_ratio, shows_published, likeness } = self.clone();
        Query { ignored, scope, chosen_ratio, shows_published, likeness, ..query.clone() }
    }
}
