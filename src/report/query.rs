//! What a page is asked about, and the links that lead from one page to the next.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::analysis::{Analysis, ProjectAnalysis, ProjectIndex, SuiteAnalysis, SuiteIndex};
use super::page::{PageSpec, ProjectKinds};
use super::release_filter::ReleaseFilter;
use super::scope::Scope;
use super::table::Cell;
use super::wording::{self, SuiteLabels, Wording};
use crate::measure::{
    CodeLocation, EmptySelectionReason, FaultKind, FaultSet, Likeness, ProblemKind, Ratio,
    SampledSuites, SamplingParams, Series, TestsByLocation,
};
use crate::report::measure::MeasureKey;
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
    pub scope: Scope,
    /// Whether projects of variants stay out of the tables that set projects side by side.
    pub sets_variants_aside: bool,
    /// `None` leaves the ratio to the page: see [`Self::ratio`].
    pub chosen_ratio: Option<Ratio>,
    /// Which generated tests the study was cut down to. It is only reported.
    pub keep: BrokenTestPolicy,
    pub sampling: SamplingParams,
    pub shows_published: bool,
    /// How alike the tests of a group must be. `None` leaves that to the page.
    pub likeness: Option<Likeness>,
    pub suite_labels: SuiteLabels,
    pub focus: Focus,
    pub detail: Detail,
}

/// The focus is the project, suite and technique that a page is about, and the second suite and
/// technique that a page of comparisons sets beside them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Focus {
    pub project: ProjectIndex,
    pub suite: SuiteIndex,
    pub technique: Technique,
    pub compared_with_suite: SuiteIndex,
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
    CodeLocationAt(CodeLocation, Position),
    /// The cluster or group that holds this test.
    GroupOf(Name),
    EmptySelectionReason(EmptySelectionReason),
    ProblemKind(ProblemKind),
    /// Misses with that kind.
    MissKind(MissKind),
    /// Tests with so many dependencies.
    Between(RangeInclusive<usize>),
    /// A figure, and the projects that its average rests on.
    Average(MeasureKey, Vec<ProjectIndex>),
    ReleaseFilter(ReleaseFilter),
    Faults(FaultKind, WhichFaults),
}

/// This says which faults of one kind a page is about.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WhichFaults {
    All,
    /// Those that the suite in focus reveals.
    Found,
    /// Those that no other suite reveals.
    FoundOnlyByIt,
    Number(u32),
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
            Self::CodeLocation(location) | Self::CodeLocationAt(location, _) => Some(location),
            _ => None,
        }
    }

    /// The revision that the detail is limited to, if any.
    pub fn position(&self) -> Option<Position> {
        match self {
            Self::Commit(at) | Self::TestAt(_, at) | Self::CodeLocationAt(_, at) => Some(*at),
            _ => None,
        }
    }

    /// The same test or code location at a revision, or else just that revision.
    pub fn at(&self, position: Position) -> Self {
        match (self.test(), self.location()) {
            (Some(test), _) => Self::TestAt(test.clone(), position),
            (_, Some(location)) => Self::CodeLocationAt(location.clone(), position),
            (None, None) => Self::Commit(position),
        }
    }
}

/// A route is where a link leads: to a commit or to a page.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Route {
    /// One commit: its changes, the tests that it selects, and why.
    #[default]
    Commit,
    /// The table and the chart of a page.
    Page(&'static PageSpec),
}

impl Route {
    /// The page that it leads to, if any.
    pub fn page(self) -> Option<&'static PageSpec> {
        match self {
            Self::Commit => None,
            Self::Page(spec) => Some(spec),
        }
    }

    /// Whether it has nothing to show for a project of releases.
    pub fn needs_commits(self) -> bool {
        match self {
            Self::Commit => true,
            Self::Page(spec) => spec.project_kinds == ProjectKinds::Commits,
        }
    }
}

/// A link says which page a cell leads to, and how the query changes on the way. A field that is
/// `None` keeps the value that the query has.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Link {
    pub route: Route,
    pub project: Option<ProjectIndex>,
    pub suite: Option<SuiteIndex>,
    pub technique: Option<Technique>,
    pub compared_with_suite: Option<SuiteIndex>,
    pub compared_with_technique: Option<Technique>,
    pub ratio: Option<Ratio>,
    pub likeness: Option<Likeness>,
    /// Whether it leads from a comparison with the paper, and so keeps to the paper's terms.
    pub is_on_published_terms: bool,
    /// Whether the page that it leads to sets the published figures beside the measured ones.
    pub shows_published: bool,
    pub position: Option<Position>,
    pub detail: Detail,
}

impl Link {
    pub fn commit(position: Position) -> Self {
        Self { position: Some(position), ..Self::default() }
    }

    pub fn suite(self, suite: SuiteIndex) -> Self {
        Self { suite: Some(suite), ..self }
    }

