//! A line of text, typed in the footer.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::report::Tone;
use crate::text;
use crate::tui::canvas::Canvas;
use crate::tui::keys;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    GoTo,
    Filter,
}

pub struct Prompt {
    pub purpose: Purpose,
    pub text: String,
}

impl Prompt {
    pub fn new(purpose: Purpose) -> Self {
        Self { purpose, text: String::new() }
    }

    /// Returns whether the key was one that edits.
    pub fn edit(&mut self, key: &KeyEvent) -> bool {
        match (keys::typed(key), key.code, key.modifiers) {
            (Some(character), ..) => self.text.push(character),
            (_, KeyCode::Backspace, _) | (_, KeyCode::Char('h'), KeyModifiers::CONTROL) => {
                self.text.pop();
            }
            (_, KeyCode::Char('u' | 'w'), KeyModifiers::CONTROL) => self.text.clear(),
            _ => return false,
        }
        true
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let label = match self.purpose {
            Purpose::GoTo => "Go to position, id or subject: ",
            Purpose::Filter => "Filter: ",
        };
        let room = usize::from(area.width).saturating_sub(label.len() + 1);
        let typed = canvas.span(Tone::Plain, text::cut_middle(&text::printable(&self.text), room));
        let cursor = Span::styled(" ", canvas.theme.cursor());
        canvas.line(area, vec![canvas.span(Tone::Strong, label), typed, cursor]);
    }
}
