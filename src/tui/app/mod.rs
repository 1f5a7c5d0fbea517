//! The explorer's state, and how events change it.

mod pointer;
mod prompts;

use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyEvent};

use super::drawing::canvas::Targets;
use super::effect::Effect;
use super::input::action::{Action, CommitFilter, Direction, Motion};
use super::input::keys;
use super::launch_options::LaunchOptions;
use super::navigation::{BackgroundJob, Navigation, Place, SavedNavigation, ViewRequest};
use super::popups::{
    CausesPopup, Finder, Note, Popup, PopupResponse, Prompt, PromptEdit, PromptPurpose, ScopePopup,
    help,
};
use super::talk::Talk;
use super::views::ViewResponse;
use crate::measure::Ratio;
use crate::report::{Detail, Link, Query, of_ratio, pages};
use crate::study::Position;
use crate::text;

/// The whole state of the explorer for one reading of a study.
pub struct App<'a> {
    pub navigation: Navigation<'a>,
    pub popup: Option<Popup>,
    pub prompt: Option<Prompt>,
    /// A message that is shown in the footer until the next key.
    pub notice: Option<String>,
    pub talk: Talk,
    pub options: LaunchOptions,
    /// What the mouse can hit, as last drawn.
    pub targets: Targets,
    /// The work that the event queue is to start on other threads.
    pub jobs: Vec<BackgroundJob<'a>>,
    /// Whether a key waits for the study to be read.
    pub waits_for_study: bool,
    /// The job that prepares the next commit holds a copy of this while it runs.
    preparing: Arc<()>,
}

/// An [`App`] that borrows nothing from the study, and so outlives a reload.
pub struct SavedApp {
    navigation: SavedNavigation,
    pub talk: Talk,
    pub options: LaunchOptions,
}

impl SavedApp {
    /// Shows a newer study in the same way, at the same location.
    pub fn restore<'a>(self, query: &Query<'a>) -> App<'a> {
        App::at(self.navigation.restore(query), self.talk, self.options)
    }
}

impl<'a> App<'a> {
    /// Opens at the place or, if the talk is to be given at once, at its first step.
    pub fn new(query: &Query<'a>, place: &Place, talk: Talk, options: LaunchOptions) -> Self {
        let mut app = Self::at(Navigation::new(query, place), talk, options);
        if app.talk.is_presenting() {
            app.show_step();
        }
        app
    }

    fn at(navigation: Navigation<'a>, talk: Talk, options: LaunchOptions) -> Self {
        Self {
            navigation,
            popup: None,
            prompt: None,
            notice: None,
            talk,
            options,
            targets: Targets::default(),
            jobs: Vec::new(),
            waits_for_study: false,
            preparing: Arc::default(),
        }
    }

    pub fn save(self) -> SavedApp {
        SavedApp { navigation: self.navigation.save(), talk: self.talk, options: self.options }
    }

    /// Applies one event. Only the event queue may call this, because most events need the view to
    /// be ready.
    pub fn handle(&mut self, event: &Event) -> Option<Effect> {
        let effect = match event {
            Event::Key(key) => self.press_key(key),
            Event::Mouse(mouse) if self.prompt.is_none() => self.use_mouse(mouse),
            Event::Paste(pasted) => {
                self.active_prompt()?.paste(pasted.lines().next()?);
                self.use_typed_text();
                None
            }
            _ => return None,
        };
        self.navigation.context.keep_focus_in_scope();
        self.navigation.location.async_view.needs_update = true;
        effect
    }

    fn press_key(&mut self, key: &KeyEvent) -> Option<Effect> {
        self.notice = None;
        match self.active_prompt().map(|prompt| prompt.edit(key)) {
            Some(PromptEdit::ChangedText) => {
                self.use_typed_text();
                None
            }
            Some(PromptEdit::KeptText) => None,
            Some(PromptEdit::NotAnEdit) | None => self.act(self.action_of(key)?),
        }
    }

