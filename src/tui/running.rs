//! The explorer's loop: it reads, waits for input, and draws.

use std::path::Path;
use std::thread::{self, JoinHandle, Scope};
use std::time::Instant;

use anyhow::Result;

use super::app::{App, SavedApp};
use super::editor::{self, FileFinder};
use super::effect::Effect;
use super::event_queue::{EventQueue, FRAME_BUDGET};
use super::input::action::Action;
use super::navigation::{AddressOption, BackgroundJob, Place};
use super::opening::{self, Opening, QuickOpening};
use super::popups::FileToSave;
use super::terminal::{Input, Terminal, Waker};
use super::{LaunchOptions, Step, StudyWatcher, Talk, file_watch, frame};
use crate::output;
use crate::report::{self, Analysis, Link, Narrowed, Query, Screen, SourcePlace};
use crate::study::Study;
use crate::text;

/// A function that adds a step with that caption to the user's talk file. It returns the file's name,
/// and all its steps.
pub type StepAdder<'f> =
    &'f dyn for<'a> Fn(&str, &[AddressOption], &'a Analysis<'a>) -> Result<(String, Vec<Step>)>;

/// All that lasts from one reading of the study to the next.
struct EventLoop<'f> {
    terminal: Terminal,
    queue: EventQueue,
    /// The threads that are saving files.
    savers: Vec<JoinHandle<()>>,
    add_step: StepAdder<'f>,
    find_file: FileFinder<'f>,
    /// The place whose file the user has last been told differs from the study's.
    warned_of: Option<SourcePlace>,
}

/// Runs the explorer on what `load` gives, and until then on `quick`. `ask` gives the query that its views start from. Quitting
/// ends the process, so as not to wait for work that nobody will see.
pub fn run(
    load: impl FnOnce() -> Result<Opening> + Send,
    quick: Option<QuickOpening>,
    ask: impl for<'a> Fn(&'a Analysis<'a>) -> Query<'a>,
    options: LaunchOptions,
    watch: Option<StudyWatcher>,
    add_step: StepAdder<'_>,
    find_file: FileFinder<'_>,
) -> Result<()> {
    let (mut terminal, mut queue) = (Terminal::open(options.mouse)?, EventQueue::default());
    let (mut study, mut start) = if let Some(quick) = quick {
        let (Opening { study, place, talk }, mut saved) =
            opening::read_behind_summary(load, &quick, &ask, options, &mut terminal, &mut queue)?;
        if file_watch::has_only_grown(&quick.summary.study, &study) {
            saved.talk = talk.in_state(saved.talk.state);
            (study, Start::Resume(saved.into()))
        } else {
            (study, Start::Anew(place.into(), talk.into(), saved.options))
        }
    } else {
        let Opening { study, place, talk } =
            opening::read(load, &options, &mut terminal, &mut queue)?;
        (study, Start::Anew(place.into(), talk.into(), options))
    };
    if let Some(watch) = watch {
        file_watch::watch(watch, terminal.sender.clone());
    }
    let mut event_loop =
        EventLoop { terminal, queue, savers: Vec::new(), add_step, find_file, warned_of: None };
    let mut notice = None;
    loop {
        let (newer, saved);
        {
            let analysis = Analysis::new(&study, Narrowed::default())?;
            let mut app = match start {
                Start::Anew(place, talk, options) => {
                    App::new(&ask(&analysis), &place, *talk, options)
                }
                Start::Resume(saved) => saved.restore(&ask(&analysis)),
            };
            app.notice = notice;
            newer = thread::scope(|scope| event_loop.show(scope, &mut app))?;
            saved = app.save();
        }
        if file_watch::has_only_grown(&study, &newer) {
            (start, notice) = (Start::Resume(saved.into()), Some(file_watch::news(&study, &newer)));
        } else {
            let has_commits = newer.projects.iter().any(|project| !project.is_of_releases());
            let screen = if has_commits { Screen::Overview } else { Screen::Fragility };
            let link = Link { route: screen.views()[0].route, ..Link::default() };
            let place = Place { link, ..Place::default() };
            start = Start::Anew(place.into(), Box::default(), saved.options);
            notice = Some("The file now holds another study.".into());
        }
        study = newer;
    }
}

/// How the explorer starts on a reading of the study.
enum Start {
    Anew(Box<Place>, Box<Talk>, LaunchOptions),
    Resume(Box<SavedApp>),
}

