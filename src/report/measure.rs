//! What a measure is, and how one figure is looked up in any project. The measures themselves are
//! listed in `pages/measures.rs`.

use super::analysis::ProjectIndex;
use super::page::PageSpec;
use super::published;
use super::query::{Link, Query};
use super::table::Cell;
use super::table::column::{Column, UnitOfMeasure};
use crate::measure::Ratio;
use crate::select::Technique;

/// A measure is a number that sums up a suite or a pair of suites, such as the pooled ratio.
pub struct Measure {
    /// The name that scripts and the published tables know it by.
    pub name: &'static str,
    pub heading: &'static str,
    pub unit: UnitOfMeasure,
    pub meaning: &'static str,
    /// The selection ratio that it is, if it is one.
    pub ratio: Option<Ratio>,
    /// Whether it can have a fraction although its unit is a count, as a mean can.
    pub(super) has_fractions: bool,
    /// The page that shows what it is made of.
    pub(super) details: &'static PageSpec,
    pub(super) value: fn(&Query<'_>) -> Cell,
}

impl PartialEq for Measure {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Measure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

impl Measure {
    pub(super) const fn new(
        name: &'static str,
        heading: &'static str,
        unit: UnitOfMeasure,
        meaning: &'static str,
        details: &'static PageSpec,
        value: fn(&Query<'_>) -> Cell,
    ) -> Self {
        Self { name, heading, unit, meaning, ratio: None, has_fractions: false, details, value }
    }

    pub fn column(&self) -> Column {
        Column::new(self.name, self.unit, self.meaning).headed(self.heading)
    }

    /// Its value for the project, suite and technique in focus.
    pub fn cell(&self, query: &Query<'_>) -> Cell {
        (self.value)(query)
    }

    /// Whether a project's value is a whole number.
    pub fn is_whole(&self) -> bool {
        matches!(self.unit, UnitOfMeasure::Count | UnitOfMeasure::Milliseconds)
            && !self.has_fractions
    }

    /// A link to the page that shows what it is made of.
    pub fn link(&self) -> Link {
        Link { ratio: self.ratio, ..self.details.link() }
    }
}

/// A measure key names one figure that any project may have: a measure, with the suite and the
/// technique that it is taken of. Suites go by name, as their indexes differ between projects.
#[derive(Debug, Clone, PartialEq)]
pub struct MeasureKey {
    pub measure: &'static Measure,
    pub suite: Option<String>,
    /// For a measure of two suites: the word that joins their names, and the second suite.
    pub compared_with: Option<(&'static str, String)>,
    pub technique: Option<Technique>,
}

impl MeasureKey {
    pub fn new(measure: &'static Measure, suite: &str, technique: Option<Technique>) -> Self {
        Self { measure, suite: Some(suite.into()), compared_with: None, technique }
    }

    pub fn of_project(measure: &'static Measure) -> Self {
        Self { measure, suite: None, compared_with: None, technique: None }
    }

    pub fn against(self, word: &'static str, second_suite: &str) -> Self {
        Self { compared_with: Some((word, second_suite.into())), ..self }
    }

    /// Its suite or suites, as published tables name them: `mwt`, `mwt vs rgt`.
    pub fn suites(&self) -> String {
        let first = self.suite.clone().unwrap_or_default();
        match &self.compared_with {
            Some((word, second)) => format!("{first} {word} {second}"),
            None => first,
        }
    }

    /// The figure in a project of the study, or `None` if the project lacks one of the suites.
    pub fn measured(&self, query: &Query<'_>, project: ProjectIndex) -> Option<Cell> {
        let analysed = query.analysis.project(project);
        let mut link =
            Link { project: Some(project), technique: self.technique, ..self.measure.link() };
        if let Some(name) = &self.suite {
            link.suite = Some(analysed.find(name)?);
        }
        if let Some((_, name)) = &self.compared_with {
            link.compared_with_suite = Some(analysed.find(name)?);
        }
        Some(self.measure.cell(&query.led_by(&link)).to(link))
    }

    /// The figure that Dini et al. (2016) give for the project of that name.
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
