//! A line of text, typed in the footer.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;
use ratatui::text::Span;
use tui_input::{Input, InputRequest};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::report::{ProjectIndex, Tone};
use crate::text;
use crate::tui::drawing::canvas::Canvas;
use crate::tui::input::keys;

/// The question that a prompt asks.
#[derive(Clone, Copy, PartialEq)]
pub enum PromptPurpose {
    GoTo,
    Filter,
    Find,
    /// Which commits of the project count.
    Range(ProjectIndex),
    Caption,
}

/// A one-line text input with a cursor.
pub struct Prompt {
    pub purpose: PromptPurpose,
    label: String,
    input: Input,
}

/// The result of offering a key to a prompt.
pub enum PromptEdit {
    ChangedText,
    /// The key belongs to the prompt but left the text as it was, as a move of the cursor does.
    KeptText,
    /// The key is for someone else, as Enter and Down are.
    NotAnEdit,
}

impl Prompt {
    pub fn new(purpose: PromptPurpose, label: String) -> Self {
        Self { purpose, label, input: Input::default() }
    }

    /// Whether a prompt takes the key for itself.
    pub fn is_edit(key: &KeyEvent) -> bool {
        request_for(key).is_some()
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn edit(&mut self, key: &KeyEvent) -> PromptEdit {
        let Some(request) = request_for(key) else { return PromptEdit::NotAnEdit };
        let before = self.text().to_owned();
        self.input.handle(request);
        if self.text() == before { PromptEdit::KeptText } else { PromptEdit::ChangedText }
    }

    /// Inserts text at the cursor, all at once, so that a long paste takes no longer than a short one.
    pub fn paste(&mut self, pasted: &str) {
        let (before, after) = self.split_at_cursor();
        let cursor = self.input.cursor() + pasted.chars().count();
        self.input = Input::new(format!("{before}{pasted}{after}")).with_cursor(cursor);
    }

    fn split_at_cursor(&self) -> (&str, &str) {
        let before = self.text().chars().take(self.input.cursor());
        self.text().split_at(before.map(char::len_utf8).sum())
    }

    /// Draws the label and the text. A text that is too long scrolls, so that the cursor is in view.
    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let label = canvas.span(Tone::Strong, &self.label);
        let (before, rest) = self.split_at_cursor();
        let before = text::printable(before);
        let rest = text::printable(rest);
        let mut after = rest.graphemes(true);
        let under_cursor = after.next().unwrap_or(" ");
        let room = usize::from(area.width).saturating_sub(label.width() + under_cursor.width());
        let spans = vec![
            label,
            canvas.span(Tone::Plain, end_that_fits(&before, room)),
            Span::styled(under_cursor.to_owned(), canvas.theme.cursor()),
            canvas.span(Tone::Plain, after.as_str()),
        ];
        canvas.line(area, spans);
    }
}

/// Returns the edit that a key stands for. The keys with Ctrl are those of a shell.
fn request_for(key: &KeyEvent) -> Option<InputRequest> {
    if let Some(character) = keys::typed(key) {
        return Some(InputRequest::InsertChar(character));
    }
    match (key.code, key.modifiers) {
        (KeyCode::Left, _) => Some(InputRequest::GoToPrevChar),
        (KeyCode::Right, _) => Some(InputRequest::GoToNextChar),
        (KeyCode::Home, _) | (KeyCode::Char('a'), KeyModifiers::CONTROL) => {
            Some(InputRequest::GoToStart)
        }
        (KeyCode::End, _) | (KeyCode::Char('e'), KeyModifiers::CONTROL) => {
            Some(InputRequest::GoToEnd)
        }
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), KeyModifiers::CONTROL) => {
            Some(InputRequest::DeletePrevChar)
        }
        (KeyCode::Delete, _) => Some(InputRequest::DeleteNextChar),
        (KeyCode::Char('w'), KeyModifiers::CONTROL) => Some(InputRequest::DeletePrevWord),
        (KeyCode::Char('u'), KeyModifiers::CONTROL) => Some(InputRequest::DeleteFromStart),
        (KeyCode::Char('k'), KeyModifiers::CONTROL) => Some(InputRequest::DeleteTillEnd),
        _ => None,
    }
}

/// Returns the longest end of `text` that takes at most `width` columns.
fn end_that_fits(text: &str, width: usize) -> &str {
    let mut used = 0;
    for (offset, grapheme) in text.grapheme_indices(true).rev() {
        used += grapheme.width();
        if used > width {
            return &text[offset + grapheme.len()..];
        }
    }
    text
}
