//! A study, with each measurement made when it is first asked for and then kept.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, ensure};

use crate::measure::{
    self, AuditResult, BlindSpot, Coverage, DependencyCounts, Problem, ProjectChanges,
    SampledSuites, SamplingParams, Series, TestsByLocation, TestsByRelease,
};
use crate::select::{Ignored, Technique};
use crate::study::{Name, Position, Project, Study, Suite, SuiteOrigin};

const HAS_PARTS: &str = "a usual union has all its parts";

/// An analysis is a study together with its measurements, each of which is made when it is first
/// asked for and then remembered.
pub struct Analysis<'a> {
    /// The projects that have a suite and a revision. There is at least one.
    pub subjects: Vec<ProjectAnalysis<'a>>,
    pub narrowed: Narrowed,
    pub techniques: Vec<Technique>,
    /// By project, suite and revision. They are large, so only the latest are kept.
    users: Memo<(usize, usize, Position, Ignored), TestsByLocation>,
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
    dependency_counts: Memo<Ignored, Vec<DependencyCounts>>,
    audit_results: Memo<Ignored, Vec<AuditResult>>,
    drawn: Memo<(Ignored, SamplingParams), SampledSuites>,
    problems: OnceLock<Vec<Problem>>,
    coverage: OnceLock<Option<Coverage>>,
    clusters: OnceLock<Vec<Vec<Name>>>,
    blind_spots: OnceLock<Vec<BlindSpot>>,
    tests_by_release: OnceLock<Cow<'a, TestsByRelease>>,
}

/// A memo is a thread-safe cache that computes the value for each key once. The map is locked only
/// to find the key's slot, so a thread waits only for the value that it asks for.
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
        self.0.lock().expect("nothing panics under it").retain(|known, _| known == key);
    }
}

/// The techniques that any suite has. The list is never empty, so that a table can at least say
/// that `file` is not recorded.
pub fn techniques<'a>(projects: impl IntoIterator<Item = &'a Project>) -> Vec<Technique> {
    let suites = projects.into_iter().flat_map(|project| &project.suites);
    let all = Technique::in_order(suites.flat_map(Suite::techniques));
    if all.is_empty() { vec![Technique::FILE] } else { all }
}

impl<'a> Analysis<'a> {
    pub fn new(study: &'a Study, narrowed: Narrowed) -> Result<Self> {
        let mut subjects = Vec::new();
        for project in &study.projects {
            if !project.suites.is_empty() && !project.revisions.is_empty() {
                subjects.push(ProjectAnalysis::new(project, narrowed));
            }
        }
        ensure!(!subjects.is_empty(), "the study has no such suite in that project");
        Ok(Self { subjects, narrowed, techniques: techniques(&study.projects), users: Memo::new() })
    }

    /// The tests that use each dependency at the revision. Without a revision, there are none.
    pub(super) fn users(
        &self,
        project: usize,
        suite: usize,
        position: Option<Position>,
        ignored: &Ignored,
    ) -> Arc<TestsByLocation> {
        let Some(position) = position else { return Arc::default() };
        let key = (project, suite, position, ignored.clone());
        let measured = &self.subjects[project].suites[suite];
        self.users.forget_all_but(&key);
        self.users.get(&key, || {
            TestsByLocation::of(measured.project, measured.suite(), position, ignored)
        })
    }

    /// The projects of commits, each with its index.
    pub fn histories(&self) -> impl Iterator<Item = (usize, &ProjectAnalysis<'a>)> {
        self.subjects.iter().enumerate().filter(|(_, subject)| !subject.project.is_of_releases())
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
        Self { project, suites, techniques: techniques([project]) }
    }

    /// The index of the suite with that name.
    pub fn find(&self, suite: &str) -> Option<usize> {
        self.suites.iter().position(|measured| measured.name == suite)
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
            dependency_counts: Memo::new(),
            audit_results: Memo::new(),
            drawn: Memo::new(),
            problems: OnceLock::new(),
            coverage: OnceLock::new(),
            clusters: OnceLock::new(),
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

    pub fn dependency_counts(&self, ignored: &Ignored) -> Arc<Vec<DependencyCounts>> {
        self.dependency_counts
            .get(ignored, || measure::dependency_counts(self.project, self.suite(), ignored))
    }

    pub fn audit_results(&self, ignored: &Ignored) -> Arc<Vec<AuditResult>> {
        self.audit_results
            .get(ignored, || measure::audit_results(self.project, self.suite(), ignored))
    }

    pub fn drawn(&self, ignored: &Ignored, draws: SamplingParams) -> Arc<SampledSuites> {
        self.drawn.get(&(ignored.clone(), draws), || {
            SampledSuites::of(self.project, self.suite(), ignored, draws)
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

    pub fn clusters(&self) -> &[Vec<Name>] {
        self.clusters.get_or_init(|| {
            let last = self.project.last_of(self.suite());
            let clusters = last
                .into_iter()
                .flat_map(|last| measure::clusters(self.project, self.suite(), last));
            clusters.map(|tests| tests.into_iter().cloned().collect()).collect()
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
