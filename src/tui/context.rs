//! The project, commit, suite and technique that follow the user from view to view.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};

use super::choices::Choices;
use super::input::action::{CommitFilter, Direction};
use crate::measure::{Counts, Ratio};
use crate::report::{Focus, Link, PageSpec, ProjectIndex, ProjectKinds, Query, Route, SuiteIndex};
use crate::select::{Ignored, Technique};
use crate::study::{Cause, Named, Position};

const MAX_LISTED_TECHNIQUES: usize = 5;

/// The user's choices that all views share: the project, commit, suite and technique in focus, the
/// ratio, and the ignored causes. It dereferences to the [`Query`] from which pages are made.
#[derive(Clone)]
pub struct ViewContext<'a> {
    query: Query<'a>,
    memory: Memory,
}

/// What the context remembers of earlier views.
#[derive(Clone, Default)]
struct Memory {
    /// The current commit of each project that has been in focus.
    positions: BTreeMap<ProjectIndex, Position>,
    /// The project of commits and the suite that the user chose last, or else the first ones.
    home: Option<ProjectAndSuite>,
    /// The projects that the user has put in focus. A screen does not turn away from those.
    chosen_projects: BTreeSet<ProjectIndex>,
    has_chosen_suite: bool,
    /// The user's own terms, while a link from a comparison has put the paper's in their place.
    own_terms: Option<Terms>,
}

/// The settings that decide how a ratio is computed, and what it is set beside.
#[derive(Clone)]
struct Terms {
    ratio: Option<Ratio>,
    ignored: Ignored,
    shows_published: bool,
}

/// The indexes of a project and of one of its suites.
#[derive(Clone, Copy)]
struct ProjectAndSuite {
    project: ProjectIndex,
    suite: SuiteIndex,
}

/// A [`ViewContext`] that borrows nothing from the study, and so outlives a reload.
pub struct SavedContext {
    focus: Focus,
    choices: Choices,
    memory: Memory,
}

impl SavedContext {
    /// Restores the context over a newer study, which must have all that the old one had, in the
    /// same places.
    pub fn restore<'a>(self, query: &Query<'a>) -> ViewContext<'a> {
        let query = Query { focus: self.focus, ..self.choices.applied_to(query) };
        // Following an empty link fills in the focus. If the study has gained a second suite, that
        // becomes the one to compare with.
        ViewContext { query: query.led_by(&Link::default()), memory: self.memory }
    }
}

impl<'a> Deref for ViewContext<'a> {
    type Target = Query<'a>;

    fn deref(&self) -> &Query<'a> {
        &self.query
    }
}

impl<'a> DerefMut for ViewContext<'a> {
    fn deref_mut(&mut self) -> &mut Query<'a> {
        &mut self.query
    }
}

impl<'a> ViewContext<'a> {
    pub fn new(query: Query<'a>) -> Self {
        let mut context = Self { query, memory: Memory::default() };
        context.keep_focus_in_scope();
        context
    }

    pub fn save(self) -> SavedContext {
        SavedContext { focus: self.focus, choices: Choices::of(&self.query), memory: self.memory }
    }

    /// Switches to a project for which the route has something to show, if the current one is not
    /// such a project. Returns false if the study has none.
    pub fn switch_to_project_for(&mut self, route: Route) -> bool {
        if route.needs_commits() && self.project().is_of_releases() {
            self.return_home();
        }
        !(route.needs_commits() && self.project().is_of_releases())
    }

    /// Switches to another project if the one in focus does not count.
    pub fn keep_focus_in_scope(&mut self) {
        if !self.scope.has_project(self.focus.project) {
            self.return_home();
        }
    }

    /// Switches to the project of commits that the user chose last, or else to the first that counts.
    fn return_home(&mut self) {
        let home = self.memory.home.filter(|home| self.scope.has_project(home.project));
        let first_of_commits = self.projects_of_commits().next().map(|(project, _)| project);
        let first = first_of_commits.or(self.project_indexes().next());
        let first = first.map(|project| ProjectAndSuite { project, suite: SuiteIndex::FIRST });
        if let Some(ProjectAndSuite { project, suite }) = home.or(first) {
            self.turn_to(&Link { project: Some(project), ..Link::default().suite(suite) });
        }
    }

    /// Undoes what [`Self::open_on_most_telling`] did for another screen.
    pub fn return_to_chosen_project(&mut self) {
        let is_home = self.memory.home.is_some_and(|home| home.project == self.focus.project);
        if is_home || !self.memory.chosen_projects.contains(&self.focus.project) {
            self.return_home();
        }
    }

