//! A study, with each measurement made when it is first asked for and then kept.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, ensure};

use super::scope::CommitScope;
use crate::measure::{
    self, AuditResult, BlindSpot, Coverage, DependencyCounts, FaultSet, Group, Hierarchy, Likeness,
    Problem, ProjectChanges, SampledSuites, SamplingParams, SelectionsByTest, Series, StudySummary,
    TestsByLocation, TestsByRelease,
};
use crate::select::{Ignored, Selection, Technique};
use crate::study::{Name, Position, Project, Study, Suite, SuiteOrigin};

const HAS_PARTS: &str = "a usual union has all its parts";

/// The techniques that the papers compare. A page says so when one of these is not recorded. Any
/// other technique is shown only where it is.
pub const STANDARD_TECHNIQUES: [Technique; 4] =
    [Technique::FILE, Technique::METHOD, Technique::BLOCK, Technique::EDGE];

/// The place of a project in [`Analysis::projects`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProjectIndex(usize);

/// The place of a suite in [`ProjectAnalysis::suites`]. It holds for one project only.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SuiteIndex(usize);

impl ProjectIndex {
    pub const FIRST: Self = Self(0);
}

impl SuiteIndex {
    pub const FIRST: Self = Self(0);
}

/// An analysis is a study together with its measurements, each of which is made when it is first
/// asked for and then remembered.
pub struct Analysis<'a> {
    /// The projects that have a suite and a revision. There is at least one.
    pub projects: Vec<ProjectAnalysis<'a>>,
    pub narrowed: Narrowed,
    pub techniques: Vec<Technique>,
    /// The tests that use each dependency. These are large, so only the latest result is kept.
    users: Memo<(ProjectIndex, SuiteIndex, Position, Ignored), TestsByLocation>,
    /// What a commit selects. Only the commit in view and its neighbours are kept.
    selections: Memo<(ProjectIndex, SuiteIndex, Ignored, Position), Option<Arc<Selection>>>,
}

/// This records whether the user named the projects or suites to report on. If so, no published
/// project and no union of suites is added to them.
#[derive(Clone, Copy, Default)]
pub struct Narrowed {
    pub projects: bool,
    pub suites: bool,
}

/// A project analysis is one project with the measurements of each of its suites.
pub struct ProjectAnalysis<'a> {
    pub project: &'a Project,
    /// The project's own suites, in its order, and then their usual unions.
    pub suites: Vec<SuiteAnalysis<'a>>,
    pub techniques: Vec<Technique>,
    faults: Memo<(Ignored, Option<CommitScope>), Vec<FaultSet>>,
}

/// A suite analysis is one suite, or a union of suites, with the measurements made of it so far.
pub struct SuiteAnalysis<'a> {
    pub name: String,
    project: &'a Project,
    /// One for all suites of the project.
    project_changes: Arc<OnceLock<ProjectChanges>>,
    /// The recorded suite, or `None` for a union that the analysis has added.
    own: Option<&'a Suite>,
    union: OnceLock<Suite>,
    series: Memo<Ignored, Series>,
    scoped_series: Memo<(Ignored, CommitScope), Series>,
    dependency_counts: Memo<Ignored, Vec<DependencyCounts>>,
    audit_results: Memo<Ignored, Vec<AuditResult>>,
    sampled: Memo<(Ignored, SamplingParams), SampledSuites>,
    problems: OnceLock<Vec<Problem>>,
    coverage: OnceLock<Option<Coverage>>,
    clusters: OnceLock<Vec<Vec<Name>>>,
    hierarchy: OnceLock<Hierarchy>,
    /// Only the groups at the latest likeness are kept, as another cut is quickly made.
    groups: Memo<Likeness, Vec<Group>>,
    selections_by_test: Memo<(Ignored, Vec<Position>), SelectionsByTest>,
    blind_spots: OnceLock<Vec<BlindSpot>>,
    tests_by_release: OnceLock<Cow<'a, TestsByRelease>>,
}

/// A memo is a thread-safe cache that computes the value for each key once. The map is locked only
/// to find the key's entry, so a thread waits only for the value that it asks for.
struct Memo<K, T>(Mutex<BTreeMap<K, Arc<OnceLock<Arc<T>>>>>);

