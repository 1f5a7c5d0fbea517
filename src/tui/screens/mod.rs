//! The screens. Each works out what it shows when the choice changes, and never while it draws.

mod commits;
mod commits_view;
mod overview;

use ratatui::layout::Rect;

pub use commits::Commits;
pub use overview::Overview;

use super::canvas::{Canvas, Pane};
use super::choice::Choice;
use super::keys::Direction::{Backward, Forward};
use super::keys::{Action, Motion};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ScreenId {
    Overview,
    Commits,
}

impl ScreenId {
    pub const ALL: &[Self] = &[Self::Overview, Self::Commits];
}

/// Some keys, by their actions, and a word for them in the footer.
pub type Hint = (&'static [Action], &'static str);

pub const UP_DOWN: &[Action] =
    &[Action::Move(Motion::Line(Backward)), Action::Move(Motion::Line(Forward))];
const NEXT_PANE: &[Action] = &[Action::Pane(Forward)];

pub trait Screen<'a> {
    /// Catches up with the choice, after every event.
    fn follow(&mut self, choice: &Choice<'a>);

    /// Returns the screen to show next.
    fn act(&mut self, action: Action, choice: &mut Choice<'a>) -> ScreenId;

    /// Moves the focus to where the mouse is. Returns whether the cursor was on that row already.
    fn point(&mut self, pane: Pane, row: Option<usize>, choice: &mut Choice<'a>) -> bool;

    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'a>, is_small: bool);

    /// The most useful first.
    fn hints(&self, choice: &Choice<'a>) -> Vec<Hint>;

    /// For the clipboard.
    fn text(&self, choice: &Choice<'a>) -> String;
}

/// The keys that change the choice, where there is another to change to.
fn choice_hints(choice: &Choice<'_>) -> impl Iterator<Item = Hint> {
    let hints: [(bool, Hint); _] = [
        (true, (&[Action::Technique], "technique")),
        (choice.project().suites.len() > 1, (&[Action::Suite], "suite")),
        (choice.projects.len() > 1, (&[Action::Project], "project")),
        (true, (&[Action::Ignore], "ignore")),
    ];
    hints.into_iter().filter_map(|(applies, hint)| applies.then_some(hint))
}

/// Unknown is not zero, and a share that is not quite none or all does not round to them.
fn percent(value: Option<f64>, decimals: usize) -> String {
    let least = 0.1f64.powi(decimals as i32);
    match value {
        None => "-".into(),
        Some(value) if value > 0.0 && value < least => format!("<{least:.decimals$}%"),
        Some(value) if value < 100.0 => format!("{:.decimals$}%", value.min(100.0 - least)),
        Some(value) => format!("{value:.decimals$}%"),
    }
}
