//! What a cell of the fragility matrix is made of: errors, changes of API, classes and tests.

use std::collections::HashMap;

use super::fragility::{
    NO_CROSS_RELEASE_RUNS, NO_REPAIRS, broken_column, broken_tests_of, failing_column,
    pair_columns, tests_column,
};
use super::generation::{filtered_link, label, titled, version};
use crate::measure::{BreakageByClass, percent};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageSpec};
use crate::report::prose::Tone;
use crate::report::query::{Link, Query};
use crate::report::release_filter::{BrokenTest, ReleaseFilter, cause, template};
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Row, Table, push_row};
use crate::study::{CrossReleaseResult, CrossReleaseRun, Position};
use crate::text;

pub static ERRORS: PageSpec = PageSpec::of_tests_by_release(
    "errors",
    "the compiler's errors as templates, ranked",
    |query| errors(query, query.release_filter()),
)
.asking("Which errors does the compiler give?")
.opening_on(broken_tests_of)
.in_paper("Table 6");
pub static UNREPAIRED: PageSpec =
    PageSpec::of_tests_by_release("unrepaired", "the errors that are left after repair", |query| {
        errors(query, ReleaseFilter { is_repaired: true, ..query.release_filter() })
    })
    .asking("Which errors are left after repair?")
    .charted();
pub static CAUSES: PageSpec = PageSpec::of_tests_by_release(
    "api-changes",
    "the changes of API that break tests, ranked",
    causes,
)
.asking("Which changes broke the tests?");
pub static CLASSES: PageSpec = PageSpec::of_tests_by_release(
    "fragile-classes",
    "the classes whose tests break or fail",
    classes,
)
.asking("The tests of which classes are hit?");
pub static FRAGILE_TESTS: PageSpec =
    PageSpec::of_tests_by_release("fragile-tests", "where and why each test breaks", |query| {
        tests(query, ReleaseFilter { is_about_failures: false, ..query.release_filter() })
    })
    .asking("Which tests no longer compile?");
pub static FAILING_TESTS: PageSpec = PageSpec::of_tests_by_release(
    "failing-tests",
    "where and how each test starts to fail",
    |query| tests(query, ReleaseFilter { is_about_failures: true, ..query.release_filter() }),
)
.asking("Which tests compile, and fail?");
static RESULTS_OF_TEST: PageSpec =
    PageSpec::of_tests_by_release("fate", "what became of one test", results_of_test)
        .asking("What became of this test?");

/// Says why a page has no row.
fn if_empty(query: &Query<'_>, filter: &ReleaseFilter) -> &'static str {
    let mut pairs = filter.pairs(query.suite_analysis().tests_by_release()).peekable();
    if pairs.peek().is_none() {
        NO_CROSS_RELEASE_RUNS
    } else if filter.is_repaired && pairs.all(|pair| pair.repair.is_none()) {
        NO_REPAIRS
    } else if filter.is_about_failures {
        "Every test that compiles passes."
    } else {
        "Every test compiles."
    }
}

/// Gives the page its filtered title, its answer, and the reason why it may be empty.
pub fn page(query: &Query<'_>, filter: &ReleaseFilter, page: Page, answer: Option<String>) -> Page {
    let if_empty = if_empty(query, filter);
    let is_known = ![NO_CROSS_RELEASE_RUNS, NO_REPAIRS].contains(&if_empty);
    let answer = answer.or(is_known.then(|| if_empty.into()));
    titled(query, filter, Page { if_empty, ..page }.answering(answer))
}

/// Names the first row of a ranking, such as "Most frequent, in 8 of 10 tests: A was removed."
fn describe_most_frequent(table: &Table, column: &str) -> Option<String> {
    let tests_of = |row: &Row| row.cells[table.column_index("tests")].value.number();
    let (first, all) = (table.rows.first()?, table.rows.iter().filter_map(tests_of).sum::<f64>());
    let name = first.cells[table.column_index(column)].value.show(UnitOfMeasure::None);
    let all = text::count(all as usize, "test");
    Some(format!(
        "The most frequent, in {} of {all}: {}.",
        tests_of(first)?,
        text::cut_end(&name, 100)
    ))
}

fn page_of_tests(filter: &ReleaseFilter) -> &'static PageSpec {
    if filter.is_about_failures { &FAILING_TESTS } else { &FRAGILE_TESTS }
}

