//! The screens of the explorer, and the tabs under which they show pages.

use crate::study::Named;

/// One of the explorer's screens, which the digits lead to.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = Screen::unknown_name)]
pub enum Screen {
    Overview,
    Commits,
    Compare,
    Dependencies,
    Clusters,
    Fragility,
    Coverage,
    Safety,
    Papers,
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
            Self::Dependencies => "deps",
            _ => self.name(),
        }
    }
}
