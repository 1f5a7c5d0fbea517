//! Where the user is, and the way back.

mod address;
mod async_view;

pub use address::AddressOption;
use async_view::{AsyncView, SavedAsyncView};
pub use async_view::{BackgroundJob, ViewRequest};

use super::choices::Choices;
use super::context::{SavedContext, ViewContext};
use super::drawing::canvas::Pane;
use super::input::action::Direction;
use crate::report::{Detail, Link, ProjectKinds, Query, Route, Screen};
use crate::study::Named;

/// The trail is limited because links can lead in a circle, and each location holds its table.
const MAX_TRAIL: usize = 50;

/// A place is all that options can say about where the explorer opens, or where a talk goes.
#[derive(Clone, Default)]
pub struct Place {
    /// A project or a suite that it does not name is left to the view.
    pub link: Link,
    pub choices: Choices,
    /// Whether the chart or the table is shown. `None` leaves that to the page.
    pub pane: Option<Pane>,
}

/// An open view, with the screen and the tab under which it is shown.
pub struct Location<'a> {
    pub screen: Screen,
    /// The index among the screen's views, or `None` for a page that only a link leads to.
    pub tab: Option<usize>,
    pub route: Route,
    pub async_view: AsyncView<'a>,
}

/// A location with the context that the user had there.
pub struct Visit<'a> {
    pub location: Location<'a>,
    context: ViewContext<'a>,
}

/// The user's current location and context, and the links that they followed to get there.
pub struct Navigation<'a> {
    pub context: ViewContext<'a>,
    pub location: Location<'a>,
    /// The visits that Esc leads back to, oldest first.
    pub trail: Vec<Visit<'a>>,
    /// The tab at which each screen was left.
    last_tabs: [Option<usize>; Screen::ALL.len()],
}

/// A [`Navigation`] that borrows nothing from the study, and so outlives a reload.
pub struct SavedNavigation {
    current: SavedVisit,
    trail: Vec<SavedVisit>,
    last_tabs: [Option<usize>; Screen::ALL.len()],
}

/// A [`Visit`] that borrows nothing from the study.
struct SavedVisit {
    screen: Screen,
    tab: Option<usize>,
    route: Route,
    async_view: SavedAsyncView,
    context: SavedContext,
}

impl SavedNavigation {
    pub fn restore<'a>(self, query: &Query<'a>) -> Navigation<'a> {
        let trail = self.trail.into_iter().map(|visit| visit.restore(query)).collect();
        let Visit { location, context } = self.current.restore(query);
        Navigation { context, location, trail, last_tabs: self.last_tabs }
    }
}

impl SavedVisit {
    fn restore<'a>(self, query: &Query<'a>) -> Visit<'a> {
        let Self { screen, tab, route, async_view, context } = self;
        let location = Location { screen, tab, route, async_view: async_view.restore() };
        Visit { location, context: context.restore(query) }
    }
}

impl Visit<'_> {
    fn save(self) -> SavedVisit {
        let Location { screen, tab, route, async_view } = self.location;
        SavedVisit {
            screen,
            tab,
            route,
            async_view: async_view.save(),
            context: self.context.save(),
        }
    }
}

impl Location<'_> {
    /// Opens the view that a link leads to. If it is no tab, it is shown under `current_screen`.
    fn new(link: &Link, current_screen: Screen) -> Self {
        // A page about one test or class is no tab, even where its kind of page has one.
        let can_be_tab = link.route == Route::Commit || link.detail == Detail::None;
        let (screen, tab) = match link.route.home() {
            Some((screen, tab)) if can_be_tab => (screen, Some(tab)),
            _ => (current_screen, None),
        };
        let async_view = AsyncView::new(link.route, link.detail.clone());
        Self { screen, tab, route: link.route, async_view }
    }
}

