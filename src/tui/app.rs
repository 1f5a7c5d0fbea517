//! The explorer's state, and how events change it.

use crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};

use super::Start;
use super::action::{Action, Direction, Motion, Stop};
use super::canvas::{Target, Targets};
use super::choice::Choice;
use super::keys;
use super::navigation::{Bookmark, Navigation};
use super::popups::{Causes, Export, Note, Popup, Prompt, Purpose, Reply, help};
use super::screens::Outcome;
use super::settings::Settings;
use crate::measure::Ratio;
use crate::report::Screen;
use crate::report::{Detail, Link, Query, of_ratio};
use crate::text;

/// What only the terminal or the file system can do.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Quit,
    Suspend,
    Copy(String),
    Mouse(bool),
    Save { stem: String, extension: &'static str, content: Vec<u8> },
}

pub struct App<'a> {
    pub navigation: Navigation<'a>,
    pub popup: Option<Popup>,
    pub prompt: Option<Prompt>,
    /// Stands in the footer until the next key.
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

impl<'a> App<'a> {
    pub fn new(query: Query<'a>, start: Start) -> Self {
        Self::at(Navigation::new(Choice::new(query), &start.link), start)
    }

    /// What a newer study needs to be shown in the same way, at the same place.
    pub fn close(self) -> (Bookmark, Start) {
        let Self { navigation, origin, command, settings, mouse, ascii, colour, .. } = self;
        let start =
            Start { origin, command, link: Link::default(), settings, mouse, ascii, colour };
        (navigation.bookmark(), start)
    }

    pub fn at(navigation: Navigation<'a>, start: Start) -> Self {
        let Start { origin, command, settings, mouse, ascii, colour, .. } = start;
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

    /// The agenda says when.
    pub fn handle(&mut self, event: &Event) -> Option<Effect> {
        let effect = match event {
            Event::Key(key) => self.key(key),
            Event::Mouse(mouse) if self.prompt.is_none() => self.pointer(mouse)?,
            Event::Paste(pasted) => {
                self.prompt.as_mut()?.text.push_str(pasted.lines().next()?);
                self.prompt_changed();
                None
            }
            _ => return None,
        };
        self.navigation.place.stage.is_behind = true;
        effect
    }

    fn key(&mut self, key: &KeyEvent) -> Option<Effect> {
        self.notice = None;
        if self.prompt.as_mut().is_some_and(|prompt| prompt.edit(key)) {
            self.prompt_changed();
            return None;
        }
        self.act(match key.code {
            KeyCode::Enter if self.prompt.is_some() => Action::Open,
            KeyCode::Esc if self.prompt.is_some() => Action::Back,
            _ if matches!(self.popup, Some(Popup::Causes(_))) && keys::typed(key) == Some(' ') => {
                Action::Open
            }
            _ => self.settings.keys.action(key)?,
        })
    }

    /// `None` where nothing happened, as when the mouse only moved.
    fn pointer(&mut self, mouse: &MouseEvent) -> Option<Option<Effect>> {
        let target = self.targets.at(mouse.column, mouse.row);
        let direction = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => return Some(self.click(target?)),
            MouseEventKind::Drag(MouseButton::Left) if matches!(target?, Target::Commit(_)) => {
                return Some(self.click(target?));
            }
            MouseEventKind::ScrollUp => Direction::Backward,
            MouseEventKind::ScrollDown => Direction::Forward,
            _ => return None,
        };
        match target {
            Some(Target::Commit(_)) => {
                return Some(self.act(Action::Commit(Stop::Each, direction)));
            }
            Some(Target::Pane(pane) | Target::Row(pane, _) | Target::Cell(pane, _))
                if self.popup.is_none() =>
            {
                self.navigation
                    .place
                    .stage
                    .screen()
                    .point(Target::Pane(pane), &mut self.navigation.choice);
            }
            _ => {}
        }
        Some(self.act(Action::Move(Motion::Line(direction))))
    }

