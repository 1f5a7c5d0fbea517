//! What a page is asked about, and the links that lead from one page to the next.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::analysis::{Analysis, Measured, Subject};
use super::screen::Route;
use super::slice::Slice;
use super::slot::Slot;
use crate::measure::{Drawn, Draws, Flaw, Ratio, Series, Silence, Spot, Users};
use crate::select::{Ignored, Technique};
use crate::study::{Keep, Name, Position, Project, Record, Ruling, Suite};

#[derive(Clone)]
pub struct Query<'a> {
    pub analysis: &'a Analysis<'a>,
    /// Those that a table of all techniques has.
    pub techniques: Vec<Technique>,
    /// Whether the user named those, and did not leave them to the study.
    pub has_named_techniques: bool,
    pub ignored: Ignored,
    /// `None` leaves the ratio to the page: see [`Self::ratio`].
    pub chosen_ratio: Option<Ratio>,
    /// Which generated tests the study was cut down to. It is only reported.
    pub keep: Keep,
    pub draws: Draws,
    pub shows_published: bool,
    pub focus: Focus,
    pub detail: Detail,
}

/// Projects and suites go by their index in the analysis. A rival is what is compared with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Focus {
    pub project: usize,
    pub suite: usize,
    pub technique: Technique,
    pub rival_suite: usize,
    pub rival_technique: Technique,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Detail {
    #[default]
    None,
    Commit(Position),
    Test(Name),
    Spot(Spot),
    /// A test as it stood at that revision, and not at the last.
    TestAt(Name, Position),
    /// A class, method or file as it stood at that revision.
    SpotAt(Spot, Position),
    Cluster(usize),
    Silence(Silence),
    Flaw(Flaw),
    /// Misses with that ruling.
    Ruling(Ruling),
    /// Tests with so many dependencies.
    Between(RangeInclusive<usize>),
    /// A figure, and the projects that its average rests on.
    Average(Slot, Vec<usize>),
    Slice(Slice),
}

impl Detail {
    pub fn test(&self) -> Option<&Name> {
        match self {
            Self::Test(test) | Self::TestAt(test, _) => Some(test),
            _ => None,
        }
    }

    pub fn spot(&self) -> Option<&Spot> {
        match self {
            Self::Spot(spot) | Self::SpotAt(spot, _) => Some(spot),
            _ => None,
        }
    }

    /// The revision that it is kept to.
    pub fn position(&self) -> Option<Position> {
        match self {
            Self::Commit(at) | Self::TestAt(_, at) | Self::SpotAt(_, at) => Some(*at),
            _ => None,
        }
    }

    /// The same test or spot at a revision, or else just that revision.
    pub fn at(&self, position: Position) -> Self {
        match (self.test(), self.spot()) {
            (Some(test), _) => Self::TestAt(test.clone(), position),
            (_, Some(spot)) => Self::SpotAt(spot.clone(), position),
            (None, None) => Self::Commit(position),
        }
    }
}

/// Where a cell leads. What it leaves open stays as it is.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Link {
    pub route: Route,
    pub project: Option<usize>,
    pub suite: Option<usize>,
    pub technique: Option<Technique>,
    pub rival_suite: Option<usize>,
    pub rival_technique: Option<Technique>,
    pub ratio: Option<Ratio>,
    /// Whether it leads from a comparison with the paper, and so keeps to the paper's terms.
    pub is_on_published_terms: bool,
    pub position: Option<Position>,
    pub detail: Detail,
}

impl Link {
    pub fn commit(position: Position) -> Self {
        Self { position: Some(position), ..Self::default() }
    }

    pub fn suite(self, suite: usize) -> Self {
        Self { suite: Some(suite), ..self }
    }

    pub fn technique(self, technique: Technique) -> Self {
        Self { technique: Some(technique), ..self }
    }

    pub fn about(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }
}

impl<'a> Query<'a> {
    pub fn new(analysis: &'a Analysis<'a>, techniques: Vec<Technique>, ignored: Ignored) -> Self {
        let technique = techniques[0];
        let rival_technique = techniques.get(1).copied().unwrap_or(technique);
        let project = analysis.histories().next().map_or(0, |(index, _)| index);
        let focus = Focus { project, suite: 0, technique, rival_suite: 1, rival_technique };
        let first = Self {
            analysis,
            techniques,
            has_named_techniques: false,
            ignored,
            chosen_ratio: None,
            keep: Keep::Throughout,
            draws: Draws::USUAL,
            shows_published: false,
            focus,
            detail: Detail::None,
        };
        first.led_by(&Link::default())
    }

