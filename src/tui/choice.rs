//! The project, commit, suite and technique that follow the user from screen to screen.

use std::cell::LazyCell;
use std::ops::{Deref, DerefMut};

use super::action::{Direction, Stop};
use crate::measure::{Counts, Ratio};
use crate::report::{Focus, Link, Query, Route, Topic};
use crate::select::{Ignored, Technique};
use crate::study::{Cause, Position};

const MAX_LISTED_TECHNIQUES: usize = 5;

#[derive(Clone)]
pub struct Choice<'a> {
    query: Query<'a>,
    /// For each project that has been in focus.
    positions: Vec<Option<Position>>,
    /// The project of commits that was last in focus, with its suite.
    last_history: Option<(usize, usize)>,
    /// The user's own terms, while a link from a comparison has put the paper's in their place.
    own_terms: Option<Terms>,
}

/// The ratio and the ignored causes.
type Terms = (Option<Ratio>, Ignored);

/// A choice without its study.
pub struct KeptChoice {
    focus: Focus,
    settings: (Ignored, Option<Ratio>, bool),
    own_terms: Option<Terms>,
    positions: Vec<Option<Position>>,
    last_history: Option<(usize, usize)>,
}

impl KeptChoice {
    /// The study of `query` must have all that the old one had, in the same places.
    pub fn restore<'a>(self, query: &Query<'a>) -> Choice<'a> {
        let Self {
            focus,
            settings: (ignored, chosen_ratio, shows_published),
            own_terms,
            mut positions,
            last_history,
        } = self;
        positions.resize(query.analysis.subjects.len(), None);
        let query = Query { focus, ignored, chosen_ratio, shows_published, ..query.clone() };
        let mut choice = Choice {
            last_history: last_history.or(Choice::new(query.clone()).last_history),
            positions,
            own_terms,
            query,
        };
        // A suite that has joined gives a lone one a rival.
        choice.query = choice.led_by(&Link::default());
        choice
    }
}

impl<'a> Deref for Choice<'a> {
    type Target = Query<'a>;

    fn deref(&self) -> &Query<'a> {
        &self.query
    }
}

impl<'a> DerefMut for Choice<'a> {
    fn deref_mut(&mut self) -> &mut Query<'a> {
        &mut self.query
    }
}

impl<'a> Choice<'a> {
    pub fn new(query: Query<'a>) -> Self {
        let last_history = query.analysis.histories().next().map(|(index, _)| (index, 0));
        Self {
            positions: vec![None; query.analysis.subjects.len()],
            last_history,
            own_terms: None,
            query,
        }
    }

    pub fn keep(self) -> KeptChoice {
        let Self { query, positions, last_history, own_terms } = self;
        let settings = (query.ignored, query.chosen_ratio, query.shows_published);
        KeptChoice { focus: query.focus, settings, own_terms, positions, last_history }
    }

    /// Turns to a project for which the route has something to show. False if there is none.
    pub fn make_fit(&mut self, route: Route) -> bool {
        if route.needs_commits() && self.project().is_of_releases() {
            let Some((project, suite)) = self.last_history else { return false };
            self.adopt(&Link { project: Some(project), ..Link::default().suite(suite) });
        }
        true
    }

    /// If the suite in focus has no page of the topic worth seeing, to the first that has.
    pub fn prefer_cohorts(&mut self, topic: &Topic) {
        let has_any = |query: &Query<'_>| !query.measured().cohorts().is_empty();
        if let Some(other) =
            topic.queries(self).into_iter().find(has_any).filter(|_| !has_any(self))
        {
            let before = self.last_history;
            self.adopt(&Link {
                project: Some(other.focus.project),
                ..Link::default().suite(other.focus.suite)
            });
            self.last_history = before;
        }
    }

    pub fn adopt(&mut self, link: &Link) {
        if link.is_on_published_terms && self.own_terms.is_none() {
            self.own_terms = Some((self.chosen_ratio, self.ignored.clone()));
        }
        self.query = self.query.led_by(link);
        if !self.project().is_of_releases() {
            self.last_history = Some((self.focus.project, self.focus.suite));
        }
        // The first commit selects every test, and so has nothing to explain.
        let position = link.position.or(self.positions[self.focus.project]);
        let first = || self.next_after(0, Stop::Selecting, Direction::Forward);
        self.go_to(position.or_else(first).unwrap_or(0));
    }

    /// Ends the paper's terms, if a link has brought them.
    pub fn return_to_own_terms(&mut self) {
        if let Some(terms) = self.own_terms.take() {
            (self.query.chosen_ratio, self.query.ignored) = terms;
        }
    }

