//! The share of tests selected, averaged over projects: the last row of the table `ratios`.

use super::dini::{NO_RATIO, main_suites};
use crate::measure::Ratio;
use crate::report::across_projects::average::AcrossProjects;
use crate::report::across_projects::pivot::explain_comparison;
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::measure::MeasureKey;
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::measures::of_ratio;
use crate::report::pages::phrases::by;
use crate::report::prose::Prose;
use crate::report::published::{self, CREDIT};
use crate::report::query::Query;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::report::terms::DependsOn;
use crate::select::Technique;
use crate::text;

pub static HEADLINE: PageSpec = PageSpec {
    is_compared_with_paper,
    ..PageSpec::new(
        "headline",
        "the average share selected, measured and as published",
        PageAxes::STUDY,
        headline,
    )
    .asking("Which suite is selected least, on average?")
    .charted()
    .depending_on(DependsOn::RatioAndCauses)
};

/// The techniques that the paper has figures for.
const PUBLISHED_TECHNIQUES: [Technique; 2] = [Technique::FILE, Technique::METHOD];
/// The column of the first suite.
const FIRST_FIGURE: usize = 2;

/// The paper's figures stand beside a study that has one of its projects. On request they also
/// stand beside any study that has one of its suites.
fn is_compared_with_paper(query: &Query<'_>) -> bool {
    let has_published_project =
        query.projects_of_commits().any(|(_, it)| published::published_name(it.project).is_some());
    let shares_a_suite = || {
        let names = main_suites(&Query { shows_published: false, ..query.clone() });
        names.iter().any(|name| published::FIGURES.iter().any(|figure| figure.suite == *name))
    };
    let has_papers_ratio = query.chosen_ratio.is_none_or(|ratio| ratio == Ratio::Paper);
    has_papers_ratio && (has_published_project || query.shows_published && shares_a_suite())
}

/// A source of figures is the study or the paper. It gets a row for each technique, and a panel of
/// the chart.
struct FigureSource {
    name: &'static str,
    panel: String,
    is_published: bool,
    projects: usize,
    /// Technique by technique, a cell for each suite.
    cells: Vec<Cell>,
}

fn headline(query: &Query<'_>) -> Page {
    let is_compared = is_compared_with_paper(query);
    let query = &Query { shows_published: is_compared, ..query.clone() };
    let (measure, suites) = (of_ratio(query.ratio()), main_suites(query));
    let mut techniques = query.techniques.clone();
    if is_compared && query.has_every_technique() {
        techniques = PUBLISHED_TECHNIQUES.to_vec();
    }
    let mut measure_keys = Vec::new();
    for technique in &techniques {
        measure_keys
            .extend(suites.iter().map(|suite| MeasureKey::new(measure, suite, Some(*technique))));
    }
    let figures = AcrossProjects::measure(query, measure_keys);
    let mut sources = vec![measured(query, &figures)];
    if is_compared {
        sources.push(as_published(&figures));
    }

    let mut table = Table::new(&["source", "technique"]);
    table.columns.extend(suites.iter().map(|suite| Column {
        name: suite.clone(),
        suite: Some(suite.clone()),
        ..measure.column().headed(suite).with_bars()
    }));
    table.columns.push(Column::projects());
    let mut chart = Chart::new(Shape::Bars, "technique", measure.heading, UnitOfMeasure::Percent)
        .with_direction(LOWER_IS_BETTER);
    if query.ratio() != Ratio::Time {
        chart.y_label = "tests selected".into();
    }
    let labels: Vec<String> = suites.iter().map(|suite| query.suite_labels.of(suite)).collect();
    let least = least_selected(&labels, &techniques, &sources[0].cells);
    for source in sources {
        for (technique, cells) in techniques.iter().zip(source.cells.chunks(suites.len().max(1))) {
            if cells.iter().all(|cell| !cell.value.is_known()) {
                continue;
            }
            let keys = [source.name, technique.name()].map(Cell::from);
            let row = keys.into_iter().chain(cells.iter().cloned()).chain([source.projects.into()]);
            table.push(row).is_published = source.is_published;
            for (nth, series) in labels.iter().enumerate() {
                let labels = MarkLabels { panel: &source.panel, category: &by(*technique), series };
                chart.add_last(&table, FIRST_FIGURE + nth, &labels);
            }
        }
    }

    let title = match &figures.rows[..] {
        [only] => format!("Tests selected in {} ({})", only.name, measure.heading),
        _ => format!("Tests selected on average ({})", measure.heading),
    };
    let mut page = Page {
        chart: Some(chart),
        is_chart_first: true,
        if_empty: NO_RATIO,
        ..Page::new(title, table)
    };
    page.note_grain(query);
    if is_compared {
        explain_comparison(&mut page, query, &figures);
    }
    if figures.rows.len() > 1 && figures.counted().next().is_some() {
        page.explain(figures.describe(published::AVERAGE));
    }
    let Some(least) = least else { return page.answering(describe_only_suite(query, &figures)) };
    let mut remark = if query.ratio() == Ratio::Paper {
        ", which skips commits that select nothing"
    } else {
        ""
    };
    let mut contrast = String::new();
    if is_compared {
        // The other screens show the pooled ratio, which may rank the suites the other way round.
        let pooled = figures.measure_keys.iter();
        let pooled =
            pooled.map(|key| MeasureKey { measure: of_ratio(Ratio::Pooled), ..key.clone() });
        let pooled = measured(query, &figures.with_keys(query, pooled.collect()));
        if let Some(other) = least_selected(&labels, &techniques, &pooled.cells)
            && other != least
        {
            contrast = format!(" By the other screens' pooled ratio, {other} are.");
            if least.contains(" and ") || other.contains(" and ") {
                // Several suites leave no room for it in the two lines of an answer.
                remark = "";
            }
        }
        // The answer gives the terms and the panels count the projects, so the chart gets the room.
        page.lead = Prose::default();
    }
    let ratio = measure.heading;
    page.answering(format!("By the {ratio}{remark}, {least} are selected least.{contrast}"))
}

