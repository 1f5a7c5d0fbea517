//! Which kinds of change cause a suite's selections, and which of those a finer technique spares.

use super::coverage::EMPTY_CASES;
use crate::measure::{self, SelectionsByKind};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::pages::phrases::{by, share};
use crate::report::query::{Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::select::Technique;
use crate::study::Named;
use crate::text;

pub static CHANGE_KINDS: PageSpec = PageSpec::new(
    "change-kinds",
    "the selections that each kind of change causes",
    PageAxes::SERIES,
    change_kinds,
)
.charted()
.shown_as(Screen::Commits, 3, "Causes")
.asking("Which kinds of change select the tests?")
.opening_on(opening::most_selected);

/// The techniques of the query that narrow another, and so can spare selections.
fn narrowing(query: &Query<'_>) -> Vec<Technique> {
    query.techniques.iter().copied().filter(|it| it.coarser().is_some()).collect()
}

fn columns(query: &Query<'_>) -> Vec<Column> {
    let mut columns = vec![
        // The table `changes` has the same values under this name.
        Column::text("category").headed("kind"),
        Column::count("alone", "The selections that only changes of this kind cause."),
        Column::count(
            "shared",
            "The selections that other kinds cause too. The total counts each once.",
        ),
        Column::count(
            "explained",
            "Those that it causes alone, and an even part of each shared one.",
        ),
        Column::percent(
            "explained_pct",
            "Its explained selections / all selections after the first commit.",
        )
        .headed("share")
        .with_bars(),
    ];
    let spared = Column::count(
        "spared",
        "How many of the explained selections the finer technique does without.",
    );
    columns.extend(spared.headed("spared by").for_each_technique(&narrowing(query)));
    columns
}

fn change_kinds(query: &Query<'_>) -> Page {
    let (suite, technique, series) = (query.suite(), query.focus.technique, query.series());
    let mut table = Table::of(columns(query));
    let mut chart = Chart::new(
        Shape::Ranking,
        "kind of change",
        "selections explained",
        UnitOfMeasure::Percent,
    );
    let title = "Selections by the kind of change";
    if !suite.derives(technique) {
        let if_empty =
            "Not recorded: this needs a technique that gives the reasons for its selections.";
        return Page { chart: Some(chart), if_empty, ..Page::new(title, table).answering(None) };
    }
    let is_finer = |other: &Technique| {
        suite.derives(*other)
            && std::iter::successors(other.coarser(), |it| it.coarser()).any(|it| it == technique)
    };
    let finer: Vec<Technique> = narrowing(query).into_iter().filter(is_finer).collect();
    let selecting = series.compared(technique).filter(|(_, counts)| counts.selected.tests > 0);
    let found = SelectionsByKind::of(
        query.project(),
        suite,
        selecting.map(|(position, _)| position),
        &[&[technique], &finer[..]].concat(),
        &query.ignored,
    );
    let spared_cells = |spared: &dyn Fn(usize) -> f64| -> Vec<Cell> {
        narrowing(query)
            .iter()
            .map(|it| finer.iter().position(|other| other == it).map(spared).into())
            .collect()
    };
    let pct = |explained: f64| measure::percent(explained, found.total as f64);

    let mut parts = Vec::from_iter(&found.parts);
    parts.sort_by(|(_, a), (_, b)| b.explained.total_cmp(&a.explained));
    for (kind, part) in &parts {
        let mut name = Cell::from(kind.name());
        name.link = part.largest.map(|(position, _)| Link::commit(position).into());
        let mut cells = vec![
            name,
            part.alone.into(),
            part.shared.into(),
            part.explained.into(),
            pct(part.explained).into(),
        ];
        cells.extend(spared_cells(&|index| part.spared[index]));
        table.push(cells).suite = Some(suite.name.clone());
        chart.add_last(
            &table,
            table.column_index("explained_pct"),
            &MarkLabels { category: kind.name(), ..MarkLabels::default() },
        );
    }
    let (tests, by) = (query.tests_of(query.focus.suite), by(technique));
    let Some((kind, largest)) = parts.first() else {
        let answer = format!("No commit after the first selects any of the {tests} {by}.");
        return Page {
            chart: Some(chart),
            if_empty: "Nothing is selected.",
            ..Page::new(title, table).answering(answer)
        };
    };

    let alone: usize = parts.iter().map(|(_, part)| part.alone).sum();
    let total = Cell::from("total").to(EMPTY_CASES.link());
    let mut cells = vec![
        total,
        alone.into(),
        (found.total - alone).into(),
        found.total.into(),
        pct(found.total as f64).into(),
    ];
    cells.extend(spared_cells(&|index| {
        parts.iter().map(|(_, part)| part.spared[index]).sum::<f64>().round()
    }));
    table.push(cells).is_summary = true;
    let answer = format!(
        "The largest cause is \"{}\", with {} of the {} of {tests} {by}.",
        kind.name(),
        pct(largest.explained).map(share).unwrap_or_default(),
        text::count(found.total, "selection"),
    );
    let mut page = Page::new(title, table).answering(answer);
    page.explain(
        "A selection that several kinds cause is shared evenly, so the parts add up to the total."
            .into(),
    );
    Page { chart: Some(chart), is_chart_first: true, ..page }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::pages::tests::{numbers, on};
    use crate::store::tests::frozen_demo;

    #[test]
    fn the_kinds_add_up_to_the_selections_and_to_what_a_finer_technique_spares() {
        on(&frozen_demo(), |query| {
            let table = CHANGE_KINDS.page(&query).table;
            let selections = |technique| query.series().selections(technique).unwrap() as f64;
            let spared = selections(Technique::FILE) - selections(Technique::METHOD);
            for (name, expected) in
                [("explained", selections(Technique::FILE)), ("method_spared", spared)]
            {
                let mut parts = numbers(&table, name);
                assert_eq!(parts.pop(), Some(expected));
                assert!(parts.len() > 5 && (parts.iter().sum::<f64>() - expected).abs() < 1e-9);
            }
        });
    }
}
