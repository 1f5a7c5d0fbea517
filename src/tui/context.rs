//! The project, commit, suite and technique that follow the user from view to view.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use super::input::action::{CommitFilter, Direction};
use crate::measure::{Counts, Ratio};
use crate::report::{Focus, Link, PageSpec, ProjectIndex, Query, Route, SuiteIndex};
use crate::select::{Ignored, Technique};
use crate::study::{Cause, Named, Position};

const MAX_LISTED_TECHNIQUES: usize = 5;

/// The user's choices that all views share: the project, commit, suite and technique in focus, the
/// ratio, and the ignored causes. It dereferences to the [`Query`] from which pages are made.
#[derive(Clone)]
pub struct ViewContext<'a> {
    query: Query<'a>,
    /// The current commit of each project that has been in focus.
    positions: BTreeMap<ProjectIndex, Position>,
    /// The project of commits that was last in focus, with its suite.
    last_history: Option<ProjectAndSuite>,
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
    ignored: Ignored,
    chosen_ratio: Option<Ratio>,
    shows_published: bool,
    own_terms: Option<Terms>,
    positions: BTreeMap<ProjectIndex, Position>,
    last_history: Option<ProjectAndSuite>,
}

impl SavedContext {
    /// Restores the context over a newer study, which must have all that the old one had, in the
    /// same places.
    pub fn restore<'a>(self, query: &Query<'a>) -> ViewContext<'a> {
        let Self {
            focus,
            ignored,
            chosen_ratio,
            shows_published,
            own_terms,
            positions,
            last_history,
        } = self;

        let query = Query { focus, ignored, chosen_ratio, shows_published, ..query.clone() };
        let mut context = ViewContext {
            last_history: last_history.or(ViewContext::new(query.clone()).last_history),
            positions,
            own_terms,
            query,
        };
        // Following an empty link fills in the focus. If the study has gained a second suite, that
        // becomes the one to compare with.
        context.query = context.led_by(&Link::default());
        context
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
        let last_history = query
            .analysis
            .projects_of_commits()
            .next()
            .map(|(project, _)| ProjectAndSuite { project, suite: SuiteIndex::FIRST });
        Self { positions: BTreeMap::new(), last_history, own_terms: None, query }
    }

    pub fn save(self) -> SavedContext {
        let Self { query, positions, last_history, own_terms } = self;
        let Query { focus, ignored, chosen_ratio, shows_published, .. } = query;
        SavedContext {
            focus,
            ignored,
            chosen_ratio,
            shows_published,
            own_terms,
            positions,
            last_history,
        }
    }

    /// Switches to a project for which the route has something to show, if the current one is not
    /// such a project. Returns false if the study has none.
    pub fn switch_to_project_for(&mut self, route: Route) -> bool {
        if route.needs_commits() && self.project().is_of_releases() {
            let Some(ProjectAndSuite { project, suite }) = self.last_history else { return false };
            self.adopt(&Link { project: Some(project), ..Link::default().suite(suite) });
        }
        true
    }

    /// Switches to the first suite whose tests were run across releases, unless the current one's were.
    pub fn prefer_tests_by_release(&mut self, spec: &PageSpec) {
        let has_tests_by_release =
            |query: &Query<'_>| !query.suite_analysis().tests_by_release().is_empty();
        if has_tests_by_release(self) {
            return;
        }
        if let Some(other) = spec.queries(self).into_iter().find(has_tests_by_release) {
            // The user did not choose this suite, so the other screens return to the one before.
            let last_history = self.last_history;
            let Focus { project, suite, .. } = other.focus;
            self.adopt(&Link { project: Some(project), ..Link::default().suite(suite) });
            self.last_history = last_history;
        }
    }

    /// Takes over whatever the link specifies, and keeps the rest.
    pub fn adopt(&mut self, link: &Link) {
        if (link.is_on_published_terms || link.shows_published) && self.own_terms.is_none() {
            self.own_terms = Some(Terms {
                ratio: self.chosen_ratio,
                ignored: self.ignored.clone(),
                shows_published: self.shows_published,
            });
        }
        self.query = self.query.led_by(link);
        if !self.project().is_of_releases() {
            self.last_history =
                Some(ProjectAndSuite { project: self.focus.project, suite: self.focus.suite });
        }
        // The first commit selects every test, and so has nothing to explain.
        let position = link.position.or(self.positions.get(&self.focus.project).copied());
        let first =
            || self.next_after(Position::FIRST, CommitFilter::Selecting, Direction::Forward);
        self.go_to(position.or_else(first).unwrap_or(Position::FIRST));
    }

    /// Ends the paper's terms, if a link has brought them.
    pub fn return_to_own_terms(&mut self) {
        if let Some(terms) = self.own_terms.take() {
            self.query.chosen_ratio = terms.ratio;
            self.query.ignored = terms.ignored;
            self.query.shows_published = terms.shows_published;
        }
    }

    /// Takes over from a later context what a step back does not undo.
    pub fn keep_settings_of(&mut self, later: &Self) {
        if self.own_terms.is_some() == later.own_terms.is_some() {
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
        self.positions.get(&self.focus.project).copied().unwrap_or(Position::FIRST)
    }

    pub fn go_to(&mut self, position: Position) {
        self.positions.insert(self.query.focus.project, position);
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
        let all = self.analysis.project_indexes();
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