    /// In another project, suites keep their names if they can. A rival that is chosen changes
    /// places with what was.
    pub fn led_by(&self, link: &Link) -> Self {
        let project = link.project.unwrap_or(self.focus.project);
        let there = &self.analysis.subjects[project];
        let kept = |suite: usize| there.find(&self.subject().suites.get(suite)?.name);
        let suite = link.suite.or(kept(self.focus.suite)).unwrap_or(0);
        let rivals = [link.rival_suite, kept(self.focus.rival_suite), kept(self.focus.suite)];
        let mut rivals = rivals.into_iter().flatten().chain(0..there.suites.len());
        let rival_suite = rivals.find(|rival| *rival != suite).unwrap_or(suite);

        let kept = |it: &Technique| there.techniques.contains(it) || link.project.is_none();
        let technique = link
            .technique
            .or(Some(self.focus.technique).filter(kept))
            .unwrap_or(there.techniques[0]);
        let rivals = link.rival_technique.into_iter();
        let rivals = rivals
            .chain([self.focus.rival_technique, self.focus.technique].into_iter().filter(kept));
        let mut rivals = rivals.chain(there.techniques.iter().copied());
        let rival_technique = rivals.find(|rival| *rival != technique).unwrap_or(technique);
        let mut query =
            if link.is_on_published_terms { self.on_published_terms() } else { self.clone() };
        query.focus = Focus { project, suite, technique, rival_suite, rival_technique };
        query.detail = link.detail.clone();
        if link.ratio.is_some_and(|ratio| ratio != query.ratio()) {
            query.chosen_ratio = link.ratio;
        }
        query
    }

    /// The same question about another suite or technique of the project.
    pub fn with(&self, suite: usize, technique: Technique) -> Self {
        self.led_by(&Link::default().suite(suite).technique(technique).about(self.detail.clone()))
    }

    /// For what counts classes and methods: `method` stands in for the techniques within it.
    pub fn with_whole_methods(&self) -> Self {
        let whole =
            |it: &Technique| if it.counts_methods() { Technique::METHOD } else { Technique::FILE };
        let asked = if self.has_every_technique() { Technique::BUILT_IN } else { &self.techniques };
        let techniques = Technique::in_order(asked.iter().map(whole));
        Self { techniques, ..self.clone() }
    }

    /// Whether the user has not named any.
    pub fn has_every_technique(&self) -> bool {
        self.techniques == self.analysis.techniques
    }

    /// Those that the project has, or that the user has named.
    pub fn own_techniques(&self) -> &[Technique] {
        self.techniques_of(self.focus.project)
    }

    pub fn techniques_of(&self, project: usize) -> &[Technique] {
        if self.has_every_technique() {
            &self.analysis.subjects[project].techniques
        } else {
            &self.techniques
        }
    }

    /// Where the project's figures come from, or for any other name those of all projects.
    pub fn origin(&self, project: &str) -> &'static str {
        let all = || self.analysis.histories().map(|(_, subject)| subject.project);
        let own = all().find(|it| it.name == project);
        let counted = || all().filter(|it| own.is_none_or(|own| own.name == it.name));
        match (counted().any(Project::is_imported), counted().all(Project::is_imported)) {
            (false, _) => "measured",
            (true, true) => "imported",
            (true, false) => "mixed",
        }
    }

    pub fn slice(&self) -> Slice {
        match &self.detail {
            Detail::Slice(slice) => slice.clone(),
            _ => Slice::default(),
        }
    }

    pub fn subject(&self) -> &'a Subject<'a> {
        &self.analysis.subjects[self.focus.project]
    }

    pub fn project(&self) -> &'a Project {
        self.subject().project
    }

    /// Without the unions that nobody has asked for.
    pub fn own_suites(&self) -> Range<usize> {
        0..self.project().suites.len()
    }

    pub fn measured(&self) -> &'a Measured<'a> {
        &self.subject().suites[self.focus.suite]
    }

    pub fn suite(&self) -> &'a Suite {
        self.measured().suite()
    }

    pub fn suite_name(&self, suite: usize) -> &'a str {
        &self.subject().suites[suite].name
    }

    pub fn series(&self) -> Arc<Series> {
        self.series_of(self.focus.suite)
    }

    pub fn series_of(&self, suite: usize) -> Arc<Series> {
        self.subject().suites[suite].series(&self.ignored)
    }

    pub fn users(&self) -> Arc<Users> {
        self.analysis.users(self.focus.project, self.focus.suite, self.last(), &self.ignored)
    }

    pub fn drawn(&self) -> Arc<Drawn> {
        self.measured().drawn(&self.ignored, self.draws)
    }

    /// The revision at which dependencies, clusters and coverage are measured: the last that built,
    /// up to the one that the detail names.
    pub fn last(&self) -> Option<Position> {
        let last = self.project().last_of(self.suite())?;
        match self.detail.position() {
            Some(wanted) if wanted >= self.suite().recorded => None,
            Some(wanted) => (0..=wanted.min(last)).rfind(|at| self.project().revisions[*at].built),
            None => Some(last),
        }
    }

    pub fn last_run(&self, test: &str) -> Option<Record<'a>> {
        self.suite().tests.get(self.last()?, test)
    }
}
