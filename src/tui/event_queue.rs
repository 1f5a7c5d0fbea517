//! Keeps events in their order while the open view is busy on another thread.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossterm::event::{Event, MouseButton, MouseEventKind};

use super::app::App;
use super::drawing::canvas::Target;
use super::effect::Effect;
use super::input::action::{Action, CommitFilter};
use super::navigation::BackgroundJob;
use super::popups::PromptPurpose;

/// How long a frame waits for a view. What is not ready by then is drawn in a later frame.
pub const FRAME_BUDGET: Duration = Duration::from_millis(9);

/// The keys, clicks and pastes that the app has not handled yet, oldest first.
#[derive(Default)]
pub struct EventQueue {
    events: VecDeque<Event>,
}

impl EventQueue {
    /// Queues an event, unless it is of a kind that the explorer ignores.
    pub fn add(&mut self, event: Event) {
        let is_relevant = match &event {
            Event::Mouse(mouse) => {
                !matches!(mouse.kind, MouseEventKind::Moved | MouseEventKind::Up(_))
            }
            Event::Key(key) => !key.is_release(),
            Event::Paste(_) => true,
            _ => false,
        };
        if is_relevant {
            self.events.push_back(event);
        }
    }

    /// Hands events to the app until one has an effect, none is left, or the view is still busy at
    /// `deadline`.
    ///
    /// An event that acts on the view waits until the view is up to date, so that a key does the
    /// same however fast it is typed. Any other event is handled at once, so that the user can
    /// always leave a slow view. When the queue is empty, the view is updated for the next frame.
    pub fn process<'a>(
        &mut self,
        app: &mut App<'a>,
        spawn_job: &dyn Fn(BackgroundJob<'a>),
        deadline: Instant,
    ) -> Option<Effect> {
        loop {
            if self.events.front().is_none_or(|event| needs_view(app, event)) {
                let navigation = &mut app.navigation;
                let async_view = &mut navigation.location.async_view;
                if !async_view.catch_up(&navigation.context, spawn_job, deadline) {
                    return self.can_quit_at_once(app).then_some(Effect::Quit);
                }
            }
            if let Some(effect) = app.handle(&self.events.pop_front()?) {
                return Some(effect);
            }
        }
    }

    /// Whether the user has asked to quit, with only moves of the cursor queued before that.
    fn can_quit_at_once(&self, app: &App<'_>) -> bool {
        if app.prompt.is_some() {
            return false;
        }
        for event in &self.events {
            match action_of(app, event) {
                Some(
                    Action::Move(_) | Action::Across(_) | Action::Commit(..) | Action::Pane(_),
                ) => {}
                action => return action == Some(Action::Quit),
            }
        }
        false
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

/// Whether handling the event may call `AsyncView::view`. An action that is not listed here waits
/// for the view, which is always safe.
fn needs_view(app: &App<'_>, event: &Event) -> bool {
    use Action::{
        Back, Commit, GoTo, Help, Ignore, Mouse, Project, Published, Quit, Ratio, Show, Suite,
        Suspend, Technique, View,
    };
    if let Some(prompt) = &app.prompt {
        return prompt.purpose == PromptPurpose::Filter;
    }
    if app.popup.is_some() {
        return false;
    }
    match action_of(app, event) {
        // A view that was never seen has no step of its own to undo.
        Some(Back) => app.navigation.location.async_view.was_seen(),
        Some(Show(_) | View(_) | Commit(CommitFilter::Each, _) | GoTo) => false,
        Some(Project | Suite | Technique | Ratio | Published | Ignore) => false,
        Some(Help | Mouse | Suspend | Quit) => false,
        _ => true,
    }
}