    /// Takes over from a later choice what a step back does not undo.
    pub fn keep_settings_of(&mut self, later: &Self) {
        self.query.shows_published = later.shows_published;
        if self.own_terms.is_some() == later.own_terms.is_some() {
            self.query.ignored = later.ignored.clone();
        }
    }

    pub fn technique(&self) -> Technique {
        self.focus.technique
    }

    /// The project's own, and a union while it is in focus.
    pub fn listed_suites(&self) -> Vec<usize> {
        let own = self.own_suites();
        own.clone().chain(Some(self.focus.suite).filter(|suite| !own.contains(suite))).collect()
    }

    /// As many as have room side by side, the one in focus among them.
    pub fn listed_techniques(&self) -> &'a [Technique] {
        let pages = || self.subject().techniques.chunks(MAX_LISTED_TECHNIQUES);
        pages().find(|page| page.contains(&self.technique())).or(pages().next()).unwrap_or_default()
    }

    pub fn position(&self) -> Position {
        self.positions[self.focus.project].unwrap_or(0)
    }

    pub fn go_to(&mut self, position: Position) {
        self.positions[self.query.focus.project] = Some(position);
    }

    /// The nearest such commit in that direction.
    pub fn next(&self, stop: Stop, direction: Direction) -> Option<Position> {
        self.next_after(self.position(), stop, direction)
    }

    fn next_after(&self, from: Position, stop: Stop, direction: Direction) -> Option<Position> {
        let technique = self.technique();
        // Only what the stop needs is measured.
        let own = LazyCell::new(|| self.series());
        let all: LazyCell<Vec<_>, _> = LazyCell::new(|| {
            self.listed_suites().into_iter().map(|suite| self.series_of(suite)).collect()
        });
        let selects = |counts: Counts| counts.selected.tests > 0;
        let stops = |at: &Position| match stop {
            Stop::Each => true,
            Stop::Selecting => {
                own.at(*at, technique).is_some_and(|counts| !counts.is_first && selects(counts))
            }
            Stop::TechniquesDisagree => own.at(*at, technique).is_some_and(|counts| {
                let mut others =
                    self.own_techniques().iter().filter_map(|other| own.at(*at, *other));
                others.any(|other| other.selected != counts.selected)
            }),
            Stop::SuitesDisagree => {
                let known = || all.iter().filter_map(|series| series.at(*at, technique));
                known().any(selects) && !known().all(selects)
            }
        };
        match direction {
            Direction::Forward => (from + 1..self.project().revisions.len()).find(stops),
            Direction::Backward => (0..from).rfind(stops),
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

    /// The next of those that have the topic, if there is another.
    pub fn next_project(&self, route: Route) -> Option<usize> {
        let count = self.positions.len();
        let mut others = (1..count).map(|step| (self.focus.project + step) % count);
        others.find(|index| {
            !(route.needs_commits() && self.analysis.subjects[*index].project.is_of_releases())
        })
    }

    pub fn next_suite(&mut self) {
        let next = self.focus.suite + 1;
        self.adopt(&Link::default().suite(if self.own_suites().contains(&next) {
            next
        } else {
            0
        }));
    }

    pub fn next_technique(&mut self) {
        let all = &self.subject().techniques;
        let next =
            if all.contains(&self.technique()) { after(all, self.technique()) } else { all[0] };
        self.adopt(&Link::default().technique(next));
    }

    /// Among the unions too.
    pub fn next_rival_suite(&mut self) {
        let others: Vec<usize> =
            (0..self.subject().suites.len()).filter(|it| *it != self.focus.suite).collect();
        self.focus.rival_suite = after(&others, self.focus.rival_suite);
    }

    pub fn next_rival_technique(&mut self) {
        let others: Vec<Technique> =
            self.own_techniques().iter().copied().filter(|it| *it != self.technique()).collect();
        self.focus.rival_technique = after(&others, self.focus.rival_technique);
    }

    /// The one after that which the route shows.
    pub fn next_ratio(&mut self, route: Route) {
        let shown = route.topic().map_or(self.ratio(), |topic| topic.on_own_terms(self).ratio());
        self.chosen_ratio = Some(after(Ratio::ALL, shown));
    }

    pub fn toggle(&mut self, cause: Cause) {
        if !self.ignored.remove(&cause) {
            self.ignored.insert(cause);
        }
    }
}

/// The next in a ring.
pub fn after<T: Copy + PartialEq>(all: &[T], current: T) -> T {
    let index = all.iter().position(|each| *each == current);
    index.map_or(current, |index| all[Direction::Forward.cycle(index, all.len())])
}
