//! Tables laid out as in Dini et al. (2016): a row for each project, and their average.

use std::ops::Range;

use super::average::AcrossProjects;
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::measure::Measure;
use crate::report::measure::MeasureKey;
use crate::report::page::Page;
use crate::report::prose::Tone;
use crate::report::published;
use crate::report::query::Query;
use crate::report::table::column::Column;
use crate::report::table::{Cell, Table, Value};
use crate::select::Technique;

/// The row of the averages that the paper printed, which are over all its projects.
pub const PRINTED_AVERAGE: &str = "printed average";

/// How the last row sums the projects up.
#[derive(Clone, Copy, PartialEq)]
pub enum Summary {
    Average,
    Total,
}

/// What a column's group and heading are.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnHeadings {
    TechniqueAndSuite,
    SuiteAndMeasure,
    Suite,
}

/// The description of a table with a row for each project and a column for each measure key.
pub struct Pivot {
    pub title: String,
    pub measure_keys: Vec<MeasureKey>,
    pub headings: ColumnHeadings,
    /// Whether each technique has a block of rows, in which it stands for that of the measure keys.
    pub is_by_technique: bool,
    pub summary: Summary,
    pub charted: Vec<&'static Measure>,
    pub y_label: &'static str,
    pub if_empty: &'static str,
}