impl<K: Ord + Clone, T> Memo<K, T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: &K, measure: impl FnOnce() -> T) -> Arc<T> {
        let place =
            self.0.lock().expect("nothing panics under it").entry(key.clone()).or_default().clone();
        place.get_or_init(|| Arc::new(measure())).clone()
    }

    fn forget_all_but(&self, key: &K) {
        self.retain(|known| known == key);
    }

    fn retain(&self, is_kept: impl Fn(&K) -> bool) {
        let mut all = self.0.lock().expect("nothing panics under it");
        let forgotten: Vec<_> = all.extract_if(.., |known, _| !is_kept(known)).collect();
        // Freeing a large value takes time, for which no other thread should wait.
        drop(all);
        drop(forgotten);
    }
}

/// The techniques that any suite has. The list is never empty, so that a table can at least say
/// that `file` is not recorded.
pub fn techniques<'a>(projects: impl IntoIterator<Item = &'a Project>) -> Vec<Technique> {
    let suites = projects.into_iter().flat_map(|project| &project.suites);
    let all = Technique::in_order(suites.flat_map(Suite::techniques));
    if all.is_empty() { vec![Technique::FILE] } else { all }
}

/// The techniques that a table or a list for the whole study shows unless the user names others. One
/// that may miss tests is not among them, and appears by itself only on the pages about one project.
pub fn usual_techniques(study: &Study) -> Vec<Technique> {
    let mut all = techniques(&study.projects);
    if all.len() > 1 {
        all.retain(|technique| technique.is_meant_to_be_safe());
    }
    all
}

impl<'a> Analysis<'a> {
    pub fn new(study: &'a Study, narrowed: Narrowed) -> Result<Self> {
        let mut projects = Vec::new();
        for project in &study.projects {
            if !project.suites.is_empty() && !project.revisions.is_empty() {
                projects.push(ProjectAnalysis::new(project, narrowed));
            }
        }
        ensure!(!projects.is_empty(), "the study has no such suite in that project");
        Ok(Self {
            projects,
            narrowed,
            techniques: usual_techniques(study),
            users: Memo::new(),
            selections: Memo::new(),
        })
    }

    /// An analysis that serves only the pages that [need only counts](super::PageSpec::needs_only_counts).
    pub fn of_summary(summary: &'a StudySummary) -> Result<Self> {
        let analysis = Self::new(&summary.study, Narrowed::default())?;
        for (project, series) in summary.study.projects.iter().zip(&summary.series) {
            let analysed = analysis.projects.iter().filter(|it| it.project.name == project.name);
            for (suite, series) in analysed.flat_map(|it| &it.suites).zip(series) {
                suite.series.get(&Ignored::new(), || series.clone());
            }
        }
        Ok(analysis)
    }

    /// The tests that use each dependency at the revision. Without a revision, there are none.
    pub(super) fn users(
        &self,
        project: ProjectIndex,
        suite: SuiteIndex,
        position: Option<Position>,
        ignored: &Ignored,
    ) -> Arc<TestsByLocation> {
        let Some(position) = position else { return Arc::default() };
        let key = (project, suite, position, ignored.clone());
        let analysed_suite = self.project(project).suite(suite);
        self.users.forget_all_but(&key);
        self.users.get(&key, || {
            TestsByLocation::of(analysed_suite.project, analysed_suite.suite(), position, ignored)
        })
    }

    /// What the commit selects of the suite. Asking for the next commit in advance makes a step quick.
    pub fn selection(
        &self,
        project: ProjectIndex,
        suite: SuiteIndex,
        position: Position,
        ignored: &Ignored,
    ) -> Option<Arc<Selection>> {
        let analysed = self.project(project).suite(suite);
        let selection = self.selections.get(&(project, suite, ignored.clone(), position), || {
            Selection::of(analysed.project, analysed.suite(), position, ignored).map(Arc::new)
        });
        self.selections.retain(|(other_project, other_suite, other_ignored, at)| {
            (*other_project, *other_suite, other_ignored) == (project, suite, ignored)
                && at.index().abs_diff(position.index()) <= 2
        });
        Option::clone(&selection)
    }

