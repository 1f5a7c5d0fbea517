//! Averages over projects. Those that stand side by side all rest on the same projects.

use rayon::prelude::*;

use super::measure_key::MeasureKey;
use crate::measure::{RatioEstimate, statistics};
use crate::report::pages::dini;
use crate::report::published;
use crate::report::query::{Detail, Query};
use crate::report::table::Cell;
use crate::text;

/// A sentence names no more projects than this.
const MAX_NAMES: usize = 8;

/// The same figures of every project of commits, and the projects that their averages rest on.
pub struct AcrossProjects {
    pub slots: Vec<MeasureKey>,
    pub rows: Vec<ProjectRow>,
    /// Whether the averages are kept to projects that Dini et al. (2016) studied too.
    pub is_compared_with_paper: bool,
}

/// One project's figures.
pub struct ProjectRow {
    /// Its index in the analysis.
    pub project: usize,
    pub name: String,
    /// The paper's name for it, if it is one of the paper's projects over the same commits.
    pub twin: Option<&'static str>,
    /// One for each slot.
    pub cells: Vec<Cell>,
    /// Why it is in no average. `None` if it is in all of them.
    pub exclusion: Option<Exclusion>,
}

/// Why a project is left out of the averages.
#[derive(Clone, Copy, PartialEq)]
pub enum Exclusion {
    MadeForTeaching,
    NotInPaper,
    LacksFigures,
}

impl AcrossProjects {
    /// With `query.shows_published`, the averages are kept to the paper's projects if there are any.
    pub fn measure(query: &Query<'_>, slots: Vec<MeasureKey>) -> Self {
        let projects: Vec<_> = query.analysis.histories().collect();
        let rows = projects.par_iter().with_max_len(1).map(|(index, subject)| ProjectRow {
            project: *index,
            name: subject.project.name.clone(),
            twin: published::twin(subject.project),
            cells: slots.iter().map(|slot| slot.measured(query, *index).into()).collect(),
            exclusion: subject.project.is_for_teaching.then_some(Exclusion::MadeForTeaching),
        });
        let rows: Vec<ProjectRow> = rows.collect();
        let has_twin = rows.iter().any(|row| row.twin.is_some() && row.exclusion.is_none());
        let mut all =
            Self { slots, rows, is_compared_with_paper: query.shows_published && has_twin };
        if all.is_compared_with_paper {
            for row in all.rows.iter_mut().filter(|row| row.twin.is_none()) {
                row.exclusion.get_or_insert(Exclusion::NotInPaper);
            }
        }
        all.exclude_incomplete_projects();
        all
    }

    /// Other figures, with averages over the same projects.
    pub fn with_slots(&self, query: &Query<'_>, slots: Vec<MeasureKey>) -> Self {
        let mut other = Self::measure(query, slots);
        for (row, own) in other.rows.iter_mut().zip(&self.rows) {
            row.exclusion = own.exclusion;
        }
        other
    }

    /// Keeps the projects that have every figure. If none has them all, the project with the most
    /// figures sets the standard, and the other figures get no average.
    fn exclude_incomplete_projects(&mut self) {
        let figures: Vec<Vec<usize>> = self.rows.iter().map(|row| self.usable_slots(row)).collect();
        let covers = |own: &[usize], wanted: &[usize]| wanted.iter().all(|it| own.contains(it));
        let standard = figures.iter().max_by_key(|wanted| {
            (wanted.len(), figures.iter().filter(|own| covers(own, wanted)).count())
        });
        let Some(standard) = standard else { return };
        for (row, own) in self.rows.iter_mut().zip(&figures) {
            if own.is_empty() || !covers(own, standard) {
                row.exclusion.get_or_insert(Exclusion::LacksFigures);
            }
        }
    }

    /// The slots in which the project can add to an average. In a comparison, a figure that the
    /// paper has for other projects must be published for this one too.
    fn usable_slots(&self, row: &ProjectRow) -> Vec<usize> {
        if row.exclusion.is_some() {
            return Vec::new();
        }
        let is_usable = |index: &usize| {
            let is_published = |name: &str| self.slots[*index].published(name).value.is_known();
            let lacks_published_figure = self.is_compared_with_paper
                && !row.twin.is_some_and(is_published)
                && published::projects().any(is_published);
            row.cells[*index].value.is_known() && !lacks_published_figure
        };
        (0..self.slots.len()).filter(is_usable).collect()
    }

    /// The projects that every average and total rests on.
    pub fn counted(&self) -> impl Iterator<Item = &ProjectRow> {
        self.rows.iter().filter(|row| row.exclusion.is_none())
    }

    /// The slot's value in each counted project, if all have one.
    fn values(&self, slot: usize) -> Option<Vec<f64>> {
        self.counted().map(|row| row.cells[slot].value.number()).collect()
    }

    pub fn average(&self, slot: usize) -> Cell {
        let sample = self.values(slot).map(|values| RatioEstimate::for_mean(values.into_iter()));
        self.linked(sample.into(), slot)
    }

    pub fn total(&self, slot: usize) -> Cell {
        let sum = self.values(slot).map(|values| values.iter().sum::<f64>() as u64);
        self.linked(sum.into(), slot)
    }

    /// The mean of the paper's figures for the counted projects.
    pub fn published_average(&self, slot: usize) -> Cell {
        let value = |row: &ProjectRow| self.slots[slot].published(row.twin?).value.number();
        let values: Option<Vec<f64>> = self.counted().map(value).collect();
        values.and_then(|values| statistics::mean(&values)).into()
    }

    fn linked(&self, cell: Cell, slot: usize) -> Cell {
        let projects = self.counted().map(|row| row.project).collect();
        cell.to(dini::BY_PROJECT.link().about(Detail::Average(self.slots[slot].clone(), projects)))
    }

    /// "Average of 3 projects: a, b and c. Left out: demo (for teaching)."
    pub fn describe(&self, noun: &str) -> String {
        let mut sentence = format!(
            "{} of {}: {}.",
            text::capitalised(noun),
            text::count(self.counted().count(), "project"),
            self.names(None).unwrap_or_default()
        );
        let mut left_out = Vec::new();
        for (exclusion, why) in [
            (Exclusion::LacksFigures, "figures missing"),
            (Exclusion::NotInPaper, "not in the paper"),
            (Exclusion::MadeForTeaching, "teaching"),
        ] {
            if let Some(names) = self.names(Some(exclusion)) {
                left_out.push(format!("{names} ({why})"));
            }
        }
        if !left_out.is_empty() {
            sentence += &format!(" Left out: {}.", left_out.join("; "));
        }
        sentence
    }

    fn names(&self, exclusion: Option<Exclusion>) -> Option<String> {
        let rows = self.rows.iter().filter(|row| row.exclusion == exclusion);
        let names: Vec<String> = rows.map(|row| row.name.clone()).collect();
        (!names.is_empty()).then(|| text::enumerate_some(names.into_iter(), MAX_NAMES))
    }
}
