//! The explorer's state, and how events change it.

use crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};

use super::context::ViewContext;
use super::drawing::canvas::{Target, Targets};
use super::effect::Effect;
use super::input::action::{Action, CommitFilter, Direction, Motion};
use super::input::keys;
use super::launch_options::LaunchOptions;
use super::navigation::{Navigation, SavedNavigation};
use super::popups::{
    CausesPopup, ExportPopup, Note, Popup, PopupResponse, Prompt, PromptEdit, PromptPurpose, help,
};
use super::settings::Settings;
use super::views::ViewResponse;
use crate::measure::Ratio;
use crate::report::{Detail, Link, Query, Screen, of_ratio, pages};
use crate::study::Position;
use crate::text;

/// The whole state of the explorer for one reading of a study.
pub struct App<'a> {
    pub navigation: Navigation<'a>,
    pub popup: Option<Popup>,
    pub prompt: Option<Prompt>,
    /// A message that is shown in the footer until the next key.
    pub notice: Option<String>,
    pub origin: String,
    pub settings: Settings,
    pub colour: bool,
    pub ascii: bool,
    /// What the mouse can hit, as last drawn.
    pub targets: Targets,
    command: Vec<String>,
    mouse: bool,
}

/// A use of the mouse that the explorer responds to.
enum Gesture {
    Click(Target),
    /// A turn of the wheel, with what lies under the pointer.
    Scroll(Direction, Option<Target>),
}

impl<'a> App<'a> {
    pub fn new(query: Query<'a>, launch_options: LaunchOptions) -> Self {
        Self::at(Navigation::new(ViewContext::new(query), &launch_options.link), launch_options)
    }

    /// Returns what is needed to show a newer study in the same way, at the same location.
    pub fn close(self) -> (SavedNavigation, LaunchOptions) {
        let Self { navigation, origin, command, settings, mouse, ascii, colour, .. } = self;
        let launch_options = LaunchOptions {
            origin,
            command,
            link: Link::default(),
            settings,
            mouse,
            ascii,
            colour,
        };
        (navigation.save(), launch_options)
    }

    pub fn at(navigation: Navigation<'a>, launch_options: LaunchOptions) -> Self {
        let LaunchOptions { origin, command, settings, mouse, ascii, colour, .. } = launch_options;
        let targets = Targets::default();
        Self {
            navigation,
            popup: None,
            prompt: None,
            notice: None,
            origin,
            settings,
            colour,
            ascii,
            targets,
            command,
            mouse,
        }
    }

    /// Applies one event. Only the event queue may call this, because most events need the view to
    /// be ready.
    pub fn handle(&mut self, event: &Event) -> Option<Effect> {
        let effect = match event {
            Event::Key(key) => self.press_key(key),
            Event::Mouse(mouse) if self.prompt.is_none() => match self.gesture_of(mouse)? {
                Gesture::Click(target) => self.click(target),
                Gesture::Scroll(direction, target) => self.scroll(direction, target),
            },
            Event::Paste(pasted) => {
                self.prompt.as_mut()?.paste(pasted.lines().next()?);
                self.apply_filter_prompt();
                None
            }
            _ => return None,
        };
        self.navigation.location.async_view.needs_update = true;
        effect
    }

    fn press_key(&mut self, key: &KeyEvent) -> Option<Effect> {
        self.notice = None;
        if let Some(prompt) = &mut self.prompt {
            match prompt.edit(key) {
                PromptEdit::ChangedText => {
                    self.apply_filter_prompt();
                    return None;
                }
                PromptEdit::KeptText => return None,
                PromptEdit::NotAnEdit => {}
            }
        }
        let is_choosing_causes = matches!(self.popup, Some(Popup::Causes(_)));
        let action = match key.code {
            KeyCode::Enter if self.prompt.is_some() => Action::Open,
            KeyCode::Esc if self.prompt.is_some() => Action::Back,
            _ if is_choosing_causes && keys::typed(key) == Some(' ') => Action::Open,
            _ => self.settings.keys.action(key)?,
        };
        self.act(action)
    }

    fn gesture_of(&self, mouse: &MouseEvent) -> Option<Gesture> {
        let target = self.targets.at(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => target.map(Gesture::Click),
            // Dragging along the timeline clicks on each commit that it passes.
            MouseEventKind::Drag(MouseButton::Left)
                if matches!(target, Some(Target::Commit(_))) =>
            {
                target.map(Gesture::Click)
            }
            MouseEventKind::ScrollUp => Some(Gesture::Scroll(Direction::Backward, target)),
            MouseEventKind::ScrollDown => Some(Gesture::Scroll(Direction::Forward, target)),
            _ => None,
        }
    }

    /// The wheel steps through commits over the timeline, and elsewhere scrolls the pane under it.
    fn scroll(&mut self, direction: Direction, target: Option<Target>) -> Option<Effect> {
        if let Some(Target::Commit(_)) = target {
            return self.act(Action::Commit(CommitFilter::Each, direction));
        }
        if self.popup.is_none()
            && let Some(Target::Pane(pane) | Target::Row(pane, _) | Target::Cell(pane, _)) = target
        {
            let view = self.navigation.location.async_view.view();
            view.point(Target::Pane(pane), &mut self.navigation.context);
        }
        self.act(Action::Move(Motion::Line(direction)))
    }

