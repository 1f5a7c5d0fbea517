//! Lets the user ignore causes, to see what would be selected without them.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::report::Tone;
use crate::study::{Cause, Named};
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Pane};
use crate::tui::input::action::Action;
use crate::tui::widgets::List;

/// A list of the causes that select a test, in which each can be counted or ignored.
#[derive(Default)]
pub struct CausesPopup {
    pub list: List,
}

impl CausesPopup {
    pub const SIZE: (u16, u16) = (68, Cause::OF_COMMITS.len() as u16);

    pub fn act(&mut self, action: Action, context: &mut ViewContext<'_>) {
        match action {
            Action::Move(motion) => self.list.shift(motion, Cause::OF_COMMITS.len()),
            Action::Open => context.toggle_ignored(Cause::OF_COMMITS[self.list.cursor]),
            _ => {}
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, inside: Rect, context: &ViewContext<'_>) {
        self.list.draw(
            canvas,
            inside,
            Pane::Popup,
            Pane::Popup,
            Cause::OF_COMMITS.len(),
            |canvas, index| {
                let cause = Cause::OF_COMMITS[index];
                let (tone, state) = if context.ignored.contains(&cause) {
                    (Tone::Problem, "ignored")
                } else {
                    (Tone::Plain, "counts")
                };
                Line::from(vec![
                    canvas.span(Tone::Strong, format!("{:<13}", cause.name())),
                    canvas.span(tone, format!("{state:<9}")),
                    canvas.span(Tone::Quiet, meaning(cause)),
                ])
            },
        );
    }
}

fn meaning(cause: Cause) -> &'static str {
    match cause {
        Cause::Code => "the project's own code or tests",
        Cause::Resource => "a file that a test read or looked for",
        Cause::Library => "a library that a test used",
        Cause::Harness => "the test framework, the JDK, JVM options",
        Cause::Scaffolding => "what only a generator's set-up touches",
        Cause::Loaded => "a class that was loaded and never used",
        Cause::New => "the test is new, or has no record",
        Cause::Failed => "the test failed when it last ran",
    }
}