    fn click(&mut self, target: Target) -> Option<Effect> {
        self.notice = None;
        let navigation = &mut self.navigation;
        let was_at_commit = navigation.is_at_commit();
        let opens = match (target, &mut self.popup) {
            (Target::Action(action), _) => return self.act(action),
            (Target::Row(_, row), Some(popup)) => popup.point(row),
            (_, Some(_)) => false,
            (Target::View(view), None) => {
                navigation.show_view(navigation.place.screen, view);
                false
            }
            (Target::Commit(position), None) => {
                self.show_commit(position);
                false
            }
            (_, None) => navigation.place.stage.screen().point(target, &mut navigation.choice),
        };
        if !matches!(target, Target::Commit(_)) || !was_at_commit {
            self.targets.forget_content();
        }
        if opens { self.act(Action::Open) } else { None }
    }

    fn act(&mut self, action: Action) -> Option<Effect> {
        self.targets.forget_content();
        match (action, &mut self.popup) {
            (Action::Suspend, _) => return Some(Effect::Suspend),
            (Action::Quit, _) => return Some(Effect::Quit),
            _ if self.prompt.is_some() => self.act_in_prompt(action),
            (_, Some(popup)) => match popup.act(action, &mut self.navigation.choice) {
                Reply::Stay => {}
                Reply::Close => self.popup = None,
                Reply::Done(result) => {
                    self.popup = None;
                    return result
                        .inspect_err(|error| self.notice = Some(format!("{error:#}")))
                        .ok();
                }
            },
            (_, None) => return self.act_on_screen(action),
        }
        None
    }

    fn act_on_screen(&mut self, action: Action) -> Option<Effect> {
        let navigation = &mut self.navigation;
        let (stage, choice) = (&mut navigation.place.stage, &mut navigation.choice);
        let has_commits = choice.analysis.histories().next().is_some();
        match action {
            Action::Show(screen) if screen != Screen::Fragility && !has_commits => {
                self.say("This study holds only releases. `rtscope collect REPO` adds commits.")
            }
            Action::Commit(..) | Action::GoTo if choice.project().is_of_releases() => {
                self.say("This project has releases, and no commits.")
            }
            Action::Project | Action::Suite if matches!(stage.detail(), Detail::Slice(it) if it.is_opened) => {
                self.say("This page is about one suite; Esc leads back to the choice.")
            }
            Action::Show(screen) => navigation.show(screen),
            Action::View(direction) => navigation.next_view(direction),
            Action::Commit(stop, direction) => self.step(stop, direction),
            Action::Project => match choice.next_project(navigation.place.route) {
                Some(project) => choice.adopt(&Link { project: Some(project), ..Link::default() }),
                None => self.say("This view has one project."),
            },
            Action::Suite if choice.subject().suites.len() == 1 => {
                self.say("This project has one suite.")
            }
            Action::Suite => choice.next_suite(),
            Action::Technique => choice.next_technique(),
            Action::Ratio => {
                choice.next_ratio(navigation.place.route);
                self.notice =
                    Some(format!("Ratios are now the {}.", of_ratio(choice.ratio()).heading));
            }
            Action::Published => self.toggle_published(),
            Action::GoTo => self.prompt = Some(Prompt::new(Purpose::GoTo)),
            Action::Filter => {
                self.prompt = Some(Prompt::new(Purpose::Filter));
                self.prompt_changed();
            }
            Action::Ignore => self.popup = Some(Popup::Causes(Causes::default())),
            Action::Help => self.popup = Some(Popup::Note(help(&self.settings.keys))),
            Action::Explain => {
                self.popup =
                    Some(Popup::Note(Note::new("What this is", stage.screen().explanation(choice))))
            }
            Action::Export => {
                self.popup =
                    Some(Popup::Export(Box::new(Export::new(stage.screen().content(choice)))))
            }
            Action::Copy => {
                let copied = stage.screen().text();
                self.notice =
                    Some(format!("Copied {}.", text::count(copied.lines().count(), "line")));
                return Some(Effect::Copy(copied));
            }
            Action::Share => {
                let words = [self.command.clone(), navigation.address()].concat();
                let words: Vec<_> = words.iter().map(|word| text::printable(word)).collect();
                let command = shlex::try_join(words.iter().map(|word| &**word)).ok()?;
                self.notice = Some(format!("Copied: {command}"));
                return Some(Effect::Copy(command));
            }
            Action::Mouse => {
                self.mouse = !self.mouse;
                self.say(if self.mouse {
                    "The mouse is on."
                } else {
                    "The mouse is off, so that text can be selected."
                });
                return Some(Effect::Mouse(self.mouse));
            }
            Action::Back if !stage.is_seen() => navigation.back(),
            _ => match stage.screen().act(action, choice) {
                Outcome::Done => {}
                Outcome::Follow(link) => navigation.follow(&link),
                Outcome::Leave => navigation.back(),
                Outcome::NextView(direction) => navigation.next_view(direction),
                Outcome::Say(notice) => self.say(notice),
            },
        }
        None
    }