/// The answer where no suite is selected less than another.
fn describe_only_suite(query: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    let is_known = measured(query, figures).cells.iter().any(|cell| cell.value.is_known());
    is_known.then(|| "No suite is selected less than another here.".into())
}

/// The study's averages. A study of one project has none, so that project's own figures stand in
/// their place.
fn measured(query: &Query<'_>, figures: &AcrossProjects) -> FigureSource {
    let (projects, cells) = match &figures.rows[..] {
        [only] => (1, only.cells.clone()),
        _ => {
            let averages =
                (0..figures.measure_keys.len()).map(|measure_key| figures.average(measure_key));
            (figures.counted().count(), averages.collect())
        }
    };
    let name = query.origin("");
    let panel = format!("{}, {}", text::capitalised(name), text::count(projects, "project"));
    FigureSource { name, panel, is_published: false, projects, cells }
}

/// The paper's averages over the same projects as the measured figures, or else as it printed them.
fn as_published(figures: &AcrossProjects) -> FigureSource {
    let measure_keys = 0..figures.measure_keys.len();
    let (projects, which, cells) = if figures.is_compared_with_paper {
        let cells =
            measure_keys.map(|measure_key| figures.published_average(measure_key)).collect();
        (figures.counted().count(), "the same", cells)
    } else {
        let cells = measure_keys
            .map(|measure_key| figures.measure_keys[measure_key].published(published::AVERAGE))
            .collect();
        (published::projects().count(), "its", cells)
    };
    let panel = format!("{CREDIT}, {which} {}", text::count(projects, "project"));
    FigureSource { name: "published", panel, is_published: true, projects, cells }
}

/// Names the suites with the lowest share, such as "manual tests". If the techniques disagree, it
/// says which technique gives which. `None` if no technique tells the suites apart.
fn least_selected(labels: &[String], techniques: &[Technique], cells: &[Cell]) -> Option<String> {
    let mut winners: Vec<(String, Technique)> = Vec::new();
    for (&technique, cells) in techniques.iter().zip(cells.chunks(labels.len().max(1))) {
        let values = || cells.iter().filter_map(|cell| cell.value.number());
        let Some(lowest) = values().reduce(f64::min) else { continue };
        if values().any(|value| value > lowest) {
            let tied = labels.iter().zip(cells).filter(|(_, it)| it.value.number() == Some(lowest));
            let tied: Vec<String> = tied.map(|(label, _)| label.clone()).collect();
            winners.push((text::enumerate(&tied), technique));
        }
    }
    // A finer technique is named only where it gives another suite than the one before.
    winners.dedup_by(|later, earlier| later.0 == earlier.0);
    match &winners[..] {
        [] => None,
        [(suites, _)] => Some(format!("{suites} tests")),
        _ => {
            let parts = winners.iter().map(|(suites, it)| format!("{suites} tests {}", by(*it)));
            Some(text::enumerate(&parts.collect::<Vec<_>>()))
        }
    }
}
