//! What a page is asked about, and the links that lead from one page to the next.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::across_projects::measure_key::MeasureKey;
use super::analysis::{Analysis, ProjectAnalysis, SuiteAnalysis};
use super::release_filter::ReleaseFilter;
use super::screen::Route;
use crate::measure::{
    CodeLocation, EmptySelectionReason, ProblemKind, Ratio, SampledSuites, SamplingParams, Series,
    TestsByLocation,
};
use crate::select::{Ignored, Technique};
use crate::study::{BrokenTestPolicy, MissKind, Name, Position, Project, RunRef, Suite};

/// A query is everything that a page is built from: the analysed study, the user's options, and the
/// project, suite and technique in focus.
#[derive(Clone)]
pub struct Query<'a> {
    pub analysis: &'a Analysis<'a>,
    /// The techniques that a table with a column for each technique shows.
    pub techniques: Vec<Technique>,
    /// Whether the user named those, and did not leave them to the study.
    pub has_named_techniques: bool,
    pub ignored: Ignored,
    /// `None` leaves the ratio to the page: see [`Self::ratio`].
    pub chosen_ratio: Option<Ratio>,
    /// Which generated tests the study was cut down to. It is only reported.
    pub keep: BrokenTestPolicy,
    pub draws: SamplingParams,
    pub shows_published: bool,
    pub focus: Focus,
    pub detail: Detail,
}

/// The focus is the project, suite and technique that a page is about. Projects and suites are
/// indexes into the analysis. A rival is the suite or technique that it is compared with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Focus {
    pub project: usize,
    pub suite: usize,
    pub technique: Technique,
    pub compared_with_suite: usize,
    pub compared_with_technique: Technique,
}

/// A detail narrows a page to one thing, such as a commit, a test or a cluster.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Detail {
    #[default]
    None,
    Commit(Position),
    Test(Name),
    CodeLocation(CodeLocation),
    /// A test as it stood at that revision, and not at the last.
    TestAt(Name, Position),
    /// A class, method or file as it stood at that revision.
    SpotAt(CodeLocation, Position),
    Cluster(usize),
    EmptySelectionReason(EmptySelectionReason),
    ProblemKind(ProblemKind),
    /// Misses with that ruling.
    MissKind(MissKind),
    /// Tests with so many dependencies.
    Between(RangeInclusive<usize>),
    /// A figure, and the projects that its average rests on.
    Average(MeasureKey, Vec<usize>),
    ReleaseFilter(ReleaseFilter),
}

impl Detail {
    pub fn test(&self) -> Option<&Name> {
        match self {
            Self::Test(test) | Self::TestAt(test, _) => Some(test),
            _ => None,
        }
    }

    pub fn location(&self) -> Option<&CodeLocation> {
        match self {
            Self::CodeLocation(location) | Self::SpotAt(location, _) => Some(location),
            _ => None,
        }
    }

    /// The revision that the detail is limited to, if any.
    pub fn position(&self) -> Option<Position> {
        match self {
            Self::Commit(at) | Self::TestAt(_, at) | Self::SpotAt(_, at) => Some(*at),
            _ => None,
        }
    }

    /// The same test or spot at a revision, or else just that revision.
    pub fn at(&self, position: Position) -> Self {
        match (self.test(), self.location()) {
            (Some(test), _) => Self::TestAt(test.clone(), position),
            (_, Some(location)) => Self::SpotAt(location.clone(), position),
            (None, None) => Self::Commit(position),
        }
    }
}

