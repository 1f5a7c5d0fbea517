//! The name of one figure, by which it is looked up in any project, measured or published.

use crate::report::measures::Measure;
use crate::report::published;
use crate::report::query::{Link, Query};
use crate::report::table::Cell;
use crate::select::Technique;

/// One figure, as any project may have it.
#[derive(Debug, Clone, PartialEq)]
pub struct MeasureKey {
    pub measure: &'static Measure,
    pub suite: Option<String>,
    /// The word that joins the two, and the other suite.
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

    pub fn against(self, word: &'static str, compared_with: &str) -> Self {
        Self { compared_with: Some((word, compared_with.into())), ..self }
    }

    /// As published tables name them: `mwt`, `mwt vs rgt`.
    pub fn suites(&self) -> String {
        let compared_with = self
            .compared_with
            .as_ref()
            .map(|(word, compared_with)| format!(" {word} {compared_with}"));
        self.suite.clone().unwrap_or_default() + &compared_with.unwrap_or_default()
    }

    /// `None` if the project lacks a suite.
    pub fn measured(&self, query: &Query<'_>, project: usize) -> Option<Cell> {
        let subject = &query.analysis.subjects[project];
        let index =
            |name: Option<&String>| name.map_or(Some(None), |name| subject.find(name).map(Some));
        let link = Link {
            project: Some(project),
            suite: index(self.suite.as_ref())?,
            compared_with_suite: index(
                self.compared_with.as_ref().map(|(_, compared_with)| compared_with),
            )?,
            technique: self.technique,
            ..self.measure.link()
        };
        Some(self.measure.cell(&query.led_by(&link)).to(link))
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
