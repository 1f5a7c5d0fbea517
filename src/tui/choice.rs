//! The project, commit, suite and technique that follow the user from screen to screen.

use anyhow::{Context, Result};

use super::Start;
use super::keys::Direction;
use crate::measure::Series;
use crate::select::{Ignored, Technique};
use crate::study::{Cause, Position, Project, Study, Suite};

pub struct Choice<'a> {
    /// Those that have a suite and a revision: there is at least one.
    pub projects: Vec<Measured<'a>>,
    pub project: usize,
    pub suite: usize,
    pub technique: Technique,
    ignored: Ignored,
}

/// A project, with what the screens show of its whole history.
pub struct Measured<'a> {
    pub project: &'a Project,
    /// One for each suite.
    pub series: Vec<Series>,
    pub position: Position,
}

impl Measured<'_> {
    fn measure(&mut self, ignored: &Ignored) {
        let suites = self.project.suites.iter();
        self.series = suites.map(|suite| Series::of(self.project, suite, ignored)).collect();
    }
}

impl<'a> Choice<'a> {
    pub fn new(study: &'a Study, start: &Start) -> Result<Self> {
        let mut projects = Vec::new();
        for project in &study.projects {
            if !project.suites.is_empty() && !project.revisions.is_empty() {
                let mut measured = Measured { project, series: Vec::new(), position: 0 };
                measured.measure(&start.ignored);
                // The first commit selects every test, and so has nothing to explain.
                let first = selecting(&measured.series[0], start.technique).next();
                measured.position = first.unwrap_or(0);
                projects.push(measured);
            }
        }
        let is_wanted = |wanted: &Option<String>, name: &str| {
            wanted.as_ref().is_none_or(|wanted| wanted == name)
        };
        let found = projects.iter().enumerate().find_map(|(index, Measured { project, .. })| {
            let suite =
                project.suites.iter().position(|suite| is_wanted(&start.suite, &suite.name));
            suite.filter(|_| is_wanted(&start.project, &project.name)).map(|suite| (index, suite))
        });
        let (project, suite) = found.context("the study has no such suite in that project")?;
        Ok(Self {
            projects,
            project,
            suite,
            technique: start.technique,
            ignored: start.ignored.clone(),
        })
    }

    pub fn measured(&self) -> &Measured<'a> {
        &self.projects[self.project]
    }

    pub fn project(&self) -> &'a Project {
        self.measured().project
    }

    pub fn suite(&self) -> &'a Suite {
        &self.project().suites[self.suite]
    }

    pub fn series(&self) -> &Series {
        &self.measured().series[self.suite]
    }

    pub fn position(&self) -> Position {
        self.measured().position
    }

    pub fn ignored(&self) -> &Ignored {
        &self.ignored
    }

    pub fn go_to(&mut self, position: Position) {
        self.projects[self.project].position = position;
    }

    pub fn step(&mut self, direction: Direction) {
        self.go_to(direction.advance(self.position(), 1, self.project().revisions.len() - 1));
    }

    /// The nearest commit in that direction that selects a test.
    pub fn next_selecting(&self, direction: Direction) -> Option<Position> {
        let mut all = selecting(self.series(), self.technique);
        match direction {
            Direction::Forward => all.find(|at| *at > self.position()),
            Direction::Backward => all.take_while(|at| *at < self.position()).last(),
        }
    }

    /// By position or id, or else the next whose subject holds the words.
    pub fn find_commit(&self, wanted: &str) -> Option<Position> {
        let revisions = &self.project().revisions;
        let words = wanted.trim().to_lowercase();
        let mut onwards =
            (1..=revisions.len()).map(|step| (self.position() + step) % revisions.len());
        let has_words = |at: &Position| {
            revisions[*at]
                .subject
                .as_ref()
                .is_some_and(|subject| subject.to_lowercase().contains(&words))
        };
        self.project().find(wanted).first().copied().or_else(|| onwards.find(has_words))
    }

    /// Keeps to the same suite, if the next project has one of that name.
    pub fn next_project(&mut self) {
        let name = &self.suite().name;
        self.project = Direction::Forward.cycle(self.project, self.projects.len());
        self.suite =
            self.project().suites.iter().position(|suite| suite.name == *name).unwrap_or(0);
    }

    pub fn next_suite(&mut self) {
        self.suite = Direction::Forward.cycle(self.suite, self.project().suites.len());
    }

    pub fn next_technique(&mut self) {
        let next = Direction::Forward.cycle(self.technique as usize, Technique::ALL.len());
        self.technique = Technique::ALL[next];
    }

    pub fn toggle(&mut self, cause: Cause) {
        if !self.ignored.remove(&cause) {
            self.ignored.insert(cause);
        }
        self.projects.iter_mut().for_each(|measured| measured.measure(&self.ignored));
    }
}

fn selecting(series: &Series, technique: Technique) -> impl Iterator<Item = Position> {
    let selecting =
        series.compared().filter(move |(_, counts)| counts.selected(technique).tests > 0);
    selecting.map(|(position, _)| position)
}