/// Groups the tests by the key, with the largest group first.
pub fn grouped<'g, 'c>(
    broken_tests: impl Iterator<Item = &'g BrokenTest<'c>>,
    key: impl Fn(&BrokenTest<'c>) -> &'c str,
) -> Vec<(&'c str, Vec<&'g BrokenTest<'c>>)> {
    let mut groups: HashMap<&str, Vec<&BrokenTest<'_>>> = HashMap::new();
    for test in broken_tests {
        groups.entry(key(test)).or_default().push(test);
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(key, members)| (std::cmp::Reverse(members.len()), *key));
    groups
}

fn count_column() -> Column {
    Column::count(
        "tests",
        "The tests that have it. Over many revisions, a test counts where its fault begins.",
    )
    .with_bars()
}

fn errors(query: &Query<'_>, filter: ReleaseFilter) -> Page {
    let mut table = Table::of([
        Column::text("template"),
        count_column(),
        Column::percent("tests_pct", "The tests with this error / those with any.").headed("share"),
        Column::count(
            "errors",
            "Each test's first error at each later revision, summed over all pairs.",
        ),
    ]);
    let mut chart = Chart::new(Shape::Ranking, "", "tests", UnitOfMeasure::Count);
    let all = filter.broken_tests(query.suite_analysis().tests_by_release());
    let listed = || all.iter().filter(|it| filter.lists(it));
    let total = listed().count();
    for (name, members) in grouped(listed(), |it| template(it.fault)) {
        let own = ReleaseFilter { template: Some(name.into()), ..filter.clone() };
        let row = push_row!(
            table,
            Cell::from(name).to(filtered_link(&CAUSES, own.clone())),
            Cell::from(members.len()).to(filtered_link(&FRAGILE_TESTS, own)),
            percent(members.len() as f64, total as f64),
            all.iter().filter(|it| template(it.fault) == name).count(),
        );
        row.suite = Some(query.suite_analysis().name.clone());
        chart.add_last(
            &table,
            table.column_index("tests"),
            &MarkLabels { category: name, series: "tests", ..MarkLabels::default() },
        );
    }
    let title =
        if filter.is_repaired { "Errors left after repair" } else { "The compiler's errors" };
    let answer = describe_most_frequent(&table, "template");
    let own = Page { chart: Some(chart), previews: vec![0], ..Page::new(title, table) };
    page(query, &filter, own, answer)
}

fn causes(query: &Query<'_>) -> Page {
    let filter = query.release_filter();
    let mut table = Table::of([
        count_column(),
        Column::text("cause"),
        pair_columns()[1].clone().headed("first at"),
    ]);
    let all = filter.broken_tests(query.suite_analysis().tests_by_release());
    for (name, members) in grouped(all.iter().filter(|it| filter.lists(it)), |it| cause(it.fault)) {
        let link = filtered_link(
            page_of_tests(&filter),
            ReleaseFilter { cause: Some(name.into()), ..filter.clone() },
        );
        let first = members.iter().map(|it| it.since).min();
        let row = push_row!(
            table,
            Cell::from(members.len()).to(link),
            brief(name),
            first.map(|at| revision(query, at))
        );
        row.suite = Some(query.suite_analysis().name.clone());
    }
    let title = if filter.is_about_failures { "How they fail" } else { "What breaks them" };
    let answer = describe_most_frequent(&table, "cause");
    page(query, &filter, Page::new(title, table), answer)
}

/// A cell with the revision. A commit leads to its changes.
pub fn revision(query: &Query<'_>, position: Position) -> Cell {
    let cell = version(query, position);
    if query.project().is_of_releases() { cell } else { cell.to(Link::commit(position)) }
}

fn classes(query: &Query<'_>) -> Page {
    let filter = query.release_filter();
    let share = if filter.is_about_failures {
        Column::percent(
            "changed_behaviour_pct",
            "The class's tests that compile and fail / its tests.",
        )
        .headed("changed")
    } else {
        Column::percent(
            "fragility_pct",
            "The class's tests that do not compile / its tests, flaky ones aside.",
        )
    };
    let share_name = share.name.clone();
    let columns = [
        Column::text("class"),
        share.with_bars(),
        tests_column(),
        broken_column(),
        failing_column(),
    ];
    let mut table = Table::of(pair_columns().into_iter().chain(columns));
    for pair in filter.pairs(query.suite_analysis().tests_by_release()) {
        if pair.is_repetition && filter.target.is_none() {
            continue;
        }
        let Some(cross_run) = filter.cross_run(&pair) else { continue };
        let by_class = BreakageByClass::of(pair.release_tests, cross_run).by_class;
        for (class, counts) in pair.release_tests.classes.iter().zip(by_class) {
            let share =
                if filter.is_about_failures { counts.failing_pct() } else { counts.broken_pct() };
            if share <= Some(0.0) && (filter.is_opened || counts.failing == 0) {
                continue;
            }
            let (source, target) = (Some(pair.source), Some(pair.target));
            let link = |spec| {
                filtered_link(
                    spec,
                    ReleaseFilter {
                        source,
                        target,
                        class: Some(class.name.clone()),
                        ..filter.clone()
                    },
                )
            };
            let row = push_row!(
                table,
                version(query, pair.source),
                version(query, pair.target),
                query.unit_cell(&class.name).to(link(page_of_tests(&filter))),
                share,
                counts.tests,
                Cell::from(counts.broken).to(link(&FRAGILE_TESTS)),
                Cell::from(counts.failing).to(link(&FAILING_TESTS)),
            );
            row.suite = Some(query.suite_analysis().name.clone());
        }
    }
    table.rank_by(table.column_index(&share_name));
    let previews = vec![table.column_index("class")];
    let answer = table.rows.first().map(|first| {
        let shown = |name: &str, unit| first.cells[table.column_index(name)].value.show(unit);
        let verb = if filter.is_about_failures { "compile and fail" } else { "do not compile" };
        format!(
            "No class is hit harder than {}: {} of its tests {verb}.",
            shown("class", UnitOfMeasure::None),
            shown(&share_name, UnitOfMeasure::Percent)
        )
    });
    page(query, &filter, Page { previews, ..Page::new("Classes", table) }, answer)
}

fn tests(query: &Query<'_>, filter: ReleaseFilter) -> Page {
    let columns = ["class", "test", "change", "message", "error", "since"].map(Column::text);
    let mut table = Table::of(pair_columns().into_iter().chain(columns));
    for broken in filter
        .broken_tests(query.suite_analysis().tests_by_release())
        .iter()
        .filter(|broken| filter.lists(broken))
    {
        let (source, target, test) =
            (Some(broken.source), Some(broken.target), Some(broken.test.clone()));
        let link = filtered_link(
            &RESULTS_OF_TEST,
            ReleaseFilter {
                source,
                target,
                test,
                is_repaired: filter.is_repaired,
                ..ReleaseFilter::default()
            },
        );
        let change = if filter.is_opened {
            Some(cause(broken.fault))
        } else {
            broken.fault.change.as_deref()
        };
        push_row!(
            table,
            version(query, broken.source).to(link.clone()),
            revision(query, broken.target),
            query.unit_cell(broken.class),
            query.test_cell(broken.test).to(link),
            change.map(brief),
            broken.fault.message.as_deref(),
            template(broken.fault),
            revision(query, broken.since),
        );
    }
    let fault = if filter.is_about_failures { "failed" } else { "stopped compiling" };
    let answer = (!table.rows.is_empty())
        .then(|| format!("{} {fault}.", text::count(table.rows.len(), "test")));
    let mut own =
        Page::new(if filter.is_about_failures { "Failing tests" } else { "Broken tests" }, table);
    // A screen has room for one long text, and Enter shows the others.
    if filter.is_opened {
        let change_column = own.table.column_index("change");
        own.table.columns[change_column].heading = "cause".into();
        own.remove_column("message");
        own.remove_column("error");
    }
    page(query, &filter, own, answer)
}

/// A cell with the sentence, in which people see the names shortened.
pub fn brief(sentence: &str) -> Cell {
    Cell::shortened(sentence, shorten_names(sentence))
}

/// Cuts each long name in the sentence down to its last two parts.
pub fn shorten_names(sentence: &str) -> String {
    let cut = |word: &str| {
        let name = word.split('(').next().unwrap_or(word);
        let start = name.rmatch_indices('.').nth(1).map_or(0, |(at, _)| at + 1);
        word[start..].to_owned()
    };
    // Two names that differ only further up stay whole.
    let is_unique = |word: &str| sentence.split(' ').all(|it| it == word || cut(it) != cut(word));
    let words =
        sentence.split(' ').map(|word| if is_unique(word) { cut(word) } else { word.into() });
    words.collect::<Vec<_>>().join(" ")
}

fn verb(run_result: CrossReleaseResult) -> &'static str {
    match run_result {
        CrossReleaseResult::Untried => "was not tried",
        CrossReleaseResult::Passes => "passes",
        CrossReleaseResult::Fails(_) => "fails",
        CrossReleaseResult::Broken(_) => "does not compile",
    }
}