/// A row before it is part of the table.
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
    pub fn page(mut self, query: &Query<'_>) -> Page {
        let blocks: Vec<Option<Technique>> = if self.is_by_technique {
            query.techniques.iter().copied().map(Some).collect()
        } else {
            vec![None]
        };
        // All blocks are measured together, so that their averages rest on the same projects.
        let mut measure_keys = Vec::new();
        for technique in &blocks {
            for measure_key in &self.measure_keys {
                measure_keys.push(MeasureKey {
                    technique: technique.or(measure_key.technique),
                    ..measure_key.clone()
                });
            }
        }
        let figures = AcrossProjects::measure(query, measure_keys);
        let with_figures = figures.rows.iter().filter(|row| row.cells.iter().any(has_value));
        let has_summary = with_figures.count() > 1 && figures.counted().next().is_some();

        let mut lines = Vec::new();
        for (nth, technique) in blocks.into_iter().enumerate() {
            let block = nth * self.measure_keys.len()..(nth + 1) * self.measure_keys.len();
            lines.extend(self.lines(query, &figures, block, technique, has_summary));
        }
        self.drop_what_is_empty(&mut lines);

        let (table, chart) = self.table_and_chart(query, &lines, has_summary);
        let mut page =
            Page { chart: Some(chart), if_empty: self.if_empty, ..Page::new(self.title, table) };
        if query.shows_published {
            explain_comparison(&mut page, query, &figures);
        }
        if has_summary {
            page.explain(figures.describe(self.summary.name()));
        }
        page
    }

    /// The rows of one block: each measured project with its published counterpart, the other published
    /// projects, and the summaries.
    fn lines(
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
            let cells =
                block.clone().map(|measure_key| figures.measure_keys[measure_key].published(name));
            PivotRow { is_published: true, ..measured(name, cells.collect()) }
        };
        let summary = |figure: fn(&AcrossProjects, usize) -> Cell| {
            let cells = block.clone().map(|measure_key| figure(figures, measure_key)).collect();
            let projects = figures.counted().count();
            PivotRow { is_summary: true, projects, ..measured(self.summary.name(), cells) }
        };

        let mut lines = Vec::new();
        let mut unpaired: Vec<&str> =
            if query.shows_published { published::projects().collect() } else { Vec::new() };
        for row in &figures.rows {
            lines.push(measured(&row.name, row.cells[block.clone()].to_vec()));
            lines.extend(
                unpaired.extract_if(.., |name| Some(*name) == row.published_name).map(published),
            );
        }
        let shows_whole_paper = query.shows_published && !query.analysis.narrowed.projects;
        if shows_whole_paper {
            lines.extend(unpaired.into_iter().map(published));
        }
        if has_summary && self.summary == Summary::Total {
            lines.push(summary(AcrossProjects::total));
        } else if has_summary {
            lines.push(summary(AcrossProjects::average));
            if figures.is_compared_with_paper {
                lines.push(PivotRow {
                    is_published: true,
                    ..summary(AcrossProjects::published_average)
                });
            }
        }
        if shows_whole_paper {
            lines.push(PivotRow {
                name: PRINTED_AVERAGE.into(),
                is_summary: true,
                projects: published::projects().count(),
                ..published(published::AVERAGE)
            });
        }
        lines
    }

    /// A column or a row without a single figure says nothing.
    fn drop_what_is_empty(&mut self, lines: &mut Vec<PivotRow>) {
        for measure_key in (0..self.measure_keys.len()).rev() {
            if !lines.iter().any(|line| has_value(&line.cells[measure_key])) {
                self.measure_keys.remove(measure_key);
                for line in lines.iter_mut() {
                    line.cells.remove(measure_key);
                }
            }
        }
        lines.retain(|line| line.cells.iter().any(has_value));
    }

    fn table_and_chart(
        &self,
        query: &Query<'_>,
        lines: &[PivotRow],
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
        table.columns.extend(self.measure_keys.iter().map(|measure_key| self.column(measure_key)));
        if has_summary {
            table.columns.push(Column::projects());
        }

        let mut chart = Chart::new(Shape::Bars, "project", self.y_label, self.charted[0].unit);
        for measure_key in self
            .measure_keys
            .iter()
            .filter(|measure_key| self.charted.contains(&measure_key.measure))
        {
            chart.series_index(&measure_key.suites());
        }
        for line in lines {
            let mut cells: Vec<Cell> = Vec::new();
            if let Some(technique) = line.technique {
                cells.push(technique.name().into());
            }
            cells.push(line.name.as_str().into());
            if query.shows_published {
                let source = if line.is_published { "published" } else { query.origin(&line.name) };
                cells.push(source.into());
            }
            cells.extend(line.cells.iter().cloned());
            if has_summary {
                cells.push(line.projects.into());
            }
            let row = table.push(cells);
            (row.is_summary, row.is_published) = (line.is_summary, line.is_published);
            if line.is_summary && self.summary == Summary::Total {
                continue;
            }
            for (nth, (measure_key, cell)) in self.measure_keys.iter().zip(&line.cells).enumerate()
            {
                // A suite that the project lacks needs no room.
                let exists = cell.link.is_some() || has_value(cell);
                if exists && self.charted.contains(&measure_key.measure) {
                    let panel = self.panel(query, measure_key, line.technique, line.is_published);
                    let place = MarkLabels {
                        panel: &panel,
                        category: &line.name,
                        series: &measure_key.suites(),
                    };
                    chart.add_last(&table, first_figure + nth, &place);
                }
            }
        }
        (table, chart)
    }

    fn column(&self, measure_key: &MeasureKey) -> Column {
        let (suites, column) = (measure_key.suites(), measure_key.measure.column());
        let key = suites.replace(' ', "_");
        let mut column = match (self.headings, measure_key.technique) {
            (ColumnHeadings::SuiteAndMeasure, _) if suites.is_empty() => column,
            (ColumnHeadings::SuiteAndMeasure, _) => column.under(&key).grouped(&suites),
            (ColumnHeadings::TechniqueAndSuite, Some(technique)) => {
                Column { name: key, ..column }.headed(&suites).under(technique.name())
            }
            _ => Column { name: key, ..column }.headed(&suites),
        };
        // A pair is no suite, so it has a colour of its own.
        column.suite = measure_key.suite.is_some().then_some(suites);
        column.has_bars = self.charted.contains(&measure_key.measure);
        column
    }

    fn panel(
        &self,
        query: &Query<'_>,
        measure_key: &MeasureKey,
        technique: Option<Technique>,
        is_published: bool,
    ) -> String {
        let source = if is_published {
            format!("published by {}", published::CREDIT)
        } else {
            query.origin("").into()
        };
        let parts = [
            technique.or(measure_key.technique).map(Technique::name),
            (self.charted.len() > 1).then_some(measure_key.measure.heading),
            query.shows_published.then_some(&*source),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// Says whose the published rows are, and on which terms the measured ones stand beside them.
pub fn explain_comparison(page: &mut Page, query: &Query<'_>, figures: &AcrossProjects) {
    let credit = published::CREDIT;
    if !page.table.rows.iter().any(|row| row.is_published) {
        return page.explain(format!("{credit} published no such figures."));
    }
    let mut sentence = format!("Published: {credit}.");
    if query
        .analysis
        .projects_of_commits()
        .all(|(_, it)| published::published_name(it.project).is_none())
    {
        sentence = format!("Published: {credit}, on other projects than these.");
    }
    page.table.notes.push(sentence.clone());
    // A file's notes give the terms in full. A screen has room only for this.
    if figures.measure_keys.iter().any(|measure_key| measure_key.measure.ratio.is_some()) {
        sentence += " Measured to match: by the paper's ratio, which can rank otherwise than the \
                     pooled one, and ignoring harness.";
    } else if figures.measure_keys.iter().any(|measure_key| measure_key.technique.is_some()) {
        sentence += " Measured to match: ignoring harness.";
    }
    page.lead.say(Tone::Quiet, sentence);
}