    pub fn project(&self, index: ProjectIndex) -> &ProjectAnalysis<'a> {
        &self.projects[index.0]
    }

    pub fn project_indexes(&self) -> impl Iterator<Item = ProjectIndex> + Clone + use<> {
        (0..self.projects.len()).map(ProjectIndex)
    }

    /// The projects of commits or of variants, each with its index.
    pub fn projects_of_commits(
        &self,
    ) -> impl Iterator<Item = (ProjectIndex, &ProjectAnalysis<'a>)> {
        let all = self.project_indexes().zip(&self.projects);
        all.filter(|(_, analysed)| !analysed.project.is_of_releases())
    }
}

impl<'a> ProjectAnalysis<'a> {
    fn new(project: &'a Project, narrowed: Narrowed) -> Self {
        let project_changes = Arc::default();
        let mut suites = Vec::new();
        for suite in &project.suites {
            suites.push(SuiteAnalysis::new(
                suite.name.clone(),
                project,
                &project_changes,
                Some(suite),
            ));
        }
        if !narrowed.suites && !project.is_of_releases() {
            for name in project.usual_unions() {
                if project.suites.iter().all(|suite| suite.name != name) {
                    suites.push(SuiteAnalysis::new(name, project, &project_changes, None));
                }
            }
        }
        Self { project, suites, techniques: techniques([project]), faults: Memo::new() }
    }

    /// The project's faults, among the commits that count.
    pub(super) fn faults(
        &self,
        ignored: &Ignored,
        commits: Option<&CommitScope>,
    ) -> Arc<Vec<FaultSet>> {
        self.faults.get(&(ignored.clone(), commits.cloned()), || {
            // Building a union copies its records, which is worth it only for mutants.
            let is_tried = |part: &&Suite| !part.mutant_trials.is_empty();
            let wanted =
                self.suites.iter().filter(|it| it.own.is_some() || it.parts().iter().all(is_tried));
            let suites: Vec<&Suite> = wanted.map(SuiteAnalysis::suite).collect();
            measure::fault_sets(self.project, &suites, ignored, |at| {
                commits.is_none_or(|it| it.counts(at))
            })
        })
    }

    pub fn suite(&self, index: SuiteIndex) -> &SuiteAnalysis<'a> {
        &self.suites[index.0]
    }

    /// The indexes of all suites, with the unions that the analysis adds.
    pub fn suite_indexes(&self) -> impl ExactSizeIterator<Item = SuiteIndex> + Clone + use<> {
        (0..self.suites.len()).map(SuiteIndex)
    }

    /// The indexes of the recorded suites, without those unions.
    pub fn recorded_suite_indexes(
        &self,
    ) -> impl ExactSizeIterator<Item = SuiteIndex> + Clone + use<> {
        (0..self.project.suites.len()).map(SuiteIndex)
    }

    /// The index of the suite with that name.
    pub fn find(&self, name: &str) -> Option<SuiteIndex> {
        self.suites.iter().position(|suite| suite.name == name).map(SuiteIndex)
    }
}

impl<'a> SuiteAnalysis<'a> {
    fn new(
        name: String,
        project: &'a Project,
        project_changes: &Arc<OnceLock<ProjectChanges>>,
        own: Option<&'a Suite>,
    ) -> Self {
        Self {
            name,
            project,
            project_changes: project_changes.clone(),
            own,
            union: OnceLock::new(),
            series: Memo::new(),
            scoped_series: Memo::new(),
            dependency_counts: Memo::new(),
            audit_results: Memo::new(),
            sampled: Memo::new(),
            problems: OnceLock::new(),
            coverage: OnceLock::new(),
            clusters: OnceLock::new(),
            hierarchy: OnceLock::new(),
            groups: Memo::new(),
            selections_by_test: Memo::new(),
            blind_spots: OnceLock::new(),
            tests_by_release: OnceLock::new(),
        }
    }

