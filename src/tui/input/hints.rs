//! The reminders of keys in the footer.

use super::action::Direction::{Backward, Forward};
use super::action::{Action, Motion};

/// A reminder in the footer: the keys of some actions, followed by a word for what they do.
#[derive(Clone, Copy)]
pub struct Hint {
    pub actions: &'static [Action],
    pub label: &'static str,
}

impl Hint {
    pub const fn new(actions: &'static [Action], label: &'static str) -> Self {
        Self { actions, label }
    }
}

pub const UP_DOWN: &[Action] =
    &[Action::Move(Motion::Line(Backward)), Action::Move(Motion::Line(Forward))];
pub const NEXT_PANE: &[Action] = &[Action::Pane(Forward)];

pub const PROJECT: Hint = Hint::new(&[Action::Project], "project");
pub const SUITE: Hint = Hint::new(&[Action::Suite], "suite");
pub const TECHNIQUE: Hint = Hint::new(&[Action::Technique], "technique");
pub const BACK: Hint = Hint::new(&[Action::Back], "back");
pub const FILTER: Hint = Hint::new(&[Action::Filter], "filter");
pub const COPY: Hint = Hint::new(&[Action::Copy], "copy");
pub const SAVE: Hint = Hint::new(&[Action::Export], "save");
pub const FIND: Hint = Hint::new(&[Action::Find], "find");
pub const SCOPE: Hint = Hint::new(&[Action::Scope], "narrow");
pub const LIKENESS: Hint =
    Hint::new(&[Action::Likeness(Backward), Action::Likeness(Forward)], "how alike");
