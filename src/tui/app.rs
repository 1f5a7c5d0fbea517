//! The explorer's state, and how events change it.

use anyhow::Result;
use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};

use super::Start;
use super::canvas::{Target, Targets};
use super::choice::Choice;
use super::keys::{self, Action, Direction, Motion};
use super::popups::{Causes, Help, Popup, Prompt, Purpose};
use super::screens::{Commits, Overview, Screen, ScreenId};
use super::theme::Theme;
use crate::study::Study;
use crate::text;

/// What only the terminal can do.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Quit,
    Suspend,
    Copy(String),
    Mouse(bool),
}

pub struct App<'a> {
    pub choice: Choice<'a>,
    pub screens: Screens<'a>,
    pub popup: Option<Popup>,
    pub prompt: Option<Prompt>,
    /// Stands in the footer until the next key.
    pub notice: Option<String>,
    pub origin: String,
    pub theme: Theme,
    pub ascii: bool,
    /// What the mouse can hit, as last drawn.
    pub targets: Targets,
    mouse: bool,
}

pub struct Screens<'a> {
    pub shown: ScreenId,
    overview: Overview,
    commits: Commits<'a>,
}

impl<'a> Screens<'a> {
    pub fn current(&mut self) -> &mut dyn Screen<'a> {
        match self.shown {
            ScreenId::Overview => &mut self.overview,
            ScreenId::Commits => &mut self.commits,
        }
    }
}

impl<'a> App<'a> {
    pub fn new(study: &'a Study, start: Start) -> Result<Self> {
        let choice = Choice::new(study, &start)?;
        let screens = Screens {
            shown: ScreenId::Overview,
            overview: Overview::new(&choice),
            commits: Commits::new(&choice),
        };
        Ok(Self {
            choice,
            screens,
            popup: None,
            prompt: None,
            notice: None,
            origin: start.origin,
            theme: Theme::new(start.colour),
            ascii: start.ascii,
            targets: Targets::default(),
            mouse: start.mouse,
        })
    }

    pub fn handle(&mut self, event: &Event) -> Option<Effect> {
        let effect = match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Event::Mouse(mouse) if self.prompt.is_none() => self.pointer(mouse)?,
            Event::Paste(pasted) => {
                self.prompt.as_mut()?.text.push_str(pasted.lines().next()?);
                self.prompt_changed();
                None
            }
            _ => return None,
        };
        self.screens.current().follow(&self.choice);
        effect
    }

    fn key(&mut self, key: &KeyEvent) -> Option<Effect> {
        self.notice = None;
        if self.prompt.as_mut().is_some_and(|prompt| prompt.edit(key)) {
            self.prompt_changed();
            return None;
        }
        if let (Some(Popup::Causes(_)), Some(' ')) = (&self.popup, keys::typed(key)) {
            return self.act(Action::Open);
        }
        self.act(keys::action_for(key)?)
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
            Some(Target::Commit(_)) => return Some(self.act(Action::Commit(direction))),
            Some(Target::Pane(pane) | Target::Row(pane, _)) if self.popup.is_none() => {
                self.screens.current().point(pane, None, &mut self.choice);
            }
            _ => {}
        }
        Some(self.act(Action::Move(Motion::Line(direction))))
    }

    fn click(&mut self, target: Target) -> Option<Effect> {
        self.notice = None;
        let (pane, row) = match (target, &mut self.popup) {
            (Target::Action(action), _) => return self.act(action),
            (Target::Row(_, row), Some(Popup::Causes(causes))) => {
                causes.list.cursor = row;
                return self.act(Action::Open);
            }
            (_, Some(_)) => return None,
            (Target::Commit(position), None) => {
                self.choice.go_to(position);
                return self.act(Action::Show(ScreenId::Commits));
            }
            (Target::Pane(pane), None) => (pane, None),
            (Target::Row(pane, row), None) => (pane, Some(row)),
        };
        let was_there = self.screens.current().point(pane, row, &mut self.choice);
        if was_there { self.act(Action::Open) } else { None }
    }

    fn act(&mut self, action: Action) -> Option<Effect> {
        match (action, &mut self.popup) {
            (Action::Suspend, _) => return Some(Effect::Suspend),
            (Action::Quit, _) => return Some(Effect::Quit),
            _ if self.prompt.is_some() => self.act_in_prompt(action),
            (_, Some(popup)) => {
                if !popup.act(action, &mut self.choice) {
                    self.popup = None;
                }
            }
            (_, None) => return self.act_on_screen(action),
        }
        None
    }

    fn act_on_screen(&mut self, action: Action) -> Option<Effect> {
        let choice = &mut self.choice;
        let moves_commit = matches!(action, Action::Commit(_) | Action::SelectingCommit(_));
        match action {
            // The first press shows the commit that the next would leave.
            _ if moves_commit && self.screens.shown != ScreenId::Commits => {
                self.screens.shown = ScreenId::Commits;
            }
            Action::Show(screen) => self.screens.shown = screen,
            Action::Commit(direction) => choice.step(direction),
            Action::SelectingCommit(direction) => match choice.next_selecting(direction) {
                Some(position) => choice.go_to(position),
                None => self.notice = Some("No further commit selects a test.".into()),
            },
            Action::Project if choice.projects.len() == 1 => {
                self.notice = Some("This study has one project.".into());
            }
            Action::Project => choice.next_project(),
            Action::Suite if choice.project().suites.len() == 1 => {
                self.notice = Some("This project has one suite.".into());
            }
            Action::Suite => choice.next_suite(),
            Action::Technique => choice.next_technique(),
            Action::GoTo => self.prompt = Some(Prompt::new(Purpose::GoTo)),
            Action::Filter => {
                self.screens.shown = ScreenId::Commits;
                self.prompt = Some(Prompt::new(Purpose::Filter));
                self.prompt_changed();
            }
            Action::Ignore => self.popup = Some(Popup::Causes(Causes::default())),
            Action::Help => self.popup = Some(Popup::Help(Help::new())),
            Action::Copy => {
                let copied = self.screens.current().text(choice);
                self.notice =
                    Some(format!("Copied {}.", text::count(copied.lines().count(), "line")));
                return Some(Effect::Copy(copied));
            }
            Action::Mouse => {
                self.mouse = !self.mouse;
                let state = if self.mouse { "on" } else { "off, so that text can be selected" };
                self.notice = Some(format!("The mouse is {state}."));
                return Some(Effect::Mouse(self.mouse));
            }
            _ => self.screens.shown = self.screens.current().act(action, choice),
        }
        None
    }

    fn act_in_prompt(&mut self, action: Action) {
        let Some(Prompt { purpose, text }) = self.prompt.take() else { return };
        match (action, purpose) {
            (Action::Open, Purpose::GoTo) if !text.trim().is_empty() => {
                match self.choice.find_commit(&text) {
                    Some(position) => {
                        self.choice.go_to(position);
                        self.screens.shown = ScreenId::Commits;
                    }
                    None => self.notice = Some(format!("No commit matches \"{}\".", text.trim())),
                }
            }
            (Action::Back, Purpose::Filter) => self.screens.commits.filter("", &self.choice),
            (Action::Open | Action::Back, _) => {}
            (Action::Move(_), Purpose::Filter) => {
                self.screens.commits.act(action, &mut self.choice);
                self.prompt = Some(Prompt { purpose, text });
            }
            _ => self.prompt = Some(Prompt { purpose, text }),
        }
    }

    fn prompt_changed(&mut self) {
        if let Some(Prompt { purpose: Purpose::Filter, text }) = &self.prompt {
            self.screens.commits.filter(text, &self.choice);
        }
    }
}
