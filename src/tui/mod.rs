//! The explorer: event → action → update → draw.

mod action;
mod app;
mod ascii;
mod canvas;
mod choice;
mod frame;
mod growth;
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

pub use growth::Watch;
pub use sections::Section;
pub use settings::Settings;

use crate::report::{Analysis, Link, Narrowed, Query, pages};
use crate::study::Study;
use app::{App, Effect};
use navigation::Bookmark;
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

/// `ask` gives the question that the explorer opens with.
pub fn run(
    mut study: Study,
    ask: impl for<'a> Fn(&'a Analysis<'a>) -> Query<'a>,
    mut start: Start,
    watch: Option<Watch>,
) -> Result<()> {
    let mut terminal = Terminal::open(start.mouse)?;
    if let Some(watch) = watch {
        growth::watch(watch, terminal.sender.clone());
    }
    let (mut bookmark, mut notice): (Option<Bookmark>, _) = (None, None);
    loop {
        let (newer, place);
        {
            let analysis = Analysis::new(&study, Narrowed::default())?;
            let mut app = match bookmark.take() {
                Some(bookmark) => App::at(bookmark.open(&ask(&analysis)), start),
                None => App::new(ask(&analysis), start),
            };
            app.notice = notice;
            let Some(arrived) = show(&mut terminal, &mut app)? else { return Ok(()) };
            (newer, (place, start)) = (arrived, app.close());
        }
        if growth::has_only_grown(&study, &newer) {
            (bookmark, notice) = (Some(place), Some(growth::news(&study, &newer)));
        } else {
            let has_commits = newer.projects.iter().any(|project| !project.is_of_releases());
            start.link =
                if has_commits { &pages::paper::RATIOS } else { &pages::fragility::FRAGILITY }
                    .link();
            notice = Some("The file now holds another study.".into());
        }
        study = newer;
    }
}

/// Until the user quits, or there is a newer study and they are in no dialogue.
fn show(terminal: &mut Terminal, app: &mut App<'_>) -> Result<Option<Study>> {
    let mut newer = None;
    while newer.is_none() || app.popup.is_some() || app.prompt.is_some() {
        terminal.draw(|buffer| frame::draw(app, buffer))?;
        for input in terminal.inputs() {
            let effect = match input {
                Input::Event(event) => app.handle(&event),
                Input::Study(study) => {
                    newer = Some(study);
                    None
                }
                #[cfg(unix)]
                Input::Suspend => Some(Effect::Suspend),
                Input::End => Some(Effect::Quit),
            };
            match effect {
                Some(Effect::Quit) => return Ok(None),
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
    Ok(newer)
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
