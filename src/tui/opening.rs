//! What the explorer shows until the study is read: the Overview from the study's summary if there
//! is one, and otherwise a word that it is reading.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::{self, Scope};
use std::time::Instant;

use anyhow::{Result, bail};
use crossterm::event::Event;

use super::app::{App, SavedApp};
use super::effect::Effect;
use super::event_queue::{EventQueue, FRAME_BUDGET};
use super::input::action::Action;
use super::navigation::Place;
use super::terminal::{Input, Terminal, Waker};
use super::{LaunchOptions, Talk, TalkState, frame};
use crate::measure::StudySummary;
use crate::report::{Analysis, Query};
use crate::study::Study;

/// A study that has been read, with the place to open at and the talk that can be given on it.
pub struct Opening {
    pub study: Study,
    pub place: Place,
    pub talk: Talk,
}

/// A summary with which the explorer can open before the study is read.
pub struct QuickOpening {
    pub summary: StudySummary,
    pub place: Place,
    pub talk_state: TalkState,
    /// Whether the study takes so much memory that it is read only once a view needs it.
    pub is_large: bool,
}

/// A reading of the study on another thread, which wakes the terminal when it ends.
struct Reading(Receiver<Result<Opening>>);

impl Reading {
    fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        load: impl FnOnce() -> Result<Opening> + Send + 'scope,
        terminal: &Terminal,
    ) -> Self {
        let ((sender, loaded), waker) = (mpsc::channel(), Waker(terminal.sender.clone()));
        scope.spawn(move || (sender.send(load()).is_ok(), waker).0);
        Self(loaded)
    }

    /// `None` while it goes on.
    fn result(&self) -> Result<Option<Opening>> {
        match self.0.try_recv() {
            Ok(result) => result.map(Some),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => bail!("reading has failed"),
        }
    }
}

/// Reads the study. Meanwhile it queues keys, and quits if the first key says so.
pub fn read(
    load: impl FnOnce() -> Result<Opening> + Send,
    options: &LaunchOptions,
    terminal: &mut Terminal,
    queue: &mut EventQueue,
) -> Result<Opening> {
    thread::scope(|scope| {
        let reading = Reading::start(scope, load, terminal);
        if let Ok(result) = reading.0.recv_timeout(FRAME_BUDGET) {
            return result;
        }
        let mut is_untouched = true;
        loop {
            terminal.draw(|buffer| frame::draw_reading(options, buffer))?;
            for event in wait_for_events(terminal)? {
                if let Event::Key(key) = event
                    && std::mem::take(&mut is_untouched)
                    && options.settings.keys.action(&key) == Some(Action::Quit)
                {
                    terminal.quit();
                }
                queue.add(event);
            }
            if let Some(opening) = reading.result()? {
                return Ok(opening);
            }
        }
    })
}

/// Shows the summary until the study is read. Returns that, and the explorer as the user has left it.
/// Events that need the study stay in the queue.
pub fn read_behind_summary(
    load: impl FnOnce() -> Result<Opening> + Send,
    quick: &QuickOpening,
    ask: impl for<'a> Fn(&'a Analysis<'a>) -> Query<'a>,
    options: LaunchOptions,
    terminal: &mut Terminal,
    queue: &mut EventQueue,
) -> Result<(Opening, SavedApp)> {
    let analysis = Analysis::of_summary(&quick.summary)?;
    let talk = Talk::new(Vec::new(), quick.talk_state);
    let mut app = App::new(&ask(&analysis), &quick.place, talk, options);
    queue.has_only_summary = true;
    let (mut load, mut reading, mut opening) = (Some(load), None, None);
    thread::scope(|scope| {
        loop {
            // These views are quick, and so are worked out on this thread.
            while let Some(effect) = queue.process(&mut app, &|job| job(), Instant::now()) {
                if matches!(effect, Effect::Quit) {
                    terminal.quit();
                }
                terminal.suspend()?;
            }
            app.waits_for_study = queue.waits_for_study(&app);
            terminal.draw(|buffer| frame::draw(&mut app, buffer))?;
            if let Some(load) = load.take_if(|_| app.waits_for_study || !quick.is_large) {
                reading = Some(Reading::start(scope, load, terminal));
            }
            if let Some(opening) = opening.take_if(|_| app.popup.is_none()) {
                queue.has_only_summary = false;
                return Ok((opening, app.save()));
            }
            wait_for_events(terminal)?.into_iter().for_each(|event| queue.add(event));
            if let Some(reading) = reading.as_ref().filter(|_| opening.is_none()) {
                opening = reading.result()?;
            }
        }
    })
}

/// Waits for input, or for the reading to end.
fn wait_for_events(terminal: &mut Terminal) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    for input in terminal.inputs() {
        match input {
            Input::Event(event) => events.push(event),
            #[cfg(unix)]
            Input::Suspend => terminal.suspend()?,
            Input::End => terminal.quit(),
            Input::Study(_) | Input::Notice(_) | Input::Done => {}
        }
    }
    Ok(events)
}
