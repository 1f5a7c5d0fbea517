//! The screens. Each works out what it shows when the choice changes, and never while it draws.

mod commits;
mod commits_listing;
mod commits_view;
mod findings;
mod page;
mod page_view;

use ratatui::layout::Rect;

pub use commits::Commits;
pub use page::PageView;

use super::action::Direction::{self, Backward, Forward};
use super::action::{Action, Motion};
use super::canvas::{Canvas, Target};
use super::choice::Choice;
use super::popups::Content;
use crate::report::{Detail, Link, Prose};

/// Some keys, by their actions, and a word for them in the footer.
pub type Hint = (&'static [Action], &'static str);

pub const UP_DOWN: &[Action] =
    &[Action::Move(Motion::Line(Backward)), Action::Move(Motion::Line(Forward))];
const NEXT_PANE: &[Action] = &[Action::Pane(Forward)];

/// What a screen leaves to the explorer.
pub enum Outcome {
    Done,
    Follow(Box<Link>),
    Leave,
    NextView(Direction),
    Say(&'static str),
}

/// A screen without its study, to be shown again over a newer one.
pub enum SavedView {
    Page(Box<PageView>),
    Commits(Box<commits::Kept>),
}

impl SavedView {
    pub fn restore<'a>(self, choice: &Choice<'a>) -> AnyView<'a> {
        match self {
            Self::Page(page) => page,
            Self::Commits(kept) => Box::new(Commits::restore(*kept, choice)),
        }
    }
}

pub type AnyView<'a> = Box<dyn OpenView<'a> + Send + 'a>;

pub trait OpenView<'a> {
    fn keep(self: Box<Self>) -> SavedView;

    /// Catches up with the choice and the cursor. It alone may be slow: another thread runs it.
    fn follow(&mut self, choice: &Choice<'a>);

    fn act(&mut self, action: Action, choice: &mut Choice<'a>) -> Outcome;

    /// Moves the focus to where the mouse is. Returns whether the cursor was there already.
    fn point(&mut self, target: Target, choice: &mut Choice<'a>) -> bool;

    fn filter(&mut self, text: &str, choice: &mut Choice<'a>);

    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'a>, is_small: bool);

    /// The most useful first.
    fn hints(&self, choice: &Choice<'a>) -> Vec<Hint>;

    /// Of what is under the cursor.
    fn explanation(&self, choice: &Choice<'a>) -> Prose;

    /// For the clipboard.
    fn text(&self) -> String;

    /// For a file.
    fn content(&self, choice: &Choice<'a>) -> Content;

    /// What it is about, beyond the choice.
    fn detail(&self) -> Detail;
}

/// The keys that change the project, suite and technique, for those that are `wanted`.
fn choice_hints(choice: &Choice<'_>, wanted: [bool; 3]) -> impl Iterator<Item = Hint> {
    let hints: [(bool, Hint); _] = [
        (wanted[0] && choice.analysis.subjects.len() > 1, (&[Action::Project], "project")),
        (wanted[1] && choice.own_suites().len() > 1, (&[Action::Suite], "suite")),
        (wanted[2], (&[Action::Technique], "technique")),
    ];
    hints.into_iter().filter_map(|(applies, hint)| applies.then_some(hint))
}
