//! Where a link can lead, and how the explorer groups those places into screens and views.

use std::sync::LazyLock;

use super::page::PageSpec;
use super::pages::PAGES;
use crate::study::named_enum;

/// What the explorer can show.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Route {
    /// One commit: its changes, the tests that it selects, and why.
    #[default]
    Commit,
    /// The table and the chart of a topic.
    Page(&'static PageSpec),
}

impl Route {
    /// The topic, if it leads to a page.
    pub fn page_spec(self) -> Option<&'static PageSpec> {
        match self {
            Self::Commit => None,
            Self::Page(page_spec) => Some(page_spec),
        }
    }

    /// Whether it has nothing to show for a project of releases.
    pub fn needs_commits(self) -> bool {
        match self {
            Self::Commit => true,
            Self::Page(page_spec) => page_spec.covers == super::ProjectKinds::Commits,
        }
    }

    /// The screen that has it as a view, and the index of that view. Some pages are reached only
    /// through links.
    pub fn home(self) -> Option<(Screen, usize)> {
        Screen::ALL.iter().find_map(|screen| {
            Some((*screen, screen.views().iter().position(|view| view.route == self)?))
        })
    }
}

named_enum! {
    /// One of the explorer's screens, which the digits lead to.
    pub enum Screen {
        Overview = "overview",
        Commits = "commits",
        Compare = "compare",
        Dependencies = "dependencies",
        Clusters = "clusters",
        Fragility = "fragility",
        Coverage = "coverage",
        Safety = "safety",
    }
}

/// The tab under which a screen shows a topic.
#[derive(Clone, Copy)]
pub struct Tab {
    pub screen: Screen,
    /// The tabs of a screen stand in the order of these numbers.
    pub number: u8,
    pub label: &'static str,
}

/// One of the views of a screen.
pub struct View {
    pub label: &'static str,
    pub route: Route,
}

impl Screen {
    /// From left to right. There is at least one.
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
        for page_spec in PAGES {
            if let Some(tab) = page_spec.tab.filter(|tab| tab.screen == self) {
                tabs.push((tab, Route::Page(page_spec)));
            }
        }
        tabs.sort_by_key(|(tab, _)| tab.number);
        tabs.into_iter().map(|(tab, route)| View { label: tab.label, route }).collect()
    }

    /// For a narrow terminal.
    pub fn short_name(self) -> &'static str {
        match self {
            Self::Compare => "comp",
            Self::Dependencies => "deps",
            Self::Clusters => "clus",
            Self::Fragility => "frag",
            Self::Coverage => "cov",
            Self::Safety => "safe",
            Self::Overview | Self::Commits => self.name(),
        }
    }
}
