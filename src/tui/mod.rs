//! The explorer: event → action → update → draw.

mod action;
mod app;
mod ascii;
mod canvas;
mod choice;
mod frame;
mod keys;
mod navigation;
mod popups;
mod screens;
mod sections;
mod settings;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use std::fs::File;
use std::io::{self, Write};

use anyhow::Result;

pub use sections::Section;
pub use settings::Settings;

use crate::report::{Link, Query};
use app::{App, Effect};
use terminal::{Input, Terminal};

/// How the explorer opens.
pub struct Start {
    /// Where the study came from, for the header.
    pub origin: String,
    /// The command that opens the same study.
    pub command: Vec<String>,
    pub link: Link,
    pub settings: Settings,
    pub mouse: bool,
    pub ascii: bool,
    pub colour: bool,
}

pub fn run(query: Query<'_>, start: Start) -> Result<()> {
    let mut terminal = Terminal::open(start.mouse)?;
    let mut app = App::new(query, start);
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
                Some(Effect::Save { stem, extension, content }) => {
                    app.notice = Some(match save(&stem, extension, &content) {
                        Ok(name) => format!("Saved {name} in the current folder."),
                        Err(error) => format!("Cannot save in the current folder: {error}"),
                    });
                }
                None => {}
            }
        }
    }
}

/// Under the first name that is free.
fn save(stem: &str, extension: &str, content: &[u8]) -> io::Result<String> {
    let mut name = format!("{stem}.{extension}");
    for nth in 2.. {
        match File::create_new(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => return file?.write_all(content).map(|()| name),
        }
        name = format!("{stem}-{nth}.{extension}");
    }
    unreachable!("a folder cannot hold every name")
}
