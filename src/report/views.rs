//! The views of each screen, which are gathered from the pages' own declarations.

use std::sync::LazyLock;

use super::pages::PAGES;
use super::query::Route;
use super::screen::{Screen, Tab};
use crate::study::Named;

/// One of the views of a screen.
pub struct View {
    pub label: &'static str,
    pub route: Route,
}

impl Screen {
    /// Its views from left to right. There is at least one.
    pub fn views(self) -> &'static [View] {
        static VIEWS: LazyLock<Vec<Vec<View>>> =
            LazyLock::new(|| Screen::ALL.iter().map(|screen| screen.find_views()).collect());
        &VIEWS[self as usize]
    }

    fn find_views(self) -> Vec<View> {
        let mut tabs: Vec<(Tab, Route)> = Vec::new();
        if self == Self::Commits {
            tabs.push((Tab { screen: self, number: 1, label: "Commit" }, Route::Commit));
        }
        for spec in PAGES {
            if let Some(tab) = spec.tab.filter(|tab| tab.screen == self) {
                tabs.push((tab, Route::Page(spec)));
            }
        }
        tabs.sort_by_key(|(tab, _)| tab.number);
        tabs.into_iter().map(|(tab, route)| View { label: tab.label, route }).collect()
    }
}

impl Route {
    /// The screen that has it as a view, and the index of that view. Some pages are reached only
    /// through links.
    pub fn home(self) -> Option<(Screen, usize)> {
        Screen::ALL.iter().find_map(|screen| {
            Some((*screen, screen.views().iter().position(|view| view.route == self)?))
        })
    }
}
