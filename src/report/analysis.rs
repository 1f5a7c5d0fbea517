//! A study, with each measurement made when it is first asked for and then kept.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, ensure};

use crate::measure::{
    self, BlindSpot, Cohorts, Course, Coverage, Drawn, Draws, Examination, Problem, Series, Tally,
    Users,
};
use crate::select::{Ignored, Technique};
use crate::study::{Name, Position, Project, Study, Suite};

const HAS_PARTS: &str = "a usual union has all its parts";

pub struct Analysis<'a> {
    /// Those that have a suite and a revision: there is at least one.
    pub subjects: Vec<Subject<'a>>,
    pub narrowed: Narrowed,
    pub techniques: Vec<Technique>,
    /// By project, suite and revision. They are large, so only the latest are kept.
    users: Kept<(usize, usize, Position, Ignored), Users>,
}

/// Whether the user has named what the study was cut down to. Nothing is then added to it.
#[derive(Clone, Copy, Default)]
pub struct Narrowed {
    pub projects: bool,
    pub suites: bool,
}

pub struct Subject<'a> {
    pub project: &'a Project,
    /// The project's own suites, in its order, and then their usual unions.
    pub suites: Vec<Measured<'a>>,
    pub techniques: Vec<Technique>,
}

pub struct Measured<'a> {
    pub name: String,
    project: &'a Project,
    /// One for all suites of the project.
    course: Arc<OnceLock<Course>>,
    own: Option<&'a Suite>,
    union: OnceLock<Suite>,
    series: Kept<Ignored, Series>,
    tallies: Kept<Ignored, Vec<Tally>>,
    examinations: Kept<Ignored, Vec<Examination>>,
    drawn: Kept<(Ignored, Draws), Drawn>,
    problems: OnceLock<Vec<Problem>>,
    coverage: OnceLock<Option<Coverage>>,
    clusters: OnceLock<Vec<Vec<Name>>>,
    blind_spots: OnceLock<Vec<BlindSpot>>,
    cohorts: OnceLock<Cow<'a, Cohorts>>,
}

/// A measurement for each key. A thread waits only for the one that it asks for.
struct Kept<K, T>(Mutex<BTreeMap<K, Arc<OnceLock<Arc<T>>>>>);

impl<K: Ord + Clone, T> Kept<K, T> {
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

/// Those that any suite has. There is always one, if only to say that it is not recorded.
pub fn techniques<'a>(projects: impl IntoIterator<Item = &'a Project>) -> Vec<Technique> {
    let suites = projects.into_iter().flat_map(|project| &project.suites);
    let all = Technique::in_order(suites.flat_map(Suite::techniques));
    if all.is_empty() { vec![Technique::FILE] } else { all }
}

impl<'a> Analysis<'a> {
    pub fn new(study: &'a Study, narrowed: Narrowed) -> Result<Self> {
        let subject = |project: &'a Project| {
            let own = project.suites.iter().map(|suite| (suite.name.clone(), Some(suite)));
            let has_none = narrowed.suites || project.is_of_releases();
            let mut unions = if has_none { Vec::new() } else { project.usual_unions() };
            unions.retain(|name| project.suites.iter().all(|suite| suite.name != *name));
            let all = own.chain(unions.into_iter().map(|name| (name, None)));
            let course = Arc::default();
            let suites = all.map(|(name, own)| Measured::new(name, project, &course, own));
            Subject { project, suites: suites.collect(), techniques: techniques([project]) }
        };
        let has_data =
            |project: &&Project| !project.suites.is_empty() && !project.revisions.is_empty();
        let subjects: Vec<_> = study.projects.iter().filter(has_data).map(subject).collect();
        ensure!(!subjects.is_empty(), "the study has no such suite in that project");
        Ok(Self { subjects, narrowed, techniques: techniques(&study.projects), users: Kept::new() })
    }

    /// Without a revision, nothing has any users.
    pub(super) fn users(
        &self,
        project: usize,
        suite: usize,
        position: Option<Position>,
        ignored: &Ignored,
    ) -> Arc<Users> {
        let Some(position) = position else { return Arc::default() };
        let key = (project, suite, position, ignored.clone());
        let measured = &self.subjects[project].suites[suite];
        self.users.forget_all_but(&key);
        self.users.get(&key, || Users::of(measured.project, measured.suite(), position, ignored))
    }

    /// The projects of commits, each with its index.
    pub fn histories(&self) -> impl Iterator<Item = (usize, &Subject<'a>)> {
        self.subjects.iter().enumerate().filter(|(_, subject)| !subject.project.is_of_releases())
    }
}

