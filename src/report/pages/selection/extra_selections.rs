//! The tests that one technique selects where another does not.

use std::collections::BTreeMap;

use super::dependencies::linked_test_cell;
use super::history::TEST_HISTORY;
use crate::measure::TestTotal;
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::prose::Tone;
use crate::report::query::Query;
use crate::report::screen::Screen;
use crate::report::table::column::Column;
use crate::report::table::{Table, push_row};
use crate::select::Selection;
use crate::study::Name;
use crate::text;

pub static SURPLUS: PageSpec = PageSpec::new(
    "surplus",
    "the tests that only one of two techniques selects",
    PageAxes::TWO_TECHNIQUES,
    surplus,
)
.shown_as(Screen::Compare, 13, "Surplus");

fn surplus(query: &Query<'_>) -> Page {
    let (series, sides) =
        (query.series(), [query.focus.technique, query.focus.compared_with_technique]);
    let mut by_test: BTreeMap<Name, [TestTotal; 2]> = BTreeMap::new();
    let mut commits = 0;
    for (position, counts) in series.compared(sides[0]).filter(|_| sides[0] != sides[1]) {
        let Some(other) = series.at(position, sides[1]) else { continue };
        commits += 1;
        let selects = counts.selected.tests + other.selected.tests > 0;
        let selection = selects
            .then(|| Selection::of(query.project(), query.suite(), position, &query.ignored));
        for test_selection in selection.flatten().into_iter().flat_map(|it| it.test_selections) {
            let [a, b] = sides.map(|side| test_selection.is_selected(side));
            if a != b {
                let own = &mut by_test.entry(test_selection.test).or_insert([TestTotal::NONE; 2])
                    [usize::from(b)];
                *own = own.plus(TestTotal::one(test_selection.duration_ms));
            }
        }
    }

    let [a, b] = sides.map(|side| side.name());
    let only = |key, name| {
        Column::count(key, "Commits after the first at which only this technique selects the test.")
            .with_bars()
            .headed(name)
            .grouped("only")
    };
    let time = |key, name| {
        Column::time(key, "The test's durations at those commits, summed.")
            .headed(name)
            .grouped("time")
    };
    let mut table = Table::of([
        Column::text("test"),
        only("only_a", a),
        only("only_b", b),
        time("only_a_ms", a),
        time("only_b_ms", b),
    ]);
    let mut rows = Vec::from_iter(&by_test);
    rows.sort_by_key(|(_, [a, b])| std::cmp::Reverse(a.tests + b.tests));
    for (test, [a, b]) in rows {
        push_row!(
            table,
            linked_test_cell(query, test, &TEST_HISTORY),
            a.tests,
            b.tests,
            a.time_ms,
            b.time_ms
        );
    }
    let mut page = Page::new(
        format!("Tests that only {a} or only {b} selects, {}", query.suite_analysis().name),
        table,
    );
    if commits == 0 {
        return Page {
            if_empty: "Not recorded: this needs two techniques that are known at a commit after the first.",
            ..page
        };
    }
    let [first, second] =
        [0, 1].map(|side| by_test.values().map(|it| it[side].tests).sum::<usize>());
    let (commits, first) = (text::count(commits, "commit"), text::count(first, "selection"));
    page.lead.say(
        Tone::Plain,
        format!("Over {commits}, {a} alone makes {first}, and {b} alone {second}."),
    );
    Page { if_empty: "The two select the same tests.", ..page }
}
