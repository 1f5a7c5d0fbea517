//! The map of the groups by the code that they use.

use std::sync::Arc;

use super::Grouping;
use super::lists::page_of_groups;
use crate::measure::Likeness;
use crate::report::chart::code_map::{CodeMap, MapClass, MapRow};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::query::Query;
use crate::report::screen::Screen;
use crate::report::table::column::UnitOfMeasure;
use crate::study::{DependencyKind, GeneratorKind, Language, UnitId};

pub static MAP: PageSpec = PageSpec::new(
    "group-map",
    "the groups of similar tests, by the code that they use",
    PageAxes::SUITE,
    map,
)
.asking("Which tests use the same code?")
.charted()
.grouping_at(Likeness::USUAL)
.opening_on(interest)
.shown_as(Screen::Clusters, 1, "Map");

/// With so many tests and so many classes a map is full, and more add nothing to see.
const ENOUGH_TESTS: usize = 500;
const ENOUGH_CLASSES: usize = 50;

/// A map says most about a real suite with many tests over many classes. Search-based tests are written
/// for one class each, so their groups are clearer than those of tests that call whatever they can.
pub(super) fn interest(query: &Query<'_>) -> usize {
    let suite = query.suite();
    if suite.granularity.is_none() {
        return 0;
    }
    let classes = suite.tests.dependencies().filter(|it| it.kind == DependencyKind::Unit);
    let size = suite.tests.names().len().min(ENOUGH_TESTS) * classes.take(ENOUGH_CLASSES).count();
    if query.project().is_for_teaching {
        size.min(1)
    } else if suite.generator() == Some(GeneratorKind::Random) {
        size
    } else {
        2 * size
    }
}

fn map(query: &Query<'_>) -> Page {
    let grouping = Grouping::of(query, &MAP);
    let order = grouping.hierarchy.order(grouping.likeness);
    let page = page_of_groups(query, &grouping, order.iter().copied());

    let mut classes = Vec::new();
    for class in &grouping.hierarchy.classes {
        let package = package_of(&query.project().language, class).to_owned();
        classes.push(MapClass { name: query.wording().unit(class), package });
    }
    let nouns = query.wording().nouns();
    let mut chart = Chart::new(Shape::Map, nouns.units, "tests", UnitOfMeasure::Count);
    let mut rows = Vec::with_capacity(order.len());
    for (row, group) in order.iter().map(|index| &grouping.groups[*index]).enumerate() {
        chart.add(&page.table, row, page.table.column_index("tests"), &MarkLabels::default());
        rows.push(MapRow {
            name: group.name.clone(),
            tests: group.members.len(),
            uses: group
                .has_record()
                .then(|| group.uses.iter().map(|it| (it.class, it.tests)).collect()),
        });
    }
    chart.map = Some(Arc::new(CodeMap::new(rows, classes, nouns.unit)));
    Page { chart: Some(chart), is_chart_first: true, ..page }
}

/// The package of a class, or the folder of a file. It is empty at the top.
fn package_of<'n>(language: &Language, class: &'n str) -> &'n str {
    let name = UnitId::of(class).name;
    let separator = if language.has_files_as_units() || name.contains('/') { '/' } else { '.' };
    name.rsplit_once(separator).map_or("", |(package, _)| package)
}
