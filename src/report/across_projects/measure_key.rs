//! The name of one figure, by which it is looked up in any project, measured or published.

use crate::report::measures::Measure;
use crate::report::published;
use crate::report::query::{Link, Query};
use crate::report::table::Cell;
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
