//! Tables laid out as in Dini et al. (2016): a row for each project, and their average.

use std::ops::Range;

use super::average::AcrossProjects;
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::measure::{Measure, MeasureKey};
use crate::report::page::Page;
use crate::report::pages::measures::CLUSTER_RATIO;
use crate::report::prose::Tone;
use crate::report::published;
use crate::report::query::Query;
use crate::report::table::column::Column;
use crate::report::table::{Cell, Table, Value};
use crate::select::Technique;

/// The row of the averages that the paper printed, which are over all its projects.
pub const PRINTED_AVERAGE: &str = "printed average";

/// The summary is how the last row sums the projects up.
#[derive(Clone, Copy, PartialEq)]
pub enum Summary {
    Average,
    Total,
}

/// This says what stands in a column's group, and what in its heading.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnHeadings {
    TechniqueAndSuite,
    SuiteAndMeasure,
    Suite,
}

/// A pivot describes a table with a row for each project and a column for each measure key.
pub struct Pivot {
    pub title: String,
    pub measure_keys: Vec<MeasureKey>,
    pub headings: ColumnHeadings,
    /// Whether each technique has a block of rows, in which it stands for that of the measure keys.
    pub is_by_technique: bool,
    pub summary: Summary,
    /// The measures that the chart shows. There is at least one.
    pub charted: Vec<&'static Measure>,
    pub y_label: &'static str,
    pub if_empty: &'static str,
    /// Writes the page's answer from the figures.
    pub answer: fn(&Query<'_>, &AcrossProjects) -> Option<String>,
}

/// A pivot row holds the figures of a project or a summary, until the empty columns are dropped.
struct PivotRow {
    /// The technique of its block, if the table has blocks.
    technique: Option<Technique>,
    name: String,
    is_published: bool,
    is_summary: bool,
    /// How many projects it rests on.
    projects: usize,
    cells: Vec<Cell>,
}

impl PivotRow {
    /// Its figures, with the cells that name it before them and the number of projects after.
    fn all_cells(&self, query: &Query<'_>, has_summary: bool) -> Vec<Cell> {
        let mut cells: Vec<Cell> = Vec::new();
        if let Some(technique) = self.technique {
            cells.push(technique.name().into());
        }
        cells.push(self.name.as_str().into());
        if query.shows_published {
            let source = if self.is_published { "published" } else { query.origin(&self.name) };
            cells.push(source.into());
        }
        cells.extend(self.cells.iter().cloned());
        if has_summary {
            cells.push(self.projects.into());
        }
        cells
    }
}

fn has_value(cell: &Cell) -> bool {
    cell.value != Value::Unknown
}

impl Summary {
    fn name(self) -> &'static str {
        match self {
            Self::Average => published::AVERAGE,
            Self::Total => "total",
        }
    }
}

impl Pivot {
    /// Measures every project, and makes the table and the chart of what is not empty.
    pub fn page(mut self, query: &Query<'_>) -> Page {
        let blocks: Vec<Option<Technique>> = if self.is_by_technique {
            query.techniques.iter().copied().map(Some).collect()
        } else {
            vec![None]
        };
        // All blocks are measured together, so that their averages rest on the same projects.
        let mut measure_keys = Vec::new();
        for technique in &blocks {
            for key in &self.measure_keys {
                measure_keys
                    .push(MeasureKey { technique: technique.or(key.technique), ..key.clone() });
            }
        }
        let mut figures = AcrossProjects::measure(query, measure_keys);
        let with_figures = figures.rows.iter().filter(|row| row.cells.iter().any(has_value));
        let has_summary = with_figures.count() > 1 && figures.counted().next().is_some();

        let mut rows = Vec::new();
        for (index, technique) in blocks.into_iter().enumerate() {
            let block = index * self.measure_keys.len()..(index + 1) * self.measure_keys.len();
            rows.extend(self.rows(query, &figures, block, technique, has_summary));
        }
        self.drop_what_is_empty(&mut rows);

        let (table, chart) = self.table_and_chart(query, &rows, has_summary);
        let mut page =
            Page { chart: Some(chart), if_empty: self.if_empty, ..Page::new(self.title, table) };
        if query.shows_published {
            explain_comparison(&mut page, query, &figures);
        }
        // The figures of a technique, and clusters, count tests. Coverage and sizes do not.
        let counts_tests =
            |key: &MeasureKey| key.technique.is_some() || *key.measure == CLUSTER_RATIO;
        if figures.measure_keys.iter().any(counts_tests) {
            page.explain_grain(query);
        }
        if has_summary {
            page.explain(figures.describe(self.summary.name()));
        }
        figures.count_teaching_if_alone();
        page.answering((self.answer)(query, &figures))
    }

