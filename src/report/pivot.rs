//! Tables laid out as in the paper: a row for each project, and their average.

use rayon::prelude::*;

use super::chart::{Chart, Place, Shape};
use super::column::Column;
use super::measures::Measure;
use super::pages::paper;
use super::prose::Tone;
use super::published;
use super::query::{Detail, Link, Query};
use super::table::{Cell, Table, Value};
use super::topic::Page;
use crate::measure::Sample;
use crate::select::Technique;

/// One figure, as any project may have it.
#[derive(Debug, Clone, PartialEq)]
pub struct Slot {
    pub measure: &'static Measure,
    pub suite: Option<String>,
    /// The word that joins the two, and the other suite.
    pub rival: Option<(&'static str, String)>,
    pub technique: Option<Technique>,
}

impl Slot {
    pub fn new(measure: &'static Measure, suite: &str, technique: Option<Technique>) -> Self {
        Self { measure, suite: Some(suite.into()), rival: None, technique }
    }

    pub fn of_project(measure: &'static Measure) -> Self {
        Self { measure, suite: None, rival: None, technique: None }
    }

    pub fn against(self, word: &'static str, rival: &str) -> Self {
        Self { rival: Some((word, rival.into())), ..self }
    }

    /// As published tables name them: `mwt`, `mwt vs rgt`.
    pub fn suites(&self) -> String {
        let rival = self.rival.as_ref().map(|(word, rival)| format!(" {word} {rival}"));
        self.suite.clone().unwrap_or_default() + &rival.unwrap_or_default()
    }

    /// `None` if the project lacks a suite.
    pub fn measured(&self, query: &Query<'_>, project: usize) -> Option<Cell> {
        let subject = &query.analysis.subjects[project];
        let index =
            |name: Option<&String>| name.map_or(Some(None), |name| subject.find(name).map(Some));
        let link = Link {
            project: Some(project),
            suite: index(self.suite.as_ref())?,
            rival_suite: index(self.rival.as_ref().map(|(_, rival)| rival))?,
            technique: self.technique,
            ..self.measure.link()
        };
        Some(self.measure.cell(&query.led_by(&link)).to(link))
    }

    /// Over the projects that have a value.
    pub fn average(&self, query: &Query<'_>) -> Cell {
        let projects = query.analysis.histories().map(|(index, _)| index);
        let cells: Vec<Cell> =
            projects.filter_map(|project| self.measured(query, project)).collect();
        self.summary(&cells, Summary::Average)
    }

    fn summary(&self, cells: &[Cell], summary: Summary) -> Cell {
        let values = || cells.iter().filter_map(|cell| cell.value.number());
        let cell: Cell = match summary {
            Summary::Average => Sample::for_mean(values()).into(),
            Summary::Total => values().reduce(|a, b| a + b).map(|sum| sum as u64).into(),
        };
        cell.to(paper::BY_PROJECT.link().about(Detail::Average(self.clone())))
    }