    /// Switches to the project and suite about which the page has most to say, as far as the user
    /// has left them open. A page about releases also leaves a chosen project that has nothing for it.
    pub fn open_on_most_telling(&mut self, spec: &PageSpec) {
        let Some(interest) = spec.interest else { return };
        let mut candidates: Vec<(usize, Focus)> =
            spec.queries(self).iter().map(|query| (interest(query), query.focus)).collect();
        candidates.retain(|(interest, _)| *interest > 0);

        let current = self.focus;
        let is_in_project = |(_, focus): &(usize, Focus)| focus.project == current.project;
        let may_leave = spec.project_kinds == ProjectKinds::TestsByRelease
            && !candidates.iter().any(is_in_project);
        if !may_leave && self.memory.chosen_projects.contains(&current.project) {
            candidates.retain(is_in_project);
        }
        if !may_leave && self.memory.has_chosen_suite {
            candidates.retain(|(_, focus)| {
                let suite = self.analysis.project(focus.project).suite(focus.suite);
                !spec.axes.suite || suite.name == self.suite_analysis().name
            });
        }
        // Of equals, the first is taken.
        if let Some((_, best)) = candidates.iter().rev().max_by_key(|(interest, _)| *interest) {
            self.turn_to(&Link {
                project: spec.axes.project.then_some(best.project),
                suite: spec.axes.suite.then_some(best.suite),
                ..Link::default()
            });
        }
    }

    /// Whether the page has nothing to say about the project and suite in focus.
    pub fn is_dull_for(&self, spec: &PageSpec) -> bool {
        spec.interest.is_some_and(|interest| interest(self) == 0)
    }

    /// Takes over whatever the link specifies, as a choice of the user's, and keeps the rest.
    pub fn adopt(&mut self, link: &Link) {
        let (project, suite) = (self.focus.project, self.suite_name(self.focus.suite));
        self.turn_to(link);
        let is_new_suite = link.suite.is_some() && self.suite_analysis().name != suite;
        self.remember_choice(self.focus.project != project, is_new_suite);
    }

    /// Notes that the user has chosen the project in focus, or its suite, or both.
    pub fn remember_choice(&mut self, is_of_project: bool, is_of_suite: bool) {
        let Focus { project, suite, .. } = self.focus;
        if is_of_project || is_of_suite {
            self.memory.has_chosen_suite |= is_of_suite;
            if is_of_project {
                self.memory.chosen_projects.insert(project);
            }
            if !self.project().is_of_releases() {
                self.memory.home = Some(ProjectAndSuite { project, suite });
            }
        }
    }

    fn turn_to(&mut self, link: &Link) {
        if (link.is_on_published_terms || link.shows_published) && self.memory.own_terms.is_none() {
            self.memory.own_terms = Some(Terms {
                ratio: self.chosen_ratio,
                ignored: self.ignored.clone(),
                shows_published: self.shows_published,
            });
        }
        self.query = self.query.led_by(link);
        // The first commit selects every test, and so has nothing to explain.
        let position = link.position.or(self.memory.positions.get(&self.focus.project).copied());
        let first =
            || self.next_after(Position::FIRST, CommitFilter::Selecting, Direction::Forward);
        self.go_to(position.or_else(first).unwrap_or(Position::FIRST));
    }

    /// Ends the paper's terms, if a link has brought them.
    pub fn return_to_own_terms(&mut self) {
        if let Some(terms) = self.memory.own_terms.take() {
            self.query.chosen_ratio = terms.ratio;
            self.query.ignored = terms.ignored;
            self.query.shows_published = terms.shows_published;
        }
    }

    /// Takes over from a later context what a step back does not undo.
    pub fn keep_settings_of(&mut self, later: &Self) {
        self.query.scope = later.scope.clone();
        if self.memory.own_terms.is_some() == later.memory.own_terms.is_some() {
            self.query.shows_published = later.shows_published;
            self.query.ignored = later.ignored.clone();
        }
    }

    pub fn technique(&self) -> Technique {
        self.focus.technique
    }

    /// Returns the suites to list side by side: the project's own, and a union while it is in focus.
    pub fn listed_suites(&self) -> Vec<SuiteIndex> {
        let mut suites: Vec<SuiteIndex> = self.own_suites().collect();
        if !suites.contains(&self.focus.suite) {
            suites.push(self.focus.suite);
        }
        suites
    }