    /// The rows of one block: each measured project with its published counterpart, the other published
    /// projects, and the summaries.
    fn rows(
        &self,
        query: &Query<'_>,
        figures: &AcrossProjects,
        block: Range<usize>,
        technique: Option<Technique>,
        has_summary: bool,
    ) -> Vec<PivotRow> {
        let measured = |name: &str, cells: Vec<Cell>| PivotRow {
            technique,
            name: name.into(),
            is_published: false,
            is_summary: false,
            projects: 1,
            cells,
        };
        let published = |name: &str| {
            let cells = block.clone().map(|key| figures.measure_keys[key].published(name));
            PivotRow { is_published: true, ..measured(name, cells.collect()) }
        };
        let summary = |figure: fn(&AcrossProjects, usize) -> Cell| {
            let cells = block.clone().map(|key| figure(figures, key)).collect();
            let projects = figures.counted().count();
            PivotRow { is_summary: true, projects, ..measured(self.summary.name(), cells) }
        };

        let mut rows = Vec::new();
        // The published projects that no measured one has been set beside so far.
        let mut unpaired: Vec<&str> = Vec::new();
        if query.shows_published {
            unpaired.extend(published::projects());
        }
        for row in &figures.rows {
            rows.push(measured(&row.name, row.cells[block.clone()].to_vec()));
            if let Some(index) = unpaired.iter().position(|name| Some(*name) == row.published_name)
            {
                rows.push(published(unpaired.remove(index)));
            }
        }
        let shows_whole_paper = query.shows_published && !query.analysis.narrowed.projects;
        if shows_whole_paper {
            rows.extend(unpaired.into_iter().map(published));
        }
        if has_summary && self.summary == Summary::Total {
            rows.push(summary(AcrossProjects::total));
        } else if has_summary {
            rows.push(summary(AcrossProjects::average));
            if figures.is_compared_with_paper {
                rows.push(PivotRow {
                    is_published: true,
                    ..summary(AcrossProjects::published_average)
                });
            }
        }
        if shows_whole_paper {
            rows.push(PivotRow {
                name: PRINTED_AVERAGE.into(),
                is_summary: true,
                projects: published::projects().count(),
                ..published(published::AVERAGE)
            });
        }
        rows
    }

    /// Drops each column and each row that has not a single figure.
    fn drop_what_is_empty(&mut self, rows: &mut Vec<PivotRow>) {
        for key in (0..self.measure_keys.len()).rev() {
            if !rows.iter().any(|row| has_value(&row.cells[key])) {
                self.measure_keys.remove(key);
                for row in rows.iter_mut() {
                    row.cells.remove(key);
                }
            }
        }
        rows.retain(|row| row.cells.iter().any(has_value));
    }