    /// Returns what the key asks for now. Typing into a prompt asks for no action.
    pub fn action_of(&self, key: &KeyEvent) -> Option<Action> {
        let is_typing = self.prompt.is_some() || matches!(self.popup, Some(Popup::Finder(_)));
        let has_switches = matches!(self.popup, Some(Popup::Causes(_) | Popup::Scope(_)));
        let is_space = keys::typed(key) == Some(' ');
        match key.code {
            _ if is_typing && Prompt::is_edit(key) => None,
            KeyCode::Enter if is_typing => Some(Action::Open),
            KeyCode::Esc if is_typing => Some(Action::Back),
            _ if is_space && has_switches => Some(Action::Open),
            _ if is_space && self.talk.is_presenting() => Some(Action::Across(Direction::Forward)),
            _ => self.options.settings.keys.action(key),
        }
    }

    /// Returns the way in which the action steps through the talk, if it does so now.
    pub fn step_of(&self, action: Action) -> Option<Direction> {
        match action {
            // A presenter's remote control sends PgUp and PgDn.
            Action::Across(direction) | Action::Move(Motion::Page(direction)) => {
                self.talk.is_presenting().then_some(direction)
            }
            _ => None,
        }
    }

    /// Sends an action to whatever has the keys: the prompt, a popup, the talk, or else the view.
    fn act(&mut self, action: Action) -> Option<Effect> {
        self.targets.forget_content();
        match action {
            Action::Suspend => Some(Effect::Suspend),
            Action::Quit => Some(Effect::Quit),
            _ if self.prompt.is_some() => self.act_in_prompt(action),
            _ if self.popup.is_some() => self.act_in_popup(action),
            _ => self.act_in_talk(action),
        }
    }

    fn act_in_popup(&mut self, action: Action) -> Option<Effect> {
        match self.popup.as_mut()?.act(action, &mut self.navigation.context) {
            PopupResponse::Stay => {}
            PopupResponse::Close => self.close_popup(),
            PopupResponse::Say(notice) => self.say(&notice),
            PopupResponse::AskForRange(project) => self.ask_for_range(project),
            PopupResponse::Follow(link) => {
                self.close_popup();
                self.navigation.find(&link);
            }
            PopupResponse::Save(file) => {
                self.close_popup();
                self.say(&format!("Saving {}.{}…", file.stem, file.extension()));
                return Some(Effect::Save(file));
            }
        }
        None
    }

    /// The finder's list can take longer than a frame to free, so another thread does that.
    fn close_popup(&mut self) {
        let popup = self.popup.take();
        self.jobs.push(Box::new(move || drop(popup)));
    }

    /// Handles the actions that move within the talk. Any action that changes the view leaves it.
    fn act_in_talk(&mut self, action: Action) -> Option<Effect> {
        if let Some(direction) = self.step_of(action) {
            if self.talk.step(direction) {
                self.show_step();
            } else if direction == Direction::Forward {
                self.say("That was the last step. Esc leaves the talk, and q quits.");
            }
            return None;
        }
        match action {
            Action::Talk => self.show_step(),
            Action::Back if self.talk.is_presenting() => self.talk.leave(),
            Action::Help | Action::Explain if self.talk.is_presenting() => {
                return self.act_in_view(action);
            }
            _ => {
                self.talk.leave();
                return self.act_in_view(action);
            }
        }
        None
    }

    /// Shows the talk's current step as it was written, whatever has been explored since.
    fn show_step(&mut self) {
        let Some(place) = self.talk.resume(&self.navigation.context.scope) else {
            self.say("This study has no talk. `rtscope present` gives one on the sample.");
            return;
        };
        self.navigation = Navigation::new(&self.navigation.context, &place);
        self.jobs.push(self.talk.caption_job(&self.navigation.context));
    }

    /// Goes one link back. From a view that the talk has left, the way back leads to its step.
    fn go_back(&mut self) {
        if self.talk.is_paused() && self.navigation.trail.len() <= 1 {
            self.show_step();
        } else {
            self.navigation.back();
        }
    }