    pub fn technique(self, technique: Technique) -> Self {
        Self { technique: Some(technique), ..self }
    }

    /// Asks for the published figures too.
    pub fn beside_published(self) -> Self {
        Self { shows_published: true, ..self }
    }

    pub fn about(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }
}

impl<'a> Query<'a> {
    pub fn new(analysis: &'a Analysis<'a>, techniques: Vec<Technique>, ignored: Ignored) -> Self {
        let technique = techniques[0];
        let compared_with_technique = techniques.get(1).copied().unwrap_or(technique);
        let project =
            analysis.projects_of_commits().next().map_or(ProjectIndex::FIRST, |(index, _)| index);
        // Following the empty link below chooses a second suite, if there is one.
        let suite = SuiteIndex::FIRST;
        let focus = Focus {
            project,
            suite,
            technique,
            compared_with_suite: suite,
            compared_with_technique,
        };
        let first = Self {
            analysis,
            techniques,
            has_named_techniques: false,
            ignored,
            scope: Scope::default(),
            sets_variants_aside: false,
            chosen_ratio: None,
            keep: BrokenTestPolicy::Throughout,
            sampling: SamplingParams::USUAL,
            shows_published: false,
            likeness: None,
            suite_labels: SuiteLabels::default(),
            focus,
            detail: Detail::None,
        };
        first.led_by(&Link::default())
    }

    /// The query that results from following the link.
    pub fn led_by(&self, link: &Link) -> Self {
        let project = link.project.unwrap_or(self.focus.project);
        let target = self.analysis.project(project);
        let (suite, compared_with_suite) = self.two_suites_after(link, target);
        let (technique, compared_with_technique) = self.two_techniques_after(link, target);

        let mut query =
            if link.is_on_published_terms { self.on_published_terms() } else { self.clone() };
        query.focus =
            Focus { project, suite, technique, compared_with_suite, compared_with_technique };
        query.detail = link.detail.clone();
        query.shows_published |= link.shows_published;
        query.likeness = link.likeness.or(self.likeness);
        if link.ratio.is_some_and(|ratio| ratio != query.ratio()) {
            query.chosen_ratio = link.ratio;
        }
        query
    }

    /// Chooses the suite in focus, and the one that it is compared with, in the link's project.
    ///
    /// A suite's index differs from project to project, so the present suites are looked up by
    /// name. The second suite is the first candidate that differs from the first. The old first
    /// suite is a candidate, so that choosing the old second suite swaps the two.
    fn two_suites_after(
        &self,
        link: &Link,
        target: &ProjectAnalysis<'_>,
    ) -> (SuiteIndex, SuiteIndex) {
        let old_first = target.find(self.suite_name(self.focus.suite));
        let old_second = target.find(self.suite_name(self.focus.compared_with_suite));
        let first = link.suite.or(old_first).unwrap_or(SuiteIndex::FIRST);

        let preferred = [link.compared_with_suite, old_second, old_first].into_iter().flatten();
        let mut candidates = preferred.chain(target.suite_indexes());
        (first, candidates.find(|candidate| *candidate != first).unwrap_or(first))
    }

    /// Chooses the two techniques in the same way as the suites. A link that names a
    /// project drops the techniques which that project lacks.
    fn two_techniques_after(
        &self,
        link: &Link,
        target: &ProjectAnalysis<'_>,
    ) -> (Technique, Technique) {
        let if_available = |technique: Technique| {
            let is_available = link.project.is_none() || target.techniques.contains(&technique);
            is_available.then_some(technique)
        };
        let old_technique = if_available(self.focus.technique);
        let old_second = if_available(self.focus.compared_with_technique);
        let technique = link.technique.or(old_technique).unwrap_or(target.techniques[0]);

        let preferred =
            [link.compared_with_technique, old_second, old_technique].into_iter().flatten();
        let mut candidates = preferred.chain(target.techniques.iter().copied());
        (technique, candidates.find(|candidate| *candidate != technique).unwrap_or(technique))
    }

    /// A link to the page about the project and suite in focus.
    pub fn link_to(&self, page: &'static PageSpec) -> Link {
        Link { project: Some(self.focus.project), ..page.link().suite(self.focus.suite) }
    }

    /// The same question about another suite or technique of the project.
    pub fn with(&self, suite: SuiteIndex, technique: Technique) -> Self {
        self.led_by(&Link::default().suite(suite).technique(technique).about(self.detail.clone()))
    }

    /// The query for a page that counts the classes and methods of each test. Every technique gives
    /// way to `file` or to `method`, whichever counts the same things.
    pub fn with_whole_methods(&self) -> Self {
        let counting_alike = |technique: &Technique| {
            if technique.counts_methods() { Technique::METHOD } else { Technique::FILE }
        };
        let asked = if self.has_every_technique() { Technique::BUILT_IN } else { &self.techniques };
        Self { techniques: Technique::in_order(asked.iter().map(counting_alike)), ..self.clone() }
    }

