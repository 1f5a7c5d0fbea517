//! Asks what would be selected without a cause.

use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::report::Tone;
use crate::study::Cause;
use crate::tui::action::Action;
use crate::tui::canvas::{Canvas, Pane};
use crate::tui::choice::Choice;
use crate::tui::widgets::List;

#[derive(Default)]
pub struct Causes {
    pub list: List,
}

impl Causes {
    pub const SIZE: (u16, u16) = (68, Cause::OF_COMMITS.len() as u16);

    pub fn act(&mut self, action: Action, choice: &mut Choice<'_>) {
        match action {
            Action::Move(motion) => self.list.shift(motion, Cause::OF_COMMITS.len()),
            Action::Open => choice.toggle(Cause::OF_COMMITS[self.list.cursor]),
            _ => {}
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, inside: Rect, choice: &Choice<'_>) {
        self.list.draw(
            canvas,
            inside,
            (Pane::Popup, Pane::Popup),
            Cause::OF_COMMITS.len(),
            |canvas, index| {
                let cause = Cause::OF_COMMITS[index];
                let (tone, state) = match choice.ignored.contains(&cause) {
                    true => (Tone::Problem, "ignored"),
                    false => (Tone::Plain, "counts"),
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
        Cause::New => "the test is new, or has no record",
        Cause::Failed => "the test failed when it last ran",
    }
}
