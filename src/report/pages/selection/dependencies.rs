//! From tests to what they use and back, at the last commit or at one that is named.

use std::collections::BTreeMap;

use super::history::TEST_HISTORY;
use crate::measure::{self, CodeLocation, TestTotal, percent};
use crate::report::page::{Page, PageArgument, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::pages::phrases::{by, first_row, share};
use crate::report::query::{Detail, Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::Column;
use crate::report::table::{Cell, Table, push_row};
use crate::select::Technique;
use crate::study::{DependencyKind, Name, Named};
use crate::text;

pub static BY_TEST: PageSpec = PageSpec::new(
    "test-dependencies",
    "each test's number of dependencies",
    PageAxes::SERIES,
    by_test,
)
.shown_as(Screen::Dependencies, 2, "Tests")
.asking("Which tests use the most code?")
.opening_on(opening::most_dependencies);
pub static FILES: PageSpec = PageSpec::new(
    "files",
    "what a change to each class, resource or library would select",
    PageAxes::SUITE,
    files,
)
.shown_as(Screen::Dependencies, 3, "Classes")
.asking("Which code do the most tests use?")
.opening_on(opening::most_dependencies);
pub static METHODS: PageSpec =
    PageSpec::new("methods", "what a change to each method would select", PageAxes::SUITE, methods)
        .asking("Which methods do the most tests run?")
        .opening_on(opening::most_dependencies);
pub static LIBRARIES: PageSpec =
    PageSpec::new("libraries", "the tests that use each library", PageAxes::SUITE, libraries)
        .asking("Which libraries do the tests use?")
        .opening_on(opening::most_dependencies);
pub static USES: PageSpec = PageSpec::new("uses", "what a test depends on", PageAxes::SUITE, uses)
    .taking_argument(PageArgument::Test)
    .taking_commit()
    .asking("What does this test use?");
pub static USERS: PageSpec = PageSpec::new(
    "users",
    "the tests that a change to a file or method would select",
    PageAxes::SUITE,
    users,
)
.taking_argument(PageArgument::CodeLocation)
.taking_commit()
.asking("Which tests would a change here select?");

pub const NO_RECORDS: &str =
    "Not recorded: no test of this suite has such a record at the last commit that builds.";

/// A cell with the name of a test, which leads to that page about it.
pub fn linked_test_cell(query: &Query<'_>, test: &Name, spec: &'static PageSpec) -> Cell {
    query.test_cell(test).to(spec.link().about(Detail::Test(test.clone())))
}

/// A cell with the name of a dependency or method, which leads to that page about it.
pub fn linked_location_cell(
    query: &Query<'_>,
    location: &CodeLocation,
    spec: &'static PageSpec,
) -> Cell {
    query.location_cell(location).to(spec.link().about(Detail::CodeLocation(location.clone())))
}

/// Makes a link from a page about one commit stay at that commit.
fn at_same_commit(query: &Query<'_>, mut cell: Cell) -> Cell {
    if let (Some(link), Some(position)) = (&mut cell.link, query.detail.position()) {
        link.detail = link.detail.at(position);
    }
    cell
}

/// "the last commit", or "commit 12".
fn commit_shown(query: &Query<'_>) -> String {
    match query.last() {
        Some(position) if query.detail.position().is_some() => {
            format!("commit {}", position.number())
        }
        _ => "the last commit".into(),
    }
}

/// Names the commit in the title, unless it is simply the last.
fn title_at(query: &Query<'_>, title: String) -> String {
    match query.detail.position() {
        Some(asked) => format!("{title} at commit {}", query.last().unwrap_or(asked).number()),
        None => title,
    }
}

/// The number of those tests, and their time at the last commit.
pub fn total_of(query: &Query<'_>, tests: &[Name]) -> TestTotal {
    let durations = tests.iter().map(|test| query.last_run(test).and_then(|run| run.duration_ms));
    durations.map(TestTotal::one).fold(TestTotal::NONE, TestTotal::plus)
}

fn by_test(query: &Query<'_>) -> Page {
    let nouns = query.wording().nouns();
    let mut table = Table::of([
        Column::text("test"),
        Column::count(
            "classes",
            "The project's classes or source files that the test used, its own included.",
        )
        .headed(nouns.units),
        Column::count("methods", "The project's methods that the test ran, overloads as one.")
            .headed(nouns.members),
        Column::count(
            "libraries",
            "The jars or packages that the test used, the test framework aside.",
        )
        .headed("libs"),
    ]);
    let technique = query.focus.technique;
    let ranked = table.column_index(if technique.counts_methods() { "methods" } else { "classes" });
    let mut title = "Dependencies of each test".to_owned();
    table.columns[ranked].has_bars = true;
    let mut wanted = 0..=usize::MAX;
    if let Detail::Between(bin) = &query.detail {
        title = format!(
            "Tests with {} to {} {}",
            bin.start(),
            bin.end(),
            table.columns[ranked].label()
        );
        wanted = bin.clone();
    }
    let dependency_counts = query.suite_analysis().dependency_counts(&query.ignored);
    for counts in dependency_counts
        .iter()
        .filter(|counts| wanted.contains(&counts.of(technique).unwrap_or(0)))
    {
        push_row!(
            table,
            linked_test_cell(query, &counts.test, &USES),
            counts.classes,
            counts.methods,
            (!query.suite().is_of_line_coverage()).then_some(counts.libraries.len())
        );
    }
    table.rank_by(ranked);
    let if_empty = if dependency_counts.is_empty() { NO_RECORDS } else { "No test has so many." };
    let answer = match first_row(&table, &table.columns[ranked].name) {
        Some((test, most)) => {
            let noun = if technique.counts_methods() { nouns.member } else { nouns.unit };
            let (tests, most) =
                (query.tests_of(query.focus.suite), text::count(most as usize, noun));
            let which = if table.rows.len() < dependency_counts.len() { "these" } else { "the" };
            Some(format!(
                "Of {which} {} {tests}, none uses more than {most}, as the test {test} does.",
                table.rows.len()
            ))
        }
        None if table.rows.is_empty() && !dependency_counts.is_empty() => Some(if_empty.into()),
        None => None,
    };
    Page { previews: vec![0], if_empty, ..Page::new(title, table).answering(answer) }
}

/// The location whose users the technique would select for a change here: under `file`, the whole
/// unit.
fn as_seen_by(technique: Technique, location: &CodeLocation) -> CodeLocation {
    if technique == Technique::FILE {
        CodeLocation::whole(&location.dependency)
    } else {
        location.clone()
    }
}

/// Whether a developer would think of it as a file to change.
fn is_tangible(query: &Query<'_>, location: &CodeLocation) -> bool {
    let state = || query.suite().states.get(query.last()?, &location.dependency);
    match location.dependency.kind {
        DependencyKind::Setting
        | DependencyKind::CodeFolder
        | DependencyKind::TestCode
        | DependencyKind::Declarations => false,
        kind if kind.is_detail() => false,
        _ => state().is_none_or(|state| state.digest.is_some()),
    }
}

fn files(query: &Query<'_>) -> Page {
    users_of_each(query, "What a change to a file would select", |location| {
        location.member.is_none()
    })
}

/// All methods, or those of the class that the detail names.
fn methods(query: &Query<'_>) -> Page {
    let unit = query.detail.location().map(|location| &location.dependency);
    let of_unit = unit.map(|unit| format!(" of {}", query.wording().dependency(unit)));
    let title = format!("What a change to a method{} would select", of_unit.unwrap_or_default());
    let mut page = users_of_each(query, &title, |location| {
        location.member.is_some() && unit.is_none_or(|unit| *unit == location.dependency)
    });
    if unit.is_some() && page.table.rows.is_empty() {
        page.if_empty = "No test of this suite runs any of its methods.";
        page.answer = page.if_empty.into();
    }
    page
}

fn libraries(query: &Query<'_>) -> Page {
    let mut page = users_of_each(query, "Libraries", |location| {
        location.dependency.kind == DependencyKind::Library
    });
    if page.table.rows.is_empty() && query.suite().imported_from().is_none() {
        page.if_empty = "No test uses a library other than the test framework.";
        page.answer = page.if_empty.into();
    }
    page
}

/// A row for each `wanted` location, with the tests that a change to it would select.
fn users_of_each(query: &Query<'_>, title: &str, wanted: impl Fn(&CodeLocation) -> bool) -> Page {
    let (users, all) =
        (query.users(), query.suite_analysis().dependency_counts(&query.ignored).len());
    let mut table = Table::of([
        Column::text("dependency"),
        Column::count(
            "tests",
            "The tests that used it at the last commit, and that a change to it would select.",
        ),
        Column::percent("tests_pct", "Those tests / the suite's tests that have a record.")
            .headed("share")
            .with_bars(),
        Column::time("time_ms", "The latest durations of those tests, summed."),
        Column::text("kind"),
    ]);
    for location in users
        .locations()
        .filter(|location| all > 0 && wanted(location) && is_tangible(query, location))
    {
        let TestTotal { tests, time_ms } = users.amount(location);
        let share = percent(tests as f64, all as f64);
        let mut kind = Cell::from(query.wording().kind_of(location));
        let is_unit = location.member.is_none() && location.dependency.kind == DependencyKind::Unit;
        if is_unit && query.suite().knows_methods() {
            kind = kind.to(METHODS.link().about(Detail::CodeLocation(location.clone())));
        }
        push_row!(
            table,
            linked_location_cell(query, location, &USERS),
            tests,
            share,
            time_ms,
            kind
        );
    }
    table.rank_by(table.column_index("tests"));
    let answer = first_row(&table, "tests_pct").map(|(name, most)| {
        let tests = query.tests_of(query.focus.suite);
        format!(
            "None is used more widely than {name}: a change to it would select {} of the {tests}.",
            share(most)
        )
    });
    Page { previews: vec![0], if_empty: NO_RECORDS, ..Page::new(title, table).answering(answer) }
}

fn uses(query: &Query<'_>) -> Page {
    let Some(test) = query.detail.test() else { return Page::default() };
    let mut table = Table::of([
        Column::text("dependency"),
        Column::text("kind"),
        Column::count("tests", "All the suite's tests that use it."),
        Column::text("cause"),
    ]);
    let users = query.users();
    let mut all = Vec::new();
    if let Some(last) = query.last()
        && let Some(trace) = query.last_run(test).and_then(|run| run.trace())
    {
        all = measure::uses(query.project().program(last), &trace, &query.ignored);
    }
    all.sort_by_key(|(location, _)| (!is_tangible(query, location), location.member.is_some()));
    let mut kinds: BTreeMap<&str, usize> = BTreeMap::new();
    for (location, cause) in &all {
        let kind = query.wording().kind_of(location);
        let is_absent = kind == "resource" && !is_tangible(query, location);
        let count = kinds.entry(kind).or_default();
        if !is_absent {
            *count += 1;
        }
        push_row!(
            table,
            at_same_commit(query, linked_location_cell(query, location, &USERS)),
            if is_absent { "absent" } else { kind },
            users.tests(location).len(),
            cause.name()
        );
    }
    let page =
        Page::new(title_at(query, format!("What {} uses", query.wording().test(test))), table);
    // An import need not know of every kind.
    let is_known =
        |kind: &&str| kinds.contains_key(kind) || query.suite().imported_from().is_none();
    let nouns = query.wording().nouns();
    let counted = [nouns.unit, nouns.member, "resource", "library"].into_iter().filter(is_known);
    let counted: Vec<String> =
        counted.map(|kind| text::count(kinds.get(kind).copied().unwrap_or(0), kind)).collect();
    let answer = (!all.is_empty())
        .then(|| format!("At {} it uses {}.", commit_shown(query), text::enumerate(&counted)));
    let if_empty = "This suite has no record of that test at that commit.";
    Page { if_empty, ..page.answering(answer) }
}

fn users(query: &Query<'_>) -> Page {
    let Some(location) = query.detail.location() else { return Page::default() };
    let users = query.users();
    // Which tests a finer technique would select depends on the change.
    let is_class = location.member.is_none() && location.dependency.kind == DependencyKind::Unit;
    let has_methods = query.suite().knows_methods();
    let techniques = &if is_class || !has_methods {
        vec![Technique::FILE]
    } else {
        query.with_whole_methods().techniques
    };
    let flags = techniques.iter().map(Column::flag);
    let time = Column::time("duration_ms", "How long the test last ran.").headed("time");
    let mut table = Table::of([Column::text("test")].into_iter().chain(flags).chain([time]));
    let entering: Vec<&Name> = users.tests(location).map(|(test, _)| test).collect();
    let is_selected = |test: &Name, technique: Technique| {
        technique == Technique::FILE || entering.binary_search(&test).is_ok()
    };
    let mut tests: Vec<_> = users.tests(&as_seen_by(Technique::FILE, location)).collect();
    tests.sort_by_cached_key(|(test, _)| !is_selected(test, Technique::METHOD));
    for (test, duration_ms) in &tests {
        let flags = techniques.iter().map(|technique| is_selected(test, *technique).into());
        let time = Cell::from(*duration_ms);
        let time = time.to(Link { detail: Detail::Test(test.clone()), ..TEST_HISTORY.link() });
        table.push(
            [at_same_commit(query, linked_test_cell(query, test, &USES))]
                .into_iter()
                .chain(flags)
                .chain([time]),
        );
    }
    let page = Page::new(
        title_at(query, format!("Tests of {}", query.wording().location(location))),
        table,
    );
    let each = techniques.iter().map(|&technique| {
        let TestTotal { tests, time_ms } = users.amount(&as_seen_by(technique, location));
        let time = time_ms.map(|ms| format!(" ({})", text::duration(ms))).unwrap_or_default();
        format!("{}{time} {}", text::count(tests, "test"), by(technique))
    });
    let selected = if tests.is_empty() {
        "no test".into()
    } else {
        text::enumerate(&each.collect::<Vec<_>>())
    };
    let has_records = query.last().is_some() && query.suite().granularity.is_some();
    let answer = has_records.then(|| format!("A change here would select {selected}."));
    let if_empty =
        if has_records { "No test of this suite uses it at that commit." } else { NO_RECORDS };
    Page { if_empty, ..page.answering(answer) }
}
