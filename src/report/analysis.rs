//! A study, with each measurement made when it is first asked for and then kept.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Result, ensure};

use crate::measure::{
    self, BlindSpot, Cohorts, Coverage, Drawn, Draws, Examination, Problem, Series, Tally, Users,
};
use crate::select::Ignored;
use crate::study::{Name, Project, Study, Suite};

pub struct Analysis<'a> {
    /// Those that have a suite and a revision: there is at least one.
    pub subjects: Vec<Subject<'a>>,
    pub narrowed: Narrowed,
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
}

pub struct Measured<'a> {
    pub name: String,
    project: &'a Project,
    own: Option<&'a Suite>,
    union: OnceCell<Suite>,
    series: ByIgnored<Series>,
    tallies: ByIgnored<Vec<Tally>>,
    users: ByIgnored<Users>,
    examinations: ByIgnored<Vec<Examination>>,
    drawn: RefCell<BTreeMap<(Ignored, Draws), Rc<Drawn>>>,
    problems: OnceCell<Vec<Problem>>,
    coverage: OnceCell<Option<Coverage>>,
    clusters: OnceCell<Vec<Vec<Name>>>,
    blind_spots: OnceCell<Vec<BlindSpot>>,
    cohorts: OnceCell<Cow<'a, Cohorts>>,
}

type ByIgnored<T> = RefCell<BTreeMap<Ignored, Rc<T>>>;

impl<'a> Analysis<'a> {
    pub fn new(study: &'a Study, narrowed: Narrowed) -> Result<Self> {
        let subject = |project: &'a Project| {
            let own = project.suites.iter().map(|suite| (suite.name.clone(), Some(suite)));
            let has_none = narrowed.suites || project.is_of_releases();
            let mut unions = if has_none { Vec::new() } else { project.usual_unions() };
            unions.retain(|name| project.suites.iter().all(|suite| suite.name != *name));
            let all = own.chain(unions.into_iter().map(|name| (name, None)));
            Subject {
                project,
                suites: all.map(|(name, own)| Measured::new(name, project, own)).collect(),
            }
        };
        let has_data =
            |project: &&Project| !project.suites.is_empty() && !project.revisions.is_empty();
        let subjects: Vec<_> = study.projects.iter().filter(has_data).map(subject).collect();
        ensure!(!subjects.is_empty(), "the study has no such suite in that project");
        Ok(Self { subjects, narrowed })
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
    fn new(name: String, project: &'a Project, own: Option<&'a Suite>) -> Self {
        Self {
            name,
            project,
            own,
            union: OnceCell::new(),
            series: RefCell::default(),
            tallies: RefCell::default(),
            users: RefCell::default(),
            examinations: RefCell::default(),
            drawn: RefCell::default(),
            problems: OnceCell::new(),
            coverage: OnceCell::new(),
            clusters: OnceCell::new(),
            blind_spots: OnceCell::new(),
            cohorts: OnceCell::new(),
        }
    }

    pub fn suite(&self) -> &Suite {
        let union = || self.project.union(&self.name).expect("a usual union has all its parts");
        self.own.unwrap_or_else(|| self.union.get_or_init(union))
    }

    pub fn is_union(&self) -> bool {
        self.own.is_none_or(|suite| suite.kind == Suite::UNION)
    }

    fn kept<T>(
        &self,
        all: &ByIgnored<T>,
        ignored: &Ignored,
        measure: fn(&Project, &Suite, &Ignored) -> T,
    ) -> Rc<T> {
        let measure = || Rc::new(measure(self.project, self.suite(), ignored));
        all.borrow_mut().entry(ignored.clone()).or_insert_with(measure).clone()
    }

    pub fn series(&self, ignored: &Ignored) -> Rc<Series> {
        self.kept(&self.series, ignored, Series::of)
    }

    pub fn tallies(&self, ignored: &Ignored) -> Rc<Vec<Tally>> {
        self.kept(&self.tallies, ignored, measure::tallies)
    }

    pub fn users(&self, ignored: &Ignored) -> Rc<Users> {
        self.kept(&self.users, ignored, Users::of)
    }

    pub fn examinations(&self, ignored: &Ignored) -> Rc<Vec<Examination>> {
        self.kept(&self.examinations, ignored, measure::examinations)
    }

    pub fn drawn(&self, ignored: &Ignored, draws: Draws) -> Rc<Drawn> {
        let draw = || Rc::new(Drawn::of(self.project, self.suite(), ignored, draws));
        self.drawn.borrow_mut().entry((ignored.clone(), draws)).or_insert_with(draw).clone()
    }

    pub fn problems(&self) -> &[Problem] {
        let find =
            || measure::problems(self.project, self.suite(), &self.examinations(&Ignored::new()));
        self.problems.get_or_init(find)
    }

    pub fn coverage(&self) -> Option<&Coverage> {
        self.coverage.get_or_init(|| Coverage::of(self.project, self.suite())).as_ref()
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
        self.blind_spots.get_or_init(|| measure::blind_spots(self.project, self.suite()))
    }
}