/// A link says which page a cell leads to, and how the query changes on the way. A field that is
/// `None` keeps the value that the query has.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Link {
    pub route: Route,
    pub project: Option<usize>,
    pub suite: Option<usize>,
    pub technique: Option<Technique>,
    pub compared_with_suite: Option<usize>,
    pub compared_with_technique: Option<Technique>,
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
        let compared_with_technique = techniques.get(1).copied().unwrap_or(technique);
        let project = analysis.histories().next().map_or(0, |(index, _)| index);
        let focus =
            Focus { project, suite: 0, technique, compared_with_suite: 1, compared_with_technique };
        let first = Self {
            analysis,
            techniques,
            has_named_techniques: false,
            ignored,
            chosen_ratio: None,
            keep: BrokenTestPolicy::Throughout,
            draws: SamplingParams::USUAL,
            shows_published: false,
            focus,
            detail: Detail::None,
        };
        first.led_by(&Link::default())
    }

    /// The query that results from following the link.
    pub fn led_by(&self, link: &Link) -> Self {
        let project = link.project.unwrap_or(self.focus.project);
        let target = &self.analysis.subjects[project];
        let (suite, compared_with_suite) = self.suite_and_compared_with_after(link, target);
        let (technique, compared_with_technique) =
            self.technique_and_compared_with_after(link, target);

        let mut query =
            if link.is_on_published_terms { self.on_published_terms() } else { self.clone() };
        query.focus =
            Focus { project, suite, technique, compared_with_suite, compared_with_technique };
        query.detail = link.detail.clone();
        if link.ratio.is_some_and(|ratio| ratio != query.ratio()) {
            query.chosen_ratio = link.ratio;
        }
        query
    }

    /// Chooses the suite and its rival in the project that the link leads to.
    ///
    /// A suite's index differs from project to project, so the present suites are looked up by
    /// name. The rival is the first candidate that differs from the suite. The old suite is a
    /// candidate, so that choosing the old rival swaps the two.
    fn suite_and_compared_with_after(
        &self,
        link: &Link,
        target: &ProjectAnalysis<'_>,
    ) -> (usize, usize) {
        let index_in_target = |suite: usize| target.find(&self.subject().suites.get(suite)?.name);
        let old_suite = index_in_target(self.focus.suite);
        let old_compared_with = index_in_target(self.focus.compared_with_suite);
        let suite = link.suite.or(old_suite).unwrap_or(0);

        let preferred =
            [link.compared_with_suite, old_compared_with, old_suite].into_iter().flatten();
        let mut candidates = preferred.chain(0..target.suites.len());
        (suite, candidates.find(|compared_with| *compared_with != suite).unwrap_or(suite))
    }

    /// Chooses the technique and its rival in the same way as the suites. A link that names a
    /// project drops the techniques which that project lacks.
    fn technique_and_compared_with_after(
        &self,
        link: &Link,
        target: &ProjectAnalysis<'_>,
    ) -> (Technique, Technique) {
        let if_available = |technique: Technique| {
            let is_available = link.project.is_none() || target.techniques.contains(&technique);
            is_available.then_some(technique)
        };
        let old_technique = if_available(self.focus.technique);
        let old_compared_with = if_available(self.focus.compared_with_technique);
        let technique = link.technique.or(old_technique).unwrap_or(target.techniques[0]);

        let preferred =
            [link.compared_with_technique, old_compared_with, old_technique].into_iter().flatten();
        let mut candidates = preferred.chain(target.techniques.iter().copied());
        (
            technique,
            candidates.find(|compared_with| *compared_with != technique).unwrap_or(technique),
        )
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

    /// Whether the query covers all techniques of the study.
    pub fn has_every_technique(&self) -> bool {
        self.techniques == self.analysis.techniques
    }

    /// The techniques that the user has named, or else those that the project has.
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

    /// Says whether the named project's figures were measured or imported. Any other name, such as
    /// that of a row of averages, stands for all projects.
    pub fn origin(&self, project: &str) -> &'static str {
        let mut projects: Vec<&Project> =
            self.analysis.histories().map(|(_, subject)| subject.project).collect();
        if projects.iter().any(|candidate| candidate.name == project) {
            projects.retain(|candidate| candidate.name == project);
        }
        let imported = projects.iter().filter(|project| project.is_imported()).count();
        if imported == 0 {
            "measured"
        } else if imported == projects.len() {
            "imported"
        } else {
            "mixed"
        }
    }

    pub fn slice(&self) -> ReleaseFilter {
        match &self.detail {
            Detail::ReleaseFilter(slice) => slice.clone(),
            _ => ReleaseFilter::default(),
        }
    }

    pub fn subject(&self) -> &'a ProjectAnalysis<'a> {
        &self.analysis.subjects[self.focus.project]
    }

    pub fn project(&self) -> &'a Project {
        self.subject().project
    }

    /// The indexes of the project's recorded suites, without the unions that the analysis adds.
    pub fn own_suites(&self) -> Range<usize> {
        0..self.project().suites.len()
    }

    pub fn measured(&self) -> &'a SuiteAnalysis<'a> {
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

    pub fn users(&self) -> Arc<TestsByLocation> {
        self.analysis.users(self.focus.project, self.focus.suite, self.last(), &self.ignored)
    }

    pub fn drawn(&self) -> Arc<SampledSuites> {
        self.measured().drawn(&self.ignored, self.draws)
    }

    /// The revision at which dependencies, clusters and coverage are measured: the last that built,
    /// up to the one that the detail names.
    pub fn last(&self) -> Option<Position> {
        let last = self.project().last_of(self.suite())?;
        match self.detail.position() {
            Some(wanted) if wanted >= self.suite().end() => None,
            Some(wanted) => Position::between(Position::FIRST..wanted.min(last) + 1)
                .rfind(|at| self.project().revisions[*at].built),
            None => Some(last),
        }
    }

    pub fn last_run(&self, test: &str) -> Option<RunRef<'a>> {
        self.suite().tests.get(self.last()?, test)
    }
}