/// What became of one test at each later revision.
fn results_of_test(query: &Query<'_>) -> Page {
    let filter = query.release_filter();
    let columns = [
        pair_columns()[1].clone(),
        Column::text("fate"),
        Column::text("repaired"),
        Column::text("cause"),
    ];
    let name = query.wording().test(filter.test.as_deref().unwrap_or_default());
    let mut page =
        Page { if_empty: "This suite has no such test.", ..Page::new(name, Table::of(columns)) }
            .answering(None);
    for pair in (ReleaseFilter { target: None, ..filter.clone() })
        .pairs(query.suite_analysis().tests_by_release())
    {
        let Some(index) =
            pair.release_tests.tests().position(|test| Some(&test.name) == filter.test.as_ref())
        else {
            break;
        };
        let (now, is_target) =
            (pair.cross_run.run_results[index], filter.target == Some(pair.target));
        let repair = if now.is_broken() { pair.repair } else { None };
        if is_target || !pair.is_repetition {
            let why = pair.cross_run.fault(now).map(cause).map(brief);
            push_row!(
                page.table,
                revision(query, pair.target),
                verb(now),
                repair.map(|it| verb(it.run_results[index])),
                why
            );
        }
        if is_target {
            let [source, target] = [pair.source, pair.target].map(|at| label(query, at));
            page.answer = format!("Written for {source}, at {target} it {}.", verb(now));
            quote_fault(&mut page, pair.cross_run, index);
            if let Some(repair) = repair {
                page.lead.say(
                    Tone::Strong,
                    format!("Rewritten, it {}.", verb(repair.run_results[index])),
                );
                quote_fault(&mut page, repair, index);
            }
        }
    }
    page
}

/// Quotes the error of the test with that index above the table, if it has one.
fn quote_fault(page: &mut Page, cross_run: &CrossReleaseRun, index: usize) {
    let run_result = cross_run.run_results[index];
    let Some(fault) = cross_run.fault(run_result) else { return };
    let speaker = if run_result.is_broken() { "Compiler" } else { "Failure" };
    let mut quote = |lead: &str, words: &str| {
        page.lead
            .paragraph()
            .lead(Tone::Selected, format!("{lead:<10}"))
            .text(Tone::Plain, text::cut_end(words, 300));
    };
    quote(speaker, fault.message.as_deref().unwrap_or(template(fault)));
    if let Some(change) = &fault.change {
        quote("Change", change);
    }
}
