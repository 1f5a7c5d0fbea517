//! The tests that one technique selects where another does not.

use std::collections::BTreeMap;

use super::dependencies::linked_test_cell;
use super::history::TEST_HISTORY;
use crate::measure::TestTotal;
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::query::Query;
use crate::report::table::column::Column;
use crate::report::table::{Table, push_row};
use crate::select::{Selection, Technique};
use crate::study::Name;
use crate::text;

pub static SURPLUS: PageSpec = PageSpec::new(
    "surplus",
    "the tests that only one of two techniques selects",
    PageAxes::TWO_TECHNIQUES,
    surplus,
)
.asking("Which tests does only one technique select?")
.opening_on(opening::most_selected);

/// These are the selections that only one of two techniques makes.
#[derive(Default)]
struct ExtraSelections {
    /// For each test, the selections that only the first technique made, and only the second.
    by_test: BTreeMap<Name, [TestTotal; 2]>,
    /// The commits at which both techniques are known.
    commits: usize,
}

fn find_extra_selections(
    query: &Query<'_>,
    first: Technique,
    second: Technique,
) -> ExtraSelections {
    let mut found = ExtraSelections::default();
    if first == second {
        return found;
    }
    let series = query.series();
    for (position, of_first) in series.compared(first) {
        let Some(of_second) = series.at(position, second) else { continue };
        found.commits += 1;
        // Working out a whole selection is slow, so the counts are asked first.
        if of_first.selected.tests + of_second.selected.tests == 0 {
            continue;
        }
        let Some(selection) =
            Selection::of(query.project(), query.suite(), position, &query.ignored)
        else {
            continue;
        };
        for test in selection.test_selections {
            let side = match (test.is_selected(first), test.is_selected(second)) {
                (true, false) => 0,
                (false, true) => 1,
                _ => continue,
            };
            let totals = found.by_test.entry(test.test).or_insert([TestTotal::NONE; 2]);
            totals[side] = totals[side].plus(TestTotal::one(test.duration_ms));
        }
    }
    found
}

fn surplus(query: &Query<'_>) -> Page {
    let sides = [query.focus.technique, query.focus.compared_with_technique];
    let ExtraSelections { by_test, commits } = find_extra_selections(query, sides[0], sides[1]);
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
    let page = Page::new(
        format!("Tests that only {a} or only {b} selects, {}", query.tests_of(query.focus.suite)),
        table,
    );
    if commits == 0 {
        return Page {
            if_empty: "Not recorded: this needs two techniques that are known at a commit after the first.",
            ..page.answering(None)
        };
    }
    let [first, second] =
        [0, 1].map(|side| by_test.values().map(|it| it[side].tests).sum::<usize>());
    let (commits, first) = (text::count(commits, "commit"), text::count(first, "selection"));
    let answer = format!(
        "Over {commits}, {a} makes {first} that {b} does not, and {b} makes {second} that {a} does not."
    );
    Page { if_empty: "The two select the same tests.", ..page.answering(answer) }
}
