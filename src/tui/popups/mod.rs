//! What takes the keys for a while: a box over the screen, or a prompt in the footer.

mod causes;
mod export;
mod finder;
mod help;
mod prompt;
mod scope;

pub use causes::CausesPopup;
pub use export::{ExportContent, ExportPopup, FileToSave};
pub use finder::Finder;
pub use help::{describe_techniques, help, section};
pub use prompt::{Prompt, PromptEdit, PromptPurpose};
use ratatui::layout::{Constraint, Rect};
pub use scope::ScopePopup;

use super::context::ViewContext;
use super::drawing::canvas::{Canvas, Pane};
use super::input::action::Action;
use super::input::hints::{Hint, NEXT_PANE, UP_DOWN};
use super::widgets::{ProseView, prose_height};
use crate::report::{Link, ProjectIndex, Prose};

const NOTE_WIDTH: u16 = 100;

/// A box over the view, which takes the keys until it is closed.
pub enum Popup {
    Note(Note),
    Causes(CausesPopup),
    Export(Box<ExportPopup>),
    Finder(Box<Finder>),
    Scope(ScopePopup),
}

/// A popup that only holds text to read, in one or more parts, such as the help.
pub struct Note {
    /// Each part with its title. The first is shown.
    parts: Vec<(&'static str, ProseView)>,
}

/// The request that a popup makes of the app after an action.
pub enum PopupResponse {
    Stay,
    Close,
    Say(String),
    AskForRange(ProjectIndex),
    Follow(Box<Link>),
    Save(Box<FileToSave>),
}

impl Note {
    pub fn new(title: &'static str, prose: Prose) -> Self {
        Self { parts: Vec::new() }.followed_by(title, prose)
    }

    /// Adds a part, to which Tab leads.
    pub fn followed_by(mut self, title: &'static str, prose: Prose) -> Self {
        let mut body = ProseView::default();
        body.show(prose);
        self.parts.push((title, body));
        self
    }

    fn title(&self) -> &'static str {
        self.parts[0].0
    }

    fn body(&mut self) -> &mut ProseView {
        &mut self.parts[0].1
    }
}

impl Popup {
    pub fn act(&mut self, action: Action, context: &mut ViewContext<'_>) -> PopupResponse {
        match (self, action) {
            (_, Action::Back)
            | (Self::Note(_), Action::Help | Action::Explain | Action::Open)
            | (Self::Causes(_), Action::Ignore)
            | (Self::Scope(_), Action::Scope) => return PopupResponse::Close,
            (Self::Note(note), Action::Move(motion)) => note.body().scroll(motion),
            (Self::Note(note), Action::Pane(_) | Action::Across(_)) => note.parts.rotate_left(1),
            (Self::Causes(causes), _) => causes.act(action, context),
            (Self::Export(export), Action::Open) => {
                return PopupResponse::Save(export.take_file().into());
            }
            (Self::Export(export), Action::Move(motion)) => export.shift(motion),
            (Self::Finder(finder), _) => return finder.act(action),
            (Self::Scope(scope), _) => return scope.act(action, context),
            _ => {}
        }
        PopupResponse::Stay
    }

    /// Whether it is waiting for a background job.
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Finder(finder) if finder.is_searching())
    }

    /// Moves the cursor to a row that was clicked. Returns whether the popup has rows.
    pub fn point(&mut self, row: usize) -> bool {
        match self {
            Self::Causes(causes) => causes.list.cursor = row,
            Self::Export(export) => export.list.cursor = row,
            Self::Finder(finder) => finder.list.cursor = row,
            Self::Scope(scope) => scope.list.cursor = row,
            Self::Note(_) => return false,
        }
        true
    }

    pub fn hints(&self) -> Vec<Hint> {
        match self {
            Self::Note(note) => {
                let next = note.parts.get(1).map(|(title, _)| Hint::new(NEXT_PANE, title));
                next.into_iter().chain([Hint::new(UP_DOWN, "scroll")]).collect()
            }
            Self::Finder(_) => vec![Hint::new(UP_DOWN, "choose"), Hint::new(&[Action::Open], "go")],
            Self::Scope(_) => vec![
                Hint::new(UP_DOWN, "project"),
                Hint::new(&[Action::Open], "count or leave out"),
                Hint::new(&[Action::Range], "range of commits"),
            ],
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
                (note.title(), (width, prose_height(&note.body().prose, width.saturating_sub(2))))
            }
            Self::Causes(_) => ("Causes that select a test", CausesPopup::SIZE),
            Self::Export(export) => ("Save", export.size()),
            Self::Finder(_) => ("Find a view, project, commit, test or class", Finder::SIZE),
            Self::Scope(scope) => ("Which projects and commits count?", scope.size()),
        };
        let area = area
            .centered(Constraint::Length(width + 2), Constraint::Length(height.saturating_add(2)));
        let inside = canvas.pane(area, Pane::Popup, title, Pane::Popup);
        match self {
            Self::Note(note) => note.body().draw(canvas, inside),
            Self::Finder(finder) => finder.draw(canvas, inside),
            Self::Scope(scope) => scope.draw(canvas, inside, context),
            Self::Causes(causes) => causes.draw(canvas, inside, context),
            Self::Export(export) => export.draw(canvas, inside),
        }
    }
}