    /// Returns the reason why the study or the view does not allow the action, if there is one.
    fn refusal(&self, action: Action) -> Option<&'static str> {
        let context = &self.navigation.context;
        let has_commits = context.analysis.projects_of_commits().next().is_some();
        let is_about_one_suite = || {
            let detail = self.navigation.location.async_view.detail();
            matches!(detail, Detail::ReleaseFilter(slice) if slice.is_opened)
        };
        match action {
            Action::Show(screen) if screen.views()[0].route.needs_commits() && !has_commits => {
                Some("This study holds only releases. `rtscope collect REPO` adds commits.")
            }
            Action::Commit(..) | Action::GoTo | Action::LeaveOut
                if context.project().is_of_releases() =>
            {
                Some("This project has releases, and no commits.")
            }
            Action::Project | Action::Suite if is_about_one_suite() => {
                Some("This page is about one suite; Esc leads back to the choice.")
            }
            Action::Suite if context.project_analysis().suites.len() == 1 => {
                Some("This project has one suite.")
            }
            _ => None,
        }
    }

    /// Handles the actions that mean the same in every view, and passes the others on to the view.
    fn act_in_view(&mut self, action: Action) -> Option<Effect> {
        if let Some(reason) = self.refusal(action) {
            self.say(reason);
            return None;
        }
        let navigation = &mut self.navigation;
        let async_view = &mut navigation.location.async_view;
        let context = &mut navigation.context;
        match action {
            Action::Show(screen) => navigation.show(screen),
            Action::View(direction) => navigation.next_tab(direction),
            Action::Commit(filter, direction) => self.step_to_commit(filter, direction),
            Action::Project => match context.next_project(navigation.location.route) {
                Some(project) => context.adopt(&Link { project: Some(project), ..Link::default() }),
                None => self.say("This view has one project."),
            },
            Action::Suite => context.next_suite(),
            Action::Technique => context.next_technique(),
            Action::Ratio => {
                context.next_ratio(navigation.location.route);
                self.notice =
                    Some(format!("Ratios are now the {}.", of_ratio(context.ratio()).heading));
            }
            Action::Published => self.toggle_published(),
            Action::GoTo => self.ask(PromptPurpose::GoTo, "Go to position, id or subject: "),
            Action::Filter => self.ask(PromptPurpose::Filter, "Filter: "),
            Action::AddToTalk => {
                self.ask(PromptPurpose::Caption, "Caption for your talk (may be empty): ");
            }
            Action::Sort => async_view.request(ViewRequest::Sort(None)),
            Action::Find => {
                self.popup = Some(Popup::Finder(Box::new(Finder::new(navigation.location.route))));
                self.use_typed_text();
            }
            Action::Scope => self.popup = Some(Popup::Scope(ScopePopup::new(context))),
            Action::Range => {
                let project = context.focus.project;
                self.ask_for_range(project);
            }
            Action::LeaveOut => self.toggle_commit(),
            Action::Ignore => self.popup = Some(Popup::Causes(CausesPopup::default())),
            Action::Help => {
                self.popup = Some(Popup::Note(help(&self.options.settings.keys, context.analysis)))
            }
            Action::Explain => {
                let explanation = async_view.view().explanation(context);
                self.popup = Some(Popup::Note(Note::new("What this is", explanation)));
            }
            Action::Export => async_view.request(ViewRequest::Export),
            Action::Edit => match async_view.view().place_under_cursor() {
                Some(place) => return Some(Effect::Edit(place)),
                None => {
                    self.say("That needs a change, a call or a line of a diff in the Why pane.")
                }
            },
            Action::Copy => return Some(self.copy_view()),
            Action::Share => return self.copy_command(),
            Action::Mouse => return Some(self.toggle_mouse()),
            Action::Back if !async_view.was_seen() => self.go_back(),
            _ => match async_view.view().act(action, context) {
                ViewResponse::Done => {}
                ViewResponse::Follow(link) => navigation.follow(&link),
                ViewResponse::Leave => self.go_back(),
                ViewResponse::NextView(direction) => navigation.next_tab(direction),
                ViewResponse::Say(notice) => self.say(notice),
            },
        }
        None
    }

    fn ask(&mut self, purpose: PromptPurpose, label: &str) {
        self.prompt = Some(Prompt::new(purpose, label.into()));
        self.use_typed_text();
    }

    /// Leaves the commit under the cursor out of every sum, or counts it again.
    fn toggle_commit(&mut self) {
        let context = &mut self.navigation.context;
        let view = self.navigation.location.async_view.view();
        let Some(position) = view.commit_under_cursor(context) else {
            self.say("That needs a commit under the cursor.");
            return;
        };
        let (project, mut is_left_out) = (context.focus.project, false);
        context.scope.change_commits(project, |commits| {
            is_left_out = !commits.left_out.remove(&position) && commits.left_out.insert(position);
        });
        let state = if is_left_out { "is left out of every sum" } else { "is no longer left out" };
        self.say(&format!("Commit {} {state}.", position.number()));
    }

    fn copy_view(&mut self) -> Effect {
        let copied = self.navigation.location.async_view.view().text();
        self.say(&format!("Copied {}.", text::count(copied.lines().count(), "line")));
        Effect::Copy(copied)
    }

    /// Copies the shell command that opens the explorer at the current location.
    fn copy_command(&mut self) -> Option<Effect> {
        let mut words = self.options.command.clone();
        for option in self.navigation.address() {
            words.push(format!("--{}", option.name));
            words.extend(option.value);
        }
        let words: Vec<_> = words.iter().map(|word| text::printable(word)).collect();
        let command = shlex::try_join(words.iter().map(|word| &**word)).ok()?;
        self.say(&format!("Copied: {command}"));
        Some(Effect::Copy(command))
    }

    fn toggle_mouse(&mut self) -> Effect {
        self.options.mouse = !self.options.mouse;
        if self.options.mouse {
            self.say("The mouse is on.");
        } else {
            self.say("The mouse is off, so that text can be selected.");
        }
        Effect::Mouse(self.options.mouse)
    }

    fn say(&mut self, notice: &str) {
        self.notice = Some(notice.into());
    }

    /// Shows or hides the published figures. From a view that the paper has no table for, this leads
    /// to the screen's first view that it has one for, or else to the ratios.
    fn toggle_published(&mut self) {
        let navigation = &mut self.navigation;
        if !navigation.context.shows_published {
            // The paper has figures for its own ratio only.
            navigation.context.chosen_ratio.take_if(|ratio| *ratio != Ratio::Paper);
        }
        if navigation.location.route.page().is_some_and(|spec| spec.paper.is_some()) {
            navigation.context.shows_published = !navigation.context.shows_published;
        } else {
            navigation.context.shows_published = true;
            let views = navigation.location.screen.views();
            let mut specs = views.iter().filter_map(|view| view.route.page());
            let published = specs.find(|spec| spec.paper.is_some());
            navigation.follow(&published.unwrap_or(&pages::dini::RATIOS).link());
        }
    }

    fn step_to_commit(&mut self, filter: CommitFilter, direction: Direction) {
        let context = &self.navigation.context;
        // From another view, the first press only shows the current commit.
        let position = if filter == CommitFilter::Each && !self.navigation.is_at_commit() {
            Some(context.position())
        } else {
            context.next_commit(filter, direction)
        };
        if let Some(position) = position {
            self.show_commit(position);
            self.prepare_commit_after(direction);
            return;
        }
        match filter {
            CommitFilter::Each => {}
            CommitFilter::Selecting => self.say("No further commit selects a test."),
            CommitFilter::TechniquesDisagree => {
                self.say("The techniques agree at every further commit.")
            }
            CommitFilter::SuitesDisagree => {
                self.say("At every further commit, all suites select or none does.")
            }
        }
    }

    /// Whoever steps to a commit is likely to step on, so the next one's selection is made meanwhile.
    /// One such job runs at a time, however fast the keys come.
    fn prepare_commit_after(&mut self, direction: Direction) {
        let context = &self.navigation.context;
        let Some(next) = context.next_commit(CommitFilter::Each, direction) else { return };
        if Arc::strong_count(&self.preparing) == 1 {
            let (analysis, focus, ignored) =
                (context.analysis, context.focus, context.ignored.clone());
            let held = Arc::clone(&self.preparing);
            self.jobs.push(Box::new(move || {
                analysis.selection(focus.project, focus.suite, next, &ignored);
                drop(held);
            }));
        }
    }

    fn show_commit(&mut self, position: Position) {
        if self.navigation.is_at_commit() {
            self.navigation.context.go_to(position);
        } else {
            self.navigation.follow(&Link::commit(position));
        }
    }
}
