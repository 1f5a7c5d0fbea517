//! Takes events in their order, and lets none wait for a screen that it has no need of.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossterm::event::{Event, MouseButton, MouseEventKind};

use super::action::{Action, Stop};
use super::app::{App, Effect};
use super::canvas::Target;
use super::popups::Purpose;
use super::stage::Errand;

/// What is not ready by then is left to a later frame.
pub const PATIENCE: Duration = Duration::from_millis(9);

#[derive(Default)]
pub struct Agenda(VecDeque<Event>);

impl Agenda {
    pub fn add(&mut self, event: Event) {
        match event {
            Event::Mouse(mouse)
                if matches!(mouse.kind, MouseEventKind::Moved | MouseEventKind::Up(_)) => {}
            Event::Key(key) if key.is_release() => {}
            Event::Key(_) | Event::Mouse(_) | Event::Paste(_) => self.0.push_back(event),
            _ => {}
        }
    }

    /// Goes on until there is an effect, nothing is left, or the screen is not back by `deadline`.
    pub fn work_off<'a>(
        &mut self,
        app: &mut App<'a>,
        launch: &dyn Fn(Errand<'a>),
        deadline: Instant,
    ) -> Option<Effect> {
        loop {
            let is_free = self.0.front().is_some_and(|event| !needs_screen(app, event));
            let navigation = &mut app.navigation;
            if !is_free && !navigation.place.stage.catch_up(&navigation.choice, launch, deadline) {
                return self.is_given_up(app).then_some(Effect::Quit);
            }
            if let Some(effect) = app.handle(&self.0.pop_front()?) {
                return Some(effect);
            }
        }
    }

    /// Whether the user quits, after nothing that would outlast that.
    fn is_given_up(&self, app: &App<'_>) -> bool {
        let mut actions = self.0.iter().map(|event| action_of(app, event));
        let is_motion = |action: &Option<Action>| {
            matches!(
                action,
                Some(Action::Move(_) | Action::Across(_) | Action::Commit(..) | Action::Pane(_))
            )
        };
        app.prompt.is_none()
            && actions.find(|action| !is_motion(action)) == Some(Some(Action::Quit))
    }
}

fn action_of(app: &App<'_>, event: &Event) -> Option<Action> {
    match event {
        Event::Key(key) => app.settings.keys.action(key),
        Event::Mouse(mouse) if mouse.kind == MouseEventKind::Down(MouseButton::Left) => {
            match app.targets.at(mouse.column, mouse.row)? {
                Target::Action(action) => Some(action),
                _ => None,
            }
        }
        _ => None,
    }
}

fn needs_screen(app: &App<'_>, event: &Event) -> bool {
    use Action::{
        Back, Commit, GoTo, Help, Ignore, Mouse, Project, Published, Quit, Ratio, Show, Suite,
        Suspend, Technique, View,
    };
    match (&app.prompt, &app.popup, action_of(app, event)) {
        (Some(prompt), ..) => prompt.purpose == Purpose::Filter,
        (_, Some(_), _) => false,
        // A screen that was never seen has no step of its own to undo.
        (.., Some(Back)) => app.navigation.place.stage.is_seen(),
        (.., Some(Show(_) | View(_) | Commit(Stop::Each, _) | GoTo | Help | Ignore | Mouse)) => {
            false
        }
        (.., Some(Project | Suite | Technique | Ratio | Published | Suspend | Quit)) => false,
        _ => true,
    }
}
