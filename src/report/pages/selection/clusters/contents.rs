//! What one group holds, or each of them: its tests, the classes that they use, and all that they share.

use super::super::dependencies::{NO_RECORDS, USERS, USES, linked_location_cell, linked_test_cell};
use super::{Grouping, MAX_NAME_WIDTH, number_column};
use crate::measure::{CodeLocation, Group, Likeness, percent};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::query::{Detail, Query};
use crate::report::table::column::Column;
use crate::report::table::{Cell, Table};
use crate::report::terms::DependsOn;
use crate::study::{Dependency, DependencyKind};
use crate::text;

pub static MEMBERS: PageSpec =
    PageSpec::new("cluster-members", "the tests of each cluster", PageAxes::SUITE, members)
        .asking("Which tests belong together, and why?")
        .grouping_at(Likeness::EQUAL)
        .depending_on(DependsOn::Neither);
pub static SHARED: PageSpec = PageSpec::new(
    "cluster-dependencies",
    "what the tests of each cluster share",
    PageAxes::SUITE,
    shared,
)
.asking("What do all tests of a group depend on?")
.grouping_at(Likeness::EQUAL)
.depending_on(DependsOn::Neither);
pub static CODE: PageSpec = PageSpec::new(
    "group-classes",
    "how many tests of each group use each class",
    PageAxes::SUITE,
    code,
)
.asking("Which code do the tests of a group use?")
.grouping_at(Likeness::USUAL)
.depending_on(DependsOn::Neither);

/// A sentence names so many of the classes that a group shares.
const MAX_NAMED_CLASSES: usize = 3;

/// The rows of the group that is asked about, or of all groups, which then need their number in each row.
fn chosen(
    query: &Query<'_>,
    grouping: &Grouping<'_>,
    title: &str,
    columns: Vec<Column>,
    rows: impl Fn(&Group) -> Vec<Vec<Cell>>,
) -> Page {
    let alike = format!("at {}% alike", grouping.likeness.percent());
    if let Detail::GroupOf(test) = &query.detail {
        let mut table = Table::of(columns);
        let Some(group) = grouping.group_of(test) else {
            let answer = format!("This suite has no test {}.", query.wording().test(test));
            return Page { answer, ..Page::new(format!("{title} a group"), table) };
        };
        for cells in rows(group) {
            table.push(cells);
        }
        let page = Page::new(format!("{title} {}, {alike}", group.name), table);
        return Page { answer: describe(query, grouping, group), ..page };
    }
    let mut table = Table::of([number_column()].into_iter().chain(columns));
    for (index, group) in grouping.groups.iter().enumerate() {
        for cells in rows(group) {
            table.push([Cell::from(index + 1)].into_iter().chain(cells));
        }
    }
    let page = Page::new(format!("{title} each group, {alike}"), table);
    Page { answer: grouping.summary(None), if_empty: NO_RECORDS, ..page }
}

/// Says what all tests of the group use, and how far that sets them apart.
fn describe(query: &Query<'_>, grouping: &Grouping<'_>, group: &Group) -> String {
    let name = |class| text::cut_end(&grouping.class(query, class), MAX_NAME_WIDTH).into_owned();
    if !group.has_record() {
        return "This test stands alone, as it is not recorded what it uses.".into();
    }
    let shared: Vec<_> = group.shared_classes().collect();
    let (size, unit) = (group.members.len(), query.wording().nouns().unit);
    let Some(main) = shared.first() else {
        return match size {
            1 => format!("This test uses no {unit} under test."),
            _ => format!("No {unit} under test is used by all of these {size} tests."),
        };
    };
    let subject = match size {
        1 => "This test uses".into(),
        2 => "Both tests use".into(),
        _ => format!("All {size} tests use"),
    };
    let classes =
        text::enumerate_some(shared.iter().map(|used| name(used.class)), MAX_NAMED_CLASSES);
    let others = match main.other_tests {
        0 => "No other test uses".to_owned(),
        1 => "One other test uses".to_owned(),
        others => format!("{others} other tests use"),
    };
    format!("{subject} {classes}. {others} {}.", name(main.class))
}

fn members(query: &Query<'_>) -> Page {
    let grouping = Grouping::of(query, &MEMBERS);
    let mut columns = vec![
        Column::text("test"),
        Column::time("duration_ms", "How long the test last ran.").headed("time"),
    ];
    let is_of_one_group = matches!(query.detail, Detail::GroupOf(_));
    if is_of_one_group {
        let meaning = "The classes or files under test that any test of the group uses.";
        let heading = format!("group's {}", query.wording().nouns().units);
        columns.push(Column::count("classes", meaning).headed(&heading));
    }
    let mut page = chosen(query, &grouping, "Tests of", columns, |group| {
        let mut rows = Vec::new();
        for test in group.members.iter().map(|member| &grouping.hierarchy.tests[*member]) {
            let duration = query.last_run(test).and_then(|run| run.duration_ms);
            let cells = rows.push_mut(vec![linked_test_cell(query, test, &USES), duration.into()]);
            if is_of_one_group {
                let classes = group.has_record().then_some(group.uses.len());
                cells.push(Cell::from(classes).to(grouping.link(&CODE, group)));
            }
        }
        rows
    });
    if is_of_one_group {
        page.previews = vec![page.table.column_index("classes")];
    }
    page
}

fn shared(query: &Query<'_>) -> Page {
    let all: Vec<&Dependency> = query.suite().tests.dependencies().collect();
    let columns = vec![Column::text("dependency"), Column::text("kind")];
    chosen(query, &Grouping::of(query, &SHARED), "Shared by", columns, |group| {
        let keys = group.shared_dependencies.iter().flatten();
        let mut dependencies: Vec<&Dependency> = keys.map(|key| all[*key as usize]).collect();
        dependencies.sort_unstable();
        let mut rows = Vec::new();
        for location in dependencies.into_iter().map(CodeLocation::whole) {
            let kind = query.wording().kind_of(&location);
            rows.push(vec![linked_location_cell(query, &location, &USERS), kind.into()]);
        }
        rows
    })
}

fn code(query: &Query<'_>) -> Page {
    let grouping = Grouping::of(query, &CODE);
    let columns = vec![
        Column::text("class").headed(query.wording().nouns().unit),
        Column::percent("tests_pct", "The group's tests that use it / all the group's tests.")
            .headed("used by"),
        Column::count("other_tests", "The tests outside the group that use it.").headed("others"),
    ];
    chosen(query, &grouping, "Code of", columns, |group| {
        let mut rows = Vec::new();
        for used in &group.uses {
            let class = grouping.hierarchy.classes[used.class as usize].clone();
            let location = CodeLocation::whole(&Dependency::global(DependencyKind::Unit, class));
            rows.push(vec![
                linked_location_cell(query, &location, &USERS),
                percent(used.tests.into(), group.members.len() as f64).into(),
                used.other_tests.into(),
            ]);
        }
        rows
    })
}
