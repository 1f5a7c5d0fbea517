//! What takes the keys for a while: a box over the screen, or a prompt in the footer.

mod causes;
mod export;
mod help;
mod prompt;

use anyhow::Result;
pub use causes::CausesPopup;
pub use export::{ExportContent, ExportPopup};
pub use help::{describe_techniques, help, section};
pub use prompt::{Prompt, PromptEdit, PromptPurpose};
use ratatui::layout::{Constraint, Rect};

use super::context::ViewContext;
use super::drawing::canvas::{Canvas, Pane};
use super::effect::Effect;
use super::input::action::Action;
use super::input::hints::{Hint, UP_DOWN};
use super::widgets::{ProseView, prose_height};
use crate::report::Prose;

const NOTE_WIDTH: u16 = 78;

/// A box over the view, which takes the keys until it is closed.
pub enum Popup {
    Note(Note),
    Causes(CausesPopup),
    Export(Box<ExportPopup>),
}

/// A popup that only holds text to read, such as the help.
pub struct Note {
    title: &'static str,
    body: ProseView,
}

/// The request that a popup makes of the app after an action.
pub enum PopupResponse {
    Stay,
    Close,
    Done(Result<Effect>),
}

impl Note {
    pub fn new(title: &'static str, prose: Prose) -> Self {
        let mut body = ProseView::default();
        body.show(prose);
        Self { title, body }
    }
}

impl Popup {
    pub fn act(&mut self, action: Action, context: &mut ViewContext<'_>) -> PopupResponse {
        match (self, action) {
            (_, Action::Back)
            | (Self::Note(_), Action::Help | Action::Explain | Action::Open)
            | (Self::Causes(_), Action::Ignore) => return PopupResponse::Close,
            (Self::Note(note), Action::Move(motion)) => note.body.scroll(motion),
            (Self::Causes(causes), _) => causes.act(action, context),
            (Self::Export(export), Action::Open) => return PopupResponse::Done(export.save()),
            (Self::Export(export), Action::Move(motion)) => export.shift(motion),
            _ => {}
        }
        PopupResponse::Stay
    }

    /// Moves the cursor to a row that was clicked. Returns whether the popup has rows.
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
            Self::Note(_) => vec![Hint::new(UP_DOWN, "scroll")],
            Self::Causes(_) => {
                vec![Hint::new(UP_DOWN, "cause"), Hint::new(&[Action::Open], "count or ignore")]
            }
            Self::Export(_) => {
                vec![
                    Hint::new(UP_DOWN, "format"),
                    Hint::new(&[Action::Open], "save in the current folder"),
                ]
            }
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, context: &ViewContext<'_>) {
        let (title, (width, height)) = match self {
            Self::Note(note) => {
                let width = NOTE_WIDTH.min(area.width.saturating_sub(2));
                (note.title, (width, prose_height(&note.body.prose, width.saturating_sub(2))))
            }
            Self::Causes(_) => ("Causes that select a test", CausesPopup::SIZE),
            Self::Export(export) => ("Save", export.size()),
        };
        let area = area
            .centered(Constraint::Length(width + 2), Constraint::Length(height.saturating_add(2)));
        let inside = canvas.pane(area, Pane::Popup, title, Pane::Popup);
        match self {
            Self::Note(note) => note.body.draw(canvas, inside),
            Self::Causes(causes) => causes.draw(canvas, inside, context),
            Self::Export(export) => export.draw(canvas, inside),
        }
    }
}