    pub fn published(&self, project: &str) -> Cell {
        let technique = self.technique.map_or("", Technique::name);
        match published::value(project, &self.suites(), technique, self.measure.name) {
            Some(value) if self.measure.is_whole() && project != published::AVERAGE => {
                (value as u64).into()
            }
            value => value.into(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Summary {
    Average,
    Total,
}

/// What a column's group and heading are.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    TechniqueAndSuite,
    SuiteAndMeasure,
    Suite,
}

pub struct Pivot {
    pub title: String,
    pub slots: Vec<Slot>,
    pub layout: Layout,
    /// Whether each technique has a block of rows, in which it stands for that of the slots.
    pub is_by_technique: bool,
    pub summary: Summary,
    pub charted: Vec<&'static Measure>,
    pub y_label: &'static str,
    pub if_empty: &'static str,
}

/// A row before it is part of the table.
struct Line {
    name: String,
    is_published: bool,
    is_summary: bool,
    cells: Vec<Cell>,
}

impl Pivot {
    pub fn page(mut self, query: &Query<'_>) -> Page {
        let blocks: Vec<Option<Technique>> = match self.is_by_technique {
            true => query.techniques.iter().copied().map(Some).collect(),
            false => vec![None],
        };
        let mut lines: Vec<(Option<Technique>, Line)> = Vec::new();
        for technique in blocks {
            lines.extend(self.lines(query, technique).into_iter().map(|line| (technique, line)));
        }
        // A column or a row without a single figure says nothing.
        let has_value = |cell: &Cell| cell.value != Value::Unknown;
        let kept: Vec<usize> = (0..self.slots.len())
            .filter(|&slot| lines.iter().any(|(_, line)| has_value(&line.cells[slot])))
            .collect();
        self.slots = kept.iter().map(|&slot| self.slots[slot].clone()).collect();
        lines.retain(|(_, line)| line.cells.iter().any(has_value));
        let is_alone = |name: &str| {
            lines.iter().all(|(_, it)| it.is_published || it.is_summary || it.name == name)
        };
        let is_single = lines.iter().any(|(_, line)| !line.is_summary && is_alone(&line.name));
        lines.retain(|(_, line)| line.is_published || !line.is_summary || !is_single);

        let keys = [
            (self.is_by_technique, "technique"),
            (true, "project"),
            (query.shows_published, "source"),
        ];
        let keys: Vec<Column> =
            keys.iter().filter(|key| key.0).map(|key| Column::text(key.1)).collect();
        let first = keys.len();
        let mut table =
            Table::of(keys.into_iter().chain(self.slots.iter().map(|slot| self.column(slot))));
        let mut chart = Chart::new(Shape::Bars, "project", self.y_label, self.charted[0].unit);
        for slot in self.slots.iter().filter(|slot| self.charted.contains(&slot.measure)) {
            chart.series_index(&slot.suites());
        }
        for (technique, line) in lines {
            let source = if line.is_published { "published" } else { query.origin(&line.name) };
            let keys = [
                technique.map(Technique::name),
                Some(&*line.name),
                query.shows_published.then_some(source),
            ];
            let cells = keys.into_iter().flatten().map(Cell::from);
            let row = table.push(cells.chain(kept.iter().map(|&slot| line.cells[slot].clone())));
            (row.is_summary, row.is_published) = (line.is_summary, line.is_published);
            if line.is_summary && self.summary == Summary::Total {
                continue;
            }
            for (nth, slot) in
                self.slots.iter().enumerate().filter(|(_, it)| self.charted.contains(&it.measure))
            {
                // A suite that the project lacks needs no room.
                if line.cells[kept[nth]].link.is_none() && !has_value(&line.cells[kept[nth]]) {
                    continue;
                }
                let panel = self.panel(query, slot, technique, line.is_published);
                let place = Place { panel: &panel, category: &line.name, series: &slot.suites() };
                chart.add_last(&table, first + nth, &place);
            }
        }
        let mut page =
            Page { chart: Some(chart), if_empty: self.if_empty, ..Page::new(self.title, table) };
        if query.shows_published {
            let note = match page.table.rows.iter().any(|row| row.is_published) {
                true => {
                    "Published: Dini et al. (2016), whose tools do not notice the cause harness."
                }
                false => "Dini et al. (2016) published no such figures.",
            };
            page.lead.say(Tone::Quiet, note);
        }
        page
    }

    /// Each measured project with its published twin, the other published ones, and the summaries.
    fn lines(&self, query: &Query<'_>, technique: Option<Technique>) -> Vec<Line> {
        let slots: Vec<Slot> = (self.slots.iter())
            .map(|slot| Slot { technique: technique.or(slot.technique), ..slot.clone() })
            .collect();
        let published = |name: &str| Line {
            name: name.into(),
            is_published: true,
            is_summary: name == published::AVERAGE,
            cells: slots.iter().map(|slot| slot.published(name)).collect(),
        };
        let mut unpaired: Vec<&str> =
            published::projects().filter(|_| query.shows_published).collect();
        let mut lines = Vec::new();
        let projects: Vec<_> = query.analysis.histories().collect();
        let row = |(index, _): &(usize, _)| {
            slots.iter().map(|slot| slot.measured(query, *index).into()).collect()
        };
        let rows: Vec<Vec<Cell>> = projects.par_iter().with_max_len(1).map(row).collect();
        for ((_, subject), cells) in projects.into_iter().zip(rows) {
            let name = subject.project.name.clone();
            lines.push(Line { name, is_published: false, is_summary: false, cells });
            let twin = published::twin(subject.project);
            lines.extend(unpaired.extract_if(.., |name| Some(*name) == twin).map(published));
        }
        let summaries = slots.iter().enumerate().map(|(nth, slot)| {
            let measured = lines.iter().filter(|line| !line.is_published);
            slot.summary(
                &measured.map(|line| line.cells[nth].clone()).collect::<Vec<_>>(),
                self.summary,
            )
        });
        let name = if self.summary == Summary::Average { "average" } else { "total" };
        let summary = Line {
            name: name.into(),
            is_published: false,
            is_summary: true,
            cells: summaries.collect(),
        };

        let shows_all = query.shows_published && !query.analysis.narrowed.projects;
        lines.extend(unpaired.into_iter().filter(|_| shows_all).map(published));
        lines.push(summary);
        lines.extend(shows_all.then(|| published(published::AVERAGE)));
        lines
    }

    fn column(&self, slot: &Slot) -> Column {
        let (suites, column) = (slot.suites(), slot.measure.column());
        let key = suites.replace(' ', "_");
        let mut column = match (self.layout, slot.technique) {
            (Layout::SuiteAndMeasure, _) if suites.is_empty() => column,
            (Layout::SuiteAndMeasure, _) => column.under(&key).grouped(&suites),
            (Layout::TechniqueAndSuite, Some(technique)) => {
                Column { name: key, ..column }.headed(&suites).under(technique.name())
            }
            _ => Column { name: key, ..column }.headed(&suites),
        };
        // A pair is no suite, so it has a colour of its own.
        column.suite = slot.suite.is_some().then_some(suites);
        column.has_bars = self.charted.contains(&slot.measure);
        column
    }

    fn panel(
        &self,
        query: &Query<'_>,
        slot: &Slot,
        technique: Option<Technique>,
        is_published: bool,
    ) -> String {
        let source = if is_published {
            format!("published by {}", published::CREDIT)
        } else {
            query.origin("").into()
        };
        let parts = [
            technique.or(slot.technique).map(Technique::name),
            (self.charted.len() > 1).then_some(slot.measure.heading),
            query.shows_published.then_some(&*source),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