    /// Whether the query covers all techniques of the study.
    pub fn has_every_technique(&self) -> bool {
        self.techniques == self.analysis.techniques
    }

    /// The techniques that the user has named, or else those that the project has.
    pub fn own_techniques(&self) -> &[Technique] {
        self.techniques_of(self.focus.project)
    }

    pub fn techniques_of(&self, project: ProjectIndex) -> &[Technique] {
        if self.has_every_technique() && !self.has_named_techniques {
            &self.analysis.project(project).techniques
        } else {
            &self.techniques
        }
    }

    /// Says whether the named project's figures were measured or imported. Any other name, such as
    /// that of a row of averages, stands for all projects.
    pub fn origin(&self, project: &str) -> &'static str {
        let mut projects: Vec<&Project> =
            self.projects_of_commits().map(|(_, analysed)| analysed.project).collect();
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

    /// The releases, class or error that the page is kept to. Without one, it lets everything through.
    pub fn release_filter(&self) -> ReleaseFilter {
        match &self.detail {
            Detail::ReleaseFilter(filter) => filter.clone(),
            _ => ReleaseFilter::default(),
        }
    }

    pub fn project_analysis(&self) -> &'a ProjectAnalysis<'a> {
        self.analysis.project(self.focus.project)
    }

    pub fn project(&self) -> &'a Project {
        self.project_analysis().project
    }

    /// The indexes of the project's recorded suites, without the unions that the analysis adds.
    pub fn own_suites(&self) -> impl ExactSizeIterator<Item = SuiteIndex> + Clone + use<> {
        self.project_analysis().recorded_suite_indexes()
    }

    pub fn suite_analysis(&self) -> &'a SuiteAnalysis<'a> {
        self.project_analysis().suite(self.focus.suite)
    }

    pub fn suite(&self) -> &'a Suite {
        self.suite_analysis().suite()
    }

    pub fn suite_name(&self, suite: SuiteIndex) -> &'a str {
        &self.project_analysis().suite(suite).name
    }

    /// The words that people see for the suite, such as "manual".
    pub fn suite_label(&self, suite: SuiteIndex) -> String {
        self.suite_labels.of(self.suite_name(suite))
    }

    pub fn series(&self) -> Arc<Series> {
        self.series_of(self.focus.suite)
    }

    /// What the suite selects at the commits that count.
    pub fn series_of(&self, suite: SuiteIndex) -> Arc<Series> {
        match self.scope.commits_of(self.focus.project) {
            Some(commits) => {
                self.project_analysis().suite(suite).series_within(&self.ignored, commits)
            }
            None => self.whole_series_of(suite),
        }
    }

    /// What the suite selects at every commit, whether that counts or not.
    pub fn whole_series_of(&self, suite: SuiteIndex) -> Arc<Series> {
        self.project_analysis().suite(suite).series(&self.ignored)
    }

    pub fn users(&self) -> Arc<TestsByLocation> {
        self.analysis.users(self.focus.project, self.focus.suite, self.last(), &self.ignored)
    }

    /// The project's sets of faults, the latest mutants first.
    pub fn fault_sets(&self) -> Arc<Vec<FaultSet>> {
        self.project_analysis().faults(&self.ignored, self.scope.commits_of(self.focus.project))
    }

    /// The commit and the number of the mutant in view. In another project than the one where it was
    /// chosen, that is the first mutant.
    pub fn mutant(&self) -> Option<(Position, u32)> {
        match self.detail {
            Detail::Faults(FaultKind::Mutants(base), WhichFaults::Number(number)) => {
                Some((base, number))
            }
            _ => self.project().mutated_commits().next_back().map(|(base, _)| (base, 1)),
        }
    }

    pub fn sampled_suites(&self) -> Arc<SampledSuites> {
        self.suite_analysis().sampled_suites(&self.ignored, self.sampling)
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

    /// The words for the names and changes of the project in focus.
    pub fn wording(&self) -> Wording<'a> {
        Wording::of(&self.project().language)
    }

    /// A cell with the name of a test, which people see shortened.
    pub fn test_cell(&self, test: &str) -> Cell {
        Cell::shortened(test, self.wording().test(test))
    }

    /// A cell with the name of a class or source file, which people see shortened.
    pub fn unit_cell(&self, unit: &str) -> Cell {
        Cell::shortened(unit, self.wording().unit(unit))
    }

    /// A cell with the name of a dependency or of one of its methods, which people see shortened.
    pub fn location_cell(&self, location: &CodeLocation) -> Cell {
        Cell::shortened(wording::full_location(location), self.wording().location(location))
    }

    /// The test's run as it stands at [`Self::last`].
    pub fn last_run(&self, test: &str) -> Option<RunRef<'a>> {
        self.suite().tests.get(self.last()?, test)
    }
}
