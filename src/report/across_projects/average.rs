//! Averages over projects. Those that stand side by side all rest on the same projects.

use rayon::prelude::*;

use crate::measure::{RatioEstimate, statistics};
use crate::report::analysis::ProjectIndex;
use crate::report::measure::MeasureKey;
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::published;
use crate::report::query::{Detail, Query};
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::text;

/// The page that an average or a total leads to.
static BY_PROJECT: PageSpec = PageSpec::new(
    "by-project",
    "the values that an average or a total is made of",
    PageAxes::STUDY,
    by_project,
)
.asking("How do the projects differ?");

/// A sentence names no more projects than this.
const MAX_NAMES: usize = 8;

/// This holds the same figures of every project of commits, and knows which projects their averages
/// rest on.
pub struct AcrossProjects {
    pub measure_keys: Vec<MeasureKey>,
    pub rows: Vec<ProjectRow>,
    /// Whether the averages are kept to projects that Dini et al. (2016) studied too.
    pub is_compared_with_paper: bool,
}

/// A project row holds one project's figures.
pub struct ProjectRow {
    pub project: ProjectIndex,
    pub name: String,
    /// The paper's name for it, if it is one of the paper's projects over the same commits.
    pub published_name: Option<&'static str>,
    /// One for each measure key.
    pub cells: Vec<Cell>,
    /// Why it is in no average. `None` if it is in all of them.
    pub exclusion: Option<Exclusion>,
}

/// An exclusion is the reason why a project is left out of the averages.
#[derive(Clone, Copy, PartialEq)]
pub enum Exclusion {
    MadeForTeaching,
    NotInPaper,
    LacksFigures,
}

impl AcrossProjects {
    /// Measures each figure in each project. With `query.shows_published`, the averages are kept to
    /// the paper's projects if there are any.
    pub fn measure(query: &Query<'_>, measure_keys: Vec<MeasureKey>) -> Self {
        let projects: Vec<_> = query.projects_of_commits().collect();
        let rows = projects.par_iter().with_max_len(1).map(|(index, analysed)| ProjectRow {
            project: *index,
            name: analysed.project.name.clone(),
            // Some of its commits are not the paper's window.
            published_name: published::published_name(analysed.project)
                .filter(|_| query.scope.commits_of(*index).is_none()),
            cells: measure_keys
                .iter()
                .map(|measure_key| measure_key.measured(query, *index).into())
                .collect(),
            exclusion: analysed.project.is_for_teaching.then_some(Exclusion::MadeForTeaching),
        });
        let rows: Vec<ProjectRow> = rows.collect();
        let has_published_project =
            rows.iter().any(|row| row.published_name.is_some() && row.exclusion.is_none());
        let mut all = Self {
            measure_keys,
            rows,
            is_compared_with_paper: query.shows_published && has_published_project,
        };
        if all.is_compared_with_paper {
            for row in all.rows.iter_mut().filter(|row| row.published_name.is_none()) {
                row.exclusion.get_or_insert(Exclusion::NotInPaper);
            }
        }
        all.exclude_incomplete_projects();
        all
    }

    /// Measures other figures, with averages over the same projects.
    pub fn with_keys(&self, query: &Query<'_>, measure_keys: Vec<MeasureKey>) -> Self {
        let mut other = Self::measure(query, measure_keys);
        for (row, own) in other.rows.iter_mut().zip(&self.rows) {
            row.exclusion = own.exclusion;
        }
        other
    }

    /// Lets the projects that were made for teaching count, if no other project has a figure.
    pub fn count_teaching_if_alone(&mut self) {
        if self.counted().next().is_some() {
            return;
        }
        for row in &mut self.rows {
            row.exclusion.take_if(|exclusion| *exclusion == Exclusion::MadeForTeaching);
        }
        self.exclude_incomplete_projects();
    }

    /// Keeps the projects that have every figure. If none has them all, the project with the most
    /// figures sets the standard, and the other figures get no average.
    fn exclude_incomplete_projects(&mut self) {
        let figures: Vec<Vec<usize>> = self.rows.iter().map(|row| self.usable_keys(row)).collect();
        let has_all = |own: &[usize], wanted: &[usize]| wanted.iter().all(|it| own.contains(it));
        let standard = figures.iter().max_by_key(|wanted| {
            (wanted.len(), figures.iter().filter(|own| has_all(own, wanted)).count())
        });
        let Some(standard) = standard else { return };
        for (row, own) in self.rows.iter_mut().zip(&figures) {
            if own.is_empty() || !has_all(own, standard) {
                row.exclusion.get_or_insert(Exclusion::LacksFigures);
            }
        }
    }

