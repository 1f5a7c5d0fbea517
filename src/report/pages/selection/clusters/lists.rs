//! The groups as lists: at one likeness, and what each likeness would give.

use super::super::dependencies::{NO_RECORDS, total_of};
use super::{
    CODE, Grouping, MAP, MEMBERS, NOT_RECORDED, SHARED, how_many_more, number_column,
    priced_technique, selections,
};
use crate::measure::{Likeness, percent, spared_pct};
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::prose::Tone;
use crate::report::query::{Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::select::Technique;
use crate::study::Name;
use crate::text;

pub static GROUPS: PageSpec = PageSpec::new(
    "groups",
    "the groups of similar tests, the largest first",
    PageAxes::SUITE,
    groups,
)
.asking("Which are the largest groups of similar tests?")
.grouping_at(Likeness::USUAL)
.opening_on(super::map::interest)
.shown_as(Screen::Clusters, 2, "Groups");
pub static THRESHOLDS: PageSpec = PageSpec::new(
    "group-costs",
    "the groups at each likeness, and the cost of running each whole",
    PageAxes::SUITE,
    thresholds,
)
.asking("What would it cost to run groups whole?")
.charted()
.opening_on(super::map::interest)
.shown_as(Screen::Clusters, 3, "Cost");
pub static CLUSTERS: PageSpec = PageSpec::new(
    "clusters",
    "the sizes of the clusters of equal dependencies",
    PageAxes::SUITE,
    clusters,
)
.asking("How large are the clusters of tests?")
.charted()
.grouping_at(Likeness::EQUAL)
.depending_on(DependsOn::Neither);

/// An answer names the lowest likeness at which whole groups add no more than this to the selections.
const MODEST_EXTRA_PCT: f64 = 10.0;

fn groups(query: &Query<'_>) -> Page {
    let grouping = Grouping::of(query, &GROUPS);
    let mut page = page_of_groups(query, &grouping, 0..grouping.groups.len());
    page.previews = ["cluster", "classes"].map(|name| page.table.column_index(name)).into();
    page
}

/// A page with a row for each group, in that order, and an answer that sums them up.
pub(super) fn page_of_groups(
    query: &Query<'_>,
    grouping: &Grouping<'_>,
    order: impl Iterator<Item = usize>,
) -> Page {
    let units = query.wording().nouns().units;
    let mut table = Table::of([
        number_column(),
        Column::new("name", UnitOfMeasure::None, "The code that sets the group apart from the other tests."),
        Column::count("tests", "The tests of the group.").with_bars(),
        Column::count("classes", "The classes or files under test that any of its tests uses.")
            .headed(units),
        Column::count("shared_classes", "The classes or files under test that all its tests use.")
            .headed("shared"),
        Column::count(
            "extra_selections",
            "Its tests that were not selected at a commit that selected another of them, summed over the commits after the first.",
        )
        .headed("extra runs"),
    ]);
    let (selections, technique) = (selections(query), priced_technique(query));
    let mut all_extra = 0;
    for index in order {
        let group = &grouping.groups[index];
        let extra = selections.extra(technique, &group.members);
        all_extra += extra.unwrap_or(0);
        let if_recorded = |count: usize| Cell::from(group.has_record().then_some(count));
        let row = push_row!(
            table,
            Cell::from(index + 1).to(grouping.link(&MEMBERS, group)),
            group.name.clone(),
            group.members.len(),
            if_recorded(group.uses.len()).to(grouping.link(&CODE, group)),
            if_recorded(group.shared_classes().count()),
            extra,
        );
        row.suite = Some(query.suite_analysis().name.clone());
    }
    let extra_pct =
        selections.total(technique).and_then(|all| percent(all_extra as f64, all as f64));
    let percent = grouping.likeness.percent();
    table.notes.push(if grouping.likeness == Likeness::EQUAL {
        "At 100% alike, the tests of a group have equal dependencies.".into()
    } else {
        format!("At {percent}% alike, at least {percent}% of the {units} that a test uses are used by every test of its group.")
    });
    table.notes.push(format!("Selections are those of the technique {}.", technique.name()));

    let answer = grouping.summary(extra_pct);
    let tests = text::count(grouping.hierarchy.tests.len(), "test");
    let title = format!("{tests} in groups, {percent}% alike");
    Page { answer, if_empty: NO_RECORDS, ..Page::new(title, table) }
}

/// A priced step is a likeness with its number of groups, and what running them whole would add.
struct PricedStep {
    percent: u8,
    groups: usize,
    extra_pct: f64,
}

/// Names the loosest step whose cost is modest, or else the strictest, and then the cost of the next.
fn describe_steps(steps: &[PricedStep], tests: usize, technique: Technique) -> Option<String> {
    let index = steps.iter().rposition(|step| step.extra_pct <= MODEST_EXTRA_PCT).unwrap_or(0);
    let step = steps.get(index)?;
    let mut answer = format!(
        "At {}% alike, {} would run as {}, and {} more would be selected by {}.",
        step.percent,
        text::count(tests, "test"),
        text::count(step.groups, "group"),
        how_many_more(step.extra_pct),
        technique.name(),
    );
    if let Some(next) = steps.get(index + 1) {
        answer += &format!(
            " At {}% alike, {} more would be.",
            next.percent,
            how_many_more(next.extra_pct)
        );
    }
    Some(answer)
}

fn thresholds(query: &Query<'_>) -> Page {
    let (hierarchy, selections) = (query.suite_analysis().hierarchy(), selections(query));
    let techniques = query.own_techniques();
    let extra_column = Column::percent(
        "extra_pct",
        "How many more tests the commits after the first would have selected if a group ran whole whenever one of its tests is selected.",
    );
    let mut table = Table::of([
        Column::count(
            "alike_pct",
            "The least share of a test's classes that its whole group uses, in per cent.",
        )
        .headed("% alike"),
        Column::count(
            "groups",
            "The groups at that likeness. A test that is like no other is one.",
        )
        .with_bars(),
        Column::count("largest", "The tests of the largest group."),
    ]);
    let first_technique_column = table.columns.len();
    table.columns.extend(extra_column.headed("more tests selected").for_each_technique(techniques));

    let priced = priced_technique(query);
    let mut chart = Chart::new(
        Shape::Bars,
        "% alike",
        &format!("more tests selected by {}", priced.name()),
        UnitOfMeasure::Percent,
    )
    .with_direction(LOWER_IS_BETTER);
    let mut steps = Vec::new();
    for likeness in Likeness::steps() {
        let groups = hierarchy.partition(likeness);
        let Some(largest) = groups.first() else { break };
        let extra_pct = |technique| {
            let extra: Option<usize> =
                groups.iter().map(|it| selections.extra(technique, it)).sum();
            percent(extra? as f64, selections.total(technique)? as f64)
        };
        let link = Link { likeness: Some(likeness), ..MAP.link() };
        let mut cells = vec![
            u32::from(likeness.percent()).into(),
            Cell::from(groups.len()).to(link),
            largest.len().into(),
        ];
        cells.extend(techniques.iter().map(|technique| Cell::from(extra_pct(*technique))));
        table.push(cells).suite = Some(query.suite_analysis().name.clone());

        if let Some(nth) = techniques.iter().position(|technique| *technique == priced) {
            let category = likeness.percent().to_string();
            let labels = MarkLabels { category: &category, ..MarkLabels::default() };
            chart.add_last(&table, first_technique_column + nth, &labels);
        }
        if let Some(extra_pct) = extra_pct(priced) {
            steps.push(PricedStep { percent: likeness.percent(), groups: groups.len(), extra_pct });
        }
    }

    let answer = match describe_steps(&steps, hierarchy.tests.len(), priced) {
        Some(answer) => answer,
        None if table.rows.is_empty() => NOT_RECORDED.into(),
        None => "This is not known, as no commit after the first is known to select a test.".into(),
    };
    let page = Page::new("Groups and their cost at each likeness", table);
    Page { answer, chart: Some(chart), if_empty: NO_RECORDS, ..page }
}

fn clusters(query: &Query<'_>) -> Page {
    let mut table = Table::of([
        number_column(),
        Column::count("tests", "The tests of the cluster.").with_bars(),
        Column::percent("tests_pct", "The cluster's tests / the suite's.").headed("share"),
        Column::count(
            "dependencies",
            "The classes, resources, libraries and settings that they share.",
        )
        .headed("shared"),
        Column::time("time_ms", "The latest durations of its tests, summed."),
    ]);
    let grouping = Grouping::of(query, &CLUSTERS);
    let all = &grouping.hierarchy.tests;
    let mut chart = Chart::new(Shape::Columns, "cluster, by size", "tests", UnitOfMeasure::Count);
    for (index, group) in grouping.groups.iter().enumerate() {
        let tests: Vec<Name> = group.members.iter().map(|member| all[*member].clone()).collect();
        let shared = group.shared_dependencies.as_ref().map(Vec::len);
        let row = push_row!(
            table,
            Cell::from(index + 1).to(grouping.link(&MEMBERS, group)),
            tests.len(),
            percent(tests.len() as f64, all.len() as f64),
            Cell::from(shared).to(grouping.link(&SHARED, group)),
            total_of(query, &tests).time_ms,
        );
        row.suite = Some(query.suite_analysis().name.clone());
        let labels = MarkLabels { category: &(index + 1).to_string(), ..MarkLabels::default() };
        chart.add_last(&table, table.column_index("tests"), &labels);
    }
    let mut page = Page {
        answer: grouping.summary(None),
        chart: Some(chart),
        previews: vec![table.column_index("cluster"), table.column_index("dependencies")],
        if_empty: NO_RECORDS,
        ..Page::new("Clusters", table)
    };
    if let Some(spared) = spared_pct(all.len(), grouping.groups.len()) {
        let fewer = text::percent(Some(spared), 0);
        page.lead.say(
            Tone::Quiet,
            format!("Grouped, there would be {fewer} fewer tests to select among."),
        );
    }
    page
}
