//! What the finer techniques spare of each suite.

use super::extra_selections::SURPLUS;
use crate::report::analysis::SuiteIndex;
use crate::report::chart::{Chart, HIGHER_IS_BETTER, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::measures::{SELECTIONS, of_ratio};
use crate::report::pages::opening;
use crate::report::pages::phrases::{by, extremes, share};
use crate::report::query::{Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::report::terms::DependsOn;
use crate::select::Technique;

pub static SAVINGS: PageSpec = PageSpec::new(
    "savings",
    "what finer techniques spare of each suite",
    PageAxes::PROJECT,
    savings,
)
.asking("How much does a finer technique save?")
.opening_on(opening::most_selected_project)
.charted()
.depending_on(DependsOn::RatioAndCauses)
.shown_as(Screen::Compare, 3, "Savings");

/// A saving is the share of the coarsest technique's selections that a finer one does without.
pub struct Saving {
    pub suite: SuiteIndex,
    pub technique: Technique,
    pub spared_pct: f64,
}

/// The project's largest saving, which may be none at all. Among equals, the first suite and the
/// coarsest technique win.
pub fn largest_saving(query: &Query<'_>) -> Option<Saving> {
    let (&coarsest, finer) = query.own_techniques().split_first()?;
    let mut savings = Vec::new();
    for suite in query.own_suites() {
        for &technique in finer {
            if let Some(spared_pct) = query.comparable_series(suite).spared_pct(coarsest, technique)
            {
                savings.push((suite, technique, spared_pct));
            }
        }
    }
    let (_, (suite, technique, spared_pct)) = extremes(savings, |(.., spared_pct)| spared_pct)?;
    Some(Saving { suite, technique, spared_pct })
}

impl Saving {
    pub fn describe(&self, query: &Query<'_>) -> String {
        let (coarse, fine) = (by(query.own_techniques()[0]), by(self.technique));
        if self.spared_pct <= 0.0 {
            return format!("No other technique selects fewer tests than selection {coarse}.");
        }
        let (tests, spared) = (query.tests_of(self.suite), share(self.spared_pct));
        let most = if query.own_suites().len() > 1 { " most" } else { "" };
        format!("The {tests} gain{most}: {spared} fewer of them must run {fine} than {coarse}.")
    }
}

fn savings(query: &Query<'_>) -> Page {
    let (measure, all) = (of_ratio(query.ratio()), &query.techniques[..]);
    let (coarse, finer) = (all[0], &all[1..]);
    let meaning = "The coarsest technique's selections that this one does without / all of them, after the first commit.";
    let spared = Column::percent("spared_pct", meaning).with_bars().headed("spared by");
    let mut table = Table::new(&["suite"]);
    for (column, techniques) in
        [(spared, finer), (SELECTIONS.column(), all), (measure.column(), all)]
    {
        table.columns.extend(column.for_each_technique(techniques));
    }

    // A single technique spares nothing, so its chart shows what it selects.
    let (charted, figure, y_label, direction) = if finer.is_empty() {
        (all, measure.name, measure.heading.to_owned(), LOWER_IS_BETTER)
    } else {
        (finer, "spared_pct", format!("fewer tests than {}", by(coarse)), HIGHER_IS_BETTER)
    };
    let mut chart = Chart::new(Shape::Bars, "suite", &y_label, UnitOfMeasure::Percent)
        .with_direction(direction)
        .shaded();
    for suite in query.own_suites() {
        let name = query.suite_name(suite);
        let mut cells = vec![Cell::from(name)];
        for &fine in finer {
            let pair = SURPLUS.link().suite(suite).technique(coarse);
            let spared = query.comparable_series(suite).spared_pct(coarse, fine);
            cells.push(Cell::from(spared).to(Link { compared_with_technique: Some(fine), ..pair }));
        }
        for shown in [&SELECTIONS, measure] {
            for &technique in all {
                let link = shown.link().suite(suite).technique(technique);
                cells.push(shown.cell(&query.with(suite, technique)).to(link));
            }
        }
        table.push(cells).suite = Some(name.into());

        let category = &query.suite_label(suite);
        for technique in charted {
            let series = technique.name();
            let column = table.column_index(&format!("{series}_{figure}"));
            chart.add_last(&table, column, &MarkLabels { panel: "", category, series });
        }
    }
    let answer = match largest_saving(query) {
        Some(saving) => saving.describe(query),
        None => "This needs two techniques, and a commit at which the first selects a test.".into(),
    };
    let mut page = Page::new("What a finer technique spares", table).answering(answer);
    page.explain_grain(query);
    Page { chart: Some(chart), is_chart_first: !finer.is_empty(), ..page }
}
