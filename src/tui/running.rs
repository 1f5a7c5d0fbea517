//! The explorer's loop: it reads, waits for input, and draws.

use std::path::Path;
use std::sync::mpsc::{self, TryRecvError};
use std::thread::{self, Scope};
use std::time::Instant;

use anyhow::{Result, bail};
use crossterm::event::Event;

use super::app::App;
use super::effect::Effect;
use super::event_queue::{EventQueue, FRAME_BUDGET};
use super::input::action::Action;
use super::navigation::{BackgroundJob, SavedNavigation};
use super::terminal::{Input, Terminal};
use super::{LaunchOptions, StudyWatcher, file_watch, frame};
use crate::output;
use crate::report::{Analysis, Link, Narrowed, Query, pages};
use crate::study::Study;

/// `load` gives the study with the place to open at, and `ask` the question to open with. Quitting
/// ends the process, so as not to wait for work that nobody will see.
pub fn run(
    load: impl FnOnce() -> Result<(Study, Link)> + Send,
    ask: impl for<'a> Fn(&'a Analysis<'a>) -> Query<'a>,
    mut launch_options: LaunchOptions,
    watch: Option<StudyWatcher>,
) -> Result<()> {
    let (mut terminal, mut queue) = (Terminal::open(launch_options.mouse)?, EventQueue::default());
    let mut study;
    (study, launch_options.link) =
        thread::scope(|scope| read(scope, load, &launch_options, &mut terminal, &mut queue))?;
    if let Some(watch) = watch {
        file_watch::watch(watch, terminal.sender.clone());
    }
    let (mut saved_navigation, mut notice): (Option<SavedNavigation>, _) = (None, None);
    loop {
        let (newer, place);
        {
            let analysis = Analysis::new(&study, Narrowed::default())?;
            let mut app = match saved_navigation.take() {
                Some(saved_navigation) => {
                    App::at(saved_navigation.restore(&ask(&analysis)), launch_options)
                }
                None => App::new(ask(&analysis), launch_options),
            };
            app.notice = notice;
            newer = thread::scope(|scope| show(scope, &mut app, &mut terminal, &mut queue))?;
            (place, launch_options) = app.close();
        }
        if file_watch::has_only_grown(&study, &newer) {
            (saved_navigation, notice) = (Some(place), Some(file_watch::news(&study, &newer)));
        } else {
            let has_commits = newer.projects.iter().any(|project| !project.is_of_releases());
            launch_options.link =
                if has_commits { &pages::dini::RATIOS } else { &pages::fragility::FRAGILITY }
                    .link();
            notice = Some("The file now holds another study.".into());
        }
        study = newer;
    }
}

/// Loads the study on another thread. Meanwhile it queues keys, and quits if the first key says so.
fn read<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    load: impl FnOnce() -> Result<T> + Send + 'scope,
    launch_options: &LaunchOptions,
    terminal: &mut Terminal,
    queue: &mut EventQueue,
) -> Result<T> {
    let ((sender, loaded), waker) = (mpsc::channel(), Waker(terminal.sender.clone()));
    scope.spawn(move || (sender.send(load()).is_ok(), waker).0);
    let (mut result, mut is_untouched) = (loaded.recv_timeout(FRAME_BUDGET).ok(), true);
    loop {
        if let Some(result) = result {
            return result;
        }
        terminal.draw(|buffer| frame::draw_reading(launch_options, buffer))?;
        for input in terminal.inputs() {
            match input {
                Input::Event(event) => {
                    if let Event::Key(key) = event
                        && std::mem::take(&mut is_untouched)
                        && launch_options.settings.keys.action(&key) == Some(Action::Quit)
                    {
                        terminal.quit();
                    }
                    queue.add(event);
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

/// Runs the explorer on one study. Returns a newer study once there is one and no dialogue is open.
fn show<'scope, 'a: 'scope>(
    scope: &'scope Scope<'scope, '_>,
    app: &mut App<'a>,
    terminal: &mut Terminal,
    queue: &mut EventQueue,
) -> Result<Study> {
    let waker = terminal.sender.clone();
    let spawn_job = |job: BackgroundJob<'a>| {
        let waker = Waker(waker.clone());
        scope.spawn(move || (job(), waker).0);
    };
    let mut newer = None;
    loop {
        let deadline = Instant::now() + FRAME_BUDGET;
        while let Some(effect) = queue.process(app, &spawn_job, deadline) {
            carry_out(effect, app, terminal)?;
        }
        terminal.draw(|buffer| frame::draw(app, buffer))?;
        let async_view = &app.navigation.location.async_view;
        let can_reload = async_view.is_ready() && app.popup.is_none() && app.prompt.is_none();
        if can_reload && let Some(study) = newer.take() {
            return Ok(study);
        }
        // A view that comes back out of date is drawn first, so that a held key shows progress.
        let is_due = async_view.is_ready() && async_view.needs_update;
        for input in if is_due { terminal.queued_inputs() } else { terminal.inputs() } {
            match input {
                Input::Event(event) => queue.add(event),
                Input::Study(study) => newer = Some(study),
                #[cfg(unix)]
                Input::Suspend => terminal.suspend()?,
                Input::End => terminal.quit(),
                Input::Done => {}
            }
        }
    }
}

/// A guard that wakes the event loop when its thread ends, even if that is by a panic.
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