    /// Returns as many techniques as have room side by side, with the one in focus among them.
    pub fn listed_techniques(&self) -> &'a [Technique] {
        let pages = || self.project_analysis().techniques.chunks(MAX_LISTED_TECHNIQUES);
        pages().find(|page| page.contains(&self.technique())).or(pages().next()).unwrap_or_default()
    }

    pub fn position(&self) -> Position {
        self.memory.positions.get(&self.focus.project).copied().unwrap_or(Position::FIRST)
    }

    pub fn go_to(&mut self, position: Position) {
        self.memory.positions.insert(self.query.focus.project, position);
    }

    /// Returns the nearest commit in that direction that passes the filter.
    pub fn next_commit(&self, filter: CommitFilter, direction: Direction) -> Option<Position> {
        self.next_after(self.position(), filter, direction)
    }

    fn next_after(
        &self,
        from: Position,
        filter: CommitFilter,
        direction: Direction,
    ) -> Option<Position> {
        let technique = self.technique();
        // Measuring is slow, so only what the filter needs is measured.
        let own = LazyCell::new(|| self.series());
        let all: LazyCell<Vec<_>, _> = LazyCell::new(|| {
            self.listed_suites().into_iter().map(|suite| self.series_of(suite)).collect()
        });
        let selects = |counts: Counts| counts.selected.tests > 0;
        let passes = |at: &Position| match filter {
            CommitFilter::Each => true,
            CommitFilter::Selecting => {
                own.at(*at, technique).is_some_and(|counts| !counts.is_first && selects(counts))
            }
            CommitFilter::TechniquesDisagree => own.at(*at, technique).is_some_and(|counts| {
                let mut others =
                    self.own_techniques().iter().filter_map(|other| own.at(*at, *other));
                others.any(|other| other.selected != counts.selected)
            }),
            CommitFilter::SuitesDisagree => {
                let known = || all.iter().filter_map(|series| series.at(*at, technique));
                known().any(selects) && !known().all(selects)
            }
        };
        match direction {
            Direction::Forward => Position::between(from + 1..self.project().end()).find(passes),
            Direction::Backward => Position::between(Position::FIRST..from).rfind(passes),
        }
    }

    /// Finds a commit by its position or id, or else the next one whose subject holds the words.
    pub fn find_commit(&self, wanted: &str) -> Option<Position> {
        let revisions = &self.project().revisions;
        let words = wanted.trim().to_lowercase();
        let mut onwards = (1..=revisions.len())
            .map(|step| Position::new((self.position().index() + step) % revisions.len()));
        let has_words = |at: &Position| {
            revisions[*at]
                .subject
                .as_ref()
                .is_some_and(|subject| subject.to_lowercase().contains(&words))
        };
        self.project().find(wanted).first().copied().or_else(|| onwards.find(has_words))
    }

    /// Returns the next project for which the route has something to show, if there is another.
    pub fn next_project(&self, route: Route) -> Option<ProjectIndex> {
        let all = self.project_indexes();
        let later = all.clone().filter(|index| *index > self.focus.project);
        let earlier = all.filter(|index| *index < self.focus.project);
        later.chain(earlier).find(|index| {
            !(route.needs_commits() && self.analysis.project(*index).project.is_of_releases())
        })
    }

    pub fn next_suite(&mut self) {
        let next =
            self.own_suites().find(|suite| *suite > self.focus.suite).unwrap_or(SuiteIndex::FIRST);
        self.adopt(&Link::default().suite(next));
    }

    pub fn next_technique(&mut self) {
        let all = &self.project_analysis().techniques;
        let next =
            if all.contains(&self.technique()) { after(all, self.technique()) } else { all[0] };
        self.adopt(&Link::default().technique(next));
    }

    /// Compares the suite in focus with the next other suite, which may be a union.
    pub fn next_compared_with_suite(&mut self) {
        let others: Vec<SuiteIndex> = self
            .project_analysis()
            .suite_indexes()
            .filter(|other| *other != self.focus.suite)
            .collect();
        self.focus.compared_with_suite = after(&others, self.focus.compared_with_suite);
    }

    pub fn next_compared_with_technique(&mut self) {
        let others: Vec<Technique> = self
            .own_techniques()
            .iter()
            .copied()
            .filter(|other| *other != self.technique())
            .collect();
        self.focus.compared_with_technique = after(&others, self.focus.compared_with_technique);
    }

    /// Chooses the ratio after the one that the route shows.
    pub fn next_ratio(&mut self, route: Route) {
        let shown = route.page().map_or(self.ratio(), |spec| spec.on_own_terms(self).ratio());
        self.chosen_ratio = Some(after(Ratio::ALL, shown));
    }

    pub fn toggle_ignored(&mut self, cause: Cause) {
        if !self.ignored.remove(&cause) {
            self.ignored.insert(cause);
        }
    }
}

/// Returns the item after `current`, wrapping around, or `current` itself if it is not in `all`.
pub fn after<T: Copy + PartialEq>(all: &[T], current: T) -> T {
    let index = all.iter().position(|each| *each == current);
    index.map_or(current, |index| all[Direction::Forward.cycle(index, all.len())])
}