impl EventLoop<'_> {
    /// Runs the explorer on one study. Returns a newer study once there is one and no dialogue is open.
    fn show<'scope, 'a: 'scope>(
        &mut self,
        scope: &'scope Scope<'scope, '_>,
        app: &mut App<'a>,
    ) -> Result<Study> {
        let waker = self.terminal.sender.clone();
        let spawn_job = |job: BackgroundJob<'a>| {
            let waker = Waker(waker.clone());
            scope.spawn(move || (job(), waker).0);
        };
        let mut newer = None;
        loop {
            let deadline = Instant::now() + FRAME_BUDGET;
            while let Some(effect) = self.queue.process(app, &spawn_job, deadline) {
                self.carry_out(effect, app)?;
            }
            self.terminal.draw(|buffer| frame::draw(app, buffer))?;
            let async_view = &app.navigation.location.async_view;
            let can_reload = async_view.is_ready() && app.popup.is_none() && app.prompt.is_none();
            if can_reload && let Some(study) = newer.take() {
                return Ok(study);
            }
            // A view that comes back out of date is drawn first, so that a held key shows progress.
            let is_due = async_view.is_ready() && async_view.needs_update;
            for input in if is_due { self.terminal.queued_inputs() } else { self.terminal.inputs() }
            {
                match input {
                    Input::Event(event) => self.queue.add(event),
                    Input::Study(study) => newer = Some(study),
                    Input::Notice(notice) => app.notice = Some(notice),
                    #[cfg(unix)]
                    Input::Suspend => self.terminal.suspend()?,
                    Input::End => self.quit(),
                    Input::Done => {}
                }
            }
        }
    }

    fn carry_out(&mut self, effect: Effect, app: &mut App<'_>) -> Result<()> {
        match effect {
            Effect::Quit => self.quit(),
            Effect::Suspend => self.terminal.suspend()?,
            Effect::Copy(text) => self.terminal.copy(&text)?,
            Effect::Mouse(is_on) => self.terminal.set_mouse(is_on)?,
            Effect::Edit(place) => app.notice = self.edit(place, app)?,
            Effect::Save(file) => {
                let sender = self.terminal.sender.clone();
                self.savers.push(thread::spawn(move || {
                    let _ = sender.send(Input::Notice(save(&file)));
                }));
            }
            Effect::AddToTalk { caption, address } => {
                let added = (self.add_step)(&caption, &address, app.navigation.context.analysis);
                app.notice = Some(match added {
                    Ok((file, steps)) => {
                        let count = text::count(steps.len(), "step");
                        let key = app.options.settings.keys.first(Action::Talk);
                        app.talk.replace_steps(steps);
                        format!(
                            "Your talk has {count}. {key} gives it, as does: rtscope present {file}"
                        )
                    }
                    Err(error) => format!("Not added: {error:#}"),
                });
            }
        }
        Ok(())
    }

    /// Opens the place in the user's editor, and returns what there is to say of that. A file that is
    /// not the revision's is opened only when the user asks a second time.
    fn edit(&mut self, place: SourcePlace, app: &App<'_>) -> Result<Option<String>> {
        let (project, name) = (app.navigation.context.project(), report::file_name(&place.path));
        let file = match (self.find_file)(project, &place) {
            Ok(file) => file,
            Err(error) => return Ok(Some(format!("Cannot open {name}: {error:#}."))),
        };
        let mut command = match editor::command(&file.path, place.line) {
            Ok(command) => command,
            Err(error) => return Ok(Some(format!("{error:#}"))),
        };
        if !file.is_unchanged && self.warned_of.take().as_ref() != Some(&place) {
            let id = project.revisions[place.position].short_id();
            let key = app.options.settings.keys.first(Action::Edit);
            let warning =
                format!("The clone's file is not that of {id}. {key} again opens it anyway.");
            self.warned_of = Some(place);
            return Ok(Some(warning));
        }
        let program = command.get_program().to_string_lossy().into_owned();
        Ok(match self.terminal.lend(&mut command)? {
            Ok(status) if status.success() => None,
            Ok(status) => Some(format!("{program} ended with {status}.")),
            Err(error) => Some(format!("Cannot start {program}: {error}.")),
        })
    }

    /// Ends the process, once every file that is being saved is whole.
    fn quit(&mut self) -> ! {
        for saver in self.savers.drain(..) {
            let _ = saver.join();
        }
        self.terminal.quit()
    }
}

/// Saves the file in the current folder, and returns a sentence that says how that went.
fn save(file: &FileToSave) -> String {
    let write = |bytes: Vec<u8>| {
        output::write_under_free_name(Path::new("."), &file.stem, file.extension(), &bytes)
    };
    match file.bytes().and_then(write) {
        Ok(name) => format!("Saved {name} in the current folder."),
        Err(error) => format!("Cannot save in the current folder: {error:#}"),
    }
}
