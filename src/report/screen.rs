//! The screens of the explorer, and the tabs under which they show pages.

use crate::study::named_enum;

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

/// A tab is the place of a page among the views of a screen.
#[derive(Clone, Copy)]
pub struct Tab {
    pub screen: Screen,
    /// The tabs of a screen stand in the order of these numbers.
    pub number: u8,
    pub label: &'static str,
}

impl Screen {
    /// The name for a narrow terminal.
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
