//! Where the user is, and the way back.

use super::action::Direction;
use super::choice::{Choice, KeptChoice};
use super::stage::{KeptStage, Stage};
use crate::report::Screen;
use crate::report::{self, Covers, Detail, Link, Needs, Query, Route, Topic, pages};

/// Links can lead in a circle, and each place holds its table.
const MAX_TRAIL: usize = 50;

pub struct Place<'a> {
    pub screen: Screen,
    /// `None` for a page that only a link leads to.
    pub view: Option<usize>,
    pub route: Route,
    pub stage: Stage<'a>,
}

pub struct Navigation<'a> {
    pub choice: Choice<'a>,
    pub place: Place<'a>,
    pub trail: Vec<(Place<'a>, Choice<'a>)>,
    /// The view that each screen was left at.
    last_views: [Option<usize>; Screen::ALL.len()],
}

/// The way that the user has come, without its study. The last step is where they are.
pub struct Bookmark {
    steps: Vec<Step>,
    last_views: [Option<usize>; Screen::ALL.len()],
}

struct Step {
    screen: Screen,
    view: Option<usize>,
    route: Route,
    stage: KeptStage,
    choice: KeptChoice,
}

impl Bookmark {
    pub fn open<'a>(self, query: &Query<'a>) -> Navigation<'a> {
        let restore = |Step { screen, view, route, stage, choice }: Step| {
            (Place { screen, view, route, stage: stage.restore() }, choice.restore(query))
        };
        let mut trail: Vec<_> = self.steps.into_iter().map(restore).collect();
        let (place, choice) = trail.pop().expect("the user is somewhere");
        Navigation { choice, place, trail, last_views: self.last_views }
    }
}

impl Place<'_> {
    fn new(link: &Link, from: Screen) -> Self {
        // A page about one test or class is no view of its own, even where its topic has one.
        let is_view = link.route == Route::Commit || link.detail == Detail::None;
        let home = if is_view { link.route.home() } else { None };
        Self {
            screen: home.map_or(from, |(screen, _)| screen),
            view: home.map(|(_, view)| view),
            route: link.route,
            stage: Stage::new(link.route, link.detail.clone()),
        }
    }
}

impl<'a> Navigation<'a> {
    pub fn new(mut choice: Choice<'a>, link: &Link) -> Self {
        choice.adopt(link);
        let is_fragility = link.route.topic().is_some_and(|topic| topic.covers == Covers::Cohorts);
        let place =
            Place::new(link, if is_fragility { Screen::Fragility } else { Screen::Overview });
        Self { choice, place, trail: Vec::new(), last_views: [None; Screen::ALL.len()] }
    }

    pub fn bookmark(self) -> Bookmark {
        let step = |(Place { screen, view, route, stage }, choice): (Place<'a>, Choice<'a>)| Step {
            screen,
            view,
            route,
            stage: stage.keep(),
            choice: choice.keep(),
        };
        let steps = self.trail.into_iter().chain([(self.place, self.choice)]).map(step).collect();
        Bookmark { steps, last_views: self.last_views }
    }

    pub fn follow(&mut self, link: &Link) {
        let before = self.choice.clone();
        self.choice.adopt(link);
        if !self.choice.make_fit(link.route) {
            return;
        }
        let next = Place::new(link, self.place.screen);
        self.trail.push((std::mem::replace(&mut self.place, next), before));
        if self.trail.len() > MAX_TRAIL {
            self.trail.remove(0);
        }
    }

    /// With no step to undo, it leads to where the explorer begins.
    pub fn back(&mut self) {
        match self.trail.pop() {
            Some((place, mut choice)) => {
                choice.keep_settings_of(&self.choice);
                (self.place, self.choice) = (place, choice);
            }
            None if (self.place.screen, self.place.view) == (Screen::Overview, Some(0)) => {}
            None => self.show_view(Screen::Overview, 0),
        }
    }