impl Subject<'_> {
    pub fn find(&self, suite: &str) -> Option<usize> {
        self.suites.iter().position(|measured| measured.name == suite)
    }
}

impl<'a> Measured<'a> {
    fn new(
        name: String,
        project: &'a Project,
        course: &Arc<OnceLock<Course>>,
        own: Option<&'a Suite>,
    ) -> Self {
        Self {
            name,
            project,
            course: course.clone(),
            own,
            union: OnceLock::new(),
            series: Kept::new(),
            tallies: Kept::new(),
            examinations: Kept::new(),
            drawn: Kept::new(),
            problems: OnceLock::new(),
            coverage: OnceLock::new(),
            clusters: OnceLock::new(),
            blind_spots: OnceLock::new(),
            cohorts: OnceLock::new(),
        }
    }

    /// A union is a copy of its parts, so it is not made for a figure that tables have of all.
    fn parts(&self) -> Vec<&'a Suite> {
        self.own.map(|own| vec![own]).or_else(|| self.project.parts(&self.name)).expect(HAS_PARTS)
    }

    pub fn suite(&self) -> &Suite {
        self.own.unwrap_or_else(|| {
            self.union.get_or_init(|| self.project.union(&self.name).expect(HAS_PARTS))
        })
    }

    pub fn is_union(&self) -> bool {
        self.own.is_none_or(|suite| suite.kind == Suite::UNION)
    }

    pub fn series(&self, ignored: &Ignored) -> Arc<Series> {
        self.series.get(ignored, || {
            let course = self.course.get_or_init(|| Course::of(self.project));
            Series::along(course, self.project, &self.parts(), ignored)
        })
    }

    pub fn tallies(&self, ignored: &Ignored) -> Arc<Vec<Tally>> {
        self.tallies.get(ignored, || measure::tallies(self.project, self.suite(), ignored))
    }

    pub fn examinations(&self, ignored: &Ignored) -> Arc<Vec<Examination>> {
        self.examinations
            .get(ignored, || measure::examinations(self.project, self.suite(), ignored))
    }

    pub fn drawn(&self, ignored: &Ignored, draws: Draws) -> Arc<Drawn> {
        self.drawn.get(&(ignored.clone(), draws), || {
            Drawn::of(self.project, self.suite(), ignored, draws)
        })
    }

    pub fn problems(&self) -> &[Problem] {
        let find =
            || measure::problems(self.project, self.suite(), &self.examinations(&Ignored::new()));
        self.problems.get_or_init(find)
    }

    pub fn coverage(&self) -> Option<&Coverage> {
        self.coverage.get_or_init(|| Coverage::of(self.project, &self.parts())).as_ref()
    }

    pub fn clusters(&self) -> &[Vec<Name>] {
        self.clusters.get_or_init(|| {
            let last = self.project.last_of(self.suite());
            let clusters = last.into_iter().flat_map(|last| measure::clusters(self.suite(), last));
            clusters.map(|tests| tests.into_iter().cloned().collect()).collect()
        })
    }

    /// A union has none.
    pub fn cohorts(&self) -> &Cohorts {
        let of = || self.own.map(|suite| measure::cohorts(self.project, suite)).unwrap_or_default();
        self.cohorts.get_or_init(of)
    }

    pub fn blind_spots(&self) -> &[BlindSpot] {
        self.blind_spots.get_or_init(|| measure::blind_spots(self.project, &self.parts()))
    }
}
