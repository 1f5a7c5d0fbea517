//! What takes the keys for a while: a box over the screen, or a prompt in the footer.

mod causes;
mod export;
mod help;
mod prompt;

use anyhow::Result;
use ratatui::layout::{Constraint, Rect};

pub use causes::Causes;
pub use export::{Content, Export};
pub use help::{describe_techniques, help, section};
pub use prompt::{Prompt, Purpose};

use super::action::Action;
use super::app::Effect;
use super::canvas::{Canvas, Pane};
use super::choice::Choice;
use super::screens::{Hint, UP_DOWN};
use super::widgets::{Reader, height_of};
use crate::report::Prose;

const NOTE_WIDTH: u16 = 78;

pub enum Popup {
    Note(Note),
    Causes(Causes),
    Export(Box<Export>),
}

/// Something to read.
pub struct Note {
    title: &'static str,
    reader: Reader,
}

pub enum Reply {
    Stay,
    Close,
    Done(Result<Effect>),
}

impl Note {
    pub fn new(title: &'static str, prose: Prose) -> Self {
        let mut reader = Reader::default();
        reader.show(prose);
        Self { title, reader }
    }
}

impl Popup {
    pub fn act(&mut self, action: Action, choice: &mut Choice<'_>) -> Reply {
        match (self, action) {
            (_, Action::Back)
            | (Self::Note(_), Action::Help | Action::Explain | Action::Open)
            | (Self::Causes(_), Action::Ignore) => return Reply::Close,
            (Self::Note(note), Action::Move(motion)) => note.reader.scroll(motion),
            (Self::Causes(causes), _) => causes.act(action, choice),
            (Self::Export(export), Action::Open) => return Reply::Done(export.save()),
            (Self::Export(export), Action::Move(motion)) => export.shift(motion),
            _ => {}
        }
        Reply::Stay
    }

    /// Returns whether it has such a row.
    pub fn point(&mut self, row: usize) -> bool {
        match self {
            Self::Causes(causes) => causes.list.cursor = row,
            Self::Export(export) => export.list.cursor = row,
            Self::Note(_) => return false,
        }
        true
    }

    pub fn hints(&self) -> Vec<Hint> {
        match self {
            Self::Note(_) => vec![(UP_DOWN, "scroll")],
            Self::Causes(_) => vec![(UP_DOWN, "cause"), (&[Action::Open], "count or ignore")],
            Self::Export(_) => {
                vec![(UP_DOWN, "format"), (&[Action::Open], "save in the current folder")]
            }
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'_>) {
        let (title, (width, height)) = match self {
            Self::Note(note) => {
                let width = NOTE_WIDTH.min(area.width.saturating_sub(2));
                (note.title, (width, height_of(&note.reader.prose, width.saturating_sub(2))))
            }
            Self::Causes(_) => ("Causes that select a test", Causes::SIZE),
            Self::Export(export) => ("Save", export.size()),
        };
        let area = area
            .centered(Constraint::Length(width + 2), Constraint::Length(height.saturating_add(2)));
        let inside = canvas.pane(area, Pane::Popup, title, Pane::Popup);
        match self {
            Self::Note(note) => note.reader.draw(canvas, inside),
            Self::Causes(causes) => causes.draw(canvas, inside, choice),
            Self::Export(export) => export.draw(canvas, inside),
        }
    }
}
