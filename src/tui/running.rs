//! The explorer's loop: it reads, waits for input, and draws.

use std::path::Path;
use std::sync::mpsc::{self, TryRecvError};
use std::thread::{self, Scope};
use std::time::Instant;

use anyhow::{Result, bail};
use crossterm::event::Event;

use super::action::Action;
use super::agenda::{Agenda, PATIENCE};
use super::app::{App, Effect};
use super::navigation::Bookmark;
use super::stage::Errand;
use super::terminal::{Input, Terminal};
use super::{Start, Watch, frame, growth};
use crate::output;
use crate::report::{Analysis, Link, Narrowed, Query, pages};
use crate::study::Study;

/// `load` gives the study with the place to open at, and `ask` the question to open with. Quitting
/// ends the process, so as not to wait for work that nobody will see.
pub fn run(
    load: impl FnOnce() -> Result<(Study, Link)> + Send,
    ask: impl for<'a> Fn(&'a Analysis<'a>) -> Query<'a>,
    mut start: Start,
    watch: Option<Watch>,
) -> Result<()> {
    let (mut terminal, mut agenda) = (Terminal::open(start.mouse)?, Agenda::default());
    let mut study;
    (study, start.link) =
        thread::scope(|scope| read(scope, load, &start, &mut terminal, &mut agenda))?;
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
            newer = thread::scope(|scope| show(scope, &mut app, &mut terminal, &mut agenda))?;
            (place, start) = app.close();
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

fn read<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    load: impl FnOnce() -> Result<T> + Send + 'scope,
    start: &Start,
    terminal: &mut Terminal,
    agenda: &mut Agenda,
) -> Result<T> {
    let ((sender, loaded), waker) = (mpsc::channel(), Waker(terminal.sender.clone()));
    scope.spawn(move || (sender.send(load()).is_ok(), waker).0);
    let (mut result, mut is_untouched) = (loaded.recv_timeout(PATIENCE).ok(), true);
    loop {
        if let Some(result) = result {
            return result;
        }
        terminal.draw(|buffer| frame::draw_reading(start, buffer))?;
        for input in terminal.inputs() {
            match input {
                Input::Event(event) => {
                    if let Event::Key(key) = event
                        && std::mem::take(&mut is_untouched)
                        && start.settings.keys.action(&key) == Some(Action::Quit)
                    {
                        terminal.quit();
                    }
                    agenda.add(event);
                }
                #[cfg(unix)]
                Input::Suspend => terminal.suspend()?,
                Input::End => terminal.quit(),
                Input::Study(_) | Input::Done => {}
            }
        }
        result = match loaded.try_recv() {
            Err(TryRecvError::Disconnected) => bail!("reading has failed"),
            result => result.ok(),
        };
    }
}

/// Until there is a newer study and the user is in no dialogue.
fn show<'scope, 'a: 'scope>(
    scope: &'scope Scope<'scope, '_>,
    app: &mut App<'a>,
    terminal: &mut Terminal,
    agenda: &mut Agenda,
) -> Result<Study> {
    let waker = terminal.sender.clone();
    let launch = |errand: Errand<'a>| {
        let waker = Waker(waker.clone());
        scope.spawn(move || (errand(), waker).0);
    };
    let mut newer = None;
    loop {
        let deadline = Instant::now() + PATIENCE;
        while let Some(effect) = agenda.work_off(app, &launch, deadline) {
            carry_out(effect, app, terminal)?;
        }
        terminal.draw(|buffer| frame::draw(app, buffer))?;
        let stage = &app.navigation.place.stage;
        if let Some(study) =
            newer.take_if(|_| stage.is_here() && app.popup.is_none() && app.prompt.is_none())
        {
            return Ok(study);
        }
        // A screen that comes back behind is drawn first, so that a held key shows progress.
        let is_due = stage.is_here() && stage.is_behind;
        for input in if is_due { terminal.queued_inputs() } else { terminal.inputs() } {
            match input {
                Input::Event(event) => agenda.add(event),
                Input::Study(study) => newer = Some(study),
                #[cfg(unix)]
                Input::Suspend => terminal.suspend()?,
                Input::End => terminal.quit(),
                Input::Done => {}
            }
        }
    }
}

/// Also when its thread panics.
struct Waker(mpsc::Sender<Input>);

impl Drop for Waker {
    fn drop(&mut self) {
        let _ = self.0.send(Input::Done);
    }
}

fn carry_out(effect: Effect, app: &mut App<'_>, terminal: &mut Terminal) -> Result<()> {
    match effect {
        Effect::Quit => terminal.quit(),
        Effect::Suspend => terminal.suspend()?,
        Effect::Copy(text) => terminal.copy(&text)?,
        Effect::Mouse(is_on) => terminal.set_mouse(is_on)?,
        Effect::Save { stem, extension, content } => {
            let saved = output::write_under_free_name(Path::new("."), &stem, extension, &content);
            app.notice = Some(match saved {
                Ok(name) => format!("Saved {name} in the current folder."),
                Err(error) => format!("Cannot save in the current folder: {error}"),
            });
        }
    }
    Ok(())
}