impl<'a> Navigation<'a> {
    pub fn new(query: &Query<'a>, place: &Place) -> Self {
        let Place { link, choices, pane } = place;
        // Whatever was in focus before must not change where the place leads.
        let focus = Query::new(query.analysis, query.techniques.clone(), [].into()).focus;
        let mut context = ViewContext::new(Query { focus, ..choices.applied_to(query) });
        context.adopt(link);
        context.remember_choice(link.project.is_some(), link.suite.is_some());
        let spec = link.route.page();
        if let Some(spec) = spec
            && link.detail == Detail::None
            && (link.project.is_none() || link.suite.is_none())
        {
            context.open_on_most_telling(spec);
        }
        let screen = match spec {
            Some(spec) if spec.project_kinds == ProjectKinds::TestsByRelease => Screen::Fragility,
            Some(spec) if spec.paper.is_some() => Screen::Papers,
            _ => Screen::Overview,
        };
        let mut location = Location::new(link, screen);
        if let Some(pane) = pane {
            location.async_view.request(ViewRequest::ShowPane(*pane));
        }
        Self { context, location, trail: Vec::new(), last_tabs: [None; Screen::ALL.len()] }
    }

    pub fn save(self) -> SavedNavigation {
        SavedNavigation {
            trail: self.trail.into_iter().map(Visit::save).collect(),
            current: Visit { location: self.location, context: self.context }.save(),
            last_tabs: self.last_tabs,
        }
    }

    /// Opens the view that a link leads to, and puts the current one on the trail.
    pub fn follow(&mut self, link: &Link) {
        let previous_context = self.context.clone();
        self.context.adopt(link);
        if !self.context.switch_to_project_for(link.route) {
            return;
        }
        let next = Location::new(link, self.location.screen);
        let previous = std::mem::replace(&mut self.location, next);
        self.trail.push(Visit { location: previous, context: previous_context });
        if self.trail.len() > MAX_TRAIL {
            self.trail.remove(0);
        }
    }

    /// Follows a link that may leave the project and suite open, and then lets the page choose them.
    pub fn find(&mut self, link: &Link) {
        self.follow(link);
        if let Some(spec) = link.route.page()
            && link.suite.is_none()
        {
            self.context.remember_choice(link.project.is_some(), false);
            self.context.open_on_most_telling(spec);
        }
    }

    /// Goes back along the trail or, if that is empty, to the first tab of the Overview.
    pub fn back(&mut self) {
        if let Some(Visit { location, mut context }) = self.trail.pop() {
            context.keep_settings_of(&self.context);
            self.location = location;
            self.context = context;
        } else if self.location.screen != Screen::Overview || self.location.tab != Some(0) {
            self.show_tab(Screen::Overview, 0);
        }
    }

    /// Shows a screen at the tab where it was left or, if it is shown already, at its next tab.
    pub fn show(&mut self, screen: Screen) {
        if self.location.screen == screen && self.location.tab.is_some() {
            self.next_tab(Direction::Forward);
            return;
        }
        self.context.return_to_chosen_project();
        // With one suite, the first tab of Compare is empty.
        let has_one_suite = self.context.own_suites().len() == 1;
        let first_useful = usize::from(screen == Screen::Compare && has_one_suite);
        let tab = match screen {
            Screen::Commits => 0,
            _ => self.last_tabs[screen as usize].unwrap_or(first_useful),
        };
        self.show_tab(screen, tab);
    }

    pub fn next_tab(&mut self, direction: Direction) {
        let screen = self.location.screen;
        let tab = self.location.tab.or(self.last_tabs[screen as usize]).unwrap_or(0);
        self.show_tab(screen, direction.cycle(tab, screen.views().len()));
    }

    /// Opens a tab, and forgets the trail.
    pub fn show_tab(&mut self, screen: Screen, tab: usize) {
        let link = Link { route: screen.views()[tab].route, ..Link::default() };
        if !self.context.switch_to_project_for(link.route) {
            return;
        }
        self.trail.clear();
        self.context.return_to_own_terms();
        // The views of one screen stay with one project, as long as they have something to say.
        if let Some(spec) = link.route.page()
            && (screen != self.location.screen || self.context.is_dull_for(spec))
        {
            self.context.open_on_most_telling(spec);
        }
        self.last_tabs[screen as usize] = Some(tab);
        self.location = Location::new(&link, screen);
    }

    pub fn is_at_commit(&self) -> bool {
        self.location.route == Route::Commit
    }
}
