//! The pieces from which pages put their answers together.

use crate::report::analysis::SuiteIndex;
use crate::report::query::Query;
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
}
