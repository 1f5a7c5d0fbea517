//! Keeps events in their order while the open view is busy on another thread.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossterm::event::{Event, MouseButton, MouseEventKind};

use super::app::App;
use super::drawing::canvas::Target;
use super::effect::Effect;
use super::input::action::{Action, CommitFilter};
use super::navigation::BackgroundJob;
use super::popups::{ExportPopup, Popup, PromptPurpose};

/// How long a frame waits for a view. What is not ready by then is drawn in a later frame.
pub const FRAME_BUDGET: Duration = Duration::from_millis(9);

/// The keys, clicks and pastes that the app has not handled yet, oldest first.
#[derive(Default)]
pub struct EventQueue {
    events: VecDeque<Event>,
    /// Whether the app shows only a summary, so that an event that needs more must wait.
    pub has_only_summary: bool,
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
            for job in app.jobs.drain(..) {
                spawn_job(job);
            }
            let is_held = self.waits_for_study(app);
            if is_held || self.events.front().is_none_or(|event| needs_view(app, event)) {
                let navigation = &mut app.navigation;
                let async_view = &mut navigation.location.async_view;
                if !async_view.catch_up(&mut navigation.context, spawn_job, deadline) {
                    return self.can_quit_at_once(app).then_some(Effect::Quit);
                }
                if let Some(content) = async_view.take_export() {
                    app.popup = Some(Popup::Export(Box::new(ExportPopup::new(content))));
                }
            }
            if is_held {
                return self.has_quit_after_screens(app).then_some(Effect::Quit);
            }
            if self.events.front().is_some_and(|event| needs_matches(app, event)) {
                return None;
            }
            if let Some(effect) = app.handle(&self.events.pop_front()?) {
                return Some(effect);
            }
        }
    }

    /// Whether the next event cannot be handled before the whole study is read.
    pub fn waits_for_study(&self, app: &App<'_>) -> bool {
        self.has_only_summary
            && self.events.front().is_some_and(|event| !needs_only_counts(app, event))
    }

    /// Whether the user has asked to quit, having only chosen screens before.
    fn has_quit_after_screens(&self, app: &App<'_>) -> bool {
        let mut actions = self.events.iter().map(|event| action_of(app, event));
        let first = actions
            .find(|it| !matches!(it, Some(Action::Show(_) | Action::View(_) | Action::Pane(_))));
        first == Some(Some(Action::Quit))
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
        Event::Key(key) => app.action_of(key),
        Event::Mouse(mouse) if mouse.kind == MouseEventKind::Down(MouseButton::Left) => {
            match app.targets.at(mouse.column, mouse.row)? {
                Target::Action(action) => Some(action),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether the event keeps to the views that need only counts, and asks nothing else of them.
fn needs_only_counts(app: &App<'_>, event: &Event) -> bool {
    use Action::{Across, Chart, Help, Move, Pane, Quit, Ratio, Suspend, Technique, View};
    // The only popup that these actions open is the help.
    if app.popup.is_some() {
        return true;
    }
    match action_of(app, event) {
        Some(Move(_) | Across(_) | Chart | Ratio | Technique | Help | Suspend | Quit) => true,
        Some(View(direction) | Pane(direction)) => {
            let location = &app.navigation.location;
            let views = location.screen.views();
            let next = direction.cycle(location.tab.unwrap_or(0), views.len());
            views[next].route.page().is_some_and(|spec| spec.needs_only_counts)
        }
        _ => false,
    }
}

/// Whether the event acts on the finder's matches, and those are not there yet.
fn needs_matches(app: &App<'_>, event: &Event) -> bool {
    let uses_matches = matches!(action_of(app, event), Some(Action::Open | Action::Move(_)));
    uses_matches && app.popup.as_ref().is_some_and(Popup::is_busy)
}

/// Whether handling the event may call `AsyncView::view`. An action that is not listed here waits
/// for the view, which is always safe.
fn needs_view(app: &App<'_>, event: &Event) -> bool {
    use Action::{
        Back, Commit, Export, Filter, Find, GoTo, Help, Ignore, Mouse, Move, Project, Published,
        Quit, Range, Ratio, Scope, Show, Sort, Suite, Suspend, Talk, Technique, View,
    };
    let action = action_of(app, event);
    if let Some(prompt) = &app.prompt {
        return prompt.purpose == PromptPurpose::Filter && matches!(action, Some(Move(_)));
    }
    if app.popup.is_some() || action.is_some_and(|action| app.step_of(action).is_some()) {
        return false;
    }
    match action {
        // A view that was never seen has no step of its own to undo.
        Some(Back) => app.navigation.location.async_view.was_seen(),
        Some(Show(_) | View(_) | Commit(CommitFilter::Each, _) | GoTo | Find | Talk) => false,
        Some(Project | Suite | Technique | Ratio | Published | Ignore | Scope | Range) => false,
        Some(Sort | Filter | Export) => false,
        Some(Help | Mouse | Suspend | Quit) => false,
        _ => true,
    }
}
