//! Holds a screen, which another thread takes away to work out what it shows.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::choice::Choice;
use super::screens::{AnyView, Commits, Hint, OpenView, PageView, SavedView};
use crate::report::{Detail, Route};

pub type Errand<'a> = Box<dyn FnOnce() + Send + 'a>;

pub struct Stage<'a> {
    state: State<'a>,
    /// What it was opened with.
    detail: Detail,
    /// Whether the choice or the cursor may have changed since the screen last followed them.
    pub is_behind: bool,
    /// As last drawn, to stand in for the screen while that is away.
    picture: Option<Buffer>,
    pub hints: Vec<Hint>,
}

enum State<'a> {
    Unmade(Plan),
    Away(Receiver<(AnyView<'a>, Choice<'a>)>),
    /// With the choice that it has followed.
    Here(AnyView<'a>, Box<Choice<'a>>),
}

enum Plan {
    New(Route),
    Kept(SavedView),
}

/// A stage without its study.
pub struct KeptStage {
    plan: Plan,
    detail: Detail,
    picture: Option<Buffer>,
    hints: Vec<Hint>,
}

impl KeptStage {
    pub fn restore<'a>(self) -> Stage<'a> {
        let Self { plan, detail, picture, hints } = self;
        Stage { state: State::Unmade(plan), detail, is_behind: true, picture, hints }
    }
}

impl<'a> Stage<'a> {
    pub fn new(route: Route, detail: Detail) -> Self {
        KeptStage { plan: Plan::New(route), detail, picture: None, hints: Vec::new() }.restore()
    }

    pub fn keep(self) -> KeptStage {
        let plan = match self.state {
            State::Unmade(plan) => plan,
            State::Away(way) => Plan::Kept(way.recv().expect("an errand has failed").0.keep()),
            State::Here(screen, _) => Plan::Kept(screen.keep()),
        };
        KeptStage { plan, detail: self.detail, picture: self.picture, hints: self.hints }
    }

    pub fn is_here(&self) -> bool {
        matches!(self.state, State::Here(..))
    }

    pub fn is_seen(&self) -> bool {
        self.is_here() || self.picture.is_some()
    }

    /// Only for events that have waited for it.
    pub fn screen(&mut self) -> &mut (dyn OpenView<'a> + Send + 'a) {
        match &mut self.state {
            State::Here(screen, _) => &mut **screen,
            _ => unreachable!("the screen is away"),
        }
    }

    pub fn detail(&self) -> Detail {
        match &self.state {
            State::Here(screen, _) => screen.detail(),
            _ => self.detail.clone(),
        }
    }

    /// Returns whether the screen is here and has followed the choice, by `deadline`.
    pub fn catch_up(
        &mut self,
        choice: &Choice<'a>,
        launch: &dyn Fn(Errand<'a>),
        deadline: Instant,
    ) -> bool {
        if self.is_behind && !matches!(self.state, State::Away(_)) {
            launch(self.send_away(choice.clone()));
        }
        if let State::Away(way) = &self.state {
            match way.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok((screen, followed)) => self.state = State::Here(screen, followed.into()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => panic!("an errand has failed"),
            }
        }
        self.is_here() && !self.is_behind
    }

    fn send_away(&mut self, choice: Choice<'a>) -> Errand<'a> {
        let (sender, way) = mpsc::channel();
        let (state, detail) =
            (std::mem::replace(&mut self.state, State::Away(way)), self.detail.clone());
        self.is_behind = false;
        Box::new(move || {
            let mut screen: AnyView<'a> = match state {
                State::Unmade(Plan::New(Route::Page(topic))) => {
                    Box::new(PageView::new(topic, detail, &choice))
                }
                State::Unmade(Plan::New(Route::Commit)) => Box::new(Commits::new(&choice, &detail)),
                State::Unmade(Plan::Kept(kept)) => kept.restore(&choice),
                State::Here(screen, _) => screen,
                State::Away(_) => unreachable!("it is sent away once"),
            };
            screen.follow(&choice);
            // The user may have left.
            let _ = sender.send((screen, choice));
        })
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, is_small: bool) {
        if let State::Here(screen, choice) = &mut self.state {
            screen.draw(canvas, area, choice, is_small);
            self.hints = screen.hints(choice);
            self.picture = Some(canvas.buffer.clone());
        } else if let Some(picture) =
            self.picture.as_ref().filter(|it| it.area == canvas.buffer.area)
        {
            area.positions().for_each(|at| canvas.buffer[at] = picture[at].clone());
        }
    }
}
