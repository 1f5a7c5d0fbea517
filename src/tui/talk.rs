//! A talk: live views in a fixed order, each with a caption.

use std::sync::{Arc, OnceLock};

use super::input::action::Direction;
use super::navigation::{BackgroundJob, Place};
use crate::report::{self, Query};

/// One step of a talk.
pub struct Step {
    /// The caption as it is written, with the names of figures in braces.
    pub caption: String,
    pub place: Place,
}

/// The steps of a talk, and how far it has come.
#[derive(Default)]
pub struct Talk {
    steps: Vec<Step>,
    index: usize,
    pub state: TalkState,
    /// The current step's caption with its figures, once a background job has worked them out.
    caption: Arc<OnceLock<String>>,
}

/// What the user is doing with the talk.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum TalkState {
    #[default]
    NotBegun,
    /// It has not begun, and a line on the screen invites the user to it.
    Offered,
    Presenting,
    /// The user is exploring from one of its steps.
    Paused,
}

impl Talk {
    pub fn new(steps: Vec<Step>, state: TalkState) -> Self {
        Self { steps, state, ..Self::default() }
    }

    pub fn is_presenting(&self) -> bool {
        self.state == TalkState::Presenting
    }

    pub fn is_paused(&self) -> bool {
        self.state == TalkState::Paused
    }

    /// Says which step is the current one, as in "3 of 11".
    pub fn progress(&self) -> String {
        format!("{} of {}", self.index + 1, self.steps.len())
    }

    pub fn caption(&self) -> Option<&str> {
        self.caption.get().map(String::as_str)
    }

    /// Moves to the next or the previous step. Returns false if there is none.
    pub fn step(&mut self, direction: Direction) -> bool {
        let before = self.index;
        self.index = direction.advance(before, 1, self.steps.len().saturating_sub(1));
        self.index != before
    }

    /// Begins the talk or returns to it, and gives the place of the current step, if there is one.
    pub fn resume(&mut self) -> Option<&Place> {
        let step = self.steps.get(self.index)?;
        self.state = TalkState::Presenting;
        Some(&step.place)
    }

    /// Hands the keys back to the view. This also declines an offer.
    pub fn leave(&mut self) {
        self.state = match self.state {
            TalkState::NotBegun | TalkState::Offered => TalkState::NotBegun,
            TalkState::Presenting | TalkState::Paused => TalkState::Paused,
        };
    }

    /// Forgets the last caption, and returns the job that works out the current step's.
    pub fn caption_job<'a>(&mut self, query: &Query<'a>) -> BackgroundJob<'a> {
        self.caption = Arc::default();
        let (caption, query) = (self.caption.clone(), query.clone());
        let step = &self.steps[self.index];
        let (written, route) = (step.caption.clone(), step.place.link.route);
        Box::new(move || {
            caption.get_or_init(|| report::fill_caption(&written, &query, route));
        })
    }
}

impl Step {
    /// Works out the caption that the step would be shown with.
    pub fn filled_caption(&self, query: &Query<'_>) -> String {
        let navigation = super::navigation::Navigation::new(query, &self.place);
        report::fill_caption(&self.caption, &navigation.context, self.place.link.route)
    }
}
