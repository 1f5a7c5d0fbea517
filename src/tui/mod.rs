//! The explorer: event → action → update → draw.

mod app;
mod ascii;
mod canvas;
mod choice;
mod frame;
mod keys;
mod popups;
mod screens;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use anyhow::Result;

use crate::select::{Ignored, Technique};
use crate::study::Study;
use app::{App, Effect};
use terminal::{Input, Terminal};

/// How the explorer opens.
pub struct Start {
    /// Where the study came from, for the header.
    pub origin: String,
    pub project: Option<String>,
    pub suite: Option<String>,
    pub technique: Technique,
    pub ignored: Ignored,
    pub mouse: bool,
    pub ascii: bool,
    pub colour: bool,
}

pub fn run(study: &Study, start: Start) -> Result<()> {
    let mut terminal = Terminal::open(start.mouse)?;
    let mut app = App::new(study, start)?;
    loop {
        terminal.draw(|buffer| frame::draw(&mut app, buffer))?;
        for input in terminal.inputs() {
            let effect = match input {
                Input::Event(event) => app.handle(&event),
                Input::Suspend => Some(Effect::Suspend),
                Input::End => Some(Effect::Quit),
            };
            match effect {
                Some(Effect::Quit) => return Ok(()),
                Some(Effect::Suspend) => terminal.suspend()?,
                Some(Effect::Copy(text)) => terminal.copy(&text)?,
                Some(Effect::Mouse(is_on)) => terminal.set_mouse(is_on)?,
                None => {}
            }
        }
    }
}
