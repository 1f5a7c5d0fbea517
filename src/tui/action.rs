//! What a key or a click asks for.

use crate::report::Screen;
use Direction::Forward;
use Motion::{End, Line, Page};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Show(Screen),
    View(Direction),
    Move(Motion),
    Across(Direction),
    Pane(Direction),
    Commit(Stop, Direction),
    Open,
    Back,
    GoTo,
    Filter,
    Sort,
    Chart,
    Explain,
    History,
    Uses,
    Project,
    Suite,
    Technique,
    Rival,
    Ratio,
    Published,
    Ignore,
    Export,
    Copy,
    Share,
    Mouse,
    Help,
    Suspend,
    Quit,
}

/// The commits at which stepping stops.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stop {
    Each,
    Selecting,
    TechniquesDisagree,
    SuitesDisagree,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Motion {
    Line(Direction),
    Page(Direction),
    End(Direction),
}

impl Motion {
    /// Where it leads from `index`, in a view of `page` rows.
    pub fn apply(self, index: usize, page: usize, last: usize) -> usize {
        match self {
            Line(direction) => direction.advance(index, 1, last),
            Page(direction) => direction.advance(index, page.max(1), last),
            End(direction) => direction.advance(index, usize::MAX, last),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Direction {
    /// The neighbour of `index` among `count` things in a ring.
    pub fn cycle(self, index: usize, count: usize) -> usize {
        let step = if self == Forward { 1 } else { count.saturating_sub(1) };
        (index + step).checked_rem(count).unwrap_or(0)
    }

    pub fn advance(self, index: usize, steps: usize, last: usize) -> usize {
        let moved =
            if self == Forward { index.saturating_add(steps) } else { index.saturating_sub(steps) };
        moved.min(last)
    }
}