    pub fn show(&mut self, screen: Screen) {
        // With one suite, the first view of Compare is empty.
        let first = match Route::Page(&pages::precision::ADEQUATE).home() {
            Some((home, view)) if home == screen && self.choice.project().is_of_versions() => view,
            _ => usize::from(screen == Screen::Compare && self.choice.own_suites().len() == 1),
        };
        if screen == Screen::Fragility && self.place.screen != screen {
            self.choice.prefer_cohorts(&pages::fragility::FRAGILITY);
        }
        match self.place.view {
            Some(_) if screen == self.place.screen => self.next_view(Direction::Forward),
            _ if screen == Screen::Commits => self.show_view(screen, 0),
            _ => self.show_view(screen, self.last_views[screen as usize].unwrap_or(first)),
        }
    }

    pub fn next_view(&mut self, direction: Direction) {
        let screen = self.place.screen;
        let view = self.place.view.or(self.last_views[screen as usize]).unwrap_or(0);
        self.show_view(screen, direction.cycle(view, screen.views().len()));
    }

    pub fn show_view(&mut self, screen: Screen, view: usize) {
        let link = Link { route: screen.views()[view].route, ..Link::default() };
        if !self.choice.make_fit(link.route) {
            return;
        }
        self.trail.clear();
        self.choice.return_to_own_terms();
        self.last_views[screen as usize] = Some(view);
        self.place = Place::new(&link, screen);
    }

    pub fn is_at_commit(&self) -> bool {
        self.place.route == Route::Commit
    }

    /// The options that open the explorer here, or as near as options can say.
    pub fn address(&self) -> Vec<String> {
        let has_name = |topic: &Topic| pages::find(topic.name).is_some();
        let places =
            [&self.place].into_iter().chain(self.trail.iter().rev().map(|(place, _)| place));
        let place = places
            .into_iter()
            .find(|place| place.route.topic().is_none_or(has_name))
            .unwrap_or(&self.place);
        let (choice, focus, topic) = (&self.choice, self.choice.focus, place.route.topic());
        let (mut suites, mut techniques) =
            (vec![choice.suite_name(focus.suite)], vec![focus.technique.name()]);
        suites.extend(
            topic.filter(|it| it.grain.rival_suite).map(|_| choice.suite_name(focus.rival_suite)),
        );
        techniques.extend(
            topic.filter(|it| it.grain.rival_technique).map(|_| focus.rival_technique.name()),
        );
        let ignored: Vec<&str> = choice.ignored.iter().map(|cause| cause.name()).collect();
        let detail = place.stage.detail();
        let (test, spot) = match topic.map(|topic| topic.needs) {
            None | Some(Needs::Test) => (detail.test().map(|test| test.to_string()), None),
            Some(Needs::Spot) => (None, detail.spot().map(report::full_spot)),
            _ => (None, None),
        };
        let position =
            if place.route == Route::Commit { Some(choice.position()) } else { detail.position() };
        let commit = position.and_then(|position| choice.project().revisions.get(position));
        let slice = Query { detail, ..Query::clone(choice) }.slice();
        let [from, to] = [slice.source, slice.target]
            .map(|end| Some(choice.project().revisions.get(end?)?.short_id().into()));
        let options = [
            ("screen", Some(topic.map_or(Screen::Commits.name(), |topic| topic.name).to_owned())),
            ("project", Some(choice.project().name.clone())),
            ("suite", Some(suites.join(","))),
            ("technique", Some(techniques.join(","))),
            ("commit", commit.map(|revision| revision.short_id().into())),
            ("test", test),
            ("dependency", spot),
            ("from", from),
            ("to", to),
            ("ignore", (!ignored.is_empty()).then(|| ignored.join(","))),
            ("ratio", choice.chosen_ratio.map(|ratio| ratio.name().into())),
        ];
        let given =
            options.into_iter().filter_map(|(name, value)| Some([format!("--{name}"), value?]));
        given.flatten().chain(choice.shows_published.then(|| "--published".into())).collect()
    }
}