    /// The measure keys in which the project can add to an average. In a comparison, a figure that the
    /// paper has for other projects must be published for this one too.
    fn usable_keys(&self, row: &ProjectRow) -> Vec<usize> {
        if row.exclusion.is_some() {
            return Vec::new();
        }
        let is_usable = |index: &usize| {
            let is_published =
                |name: &str| self.measure_keys[*index].published(name).value.is_known();
            let lacks_published_figure = self.is_compared_with_paper
                && !row.published_name.is_some_and(is_published)
                && published::projects().any(is_published);
            row.cells[*index].value.is_known() && !lacks_published_figure
        };
        (0..self.measure_keys.len()).filter(is_usable).collect()
    }

    /// The projects that every average and total rests on.
    pub fn counted(&self) -> impl Iterator<Item = &ProjectRow> {
        self.rows.iter().filter(|row| row.exclusion.is_none())
    }

    /// The measure key's value in each counted project, if all have one.
    fn values(&self, index: usize) -> Option<Vec<f64>> {
        self.counted().map(|row| row.cells[index].value.number()).collect()
    }

    pub fn average(&self, index: usize) -> Cell {
        let sample = self.values(index).map(|values| RatioEstimate::for_mean(values.into_iter()));
        self.linked(sample.into(), index)
    }

    pub fn total(&self, index: usize) -> Cell {
        let sum = self.values(index).map(|values| values.iter().sum::<f64>() as u64);
        self.linked(sum.into(), index)
    }

    /// The mean of the paper's figures for the counted projects.
    pub fn published_average(&self, index: usize) -> Cell {
        let value = |row: &ProjectRow| {
            self.measure_keys[index].published(row.published_name?).value.number()
        };
        let values: Option<Vec<f64>> = self.counted().map(value).collect();
        values.and_then(|values| statistics::mean(&values)).into()
    }

    /// Makes the cell lead to the figures that it sums up.
    fn linked(&self, cell: Cell, index: usize) -> Cell {
        let projects = self.counted().map(|row| row.project).collect();
        cell.to(BY_PROJECT
            .link()
            .about(Detail::Average(self.measure_keys[index].clone(), projects)))
    }

    /// Says what a summary rests on: "Average of 3 projects: a, b and c. Left out: demo
    /// (teaching)."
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

fn by_project(query: &Query<'_>) -> Page {
    let Detail::Average(key, projects) = &query.detail else { return Page::default() };
    let figure = Column { suite: key.suite.clone(), ..key.measure.column().with_bars() };
    let mut table = Table::of([Column::text("project"), figure]);
    for &project in projects {
        let name = &*query.analysis.project(project).project.name;
        push_row!(table, name, key.measured(query, project));
    }
    let mut names = Vec::new();
    if !key.suites().is_empty() {
        names.push(format!("{} tests", query.suite_labels.of_several(&key.suites())));
    }
    if let Some(technique) = key.technique {
        names.push(format!("by {}", technique.name()));
    }
    let title = format!("By project: {} of {}", key.measure.heading, names.join(", "));
    let answer = describe_range(&table, key.measure.unit);
    Page::new(title.trim_end_matches(" of "), table).answering(answer)
}

/// Names the projects with the least and the greatest figure, in a table of projects and figures.
fn describe_range(table: &Table, unit: UnitOfMeasure) -> Option<String> {
    let mut figures: Vec<(f64, String)> = Vec::new();
    for row in &table.rows {
        figures.push((row.cells[1].value.number()?, row.cells[0].value.show(unit)));
    }
    figures.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let ((least, lowest), (most, highest)) = (figures.first()?, figures.last()?);
    let (least, most) = (unit.show(*least), unit.show(*most));
    Some(if figures.len() == 1 {
        format!("This rests on {lowest} alone, where it is {least}.")
    } else if least == most {
        format!("It is {least} in every project.")
    } else {
        format!("It ranges from {least} in {lowest} to {most} in {highest}.")
    })
}