    /// The recorded suites that this one consists of. Measuring these avoids building a union,
    /// which copies all their records.
    fn parts(&self) -> Vec<&'a Suite> {
        self.own.map(|own| vec![own]).or_else(|| self.project.parts(&self.name)).expect(HAS_PARTS)
    }

    pub fn suite(&self) -> &Suite {
        self.own.unwrap_or_else(|| {
            self.union.get_or_init(|| self.project.union(&self.name).expect(HAS_PARTS))
        })
    }

    pub fn is_union(&self) -> bool {
        self.own.is_none_or(|suite| suite.origin == SuiteOrigin::Union)
    }

    pub fn series(&self, ignored: &Ignored) -> Arc<Series> {
        self.series.get(ignored, || {
            let project_changes =
                self.project_changes.get_or_init(|| ProjectChanges::of(self.project));
            Series::along(project_changes, self.project, &self.parts(), ignored)
        })
    }

    pub(super) fn series_within(&self, ignored: &Ignored, commits: &CommitScope) -> Arc<Series> {
        self.scoped_series.get(&(ignored.clone(), commits.clone()), || {
            self.series(ignored).only_at(|position| commits.counts(position))
        })
    }

    pub fn dependency_counts(&self, ignored: &Ignored) -> Arc<Vec<DependencyCounts>> {
        self.dependency_counts
            .get(ignored, || measure::dependency_counts(self.project, self.suite(), ignored))
    }

    pub fn audit_results(&self, ignored: &Ignored) -> Arc<Vec<AuditResult>> {
        self.audit_results
            .get(ignored, || measure::audit_results(self.project, self.suite(), ignored))
    }

    pub fn sampled_suites(
        &self,
        ignored: &Ignored,
        sampling: SamplingParams,
    ) -> Arc<SampledSuites> {
        self.sampled.get(&(ignored.clone(), sampling), || {
            SampledSuites::of(self.project, self.suite(), ignored, sampling)
        })
    }

    pub fn problems(&self) -> &[Problem] {
        let find =
            || measure::problems(self.project, self.suite(), &self.audit_results(&Ignored::new()));
        self.problems.get_or_init(find)
    }

    pub fn coverage(&self) -> Option<&Coverage> {
        self.coverage.get_or_init(|| Coverage::of(self.project, &self.parts())).as_ref()
    }

    /// The groups of tests with equal dependencies at the last commit, the largest first.
    pub fn clusters(&self) -> &[Vec<Name>] {
        self.clusters.get_or_init(|| {
            let Some(last) = self.project.last_of(self.suite()) else { return Vec::new() };
            let clusters = measure::clusters(self.project, self.suite(), last);
            clusters.into_iter().map(|tests| tests.into_iter().cloned().collect()).collect()
        })
    }

    /// The tests at the last commit, in a tree by the classes that they use.
    pub fn hierarchy(&self) -> &Hierarchy {
        self.hierarchy.get_or_init(|| match self.project.last_of(self.suite()) {
            Some(last) => Hierarchy::of(self.project, self.suite(), last),
            None => Hierarchy::default(),
        })
    }

    /// The groups of the hierarchy at that likeness, the largest first.
    pub fn groups(&self, likeness: Likeness) -> Arc<Vec<Group>> {
        self.groups.forget_all_but(&likeness);
        self.groups.get(&likeness, || self.hierarchy().groups(likeness))
    }

    /// At which of those commits each test of the hierarchy was selected.
    pub fn selections_by_test(
        &self,
        ignored: &Ignored,
        commits: Vec<Position>,
    ) -> Arc<SelectionsByTest> {
        let key = (ignored.clone(), commits.clone());
        self.selections_by_test.forget_all_but(&key);
        self.selections_by_test.get(&key, || {
            let changes = self.project_changes.get_or_init(|| ProjectChanges::of(self.project));
            let tests = &self.hierarchy().tests;
            SelectionsByTest::of(changes, self.project, self.suite(), ignored, tests, commits)
        })
    }

    /// The generated tests of each revision, with their results at later ones. A union has none.
    pub fn tests_by_release(&self) -> &TestsByRelease {
        let of = || {
            self.own.map(|suite| measure::tests_by_release(self.project, suite)).unwrap_or_default()
        };
        self.tests_by_release.get_or_init(of)
    }

    pub fn blind_spots(&self) -> &[BlindSpot] {
        self.blind_spots.get_or_init(|| measure::blind_spots(self.project, &self.parts()))
    }
}
