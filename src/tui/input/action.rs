//! What a key or a click asks for.

use Direction::Forward;
use Motion::{End, Line, Page};

use crate::report::Screen;

/// A command to the explorer, whichever key or click gave it. `keys::BINDINGS` describes each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Show(Screen),
    View(Direction),
    Move(Motion),
    Across(Direction),
    Pane(Direction),
    Commit(CommitFilter, Direction),
    Open,
    Back,
    GoTo,
    Find,
    Scope,
    Range,
    LeaveOut,
    Talk,
    AddToTalk,
    Filter,
    Sort,
    Chart,
    Explain,
    History,
    Uses,
    FoldAll,
    Edit,
    Project,
    Suite,
    Technique,
    Rival,
    Ratio,
    /// Forward asks for tests that are more alike.
    Likeness(Direction),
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

/// The kind of commit at which a step through the history stops.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CommitFilter {
    Each,
    Selecting,
    TechniquesDisagree,
    SuitesDisagree,
}

/// A vertical move of a cursor: by one line, by one pane's height, or all the way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Motion {
    Line(Direction),
    Page(Direction),
    End(Direction),
}

impl Motion {
    /// Returns the index to which it leads from `index`, in a pane that shows `page` rows.
    pub fn apply(self, index: usize, page: usize, last: usize) -> usize {
        match self {
            Line(direction) => direction.advance(index, 1, last),
            Page(direction) => direction.advance(index, page.max(1), last),
            End(direction) => direction.advance(index, usize::MAX, last),
        }
    }
}

/// The way in which a cursor moves. Forward is down, right or later.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Direction {
    /// Returns the neighbour of `index` among `count` items, wrapping around at the ends.
    pub fn cycle(self, index: usize, count: usize) -> usize {
        let step = if self == Forward { 1 } else { count.saturating_sub(1) };
        (index + step).checked_rem(count).unwrap_or(0)
    }

    /// Moves `index` by `steps`, stopping at zero and at `last`.
    pub fn advance(self, index: usize, steps: usize, last: usize) -> usize {
        let moved =
            if self == Forward { index.saturating_add(steps) } else { index.saturating_sub(steps) };
        moved.min(last)
    }
}