    /// The table has the columns that name a row, then one for each measure key, and last the number
    /// of projects if there is a summary.
    fn table_and_chart(
        &self,
        query: &Query<'_>,
        rows: &[PivotRow],
        has_summary: bool,
    ) -> (Table, Chart) {
        let mut table = Table::default();
        if self.is_by_technique {
            table.columns.push(Column::text("technique"));
        }
        table.columns.push(Column::text("project"));
        if query.shows_published {
            table.columns.push(Column::text("source"));
        }
        let first_figure = table.columns.len();
        table.columns.extend(self.measure_keys.iter().map(|key| self.column(key)));
        if has_summary {
            table.columns.push(Column::projects());
        }

        let mut chart = Chart::new(Shape::Bars, "project", self.y_label, self.charted[0].unit);
        // The legend has the order of the columns, whichever suites the first project has.
        for key in &self.measure_keys {
            if self.charted.contains(&key.measure) {
                chart.series_index(&query.suite_labels.of_several(&key.suites()));
            }
        }
        for row in rows {
            let pushed = table.push(row.all_cells(query, has_summary));
            pushed.is_summary = row.is_summary;
            pushed.is_published = row.is_published;
            // A total would dwarf the other bars.
            if row.is_summary && self.summary == Summary::Total {
                continue;
            }
            for (index, (key, cell)) in self.measure_keys.iter().zip(&row.cells).enumerate() {
                // A suite that the project lacks needs no room.
                let exists = cell.link.is_some() || has_value(cell);
                if exists && self.charted.contains(&key.measure) {
                    let panel = self.panel(query, key, row);
                    let series = query.suite_labels.of_several(&key.suites());
                    let labels = MarkLabels { panel: &panel, category: &row.name, series: &series };
                    chart.add_last(&table, first_figure + index, &labels);
                }
            }
        }
        (table, chart)
    }

    fn column(&self, key: &MeasureKey) -> Column {
        let suites = key.suites();
        let name = suites.replace(' ', "_");
        let plain = key.measure.column();
        let mut column = match (self.headings, key.technique) {
            (ColumnHeadings::SuiteAndMeasure, _) if suites.is_empty() => plain,
            (ColumnHeadings::SuiteAndMeasure, _) => plain.under(&name).grouped(&suites),
            (ColumnHeadings::TechniqueAndSuite, Some(technique)) => {
                Column { name, ..plain }.headed(&suites).under(technique.name())
            }
            _ => Column { name, ..plain }.headed(&suites),
        };
        // A pair is no suite, so it has a colour of its own.
        if key.suite.is_some() {
            column.suite = Some(suites);
        }
        column.has_bars = self.charted.contains(&key.measure);
        column
    }

    /// The title of the chart's panel that shows this figure of the row.
    fn panel(&self, query: &Query<'_>, key: &MeasureKey, row: &PivotRow) -> String {
        let mut parts: Vec<String> = Vec::new();
        if let Some(technique) = row.technique.or(key.technique) {
            parts.push(format!("by {}", technique.name()));
        }
        if self.charted.len() > 1 {
            parts.push(key.measure.heading.into());
        }
        if query.shows_published && row.is_published {
            parts.push(format!("published by {}", published::CREDIT));
        } else if query.shows_published {
            parts.push(query.origin("").into());
        }
        parts.join(", ")
    }
}

/// Says whose the published rows are, and on which terms the measured ones stand beside them.
pub fn explain_comparison(page: &mut Page, query: &Query<'_>, figures: &AcrossProjects) {
    let credit = published::CREDIT;
    if !page.table.rows.iter().any(|row| row.is_published) {
        return page.explain(format!("{credit} published no such figures."));
    }
    let mut sentence = format!("Published: {credit}.");
    if query.projects_of_commits().all(|(_, it)| published::published_name(it.project).is_none()) {
        sentence = format!("Published: {credit}, on other projects than these.");
    }
    page.table.notes.push(sentence.clone());
    // A file's notes give the terms in full. A screen has room only for this.
    if figures.measure_keys.iter().any(|key| key.measure.ratio.is_some()) {
        sentence += " Measured to match: ignoring harness, and by the paper's ratio, which can put \
                     suites in another order than the pooled one.";
    } else if figures.measure_keys.iter().any(|key| key.technique.is_some()) {
        sentence += " Measured to match: ignoring harness.";
    }
    page.lead.say(Tone::Quiet, sentence);
}
