//! What takes the keys for a while: a box over the screen, or a prompt in the footer.

mod causes;
mod help;
mod prompt;

use ratatui::layout::{Constraint, Rect};

pub use causes::Causes;
pub use help::Help;
pub use prompt::{Prompt, Purpose};

use super::canvas::{Canvas, Pane};
use super::choice::Choice;
use super::keys::Action;
use super::screens::{Hint, UP_DOWN};

pub enum Popup {
    Help(Help),
    Causes(Causes),
}

impl Popup {
    /// Returns whether it stays open.
    pub fn act(&mut self, action: Action, choice: &mut Choice<'_>) -> bool {
        match (self, action) {
            (_, Action::Back)
            | (Self::Help(_), Action::Help | Action::Open)
            | (Self::Causes(_), Action::Ignore) => return false,
            (Self::Help(help), Action::Move(motion)) => help.reader.scroll(motion),
            (Self::Causes(causes), _) => causes.act(action, choice),
            _ => {}
        }
        true
    }

    pub fn hints(&self) -> Vec<Hint> {
        match self {
            Self::Help(_) => vec![(UP_DOWN, "scroll")],
            Self::Causes(_) => vec![(UP_DOWN, "cause"), (&[Action::Open], "count or ignore")],
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'_>) {
        let (title, (width, height)) = match self {
            Self::Help(help) => ("Help", help.size()),
            Self::Causes(_) => ("Causes that select a test", Causes::SIZE),
        };
        let area = area.centered(Constraint::Length(width + 2), Constraint::Length(height + 2));
        let inside = canvas.pane(area, Pane::Popup, title, Pane::Popup);
        match self {
            Self::Help(help) => help.reader.draw(canvas, inside),
            Self::Causes(causes) => causes.draw(canvas, inside, choice),
        }
    }
}