    fn say(&mut self, notice: &str) {
        self.notice = Some(notice.into());
    }

    /// Where the paper has no such table, it leads to the first that the paper has.
    fn toggle_published(&mut self) {
        let navigation = &mut self.navigation;
        if !navigation.choice.shows_published {
            // The paper has figures for its own ratio only.
            navigation.choice.chosen_ratio.take_if(|ratio| *ratio != Ratio::Paper);
        }
        if navigation.place.route.topic().is_some_and(|topic| topic.paper.is_some()) {
            navigation.choice.shows_published ^= true;
        } else {
            navigation.choice.shows_published = true;
            let own = navigation.place.screen.views().iter().filter_map(|view| view.route.topic());
            let mut tables = own.filter(|topic| topic.paper.is_some());
            navigation
                .follow(&tables.next().unwrap_or(&crate::report::pages::paper::RATIOS).link());
        }
    }

    fn step(&mut self, stop: Stop, direction: Direction) {
        let choice = &self.navigation.choice;
        // The first press shows the commit that the next would leave.
        let is_first_press = stop == Stop::Each && !self.navigation.is_at_commit();
        match (
            if is_first_press { Some(choice.position()) } else { choice.next(stop, direction) },
            stop,
        ) {
            (Some(position), _) => self.show_commit(position),
            (None, Stop::Each) => {}
            (None, Stop::Selecting) => self.say("No further commit selects a test."),
            (None, Stop::TechniquesDisagree) => {
                self.say("The techniques agree at every further commit.")
            }
            (None, Stop::SuitesDisagree) => {
                self.say("At every further commit, all suites select or none does.")
            }
        }
    }

    fn show_commit(&mut self, position: usize) {
        match self.navigation.is_at_commit() {
            true => self.navigation.choice.go_to(position),
            false => self.navigation.follow(&Link::commit(position)),
        }
    }

    fn act_in_prompt(&mut self, action: Action) {
        let Some(Prompt { purpose, text }) = self.prompt.take() else { return };
        let (stage, choice) = (&mut self.navigation.place.stage, &mut self.navigation.choice);
        match (action, purpose) {
            (Action::Open, Purpose::GoTo) if !text.trim().is_empty() => {
                match choice.find_commit(&text) {
                    Some(position) => self.show_commit(position),
                    None => self.notice = Some(format!("No commit matches \"{}\".", text.trim())),
                }
            }
            (Action::Back, Purpose::Filter) => stage.screen().filter("", choice),
            (Action::Open | Action::Back, _) => {}
            (Action::Move(_), Purpose::Filter) => {
                stage.screen().act(action, choice);
                self.prompt = Some(Prompt { purpose, text });
            }
            _ => self.prompt = Some(Prompt { purpose, text }),
        }
    }

    fn prompt_changed(&mut self) {
        if let Some(Prompt { purpose: Purpose::Filter, text }) = &self.prompt {
            self.navigation.place.stage.screen().filter(text.trim(), &mut self.navigation.choice);
        }
    }
}