    /// Moves the cursor to the target. A click on the row that has the cursor already opens it.
    fn click(&mut self, target: Target) -> Option<Effect> {
        self.notice = None;
        let navigation = &mut self.navigation;
        let was_at_commit = navigation.is_at_commit();
        let opens = match (target, &mut self.popup) {
            (Target::Action(action), _) => return self.act(action),
            (Target::Row(_, row), Some(popup)) => popup.point(row),
            (_, Some(_)) => false,
            (Target::Tab(tab), None) => {
                navigation.show_tab(navigation.location.screen, tab);
                false
            }
            (Target::Commit(position), None) => {
                self.show_commit(position);
                false
            }
            (_, None) => {
                navigation.location.async_view.view().point(target, &mut navigation.context)
            }
        };
        if !matches!(target, Target::Commit(_)) || !was_at_commit {
            self.targets.forget_content();
        }
        if opens { self.act(Action::Open) } else { None }
    }

    /// Sends an action to whatever has the keys: the prompt, a popup, or else the view.
    fn act(&mut self, action: Action) -> Option<Effect> {
        self.targets.forget_content();
        match action {
            Action::Suspend => Some(Effect::Suspend),
            Action::Quit => Some(Effect::Quit),
            _ if self.prompt.is_some() => {
                self.act_in_prompt(action);
                None
            }
            _ if self.popup.is_some() => self.act_in_popup(action),
            _ => self.act_without_dialogue(action),
        }
    }

    fn act_in_popup(&mut self, action: Action) -> Option<Effect> {
        match self.popup.as_mut()?.act(action, &mut self.navigation.context) {
            PopupResponse::Stay => {}
            PopupResponse::Close => self.popup = None,
            PopupResponse::Done(result) => {
                self.popup = None;
                match result {
                    Ok(effect) => return Some(effect),
                    Err(error) => self.say(&format!("{error:#}")),
                }
            }
        }
        None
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
            Action::Show(screen)
                if !matches!(screen, Screen::Fragility | Screen::Papers) && !has_commits =>
            {
                Some("This study holds only releases. `rtscope collect REPO` adds commits.")
            }
            Action::Commit(..) | Action::GoTo if context.project().is_of_releases() => {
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
    fn act_without_dialogue(&mut self, action: Action) -> Option<Effect> {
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
            Action::GoTo => self.prompt = Some(Prompt::new(PromptPurpose::GoTo)),
            Action::Filter => {
                self.prompt = Some(Prompt::new(PromptPurpose::Filter));
                self.apply_filter_prompt();
            }
            Action::Ignore => self.popup = Some(Popup::Causes(CausesPopup::default())),
            Action::Help => {
                self.popup =
                    Some(Popup::Note(help(&self.settings.keys, self.navigation.context.analysis)))
            }
            Action::Explain => {
                let explanation = async_view.view().explanation(context);
                self.popup = Some(Popup::Note(Note::new("What this is", explanation)));
            }
            Action::Export => {
                let content = async_view.view().content(context);
                self.popup = Some(Popup::Export(Box::new(ExportPopup::new(content))));
            }
            Action::Copy => return Some(self.copy_view()),
            Action::Share => return self.copy_command(),
            Action::Mouse => return Some(self.toggle_mouse()),
            Action::Back if !async_view.was_seen() => navigation.back(),
            _ => match async_view.view().act(action, context) {
                ViewResponse::Done => {}
                ViewResponse::Follow(link) => navigation.follow(&link),
                ViewResponse::Leave => navigation.back(),
                ViewResponse::NextView(direction) => navigation.next_tab(direction),
                ViewResponse::Say(notice) => self.say(notice),
            },
        }
        None
    }

    fn copy_view(&mut self) -> Effect {
        let copied = self.navigation.location.async_view.view().text();
        self.say(&format!("Copied {}.", text::count(copied.lines().count(), "line")));
        Effect::Copy(copied)
    }

    /// Copies the shell command that opens the explorer at the current location.
    fn copy_command(&mut self) -> Option<Effect> {
        let words = [self.command.clone(), self.navigation.address()].concat();
        let words: Vec<_> = words.iter().map(|word| text::printable(word)).collect();
        let command = shlex::try_join(words.iter().map(|word| &**word)).ok()?;
        self.say(&format!("Copied: {command}"));
        Some(Effect::Copy(command))
    }

    fn toggle_mouse(&mut self) -> Effect {
        self.mouse = !self.mouse;
        if self.mouse {
            self.say("The mouse is on.");
        } else {
            self.say("The mouse is off, so that text can be selected.");
        }
        Effect::Mouse(self.mouse)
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

    fn show_commit(&mut self, position: Position) {
        if self.navigation.is_at_commit() {
            self.navigation.context.go_to(position);
        } else {
            self.navigation.follow(&Link::commit(position));
        }
    }

    /// Enter accepts the prompt and Esc cancels it. While a filter is typed, the cursor can be moved
    /// in the filtered list.
    fn act_in_prompt(&mut self, action: Action) {
        let Some(prompt) = self.prompt.take() else { return };
        let async_view = &mut self.navigation.location.async_view;
        let context = &mut self.navigation.context;
        let typed = prompt.text().trim();
        match (action, prompt.purpose) {
            (Action::Open, PromptPurpose::GoTo) if !typed.is_empty() => {
                match context.find_commit(prompt.text()) {
                    Some(position) => self.show_commit(position),
                    None => self.say(&format!("No commit matches \"{typed}\".")),
                }
            }
            (Action::Back, PromptPurpose::Filter) => async_view.view().filter("", context),
            (Action::Move(_), PromptPurpose::Filter) => {
                async_view.view().act(action, context);
            }
            _ => {}
        }
        if !matches!(action, Action::Open | Action::Back) {
            self.prompt = Some(prompt);
        }
    }

    /// Filters the view by what has been typed so far, if the prompt asks for a filter.
    fn apply_filter_prompt(&mut self) {
        if let Some(prompt) = &self.prompt
            && prompt.purpose == PromptPurpose::Filter
        {
            let view = self.navigation.location.async_view.view();
            view.filter(prompt.text().trim(), &mut self.navigation.context);
        }
    }
}
